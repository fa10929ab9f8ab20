"""Files on a local disk or any fsspec store, written whole or not at all."""

import hashlib
import math
import os
import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import fsspec
import msgspec
import numpy as np
import pyarrow as pa
from fsspec.implementations.local import LocalFileSystem
from numpy.typing import NDArray

from sentimill.pipeline import scratch

Array = NDArray[Any]


def locate(url: str) -> tuple[fsspec.AbstractFileSystem, str]:
    return fsspec.core.url_to_fs(url)


def absolute(url: str | os.PathLike[str]) -> str:
    """The form that means the same to a worker in another directory."""
    fs, path = locate(os.fspath(url))
    return path if isinstance(fs, LocalFileSystem) else os.fspath(url).rstrip("/")


def redact(text: str) -> str:
    """Without the passwords and signed queries that its URLs may carry."""
    return re.sub(r"(://[^\s?]*)\?[^\s'\"]*=[^\s'\"]*", r"\1", re.sub(r"(?<=://)[^/\s]*@", "", text))


def exists(url: str) -> bool:
    if scratch.held(url) is not None:
        return True
    fs, path = locate(url)
    fs.invalidate_cache()
    return fs.exists(path)


def names(url: str) -> list[str]:
    """What a folder holds; nothing if it is missing."""
    fs, path = locate(url)
    fs.invalidate_cache()
    with suppress(FileNotFoundError):
        return sorted(entry.rstrip("/").rpartition("/")[2] for entry in fs.ls(path, detail=False))
    return []


def remove(url: str) -> None:
    fs, path = locate(url)
    fs.invalidate_cache()
    with suppress(FileNotFoundError):
        fs.rm(path, recursive=True)


def move(source: str, target: str) -> None:
    """Does nothing if `source` is gone, so that it can be repeated."""
    (fs, old), (_, new) = locate(source), locate(target)
    if exists(source):
        _make_folder(fs, new.rpartition("/")[0])
        with suppress(FileNotFoundError):
            fs.mv(old, new)


def _make_folder(fs: fsspec.AbstractFileSystem, path: str) -> None:
    # Object stores have no folders. Asked for one, they would create a mistyped bucket.
    if fs.unstrip_protocol(path).partition("://")[0] not in ("s3", "gs", "gcs", "abfs", "az"):
        fs.makedirs(path, exist_ok=True)


@contextmanager
def create(url: str) -> Iterator[IO[bytes]]:
    """Open a file that appears under its name only once it is complete."""
    fs, path = locate(url)
    folder, _, name = path.rpartition("/")
    if not isinstance(fs, LocalFileSystem):
        _make_folder(fs, folder)
        file = fs.open(path, "wb", autocommit=False)
        with file:
            yield file
        file.commit()
        return
    os.makedirs(folder, exist_ok=True)
    draft = f"{folder}/.{name}.{uuid.uuid4().hex}.draft"
    try:
        with open(draft, "wb") as file:
            yield file
        os.replace(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def write_bytes(url: str, data: bytes) -> None:
    if scratch.takes(url, len(data)):
        scratch.hold(url, data, len(data))
        return
    with create(url) as file:
        file.write(data)


def read_bytes(url: str) -> bytes:
    if (data := scratch.held(url)) is not None:
        return data
    fs, path = locate(url)
    return fs.cat_file(path)


def write_json(url: str, value: object) -> None:
    write_bytes(url, msgspec.json.format(msgspec.json.encode(value), indent=1))


def write_table(url: str, table: pa.Table) -> None:
    with create(url) as file, pa.ipc.new_file(file, table.schema) as writer:
        writer.write_table(table)


def read_table(url: str) -> pa.Table:
    """Local files are mapped, so that only the pages in use take memory."""
    fs, path = locate(url)
    data = pa.memory_map(path).read_buffer() if isinstance(fs, LocalFileSystem) else pa.py_buffer(fs.cat_file(path))
    return pa.ipc.open_file(data, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def write_arrays(url: str, arrays: Mapping[str, Array]) -> None:
    """Named arrays of any shape, as one Arrow row."""
    if scratch.takes(url, size := sum(array.nbytes for array in arrays.values())):
        scratch.hold(
            url, {name: _view(array.tobytes(), array.dtype.str, array.shape) for name, array in arrays.items()}, size
        )
        return
    columns = {name: pa.LargeListArray.from_arrays(*_flat(array)) for name, array in arrays.items()}
    layout = {name: msgspec.json.encode((array.dtype.str, array.shape)) for name, array in arrays.items()}
    write_table(url, pa.table(columns, metadata=layout))


def read_arrays(url: str) -> dict[str, Array]:
    """The arrays are read-only views of the file."""
    if (arrays := scratch.held(url)) is None:
        table = read_table(url)
        arrays, layout = {}, table.schema.metadata
        for name, column in zip(table.column_names, table.columns, strict=True):
            arrays[name] = _view(
                column.chunk(0).values.buffers()[1] or b"", *msgspec.json.decode(layout[name.encode()])
            )
        # A mapped file takes no room, but a process can map only so many.
        scratch.hold(url, arrays, table.nbytes if "://" in url else 2**16)
    return dict(arrays)


def _view(data: bytes | pa.Buffer, dtype: str, shape: Sequence[int]) -> Array:
    return np.frombuffer(data, dtype, math.prod(shape)).reshape(shape)


def _flat(array: Array) -> tuple[pa.Array, pa.Array]:
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return arrow(np.array([0, len(data)])), arrow(data)


def arrow(array: Array, valid: Array | None = None) -> pa.Array:
    """An Arrow array over the same memory, null where not `valid`. `pa.array` would import pandas."""
    data = np.packbits(array, bitorder="little") if array.dtype == bool else np.ascontiguousarray(array)
    mask = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [mask, pa.py_buffer(data)])


def fingerprint(*parts: object) -> str:
    """A short name for JSON-like values that is the same in every process."""
    return hashlib.blake2b(msgspec.json.encode(parts, order="sorted"), digest_size=10).hexdigest()
