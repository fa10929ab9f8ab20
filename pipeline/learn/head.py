"""The last step of a prediction: a linear model over the little that is known of each post."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from sentimill.pipeline.seeds.weak import marker_counts
from sentimill.pipeline.store import Array
from sentimill.pipeline.words import Words

MARKER_ODDS = 2.0


class Head(Struct, frozen=True):
    """Gives log-odds against the first class."""

    weights: list[list[float]]  # [evidence, class - 1]
    bias: list[float]

    def odds(self, evidence: Array) -> Array:
        # Not a matrix product: BLAS rounds differently for different numbers of rows.
        return sum(
            (column[:, None] * row for column, row in zip(evidence.T, self.weights, strict=True)), np.array(self.bias)
        )


def evidence(odds: Array, views: Sequence[Array], words: Words, marker_signs: Array) -> Array:
    """[post, evidence], from a lane's log-odds [post, class - 1] and each of its views'."""
    return np.column_stack([odds, np.minimum(marker_counts(words, marker_signs), 1)])


def fixed_head(classes: int) -> Head:
    """For a run with no given labels to fit one on."""
    toward_positive = np.arange(1, classes) / (classes - 1) * MARKER_ODDS
    return Head(np.vstack([np.eye(classes - 1), -toward_positive, toward_positive]).tolist(), [0.0] * (classes - 1))
