"""Files as the tools wrote them, against counts made with the standard library alone."""

import csv
import json

import fsspec
import pyarrow.parquet as pq
import pytest
from reading_aids import read, rows

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted


def count(path):
    if path.suffix == ".parquet":
        return pq.read_metadata(path).num_rows
    with fsspec.open(str(path), "rt", compression="infer", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return sum(1 for row in csv.reader(file) if not {"id", "TweetId"} & set(row))
        text = file.read()
    if path.suffix == ".js" or text.startswith("["):
        return len(json.loads(text[text.index("[") :]))
    lines = [line for line in text.split("\n") if line.strip()]
    if not text.startswith("{"):
        return len(lines)
    records = [json.loads(line) for line in lines if line.rstrip().endswith("}")]
    pages = [record.get("data") for record in records]
    posts = sum("delete" not in record and "limit" not in record for record in records)
    return posts + sum(len(page) - 1 for page in pages if isinstance(page, list))


@pytest.mark.slow
def test_every_export_and_labelled_file_is_read_whole(real_data):
    paths = [path for folder in ("exports", "labelled") for path in (real_data / folder).rglob("*.*")]
    assert len(paths) > 25
    for path in paths:
        if path.name == "twarc2-users.jsonl":
            with pytest.raises(InputError, match="no text column"):
                read(path)
            continue
        labelled = "labelled" in path.relative_to(real_data).parts
        posts = read(path, Wanted(label="auto" if labelled else None))
        assert (path.name, len(posts.table)) == (path.name, count(path))
        assert posts.tally.unreadable == (path.name == "twarc2-stream.jsonl")
        assert posts.table["text"].null_count == 0
        assert posts.table["label"].null_count == 0 if labelled else posts.table["created_at"].null_count <= 1


def test_pages_and_their_flattened_form_agree(real_data):
    page, flat = (read(real_data / "exports" / f"twarc2-{form}.jsonl").table for form in ("page", "flat"))
    assert rows(page) == rows(flat)
    assert max(len(text) for _, _, text in rows(page) if text.startswith("RT @")) > 200
