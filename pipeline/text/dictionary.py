"""All the word tables joined into one, so that a new word costs one look-up."""

from collections.abc import Sequence

import numpy as np

from sentimill.pipeline.store import Array
from sentimill.pipeline.text import tables
from sentimill.pipeline.text.interning import Interner
from sentimill.pipeline.text.lines import Lines
from sentimill.pipeline.text.markers import Markers
from sentimill.pipeline.text.settings import TextSettings

SLANG, NEGATOR, FILLER, NEGATABLE, STOP_WORD, IS_WORD, IS_MARKER, BUT = (1 << bit for bit in range(8))
SENTI_UNIT = 10_000  # scores are summed as integers, so that words which cancel give exactly zero
VALENCE_UNIT = 100
PAIR = np.dtype([("key", np.int64), ("valence", np.int64)])  # key: the two words' entries
SCORED_TAGS = tables.TAGS[:4]
ENTRY = np.dtype(
    [
        ("senti", np.int32, len(SCORED_TAGS)),
        ("slang", np.int32),  # these two index Dictionary.phrases
        ("antonym", np.int32),  # 0 for none
        ("valence", np.int16),
        ("opens", np.uint16),  # two words can be a pair in the lexicon only if `opens & closes` is not zero
        ("closes", np.uint16),
        ("flags", np.uint8),
        ("tag", np.uint8),  # index into TAGS; a word that no table lists is a noun
        ("hashtag", np.int8),
    ],
    align=True,
)


class Dictionary:
    """Read-only once built, so threads share it. Where a table lists a word twice, the later line counts."""

    def __init__(self, settings: TextSettings) -> None:
        self.markers = Markers(settings)
        used = {"slang": settings.expand_slang, "negators": settings.negation, "stop_words": settings.drop_stop_words}
        used["antonyms"] = used["fillers"] = settings.negation and not settings.negation_scope
        columns: dict[str, list[list[str]]] = {
            kind: tables.read(settings.tables, kind) if used.get(kind, True) else [[], []]
            for kind in tables.COLUMNS
            if kind not in ("emoticons", "emoji")
        }
        self._interner = Interner(sum(len(table[0]) for table in columns.values()))
        listed = {kind: self._add(table[0]) for kind, table in columns.items()}
        self.lexicon_words = columns["lexicon"][0]
        pairs = _pairs(self.lexicon_words, columns["negators"][0])
        paired = self._add([word for pair in pairs for word in pair]).astype(np.int64).reshape(-1, 2)
        but = self._add(["but"])
        # One more, blank, for the words that `find` numbers -1.
        self.entries = entries = np.zeros(self._interner.count + 1, ENTRY)

        flagged = {"slang": SLANG, "negators": NEGATOR, "fillers": FILLER, "stop_words": STOP_WORD}
        for kind, flag in flagged.items():
            entries["flags"][listed[kind]] |= flag
        entries["flags"][but] |= BUT
        self._add_tags(listed["parts_of_speech"], columns["parts_of_speech"][1])

        expansions, antonyms = columns["slang"][1], columns["antonyms"][1]
        self.phrases = ["", *expansions, *antonyms]
        entries["slang"][listed["slang"]] = 1 + np.arange(len(expansions))
        entries["antonym"][listed["antonyms"]] = 1 + len(expansions) + np.arange(len(antonyms))
        entries["flags"][listed["antonyms"]] |= NEGATABLE

        _, tags, scores = columns["sentiwordnet"]
        entries["senti"][listed["sentiwordnet"], _tag_numbers("".join(tags))] = np.rint(_numbers(scores) * SENTI_UNIT)

        valences = np.rint(_numbers(columns["lexicon"][1]) * VALENCE_UNIT)
        entries["valence"][listed["lexicon"]] = valences
        self._add_pairs(paired[:, 0], paired[:, 1], valences[list(pairs.values())])
        self._lend_valences(listed["lexicon"], columns["negators"][0], *columns["slang"])
        self.mark_valences = np.zeros(256, np.int16)
        self.mark_valences[list(b"!?")] = entries["valence"][self._numbers_of(["!", "?"])]
        if settings.tables.hashtags == "default":
            entries["hashtag"] = np.sign(entries["valence"])
        entries["hashtag"][listed["hashtags"]] = [1 if sign == "positive" else -1 for sign in columns["hashtags"][1]]

    def find(self, hashes: Array) -> Array:
        """Indexes into `entries`."""
        return self._interner.find(hashes)

    def _numbers_of(self, words: Sequence[str]) -> Array:
        return self.find(Lines.of(words).hashes)

    def _add_pairs(self, firsts: Array, seconds: Array, valences: Array) -> None:
        self.entries["closes"][seconds] = bits = (1 << seconds % 16).astype(np.uint16)
        np.bitwise_or.at(self.entries["opens"], firsts, bits)
        keys = firsts << 32 | seconds
        self.pairs = np.empty(len(keys), PAIR)
        self.pairs["key"], self.pairs["valence"] = np.sort(keys), valences[keys.argsort()]

    def _lend_valences(self, own: Array, negators: list[str], slang: list[str], expansions: list[str]) -> None:
        """Where the lexicon lacks them, `can't` is worth `cant`, and slang the sum of its plain words."""
        meanings = {word: [word.replace("'", "")] for word in negators}
        meanings |= {word: expansion.split() for word, expansion in zip(slang, expansions, strict=True)}
        lent = self.entries["valence"][self._numbers_of([word for words in meanings.values() for word in words])]
        owners = np.repeat(np.arange(len(meanings)), np.fromiter(map(len, meanings.values()), np.int64))
        sums = np.bincount(owners, lent, len(meanings)).clip(-(2**14), 2**14)
        kept = self.entries["valence"][own]
        self.entries["valence"][self._numbers_of(list(meanings))] = sums
        self.entries["valence"][own] = kept

    def _add(self, words: Sequence[str]) -> Array:
        numbers = np.empty(len(words), np.int32)
        self._interner.intern(Lines.of(words).hashes, numbers)
        return numbers

    def _add_tags(self, numbers: Array, tags: Sequence[str]) -> None:
        lines = Lines.of(tags)
        self.entries["tag"][numbers] = _tag_numbers(lines.data[lines.starts].tobytes().decode())
        # After a negator, `work` is a verb, though it is more often a noun.
        places = np.flatnonzero((lines.data == ord("v")) | (lines.data == ord("a")))
        self.entries["flags"][numbers[lines.ends.searchsorted(places)]] |= NEGATABLE


def _pairs(lexicon: Sequence[str], negators: Sequence[str]) -> dict[tuple[str, str], int]:
    """The lexicon's two-word entries, with their line. `cant wait` also stands for `can't wait`."""
    spelled = {word.replace("'", ""): word for word in negators if "'" in word}
    pairs = {}
    for line, entry in enumerate(lexicon):
        if entry.count(" ") == 1:
            first, second = entry.split(" ")
            pairs[first, second] = pairs[spelled.get(first, first), spelled.get(second, second)] = line
    return pairs


def _tag_numbers(letters: str) -> Array:
    numbered = letters.encode().translate(bytes.maketrans(tables.TAGS.encode(), bytes(range(len(tables.TAGS)))))
    return np.frombuffer(numbered, np.uint8)


def _numbers(cells: Sequence[str]) -> Array:
    return np.fromiter(map(float, cells), np.float64, len(cells))
