"""Times in UTC from the ways that people and tools write them, whatever the machine's zone and locale."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline.read.posts import TIME
from sentimill.pipeline.read.time_forms import NUMBERS, Facts, describe
from sentimill.pipeline.store import Array

NONE = np.iinfo(np.int64).min
_FIRST, _LAST = (int(np.datetime64(year, "us").astype(np.int64)) for year in ("1700", "2200"))
_SHAPE = np.frombuffer(re.sub(rb"\d", b"0", bytes(range(256)).lower()), np.uint8)


@dataclass(frozen=True)
class Times:
    micros: Array  # int64, since 1970; NONE where there is no time
    # The first value that shows each order, and the first that reads both ways, where no order was given.
    day_first: str | None = None
    month_first: str | None = None
    ambiguous: str | None = None


def looks_like_date(value: str) -> bool:
    """Also in a form that cannot be read, such as `25 mars 2022`."""
    if len(value) > 70:
        return False
    return bool(_DATE.match(value)) or describe(re.sub(r"\d", "0", value.lower()))[0].known


_DATE = re.compile(
    r"\W*(?:\d{5}|\d\.\d+[eE]|\d{4}[-/.年]|\d+[-/.]\d+[-/.]\d\d|\d+[-/. ]+\w+[-/., ]+\d{4})"
    r"|.*\d:\d\d.*\d{4}|.*\d{4}.*\d:\d\d"
)


def has_open_order(value: str) -> bool:
    return bool(re.match(r"\D*\d\d?[-/.]\d\d?[-/.]\d\d", value))


def parse_times(column: pa.Array, order: str | None) -> Times:
    """Times without a zone are UTC. `order` is "day-first", "month-first" or None."""
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        zone = getattr(kind, "tz", None)
        return Times(_micros(column.cast(pa.timestamp("us", zone), safe=False)))
    text = column.cast(pa.string())
    for iso in (TIME, pa.timestamp("us")):
        with suppress(pa.ArrowInvalid):
            text[:8].cast(iso)  # fails sooner
            return Times(_micros(text.cast(iso)))
    return _parse_forms(text, order)


def _micros(stamps: pa.Array) -> Array:
    return _plausible(stamps.cast(pa.int64()).fill_null(NONE).to_numpy())


def _plausible(micros: Array) -> Array:
    return np.where((micros >= _FIRST) & (micros < _LAST), micros, NONE)


def _parse_forms(text: pa.Array, order: str | None) -> Times:
    """Times have few shapes, so each shape is matched once and the digits are gathered from where it has them."""
    text = pc.utf8_trim(text.fill_null(""), " \t\r\n'\"\xa0")
    if pc.string_is_ascii(text).false_count:
        text = pc.replace_substring_regex(pc.replace_substring(text, "·", "-"), "[\xa0\u202f年月日]", " ")
    _, offsets, data = text.buffers()
    starts, codes = np.frombuffer(offsets, np.int32, len(text)), np.frombuffer(data, np.uint8)
    shapes = pa.Array.from_buffers(pa.binary(), len(text), [None, offsets, pa.py_buffer(_SHAPE[codes])])
    coded = shapes.dictionary_encode()
    described = [describe(shape.decode("latin-1")) for shape in coded.dictionary.to_pylist()]
    shape = coded.indices.to_numpy()
    facts = dict(zip(Facts._fields, np.array([facts for facts, _ in described]).T[:, shape], strict=True))
    spans = np.array([spans for _, spans in described])

    parts, widths = {}, {}
    for name, (first, last) in zip(NUMBERS, spans.transpose(1, 2, 0), strict=True):
        at, widths[name], parts[name] = starts + first[shape], (last - first)[shape], np.zeros(len(text), np.int64)
        for place in range((last - first).max()):
            digit = codes.take(at + place, mode="clip") & 15
            parts[name] = np.where(place < widths[name], parts[name] * 10 + digit, parts[name])
    parts["year"] += np.where(widths["year"] == 2, np.where(parts["year"] < 69, 2000, 1900), 0)
    parts["month"] += facts["month"]
    parts["day"] += widths["day"] == 0
    parts["part"] *= 10 ** (6 - widths["part"])

    shows = _put_in_order(parts, facts, order)
    micros = _plausible(_assemble(parts, facts))
    if (counts := (facts["number"] > 0) & (micros == NONE)).any():
        micros[counts] = _plausible(_from_number(text.filter(counts)))
    return Times(micros, **{name: text[int(rows.argmax())].as_py() for name, rows in shows.items() if rows.any()})


def _put_in_order(parts: dict[str, Array], facts: dict[str, Array], order: str | None) -> dict[str, Array]:
    """Swap day and month where the month came first, and find the rows that the fields of Times stand for."""
    one, two, either = parts["day"], parts["month"], (facts["open"] > 0) & (parts["day"] * parts["month"] > 0)
    shows = {
        "day_first": either & (one > 12) & (one <= 31) & (two <= 12),
        "month_first": either & (two > 12) & (two <= 31) & (one <= 12),
    }
    swap = either & (order == "month-first")
    if order is None:
        swap = shows["month_first"]
        # Nobody who writes 03.02.2022 means March.
        shows["ambiguous"] = either & (one <= 12) & (two <= 12) & (one != two) & (facts["dotted"] == 0)
        facts["known"] = np.where(shows["ambiguous"], 0, facts["known"])
    parts["day"], parts["month"] = np.where(swap, two, one), np.where(swap, one, two)
    return shows


def _assemble(parts: dict[str, Array], facts: dict[str, Array]) -> Array:
    hour, minute, second, half = parts["hour"], parts["minute"], parts["second"], facts["half"]
    zone = facts["zone"] + facts["sign"] * (parts["zone_hour"] * 60 + parts["zone_minute"])
    month = ((parts["year"] - 1970) * 12 + parts["month"] - 1).astype("M8[M]")
    day = month.astype("M8[D]") + (parts["day"] - 1)
    valid = (facts["known"] > 0) & (parts["month"] >= 1) & (parts["month"] <= 12) & (day.astype("M8[M]") == month)
    valid &= (hour <= 24) & (minute < 60) & (second <= 60) & (abs(zone) < 24 * 60)
    hour = np.where((half > 0) & (hour <= 12), hour % 12 + 12 * (half == 2), hour)
    seconds = day.astype(np.int64) * 86_400 + hour * 3600 + (minute - zone) * 60 + second
    return np.where(valid, seconds * 10**6 + parts["part"], NONE)


def _from_number(text: pa.Array) -> Array:
    """The size of a number tells its unit: a spreadsheet's days, or seconds to nanoseconds since 1970."""
    number = text.cast(pa.float64()).to_numpy()
    units = (
        ((number >= 25_569) & (number < 80_000), np.round((number - 25_569) * 86_400) * 1e6),
        ((number >= 1e8) & (number < 1e11), number * 1e6),
        ((number >= 1e11) & (number < 1e14), number * 1e3),
        ((number >= 1e14) & (number < 1e17), number),
        ((number >= 1e17) & (number < 9e18), number / 1e3),
    )
    return np.select([rows for rows, _ in units], [np.round(micros) for _, micros in units], NONE).astype(np.int64)
