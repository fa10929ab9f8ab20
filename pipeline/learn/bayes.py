"""Multinomial Naive Bayes in three steps: count, smooth, score. Each handles many lanes side by side.

Counts have the shape [feature, lane, class]. Weights and scores are log-odds against the first class, so they
have one class fewer, which halves the work for two.

>>> posts = Matrix(starts=np.array([0, 2, 3]), features=np.array([0, 0, 1]))  # "sad sad", "glad"
>>> counts = np.zeros((2, 1, 2), np.int64)
>>> count(posts, np.array([[0], [1]], np.int8), counts)
>>> probabilities(score(posts, add_one(counts, buckets=2)))[1, 0].round(3)  # 1/4 against 2/3
array([0.273, 0.727])
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from numba import njit

from sentimill.pipeline.learn import wide
from sentimill.pipeline.store import Array


@dataclass(frozen=True)
class Matrix:
    """Posts by features, in compressed rows. A feature may repeat within a row."""

    starts: Array
    features: Array
    values: Array | None = None  # all ones


def count(matrix: Matrix, classes: Array, counts: Array) -> None:
    """Add each post's features to `counts`, under its class in each lane. Class -1 adds nothing."""
    kernel = wide.count if counts.shape[1] >= wide.MANY_LANES else _count
    kernel(matrix.starts, matrix.features, matrix.values, classes, counts.reshape(-1), counts.shape[2])


def add_one(counts: Array, buckets: int, alpha: float = 1.0, more: Array | None = None) -> Array:
    """Weights by Laplace's rule, from `counts` plus `more`. `buckets` includes the empty ones that they leave out."""
    if counts.dtype.kind == "f":
        counts = counts if more is None else counts + more
        logs = np.log(counts + alpha) - np.log(counts.sum(axis=0) + alpha * buckets)
        return np.ascontiguousarray(logs[..., 1:] - logs[..., :1])
    # Nearly all counts are small, and a table is several times faster than a logarithm.
    weights = np.empty((*counts.shape[:2], counts.shape[2] - 1))  # from NumPy, which asks for large pages
    _add_one(counts, more, np.log(np.arange(4096) + alpha), alpha, buckets, weights)
    return weights


def log_priors(posts: Array) -> Array:
    """From the number of posts in each class, which is the last axis."""
    logs = np.log(np.maximum(posts, 1e-300))
    return logs[..., 1:] - logs[..., :1]


def score(matrix: Matrix, weights: Array) -> Array:
    """Log-odds [post, lane, class - 1], without the prior."""
    flat = weights.reshape(len(weights), -1).view()
    flat.flags.writeable = False  # as when mapped from a file, so that one compiled kernel serves both
    kernel = wide.score if weights.shape[1] >= wide.MANY_LANES else _score
    odds = kernel(matrix.starts, matrix.features, matrix.values, flat)
    return odds.reshape(len(odds), *weights.shape[1:])


def probabilities(odds: Array) -> Array:
    """From log-odds against the first class, which are the last axis."""
    flat = np.ascontiguousarray(odds).reshape(-1, odds.shape[-1])
    return _softmax(flat).reshape(*odds.shape[:-1], odds.shape[-1] + 1)


def decide(odds: Array) -> tuple[Array, Array]:
    """The most probable class, and its probability."""
    best, confidence = _largest(probabilities(odds).reshape(-1, odds.shape[-1] + 1))
    return best.reshape(odds.shape[:-1]), confidence.reshape(odds.shape[:-1])


def vote(odds: Array, thresholds: Array) -> Array:
    """[post, lane]: the most probable class where its probability reaches the lane's threshold, and otherwise -1."""
    if odds.shape[2] > 1:
        best, confidence = decide(odds)
        return np.where(confidence >= thresholds, best, np.int8(-1))
    return _vote(np.ascontiguousarray(odds[:, :, 0]), np.array([_least_odds(one) for one in thresholds.tolist()]))


@cache
def _least_odds(threshold: float) -> float:
    """The smallest log-odds whose probability, as `decide` rounds it, reaches a threshold. It spares an exp a post."""
    if threshold > 1:
        return math.inf
    low, high = 0.0, 64.0 * (threshold > 0.5)
    while low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if 1 / (1 + math.exp(-middle)) >= threshold else (middle, high)
    return high


@njit(nogil=True, cache=True)
def _count(starts: Array, features: Array, values: Array | None, classes: Array, counts: Array, kinds: int) -> None:
    lanes = classes.shape[1]
    width = np.uint64(lanes * kinds)
    for post in range(len(classes)):
        for lane in range(lanes):
            if classes[post, lane] >= 0:
                column = np.uint64(lane * kinds + classes[post, lane])
                for at in range(np.uint64(starts[post]), np.uint64(starts[post + 1])):
                    counts[np.uint64(features[at]) * width + column] += 1 if values is None else values[at]


@njit(nogil=True, cache=True)
def _add_one(counts: Array, more: Array | None, table: Array, alpha: float, buckets: int, weights: Array) -> None:
    features, lanes, kinds = counts.shape
    width = lanes * kinds
    rows, sums = counts.reshape(features, width), np.zeros(width, np.int64)
    others = rows if more is None else more.reshape(features, width)
    for feature in range(features):
        for at in range(width):
            sums[at] += rows[feature, at] + (0 if more is None else others[feature, at])
    totals = np.log(sums + alpha * buckets)
    for feature in range(features):
        for kind in range(1, kinds):
            for lane in range(lanes):
                first, cell = np.uint64(lane * kinds), np.uint64(lane * kinds + kind)
                base = np.uint64(rows[feature, first] + (0 if more is None else others[feature, first]))
                seen = np.uint64(rows[feature, cell] + (0 if more is None else others[feature, cell]))
                weights[feature, lane, kind - 1] = (_log(seen, table, alpha) - totals[cell]) - (
                    _log(base, table, alpha) - totals[first]
                )


@njit(nogil=True, cache=True, inline="always")
def _log(seen: np.uint64, table: Array, alpha: float) -> float:
    return table[seen] if seen < np.uint64(len(table)) else np.log(seen + alpha)


@njit(nogil=True, cache=True)
def _vote(odds: Array, least: Array) -> Array:
    votes = np.empty(odds.shape, np.int8)
    for post in range(len(odds)):
        for lane in range(len(least)):
            votes[post, lane] = (odds[post, lane] > 0) | ((abs(odds[post, lane]) >= least[lane]) - 1)
    return votes


@njit(nogil=True, cache=True)
def _score(starts: Array, features: Array, values: Array | None, weights: Array) -> Array:
    width = weights.shape[1]
    odds = np.empty((len(starts) - 1, width))
    for post in range(len(odds)):
        for column in range(width):
            total = 0.0
            for at in range(np.uint64(starts[post]), np.uint64(starts[post + 1])):
                weight = weights[np.uint64(features[at]), column]
                total += weight if values is None else weight * values[at]
            odds[post, column] = total
    return odds


@njit(nogil=True, cache=True)
def _softmax(odds: Array) -> Array:
    rows, others = odds.shape
    shares = np.empty((rows, others + 1))
    for row in range(rows):
        top = 0.0
        for kind in range(others):
            top = max(top, odds[row, kind])
        total = 0.0
        for kind in range(others + 1):
            gap = (odds[row, kind - 1] if kind else 0.0) - top
            shares[row, kind] = np.exp(gap) if gap else 1.0
            total += shares[row, kind]
        for kind in range(others + 1):
            shares[row, kind] /= total
    return shares


@njit(nogil=True, cache=True)
def _largest(shares: Array) -> tuple[Array, Array]:
    best, confidence = np.zeros(len(shares), np.int8), np.zeros(len(shares))
    for row in range(len(shares)):
        for kind in range(shares.shape[1]):
            if shares[row, kind] > confidence[row]:
                best[row], confidence[row] = kind, shares[row, kind]
    return best, confidence
