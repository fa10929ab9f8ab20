"""A table in a report: formatted for the page, exact in its CSV."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real

TEXT, COUNT, PERCENT, NUMBER = "", ",.0f", ".1%", ".3g"

Cell = str | float | None


@dataclass(frozen=True)
class Table:
    name: str  # The stem of its file.
    title: str
    columns: Mapping[str, str]  # Heading -> format spec for the column's numbers. Strings are shown as they are.
    rows: Sequence[Sequence[Cell]]
    _: KW_ONLY
    caption: str = ""
    small: bool = False  # Half as wide, beside another small block.
    folded: bool = False  # Closed until the reader opens it.
    full: "Table | None" = None  # What its CSV holds, if that is more than a reader can take in.

    def shown(self) -> list[list[str]]:
        return [[show(cell, spec) for cell, spec in zip(row, self.columns.values(), strict=True)] for row in self.rows]

    def csv(self) -> bytes:
        """With a byte order mark, without which spreadsheets garble emoji."""
        if self.full:
            return self.full.csv()
        text = io.StringIO()
        csv.writer(text).writerows([_exact(cell) for cell in row] for row in (list(self.columns), *self.rows))
        return text.getvalue().encode("utf-8-sig")

    def plain(self) -> str:
        """For a terminal."""
        rows = [[printable(cell) for cell in row] for row in (list(self.columns), *self.shown())]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        sides = [">" if spec else "<" for spec in self.columns.values()]
        layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
        return "\n".join(layout.format(*row).rstrip() for row in rows)


def show(cell: Cell, spec: str) -> str:
    if isinstance(cell, str):
        return cell
    return "–" if cell is None or math.isnan(cell) else format(cell, spec)


def printable(text: str) -> str:
    """Users' text must not send control codes to a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", text)


def _exact(cell: Cell) -> str:
    if isinstance(cell, Real):
        return "" if math.isnan(cell) else f"{cell:.12g}"
    text = str(cell or "")
    # Markers such as =) and users' words must not run as formulas.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
