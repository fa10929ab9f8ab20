"""Seeds: labels that a post's own markers give it, or, where markers are scarce, the lexicon."""

import numpy as np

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


def marker_pairs(words: Words) -> tuple[Array, Array]:
    """(post, marker) for each marker that a post holds, once however often it stands there."""
    starts = words.marker_starts
    posts = np.repeat(np.arange(len(words)), starts[1:] - starts[:-1])
    pairs = np.sort(posts << 16 | words.markers[starts[0] : starts[-1]])
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return pairs >> 16, pairs & 0xFFFF


def marker_counts(words: Words, signs: Array) -> Array:
    """[post, (negative, positive)]: how many different markers of each kind."""
    posts, markers = marker_pairs(words)
    return np.bincount(2 * posts + (signs[markers] > 0), minlength=2 * len(words)).reshape(-1, 2)


def candidates(words: Words, signs: Array) -> Array:
    """The sentiment of posts with markers of one kind only."""
    negative, positive = (marker_counts(words, signs) > 0).T
    return np.where(negative == positive, NONE, np.where(positive, POSITIVE, NEGATIVE)).astype(np.int8)


def senti_sentiment(words: Words) -> Array:
    return (NEUTRAL + np.sign(words.senti)).astype(np.int8)


def seed_sentiments(words: Words, marked: Array, settings: SeedSettings) -> Array:
    """Each post's seed label from its markers, or NONE. `marked` is from `candidates`."""
    return np.where(marked == senti_sentiment(words), marked, np.int8(NONE)) if settings.agreement else marked


def lexicon_seeds(words: Words) -> Array:
    """The sentiment of posts that lean and have no marker, or NONE."""
    leans = leaning(lexicon_score(words.valence))
    return np.where((leans != NEUTRAL) & (np.diff(words.marker_starts) == 0), leans, np.int8(NONE))
