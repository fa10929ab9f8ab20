"""The stream study's page: the verdicts, every stream's scores, and the paper's Figures 8 to 12."""

from collections.abc import Sequence

import numpy as np

from sentimill.pipeline.months import month_name
from sentimill.pipeline.report.charts import BLUE, GREY, ORANGE, Lines, Series
from sentimill.pipeline.report.page import Block, Chapter, Facts, Page, Text
from sentimill.pipeline.report.tables import COUNT, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.seeds.classes import CLASSES
from sentimill.pipeline.settings import Method
from sentimill.pipeline.stream.course import Followed
from sentimill.pipeline.stream.settings import History
from sentimill.pipeline.studies.claims import Spread, claims_table, collapse
from sentimill.pipeline.studies.published import PAPER
from sentimill.pipeline.studies.stream import Streams, Variant, history_name
from sentimill.pipeline.studies.stream_claims import stream_claims
from sentimill.pipeline.studies.trace import WHOLE, accuracy, balanced_accuracy, imbalance, positive_share

_RULE = (
    "± is the 95% interval over the tested months, for the mean of the methods. A claim holds if the interval of each "
    "of its parts lies on the claimed side; “agree” is within 2 points, and “much cheaper” under half the posts. "
    "Claims 1 to 4, 6 and 7 belong to the batch study."
)
_COLOURS = {"self-learning": BLUE, "co-training": ORANGE}


def stream_page(streams: Streams | str, warnings: Sequence[str]) -> Page:
    """In place of `streams` may stand the reason why there are none."""
    answer: list[Block] = [claims_table(stream_claims(streams), _RULE), *(Text(one, "warning") for one in warnings)]
    if isinstance(streams, str):
        chapters = [Chapter("", [Text(f"Figures 8 to 12 are left out. {streams}", "note"), *answer])]
    else:
        histories = list(dict.fromkeys(streams.plan.histories))
        chapters = [
            Chapter(
                "",
                [
                    _facts(streams),
                    *collapse(np.array(list(map(streams.confusion, streams.followed.values())))),
                    *answer,
                ],
            ),
            Chapter("Recipes", [_scores(streams)]),
            Chapter("Accuracy", [_accuracy(streams, history) for history in histories]),
            Chapter("Sizes", [_sizes(streams, history) for history in histories]),
            Chapter("Class shares", [_shares(streams, history) for history in histories]),
        ]
    return Page("Stream study", f"After {PAPER}", chapters)


def _facts(streams: Streams) -> Facts:
    labels, months = streams.batch[streams.plan.methods[0]].tested.sum(axis=0), streams.months
    names = CLASSES if len(labels) == len(CLASSES) else CLASSES[::2]
    facts = [(f"{count:,}", f"{name} {streams.against}") for name, count in zip(names, labels, strict=True)]
    return Facts([*facts, (str(len(months)), f"months, {month_name(months[0])} to {month_name(months[-1])}")])


def _scores(streams: Streams) -> Table:
    def row(followed: Followed) -> list[Cell]:
        confusion = streams.confusion(followed)
        plain, balanced = Spread.of(accuracy(confusion)), Spread.of(balanced_accuracy(confusion))
        return [
            Spread.of(imbalance(confusion.sum(axis=2))).mean,
            *(plain.mean, plain.margin, balanced.mean, balanced.margin),
            float(positive_share(streams.predicted(followed).sum(axis=0))),
            sum(taught.method is None for taught in followed.taught.values()),
        ]

    rows: list[list[Cell]] = [
        [f"{variant.method}, {variant.evaluation}", str(variant.history), *row(followed)]
        for variant, followed in streams.followed.items()
    ]
    for method, trace in streams.batch.items():
        plain, balanced = (Spread.of(of(trace.confusion[:, -1, WHOLE])) for of in (accuracy, balanced_accuracy))
        scores = [float(imbalance(trace.tested.sum(axis=0))), plain.mean, plain.margin, balanced.mean, balanced.margin]
        rows.append([f"{method}, {streams.plan.folds} folds", "batch", *scores, None, None])
    rows += [[f"recipe {streams.plan.beside}", str(history), *row(one)] for history, one in streams.beside.items()]
    figures = ("Commonest class", "Accuracy", "±", "Balanced accuracy", "± ", "Positive share")
    columns = {"Learner": TEXT, "History": TEXT} | dict.fromkeys(figures, PERCENT) | {"Months with no model": COUNT}
    caption = (
        f"Means over the months, against the next month's {streams.against}. A recipe that cleans and seeds "
        "differently is not tested on the same posts. The positive share is of all predictions for unlabelled posts. "
        "A month with no model of its own borrows the latest."
    )
    return Table("streams", "The studied recipe beside ours", columns, rows, caption=caption)


def _lines(streams: Streams, number: int, history: History, what: str, series: Sequence[Series], spec: str) -> Lines:
    plain = number < 10 or (number == 10 and history == streams.plan.window)
    return Lines(
        name=f"figure-{number}" if plain else f"figure-{number}-{history}",
        title=f"Figure {number}. {what} with {history_name(history)}",
        x=[month_name(month) for month in streams.months[-len(series[0].values) :]],
        x_label="Tested month (UTC)" if number <= 10 else "Month (UTC)",
        y_label=what,
        y_format=spec,
        log_y=spec == COUNT,
        series=series,
        small=number > 10,
    )


def _accuracy(streams: Streams, history: History) -> Lines:
    series = [
        Series(
            f"{variant.method}, {variant.evaluation}",
            accuracy(streams.confusion(followed)),
            colour=_COLOURS[variant.method],
            dashed=variant.evaluation == "holdout",
        )
        for variant, followed in streams.followed.items()
        if variant.history == history
    ]
    commonest = imbalance(streams.confusion(_first(streams, history)).sum(axis=2))
    series.append(Series("commonest class", commonest, colour=GREY, dashed=True))
    return _lines(streams, {"none": 8, "all": 9}.get(str(history), 10), history, "Accuracy", series, PERCENT)


def _sizes(streams: Streams, history: History) -> Lines:
    first = _first(streams, history)
    sizes = {
        f"training, {method}": [
            sum(one.labels) + one.joined for one in _first(streams, history, method).taught.values()
        ]
        for method in streams.plan.methods
    }
    sizes[streams.against] = [sum(one.labels) for one in first.taught.values()]
    sizes["test"] = [*streams.confusion(first).sum(axis=(1, 2)), 0]
    series = [Series(name, [size or None for size in values]) for name, values in sizes.items()]
    return _lines(streams, 11, history, "Posts", series, COUNT)


def _shares(streams: Streams, history: History) -> Lines:
    streamed = {str(method): _first(streams, history, method) for method in streams.plan.methods}
    streamed |= {f"recipe {streams.plan.beside}": streams.beside[history]} if history in streams.beside else {}
    series = [Series(name, positive_share(streams.predicted(one))) for name, one in streamed.items()]
    labels = np.array([one.labels for one in _first(streams, history).taught.values()])
    series.append(Series(streams.against, positive_share(labels), colour=GREY, dashed=True))
    return _lines(streams, 12, history, "Positive share", series, PERCENT)


def _first(streams: Streams, history: History, method: Method | None = None) -> Followed:
    return streams.followed[Variant(history, method or streams.plan.methods[0], streams.plan.evaluations[0])]
