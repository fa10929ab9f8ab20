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

from sentimill.pipeline.learn import wide
from sentimill.pipeline.machine import U64, fixed, kernel, part
from sentimill.pipeline.store import Array


@dataclass(frozen=True)
class Matrix:
    """Posts by features, in compressed rows. A feature may repeat within a row."""

    starts: Array
    features: Array
    values: Array | None = None  # all ones


def count(matrix: Matrix, classes: Array, counts: Array) -> None:
    """Add each post's features to `counts`, under its class in each lane. Class -1 adds nothing."""
    given = matrix.starts, matrix.features, matrix.values, classes, counts.reshape(-1)
    if counts.shape[1] >= wide.MANY_LANES:
        wide.count(*given, np.empty(counts[0].size, counts.dtype))
    else:
        _count(*given, counts.shape[2])


def totals(counts: Array) -> Array:
    """[lane, class]: the sum over the features. NumPy is slow at summing many short rows."""
    sums = np.zeros(counts.shape[1:], np.float64 if counts.dtype.kind == "f" else np.int64)
    _add_rows(fixed(counts).reshape(len(counts), -1), sums.reshape(-1))
    return sums


def add_one(counts: Array, buckets: int, alpha: float = 1.0, more: Array | None = None) -> Array:
    """Weights by Laplace's rule, from `counts` plus `more`. `buckets` includes the empty ones that they leave out."""
    sizes = np.log(totals(counts) + (0 if more is None else totals(more)) + alpha * buckets)
    if counts.dtype.kind == "f":
        logs = np.log((counts if more is None else counts + more) + alpha) - sizes
        return np.ascontiguousarray(logs[..., 1:] - logs[..., :1])
    # Nearly all counts are small, and a table is several times faster than a logarithm.
    weights, table = np.empty((*counts.shape[:2], counts.shape[2] - 1)), np.log(np.arange(4096) + alpha)
    _add_one(fixed(counts), None if more is None else fixed(more), table, alpha, sizes, weights)
    return weights


def log_priors(posts: Array) -> Array:
    """From the number of posts in each class, which is the last axis."""
    logs = np.log(np.maximum(posts, 1e-300))
    return logs[..., 1:] - logs[..., :1]


def score(matrix: Matrix, weights: Array) -> Array:
    """Log-odds [post, lane, class - 1], without the prior."""
    odds = np.empty((len(matrix.starts) - 1, weights[0].size))
    add_up = wide.score if weights.shape[1] >= wide.MANY_LANES else _score
    add_up(matrix.starts, matrix.features, matrix.values, fixed(weights).reshape(-1), odds)
    return odds.reshape(len(odds), *weights.shape[1:])


def probabilities(odds: Array) -> Array:
    """From log-odds against the first class, which are the last axis."""
    flat = fixed(odds).reshape(-1, odds.shape[-1])
    shares = np.empty((len(flat), odds.shape[-1] + 1))
    _softmax(flat, shares)
    return shares.reshape(*odds.shape[:-1], odds.shape[-1] + 1)


def likeliest(shares: Array) -> tuple[Array, Array]:
    """The most probable class and its probability, from probabilities, which are the last axis."""
    best, confidence = np.zeros(shares.shape[:-1], np.int8), np.zeros(shares.shape[:-1])
    _largest(fixed(shares).reshape(-1, shares.shape[-1]), best.reshape(-1), confidence.reshape(-1))
    return best, confidence


def decide(odds: Array) -> tuple[Array, Array]:
    """The same from log-odds."""
    return likeliest(probabilities(odds))


def vote(odds: Array, thresholds: Array) -> Array:
    """[post, lane]: the most probable class where its probability reaches the lane's threshold, and otherwise -1."""
    if odds.shape[2] > 1:
        best, confidence = decide(odds)
        return np.where(confidence >= thresholds, best, np.int8(-1))
    votes = np.empty(odds.shape[:2], np.int8)
    _vote(fixed(odds[:, :, 0]), np.array([_least_odds(one) for one in thresholds.tolist()]), votes)
    return votes


@cache
def _least_odds(threshold: float) -> float:
    """The smallest log-odds whose probability, as `decide` rounds it, reaches a threshold. It spares an exp a post."""
    if threshold > 1:
        return math.inf
    low, high = 0.0, 64.0 * (threshold > 0.5)
    while low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if 1 / (1 + math.exp(-middle)) >= threshold else (middle, high)
    return high


@kernel
def _count(starts: Array, features: Array, values: Array | None, classes: Array, counts: Array, kinds: int) -> None:
    lanes = classes.shape[1]
    width = U64(lanes * kinds)
    for post in range(len(classes)):
        for lane in range(lanes):
            if classes[post, lane] >= 0:
                column = U64(lane * kinds + classes[post, lane])
                for at in range(U64(starts[post]), U64(starts[post + 1])):
                    counts[wide.row_at(features, at, counts, width) + column] += 1 if values is None else values[at]


@kernel
def _add_rows(rows: Array, sums: Array) -> None:
    for row in range(len(rows)):
        for cell in range(len(sums)):
            sums[cell] += rows[row, cell]


@kernel
def _add_one(counts: Array, more: Array | None, table: Array, alpha: float, sizes: Array, weights: Array) -> None:
    features, lanes, kinds = counts.shape
    for feature in range(features):
        for kind in range(1, kinds):
            for lane in range(lanes):
                base = U64(counts[feature, lane, 0] + (0 if more is None else more[feature, lane, 0]))
                seen = U64(counts[feature, lane, kind] + (0 if more is None else more[feature, lane, kind]))
                first = _log(base, table, alpha) - sizes[lane, 0]
                weights[feature, lane, kind - 1] = (_log(seen, table, alpha) - sizes[lane, kind]) - first


@part
def _log(seen: np.uint64, table: Array, alpha: float) -> float:
    return table[seen] if seen < U64(len(table)) else np.log(seen + alpha)


@kernel
def _vote(odds: Array, least: Array, votes: Array) -> None:
    for post in range(len(odds)):
        for lane in range(len(least)):
            votes[post, lane] = (odds[post, lane] > 0) | ((abs(odds[post, lane]) >= least[lane]) - 1)


@kernel
def _score(starts: Array, features: Array, values: Array | None, weights: Array, odds: Array) -> None:
    width = U64(odds.shape[1])
    for post in range(len(odds)):
        for column in range(width):
            total = 0.0
            for at in range(U64(starts[post]), U64(starts[post + 1])):
                weight = weights[wide.row_at(features, at, weights, width) + column]
                total += weight if values is None else weight * values[at]
            odds[post, column] = total


@kernel
def _softmax(odds: Array, shares: Array) -> None:
    rows, others = odds.shape
    if others == 1:  # the same sums, without a branch to guess
        for row in range(rows):
            lesser, second = np.exp(-abs(odds[row, 0])), U64(odds[row, 0] > 0)
            shares[row, second], shares[row, U64(1) - second] = 1 / (1 + lesser), lesser / (1 + lesser)
        return
    for row in range(rows):
        top = 0.0
        for kind in range(others):
            top = max(top, odds[row, kind])
        total = 0.0
        for kind in range(others + 1):
            shares[row, kind] = np.exp((odds[row, kind - 1] if kind else 0.0) - top)
            total += shares[row, kind]
        for kind in range(others + 1):
            shares[row, kind] /= total


@kernel
def _largest(shares: Array, best: Array, confidence: Array) -> None:
    for row in range(len(shares)):
        top, place = 0.0, 0
        for kind in range(shares.shape[1]):
            place = max(place, kind * (shares[row, kind] > top))
            top = max(top, shares[row, kind])
        best[row], confidence[row] = place, top
