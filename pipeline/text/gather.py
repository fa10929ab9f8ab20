"""From each post's tokens to its words, markers and scores. Slang and negation, which span tokens, happen here.

A *term* is a token's row after step 1, with a bit set where step 3 negates or swallows it. A dropped link may stay
among the terms, since its row gives no word. `numbers` and `terms` have AHEAD spare elements behind them.
"""

import numpy as np

from sentimill.pipeline.machine import AHEAD, I64, U64, kernel, part, prefetch
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.dictionary import (
    BUT,
    FILLER,
    IS_MARKER,
    IS_WORD,
    NEGATABLE,
    NEGATOR,
    SENTI_UNIT,
    SLANG,
    VALENCE_UNIT,
)
from sentimill.pipeline.text.hashing import NOT
from sentimill.pipeline.text.rules import AFTER_LINKS, negated_stages
from sentimill.pipeline.text.valence import Weights, valence_in_context

NEGATED, SWALLOWED = 1 << 29, 1 << 30
ROW_BITS = NEGATED - 1
_PAIRED = ~0xFF  # flags beyond a row's own


@part
def _merge_negators(terms: Array, first: int, last: int, rows: Array) -> None:
    """The paper's rule: a negator, at most one filler and a verb or adjective become one word."""
    at = first
    while at < last - 1:
        if rows[terms[at]].flags & NEGATOR:
            filled = at + 2 < last and rows[terms[at + 1]].flags & FILLER and rows[terms[at + 2]].flags & NEGATABLE
            target = at + 2 if filled else at + 1
            if rows[terms[target]].flags & (NEGATABLE | NEGATOR) == NEGATABLE:
                while at < target:
                    terms[at] |= SWALLOWED
                    at += 1
                terms[at] |= NEGATED
        at += 1


@part
def _negate_scopes(terms: Array, first: int, last: int, rows: Array, scope: int) -> None:
    left = 0
    for at in range(first, last):
        flags = rows[terms[at]].flags
        if flags & NEGATOR:
            left = scope
        elif left and flags & IS_WORD:
            terms[at] |= NEGATED
            left -= 1
        else:
            left = 0


@part
def _expand(
    numbers: Array, rows: Array, entries: Array, phrase_starts: Array, phrase_rows: Array, terms: Array, count: int
) -> tuple[int, int]:
    """Append one post's rows after steps 1 and 2. Returns the new count, and their flags."""
    flags = 0
    for token in range(len(numbers)):
        row = rows[U64(numbers[token])]
        if row.flags & SLANG:
            phrase = U64(entries[U64(row.entry)].slang)
            for at in range(phrase_starts[phrase], phrase_starts[phrase + U64(1)]):
                terms[U64(count)] = number = phrase_rows[U64(at)]
                flags |= rows[U64(number)].flags
                count += rows[U64(number)].stages & AFTER_LINKS != 0
        else:
            terms[U64(count)] = numbers[token]
            flags |= row.flags
            count += row.stages & AFTER_LINKS != 0
    return count, flags


@kernel
def find_terms(
    post_starts: Array,
    numbers: Array,
    rows: Array,
    entries: Array,
    phrase_starts: Array,
    phrase_rows: Array,
    pairs: Array,
    scope: int,
    weights: Weights,
    seen: Array,
    term_starts: Array,
    terms: Array,
    valence: Array,
) -> None:
    """Steps 1 to 3, and the lexicon's score."""
    count = 0
    for post in range(len(post_starts) - 1):
        start, end, first = post_starts[post], post_starts[post + 1], count
        # In most posts no word affects another, and this loop is all there is to do.
        flags, total, size, opens = 0, 0, 0, 0
        for token in range(start, end):
            prefetch(rows, numbers[U64(token + AHEAD)])
            terms[U64(token - start + first)] = number = numbers[U64(token)]
            row = rows[U64(number)]
            row.read += 1
            flags |= row.flags | (opens & row.closes) << 8
            total += row.valence
            size += abs(I64(row.valence))
            opens = row.opens
        count += end - start
        net, gross = float(total), float(size)
        if flags & (NEGATOR | BUT | _PAIRED):
            net, gross = valence_in_context(numbers, start, end, rows, pairs, weights)
        valence[post, 0], valence[post, 1] = (gross + net) * (0.5 / VALENCE_UNIT), (gross - net) * (0.5 / VALENCE_UNIT)
        if flags & (SLANG | NEGATOR):
            for token in range(start, end):  # `gather` marks the rest
                seen[U64(numbers[U64(token)])] = True
            count, flags = _expand(numbers[start:end], rows, entries, phrase_starts, phrase_rows, terms, first)
            if flags & NEGATOR and scope:
                _negate_scopes(terms, first, count, rows, scope)
            elif flags & NEGATOR:
                _merge_negators(terms, first, count, rows)
        term_starts[post + 1] = count


@kernel
def gather(
    term_starts: Array,
    terms: Array,
    rows: Array,
    entries: Array,
    phrase_starts: Array,
    phrase_rows: Array,
    use_antonyms: bool,
    seen: Array,
    posts_by_stages: Array,
    word_ends: Array,
    words: Array,
    marker_ends: Array,
    markers: Array,
    senti: Array,
    word_count: int,
    marker_count: int,
) -> None:
    """Steps 4 to 7, by look-up. Words and markers are appended after the `word_count` and `marker_count` so far."""
    for post in range(len(term_starts) - 1):
        stages, score = 0, 0
        for at in range(term_starts[post], term_starts[post + 1]):
            prefetch(rows, terms[U64(at + AHEAD)] & ROW_BITS)
            term = terms[U64(at)]
            row, seen[U64(term & ROW_BITS)] = rows[U64(term & ROW_BITS)], True
            word, reached = row.word, I64(row.stages)
            if term < NEGATED:
                row.plain += 1
                score += row.senti
            elif term & SWALLOWED:
                continue
            else:
                score -= row.senti
                antonym = entries[row.entry].antonym if use_antonyms else 0
                if antonym:
                    number = phrase_rows[phrase_starts[antonym]]
                    row, seen[number] = rows[number], True
                    row.plain += 1
                    word, reached = row.word, row.stages
                else:
                    row.negated += 1
                    word, reached = np.uint32(word ^ NOT), negated_stages(reached)
            words[U64(word_count)] = word
            word_count += reached >> 7
            stages |= reached
            markers[U64(marker_count)] = row.entry
            marker_count += row.flags & IS_MARKER != 0
        posts_by_stages[stages] += 1
        word_ends[post], marker_ends[post], senti[post] = word_count, marker_count, score / SENTI_UNIT
