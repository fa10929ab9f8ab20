"""Posts into tokens, each with its span, kind and hash.

Most tokens are words or single punctuation marks, whose ends are read off two bit maps of the block.
The two bytes at either end of a token tell when it may be anything else; then tokens.py and markers.py decide.
"""

import string
from dataclasses import dataclass

import numpy as np

from sentimill.pipeline.machine import PADDING, U64, WIDTH, between, copy, kernel, load, part, trailing_zeros
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.blocks import Block
from sentimill.pipeline.text.characters import (
    CLASSES,
    EMOTICON,
    LETTER_LEADS,
    LINK,
    MENTION,
    POST_BREAK,
    PUNCTUATION,
    WORD_TOKEN,
)
from sentimill.pipeline.text.funnel import observe
from sentimill.pipeline.text.hashing import CASELESS, hash_span
from sentimill.pipeline.text.markers import ROOT, emoticon_at
from sentimill.pipeline.text.tokens import APOSTROPHE, HASH, alnums, alphas, token_end

# Tokens whose spelling does not matter get a small number for a hash: dropped links and mentions, then each emoticon.
DROPPED, FIRST_EMOTICON = 1, 2
BLANK = 32
_LOW, _HIGH = LETTER_LEADS
_UNUSUAL_START, _UNUSUAL_END = 0x40, 0x80
_REACH = 48  # bytes that one look at a bit map covers
_TWO_BYTES, _FAR = U64(0xFFFF), U64(1 << _REACH)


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


class Splitter:
    def __init__(self, trie: Array, drop_links: bool) -> None:
        self._trie, self._pairs, self._drop_links = trie, _pairs(trie), drop_links
        self._make_room(0)

    def _make_room(self, size: int) -> None:
        self._given, self._data = np.zeros((2, size + PADDING), np.uint8)
        self._bit_maps = np.zeros((2, (size + PADDING) // WIDTH), np.uint32)
        self._columns = [np.empty(size, dtype) for dtype in (np.int64, np.int64, np.uint8, np.uint64)]

    def split(self, block: Block, sketch: Array) -> Tokens:
        """Dropped links and mentions go straight into `sketch`: they are too many and too rare to remember."""
        posts = len(block.present)
        size = len(block.data) + posts + 1
        if size + PADDING > len(self._data):
            self._make_room(size + size // 8)
        self._given[: len(block.data)] = block.data
        bounds, post_starts = np.zeros((2, posts + 1), np.int64)
        text_hash = np.empty(posts, np.uint64)
        _lay_out(self._given, block.bounds, block.present, self._data, bounds, text_hash, *self._bit_maps)
        tables = self._pairs, CLASSES, self._trie, self._drop_links
        begins, continues = self._bit_maps.view(np.uint8)
        _split(self._data, bounds, begins, continues, *tables, sketch, post_starts, *self._columns)
        return Tokens(self._data, post_starts, text_hash, *(column[: post_starts[-1]] for column in self._columns))


def _pairs(trie: Array) -> Array:
    """For any two bytes, the kind of token that starts with them, and whether one that they follow may go on."""
    alpha, alnum = list(string.ascii_letters.encode()), list((string.ascii_letters + string.digits).encode())
    pairs = np.full((256, 256), _UNUSUAL_START, np.uint8)
    pairs[list(string.punctuation.encode())] = PUNCTUATION
    pairs[list(b"@&")] = pairs[APOSTROPHE, alpha] = pairs[HASH, 0x80:] = _UNUSUAL_START
    letters = alnum + [lead for first, last in LETTER_LEADS for lead in range(first, last + 1)]
    pairs[letters] = pairs[HASH, letters] = WORD_TOKEN
    pairs[list(b".!?"), list(b".!?")] = _UNUSUAL_START
    pairs[trie[trie[ROOT, :256], :256] != 0] = _UNUSUAL_START
    pairs[0x80:] |= _UNUSUAL_END
    pairs[ord(":")] |= _UNUSUAL_END
    pairs[ord("."), alnum] |= _UNUSUAL_END
    return pairs.T.ravel()


@kernel
def _lay_out(
    given: Array,
    given_bounds: Array,
    present: Array,
    data: Array,
    bounds: Array,
    text_hash: Array,
    begins: Array,
    continues: Array,
) -> None:
    """Copy the trimmed posts with a break at each of `bounds`, and map the bytes that begin or continue a token."""
    size = 0
    for post in range(len(present)):
        first = given_bounds[post]
        last = given_bounds[post + 1] if present[post] else first
        while first < last and given[U64(first)] <= BLANK:
            first += 1
        while first < last and given[U64(last - 1)] <= BLANK:
            last -= 1
        text_hash[post] = hash_span(given, first, last, U64(0))
        for at in range(0, last - first, WIDTH):
            copy(given, first + at, data, size + 1 + at)
        bounds[post + 1] = size = size + 1 + last - first
        data[U64(size)] = POST_BREAK

    leads = long_leads = letters = joins = 0
    for place in range(size // WIDTH + 1):
        at = place * WIDTH
        # What spills over from the last WIDTH bytes.
        tails, after_letter = leads >> (WIDTH - 1) | long_leads >> (WIDTH - 2), letters >> (WIDTH - 1)
        leads = between(data, at, _LOW[0], _LOW[1]) | between(data, at, _HIGH[0], _HIGH[1])
        long_leads = leads & between(data, at, 0xE0, 0xFF)
        letters = alnums(data, at) | leads | (tails | leads << 1 | long_leads << 2) & between(data, at, 0x80, 0xBF)
        apostrophes = between(data, at, APOSTROPHE, APOSTROPHE) & (letters << 1 | after_letter) & alphas(data, at + 1)
        word = letters | apostrophes
        joins, after_joining = word | between(data, at, HASH, HASH), joins >> (WIDTH - 1)
        continues[place] = inside = word & (joins << 1 | after_joining)
        begins[place] = ~(inside | between(data, at, 0, BLANK))


@part
def _bits_from(bit_map: Array, at: int) -> np.uint64:
    return load(bit_map, at >> 3) >> U64(at & 7)


@kernel
def _split(
    data: Array,
    bounds: Array,
    begins: Array,
    continues: Array,
    pairs: Array,
    classes: Array,
    trie: Array,
    drop_links: bool,
    sketch: Array,
    post_starts: Array,
    starts: Array,
    ends: Array,
    kinds: Array,
    hashes: Array,
) -> None:
    count = 0
    for post in range(len(bounds) - 1):
        at, last = bounds[post] + 1, bounds[post + 1]
        while at < last:
            following = at + 1 + trailing_zeros(_bits_from(begins, at + 1) | _FAR)
            end = at + 1 + trailing_zeros(~_bits_from(continues, at + 1) | _FAR)
            kind = pairs[load(data, at) & _TWO_BYTES] & ~_UNUSUAL_END
            if (kind | pairs[load(data, end) & _TWO_BYTES] & _UNUSUAL_END <= PUNCTUATION) & (end - at < _REACH):
                hashed = hash_span(data, at, end, CASELESS * U64(kind == WORD_TOKEN))
            else:
                marker = -1
                if trie[U64(trie[ROOT, data[U64(at)]]), data[U64(at + 1)]]:
                    end, marker = emoticon_at(data, at, trie, classes)
                if marker >= 0:
                    kind, hashed = EMOTICON, U64(FIRST_EMOTICON + marker)
                else:
                    end, kind = token_end(data, at, classes)
                    if kind > EMOTICON:  # space
                        at = end
                        continue
                    hashed = hash_span(data, at, end, CASELESS * U64((kind == WORD_TOKEN) | (kind == MENTION)))
                    if kind >= LINK and drop_links:
                        observe(sketch, hashed, True)
                        hashed = U64(DROPPED)
                following = end + (data[U64(end)] == BLANK)
            token = U64(count)
            starts[token], ends[token], kinds[token], hashes[token] = at, end, kind, hashed
            count += 1
            at = following
        post_starts[post + 1] = count
