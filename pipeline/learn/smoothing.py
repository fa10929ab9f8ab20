"""From counts to weights: the only step at which the sources of labels are weighed against each other."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np

from sentimill.pipeline import store
from sentimill.pipeline.learn import bayes
from sentimill.pipeline.learn.counts import Counts
from sentimill.pipeline.learn.lanes import Course, View
from sentimill.pipeline.seeds.classes import NEUTRAL
from sentimill.pipeline.store import Array

STRENGTH = 10.0  # how many sightings of a word the pull toward its overall frequency is worth
LEXICON_TILT = 0.5  # log-odds for each point of valence


@dataclass(frozen=True)
class Weights:
    features: tuple[Array, ...]  # for each view: [feature, lane, class - 1]
    priors: Array  # [view, lane, class - 1]

    def save(self, url: str) -> None:
        store.write_arrays(url, {"priors": self.priors} | {f"view{n}": view for n, view in enumerate(self.features)})

    @classmethod
    def load(cls, url: str) -> Self:
        priors, *features = store.read_arrays(url).values()
        return cls(tuple(features), priors)


def smooth(course: Course, seeds: Counts | None, given: Counts | None, taught: Counts | None) -> Weights:
    """`taught` holds the pool posts that the lanes labelled themselves. A source with no posts may be None."""
    counts = reduce(add, (source for source in (seeds, given, taught) if source is not None))
    views = zip(course.views, counts.features, strict=True)
    if course.settings.smoothing == "add-one":
        features = tuple(bayes.add_one(seen, view.buckets) for view, seen in views)
    else:
        features = tuple(_toward_corpus(course, view, seen) for view, seen in views)
    priors = bayes.log_priors(counts.posts)
    return Weights(features, priors if course.settings.priors == "data" else np.zeros_like(priors))


def _toward_corpus(course: Course, view: View, counts: Array) -> Array:
    totals = counts.sum(axis=0) + 1.0
    balanced = counts * (totals.min(axis=1, keepdims=True) / totals)
    tilt = 0 if view.valence is None else view.valence[:, None, None] * (np.array(course.classes) - NEUTRAL)
    logs = np.log(balanced + STRENGTH * np.exp(LEXICON_TILT / 2 * tilt))
    return np.ascontiguousarray(logs[..., 1:] - logs[..., :1])
