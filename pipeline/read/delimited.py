"""CSV and its kin. Arrow reads a regular piece; the csv module reads any other, and says what is wrong with it."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sentimill.pipeline.read.columns import Columns, plain
from sentimill.pipeline.read.decoding import checked
from sentimill.pipeline.read.dialects import Dialect, Record, record_ends
from sentimill.pipeline.read.grids import Grid
from sentimill.pipeline.read.pieces import ARROW_BYTES, Piece
from sentimill.pipeline.read.rows import Rows

_STAND_IN = b"\x1f"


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
        data = checked(raw := piece.data(), piece.file, piece.line)
        records: Iterable[Record] = self.dialect.records(data, piece.line)
        if data is not raw:  # the file ends inside a character
            *whole, last = records
            records = [*whole, last._replace(row=None)]
        elif len(data) >= ARROW_BYTES and (rows := self._parse_regular(data, piece.line)):
            return rows
        return self.grid.rows(piece.file, records, self.dialect.delimiter)

    def _parse_regular(self, data: bytes, line: int) -> Rows | None:
        """None unless the result is certain to be what `Grid.rows` would give."""
        dialect, header = self.dialect, self.grid.header
        # A carriage return inside a line is text, but Arrow would end the row there.
        hidden = 0
        if b"\r" in data and _STAND_IN not in data:
            data, hidden = re.subn(rb"\r(?!\r{0,3}(?:\n|\Z))", _STAND_IN, data)
        found = None if data.startswith(BOM_UTF8) else record_ends(data, dialect)
        if found is None or found.open_quote:
            return None
        ends, lines = found.ends, found.lines
        if not data.endswith(b"\n"):
            ends, lines = np.append(ends, len(data) + 1), np.append(lines, 0)
        mark = dialect.delimiter.replace("\n", "\x1e")  # Arrow needs one; a line that holds it is declined
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=header.names),
                pyarrow.csv.ParseOptions(delimiter=mark, quote_char=dialect.quoted and '"', newlines_in_values=True),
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
        return self.grid.without_totals(Rows(columns, lines))

    def _may_hold_other_rows(self, columns: dict[str, pa.Array]) -> bool:
        """A blank row or a second header: a row in which none of our cells has a digit or several words."""
        if len(self.grid.header.names) == 1:  # no second header is looked for
            return any(
                pc.or_(pc.utf8_is_space(cells), pc.starts_with(cells, "```")).true_count for cells in columns.values()
            )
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
