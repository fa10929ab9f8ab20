"""Text files: tell JSON from tables, and cut either at the ends of records."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read import json_documents
from sentimill.pipeline.read.columns import NoPostsError, Request
from sentimill.pipeline.read.decoding import MIXED, Decoder
from sentimill.pipeline.read.delimited import DelimitedLayout
from sentimill.pipeline.read.dialects import after_lines
from sentimill.pipeline.read.grids import Grid
from sentimill.pipeline.read.json_lines import JsonLayout
from sentimill.pipeline.read.pieces import PIECE_BYTES, Layout, Piece, Range
from sentimill.pipeline.read.settings import too_large
from sentimill.pipeline.read.sniffing import sniff
from sentimill.pipeline.read.streams import Blocks, Stream, peek
from sentimill.pipeline.read.tally import ReadTally, cut_off

SAMPLE_BYTES = 2**17
# Its training file is UTF-8 with a few bytes of Latin-1.
_SENTIMENT140 = re.compile(rb'(?:.{0,200}\n)?"?[024]"?,"?\d+"?,"?\w{3} \w{3} \d\d [\d:]{8} \w+ \d{4}"?,')
_MARKUP = re.compile(rb"\s*<(!doctype|html|\?xml)", re.IGNORECASE)
_JSON_NAME = re.compile(r"\.(js|jsonl?|ndjson)(\.\w+)?$", re.IGNORECASE)
_TABLE_NAME = re.compile(r"\.(csv|tsv|tab|psv)(\.\w+)?$", re.IGNORECASE)


def text_pieces(
    name: str, raw: bytes, blocks: Blocks, place: Range | None, request: Request
) -> Iterator[Piece | ReadTally]:
    """`raw` is the first of the blocks; `place` is where they lie, if they are an input's own bytes."""
    settings = request.settings
    decoder = Decoder(name, settings.encoding or (MIXED if _SENTIMENT140.match(raw) else None))
    head, blocks = peek(decoder.decode(blocks))
    if head.count(b"\0", 0, 1024) > 20 or _MARKUP.match(head.removeprefix(BOM_UTF8)):
        raise InputError(f"{name} is a web page or a binary file, not CSV, JSON, Parquet, xlsx or text.")
    if re.match(rb"[^\r\n]*\r+[^\r\n]", head) and head.count(b"\r") > head.count(b"\n"):  # from an old Mac
        blocks, place = (block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") for block in blocks), None
    is_json = json_documents.is_json(head, bool(_JSON_NAME.search(name)))
    if is_json and not json_documents.is_lines(head):
        blocks, place = json_documents.as_lines(name, blocks, settings), None

    stream = Stream(blocks)
    head, final = _head(name, stream, request)
    layout: Layout
    last_end: Callable[[bytes], int]
    if is_json:
        layout, skip, last_end = JsonLayout.of(name, head, final, request), 0, _last_line_end
    else:
        layout, skip, last_end = _table(name, head, final, request)

    line, offset = 1 + head.count(b"\n", 0, skip), skip
    bulk = 4 if is_json and layout.columns.source.name else 1  # a platform's own records are mostly not text
    size = min(PIECE_BYTES * bulk, settings.split_bytes)
    for run, whole in _cut(name, chain([head[skip:]], stream.blocks), size, last_end, request):
        if not whole and stream.cut_off:
            break
        length = sum(map(len, run))
        where = Range(place.url, place.start + offset, length) if place and not decoder.changed else None
        yield Piece(name, layout, run, line, length // bulk, where)
        line, offset = line + sum(map(_count_lines, run)), offset + length
    if stream.cut_off:
        yield cut_off(name, line)
    guess = f"{name} is not UTF-8 and was read as {decoder.encoding}. If that is wrong, name its --encoding."
    yield ReadTally(warnings=(guess,) * decoder.guessed, columns=layout.columns.names)


def _head(name: str, stream: Stream, request: Request) -> tuple[bytes, bool]:
    """Enough of the start to hold some records, and whether that is all."""
    blocks, size, breaks = [], 0, 0
    for block in stream.blocks:
        blocks.append(block)
        size, breaks = size + len(block), breaks + min(block.count(b"\n", 0, SAMPLE_BYTES), 3) + (b"\n" in block)
        if size > SAMPLE_BYTES and breaks > 2:
            return b"".join(blocks), False
        if size > request.settings.max_record_bytes:
            raise too_large(name, request.settings)
    head = b"".join(blocks)
    if stream.cut_off and b"\n" not in head:
        raise EOFError
    if not head.removeprefix(BOM_UTF8).strip():
        raise NoPostsError(f"{name} is empty.")
    return head, not stream.cut_off


def _table(name: str, head: bytes, final: bool, request: Request) -> tuple[Layout, int, Callable[[bytes], int]]:
    end = head.find(b"\n", SAMPLE_BYTES) + 1 or len(head)
    prose = not _TABLE_NAME.search(name)
    found = sniff(head[:end], final and end == len(head), prose, request) or sniff(head, True, prose, request)
    if not found:
        raise NoPostsError(f"{name} is empty.")
    dialect, header, records = found
    grid = Grid.of(name, header, [record.row or [] for record in records], request)
    skip = after_lines(head[:end], sum(record.lines for record in records[: header.first]))
    return DelimitedLayout(dialect, grid), skip or len(BOM_UTF8) * head.startswith(BOM_UTF8), dialect.last_end


def _count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10))  # several times as fast as `bytes.count`


def _last_line_end(data: bytes) -> int:
    return data.rfind(b"\n") + 1


def _cut(
    name: str, blocks: Blocks, size: int, last_end: Callable[[bytes], int], request: Request
) -> Iterator[tuple[tuple[bytes, ...], bool]]:
    """Runs of whole records of about `size` bytes, and at last whatever is left, marked False."""
    held: list[bytes] = []
    count, goal = 0, size
    for part in (block[start : start + size] for block in blocks for start in range(0, len(block), size)):
        if (count := count + len(part)) < goal:
            held.append(part)
            continue
        # Most line breaks end a record, so stopping at one saves a second copy of the whole run.
        stop = _last_line_end(part)
        if stop and last_end is _last_line_end:  # all do, so the run need not even be joined
            yield (*held, part[:stop]), True
            held, count, goal = [part[stop:]], len(part) - stop, size
            continue
        data = b"".join([*held, memoryview(part)[:stop]])
        if end := last_end(data):
            yield (data[:end],), True
        elif count > request.settings.max_record_bytes:
            raise too_large(name, request.settings)
        held, count = [data[end:], part[stop:]], count - end
        # Doubling keeps the search through one long record linear.
        goal = size if end else min(2 * count, request.settings.max_record_bytes + 1)
    data = b"".join(held)
    if end := last_end(data):
        yield (data[:end],), True
    if data[end:]:
        yield (data[end:],), False
