"""A job whose tasks run in the calling thread, so that a whole small flow can be one task of a larger one."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, cast

from dask.local import get_sync

from sentimill.flows.job import Job
from sentimill.flows.progress import Stage
from sentimill.flows.settings import Settings


class _Client:
    """As much of a Dask client as `tasks` uses."""

    def nthreads(self) -> dict[str, int]:
        return {"this": 1}

    def get(self, graph: Mapping[Any, Any], keys: Sequence[Any], sync: bool) -> Any:
        """Its graphs list every task after those that it needs."""
        done: dict[Any, Any] = {}
        for key, task in graph.items():
            done[key] = task(done)
        return [done[key] for key in keys]

    def __call__(self, graph: Mapping[Any, Any], keys: Sequence[Any], **_: object) -> Any:
        """As a scheduler, for dask-ml's search."""
        return get_sync(graph, keys)


class _Stage:
    def gather(self, results: Iterable[Any]) -> list[Any]:
        return list(results)

    def finish(self, result: Any, steps: list[Any]) -> Any:
        return result

    def note(self, text: str) -> None:
        """The task around it shows the progress."""


class _InlineJob(Job):
    def stage(self, name: str) -> AbstractContextManager[Stage]:
        return nullcontext(cast(Stage, _Stage()))


def inline_job(folder: str, settings: Settings, keep: tuple[str, ...]) -> Job:
    """It works in `folder`, and holds no lock, so it cannot publish."""
    return _InlineJob("inline", folder, settings, keep, [], cast(Any, _Client()), cast(Any, None), [])
