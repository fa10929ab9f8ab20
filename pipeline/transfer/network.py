"""A network with one hidden layer. It runs on NumPy or JAX arrays, so labelling posts needs no JAX."""

from typing import NamedTuple

import numpy as np

from sentimill.pipeline.store import Array


class Network(NamedTuple):
    """A tuple, which JAX differentiates field by field."""

    hidden_weights: Array  # [features, hidden]
    hidden_bias: Array
    output_weights: Array  # [hidden, classes]
    output_bias: Array
    shortcut: Array  # [features, classes], never trained: it adds the fast model's log-odds, or is zero

    def log_probabilities(self, features: Array) -> Array:
        xp = self.hidden_weights.__array_namespace__()
        hidden = xp.maximum(features @ self.hidden_weights + self.hidden_bias, 0)
        logits = hidden @ self.output_weights + self.output_bias + features @ self.shortcut
        logits = logits - logits.max(axis=-1, keepdims=True)
        return logits - xp.log(xp.exp(logits).sum(axis=-1, keepdims=True))

    def probabilities(self, features: Array) -> Array:
        # Summed in float64 and rounded, so that the way BLAS blocks a batch does not show.
        return np.exp(self.log_probabilities(features.astype(np.float64))).astype(np.float32)


def new_network(features: int, hidden: int, classes: int, seed: int) -> Network:
    """Small first weights: with few labels, most of them are never corrected."""
    random = np.random.default_rng(seed)
    return Network(
        random.normal(0, 0.3 / np.sqrt(features), (features, hidden)).astype(np.float32),
        np.zeros(hidden, np.float32),
        random.normal(0, 1 / np.sqrt(hidden), (hidden, classes)).astype(np.float32),
        np.zeros(classes, np.float32),
        np.zeros((features, classes), np.float32),
    )
