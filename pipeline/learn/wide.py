"""Scoring and counting for many lanes at once, as a study has.

A feature's row then spans cache lines, so it is asked for ahead of time and used whole. Each lane's sum runs in the
same order as in bayes.py, so the results are the same to the bit.
"""

import numpy as np
from numba import njit

from sentimill.pipeline.store import Array
from sentimill.pipeline.text.machine import AHEAD, U64, prefetch

MANY_LANES = 4


@njit(nogil=True, cache=True, inline="always")
def _row(features: Array, at: np.uint64, table: Array, width: np.uint64) -> np.uint64:
    """Where a feature's row starts in the flat table."""
    ahead = U64(features[min(at + U64(AHEAD), U64(len(features) - 1))]) * width
    prefetch(table, ahead)
    prefetch(table, ahead + width - U64(1))
    return U64(features[at]) * width


@njit(nogil=True, cache=True)
def score(starts: Array, features: Array, values: Array | None, weights: Array) -> Array:
    flat, width = weights.reshape(-1), U64(weights.shape[1])
    odds = np.zeros((len(starts) - 1, weights.shape[1]))
    for post in range(len(odds)):
        for at in range(U64(starts[post]), U64(starts[post + 1])):
            row = _row(features, U64(at), flat, width)
            for column in range(width):
                odds[post, column] += flat[row + column] if values is None else flat[row + column] * values[at]
    return odds


@njit(nogil=True, cache=True)
def count(starts: Array, features: Array, values: Array | None, classes: Array, counts: Array, kinds: int) -> None:
    lanes = classes.shape[1]
    width, ones = U64(lanes * kinds), np.zeros(lanes * kinds, counts.dtype)
    for post in range(len(classes)):
        taught = False
        for lane in range(lanes):
            taught |= classes[post, lane] >= 0
            for kind in range(kinds):
                ones[lane * kinds + kind] = classes[post, lane] == kind
        if taught:
            for at in range(U64(starts[post]), U64(starts[post + 1])):
                row = _row(features, U64(at), counts, width)
                for column in range(width):
                    counts[row + column] += ones[column] if values is None else ones[column] * values[at]
