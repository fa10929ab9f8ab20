"""Posts: what every format becomes."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from sentimill.pipeline.read.tally import ReadTally, merge

TIME = pa.timestamp("us", "UTC")


@dataclass(frozen=True)
class Wanted:
    keep: tuple[str, ...] = ()
    label: str | None = None  # a column's name, or "auto" to find it
    text_optional: bool = False  # label + id files
    keep_optional: bool = False  # a kept column that no file has is null, not a mistake
    times: bool = True  # without this, a date that cannot be read is null and nothing is said

    @property
    def schema(self) -> pa.Schema:
        """`id` and `retweet` are never null. Kept columns are strings, so that files of any types go together."""
        fixed = {"id": pa.string(), "created_at": TIME, "text": pa.string(), "language": pa.string()}
        kept = {f"input_{name}": pa.string() for name in self.keep}
        return pa.schema(fixed | {"retweet": pa.bool_(), "label": pa.string()} | kept)

    def nothing(self) -> pa.Table:
        return pa.Table.from_batches([], self.schema)


@dataclass(frozen=True)
class Posts:
    table: pa.Table  # in input order, with the columns of Wanted.schema
    tally: ReadTally


def join(parts: Sequence[Posts], wanted: Wanted) -> Posts:
    tables = [part.table for part in parts if len(part.table)] or [wanted.nothing()]
    table = pa.concat_tables(tables)
    tiny = len(table) < 1000 * len(tables)  # each chunk costs every later step a call
    return Posts(table.combine_chunks() if tiny else table, merge([part.tally for part in parts]))
