import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from sentimill.flows.reading import read_all
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.repeats import find_repeats
from sentimill.pipeline.settings import PostSettings
from sentimill.pipeline.shard import Part, write_shard
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings

post = st.tuples(st.sampled_from("12"), st.sampled_from(["2020-01-01", "2020-01-02"]), st.sampled_from(["a b", "a c"]))


@given(st.lists(st.lists(post, min_size=1, max_size=6), min_size=1, max_size=3), st.integers(1, 3))
def test_a_repeat_has_an_earlier_rows_id_time_and_text(shards, pieces):
    parts = []
    for number, rows in enumerate(shards):
        table = pa.table(list(zip(*rows, strict=True)), ["id", "created_at", "text"])
        url, posts = f"memory://repeats/{number}", read_all(table, ReadSettings(), Wanted())
        summary = write_shard(url, posts, scanner(TextSettings()), PostSettings())
        parts.append(Part(url, summary.months, summary.starts))
    searches = [find_repeats(parts, piece, pieces) for piece in range(pieces)]
    found = sorted((shard, row) for search in searches for shard, rows in enumerate(search) for row in rows)
    places = [(shard, row) for shard, rows in enumerate(shards) for row in range(len(rows))]
    every = [row for rows in shards for row in rows]
    assert found == [place for at, place in enumerate(places) if every[at] in every[:at]]
