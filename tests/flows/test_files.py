"""Files through whole commands: predict, annotate, inspect and export."""

import json
import os
import shutil

import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from reading_aids import CASES, CASES_FOLDER, json_lines, read, rows, saved

from sentimill.flows import annotate, export, inspect, predict
from sentimill.pipeline.errors import InputError


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_predict_on_each_case(command, run, tmp_path, case):
    status, _, errors = command("predict", run.url, CASES_FOLDER / case["file"], "--keep", "text", "--out", tmp_path)
    said = " ".join(line for line in errors.lower().splitlines() if line.startswith(("warning", "error", " ")))
    if status:
        assert status == 2
        assert any(word in said for word in case["refuses"])
        return
    start = 0 if all(post["id"] for post in case["posts"]) else 1
    found = [row[start:] for row in rows(ds.dataset(tmp_path / "labels").to_table())]
    expected = [(post["id"], post["created_at"], post["text"])[start:] for post in case["posts"]]
    assert sorted(found, key=str) == sorted(expected, key=str)
    assert any(word in said for word in case.get("warns", [""]))


def as_stream(frame, path):
    times = frame.created_at.dt.strftime("%a %b %d %H:%M:%S +0000 %Y")
    records = zip(frame.id, times, frame.text.str.replace("&", "&amp;").str.replace("<", "&lt;"), strict=True)
    path.write_text(json_lines(*({"id_str": id, "created_at": time, "full_text": text} for id, time, text in records)))


WRITERS = {
    "a.parquet": lambda frame, path: frame.to_parquet(path),
    "a.csv": lambda frame, path: frame.to_csv(path),
    "a.tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "a.csv.zip": lambda frame, path: frame.to_csv(path, sep=";", date_format="%d/%m/%Y %H:%M:%S"),
    "a.jsonl.bz2": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
    "a.json": lambda frame, path: frame.to_json(path, orient="records", indent=1, date_format="iso"),
    "a.xlsx": lambda frame, path: frame.assign(created_at=frame.created_at.dt.tz_localize(None)).to_excel(
        path, engine="xlsxwriter", engine_kwargs={"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    ),
    "stream.txt": as_stream,
}


def labels_of(output):
    return output.labels().sort_values("id", ignore_index=True)


@pytest.fixture(scope="module")
def frame(posts):
    frame = posts.select(["id", "created_at", "text"]).to_pandas().iloc[::6]
    return frame.assign(created_at=frame.created_at.dt.floor("s"))


@pytest.fixture(scope="module")
def from_frame(frame, client, tmp_path_factory):
    return annotate(frame, tmp_path_factory.mktemp("frame"), client=client)


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=2, phases=[Phase.generate])
@given(size=st.integers(20_000, 200_000))
def test_the_same_posts_get_the_same_labels(frame, from_frame, client, tmp_path, name, size):
    WRITERS[name](frame, tmp_path / name)
    run = annotate(tmp_path / name, tmp_path / "run", settings={"read.split_bytes": size}, client=client)
    assert labels_of(run).equals(labels_of(from_frame))


@settings(max_examples=25, phases=[Phase.generate])
@given(
    st.lists(st.text(" \n\t\",;'\\<&é😀a:)", min_size=1, max_size=20), min_size=13, max_size=13),
    st.sampled_from(sorted(WRITERS)),
    st.integers(50, 2000),
)
def test_the_same_posts_come_from_every_format(frame, tmp_path, texts, name, size):
    posts = frame.iloc[::70][:13].assign(text=texts)
    WRITERS[name](posts, tmp_path / name)
    assert rows(read(tmp_path / name, split_bytes=size).table) == rows(read(posts).table)


def test_inspect_counts_what_a_run_would_and_writes_nothing(command, run, posts_file, client):
    before = sorted(posts_file.parent.rglob("*"))
    found, labels = inspect(posts_file, client=client), run.labels()
    assert {month.month: month.posts for month in found.months} == labels.month.value_counts().to_dict()
    assert found.negative_seeds + found.positive_seeds == pytest.approx((labels.source == "seed").sum(), rel=0.1)
    assert sorted(posts_file.parent.rglob("*")) == before

    status, out, errors = command("inspect", CASES_FOLDER / "stream_v1.jsonl", CASES_FOLDER / "download.jsonl.gz")
    assert status == 0
    assert "11 records: 8 posts, 2 notices, 1 unreadable" in out
    assert all(fact in out for fact in ("JSON (Twitter)", "extended_tweet.full_text", "2022-01", "Seeds"))
    assert "cut off" in errors
    assert json.loads(command("inspect", CASES_FOLDER / "from_a_mac.zip", "--json")[1])["formats"] == ["CSV"]


@pytest.fixture
def numbered(run, client, tmp_path):
    """Predictions for two files that are each numbered from 1, with their months out of order."""
    header = "id,date,user,text\n"
    saved(tmp_path, "in/a.csv", f"{header}1,2022-02-01,ann,=love it :)\n2,2022-01-01,bo,awful :(\n3,,cy,\n")
    saved(tmp_path, "in/b.csv", f"{header}1,2022-02-01,di,hate it :(\n2,2022-01-01,ed,lovely :)\n")
    return predict(run, tmp_path / "in", tmp_path / "out", keep="user", client=client)


def test_export_gives_each_row_its_own_text(command, numbered, tmp_path):
    assert command("export", numbered.url, "--to", tmp_path / "all.jsonl")[:2] == (
        0,
        f"Wrote 5 posts to {tmp_path}/all.jsonl.\n",
    )
    exported = [json.loads(line) for line in (tmp_path / "all.jsonl").read_bytes().splitlines()]
    assert [(row["user"], row["text"]) for row in exported] == [
        ("ann", "=love it :)"),
        ("bo", "awful :("),
        ("cy", None),
        ("di", "hate it :("),
        ("ed", "lovely :)"),
    ]
    shutil.rmtree(tmp_path / "in")
    assert command("export", numbered.url, "--to", tmp_path / "ids.csv", "--no-text")[0] == 0
    header = (tmp_path / "ids.csv").read_text("utf-8-sig").splitlines()[0].split(",")
    assert {"id", "label"} <= set(header)
    assert not {"text", "user"} & set(header)


def test_export_refuses_changed_inputs_and_follows_moved_ones(numbered, tmp_path):
    for own in ("in/a.csv", "out/labels/a.csv"):
        with pytest.raises(InputError, match="overwrite"):
            export(numbered, tmp_path / own)
    shutil.copytree(tmp_path / "in", tmp_path / "moved")
    saved(tmp_path, "in/b.csv", (tmp_path / "in/b.csv").read_bytes().replace(b"hate", b"like"))
    with pytest.raises(InputError, match=r"b\.csv has changed"):
        export(numbered, tmp_path / "a.csv")
    assert not (tmp_path / "a.csv").exists()
    assert export(numbered, tmp_path / "a.csv", inputs=tmp_path / "moved") == 5


def test_export_tells_a_large_copy_from_an_edit(run, client, tmp_path):
    content = "text\n" + "".join(f"post {number} {'is lovely ' * 10}\n" for number in range(2000))
    labelled = predict(run, path := saved(tmp_path, "in.csv", content), tmp_path / "out", client=client)
    os.utime(path, (1, 1))
    assert export(labelled, tmp_path / "a.csv") == 2000
    path.unlink()
    assert export(labelled, tmp_path / "a.csv", inputs=saved(tmp_path, "copy.csv", content)) == 2000
    saved(tmp_path, "in.csv", content.replace("post 1000", "edit 1000"))
    with pytest.raises(InputError, match=r"in\.csv has changed"):
        export(labelled, tmp_path / "a.csv")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx"])
def test_export_replaces_only_an_export(numbered, tmp_path, name):
    assert export(numbered, tmp_path / name, text=False) == export(numbered, tmp_path / name) == 5
    saved(tmp_path, name, "text,label\nhours of work,positive\n")
    with pytest.raises(InputError, match="not an export"):
        export(numbered, tmp_path / name)


def test_export_of_a_whole_run(run, posts_file, from_frame, tmp_path):
    export(run, tmp_path / "a.csv")
    assert rows(read(tmp_path / "a.csv").table) == rows(pq.read_table(posts_file))
    with pytest.raises(InputError, match="DataFrame"):
        export(from_frame, tmp_path / "a.csv")
