"""Finding the header among a table's first rows, or naming the columns of a table that has none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from sentimill.pipeline.read.columns import Request, plain, role_names, words_per_value
from sentimill.pipeline.read.sources import SENTIMENT140_COLUMNS
from sentimill.pipeline.read.times import looks_like_date

Row = list[str]
MAX_TITLE_ROWS = 50
_NUMBER = re.compile(r"[-+]?\d[\d.,]*([eE]\+\d+)?")


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    first: int  # the index of the first row of data
    written: tuple[str, ...]  # the header's cells as plain names, to know it again; none without a header
    score: tuple[float, ...]  # how well the rows are explained, to choose between dialects


def is_blank(row: Row) -> bool:
    """Empty, or the code fence around a table that was copied from a chat."""
    return not any(map(str.strip, row)) or (len(row) == 1 and bool(re.fullmatch(r"```\w*\s*", row[0])))


def filled_width(row: Row) -> int:
    return max((number for number, cell in enumerate(row, 1) if cell.strip()), default=0)


def find_header(rows: Sequence[Row], request: Request) -> Header | None:
    """The row that names most roles; or else the first that is as wide as the data."""
    filled = [number for number, row in enumerate(rows) if not is_blank(row)]
    if not filled:
        return None
    width, agreeing = Counter(len(rows[number]) for number in reversed(filled)).most_common(1)[0]
    known = {role: role_names(role, request) for role in ("text", "id", "time", "label")}
    candidates = []
    for number in filled[:MAX_TITLE_ROWS]:
        row = rows[number]
        cells = {plain(cell) for cell in row if len(cell) < 60}
        roles = {role for role, names in known.items() if names & cells}
        # Further down, one such word may be a post: then what stands above it must look like a title.
        titled = all(filled_width(rows[above]) < filled_width(row) for above in filled if above < number)
        if len(roles) > 1 or (roles and titled and not any(map(looks_like_date, row))):
            below = [len(rows[later]) == len(row) for later in filled if later > number] or [True]
            candidates.append((len(roles), "text" in roles, sum(below) / len(below), -number))
            if len(roles) > 1 and "text" in roles:
                break  # a later header belongs to appended rows
    if candidates and (best := max(candidates))[:3] > (1, False, 0.5):
        return _written(rows, -best[3], best[:3])
    first = next(number for number in filled if len(rows[number]) == width)
    if filled_width(rows[first]) <= 1 < width:  # a title, padded to the table's width
        first = next((number for number in filled[:MAX_TITLE_ROWS] if filled_width(rows[number]) > 1), first)
    agreement = agreeing / len(filled) if width > 1 else 0.8
    body = [rows[number] for number in filled if number >= first and len(rows[number]) == width]
    if len(body) > 1 and _is_header(body[0], body[1:]):
        return _written(rows, first, (0, False, agreement))
    names = _names_by_content(body or [rows[first]], request)
    has_values = not {"id", "time", "label"}.isdisjoint(names) and agreement >= 0.5
    is_data = (not _is_title(rows[number : number + 2], names) or number == first for number in filled)
    return Header(names, next(compress(filled, is_data)), (), (0, False, agreement + has_values))


def _is_title(rows: Sequence[Row], names: Sequence[str]) -> bool:
    """The first of two rows, if it is words that stop short of the text column, or one cell above a blank row."""
    width, text = filled_width(rows[0]), names.index("text") if "text" in names else 0
    if _NUMBER.fullmatch(rows[0][0]) or looks_like_date(rows[0][0]):
        return False
    return width <= text or (width == 1 and is_blank(rows[-1]))


def _written(rows: Sequence[Row], number: int, score: tuple[float, ...]) -> Header:
    names: list[str] = []
    for place, cell in enumerate(rows[number], 1):
        name = cell.strip("\ufeff").strip() or str(place)
        names.append(f"{name} ({place})" if name in names else name)
    return Header(tuple(names), number + 1, tuple(map(plain, rows[number])), score)


def _is_header(row: Row, body: Sequence[Row]) -> bool:
    """Unknown names are short, are not numbers or dates, and do not come again below."""
    if len(row) == 1:
        return bool(re.fullmatch(r"\w+", row[0])) and all(" " in other[0] for other in body[:20]) and len(body) > 2
    return not any(
        len(cell.split()) > 3 or _NUMBER.fullmatch(cell) or looks_like_date(cell) or _is_label(cell) or cell in column
        for cell, column in zip(row, zip(*body, strict=True), strict=False)
        if cell.strip()
    )


def _names_by_content(rows: Sequence[Row], request: Request) -> tuple[str, ...]:
    columns = [[cell.strip() for cell in column if cell.strip()] for column in zip(*rows, strict=True)]
    names = [str(number) for number in range(1, len(columns) + 1)]
    settings = request.settings
    by_number = {settings.text_column, settings.id_column, settings.time_column, request.wanted.label}

    def name(role: str, fitting: list[int]) -> None:
        fitting = [number for number in fitting if names[number].isdigit() and names[number] not in by_number]
        if len(fitting) == 1:
            names[fitting[0]] = role

    def where(test: "re.Pattern[str]") -> list[int]:
        return [number for number, column in enumerate(columns) if column and all(map(test.fullmatch, column))]

    if len(columns) == 1:
        return ("1",) if "1" in by_number else ("text",)
    if len(columns) == 6 and {0, 1} <= set(where(_NUMBER)) and 2 in where(re.compile(r"\w{3} \w{3} .* \d{4}")):
        return SENTIMENT140_COLUMNS
    words = [words_per_value(column) for column in columns]
    name("text", [number for number, count in enumerate(words) if count >= max(1.5, max(words) / 2)])
    name("time", [n for n in where(re.compile(r"(?!.*E\+).*\D.*|1\d{9}")) if all(map(looks_like_date, columns[n]))])
    numbers = where(re.compile(r"'?\d+(\.0)?"))
    long = [number for number in numbers if min(map(len, columns[number])) > 14]
    counter = 0 in numbers and len(set(columns[0])) == len(rows) and (len(rows) > 6 or not request.wanted.label)
    name("id", long[:1] or [0] * counter)
    name("label", [n for n, column in enumerate(columns) if sum(map(_is_label, column)) > 0.6 * len(column)])
    if "text" not in names and len(columns) == 2 and "label" in names:
        name("text", [number for number in (0, 1) if number not in numbers])
    return tuple(names)


def _is_label(cell: str) -> bool:
    return bool(re.fullmatch(r"(?i)[-+]?[0-5](\.0)?|(pos|neg|neu)(itive|ative|tral)?|irrelevant|objective\S*", cell))
