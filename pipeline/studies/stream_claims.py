"""The claims that the stream experiments test. Every comparison is made month by month."""

import math
from collections.abc import Callable

import numpy as np

from sentimill.pipeline.stream.settings import History
from sentimill.pipeline.studies.claims import UNSURE, Claim, Finding, Spread, all_of
from sentimill.pipeline.studies.published import CLAIMS
from sentimill.pipeline.studies.stream import Streams, Variant, history_name
from sentimill.pipeline.studies.trace import WHOLE

CLOSE = 0.02  # in accuracy: the paper's "within 2 points"
MUCH_CHEAPER = 0.5


def stream_claims(streams: Streams | str) -> list[Claim]:
    """In place of `streams` may stand the reason why there are none."""
    tests: dict[int, Callable[[Streams], Finding]] = {5: _history, 8: _batch, 9: _methods, 10: _evaluations}
    return [
        Claim(number, CLAIMS[number], *((UNSURE, streams) if isinstance(streams, str) else test(streams)))
        for number, test in tests.items()
    ]


def _history(streams: Streams) -> Finding:
    window = streams.plan.window
    if window is None or not {"none", "all"} <= set(streams.plan.histories):
        return UNSURE, "The plan needs the histories none and all, and a window."
    gain, gap = (Spread.of(streams.accuracy("all") - streams.accuracy(other)) for other in ("none", window))
    return all_of(gain.above(), gap.within(-CLOSE, CLOSE)), (
        f"All history leads no history by {gain.points()} points, and {history_name(window)} by {gap.points()}."
    )


def _batch(streams: Streams) -> Finding:
    plan = streams.plan
    history = plan.window or plan.histories[0]
    batch = Spread.of(np.mean([trace.accuracy(WHOLE)[:, -1] for trace in streams.batch.values()], axis=0))
    stream = Spread.of(streams.accuracy(history))
    # Folds and months cannot be paired, so their margins add in squares.
    lead = Spread(batch.mean - stream.mean, math.hypot(batch.margin, stream.margin))
    trace = streams.batch[plan.methods[0]]
    taught = streams.followed[Variant(history, plan.methods[0], plan.evaluations[0])].taught.values()
    costs = np.array([sum(one.labels) + one.pool for one in taught]) / (trace.tested.sum() + trace.pool[0])
    return all_of(lead.above(), Spread.of(costs).below(MUCH_CHEAPER)), (
        f"Batch leads {history_name(history)} by {lead.points()} points. A month's model goes through "
        f"{costs.mean():.0%} of the batch model's posts, and all {len(costs)} together through {costs.sum():.0%}."
    )


def _methods(streams: Streams) -> Finding:
    plan = streams.plan
    longer = [history for history in plan.histories if history not in ("none", 1)]
    if len(set(plan.methods)) < 2 or "none" not in plan.histories or not longer:
        return UNSURE, "The plan needs both methods, the history none, and a longer one."
    histories: list[History] = ["none", *longer]
    leads = {
        history: Spread.of(streams.accuracy(history, "co-training") - streams.accuracy(history, "self-learning"))
        for history in histories
    }
    figures = ", ".join(f"{lead.points()} with {history_name(history)}" for history, lead in leads.items())
    ruling = all_of(leads["none"].above(), *(leads[history].below() for history in longer))
    return ruling, f"Co-training's lead in points is {figures}."


def _evaluations(streams: Streams) -> Finding:
    if len(set(streams.plan.evaluations)) < 2:
        return UNSURE, "The plan needs both evaluations."
    gaps = {
        history: Spread.of(streams.accuracy(history, None, "holdout") - streams.accuracy(history, None, "prequential"))
        for history in streams.plan.histories
    }
    figures = ", ".join(f"{gap.points()} with {history_name(history)}" for history, gap in gaps.items())
    ruling = all_of(*(gap.within(-CLOSE, CLOSE) for gap in gaps.values()))
    return ruling, f"Holdout differs from prequential, in points, by {figures}."
