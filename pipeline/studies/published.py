"""The figures of Iosifidis and Ntoutsi, "Large Scale Sentiment Learning with Limited Labels", KDD 2017.

They come from 228 million tweets of 2015, so they show what to expect in shape, not in value.
"""

from collections.abc import Sequence

from sentimill.pipeline.studies.trace import CO, SELF

PAPER = "Iosifidis and Ntoutsi, “Large Scale Sentiment Learning with Limited Labels”, KDD 2017"
CLAIMS = {
    1: "Adding predictions costs about 2 points, most of it in round 1",
    2: "Co-training labels more posts, with better class balance",
    3: "Co-training wins with few seeds, self-learning from about 40% of them",
    4: "Unigrams with bigrams beat unigrams with SpecialF",
    5: "History helps, and a 3-month window is within 2 points of it",
    6: "Self-learning amplifies the majority class",
    7: "Retweets lower accuracy and balance the classes",
    8: "Batch is more accurate than stream, and stream is much cheaper",
    9: "Without history co-training wins; with a window or a long history self-learning does",
    10: "Holdout and prequential evaluation agree",
}

DISTINCT_WORDS = (269_000_000, 1_170_000)  # before and after cleaning
# Emoticons' class, by SentiWordNet's: negative, neutral, positive.
AGREEMENT = {"negative": (316_662, 157_322, 1_032_536), "positive": (840_787, 807_887, 2_211_091)}

# Each row is the seeds alone, then these thresholds. All but the ratios are in percent.
THRESHOLDS = (0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0)
ACCURACY = {
    SELF: (93.07, 91.30, 91.11, 90.93, 90.75, 90.55, 90.31, 90.03, 93.38),
    CO: (93.07, 90.65, 90.76, 90.81, 90.82, 90.78, 90.69, 90.50, 93.16),
}
BIGRAM_ACCURACY = (88.52, 90.71, 90.66, 90.57, 90.51, 90.41, 90.28, 90.02, 89.03)
POSITIVE_SHARE = {
    SELF: (87.47, 88.46, 88.49, 88.59, 88.78, 89.06, 89.49, 90.21, 99.86),
    CO: (87.47, 76.64, 78.26, 79.90, 81.52, 83.04, 85.06, 87.43, 99.60),
}
UNLABELLED = {
    SELF: (None, 1.13, 1.97, 3.02, 4.34, 6.03, 8.36, 12.10, 99.71),
    CO: (None, 0.66, 1.25, 2.04, 3.17, 4.65, 6.93, 11.02, 99.44),
}
ACCURACY_WITH_RETWEETS = {
    SELF: (92.92, 87.09, 86.73, 86.42, 86.09, 85.75, 85.31, 84.71, 92.79),
    CO: (92.92, 87.24, 87.09, 86.91, 86.68, 86.39, 86.04, 85.43, 91.25),
}
POSITIVES_PER_NEGATIVE = {SELF: (7, 8, 8, 8, 8, 8, 9, 9, 741), CO: (7, 4, 4, 4, 4, 5, 6, 7, 248)}
POSITIVES_PER_NEGATIVE_WITH_RETWEETS = {SELF: (3, 2, 2, 2, 2, 2, 2, 2, 2), CO: (3, 2, 3, 2, 2, 2, 2, 2, 14)}


def at(row: Sequence[float | None], thresholds: Sequence[float], unit: float = 0.01) -> list[float | None]:
    """A row's figure for the seeds alone, then for each threshold; None where the paper has none.

    >>> at(POSITIVES_PER_NEGATIVE["co-training"], [0.5, 0.9], unit=1)
    [7, None, 6]
    """
    known = dict(zip(THRESHOLDS, row[1:], strict=True))
    return [None if figure is None else figure * unit for figure in (row[0], *map(known.get, thresholds))]
