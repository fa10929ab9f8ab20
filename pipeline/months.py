"""Months as numbers: 0 is January 1970, in UTC."""

import numpy as np

from sentimill.pipeline.store import Array

UNKNOWN = 2**31 - 1  # sorts last
NO_TIME = np.iinfo(np.int64).min
_DAY = 86_400_000_000


def month_numbers(microseconds: Array) -> Array:
    months = np.full(len(microseconds), UNKNOWN, np.int32)
    known = microseconds != NO_TIME
    if known.any():
        # The calendar is slow, so ask it once for each day and not for each post.
        days = microseconds[known] // _DAY
        calendar = np.arange(days.min(), days.max() + 1).astype("datetime64[D]").astype("datetime64[M]")
        months[known] = calendar.astype(np.int32)[days - days.min()]
    return months


def month_name(number: int) -> str:
    """
    >>> month_name(542), month_name(UNKNOWN)
    ('2015-03', 'unknown')
    """
    return "unknown" if number == UNKNOWN else f"{1970 + number // 12:04}-{number % 12 + 1:02}"
