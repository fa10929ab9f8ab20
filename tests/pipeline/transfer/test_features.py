import numpy as np
import pytest

from sentimill.pipeline.transfer.features import SHORTCUT, Scaling, scores
from sentimill.pipeline.transfer.findings import judge_pretraining
from sentimill.pipeline.transfer.neighbours import find_neighbours
from sentimill.pipeline.transfer.recipe import Candidate, Problem


@pytest.mark.parametrize("classes", [2, 3])
def test_a_heavy_gamma_a_leaves_the_fast_models_odds_softened(classes):
    random = np.random.default_rng(0)
    vectors, fast = random.normal(size=(60, 8)), random.dirichlet([3] * classes, 60)
    told = scores(random.normal(size=(60, 5)), fast)
    scaling = Scaling.of(vectors, told)
    features = scaling.features(vectors, told)
    problem = Problem(
        features,
        np.arange(60) % classes,
        classes,
        find_neighbours(features, features, 0),
        {},
        scaling.shortcut(classes),
    )
    start = problem.start(8, 0)
    softened = fast**SHORTCUT / (fast**SHORTCUT).sum(axis=1, keepdims=True)
    assert start._replace(output_weights=0 * start.output_weights).probabilities(features) == pytest.approx(
        softened, 1e-4
    )
    trained = problem.fit(np.arange(60), Candidate(8, 10, 0), 0)
    assert np.array_equal(trained.shortcut, start.shortcut)
    assert trained.probabilities(features) == pytest.approx(softened, abs=0.05)


@pytest.mark.parametrize(
    ("labels", "wrong_with", "wrong_without", "overlap", "advice"),
    [
        (200, 10, 60, 0.0, "is worth it"),
        (200, 60, 10, 0.9, "hurts"),
        (200, 10, 12, 0.9, "not needed"),
        (16, 0, 1, 0.3, "probably worth it"),
        (16, 0, 1, 0.0, "lie apart"),
    ],
)
def test_advice_follows_the_labels_where_they_can_tell_and_else_the_overlap(
    labels, wrong_with, wrong_without, overlap, advice
):
    targets = np.arange(labels) % 2
    warm, cold = (targets ^ (np.arange(labels) < wrong) for wrong in (wrong_with, wrong_without))
    assert advice in judge_pretraining(1000, overlap, targets, warm, cold).advice
