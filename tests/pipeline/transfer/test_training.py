from math import log

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from sklearn.datasets import make_moons

from sentimill.pipeline.transfer.loss import Batch, loss
from sentimill.pipeline.transfer.neighbours import find_neighbours
from sentimill.pipeline.transfer.network import Network, new_network
from sentimill.pipeline.transfer.training import Schedule, train

# One hidden unit, h = max(x, 0), and logits (0, h ln 3): the odds of class 1 are 3^x.
BY_HAND = Network(jnp.ones((1, 1)), jnp.zeros(1), jnp.array([[0, log(3)]]), jnp.zeros(2), jnp.zeros((1, 2)))


def test_the_loss_equals_a_case_worked_out_by_hand():
    # f(-1) = f(0) = (1/2, 1/2), f(1) = (1/4, 3/4), f(2) = (1/10, 9/10).
    batch = Batch(np.array([[1.0], [0.0]]), np.array([1, 0]), np.array([[[2.0], [-1.0]], [[2.0], [-1.0]]]))
    cross_entropy = (-log(3 / 4) - log(1 / 2)) / 2
    norm = 1 + log(3) ** 2
    roughness = 2 * 0.15**2 / 1 + 2 * 0.25**2 / 2 + 2 * 0.4**2 / 2 + 0
    assert loss(BY_HAND, batch, 0.1, 2.0) == pytest.approx(cross_entropy + 0.1 * norm + 2 * roughness, 1e-6)


def test_a_neighbour_at_no_distance_adds_nothing():
    batch = Batch(np.array([[1.0]]), np.array([1]), np.array([[[1.0]]]))
    value, gradient = jax.jit(jax.value_and_grad(loss))(BY_HAND, batch, 0.0, 5.0)
    assert value == pytest.approx(-log(3 / 4), 1e-6)
    assert all(np.isfinite(part).all() for part in gradient)


def moons(seed):
    """Two labels on each moon, one on either side of its crest."""
    points, truth = make_moons(200, noise=0.05, shuffle=False, random_state=seed)
    points = 2 * (points - points.mean(axis=0)).astype(np.float32)
    labelled = np.isin(np.arange(200), [20, 70, 120, 170])
    return points[labelled], truth[labelled], points[~labelled], truth[~labelled]


def fit_moons(seed, gamma_i, k=40):
    features, targets, pool, truth = moons(seed)
    neighbours = find_neighbours(features, pool, k) if k else None
    network = train(new_network(2, 32, 2, seed), features, targets, neighbours, 1e-4, gamma_i, Schedule(500, 0.1), seed)
    return network.probabilities(pool), truth


def test_without_gamma_i_training_is_supervised():
    assert fit_moons(0, gamma_i=0)[0] == pytest.approx(fit_moons(0, gamma_i=0, k=0)[0], abs=1e-4)


def test_manifold_regularisation_wins_on_two_moons_with_four_labels():
    def accuracy(gamma_i):
        fits = [fit_moons(seed, gamma_i) for seed in range(3)]
        return np.mean([probabilities.argmax(axis=1) == truth for probabilities, truth in fits])

    assert accuracy(0.02) > 0.95 > 0.87 > accuracy(0)


def test_batches_minimise_the_loss_over_all_labels():
    """With 128 labels a batch holds a quarter of the last term's sum."""
    points, truth = make_moons(256, noise=0.2, shuffle=False, random_state=0)
    features, targets, pool = points[::2].astype(np.float32), truth[::2], points[1::2].astype(np.float32)
    neighbours = find_neighbours(features, pool, 40)
    whole = Batch(features, targets, pool[neighbours.rows])

    def reached(gamma_i):
        network = train(new_network(2, 32, 2, 0), features, targets, neighbours, 1e-4, gamma_i, Schedule(500, 0.1), 0)
        return jax.jit(loss)(network, whole, 1e-4, 2e-4)

    assert reached(2e-4) < min(reached(2e-4 / 4), reached(2e-4 * 4))


def test_the_mix_of_labels_does_not_tilt_the_probabilities():
    features, targets = np.ones((100, 2), np.float32), (np.arange(100) < 5).astype(int)
    network = train(new_network(2, 32, 2, 0), features, targets, None, 1e-3, 0, Schedule(100, 0.05), 0)
    assert network.probabilities(features[:1])[0] == pytest.approx([0.5, 0.5], abs=0.01)


def test_neighbours_are_the_nearest_and_a_small_pool_gives_what_it_has():
    labelled, pool = np.array([[0.0], [9.0]]), np.array([[8.0], [1.0], [4.0]])
    assert find_neighbours(labelled, pool, 2).rows.tolist() == [[1, 2], [0, 2]]
    assert find_neighbours(labelled, pool, 10).rows.shape == (2, 3)
    assert find_neighbours(labelled, pool[:0], 10).rows.shape == (2, 0)
