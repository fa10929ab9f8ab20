"""Fit the head to given labels: a logistic regression over evidence and words, with the classes weighted equally.

Its penalty pulls toward the fixed head, not toward zero, so a hundred labels adjust what the pool taught and
thousands may overrule it. scikit-learn's regression has no such centre.
"""

from typing import Self

import numpy as np
import scipy.sparse as sp
from scipy.linalg import helmert
from scipy.optimize import minimize, minimize_scalar
from sklearn.base import BaseEstimator

from sentimill.pipeline.learn import bayes
from sentimill.pipeline.learn.head import EVIDENCE, Head, fixed_head
from sentimill.pipeline.learn.lessons import Lessons
from sentimill.pipeline.store import Array

DENSE = len(EVIDENCE) + 1  # the design's first columns: the evidence, and ones
# How firmly each is held. A marker is seldom seen, and the verdict's slope harms no decision.
FIRMNESS = np.array([10.0, 500.0, 500.0, 5.0, 5.0, 50.0])
GRID = {"word_penalty": [3.0, 10.0, 30.0, 100.0], "evidence_penalty": [0.02, 1.0]}
SHARPENING = (0.25, 4.0)


class HeadRegression(BaseEstimator):
    """`X` is from `design`, and `y` numbers the classes from 0."""

    def __init__(self, classes: int = 2, word_penalty: float = 30.0, evidence_penalty: float = 1.0) -> None:
        self.classes, self.word_penalty, self.evidence_penalty = classes, word_penalty, evidence_penalty

    def fit(self, X: sp.csr_array, y: Array, use: Array | None = None) -> Self:
        """`use` masks the rows, which spares a copy of a large matrix for each fold."""
        weight = balancing(y, self.classes, use)
        start = np.zeros((X.shape[1], self.classes - 1))
        fixed = fixed_head(self.classes)
        start[:DENSE] = [*fixed.weights, fixed.bias]
        penalty = np.full((X.shape[1], 1), self.word_penalty, float)
        penalty[:DENSE, 0] = self.evidence_penalty * FIRMNESS
        # Steps are taken in a basis that treats the classes alike, and in units that make the curvature even.
        basis = helmert(self.classes)
        basis = basis[:, 1:] - basis[:, :1]
        squares = sp.csr_array((X.data**2, X.indices, X.indptr), X.shape).T @ weight
        unit = 1 / np.sqrt(penalty + squares[:, None] / 8)
        rows = np.arange(len(y))

        def loss(flat: Array) -> tuple[float, Array]:
            change = flat.reshape(start.shape) * unit
            shares = bayes.probabilities(X @ (start + change @ basis))
            value = (penalty * change**2).sum() / 2 - (weight * np.log(shares[rows, y] + 1e-300)).sum()
            shares[rows, y] -= 1
            slope = X.T @ (shares[:, 1:] * weight[:, None]) @ basis.T + penalty * change
            return value, (slope * unit).ravel()

        options = {"maxiter": 200, "ftol": 1e-6, "maxcor": 5}
        found = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options)
        self.coef_ = start + (found.x.reshape(start.shape) * unit) @ basis
        return self

    def decision_function(self, X: sp.csr_array) -> Array:
        return X @ self.coef_

    def score(self, X: sp.csr_array, y: Array) -> float:
        """Log-likelihood: with few labels it tells settings apart far better than accuracy does."""
        return -log_loss(self.decision_function(X), y)


def balancing(y: Array, classes: int, use: Array | None = None) -> Array:
    """Row weights that make the classes equal. They sum to less if one is scarce, since less is known."""
    counts = np.bincount(y, use, classes)
    each = np.count_nonzero(counts) / (1 / counts[counts > 0]).sum() if counts.any() else 0
    return (each / np.maximum(counts, 1))[y] * (1 if use is None else use)


def log_loss(odds: Array, y: Array) -> float:
    weight = balancing(y, odds.shape[1] + 1)
    return -float((weight * np.log(bayes.probabilities(odds)[np.arange(len(y)), y] + 1e-300)).sum())


def design(lessons: Lessons) -> tuple[sp.csr_array, Array]:
    """Evidence, ones, then the features that occur; and which features those are."""
    occurs = np.bincount(lessons.features) > 0
    columns = (np.cumsum(occurs, dtype=np.int32) - 1)[lessons.features]
    words = sp.csr_array((lessons.values, columns, lessons.starts), (len(lessons), np.count_nonzero(occurs)))
    dense = sp.csr_array(np.column_stack([lessons.evidence, np.ones(len(lessons))]))
    return sp.hstack([dense, words], format="csr"), np.flatnonzero(occurs)


def condensed(X: sp.csr_array) -> sp.csr_array:
    """A design with the same best fit and far fewer columns: the features that only one post has become one for it."""
    by_column = X.tocsc()
    by_column.sum_duplicates()
    lone = np.diff(by_column.indptr) == 1
    lone[:DENSE] = False
    lengths = np.sqrt(by_column[:, lone].astype(float).power(2).sum(axis=1))
    return sp.hstack([by_column[:, ~lone], sp.diags_array(lengths)], format="csr")


def sharpening(odds: Array, y: Array) -> float:
    """Temperature scaling: the factor that best calibrates cross-fitted log-odds. It changes no prediction."""

    def loss(logarithm: float) -> float:
        return log_loss(odds * np.exp(logarithm), y) + 2 * logarithm**2  # a few labels may not move it far

    return float(np.exp(minimize_scalar(loss, bounds=np.log(SHARPENING), method="bounded").x))


def as_head(coefficients: Array, features: Array, size: int) -> tuple[Head, Array]:
    """The head, and weights [feature, class - 1] for all `size` features. `features` is from `design`."""
    words = np.zeros((size, coefficients.shape[1]))
    words[features] = coefficients[DENSE:]
    *weights, bias = coefficients[:DENSE].tolist()
    return Head(weights, bias, fitted=True), words
