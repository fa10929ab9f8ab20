"""Charts as SVG, laid out for a given width so that their text keeps its size on a phone.

Drawn here, since importing a plotting library would take longer than labelling a hundred thousand posts.
"""

import textwrap
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sentimill.pipeline.report.axes import LETTER, Axis, clip, name_axis, number_axis
from sentimill.pipeline.report.canvas import RULE, Canvas, box, through
from sentimill.pipeline.report.charts import (
    CLASS_COLOURS,
    GREY,
    INK,
    Bars,
    Chart,
    Lines,
    Scatter,
    Series,
    Stack,
    Values,
)
from sentimill.pipeline.report.tables import COUNT, show
from sentimill.pipeline.store import Array

WIDE, NARROW = 760, 360


@dataclass(frozen=True)
class Plot:
    """The area inside the axes."""

    left: float
    right: float
    top: float
    bottom: float
    across: Axis
    up: Axis

    def x(self, values: Array | float) -> Array:
        return self.left + self.across.place(values) * (self.right - self.left)

    def y(self, values: Array | float) -> Array:
        return self.bottom - self.up.place(values).clip(0, 1) * (self.bottom - self.top)


def draw(chart: Chart, width: int = WIDE, *, titled: bool = True) -> Markup:
    canvas, top = Canvas(width), 0.0
    for line in textwrap.wrap(chart.title, width // 8) if titled else ():
        canvas.text(2, top + 16, line, style=f'font-size="15" font-weight="600" fill="{INK}"')
        top += 22
    top = _legend(canvas, chart, top)
    height = _bars(canvas, chart, top) if isinstance(chart, Bars) else _upright(canvas, chart, top)
    return canvas.svg(height, f"{chart.title}: {chart.y_label} by {chart.x_label}")


def _legend(canvas: Canvas, chart: Chart, top: float) -> float:
    if len(chart.series) < 2:
        return top
    left = 2.0
    for series, colour in zip(chart.series, chart.colours(), strict=True):
        name = clip(series.name, int(canvas.width / LETTER) - 4)
        if left > 2 and left + 22 + len(name) * LETTER > canvas.width:
            left, top = 2, top + 18
        if isinstance(chart, Lines):
            canvas.line(through([(left, top + 10), (left + 14, top + 10)]), colour, 2.5, dashed=series.dashed)
        else:
            canvas.fill(box(left + 3, top + 5, left + 14, top + 16), colour)
        canvas.label(left + 20, top + 14, name)
        left += 30 + len(name) * LETTER
    return top + 22


def _upright(canvas: Canvas, chart: Chart, top: float) -> float:
    """A chart whose values rise from an axis at the bottom. Returns its height."""
    up = number_axis(_extent(chart), chart.y_format, 5, log=chart.log_y, whole=chart.y_format == COUNT)
    left, right = 31 + LETTER * max(len(text) for _, text in up.ticks), canvas.width - 16
    across, x = _across(chart, right - left)
    tall = (440 if canvas.width == WIDE else 270) if isinstance(chart, Scatter) else 130 + canvas.width / 6
    plot = Plot(left, right, top + 12, top + 12 + tall, across, up)

    for value, text in up.ticks:
        canvas.line(f"M{left:.0f} {plot.y(value):.1f}H{right}", RULE)
        canvas.text(left - 6, float(plot.y(value)) + 4, text, "end")
    for value, text in across.ticks:
        canvas.line(f"M{plot.x(value):.1f} {plot.bottom:.1f}v4", GREY)
        canvas.text(float(plot.x(value)), plot.bottom + 18, text, "middle")
    canvas.line(f"M{left:.0f} {plot.bottom:.1f}H{right}", GREY)
    height = plot.bottom + 42 + 14 * any("\n" in text for _, text in across.ticks)
    canvas.label((left + right) / 2, height - 6, chart.x_label, "middle")
    canvas.text(-(plot.top + plot.bottom) / 2, 12, chart.y_label, "middle", f'transform="rotate(-90)" fill="{INK}"')

    if isinstance(chart, Scatter):
        _scatter(canvas, chart, plot)
        return height
    (_stack if isinstance(chart, Stack) else _lines)(canvas, chart, plot, x)
    if canvas.width == WIDE:
        _hints(canvas, chart, plot, x)
    return height


def _extent(chart: Chart) -> Array:
    """The values that the value axis must span."""
    if chart.y_range:
        return np.array(chart.y_range, float)
    if isinstance(chart, Stack):
        return np.append(np.nansum([_floats(series.values) for series in chart.series], axis=0), 0)
    parts = [_floats(values) for series in chart.series for values in (series.values, series.low, series.high)]
    return np.concatenate([[0.0] * (isinstance(chart, Bars) or chart.y_format == COUNT), *parts])


def _across(chart: Chart, pixels: float) -> tuple[Axis, Array]:
    if isinstance(chart, Scatter):
        x = np.concatenate([[], *(_floats(series.x) for series in chart.series)])
    elif isinstance(chart, Stack) or any(isinstance(value, str) for value in chart.x):
        return name_axis([show(value, chart.x_format) for value in chart.x], pixels)
    else:
        x = np.array(chart.x, float)
        if chart.log_x and 1 < len(x) <= pixels / 36 and 0 < x.min() < x.max():  # Whole decades would dwarf the data.
            return Axis(x.min() / 1.1, x.max() * 1.1, [(at, format(at, chart.x_format)) for at in x], log=True), x
    return number_axis(x, chart.x_format, int(pixels / 56), log=chart.log_x, whole=bool(np.all(x == x.round()))), x


def _lines(canvas: Canvas, chart: Chart, plot: Plot, at: Array) -> None:
    x = plot.x(at)
    # A line breaks at a missing value, and at a missing month.
    jumps = np.diff(at, prepend=at[:1]) > 1 if at.dtype.kind == "i" else np.zeros(len(at), bool)
    for series, colour in zip(chart.series, chart.colours(), strict=True):
        if series.low is not None and series.high is not None:
            low, high = plot.y(_floats(series.low)), plot.y(_floats(series.high))
            for run in _runs(x + low + high, jumps):
                edge = x[run] + ([0] if len(run) > 1 else [-2, 2])
                outline = [*np.broadcast(edge, high[run]), *list(np.broadcast(edge, low[run]))[::-1]]
                canvas.fill(through(outline) + "z", colour, 0.16)
    for series, colour in zip(chart.series, chart.colours(), strict=True):
        y = plot.y(_floats(series.values))
        runs, sparse = _runs(x + y, jumps), len(x) * 16 < plot.right - plot.left
        path = "".join(through(np.broadcast(x[run], y[run])) for run in runs if len(run) > 1)
        canvas.line(path, colour, 2 if sparse and not series.dashed else 1.4, dashed=series.dashed)
        dotted = [index for run in runs if len(run) == 1 or (sparse and not series.dashed) for index in run]
        canvas.dots(zip(x[dotted], y[dotted], strict=True), colour, 6 if sparse else 3)


def _runs(values: Array, jumps: Array) -> list[Array]:
    """The positions of each unbroken stretch."""
    present = np.flatnonzero(np.isfinite(values))
    breaks = np.flatnonzero((np.diff(present) > 1) | jumps[present[1:]]) + 1
    return np.split(present, breaks) if len(present) else []


def _stack(canvas: Canvas, chart: Chart, plot: Plot, at: Array) -> None:
    half = 0.36 if plot.x(1) - plot.x(0) > 8 else 0.5
    left, right, base = plot.x(at - half), plot.x(at + half), np.zeros(len(at))
    for series, colour in zip(chart.series, chart.colours(), strict=True):
        reach = base + np.nan_to_num(_floats(series.values))
        boxes = np.column_stack([left, plot.y(reach), right, plot.y(base)])[reach > base]
        canvas.fill("".join(box(*corners) for corners in boxes.tolist()), colour)
        base = reach


def _scatter(canvas: Canvas, chart: Chart, plot: Plot) -> None:
    crowded = sum(len(series.values) for series in chart.series) > 200
    for series, colour in zip(chart.series, chart.colours(), strict=True):
        points = np.column_stack([plot.x(_floats(series.x)), plot.y(_floats(series.values))])
        size = (4 if canvas.width == WIDE else 2.5) if crowded else 7
        canvas.dots(points[np.isfinite(points).all(axis=1)].tolist(), colour, size, 0.6 if crowded else 1)


def _hints(canvas: Canvas, chart: Chart, plot: Plot, at: Array) -> None:
    x = plot.x(at)
    half = min(np.diff(np.unique(x[np.isfinite(x)])).min(initial=40) / 2, 20)
    for index in np.flatnonzero(np.isfinite(x)).tolist():
        lines = [f"{series.name}: {_reading(series, index, chart.y_format)}" for series in chart.series]
        area = box(x[index] - half, plot.top, x[index] + half, plot.bottom)
        canvas.hint(area, "\n".join([show(chart.x[index], chart.x_format), *lines]))


def _reading(series: Series, index: int, spec: str) -> str:
    value = show(series.values[index], spec)
    if series.low is None or series.high is None or value == "–":
        return value
    return f"{value} ({show(series.low[index], spec)} to {show(series.high[index], spec)})"


def _bars(canvas: Canvas, chart: Chart, top: float) -> float:
    names = [clip(" ".join(show(name, chart.x_format).split()), int(canvas.width / LETTER)) for name in chart.x]
    margin = LETTER * max(map(len, [chart.x_label, *names])) + 10
    above = margin > canvas.width * 0.4  # Long names stand above their bars.
    shown = [[show(value, chart.y_format) for value in series.values] for series in chart.series]
    left = 10 if above else margin
    right = canvas.width - LETTER * max((len(text) for texts in shown for text in texts), default=0) - 10
    room = max(int((right - left) / 60), 2)
    axis = number_axis(_extent(chart), chart.y_format, room, log=chart.log_y, whole=chart.y_format == COUNT)
    thick = 14 if len(chart.series) == 1 else 12
    pitch = len(chart.series) * (thick + 1) + 7 + 16 * above
    plot = Plot(left, right, top + 22, top + 22 + pitch * len(names), axis, axis)

    canvas.text(left if above else left - 8, top + 14, chart.x_label, "start" if above else "end")
    for value, text in axis.ticks:
        canvas.line(f"M{plot.x(value):.1f} {plot.top:.0f}V{plot.bottom:.0f}", RULE)
        canvas.text(float(plot.x(value)), plot.bottom + 15, text, "middle")
    canvas.label((left + right) / 2, plot.bottom + 33, chart.y_label, "middle")
    rows = plot.top + pitch * np.arange(len(names)) + 4 + 16 * above
    for name, y in zip(names, rows, strict=True):
        middle = y + len(chart.series) * (thick + 1) / 2 + 3
        canvas.label(*((left, y - 4, name, "start") if above else (left - 8, middle, name, "end")))
    zero = left if chart.log_y else max(float(plot.x(0)), left)
    for place, (series, colour) in enumerate(zip(chart.series, chart.colours(), strict=True)):
        ends, low, high = (plot.x(_floats(values)) for values in (series.values, series.low, series.high))
        for index in np.flatnonzero(np.isfinite(ends)):
            y, end = rows[index] + place * (thick + 1), max(ends[index], zero)
            own = (
                CLASS_COLOURS.get(names[index]) if len(chart.series) == 1 and series.name not in CLASS_COLOURS else None
            )
            canvas.fill(box(zero, y, ends[index], y + thick), own or colour)
            if len(low) and np.isfinite(low[index] + high[index]):
                canvas.line(f"M{low[index]:.1f} {y + thick / 2:.1f}H{high[index]:.1f}", INK, 1.5)
                end = max(end, high[index])
            canvas.text(end + 5, y + thick / 2 + 4, shown[place][index])
    return plot.bottom + 39


def _floats(values: Values | None) -> Array:
    return np.array(() if values is None else values, float)
