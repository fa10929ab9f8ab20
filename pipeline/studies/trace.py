"""What cross-validation leaves of one setting: its scores and its pool, round by round, in every fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import msgspec
import numpy as np

from sentimill.pipeline.bundle import Bundle
from sentimill.pipeline.learn.lanes import Lane, lane_for
from sentimill.pipeline.learn.rounds import Outcome
from sentimill.pipeline.settings import LearningSettings, Method
from sentimill.pipeline.store import Array

# Co-training pairs unigrams with bigrams, or with SpecialF.
Learner = Literal["self-learning", "co-training", "co-training-special"]
SELF: Learner = "self-learning"
CO: Learner = "co-training"
SPECIAL: Learner = "co-training-special"
# Who answers: the whole learner, or one member of a co-training pair.
WHOLE, UNIGRAMS, SECOND = range(3)


@dataclass(frozen=True)
class Trial:
    """One setting of a sweep. It has a lane for each fold."""

    learner: Learner
    threshold: float
    rounds: int | None = None  # None leaves it to the settings
    seed_share: float = 1.0
    pool_share: float = 1.0

    def settings(self, base: LearningSettings) -> LearningSettings:
        view = {CO: "bigram", SPECIAL: "special"}.get(self.learner, base.second_view)
        return msgspec.structs.replace(base, second_view=view)

    def lanes(self, base: LearningSettings, folds: int, held_role: int) -> list[Lane]:
        method: Method = "self-learning" if self.learner == SELF else "co-training"
        whole = replace(
            lane_for(method, base),
            threshold=self.threshold,
            held_role=held_role,
            seed_share=self.seed_share,
            pool_share=self.pool_share,
        )
        whole = whole if self.rounds is None else replace(whole, rounds=self.rounds)
        return [replace(whole, held=(fold / folds, (fold + 1) / folds)) for fold in range(folds)]


@dataclass(frozen=True)
class Trace(Bundle):
    """Round 0 is the seeds alone. A lane that stopped early keeps its last figures."""

    confusion: Array  # [fold, round, judge, true, predicted]
    labelled: Array  # [fold, round, class]: the pool posts that the round's model had learnt from
    pool: Array  # [fold]

    @classmethod
    def of(cls, outcomes: Sequence[Outcome], rounds: int, relabel: bool) -> Self:
        """From lanes that all had this many `rounds`."""
        numbers = np.minimum(np.arange(rounds + 1), len(outcomes) - 1)
        confusion = np.stack([outcome.confusion.sum(axis=2) for outcome in outcomes], axis=1)
        joined = np.stack([0 * outcomes[0].joined, *(outcome.joined for outcome in outcomes)], axis=1)
        labelled = joined if relabel else joined.cumsum(axis=1)
        return cls(confusion[:, numbers], labelled[:, numbers], outcomes[0].offered)

    @classmethod
    def stacked(cls, traces: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*((one.confusion, one.labelled, one.pool) for one in traces), strict=True)))

    def accuracy(self, judge: int = UNIGRAMS) -> Array:
        """[fold, round]"""
        return accuracy(self.confusion[:, :, judge])

    def mean_accuracy(self, judge: int = UNIGRAMS) -> Array:
        """[fold]: averaged over the rounds that added posts, which is the paper's measure."""
        return self.accuracy(judge)[:, 1:].mean(axis=1)

    @property
    def tested(self) -> Array:
        """[fold, class]"""
        return self.confusion[:, 0, WHOLE].sum(axis=2)

    @property
    def seeds(self) -> Array:
        """[fold, class]: those outside the fold."""
        return self.tested.sum(axis=0) - self.tested

    @property
    def predicted(self) -> Array:
        """[fold, class]: the pool posts that had a label in the end."""
        return self.labelled[:, -1]

    @property
    def unlabelled(self) -> Array:
        """[fold]: the share of the pool that had none."""
        return 1 - ratio(self.predicted.sum(axis=1), self.pool)


def ratio(part: Array, whole: Array) -> Array:
    """NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)


def accuracy(confusion: Array) -> Array:
    """The last two axes are true and predicted classes."""
    return ratio(confusion.trace(axis1=-2, axis2=-1), confusion.sum(axis=(-2, -1)))


def balanced_accuracy(confusion: Array) -> Array:
    """NaN unless two classes occur."""
    true = confusion.sum(axis=-1)
    recalls = np.nansum(ratio(confusion.diagonal(axis1=-2, axis2=-1), true), axis=-1)
    classes = np.count_nonzero(true, axis=-1)
    return ratio(recalls, classes * (classes > 1))


def positive_share(counts: Array) -> Array:
    """The last axis is the classes, in order."""
    return ratio(counts[..., -1], counts.sum(axis=-1))


def imbalance(counts: Array) -> Array:
    """The commonest class's share."""
    return ratio(counts.max(axis=-1), counts.sum(axis=-1))
