"""Which of the user's labels were known by a given month.

A label becomes known in the month of the post that it names. A labelled file that names no post by id and hardly any
by text is about other texts: its rows that name none are known from the start.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.bundle import Bundle
from sentimill.pipeline.hashing import combine
from sentimill.pipeline.months import NO_TIME, UNKNOWN, month_numbers
from sentimill.pipeline.seeds.given import Given, labelled_rows, named_posts, post_places, resolve_column, resolve_file
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array, arrow
from sentimill.pipeline.words import flags, numbers

ALWAYS, NEVER = -UNKNOWN, UNKNOWN + 1
BY_CHANCE = 0.05  # a file about other texts may name this share of posts all the same, as with "good morning"


@dataclass(frozen=True)
class Arrivals(Bundle):
    """For each answered row of a labelled file."""

    month: Array
    digest: Array  # of all that the row says
    usable: Array  # whether it has a sentiment

    @classmethod
    def of(cls, labelled: pa.Table, posts: pa.Table) -> Self:
        """`posts` are those that the rows name. Of several copies of a text, the earliest counts."""
        months = month_numbers(numbers(posts["created_at"], np.int64, NO_TIME)).astype(np.int64)
        order = np.argsort(months, kind="stable")
        by_id, place = post_places(labelled, posts.take(arrow(order)))
        month = np.append(months[order], NEVER)[place]
        if (by_id < 0).all() and np.mean(place >= 0) < BY_CHANCE:
            month[(place < 0) & flags(labelled["has_text"])] = ALWAYS
        sentiment = numbers(labelled["sentiment"], np.int8, 0).astype(np.int64)
        hashes = (numbers(labelled[name], np.uint64, 0) for name in ("id_hash", "text_hash"))
        return cls(month, combine(*hashes, sentiment, month), sentiment >= 0)

    def key(self, month: int) -> str:
        """It changes only with the rows that were known by then."""
        return str(self.digest[self.month <= month].sum())


def given_within(given: Given, arrivals: Arrivals | None, parts: Sequence[Part], folder: str) -> Given | None:
    """The labels of these posts alone. A labelled file's other rows are withheld, words and all."""
    own = replace(given, url=f"{folder}/lookup")
    if arrivals is None:
        if not len(labelled := labelled_rows(parts, own)):
            return None
        resolve_column(labelled, own)
        return own
    labelled = labelled_rows(own.file_parts, own)
    posts = named_posts(parts, labelled)
    in_time = arrivals.month <= max(part.months[-1] for part in parts)
    known = arrivals.usable & (in_time & (post_places(labelled, posts)[1] >= 0) | (arrivals.month == ALWAYS))
    if not known.any():
        return None
    resolve_file(labelled.filter(arrow(known)), posts, own)
    answered = np.concatenate([own.answered(part) for part in own.file_parts])
    unknown = np.ones(len(answered), bool)
    unknown[answered] = ~known
    by_part = np.split(unknown, np.cumsum([len(part) for part in own.file_parts])[:-1])
    return replace(own, file_parts=withheld(own.file_parts, by_part, folder))


def withheld(parts: Sequence[Part], rows: Sequence[Array], folder: str) -> tuple[Part, ...]:
    """The parts with some rows passed off as repeats, which neither train nor count toward the vocabulary."""

    def one(part: Part, some: Array) -> Part:
        store.write_arrays(url := f"{folder}/{part.name}.withheld", {"rows": np.flatnonzero(some) + part.starts[0]})
        return replace(part, repeat_files=(*part.repeat_files, url))

    return tuple(one(part, some) for part, some in zip(parts, rows, strict=True))
