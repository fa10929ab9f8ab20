"""The text path: posts in; cleaned words, markers and scores out."""

import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from sentimill.pipeline.machine import AHEAD
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.blocks import blocks
from sentimill.pipeline.text.cache import TokenCache, with_room
from sentimill.pipeline.text.dictionary import SLANG, VALENCE_UNIT, Dictionary
from sentimill.pipeline.text.funnel import Funnel
from sentimill.pipeline.text.gather import find_terms, gather
from sentimill.pipeline.text.hashing import NOT
from sentimill.pipeline.text.rules import AFTER_NON_ASCII, AFTER_STOP_WORDS
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.text.special import SPECIAL_COLUMNS, count_special
from sentimill.pipeline.text.split import Tokens
from sentimill.pipeline.text.tagging import ContextScorer
from sentimill.pipeline.text.tally import Tally
from sentimill.pipeline.text.valence import VALENCE_COLUMNS

# A cache that has grown past either is emptied before the next batch.
MOST_TOKENS = 900_000
MOST_NAME_BYTES = 32 * 2**20


@dataclass(frozen=True)
class Scanned:
    word_starts: Array  # int64[n+1]
    words: Array  # uint32: the hash of each cleaned word, in order
    marker_starts: Array  # int64[n+1]
    markers: Array  # uint16: index into Scanner.marker_names and Scanner.marker_signs
    text_hash: Array  # uint64[n], of the text without surrounding white space
    senti: Array  # float32[n]: the SentiWordNet total
    valence: Array  # float32[n, VALENCE_COLUMNS]: the lexicon's sums, neither below zero, after negation
    special: Array | None  # uint16[n, SPECIAL_COLUMNS], when the settings ask
    funnel: Funnel
    names: dict[int, str]  # hash -> cleaned word, for the batch's commonest words; all of them in a small batch


class Scanner:
    """For one thread at a time. What it remembers between batches changes its speed, never its results."""

    def __init__(self, settings: TextSettings) -> None:
        self.settings = settings
        with _building:
            self._dictionary = _dictionary(settings)
        self.marker_names = self._dictionary.markers.names
        self.marker_signs = self._dictionary.markers.signs
        self._cache: TokenCache | None = TokenCache(settings, self._dictionary)
        self._terms = np.empty(0, np.int32)
        self._in_context = ContextScorer(self._cache, self._dictionary) if settings.tagging == "context" else None
        own = settings.valence
        self._weights = own.scope, float(own.negated_positive), float(own.negated_negative), float(own.before_but)

    def scan(self, texts: pa.Array | pa.ChunkedArray) -> Scanned:
        """A null is an empty post."""
        # The cache is put back only at the end: an interrupted batch would leave its counts in it.
        cache, self._cache = self._usable_cache(), None
        settings, posts, done = self.settings, len(texts), 0
        tally = Tally(cache, self._dictionary)
        phrases = self._dictionary.entries, cache.phrase_starts, cache.phrase_rows
        word_starts, marker_starts = np.zeros(posts + 1, np.int64), np.zeros(posts + 1, np.int64)
        words, markers = np.empty(32 * posts, np.uint32), np.empty(0, np.uint16)
        text_hash, senti = np.empty(posts, np.uint64), np.empty(posts, np.float32)
        valence = np.empty((posts, len(VALENCE_COLUMNS)), np.float32)
        special = np.empty((posts, len(SPECIAL_COLUMNS)), np.uint16) if settings.special else None

        for block in blocks(texts):
            here = slice(done, done + len(block.present))
            tokens = cache.splitter.split(block, tally.links)
            numbers = cache.rows_of(tokens)
            term_starts, terms = self._find_terms(tokens, numbers, cache, tally, valence[here])
            word_count, marker_count = int(word_starts[done]), int(marker_starts[done])
            words = with_room(words, word_count, word_count + len(terms))
            markers = with_room(markers, marker_count, marker_count + len(terms))
            tables = cache.rows, *phrases, not settings.negation_scope, cache.seen
            outputs = word_starts[1:][here], words, marker_starts[1:][here], markers, senti[here]
            gather(term_starts, terms, *tables, tally.posts_by_stages, *outputs, word_count, marker_count)
            text_hash[here] = tokens.text_hash
            if special is not None:
                special[here] = count_special(tokens, numbers, cache.rows, self._dictionary.entries)
            if self._in_context:
                for post in self._in_context.candidates(marker_starts[done : here.stop + 1], markers):
                    own = terms[term_starts[post] : term_starts[post + 1]]
                    senti[done + post] = self._in_context.score(tokens, numbers, post, own, cache)
            done = here.stop

        words, markers = words[: word_starts[-1]], markers[: marker_starts[-1]].copy()
        scanned = Scanned(
            word_starts, words, marker_starts, markers, text_hash, senti, valence, special, *tally.finish()
        )
        self._cache = cache
        return scanned

    def lexicon(self) -> tuple[Array, Array]:
        """Sorted hashes of cleaned words, `not_` forms included, and the mean valence of the entries behind each."""
        cache = TokenCache(self.settings, self._dictionary)
        starts, numbers = cache.rows_of_phrases(self._dictionary.lexicon_words)
        rows = cache.rows[np.unique(numbers[starts[:-1][np.diff(starts) == 1]])]
        rows = rows[(rows["valence"] != 0) & (rows["flags"] & SLANG == 0)]
        plain = rows[rows["stages"] & AFTER_STOP_WORDS != 0]
        negated = rows[(rows["stages"] & AFTER_NON_ASCII != 0) & self.settings.negation]
        weights = self.settings.valence
        factors = np.where(negated["valence"] > 0, weights.negated_positive, weights.negated_negative)
        hashes = np.concatenate([plain["word"], (negated["word"] ^ NOT).astype(np.uint32)])
        valences = np.concatenate([plain["valence"], negated["valence"] * factors]) / VALENCE_UNIT
        hashes, groups = np.unique(hashes, return_inverse=True)
        return hashes, (np.bincount(groups, valences) / np.bincount(groups)).astype(np.float32)

    def _usable_cache(self) -> TokenCache:
        cache = self._cache
        if cache is None or cache.count - cache.fixed > MOST_TOKENS or cache.name_bytes > MOST_NAME_BYTES:
            return TokenCache(self.settings, self._dictionary)
        return cache

    def _find_terms(
        self, tokens: Tokens, numbers: Array, cache: TokenCache, tally: Tally, valence: Array
    ) -> tuple[Array, Array]:
        self._terms = with_room(self._terms, 0, len(numbers) * cache.longest_phrase + AHEAD)
        term_starts = np.zeros(len(tokens.post_starts), np.int64)
        tally.posts_with_tokens += int(np.count_nonzero(tokens.post_starts[1:] != tokens.post_starts[:-1]))
        tables = cache.rows, self._dictionary.entries, cache.phrase_starts, cache.phrase_rows, self._dictionary.pairs
        rules = self.settings.negation_scope, self._weights
        outputs = cache.seen, term_starts, self._terms, valence
        find_terms(tokens.post_starts, numbers, *tables, *rules, *outputs)
        return term_starts, self._terms[: term_starts[-1]]


_building = threading.Lock()
_dictionary = lru_cache(maxsize=4)(Dictionary)
_thread = threading.local()


def scanner(settings: TextSettings) -> Scanner:
    """This thread's scanner for these settings."""
    if not hasattr(_thread, "scanner"):
        _thread.scanner = lru_cache(maxsize=2)(Scanner)
    return _thread.scanner(settings)
