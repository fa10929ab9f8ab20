"""A shard is one split of the input after its text has been scanned, in order of month.

It is four files. `.words` is what learning reads, `.rows` what only the output needs, `.names` spells the commonest
words, and `.json`, written last, says that the others are whole.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from typing import Self

import msgspec
import numpy as np
import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.hashing import combine
from sentimill.pipeline.months import NO_TIME, month_numbers
from sentimill.pipeline.read.posts import Posts, ReadTally
from sentimill.pipeline.seeds.spelling import count_values
from sentimill.pipeline.settings import PostSettings
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.funnel import Funnel
from sentimill.pipeline.text.scan import Scanner
from sentimill.pipeline.words import Words, numbers, scan_posts

MOST_SPELLINGS = 200  # a column with more distinct values than this is not one of labels


class Summary(msgspec.Struct, frozen=True):
    months: tuple[int, ...]
    starts: tuple[int, ...]  # each month's first row, then the number of rows
    tally: ReadTally
    funnel: Funnel
    spellings: dict[str, int]  # of the label column


@dataclass(frozen=True)
class Part:
    """Neighbouring months of one shard. It is small, and tasks load what they need through it."""

    url: str
    months: tuple[int, ...]
    starts: tuple[int, ...]
    repeat_files: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self.starts[-1] - self.starts[0]

    @property
    def shard(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def name(self) -> str:
        return f"{self.shard}-{self.starts[0]}-{self.starts[-1]}"

    def within(self, first: int, last: int) -> Self:
        low, high = bisect_left(self.months, first), bisect_right(self.months, last)
        return replace(self, months=self.months[low:high], starts=self.starts[low : max(low, high) + 1])

    def words(self) -> Words:
        return Words.of(store.read_arrays(f"{self.url}.words")).slice(self.starts[0], self.starts[-1])

    def moments(self) -> Array:
        """A hash of each post's time and text."""
        return combine(numbers(self.rows()["created_at"], np.int64, NO_TIME), self.words().text_hash)

    def rows(self) -> pa.Table:
        """id, created_at, label and the kept columns."""
        return store.read_table(f"{self.url}.rows").slice(self.starts[0], len(self))

    def names(self) -> dict[int, str]:
        return msgspec.json.decode(store.read_bytes(f"{self.url}.names"), type=dict[int, str])

    def repeats(self) -> Array:
        """Whether each post repeats the id, time and text of an earlier one."""
        repeated = np.zeros(self.starts[-1], bool)
        for url in self.repeat_files:
            rows = store.read_arrays(url)["rows"]
            repeated[rows[rows < len(repeated)]] = True
        return repeated[self.starts[0] :]


def write_shard(url: str, posts: Posts, scanner: Scanner, settings: PostSettings) -> Summary:
    table = posts.table
    months = month_numbers(numbers(table["created_at"], np.int64, NO_TIME))
    if (months[1:] < months[:-1]).any():
        order = np.argsort(months, kind="stable")
        table, months = table.take(store.arrow(order)), months[order]
    words, scanned = scan_posts(table, scanner, settings)
    store.write_arrays(f"{url}.words", words.arrays())
    store.write_table(f"{url}.rows", table.drop_columns(["text", "language", "retweet"]))
    store.write_bytes(f"{url}.names", msgspec.json.encode(scanned.names))
    firsts = np.flatnonzero(np.diff(months, prepend=months[:1] - 1))
    summary = Summary(
        months=tuple(months[firsts].tolist()),
        starts=(*firsts.tolist(), len(months)),
        tally=posts.tally,
        funnel=scanned.funnel,
        spellings=dict(count_values(table["label"]).most_common(MOST_SPELLINGS)),
    )
    store.write_bytes(f"{url}.json", msgspec.json.encode(summary))
    return summary


def read_summary(url: str) -> Summary | None:
    """None unless the shard is whole."""
    try:
        return msgspec.json.decode(store.read_bytes(f"{url}.json"), type=Summary)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
