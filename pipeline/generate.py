"""Invented posts whose sentiment is known: the demo's corpus, and the tests'.

A post mixes filler with three kinds of telling words. *Plain* words ("happy") are in any lexicon. *Slang* is made up,
so only learning can find its sentiment. *Topics* ("#harborline") are praised in some months and cursed in others.
"""

import itertools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline.seeds.classes import CLASSES
from sentimill.pipeline.store import Array

FIRST_MONTH = "2024-01"
FIRST_ID = 1_740_000_000_000_000_001  # Past 2**53, like real ids, so that a detour through floats shows.

_GOOD = "good great happy lovely wonderful excellent beautiful nice superb amazing brilliant delightful"
_BAD = "bad terrible sad awful horrible miserable ugly nasty dreadful unhappy lousy painful"
_FILLER = """
    bus train ticket station street bridge office desk laptop phone screen window door kitchen table coffee sandwich
    pizza soup bread garden river city town airport hotel room queue meeting email calendar morning afternoon evening
    monday tuesday friday weekend april album radio movie episode chapter newspaper camera photo jacket shoe bicycle
    truck parcel letter shop stadium library museum campus neighbor cousin teacher driver
"""
_NEWS = "agenda schedule update notice listing bulletin timetable memo reminder forecast briefing announcement"
_OPENERS = ("the", "my", "this", "our", "that", "a", "so the", "and the", "at the", "about my")
_NEGATIONS = ("not", "not so", "never", "isn't")
_SLANG = ("z sn gl fl bl vr skr pl kw dr", "im ub orp azz eeb oof unk elv", "o ix ok um")
_TOPICS = (
    "north river metro harbor city union lake east maple summit west canal castle market garden tower",
    "line park cup vote fair mall gate hall league bridge expo radio ferry bank school arena",
)
_SAD_MARKERS = (":(", ":-(", ":(", ":/", "😢", "😡", "😞")
_GLAD_MARKERS = (":)", ":-)", ":D", ";)", "😊", "😍", "😀")
_TURN = np.pi / 9  # How far a topic's sentiment turns in a month: from praise to blame takes nine.


def generate(
    size: int = 20_000,
    *,
    months: int = 12,
    drift: float = 1.0,
    skew: float = 0.75,
    positive: float = 0.55,
    neutral: float = 0.15,
    markers: float = 0.25,
    retweets: float = 0.05,
    seed: int = 0,
) -> pa.Table:
    """Posts in time order, with the columns `id`, `created_at`, `text`, `place` and `truth` (the planted class).

    `drift` is how fast topics change sides (0: never). `markers` is the share of posts with an emoticon or emoji, and
    `skew` the share of those that are positive. `positive` is the positive share of the posts that are not neutral; it
    swings from month to month and is higher in some places. `neutral` and `retweets` are shares of all posts.
    """
    rng = np.random.default_rng(seed)
    month = np.arange(size) * months // max(size, 1)
    place = rng.integers(3, size=size)
    odds = positive / (1 - positive) * np.exp(_mood(month) + 0.3 * (place - 1))
    sign = np.where(rng.random(size) < odds / (1 + odds), 1, -1) * (rng.random(size) >= neutral)

    filler = _FILLER.split()
    # Small corpora get a small vocabulary, so that its words survive a rare-word cut.
    vocabulary = int(np.clip(size // 200, 12, 128))
    parts = [
        _numbered(rng, "@user", rng.random(size) < 0.2),
        _pick(rng, _OPENERS, np.ones(size, bool)),
        *(_pick(rng, filler, np.ones(size, bool)) for _ in range(2)),
        _topic(rng, sign, month * drift * _TURN, vocabulary, 0.9),
        *_plain(rng, sign),
        _slang(rng, sign, vocabulary, 0.6),
        _pick(rng, _NEWS.split(), rng.random(size) < np.where(sign == 0, 0.7, 0.04)),
        *(_pick(rng, filler, rng.random(size) < rate) for rate in (1, 1, 0.5, 0.3)),
        _slang(rng, sign, vocabulary, 0.4),
        _topic(rng, sign, month * drift * _TURN, vocabulary, 0.6),
        _numbered(rng, "https://example.org/", rng.random(size) < np.where(sign == 0, 0.5, 0.1)),
        _marker(rng, sign, markers, skew),
    ]
    text = pc.binary_join_element_wise(*parts, " ", null_handling="skip")

    # A retweet copies a slightly earlier post, and so has that post's sentiment.
    retweet = (rng.random(size) < retweets) & (np.arange(size) > 0)
    origin = np.where(retweet, np.maximum(np.arange(size) - rng.integers(1, 20, size), 0), np.arange(size))
    prefix = pc.binary_join_element_wise(_numbered(rng, "RT @user", retweet), ":", "")
    return pa.table(
        {
            "id": pa.array(FIRST_ID + 7 * np.arange(size)).cast(pa.string()),
            "created_at": _times(rng, month),
            "text": pc.binary_join_element_wise(prefix, text.take(origin), " ", null_handling="skip"),
            "place": _take(("coast", "hills", "valley"), place),
            "truth": _take(CLASSES, sign[origin] + 1),
        }
    )


def _mood(month: Array) -> Array:
    """A season and one bad month a year, in log-odds, so that shares over time have a story to tell."""
    return 0.4 * np.sin(month * np.pi / 6) - 0.9 * (month % 12 == 7) + 0.075


def _times(rng: np.random.Generator, month: Array) -> pa.Array:
    first = np.datetime64(FIRST_MONTH) + month.astype("timedelta64[M]")
    start, end = first.astype("datetime64[s]"), (first + np.timedelta64(1, "M")).astype("datetime64[s]")
    seconds = np.sort(rng.integers(start.astype(np.int64), end.astype(np.int64)))
    return pa.array(seconds * 1_000_000, pa.timestamp("us", "UTC"))


def _plain(rng: np.random.Generator, sign: Array) -> tuple[pa.Array, pa.Array]:
    """A word that lexicons know, and sometimes a negation before it."""
    present = rng.random(len(sign)) < np.where(sign == 0, 0.08, 0.5)
    negated = present & (rng.random(len(sign)) < 0.1)
    glad = _glad(rng, sign, 0.9) ^ negated
    return _pick(rng, _NEGATIONS, negated), _either(rng, _BAD.split(), _GOOD.split(), glad, present)


def _slang(rng: np.random.Generator, sign: Array, vocabulary: int, rate: float) -> pa.Array:
    words = _compounds(_SLANG, 2 * vocabulary)
    present = rng.random(len(sign)) < np.where(sign == 0, rate / 6, rate)
    return _either(rng, words[::2], words[1::2], _glad(rng, sign, 0.85), present)


def _topic(rng: np.random.Generator, sign: Array, turned: Array, vocabulary: int, rate: float) -> pa.Array:
    """Topics stand on a wheel that turns with the months: glad posts draw from its top, sad ones from its bottom."""
    angle = turned + np.pi * (sign < 0) + rng.vonmises(0, 1.5 * np.abs(sign))
    topic = np.floor(angle / (2 * np.pi) * vocabulary).astype(np.int64) % vocabulary
    present = rng.random(len(sign)) < np.where(sign == 0, rate / 3, rate)
    return _take([f"#{word}" for word in _compounds(_TOPICS, vocabulary)], topic, present)


def _marker(rng: np.random.Generator, sign: Array, markers: float, skew: float) -> pa.Array:
    shares = np.maximum(np.bincount(sign + 1, minlength=3), 1) / max(len(sign), 1)
    rates = markers * np.array([0.98 * (1 - skew), 0.02, 0.98 * skew]) / shares
    present = rng.random(len(sign)) < rates[sign + 1]
    # Some markers mislead, as many of one kind as of the other, so that the skew stays as asked.
    misleading = 0.04 * min(skew, 1 - skew) / np.where(sign > 0, max(skew, 1e-9), max(1 - skew, 1e-9))
    return _either(rng, _SAD_MARKERS, _GLAD_MARKERS, _glad(rng, sign, 1 - misleading), present)


def _glad(rng: np.random.Generator, sign: Array, fidelity: float | Array) -> Array:
    """Whether a word is on the positive side: true to the post with this probability, a coin's toss if neutral."""
    return rng.random(len(sign)) < 0.5 + sign * (fidelity - 0.5)


def _compounds(pieces: Sequence[str], count: int) -> list[str]:
    """The same words for every seed, so that a model from one corpus applies to another."""
    words = ["".join(parts) for parts in itertools.product(*(piece.split() for piece in pieces))]
    return [words[index * 37 % len(words)] for index in range(count)]


def _either(rng: np.random.Generator, sad: Sequence[str], glad: Sequence[str], side: Array, present: Array) -> pa.Array:
    return pc.if_else(side, _pick(rng, glad, present), _pick(rng, sad, present))


def _pick(rng: np.random.Generator, words: Sequence[str], present: Array) -> pa.Array:
    """Earlier words are commoner."""
    return _take(words, (len(words) * rng.random(len(present)) ** 1.4).astype(np.int64), present)


def _numbered(rng: np.random.Generator, stem: str, present: Array) -> pa.Array:
    return _pick(rng, [f"{stem}{number}" for number in range(100, 1000)], present)


def _take(words: Sequence[str], index: Array, present: Array | None = None) -> pa.Array:
    return pa.array(words, pa.string()).take(pa.array(index, mask=None if present is None else ~present))
