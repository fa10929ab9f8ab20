"""The end of a batch: its counts are read off the cache's rows, which are left at zero for the next."""

import numpy as np

from sentimill.pipeline.store import Array
from sentimill.pipeline.text.cache import TokenCache, with_room
from sentimill.pipeline.text.dictionary import IS_DROPPED, SLANG, Dictionary
from sentimill.pipeline.text.funnel import REGISTERS, STAGES, Funnel, observe
from sentimill.pipeline.text.hashing import NOT, U64, kernel, mix, part, prefetch
from sentimill.pipeline.text.rules import FORM_OF_STAGE

MOST_NAMES = 20_000
_REACHES = (np.arange(256) >> np.arange(len(STAGES))[:, None]) & 1
_AHEAD = 8


class Tally:
    def __init__(self, cache: TokenCache, dictionary: Dictionary) -> None:
        self._cache, self._dictionary = cache, dictionary
        self.sketches = np.zeros((len(STAGES), REGISTERS), np.uint8)
        self.posts_by_stages = np.zeros(256, np.int64)  # by the stages that any of a post's words reaches
        self.posts_with_tokens = 0
        self.touched, self.touches = np.empty(0, np.int32), 0

    def make_room(self) -> None:
        self.touched = with_room(self.touched, self.touches, self._cache.count + 1)

    def finish(self) -> tuple[Funnel, dict[int, str]]:
        cache = self._cache
        # Slang and antonyms bring in the fixed rows without their being read.
        touched = self.touched[: self.touches]
        touched = np.concatenate([touched[touched >= cache.fixed], np.arange(cache.fixed, dtype=np.int32)])
        words, used, uses = np.zeros(len(STAGES), np.int64), *np.empty((2, 2 * len(touched)), np.int64)
        phrases = self._dictionary.entries, cache.phrase_starts, cache.phrase_rows
        count = _drain(touched, cache.rows, cache.forms, *phrases, self.sketches, words, used, uses)
        posts = _REACHES @ self.posts_by_stages
        posts[:2] = self.posts_with_tokens
        funnel = Funnel(tuple(posts.tolist()), tuple(words.tolist()), self.sketches.tobytes())
        return funnel, self._names(used[:count], uses[:count])

    def _names(self, used: Array, uses: Array) -> dict[int, str]:
        if len(used) > MOST_NAMES:
            least = np.partition(uses, -MOST_NAMES)[-MOST_NAMES]
            used = np.concatenate([used[uses > least], used[uses == least]])[:MOST_NAMES]
        plain, negated = used[used >= 0], ~used[used < 0]
        hashes = self._cache.rows["word"]
        names = dict(zip(hashes[plain].tolist(), self._cache.names(plain), strict=True))
        if len(negated):
            not_hashes = (hashes[negated] ^ NOT).astype(np.uint32).tolist()
            names.update(zip(not_hashes, ("not_" + name for name in self._cache.names(negated)), strict=True))
        return names


@part
def _count(sketches: Array, words: Array, stage: int, hashed: np.uint64, times: int) -> None:
    words[stage] += times
    observe(sketches, stage, hashed)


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
        ahead = touched[min(at + _AHEAD, len(touched) - 1)]
        prefetch(rows, ahead)
        prefetch(forms, ahead * forms.shape[1])
        number = U64(touched[at])
        row = rows[number]
        read, plain, negated = np.int64(row.read), np.int64(row.plain), np.int64(row.negated)
        if not read | plain | negated:
            continue
        row.read = row.plain = row.negated = 0
        if row.flags & IS_DROPPED:
            words[0] += read
            words[1] += read
        elif read and row.flags & SLANG:
            _count(sketches, words, 0, forms[number, 0], read)
            phrase = entries[row.entry].slang
            for place in range(phrase_starts[phrase], phrase_starts[phrase + 1]):
                for stage in range(1, 3):
                    if rows[phrase_rows[place]].stages >> stage & 1:
                        _count(sketches, words, stage, forms[phrase_rows[place], 0], read)
        elif read:
            for stage in range(3):
                _count(sketches, words, stage, forms[number, 0], read)
        for is_negated in range(2):
            times, stages = (negated, row.negated_stages) if is_negated else (plain, row.stages)
            if not times:
                continue
            for stage in range(3, len(FORM_OF_STAGE)):
                if stages >> stage & 1:
                    hashed = forms[number, FORM_OF_STAGE[stage]]
                    _count(sketches, words, stage, mix(hashed ^ NOT) if is_negated else hashed, times)
            used[count], uses[count] = ~touched[at] if is_negated else touched[at], times
            count += stages >> 7
    return count
