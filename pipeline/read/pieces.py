"""Pieces: bounded runs of whole records, each of which can be read without the rest of its file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO, Protocol

import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.read.columns import Columns
from sentimill.pipeline.read.inputs import is_web
from sentimill.pipeline.read.rows import Rows
from sentimill.pipeline.read.settings import MIB

PIECE_BYTES = 4 * MIB  # small enough for the processor's cache, large enough to hide Python's share
ARROW_BYTES = 2**14  # a smaller piece is parsed before one of Arrow's readers has started
_HASTE = -8  # lz4's level: twice the default's speed on text, and raw JSON still shrinks to a quarter


@dataclass(frozen=True)
class Range:
    url: str
    start: int
    size: int


@dataclass(frozen=True)
class Spooled:
    url: str
    size: int | None  # of the bytes before packing; None for a table


@dataclass(frozen=True)
class RowGroups:
    url: str
    groups: tuple[int, ...]


class Layout(Protocol):
    """All that the start of a file says about how to read the rest."""

    @property
    def columns(self) -> Columns: ...

    @property
    def format(self) -> str: ...

    def parse(self, piece: "Piece") -> Rows: ...


@dataclass(frozen=True)
class Piece:
    file: str
    layout: Layout
    content: tuple[bytes, ...] | pa.Table | Range | Spooled | RowGroups
    line: int  # of its first record
    weight: int  # about how many bytes of posts it holds
    place: Range | None = None  # where the same bytes lie in the input, if they do
    order: str | None = None  # of day and month

    @property
    def in_place(self) -> bool:
        """Whether it can be read again straight from the input."""
        return bool(self.place) or isinstance(self.content, RowGroups)

    def set_aside(self, url: str) -> "Piece":
        """The same piece, small enough to send: its content is left in the input, or else written to `url`."""
        if self.place:
            return replace(self, content=self.place)
        if isinstance(self.content, tuple):
            store.write_bytes(url, pa.Codec("lz4", _HASTE).compress(data := self.data(), asbytes=True))
            return replace(self, content=Spooled(url, len(data)))
        if isinstance(self.content, pa.Table):
            store.write_table(url, self.content)
            return replace(self, content=Spooled(url, None))
        return self

    def data(self) -> bytes:
        match self.content:
            case Range(url, start, size):
                fs, path = store.locate(url)
                return fs.cat_file(path, start, start + size)
            case Spooled(url, size):
                return pa.decompress(store.read_bytes(url), size, "lz4", asbytes=True)
        assert isinstance(self.content, tuple)
        return b"".join(self.content)


@contextmanager
def open_url(url: str) -> Iterator[IO[bytes]]:
    fs, path = store.locate(url)
    streaming = {"block_size": 0} if is_web(url) else {}
    with open(path, "rb") if "file" in fs.protocol else fs.open(path, "rb", **streaming) as file:
        yield file
