"""What every flow that writes a folder starts and ends with: checks, the lock, the cluster, and publishing."""

import logging
import os
import platform
import sys
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any, TypedDict

import msgspec
from distributed import Client

from sentimill.cluster.connect import connect
from sentimill.cluster.local import is_ours
from sentimill.flows import folder, task_modules
from sentimill.flows.lock import Lock, lock
from sentimill.flows.preflight import preflight
from sentimill.flows.progress import Stage, stage
from sentimill.flows.reading import Inputs, list_inputs
from sentimill.flows.settings import Config, Settings, load_settings
from sentimill.pipeline import store
from sentimill.pipeline.hashing import kernels_are_compiled
from sentimill.pipeline.read.frames import frame_bytes
from sentimill.pipeline.read.inputs import InputFile
from sentimill.pipeline.read.tally import Checksum

Location = str | os.PathLike[str]

# Below these sizes, threads finish before worker processes would have started. Plain labelling seldom needs the GIL.
SMALL_BYTES, SMALL_TO_LABEL = 8 * 2**20, 64 * 2**20


class Options(TypedDict, total=False):
    """What every flow takes."""

    config: Config | None  # a shipped config's name, or a YAML file
    settings: Mapping[str, Any] | None  # changes to it, by dotted name: {"learning.threshold": 0.8}
    keep: str | Sequence[str]  # input columns to carry through
    workers: int | None
    scheduler: str | None
    client: Client | None


@dataclass(frozen=True)
class Job:
    flow: str
    out: str
    settings: Settings
    keep: tuple[str, ...]
    files: list[InputFile]
    client: Client
    held: Lock
    warnings: list[str]
    _in_use: set[str] = field(default_factory=set)
    _attempt: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def work(self) -> str:
        return f"{self.out}/{folder.WORK}"

    @property
    def staged(self) -> str:
        """Output goes here first. Each attempt has a folder of its own: a killed run's tasks may still be writing."""
        return f"{self.out}/{folder.STAGED}/{self._attempt}"

    def stage(self, name: str) -> AbstractContextManager[Stage]:
        return stage(self.client, name)

    def place(self, kind: str, *key: object) -> str:
        """A URL under .work/ for something that depends on `key` alone, so that a rerun finds it again."""
        name = store.fingerprint(versions()["sentimill"], *key)
        self._in_use.add(name)
        return f"{self.work}/{kind}/{name}"

    def publish(self, checksum: Checksum | None = None) -> None:
        """Replace what the folder held by the staged output, and drop the work that it no longer needs."""
        manifest = folder.Manifest(
            format_version=folder.FORMAT,
            flow=self.flow,
            created_at=datetime.now(UTC).isoformat(timespec="seconds"),
            settings=public_settings(self.settings),
            versions=versions(),
            inputs=[file.public() for file in self.files],
            keep=list(self.keep),
            files=folder.files_in(self.staged),
            checksum=checksum,
        )
        self.held.confirm()
        store.write_json(f"{self.staged}/{folder.MANIFEST}", manifest)
        folder.publish(self.out)
        for kind in folder.PASSING:
            store.remove(f"{self.work}/{kind}")
        for kind in folder.REUSABLE:
            for name in store.names(f"{self.work}/{kind}"):
                if name.partition(".")[0] not in self._in_use:
                    store.remove(f"{self.work}/{kind}/{name}")


def settings_from(options: Options, flags: Mapping[str, Any] | None = None) -> Settings:
    """`flags` are a flow's own arguments, by dotted name; those that are None were not given."""
    given = {name: value for name, value in (flags or {}).items() if value is not None}
    return load_settings(options.get("config"), {**(options.get("settings") or {}), **given})


@contextmanager
def open_job(
    flow: str,
    inputs: Inputs,
    out: Location,
    settings: Settings,
    options: Options,
    others: Sequence[Inputs] = (),
    *,
    labelled: bool = False,
) -> Iterator[Job]:
    """`others` are further inputs, such as a labelled file. Nothing is touched unless all exist and `out` is ours."""
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(f"{flow}() got an unexpected keyword argument {unknown[0]!r}")
    run, files = store.absolute(out), list_inputs(inputs)
    every = [*files, *(file for other in others if other is not None for file in list_inputs(other))]
    on_store = {file.url: file.size for file in every}
    size, keep = frame_bytes(inputs) + sum(on_store.values()), options.get("keep") or ()
    keep = (keep,) if isinstance(keep, str) else tuple(dict.fromkeys(keep))
    folder.claim(run, on_store)
    with lock(run) as held, _warnings() as warnings:
        folder.publish(run)  # in case the run before was killed while doing so
        store.remove(f"{run}/{folder.STAGED}")
        folder.drop_damaged_work(run)
        with connect(
            options.get("client"),
            options.get("workers"),
            options.get("scheduler"),
            small=size < (SMALL_TO_LABEL if flow in ("annotate", "predict") else SMALL_BYTES),
            settings=settings.cluster,
            preload=task_modules(labelled and settings.learning.head),
        ) as client:
            preflight(client, on_store, f"{run}/{folder.WORK}")
            if is_ours(client) and not kernels_are_compiled():
                print("The first run also compiles sentimill's kernels, which takes a while.", file=sys.stderr)
            yield Job(flow, run, settings, keep, files, client, held, warnings)


@cache
def versions() -> dict[str, str]:
    packages = ("sentimill", "dask", "numba", "numpy", "pyarrow")
    return {name: version(name) for name in packages} | {"python": platform.python_version()}


def public_settings(settings: Settings) -> dict[str, Any]:
    """Those that can change a result, without credentials."""
    sections = msgspec.json.decode(msgspec.json.encode(settings))
    del sections["cluster"]
    return {section: {name: _public(value) for name, value in inner.items()} for section, inner in sections.items()}


def _public(value: object) -> object:
    return store.redact(value) if isinstance(value, str) else value


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """Note the warnings as they pass, for the report."""
    noted: list[str] = []

    def note(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING:
            noted.append(store.redact(record.getMessage()))
        return True

    logger = logging.getLogger("sentimill")
    logger.addFilter(note)
    try:
        yield noted
    finally:
        logger.removeFilter(note)
