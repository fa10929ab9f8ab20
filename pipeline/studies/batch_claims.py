"""The claims that the batch experiments test. Every comparison is made fold by fold."""

from collections.abc import Callable

import numpy as np

from sentimill.pipeline.store import Array
from sentimill.pipeline.studies.batch import Batch
from sentimill.pipeline.studies.claims import UNSURE, Claim, Finding, Spread, all_of
from sentimill.pipeline.studies.published import CLAIMS
from sentimill.pipeline.studies.trace import CO, SECOND, SELF, SPECIAL, UNIGRAMS, Learner, Trace, imbalance, ratio

ABOUT_TWO_POINTS = (0.01, 0.03)
FEW_SEEDS, MANY_SEEDS = 0.3, 0.5  # on either side of "about 40%"


def batch_claims(batch: Batch) -> list[Claim]:
    tests: dict[int, tuple[Callable[[Batch], Finding], set[Learner]]] = {
        1: (_cost, {SELF}),
        2: (_coverage, {SELF, CO}),
        3: (_few_seeds, {SELF, CO}),
        4: (_views, {CO, SPECIAL}),
        6: (_majority, {SELF}),
        7: (_retweets, {SELF}),
    }
    claims = []
    for number, (test, needs) in tests.items():
        missing = sorted(needs - set(batch.plan.learners))
        finding = (UNSURE, f"The plan leaves out {' and '.join(missing)}.") if missing else test(batch)
        claims.append(Claim(number, CLAIMS[number], *finding))
    return claims


def _swept(batch: Batch, learner: Learner, figure: Callable[[Trace], Array], *, retweets: bool = False) -> Array:
    """[fold], averaged over the thresholds. A threshold of 1 lets almost nothing join, so it is left aside."""
    traces = batch.by_threshold(learner, retweets=retweets)
    below_one = [trace for trace, threshold in zip(traces, batch.plan.deltas, strict=True) if threshold < 1]
    return np.mean([figure(trace) for trace in below_one or traces], axis=0)


def _imbalance(trace: Trace) -> Array:
    return imbalance(trace.predicted)


def _cost(batch: Batch) -> Finding:
    def change(figure: Callable[[Trace], Array]) -> Array:
        return _swept(batch, SELF, lambda trace: figure(trace) - trace.accuracy()[:, 0])

    overall = Spread.of(change(Trace.mean_accuracy))
    first, last = change(lambda trace: trace.accuracy()[:, 1]), change(lambda trace: trace.accuracy()[:, -1])
    least, most = ABOUT_TWO_POINTS
    return all_of(overall.within(-most, -least), Spread.of(first - last / 2).below()), (
        f"Self-learning's accuracy changes by {overall.points()} points over the rounds: "
        f"{Spread.of(first).points()} after round 1 and {Spread.of(last).points()} after the last."
    )


def _coverage(batch: Batch) -> Finding:
    more, skew = (
        Spread.of(_swept(batch, CO, figure) - _swept(batch, SELF, figure))
        for figure in (lambda trace: 1 - trace.unlabelled, _imbalance)
    )
    return all_of(more.above(), skew.below()), (
        f"Against self-learning, the labelled share of the pool changes by {more.points()} points, "
        f"and the commonest class's share of those labels by {skew.points()}."
    )


def _few_seeds(batch: Batch) -> Finding:
    shares = np.unique(batch.plan.seed_shares)
    sides = shares <= FEW_SEEDS, shares >= MANY_SEEDS
    if not all(side.any() for side in sides):
        return UNSURE, f"The plan needs a share of the seeds up to {FEW_SEEDS:.0%}, and one from {MANY_SEEDS:.0%}."
    lead = batch.by_seed_share(CO) - batch.by_seed_share(SELF)
    few, many = (Spread.of(lead[side].mean(axis=0)) for side in sides)
    return all_of(few.above(), many.below()), (
        f"Co-training's lead is {few.points()} points with up to {FEW_SEEDS:.0%} of the seeds, "
        f"and {many.points()} with {MANY_SEEDS:.0%} or more."
    )


def _views(batch: Batch) -> Finding:
    def lead(judge: int) -> Spread:
        bigrams, special = (_swept(batch, pair, lambda trace: trace.mean_accuracy(judge)) for pair in (CO, SPECIAL))
        return Spread.of(bigrams - special)

    unigrams, second = lead(UNIGRAMS), lead(SECOND)
    return all_of(unigrams.above(), second.above()), (
        f"The pair with bigrams leads by {unigrams.points()} points in its unigram member, "
        f"and by {second.points()} in the other."
    )


def _majority(batch: Batch) -> Finding:
    commonest = int(batch.by_threshold(SELF)[0].tested.sum(axis=0).argmax())

    def share(counts: Array) -> Array:
        return ratio(counts[:, commonest], counts.sum(axis=1))

    seeds, predicted = _swept(batch, SELF, lambda t: share(t.seeds)), _swept(batch, SELF, lambda t: share(t.predicted))
    growth = Spread.of(predicted - seeds)
    return growth.above(), (
        f"The commonest class has {seeds.mean():.1%} of the {batch.against}. "
        f"Among the predictions its share changes by {growth.points()} points."
    )


def _retweets(batch: Batch) -> Finding:
    if isinstance(batch.with_retweets, str):
        return UNSURE, batch.with_retweets
    accuracy, skew = (
        Spread.of(_swept(batch, SELF, figure, retweets=True) - _swept(batch, SELF, figure))
        for figure in (Trace.mean_accuracy, _imbalance)
    )
    return all_of(accuracy.below(), skew.below()), (
        f"With retweets, self-learning's accuracy changes by {accuracy.points()} points, "
        f"and the commonest class's share of its predictions by {skew.points()}."
    )
