"""Verdicts on planted figures."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sentimill.pipeline.studies.batch import Batch, BatchPlan
from sentimill.pipeline.studies.batch_claims import batch_claims
from sentimill.pipeline.studies.claims import FAILS, HOLDS, UNSURE, Spread, all_of
from sentimill.pipeline.studies.trace import CO, SELF, SPECIAL, Trace, Trial

PLAN = BatchPlan(learners=(SELF, CO, SPECIAL), seed_shares=(0.1, 0.9))


@given(st.integers(0, 10**6), st.integers(2, 30), st.floats(-1, 1))
def test_a_verdict_is_students_test(seed, folds, shift):
    values = np.random.default_rng(seed).normal(shift, size=folds)
    clear = stats.ttest_1samp(values, 0).pvalue < 0.05
    assert Spread.of(values).above() == ((HOLDS if values.mean() > 0 else FAILS) if clear else UNSURE)


@pytest.mark.parametrize("values", [[], [5.0], [np.nan, 5.0], [0.0, 0.0], [1e-5, 1e-5]])
def test_too_little_decides_nothing(values):
    assert Spread.of(values).above() == Spread.of(values).below() == UNSURE


def test_every_part_must_hold():
    assert [all_of(HOLDS, other) for other in (HOLDS, UNSURE, FAILS)] == [HOLDS, UNSURE, FAILS]


def trace(accuracies, positive, unlabelled):
    """Ten folds of 10,000 seeds, 80% positive, whose accuracy moves through the rounds as given."""
    right = (10_000 * np.array(accuracies) + np.random.default_rng(0).normal(0, 10, (10, 1))).astype(int)
    confusion = np.zeros((10, len(accuracies), 3, 2, 2), int)
    confusion[..., 1, 1], confusion[..., 0, 0] = 8_000, right[..., None] - 8_000
    confusion[..., 0, 1] = 2_000 - confusion[..., 0, 0]
    labelled = np.tile(1_000 * (1 - unlabelled) * np.array([1 - positive, positive]), (10, len(accuracies), 1))
    return Trace(confusion, labelled, np.full(10, 1_000))


@pytest.mark.parametrize(("sign", "ruling"), [(1, HOLDS), (-1, FAILS)])
def test_the_papers_pattern_holds_and_its_opposite_does_not(sign, ruling):
    def planted(loss, skew=0.1, unlabelled=0.0):
        return trace([0.9, 0.9 - sign * loss, 0.9 - sign * 1.2 * loss], 0.8 + sign * skew, 0.2 + sign * unlabelled)

    traces = {
        Trial(SELF, 0.9): planted(0.02),
        Trial(CO, 0.9): planted(0.02, 0, -0.1),
        Trial(SPECIAL, 0.9): planted(0.05),
    }
    for learner, losses in {SELF: (0.03, 0.01), CO: (0.02, 0.02)}.items():
        traces |= dict(zip(PLAN.fewer_seeds(learner, 0.9), map(planted, losses), strict=True))
    retweets = {Trial(SELF, 0.9): planted(0.06, -0.1)}
    claims = batch_claims(Batch(PLAN, 0.9, "seeds", None, [], None, {}, traces, retweets, ""))
    assert {claim.number: claim.ruling for claim in claims} == dict.fromkeys((1, 2, 3, 4, 6, 7), ruling)
