"""A post's lexicon score, where neighbouring words matter: pairs of words, negators and `but`."""

from sentimill.pipeline.machine import U64, part
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.dictionary import BUT, IS_WORD, NEGATOR

VALENCE_COLUMNS = ("positive", "negative")
Weights = tuple[int, float, float, float]  # the fields of ValenceSettings


@part
def _pair(pairs: Array, key: int) -> int:
    """The pair's place, or -1."""
    low, size = 0, len(pairs)
    while size > 1:
        low += size // 2 * (pairs[U64(low + size // 2)].key <= key)
        size -= size // 2
    return low if pairs[U64(low)].key == key else -1


@part
def valence_in_context(
    numbers: Array, at: int, last: int, rows: Array, pairs: Array, weights: Weights
) -> tuple[float, float]:
    """The sum of the valences of a post's tokens, and the sum of their sizes."""
    scope, negated_positive, negated_negative, before_but = weights
    total, size, left = 0.0, 0.0, 0
    while at < last:
        row = rows[U64(numbers[U64(at)])]
        value, flags = float(row.valence), row.flags
        at += 1
        following = rows[U64(numbers[U64(min(at, last - 1))])]
        if row.opens & following.closes and at < last:
            place = _pair(pairs, row.entry << 32 | following.entry)
            if place >= 0:
                value, flags = float(pairs[place].valence), IS_WORD
                at += 1
        if flags & (BUT | NEGATOR):
            left = scope if flags & NEGATOR else 0
            if flags & BUT:
                total, size = total * before_but, size * before_but
        elif left:
            left *= flags & IS_WORD != 0
            if left:
                value *= negated_positive if value > 0 else negated_negative
                left -= 1
        total += value
        size += abs(value)
    return total, size
