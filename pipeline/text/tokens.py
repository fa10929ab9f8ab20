"""Where a token ends. Each function looks ahead a bounded way or consumes what it reads, so splitting is linear.

A space stands before and after each post in `data`, and ends every token.
"""

from sentimill.pipeline.machine import I64, U64, WIDTH, between, load, part, trailing_zeros
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.characters import (
    FIRST_FLAG_LETTER,
    JOINER,
    LAST_FLAG_LETTER,
    LETTER,
    LINK,
    MENTION,
    MODIFIER,
    PUNCTUATION,
    SYMBOL,
    WORD_TOKEN,
)

_LOWER_CASE = U64(0x2020202020202020)
_HTTP, _HTTPS, _WWW, _AMP, _LT, _GT, _QUOT = (
    int.from_bytes(text, "little") for text in (b"http:", b"https:", b"www.", b"&amp;", b"&lt;", b"&gt;", b"&quot;")
)
AMPERSAND, APOSTROPHE, AT, COLON, DOT, EXCLAMATION, HASH, HYPHEN, QUESTION, SLASH, UNDERSCORE = b"&'@:.!#-?/_"


@part
def is_digit(byte: int) -> bool:
    return (byte >= 48) & (byte <= 57)


@part
def is_alpha(byte: int) -> bool:
    return (byte | 32 >= 97) & (byte | 32 <= 122)


@part
def is_alnum(byte: int) -> bool:
    return is_alpha(byte) | is_digit(byte)


@part
def character(data: Array, at: int) -> tuple[int, int]:
    """A code point and its size in bytes. A byte that is not UTF-8 reads as a space."""
    lead = I64(data[U64(at)])
    if lead < 0x80:
        return lead, 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead & (0x7F >> size)
    for following in range(at + 1, at + size):
        if lead < 0xC0 or data[U64(following)] >> 6 != 2:
            return 32, 1
        code = code << 6 | I64(data[U64(following)]) & 0x3F
    return code, size


@part
def alphas(data: Array, at: int) -> int:
    return between(data, at, 97, 122) | between(data, at, 65, 90)


@part
def alnums(data: Array, at: int) -> int:
    return alphas(data, at) | between(data, at, 48, 57)


@part
def alnum_end(data: Array, at: int) -> int:
    size = WIDTH
    while size == WIDTH:
        size = trailing_zeros(~alnums(data, at))
        at += size
    return at


@part
def _link_end(data: Array, at: int) -> int:
    size = WIDTH
    while size == WIDTH:
        size = trailing_zeros(~between(data, at, 33, 127))
        at += size
    return at


@part
def _spells(data: Array, at: int, text: int, size: int) -> bool:
    return (load(data, at) | _LOWER_CASE) << U64(64 - 8 * size) == U64(text) << U64(64 - 8 * size)


@part
def _is_address(data: Array, start: int, dot: int) -> bool:
    """`www.name`, `bit.ly/` or `pic.twitter.com/`, given the first dot."""
    if _spells(data, start, _WWW, 4) and dot == start + 3:
        return is_alnum(data[dot + 1])
    for _ in range(2):
        end = alnum_end(data, dot + 1)
        if data[end] == SLASH:
            return 3 <= end - dot <= 4 and is_alpha(data[dot + 1]) and is_alpha(data[end - 1])
        if data[end] != DOT or end == dot + 1:
            break
        dot = end
    return False


@part
def _word_end(data: Array, start: int, classes: Array) -> tuple[int, int]:
    """The end and kind of what starts with a letter or digit: a word, or a link."""
    end = alnum_end(data, start)
    if data[end] == DOT and _is_address(data, start, end):
        return _link_end(data, end), LINK
    while data[end] >= 0x80 or data[end] == APOSTROPHE:
        code, size = character(data, end)
        inner_apostrophe = (code == APOSTROPHE or code | 1 == 0x2019) and is_alpha(data[end + size])
        if classes[code] != LETTER and not inner_apostrophe:
            break
        end = alnum_end(data, end + size)
    if data[end] == COLON:
        scheme = end - 5 if data[end - 1] | 32 == 115 else end - 4
        if scheme >= start and _spells(data, scheme, _HTTPS if end - scheme == 5 else _HTTP, end - scheme + 1):
            return (_link_end(data, end), LINK) if scheme == start else (scheme, WORD_TOKEN)
    return end, WORD_TOKEN


@part
def _mention_end(data: Array, at: int) -> int:
    """`@name`, Mastodon's `@name@host.org` or Bluesky's `@name.bsky.social`; just past the `@` if it is none."""
    end, in_host = at + 1, False
    while True:
        end = alnum_end(data, end)
        byte = data[end]
        if (byte == DOT) | (byte == AT) and end > at + 1 and 97 <= data[end + 1] <= 122:
            in_host = True
        elif byte != UNDERSCORE and not (byte == HYPHEN and in_host):
            return end
        end += 1


@part
def _entity_end(data: Array, at: int) -> int:
    """Some files are escaped twice, and the `amp` of `&amp;` is no word."""
    for entity, size in ((_AMP, 5), (_LT, 4), (_GT, 4), (_QUOT, 6)):
        if load(data, at) << U64(64 - 8 * size) == U64(entity) << U64(64 - 8 * size):
            return at + size
    return at + 1


@part
def _symbol_end(data: Array, end: int, first: int, classes: Array) -> int:
    """The end of an emoji whose first character ends at `end`: modifiers, joined symbols, a flag's second letter."""
    code, size = character(data, end)
    if min(first, code) >= FIRST_FLAG_LETTER and max(first, code) <= LAST_FLAG_LETTER:
        return end + size
    while True:
        if classes[code] == JOINER:
            code, joined = character(data, end + size)
            if classes[code] != SYMBOL:
                return end
            size += joined
        elif classes[code] != MODIFIER:
            return end
        end += size
        code, size = character(data, end)


@part
def token_end(data: Array, at: int, classes: Array) -> tuple[int, int]:
    """The end and kind of what starts at `at`, if it is not an emoticon."""
    code, size = character(data, at)
    kind, end = I64(classes[code]), at + size
    tagged = code == HASH and classes[character(data, end)[0]] == LETTER
    if kind == LETTER or tagged:
        word, kind = _word_end(data, at + tagged, classes)
        return (end, PUNCTUATION) if tagged and kind == LINK else (word, kind)
    if kind == SYMBOL:
        end = _symbol_end(data, end, code, classes)
    elif code == AT and not is_alnum(data[U64(at - 1)]):
        end = _mention_end(data, at)
        kind = MENTION if end > at + 1 else kind
    elif code == AMPERSAND:
        end = _entity_end(data, at)
    elif (code == DOT) | (code == EXCLAMATION) | (code == QUESTION):
        while data[U64(end)] == code:
            end += 1
    return end, kind
