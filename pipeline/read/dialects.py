"""How a text file separates and quotes its cells, and where its records end."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentimill.pipeline.read.headers import Row
from sentimill.pipeline.store import Array

_LONE_RETURN = "\udc0d"  # stands in for a carriage return inside a line, which the csv module takes for its end

csv.field_size_limit(2**31 - 1)  # the size of a record has its own limit


class Record(NamedTuple):
    line: int
    lines: int
    row: Row | None  # None if the data ends inside it
    ended: bool  # by a line break


@dataclass(frozen=True)
class Dialect:
    delimiter: str  # a line break, for a post a line
    quoted: bool = True
    backslashes: bool = False  # \" for a quote
    spaced: bool = False  # a space after each delimiter

    def records(self, data: bytes, line: int = 1, *, final: bool = True) -> Iterator[Record]:
        """A line whose quotes do not add up stands alone, so that it cannot swallow the rows after it."""
        text = data.decode(errors="replace")
        if "\r" in text:
            text = re.sub(r"\r(?!\r{0,3}(?:\n|\Z))", _LONE_RETURN, text)
        lines = text.split("\n")
        unended = lines.pop()
        lines = [one + "\n" for one in lines] + [unended] * bool(unended and final)
        start = 0
        while start < len(lines):
            row, count = self._record(lines, start, final)
            if not count:
                return
            if row and _LONE_RETURN in "".join(row):
                row = [cell.replace(_LONE_RETURN, "\r") for cell in row]
            yield Record(line + start, count, row, lines[start + count - 1].endswith("\n"))
            start += count

    def _record(self, lines: list[str], start: int, final: bool) -> tuple[Row | None, int]:
        first = lines[start]
        if not self.quoted or not ('"' in first or (self.backslashes and "\\" in first)):
            return self._split(first), 1
        reader = self._reader(lines[number] for number in range(start, len(lines)))
        try:
            return next(reader), reader.line_num  # type: ignore[attr-defined]
        except csv.Error as error:
            if "end of data" in str(error):
                if not final:
                    return None, 0
                # Rows after it mean a stray quote; anything else, a text that was cut off.
                last = lines[min(start + 1, len(lines) - 1)]
                if not first.endswith("\n") or last.count(self.delimiter) < len(self._split_loosely(first)) - 1:
                    return None, len(lines) - start
        return self._split_loosely(first), 1

    def _reader(self, lines: Iterator[str]) -> Iterator[Row]:
        escape = None
        if self.backslashes:  # other backslashes, as in ¯\_(ツ)_/¯, are text
            escape, lines = "\\", (re.sub(r'(\\["\\])|\\', lambda found: found[1] or "\\\\", one) for one in lines)
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.spaced, escapechar=escape, strict=True)

    def _split(self, line: str) -> Row:
        line = line.rstrip("\r\n")
        cells = line.split(self.delimiter) if line else []
        return [cell.lstrip(" ") for cell in cells] if self.spaced else cells

    def _split_loosely(self, line: str) -> Row:
        """Quotes count only around a whole cell: `"he said "no", twice"` was written without doubling them."""
        mark = re.escape(self.delimiter)
        quoted = rf'"(.{{0,5000}}?)"(?={mark}(?! )|$)'
        cells = re.finditer(rf"(?:^|(?<={mark}))(?:{quoted}|([^{mark}]*))(?:{mark}|$)", line.rstrip("\r\n"))
        return [cell[2] if cell[1] is None else cell[1] for cell in cells]

    def last_end(self, data: bytes) -> int:
        """Where the last whole record ends."""
        if not self.quoted or b'"' not in data:
            return data.rfind(b"\n") + 1
        if found := record_ends(data[: data.rfind(b"\n") + 1], self):
            return int(found.ends[-1]) if len(found.ends) else 0
        return after_lines(data, sum(record.lines for record in self.records(data, final=False)))


def after_lines(data: bytes, count: int) -> int:
    breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == 10)
    return 0 if not count else int(breaks[count - 1]) + 1 if count <= len(breaks) else len(data)


class Ends(NamedTuple):
    ends: Array  # the offset after each record's line break
    lines: Array  # the line breaks up to there
    open_quote: bool


def record_ends(data: bytes, dialect: Dialect) -> Ends | None:
    """Records end at the line breaks outside quotes. None unless every quote is where RFC 4180 allows one."""
    if dialect.backslashes or dialect.spaced or not data:
        return None
    codes = np.frombuffer(data, np.uint8)
    breaks = np.flatnonzero(codes == 10)
    quotes = np.flatnonzero(codes == 34) if dialect.quoted else breaks[:0]
    opening, closing = quotes[::2], quotes[1::2]
    edge = np.zeros(256, bool)
    edge[[10, 34, ord(dialect.delimiter)]] = True
    after = codes.take(closing + 1, mode="clip")
    returns = closing[after == 13]
    if not (
        edge[codes[np.maximum(opening - 1, 0)]].all()
        and (edge[after] | (after == 13)).all()
        and np.isin(codes.take(returns + 2, mode="clip"), (10, 13)).all()
    ):
        return None
    outside = np.flatnonzero(np.searchsorted(quotes, breaks) % 2 == 0)
    return Ends(breaks[outside] + 1, outside + 1, len(quotes) % 2 == 1)
