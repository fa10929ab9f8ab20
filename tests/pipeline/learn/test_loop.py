"""The learning loop against scikit-learn, and against plain loops."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.naive_bayes import MultinomialNB
from sklearn.semi_supervised import SelfTrainingClassifier

from sentimill.flows.settings import load_settings
from sentimill.pipeline.learn import bayes
from sentimill.pipeline.learn.counts import count_labelled
from sentimill.pipeline.learn.lanes import POOL, SEED, Course, Examples, Lane, View
from sentimill.pipeline.learn.rounds import lane_odds, learn_in_memory, view_odds
from sentimill.pipeline.learn.smoothing import smooth

PAPER = load_settings("paper").learning
SIZE = 60


def corpus(seed, classes=2, posts=600, seeded=0.1):
    """Two views that each lean a little toward the true class, which is skewed, and a few seeds."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(classes, posts, p=rng.dirichlet(np.full(classes, 8)))
    truth[:classes] = range(classes)
    views = [sp.csr_array(rng.poisson(rng.gamma(4, 0.03, (classes, SIZE))[truth])) for _ in range(2)]
    labels = np.where((rng.random(posts) < seeded) | (np.arange(posts) < classes), truth, -1)
    return views, labels.astype(np.int8)


def matrix(view):
    return bayes.Matrix(view.indptr, view.indices, view.data)


def examples(views, labels, rows=slice(None)):
    draw = np.random.default_rng(0).integers(0, 2**63, len(labels)).astype(np.uint64)
    some = [view[rows] for view in views]
    role = np.where(labels >= 0, SEED, POOL)
    return Examples(role[rows], labels[rows], draw[rows], lambda at, names: [matrix(v[at]) for v in some[: len(names)]])


def course(lanes, classes=2, views=1, settings=PAPER):
    names = ("unigram", "bigram")[:views]
    return Course(tuple(lanes), tuple(View(name, SIZE, SIZE) for name in names), tuple(range(classes)), settings)


def probabilities(plan, weights, views):
    matrices = [matrix(view) for view in views[: len(plan.views)]]
    return bayes.probabilities(lane_odds(plan, weights, view_odds(matrices, weights)))


@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(1, 599))
def test_counts_and_probabilities_equal_multinomial_nb(seed, classes, cut):
    views, labels = corpus(seed, classes, seeded=1)
    plan = course([Lane("self-learning", 0.9, 0)], classes)
    counts = count_labelled(
        plan, [examples(views, labels, slice(cut)), examples(views, labels, slice(cut, None))], SEED
    )
    oracle = MultinomialNB().fit(views[0], labels)
    np.testing.assert_array_equal(counts.features[0][:, 0].T, oracle.feature_count_)
    np.testing.assert_array_equal(counts.posts[0, 0], oracle.class_count_)
    ours = probabilities(plan, smooth(plan, counts, None, None), views)[:, 0]
    np.testing.assert_allclose(ours, oracle.predict_proba(views[0]), rtol=1e-9)


def test_empty_buckets_count_in_smoothing_without_a_row():
    views, labels = corpus(1, seeded=1)
    plan = replace(course([Lane("self-learning", 0.9, 0)]), views=(View("unigram", SIZE, 5000),))
    weights = learn_in_memory(plan, [examples(views, labels)]).weights
    wide = sp.hstack([views[0], sp.csr_array((len(labels), 5000 - SIZE))])
    expected = MultinomialNB().fit(wide, labels).predict_proba(wide)
    np.testing.assert_allclose(probabilities(plan, weights, views)[:, 0], expected, rtol=1e-9)


@pytest.mark.parametrize(("seed", "classes", "threshold"), [(0, 2, 0.9), (1, 2, 0.65), (2, 3, 0.8), (3, 4, 0.95)])
def test_self_learning_equals_self_training_classifier(seed, classes, threshold):
    views, labels = corpus(seed, classes)
    plan = course([Lane("self-learning", threshold, 5)], classes)
    learnt = learn_in_memory(plan, [examples(views, labels)])
    # scikit-learn asks for more than its threshold, and we for at least ours.
    oracle = SelfTrainingClassifier(MultinomialNB(), threshold=np.nextafter(threshold, 0), max_iter=5)
    oracle.fit(views[0], labels)
    pool, joined = labels < 0, learnt.joined[0]
    assert joined.round.max() >= 3
    np.testing.assert_array_equal(joined.label[pool, 0], oracle.transduction_[pool])
    np.testing.assert_array_equal(joined.round[pool, 0], np.maximum(oracle.labeled_iter_[pool], 0))
    np.testing.assert_allclose(probabilities(plan, learnt.weights, views)[:, 0], oracle.predict_proba(views[0]))


def test_a_post_exactly_at_the_threshold_joins():
    view = sp.csr_array(np.eye(3, SIZE, dtype=int))  # the pool post's word is new to both classes
    learnt = learn_in_memory(course([Lane("self-learning", 0.5, 1)]), [examples([view], np.array([0, 1, -1], np.int8))])
    assert learnt.joined[0].round[2, 0] == 1


@pytest.mark.parametrize(("seed", "classes", "threshold"), [(0, 2, 0.9), (1, 2, 0.7), (2, 3, 0.8)])
def test_co_training_equals_a_plain_loop(seed, classes, threshold):
    views, labels = corpus(seed, classes)
    training = [{row: label for row, label in enumerate(labels) if label >= 0} for _ in views]
    pool, written, disagreements = set(np.flatnonzero(labels < 0)), {}, 0

    def members():
        return [MultinomialNB().fit(v[list(t)], list(t.values())) for v, t in zip(views, training, strict=True)]

    for number in range(1, 5):
        models = members()
        shares = [model.predict_proba(view) for model, view in zip(models, views, strict=True)]
        for row in sorted(pool):
            sure = [member for member in (0, 1) if shares[member][row].max() >= threshold]
            for member in sure:
                training[1 - member][row] = shares[member][row].argmax()
            if sure:
                pool.remove(row)
                summed = np.log(shares[0][row]) + np.log(shares[1][row]) - models[1].class_log_prior_
                written[row] = (number, summed.argmax())
            disagreements += len(sure) == 2 and training[0][row] != training[1][row]

    learnt = learn_in_memory(course([Lane("co-training", threshold, 4)], classes, 2), [examples(views, labels)])
    joined = learnt.joined[0]
    assert disagreements
    assert {row: (joined.round[row, 0], joined.label[row, 0]) for row in np.flatnonzero(joined.round)} == written
    odds = view_odds([matrix(view) for view in views], learnt.weights)
    for member, model in enumerate(members()):
        ours = bayes.probabilities(odds[member] + learnt.weights.priors[member])[:, 0]
        np.testing.assert_allclose(ours, model.predict_proba(views[member]))


@pytest.mark.parametrize("settings", [PAPER, load_settings().learning], ids=["paper", "default"])
@given(seed=st.integers(0, 10**6), cut=st.integers(1, 599))
def test_neither_other_lanes_nor_partitions_change_a_lane(settings, seed, cut):
    views, labels = corpus(seed, seeded=0.3)
    lanes = [
        Lane("self-learning", 0.7, 3, held=(0.2, 0.5)),
        Lane("co-training", 0.8, 2, pool_share=0.5),
        Lane("self-learning", 0.9, 3, seed_share=0.6),
    ]
    halves = [examples(views, labels, slice(cut)), examples(views, labels, slice(cut, None))]
    together = learn_in_memory(course(lanes, views=2, settings=settings), halves)
    for index, lane in enumerate(lanes):
        alone = learn_in_memory(course([lane], views=2, settings=settings), [examples(views, labels)])
        for ours, theirs in zip(alone.outcomes[:-1], together.outcomes, strict=False):
            np.testing.assert_array_equal(ours.joined[0], theirs.joined[index])
            np.testing.assert_array_equal(ours.confusion[0], theirs.confusion[index])


def test_held_out_seeds_test_and_never_train():
    views, labels = corpus(0, seeded=1)
    plan = course([Lane("self-learning", 0.9, 0, held=(0.0, 0.3))])
    trained = count_labelled(plan, [examples(views, labels)], SEED).posts.sum()
    tested = learn_in_memory(plan, [examples(views, labels)]).outcomes[0].confusion[0, 0].sum()
    assert trained + tested == len(labels)
    assert 0.2 < tested / len(labels) < 0.4
