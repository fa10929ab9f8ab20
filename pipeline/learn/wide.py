"""Scoring and counting for many lanes at once, as a study has.

A feature's row then spans cache lines, so it is asked for ahead of time and used whole. Each lane's sum runs in the
same order as in bayes.py, so the results are the same to the bit.
"""

import numpy as np

from sentimill.pipeline.machine import AHEAD, U64, kernel, part, prefetch
from sentimill.pipeline.store import Array

MANY_LANES = 4


@part
def row_at(features: Array, at: int, table: Array, width: np.uint64) -> np.uint64:
    """Where a feature's row starts in the flat table. A later feature's row is asked for now."""
    ahead = U64(features[min(U64(at) + U64(AHEAD), U64(len(features) - 1))]) * width
    prefetch(table, ahead)
    prefetch(table, ahead + width - U64(1))
    return U64(features[at]) * width


@kernel
def score(starts: Array, features: Array, values: Array | None, weights: Array, odds: Array) -> None:
    width = U64(odds.shape[1])
    for post in range(len(odds)):
        for column in range(width):
            odds[post, column] = 0.0
        for at in range(U64(starts[post]), U64(starts[post + 1])):
            row = row_at(features, at, weights, width)
            for column in range(width):
                odds[post, column] += weights[row + column] if values is None else weights[row + column] * values[at]


@kernel
def count(starts: Array, features: Array, values: Array | None, classes: Array, counts: Array, ones: Array) -> None:
    """`ones` is room for one row of counts."""
    lanes, width = classes.shape[1], U64(len(ones))
    kinds = len(ones) // lanes
    for post in range(len(classes)):
        taught = False
        for lane in range(lanes):
            taught |= classes[post, lane] >= 0
            for kind in range(kinds):
                ones[lane * kinds + kind] = classes[post, lane] == kind
        if taught:
            for at in range(U64(starts[post]), U64(starts[post + 1])):
                row = row_at(features, at, counts, width)
                for column in range(width):
                    counts[row + column] += ones[column] if values is None else ones[column] * values[at]
