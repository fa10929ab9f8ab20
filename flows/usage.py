"""The space that a run folder takes, and clearing what can be made again."""

import os
from contextlib import ExitStack
from dataclasses import dataclass

from dask.utils import format_bytes

from sentimill.flows import folder
from sentimill.flows.lock import lock, refuse_if_locked
from sentimill.pipeline import store


@dataclass(frozen=True)
class Space:
    """In bytes."""

    run: str
    results: int
    shards: int
    unfinished: int
    freed: int

    def summary(self) -> str:
        rows = [
            (self.results, "results: labels, model and report"),
            (self.shards, "shards: a rerun with other settings reuses them"),
            (self.unfinished, "unfinished work: a stopped run resumes from it"),
        ]
        lines = [store.redact(self.run), *(f"{format_bytes(size):>12}  {what}" for size, what in rows)]
        if self.freed:
            lines.append(f"Freed {format_bytes(self.freed)}.")
        elif self.shards or self.unfinished:
            lines.append(f"--clear frees {format_bytes(self.shards + self.unfinished)}.")
        return "\n".join(lines)


def space(run: str | os.PathLike[str], *, clear: bool = False) -> Space:
    """Measure a run folder. With `clear`, first delete its shards and unfinished work; the results need neither."""
    url = store.absolute(run)
    if not store.exists(f"{url}/{folder.MARK}"):
        folder.read_manifest(url)  # a copy made without .work/ is still a run
    freed = 0
    if clear:
        freed = _work(url, folder.REUSABLE + folder.PASSING)
        _clear(url)
    shards, unfinished = _work(url, folder.REUSABLE), _work(url, folder.PASSING)
    results = sum(_size(f"{url}/{name}") for name in store.names(url) if name != folder.WORK)
    return Space(url, results, shards, unfinished, freed)


def _clear(run: str) -> None:
    with ExitStack() as stack:
        try:
            stack.enter_context(lock(run))
        except OSError:  # this must work on a full disk, where no lock can be written
            refuse_if_locked(run)
        for kind in (*folder.REUSABLE, *folder.PASSING):
            if kind == "staged":
                folder.publish(run)  # finished output may be waiting there for the room just made
            store.remove(f"{run}/{folder.WORK}/{kind}")


def _work(run: str, kinds: tuple[str, ...]) -> int:
    return sum(_size(f"{run}/{folder.WORK}/{kind}") for kind in kinds)


def _size(url: str) -> int:
    fs, path = store.locate(url)
    fs.invalidate_cache()
    return sum(info["size"] for info in fs.find(path, detail=True).values())
