"""From an input's bytes to its pieces, through any layers of compression and archives."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import IO

import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read import archives, streams
from sentimill.pipeline.read.columns import NoPostsError, Request
from sentimill.pipeline.read.inputs import is_clutter
from sentimill.pipeline.read.pieces import Piece, Range, open_url
from sentimill.pipeline.read.rows import read_times
from sentimill.pipeline.read.streams import Allowance, Blocks
from sentimill.pipeline.read.tables import parquet_pieces
from sentimill.pipeline.read.tally import ReadTally, cut_off
from sentimill.pipeline.read.texts import text_pieces
from sentimill.pipeline.read.workbooks import is_workbook, workbook_pieces

MAX_LAYERS = 5
_PACKED = re.compile(r"\.(gz|tgz|bz2|xz|zstd?|zip|xlsx|ods|parquet|pq)$", re.IGNORECASE)
# What lies beside posts in a folder or an account archive. Its other scripts hold likes and private messages.
_BESIDE = re.compile(
    r"(^|/)((readme|licen[cs]e|changelog|citation|requirements|(md5|sha\d+)sums)(\.txt)?|thumbs\.db|desktop\.ini)$"
    r"|\.(md|rst|html?|css|pdf|docx?|pptx?|jpe?g|png|gif|svg|webp|ico|mp[34]|mov|ttf|woff2?|eot|py|r|ipynb|sh|ya?ml"
    r"|toml|ini|crc|md5|sha256|sqlite|xml)$|(^|/)(?!(tweets?(-part\d+)?|\d{4}_\d\d)\.js$)[^/]*\.js$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Document:
    """A file, or an archive's member, not yet opened."""

    name: str
    place: Range
    named: bool  # the user named it, so it must hold posts

    @property
    def weight(self) -> int:
        return self.place.size * (8 if _PACKED.search(self.name) else 1)


Part = Piece | Document | ReadTally  # a tally stands for what is known without any parsing


def cut(document: Document, request: Request, keep: Callable[[Piece], Piece]) -> list[Part]:
    """A document's parts in order. `keep` may put each piece's content elsewhere, so that memory stays flat."""
    place = document.place
    try:
        with open_url(place.url) as file:
            file.seek(place.start)
            unpacker = _Unpacker(request, keep, Allowance.of(document.name, place.size, request.settings), file)
            return unpacker.member(document.name, streams.read_blocks(file, place.size), place, document.named, 0)
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(store.redact(f"Cannot read {place.url}: {error}.")) from error


def settle_dates(parts: Iterator[Piece | ReadTally], request: Request, keep: Callable[[Piece], Piece]) -> list[Part]:
    """Give all of one file's pieces the order of day and month that its first telling date shows."""
    order: str | None = request.settings.date_order
    kept: list[Part] = []
    for part in parts:
        if isinstance(part, Piece):
            if not order and part.layout.columns.open_dates:
                for times in read_times(part.layout.parse(part), part.layout.columns, None):
                    order = order or ("day-first" if times.day_first else "month-first" if times.month_first else None)
            part = keep(part)
        kept.append(part)
    return [replace(part, order=order) if isinstance(part, Piece) else part for part in kept]


@dataclass(frozen=True)
class _Unpacker:
    request: Request
    keep: Callable[[Piece], Piece]
    allowance: Allowance
    file: IO[bytes]

    def member(self, name: str, blocks: Blocks, place: Range | None, named: bool, layers: int) -> list[Part]:
        if not named and _BESIDE.search(name):
            return [ReadTally(left_out=(f"{name}, which is not a file of posts",))]
        try:
            return self._open(name, blocks, place, layers)
        except NoPostsError as error:
            if named:
                raise InputError(str(error)) from None
            return [ReadTally(left_out=(str(error),))]
        except EOFError:
            return [cut_off(name, 1)]
        except (*streams.CORRUPT, pa.ArrowException, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # the disk's or the network's fault, not the file's
                raise
            raise corrupt(name, error) from error

    def _open(self, name: str, blocks: Blocks, place: Range | None, layers: int) -> list[Part]:
        if layers > MAX_LAYERS:
            raise InputError(f"{name} has archives nested deeper than the limit of {MAX_LAYERS}. Unpack it first.")
        head, blocks = streams.peek(blocks)
        url = place.url if place and not place.start else None  # it is a file of its own
        if unpacked := streams.decompressor(head, blocks):
            return self._open(name, streams.read_blocks(unpacked, None, self.allowance), None, layers + 1)
        if archives.is_tar(head):
            if url:
                self.file.seek(0)
            return self._members(name, archives.tar_members(self.file if url else blocks), url, layers)
        if not (archives.is_zip(head) or head.startswith((b"PAR1\x15", b"PAR1\0", b"\xd0\xcf\x11\xe0"))):
            return settle_dates(text_pieces(name, head, blocks, place, self.request), self.request, self.keep)
        with self._seekable(blocks, url) as file:
            if head.startswith(b"PAR1"):
                return settle_dates(parquet_pieces(name, file, url, self.request), self.request, self.keep)
            if is_workbook(head, file):
                return settle_dates(workbook_pieces(name, file, self.allowance, self.request), self.request, self.keep)
            return self._members(name, archives.zip_members(name, file, self.allowance), url, layers)

    @contextmanager
    def _seekable(self, blocks: Blocks, url: str | None) -> Iterator[IO[bytes]]:
        if url:
            yield self.file
            return
        with tempfile.TemporaryFile() as file:
            file.writelines(streams.Stream(blocks).blocks)
            yield file

    def _members(self, name: str, members: Iterator[archives.Member], url: str | None, layers: int) -> list[Part]:
        parts: list[Part] = []
        try:
            for member in members:
                if is_clutter(member.name):
                    continue
                inner = f"{name}/{member.name.removeprefix('./')}"
                place = Range(url, *member.span) if url and member.span else None
                if place and (small := Document(inner, place, False)).weight <= self.request.settings.split_bytes:
                    parts.append(small)  # any worker can unpack it
                else:
                    parts += self.member(inner, member.blocks, place, False, layers + 1)
        except EOFError:
            parts.append(cut_off(name, 1))
        return parts


def corrupt(name: str, error: Exception) -> InputError:
    return InputError(f"{name} is damaged or cut off ({str(error).strip()[:200]}). Fetch it again, or leave it out.")
