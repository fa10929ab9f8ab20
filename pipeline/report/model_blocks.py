"""What a run learnt, and how well it scores."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from sentimill.pipeline.report.charts import GREY, Bars, Lines, Series, Stack
from sentimill.pipeline.report.page import Block, Facts, Text
from sentimill.pipeline.report.record import Bin, Learning, Report, Round, Score
from sentimill.pipeline.report.scores import majority, margin
from sentimill.pipeline.report.tables import COUNT, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.report.verdict import chosen_round
from sentimill.pipeline.shares import wilson

SCORE_COLUMNS = {"Accuracy": PERCENT, "Balanced accuracy": PERCENT, "Macro-F1": PERCENT}
_WORDS = 15


def score_cells(score: Score | None) -> list[float | None]:
    return [score.accuracy, score.balanced_accuracy, score.macro_f1] if score else [None] * 3


def score_table(name: str, title: str, scores: Iterable[tuple[str, Score | None]]) -> Table:
    rows: list[list[Cell]] = [[model, *score_cells(score)] for model, score in scores if score]
    return Table(name, title, {"Model": TEXT} | SCORE_COLUMNS, rows)


def confusion_table(name: str, title: str, score: Score, classes: Sequence[str]) -> Table:
    rows: list[list[Cell]] = [[true, *row] for true, row in zip(classes, score.confusion, strict=True) if any(row)]
    columns = {"Label \\ prediction": TEXT} | dict.fromkeys(classes, COUNT)
    return Table(name, title, columns, rows, small=True)


def given_blocks(report: Report) -> list[Block]:
    given = report.given
    if given is None:
        return []
    # A value that is its class's name needs no telling.
    renamed = {value: name for value, name in given.mapping.items() if value.strip().casefold() != name}
    spelled = ", ".join(f"“{value}” as {name or 'no label'}" for value, name in renamed.items())
    notes = [f"Values were read: {spelled}."] * bool(renamed) + [
        f"{given.matched:,} labels belong to posts of this run."
    ]
    if given.unmatched:
        notes.append(f"{given.unmatched:,} name an id that no post has.")
    if given.conflicts:
        notes.append(f"{given.conflicts:,} have conflicting labels, such as {', '.join(given.conflict_examples[:5])}.")
    blocks: list[Block] = [
        Facts([(f"{count:,}", f"{name} labels used") for name, count in given.used.items() if count]),
        Text(" ".join(notes), "note"),
    ]
    if given.score:
        scores = [("This run", given.score), ("Majority class", majority(given.score.confusion))]
        blocks += [
            score_table("given-scores", "Scores against the given labels, cross-fitted", scores),
            confusion_table("given-confusion", "Predictions for the given labels", given.score, report.classes),
        ]
    if len(given.reliability) > 1:
        blocks.append(_reliability(given.reliability))
    return blocks


def _reliability(bins: Sequence[Bin]) -> Lines:
    confidence = [point.confidence for point in bins]
    accuracy = np.array([point.accuracy for point in bins])
    low, high = wilson(accuracy, np.array([point.posts for point in bins]))
    return Lines(
        name="reliability",
        title="Reliability of the probabilities",
        x=confidence,
        x_label="Confidence",
        y_label="Share correct",
        x_format=PERCENT,
        y_format=PERCENT,
        series=[
            Series("this run", accuracy, low=low, high=high),
            Series("calibrated", confidence, colour=GREY, dashed=True),
        ],
        caption="Classes weigh equally. The band is a rough 95% interval.",
        small=True,
    )


def learning_blocks(report: Report) -> list[Block]:
    learning, final = report.learning, chosen_round(report)
    if not learning.rounds:
        return []
    stopped = {
        why: [method for method, own in learning.stopped.items() if own == why] for why in learning.stopped.values()
    }
    stops = " ".join(f"{' and '.join(methods).capitalize()} stopped because {why}." for why, methods in stopped.items())
    blocks: list[Block] = [Text(f"Round {learning.round} of {learning.method} labelled the posts. {stops}")]
    if report.given and report.classes != learning.classes:
        blocks.append(Text("The rounds tell only negative from positive, and are scored on those labels.", "note"))
    if learning.lexicon_seeds and not report.given:
        blocks.append(Text("The seeds came from a lexicon that the model knows, so these scores flatter it.", "note"))
    if final and final.score:
        first = next(row for row in learning.rounds if row.method == final.method)
        scores = [(f"{final.method}, round {final.round}", final.score), ("Seeds only", first.score)]
        blocks += [
            score_table(
                "scores", f"Scores against {learning.against}", [*scores, ("Majority class", learning.majority)]
            ),
            confusion_table("confusion", "Predictions for those labels", final.score, learning.classes),
        ]
    if len({row.round for row in learning.rounds}) > 1:
        blocks += _round_charts(learning)
    return [*blocks, _round_table(learning)]


def _round_charts(learning: Learning) -> list[Block]:
    numbers = sorted({row.round for row in learning.rounds})
    methods = list(dict.fromkeys(row.method for row in learning.rounds))

    def series(method: str, name: str, value: Callable[[Round], float | None]) -> Series:
        values = {row.round: value(row) for row in learning.rounds if row.method == method}
        return Series(name, [values.get(number) for number in numbers])

    charts: list[Block] = []
    if scores := [row.score for row in learning.rounds if row.score]:
        lines = [series(method, method, lambda row: score_cells(row.score)[1]) for method in methods]
        # An axis that hugs the lines would make noise look like a trend.
        reach = [score.balanced_accuracy + side * margin(score.confusion) for score in scores for side in (-1, 1)]
        charts.append(
            Lines(
                name="rounds",
                title="Balanced accuracy by round",
                x=numbers,
                x_label="Round (0 is seeds only)",
                y_label="Balanced accuracy",
                y_format=PERCENT,
                y_range=(max(min(reach), 0), min(max(reach), 1)),
                series=lines,
                caption=f"Against {learning.against}. The axis spans the scores' 95% margins.",
                small=True,
            )
        )
    for method in methods:
        rows = [row for row in learning.rounds if row.method == method]
        charts.append(
            Stack(
                name=f"taught-{method}",
                title=f"Pool posts that taught {method}",
                x=[row.round for row in rows],
                x_label="Round",
                y_label="Posts",
                y_format=COUNT,
                series=[Series(name, [row.taught.get(name, 0) for row in rows]) for name in learning.classes],
                small=True,
            )
        )
    return charts


def _round_table(learning: Learning) -> Table:
    columns = {"Method": TEXT, "Round": COUNT} | SCORE_COLUMNS | {"Confusion": TEXT}
    rows = [
        [name, row.round, *score_cells(score), " / ".join(" ".join(map(str, true)) for true in score.confusion)]
        for row in learning.rounds
        for name, score in [(row.method, row.score), *((f"{view} alone", s) for view, s in row.members.items())]
        if score
    ]
    caption = f"Against {learning.against}. Confusion has a part for each label: {', '.join(learning.classes)}."
    return Table("all-rounds", "Every round's scores", columns, rows, caption=caption, folded=True)


def word_blocks(report: Report) -> list[Block]:
    charts: list[Block] = [
        Bars(
            name=f"words-{name}",
            title=f"Strongest {name} words",
            x=[word.word for word in words[:_WORDS]],
            x_label="Word",
            y_label="Log-odds for the class",
            y_format=".2f",
            series=[Series(name, [word.weight for word in words[:_WORDS]])],
            small=True,
        )
        for name, words in report.words.items()
        if words
    ]
    note = "Words are stemmed. A name or topic here means that the model judges posts by their subject."
    return charts and [Text(note), *charts]
