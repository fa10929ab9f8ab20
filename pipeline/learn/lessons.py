"""The posts with given labels, gathered in one place as the head sees them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sentimill.pipeline import hashing
from sentimill.pipeline.bundle import Bundle
from sentimill.pipeline.learn.choice import FOLDS
from sentimill.pipeline.learn.head import damping, evidence
from sentimill.pipeline.learn.lanes import GIVEN, Course, Examples, held_out
from sentimill.pipeline.learn.rounds import lane_odds, view_odds
from sentimill.pipeline.learn.smoothing import Weights
from sentimill.pipeline.store import Array
from sentimill.pipeline.words import Words

PAIR_VALUE = 0.5  # of the second view's features beside words, which holds their weights back


@dataclass(frozen=True)
class Lessons(Bundle):
    """In the order of their hashes, so that no fit depends on how the input was split."""

    text_hash: Array
    sentiment: Array
    place: Array  # in [0, 1), and shared by copies of a text: it decides the fold
    evidence: Array  # from a lane that never trained on the post
    starts: Array  # the views side by side, in compressed rows
    features: Array
    values: Array

    def __len__(self) -> int:
        return len(self.sentiment)

    @property
    def fold(self) -> Array:
        return (self.place * FOLDS).astype(np.int8)

    def take(self, rows: Array) -> Self:
        lengths = np.diff(self.starts)[rows]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        cells = np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], lengths)
        posts = self.text_hash[rows], self.sentiment[rows], self.place[rows], self.evidence[rows]
        return type(self)(*posts, starts, self.features[cells], self.values[cells])

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        columns = {name: np.concatenate([vars(piece)[name] for piece in pieces]) for name in vars(pieces[0])}
        columns["starts"] = np.cumsum(np.concatenate([[0], *(np.diff(piece.starts) for piece in pieces)]))
        whole = cls(**columns)
        return whole.take(np.lexsort((whole.sentiment, whole.text_hash)))


@dataclass(frozen=True)
class Guesses(Bundle):
    """What the model would have said of each given label's post without that label's fold."""

    text_hash: Array  # sorted
    sentiment: Array
    probabilities: Array  # [post, class]


def lessons(
    course: Course, weights: Weights, examples: Examples, words: Words, marker_signs: Array, share: float
) -> Lessons:
    """A `share` of one partition's given labels. Each must be held out by one of the course's lanes."""
    rows = np.flatnonzero(examples.role == GIVEN)
    rows = rows[hashing.uniform(examples.draw[rows], course.settings.random_seed, hashing.SEED_SHARE) < share]
    draw, matrices = examples.draw[rows], examples.matrices(rows, [view.name for view in course.views])
    lane = held_out(course, examples.role[rows], draw).argmax(axis=1)
    odds = lane_odds(course, weights, view_odds(matrices, weights))[np.arange(len(rows)), lane, 0]
    lengths = np.diff(matrices[0].starts)

    starts, scale = np.sum([matrix.starts for matrix in matrices], axis=0), damping(lengths)
    features, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    free, first, value = starts[:-1], 0, 1.0
    for view, matrix in zip(course.views, matrices, strict=True):
        sizes = np.diff(matrix.starts)
        cells = np.arange(len(matrix.features)) + np.repeat(free - matrix.starts[:-1], sizes)
        features[cells] = matrix.features + first
        values[cells] = np.repeat(scale * value, sizes) * (1 if matrix.values is None else matrix.values)
        free, first, value = free + sizes, first + view.size, PAIR_VALUE
    place = hashing.uniform(draw, course.settings.random_seed, hashing.FOLD)
    facts = evidence(odds, lengths, words, marker_signs, rows)
    return Lessons(words.text_hash[rows], examples.sentiment[rows], place, facts, starts, features, values)


def by_view(course: Course, weights: Array) -> Weights:
    """From weights [feature, class - 1] of the views side by side to those of each view's plain counts."""
    words, *others = np.split(weights[:, None], np.cumsum([view.size for view in course.views])[:-1])
    priors = np.zeros((len(course.views), *words.shape[1:]))
    return Weights((words, *(PAIR_VALUE * view for view in others)), priors)
