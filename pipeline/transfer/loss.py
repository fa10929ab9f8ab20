"""The loss of Gupta et al.:

mean cross-entropy  +  γA · ‖weights‖²  +  γI · Σ over labelled x, Σ over its neighbours u, of ‖f(x) - f(u)‖² / ‖x - u‖
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.network import Network

MIN_DISTANCE = 1e-6  # at no distance f(x) = f(u), so the term is 0, not 0 / 0


class Batch(NamedTuple):
    features: Array  # [n, features]
    targets: Array  # int[n]: the class's column
    neighbours: Array  # [n, k, features]


def loss(network: Network, batch: Batch, gamma_a: float, gamma_i: float) -> jax.Array:
    """f is the vector of class probabilities. Biases are not weights."""
    own = network.log_probabilities(batch.features)
    cross_entropy = -jnp.take_along_axis(own, batch.targets[:, None], axis=1).mean()
    norm = jnp.sum(network.hidden_weights**2) + jnp.sum(network.output_weights**2)

    differences = jnp.exp(own)[:, None] - jnp.exp(network.log_probabilities(batch.neighbours))
    distances = jnp.linalg.norm(batch.features[:, None] - batch.neighbours, axis=-1)
    roughness = jnp.sum(jnp.sum(differences**2, axis=-1) / jnp.maximum(distances, MIN_DISTANCE))

    return cross_entropy + gamma_a * norm + gamma_i * roughness
