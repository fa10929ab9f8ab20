"""The tuned path gives what the slow reference gives."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from text_reference import Reference, hash_words, porter

from sentimill.pipeline.text import tables
from sentimill.pipeline.text.funnel import STAGES
from sentimill.pipeline.text.scan import Scanner
from sentimill.pipeline.text.settings import Tables, TextSettings
from sentimill.pipeline.text.special import SPECIAL_COLUMNS

DEFAULT = TextSettings()
PAPER = TextSettings(
    negation_scope=0, keep_marks=False, drop_stop_words=True, emoji_markers=False, tables=Tables(emoticons="paper")
)
STEPS = "expand_slang", "drop_links", "negation", "drop_punctuation", "drop_non_ascii", "drop_stop_words", "stem"
RECIPES = {
    "default": DEFAULT,
    "paper": replace(PAPER, special=True),
    "no steps": TextSettings(**dict.fromkeys(STEPS, False)),
    "links and symbols kept": TextSettings(drop_links=False, keep_symbols=True, drop_stop_words=True, special=True),
    "punctuation kept": replace(PAPER, drop_punctuation=False, tables=Tables(lexicon="vader")),
    "any alphabet": TextSettings(drop_non_ascii=False, negation_scope=0, expand_slang=False),
}
PIECES = [
    *"not no never don't DON’T isnt so very the but bad good work working happy lol idk gr8 he'll can't wait".split(),
    *"fed up problem goood looove ponies café ÉTÉ привет İ 日本 こん नमस्ते e\u0301 ×".split(),
    *"2018 7 8 3 x D p c T s a http https www t.co com".split(),
    *":) :-) :D :( :/ <3 &lt;3 </3 8) (: xD ^_^ :'( >:[ T_T &amp; &gt; http:// https://t.co/Ab1 bit.ly/ @bob".split(),
    *"😀 😭 ❤ 🔥 🤦 ♀ 🇬 🇧 😮 💨 🏽 \ufe0f \u200d \u20e3 … “ ’ —".split(),
    *"!?.,:;()[{<>#@&_-/'%=*",
    *[" "] * 30,
    *("\n", "\t", "\0", "\xa0", "\x7f", " " * 60, "abcdefghijklmno", "z" * 31),
]
TWEETS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
SENTENCES = st.lists(st.sampled_from(PIECES[:30]), max_size=12).map(" ".join)


@cache
def both(recipe):
    return Scanner(RECIPES[recipe]), Reference(RECIPES[recipe])


def assert_equal(recipe, texts):
    scanner, reference = both(recipe)
    found, posts = scanner.scan(pa.array(texts, pa.string())), [reference.scan(text) for text in texts]
    words = hash_words([word for post in posts for word in post.stages[-1]])
    starts = np.cumsum([0] + [len(post.stages[-1]) for post in posts])
    for at, (text, post) in enumerate(zip(texts, posts, strict=True)):
        own = found.words[found.word_starts[at] : found.word_starts[at + 1]].tolist()
        assert own == words[starts[at] : starts[at + 1]].tolist(), (text, [*map(found.names.get, own)], post.stages[-1])
        markers = found.markers[found.marker_starts[at] : found.marker_starts[at + 1]]
        assert [scanner.marker_names[marker] for marker in markers] == post.markers, text
        scores = [found.senti[at], *found.valence[at]]
        assert max(map(abs, np.subtract(scores, [post.senti, *post.valence]))) < 1e-3, (text, scores, post)
        if post.special is not None:
            names = [*tables.TAGS, *SPECIAL_COLUMNS[len(tables.TAGS) :]]
            assert found.special[at].tolist() == [post.special[name] for name in names], text
    for stage in range(len(STAGES)):
        left = [post.stages[stage] for post in posts]
        assert (found.funnel.posts[stage], found.funnel.words[stage]) == (sum(map(bool, left)), sum(map(len, left)))
        distinct = len({word for words in left for word in words})
        assert found.funnel.distinct[stage] == pytest.approx(distinct, rel=0.05, abs=3), STAGES[stage]


@pytest.mark.parametrize("recipe", RECIPES)
@settings(max_examples=60)
@given(st.lists(TWEETS | SENTENCES | st.text(max_size=40) | st.none(), max_size=8))
def test_on_made_up_posts(recipe, texts):
    assert_equal(recipe, texts)


@pytest.mark.slow
@pytest.mark.parametrize(("recipe", "corpus"), [("default", "timelines"), ("paper", "sentiment140")])
def test_on_50000_real_tweets(real_data, recipe, corpus):
    texts = pq.read_table(real_data / "corpora" / f"{corpus}.parquet", columns=["text"])["text"]
    for rows in np.linspace(0, len(texts) - 1, 25_000, dtype=int).reshape(25, -1):
        assert_equal(recipe, texts[rows[0] : rows[-1] + 1].take(rows - rows[0]).to_pylist())


def test_stems_equal_nltks_porter():
    words = tables.read(Tables(), "sentiwordnet")[0][::4]
    scanner = Scanner(TextSettings(expand_slang=False, negation=False, drop_punctuation=False))
    expected = hash_words([porter(word) if len(word) > 2 else word for word in words])
    assert scanner.scan(pa.array(words)).words.tolist() == expected.tolist()
