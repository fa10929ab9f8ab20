"""Posts after their text has been scanned: all that learning and labelling need of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline.hashing import hash_runs
from sentimill.pipeline.machine import fixed
from sentimill.pipeline.read.sources import Source
from sentimill.pipeline.read.values import clean_text, from_objects
from sentimill.pipeline.settings import PostSettings
from sentimill.pipeline.store import Array, arrow
from sentimill.pipeline.text.scan import Scanned, Scanner

# Why a post has no prediction; the first that applies.
REASONS = (None, "no_text", "language", "retweet", "short", "no_known_words", "no_model")
KEPT, NO_TEXT, LANGUAGE, RETWEET, SHORT, NO_KNOWN_WORDS, NO_MODEL = range(len(REASONS))
# Twitter's codes for "undetermined" and for posts of only media, hashtags, mentions, cashtags or very short text.
NO_LANGUAGE = frozenset({"", "und", "zxx", "qme", "qam", "qct", "qht", "qst", "art", "unknown"})


@dataclass(frozen=True)
class Words:
    word_starts: Array
    words: Array  # a hash of each cleaned word, in order, before the rare-word cut
    marker_starts: Array
    markers: Array
    senti: Array
    valence: Array
    special: Array  # no columns unless the settings ask for SpecialF
    text_hash: Array
    draw: Array  # a hash of the cleaned words: copies share it even when their links, mentions or markers differ
    retweet: Array
    skipped: Array  # an index into REASONS

    def __len__(self) -> int:
        return len(self.draw)

    def slice(self, start: int, stop: int) -> Self:
        ends = {"word_starts": slice(start, stop + 1), "marker_starts": slice(start, stop + 1)}
        ends |= {"words": slice(None), "markers": slice(None)}
        return type(self)(**{name: array[ends.get(name, slice(start, stop))] for name, array in self.arrays().items()})

    def arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(**{field.name: fixed(arrays[field.name]) for field in fields(cls)})


def scan_posts(posts: pa.Table, scanner: Scanner, settings: PostSettings) -> tuple[Words, Scanned]:
    """Scan the posts that the settings do not skip."""
    texts, retweet = posts["text"], flags(posts["retweet"])
    unwanted = np.where(other_language(posts["language"], settings.languages), LANGUAGE, KEPT).astype(np.int8)
    if settings.retweets == "skip":
        unwanted[retweet & (unwanted == KEPT)] = RETWEET
    skipped = np.where(flags(texts.is_null()), np.int8(NO_TEXT), unwanted)
    if unwanted.any():
        texts = pc.if_else(arrow(unwanted == KEPT), texts, None)
    scanned = scanner.scan(texts)
    return words_of(scanned, retweet, skipped), scanned


def scan_texts(texts: Iterable[str | None], scanner: Scanner, settings: PostSettings) -> tuple[Words, pa.ChunkedArray]:
    """Texts from Python, treated as a file's would be."""
    given = [text if isinstance(text, str) else "" for text in texts]
    column = from_objects([text or None for text in given])
    if any("&" in text or text.startswith(("b'", 'b"')) for text in given):
        column = clean_text(column, Source("Python"))
    column = pa.chunked_array([column])
    retweet = np.array([text.startswith("RT @") for text in given], bool)
    skipped = np.where(retweet & (settings.retweets == "skip"), RETWEET, KEPT).astype(np.int8)
    skipped[np.array([not text for text in given], bool)] = NO_TEXT
    return words_of(scanner.scan(column), retweet, skipped), column


def words_of(scanned: Scanned, retweet: Array, skipped: Array) -> Words:
    special = np.empty((len(skipped), 0), np.uint8) if scanned.special is None else scanned.special
    own = {"special": special, "retweet": retweet, "skipped": skipped}
    for name in ("word_starts", "marker_starts"):
        own[name] = getattr(scanned, name).astype(np.int32 if len(scanned.words) < 2**31 else np.int64)
    own["draw"] = hash_runs(scanned.word_starts, scanned.words)
    return Words.of(vars(scanned) | own)


def other_language(codes: pa.ChunkedArray, languages: tuple[str, ...]) -> Array:
    if not languages or codes.null_count == len(codes):
        return np.zeros(len(codes), bool)
    accepted = NO_LANGUAGE | {_primary(code) for code in languages}
    others = [code for code in pc.unique(codes).drop_null().to_pylist() if _primary(code) not in accepted]
    return flags(pc.is_in(codes, pa.array(others, codes.type, from_pandas=False)))


def _primary(code: str) -> str:
    primary = code.strip().lower().replace("_", "-").partition("-")[0]
    return "en" if primary in ("eng", "english") else primary


def flags(column: pa.ChunkedArray) -> Array:
    return numbers(column.cast(pa.int8()), np.int8, 0).view(bool)


def numbers(column: pa.ChunkedArray, dtype: type[np.generic], null: int) -> Array:
    """A fixed-width column as an array. Arrow's own `to_numpy` imports pandas, which takes longer than most tasks."""
    whole = column.combine_chunks()
    if not len(whole):
        return np.empty(0, dtype)
    values = np.frombuffer(whole.buffers()[1], dtype, len(whole), whole.offset * np.dtype(dtype).itemsize)
    return np.where(flags(pa.chunked_array([whole.is_null()])), dtype(null), values) if whole.null_count else values
