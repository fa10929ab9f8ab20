"""Rows of cells under a header, from a text file or a sheet, and which of them are posts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.columns import Columns, Request, bind, plain
from sentimill.pipeline.read.dialects import Record
from sentimill.pipeline.read.headers import Header, Row, filled_width, is_blank
from sentimill.pipeline.read.rows import Rows
from sentimill.pipeline.read.tally import CUT_OFF
from sentimill.pipeline.read.values import strings

# What stands in the id column of a row of totals or units.
_NO_ID = r"(?i)^\W*(((grand|sub)\W?)?(totals?|totale|sum|summe|gesamt|average|mean|count|units?)\W*)?$|^[(\[]\D*$"


@dataclass(frozen=True)
class Grid:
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
        return self.without_totals(Rows(columns, np.array(lines, np.int64), 0, damage, cut_off, sorted(warnings)))

    def without_totals(self, rows: Rows) -> Rows:
        """A row of totals or units is no post: it has no text, and neither the id nor the time that the others have."""
        text, key, time = (self.columns.roles[role] for role in ("text", "id", "time"))
        textless = rows.first_of(text).is_null()
        if not (key or time) or not textless.true_count:
            return rows
        no_id = pc.match_substring_regex(rows.first_of(key), _NO_ID).fill_null(True)
        no_time = pc.match_substring_regex(rows.first_of(time), r"^\D*$").fill_null(True)
        return rows.with_notices(pc.indices_nonzero(pc.and_(textless, pc.and_(no_id, no_time))).to_pylist())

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
