"""Splits: the parts of the input that one task reads."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import msgspec
import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.read.columns import Request
from sentimill.pipeline.read.documents import Document, Part, corrupt, cut, settle_dates
from sentimill.pipeline.read.inputs import InputFile
from sentimill.pipeline.read.pieces import Piece, Range
from sentimill.pipeline.read.posts import Posts, join
from sentimill.pipeline.read.rows import make_posts
from sentimill.pipeline.read.tables import table_layout, table_pieces
from sentimill.pipeline.read.tally import ReadTally, check_part

MAX_PARTS = 500  # of one split, so that many tiny files still spread over the workers
MANY_FILES = 32  # up to here each file has splits of its own, so that a new file leaves the others' keys alone


@dataclass(frozen=True)
class Split:
    key: str  # stands for the bytes and for how they are read
    parts: tuple[Part, ...]
    request: Request

    @property
    def weight(self) -> int:
        """About how many bytes of posts it holds."""
        return sum(map(_weight, self.parts))


def read_split(split: Split) -> Posts:
    posts = join([posts for part in split.parts for posts in _read(part, split.request)], split.request.wanted)
    check_part(posts.tally, split.request.settings)
    return posts


def _read(part: Part, request: Request) -> Iterator[Posts]:
    if isinstance(part, ReadTally):
        yield Posts(request.wanted.schema.empty_table(), part)
    elif isinstance(part, Document):
        for inner in cut(part, request, lambda piece: piece):
            yield from _read(inner, request)
    else:
        try:
            rows = part.layout.parse(part)
        except (pa.ArrowInvalid, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise corrupt(part.file, error) from error
        posts = make_posts(part.file, rows, part.layout.columns, part.order, request)
        source = part.layout.columns.source.name
        kind = f"{part.layout.format} ({source})" if source else part.layout.format
        yield Posts(posts.table, msgspec.structs.replace(posts.tally, formats=(kind,)))


def whole(file: InputFile) -> Document:
    return Document(file.name, Range(file.url, 0, file.size), file.named)


def file_splits(file: InputFile, request: Request, work: str) -> list[Split]:
    """Cut one file. What cannot be read again in place is written under `work`."""
    key = _key([file], request)
    numbers = count()
    parts = cut(whole(file), request, lambda piece: piece.set_aside(f"{work}/{key}/{next(numbers)}"))
    return _splits(key, parts, request)


def small_file_splits(files: Sequence[InputFile], request: Request) -> list[Split]:
    """Batches of files that are not opened until they are read."""
    by_document = {whole(file): file for file in files}
    batches = _batches(by_document, request)
    return [Split(_key([by_document[part] for part in batch], request), batch, request) for batch in batches]  # type: ignore[index]


def table_splits(table: pa.Table, name: str, request: Request, work: str | None) -> list[Split]:
    """Without `work`, the splits hold the table itself."""
    content = hashlib.blake2b()

    def keep(piece: Piece) -> Piece:
        assert isinstance(piece.content, pa.Table)
        content.update(piece.content.schema.serialize())
        for batch in piece.content.to_batches():
            content.update(batch.serialize())
        return piece.set_aside(f"{work}/{name}/{content.hexdigest()[:20]}")

    pieces = table_pieces(name, table_layout(name, "table", table, request), table, 1, request)
    parts = settle_dates(pieces, request, keep if work else lambda piece: piece)
    return _splits(store.fingerprint(name, content.hexdigest(), request), parts, request)


def _key(files: Sequence[InputFile], request: Request) -> str:
    return store.fingerprint([(file.name, file.fingerprint, file.named) for file in files], request)


def _splits(key: str, parts: Iterable[Part], request: Request) -> list[Split]:
    return [
        Split(store.fingerprint(key, number), batch, request) for number, batch in enumerate(_batches(parts, request))
    ]


def _batches(parts: Iterable[Part], request: Request) -> Iterator[tuple[Part, ...]]:
    batch: list[Part] = []
    weight = 0
    for part in parts:
        more = _weight(part)
        if more and weight and (weight + more > request.settings.split_bytes or len(batch) >= MAX_PARTS):
            yield tuple(batch)
            batch, weight = [], 0
        batch.append(part)
        weight += more
    if batch:
        yield tuple(batch)


def _weight(part: Part) -> int:
    return part.weight if isinstance(part, Piece | Document) else 0
