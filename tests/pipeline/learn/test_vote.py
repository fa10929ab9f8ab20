import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sentimill.pipeline.learn import bayes


@given(st.sampled_from([0.0, 0.5, 0.65, 0.9, 1.0]) | st.floats(0, 1))
def test_a_vote_cuts_exactly_where_the_probability_reaches_the_threshold(threshold):
    edge = bayes._least_odds(threshold)
    near = [edge, np.nextafter(edge, 0), np.nextafter(edge, 99)] if edge > 1e-9 else []
    odds = np.array([0, 0.3, 36, 37, 800, *near])
    odds = np.concatenate([odds, -odds]).reshape(-1, 1, 1)
    best, confidence = bayes.decide(odds)
    np.testing.assert_array_equal(bayes.vote(odds, np.array([threshold])), np.where(confidence >= threshold, best, -1))
