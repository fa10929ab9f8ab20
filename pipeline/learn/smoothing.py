"""From counts to weights: the only step at which the sources of labels are weighed against each other."""

from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple, Self

import numpy as np

from sentimill.pipeline import store
from sentimill.pipeline.learn import bayes
from sentimill.pipeline.learn.counts import Counts
from sentimill.pipeline.learn.lanes import Course, View
from sentimill.pipeline.machine import fixed, kernel
from sentimill.pipeline.seeds.classes import NEUTRAL
from sentimill.pipeline.store import Array


class Opinion(NamedTuple):
    """How the counts of one source become weights."""

    pseudo_count: float
    faint: float  # taken off each class's lead, since faint weights are mostly a matter of topic and style
    weight: float


# Beside a lexicon, labelled posts need only say what is plain. Without one they are all there is.
GUIDED, UNGUIDED, TAUGHT = Opinion(3.5, 0.3, 1.0), Opinion(1.0, 0.1, 1.0), Opinion(2.0, 0.1, 0.6)
LABELLED_WORTH = 2.0  # of a labelled post beside one from the pool
LEXICON_TILT = 0.25  # in log pseudo-counts, for each point of valence


@dataclass(frozen=True)
class Weights:
    features: tuple[Array, ...]  # for each view: [feature, lane, class - 1]
    priors: Array  # [view, lane, class - 1]

    def save(self, url: str) -> None:
        store.write_arrays(url, {"priors": self.priors} | {f"view{n}": view for n, view in enumerate(self.features)})

    @classmethod
    def load(cls, url: str) -> Self:
        # Copied, because NumPy's large pages serve scattered reads faster than a mapped file's small ones.
        priors, *features = map(np.array, store.read_arrays(url).values())
        return cls(tuple(features), priors)


def smooth(course: Course, seeds: Counts | None, given: Counts | None, taught: Counts | None) -> Weights:
    """`taught` holds the pool posts that the lanes labelled themselves. A source with no posts may be None."""
    labelled = [source for source in (seeds, given) if source is not None]
    sources = labelled if taught is None else [*labelled, taught]
    if course.settings.smoothing == "add-one":
        views = zip(course.views, reduce(add, labelled).features, strict=True)
        features = tuple(
            bayes.add_one(seen, view.buckets, more=taught.features[index] if taught else None)
            for index, (view, seen) in enumerate(views)
        )
    else:
        views = zip(course.views, reduce(add, labelled).features, strict=True)
        features = tuple(
            _toward_corpus(course, view, seen, taught.features[index] if taught else None)
            for index, (view, seen) in enumerate(views)
        )
    priors = bayes.log_priors(np.sum([source.posts for source in sources], axis=0))
    return Weights(features, priors if course.settings.priors == "data" else np.zeros_like(priors))


def _toward_corpus(course: Course, view: View, labelled: Array, taught: Array | None) -> Array:
    """The labelled posts give one opinion, and they and the pool together a second, so the pool cannot drown them."""
    weights, none = np.zeros((*labelled.shape[:2], labelled.shape[2] - 1)), fixed(np.zeros(len(labelled)))
    valence = none if view.valence is None else fixed(view.valence)
    tilts = LEXICON_TILT * (np.array(course.classes) - NEUTRAL)
    first = UNGUIDED if course.views[0].valence is None else GUIDED
    own, even, room = fixed(labelled), _evening(labelled), np.empty((2, labelled.shape[2]))
    _add_opinion(own, even, own, 0 * even, valence, tilts, *first, room, weights)
    if taught is not None:
        pool = fixed(taught)
        _add_opinion(own, LABELLED_WORTH * even, pool, _evening(pool), none, tilts, *TAUGHT, room, weights)
    return weights


def _evening(counts: Array) -> Array:
    """[lane, class]: what scales each class down to the smallest, so that a word seen in neither is no evidence."""
    totals = bayes.totals(counts)
    return np.divide(totals.min(axis=1, keepdims=True), totals, np.zeros(totals.shape), where=totals > 0)


@kernel
def _add_opinion(
    counts: Array,
    scales: Array,
    more: Array,
    more_scales: Array,
    valence: Array,
    tilts: Array,
    pseudo_count: float,
    faint: float,
    weight: float,
    room: Array,
    weights: Array,
) -> None:
    features, lanes, kinds = counts.shape
    seen, logs = room[0], room[1]
    negligible = pseudo_count * np.expm1(faint * kinds / (kinds - 1))  # most bigrams end here, without a logarithm
    for feature in range(features):
        for lane in range(lanes):
            most = 0.0
            for kind in range(kinds):
                seen[kind] = counts[feature, lane, kind] * scales[lane, kind]
                seen[kind] += more[feature, lane, kind] * more_scales[lane, kind]
                most = max(most, seen[kind])
            if most <= negligible and not valence[feature]:
                continue
            mean = 0.0
            for kind in range(kinds):
                prior = pseudo_count * np.exp(tilts[kind] * valence[feature]) if valence[feature] else pseudo_count
                logs[kind] = np.log(seen[kind] + prior)
                mean += logs[kind] / kinds
            for kind in range(kinds):
                lead = logs[kind] - mean
                logs[kind] = np.sign(lead) * max(abs(lead) - faint, 0.0)
                if kind:
                    weights[feature, lane, kind - 1] += weight * (logs[kind] - logs[0])
