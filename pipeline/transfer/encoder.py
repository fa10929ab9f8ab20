"""What every encoder does, and how one is stored: as JSON and arrays, which workers and later runs load."""

import functools
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.store import Array

# Links and mentions say nothing of sentiment, and a link alone costs as many tokens as half a tweet.
NOISE = r"^RT @\w+:?|https?://\S+|\bwww\.\S+|\B@\w+|\B#"
FILES = ("encoder.arrow", "encoder.json")


class About(msgspec.Struct, frozen=True):
    kind: Literal["sentence", "doc2vec"]
    name: str
    max_tokens: int
    pooling: str = "mean"
    epochs: int = 0


class Encoder(ABC):
    """Texts to unit vectors. A text's vector depends on that text alone, never on the others in the call."""

    dimensions: int

    def __init__(self, about: About, arrays: Mapping[str, Array]) -> None:
        self.about = about
        self.arrays = arrays

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> Array:
        """One row for each text, of any length."""

    def encode(self, texts: pa.Array | pa.ChunkedArray) -> Array:
        """float16[n, dimensions], which halves the cache; a null is an empty text."""
        distinct = pc.dictionary_encode(without_noise(texts))
        vectors = self.embed(distinct.dictionary.to_pylist()).reshape(-1, self.dimensions)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return (vectors / np.maximum(lengths, 1e-12)).astype(np.float16)[np.asarray(distinct.indices)]

    @functools.cached_property
    def key(self) -> str:
        """Equal for two encoders only if they give the same vectors."""
        digests = {name: hashlib.blake2b(array.tobytes()).hexdigest() for name, array in self.arrays.items()}
        return store.fingerprint(msgspec.structs.replace(self.about, name=""), digests, NOISE)

    def save(self, folder: str) -> None:
        store.write_arrays(f"{folder}/encoder.arrow", self.arrays)
        store.write_json(f"{folder}/encoder.json", self.about)


def without_noise(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    whole = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(whole.cast(pa.large_string()).fill_null(""), NOISE, ""))


def read_encoder(folder: str) -> Encoder:
    try:
        about = msgspec.json.decode(store.read_bytes(f"{folder}/encoder.json"), type=About)
        arrays = store.read_arrays(f"{folder}/encoder.arrow")
    except (OSError, msgspec.DecodeError, pa.ArrowInvalid) as error:
        raise InputError(f"The encoder in {folder} is damaged ({error}). Make it again.") from error
    if about.kind == "doc2vec":
        from sentimill.pipeline.transfer.doc2vec import Doc2VecEncoder

        return Doc2VecEncoder(about, arrays)
    from sentimill.pipeline.transfer.sentence import SentenceEncoder

    return SentenceEncoder(about, arrays)


@functools.lru_cache(maxsize=2)
def shared_encoder(folder: str, key: str) -> Encoder:
    """One copy for a process's threads. `key` tells apart encoders that held the same folder in turn."""
    return read_encoder(folder)
