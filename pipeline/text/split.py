"""Posts into tokens: one pass over the bytes, which gives each token's span, kind and hash."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sentimill.pipeline.store import Array
from sentimill.pipeline.text.characters import (
    CLASSES,
    EMOTICON,
    LETTER,
    LINK,
    MENTION,
    PUNCTUATION,
    SYMBOL,
    WORD_TOKEN,
)
from sentimill.pipeline.text.funnel import observe
from sentimill.pipeline.text.hashing import HIGH_BITS, PADDING, U64, hash_span, kernel, part
from sentimill.pipeline.text.markers import ROOT, emoticon_at
from sentimill.pipeline.text.tokens import (
    alnum_end,
    character,
    entity_end,
    is_alnum,
    mention_end,
    symbol_end,
    word_end,
)

BLOCK_BYTES = 1 << 20  # so that a block's tokens stay in the processor's cache from one kernel to the next
# Tokens whose spelling does not matter get a small number for a hash: dropped links and mentions, then each emoticon.
DROPPED, FIRST_EMOTICON = 1, 2
AMPERSAND, AT, BLANK, CLOSING, DOT, EXCLAMATION, HASH, OPENING, QUESTION = b"&@ ).!#(?"


@dataclass(frozen=True)
class Block:
    """Some posts' bytes."""

    data: Array  # uint8
    bounds: Array  # int64[n+1]
    present: Array  # bool[n]


@dataclass(frozen=True)
class Tokens:
    """The arrays with an element for each token are the splitter's, and last until it splits again."""

    data: Array
    post_starts: Array  # int64[n+1]
    text_hash: Array  # uint64[n]
    starts: Array
    ends: Array
    kinds: Array
    hashes: Array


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


class Splitter:
    def __init__(self, trie: Array, drop_links: bool) -> None:
        self._trie, self._drop_links = trie, drop_links
        self._make_room(0)

    def _make_room(self, size: int) -> None:
        self._data = np.zeros(size + PADDING, np.uint8)
        self._columns = [np.empty(size, dtype) for dtype in (np.int64, np.int64, np.uint8, np.uint64)]

    def split(self, block: Block, sketches: Array) -> Tokens:
        """Dropped links and mentions go straight into `sketches`: they are too many and too rare to remember."""
        size, posts = len(block.data), len(block.present)
        if size + PADDING > len(self._data):
            self._make_room(size + size // 8)
        self._data[:size] = block.data
        post_starts, text_hash = np.zeros(posts + 1, np.int64), np.empty(posts, np.uint64)
        given = self._data, block.bounds, block.present, CLASSES, self._trie, self._drop_links
        _split(*given, sketches, post_starts, text_hash, *self._columns)
        return Tokens(self._data, post_starts, text_hash, *(column[: post_starts[-1]] for column in self._columns))


@part
def _token(data: Array, at: int, before: int, classes: Array) -> tuple[int, int]:
    """The end and kind of what starts at `at`, if it is not an emoticon."""
    code, size = character(data, at)
    kind, end = np.int64(classes[code]), at + size
    tagged = code == HASH and classes[character(data, end)[0]] == LETTER
    if kind == LETTER or tagged:
        word, kind = word_end(data, at + tagged, classes)
        return (end, PUNCTUATION) if tagged and kind == LINK else (word, kind)
    if kind == SYMBOL:
        end = symbol_end(data, end, code, classes)
    elif code == AT and not is_alnum(before):
        end = mention_end(data, at)
        kind = MENTION if end > at + 1 else kind
    elif code == AMPERSAND:
        end = entity_end(data, at)
    elif (code == DOT) | (code == EXCLAMATION) | (code == QUESTION):
        while data[U64(end)] == code:
            end += 1
    return end, kind


@kernel
def _split(
    data: Array,
    bounds: Array,
    present: Array,
    classes: Array,
    trie: Array,
    drop_links: bool,
    sketches: Array,
    post_starts: Array,
    text_hash: Array,
    starts: Array,
    ends: Array,
    kinds: Array,
    hashes: Array,
) -> None:
    count = 0
    for post in range(len(present)):
        first = bounds[post]
        last = bounds[post + 1] if present[post] else first
        while first < last and data[first] <= BLANK:
            first += 1
        while first < last and data[last - 1] <= BLANK:
            last -= 1
        text_hash[post] = hash_span(data, first, last, U64(0))
        borrowed, data[last] = data[last], BLANK
        at, bracketed = first, False
        while at < last:
            byte = data[U64(at)]
            maybe_emoticon = trie[U64(trie[ROOT, byte]), data[U64(at + 1)]] != 0
            end, kind = alnum_end(data, at), WORD_TOKEN
            if (data[U64(end)] == BLANK) & (end > at) & (not maybe_emoticon):  # most tokens
                hashed, following = hash_span(data, at, end, HIGH_BITS), end + 1
            else:
                before = np.int64(data[U64(at - 1)]) if at > first else BLANK
                end, marker = emoticon_at(data, at, before, bracketed, trie, classes) if maybe_emoticon else (at, -1)
                if marker >= 0:
                    kind, hashed = EMOTICON, U64(FIRST_EMOTICON + marker)
                else:
                    end, kind = _token(data, at, before, classes)
                    if kind > EMOTICON:  # space
                        at = end
                        continue
                    bracketed = (byte == OPENING) | (bracketed & (byte != CLOSING))
                    hashed = hash_span(data, at, end, HIGH_BITS if kind == WORD_TOKEN or kind == MENTION else U64(0))
                    if kind >= LINK and drop_links:
                        observe(sketches, 0, hashed)
                        observe(sketches, 1, hashed)
                        hashed = U64(DROPPED)
                following = end + (data[U64(end)] == BLANK)
            token = U64(count)
            starts[token], ends[token], kinds[token], hashes[token] = at, end, kind, hashed
            count += 1
            at = following
        data[last] = borrowed
        post_starts[post + 1] = count
