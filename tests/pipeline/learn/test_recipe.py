"""The default recipe's parts: smoothing, the lexicon's veto, the choice of round, and the head."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from sentimill.pipeline.learn import bayes, choice, regression
from sentimill.pipeline.learn.counts import Counts
from sentimill.pipeline.learn.head import EVIDENCE, SLOPE, calibrated_slope, fixed_head
from sentimill.pipeline.learn.lanes import GIVEN, POOL, SEED, Course, Examples, Lane, View
from sentimill.pipeline.learn.rounds import CHOOSE, REPORT, VERDICTS, Outcome, learn_in_memory
from sentimill.pipeline.learn.smoothing import smooth
from sentimill.pipeline.seeds.classes import NEGATIVE, POSITIVE
from sentimill.pipeline.settings import LearningSettings

ALONE = LearningSettings(method="self-learning")
ONE_ROUND = (Lane("self-learning", 0.9, 1),)


def course(valence, lanes=ONE_ROUND):
    view = View("unigram", len(valence), len(valence), np.array(valence, float))
    return Course(lanes, (view,), (NEGATIVE, POSITIVE), ALONE)


def weights(valence, seeds, taught=None):
    seeds, taught = (rows and Counts((np.array(rows)[:, None],), np.ones((1, 1, 2), int)) for rows in (seeds, taught))
    return smooth(course(valence), seeds, None, taught).features[0][:, 0, 0]


@given(st.integers(1, 500))
def test_skewed_seeds_tilt_no_word(skew):
    sad, glad, common, unseen = weights([0] * 4, [[90, 10 * skew], [10, 90 * skew], [400, 400 * skew], [0, 0]])
    assert sad == pytest.approx(-glad)
    assert glad > 1
    assert common == unseen == 0


def test_the_lexicon_speaks_until_the_seeds_overrule_it():
    unseen, contradicted, _ = weights([3, 3, 0], [[0, 0], [200, 20], [20, 200]])
    assert contradicted < 0 < unseen


def test_a_huge_pool_teaches_new_words_without_drowning_the_seeds():
    seeds, pool = [[5, 500], [500, 5], [0, 0], [0, 0]], [[10**6, 10**6]] * 2 + [[10**5, 10**4], [10**4, 10**5]]
    glad, sad, new_sad, new_glad = weights([0] * 4, seeds, pool)
    assert sad < -3 < new_sad < -1
    assert glad > 3 > new_glad > 1


@pytest.mark.parametrize(
    ("lexicon", "joined"), [([3, 3], [0, 1]), ([-3, 0], [1, 0]), ([3, -3], [0, 0]), (None, [1, 1])]
)
def test_a_post_joins_only_where_the_lexicon_leans_the_same_way(lexicon, joined):
    """A seed of each class, and a pool post like each, of which Naive Bayes is sure."""
    posts = sp.csr_array(np.array([[50, 0], [0, 50], [9, 0], [0, 9]]))
    examples = Examples(
        role=np.array([SEED, SEED, POOL, POOL]),
        sentiment=np.array([NEGATIVE, POSITIVE, -1, -1], np.int8),
        draw=np.arange(4, dtype=np.uint64),
        matrices=lambda rows, _: [bayes.Matrix((some := posts[rows]).indptr, some.indices, some.data)],
        lexicon=lexicon and np.array([0, 0, *lexicon], np.float32),
    )
    assert learn_in_memory(course([0, 0]), [examples]).outcomes[0].joined[0].tolist() == joined


def outcomes(lanes, right):
    """For each round, how many of 100 posts a class each lane gets right. The half for reports says the opposite."""
    found = [Outcome.zeros(course([0], lanes)) for _ in right]
    for outcome, row in zip(found, right, strict=True):
        outcome.joined[:] = 1
        for lane, hits in enumerate(row):
            outcome.confusion[lane, 0, CHOOSE] = [[hits, 100 - hits], [100 - hits, hits]]
            outcome.confusion[lane, 0, REPORT] = 100 - outcome.confusion[lane, 0, CHOOSE]
    return found


@given(st.lists(st.integers(60, 65), min_size=1, max_size=6))
def test_the_earliest_best_round_is_chosen_and_rounds_go_on_only_while_they_gain(right):
    lanes = choice.plan_lanes(ALONE, 0.2, given=False)
    played = outcomes(lanes, [[hits] for hits in right])
    assert choice.choose(lanes, played, ALONE).round == right.index(max(right))
    assert choice.hopeful(lanes, ALONE, played) == (right[-1] > max(right[:-1], default=0))


def test_given_labels_outrank_as_many_seeds():
    lanes = choice.plan_lanes(ALONE, 0.2, given=True, given_teach=False)
    assert [lane.held_role for lane in lanes] == [SEED, GIVEN]
    assert choice.choose(lanes, outcomes(lanes, [[70, 80], [90, 75]]), ALONE).round == 0


@pytest.mark.parametrize(("planted", "found"), [(0.1, SLOPE), (0.6, 0.6), (1.2, 1.2)])
def test_held_out_seeds_may_steepen_the_head_but_not_flatten_it(planted, found):
    density, positive = 1e4 * np.exp(-((VERDICTS / 4) ** 2)), expit(planted * VERDICTS)
    seeds = np.array([density * (1 - positive), 20 * density * positive]).round()
    assert calibrated_slope(VERDICTS, seeds) == pytest.approx(found, rel=0.05)


def test_neutral_wins_where_there_is_no_sign_of_feeling_and_leaves_the_polar_odds_alone():
    evidence = np.array([[0, 0, 0, 0, 0], [9, 6, 0, 0, 0], [-9, 0, 6, 0, 0]], float)
    two, three = (fixed_head(classes).odds(evidence) for classes in (2, 3))
    assert bayes.decide(three)[0].tolist() == [1, 2, 0]
    np.testing.assert_array_equal(three[:, 1], two[:, 0])


def labelled(size, shares, seed=0):
    """A design with no evidence, and five words whose rates depend on the class."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), size, p=shares)
    words = rng.poisson(rng.gamma(2, 0.5, (len(shares), 5))[y])
    return np.column_stack([np.zeros((size, len(EVIDENCE))), np.ones(size), words]), y


@pytest.mark.parametrize("shares", [[0.9, 0.1], [0.1, 0.3, 0.6]])
def test_without_penalties_the_head_is_scikit_learns_balanced_regression(shares):
    X, y = labelled(2000, shares)
    ours = regression.HeadRegression(len(shares), 1e-6, 1e-6).fit(sp.csr_array(X), y)
    oracle = LogisticRegression(C=1e6, class_weight="balanced", tol=1e-8).fit(X[:, -5:], y)
    np.testing.assert_allclose(
        bayes.probabilities(ours.decision_function(X)), oracle.predict_proba(X[:, -5:]), atol=0.01
    )


def test_under_heavy_penalties_the_head_stays_the_fixed_one():
    X, y = labelled(200, [0.2, 0.3, 0.5])
    fitted = regression.HeadRegression(3, 1e9, 1e9).fit(sp.csr_array(X), y)
    head, words = regression.as_head(fitted.coef_, np.arange(5), 5)
    np.testing.assert_allclose([*head.weights, head.bias], [*fixed_head(3).weights, fixed_head(3).bias], atol=1e-5)
    np.testing.assert_allclose(words, 0, atol=1e-5)


def test_a_condensed_design_has_fewer_columns_and_the_same_fit():
    X, y = labelled(60, [0.5, 0.5])
    own = sp.hstack([sp.diags_array(np.random.default_rng(seed).random(60)) for seed in range(3)])
    whole = sp.hstack([sp.csr_array(X), own], format="csr")
    designs = whole, regression.condensed(whole)
    assert designs[1].shape[1] == whole.shape[1] - 120
    odds = [regression.HeadRegression(2, 0.1).fit(one, y).decision_function(one) for one in designs]
    np.testing.assert_allclose(*odds, atol=0.02)


def test_the_labels_of_masked_rows_have_no_say():
    X, y = labelled(300, [0.5, 0.5])
    use = np.arange(300) % 5 > 0
    fits = [regression.HeadRegression().fit(sp.csr_array(X), some, use) for some in (y, np.where(use, y, 1 - y))]
    np.testing.assert_array_equal(fits[0].coef_, fits[1].coef_)


def test_calibration_undoes_a_planted_overconfidence_whatever_the_mix_of_labels():
    rng = np.random.default_rng(0)
    y = (rng.random(20_000) < 0.9).astype(int)
    odds = rng.normal(2 * y - 1, np.sqrt(2))[:, None]  # the true log-odds for equally likely classes
    assert regression.sharpening(2 * odds, y) == pytest.approx(0.5, rel=0.1)
