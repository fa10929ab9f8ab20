"""Times in UTC from the ways that people and tools write them, whatever the machine's zone and locale."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline.read.posts import TIME
from sentimill.pipeline.store import Array

NONE = np.iinfo(np.int64).min
_FIRST, _LAST = (int(np.datetime64(year, "us").astype(np.int64)) for year in ("1700", "2200"))

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4], str(number), f"{number:02}")
}
# Hours east of UTC. CST and BST are read as American and British; IST has three meanings and is left out.
_ZONES = {
    **dict.fromkeys(("", "z", "ut", "utc", "gmt", "wet"), 0),
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9},
    **{"akdt": -8, "hst": -10, "ast": -4, "adt": -3, "nst": -3.5, "ndt": -2.5, "brt": -3, "bst": 1, "west": 1},
    **{"cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "msk": 3, "wat": 1, "cat": 2, "sast": 2},
    **{"eat": 3, "pkt": 5, "wib": 7, "sgt": 8, "hkt": 8, "awst": 8, "jst": 9, "kst": 9, "acst": 9.5, "acdt": 10.5},
    **{"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
}

_WEEKDAY = r"(?:[a-z]{3,9}\.?,? +)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,](?P<part>\d+))?)? *(?P<half>[ap]\.?m\.?)?"
_ZONE = r" *(?P<zone>[a-z]{0,4} ?(?:[+-]\d\d?(?::?\d\d)?)?)(?: [a-z]{3,4}| ?[\[(].*[\])])?"
_GAP = r"(?:t|_|,? +(?:at +|[-·] +)?)"
_THEN = f"(?:{_GAP}{_CLOCK})?{_ZONE}"
_FORMS = (
    rf"(?P<year>\d{{4}})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?{_THEN}",  # 2022-03-25 14:30
    rf"{_WEEKDAY}{_NAME} +{_DAY} {_CLOCK}{_ZONE} (?P<year>\d{{4}})",  # Fri Mar 25 14:30:00 PDT 2022
    rf"{_WEEKDAY}(?P<one>\d\d?)(?P<mark>[-/.])(?P<two>\d\d?)[-/.]{_YEAR}{_THEN}",  # 25/03/2022 2:30 PM
    rf"{_WEEKDAY}{_DAY}[- /]?{_NAME},?[- /]?{_YEAR}{_THEN}",  # Fri, 25 Mar 2022 14:30:00 GMT
    rf"{_WEEKDAY}{_NAME}[- ]+{_DAY},?[- ]+{_YEAR}{_THEN}",  # March 25, 2022 at 2:30 PM
    rf"{_CLOCK}{_GAP}{_DAY} {_NAME} {_YEAR}",  # 2:30 PM - 25 Mar 2022
    rf"{_CLOCK}{_GAP}{_NAME} {_DAY}, {_YEAR}",  # 2:30 PM · Mar 25, 2022
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"
    r"(?:[t _]?(?P<hour>\d\d):?(?P<minute>\d\d):?(?P<second>\d\d)" + _ZONE + ")?",  # 20220325T143000Z
    r"(?P<year>\d{4})[-/](?P<month>\d\d)",  # 2022-03
)


@dataclass(frozen=True)
class Times:
    micros: Array  # int64, since 1970; NONE where there is no time
    # The first value that shows each order, and the first that reads both ways, where no order was given.
    day_first: str | None = None
    month_first: str | None = None
    ambiguous: str | None = None


def looks_like_date(value: str) -> bool:
    return len(value) < 70 and bool(_DATE.match(value))


_DATE = re.compile(
    r"\W*(?:\d{5}|\d+[-/. ]+\w+[-/., ]+\d\d|\d{4}\W|\d+:\d\d.*\d{4}|(?:\w+\W+){1,2}\d\d?\w?\w?\W.*\d{4})"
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
    micros = np.full(len(text), NONE)
    rows = pc.indices_nonzero(text.is_valid()).to_numpy()
    left = pc.ascii_lower(pc.utf8_trim(text.drop_null(), " \t\r\n'\"\xa0"))
    if not pc.all(pc.string_is_ascii(left)).as_py():
        left = pc.replace_substring_regex(left, "[\xa0\u202f]", " ")
    signs: dict[str, str | None] = {}
    for form in (*_FORMS, None):
        pattern = f"^{form}$" if form else r"^\d{1,19}(\.\d*)?(e\+?\d\d)?$"
        fits = pc.match_substring_regex(left, pattern)
        if not fits.true_count:
            continue
        values, mask = left.filter(fits), fits.to_numpy(zero_copy_only=False)
        if form:
            parts = _numbers(pc.extract_regex(values, pattern))
            if "one" in parts:
                signs = _put_in_order(parts, values, order)
            micros[rows[mask]] = _assemble(parts)
        else:
            micros[rows[mask]] = _from_number(values)
        rows, left = rows[~mask], left.filter(pc.invert(fits))
    return Times(_plausible(micros), **signs)


def _numbers(groups: pa.StructArray) -> dict[str, Array]:
    """Each group as numbers. A group has few distinct spellings, so only those are looked at."""
    parts = {}
    for field, group in zip(groups.type, groups.flatten(), strict=True):
        if field.name == "part":
            parts["part"] = pc.utf8_rpad(pc.utf8_slice_codeunits(group, 0, 6), 6, "0").cast(pa.int64()).to_numpy()
            continue
        coded = group.dictionary_encode()
        meanings = [_meaning(field.name, spelling) for spelling in coded.dictionary.to_pylist()]
        parts[field.name] = np.array(meanings, np.int64)[coded.indices.to_numpy()]
    return parts


_UNKNOWN = 10**6


def _meaning(group: str, spelling: str) -> int:
    match group:
        case "month":
            return _MONTHS.get(spelling, _UNKNOWN)
        case "year" if len(spelling) == 2:
            return int(spelling) + (2000 if int(spelling) < 69 else 1900)
        case "half":
            return {"": 0, "a": 1, "p": 2}[spelling[:1]]
        case "mark":
            return spelling == "."
        case "zone":
            return _minutes_east(spelling)
    return int(spelling or 0)


def _minutes_east(zone: str) -> int:
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        sign, hours, minutes = offset.groups("0")
        return int(f"{sign}1") * (int(hours) * 60 + int(minutes))
    return int(_ZONES.get(zone.strip(), _UNKNOWN) * 60)


def _put_in_order(parts: dict[str, Array], values: pa.Array, order: str | None) -> dict[str, str | None]:
    one, two = parts["one"], parts["two"]
    shows = {"day_first": (one > 12) & (one <= 31) & (two <= 12), "month_first": (two > 12) & (two <= 31) & (one <= 12)}
    day_first = np.full(len(one), order == "day-first")
    if order is None:
        # Nobody who writes 03.02.2022 means March.
        day_first = shows["day_first"] | ((parts["mark"] == 1) & ~shows["month_first"])
        shows["ambiguous"] = (one <= 12) & (two <= 12) & (one != two) & (one * two > 0) & ~day_first
    parts["day"], parts["month"] = np.where(day_first, one, two), np.where(day_first, two, one)
    parts["month"][shows.get("ambiguous", [])] = _UNKNOWN
    return {name: values[int(rows.argmax())].as_py() for name, rows in shows.items() if rows.any()}


def _assemble(parts: dict[str, Array]) -> Array:
    zero = np.zeros_like(parts["year"])
    hour, minute, second, part, half, zone = (
        parts.get(name, zero) for name in ("hour", "minute", "second", "part", "half", "zone")
    )
    month = ((parts["year"] - 1970) * 12 + parts["month"] - 1).astype("M8[M]")
    day = month.astype("M8[D]") + (parts.get("day", zero + 1) - 1)
    valid = (parts["month"] >= 1) & (parts["month"] <= 12) & (day.astype("M8[M]") == month)
    valid &= (hour <= 24) & (minute < 60) & (second <= 60) & (abs(zone) < 24 * 60)
    hour = np.where((half > 0) & (hour <= 12), hour % 12 + 12 * (half == 2), hour)
    seconds = day.astype(np.int64) * 86_400 + hour * 3600 + (minute - zone) * 60 + second
    return np.where(valid, seconds * 10**6 + part, NONE)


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
