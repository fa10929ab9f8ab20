import json
import shutil
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from sentimill.flows import InputError, annotate, load, predict


def by_id(output):
    return output.labels().sort_values("id", ignore_index=True)


def test_every_post_has_a_row_in_its_month(run, posts):
    labels = run.labels()
    assert sorted(labels.id) == sorted(posts["id"].to_pylist())
    assert (labels.created_at.dt.strftime("%Y-%m") == labels.month).all()
    schemas = {pq.read_schema(f"{run.url}/{name}") for name in run.manifest.files if name.startswith("labels/")}
    assert len(schemas) == 1


def test_the_columns_agree_with_each_other(run):
    labels = run.labels()
    assert (labels.prediction.isna() == labels.skipped.notna()).all()
    assert (labels.label.isna() == labels.source.isna()).all()
    judged = labels[labels.skipped.isna()]
    np.testing.assert_allclose(judged.p_negative + judged.p_positive, 1)
    assert (judged.prediction == np.where(judged.p_positive > judged.p_negative, "positive", "negative")).all()
    own = judged[judged.source.isin(["model", None]) | judged.source.isna()]
    assert (own.label.notna() == (own[["p_negative", "p_positive"]].max(axis=1) >= 0.9)).all()


def test_the_planted_sentiment_is_found_despite_skewed_seeds(run):
    polar = run.labels().query("truth != 'neutral' and source != 'seed'")
    assert (polar.prediction == polar.truth).groupby(polar.truth).mean().min() > 0.7


def test_the_report_accounts_for_every_record(run, posts):
    records, labels = run.report["records"], run.labels()
    assert records["read"] == records["written"] == len(posts)
    assert records["labelled"] == labels.source.value_counts().to_dict()
    assert sum(records["labelled"].values()) + records["abstained"] + sum(records["skipped"].values()) == len(posts)
    assert {month["month"]: month["posts"] for month in run.report["months"]} == labels.month.value_counts().to_dict()
    assert {one["method"] for one in run.report["learning"]["rounds"]} == {"self-learning", "co-training"}


@pytest.mark.parametrize("config", [None, "paper"])
def test_labels_depend_on_neither_split_size_nor_order_nor_workers(config, posts, posts_file, client, tmp_path):
    whole = annotate(posts_file, tmp_path / "whole", config=config, client=client)
    shuffled = tmp_path / "shuffled.parquet"
    pq.write_table(posts.take(np.random.default_rng(0).permutation(len(posts))), shuffled, row_group_size=700)
    split = annotate(shuffled, tmp_path / "split", config=config, settings={"read.split_bytes": 60_000}, workers=2)
    assert len(list((tmp_path / "split/.work/shards").glob("*.words"))) > 3
    pd.testing.assert_frame_equal(by_id(whole), by_id(split), check_exact=True)
    assert whole.report["learning"] == split.report["learning"]


def test_repeats_keep_their_rows_but_train_once(run, posts, client, tmp_path):
    frame = posts.to_pandas()
    again = annotate(
        pd.concat([frame, frame[:2000], frame[:10]]),
        tmp_path / "run",
        keep=["truth", "place"],
        settings={"read.split_bytes": 100_000},
        client=client,
    )
    labels = again.labels()
    assert labels.repeat.sum() == again.report["records"]["repeats"] == 2010
    distinct = labels.drop(columns="repeat").drop_duplicates().sort_values("id", ignore_index=True)
    pd.testing.assert_frame_equal(distinct, by_id(run).drop(columns="repeat"), check_exact=True)
    assert again.report["months"] == run.report["months"]


def test_the_paper_skips_retweets_and_short_posts_and_writes_both_votes(posts_file, client, tmp_path):
    settings = {"posts.min_words": 6, "features.unigram_buckets": 4096, "features.bigram_buckets": 4096}
    options = {"config": "paper", "settings": settings, "keep": "text", "client": client}
    run = annotate(posts_file, tmp_path / "run", method="co-training", threshold=0.999, **options)
    labels = run.labels()
    assert ((labels.skipped == "retweet") == labels.text.str.startswith("RT @")).all()
    assert (labels.skipped == "short").any()
    assert set(labels[labels.source == "model"]["round"]) == {1, 2, 3, 4}
    assert (labels.vote_unigram != labels.vote_bigram)[labels.skipped.isna()].any()
    taught = run.report["learning"]["rounds"][-1]["taught"]
    assert +Counter(taught) == labels[labels.source == "model"].label.value_counts().to_dict()


def test_other_languages_are_skipped_with_a_warning(posts, client, tmp_path, caplog):
    frame = posts.to_pandas().assign(lang=np.resize(["es", "en-GB", "fr", "und", "pt"], len(posts)))
    labels = annotate(frame, tmp_path / "run", keep="lang", client=client).labels()
    assert set(labels[labels.skipped == "language"].lang) == {"es", "fr", "pt"}
    assert "Most posts were skipped" in caplog.text
    every = annotate(frame, tmp_path / "run", settings={"posts.languages": []}, client=client)
    assert "language" not in every.report["records"]["skipped"]


def test_predict_repeats_the_runs_own_probabilities(run, posts, posts_file, client, tmp_path):
    columns = ["id", "prediction", "p_positive", "skipped"]
    again = by_id(predict(run.url, posts_file, tmp_path / "new", client=client))
    pd.testing.assert_frame_equal(again[columns], by_id(run)[columns], check_exact=True)
    some = posts.to_pandas().sort_values("id")[:200]
    assert [one.p_positive for one in run.predict(some.text)] == again.p_positive[:200].tolist()


def test_predict_succeeds_when_every_row_is_skipped(run, client, tmp_path):
    frame = pd.DataFrame({"text": [None, "qzxv wqpk", "hola"], "lang": ["en", "en", "es"], "label": ["a", "b", "c"]})
    labels = predict(run, frame, tmp_path / "new", keep="label", client=client).labels()
    assert labels.skipped.tolist() == ["no_text", "no_known_words", "language"]
    assert labels.input_label.tolist() == ["a", "b", "c"]
    assert set(labels.month) == {"unknown"}


def test_predict_refuses_to_overwrite_a_model(run, posts_file, client):
    with pytest.raises(InputError, match="holds a model"):
        predict(run, posts_file, run.url, client=client)


def test_a_model_carries_the_users_tables(posts_file, client, tmp_path):
    (table := tmp_path / "slang.tsv").write_text("blorp\twonderful lovely great\n")
    settings = {"text.tables.slang": table, "text.expand_slang": True}
    annotate(posts_file, tmp_path / "run", rounds=0, settings=settings, client=client)
    table.unlink()
    slang, plain = load(tmp_path / "run").predict(["blorp", "wonderful lovely great"])
    assert slang == plain
    assert slang.prediction == "positive"


def test_a_newer_format_is_refused(run, tmp_path):
    copy = shutil.copytree(run.url, tmp_path / "run", ignore=shutil.ignore_patterns(".work"))
    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99, "files": {}}))
    with pytest.raises(InputError, match=r"format version 99.*Upgrade"):
        load(copy)
