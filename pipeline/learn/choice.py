"""Which lanes a run needs, and which method and round label its posts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from sentimill.pipeline.learn.lanes import GIVEN, Lane, lane_for
from sentimill.pipeline.learn.rounds import CHOOSE, Outcome
from sentimill.pipeline.report.scores import score
from sentimill.pipeline.settings import LearningSettings, Method
from sentimill.pipeline.store import Array

FOLDS = 5


@dataclass(frozen=True)
class Choice:
    method: Method
    round: int
    lane: int  # whose pool posts the final model learns from


def methods(settings: LearningSettings) -> tuple[Method, ...]:
    return get_args(Method) if settings.method == "best" else (settings.method,)


def plan_lanes(settings: LearningSettings, holdout: float, given: bool) -> tuple[Lane, ...]:
    """For each method, the lanes that test it. The last of a method's lanes is the one that labels."""
    lanes: list[Lane] = []
    for whole in (lane_for(method, settings) for method in methods(settings)):
        if given:
            lanes += [replace(whole, held=(k / FOLDS, (k + 1) / FOLDS), held_role=GIVEN) for k in range(FOLDS)]
        elif holdout:
            lanes.append(replace(whole, held=(0.0, holdout)))
        # Posts that join for good keep that label, so it must come from a lane that had every seed.
        if given or not holdout or not settings.relabel:
            lanes.append(whole)
    return tuple(lanes)


def lanes_of(lanes: Sequence[Lane], method: Method) -> list[int]:
    return [index for index, lane in enumerate(lanes) if lane.method == method]


def last_round(outcomes: Sequence[Outcome], lane: int) -> int:
    """The last round in which anything joined the lane."""
    return next(number for number, outcome in enumerate(outcomes) if not outcome.joined[lane].any())


def confusion(lanes: Sequence[Lane], outcomes: Sequence[Outcome], method: Method, number: int) -> Array:
    """[judge, half, true, predicted] for a round's model, over all the folds of a method."""
    return outcomes[number].confusion[lanes_of(lanes, method)].sum(axis=0)


def merit(lanes: Sequence[Lane], outcomes: Sequence[Outcome], method: Method, number: int) -> float | None:
    """Balanced accuracy on the half that is not reported on. None unless it has two classes."""
    matrix = confusion(lanes, outcomes, method, number)[0, CHOOSE]
    return score(matrix).balanced_accuracy if np.count_nonzero(matrix.sum(axis=1)) > 1 else None


def choose(lanes: Sequence[Lane], outcomes: Sequence[Outcome], settings: LearningSettings) -> Choice:
    """Round 0 is among the candidates and wins ties, so the choice is never worse than the seeds alone."""
    tested = any(lane.held[1] for lane in lanes)
    candidates = []
    for method in methods(settings):
        lane = lanes_of(lanes, method)[-1]
        last = last_round(outcomes, lane)
        rounds = range(last + 1) if settings.keep == "best" and tested else [last]
        candidates += [Choice(method, number, lane) for number in rounds]
    return max(candidates, key=lambda one: (merit(lanes, outcomes, one.method, one.round) or 0, -one.round))
