import json

import pandas as pd
import pytest
from sklearn import metrics

from sentimill.flows import InputError, evaluate
from sentimill.pipeline.generate import generate


def test_scores_are_those_of_the_runs_predictions(run, command, tmp_path):
    fresh = generate(500, seed=9).to_pandas()
    fresh.assign(label=fresh.truth.map({"negative": 0, "neutral": 2, "positive": 4})).to_csv(tmp_path / "test.csv")
    polar = fresh[fresh.truth != "neutral"]
    predicted = [row.prediction for row in run.predict(polar.text)]
    status, output, _ = command("evaluate", run.url, tmp_path / "test.csv", "--json")
    result = json.loads(output)
    assert (status, result["posts"], result["seen"]) == (0, len(polar), 0)
    assert result["confusion"] == metrics.confusion_matrix(polar.truth, predicted).tolist()
    assert list(result["left_out"].values()) == [len(fresh) - len(polar)]
    others = {name: baseline["balanced_accuracy"] for name, baseline in result["baselines"].items()}
    assert others["majority"] == 0.5 < others["vader"] < min(others["seeds_only"], result["balanced_accuracy"])
    assert f"{result['balanced_accuracy']:.1%}" in command("evaluate", run.url, tmp_path / "test.csv")[1]


def test_skipped_posts_count_as_guesses_and_other_rows_are_counted(run):
    rows = [("so happy :)", "positive"), ("so sad :(", "negative"), ("x", "irrelevant"), ("y", None)]
    rows += [("qwzx", "positive")] * 4 + [("qwzx", "negative")] * 2
    result = evaluate(run, pd.DataFrame(rows, columns=["text", "label"]))
    assert (result.confusion, result.skipped) == ([[2, 1], [2, 3]], 6)
    assert result.baselines["vader"].confusion == result.confusion
    assert result.left_out == {"unlabelled": 1, "no sentiment": 1}


def test_a_cluster_gives_the_same_scores(run, client, monkeypatch):
    fresh = generate(250, seed=9).to_pandas()
    alone = evaluate(run, fresh, label_column="truth")
    monkeypatch.setattr("sentimill.flows.evaluation._VADER_TASK", 60)
    assert evaluate(run, fresh, label_column="truth", client=client) == alone


def test_a_file_with_nothing_to_score_is_refused(run):
    with pytest.raises(InputError, match="No row has a label"):
        evaluate(run, pd.DataFrame({"text": ["a bus"], "label": ["neutral"]}))


def test_vader_scores_as_is_known_on_real_tweets(run, real_data):
    result = evaluate(run, real_data / "labelled" / "sanders.csv")
    assert (result.posts, result.left_out["no sentiment"]) == (1091, 1689)
    assert result.baselines["vader"].balanced_accuracy == pytest.approx(0.734, abs=0.01)
