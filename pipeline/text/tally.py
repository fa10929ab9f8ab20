"""The end of a batch: its counts are read off the cache's rows, which are left at zero for the next."""

import numpy as np

from sentimill.pipeline.machine import AHEAD, I64, U64, kernel, part, prefetch
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.cache import TokenCache
from sentimill.pipeline.text.dictionary import SLANG, Dictionary
from sentimill.pipeline.text.funnel import REGISTERS, STAGES, Funnel, observe
from sentimill.pipeline.text.hashing import NOT, mix
from sentimill.pipeline.text.rules import AFTER_LINKS, FORM_OF_STAGE, negated_stages

MOST_NAMES = 10_000
_REACHES = (np.arange(256) >> np.arange(len(STAGES))[:, None]) & 1  # [stage, set of stages]
_READ, _EXPANDED, _CLEANED = 0b001, 0b110, 0b1111_1000  # stages


class Tally:
    def __init__(self, cache: TokenCache, dictionary: Dictionary) -> None:
        self._cache, self._dictionary = cache, dictionary
        self.links = np.zeros(REGISTERS, np.uint8)  # a sketch of the dropped links and mentions
        self.posts_by_stages = np.zeros(256, np.int64)  # by the stages that any of a post's words reaches
        self.posts_with_tokens = 0

    def finish(self) -> tuple[Funnel, dict[int, str]]:
        cache = self._cache
        touched = cache.seen[: cache.count].nonzero()[0]
        cache.seen[touched] = False
        used, uses = np.empty((2, 2 * len(touched) + 1), np.int64)
        sketches, words_by_stages = np.zeros((len(STAGES), REGISTERS), np.uint8), np.zeros(256, np.int64)
        sketches[:2] = self.links
        phrases = self._dictionary.entries, cache.phrase_starts, cache.phrase_rows
        count = _drain(touched, cache.rows, cache.forms, *phrases, sketches, words_by_stages, used, uses)
        posts, words = _REACHES @ self.posts_by_stages, _REACHES @ words_by_stages
        posts[:2] = self.posts_with_tokens
        funnel = Funnel(tuple(posts.tolist()), tuple(words.tolist()), sketches.tobytes())
        return funnel, self._names(used[:count], uses[:count])

    def _names(self, used: Array, uses: Array) -> dict[int, str]:
        if len(used) > MOST_NAMES:
            common = (uses >= np.partition(uses, -MOST_NAMES)[-MOST_NAMES]).nonzero()[0]
            used, uses = used[common], uses[common]
        words = self._cache.rows["word"][np.where(used < 0, ~used, used)]
        words[used < 0] ^= np.uint32(int(NOT) & 0xFFFFFFFF)
        # Ties go by hash, not by row: the order of the rows is the cache's history.
        best = (uses << 32 | words).argsort()[-MOST_NAMES:]
        used = used[best]
        names = self._cache.names(np.where(used < 0, ~used, used))
        for at in (used < 0).nonzero()[0].tolist():
            names[at] = "not_" + names[at]
        return dict(zip(words[best].tolist(), names, strict=True))


@part
def _count(sketches: Array, words: Array, forms: Array, number: int, stages: int, times: int, negated: bool) -> None:
    words[U64(stages)] += times
    for stage in range(len(FORM_OF_STAGE)):
        hashed = forms[U64(number), FORM_OF_STAGE[stage]]
        observe(sketches[stage], mix(hashed ^ NOT) if negated else hashed, stages >> stage & 1 != 0)


@kernel
def _drain(
    touched: Array,
    rows: Array,
    forms: Array,
    entries: Array,
    phrase_starts: Array,
    phrase_rows: Array,
    sketches: Array,
    words: Array,
    used: Array,
    uses: Array,
) -> int:
    """Fills `used` with the rows that gave words (inverted for `not_word`) and `uses` with how often."""
    count = 0
    for at in range(len(touched)):
        ahead = touched[min(at + AHEAD, len(touched) - 1)]
        prefetch(rows, ahead)
        prefetch(forms, ahead * forms.shape[1])
        number = I64(touched[at])
        row = rows[U64(number)]
        read, plain, negated = I64(row.read), I64(row.plain), I64(row.negated)
        row.read = row.plain = row.negated = 0
        stages = row.stages & (_READ | _EXPANDED) * (read > 0)
        if not row.stages & AFTER_LINKS:
            words[stages] += read
            continue
        if read and row.flags & SLANG:
            stages, phrase = _READ, entries[row.entry].slang
            for place in range(phrase_starts[phrase], phrase_starts[phrase + 1]):
                word = I64(phrase_rows[place])
                _count(sketches, words, forms, word, rows[word].stages & _EXPANDED, read, False)
        cleaned = row.stages & _CLEANED * (plain > 0)
        # One visit to the sketches serves both counts.
        _count(sketches, words, forms, number, stages | cleaned, 0, False)
        words[U64(stages)] += read
        words[U64(cleaned)] += plain
        used[U64(count)], uses[U64(count)] = number, plain
        count += cleaned >> 7
        if negated:
            cleaned = negated_stages(I64(row.stages)) & _CLEANED
            _count(sketches, words, forms, number, cleaned, negated, True)
            used[count], uses[count] = ~number, negated
            count += cleaned >> 7
    return count
