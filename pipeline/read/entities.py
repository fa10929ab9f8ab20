"""HTML entities, unescaped once. Only those with their semicolon count: `?a=1&copy=2` is a link."""

import html
import re
from html.entities import html5

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline import store
from sentimill.pipeline.machine import WIDTH, between, copy, fixed, kernel, trailing_zeros
from sentimill.pipeline.store import Array

_ENTITY = r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});"
_LONGEST = 34  # bytes of an entity
_AMPERSAND, _SEMICOLON, _SPACE = b"&; "
# A row for each: the character, then its entity, then zeros.
_COMMON = np.array([b"&&amp;", b"<&lt;", b">&gt;", b'"&quot;', b"'&#39;"], "S8").view(np.uint8).reshape(-1, 8)


def unescape(texts: pa.Array) -> pa.Array:
    """A kernel does the few that platforms write. Python does the rare posts that have any other."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    plain, ends = pa.allocate_buffer(int(starts[-1] - starts[0]) + WIDTH), np.zeros(len(starts), np.int32)
    doubtful = np.zeros(len(texts), bool)
    codes = np.frombuffer(data or b"", np.uint8)
    _unescape_common(fixed(codes), fixed(starts), _COMMON, np.frombuffer(plain, np.uint8), ends, doubtful)
    valid = texts.is_valid().buffers()[1] if texts.null_count else None
    result = pa.Array.from_buffers(pa.string(), len(texts), [valid, pa.py_buffer(ends), plain])

    if not doubtful.any():
        return result
    mask = pc.and_kleene(store.arrow(doubtful), texts.is_valid())
    mended = [re.sub(_ENTITY, _character, text) for text in texts.filter(mask).to_pylist()]
    return pc.replace_with_mask(result, mask, pa.array(mended, pa.string(), from_pandas=False))


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])


@kernel
def _unescape_common(data: Array, starts: Array, common: Array, plain: Array, ends: Array, doubtful: Array) -> None:
    at, row, size = starts[0], 0, 0
    while True:
        # Arrow's buffers have no padding, so the last bytes go one by one.
        step = WIDTH
        while step == WIDTH and at + WIDTH <= starts[-1]:
            copy(data, at, plain, size)
            step = trailing_zeros(between(data, at, _AMPERSAND, _AMPERSAND) | 1 << WIDTH)
            at, size = at + step, size + step
        while row < len(starts) and starts[row] <= at:
            ends[row] = starts[row] + size - at
            row += 1
        if row == len(starts):
            return
        byte, step = data[at], 1
        for entity in range(len(common) if byte == _AMPERSAND else 0):
            same = 0
            while at + same < starts[row] and 0 < common[entity, same + 1] == data[at + same]:
                same += 1
            if not common[entity, same + 1]:
                byte, step = common[entity, 0], same
        if byte == _AMPERSAND and step == 1:
            end, last = at + 1, min(at + _LONGEST, starts[row])
            while end < last and data[end] != _SEMICOLON and data[end] != _SPACE:
                end += 1
            doubtful[row - 1] |= end < last and data[end] == _SEMICOLON
        plain[size] = byte
        at, size = at + step, size + 1
