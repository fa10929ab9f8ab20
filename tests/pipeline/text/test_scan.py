"""What each step does, on examples that can be checked by eye, and what must not matter."""

import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from text_reference import hash_words

from sentimill.flows.settings import load_settings
from sentimill.pipeline.text import blocks, scan, tally
from sentimill.pipeline.text.funnel import Funnel
from sentimill.pipeline.text.scan import Scanner, scanner
from sentimill.pipeline.text.settings import InlineTable, Tables, TextSettings
from sentimill.pipeline.text.special import SPECIAL_COLUMNS

DEFAULT, PAPER = TextSettings(), load_settings("paper").text
POSTS = ["I don't like it :(", None, "lol so GOOOOD!!! 😍 http://t.co/a", "", "@bob not bad, café #happy <3", " \n"] * 3


def one(text, settings=DEFAULT):
    return scanner(settings).scan(pa.array([text]))


def words(text, settings=DEFAULT):
    found = one(text, settings)
    return " ".join(found.names[word] for word in found.words.tolist())


def markers(text, settings=DEFAULT):
    return " ".join(scanner(settings).marker_names[marker] for marker in one(text, settings).markers)


def comparable(scanned):
    return {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in vars(scanned).items()}


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("lol", "laugh loud"),
        ("@bob look http://t.co/x1 www.a.org/b pic.twitter.com/Zz", "look"),
        ("don't work", "not_work"),
        ("DON’T work, isnt working, never works", "not_work not_work not_work"),
        ("not bad", "good"),
        ("not so bad", "good"),
        ("not so so bad", "bad"),
        ("no, bad", "bad"),
        ("not awesome", "not_awesom"),
        ("didn't go", "not_go"),
        ("huuungry #Monday 2018!!!", "huungri mondai"),
        ("great:D café ❤", "great caf"),
        ("the ponies are running", "poni run"),
    ],
)
def test_the_papers_cleaning(text, cleaned):
    assert words(text, PAPER) == cleaned


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("Is it over?!!!", "is it over ? !!"),
        ("not a good day at all", "not not_a not_good not_dai at all"),
        ("not now, good", "not not_now good"),
        ("he'll", "he will"),
        ("fish &amp; chips", "fish chip"),
        ("xD :DDD T_T", ""),
        ("lookhttps://t.co/x😀ok", "look ok"),
        ("@ann@mastodon.social @ann.bsky.social ann@work", "ann work"),
        (unicodedata.normalize("NFD", "résumé"), "rsum"),
    ],
)
def test_the_default_cleaning(text, cleaned):
    assert words(text) == cleaned


@pytest.mark.parametrize(
    ("switch", "text", "cleaned"),
    [
        ("expand_slang", "lol", "lol"),
        ("drop_links", "@bob", "bob"),
        ("negation", "not bad", "not bad"),
        ("drop_punctuation", "#sooo 2 ,", "#sooo 2 ,"),
        ("drop_non_ascii", "ПРИВЕТ 🔥 😀 :)", "привет 🔥"),
        ("stem", "running", "running"),
    ],
)
def test_a_step_can_be_switched_off(switch, text, cleaned):
    assert words(text, replace(DEFAULT, **{switch: False})) == cleaned


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("at 7:30, John 3:3 (2018) http://a.b ftp://c.d C:/Users 1.8) (May 8) p<3.5 note:Done https:/…", ""),
        ("cool 8) great:) love you<333 &lt;3 :)))", "8) :) <3 <3 :)"),
        (">:[ :'( =( </3 &lt;/3 ugh :/", ">:[ :'( =( </3 </3 :/"),
        ("❤\ufe0f👍🏽😭😭", "❤ 👍 😭 😭"),
        ("🤦🏻\u200d♀\ufe0f 😮\u200d💨 😮 👨\u200d👩\u200d👧 🇬🇧", "🤦 😮\u200d💨"),
    ],
)
def test_markers_and_their_boundaries(text, found):
    assert markers(text) == found


def test_the_paper_has_only_its_own_markers():
    positive = ":) :-) :D ;) :] :P :3 :o) :c) :>) =] 8) =) :} :^) <3 ^_^ ;> (: (;"
    negative = ":( :-( :c :-c :< :-< >:[ :[ :-[ :{ :'{ :/"
    assert markers(f"{positive} {negative} 😀 =( </3", PAPER) == f"{positive} {negative}"
    assert scanner(PAPER).marker_signs.tolist() == [1] * 20 + [-1] * 12


def test_every_shipped_marker_is_found_and_leaves_no_word():
    names = scanner(DEFAULT).marker_names
    found = scanner(DEFAULT).scan(pa.array(names))
    assert (found.markers.tolist(), len(found.words)) == (list(range(len(names))), 0)


def test_negation_flips_the_sentiwordnet_score():
    good, negated, cancelled = (one(text, PAPER).senti[0] for text in ("good", "not good", "good, not good"))
    assert good > 0 > one("awful", PAPER).senti[0]
    assert (negated, cancelled) == (-good, 0)


SMALL = TextSettings(tables=Tables(lexicon=InlineTable("small", "good\t2\nbad\t-3\ncant wait\t4\nwait\t-1\n!\t1")))


@pytest.mark.parametrize(
    ("text", "positive", "negative"),
    [
        ("good bad :)", 2, 3),
        ("#goooood baaaad gud!!!", 5, 3),
        ("not very very good", 0, 1.4),
        ("not very very very good", 2, 0),
        ("not bad", 0.6, 0),
        ("can't wait good", 6, 0),
        ("bad but good", 2, 1.5),
    ],
)
def test_valence(text, positive, negative):
    assert one(text, SMALL).valence[0].tolist() == pytest.approx([positive, negative])


def test_the_lexicon_in_cleaned_words():
    expected = {"good": 2, "bad": -3, "wait": -1, "!": 1, "not_good": -1.4, "not_bad": 0.6, "not_wait": 0.2}
    hashes, valences = scanner(SMALL).lexicon()
    found = dict(zip(hashes.tolist(), valences.tolist(), strict=True))
    assert [found[word] for word in hash_words(list(expected)).tolist()] == pytest.approx(list(expected.values()))


def test_special_counts():
    counts = one(
        "I LOVE the quick dog sooo #happy #sad #sad @a @b http://c.d 12", replace(DEFAULT, special=True)
    ).special
    assert {name: count for name, count in zip(SPECIAL_COLUMNS, counts[0].tolist(), strict=True) if count} == {
        **{"pronouns": 1, "verbs": 1, "determiners": 1, "adjectives": 4, "nouns": 2, "capitals": 1},
        **{"repeated_letters": 1, "links": 1, "mentions": 2, "positive_hashtags": 1, "negative_hashtags": 2},
    }


def test_the_funnel():
    funnel = scanner(PAPER).scan(pa.array(["lol @a not bad 2 :) the cats cat", "@b", "the", None])).funnel
    assert funnel.posts == (3, 3, 2, 2, 2, 2, 1, 1)
    assert funnel.words == (11, 13, 11, 10, 9, 8, 5, 5)
    assert funnel.distinct == (10, 12, 10, 9, 8, 7, 5, 4)
    assert msgspec.json.decode(msgspec.json.encode(funnel), type=Funnel) == funnel == Funnel() + funnel


def test_distinct_words_are_estimated_within_five_percent():
    funnel = scanner(DEFAULT).scan(pa.array([f"@user{n % 150_000} same" for n in range(200_000)])).funnel
    assert funnel.distinct[:3] == pytest.approx((150_001, 150_001, 1), rel=0.05)


@given(st.integers(0, len(POSTS)), st.integers(1, 100))
def test_batches_blocks_and_history_change_nothing(cut, block_bytes):
    texts = pa.array(POSTS)
    whole = scanner(DEFAULT).scan(texts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        chunked = scanner(DEFAULT).scan(pa.chunked_array([texts[:cut], texts[cut:]]).cast(pa.large_string()))
    first, second = scanner(DEFAULT).scan(texts[:cut]), scanner(DEFAULT).scan(texts[cut:])
    assert comparable(chunked) == comparable(whole)
    assert first.funnel + second.funnel == whole.funnel
    assert [*first.words, *second.words] == [*whole.words]
    assert [*first.text_hash, *second.text_hash] == [*whole.text_hash]


def test_a_cache_that_grows_and_is_emptied_changes_nothing(monkeypatch):
    monkeypatch.setattr(scan, "MOST_TOKENS", 100_000)
    monkeypatch.setattr(tally, "MOST_NAMES", 4)  # fewer than the words that tie
    expected, used = comparable(Scanner(DEFAULT).scan(pa.array(POSTS))), Scanner(DEFAULT)
    sizes = []
    for batch in range(3):
        used.scan(pa.array([f"w{batch}x{n} happy it" for n in range(70_000)] + POSTS[::-1]))
        assert comparable(used.scan(pa.array(POSTS))) == expected
        sizes.append(used._cache.count)
    assert max(sizes) < 100_000


def test_an_interrupted_batch_leaves_no_counts_behind(monkeypatch):
    expected = comparable(scanner(DEFAULT).scan(pa.array(POSTS)))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(tally.Tally, "finish", lambda _: 1 / 0)
        scanner(DEFAULT).scan(pa.array(POSTS))
    assert comparable(scanner(DEFAULT).scan(pa.array(POSTS))) == expected


def test_each_thread_has_its_own_scanner():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(scanner, DEFAULT).result() is not scanner(DEFAULT) is scanner(TextSettings())


def test_hashes_never_change():
    """Saved models hold them."""
    found = one("  Hello \n")
    assert (found.words.tolist(), found.text_hash.tolist()) == ([192943811], [14587625799542273098])
    assert one("Hello").text_hash == found.text_hash != one("hello").text_hash


@pytest.mark.parametrize(
    "unit", ["!", ":)", "a.", "a'", "@a.", "8) ", "not ", "<3", "3", "\u200d", "❤\u200d", "é", "&"]
)
def test_a_long_post_of_one_thing(unit):
    """With two million repeats, a scan that took quadratic time would never end."""
    found = Scanner(PAPER).scan(pa.array(["x" + unit * 2_000_000 + "x", "after"]))
    assert found.funnel.posts[0] == 2


def test_bytes_that_are_not_utf8_stay_within_their_post():
    texts = pa.array([b"good \xf0", b"\x9f\x98\x80 day\xe4", b"\xb8\xad \xff\xc0\x8a end"]).view(pa.string())
    found = scanner(DEFAULT).scan(texts)
    assert [found.names[word] for word in found.words.tolist()] == ["good", "dai", "end"]
    assert not len(found.markers)


def test_a_scan_imports_nothing_heavy():
    one("so that the kernels are compiled")
    script = (
        "import sys, pyarrow as pa; from sentimill.pipeline.text.scan import *;"
        "scanner(TextSettings()).scan(pa.nulls(1, pa.string()));"
        "print([name for name in ('sklearn', 'nltk', 'pandas', 'scipy.linalg') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
