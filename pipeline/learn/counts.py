"""All that a learner knows is counts. They are integers, so the order in which they are summed cannot matter."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from sentimill.pipeline import store
from sentimill.pipeline.learn import bayes
from sentimill.pipeline.learn.lanes import Course, Examples, held_out, within_seed_share
from sentimill.pipeline.machine import pick
from sentimill.pipeline.seeds.classes import NONE
from sentimill.pipeline.store import Array

BLOCK = 16_384  # posts whose features are made at once, so that they stay in the processor's cache


@dataclass(frozen=True)
class Counts:
    features: tuple[Array, ...]  # for each view: [feature, lane, class]
    posts: Array  # [view, lane, class]

    @classmethod
    def zeros(cls, course: Course) -> Self:
        shape = (len(course.lanes), len(course.classes))
        features = tuple(np.zeros((view.size, *shape), course.count_type) for view in course.views)
        return cls(features, np.zeros((len(course.views), *shape), np.int64))

    def __add__(self, other: Self) -> Self:
        features = tuple(ours + theirs for ours, theirs in zip(self.features, other.features, strict=True))
        return type(self)(features, self.posts + other.posts)

    def teach(self, view: int, matrix: bayes.Matrix, classes: Array) -> None:
        """Count posts under their class in each lane, [post, lane]."""
        bayes.count(matrix, np.ascontiguousarray(classes, np.int8), self.features[view])
        self.posts[view] += class_totals(classes, self.posts.shape[2])

    def only(self, lane: int, views: int) -> Self:
        """One lane's counts, in its first `views`."""
        return type(self)(tuple(view[:, [lane]] for view in self.features[:views]), self.posts[:views, [lane]])

    def save(self, url: str) -> None:
        store.write_arrays(url, {"posts": self.posts} | {f"view{n}": view for n, view in enumerate(self.features)})

    @classmethod
    def load(cls, url: str) -> Self:
        posts, *features = store.read_arrays(url).values()
        return cls(tuple(features), posts)


def class_totals(classes: Array, kinds: int) -> Array:
    """[lane, class] from [post, lane], where -1 is no class."""
    by_lane = np.ascontiguousarray(classes.T)
    return np.array([[np.count_nonzero(lane == kind) for kind in range(kinds)] for lane in by_lane])


def class_numbers(course: Course, sentiment: Array) -> Array:
    """Each sentiment's place among the course's classes, or -1."""
    numbers = np.full(max(*course.classes, int(sentiment.max(initial=0))) + 2, NONE, np.int8)
    numbers[list(course.classes)] = np.arange(len(course.classes))
    return numbers[sentiment]


def blocks(rows: Array) -> Iterator[Array]:
    return (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))


def count_labelled(course: Course, partitions: Iterable[Examples], role: int) -> Counts:
    """The seeds, or the given labels, that each lane may train on."""
    counts = Counts.zeros(course)
    for examples in partitions:
        for rows in blocks(np.flatnonzero(examples.role == role)):
            draw = examples.draw[rows]
            trains = ~held_out(course, examples.role[rows], draw) & within_seed_share(course, draw)
            rows, trains = rows[anywhere := trains.any(axis=1)], trains[anywhere]
            classes = pick(trains, class_numbers(course, examples.sentiment[rows])[:, None], np.int8(NONE))
            for view, matrix in enumerate(examples.matrices(rows, [view.name for view in course.views])):
                counts.teach(view, matrix, classes)
    return counts
