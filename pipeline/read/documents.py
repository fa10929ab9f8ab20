"""From an input's bytes to its pieces, through any layers of compression and archives."""

import errno
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import IO

import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read import archives, streams
from sentimill.pipeline.read.columns import NoPostsError, Request
from sentimill.pipeline.read.inputs import is_clutter, is_web
from sentimill.pipeline.read.pieces import Piece, Range, open_url
from sentimill.pipeline.read.rows import shown_order
from sentimill.pipeline.read.streams import Allowance, Blocks
from sentimill.pipeline.read.tables import is_parquet, parquet_pieces
from sentimill.pipeline.read.tally import ReadTally, cut_off
from sentimill.pipeline.read.texts import text_pieces
from sentimill.pipeline.read.workbooks import OLD_WORKBOOK, is_workbook, workbook_pieces

MAX_LAYERS = 5
_PACKED = re.compile(r"\.(gz|tgz|bz2|xz|zstd?|zip|xlsx|ods|parquet|pq)$", re.IGNORECASE)
# What lies beside the posts in a folder or an archive.
_BESIDE = re.compile(
    r"(^|[/.])((readme|licen[cs]e|changelog|citation|requirements|(md5|sha\d+)sums)(\.txt)?|thumbs\.db|desktop\.ini)$"
    r"|\.(md|rst|html?|css|pdf|docx?|pptx?|jpe?g|png|gif|svg|webp|ico|mp[34]|mov|ttf|woff2?|eot|py|r|ipynb|sh|ya?ml"
    r"|toml|ini|crc|md5|sha256|sqlite|xml)$",
    re.IGNORECASE,
)
# An account archive's other scripts hold likes, private messages and its viewer.
_POSTS_SCRIPT = re.compile(rb"\W*(window\.YTD\.(community_)?tweets?\.|Grailbird\.data\.tweets)|\s*[\[{]\s*[{\"]")


@dataclass(frozen=True)
class Document:
    """A file, or an archive's member, not yet opened."""

    name: str
    place: Range
    named: bool  # the user named it, so it must hold posts

    @property
    def weight(self) -> int:
        return self.place.size * (8 if _PACKED.search(self.name) else 1)


Keep = Callable[[Piece], Piece]
Part = Piece | Document | ReadTally  # a tally stands for what is known without any parsing


def cut(document: Document, request: Request, keep: Keep = lambda piece: piece) -> Iterator[Part]:
    """A document's parts in order. `keep` may put each piece's content elsewhere."""
    place = document.place
    try:
        with open_url(place.url) as file:
            if place.start:
                file.seek(place.start)
            unpacker = _Unpacker(request, keep, Allowance.of(document.name, place.size, request.settings), file)
            blocks = streams.read_blocks(file, place.size)
            # Not every web server can send a part of a file.
            yield from unpacker.member(document.name, blocks, None if is_web(place.url) else place, document.named, 0)
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(store.redact(f"Cannot read {place.url}: {error}.")) from error


def settle_dates(parts: Iterator[Piece | ReadTally], request: Request, keep: Keep) -> Iterator[Part]:
    """Give all of one file's pieces the order of day and month that its first telling date shows."""
    order: str | None = request.settings.date_order
    waiting: list[Piece | ReadTally] = []
    undecided = False
    for part in parts:
        if isinstance(part, Piece):
            if not order and part.layout.columns.open_dates:
                order = shown_order(part.layout.parse(part), part.layout.columns)
                undecided = not order
            part = keep(part)
        waiting.append(part)
        if not undecided:
            yield from (replace(one, order=order) if isinstance(one, Piece) else one for one in waiting)
            waiting = []
    yield from waiting


@dataclass(frozen=True)
class _Unpacker:
    request: Request
    keep: Keep
    allowance: Allowance
    file: IO[bytes]

    def member(self, name: str, blocks: Blocks, place: Range | None, named: bool, layers: int) -> Iterator[Part]:
        try:
            head, blocks = streams.peek(blocks) if name.endswith(".js") else (None, blocks)
            if not named and (_BESIDE.search(name) or (head and not _POSTS_SCRIPT.match(head))):
                raise NoPostsError(f"{name} is not a file of posts.")
            with refusing_damage(name):
                yield from self._open(name, blocks, place, layers)
        except NoPostsError as error:
            if named:
                raise InputError(str(error)) from None
            yield ReadTally(left_out=(str(error),))
        except EOFError:
            yield cut_off(name, 1)

    def _open(self, name: str, blocks: Blocks, place: Range | None, layers: int) -> Iterator[Part]:
        if layers > MAX_LAYERS:
            raise InputError(f"{name} has archives nested deeper than the limit of {MAX_LAYERS}. Unpack it first.")
        head, blocks = streams.peek(blocks)
        url = place.url if place and not place.start else None  # it is a file of its own
        settled = partial(settle_dates, request=self.request, keep=self.keep)
        if decompressor := streams.decompressor(head):
            unpacked = streams.full_blocks(streams.decompress(blocks, decompressor), self.allowance)
            if url and len(head) >= streams.BLOCK_BYTES:  # the other workers wait until a large file is cut
                with closing(streams.read_ahead(unpacked)) as ahead:
                    yield from self._open(name, ahead, None, layers + 1)
            else:
                yield from self._open(name, unpacked, None, layers + 1)
        elif archives.is_tar(head):
            yield from self._members(name, archives.tar_members(self.file if url else None, blocks), url, layers)
        elif is_parquet(head):
            with self._seekable(blocks, url) as file:
                yield from settled(parquet_pieces(name, file, url, self.request))
        elif archives.is_zip(head) or head.startswith(OLD_WORKBOOK):
            with self._seekable(blocks, url) as file:
                if is_workbook(head, file):
                    yield from settled(workbook_pieces(name, file, self.allowance, self.request))
                else:
                    yield from self._members(name, archives.zip_members(name, file, self.allowance), url, layers)
        else:
            yield from settled(text_pieces(name, head, blocks, place, self.request))

    @contextmanager
    def _seekable(self, blocks: Blocks, url: str | None) -> Iterator[IO[bytes]]:
        if url:
            yield self.file
            return
        with tempfile.TemporaryFile() as file:
            file.writelines(streams.Stream(blocks).blocks)
            yield file

    def _members(self, name: str, members: Iterator[archives.Member], url: str | None, layers: int) -> Iterator[Part]:
        try:
            for member in members:
                if is_clutter(member.name):
                    continue
                inner = f"{name}/{member.name.removeprefix('./')}"
                place = Range(url, *member.span) if url and member.span else None
                if place and (small := Document(inner, place, False)).weight <= self.request.settings.split_bytes:
                    yield small  # any worker can unpack it
                else:
                    yield from self.member(inner, member.blocks, place, False, layers + 1)
        except EOFError:
            yield cut_off(name, 1)


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """Turn the libraries' complaints about a file's content into a message."""
    try:
        yield
    except RecursionError:
        raise InputError(f"{name} has JSON nested deeper than the limit, far beyond 200 levels. No post is.") from None
    except (*streams.CORRUPT, pa.ArrowException, UnicodeError, NotImplementedError, OSError) as error:
        if isinstance(error, MemoryError | ConnectionError | TimeoutError | FileNotFoundError | PermissionError):
            raise
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # the disk's fault, not the file's
            raise
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{name} is damaged or cut off ({cause}). Fetch it again, or leave it out.") from error
