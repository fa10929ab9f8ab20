from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from sentimill.pipeline.hashing import find
from sentimill.pipeline.months import NO_TIME, month_name, month_numbers
from sentimill.pipeline.settings import FeatureSettings, PostSettings
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.vocabulary import Vocabulary, WordCounts
from sentimill.pipeline.words import other_language, scan_texts

NO_LEXICON = np.empty(0, np.uint32), np.empty(0)
WORDS = ["cat", "dog", "fish", "bird", "frog", "wolf"]


def rows_of(matrix):
    return [matrix.features[start:stop].tolist() for start, stop in pairwise(matrix.starts)]


def numbered(rows):
    """The same for any two lists of rows that differ only in what their items are called."""
    first = {}
    return [[first.setdefault(item, len(first)) for item in row] for row in rows]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=6), min_size=1, max_size=8), st.integers(1, 4))
def test_rare_words_go_before_bigrams_are_made(posts, least):
    words, _ = scan_texts([" ".join(post) for post in posts], scanner(TextSettings()), PostSettings())
    seen = WordCounts.of([(words, np.ones(len(posts), bool))])
    vocabulary = Vocabulary.build(seen, NO_LEXICON, FeatureSettings(min_count=least))
    unigrams, bigrams = vocabulary.matrices(words, np.arange(len(posts)), ["unigram", "bigram"])

    counts = Counter(word for post in posts for word in post)
    kept = [[word for word in post if counts[word] >= least] for post in posts]
    assert vocabulary.lengths(words).tolist() == [len(post) for post in kept]
    assert numbered(rows_of(unigrams)) == numbered(kept)
    assert numbered(rows_of(bigrams)) == numbered([list(pairwise(post)) for post in kept])


@given(st.sets(st.integers(0, 2**64 - 1)), st.lists(st.integers(0, 2**64 - 1)))
def test_find_gives_each_keys_place(table, others):
    table = sorted(table)
    keys = [*others, *table[::2]]
    places = find(np.array(table, np.uint64), np.array(keys, np.uint64))
    assert places.tolist() == [table.index(key) if key in table else -1 for key in keys]


@given(st.lists(st.none() | st.datetimes(), max_size=4))
def test_months_follow_the_calendar(times):
    times = [time and time.replace(year=1900 + time.year % 200, day=min(time.day, 28)) for time in times]
    stamps = np.array([np.datetime64(time, "us").astype(np.int64) if time else NO_TIME for time in times], np.int64)
    expected = [time.strftime("%Y-%m") if time else "unknown" for time in times]
    assert [month_name(month) for month in month_numbers(stamps)] == expected


def test_only_real_other_languages_are_other():
    codes = pa.chunked_array([[None, "und", "qme", "zxx", "en", "en-GB", "EN_us", "es", "fr-CA"]])
    assert other_language(codes, ("en",)).tolist() == [False] * 7 + [True, True]
    assert other_language(codes, ("fr", "es")).tolist() == [False] * 4 + [True] * 3 + [False] * 2
    assert not other_language(codes, ()).any()
