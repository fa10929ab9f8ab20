import gzip
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import dask.dataframe as dd
import fsspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from reading_aids import CASES_FOLDER, json_lines, read, rows, saved

from sentimill.flows.reading import list_inputs, plan_splits, read_all
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.read.splits import read_split


def ids(inputs):
    return read(inputs).table["id"].to_pylist()


def plan(inputs, work=None, client=None, *more, **settings):
    return plan_splits(inputs, ReadSettings(**settings), Wanted(), work and str(work), client, *more).splits


def test_a_folder_of_mixed_files(tmp_path, caplog):
    for name, content in {
        "b/posts.txt": "two",
        "a.jsonl.gz": gzip.compress(b'{"text": "one"}'),
        "c [copy].csv": "text\nthree",
        "empty.csv": "",
        "likes.csv": "id,likes\n1,2",
        "README.md": "Our posts",
        ".hidden/x.txt": "no",
        "_SUCCESS": "",
        "run/.work/sentimill": "",
        "run/unreadable.csv": "text\nno",
    }.items():
        saved(tmp_path, name, content)
    assert ids(tmp_path) == ["a.jsonl.gz:1", "b/posts.txt:1", "c [copy].csv:2"]
    assert all(name in caplog.text for name in ("empty.csv", "likes.csv", "README.md"))
    assert ids([tmp_path / "c [copy].csv", f"{tmp_path}/*/*.txt", tmp_path / "b"]) == [
        "c [copy].csv:2",
        "b/posts.txt:1",
    ]
    saved(tmp_path, "d.csv", "id,antwort\n1,posts that would be lost")
    with pytest.raises(InputError, match=r"d\.csv has no text column"):
        read(tmp_path)


def test_ids_tell_files_of_one_name_apart_wherever_they_lie(tmp_path):
    for place in ("here", "far/away"):
        files = [saved(tmp_path / place, f"{month}/posts.txt", "a post") for month in ("may", "june")]
        assert ids(files) == ["may/posts.txt:1", "june/posts.txt:1"]


@pytest.mark.parametrize("name", ["missing.csv", "*.tsv", "folder"])
def test_nothing_to_read(tmp_path, name):
    (tmp_path / "folder").mkdir()
    with pytest.raises(InputError, match="Check the path"):
        list_inputs(tmp_path / name)


def test_another_file_system(tmp_path):
    fsspec.filesystem("memory").pipe({f"{tmp_path}/a.txt": b"one", f"{tmp_path}/b.gz": gzip.compress(b"two")})
    assert ids(f"memory://{tmp_path}") == ["a.txt:1", "b.gz:1"]


def test_a_url_with_credentials(tmp_path):
    pytest.importorskip("aiohttp")
    saved(tmp_path, "a.csv", "text\none\ntwo\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            url = f"http://ann:secret@127.0.0.1:{server.server_port}/a.csv?token=secret"
            assert rows(read(url).table) == [("a.csv:2", None, "one"), ("a.csv:3", None, "two")]
            assert "secret" not in repr(list_inputs(url)[0].public())
        finally:
            server.shutdown()


def test_keys_follow_content_and_settings_but_not_other_files(tmp_path):
    first = saved(tmp_path, "b.csv", "text\none\n")
    (key,) = (split.key for split in plan(first))
    saved(tmp_path, "a.csv", "text\nother\n")
    assert plan([tmp_path / "a.csv", first])[1].key == key != plan(first, time_column="none")[0].key
    saved(tmp_path, "b.csv", "text\ntwo\n")
    assert plan(first)[0].key != key


TEXTS = [f'post {number}\nsays "hello", twice' for number in range(3000)]


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.json", "a.parquet"])
def test_one_large_file_becomes_bounded_splits(tmp_path, client, name):
    frame, path = pd.DataFrame({"text": TEXTS}), tmp_path / name
    {"json": partial(frame.to_json, orient="records"), "parquet": frame.to_parquet}.get(name[2:], frame.to_csv)(path)
    splits = plan(path, tmp_path / "work", client, split_bytes=10_000)
    tables = [read_split(split).table for split in splits]
    assert pa.concat_tables(tables)["text"].to_pylist() == TEXTS
    assert max(map(len, tables)) < 400
    assert (tmp_path / "work").exists() == (name != "a.csv")
    # A rerun that has all their shards opens nothing; one that lacks any cuts the file again.
    keys = [split.key for split in splits]
    again = plan(path, tmp_path / "unused", None, set(keys).__contains__, split_bytes=10_000)
    assert ([split.key for split in again], (tmp_path / "unused").exists()) == (keys, False)
    assert all(
        split.parts for split in plan(path, tmp_path / "w", None, set(keys[:-1]).__contains__, split_bytes=10_000)
    )


def test_tiny_files_are_batched(tmp_path):
    for number in range(600):
        saved(tmp_path, f"{number:03}.json", json_lines({"id": number, "text": "a post"}))
    splits = plan(tmp_path)
    assert [len(split.parts) for split in splits] == [500, 100]
    assert read_split(splits[1]).table["id"].to_pylist() == list(map(str, range(500, 600)))


def test_data_frames(tmp_path, client):
    frame = pd.DataFrame(
        {
            "Text": ["a &amp; b", None, 7, "d"],
            "date": pd.to_datetime(["2022-03-25 15:30+01:00"] * 4),
            "x": [{}, 1, 2, 3],
        },
        pd.Index([5, 6, 7, 1583395248668649941], name="id"),
    )
    expected = [
        (str(id), "2022-03-25T14:30:00Z", text) for id, text in zip(frame.index, ["a & b", None, "7", "d"], strict=True)
    ]
    assert rows(read(frame).table) == rows(read_all(frame, ReadSettings(), Wanted()).table) == expected
    splits = plan(dd.from_pandas(frame, 2), tmp_path, client)
    assert [row for split in splits for row in rows(read_split(split).table)] == expected
    assert splits[0].key != plan(dd.from_pandas(frame.assign(Text="new"), 2), tmp_path, client)[0].key
    assert ids(pd.Series(["a", "b"])) == ["DataFrame:1", "DataFrame:2"]


def test_a_labelled_file_needs_neither_its_dates_nor_the_inputs_flags(tmp_path):
    path = saved(tmp_path, "a.csv", "date;text;label\n03/02/2022;'@ann hi;1\n")
    table = read_all(path, ReadSettings(text_column="body"), Wanted(label="auto")).table
    assert (rows(table), table["label"].to_pylist()) == ([("a.csv:2", None, "@ann hi")], ["1"])


def test_the_machines_zone_and_locale_change_nothing(tmp_path):
    pq.write_table(pa.table({"text": ["é"], "date": pa.array([0], pa.timestamp("s"))}), tmp_path / "naive.parquet")
    names = ("six_columns.csv", "workbook.xlsx", "epoch_seconds.csv", "offsets.tsv", "uk_dates.csv", "excel_bom.csv")
    files = [str(path) for path in (tmp_path / "naive.parquet", *(CASES_FOLDER / name for name in names))]
    script = f"from reading_aids import *; print(ascii(rows(read({files}).table)))"
    far = {"TZ": "Pacific/Chatham", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=CASES_FOLDER.parent, env=os.environ | far)
    assert printed.decode().strip() == ascii(rows(read(files).table))
