import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sentimill.flows import InputError, annotate, stream, study
from sentimill.flows.settings import read_config, validate
from sentimill.flows.studies import batch, sweep
from sentimill.pipeline.generate import generate
from sentimill.pipeline.studies.batch import BatchPlan
from sentimill.pipeline.studies.stream import StreamPlan
from sentimill.pipeline.studies.trace import CO, SELF, SPECIAL, Trial

# The paper's recipe, with a cut and markers that suit a few thousand posts.
SMALL = {"features.min_count": 3, "text.emoji_markers": True, "seeds.agreement": False}
SMALL |= {"features.unigram_buckets": 4096, "features.bigram_buckets": 16384}
PLAN = {"study.folds": 5, "study.thresholds": [0.7, 0.9], "study.seed_shares": [0.3, 1], "study.pool_share": 0.5}
PLAN |= {"study.prediction_shares": [0.5, 1]}


@pytest.fixture(scope="module")
def frame():
    return generate(3_000, months=3, retweets=0.2).to_pandas()


def run_batch(frame, out, client, settings, **options):
    """The findings, and all that was measured."""
    measured, page = [], batch.batch_page
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batch, "batch_page", lambda *call: measured.append(call[0]) or page(*call))
        findings = study("kdd17-batch", frame, out, settings=SMALL | PLAN | settings, client=client, **options)
    return findings, measured[0]


@pytest.fixture(scope="module")
def studied(frame, client, tmp_path_factory):
    return run_batch(frame, tmp_path_factory.mktemp("study") / "out", client, {})


def test_every_figure_and_table_is_written(studied):
    findings, _ = studied
    names = {file.name for file in Path(findings.url).iterdir()}
    assert {"report.html", "claims.csv", "recipes.csv", *(f"table-{n}.csv" for n in range(1, 8))} <= names
    assert {name.split("-")[1][0] for name in names if name.endswith(".svg")} == set("1234567")
    assert [row[0] for row in findings.table("claims").rows] == list("123467")
    assert findings.table("recipes").rows[-1][0] == "default"
    table = pd.read_csv(f"{findings.url}/table-5.csv")
    assert table["self-learning, paper"].tolist() == pytest.approx([0.9307, 0.9111, 0.9031])


@pytest.mark.parametrize(
    ("learner", "threshold", "retweets"), [(SELF, 0.7, False), (CO, 0.9, False), (SPECIAL, 0.7, False), (CO, 0.7, True)]
)
def test_a_lane_equals_the_single_run(learner, threshold, retweets, studied, frame, client, tmp_path, monkeypatch):
    from sentimill.flows import annotation

    fitted, fit = [], annotation.fit
    monkeypatch.setattr(annotation, "fit", lambda *call: fitted.append(fit(*call)) or fitted[0])
    settings = SMALL | {"learning.second_view": "special" if learner == SPECIAL else "bigram", "seeds.holdout": 1 / 5}
    settings["posts.retweets"] = "train" if retweets else "skip"
    method = learner.removesuffix("-special")
    annotate(
        frame, tmp_path / "run", config="paper", settings=settings, method=method, threshold=threshold, client=client
    )

    # The run's first lane holds out the first fifth of the seeds, as does the study's first fold.
    trace = (studied[1].with_retweets if retweets else studied[1].traces)[Trial(learner, threshold)]
    outcomes = fitted[0].outcomes[: trace.labelled.shape[1]]
    assert len(outcomes) > 2
    np.testing.assert_array_equal(
        trace.confusion[0, : len(outcomes)], [one.confusion[0].sum(axis=1) for one in outcomes]
    )
    np.testing.assert_array_equal(trace.predicted[0], sum(one.joined[0] for one in outcomes))


def test_each_seed_tests_once(studied):
    measured = studied[1]
    for trace in measured.traces.values():
        np.testing.assert_array_equal(trace.tested.sum(axis=0), measured.labels[[0, 2]])
    half, whole = (measured.traces[trial] for trial in measured.plan.random_joins())
    assert whole.predicted[0].sum() == sum(pool for _, pool in measured.months.values())
    assert 0.45 < half.predicted.sum() / whole.predicted.sum() < 0.55


def test_neither_groups_nor_the_cluster_change_a_trace(studied, frame, client, tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "MOST_POSTS_IN_A_TASK", 0)
    monkeypatch.setattr(sweep, "LANE_BYTES", 3 * 2**20)
    plan = {"learners": [CO], "thresholds": [0.9], "seed_shares": [0.3], "prediction_shares": []}
    plan = {f"study.{name}": value for name, value in (plan | {"retweets": False, "beside": None}).items()}
    findings, spread = run_batch(frame, tmp_path / "out", client, plan)
    assert len(spread.traces) == 2
    for trial, trace in spread.traces.items():
        np.testing.assert_equal(vars(trace), vars(studied[1].traces[trial]))
    assert {row[2] for row in findings.table("claims").rows} == {"cannot tell"}


def test_what_a_corpus_cannot_support_is_left_out_with_the_reason(frame, client, tmp_path):
    posts = frame[(frame.created_at.dt.month == 1) & ~frame.text.str.startswith("RT @") & (frame.truth != "neutral")]
    plan = {"study.learners": [SELF], "study.beside": None, "seeds.label_share": 0.3}
    findings, measured = run_batch(posts, tmp_path / "batch", client, plan, label_column="truth")
    assert measured.against == "given labels"
    assert 0.2 < measured.labels.sum() / len(posts) < 0.35
    page = (tmp_path / "batch/report.html").read_text("utf-8")
    assert "too few retweets: 0 of" in page
    assert "Figure 2 is left out: the posts are all of one month" in page
    assert not (tmp_path / "batch/table-6.csv").exists()
    findings = study("kdd17-stream", posts, tmp_path / "stream", client=client)
    assert {(row[2], "one month" in row[3]) for row in findings.table("claims").rows} == {("cannot tell", True)}


@pytest.mark.slow
def test_the_stream_study_measures_what_stream_does(frame, client, tmp_path):
    plan = {"study.histories": ["none", "all", 2], "study.folds": 3}
    findings = study("kdd17-stream", frame, tmp_path / "out", settings=SMALL | plan, client=client)
    assert {file.name.split("-")[1].split(".")[0] for file in (tmp_path / "out").glob("*.svg")} == {
        str(number) for number in range(8, 13)
    }
    assert [row[0] for row in findings.table("claims").rows] == ["5", "8", "9", "10"]
    assert all("±" in row[3] for row in findings.table("claims").rows)
    flags = {"history": 2, "method": CO, "evaluation": "holdout", "config": "paper", "settings": SMALL}
    months = stream(frame, tmp_path / "run", client=client, **flags).report["stream"]["months"]
    drawn = pd.read_csv(tmp_path / "out/figure-10.csv")["co-training, holdout"]
    assert drawn.tolist() == pytest.approx([row["on_seeds"]["accuracy"] for row in months[1:]])


def test_a_sweep_of_ones_own(command, posts_file, tmp_path):
    (own := tmp_path / "own.yaml").write_text(
        "kind: kdd17-batch\nlearning: {rounds: 2}\nstudy: {folds: 2, thresholds: [0.8], learners: [self-learning]}\n"
    )
    status, printed, _ = command("study", own, posts_file, "--out", tmp_path / "out", "--set", "study.folds=3")
    assert (status, "report.html" in printed) == (0, True)
    assert json.loads((tmp_path / "out/study.json").read_text())["study"]["folds"] == 3
    assert len(pd.read_csv(tmp_path / "out/figure-3-accuracy.csv")) == 3


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("paper", {}, "not a study"),
        ("kdd17-batch", {"study.fold": 3}, "study.folds"),
        ("kdd17-batch", {"study.thresholds": [2]}, "study.thresholds"),
        ("kdd17-batch", {"study.beside": "nowhere"}, "nowhere"),
        ("kdd17-stream", {"study.histories": [0]}, "study.histories"),
    ],
)
def test_mistakes_are_named(name, settings, message, posts_file, client, tmp_path):
    with pytest.raises(InputError, match=message):
        study(name, posts_file, tmp_path / "out", settings=settings, client=client)


def test_the_shipped_plans_are_the_papers():
    plan = validate(read_config("kdd17-batch")["study"], BatchPlan)
    assert len(plan.sweep(plan.learners)) * plan.folds == 240
    assert len(validate(read_config("kdd17-stream")["study"], StreamPlan).variants()) == 12
