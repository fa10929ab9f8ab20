"""All the word tables joined into one, so that a new word costs one look-up."""

from collections.abc import Sequence

import numpy as np

from sentimill.pipeline.store import Array
from sentimill.pipeline.text import tables
from sentimill.pipeline.text.interning import Interner
from sentimill.pipeline.text.lines import Lines
from sentimill.pipeline.text.markers import Markers
from sentimill.pipeline.text.settings import TextSettings

SLANG, NEGATOR, FILLER, NEGATABLE, STOP_WORD, IS_WORD, IS_MARKER, IS_DROPPED = (1 << bit for bit in range(8))
SENTI_UNIT = 10_000  # scores are summed as integers, so that words which cancel give exactly zero
SCORED_TAGS = tables.TAGS[:4]
ENTRY = np.dtype(
    [
        ("senti", np.int32, len(SCORED_TAGS)),
        ("valence", np.float32),
        ("slang", np.int32),  # these two index Dictionary.phrases
        ("antonym", np.int32),  # 0 for none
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
        columns = {
            kind: tables.read(settings.tables, kind) if used.get(kind, True) else [[], []]
            for kind in tables.COLUMNS
            if kind not in ("emoticons", "emoji")
        }
        self._interner = Interner(sum(len(table[0]) for table in columns.values()))
        listed = {kind: self._add(table[0]) for kind, table in columns.items()}
        # One more, blank, for the words that `find` numbers -1.
        self.entries = entries = np.zeros(self._interner.count + 1, ENTRY)

        flagged = {"slang": SLANG, "negators": NEGATOR, "fillers": FILLER, "stop_words": STOP_WORD}
        for kind, flag in flagged.items():
            entries["flags"][listed[kind]] |= flag
        self._add_tags(listed["parts_of_speech"], columns["parts_of_speech"][1])

        expansions, antonyms = columns["slang"][1], columns["antonyms"][1]
        self.phrases = ["", *expansions, *antonyms]
        entries["slang"][listed["slang"]] = 1 + np.arange(len(expansions))
        entries["antonym"][listed["antonyms"]] = 1 + len(expansions) + np.arange(len(antonyms))
        entries["flags"][listed["antonyms"]] |= NEGATABLE

        _, tags, scores = columns["sentiwordnet"]
        entries["senti"][listed["sentiwordnet"], _tag_numbers("".join(tags))] = np.rint(_numbers(scores) * SENTI_UNIT)
        self.lexicon_words, valences = columns["lexicon"]
        entries["valence"][listed["lexicon"]] = _numbers(valences)
        if settings.tables.hashtags == "default":
            entries["hashtag"] = np.sign(entries["valence"])
        entries["hashtag"][listed["hashtags"]] = [1 if sign == "positive" else -1 for sign in columns["hashtags"][1]]

    def find(self, hashes: Array) -> Array:
        """Indexes into `entries`."""
        return self._interner.find(hashes)

    def _add(self, words: Sequence[str]) -> Array:
        numbers = np.empty(len(words), np.int32)
        self._interner.intern(Lines.of(words).hashes, numbers)
        return numbers

    def _add_tags(self, numbers: Array, tags: Sequence[str]) -> None:
        lines = Lines.of(tags)
        self.entries["tag"][numbers] = _tag_numbers(lines.data[lines.bounds[:-1]].tobytes().decode())
        # After a negator, `work` is a verb, though it is more often a noun.
        places = np.flatnonzero((lines.text == ord("v")) | (lines.text == ord("a")))
        self.entries["flags"][numbers[lines.bounds.searchsorted(places, "right") - 1]] |= NEGATABLE


def _tag_numbers(letters: str) -> Array:
    numbered = letters.encode().translate(bytes.maketrans(tables.TAGS.encode(), bytes(range(len(tables.TAGS)))))
    return np.frombuffer(numbered, np.uint8)


def _numbers(cells: Sequence[str]) -> Array:
    return np.fromiter(map(float, cells), np.float64, len(cells))
