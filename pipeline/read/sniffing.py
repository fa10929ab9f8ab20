"""Telling a text file's dialect and header from its first lines."""

import re
from codecs import BOM_UTF8
from dataclasses import replace
from itertools import dropwhile, islice
from typing import NamedTuple

from sentimill.pipeline.read.columns import SAMPLE_ROWS, Request
from sentimill.pipeline.read.dialects import Dialect, Record, record_ends
from sentimill.pipeline.read.headers import Header, filled_width, find_header, is_blank


class Sniffed(NamedTuple):
    dialect: Dialect
    header: Header
    records: list[Record]


def sniff(head: bytes, final: bool, prose: bool, request: Request) -> Sniffed | None:
    """The dialect whose header makes most sense. If `prose`, the file may as well be a post a line."""
    hint = re.match(rb'(?:\xef\xbb\xbf)?"?sep=([\t -~])"?[,;]*\r*\n', head)
    delimiters = [hint[1].decode()] if hint else [mark for mark in "\t,;|" if mark.encode() in head] or [","]
    options = []
    for delimiter in [*delimiters, ","] if not hint and "," not in delimiters else delimiters:
        dialect = _refine(Dialect(delimiter), head, final)
        records = _sample(dialect, head, final)
        rows = [record.row or [] for record in records]
        if hint:
            rows[0] = []
        elif head.startswith(b'"') and rows[1:] and {filled_width(row) for row in rows[1:]} == {len(rows[0]) + 1}:
            rows[0] = ["", *rows[0]]  # R writes no name above its row names
        if header := find_header(rows, request):
            options.append(Sniffed(dialect, header, records))
    if not options:
        return None
    best = max(options, key=lambda option: (option.header.score, len(option.header.names) > 1))
    if _is_table(best, prose):
        return best
    dialect = Dialect("\n", quoted=False)
    return Sniffed(dialect, Header(("text",), 0, (), ()), _sample(dialect, head, final))


def _is_table(found: Sniffed, prose: bool) -> bool:
    roles, _, agreement = found.header.score
    names = found.header.names
    if roles > 1 or (roles and (agreement > 0.9 or len(names) == 1 or not prose)):
        return True
    if len(names) == 1:
        return not prose
    named = bool(found.header.written) and not prose
    return agreement > 1 or (agreement >= 0.8 and (named or found.dialect.delimiter == "\t"))


def _sample(dialect: Dialect, head: bytes, final: bool) -> list[Record]:
    return list(islice(dialect.records(head.removeprefix(BOM_UTF8), final=final), SAMPLE_ROWS))


def _refine(dialect: Dialect, head: bytes, final: bool) -> Dialect:
    mark = re.escape(dialect.delimiter)
    lines = [line for line in head.decode(errors="replace").split("\n")[: None if final else -1] if line.strip()]
    below_titles = dropwhile(lambda line: "\t" not in line and '"' not in line, lines)
    if dialect.delimiter == "\t" and len({line.count("\t") for line in below_titles}) == 1:
        # Every line is a row. If a quote stands where no CSV writer leaves one, the cells were merely joined.
        cells = (cell for line in lines for cell in line.rstrip("\r").split("\t") if '"' in cell)
        if not all(re.fullmatch(r'\ufeff?"(?:[^"\\]|""|\\.?)*"', cell) for cell in cells):
            return replace(dialect, quoted=False)
    unquoted = [re.sub(r'"[^"]*"', " ", line) for line in lines[:2]]
    if any(f"{dialect.delimiter} " in line for line in lines[:1]) and all(
        re.search(mark, line) and not re.search(f"{mark}(?! |\r?$)", line) for line in unquoted
    ):
        spaced = replace(dialect, spaced=True)
        if len({len(row) for _, _, row, _ in _sample(spaced, head, final)[:2] if row and not is_blank(row)}) == 1:
            dialect = spaced
    if re.search(rf'[^\\]\\"[^"{mark}\r\n]', "\n".join(lines)) and not record_ends(head, dialect):
        return replace(dialect, backslashes=True)
    return dialect
