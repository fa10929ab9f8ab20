"""An Arrow column of texts, as runs of bytes that are small enough to stay in the processor's cache."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sentimill.pipeline.store import Array

BLOCK_BYTES = 1 << 21


@dataclass(frozen=True)
class Block:
    """Some posts' bytes."""

    data: Array  # uint8
    bounds: Array  # int64[n+1]
    present: Array  # bool[n]


def blocks(texts: pa.Array | pa.ChunkedArray) -> Iterator[Block]:
    for chunk in texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]:
        if not len(chunk):
            continue
        if chunk.type not in (pa.string(), pa.large_string()):
            chunk = chunk.cast(pa.large_string())
        validity, offsets, values = chunk.buffers()
        width = np.dtype(np.int32 if chunk.type == pa.string() else np.int64)
        bounds = np.frombuffer(offsets, width, len(chunk) + 1, chunk.offset * width.itemsize).astype(np.int64)
        present = np.ones(len(chunk), np.bool_)
        if chunk.null_count:
            bits = np.frombuffer(validity, np.uint8)[chunk.offset // 8 : (chunk.offset + len(chunk)) // 8 + 1]
            present = np.unpackbits(bits, bitorder="little")[chunk.offset % 8 :][: len(chunk)].view(np.bool_)
        data, first = np.frombuffer(values or b"", np.uint8), 0
        while first < len(chunk):
            last = min(int(bounds.searchsorted(bounds[first] + BLOCK_BYTES)), len(chunk))
            yield Block(
                data[bounds[first] : bounds[last]], bounds[first : last + 1] - bounds[first], present[first:last]
            )
            first = last
