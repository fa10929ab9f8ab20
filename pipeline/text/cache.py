"""The tokens that a thread has met, each with what the rules made of it."""

import numpy as np

from sentimill.pipeline.machine import AHEAD
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.blocks import Block
from sentimill.pipeline.text.characters import EMOTICON, LINK
from sentimill.pipeline.text.dictionary import IS_MARKER, Dictionary
from sentimill.pipeline.text.funnel import REGISTERS
from sentimill.pipeline.text.interning import Interner
from sentimill.pipeline.text.lines import Lines, join
from sentimill.pipeline.text.rules import AFTER_NEGATION, AFTER_PUNCTUATION, ROW, Cleaned, Rules
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.text.split import DROPPED, Splitter, Tokens

_ROOM = 1 << 15


def with_room(array: Array, used: int, wanted: int) -> Array:
    """The array, or a longer one that starts with the same `used` elements."""
    if wanted <= len(array):
        return array
    longer = np.empty((max(wanted, 4 * len(array)), *array.shape[1:]), array.dtype)
    longer[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # NumPy copies records field by field
    return longer


class TokenCache:
    """Row 0 stands for all dropped links and mentions. The emoticons and the dictionary's phrases come next."""

    def __init__(self, settings: TextSettings, dictionary: Dictionary) -> None:
        self._rules = Rules(settings, dictionary)
        self._interner = Interner(_ROOM)
        self.splitter = Splitter(dictionary.markers.trie, settings.drop_links)
        self.rows, self.forms = np.empty(_ROOM, ROW), np.empty((_ROOM, 4), np.uint64)
        self._names, self._name_spans = np.empty(8 * _ROOM, np.uint8), np.empty((_ROOM, 2), np.int64)
        self.seen = np.empty(_ROOM, np.bool_)  # in this batch
        self._numbers = np.empty(0, np.int32)
        self.count = self.name_bytes = 0

        emoticons = dictionary.markers.emoticons
        fixed = 1 + len(emoticons)
        self._interner.intern(np.arange(DROPPED, DROPPED + fixed, dtype=np.uint64), np.empty(fixed, np.int32))
        kinds = np.array([LINK] + [EMOTICON] * len(emoticons), np.uint8)
        self._append(self._rules.clean("\n".join(["", *emoticons, ""]).encode(), kinds))
        self.rows["stages"][0] = 0b11
        marked = self.rows[1:fixed]
        marked["entry"], marked["flags"], marked["valence"] = range(len(emoticons)), IS_MARKER, 0
        marked["stages"] = 0b111 | AFTER_NEGATION | AFTER_PUNCTUATION

        self.phrase_starts, self.phrase_rows = self.rows_of_phrases(dictionary.phrases)
        self.longest_phrase = max(1, int(np.diff(self.phrase_starts).max()))
        self.fixed = self.count

    def rows_of(self, tokens: Tokens) -> Array:
        """Each token's row, in an array that lasts until the next call."""
        self._numbers = with_room(self._numbers, 0, len(tokens.hashes) + AHEAD)
        numbers = self._numbers[: len(tokens.hashes)]
        new = self._interner.intern(tokens.hashes, numbers)
        if len(new):
            self._append(self._rules.clean(join(tokens.data, tokens.starts[new], tokens.ends[new]), tokens.kinds[new]))
        return numbers

    def rows_of_phrases(self, phrases: list[str]) -> tuple[Array, Array]:
        """Where each phrase's rows start, and the rows."""
        tokens = self.split_phrases(phrases)
        return tokens.post_starts, self.rows_of(tokens).copy()

    def split_phrases(self, phrases: list[str]) -> Tokens:
        lines = Lines.of(phrases)
        block = Block(lines.data, np.append(0, lines.ends), np.ones(len(phrases), np.bool_))
        return self.splitter.split(block, np.zeros(REGISTERS, np.uint8))

    def names(self, rows: Array) -> list[str]:
        spans = self._name_spans.take(rows, 0)
        return join(self._names, spans[:, 0].copy(), spans[:, 1].copy()).decode().split("\n")[:-1]

    def _append(self, cleaned: Cleaned) -> None:
        start, end, words = self.count, self.count + len(cleaned.rows), cleaned.words
        self.rows, self.forms = with_room(self.rows, start, end), with_room(self.forms, start, end)
        self.seen, self._name_spans = with_room(self.seen, start, end), with_room(self._name_spans, start, end)
        self._names = with_room(self._names, self.name_bytes, self.name_bytes + len(words.data))
        self.rows[start:end].view(np.uint8)[:] = cleaned.rows.view(np.uint8)
        self.forms[start:end], self.seen[start:end] = cleaned.forms, False
        self._name_spans[start:end, 0] = words.starts + self.name_bytes
        self._name_spans[start:end, 1] = words.ends + self.name_bytes
        self._names[self.name_bytes :][: len(words.data)] = words.data
        self.count, self.name_bytes = end, self.name_bytes + len(words.data)
