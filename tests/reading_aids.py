"""Reading as a run does, without a cluster."""

import json
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from sentimill.flows.reading import plan_splits, total_tally
from sentimill.pipeline.read import delimited
from sentimill.pipeline.read import json_lines as json_lines_module
from sentimill.pipeline.read.posts import Posts, Wanted, join
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.read.splits import read_split

CASES_FOLDER = Path(__file__).with_name("cases")
CASES = json.loads((CASES_FOLDER / "cases.json").read_bytes())


def read(inputs, wanted=None, **settings):
    settings, wanted = ReadSettings(**settings), wanted or Wanted()
    with tempfile.TemporaryDirectory() as work:
        parts = [read_split(split) for split in plan_splits(inputs, settings, wanted, work, None).splits]
    return Posts(join(parts, wanted).table, total_tally([part.tally for part in parts], settings))


@contextmanager
def through_arrow():
    """However small the pieces are."""
    with mock.patch.object(delimited, "ARROW_BYTES", 0), mock.patch.object(json_lines_module, "ARROW_BYTES", 0):
        yield


def read_at_any_size(inputs, wanted=None, **settings):
    """Also checks that tiny splits, and Arrow's readers, give the same posts, line numbers and damage."""
    posts = read(inputs, wanted, **settings)
    with through_arrow():
        in_bits = read(inputs, wanted, split_bytes=64, **settings)
    assert rows(in_bits.table) == rows(posts.table)
    assert in_bits.tally == posts.tally
    return posts


def rows(table):
    """(id, time, text) for each post, with the time in ISO 8601."""
    return [
        (row["id"], row["created_at"] and row["created_at"].strftime("%Y-%m-%dT%H:%M:%SZ"), row["text"])
        for row in table.select(["id", "created_at", "text"]).to_pylist()
    ]


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)
