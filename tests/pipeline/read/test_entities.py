import html
import re

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from sentimill.pipeline.read.entities import unescape

BITS = [
    "&amp;",
    "&lt;",
    "&gt;",
    "&quot;",
    "&#39;",
    "&eacute;",
    "&#x1F600;",
    "&CounterClockwiseContourIntegral;",
    "&",
    ";",
    "amp;",
    "&l",
    "t;",
    "\0",
    "é",
    " " * 31,
]


@given(st.lists(st.none() | st.lists(st.sampled_from(BITS), max_size=8).map("".join), max_size=12), st.integers(0, 3))
def test_whole_entities_are_unescaped_once(texts, start):
    expected = [text and re.sub(r"&#?\w+;", lambda found: whole(found[0]), text) for text in texts[start:]]
    assert unescape(pa.array(texts, pa.string())[start:]).to_pylist() == expected


def whole(entity):
    return html.unescape(entity) if entity in BITS else entity
