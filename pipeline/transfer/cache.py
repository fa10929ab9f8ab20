"""Vectors on disk, a chunk of texts to a file, named by the texts and the encoder."""

import hashlib
from dataclasses import dataclass

import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.hashing import hash_strings
from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.encoder import shared_encoder

CHUNK = 1024  # a few seconds of work, and the most that a kill loses
SMALL_CHUNK, FEW_TEXTS = 128, 8 * CHUNK


@dataclass(frozen=True)
class CachedEncoder:
    """Small enough to go in every task: the encoder itself stays in `folder`."""

    folder: str
    key: str
    cache: str | None = None

    def url(self, texts: pa.ChunkedArray) -> str:
        digest = hashlib.blake2b(hash_strings(texts.fill_null("")).tobytes(), digest_size=12).hexdigest()
        return f"{self.cache}/{self.key}-{digest}.arrow"

    def has(self, texts: pa.ChunkedArray) -> bool:
        return self.cache is not None and store.exists(self.url(texts))

    def encode(self, texts: pa.ChunkedArray) -> Array:
        if self.has(texts):
            return store.read_arrays(self.url(texts))["vectors"].copy()
        vectors = shared_encoder(self.folder, self.key).encode(texts)
        if self.cache is not None:
            store.write_arrays(self.url(texts), {"vectors": vectors})
        return vectors


def chunk_size(texts: int) -> int:
    """A few texts still keep every worker busy. It may depend on nothing else, or a rerun would miss the cache."""
    return SMALL_CHUNK if texts < FEW_TEXTS else CHUNK


def chunks(texts: pa.ChunkedArray) -> list[pa.ChunkedArray]:
    """Copies, because a pickled slice carries the whole column. No texts give one empty chunk."""
    starts = range(0, max(len(texts), 1), size := chunk_size(len(texts)))
    return [pa.chunked_array([pa.array(texts.slice(start, size).to_pylist(), pa.string())]) for start in starts]
