"""Stochastic gradient descent on the loss."""

from dataclasses import dataclass

import jax
import numpy as np
import optax

from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.loss import Batch, loss
from sentimill.pipeline.transfer.neighbours import Neighbours
from sentimill.pipeline.transfer.network import Network

BATCH = 32
STRIDE = 25  # steps in one compiled call. With the batch it fixes every shape, so all label counts share one program.
MOMENTUM = optax.chain(optax.clip_by_global_norm(5.0), optax.trace(0.9))


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float  # falls in a line to zero


def train(
    start: Network,
    features: Array,
    targets: Array,
    neighbours: Neighbours | None,
    gamma_a: float,
    gamma_i: float,
    schedule: Schedule,
    seed: int,
) -> Network:
    """Every class is drawn equally often, so the mix of the labels does not tilt the probabilities."""
    steps = -(-schedule.steps // STRIDE) * STRIDE
    draws = _balanced_draws(targets, steps * BATCH, seed).reshape(-1, STRIDE, BATCH)
    rates = np.linspace(schedule.rate, 0, steps, endpoint=False, dtype=np.float32).reshape(-1, STRIDE)
    alone = np.empty((STRIDE, BATCH, 0, features.shape[1]), np.float32)
    # The last term sums over all labelled posts, of which a batch holds a share.
    batch_gamma_i = gamma_i * len(targets) / BATCH

    # Zeros from NumPy, since JAX would compile a program to make each.
    state = start, jax.tree.map(lambda like: np.zeros(like.shape, like.dtype), jax.eval_shape(MOMENTUM.init, start))
    for rows, stride_rates in zip(draws, rates, strict=True):
        near = alone if neighbours is None else neighbours.pool[neighbours.rows[rows]]
        batches = Batch(features[rows], targets[rows].astype(np.int32), near)
        # Waiting keeps a long run from queueing all its batches in memory.
        state = jax.block_until_ready(_descend(state, batches, stride_rates, float(gamma_a), float(batch_gamma_i)))
    return Network(*map(np.asarray, state[0]))


def _balanced_draws(targets: Array, count: int, seed: int) -> Array:
    """The classes take turns, and each goes through its posts in a shuffled order."""
    random = np.random.default_rng(seed)
    classes = [np.flatnonzero(targets == target) for target in np.unique(targets)]
    each = -(-count // len(classes))
    turns = [random.permuted(np.tile(rows, (-(-each // len(rows)), 1)), axis=1).ravel()[:each] for rows in classes]
    return np.stack(turns, axis=1).ravel()[:count]


State = tuple[Network, optax.OptState]


@jax.jit
def _descend(state: State, batches: Batch, rates: Array, gamma_a: float, gamma_i: float) -> State:
    def step(state: State, work: tuple[Batch, Array]) -> tuple[State, None]:
        (network, momentum), (batch, rate) = state, work
        slope = jax.grad(loss)(network, batch, gamma_a, gamma_i)._replace(shortcut=0 * network.shortcut)
        direction, momentum = MOMENTUM.update(slope, momentum)
        return (jax.tree.map(lambda value, change: value - rate * change, network, direction), momentum), None

    return jax.lax.scan(step, state, (batches, rates))[0]
