"""What a chart shows. svg.py draws it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from sentimill.pipeline.report.tables import NUMBER, TEXT, Cell, Table
from sentimill.pipeline.store import Array

Values = Sequence[float | None] | Array  # None or NaN is a gap.

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"
INK, GREY, PALE = "#22272e", "#8b929b", "#cfd4da"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, INK, GREY)
CLASS_COLOURS = {"negative": RED, "neutral": GREY, "positive": BLUE}


@dataclass(frozen=True)
class Series:
    name: str
    values: Values
    _: KW_ONLY
    low: Values | None = None  # With `high`: a band around a line, or whiskers on a bar.
    high: Values | None = None
    x: Values | None = None  # In a scatter plot.
    colour: str | None = None  # By default its class's colour, or the next of the palette.
    dashed: bool = False  # For baselines.


@dataclass(frozen=True, kw_only=True)
class Chart:
    name: str  # The stem of its files.
    title: str
    series: Sequence[Series]
    x: Sequence[str] | Sequence[float] | Array = ()  # Numbers, names, or months such as "2015-03", in order.
    x_label: str
    y_label: str
    x_format: str = "g"
    y_format: str = NUMBER  # PERCENT wants fractions of 1.
    y_range: tuple[float, float] | None = None
    log_x: bool = False
    log_y: bool = False
    caption: str = ""
    small: bool = False  # Half as wide, beside another small block.

    def colours(self) -> list[str]:
        return [
            series.colour or CLASS_COLOURS.get(series.name) or PALETTE[index % len(PALETTE)]
            for index, series in enumerate(self.series)
        ]

    def table(self) -> Table:
        columns = {self.x_label: self.x_format}
        data: list[Sequence[Cell] | Array] = [self.x]
        for series in self.series:
            for suffix, values in (("", series.values), (" low", series.low), (" high", series.high)):
                if values is not None:
                    columns[_unused(series.name + suffix, columns)] = self.y_format
                    data.append(values)
        return Table(self.name, self.title, columns, list(zip(*data, strict=True)))


class Lines(Chart):
    """A line for each series, over `x`."""


class Stack(Chart):
    """A column for each `x`, with the series on top of one another."""


class Bars(Chart):
    """Horizontal bars with their values, a group for each name in `x`. `y_label` names the values."""


class Scatter(Chart):
    """Points: each series has its own `x`."""

    def table(self) -> Table:
        rows = [
            (series.name, x, y)
            for series in self.series
            for x, y in zip(() if series.x is None else series.x, series.values, strict=True)
        ]
        columns = {"series": TEXT, self.x_label: self.x_format}
        return Table(self.name, self.title, columns | {_unused(self.y_label, columns): self.y_format}, rows)


def _unused(heading: str, columns: dict[str, str]) -> str:
    return _unused(f"{heading}_", columns) if heading in columns else heading
