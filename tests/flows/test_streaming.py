import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from sentimill.flows import InputError, annotate, evaluate, export, monthly, predict, sample, stream
from sentimill.flows.windows import Stream
from sentimill.pipeline import hashing
from sentimill.pipeline.generate import generate
from sentimill.pipeline.months import month_name
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.words import scan_texts

FLIP = {"negative": "positive", "positive": "negative", "neutral": "neutral"}
# The paper's recipe, with a cut and markers that suit a few thousand posts.
SMALL = {"features": {"min_count": 3, "unigram_buckets": 4096}, "text.emoji_markers": True, "seeds.agreement": False}
PAPER = {"config": "paper", "settings": SMALL}
SLOW = pytest.mark.slow  # with given labels, each month searches for its head's settings
RECIPES = pytest.mark.parametrize("recipe", [{}, PAPER], ids=["default", "paper"])


@pytest.fixture(scope="module")
def frame():
    frame = generate(2_400, months=4).to_pandas()
    return frame.assign(month=frame.created_at.dt.strftime("%Y-%m"))


def save(frame, folder):
    folder.mkdir(exist_ok=True)
    for month, posts in frame.groupby("month"):
        posts.drop(columns="month").to_parquet(folder / f"{month}.parquet")
    return folder


def rows(run, *months):
    labels = run.labels()
    return labels[labels.month.isin(months) if months else slice(None)].sort_values("id").reset_index(drop=True)


def by_month(run):
    return {row["month"]: row for row in run.report["stream"]["months"]}


@pytest.fixture(scope="module")
def streamed(frame, client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stream")
    return stream(save(frame, folder / "in"), folder / "run", history=2, client=client)


def test_the_folder_is_a_run_with_the_last_model(streamed, frame, client, tmp_path):
    assert sorted(streamed.labels().id) == sorted(frame.id)
    last = frame[frame.month == "2024-04"]
    again = predict(streamed, last[["id", "created_at", "text"]], tmp_path / "again", client=client)
    np.testing.assert_array_equal(rows(again).p_positive, rows(streamed, "2024-04").p_positive)
    export(streamed, tmp_path / "all.csv")
    assert len(pd.read_csv(tmp_path / "all.csv")) == len(frame)
    last[["text", "truth"]].rename(columns={"truth": "label"}).to_csv(tmp_path / "gold.csv", index=False)
    assert evaluate(streamed, [tmp_path / "gold.csv"])
    assert [row["tested"] for row in by_month(streamed).values()] == [None, "2024-01", "2024-02", "2024-03"]
    assert "Month by month" in Path(streamed.url, "report.html").read_text("utf-8")


def test_a_seed_is_tested_without_its_marker(streamed):
    assert 0.6 < streamed.report["stream"]["on_seeds"]["balanced_accuracy"] < 0.95


@RECIPES
def test_a_month_is_labelled_as_annotate_would_label_its_window(recipe, frame, client, tmp_path):
    months = stream(frame.drop(columns="month"), tmp_path / "stream", history=2, client=client, **recipe)
    window = frame[frame.month.isin(["2024-02", "2024-03"])].drop(columns="month")
    alone = annotate(window, tmp_path / "alone", client=client, **recipe)
    assert (rows(alone).source == "model").any()
    pd.testing.assert_frame_equal(rows(months, "2024-03"), rows(alone, "2024-03"))


@pytest.mark.parametrize("labels", ["none", *(pytest.param(way, marks=SLOW) for way in ("column", "file", "ids"))])
def test_a_later_month_changes_nothing_earlier(labels, frame, client, tmp_path):
    def run(name, posts):
        posts = posts.assign(label=posts.truth.where((posts.index % 9 == 0) & (posts.truth != "neutral")))
        marked = posts.dropna(subset="label")
        given = {
            "none": {},
            "column": {"label_column": "label"},
            "file": {"labels": marked[["id", "text", "label"]]},
            "ids": {"labels": marked[["id", "label"]]},
        }[labels]
        options = {"history": "all", "client": client, "settings": {"features.min_count": 3}}
        return stream(posts.drop(columns="month"), tmp_path / name, **options, **given)

    before = frame[frame.month <= "2024-03"]
    after, late = before.copy(), before.month == "2024-03"
    # Copies of earlier posts lift their rare words over the cut, and bring labels that contradict theirs.
    after.loc[late, "text"] = np.resize(before.text[~late].to_numpy()[1:], late.sum())
    after.loc[late, "truth"] = after.truth[late].map(FLIP)
    one, other = run("one", before), run("other", after)
    pd.testing.assert_frame_equal(rows(one, "2024-01", "2024-02"), rows(other, "2024-01", "2024-02"))
    assert not rows(one, "2024-03").p_positive.equals(rows(other, "2024-03").p_positive)
    assert (rows(one, "2024-01").source == "given").any() == (labels != "none")


def test_new_months_do_only_their_work_and_equal_a_run_from_scratch(streamed, frame, client, tmp_path, monkeypatch):
    inputs = save(frame[frame.month < "2024-04"], tmp_path / "in")
    stream(inputs, tmp_path / "run", history=2, client=client)
    save(frame[frame.month == "2024-04"], inputs)
    fitted, fit = [], Stream.fit
    monkeypatch.setattr(Stream, "fit", lambda *call: fitted.append(month_name(call[2])) or fit(*call))
    grown = stream(inputs, tmp_path / "run", history=2, client=client)
    assert fitted == ["2024-04"]
    pd.testing.assert_frame_equal(rows(grown), rows(streamed))
    assert grown.report | {"inputs": None} == streamed.report | {"inputs": None}
    assert len(list((tmp_path / "run/.work").rglob("model.json"))) == 1


def test_large_windows_give_the_same_on_the_whole_cluster(streamed, frame, client, tmp_path, monkeypatch):
    monkeypatch.setattr(monthly, "MOST_POSTS_IN_A_TASK", 1_000)
    spread = stream(frame.drop(columns="month"), tmp_path / "run", history=2, client=client)
    pd.testing.assert_frame_equal(rows(spread), rows(streamed))
    assert spread.report["stream"] == streamed.report["stream"]


def test_gaps_one_sided_months_and_posts_without_a_time(frame, client, tmp_path):
    happy = frame[frame.month == "2024-01"].head(40).assign(text="what a lovely sunny morning walk today :)")

    def moved(posts, name, day):
        return posts.assign(id=name + posts.id, created_at=pd.Timestamp(day, tz="UTC"))

    undated = frame[frame.month == "2024-03"].assign(created_at=pd.NaT)
    pieces = [moved(happy, "a", "2023-12-05"), frame[frame.month == "2024-01"], moved(happy, "b", "2024-03-05")]
    posts = pd.concat([*pieces, frame[frame.month == "2024-04"]]).drop(columns="month")
    undated = undated.drop(columns="month").astype(posts.dtypes.drop("created_at")).assign(created_at=None)
    options = {"history": "none", "method": "co-training", "client": client, **PAPER}
    run = stream(pd.concat([posts, undated]), tmp_path / "run", **options)
    months = by_month(run)
    assert [row["model"] for row in months.values()] == [None, "2024-01", None, "2024-01", "2024-04"]
    assert [row["tested"] for row in months.values()] == [None, None, None, "2024-01", "2024-01"]
    assert months["2024-02"]["posts"] == 0
    early = rows(run, "2023-12")
    assert (set(early.skipped), set(early.source), early.prediction.count()) == ({"no_model"}, {"seed"}, 0)
    assert rows(run, "unknown").prediction.count() > 100
    assert all(word in " ".join(run.report["warnings"]) for word in ("2023-12", "2024-03", "no time"))
    dated = stream(posts, tmp_path / "dated", **options)
    pd.testing.assert_frame_equal(rows(run, *months), rows(dated))


@SLOW
@pytest.mark.parametrize("through", ["column", "file"])
def test_holdout_labels_never_train(through, frame, client, tmp_path):
    posts = frame[(frame.month <= "2024-02") & (frame.truth != "neutral")].drop(columns="month").drop_duplicates("text")

    def run(name, posts):
        file = posts[["text", "truth"]].rename(columns={"truth": "label"})
        given = {"label_column": "truth"} if through == "column" else {"labels": file}
        return stream(posts, tmp_path / name, history="all", evaluation="holdout", client=client, **given)

    plain = run("plain", posts)
    card = plain.model.card
    words, _ = scan_texts(posts.text, scanner(card.text), card.posts)
    tests = hashing.uniform(words.draw, 0, hashing.TEST_SHARE) < 0.3
    flipped = run("flipped", posts.assign(truth=posts.truth.where(~tests, posts.truth.map(FLIP))))
    np.testing.assert_array_equal(rows(plain).p_positive, rows(flipped).p_positive)
    right, wrong = (one.report["stream"]["on_given"] for one in (plain, flipped))
    assert right["accuracy"] == pytest.approx(1 - wrong["accuracy"])
    assert np.sum(right["confusion"]) == (tests & (posts.created_at.dt.month == 2)).sum()


@SLOW
def test_a_class_that_comes_late_leaves_one_schema(frame, client, tmp_path):
    posts = frame[frame.month <= "2024-03"]
    # January has one label, February two classes, and March three.
    label = posts.truth.where((posts.month == "2024-03") | ((posts.month == "2024-02") & (posts.truth != "neutral")))
    label[(posts.truth == "positive").idxmax()] = "positive"
    posts = posts.assign(label=label).drop(columns="month")
    run = stream(posts, tmp_path / "run", history=1, label_column="label", client=client)
    assert len({pq.read_schema(file) for file in (tmp_path / "run/labels").rglob("*.parquet")}) == 1
    assert run.labels().groupby("month").p_neutral.max().gt(0).tolist() == [False, False, True]
    assert all(row["model"] == month for month, row in by_month(run).items())


@SLOW
def test_labels_of_other_texts_teach_every_month(frame, client, tmp_path):
    outside = generate(300, seed=5).to_pandas()[["text", "truth"]].rename(columns={"truth": "label"})
    posts = frame[frame.month <= "2024-02"].drop(columns="month")
    run = stream(posts, tmp_path / "run", history="none", labels=outside, client=client)
    assert run.labels().groupby("month").p_neutral.max().gt(0.5).all()
    assert "every month" in run.report["warnings"][0]


@SLOW
def test_a_sample_corrects_a_streams_shares_and_rows_for_later_posts_wait(streamed, frame, client, tmp_path):
    sample(streamed, to=tmp_path / "sample.csv", n=200)
    drawn = pd.read_csv(tmp_path / "sample.csv", dtype=str)
    drawn["label"] = drawn.id.str.lstrip("'").map(frame.set_index("id").truth)
    drawn.to_csv(tmp_path / "labelled.csv", index=False)
    options = {"history": 2, "labels": tmp_path / "labelled.csv", "client": client}
    early = rows(run := stream(save(frame[frame.month < "2024-03"], tmp_path / "in"), tmp_path / "run", **options))
    assert any("name no post" in warning for warning in run.report["warnings"])
    whole = stream(save(frame, tmp_path / "in"), tmp_path / "run", **options)
    pd.testing.assert_frame_equal(rows(whole, "2024-01", "2024-02"), early)
    shares = whole.report["shares"]
    assert (shares["overall"]["basis"], shares["stratified"]) == ("corrected", True)
    assert np.sum(whole.report["given"]["score"]["confusion"]) > 190


def test_a_window_beats_all_history_under_drift(client, tmp_path):
    posts = generate(12_000, months=8, drift=2).to_pandas()

    def accuracy(history):
        run = stream(posts, tmp_path / str(history), history=history, rounds=0, keep="truth", client=client)
        late = run.labels().query("month > '2024-04' and truth != 'neutral'")
        return (late.prediction == late.truth).mean(), run.report["stream"]["on_seeds"]["balanced_accuracy"]

    assert np.all(np.subtract(accuracy(2), accuracy("all")) > 0.01)


@pytest.mark.slow
@RECIPES
def test_special_counts_serve_as_a_view(recipe, frame, client, tmp_path):
    posts = frame[frame.month <= "2024-02"].drop(columns="month")
    recipe = recipe | {"settings": recipe.get("settings", {}) | {"learning.second_view": "special"}}
    months = stream(posts, tmp_path / "stream", method="co-training", client=client, **recipe)
    whole = annotate(posts, tmp_path / "whole", method="co-training", client=client, **recipe)
    pd.testing.assert_frame_equal(rows(months, "2024-02"), rows(whole, "2024-02"))
    again = rows(predict(whole, posts, tmp_path / "again", client=client))
    pd.testing.assert_frame_equal(again[["p_positive", "vote_special"]], rows(whole)[["p_positive", "vote_special"]])
    assert again.vote_special.count()


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"created_at": None}, "No post has a time"), ({"text": "just another plain day at the office"}, "both classes")],
)
def test_a_corpus_that_cannot_stream_is_refused(change, cause, frame, client, tmp_path):
    with pytest.raises(InputError, match=cause):
        stream(frame.head(50).assign(**change).drop(columns="month"), tmp_path / "run", client=client)


def test_the_command(command, frame, tmp_path):
    inputs = save(frame[frame.month == "2024-01"], tmp_path / "in")
    for history in ("0", "soon", "-2"):
        status, _, error = command("stream", inputs, "--out", tmp_path / "run", "--history", history)
        assert (status, "history" in error) == (2, True)
    assert command("stream", inputs, "--out", tmp_path / "run", "--history", "2", "--rounds", "1")[0] == 0
    assert json.loads((tmp_path / "run/manifest.json").read_text())["settings"]["stream"]["history"] == 2
