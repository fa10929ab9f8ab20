"""The last step of a prediction: a linear model over the little that is known of each post.

Without given labels its coefficients are the constants below, which were rounded from fits to development data.
"""

from typing import Self

import numpy as np
from msgspec import Struct

from sentimill.pipeline.seeds.weak import has_markers, lexicon_score
from sentimill.pipeline.store import Array
from sentimill.pipeline.words import Words

# The verdict sums Naive Bayes, the lexicon and the markers. The other columns let a head reweigh them.
EVIDENCE = ("verdict", "positive valence", "negative valence", "negative marker", "positive marker")
MARKER_ODDS = (-6.0, 5.0)
SLOPE = 0.3  # words are not independent, so the verdict is about three times too sure
STEEPEST = 2.0
# Neutral's log-odds lie midway between the other two, plus a lead that every sign of feeling wears down.
NEUTRAL_LEAD, NEUTRAL_WEIGHTS = 1.15, (0.0, -0.22, -0.28, -0.8, -0.5)
POST_LENGTH = 25  # words


class Head(Struct, frozen=True):
    """Gives log-odds against the first class."""

    weights: list[list[float]]  # [evidence, class - 1]
    bias: list[float]
    fitted: bool = False  # to given labels; the model then has a weight for each word too

    def odds(self, evidence: Array) -> Array:
        # Not a matrix product: BLAS rounds differently for different numbers of rows.
        odds = np.tile(np.array(self.bias)[:, None], len(evidence))
        for column, row in zip(evidence.T, self.weights, strict=True):
            for total, weight in zip(odds, row, strict=True):
                if weight:
                    total += weight * column
        return odds.T

    def with_neutral(self) -> Self:
        """Three classes from two."""
        weights = [[polar / 2 + own, polar] for (polar,), own in zip(self.weights, NEUTRAL_WEIGHTS, strict=True)]
        return type(self)(weights, [self.bias[0] / 2 + NEUTRAL_LEAD, self.bias[0]], self.fitted)


def fixed_head(classes: int, slope: float = SLOPE) -> Head:
    """For a run with no given labels, and as the start of a fit to them."""
    head = Head([[slope * (name == "verdict")] for name in EVIDENCE], [0.0])
    return head if classes == 2 else head.with_neutral()


def calibrated_slope(verdicts: Array, seeds: Array) -> float:
    """The slope that best fits held-out seeds, counted by [class, verdict], with the classes weighted equally.

    Markers are noisier than people, so they can show that the verdict deserves more trust than usual, but not less.
    """
    slopes, sizes = np.geomspace(SLOPE, STEEPEST, 40), seeds.sum(axis=1, keepdims=True)
    wrong_way = slopes[:, None, None] * verdicts * np.array([[1], [-1]])
    loss = (np.logaddexp(0, wrong_way) * seeds * (sizes.min() / np.maximum(sizes, 1))).sum(axis=(1, 2))
    return round(float(slopes[np.argmin(loss + 2 * np.log(slopes / SLOPE) ** 2)]), 3)


def damping(lengths: Array) -> Array:
    """Sums over a text longer than a post are scaled down, or every review would be certain."""
    return np.sqrt(POST_LENGTH / np.maximum(lengths, POST_LENGTH))


def evidence(
    odds: Array, lengths: Array, words: Words, marker_signs: Array, rows: Array | slice = slice(None)
) -> Array:
    """[post, EVIDENCE] for `rows`, given their Naive Bayes log-odds of positive and their numbers of known words."""
    scale, valence = damping(lengths), words.valence[rows]
    negative, positive = has_markers(words, marker_signs)[:, rows]
    verdict = (odds + lexicon_score(valence)) * scale + MARKER_ODDS[0] * negative + MARKER_ODDS[1] * positive
    return np.stack([verdict, valence[:, 0] * scale, valence[:, 1] * scale, negative, positive]).T
