"""A stream's chapter of the run's report."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

import numpy as np

from sentimill.pipeline.report.charts import GREY, Lines, Series
from sentimill.pipeline.report.model_blocks import score_table
from sentimill.pipeline.report.page import Block, Chapter, Text
from sentimill.pipeline.report.record import Score, StreamMonth, StreamRecord
from sentimill.pipeline.report.scores import majority, margin, score
from sentimill.pipeline.report.tables import COUNT, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.seeds.classes import POLAR

_MANY_MONTHS, _NOISY = 36, 0.1
_TESTS: dict[str, Callable[[StreamMonth | StreamRecord], Score | None]] = {
    "seeds": lambda row: row.on_seeds,
    "given labels": lambda row: row.on_given,
}


def describe(stream: StreamRecord) -> str:
    """For the methods paragraph."""
    window = {"none": "that month alone", 1: "that month alone", "all": "all months up to it"}.get(
        stream.history, f"the {stream.history} months that end with it"
    )
    part = "all the labelled posts" if stream.evaluation == "prequential" else "labelled posts that never trained,"
    return (
        f"Each month was labelled by a model of its own, fitted on {window} and tested on {part} of the next month "
        f"({stream.evaluation} evaluation)."
    )


def cautions(stream: StreamRecord) -> list[str]:
    """The months that were not labelled by a model of their own."""
    lacking = [row for row in stream.months if row.posts and row.model != row.month]
    why = "had no seeds or labels of both classes in their window"
    notes = []
    if borrowed := [row for row in lacking if row.model]:
        notes.append(f"{_some(borrowed)} {why}, so the latest earlier model labelled them.")
    if unlabelled := [row for row in lacking if not row.model]:
        posts = sum(row.posts for row in unlabelled)
        notes.append(f"{_some(unlabelled)} {why}, and no earlier model: their {posts:,} posts have no prediction.")
    if stream.undated:
        notes.append(f"{stream.undated:,} posts have no time. The last model labelled them, and none learnt from them.")
    return notes


def stream_chapter(stream: StreamRecord) -> Chapter:
    empty = [row for row in stream.months if not row.posts]
    gaps = f" {_some(empty)} had no posts, so the test fell to the next month that had." if empty else ""
    blocks: list[Block] = [Text(f"{describe(stream)}{gaps} The chapters Learning and Words are about the last model.")]
    for against, of in _TESTS.items():
        if overall := of(stream):
            scores = [("The month before's", overall), ("Majority class", majority(overall.confusion))]
            name, title = f"stream-{against.replace(' ', '-')}", f"Scores against the next month's {against}"
            blocks += [score_table(f"{name}-scores", title, scores), *_chart(stream.months, against, name)]
    if len(blocks) == 1:
        blocks.append(Text("No model was tested, since no later month has seeds or given labels.", "note"))
    return Chapter("Month by month", [*blocks, month_table(stream)])


def month_table(stream: StreamRecord) -> Table:
    tests = {against: of for against, of in _TESTS.items() if of(stream)}
    columns = {"Month": TEXT, "Posts": COUNT, "Labelled by": TEXT, "Window from": TEXT}
    columns |= {f"Trained on {name}": COUNT for name in POLAR}
    for against in tests:
        columns |= {f"Test {against}": COUNT, f"Accuracy, {against}": PERCENT, f"Balanced, {against}": PERCENT}
    rows: list[list[Cell]] = []
    for row in stream.months:
        model = f"{row.method}, round {row.round}" if row.method else row.model or ("no model" if row.posts else "")
        rows.append([row.month, row.posts, model, row.first, *map(row.trained.get, POLAR)])
        for test in (of(row) for of in tests.values()):
            rows[-1] += [sum(map(sum, test.confusion)), test.accuracy, _balanced(test)] if test else [None] * 3
    caption = "A month's scores are those of the model before it. Balanced accuracy needs tests of two classes."
    return Table("stream", "Every month", columns, rows, caption=caption, folded=len(rows) > 24)


def _chart(months: Sequence[StreamMonth], against: str, name: str) -> list[Block]:
    tests = {row.month: _TESTS[against](row) for row in months[1:]}
    margins = [margin(test.confusion) for test in tests.values() if test]
    # Years of tiny tests would draw nothing but noise.
    by_year = len(margins) > _MANY_MONTHS and np.median(margins) > _NOISY
    period, scores = ("year", _by_year(tests)) if by_year else ("month", tests)
    balanced = np.array([_balanced(one) if one else np.nan for one in scores.values()])
    if np.isfinite(balanced).sum() < 2:
        return []
    reach = np.array([margin(one.confusion) if one else 0 for one in scores.values()])
    low, high = np.clip([balanced - reach, balanced + reach], 0, 1)
    accuracy = Series("accuracy", [one.accuracy if one else None for one in scores.values()], colour=GREY)
    notes = ["The band is a 95% interval."]
    notes += ["A month has too few tests, so each year's are summed."] * bool(by_year)
    notes += ["Seeds are judged without their markers."] * (against == "seeds")
    return [
        Lines(
            name=name,
            title=f"Each month's {against}, predicted by the model before",
            x=list(scores),
            x_label=f"Tested {period} (UTC)",
            y_label="Score",
            y_format=PERCENT,
            series=[Series("balanced accuracy", balanced, low=low, high=high), accuracy],
            caption=" ".join(notes),
        )
    ]


def _by_year(tests: Mapping[str, Score | None]) -> dict[str, Score | None]:
    years: dict[str, Score | None] = {}
    for year, months in groupby(tests, lambda month: month[:-3]):
        matrices = [test.confusion for test in map(tests.get, months) if test]
        years[year] = score(np.sum(matrices, axis=0)) if matrices else None
    return years


def _balanced(test: Score) -> float:
    return test.balanced_accuracy if sum(map(any, test.confusion)) > 1 else np.nan


def _some(months: Sequence[StreamMonth]) -> str:
    names = ", ".join(row.month for row in months[:4]) + (" and more" if len(months) > 4 else "")
    return f"The month {names}" if len(months) == 1 else f"{len(months)} months ({names})"
