import numpy as np
import pyarrow.compute as pc
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from sentimill.pipeline.generate import generate


def test_a_seed_decides_the_posts():
    assert generate(300, seed=1) == generate(300, seed=1)
    assert generate(300, seed=1)["text"] != generate(300, seed=2)["text"]


@pytest.mark.parametrize(("size", "months"), [(0, 12), (1, 1), (400, 12), (400, 165)])
def test_posts_are_distinct_and_fill_the_months_in_order(size, months):
    posts = generate(size, months=months)
    times = posts["created_at"].to_pylist()
    assert len(set(posts["id"].to_pylist())) == size
    assert times == sorted(times)
    assert len({(time.year, time.month) for time in times}) == min(size, months)


@pytest.mark.parametrize("skew", [0.5, 0.9])
def test_markers_are_as_common_and_as_skewed_as_asked(skew):
    texts = generate(10_000, skew=skew, markers=0.3)["text"]
    glad, sad = (
        pc.sum(pc.match_substring_regex(texts, f" ({kind})$")).as_py()
        for kind in (r":-?\)|:D|;\)|😊|😍|😀", r":-?\(|:/|😢|😡|😞")
    )
    assert glad + sad == pytest.approx(3000, rel=0.07)
    assert glad / (glad + sad) == pytest.approx(skew, abs=0.03)


@pytest.mark.parametrize(("drift", "gain"), [(0, (-0.02, 0.01)), (1, (0.05, 1))])
def test_a_window_beats_all_history_only_under_drift(drift, gain):
    posts = generate(6000, drift=drift, neutral=0)
    words = CountVectorizer(token_pattern="[a-z]{2,}").fit_transform(posts["text"].to_pylist())
    truth, month = np.array(posts["truth"].to_pylist()), pc.month(posts["created_at"]).to_numpy()
    window, history = (
        MultinomialNB().fit(words[past], truth[past]).score(words[month == 12], truth[month == 12])
        for past in ((month >= 9) & (month < 12), month < 12)
    )
    assert gain[0] < window - history < gain[1]
