"""The paper's Tables 1 to 7, with its figures beside ours."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from sentimill.pipeline.report.tables import COUNT, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.seeds.classes import CLASSES
from sentimill.pipeline.store import Array
from sentimill.pipeline.studies import published
from sentimill.pipeline.studies.batch import Batch
from sentimill.pipeline.studies.claims import Spread
from sentimill.pipeline.studies.trace import CO, SECOND, SELF, SPECIAL, UNIGRAMS, WHOLE, Learner, Trace, positive_share
from sentimill.pipeline.studies.trace import ratio as divide

FINE, RATIO = ".2%", ",.1f"
SECOND_VIEWS = {CO: "bigrams", SPECIAL: "SpecialF"}

Column = tuple[str, str, Sequence[Cell]]  # heading, format, and a cell for the seeds alone and for each threshold


def agreement(batch: Batch) -> Table:
    rows: list[list[Cell]] = []
    for name, theirs in published.AGREEMENT.items():
        for source, counts in (("here", batch.agreement[CLASSES.index(name)].tolist()), ("paper", theirs)):
            rows.append([f"{name}, {source}", *counts, counts[CLASSES.index(name)] / (sum(counts) or np.nan)])
    columns = {"Markers \\ SentiWordNet": TEXT} | dict.fromkeys(CLASSES, COUNT) | {"Agree": PERCENT}
    return Table("table-1", "Table 1. Markers against SentiWordNet", columns, rows)


def annotations(batch: Batch, learner: Learner) -> Table:
    traces, number = batch.by_threshold(learner), 2 if learner == SELF else 4
    counts = [traces[0].tested.sum(axis=0), *(trace.predicted.mean(axis=0) for trace in traces)]
    columns: list[Column] = [
        ("Positive", COUNT, [row[-1] for row in counts]),
        ("Negative", COUNT, [row[0] for row in counts]),
        ("Positive share", FINE, positive_share(np.array(counts)).tolist()),
        ("Positive share, paper", FINE, published.at(published.POSITIVE_SHARE[learner], batch.plan.deltas)),
        ("Unlabelled", FINE, [None, *(_mean(trace.unlabelled) for trace in traces)]),
        ("Unlabelled, paper", FINE, published.at(published.UNLABELLED[learner], batch.plan.deltas)),
    ]
    caption = "Pool posts in the mean fold, without the seeds."
    return _by_threshold(batch, number, f"What {learner} labels", columns, caption)


def members(batch: Batch) -> Table:
    columns: list[Column] = [
        (f"With {view}: {member}", FINE, accuracies(batch.by_threshold(learner), judge))
        for learner, view in SECOND_VIEWS.items()
        if learner in batch.plan.learners
        for member, judge in (("unigrams", UNIGRAMS), (view, SECOND), ("both", WHOLE))
    ]
    columns.append(("Paper: unigrams", FINE, published.at(published.ACCURACY[CO], batch.plan.deltas)))
    columns.append(("Paper: bigrams", FINE, published.at(published.BIGRAM_ACCURACY, batch.plan.deltas)))
    return _by_threshold(batch, 3, "Each co-training member's accuracy", columns, "Averaged over the rounds.")


def methods(batch: Batch) -> Table:
    columns: list[Column] = []
    for learner in batch.plan.main_learners:
        traces = batch.by_threshold(learner)
        folds = [traces[0].accuracy()[:, 0], *(trace.mean_accuracy() for trace in traces)]
        columns += [
            (learner, FINE, accuracies(traces)),
            (f"{learner}, ±", FINE, [Spread.of(row).margin for row in folds]),
            (f"{learner}, paper", FINE, published.at(published.ACCURACY[learner], batch.plan.deltas)),
        ]
    caption = "The unigram classifier's accuracy, averaged over the rounds. ± is the 95% interval over the folds."
    return _by_threshold(batch, 5, "Self-learning against co-training", columns, caption)


def retweets(batch: Batch) -> list[Table]:
    def columns(
        figure: Callable[[Sequence[Trace]], Sequence[Cell]],
        spec: str,
        unit: float,
        *theirs: Mapping[Learner, Sequence[float]],
    ) -> list[Column]:
        found: list[Column] = []
        for learner in batch.plan.main_learners:
            for with_them, rows in enumerate(theirs):
                name = f"{learner} {'with' if with_them else 'without'}"
                found.append((name, spec, figure(batch.by_threshold(learner, retweets=bool(with_them)))))
                found.append((f"{name}, paper", spec, published.at(rows[learner], batch.plan.deltas, unit)))
        return found

    accuracy = columns(accuracies, FINE, 0.01, published.ACCURACY, published.ACCURACY_WITH_RETWEETS)
    ratios = columns(
        _ratios, RATIO, 1, published.POSITIVES_PER_NEGATIVE, published.POSITIVES_PER_NEGATIVE_WITH_RETWEETS
    )
    return [
        _by_threshold(batch, 6, "Accuracy without and with retweets", accuracy, "Averaged over the rounds."),
        _by_threshold(
            batch,
            7,
            "Positives per negative, without and with retweets",
            ratios,
            "Among predictions; – if none is negative.",
        ),
    ]


def accuracies(traces: Sequence[Trace], judge: int = UNIGRAMS) -> list[float]:
    """Of the seeds alone, then for each threshold."""
    return [_mean(traces[0].accuracy(judge)[:, 0]), *(_mean(trace.mean_accuracy(judge)) for trace in traces)]


def _ratios(traces: Sequence[Trace]) -> list[float]:
    counts = np.array([traces[0].tested.sum(axis=0), *(trace.predicted.sum(axis=0) for trace in traces)])
    return divide(counts[:, -1], counts[:, 0]).tolist()


def _mean(folds: Array) -> float:
    return Spread.of(folds).mean


def _by_threshold(batch: Batch, number: int, title: str, columns: Sequence[Column], caption: str) -> Table:
    names = ["seeds only", *(f"{threshold:g}" for threshold in batch.plan.deltas)]
    rows = list(zip(names, *(cells for _, _, cells in columns), strict=True))
    headings = {"δ": TEXT} | {heading: spec for heading, spec, _ in columns}
    return Table(f"table-{number}", f"Table {number}. {title}", headings, rows, caption=caption)
