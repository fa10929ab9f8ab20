"""Streams of bytes, a block at a time, and the compressions that are told by their first bytes."""

import bz2
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO, Any

from isal import igzip_lib

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.settings import MIB, ReadSettings

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Blocks = Iterator[bytes]
BLOCK_BYTES = MIB
FREE_EXPANSION = 256 * MIB
_FEED_BYTES = 2**17  # each end of a stream copies the rest of this, and some files have a stream for every post

_IsalError: Any = igzip_lib.IsalError  # its stub calls it an instance
CORRUPT = (_IsalError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError)


class Stream(io.RawIOBase):
    """Blocks of bytes as a file, for the libraries that unpack them. It ends quietly where they are cut off."""

    def __init__(self, blocks: Blocks) -> None:
        self.cut_off = False
        self.blocks, self.rest = self._until_cut(blocks), memoryview(b"")

    def _until_cut(self, blocks: Blocks) -> Blocks:
        try:
            yield from filter(None, blocks)
        except EOFError:
            self.cut_off = True

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self.rest = self.rest or memoryview(next(self.blocks, b""))
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size


@dataclass
class Allowance:
    """How many more bytes one input may unpack to, through all its layers."""

    file: str
    left: int
    settings: ReadSettings

    @classmethod
    def of(cls, file: str, size: int, settings: ReadSettings) -> "Allowance":
        return cls(file, max(FREE_EXPANSION, size * settings.max_expansion), settings)

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(
                f"{self.file} expands to more than the limit of {self.settings.max_expansion} times its size. "
                "If it really holds posts, unpack it first or raise the setting read.max_expansion."
            )


def read_blocks(file: IO[bytes] | io.BufferedIOBase, size: int | None, allowance: Allowance | None = None) -> Blocks:
    """Up to `size` bytes. A stream that is cut off gives all that it has, and then raises EOFError."""

    def parts() -> Blocks:
        read, left = getattr(file, "read1", file.read), sys.maxsize if size is None else size
        while left and (part := read(min(BLOCK_BYTES, left))):
            left -= len(part)
            yield part
        if size and left:
            raise EOFError

    return full_blocks(parts(), allowance)


def full_blocks(parts: Blocks, allowance: Allowance | None = None) -> Blocks:
    """Parts of any size joined, so that the first block is enough to tell a format by."""
    stream, size = Stream(parts), 0
    held: list[bytes] = []
    for part in stream.blocks:
        if allowance:
            allowance.spend(len(part))
        held.append(part)
        if (size := size + len(part)) >= BLOCK_BYTES:
            yield b"".join(held)
            held, size = [], 0
    if held:
        yield b"".join(held)
    if stream.cut_off:
        raise EOFError


def peek(blocks: Blocks) -> tuple[bytes, Blocks]:
    head = next(blocks, b"")
    return head, chain([head], blocks) if head else blocks


def read_ahead(blocks: Blocks) -> Generator[bytes, None, None]:
    """A thread makes the next blocks while the caller works on this one. Close it before their file."""
    with ThreadPoolExecutor(1) as thread:
        coming = [thread.submit(next, blocks, b"") for _ in range(8)]
        while block := coming.pop(0).result():
            coming.append(thread.submit(next, blocks, b""))
            yield block


def decompressor(head: bytes) -> Callable[[], Any] | None:
    if head.startswith(b"\x1f\x8b"):
        return partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP)
    if head.startswith(b"BZh") and (head[4:10] in (b"1AY&SY", b"\x17rE8P\x90") or len(head) < 10):
        return bz2.BZ2Decompressor
    if head.startswith(b"\xfd7zXZ"):
        return lzma.LZMADecompressor
    if head.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        # Reddit's dumps are packed with the largest window.
        return partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31})
    return None


def decompress(blocks: Blocks, new: Callable[[], Any]) -> Blocks:
    """Streams one after another, each through a `new` decompressor. Raises EOFError if the last is cut off.

    The libraries' file objects lose data: isal's the last block of a cut-off file, and those of bz2 and lzma, without
    a word, everything from a damaged later stream on.
    """
    stream = None
    for data in (block[at : at + _FEED_BYTES] for block in blocks for at in range(0, len(block), _FEED_BYTES)):
        while stream or (data := data.lstrip(b"\0")):  # streams may be padded
            stream = stream or new()
            yield stream.decompress(data, BLOCK_BYTES)
            data = b""
            if stream.eof:
                data, stream = stream.unused_data, None
            elif stream.needs_input:
                break
    if stream:
        raise EOFError
