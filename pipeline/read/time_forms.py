"""The ways that people and tools write a time. A form is matched against a time's shape: lower case, every digit 0."""

import re
from functools import lru_cache
from typing import NamedTuple

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {short: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for short in (name, name[:3], name[:4])}
# Hours east of UTC. CST and BST are read as American and British; IST has three meanings and is left out.
_ZONES = {
    **dict.fromkeys(("", "z", "ut", "utc", "gmt", "wet"), 0),
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9},
    **{"akdt": -8, "hst": -10, "ast": -4, "adt": -3, "nst": -3.5, "ndt": -2.5, "brt": -3, "bst": 1, "west": 1},
    **{"cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3, "msk": 3, "wat": 1, "cat": 2, "sast": 2},
    **{"eat": 3, "pkt": 5, "wib": 7, "sgt": 8, "hkt": 8, "awst": 8, "jst": 9, "kst": 9, "acst": 9.5, "acdt": 10.5},
    **{"aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
}

_WEEKDAY = r"(?:[a-z]{2,9}\.?,? +)?"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th|\.)?"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>0000|00)"
_CLOCK = (
    r"(?P<hour>00?)[:.](?P<minute>00)(?:[:.](?P<second>00)(?:[.,](?P<part>0{1,6})0*)?)?(?: *(?P<half>[ap])\.?m\.?)?"
)
_ZONE = (
    r" *(?:(?:[a-z]{3} ?)?(?P<sign>[+-])(?P<zone_hour>00?):?(?P<zone_minute>00)?(?: [a-z]{3,4}| ?[\[(].*[\])])?"
    r"|\(?(?P<zone>[a-z]{0,4})\)?(?:\[utc\])?)"
)
_GAP = r"(?:t|_|,? +(?:at +|- +)?)"
_THEN = f"(?:{_GAP}{_CLOCK})?{_ZONE}"
_FORMS = (
    rf"(?P<year>0000)[-/. ] ?(?P<month>00?)[-/. ] ?(?P<day>00?)\.?{_THEN}",  # 2022-03-25 14:30
    rf"{_WEEKDAY}{_NAME} +{_DAY} {_CLOCK}{_ZONE} (?P<year>0000)",  # Fri Mar 25 14:30:00 PDT 2022
    # The day and the month of this form may be the other way round.
    rf"{_WEEKDAY}(?P<day>00?)(?P<open>[-/.]) ?(?P<month>00?)[-/.] ?{_YEAR}{_THEN}",  # 25/03/2022 2:30 PM
    rf"{_WEEKDAY}{_DAY}[- /]?{_NAME},?[- /]?{_YEAR}{_THEN}",  # Fri, 25 Mar 2022 14:30:00 GMT
    rf"{_WEEKDAY}{_NAME}[- /]+{_DAY},?[- /]+{_YEAR}{_THEN}",  # March 25, 2022 at 2:30 PM
    rf"(?P<year>0000)[- /]{_NAME}[- /]{_DAY}{_THEN}",  # 2022-Mar-25
    rf"{_CLOCK}{_GAP}{_DAY} {_NAME} {_YEAR}",  # 2:30 PM - 25 Mar 2022
    rf"{_CLOCK}{_GAP}{_NAME} {_DAY}, {_YEAR}",  # 2:30 PM · Mar 25, 2022
    rf"(?P<year>0000)(?P<month>00)(?P<day>00)(?:[t _]?(?P<hour>00):?(?P<minute>00):?(?P<second>00){_ZONE})?",
    r"(?P<year>0000)[-/](?P<month>00)",  # 2022-03
    rf"{_NAME},?[- ](?P<year>0000)",  # March 2022
)
_NUMBER = re.compile(r"0{1,19}(\.0*)?|0\.0{7,}e\+?00")  # not 1.64E+12, which a spreadsheet has rounded

NUMBERS = ("year", "month", "day", "hour", "minute", "second", "part", "zone_hour", "zone_minute")


class Facts(NamedTuple):
    """What a shape says beside its digits."""

    known: bool = False
    number: bool = False  # it may be a count of days or seconds
    month: int = 0  # if given by name
    half: int = 0  # 1 for a.m., 2 for p.m.
    sign: int = 0  # of the zone's digits
    zone: int = 0  # minutes east of UTC, if given by name
    open: bool = False  # day and month may be in either order
    dotted: bool = False


@lru_cache(4096)
def describe(shape: str) -> tuple[Facts, tuple[tuple[int, int], ...]]:
    """A shape's facts, and the span of each of NUMBERS in it."""
    number = bool(_NUMBER.fullmatch(shape))
    for form in _FORMS if len(shape) < 100 else ():
        if found := re.fullmatch(form, shape):
            groups = {name: value for name, value in found.groupdict().items() if value is not None}
            month, zone = _MONTHS.get(groups.get("name", "")), _ZONES.get(groups.get("zone", ""))
            if zone is not None and (month or "name" not in groups):
                half, sign = {"a": 1, "p": 2}.get(groups.get("half", ""), 0), int(groups.get("sign", "0") + "1")
                facts = Facts(
                    True, number, month or 0, half, sign, int(zone * 60), "open" in groups, groups.get("open") == "."
                )
                return facts, tuple(found.span(name) if name in groups else (0, 0) for name in NUMBERS)
    return Facts(number=number), ((0, 0),) * len(NUMBERS)
