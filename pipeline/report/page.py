"""The one report builder: chapters of text, tables and charts, as one HTML page that needs no network or script."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Literal

import jinja2

from sentimill.pipeline import store
from sentimill.pipeline.report.charts import Chart
from sentimill.pipeline.report.record import Verdict
from sentimill.pipeline.report.svg import NARROW, WIDE, draw
from sentimill.pipeline.report.tables import Table


@dataclass(frozen=True)
class Text:
    """A paragraph. A `quote` is selected whole by one click, for pasting."""

    text: str
    style: Literal["plain", "note", "warning", "quote", "command"] = "plain"


@dataclass(frozen=True)
class Facts:
    """A row of large figures, each as (figure, what it is)."""

    items: Sequence[tuple[str, str]]


Block = Text | Verdict | Facts | Table | Chart


@dataclass(frozen=True)
class Chapter:
    title: str  # The first chapter may go without one.
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    chapters: Sequence[Chapter]  # Those without blocks are left out.

    def html(self) -> str:
        return _template().render(page=self, chapters=[chapter for chapter in self.chapters if chapter.blocks])

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Each table as CSV, and each chart as SVG and CSV, by file name."""
        for block in (block for chapter in self.chapters for block in chapter.blocks):
            if isinstance(block, Table | Chart):
                yield from _files(block).items()

    def write(self, folder: str) -> None:
        """Write report.html, with its tables and charts as files beside it."""
        for name, content in self.files():
            store.write_bytes(f"{folder}/{name}", content)
        store.write_bytes(f"{folder}/report.html", self.html().encode())


def _files(block: Table | Chart) -> dict[str, bytes]:
    if isinstance(block, Table):
        return {f"{block.name}.csv": block.csv()}
    return _files(block.table()) | {f"{block.name}.svg": draw(block, NARROW if block.small else WIDE).encode()}


def _downloads(block: Table | Chart) -> Iterator[tuple[str, str]]:
    for name, content in _files(block).items():
        kind = "image/svg+xml" if name.endswith(".svg") else "text/csv"
        yield name, f"data:{kind};base64,{base64.b64encode(content).decode()}"


@cache
def _template() -> jinja2.Template:
    folder = resources.files(__package__)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.from_string(
        (folder / "page.html.jinja").read_text("utf-8"),
        {
            "css": (folder / "page.css").read_text("utf-8"),
            "kind": lambda block: "Chart" if isinstance(block, Chart) else type(block).__name__,
            "wide": lambda chart: draw(chart, WIDE, titled=False),
            "narrow": lambda chart: draw(chart, NARROW, titled=False),
            "downloads": _downloads,
        },
    )
