"""Splits: the parts of the input that one task reads."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.read.columns import Request
from sentimill.pipeline.read.documents import Document, Part, cut, refusing_damage, settle_dates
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
    posts = join(list(read_pieces(split)), split.request.wanted)
    check_part(posts.tally, split.request.settings)
    return posts


def read_pieces(split: Split) -> Iterator[Posts]:
    """The same posts a few megabytes at a time, however large the split."""
    for part in split.parts:
        for posts in _read(part, split.request):
            check_part(posts.tally, split.request.settings)
            yield posts


def _read(part: Part, request: Request) -> Iterator[Posts]:
    if isinstance(part, ReadTally):
        yield Posts(request.wanted.nothing(), part)
    elif isinstance(part, Document):
        for inner in cut(part, request):
            yield from _read(inner, request)
    else:
        layout = part.layout
        with refusing_damage(part.file):
            posts = make_posts(part.file, layout.format, layout.parse(part), layout.columns, part.order, request)
        yield posts


def whole(file: InputFile) -> Document:
    return Document(file.name, Range(file.url, 0, file.size), file.named)


def file_splits(file: InputFile, request: Request, work: str | None) -> list[Split]:
    """Cut one file. What cannot be read again in place goes under `work`; without one, such a file stays whole."""
    key, numbers = _key([file], request), count()

    def keep(piece: Piece) -> Piece:
        return piece.set_aside(f"{work}/{key}/{next(numbers)}") if work or piece.in_place else piece

    parts = []
    for part in cut(whole(file), request, keep):
        if isinstance(part, Piece) and not (work or part.in_place):
            return whole_file_splits([file], request)
        parts.append(part)
    return _splits(key, parts, request)


def finished_splits(file: InputFile, request: Request, is_done: Callable[[str], bool]) -> list[Split]:
    """Empty splits with the file's keys if all of them are done, so that it need not be cut again. Otherwise none."""
    key = _key([file], request)
    keys: list[str] = []
    while is_done(following := _split_key(key, len(keys), last=False)):
        keys.append(following)
    last = _split_key(key, len(keys), last=True)
    return [Split(one, (), request) for one in (*keys, last)] if is_done(last) else []


def whole_file_splits(files: Sequence[InputFile], request: Request) -> list[Split]:
    """Batches of files that are not opened until they are read."""
    splits, rest = [], iter(files)
    for batch in _batches(map(whole, files), request):
        splits.append(Split(_key(list(islice(rest, len(batch))), request), batch, request))
    return splits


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
    parts = list(settle_dates(pieces, request, keep if work else lambda piece: piece))
    return _splits(store.fingerprint(name, content.hexdigest(), request), parts, request)


def _key(files: Sequence[InputFile], request: Request) -> str:
    return store.fingerprint([(file.name, file.fingerprint, file.named) for file in files], request)


def _split_key(key: str, number: int, *, last: bool) -> str:
    return store.fingerprint(key, number, last)


def _splits(key: str, parts: Iterable[Part], request: Request) -> list[Split]:
    batches = list(_batches(parts, request)) or [()]
    return [Split(_split_key(key, at, last=at == len(batches) - 1), batch, request) for at, batch in enumerate(batches)]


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
