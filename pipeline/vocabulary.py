"""The rare-word cut (step 8), and the features of the words that survive it.

Words are counted in a fixed number of slots, so memory does not grow with the number of distinct words.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from sentimill.pipeline.learn.bayes import Matrix
from sentimill.pipeline.learn.lanes import View
from sentimill.pipeline.machine import AHEAD, I64, U64, WIDTH, copy, fixed, kernel, part, prefetch
from sentimill.pipeline.seeds.weak import lexicon_covers
from sentimill.pipeline.settings import FeatureSettings
from sentimill.pipeline.store import Array
from sentimill.pipeline.words import Words

SLOT_SHIFT = 10
SLOTS = 2 ** (32 - SLOT_SHIFT)
POSTS_PER_SIGHTING = 50_000  # without `min_count`, a word must be seen once more for each so many posts, up to 10
_USUAL = 24  # words; few posts have more


@dataclass(frozen=True)
class WordCounts:
    """The occupied slots, and how many posts were counted."""

    slots: Array
    counts: Array
    posts: int

    @classmethod
    def of(cls, batches: Iterable[tuple[Words, Array]]) -> Self:
        """Count the words of the posts that each mask picks."""
        counts, posts = np.zeros(SLOTS, np.uint32), 0
        for words, counted in batches:
            _count_words(words.word_starts, words.words, counted, counts)
            posts += int(np.count_nonzero(counted))
        return cls._occupied(counts, posts)

    def __add__(self, other: Self) -> Self:
        counts = np.zeros(SLOTS, np.int64)
        counts[self.slots] = self.counts
        counts[other.slots] += other.counts
        return self._occupied(counts, self.posts + other.posts)

    @classmethod
    def _occupied(cls, counts: Array, posts: int) -> Self:
        slots = np.flatnonzero(counts > 0).astype(np.int32)
        return cls(slots, counts[slots], posts)


@dataclass(frozen=True)
class Vocabulary:
    slots: Array  # those that survive the cut
    features: Array  # each one's feature: its hash bucket, renumbered with the commonest first
    frequency: Array  # by feature, as is `valence`
    valence: Array
    unigram_buckets: int
    bigram_buckets: int
    # In a small corpus most bigram buckets are empty, so only these get a row of counts; the rest share the last.
    bigrams: Array = field(default_factory=lambda: np.empty(0, np.int32))

    @classmethod
    def build(cls, seen: WordCounts, lexicon: tuple[Array, Array], settings: FeatureSettings) -> Self:
        """`lexicon` holds word hashes and valences. Its words are kept however rare they are."""
        least = settings.min_count or min(1 + seen.posts // POSTS_PER_SIGHTING, 10)
        known = (lexicon[0] >> SLOT_SHIFT).astype(np.int32)
        kept = (seen.counts >= least) | np.isin(seen.slots, known, kind="table")
        slots = np.sort(np.concatenate([seen.slots[kept], known]))
        slots = slots[np.diff(slots, prepend=-1) > 0]
        buckets = np.cumsum(np.diff(slots.astype(np.int64) * settings.unigram_buckets // SLOTS, prepend=-1) > 0) - 1
        counted = buckets[np.searchsorted(slots, seen.slots[kept])]
        frequency = np.bincount(counted, seen.counts[kept], minlength=buckets.max(initial=0) + 1).astype(np.int64)
        order = np.argsort(-frequency, kind="stable")
        features = np.argsort(order).astype(np.int32)[buckets]
        valence = np.zeros(len(order))
        valence[features[np.searchsorted(slots, known)]] = lexicon[1]
        return cls(slots, features, frequency[order], valence, settings.unigram_buckets, settings.bigram_buckets)

    def with_bigrams(self, occupied: Array) -> Self:
        return replace(self, bigrams=np.flatnonzero(occupied).astype(np.int32))

    @cached_property
    def index(self) -> Array:
        """Each slot's feature, or -1."""
        index = np.full(SLOTS, -1, np.int32)
        index[self.slots] = self.features
        return index

    @cached_property
    def _bigram_index(self) -> Array:
        index = np.full(self.bigram_buckets, len(self.bigrams), np.int32)
        index[self.bigrams] = np.arange(len(self.bigrams))
        return index

    @cached_property
    def covered(self) -> bool:
        """Whether the lexicon knows the corpus's language."""
        return lexicon_covers(self.frequency, self.valence)

    def view(self, name: str) -> View:
        if name == "unigram":
            return View(name, len(self.frequency), self.unigram_buckets, self.valence if self.covered else None)
        if name == "bigram":
            return View(name, len(self.bigrams) + 1 if len(self.bigrams) else self.bigram_buckets, self.bigram_buckets)
        from sentimill.pipeline.text.special import SPECIAL_COLUMNS

        return View(name, len(SPECIAL_COLUMNS), len(SPECIAL_COLUMNS))

    def feature_of(self, hashes: Array) -> Array:
        return self.index[hashes >> SLOT_SHIFT]

    def lengths(self, words: Words) -> Array:
        """How many words each post has left."""
        lengths = np.empty(len(words), np.int32)
        _lengths(words.word_starts, words.words, self.index, lengths)
        return lengths

    def matrices(self, words: Words, rows: Array, names: Sequence[str]) -> list[Matrix]:
        """The named views of some posts."""
        most, starts = _most_words(words.word_starts, rows), np.zeros(len(rows) + 1, np.int64)
        features, hashes = np.empty(most, np.int32), np.empty(most + _USUAL, np.uint32)
        _gather(words.word_starts, words.words, rows, starts, hashes)
        _keep_known(starts, hashes, self.index, features, np.empty(most + 1, np.uint32))
        views = {"unigram": Matrix(starts, features[: starts[-1]])}
        if "bigram" in names:
            starts, features = hash_bigrams(starts, hashes, self.bigram_buckets)
            views["bigram"] = Matrix(starts, self._bigram_index.take(features) if len(self.bigrams) else features)
        if "special" in names:
            posts, kinds = np.nonzero(special := words.special[rows])
            starts = np.searchsorted(posts, np.arange(len(rows) + 1))
            views["special"] = Matrix(starts, kinds.astype(np.int32), special[posts, kinds].astype(np.int32))
        return [views[name] for name in names]

    def arrays(self) -> dict[str, Array]:
        buckets = np.array([self.unigram_buckets, self.bigram_buckets])
        tables = ("slots", "features", "frequency", "valence", "bigrams")
        return {"buckets": buckets} | {name: getattr(self, name) for name in tables}

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> Self:
        tables = {name: np.array(array) for name, array in arrays.items()}
        unigram_buckets, bigram_buckets = tables.pop("buckets").tolist()
        return cls(unigram_buckets=unigram_buckets, bigram_buckets=bigram_buckets, **tables)


def hash_bigrams(starts: Array, hashes: Array, buckets: int) -> tuple[Array, Array]:
    """Where each post's pairs of neighbouring words start, and their buckets."""
    bounds, features = np.zeros(len(starts), np.int64), np.empty(starts[-1] - starts[0], np.int32)
    _bigrams(fixed(starts), fixed(hashes), buckets, bounds, features)
    return bounds, features[: bounds[-1]]


@part
def _slot(words: Array, at: int, table: Array) -> np.uint64:
    """A word's slot. The table is too large for the processor's cache, so a later word's is asked for now."""
    prefetch(table, U64(words[min(U64(at) + U64(AHEAD), U64(len(words) - 1))] >> SLOT_SHIFT))
    return U64(words[at] >> SLOT_SHIFT)


@kernel
def _count_words(starts: Array, words: Array, counted: Array, counts: Array) -> None:
    for post in range(len(counted)):
        if counted[post]:
            for at in range(U64(starts[post]), U64(starts[post + 1])):
                counts[_slot(words, at, counts)] += 1


@kernel
def _lengths(starts: Array, words: Array, index: Array, lengths: Array) -> None:
    for post in range(len(lengths)):
        kept = 0
        for at in range(U64(starts[post]), U64(starts[post + 1])):
            kept += index[_slot(words, at, index)] >= 0
        lengths[post] = kept


@kernel
def _most_words(starts: Array, rows: Array) -> int:
    most = 0
    for row in range(len(rows)):
        most += starts[U64(rows[row] + 1)] - starts[U64(rows[row])]
    return most


@kernel
def _gather(starts: Array, words: Array, rows: Array, bounds: Array, hashes: Array) -> None:
    """The rows' words, end to end. A loop over one post's words would guess its end wrong, so most get none."""
    size = 0
    for row in range(len(rows)):
        prefetch(words, U64(starts[U64(rows[min(row + 8, len(rows) - 1)])]))
        first, last = I64(starts[U64(rows[row])]), I64(starts[U64(rows[row] + 1)])
        if last - first <= _USUAL <= len(words) - first:
            for at in range(0, _USUAL, WIDTH // 4):
                copy(words, first + at, hashes, size + at)
        else:
            for at in range(last - first):
                hashes[U64(size + at)] = words[U64(first + at)]
        bounds[row + 1] = size = size + last - first


@kernel
def _keep_known(bounds: Array, hashes: Array, index: Array, features: Array, before: Array) -> None:
    """Close up `hashes` and `bounds` over the words that were cut. `before` is room for a count at each word."""
    kept = U64(0)
    for at in range(U64(bounds[-1])):
        # Written first and kept or not afterwards: a branch here would often be guessed wrong.
        feature = index[_slot(hashes, at, index)]
        features[kept], hashes[kept], before[at] = feature, hashes[at], kept
        kept += U64(feature >= 0)
    before[bounds[-1]] = kept
    for row in range(len(bounds)):
        bounds[row] = before[U64(bounds[row])]


@kernel
def _bigrams(starts: Array, hashes: Array, buckets: int, bounds: Array, features: Array) -> None:
    pairs = U64(0)
    for post in range(len(starts) - 1):
        for at in range(U64(starts[post] + 1), U64(starts[post + 1])):
            pair = U64(hashes[at - U64(1)]) << U64(32) | U64(hashes[at])
            mixed = ((pair ^ (pair >> U64(29))) * U64(0x9E3779B97F4A7C15)) >> U64(32)
            features[pairs] = (mixed * U64(buckets)) >> U64(32)
            pairs += U64(1)
        bounds[post + 1] = pairs
