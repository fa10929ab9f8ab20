"""Posts into hashed counts."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from msgspec.structs import replace
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from sentimill.pipeline.read.sources import Source
from sentimill.pipeline.read.values import clean_text, from_objects
from sentimill.pipeline.seeds.classes import NONE, POSITIVE
from sentimill.pipeline.seeds.weak import candidates
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.scan import Scanner, scanner
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.text.special import SPECIAL_COLUMNS
from sentimill.pipeline.text.tables import resolve
from sentimill.pipeline.vocabulary import hash_bigrams
from sentimill.pipeline.words import Words, words_of

VIEWS = ("unigram", "bigram", "special")
BATCH = 50_000  # posts; an Arrow array of strings holds 2 GiB


class PostVectorizer(TransformerMixin, BaseEstimator):
    """Cleaning steps 1 to 7, then the counts of each view, side by side. It learns nothing from the posts.

    `n_features` is the width of the unigram view and of the bigram view. `text` is None for the default cleaning.

    >>> PostVectorizer(("unigram", "bigram")).transform(["so so happy :)"]).sum()  # 3 words, 2 pairs
    np.float64(5.0)
    """

    def __init__(
        self, views: Sequence[str] = ("unigram",), *, n_features: int = 2**20, text: TextSettings | None = None
    ) -> None:
        self.views, self.n_features, self.text = views, n_features, text

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Take in the user's own tables, so that the fitted vectoriser needs no file."""
        self.text_ = resolve(self._checked_text())
        return self

    def transform(self, X: Any) -> sp.csr_matrix:
        if hasattr(X, "dask"):
            return self._transform_lazily(X)
        words = self._words(X)
        first, *others = (self._view(words, name) for name in self.views)
        counts = sp.hstack([first, *others], format="csr") if others else first
        counts.sum_duplicates()
        return counts

    def seeds(self, X: Any) -> Array:
        """Labels from each post's markers: 0 for negative, 1 for positive, and -1 for none or both."""
        sentiment = candidates(self._words(X), self._scanner().marker_signs)
        return np.where(sentiment == NONE, NONE, sentiment == POSITIVE)

    def valence(self) -> Array:
        """What the lexicon says of each column, for a classifier's `valence`."""
        hashes, valences = self._scanner().lexicon()
        buckets = self._buckets(hashes)
        sums, entries = (np.bincount(buckets, weights, self.n_features) for weights in (valences, None))
        means = sums / np.maximum(entries, 1)
        return np.concatenate([means if name == "unigram" else np.zeros(self._width(name)) for name in self.views])

    def _checked_text(self) -> TextSettings:
        if isinstance(self.views, str) or not self.views or not set(self.views) <= set(VIEWS):
            raise ValueError(f"views must be a tuple of some of {VIEWS}, not {self.views!r}")
        if not isinstance(self.n_features, int | np.integer) or not 1 <= self.n_features <= 2**29:
            raise ValueError(f"n_features must be a whole number from 1 to 2**29, not {self.n_features!r}")
        return self.text or TextSettings()

    def _scanner(self) -> Scanner:
        text = self._checked_text()
        return scanner(replace(getattr(self, "text_", text), special="special" in self.views))

    def _words(self, X: Any) -> Words:
        texts = pa.chunked_array([clean_text(some, Source("Python")) for some in _batches(X)], pa.string())
        return words_of(self._scanner().scan(texts), np.zeros(len(texts), bool), np.zeros(len(texts), np.int8))

    def _width(self, view: str) -> int:
        return len(SPECIAL_COLUMNS) if view == "special" else int(self.n_features)

    def _buckets(self, hashes: Array) -> Array:
        return (hashes.astype(np.int64) * self.n_features >> 32).astype(np.int32)

    def _view(self, words: Words, name: str) -> sp.csr_matrix:
        if name == "special":
            return sp.csr_matrix(words.special, dtype=np.float64)
        if name == "unigram":
            starts, columns = words.word_starts, self._buckets(words.words)
        else:
            starts, columns = hash_bigrams(words.word_starts, words.words, self._width(name))
        return sp.csr_matrix((np.ones(len(columns)), columns, starts.copy()), (len(words), self._width(name)))

    def _transform_lazily(self, X: Any) -> Any:
        """A Dask Series or array of posts gives a Dask array of sparse blocks. Dask itself is not imported here."""
        texts = X.astype(object).to_dask_array() if hasattr(X, "to_dask_array") else X
        chunks = texts.chunks[0], (sum(map(self._width, self.views)),)
        new_axis = [1] if texts.ndim == 1 else None
        return texts.map_blocks(self.transform, chunks=chunks, new_axis=new_axis, meta=sp.csr_matrix((0, 0)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string, tags.input_tags.two_d_array = False, True, False
        return tags


def _batches(X: Any) -> Iterator[pa.Array]:
    """The posts as Arrow strings. Those that Arrow holds already, as for pandas, never become Python objects."""
    if getattr(getattr(X, "dtype", None), "storage", None) == "pyarrow":
        X = pa.array(X)
    if isinstance(X, pa.Array | pa.ChunkedArray) and X.type in (pa.string(), pa.large_string()):
        for start in range(0, len(X), BATCH):
            yield pa.concat_arrays(getattr(some := X.slice(start, BATCH), "chunks", [some])).cast(pa.string())
        return
    posts = _objects(X.to_pylist() if isinstance(X, pa.Array | pa.ChunkedArray) else X)
    for start in range(0, len(posts), BATCH):
        yield from_objects(posts[start : start + BATCH])


def _objects(X: Any) -> list[object]:
    """Strings, and None for whatever else there is."""
    if isinstance(X, str | bytes):
        raise ValueError("Expected several posts, not one string: wrap it in a list")
    texts = np.asarray(X if hasattr(X, "shape") else list(X), object)
    if texts.ndim != 1 and texts.shape[1:] != (1,):
        raise ValueError(f"Expected one column of posts, not the shape {texts.shape}: pass only the text column")
    posts = texts.ravel().tolist()
    kinds = set(map(type, posts))
    if any(issubclass(kind, bytes) for kind in kinds):
        raise ValueError("Expected posts as str, not bytes: decode them first")
    return posts if kinds <= {str, type(None)} else [post if isinstance(post, str) else None for post in posts]
