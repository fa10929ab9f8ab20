"""Scores from a confusion matrix, whose rows are true classes and whose columns are predicted ones."""

import numpy as np
from numpy.typing import ArrayLike

from sentimill.pipeline.report.record import Bin, Score
from sentimill.pipeline.store import Array


def confusion(truth: Array, predicted: Array, classes: int) -> Array:
    """Count pairs of class numbers. A pair with a negative number, which stands for no class, is left out."""
    both = (truth >= 0) & (predicted >= 0)
    pairs = truth[both].astype(np.int64) * classes + predicted[both]
    return np.bincount(pairs, minlength=classes * classes).reshape(classes, classes)


def score(matrix: ArrayLike) -> Score:
    """Averages run over the classes that truly occur. With no posts, every score is 0.

    >>> scores = score([[1, 1], [0, 8]])
    >>> scores.accuracy, scores.balanced_accuracy
    (0.9, 0.75)
    """
    counts = np.asarray(matrix, np.int64)
    occurs = counts.sum(axis=1) > 0
    if not occurs.any():
        return Score(0.0, 0.0, 0.0, counts.tolist())
    right, true, predicted = counts.diagonal()[occurs], counts.sum(axis=1)[occurs], counts.sum(axis=0)[occurs]
    return Score(
        accuracy=float(right.sum() / true.sum()),
        balanced_accuracy=float(np.mean(right / true)),
        macro_f1=float(np.mean(2 * right / (true + predicted))),
        confusion=counts.tolist(),
    )


def majority(matrix: ArrayLike) -> Score:
    """The scores of always answering the commonest true class."""
    true = np.asarray(matrix, np.int64).sum(axis=1)
    return score(np.outer(true, np.arange(len(true)) == true.argmax()))


def reliability(truth: Array, probabilities: Array) -> list[Bin]:
    """Accuracy against confidence in up to ten bins of equal size, as if the classes were equally common."""
    weights = 1 / np.bincount(truth)[truth]
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = np.array_split(np.argsort(confidence, kind="stable"), np.clip(len(truth) // 50, 1, 10))
    return [
        Bin(
            confidence=float(np.average(confidence[rows], weights=weights[rows])),
            accuracy=float(np.average(right[rows], weights=weights[rows])),
            posts=len(rows),
        )
        for rows in bins
        if len(rows)
    ]


def margin(matrix: ArrayLike) -> float:
    """Half the width of a 95% interval around the balanced accuracy (Agresti-Coull, class by class)."""
    counts = np.asarray(matrix, np.int64)
    true = counts.sum(axis=1)
    recall = ((counts.diagonal() + 2) / (true + 4))[true > 0]
    return float(1.96 * np.sqrt(np.sum(recall * (1 - recall) / (true[true > 0] + 4))) / max(len(recall), 1))
