"""JSON Lines. Arrow reads a regular piece of flat records; msgspec reads any other, keeping only the needed fields."""

import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.json

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read import json_records
from sentimill.pipeline.read.columns import Columns, NoPostsError, Request, bind, plain, role_names
from sentimill.pipeline.read.decoding import checked
from sentimill.pipeline.read.json_records import Record, Unwrapper
from sentimill.pipeline.read.pieces import ARROW_BYTES, Piece
from sentimill.pipeline.read.rows import Rows
from sentimill.pipeline.read.tally import CUT_OFF
from sentimill.pipeline.read.values import from_objects, spell

SAMPLE_RECORDS = 100


@dataclass(frozen=True)
class JsonLayout:
    columns: Columns
    unwrapper: Unwrapper
    flat: pa.Schema | None  # the types of the needed fields, if the first records are flat
    format: str = "JSON"

    @classmethod
    def of(cls, file: str, head: bytes, final: bool, request: Request) -> "JsonLayout":
        lines = [line for line in islice(io.BytesIO(head), SAMPLE_RECORDS) if final or line.endswith(b"\n")]
        values = []
        for line in lines:
            with suppress(ValueError):
                values += _loads(line)
        texts = role_names("text", request)
        finder = Unwrapper(json_records.find_envelopes(values, lambda key: plain(key) in texts), frozenset())
        posts = [post for value in values for post in finder.posts(value)][: 5 * SAMPLE_RECORDS]
        records = [json_records.flatten(post) for post in posts if isinstance(post, dict)]
        if not records:
            raise NoPostsError(f"{file} has no records.") if values else InputError(f"{file}, line 1: not valid JSON.")
        names = list(dict.fromkeys(name for record in records for name in record))

        def sample(name: str) -> list[str]:
            return [text for record in records if (text := spell(record.get(name)))]

        columns = bind(file, names, sample, request, growing=True)
        keys = frozenset(field[0] for field in columns.roles["text"] if "." not in field[0])
        plainly = posts[: len(values)] == values and not columns.source.name
        return cls(columns, Unwrapper(finder.envelopes, keys), _flat_schema(columns, posts) if plainly else None)

    def parse(self, piece: Piece) -> Rows:
        data = checked(piece.data(), piece.file, piece.line)
        rows = self._parse_flat(data, piece.line) if len(data) >= ARROW_BYTES else None
        return rows or self._parse_records(data, piece.line)

    def _parse_flat(self, data: bytes, line: int) -> Rows | None:
        """None unless the result is certain to be what `_parse_records` would give."""
        if self.flat is None or b"\0" in data:
            return None
        codes = np.frombuffer(data, np.uint8)
        starts = np.append(0, np.flatnonzero(codes[:-1] == 10) + 1)
        # Each line opens a record, and none is long enough to be nested past the limits of Arrow's parser.
        if np.diff(starts, append=len(data)).max() > 2**14 or not (codes[starts] == ord("{")).all():
            return None
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(data),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                pyarrow.json.ParseOptions(self.flat, unexpected_field_behavior="ignore"),
            )
            table.validate(full=True)  # half a surrogate pair
        except pa.ArrowException:
            return None
        text = self.columns.roles["text"]
        fields = {name: table[name] for name in self.columns.needed if table[name].null_count < len(table)}
        if len(table) != len(starts) or all(fields[name].null_count for name, *_ in text if name in fields):
            return None
        return Rows({name: cells.combine_chunks() for name, cells in fields.items()}, np.arange(len(table)) + line)

    def _parse_records(self, data: bytes, first: int) -> Rows:
        columns, unwrapper = self.columns, self.unwrapper
        notice_keys, text_keys = columns.source.notices, unwrapper.text_keys
        decode = _decoder((*columns.needed, *notice_keys), unwrapper.envelopes).decode
        posts: list[Record] = []
        lines: list[int] = []
        damage: list[tuple[int, str]] = []
        for number, line in enumerate(io.BytesIO(data), first):
            try:
                record = decode(line)
            except ValueError:
                try:
                    found = [post for value in _loads(line) for post in unwrapper.posts(value)]
                except ValueError:
                    damage.append((number, "not valid JSON" if line.endswith(b"\n") else CUT_OFF))
                    found = [post for value in _after_restart(line) for post in unwrapper.posts(value)]
                if not all(isinstance(post, dict) for post in found):
                    damage.append((number, "not a JSON object"))
                    continue
            else:
                if unwrapper.is_post(record):
                    posts.append(record)
                    lines.append(number)
                    continue
                # If the needed fields say nothing, it may be a whole table in one object.
                found = list(unwrapper.posts(record if unwrapper.wraps(record) else _loads(line)))
            posts += found
            lines += [number] * len(found)

        fields = {name: from_objects(cells) for name, cells in json_records.extract(posts, columns.needed).items()}
        rows = Rows(fields, np.array(lines, np.int64), 0, damage, bool(damage) and damage[-1][1] == CUT_OFF)
        textless = np.flatnonzero(rows.first_of(columns.roles["text"]).is_null().to_numpy(zero_copy_only=False))
        return rows.with_notices([row for row in textless.tolist() if _is_notice(posts[row], notice_keys, text_keys)])


def _is_notice(record: Record, notice_keys: Sequence[str], text_keys: frozenset[str]) -> bool:
    return any(key in record for key in notice_keys) and text_keys.isdisjoint(record) and "id" not in record


@lru_cache(64)
def _decoder(paths: tuple[str, ...], envelopes: tuple[str, ...]) -> "msgspec.json.Decoder[Record]":
    return msgspec.json.Decoder(json_records.record_type(paths, envelopes))


_lenient = json.JSONDecoder(strict=False)


def _loads(line: bytes) -> list[Any]:
    """What msgspec rejects but people write: half a surrogate pair, NaN, a last comma, records without a break."""
    text, at = line.decode(errors="replace"), 0
    values: list[Any] = []
    if text.lstrip().startswith(("//", "```")):
        return []
    while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        value, at = _lenient.raw_decode(text, at)
        if isinstance(value, str):  # a record that was encoded twice, or a bare text
            values += _loads(value.encode(errors="replace")) if value.startswith('{"') else [{"text": value}]
        else:
            values.append(value)
    return values


def _after_restart(line: bytes) -> list[Any]:
    """A collector that stopped in the middle of a record went on with the next one on the same line."""
    opening, at = line[: line.find(b":") + 1], 0
    for _ in range(20 if opening.startswith(b"{") and line.endswith(b"\n") else 0):
        if (at := line.find(opening, at + 1)) < 0:
            break
        with suppress(ValueError):
            return _loads(line[at:])
    return []


_GAP = re.compile(r"[\s,\ufeff\x1e\0]*")
_ARROW_TYPES = {str: pa.string(), int: pa.int64(), bool: pa.bool_()}


def _flat_schema(columns: Columns, posts: Sequence[Any]) -> pa.Schema | None:
    """Fields that no record has shown yet get a type too: a later record that has them is read, or declined."""
    fields = {}
    for path in columns.needed:
        name, nested, _ = path.partition(".")
        kinds = {type(post.get(key)) for post in posts if isinstance(post, dict) for key in (name, path)} - {type(None)}
        if len(kinds) > 1 or not kinds <= _ARROW_TYPES.keys() or (nested and kinds):
            return None
        fields[name] = _ARROW_TYPES[kinds.pop()] if kinds else pa.null()
        fields.setdefault(path, pa.null())
    return pa.schema(fields)
