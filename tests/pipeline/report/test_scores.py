import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from sentimill.pipeline.report.scores import confusion, majority, margin, reliability, score


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1))
def test_scores_equal_scikit_learns(pairs):
    truth, predicted = np.array(pairs, np.int8).T
    ours, occurring = score(confusion(truth, predicted, 3)), {"labels": np.unique(truth), "average": "macro"}
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert ours.balanced_accuracy == pytest.approx(metrics.recall_score(truth, predicted, **occurring))
    assert ours.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, **occurring))


def test_rows_are_true_classes_and_pairs_without_a_class_are_left_out():
    assert confusion(np.array([0, 0, -1, 1]), np.array([1, 1, 0, -1]), 2).tolist() == [[0, 2], [0, 0]]


def test_the_majority_baseline_answers_the_commonest_true_class():
    assert majority([[1, 1], [8, 0]]).confusion == [[0, 2], [0, 8]]


def test_reliability_weighs_the_classes_equally():
    # Always 60% sure of the class that 90% of the posts have: right half the time, were the classes equally common.
    (point,) = reliability(np.array([1] * 45 + [0] * 5), np.tile([0.4, 0.6], (50, 1)))
    assert (point.confidence, point.accuracy, point.posts) == pytest.approx((0.6, 0.5, 50))


def test_the_margin_holds_the_true_balanced_accuracy_95_times_in_100():
    rng = np.random.default_rng(0)
    matrices = [[rng.multinomial(60, [0.6, 0.4]), rng.multinomial(300, [0.2, 0.8])] for _ in range(1000)]
    assert 0.93 <= np.mean([abs(score(m).balanced_accuracy - 0.7) <= margin(m) for m in matrices]) <= 0.97
