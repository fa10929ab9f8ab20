"""The network's input: a post's vector and the fast model's scores, centred and scaled."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sentimill.pipeline.bundle import Bundle
from sentimill.pipeline.store import Array

VECTOR_LENGTH = 3.8  # the typical length of a centred vector
SCORE_SPREAD = 0.5  # far above one dimension's, so that a few labels lean on the scores first
SCORE_LIMIT = 4  # in standard deviations
SHORTCUT = 0.5  # of the fast model's log-odds: the network starts from there, and γA pulls it back there
CONTRASTS = {2: np.array([[-0.5, 0.5]]), 3: np.array([[-0.5, 0, 0.5], [0, 1, 0]])}  # from the log-odds to each class


@dataclass(frozen=True)
class Scaling(Bundle):
    vector_mean: Array
    vector_spread: Array
    score_mean: Array
    score_spread: Array

    @classmethod
    def of(cls, vectors: Array, scores: Array | None = None) -> Self:
        vectors = vectors.astype(np.float64)
        scores = np.empty((len(vectors), 0)) if scores is None else scores
        spread = np.sqrt(vectors.var(axis=0).sum())
        return cls(vectors.mean(axis=0), np.maximum(spread, 1e-3), scores.mean(axis=0), scores.std(axis=0).clip(0.25))

    def centred_on(self, vectors: Array) -> Self:
        """For another corpus. Its own mean takes out much of what sets two domains apart."""
        return replace(self, vector_mean=vectors.mean(axis=0, dtype=np.float64))

    def features(self, vectors: Array, scores: Array | None = None) -> Array:
        """Without `scores` their columns are zero: pre-training learns from the vectors alone."""
        features = np.zeros((len(vectors), len(self.vector_mean) + len(self.score_mean)), np.float32)
        features[:, : vectors.shape[1]] = (vectors - self.vector_mean) * (VECTOR_LENGTH / self.vector_spread)
        if scores is not None and len(self.score_mean):
            standard = (scores - self.score_mean) / self.score_spread
            features[:, vectors.shape[1] :] = SCORE_SPREAD * standard.clip(-SCORE_LIMIT, SCORE_LIMIT)
        return features

    def shortcut(self, classes: int) -> tuple[Array, Array]:
        """Weights and a bias that turn features back into a share of the fast model's log-odds."""
        odds, contrasts = slice(1 - classes, None), SHORTCUT * CONTRASTS[classes]
        weights = np.zeros((len(self.vector_mean) + len(self.score_mean), classes), np.float32)
        weights[odds] = contrasts * self.score_spread[odds, None] / SCORE_SPREAD
        return weights, (self.score_mean[odds] @ contrasts).astype(np.float32)


def scores(evidence: Array, probabilities: Array) -> Array:
    """What the network is told of the fast model: the evidence that its head saw, then the head's log-odds."""
    logs = np.log(np.maximum(probabilities, 1e-9))
    odds = [logs[:, -1] - logs[:, 0]]
    if logs.shape[1] == 3:
        odds.append(logs[:, 1] - (logs[:, 0] + logs[:, 2]) / 2)
    return np.column_stack([evidence, *odds])
