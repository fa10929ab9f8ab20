"""The default recipe, end to end."""

import numpy as np
import pandas as pd
import pytest

from sentimill.flows import annotate
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.generate import generate


def recall(run, posts):
    predicted = pd.Series([one.prediction for one in run.predict(posts.text)], posts.index)
    return (predicted == posts.truth).groupby(posts.truth).mean()


def as_labels(posts):
    return posts[["text", "truth"]].rename(columns={"truth": "label"})


def foreign(posts):
    """In a language that the lexicon does not know."""
    return posts.assign(text=posts.text.str.replace(r"(?<![:\w])([a-z]{2,})", r"q\1q", regex=True))


@pytest.fixture(scope="module")
def unmarked():
    return generate(6_000, markers=0, neutral=0, drift=0, retweets=0).to_pandas()


def test_rounds_gain_on_seeds_only(unmarked, client, tmp_path):
    posts = generate(6_000, markers=0.1, drift=0, seed=1).to_pandas()
    first, best = (annotate(posts, tmp_path / str(rounds), rounds=rounds, client=client) for rounds in (0, 5))
    assert recall(best, unmarked).mean() > recall(first, unmarked).mean() + 0.02


def test_a_pool_that_misleads_leaves_the_seeds_only_model(client, tmp_path):
    """In the seeds "zork" is sad, faintly. In the pool it comes with joy."""
    rng = np.random.default_rng(0)

    def posts(size, *ends):
        return [f"the {' '.join(rng.choice(list('bcdfghjklm'), 6))} {end}" for end in ends for _ in range(size)]

    seeds = posts(500, "zork :(", "blip :)") + posts(150, "zork :)", "blip :(")
    frame = pd.DataFrame({"text": seeds + posts(4000, "zork wonderful lovely", "blip awful horrible")})
    run = annotate(frame, tmp_path, client=client)
    scores = [one["choice"] for one in run.report["learning"]["rounds"] if one["method"] == "self-learning"]
    assert scores[1] < scores[0] - 0.2
    assert run.model.card.round == 0
    assert [one.prediction for one in run.predict(["the zork", "the blip"])] == ["negative", "positive"]


def test_a_small_corpus_without_markers_takes_seeds_from_the_lexicon(unmarked, client, tmp_path):
    run = annotate(unmarked[::10], tmp_path, client=client)
    assert recall(run, unmarked).min() > 0.65
    assert set(pd.read_parquet(tmp_path / "labels").source.dropna()) == {"model"}
    with pytest.raises(InputError, match="no seeds"):
        annotate(unmarked[::10], tmp_path, settings={"seeds.lexicon": False}, client=client)


def test_markers_count_in_a_prediction(run):
    sad, plain, glad = (one.p_positive for one in run.predict([f"the bus station{end}" for end in (" :(", "", " :)")]))
    assert sad < 0.3 < plain < 0.7 < glad


def test_neutral_needs_no_labels(posts, posts_file, client, tmp_path):
    run = annotate(posts_file, tmp_path, neutral=True, client=client)
    assert recall(run, posts.to_pandas()).mean() > 0.55
    texts = ["the bus station", "what a wonderful lovely day", "an awful, horrible day"]
    assert [one.prediction for one in run.predict(texts)] == ["neutral", "positive", "negative"]
    with pytest.raises(InputError, match="neutral"):
        annotate(posts_file, tmp_path, neutral=True, config="paper", client=client)


def test_given_labels_alone_teach_another_language_and_their_mix_tilts_nothing(unmarked, client, tmp_path):
    posts = foreign(unmarked)
    labels = pd.concat([posts[posts.truth == "negative"][:120], posts[posts.truth == "positive"][:840]])
    run = annotate(posts, tmp_path, labels=as_labels(labels), client=client)
    recalls = recall(run, posts.drop(labels.index))
    assert recalls.min() > 0.7
    assert abs(run.report["given"]["score"]["balanced_accuracy"] - recalls.mean()) < 0.05


def test_given_labels_overrule_the_lexicon_and_the_markers(posts, client, tmp_path):
    frame = posts.to_pandas().replace({"truth": {"negative": "positive", "positive": "negative"}})
    run = annotate(frame, tmp_path, labels=as_labels(frame[::3]), client=client)
    assert recall(run, frame[1::3])[["negative", "positive"]].min() > 0.6


@pytest.mark.parametrize("beside_given", [True, False])
def test_a_label_does_not_reach_its_own_score_through_a_copy(beside_given, posts, client, tmp_path):
    """Labels are a coin's toss, on texts of words that occur nowhere else, but the pool holds telling copies."""
    rng = np.random.default_rng(0)
    texts = pd.Series([" ".join("".join(word) for word in text) for text in rng.choice(list("bcdgklmpt"), (200, 6, 8))])
    positive = rng.random(200) < 0.5
    labels = pd.DataFrame({"text": texts, "label": np.where(positive, "positive", "negative")})
    copies = [f"@user{n} " + texts + np.where(positive, " :)", " :(") for n in range(8)]
    frame = pd.DataFrame({"text": pd.concat([posts["text"].to_pandas(), *copies], ignore_index=True)})
    run = annotate(frame, tmp_path, labels=labels, settings={"seeds.beside_given": beside_given}, client=client)
    assert run.report["given"]["score"]["balanced_accuracy"] < 0.6


def test_a_fitted_head_depends_on_neither_order_nor_split_size(posts, client, tmp_path):
    frame = posts.to_pandas().query("truth != 'neutral'")
    labels, options = as_labels(frame[::20]), {"neutral": True, "client": client}
    one = annotate(frame, tmp_path / "one", labels=labels, **options)
    small = {"read.split_bytes": 100_000}
    other = annotate(frame[::-1], tmp_path / "other", labels=labels[::-1], settings=small, **options)
    assert one.model.card.class_names == ["negative", "neutral", "positive"]
    assert one.predict(frame.text[:200]) == other.predict(frame.text[:200])


def test_two_labels_are_enough_to_run(posts_file, unmarked, client, tmp_path):
    run = annotate(posts_file, tmp_path, labels=as_labels(unmarked.groupby("truth").head(1)), client=client)
    assert recall(run, unmarked).min() > 0.55
