import csv
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentimill.pipeline.report.axes import name_axis, number_axis
from sentimill.pipeline.report.charts import BLUE, Bars, Lines, Scatter, Series, Stack
from sentimill.pipeline.report.page import Chapter, Facts, Page, Text, Verdict
from sentimill.pipeline.report.svg import NARROW, WIDE, draw
from sentimill.pipeline.report.tables import COUNT, PERCENT, TEXT, Table

WORDS = {"name": "chart", "title": "A title", "x_label": "Across", "y_label": "Up"}


def elements(svg, tag):
    return ElementTree.fromstring(svg).findall(f"{{http://www.w3.org/2000/svg}}{tag}")


def test_users_text_stays_text():
    text = '</title><script>alert("x")</script>'
    blocks = [
        Text(text),
        Verdict("good", text, [text]),
        Facts([(text, text)]),
        Table(text, text, {text: TEXT}, [[text]], caption=text),
        *(
            kind(name=text, title=text, x=[text], x_label=text, y_label=text, series=[Series(text, [1])] * 2)
            for kind in (Lines, Stack, Bars)
        ),
    ]
    html = Page(text, text, [Chapter(text, blocks)]).html()
    assert "<script" not in html
    assert "&lt;script&gt;" in html


def test_a_csv_has_exact_numbers_and_no_formulas():
    table = Table("t", "T", {"Marker": TEXT, "Share": PERCENT}, [["=)", -0.123456], ["😊", None], ["x", np.int64(7)]])
    rows = list(csv.reader(io.StringIO(table.csv().decode("utf-8-sig"))))
    assert rows == [["Marker", "Share"], ["'=)", "-0.123456"], ["😊", ""], ["x", "7"]]
    assert table.shown()[:2] == [["=)", "-12.3%"], ["😊", "–"]]


def test_writing_gives_the_page_and_every_table_and_figure(tmp_path):
    chart = Lines(**WORDS, x=[1, 2], series=[Series("a", [3, 4], low=[2, 3], high=[5, 6])])
    Page("T", "", [Chapter("C", [chart, Table("counts", "Counts", {"n": COUNT}, [[1]])])]).write(str(tmp_path))
    assert {file.name for file in tmp_path.iterdir()} == {"report.html", "chart.svg", "chart.csv", "counts.csv"}
    assert (tmp_path / "chart.csv").read_text("utf-8-sig").splitlines()[:2] == ["Across,a,a low,a high", "1,3,2,5"]
    assert {"A title", "Across", "Up"} <= {text.text for text in elements((tmp_path / "chart.svg").read_text(), "text")}


def test_a_point_is_drawn_level_with_its_tick():
    svg = draw(Lines(**WORDS, x=[0, 1, 2], y_format=PERCENT, series=[Series("a", [0, 0.4, 1])]))
    ticks = {text.text: float(text.get("y")) - 4 for text in elements(svg, "text")}
    line = next(path.get("d") for path in elements(svg, "path") if path.get("stroke") == BLUE)
    heights = [float(y) for y in re.findall(r" ([\d.]+)", line)]
    assert heights == pytest.approx([ticks["0%"], ticks["40%"], ticks["100%"]], abs=0.6)
    assert heights == sorted(heights, reverse=True)


@pytest.mark.parametrize("x", [["2023-12", "2024-01", "2024-06", "2024-07"], ["2011", "2012", "2015", "2016"]])
def test_a_line_breaks_at_a_missing_month_or_year(x):
    svg = draw(Lines(**WORDS, x=x, series=[Series("a", [1, 2, 3, 4])]))
    assert next(path.get("d") for path in elements(svg, "path") if path.get("stroke") == BLUE).count("M") == 2


@pytest.mark.parametrize("months", [2, 12, 165, 3000])
@pytest.mark.parametrize("pixels", [280, 680])
def test_month_ticks_never_crowd(months, pixels):
    axis, _ = name_axis([str(np.datetime64("1807-03") + np.timedelta64(n, "M")) for n in range(months)], pixels)
    assert len(axis.ticks) >= 2
    assert np.diff(axis.place([value for value, _ in axis.ticks])).min() * pixels >= 40


@given(st.lists(st.floats(-1e12, 1e12).map(lambda value: round(value, 6)), min_size=1), st.booleans())
def test_an_axis_spans_its_values(values, log):
    places = number_axis(np.array(values), "g", 5, log=log).place(np.array(values))
    assert not ((places < -1e-6) | (places > 1 + 1e-6)).any()


@pytest.mark.parametrize("kind", [Lines, Stack, Bars, Scatter])
@given(
    rows=st.lists(st.tuples(st.text(max_size=60), st.none() | st.sampled_from([0, 0.5, -3, 1e9, np.nan])), max_size=4),
    width=st.sampled_from([WIDE, NARROW]),
)
def test_any_data_gives_valid_svg(kind, rows, width):
    values = [value for _, value in rows]
    series = [Series("a", values, low=values, high=values, x=values)]
    svg = draw(kind(**WORDS, x=[name for name, _ in rows], series=series), width)
    assert not any(re.search("nan|inf", path.get("d")) for path in elements(svg, "path"))
