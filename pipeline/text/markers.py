"""Emoticons and emoji that tell a post's sentiment, and the boundaries that an emoticon needs."""

import html

import numpy as np

from sentimill.pipeline.machine import part
from sentimill.pipeline.store import Array
from sentimill.pipeline.text import tables
from sentimill.pipeline.text.characters import LETTER, POST_BREAK, ZWJ
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.text.tokens import character, is_digit

ROOT = 1  # of the trie; node 0 leads nowhere
_MARKER = 256  # the trie's column for the emoticon that ends at a node, plus one
_MOST_REPEATS = 64
_LONGEST_BRACKET = 100
CLOSING, COLON, COMMA, DOT, OPENING, PERCENT = b"):,.(%"


class Markers:
    def __init__(self, settings: TextSettings) -> None:
        emoticons = dict(zip(*tables.read(settings.tables, "emoticons"), strict=True))
        emoji = dict(zip(*tables.read(settings.tables, "emoji"), strict=True)) if settings.emoji_markers else {}
        self.emoticons = tuple(emoticons)
        self.names = (*emoticons, *emoji)
        self.signs = np.array(
            [1 if sign == "positive" else -1 for sign in (*emoticons.values(), *emoji.values())], "i1"
        )
        self.trie = _trie(self.emoticons)
        self._emoji = {name: number for number, name in enumerate(emoji, len(emoticons))}

    def of_emoji(self, emoji: str) -> int:
        """A folded emoji's number, or -1. A joined sequence that is not listed counts as its first part."""
        return self._emoji.get(emoji, self._emoji.get(emoji.partition(ZWJ)[0], -1))


def _trie(emoticons: tuple[str, ...]) -> Array:
    nodes: dict[bytes, int] = {b"": ROOT}
    cells = []
    for number, emoticon in enumerate(emoticons):
        for spelling in (emoticon.encode(), html.escape(emoticon, quote=False).encode()):
            for size, byte in enumerate(spelling):
                cells.append((nodes[spelling[:size]], byte, nodes.setdefault(spelling[: size + 1], len(nodes) + 1)))
            cells.append((nodes[spelling], _MARKER, number + 1))
    trie = np.zeros((len(nodes) + 1, _MARKER + 1), np.int32)
    for node, column, value in cells:
        trie[node, column] = value
    return trie


@part
def emoticon_at(data: Array, start: int, trie: Array, classes: Array) -> tuple[int, int]:
    """The end and number of the longest emoticon that stands free at `start`; the number is -1 if none does."""
    found, marker, before = start, -1, data[start - 1]
    if is_digit(data[start]) and (before > 32 or _bracketed(data, start)):  # 1.8) and (May 8)
        return found, marker
    at, node = start + 1, trie[ROOT, data[start]]
    while node:
        if trie[node, _MARKER]:
            last, end = data[at - 1], at
            while data[end] == last and end < at + _MOST_REPEATS:  # :))) and <333
                end += 1
            if _stands_free(data, end, before, classes):
                found, marker = end, trie[node, _MARKER] - 1
        node = trie[node, data[at]]
        at += 1
    return found, marker


@part
def _bracketed(data: Array, start: int) -> bool:
    at = start - 1
    while at > start - _LONGEST_BRACKET and data[at] != OPENING and data[at] != CLOSING and data[at] != POST_BREAK:
        at -= 1
    return data[at] == OPENING


@part
def _stands_free(data: Array, end: int, before: int, classes: Array) -> bool:
    last, after = data[end - 1], data[end]
    if is_digit(last):
        continued = ((after == DOT) | (after == COMMA) | (after == COLON)) and is_digit(data[end + 1])
        if is_digit(before) or continued or after == PERCENT:  # 7:3, <3.5 and <3%
            return False
    return last == CLOSING or classes[character(data, end)[0]] != LETTER
