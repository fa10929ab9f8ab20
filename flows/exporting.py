"""Export: a run's labels, joined with the text of its inputs, as one file for a spreadsheet or another program."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import IO, TYPE_CHECKING

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentimill.flows.folder import MANIFEST, WORK, Manifest, read_manifest
from sentimill.flows.reading import Inputs, list_inputs, stream_posts
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.labels import written_name
from sentimill.pipeline.months import NO_TIME, month_name, month_numbers
from sentimill.pipeline.read.inputs import InputFile
from sentimill.pipeline.read.pieces import open_url
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.settings import ReadSettings
from sentimill.pipeline.read.tally import Checksum
from sentimill.pipeline.read.writer import check_target, write_tables

if TYPE_CHECKING:
    from sentimill.flows.run import Output

_REMEDY = "Name its new place with --input, run again, or export without the text (--no-text)."


def export(
    run: "Output | str | os.PathLike[str]", to: str | os.PathLike[str], *, text: bool = True, inputs: Inputs = None
) -> int:
    """Write a row for every post to a .csv, .jsonl or .xlsx file, and return how many.

    Without `text`, only our own columns go out, none of the kept ones: ids and labels, fit for sharing.
    `inputs` says where the run's inputs are now, if they have moved.
    """
    url = store.absolute(run if isinstance(run, str | os.PathLike) else run.url)
    manifest, target = read_manifest(url), store.absolute(to)
    protected = [*protected_urls(url, manifest), *(file.url for file in (list_inputs(inputs) if inputs else ()))]
    check_target(target, protected, sum(map(_count_rows, _label_files(url, manifest))))
    _check_replaceable(target)
    if text:
        return write_tables(target, labels_with_text(url, inputs), protected)
    kept = set(map(written_name, manifest.keep))
    tables = (
        table.select([name for name in table.column_names if name not in kept]) for table in _labels(url, manifest)
    )
    return write_tables(target, tables, protected)


def _check_replaceable(target: str) -> None:
    """An earlier export can be made again. Any other file may be somebody's labels."""
    if not store.exists(target) or not (files := list_inputs(target))[0].size:
        return
    with suppress(InputError):
        pieces = stream_posts(files, ReadSettings(), Wanted(text_optional=True, times=False))
        if "prediction" in next(pieces).tally.columns:
            return
    raise InputError(f"{store.redact(target)} exists and is not an export. Choose another name, or remove it first.")


def protected_urls(run: str, manifest: Manifest) -> list[str]:
    """What no written file may replace."""
    own = {name.partition("/")[0] for name in manifest.files} | {MANIFEST, WORK}
    return [*(file.url for file in manifest.inputs), *(f"{run}/{name}" for name in own)]


def labels_with_text(run: str, inputs: Inputs = None) -> Iterator[pa.Table]:
    """The rows of labels/ with a `text` column, a split at a time and in input order; by month if the run kept it."""
    manifest = read_manifest(run)
    if "text" in manifest.keep:
        for table in _labels(run, manifest):
            yield _with_text(table.drop_columns("text"), table["text"])
        return
    files, months = _found_again(manifest, inputs), _Months(_label_files(run, manifest))
    settings, checksum = msgspec.convert(manifest.settings["read"], ReadSettings), Checksum()
    for posts in stream_posts(files, settings, Wanted()):
        checksum += posts.tally.checksum
        if len(posts.table):
            yield _with_text(months.take(posts.table), posts.table["text"])
    # A copy has another fingerprint, as has an edited file. Only their texts tell them apart.
    for then, now in zip(manifest.inputs, files, strict=True):
        if now.fingerprint != then.fingerprint and checksum != manifest.checksum:
            raise _changed(then)
    months.check_used_up()


def _with_text(labels: pa.Table, text: pa.ChunkedArray) -> pa.Table:
    return labels.add_column(labels.column_names.index("created_at") + 1, "text", text)


def _found_again(manifest: Manifest, moved: Inputs) -> list[InputFile]:
    if not manifest.inputs:
        raise InputError(
            "This run was made from a DataFrame, so no file holds its text. "
            'Run again with keep="text", or export without the text (--no-text).'
        )
    elsewhere = list_inputs(moved) if moved else []
    by_fingerprint = {file.fingerprint: file for file in elsewhere}
    by_name = {(file.name, file.size): file for file in elsewhere}
    by_size = {file.size: file for file in elsewhere}
    files = []
    for then in manifest.inputs:
        if not (now := by_fingerprint.get(then.fingerprint) or by_name.get((then.name, then.size))):
            now = list_inputs(then.url)[0] if store.exists(then.url) else by_size.get(then.size)
        if not now:
            raise InputError(f"The run's input {then.url} is missing, and the text comes from it. {_REMEDY}")
        if now.size != then.size:
            raise _changed(then)
        files.append(msgspec.structs.replace(then, url=now.url, fingerprint=now.fingerprint))
    return files


def _changed(file: InputFile) -> InputError:
    return InputError(f"The input {file.url} has changed since the run, and the text comes from it. {_REMEDY}")


def _label_files(run: str, manifest: Manifest) -> list[str]:
    return [f"{run}/{name}" for name in sorted(manifest.files) if name.startswith("labels/")]


def _labels(run: str, manifest: Manifest) -> Iterator[pa.Table]:
    return map(_read, _label_files(run, manifest))


def _open(url: str) -> AbstractContextManager[IO[bytes]]:
    if not store.exists(url):
        raise InputError(f"{url} is missing from the run. Run again to restore it.")
    return open_url(url)


def _read(url: str) -> pa.Table:
    with _open(url) as file:
        return pq.ParquetFile(file).read()


def _count_rows(url: str) -> int:
    with _open(url) as file:
        return pq.ParquetFile(file).metadata.num_rows


class _Months:
    """Each month's labels are in input order, so a post's row is the next of its month. Ids may repeat; this cannot."""

    def __init__(self, urls: Sequence[str]) -> None:
        self.unread: dict[str, list[str]] = {}
        self.held: dict[str, pa.Table] = {}
        for url in urls:
            self.unread.setdefault(url.split("/")[-2].removeprefix("month="), []).append(url)

    def take(self, posts: pa.Table) -> pa.Table:
        months = month_numbers(posts["created_at"].cast(pa.int64()).fill_null(NO_TIME).to_numpy())
        numbers, counts = np.unique(months, return_counts=True)
        tables = [self._next(month_name(number), count) for number, count in zip(numbers, counts, strict=True)]
        labels = pa.concat_tables(tables).take(np.argsort(np.argsort(months, kind="stable")))
        if not labels["id"].cast(pa.string()).equals(posts["id"]):
            raise _mismatch()
        return labels

    def _next(self, month: str, count: int) -> pa.Table:
        tables = [self.held.pop(month)] if month in self.held else []
        while sum(map(len, tables)) < count:
            if not self.unread.get(month):
                raise _mismatch()
            tables.append(_read(self.unread[month].pop(0)))
        table = pa.concat_tables(tables)
        if len(table) > count:
            self.held[month] = table.slice(count)
        return table.slice(0, count)

    def check_used_up(self) -> None:
        if self.held or any(self.unread.values()):
            raise _mismatch()


def _mismatch() -> InputError:
    return InputError("The inputs no longer give the posts that the run labelled: one of the two changed. Run again.")
