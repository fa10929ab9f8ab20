"""Where every record went, in a form that adds up across splits."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import TypeVar

import msgspec
import numpy as np
import pyarrow as pa
from isal import isal_zlib

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.settings import ReadSettings

MAX_LISTED = 1000
FEW = 3  # this many unreadable records never stop a run, however small the file

CUT_OFF = "the file is cut off (truncated) here, so its last record is incomplete"

T = TypeVar("T")


class Damage(msgspec.Struct, frozen=True):
    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.reason}"


class Checksum(msgspec.Struct, frozen=True):
    """The CRC-32 of texts laid end to end, which is the same however they were split."""

    crc: int = 0
    size: int = 0

    @classmethod
    def of(cls, texts: pa.Array) -> "Checksum":
        _, offsets, data = texts.buffers()
        start, end = np.frombuffer(offsets, np.int32)[[texts.offset, texts.offset + len(texts)]].tolist()
        return cls(isal_zlib.crc32(data[start:end]), end - start) if end > start else cls()

    def __add__(self, later: "Checksum") -> "Checksum":
        return Checksum(isal_zlib.crc32_combine(self.crc, later.crc, later.size), self.size + later.size)


class ReadTally(msgspec.Struct, frozen=True):
    """records = posts + notices + unreadable."""

    posts: int = 0
    records: int = 0
    notices: int = 0  # deletes, rate limits, empty pages, and a table's rows of totals or units
    unreadable: int = 0
    cut_off: int = 0  # those of the unreadable records that are the unfinished end of a file
    damage: tuple[Damage, ...] = ()  # the first MAX_LISTED unreadable records
    times: int = 0  # posts with a time that was read
    bad_times: int = 0  # posts with a time that was not understood; they have none
    first_bad_time: Damage | None = None
    months: tuple[int, ...] = ()  # counted from January 1970
    checksum: Checksum = Checksum()
    warnings: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # for each file of a folder or archive that holds no posts: its name, and why
    formats: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # the input's own names
    roles: tuple[str, ...] = ()  # such as "text: full_text", for each field in use
    wanted: tuple[str, ...] = ()  # the columns that were asked for by name
    found: tuple[str, ...] = ()  # and those of them that some file has


def cut_off(file: str, line: int) -> ReadTally:
    return ReadTally(records=1, unreadable=1, cut_off=1, damage=(Damage(file, line, CUT_OFF),))


def merge(tallies: Sequence[ReadTally]) -> ReadTally:
    counts = ("posts", "records", "notices", "unreadable", "cut_off", "times", "bad_times")
    lists = ("damage", "warnings", "left_out", "formats", "columns", "roles", "wanted", "found")
    return msgspec.structs.replace(
        ReadTally(
            first_bad_time=next((tally.first_bad_time for tally in tallies if tally.first_bad_time), None),
            months=tuple(sorted({month for tally in tallies for month in tally.months})),
            checksum=sum((tally.checksum for tally in tallies), Checksum()),
        ),
        **{name: sum(getattr(tally, name) for tally in tallies) for name in counts},
        **{name: _distinct(getattr(tally, name) for tally in tallies) for name in lists},
    )


def _distinct(groups: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(islice(dict.fromkeys(chain.from_iterable(groups)), MAX_LISTED))


def check_part(tally: ReadTally, settings: ReadSettings) -> None:
    """Refuse what no further input can make good."""
    if settings.strict and tally.damage:
        raise InputError(f"{tally.damage[0]}. Mend the file, or run without --strict to skip unreadable records.")
    if len(tally.months) > settings.max_months:
        raise InputError(
            f"The times fall in more distinct months than the limit of {settings.max_months:,}. Name the right "
            "column with --time-column (`none` reads no times), or raise the setting read.max_months."
        )


def check_whole(tally: ReadTally, settings: ReadSettings) -> None:
    check_part(tally, settings)
    if not tally.posts:
        causes = [*map(str, tally.damage[:1]), *tally.left_out[:3]]
        cause = "; ".join(causes) or ("it holds only notices" if tally.notices else "it has a header or nothing at all")
        raise InputError(f"The input has no posts: {cause.rstrip('.')}.")
    broken = tally.unreadable - tally.cut_off
    if broken > max(FEW, settings.max_unreadable * tally.records):
        raise InputError(
            f"{broken:,} of {tally.records:,} records are unreadable, above the limit of "
            f"{settings.max_unreadable:.0%}. The first is {tally.damage[0]}. "
            "Mend the input, or raise the setting read.max_unreadable."
        )
    if absent := [name for name in tally.wanted if name not in tally.found]:
        raise InputError(f"The input has no column {absent[0]!r}. Its columns are: {listed(tally.columns)}.")
    if tally.bad_times > tally.times:
        raise InputError(
            f"Most dates were not understood, such as {tally.first_bad_time}. Write them as 2022-03-25 14:30, name "
            "another column with --time-column, or read no times with --time-column none."
        )


def cautions(tally: ReadTally) -> list[str]:
    """What the user should be told about an input that was read."""
    lines = [*_first(tally.warnings), *_first([f"Left out: {note}" for note in tally.left_out])]
    if tally.unreadable:
        lines.append(f"Skipped {tally.unreadable:,} unreadable of {tally.records:,} records:")
        lines[-1] += "".join(f"\n  {damage}" for damage in tally.damage[:5])
    if tally.bad_times:
        lines.append(f"Times that were not understood are left empty ({tally.bad_times:,}): {tally.first_bad_time}")
    return lines


def _first(lines: Sequence[str], count: int = 10) -> list[str]:
    return [*lines[:count], "... and more like these."] if len(lines) > count else list(lines)


def listed(names: Sequence[str], count: int = 30) -> str:
    return ", ".join(repr(name[:40]) for name in names[:count]) + (", ..." if len(names) > count else "")
