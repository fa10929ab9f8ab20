"""The learning curves of Gupta et al.: one corpus in one encoder's space, and the fits behind a point."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from sentimill.pipeline.bundle import Bundle
from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.neighbours import Neighbours, find_neighbours
from sentimill.pipeline.transfer.network import Network
from sentimill.pipeline.transfer.recipe import Candidate, Problem

TRAIN, DEVELOPMENT, TEST = range(3)
SUPERVISED, MANIFOLD, PRETRAINED, BOTH = "supervised", "manifold", "pre-trained", "both"
SOURCE, SENTENCES, REVIEWS = "source", "sentences", "reviews"


@dataclass(frozen=True)
class Embedded(Bundle):
    features: Array
    targets: Array  # 0 negative, 1 positive
    part: Array
    outside: Array  # the pre-training corpus's features; none for that corpus itself

    def most_labels(self) -> int:
        return 2 * int(np.bincount(self.targets[self.part == TRAIN], minlength=2).min())

    def draw(self, labels: int, seed: int) -> Array:
        """Training rows, half of each class. A seed's smaller draws are part of its larger ones."""
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(self.part == TRAIN))
        return np.concatenate([rows[self.targets[rows] == target][: labels // 2] for target in (0, 1)])

    def problem(self, rows: Array, k: int) -> Problem:
        """Neighbours come from the rest of the training part and the outside corpus, never from the test part."""
        rest = np.setdiff1d(np.flatnonzero(self.part == TRAIN), rows)
        found = find_neighbours(self.features[rows], np.concatenate([self.features[rest], self.outside]), k)
        used, places = np.unique(found.rows, return_inverse=True)
        neighbours = np.zeros((len(self.targets), found.rows.shape[1]), np.int64)
        neighbours[rows] = places.reshape(found.rows.shape)
        return Problem(self.features, self.targets, 2, Neighbours(found.pool[used], neighbours))

    def accuracy(self, network: Network) -> float:
        test = self.part == TEST
        return float(np.mean(network.probabilities(self.features[test]).argmax(axis=1) == self.targets[test]))


@dataclass(frozen=True)
class Tuned:
    """The best settings on the source's development part, for one number of labels."""

    supervised: Candidate
    manifold: Candidate


@dataclass(frozen=True)
class Curves:
    labels: list[int]
    accuracy: dict[str, Array]  # [labels, draw], by method
    ceiling: Array  # [draw]: supervised, on the whole training part
    all_labels: int
    untouched: float | None  # the pre-trained network, before any label of this corpus
    overlap: Array  # [draw]: with the source; empty for the source itself

    def gain(self, method: str, points: slice) -> Array:
        """[draw]: over supervised training on the same labels, averaged over some numbers of labels."""
        return (self.accuracy[method] - self.accuracy[SUPERVISED])[points].mean(axis=0)


def point(url: str, k: int, starts: Mapping[int, Network], order: tuple[int, int, Tuned]) -> dict[str, float]:
    """Each method's test accuracy on one draw. `url` is that of a saved `Embedded`."""
    (labels, seed, tuned), corpus = order, Embedded.load(url)
    rows = corpus.draw(labels, seed)
    cold = corpus.problem(rows, k)
    ways = {SUPERVISED: (cold, tuned.supervised), MANIFOLD: (cold, tuned.manifold)}
    if starts:
        warm = replace(cold, starts=dict(starts))
        ways |= {PRETRAINED: (warm, tuned.supervised), BOTH: (warm, tuned.manifold)}
    return {name: corpus.accuracy(problem.fit(rows, candidate, seed)) for name, (problem, candidate) in ways.items()}


def ceiling(url: str, candidate: Candidate, seed: int) -> float:
    corpus = Embedded.load(url)
    rows = np.flatnonzero(corpus.part == TRAIN)
    return corpus.accuracy(corpus.problem(rows, 0).fit(rows, candidate, seed))
