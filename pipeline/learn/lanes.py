"""What the learning loop is asked to do. Methods, thresholds and folds are all lanes of the one loop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from sentimill.pipeline import hashing
from sentimill.pipeline.learn.bayes import Matrix
from sentimill.pipeline.settings import LearningSettings, Method
from sentimill.pipeline.store import Array

# A post's role. An echo repeats a pool post: it joins when that post does, but is not counted again.
IDLE, POOL, ECHO, SEED, GIVEN = range(5)


@dataclass(frozen=True)
class Lane:
    """One learner. Lanes share the passes over the posts and nothing else."""

    method: Method
    threshold: float
    rounds: int
    held: tuple[float, float] = (0.0, 0.0)  # labelled posts whose draw lies in this range test it and never train it
    held_role: int = SEED
    seed_share: float = 1.0  # of the seeds and given labels that are not held out
    pool_share: float = 1.0


@dataclass(frozen=True)
class View:
    name: str
    size: int  # features that have a row of counts
    buckets: int  # features that the hash could give
    valence: Array | None = field(default=None, repr=False)  # what the lexicon says of each feature


@dataclass(frozen=True)
class Course:
    """Lanes that run side by side, and what they have in common."""

    lanes: tuple[Lane, ...]
    views: tuple[View, ...]  # unigrams, then the second view if any lane uses one
    classes: tuple[int, ...]  # sentiments, in order
    settings: LearningSettings
    count_type: str = "int64"

    def each(self, name: str) -> Array:
        """A field of every lane."""
        return np.array([getattr(lane, name) for lane in self.lanes])

    @property
    def co_training(self) -> Array:
        return self.each("method") == "co-training"

    @property
    def view_weights(self) -> Array:
        """[view, lane]: how much each view counts in a lane's verdict."""
        weights = np.ones((len(self.views), len(self.lanes)))
        for index, view in enumerate(self.views[1:], 1):
            weights[index, ~self.co_training] = self.settings.bigram_weight if view.name == "bigram" else 0
        return weights


@dataclass(frozen=True)
class Examples:
    """Posts as the loop sees them. Features are made on demand, for the rows that a round needs."""

    role: Array
    sentiment: Array  # of seeds and given labels
    draw: Array  # a hash that copies of a text share
    matrices: Callable[[Array, Sequence[str]], list[Matrix]]  # (rows, names of views)
    lexicon: Array | None = None  # each post's score, unless the lexicon does not know the language


def view_names(methods: Sequence[str], settings: LearningSettings) -> tuple[str, ...]:
    if "co-training" in methods:
        return ("unigram", settings.second_view)
    return ("unigram", "bigram") if settings.bigram_weight and settings.second_view == "bigram" else ("unigram",)


def lane_for(method: Method, settings: LearningSettings) -> Lane:
    """The lane that the settings ask for, with nothing held out."""
    own = method == "co-training" and settings.co_training_rounds is not None
    return Lane(method, settings.threshold, (settings.co_training_rounds or 0) if own else settings.rounds)


def held_out(course: Course, role: Array, draw: Array) -> Array:
    """[post, lane]: whether the post tests the lane."""
    fold = hashing.uniform(draw, course.settings.random_seed, hashing.FOLD)[:, None]
    low, high = course.each("held").T
    return (role[:, None] == course.each("held_role")) & (fold >= low) & (fold < high)


def within_seed_share(course: Course, draw: Array) -> Array:
    """[post, lane]: whether the labelled post is in the lane's share."""
    return hashing.uniform(draw, course.settings.random_seed, hashing.SEED_SHARE)[:, None] < course.each("seed_share")
