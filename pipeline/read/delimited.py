"""CSV and its kin. Arrow reads a regular piece; the csv module reads any other, and says what is wrong with it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.columns import Columns, Request, bind, plain
from sentimill.pipeline.read.decoding import checked
from sentimill.pipeline.read.dialects import Dialect, Record, record_ends
from sentimill.pipeline.read.headers import Header, Row, filled_width, is_blank
from sentimill.pipeline.read.pieces import ARROW_BYTES, Piece
from sentimill.pipeline.read.rows import Rows
from sentimill.pipeline.read.tally import CUT_OFF
from sentimill.pipeline.read.values import strings

_STAND_IN = b"\x1f"


@dataclass(frozen=True)
class Grid:
    """Rows of cells under a header, from a text file or a sheet."""

    header: Header
    columns: Columns

    @classmethod
    def of(cls, file: str, header: Header, rows: Sequence[Row], request: Request) -> "Grid":
        body = [row for row in rows[header.first :] if row != rows[header.first - 1] or not header.written]

        def sample(name: str) -> list[str]:
            place = header.names.index(name)
            return [row[place].strip() for row in body if place < len(row) and row[place].strip()]

        return cls(header, bind(file, header.names, sample, request))

    def rows(self, file: str, records: Iterable[Record], delimiter: str) -> Rows:
        names = self.header.names
        text, known = self._place("text"), set(self.header.written) - {""}
        key = text if text is not None else self._place("id") or 0
        kept: list[Row] = []
        lines, damage, warnings, cut_off = [], [], set(), False
        for line, _, row, ended in records:
            if row is not None and is_blank(row) and (row != [""] or len(names) > 1):
                continue
            if row and len(names) > 1 and self._is_header(file, line, row, key, known):
                continue
            if row and len(row) > len(names):
                if filled_width(row) > len(names) and text == len(names) - 1:
                    row = [*row[:text], delimiter.join(row[text:])]
                    if text:
                        warnings.add("some rows have more fields than the header; they were read as part of the text")
                row = row[: max(len(names), filled_width(row))]
            elif row and len(row) < len(names) and ended and self._lacks_only_its_end(row):
                row = row + [""] * (len(names) - len(row))
            if row and len(row) == len(names):
                kept.append(row)
                lines.append(line)
            else:
                cut_off = not row or (not ended and len(row) < len(names))
                damage.append((line, CUT_OFF if cut_off or not row else f"{len(row)} fields, not {len(names)}"))
        places = {name: names.index(name) for name in self.columns.needed}
        columns = {name: strings([row[place] for row in kept]) for name, place in places.items()}
        return Rows(columns, np.array(lines, np.int64), 0, damage, cut_off, sorted(warnings))

    def _place(self, role: str) -> int | None:
        name = self.columns.first(role)
        return None if name is None else self.header.names.index(name)

    def _is_header(self, file: str, line: int, row: Row, key: int, known: set[str]) -> bool:
        """A rerun that appends to a file writes its header again."""
        if not any(len(cell) < 60 and plain(cell) in known for cell in row[key : key + 1] + row[:1]):
            return False
        cells = [plain(cell) for cell in row[: filled_width(row)]]
        if cells == list(self.header.written[: len(cells)]) and known <= set(cells):
            return True
        if len(known.intersection(cells)) > max(1, len(known) / 2):
            raise InputError(f"{file}, line {line}: a second header has other columns. Save each table as a file.")
        return False

    def _lacks_only_its_end(self, row: Row) -> bool:
        """Some writers drop empty last cells. The rest of a text that an unquoted line break cut is no such row."""
        text, key, time = (self._place(role) for role in ("text", "id", "time"))
        return (
            all(place is None or place < len(row) for place in (text, key, time))
            and (key is None or " " not in row[key].strip())
            and (time is None or bool(re.search(r"\d|^$", row[time])))
        )


@dataclass(frozen=True)
class DelimitedLayout:
    dialect: Dialect
    grid: Grid

    @property
    def columns(self) -> Columns:
        return self.grid.columns

    @property
    def format(self) -> str:
        return {"\t": "TSV", "\n": "text"}.get(self.dialect.delimiter, "CSV")

    def parse(self, piece: Piece) -> Rows:
        data = checked(piece.data(), piece.file, piece.line)
        rows = self._parse_regular(data, piece.line) if len(data) >= ARROW_BYTES else None
        return rows or self.grid.rows(piece.file, self.dialect.records(data, piece.line), self.dialect.delimiter)

    def _parse_regular(self, data: bytes, line: int) -> Rows | None:
        """None unless the result is certain to be what `Grid.rows` would give."""
        dialect, header = self.dialect, self.grid.header
        # A carriage return inside a line is text, but Arrow would end the row there.
        hidden = 0
        if b"\r" in data and _STAND_IN not in data:
            data, hidden = re.subn(rb"\r(?!\r{0,3}(?:\n|\Z))", _STAND_IN, data)
        found = record_ends(data, dialect) if len(header.names) > 1 and not data.startswith(b"\xef\xbb\xbf") else None
        if found is None or found.open_quote:
            return None
        ends, lines = found.ends, found.lines
        if not data.endswith(b"\n"):
            ends, lines = np.append(ends, len(data) + 1), np.append(lines, 0)
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=header.names),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.delimiter, quote_char=dialect.quoted and '"', newlines_in_values=True
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(self.columns.needed, pa.string()),
                    include_columns=self.columns.needed,
                ),
            )
        except pa.ArrowInvalid:
            return None
        first_bytes = np.frombuffer(data, np.uint8)[np.append(0, ends[:-1])]
        lines = np.append(0, lines[:-1])[(first_bytes != 10) & (first_bytes != 13)] + line
        columns = {name: table[name].combine_chunks() for name in table.column_names}
        if len(lines) != len(table) or self._may_hold_other_rows(columns):
            return None
        if hidden:
            columns = {name: pc.replace_substring(cells, _STAND_IN, "\r") for name, cells in columns.items()}
        return Rows(columns, lines)

    def _may_hold_other_rows(self, columns: dict[str, pa.Array]) -> bool:
        """A blank row or a second header: a row in which none of our cells has a digit or several words."""
        suspects = None
        for name in sorted(columns, key=lambda name: name == self.columns.first("text")):
            cells = columns[name] if suspects is None else columns[name].take(suspects)
            bare = pc.indices_nonzero(pc.invert(pc.ascii_is_decimal(cells)))
            bare = bare.filter(pc.less(pc.binary_length(cells).take(bare), 60))
            bare = bare.filter(pc.invert(pc.match_substring_regex(cells.take(bare), r"\d\d|\S \S+ \S+ \S")))
            suspects = bare if suspects is None else suspects.take(bare)
        assert suspects is not None
        written = {"", *self.grid.header.written}
        rows = zip(*(column.take(suspects).to_pylist() for column in columns.values()), strict=True)
        return any(sum(plain(cell) in written for cell in row) > len(row) / 2 for row in rows)
