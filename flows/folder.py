"""The run folder: whether it is ours to write, and how finished output replaces what it held."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec
from fsspec.implementations.local import LocalFileSystem

from sentimill.flows.lock import lock
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.inputs import InputFile
from sentimill.pipeline.read.tally import Checksum

FORMAT = 1
MANIFEST, WORK = "manifest.json", ".work"
MARK, STAGED = f"{WORK}/sentimill", f"{WORK}/staged"
# Folders of .work/. The next run may reuse what is in the first kind; the second serves only to resume this one.
REUSABLE, PASSING = ("shards", "corpus"), ("pieces", "rounds", "staged")
GENERATED = f"{WORK}/demo/posts.parquet"  # the one input that a run folder may hold
SAMPLE, GIVEN, UNREADABLE = "sample.arrow", "model/given.arrow", "unreadable.csv"
ARROW = b"ARROW1"  # both ends of an Arrow file
MOVES_AT_ONCE = 8  # on an object store each is several requests
# What file browsers and Jupyter leave in any folder that they show.
CLUTTER = frozenset({".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints"})


class Manifest(msgspec.Struct, frozen=True):
    format_version: int
    flow: str
    created_at: str
    settings: dict[str, Any]
    versions: dict[str, str]
    inputs: list[InputFile]
    keep: list[str]
    files: list[str]  # everything in the folder but this file and .work/
    checksum: Checksum | None = None  # of the posts' texts, to know an input again after a copy


def read_manifest(run: str) -> Manifest:
    if not store.exists(f"{run}/{MANIFEST}") and _whole_attempt(run):
        with lock(run):  # the run that began to publish may still be at it
            publish(run)
    try:
        data = store.read_bytes(f"{run}/{MANIFEST}")
        version = msgspec.json.decode(data, type=dict[str, Any]).get("format_version")
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"{run} has format version {version}, and this sentimill reads up to {FORMAT}. Upgrade sentimill."
            )
        return msgspec.json.decode(data, type=Manifest)
    except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
        remedy = "Run the same command again to finish it." if store.exists(f"{run}/{MARK}") else "Give a run's --out."
        raise InputError(f"{run} is not a finished run: it has no readable {MANIFEST}. {remedy}") from None


def claim(run: str, inputs: Iterable[str]) -> None:
    """Mark the folder as ours, or refuse it untouched."""
    real = _real(run)
    for url in inputs:
        if f"{_real(url)}/".startswith(f"{real}/") and url != f"{run}/{GENERATED}":
            raise InputError(f"--out {run} is or holds the input {url}. Give --out a new folder of its own.")
    fs, path = store.locate(run)
    if fs.isfile(path):
        raise InputError(f"--out {run} is a file. Give a new or empty folder.")
    if strangers := _strangers(run):
        raise InputError(
            f"--out {run} holds files that are not a run's, such as {strangers[0]}. "
            "Give a new or empty folder, or move them."
        )
    try:
        store.write_bytes(f"{run}/{MARK}", b"sentimill keeps shards and unfinished output here.\n")
    except (PermissionError, NotADirectoryError, FileExistsError, FileNotFoundError) as error:
        raise InputError(f"Cannot write to --out {run}: {error.strerror or error}. Give another folder.") from None


def publish(run: str) -> None:
    """Move the staged output into place, if its manifest says that it is whole. This can be repeated after a kill."""
    if not (staged := _whole_attempt(run)):
        return
    new = _listed(f"{staged}/{MANIFEST}")
    # The old manifest is set aside first, so that nobody takes a mixture for a run.
    store.move(f"{run}/{MANIFEST}", f"{staged}/old-{MANIFEST}")
    with ThreadPoolExecutor(MOVES_AT_ONCE) as pool:
        list(pool.map(lambda name: store.move(f"{staged}/{name}", f"{run}/{name}"), new))
    stale = _listed(f"{staged}/old-{MANIFEST}") - new
    for name in stale:
        store.remove(f"{run}/{name}")
    for folder in sorted({parent for name in stale for parent in _parents(name)}, reverse=True):
        if set(store.names(f"{run}/{folder}")) <= CLUTTER:
            store.remove(f"{run}/{folder}")
    store.move(f"{staged}/{MANIFEST}", f"{run}/{MANIFEST}")


def drop_damaged_work(run: str) -> None:
    """Files are not synced, so a power cut may leave some short. Others may rest on those, so then all must go."""
    fs, path = store.locate(run)
    folders = [Path(path, WORK, kind) for kind in (*REUSABLE, "rounds")] if isinstance(fs, LocalFileSystem) else []
    if any(_cut_short(file) for folder in folders for file in folder.rglob("[!.]*") if file.is_file()):
        for folder in folders:
            store.remove(str(folder))


def _cut_short(file: Path) -> bool:
    with file.open("rb") as data:
        start = data.read(len(ARROW))
        data.seek(-len(start), os.SEEK_END)
        return not start or (start == ARROW and data.read() != ARROW)


def files_in(folder: str) -> list[str]:
    """Whole files, at any depth. Drafts, clutter and .work/ are left out."""
    fs, path = store.locate(folder)
    found = []
    for top in set(store.names(folder)) - {WORK}:
        found += [name.removeprefix(path).lstrip("/") for name in fs.find(f"{path}/{top}")]
    return sorted(name for name in found if not name.endswith((".draft", "/")) and CLUTTER.isdisjoint(name.split("/")))


def _whole_attempt(run: str) -> str | None:
    """The folder of staged output that has its manifest, if there is one."""
    attempts = (f"{run}/{STAGED}/{name}" for name in store.names(f"{run}/{STAGED}"))
    return next((attempt for attempt in attempts if store.exists(f"{attempt}/{MANIFEST}")), None)


def _strangers(run: str) -> list[str]:
    ours = _listed(f"{run}/{MANIFEST}")
    if staged := _whole_attempt(run):
        ours |= _listed(f"{staged}/{MANIFEST}") | _listed(f"{staged}/old-{MANIFEST}")
    if ours:
        ours.add(MANIFEST)
    tops = set(store.names(run)) - CLUTTER - {name.partition("/")[0] for name in ours}
    if ours or store.exists(f"{run}/{MARK}") or not files_in(f"{run}/{WORK}"):
        tops.discard(WORK)
    # By the top level first, so that a home folder is refused without being walked.
    return sorted(tops) or sorted(set(files_in(run)) - ours)


def _listed(url: str) -> set[str]:
    try:
        listed = msgspec.json.decode(store.read_bytes(url), type=Manifest).files
    except (OSError, msgspec.DecodeError):
        return set()
    return {name for name in listed if ".." not in name.split("/")}


def _parents(name: str) -> list[str]:
    return [name[:at] for at, character in enumerate(name) if character == "/"]


def _real(url: str) -> str:
    fs, path = store.locate(url)
    return os.path.realpath(path).rstrip("/") if isinstance(fs, LocalFileSystem) else fs.unstrip_protocol(path)
