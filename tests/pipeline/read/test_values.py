import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from sentimill.pipeline.read.values import starts_with


@given(st.lists(st.none() | st.sampled_from(["", "R", "T @", "RT @", "RT @a", " RT @", "é"])), st.integers(0, 3))
def test_a_prefix_is_found_within_its_own_row(texts, start):
    found = starts_with(pa.array(texts, pa.string())[start:], "RT @")
    assert found.to_pylist() == [(text or "").startswith("RT @") for text in texts[start:]]
