"""What the cleaning steps make of a word on its own. They run once for each distinct token, on many at a time."""

import string
from dataclasses import dataclass

import numpy as np
import Stemmer

from sentimill.pipeline.machine import part
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.characters import EMOTICON, KINDS, PUNCTUATION, SYMBOL, WORD_TOKEN, fold
from sentimill.pipeline.text.dictionary import IS_MARKER, IS_WORD, SCORED_TAGS, STOP_WORD, Dictionary
from sentimill.pipeline.text.lines import NON_ASCII, NOT_LETTERS, STRETCHED, Lines
from sentimill.pipeline.text.settings import TextSettings

# What every occurrence of a token needs, in half a cache line.
ROW = np.dtype(
    [
        ("word", np.uint32),
        ("senti", np.int32),
        ("entry", np.int32),  # in the dictionary; a marker's number for a marker
        ("valence", np.int16),
        ("opens", np.uint16),
        ("closes", np.uint16),
        ("flags", np.uint8),
        ("stages", np.uint8),  # a bit for each stage of the funnel that the token reaches
        ("read", np.uint32),  # in this batch, times seen before step 1,
        ("plain", np.uint32),  # and after step 3, as itself
        ("negated", np.uint32),  # and as `not_word`
    ]
)
FORM_OF_STAGE = (0, 0, 0, 0, 1, 2, 2, 3)  # a token has up to four spellings on its way
AFTER_LINKS, AFTER_NEGATION, AFTER_PUNCTUATION, AFTER_NON_ASCII = (1 << stage for stage in range(2, 6))
AFTER_STOP_WORDS = 0b1100_0000  # and so after stemming

# The last two letters of each suffix in Porter's algorithm, besides -s, -e and -y. Other words are their own stems.
_ENDINGS = np.zeros((256, 256), np.bool_)
_ENDINGS[:, list(b"sey")] = True
for _ending in b"ed ng al ul ll ci li ti er or on sm ic nt ou".split():
    _ENDINGS[tuple(_ending)] = True


@dataclass(frozen=True)
class Cleaned:
    rows: Array  # ROW[n]
    forms: Array  # uint64[n, 4]: the hash of each spelling
    words: Lines


class Rules:
    def __init__(self, settings: TextSettings, dictionary: Dictionary) -> None:
        self._settings, self._dictionary = settings, dictionary
        self._stemmer = Stemmer.Stemmer("porter", 0)
        # Which bytes each kind of token keeps: when it is looked up, in step 4, and in step 5.
        self._looked_up, self._unpunctuated, self._ascii = np.ones((3, KINDS, 256), np.bool_)
        self._looked_up[WORD_TOKEN, ord("#")] = False
        if settings.drop_punctuation:
            self._unpunctuated[:, list((string.punctuation + string.digits + "\x7f").encode())] = False
            self._unpunctuated[PUNCTUATION] = False
            self._unpunctuated[PUNCTUATION, list(b"!?")] = settings.keep_marks
            self._unpunctuated[EMOTICON] = True
        if settings.drop_non_ascii:
            self._ascii[:, 0x80:] = False
            self._ascii[SYMBOL] = settings.keep_symbols

    def clean(self, text: bytes, kinds: Array) -> Cleaned:
        """`text` has a token on each line."""
        settings, dictionary = self._settings, self._dictionary
        tokens = Lines.parse(text.lower(), len(kinds))
        foreign = tokens.having(NON_ASCII)
        if len(foreign):
            tokens = tokens.replaced(foreign, fold(tokens.take(foreign).decode(errors="replace")).encode())
        rows = self._look_up(tokens, kinds)
        untidy = tokens.having((NOT_LETTERS | STRETCHED) * settings.drop_punctuation)
        bare = tokens.edited(untidy, kinds, self._unpunctuated, 2)
        plain = bare.edited(foreign, kinds, self._ascii)
        words = self._stem(plain, kinds) if settings.stem else plain

        survives = (plain.ends > plain.starts) & (rows["flags"] & IS_MARKER == 0)
        stages = 0b1111 | (bare.ends > bare.starts) * AFTER_PUNCTUATION | survives * AFTER_NON_ASCII
        if settings.drop_stop_words:
            survives &= (rows["flags"] | dictionary.entries["flags"][dictionary.find(plain.hashes)]) & STOP_WORD == 0
        rows["stages"], rows["word"] = stages | survives * AFTER_STOP_WORDS, words.hashes
        forms = np.empty((len(kinds), 4), np.uint64)
        forms[:, 0], forms[:, 1], forms[:, 2], forms[:, 3] = tokens.hashes, bare.hashes, plain.hashes, words.hashes
        return Cleaned(rows, forms, words)

    def _look_up(self, tokens: Lines, kinds: Array) -> Array:
        dictionary, rows = self._dictionary, np.zeros(len(kinds), ROW)
        is_word, initials = kinds == WORD_TOKEN, tokens.data[tokens.starts]
        keys = tokens.edited((initials == ord("#")).nonzero()[0], kinds, self._looked_up)
        rows["entry"] = numbers = np.where(is_word, dictionary.find(keys.hashes), -1)
        rows["flags"], rows["valence"] = is_word * IS_WORD, dictionary.mark_valences[initials]

        listed = (numbers >= 0).nonzero()[0]
        if len(listed):
            entries = dictionary.entries.take(numbers[listed])
            rows["flags"][listed] |= entries["flags"]
            for name in ("valence", "opens", "closes"):
                rows[name][listed] = entries[name]
            scored = (entries["tag"] < len(SCORED_TAGS)).nonzero()[0]
            rows["senti"][listed[scored]] = entries["senti"][scored, entries["tag"][scored]]

        # The lexicon also knows `goooood` as `good`, and failing that `loooove` as `love`.
        stretched = keys.having(STRETCHED)
        for runs_to in (2, 1) if len(stretched) else ():
            stretched = stretched[is_word[stretched] & (rows["valence"][stretched] == 0)]
            cut = keys.edited(stretched, kinds, self._looked_up, runs_to).hashes[stretched]
            rows["valence"][stretched] = dictionary.entries["valence"][dictionary.find(cut)]

        symbols = (kinds == SYMBOL).nonzero()[0]
        if len(symbols):
            found = np.array([dictionary.markers.of_emoji(emoji) for emoji in tokens.take(symbols).decode().split()])
            rows["entry"][symbols], rows["flags"][symbols] = found, (found >= 0) * IS_MARKER
        return rows

    def _stem(self, words: Lines, kinds: Array) -> Lines:
        """As in Porter's own program, words of two letters stay as they are."""
        suffixed = _ENDINGS[words.data[words.ends - 2], words.data[words.ends - 1]]
        which = (suffixed & (words.ends - words.starts > 2) & (kinds == WORD_TOKEN)).nonzero()[0]
        if not len(which):
            return words
        return words.replaced(which, b"\n".join([*self._stemmer.stemWords(words.take(which).split()), b""]))


@part
def negated_stages(stages: int) -> int:
    """`not_word` is never a stop word."""
    return stages | AFTER_STOP_WORDS * (stages & AFTER_NON_ASCII != 0)
