"""Which lanes a run needs, and which method and round label its posts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from sentimill.pipeline.learn.lanes import GIVEN, SEED, Lane, lane_for
from sentimill.pipeline.learn.rounds import CHOOSE, Outcome
from sentimill.pipeline.report.scores import score
from sentimill.pipeline.settings import LearningSettings, Method
from sentimill.pipeline.store import Array

FOLDS = 5
GIVEN_WORTH = 10  # in choosing, a given label counts as this many seeds


@dataclass(frozen=True)
class Choice:
    method: Method
    round: int
    lane: int  # whose pool posts the final model learns from


def methods(settings: LearningSettings) -> tuple[Method, ...]:
    return get_args(Method) if settings.method == "best" else (settings.method,)


def plan_lanes(settings: LearningSettings, holdout: float, given: bool, given_teach: bool = True) -> tuple[Lane, ...]:
    """For each method, the lanes that test it. The last of a method's lanes is the one that labels.

    Given labels that do not teach the rounds are all held out, and need no folds.
    """
    lanes: list[Lane] = []
    for whole in (lane_for(method, settings) for method in methods(settings)):
        if given and given_teach:
            lanes += [replace(whole, held=(k / FOLDS, (k + 1) / FOLDS), held_role=GIVEN) for k in range(FOLDS)]
        elif holdout:
            lanes.append(replace(whole, held=(0.0, holdout)))
        if given and not given_teach:
            lanes.append(replace(whole, held=(0.0, 1.0), held_role=GIVEN))
        # Posts that join for good keep that label, so it must come from a lane that had every seed.
        elif given or not holdout or not settings.relabel:
            lanes.append(whole)
    return tuple(lanes)


def lanes_of(lanes: Sequence[Lane], method: Method) -> list[int]:
    return [index for index, lane in enumerate(lanes) if lane.method == method]


def last_round(outcomes: Sequence[Outcome], lane: int) -> int:
    """The last round in which anything joined the lane."""
    return next(
        (number for number, outcome in enumerate(outcomes) if not outcome.joined[lane].any()), len(outcomes) - 1
    )


def confusion(
    lanes: Sequence[Lane], outcomes: Sequence[Outcome], method: Method, number: int, role: int | None = None
) -> Array:
    """[judge, half, true, predicted] for a round's model over all folds: by default on given labels, or else seeds."""
    role = max(lane.held_role for lane in lanes) if role is None else role
    return outcomes[number].confusion[[at for at in lanes_of(lanes, method) if lanes[at].held_role == role]].sum(axis=0)


def merit(lanes: Sequence[Lane], outcomes: Sequence[Outcome], method: Method, number: int) -> float | None:
    """Balanced accuracy on the half that is not reported on. None unless it has two classes.

    A hundred given labels cannot tell rounds apart, so held-out seeds have a say until the labels outweigh them.
    """
    seeds, given = (confusion(lanes, outcomes, method, number, role)[0, CHOOSE] for role in (SEED, GIVEN))
    matrix = seeds + GIVEN_WORTH * given
    return score(matrix).balanced_accuracy if np.count_nonzero(matrix.sum(axis=1)) > 1 else None


def hopeful(lanes: Sequence[Lane], settings: LearningSettings, outcomes: Sequence[Outcome]) -> bool:
    """Whether to play another round: only while the last one is the best so far."""
    return settings.keep == "last" or choose(lanes, outcomes, settings).round == len(outcomes) - 1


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
