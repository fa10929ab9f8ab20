"""SpecialF: counts taken from the raw text, which co-training can use as its second view."""

import numpy as np

from sentimill.pipeline.machine import AHEAD, U64, WIDTH, between, doubled, kernel, prefetch
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.characters import LINK, MENTION, WORD_TOKEN
from sentimill.pipeline.text.split import Tokens
from sentimill.pipeline.text.tables import TAGS
from sentimill.pipeline.text.tokens import HASH

SPECIAL_COLUMNS = (
    *("nouns", "verbs", "adjectives", "adverbs", "pronouns", "determiners"),  # in the order of tables.TAGS
    *("prepositions", "conjunctions", "modals", "interjections"),
    *("capitals", "repeated_letters", "links", "mentions", "positive_hashtags", "negative_hashtags"),
)
_FIRST_OTHER = len(TAGS)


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
        shouted = stretched = links = mentions = positive = negative = 0
        for token in range(post_starts[post], post_starts[post + 1]):
            start, end, kind = starts[U64(token)], ends[U64(token)], kinds[U64(token)]
            lower = upper = capitals = repeated = 0
            for at in range(start, end, WIDTH):
                inside = (1 << min(end - at, WIDTH)) - 1 if kind == WORD_TOKEN else 0
                small, large = between(data, at, 97, 122) & inside, between(data, at, 65, 90) & inside
                capitals |= large & (large - 1) | (large if upper else 0)  # any after the first
                lower, upper = lower | small, upper | large
                repeated |= (small | large) & doubled(data, at) & doubled(data, at + 1)
            prefetch(rows, numbers[U64(token + AHEAD)])
            # A marker's `entry` is no entry.
            entry = entries[rows[U64(numbers[U64(token)])].entry * (kind == WORD_TOKEN)]
            sign = entry.hashtag * (data[U64(start)] == HASH) * (kind == WORD_TOKEN)
            counts[U64(post), entry.tag] += lower | upper != 0
            shouted += (capitals != 0) & (lower == 0)
            stretched += repeated != 0
            links += kind == LINK
            mentions += kind == MENTION
            positive += sign > 0
            negative += sign < 0
        for column, count in enumerate((shouted, stretched, links, mentions, positive, negative)):
            counts[post, _FIRST_OTHER + column] = count
