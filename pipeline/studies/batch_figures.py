"""The paper's Figures 1 to 7."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from sentimill.pipeline.months import UNKNOWN, month_name
from sentimill.pipeline.report.charts import GREY, PALE, Chart, Lines, Series, Stack
from sentimill.pipeline.report.corpus_blocks import steps_chart
from sentimill.pipeline.report.page import Block, Text
from sentimill.pipeline.report.tables import COUNT, PERCENT
from sentimill.pipeline.store import Array
from sentimill.pipeline.studies import published
from sentimill.pipeline.studies.batch import Batch
from sentimill.pipeline.studies.batch_tables import SECOND_VIEWS, accuracies
from sentimill.pipeline.studies.claims import Spread
from sentimill.pipeline.studies.trace import SECOND, SELF, UNIGRAMS, Learner

_BAND = "The band is the 95% interval over the folds."
_Accuracy = partial(Lines, y_label="Accuracy", y_format=PERCENT)


def cleaning(batch: Batch) -> list[Chart]:
    before, after = published.DISTINCT_WORDS
    captions = {
        "Posts": "Retweets included.",
        "Words": "",
        "Distinct words": f"Estimated. The paper's went from {before:,} to {after:,}.",
    }
    return [
        steps_chart(batch.steps, what, "figure-1", f"Figure 1. {what} left after each step", caption)
        for what, caption in captions.items()
    ]


def months(batch: Batch) -> Block:
    dated = {month_name(month): posts for month, posts in batch.months.items() if month != UNKNOWN}
    if len(dated) < 2:
        return Text(f"Figure 2 is left out: the posts {'are all of one month' if dated else 'have no times'}.", "note")
    labelled, pool = np.transpose(list(dated.values()))
    return Stack(
        name="figure-2",
        title="Figure 2. Labelled and unlabelled posts by month",
        x=list(dated),
        x_label="Month (UTC)",
        y_label="Posts",
        y_format=COUNT,
        series=[Series(batch.against, labelled), Series("pool", pool, colour=PALE)],
    )


def rounds(batch: Batch, learner: Learner) -> list[Chart]:
    traces, number = batch.by_threshold(learner), 3 if learner == SELF else 5
    names = [f"δ = {threshold:g}" for threshold in batch.plan.deltas]
    figures = (
        ("Accuracy", PERCENT, [[Spread.of(folds).mean for folds in trace.accuracy().T] for trace in traces]),
        ("Training set", COUNT, [(t.seeds[:, None] + t.labelled).sum(axis=2).mean(axis=0) for t in traces]),
    )
    return [
        Lines(
            name=f"figure-{number}-{what.lower().replace(' ', '-')}",
            title=f"Figure {number}. {what} in {learner}",
            x=list(range(len(lines[0]))),
            x_label="Round (0 is seeds only)",
            y_label=what,
            y_format=spec,
            series=[Series(name, line) for name, line in zip(names, lines, strict=True)],
            small=True,
        )
        for what, spec, lines in figures
    ]


def members(batch: Batch) -> list[Chart]:
    return [
        _Accuracy(
            name=f"figure-4-{view.lower()}",
            title=f"Figure 4. Unigrams with {view}",
            x=batch.plan.deltas,
            x_label="Threshold δ",
            series=[
                Series(member, accuracies(batch.by_threshold(learner), judge)[1:])
                for member, judge in (("unigrams", UNIGRAMS), (view, SECOND))
            ],
            caption="Each member's accuracy, averaged over the rounds.",
            small=True,
        )
        for learner, view in SECOND_VIEWS.items()
        if learner in batch.plan.learners
    ]


def random_joins(batch: Batch) -> Block:
    if not (trials := batch.plan.random_joins()):
        return Text("Figure 6 is left out: the plan has no prediction_shares.", "note")
    before, after = np.array([batch.traces[trial].accuracy() for trial in trials]).transpose(2, 0, 1)
    alone = Series("seeds only", [Spread.of(folds).mean for folds in before], colour=GREY, dashed=True)
    return _Accuracy(
        name="figure-6",
        title="Figure 6. Predictions that join at random",
        x=[trial.pool_share for trial in trials],
        x_label="Share of the first model's predictions",
        x_format=".0%",
        series=[_banded("with predictions", after), alone],
        caption=_BAND,
        small=True,
    )


def fewer_seeds(batch: Batch) -> Block:
    plan = batch.plan
    if not plan.seed_shares or not plan.main_learners:
        return Text("Figure 7 is left out: the plan has no seed_shares, or neither of its two learners.", "note")
    return _Accuracy(
        name="figure-7",
        title="Figure 7. Fewer seeds",
        x=sorted(set(plan.seed_shares)),
        x_label="Share of the seeds",
        x_format=".0%",
        series=[_banded(learner, batch.by_seed_share(learner)) for learner in plan.main_learners],
        caption=f"With {plan.pool_share:.0%} of the pool, at δ = {batch.threshold:g}, averaged over rounds. {_BAND}",
        small=True,
    )


def _banded(name: str, points: Iterable[Array]) -> Series:
    spreads = [Spread.of(folds) for folds in points]
    mean, margin = np.array([(one.mean, one.margin if one.margin < 1 else np.nan) for one in spreads]).T
    return Series(name, mean, low=np.maximum(mean - margin, 0), high=np.minimum(mean + margin, 1))
