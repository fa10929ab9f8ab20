"""The files that paths, folders, globs and URLs stand for."""

import hashlib
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem

from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError

_SAMPLED = 2**16


class InputFile(msgspec.Struct, frozen=True):
    url: str
    size: int
    fingerprint: str
    name: str = ""  # in ids and messages: its path within the folder that was given
    named: bool = True  # given by itself, not found in a folder or by a glob

    def public(self) -> "InputFile":
        """Without credentials, for a manifest."""
        return msgspec.structs.replace(self, url=store.redact(self.url))


def list_files(inputs: Sequence[str]) -> list[InputFile]:
    """In the order given, a folder's files by name, and each file once."""
    files: dict[str, InputFile] = {}
    for given in inputs:
        try:
            found = list(_expand(given))
        except ImportError as error:
            raise InputError(f"Cannot read {store.redact(given)}: {error}") from error
        except InputError:
            raise
        except (OSError, ValueError) as error:
            remedy = "Check the path and the store's credentials." if "://" in given else "Check the path."
            raise InputError(store.redact(f"Cannot read {given}: {str(error).rstrip('.')}. {remedy}")) from error
        for file in found:
            files.setdefault(file.url, file)
    if not files:
        raise InputError("No input was given. Name a file, folder, glob or URL.")
    return _with_distinct_names(list(files.values()))


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def is_clutter(name: str) -> bool:
    """Hidden files, and the by-products of macOS, Windows, Office, Spark and Jupyter."""
    return bool(re.search(r"(^|/)(\.(?!\.?/)|~\$|__MACOSX/|_(SUCCESS|(common_)?metadata|temporary|delta_log)\b)", name))


def _expand(given: str) -> Iterator[InputFile]:
    fs, path = store.locate(given)
    fs.invalidate_cache()
    web = is_web(given)
    if web or fs.isfile(path):
        name = posixpath.basename(store.redact(path).partition("?")[0] if web else path)
        yield _describe(fs, store.absolute(given), fs.info(path), name or "input", named=True)
        return
    if fs.isdir(path):
        root, entries = path.rstrip("/"), fs.find(path, detail=True)
    elif re.search(r"[*?\[]", path):
        root, entries = posixpath.dirname(re.split(r"[*?\[]", path)[0]).rstrip("/"), {}
        for match, info in fs.glob(path, detail=True).items():
            entries |= fs.find(match, detail=True) if info["type"] == "directory" else {match: info}
    elif fs.exists(path):
        raise InputError(f"{store.redact(given)} is a pipe, a device or a broken link. Save its content to a file.")
    else:
        raise InputError(f"No such file or folder: {store.redact(given)}. Check the path.")
    # Of a run's folder only the labels are posts, and those only if that folder was asked for.
    runs = {entry.partition("/.work/")[0] for entry in entries if "/.work/" in entry}
    hidden = tuple(f"{run}/" for run in runs if run != root)
    files = [
        (entry, name)
        for entry in sorted(entries)
        if not is_clutter(name := entry[len(root) :].lstrip("/")) and not entry.startswith(hidden)
        if root not in runs or name.startswith("labels/")
    ]
    if not files:
        raise InputError(f"No files are in, or match, {store.redact(given)}. Check the path.")
    for entry, name in files:
        yield _describe(fs, _url(fs, given, entry), entries[entry], name, named=False)


def _url(fs: AbstractFileSystem, given: str, path: str) -> str:
    """A found file's URL, with the host and credentials of the folder's."""
    if isinstance(fs, LocalFileSystem):
        return path
    host = re.match(r"\w+://[^/]*", given)
    return host[0] + path if host and path.startswith("/") and fs.protocol != "memory" else fs.unstrip_protocol(path)


def _describe(fs: AbstractFileSystem, url: str, info: dict[str, Any], name: str, *, named: bool) -> InputFile:
    name = name.encode(errors="replace").decode()
    if not isinstance(fs, LocalFileSystem):
        if info.get("size") is None:
            raise InputError(f"The server does not say how large {store.redact(url)} is. Download it first.")
        marks = ("ETag", "etag", "md5Hash", "Content-MD5", "LastModified", "Last-Modified", "mtime", "created")
        version = next((str(info[mark]) for mark in marks if info.get(mark)), "")
        return InputFile(url, info["size"], store.fingerprint(info["size"], version), name, named)
    # A small file is known by its content; a large one by its ends and the time of its last change.
    with open(url, "rb") as file:
        status = os.fstat(file.fileno())
        content = hashlib.blake2b(file.read(_SAMPLED))
        file.seek(max(status.st_size - _SAMPLED, _SAMPLED))
        content.update(file.read(_SAMPLED))
    changed = status.st_mtime_ns if status.st_size > 2 * _SAMPLED else 0
    return InputFile(url, status.st_size, store.fingerprint(status.st_size, changed, content.hexdigest()), name, named)


def _with_distinct_names(files: list[InputFile]) -> list[InputFile]:
    """Files of one name take in their parent folders until they differ."""
    for _ in range(100):
        counts = Counter(file.name for file in files)
        if len(counts) == len(files):
            break
        files = [_with_parent(file) if counts[file.name] > 1 else file for file in files]
    return files


def _with_parent(file: InputFile) -> InputFile:
    parts = file.public().url.encode(errors="replace").decode().split("/")
    return msgspec.structs.replace(file, name="/".join(parts[-file.name.count("/") - 2 :]))
