"""The part that each post plays in a run: seed, given label, pool, or none. Cleaning step 9 happens here."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from sentimill.pipeline.bundle import Bundle
from sentimill.pipeline.learn.counts import blocks
from sentimill.pipeline.learn.lanes import ECHO, GIVEN, IDLE, POOL, SEED, Examples
from sentimill.pipeline.machine import pick
from sentimill.pipeline.seeds import weak
from sentimill.pipeline.seeds.classes import CLASSES, NONE
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.settings import PostSettings, SeedSettings
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.vocabulary import Vocabulary
from sentimill.pipeline.words import KEPT, Words

SOURCES = ("given", "seed", "model")
FROM_GIVEN, FROM_SEED, FROM_MODEL = range(len(SOURCES))


@dataclass(frozen=True)
class Roles(Bundle):
    role: Array
    sentiment: Array  # given or seeded, also for a copy or repeat that does not train
    source: Array  # an index into SOURCES where `sentiment` stands as the label, or -1

    def slice(self, start: int, stop: int) -> Self:
        return type(self)(self.role[start:stop], self.sentiment[start:stop], self.source[start:stop])

    def examples(self, words: Words, vocabulary: Vocabulary) -> Examples:
        lexicon = weak.lexicon_score(words.valence) if vocabulary.covered else None
        return Examples(self.role, self.sentiment, words.draw, partial(vocabulary.matrices, words), lexicon)


@dataclass(frozen=True)
class Census(Bundle):
    seeds: Array  # by sentiment, as is `given`
    given: Array
    lexicon_seeds: Array  # how many of the seeds came from the lexicon
    pool: Array
    agreement: Array  # [markers' sentiment, SentiWordNet's]
    marker_posts: Array  # by marker, as is `marker_seeds`
    marker_seeds: Array
    left: Array  # [after step 8, after step 9] by [posts, words]
    short_words: Array  # by feature: its occurrences in short posts
    bigrams: Array  # by bucket: whether a post that trains has it; empty unless asked for

    def closed(self, vocabulary: Vocabulary) -> Self:
        """Once summed over all parts: the large arrays give way to a third column of `left`, the distinct words."""
        distinct = [np.count_nonzero(vocabulary.frequency > lost) for lost in (0, self.short_words)]
        return replace(self, left=np.column_stack([self.left, distinct]), short_words=np.empty(0), bigrams=np.empty(0))


@dataclass(frozen=True)
class Casting:
    """What decides the roles."""

    posts: PostSettings
    seeds: SeedSettings
    text: TextSettings
    given: Given | None
    list_bigrams: bool
    lexicon_seeds: bool = False


def may_train(words: Words, settings: PostSettings) -> Array:
    return (words.skipped == KEPT) & (~words.retweet | (settings.retweets == "train"))


def assign(part: Part, vocabulary: Vocabulary, casting: Casting) -> tuple[Roles, Census]:
    words, once, signs = part.words(), ~part.repeats(), scanner(casting.text).marker_signs
    lengths = vocabulary.lengths(words)
    long = lengths >= casting.posts.min_words
    usable = may_train(words, casting.posts) & (lengths > 0) & (long | (casting.posts.short == "train"))
    given, teaches, is_post = np.full(len(words), NONE, np.int8), np.zeros(len(words), bool), True
    if casting.given:
        given, teaches, copies = casting.given.of(part)
        # Labels are scarce, so a retweet or short post that has one trains, unless it is skipped altogether.
        teaches &= (words.skipped == KEPT) & (long | (casting.posts.short != "skip"))
        is_post = part.url not in {own.url for own in casting.given.file_parts}
        usable &= ~copies & is_post

    marked = weak.candidates(words, signs)
    seed = weak.seed_sentiments(words, marked, casting.seeds)
    if casting.lexicon_seeds:
        seed = np.maximum(seed, weak.lexicon_seeds(words))
    seeded = usable & (seed >= 0) & (casting.given is None or casting.seeds.beside_given)
    pooled = usable & ~seeded
    role = _first_that_holds({ECHO: pooled & ~once, GIVEN: teaches & once, SEED: seeded & once, POOL: pooled}, IDLE)
    # The lexicon's seeds are good enough to train on, but too often wrong to stand as labels.
    source = _first_that_holds({FROM_GIVEN: given >= 0, FROM_SEED: seeded & (marked >= 0)}, NONE)
    roles = Roles(role, pick(seeded, seed, given), source)

    counted = np.flatnonzero(usable & once & (marked >= 0))
    scanned = (words.skipped == KEPT) & is_post
    return roles, Census(
        seeds=np.bincount(seed[role == SEED], minlength=len(CLASSES)),
        given=np.bincount(given[role == GIVEN], minlength=len(CLASSES)),
        lexicon_seeds=np.array(np.count_nonzero((role == SEED) & (marked < 0))),
        pool=np.array(np.count_nonzero(role == POOL)),
        agreement=np.bincount(3 * marked[counted] + weak.senti_sentiment(words)[counted], minlength=9).reshape(3, 3),
        marker_posts=weak.posts_by_marker(words, scanned & once, len(signs)),
        marker_seeds=weak.posts_by_marker(words, role == SEED, len(signs)),
        left=np.array([[left.sum(), (lengths * left).sum()] for left in (scanned & (lengths > 0), scanned & long)]),
        short_words=_occurrences(words, np.flatnonzero(may_train(words, casting.posts) & once & ~long), vocabulary),
        bigrams=occupied_bigrams(words, np.flatnonzero(role), vocabulary)
        if casting.list_bigrams
        else np.empty(0, bool),
    )


def _first_that_holds(cases: dict[int, Array], otherwise: int) -> Array:
    chosen: Any = np.int8(otherwise)
    for value, holds in reversed(cases.items()):
        chosen = pick(holds, np.int8(value), chosen)
    return chosen


def _occurrences(words: Words, rows: Array, vocabulary: Vocabulary) -> Array:
    return np.bincount(vocabulary.matrices(words, rows, ["unigram"])[0].features, minlength=len(vocabulary.frequency))


def occupied_bigrams(words: Words, rows: Array, vocabulary: Vocabulary) -> Array:
    occupied = np.zeros(vocabulary.bigram_buckets, bool)
    for block in blocks(rows):
        occupied[vocabulary.matrices(words, block, ["bigram"])[0].features] = True
    return occupied
