import csv
import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from sentimill.flows import InputError, annotate, evaluate, load, predict, sample
from sentimill.flows.reading import read_all
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.settings import ReadSettings


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path, rows):
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="module")
def answered(run, posts, tmp_path_factory):
    """A sample whose first 400 rows were labelled with the planted truth, but for a few that were too hard."""
    sample(run, path := tmp_path_factory.mktemp("sample") / "sample.csv", 450)
    truth, rows = dict(zip(posts["id"].to_pylist(), posts["truth"].to_pylist(), strict=True)), read(path)
    for number, row in enumerate(rows[:400]):
        row["label"] = truth[row["id"].lstrip("'")] if number % 8 else "Unsure"
    return rows


@pytest.fixture(scope="module")
def corrected(answered, posts_file, client, tmp_path_factory):
    """The sample comes back sorted, and with half its ids rounded as a spreadsheet would."""
    folder = tmp_path_factory.mktemp("corrected")
    rows = [row | {"id": "1.74E+18"} if number % 2 else row for number, row in enumerate(answered)]
    labels = write(folder / "sample.csv", sorted(rows, key=lambda row: row["text"]))
    return annotate(posts_file, folder / "run", labels=labels, keep="place", client=client)


def test_a_sample_is_blind_and_spread_over_the_posts(answered, posts):
    texts = dict(zip(posts["id"].to_pylist(), posts["text"].to_pylist(), strict=True))
    assert list(answered[0]) == ["text", "label", "id", "sample"]
    assert all(texts[row["id"].lstrip("'")] == row["text"].lstrip("'") for row in answered)
    order = {id: place for place, id in enumerate(texts)}
    places = np.array([order[row["id"].lstrip("'")] for row in answered]) / len(texts)
    assert len(set(places)) == 450
    assert abs(places[:225].mean() - 0.5) < 0.06 > abs(places[225:].mean() - 0.5)


def test_only_posts_that_count_in_shares_are_drawn(posts, client, tmp_path, caplog):
    some = posts.slice(0, 600).select(["id", "created_at", "text"])
    empty = some.slice(0, 50).set_column(2, "text", pa.nulls(50, pa.string()))
    pq.write_table(pa.concat_tables([empty, some, some.slice(0, 200)]), tmp_path / "posts.parquet")
    run = annotate(tmp_path / "posts.parquet", tmp_path / "run", rounds=0, client=client)
    assert sample(run, tmp_path / "all.xlsx", 1000) == 600
    drawn = read_all(tmp_path / "all.xlsx", ReadSettings(), Wanted()).table
    assert drawn.select(["id", "text"]).sort_by("id").to_pylist() == some.select(["id", "text"]).to_pylist()
    assert "Only 600 posts" in caplog.text


def test_the_seed_decides_the_draw_and_no_file_is_overwritten(run, command, tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        assert command("sample", run.url, "-n", 20, "--seed", seed, "--to", tmp_path / f"{name}.csv")[0] == 0
    a, b, c = ({row["id"] for row in read(tmp_path / f"{name}.csv")} for name in "abc")
    assert a == b != c
    status, _, error = command("sample", run.url, "--to", tmp_path / "a.csv")
    assert (status, "exists" in error, len(read(tmp_path / "a.csv"))) == (2, True, 20)


def test_a_sample_that_went_through_a_spreadsheet_corrects_the_shares(corrected, posts):
    (overall,) = corrected.shares()
    assert (overall.basis, overall.sampled, corrected.report["shares"]["left_out"]) == ("corrected", 350, 50)
    for name in ("negative", "neutral", "positive"):
        true = posts["truth"].to_pylist().count(name) / len(posts)
        assert abs(overall.share[name] - true) < overall.high[name] - overall.low[name] < 0.1


def test_the_command_and_the_report_give_the_same_months(corrected, command):
    status, output, notes = command("shares", corrected.url, "--by", "month", "--json")
    assert (status, json.loads(output)) == (0, corrected.report["shares"]["months"])
    assert notes.startswith("thin:")


@pytest.mark.parametrize(("by", "groups", "basis"), [("place", 3, "corrected"), ("week", 53, "thin")])
def test_other_groups_divide_the_same_posts_and_sample(corrected, by, groups, basis):
    rows, (overall,) = corrected.shares(by), corrected.shares()
    assert (len(rows), {row.basis for row in rows}) == (groups, {basis})
    assert (sum(row.posts for row in rows), sum(row.sampled for row in rows)) == (overall.posts, overall.sampled)


def test_the_report_scores_the_given_labels(corrected):
    given = corrected.report["given"]
    assert np.sum(given["score"]["confusion"]) == sum(point["posts"] for point in given["reliability"]) > 340
    assert 0.5 < given["score"]["balanced_accuracy"] < 0.9
    assert corrected.report["verdict"]["headline"].endswith("shares are corrected")


def test_without_a_sample_shares_are_those_of_the_predictions(run, command):
    labels = run.labels()
    expected = (labels.prediction == "positive").groupby(labels.place).mean()
    _, output, notes = command("shares", run.url, "--by", "place", "--csv")
    rows = list(csv.DictReader(output.lstrip("\ufeff").splitlines()))
    assert {row["place"]: float(row["positive"]) for row in rows} == pytest.approx(expected.to_dict(), abs=1e-6)
    assert {row["basis"] for row in rows} == {"uncorrected"}
    assert "forced to a side" in notes


def test_the_output_of_predict_has_shares_too(run, posts_file, client, tmp_path):
    assert predict(run, posts_file, tmp_path, client=client).shares("month") == run.shares("month")


def test_an_added_month_is_sampled_alone_and_adds_to_the_first_sample(posts, command, client, tmp_path):
    truth = dict(zip(posts["id"].to_pylist(), posts["truth"].to_pylist(), strict=True))
    december, folder, out = pc.equal(pc.month(posts["created_at"]), 12), tmp_path / "posts", tmp_path / "run"

    def draw(name, *options):
        assert command("sample", out, "--to", tmp_path / name, *options)[0] == 0
        rows = [row | {"label": truth[row["id"].lstrip("'")]} for row in read(tmp_path / name)]
        return write(tmp_path / name, rows)

    folder.mkdir()
    pq.write_table(posts.filter(pc.invert(december)), folder / "a.parquet")
    annotate(folder, out, rounds=0, client=client)
    first = draw("first.csv", "-n", 200)
    for month, words in (("2024-12", "no posts since"), ("12/2024", "is no month")):
        assert words in command("sample", out, "--to", tmp_path / "none.csv", "--since", month)[2]
    pq.write_table(posts.filter(december), folder / "b.parquet")
    assert (
        "--since 2024-12"
        in annotate(folder, out, labels=first, rounds=0, client=client).report["verdict"]["reasons"][1]
    )
    second = draw("second.csv", "-n", 40, "--since", "2024-12")
    assert command("annotate", folder, "--out", out, "--rounds", 0, "--labels", first, "--labels", second)[0] == 0
    (overall,), last = load(out).shares(), load(out).shares("month")[-1]
    assert (overall.basis, overall.sampled, last.basis, last.sampled) == ("corrected", 240, "corrected", 40)


def test_intervals_stand_beside_their_shares_for_a_reader_and_apart_in_csv(corrected, command):
    (overall,) = corrected.shares()
    share, low, high = (100 * part["neutral"] for part in (overall.share, overall.low, overall.high))
    assert f"{share:.1f}% ({low:.1f}–{high:.1f})" in command("shares", corrected.url)[1]
    (row,) = csv.DictReader(command("shares", corrected.url, "--csv")[1].splitlines())
    assert float(row["neutral low"]) == overall.low["neutral"]


def test_grouping_by_a_column_that_was_not_kept_is_refused(run):
    with pytest.raises(InputError, match="--keep user"):
        run.shares("user")


def test_rows_picked_from_a_sample_correct_nothing(answered, posts_file, client, tmp_path, caplog):
    picked = write(tmp_path / "picked.csv", [row for row in answered if row["label"] in ("negative", "positive")])
    run = annotate(posts_file, tmp_path / "run", labels=picked, config="paper", rounds=0, client=client)
    assert run.shares()[0].basis == "uncorrected"
    assert "may not be random" in caplog.text


def test_a_random_column_corrects_without_cross_fitted_predictions_by_standing_alone(posts_file, client, tmp_path):
    settings = {"seeds.label_share": 0.05, "seeds.random_sample": True, "learning.head": False}
    run = annotate(posts_file, tmp_path / "run", label_column="truth", settings=settings, rounds=0, client=client)
    (overall,), given = run.shares(), run.labels().query("source == 'given'").label
    assert (overall.basis, run.report["shares"]["stratified"]) == ("corrected", False)
    assert overall.share == pytest.approx(given.value_counts(normalize=True).to_dict(), abs=0.005)


def test_evaluate_tells_which_texts_the_run_was_given(corrected, posts, answered, caplog):
    result = evaluate(corrected, posts.slice(0, 1500).to_pandas(), label_column="truth")
    given = {row["id"].lstrip("'") for row in answered if row["label"] not in ("", "Unsure")}
    assert 0 <= result.seen - len(given & set(posts["id"][:1500].to_pylist())) < 20  # The rest are retweets of them.
    assert np.sum(result.unseen.confusion) == 1500 - result.seen
    assert "among the run's given labels" in caplog.text
