"""SVG elements. Every piece of text is escaped here."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from sentimill.pipeline.report.charts import INK

MUTED, RULE = "#59616b", "#e6e8eb"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Canvas:
    def __init__(self, width: int) -> None:
        self.width = width
        self._elements: list[str] = []

    def text(self, x: float, y: float, text: str, anchor: str = "start", style: str = "") -> None:
        for index, line in enumerate(text.split("\n")):
            place = f'x="{x:.0f}" y="{y + 14 * index:.0f}" text-anchor="{anchor}"'
            self._elements.append(f"<text {place}{style and ' ' + style}>{_escaped(line)}</text>")

    def label(self, x: float, y: float, text: str, anchor: str = "start") -> None:
        """Text that is darker than a tick's."""
        self.text(x, y, text, anchor, f'fill="{INK}"')

    def line(self, path: str, colour: str, width: float = 1, *, dashed: bool = False, opacity: float = 1) -> None:
        ends = 'stroke-dasharray="5 4"' if dashed else 'stroke-linecap="round" stroke-linejoin="round"'
        stroke = f'stroke="{escape(colour)}" stroke-width="{width:g}" stroke-opacity="{opacity:g}"'
        if path:
            self._elements.append(f'<path d="{path}" fill="none" {stroke} {ends}/>')

    def dots(self, points: Iterable[tuple[float, float]], colour: str, size: float, opacity: float = 1) -> None:
        self.line("".join(f"M{x:.1f} {y:.1f}h.01" for x, y in points), colour, size, opacity=opacity)

    def fill(self, path: str, colour: str, opacity: float = 1) -> None:
        if path:
            self._elements.append(f'<path d="{path}" fill="{escape(colour)}" fill-opacity="{opacity:g}"/>')

    def hint(self, path: str, text: str) -> None:
        """An area that shows `text` under the pointer."""
        self._elements.append(f'<path class="hint" d="{path}" fill-opacity="0"><title>{_escaped(text)}</title></path>')

    def svg(self, height: float, description: str) -> Markup:
        size = f'viewBox="0 0 {self.width} {height:.0f}" width="{self.width}" height="{height:.0f}"'
        font = f'font-family="Helvetica Neue,Helvetica,Arial,sans-serif" font-size="12" fill="{MUTED}"'
        return Markup(
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font} role="img" aria-label="{_escaped(description)}">'
            f'<rect width="100%" height="100%" fill="#fff"/>{"".join(self._elements)}</svg>'
        )


def box(left: float, top: float, right: float, bottom: float) -> str:
    return f"M{left:.1f} {top:.1f}H{right:.1f}V{bottom:.1f}H{left:.1f}z"


def through(points: Iterable[tuple[float, float]]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def _escaped(text: str) -> str:
    return str(escape(_NOT_XML.sub("\ufffd", text)))
