"""Files within files: compression and archives, told by their first bytes and read as streams."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import IO

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.settings import MIB, ReadSettings

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Blocks = Iterator[bytes]
BLOCK_BYTES = MIB
FREE_EXPANSION = 256 * MIB

CORRUPT = (gzip.BadGzipFile, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError)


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
    """Full blocks, up to `size` bytes. A stream that is cut off gives all that it has, and then raises EOFError."""
    read = getattr(file, "read1", file.read)
    parts: list[bytes] = []
    held, left, whole = 0, sys.maxsize if size is None else size, True
    try:
        while left and (part := read(min(BLOCK_BYTES - held, left))):
            parts.append(part)
            held, left = held + len(part), left - len(part)
            if allowance:
                allowance.spend(len(part))
            if held == BLOCK_BYTES:
                yield b"".join(parts)
                parts, held = [], 0
    except EOFError:
        whole = False
    if parts:
        yield b"".join(parts)
    if not whole or (size and left):
        raise EOFError


def peek(blocks: Blocks) -> tuple[bytes, Blocks]:
    head = next(blocks, b"")
    return head, chain([head], blocks) if head else blocks


def decompressor(head: bytes, blocks: Blocks) -> io.BufferedIOBase | None:
    stream = io.BufferedReader(Stream(blocks))
    if head.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=stream)
    if head.startswith(b"BZh") and (head[4:10] in (b"1AY&SY", b"\x17rE8P\x90") or len(head) < 10):
        return bz2.BZ2File(stream)
    if head.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(stream)
    if head.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        # Reddit's dumps are packed with the largest window.
        return zstd.ZstdFile(stream, options={zstd.DecompressionParameter.window_log_max: 31})
    return None
