"""Which characters are letters, punctuation, symbols or space, and the kinds of token that they make."""

import unicodedata
from functools import partial

import numpy as np

from sentimill.pipeline.store import Array

# Kinds of token. The first three are also classes of character, as are the last three.
WORD_TOKEN, PUNCTUATION, SYMBOL, LINK, MENTION, EMOTICON, SPACE, MODIFIER, JOINER = range(9)
KINDS = 6
LETTER = WORD_TOKEN
POST_BREAK = 0  # the space that the splitter puts between posts

# First and last code points. Whatever is not listed is a letter, digits included.
_PUNCTUATION = [(0x21, 0x2F), (0x3A, 0x40), (0x5B, 0x60), (0x7B, 0x7E), (0xA1, 0xBF)]
_PUNCTUATION += [(0x2010, 0x2027), (0x2030, 0x205E), (0x2E00, 0x2E7F), (0x3001, 0x303F), (0xFE10, 0xFE6F)]
_PUNCTUATION += [(0xFF01, 0xFF0F), (0xFF1A, 0xFF20), (0xFF5B, 0xFF65), (0xFFFC, 0xFFFD)]
_SYMBOLS = [(0x203C, 0x203C), (0x2049, 0x2049), (0x2070, 0x2BFF), (0xE000, 0xF8FF), (0x1F000, 0x1FAFF)]
_SPACE = [(0, 0x20), (0x7F, 0xA0), (0x2000, 0x200F), (0x2028, 0x202F), (0x205F, 0x206F), (0x3000, 0x3000)]
_SPACE += [(0xFEFF, 0xFEFF), (0xE0000, 0xE01EF)]
_MODIFIERS = [(0xFE0E, 0xFE0F), (0x1F3FB, 0x1F3FF)]  # variation selectors and skin tones
# First bytes in UTF-8 of characters that are all letters: Latin, Greek, Cyrillic, Indic, Chinese, Korean and more.
LETTER_LEADS = (0xC3, 0xE1), (0xE4, 0xED)
ZWJ = "\u200d"
FIRST_FLAG_LETTER, LAST_FLAG_LETTER = 0x1F1E6, 0x1F1FF


def _classes() -> Array:
    classes = np.zeros(2**21, np.uint8)  # all that four bytes of UTF-8 can spell
    listed = (PUNCTUATION, _PUNCTUATION), (SYMBOL, _SYMBOLS), (SPACE, _SPACE), (MODIFIER, _MODIFIERS)
    for kind, ranges in listed:
        for first, last in ranges:
            classes[first : last + 1] = kind
    classes[ord(ZWJ)] = JOINER
    return classes


def _spelled(ranges: list[tuple[int, int]]) -> str:
    return "".join(f"\\U{first:08x}-\\U{last:08x}" for first, last in ranges)


CLASSES = _classes()

# What the entries of a user's table must look like, once folded, to be one token.
_LETTERS = f"[^{_spelled(_PUNCTUATION + _SYMBOLS + _SPACE)}]+"
_SYMBOL = f"[{_spelled(_SYMBOLS)}]"
WORD = f"{_LETTERS}(?:'(?=[a-z]){_LETTERS})*"
EMOJI = f"[{_spelled([(FIRST_FLAG_LETTER, LAST_FLAG_LETTER)])}]{{2}}|{_SYMBOL}(?:{ZWJ}{_SYMBOL})*"

_FOLDED = [("’", "'"), ("‘", "'"), *((chr(code), "") for first, last in _MODIFIERS for code in range(first, last + 1))]


def fold(text: str) -> str:
    """Lower case, composed accents, straight apostrophes, and emoji without variation selectors or skin tones."""
    for old, new in _FOLDED:
        text = text.replace(old, new)
    # Line by line, because one doubtful character sends all of a string down the slow path.
    return "\n".join(map(partial(unicodedata.normalize, "NFC"), text.split("\n"))).lower()
