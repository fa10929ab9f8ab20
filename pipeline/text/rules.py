"""What the cleaning steps make of a word on its own. They run once for each distinct token, on many at a time."""

import string
from dataclasses import dataclass

import numpy as np
import Stemmer

from sentimill.pipeline.store import Array
from sentimill.pipeline.text.characters import EMOTICON, KINDS, PUNCTUATION, SYMBOL, WORD_TOKEN, fold
from sentimill.pipeline.text.dictionary import IS_MARKER, IS_WORD, SCORED_TAGS, STOP_WORD, Dictionary
from sentimill.pipeline.text.lines import Lines
from sentimill.pipeline.text.settings import TextSettings

# What every occurrence of a token needs, in half a cache line.
ROW = np.dtype(
    [
        ("word", np.uint32),
        ("senti", np.int32),
        ("valence", np.float32),
        ("entry", np.int32),  # in the dictionary; a marker's number for a marker
        ("flags", np.uint8),
        ("stages", np.uint8),  # a bit for each stage of the funnel that the token reaches
        ("negated_stages", np.uint8),  # the same for `not_word`, which is never a stop word
        ("hashtag", np.int8),
        ("read", np.uint32),  # in this batch, times seen before step 1,
        ("plain", np.uint32),  # and after step 3, as itself
        ("negated", np.uint32),  # and as `not_word`
    ]
)
FORM_OF_STAGE = (0, 0, 0, 0, 1, 2, 2, 3)  # a token has up to four spellings on its way
AFTER_PUNCTUATION, AFTER_NON_ASCII, AFTER_STOP_WORDS = 0b1_0000, 0b1110_0000, 0b1100_0000

# The last two letters of each suffix in Porter's algorithm, besides -s, -e and -y. Other words are their own stems.
_ENDINGS = np.zeros((256, 256), np.bool_)
_ENDINGS[:, list(b"sey")] = True
for _ending in b"ed ng al ul ll ci li ti er or on sm ic nt ou".split():
    _ENDINGS[tuple(_ending)] = True


@dataclass(frozen=True)
class Cleaned:
    rows: Array  # ROW[n]
    forms: Array  # uint64[n, 4]: the hash of each spelling
    names: Array  # uint8: the cleaned words
    name_spans: Array  # int64[n, 2]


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
        settings = self._settings
        tokens = Lines.parse(fold(text.decode(errors="replace")).encode(), len(kinds))
        rows = self._look_up(tokens, kinds)
        bare = tokens.edited(kinds, self._unpunctuated, 2 if settings.drop_punctuation else 0)
        plain = bare.edited(kinds, self._ascii)

        survives = (plain.lengths > 0) & (rows["flags"] & IS_MARKER == 0)
        rows["stages"] = rows["negated_stages"] = (
            0b1111 | (bare.lengths > 0) * AFTER_PUNCTUATION | survives * AFTER_NON_ASCII
        )
        if settings.drop_stop_words:
            flags = rows["flags"] | self._dictionary.entries["flags"][self._dictionary.find(plain.hashes)]
            rows["stages"][flags & STOP_WORD != 0] &= 0xFF ^ AFTER_STOP_WORDS

        forms, spans = np.empty((len(kinds), 4), np.uint64), np.empty((len(kinds), 2), np.int64)
        forms[:, 0], forms[:, 1], forms[:, 2], forms[:, 3] = tokens.hashes, bare.hashes, plain.hashes, plain.hashes
        spans[:, 0], spans[:, 1] = plain.bounds[:-1], plain.bounds[1:] - 1
        names = plain.text
        if settings.stem:
            which, stems = self._stem(plain, kinds)
            forms[which, 3] = stems.hashes
            spans[which, 0], spans[which, 1] = len(names) + stems.bounds[:-1], len(names) + stems.bounds[1:] - 1
            names = np.concatenate([names, stems.text])
        rows["word"] = forms[:, 3]
        return Cleaned(rows, forms, names, spans)

    def _look_up(self, tokens: Lines, kinds: Array) -> Array:
        dictionary, rows = self._dictionary, np.zeros(len(kinds), ROW)
        is_word = kinds == WORD_TOKEN
        keys = tokens.edited(kinds, self._looked_up)
        rows["entry"] = numbers = np.where(is_word, dictionary.find(keys.hashes), -1)
        rows["flags"] = is_word * IS_WORD

        listed = (numbers >= 0).nonzero()[0]
        entries = dictionary.entries[numbers[listed]]
        rows["flags"][listed] |= entries["flags"]
        rows["valence"][listed], rows["hashtag"][listed] = entries["valence"], entries["hashtag"]
        scored = (entries["tag"] < len(SCORED_TAGS)).nonzero()[0]
        rows["senti"][listed[scored]] = entries["senti"][scored, entries["tag"][scored]]

        # The lexicon also knows `goooood` as `good`, and failing that `loooove` as `love`.
        text = keys.text
        runs = ((text[2:] == text[1:-1]) & (text[2:] == text[:-2])).nonzero()[0]
        stretched = keys.bounds.searchsorted(runs, "right") - 1
        stretched = stretched[(np.diff(stretched, prepend=-1) > 0) & is_word[stretched]] if len(runs) else runs
        for runs_to in (2, 1) if len(stretched) else ():
            stretched = stretched[rows["valence"][stretched] == 0]
            cut = Lines.parse(keys.take(stretched), len(stretched)).edited(kinds[stretched], self._looked_up, runs_to)
            rows["valence"][stretched] = dictionary.entries["valence"][dictionary.find(cut.hashes)]

        symbols = (kinds == SYMBOL).nonzero()[0]
        if len(symbols):
            found = np.array([dictionary.markers.of_emoji(emoji) for emoji in tokens.take(symbols).decode().split()])
            rows["entry"][symbols], rows["flags"][symbols] = found, (found >= 0) * IS_MARKER
        rows["flags"][kinds == EMOTICON] = IS_MARKER
        return rows

    def _stem(self, words: Lines, kinds: Array) -> tuple[Array, Lines]:
        """Which words may have a suffix, and their stems. As in Porter's own program, two letters stay as they are."""
        ends = words.bounds[1:] - 1
        suffixed = _ENDINGS[words.data[ends - 2], words.data[ends - 1]]
        which = (suffixed & (words.lengths > 2) & (kinds == WORD_TOKEN)).nonzero()[0]
        stems = self._stemmer.stemWords(words.take(which).split())
        return which, Lines.parse(b"\n".join([*stems, b""]), len(which))
