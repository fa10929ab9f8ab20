"""The members of tar and zip files, also of those whose download stopped."""

import io
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.streams import BLOCK_BYTES, Allowance, Blocks, Stream, full_blocks, read_blocks

_ZIP_HEADER = struct.Struct("<4s2xHH8xI4xHH")  # mark, flags, method, packed size, lengths of name and extras


@dataclass(frozen=True)
class Member:
    name: str
    blocks: Blocks  # read these before asking for the next member
    span: tuple[int, int] | None = None  # start and size, if its bytes lie in the archive as they are


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def tar_members(file: IO[bytes] | None, blocks: Blocks) -> Iterator[Member]:
    """From a `file` that can seek, or else from `blocks`. Raises EOFError if it is cut off between two members."""
    if file:
        file.seek(0)
    source: Any = file or Stream(blocks)
    with tarfile.open(None, "r:" if file else "r|", source, encoding="utf-8", errors="replace") as archive:
        stream: Any = archive.fileobj  # extractfile() would drop the last bytes of a cut-off member
        end, closed = 0, False
        with suppress(tarfile.ReadError):
            for member in archive:
                if member.isfile():
                    end = member.offset_data + member.size
                    yield Member(member.name, read_blocks(stream, member.size), (member.offset_data, member.size))
            closed = stream.tell() >= archive.offset + tarfile.BLOCKSIZE
        if not closed and (file.seek(0, io.SEEK_END) if file else stream.tell()) >= end:
            raise EOFError
    for _ in () if file else source.blocks:  # a compressed tar's checksum comes after its end
        pass


def zip_members(name: str, file: IO[bytes], allowance: Allowance) -> Iterator[Member]:
    if not zipfile.is_zipfile(file):
        yield from _without_index(file, allowance)
        return
    with zipfile.ZipFile(file) as archive:
        members = sorted((info for info in archive.infolist() if not info.is_dir()), key=lambda info: info.filename)
        for info in members:
            yield Member(info.filename, _zipped(name, archive, info, allowance), _stored_span(file, info))


def _zipped(name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: Allowance) -> Blocks:
    try:
        member = archive.open(info)
    except (RuntimeError, NotImplementedError):
        raise InputError(f"{name} is encrypted, or packed in a way that is not supported. Unpack it first.") from None
    with member:
        yield from read_blocks(member, None, allowance)


def _stored_span(file: IO[bytes], info: zipfile.ZipInfo) -> tuple[int, int] | None:
    """Only for compressed files, which have checksums of their own."""
    packed = info.filename.endswith((".gz", ".bz2", ".xz"))
    if not packed or info.compress_type != zipfile.ZIP_STORED or info.flag_bits & 1:
        return None
    file.seek(info.header_offset)
    *_, name_size, extra_size = _ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size).ljust(_ZIP_HEADER.size))
    return info.header_offset + _ZIP_HEADER.size + name_size + extra_size, info.file_size


def _without_index(file: IO[bytes], allowance: Allowance) -> Iterator[Member]:
    """A zip's index comes last, so zipfile cannot open a cut-off one. Each member has a header of its own, though."""
    file.seek(0)
    while len(header := file.read(_ZIP_HEADER.size)) == _ZIP_HEADER.size:
        mark, flags, method, size, name_size, extra_size = _ZIP_HEADER.unpack(header)
        if mark != b"PK\x03\x04" or flags & 1 or method not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            break
        name = file.read(name_size + extra_size)[:name_size].decode(errors="replace")
        stream = Stream(_inflate(file, allowance) if method else read_blocks(file, size))
        yield Member(name, full_blocks(_with_ending(stream)))
        for _ in stream.blocks:  # what the caller left unread
            pass
        if stream.cut_off:
            return
        start = file.tell()
        following = re.search(b"PK\x03\x04", file.read(32))  # after the member's checksum, if it has one there
        file.seek(start + (following.start() if following else 0))
    raise EOFError


def _with_ending(stream: Stream) -> Blocks:
    while block := stream.read(BLOCK_BYTES):  # not `yield from`, which would close the stream along with this
        yield block
    if stream.cut_off:
        raise EOFError


def _inflate(file: IO[bytes], allowance: Allowance) -> Blocks:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof:
        if not (packed := file.read(BLOCK_BYTES // 64)):
            raise EOFError
        block = inflater.decompress(packed)
        allowance.spend(len(block))
        yield block
    file.seek(-len(inflater.unused_data), io.SEEK_CUR)
