"""From values to positions between 0 and 1 along an axis, and the ticks that label it."""

import calendar
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sentimill.pipeline.store import Array

LETTER = 6.6  # Pixels that a character of a label takes, near enough in any sans-serif font.
_MONTH = re.compile(r"[0-9]{4}-(0[1-9]|1[0-2])")
_YEAR = re.compile(r"(19|20)[0-9]{2}")


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    log: bool = False

    def place(self, values: Array | float) -> Array:
        """NaN for a value that has no place."""
        numbers = np.asarray(values, float)
        if self.log:
            return np.log(np.where(numbers > 0, numbers, np.nan) / self.low) / math.log(self.high / self.low)
        return (np.where(np.isfinite(numbers), numbers, np.nan) - self.low) / (self.high - self.low)


def number_axis(values: Array, spec: str, room: int, *, log: bool = False, whole: bool = False) -> Axis:
    """Round ticks that span the values, about `room` of them at most. `whole` rules out fractions."""
    values = values[np.isfinite(values) & ((values > 0) | (not log))]
    low, high = (float(values.min()), float(values.max())) if len(values) else (float(log), 1.0)
    if log:
        first = math.floor(math.log10(low))
        last = max(math.ceil(math.log10(high)), first + 1)
        marks = [10.0**power for power in range(first, last + 1, math.ceil((last - first) / room))]
        return Axis(10.0**first, 10.0**last, [(mark, short(mark, spec)) for mark in marks], log=True)
    if high - low <= 1e-9 * abs(high):
        low, high = min(low, 0), (max(high, 0) if high else 1)
    unit = 10.0 ** math.floor(math.log10((high - low) / room))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * room >= (high - low) * (1 - 1e-9))
    step = max(step, 1) if whole else step
    marks = [step * index for index in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)]
    return Axis(marks[0], marks[-1], [(mark, short(mark, spec)) for mark in marks])


def name_axis(names: Sequence[str], pixels: float) -> tuple[Axis, Array]:
    """An axis with a slot of width 1 for each name, and their slots. Months and years keep their distance."""
    if names and all(_MONTH.fullmatch(name) for name in names):
        slots = np.array([int(name[:4]) * 12 + int(name[5:]) - 1 for name in names])
        first, last = int(slots.min()), int(slots.max())
        return Axis(first - 0.5, last + 0.5, _month_ticks(first, last, pixels)), slots
    if names and all(_YEAR.fullmatch(name) for name in names):
        slots = np.array([int(name) for name in names])
        first, last = int(slots.min()), int(slots.max())
        years = range(first, last + 1, math.ceil((last - first + 1) * 40 / pixels))
        return Axis(first - 0.5, last + 0.5, [(year, str(year)) for year in years]), slots
    needed = (min(max(map(len, names), default=0), 16) + 1) * LETTER * len(names)
    step = max(math.ceil(needed / pixels), 1)
    ticks = [(float(slot), clip(names[slot], 16)) for slot in range(0, len(names), step)]
    return Axis(-0.5, max(len(names), 1) - 0.5, ticks), np.arange(len(names))


def _month_ticks(first: int, last: int, pixels: float) -> list[tuple[float, str]]:
    needed = (last - first + 1) * 46 / pixels
    step = next((step for step in (1, 2, 3, 6, 12, 24, 60, 120) if step >= needed), 120 * math.ceil(needed / 120))
    months = [month for month in range(first, last + 1) if month % step == 0]
    if step >= 12:
        return [(month, str(month // 12)) for month in months]
    years = {month: f"\n{month // 12}" for month in months if month % 12 == 0 or month == months[0]}
    return [(month, calendar.month_abbr[month % 12 + 1] + years.get(month, "")) for month in months]


def short(value: float, spec: str) -> str:
    """
    >>> short(0.25, ".1%"), short(1_500_000, ",.0f")
    ('25%', '1.5M')
    """
    if spec.endswith("%"):
        return f"{value * 100:g}%"
    size, suffix = next((pair for pair in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if abs(value) >= pair[0]), (1, ""))
    return f"{value / size:g}{suffix}"


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
