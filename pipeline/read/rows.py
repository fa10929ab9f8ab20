"""From a format's rows to posts: the one way that every input takes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read import values
from sentimill.pipeline.read.columns import Columns, Field, Request
from sentimill.pipeline.read.posts import TIME, Posts
from sentimill.pipeline.read.tally import MAX_LISTED, Checksum, Damage, ReadTally
from sentimill.pipeline.read.times import NONE, Times, parse_times
from sentimill.pipeline.store import Array


@dataclass(frozen=True)
class Rows:
    """What a format's parser gives: the needed columns under the input's own names."""

    columns: dict[str, pa.Array]
    lines: Array  # where each row starts, counted from 1
    notices: int = 0
    damage: Sequence[tuple[int, str]] = ()  # line and reason
    cut_off: bool = False  # the last damage is the file's unfinished end
    warnings: list[str] = field(default_factory=list)

    def with_notices(self, rows: Sequence[int]) -> "Rows":
        """These rows are counted, but are no posts."""
        if not rows:
            return self
        kept = np.delete(np.arange(len(self.lines)), rows)
        columns = {name: column.take(kept) for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[kept], notices=self.notices + len(rows))

    def field(self, names: Field) -> pa.Array | None:
        if not all(name in self.columns for name in names):
            return None
        if len(names) == 1:
            return self.columns[names[0]]
        return pc.binary_join_element_wise(*(values.as_strings(self.columns[name]) for name in names), " ")

    def first_of(self, fields: Sequence[Field]) -> pa.Array:
        found = [column for column in map(self.field, fields) if column is not None and column.null_count < len(column)]
        if not found:
            return pa.nulls(len(self.lines), pa.string())
        return pc.coalesce(*map(values.as_strings, found)) if found[1:] else values.as_strings(found[0])


def make_posts(file: str, kind: str, rows: Rows, columns: Columns, order: str | None, request: Request) -> Posts:
    """`kind` is the format, and `order` the date order that the user or the rest of the file has settled."""
    wanted, roles, warnings = request.wanted, columns.roles, list(rows.warnings)
    if (columns.source.guarded and kind == "CSV") or wanted.label == "auto":  # a sample comes back as a labelled file
        cells = {name: values.unguard(c) for name, c in rows.columns.items() if pa.types.is_string(c.type)}
        rows = replace(rows, columns=rows.columns | cells)
    text = rows.first_of(roles["text"])
    if (original := rows.first_of(roles["original"])).null_count < len(original):
        text = values.restore_retweets(text, original)
    text = values.clean_text(text, columns.source)
    retweet = values.starts_with(text, "RT @")
    if (flags := rows.first_of(roles["retweet"])).null_count < len(flags):
        retweet = pc.or_(retweet, values.is_set(flags))

    ids, rounded = values.clean_ids(rows.first_of(roles["id"]))
    if rounded:
        warnings.append(
            "ids such as 1.47E+18 lost digits in a spreadsheet or a float column; row numbers stand in for them"
        )
    if any(len(names) > 1 for names in roles["id"]):  # Jetstream gives the parts of a post's address
        ids = pc.binary_join_element_wise("at://", pc.replace_substring(ids, " ", "/"), "")
    if ids.null_count:
        ids = pc.coalesce(ids, _row_ids(file, rows.lines))

    micros, bad = _times(file, rows, columns, order, request)
    timed = micros != NONE
    kept = {name: rows.first_of([(column,)]) for name, column in columns.kept.items()} | {"text": text}
    table = pa.Table.from_arrays(
        [
            ids,
            pa.array(micros, TIME, mask=None if timed.all() else ~timed),
            text,
            values.trimmed(rows.first_of(roles["language"])),
            retweet,
            values.trimmed(rows.first_of(roles["label"])),
            *(kept.get(name, pa.nulls(len(ids), pa.string())) for name in dict.fromkeys(wanted.keep)),
        ],
        schema=wanted.schema,
    )
    tally = ReadTally(
        posts=len(table),
        records=len(table) + rows.notices + len(rows.damage),
        notices=rows.notices,
        unreadable=len(rows.damage),
        cut_off=int(rows.cut_off),
        damage=tuple(Damage(file, line, reason) for line, reason in rows.damage[:MAX_LISTED]),
        times=int(timed.sum()),
        bad_times=len(bad),
        first_bad_time=_bad_time(file, rows, columns, bad[0]) if len(bad) else None,
        months=_months(micros[timed]),
        checksum=Checksum.of(text),
        warnings=tuple(f"{file}: {warning}." for warning in warnings),
        formats=(f"{kind} ({columns.source.name})" if columns.source.name else kind,),
        columns=columns.names,
        roles=columns.describe(),
        wanted=() if wanted.keep_optional else wanted.keep,
        found=tuple(
            name
            for name, column in kept.items()
            if column.null_count < len(column) or name == "text" or columns.kept[name] in columns.names
        ),
    )
    return Posts(table, tally)


def _row_ids(file: str, lines: Array) -> pa.Array:
    """`<file>:<row>`; the further posts of one line get `.2`, `.3` and so on."""
    ids = pc.binary_join_element_wise(file, pa.array(lines).cast(pa.string()), ":")
    if (lines[1:] != lines[:-1]).all():
        return ids
    place = np.arange(len(lines)) - np.searchsorted(lines, lines) + 1
    further = pa.array(place, mask=place == 1).cast(pa.string())
    return pc.binary_join_element_wise(ids, further, ".", null_handling="skip")


def shown_order(rows: Rows, columns: Columns) -> str | None:
    """The order of day and month, if some date here shows it."""
    for times in _read_times(rows, columns, None):
        if times.day_first or times.month_first:
            return "day-first" if times.day_first else "month-first"
    return None


def _read_times(rows: Rows, columns: Columns, order: str | None) -> list[Times]:
    """The time fields in turn, as far as they are needed."""
    found, missing = [], np.ones(len(rows.lines), bool)
    for column in map(rows.field, columns.roles["time"]):
        if column is not None and column.null_count < len(column) and missing.any():
            found.append(parse_times(column, order))
            missing &= found[-1].micros == NONE
    return found


def _times(file: str, rows: Rows, columns: Columns, order: str | None, request: Request) -> tuple[Array, Array]:
    """Microseconds, and the rows whose time was not understood."""
    micros = np.full(len(rows.lines), NONE)
    for times in _read_times(rows, columns, order):
        micros = np.where(micros == NONE, times.micros, micros)
        against = times.month_first if order == "day-first" else times.day_first if order else None
        if request.wanted.times and (value := times.ambiguous or against):
            cause = "is ambiguous, and no day above 12 settles it" if times.ambiguous else f"cannot be {order}"
            whose = "" if times.ambiguous else ", as --date-order or the file's other dates say"
            raise InputError(
                f"{file}: the date {value!r} {cause}{whose}. Give --date-order day-first or month-first if the whole "
                "file has one order, or read no times with --time-column none."
            )
    missing = micros == NONE
    if not (request.wanted.times and missing.any()):
        return micros, np.empty(0, int)
    written = values.is_set(rows.first_of(columns.roles["time"])).to_numpy(zero_copy_only=False)
    return micros, np.flatnonzero(missing & written)


def _bad_time(file: str, rows: Rows, columns: Columns, row: int) -> Damage:
    return Damage(file, int(rows.lines[row]), repr(rows.first_of(columns.roles["time"])[row].as_py()[:60]))


def _months(micros: Array) -> tuple[int, ...]:
    if not len(micros):
        return ()
    days = micros // (86_400 * 10**6)
    seen = np.flatnonzero(np.bincount(days - days.min())) + days.min()
    return tuple(sorted(set(seen.astype("M8[D]").astype("M8[M]").astype(int).tolist())))
