"""The batch experiments of Iosifidis and Ntoutsi: which settings they try, and all that is measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from sentimill.pipeline.report.record import Step
from sentimill.pipeline.section import Section
from sentimill.pipeline.store import Array
from sentimill.pipeline.studies.trace import CO, SELF, Learner, Trace, Trial

Share = Annotated[float, Meta(gt=0, le=1)]


class BatchPlan(Section, frozen=True):
    folds: Annotated[int, Meta(ge=2, le=100, description="Cross-validation folds of the seeds.")] = 10
    thresholds: Annotated[
        tuple[Annotated[float, Meta(ge=0, le=1)], ...], Meta(min_length=1, description="The thresholds to sweep.")
    ] = (0.9,)
    learners: Annotated[tuple[Learner, ...], Meta(min_length=1, description="The learners to compare.")] = (SELF, CO)
    retweets: Annotated[bool, Meta(description="Sweep again with retweets.")] = False
    prediction_shares: Annotated[
        tuple[Share, ...], Meta(description="Shares of the first model's predictions that join, sure or not.")
    ] = ()
    seed_shares: Annotated[tuple[Share, ...], Meta(description="Shares of the seeds to start from.")] = ()
    pool_share: Annotated[Share, Meta(description="The share of the pool that goes with `seed_shares`.")] = 0.1
    beside: Annotated[str | None, Meta(description="A config to run once, for comparison.")] = None

    @property
    def deltas(self) -> list[float]:
        return sorted(set(self.thresholds))

    @property
    def main_learners(self) -> list[Learner]:
        """SpecialF takes part only in the comparison of views."""
        return [learner for learner in (SELF, CO) if learner in self.learners]

    def sweep(self, learners: Sequence[Learner]) -> list[Trial]:
        return [Trial(learner, threshold) for learner in dict.fromkeys(learners) for threshold in self.deltas]

    def random_joins(self) -> list[Trial]:
        return [Trial(SELF, 0.0, rounds=1, pool_share=share) for share in sorted(set(self.prediction_shares))]

    def fewer_seeds(self, learner: Learner, threshold: float) -> list[Trial]:
        shares = sorted(set(self.seed_shares))
        return [Trial(learner, threshold, seed_share=share, pool_share=self.pool_share) for share in shares]


@dataclass(frozen=True)
class Recipe:
    """How one recipe's final model did on its own held-out labels."""

    name: str
    learner: str
    labels: Array  # by sentiment: its seeds or given labels
    confusion: Array
    predicted: Array  # by class: the pool posts that it was sure of


@dataclass(frozen=True)
class Batch:
    plan: BatchPlan
    threshold: float  # where the threshold is not what varies
    against: Literal["seeds", "given labels"]
    labels: Array  # by sentiment
    steps: Sequence[Step]
    agreement: Array  # [markers' sentiment, SentiWordNet's]
    months: Mapping[int, Array]  # (labelled, pool)
    traces: Mapping[Trial, Trace]
    with_retweets: Mapping[Trial, Trace] | str  # or why there are none
    beside: Recipe | str  # likewise

    def by_threshold(self, learner: Learner, *, retweets: bool = False) -> list[Trace]:
        traces = self.with_retweets if retweets else self.traces
        assert not isinstance(traces, str)
        return [traces[trial] for trial in self.plan.sweep([learner])]

    def by_seed_share(self, learner: Learner) -> Array:
        """[share, fold]: accuracy."""
        trials = self.plan.fewer_seeds(learner, self.threshold)
        return np.array([self.traces[trial].mean_accuracy() for trial in trials])

    @property
    def usual(self) -> int:
        """The place of the swept threshold that is nearest to the settings' own."""
        return int(np.abs(np.array(self.plan.deltas) - self.threshold).argmin())
