"""SpecialF: counts taken from the raw text, which co-training can use as its second view."""

import numpy as np

from sentimill.pipeline.store import Array
from sentimill.pipeline.text.characters import LINK, MENTION, WORD_TOKEN
from sentimill.pipeline.text.machine import U64, kernel
from sentimill.pipeline.text.split import Tokens
from sentimill.pipeline.text.tokens import HASH, is_alpha

SPECIAL_COLUMNS = (
    *("nouns", "verbs", "adjectives", "adverbs", "pronouns", "determiners"),  # in the order of tables.TAGS
    *("prepositions", "conjunctions", "modals", "interjections"),
    *("capitals", "repeated_letters", "links", "mentions", "positive_hashtags", "negative_hashtags"),
)
_CAPITALS, _REPEATED, _LINKS, _MENTIONS, _POSITIVE, _NEGATIVE = range(
    SPECIAL_COLUMNS.index("capitals"), len(SPECIAL_COLUMNS)
)


def count_special(tokens: Tokens, numbers: Array, rows: Array, entries: Array) -> Array:
    """uint16[posts, SPECIAL_COLUMNS]; a count stops at the type's largest value."""
    counts = np.zeros((len(tokens.text_hash), len(SPECIAL_COLUMNS)), np.uint32)
    _count(tokens.data, tokens.post_starts, tokens.starts, tokens.ends, tokens.kinds, numbers, rows, entries, counts)
    return np.minimum(counts, np.iinfo(np.uint16).max).astype(np.uint16)


@kernel
def _count(
    data: Array,
    post_starts: Array,
    starts: Array,
    ends: Array,
    kinds: Array,
    numbers: Array,
    rows: Array,
    entries: Array,
    counts: Array,
) -> None:
    for post in range(len(counts)):
        for token in range(post_starts[post], post_starts[post + 1]):
            counts[post, _LINKS] += kinds[token] == LINK
            counts[post, _MENTIONS] += kinds[token] == MENTION
            if kinds[token] != WORD_TOKEN:
                continue
            letters, capitals, last, run, repeated = 0, 0, 0, 0, False
            for at in range(starts[token], ends[token]):
                byte = data[U64(at)]
                letter = is_alpha(byte)
                letters += letter
                capitals += letter & (byte < 97)
                run, last = (run * (byte | 32 == last) + 1) * letter, byte | 32
                repeated |= run > 2
            entry = entries[rows[numbers[token]].entry]
            counts[post, entry.tag] += letters > 0
            counts[post, _CAPITALS] += (letters > 1) & (capitals == letters)
            counts[post, _REPEATED] += repeated
            if data[starts[token]] == HASH and entry.hashtag:
                counts[post, _POSITIVE if entry.hashtag > 0 else _NEGATIVE] += 1
