import pytest

from sentimill.pipeline.report.charts import Lines
from sentimill.pipeline.report.page import Page
from sentimill.pipeline.report.record import StreamMonth, StreamRecord
from sentimill.pipeline.report.scores import score
from sentimill.pipeline.section import Section
from sentimill.pipeline.stream.blocks import stream_chapter
from sentimill.pipeline.studies.methods_page import with_methods


@pytest.mark.parametrize(("size", "points"), [(1, ["2020", "2021", "2022", "2023"]), (100, ["2020-02", "2020-03"])])
def test_a_long_stream_of_tiny_tests_is_charted_by_year(size, points):
    test = score([[3 * size, size], [size, 3 * size]])
    months = [StreamMonth(f"{2020 + n // 12}-{n % 12 + 1:02}", 10, on_seeds=test) for n in range(48)]
    blocks = stream_chapter(StreamRecord(3, "prequential", months, test, None, 0)).blocks
    (chart,) = (block for block in blocks if isinstance(block, Lines))
    assert (chart.x[: len(points)], set(chart.series[0].values)) == (points, {0.75})


def test_a_studys_methods_name_its_plan_and_changes_without_credentials():
    class Plan(Section, frozen=True):
        folds: int = 3
        reviews: str = "s3://key:secret@bucket/reviews.csv"

    settings = {"learning": {"rounds": 2, "rounds_more": 7}}
    page = Page("Study", "After a paper", [])
    html = with_methods(page, "kind", Plan(), {"learning.rounds": 2}, [], {"sentimill": "1"}, settings).html()
    assert "after a paper. Its plan was: folds = 3" in html
    assert "We set learning.rounds = 2." in html
    assert "secret" not in html
