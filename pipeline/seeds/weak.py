"""Seeds: labels that a post's own markers give it, or, where markers are scarce, the lexicon."""

import numpy as np

from sentimill.pipeline.machine import U64, fixed, kernel, pick
from sentimill.pipeline.seeds.classes import NEGATIVE, NEUTRAL, NONE, POSITIVE
from sentimill.pipeline.settings import SeedSettings
from sentimill.pipeline.store import Array
from sentimill.pipeline.words import Words

NEGATIVE_WEIGHT = 1.25  # positive words are the commoner in posts of every kind, so each says less
LEANING = 2.5  # the lexicon score from which a post leans one way
FEW_SEEDS = 100  # with fewer in a class, the lexicon adds its own
STRONG, COVERAGE = 2.0, 0.006  # words of such valence are 1-4% of English text, and 0.25% of Spanish


def lexicon_score(valence: Array) -> Array:
    """From the sums [post, (positive, negative)]. It serves as log-odds of positive."""
    return valence[:, 0] - np.float32(NEGATIVE_WEIGHT) * valence[:, 1]


def leaning(score: Array) -> Array:
    """The sentiment toward which each lexicon score leans."""
    return np.int8(NEUTRAL) + (score >= LEANING) - (score <= -LEANING)


def lexicon_covers(frequency: Array, valence: Array) -> bool:
    """Whether the lexicon knows the language of a corpus, from its vocabulary."""
    return bool(frequency[np.abs(valence) >= STRONG].sum() >= COVERAGE * frequency.sum())


def has_markers(words: Words, signs: Array) -> Array:
    """[(negative, positive), post]: whether the post holds a marker of that kind."""
    found = np.zeros((2, len(words)), bool)
    _note_kinds(words.marker_starts, words.markers, fixed(signs), found)
    return found


def posts_by_marker(words: Words, counted: Array, markers: int) -> Array:
    """How many of the `counted` posts hold each marker."""
    posts = np.zeros(markers, np.int64)
    _count_posts(words.marker_starts, words.markers, counted, np.full(markers, -1), posts)
    return posts


def candidates(words: Words, signs: Array) -> Array:
    """The sentiment of posts with markers of one kind only."""
    negative, positive = has_markers(words, signs)
    return np.array([NONE, NEGATIVE, POSITIVE, NONE], np.int8).take(negative + np.int8(2) * positive)


def senti_sentiment(words: Words) -> Array:
    return (NEUTRAL + np.sign(words.senti)).astype(np.int8)


def seed_sentiments(words: Words, marked: Array, settings: SeedSettings) -> Array:
    """Each post's seed label from its markers, or NONE. `marked` is from `candidates`."""
    return pick(marked == senti_sentiment(words), marked, np.int8(NONE)) if settings.agreement else marked


def lexicon_seeds(words: Words) -> Array:
    """The sentiment of posts that lean and have no marker, or NONE."""
    leans = leaning(lexicon_score(words.valence))
    return pick((leans != NEUTRAL) & (np.diff(words.marker_starts) == 0), leans, np.int8(NONE))


@kernel
def _note_kinds(starts: Array, markers: Array, signs: Array, found: Array) -> None:
    for post in range(found.shape[1]):
        for at in range(U64(starts[post]), U64(starts[post + 1])):
            found[U64(signs[markers[at]] > 0), post] = True


@kernel
def _count_posts(starts: Array, markers: Array, counted: Array, last: Array, posts: Array) -> None:
    for post in range(len(counted)):
        for at in range(U64(starts[post]), U64(starts[post + 1])):
            posts[markers[at]] += counted[post] & (last[markers[at]] != post)
            last[markers[at]] = post
