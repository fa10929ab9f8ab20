"""Tables as CSV, JSON Lines or xlsx, written so that a spreadsheet neither computes nor rounds anything."""

import csv
import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.values import NEEDS_GUARD, repair, strings

XLSX_ROWS = 1_048_575  # below the header
XLSX_CHARACTERS = 32_767
_BATCH_ROWS = 20_000
_LABEL_CHOICES = {"validate": "list", "source": ["negative", "neutral", "positive", "unsure"], "show_error": False}


def check_target(url: str, protected: Iterable[str] = (), rows: int = 0) -> None:
    """Refuse a name of unknown format, too many `rows` for it, and a file that is, or lies in, a `protected` URL."""
    shown = store.redact(url)
    if _suffix(url) not in _WRITERS:
        raise InputError(f"Cannot tell which format to write to {shown}. End its name in .csv, .jsonl or .xlsx.")
    if _suffix(url) == "xlsx" and rows > XLSX_ROWS:
        raise _too_many_rows()
    target = _identity(url)
    if any(target == other or target.startswith(f"{other}/") for other in map(_identity, protected)):
        raise InputError(f"{shown} would overwrite an input or a part of the run. Choose another name.")
    fs, path = store.locate(url)
    if fs.isdir(path):
        raise InputError(f"{shown} is a folder. Choose another name.")


def write_tables(url: str, tables: Iterable[pa.Table], protected: Iterable[str] = (), rows: int = 0) -> int:
    """Write one or more tables of one schema as one file, whole or not at all, and count the rows."""
    check_target(url, protected, rows)
    written = 0

    def batches(rest: Iterable[pa.Table]) -> Iterator[pa.RecordBatch]:
        nonlocal written
        for table in rest:
            written += len(table)
            for batch in table.to_batches(_BATCH_ROWS):
                yield pa.record_batch([_spelled(column) for column in batch.columns], batch.schema.names)

    tables = iter(tables)
    first = next(tables)
    try:
        with store.create(url) as file:
            _WRITERS[_suffix(url)](file, first.column_names, batches(chain([first], tables)))
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Cannot write {store.redact(url)}: {error.strerror}. Choose another place.") from error
    return written


def _suffix(url: str) -> str:
    return store.redact(url).rpartition(".")[2].lower()


def _identity(url: str) -> str:
    fs, path = store.locate(url)
    return os.path.realpath(path) if "file" in fs.protocol else store.redact(url).rstrip("/")


def _too_many_rows() -> InputError:
    return InputError(f"An xlsx sheet holds at most {XLSX_ROWS:,} rows, and there are more. Write .csv or .jsonl.")


def _spelled(column: pa.Array) -> pa.Array:
    """Times in ISO 8601, which a spreadsheet leaves alone, and probabilities to six decimals."""
    kind = column.type
    if pa.types.is_timestamp(kind):
        text = column.cast(pa.timestamp("us"), safe=False).cast(pa.string())
        text = pc.replace_substring(pc.replace_substring(text, " ", "T"), ".000000", "")
        return pc.binary_join_element_wise(text, "Z", "")
    if pa.types.is_floating(kind):
        return pc.round(column.cast(pa.float64()), 6)
    return column.cast(pa.string()) if pa.types.is_dictionary(kind) or pa.types.is_large_string(kind) else column


def _guarded(column: pa.Array) -> pa.Array:
    if not pa.types.is_string(column.type):
        return column
    rows = pc.match_substring_regex(column, f"^{NEEDS_GUARD}")
    return repair(column, rows, lambda some: pc.binary_join_element_wise("'", some, ""))


def _write_csv(file: IO[bytes], names: list[str], batches: Iterable[pa.RecordBatch]) -> None:
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(_guarded(strings(names)).to_pylist())
    file.write(header.getvalue().encode("utf-8-sig"))  # without the mark, Excel garbles everything beyond ASCII
    for batch in batches:
        safe = pa.record_batch([_guarded(column) for column in batch.columns], names)
        pyarrow.csv.write_csv(safe, file, pyarrow.csv.WriteOptions(include_header=False))


def _write_jsonl(file: IO[bytes], names: list[str], batches: Iterable[pa.RecordBatch]) -> None:
    for batch in batches:
        file.write(msgspec.json.Encoder().encode_lines(batch.to_pylist()))


def _write_xlsx(file: IO[bytes], names: list[str], batches: Iterable[pa.RecordBatch]) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True, "nan_inf_to_errors": True}
        with xlsxwriter.Workbook(file, options) as book:
            sheet = book.add_worksheet("posts")
            # Stays text when someone edits the cell, and wraps so that a whole post can be read.
            text = book.add_format({"num_format": "@", "text_wrap": True, "valign": "top"})
            sheet.freeze_panes(1, 0)
            for place, name in enumerate(names):
                sheet.set_column(place, place, {"text": 100, "id": 24, "created_at": 28, "sample": 40}.get(name, 12))
                sheet.write_string(0, place, name, book.add_format({"bold": True}))
                if name == "label" and "prediction" not in names:  # a sample, to be filled in
                    sheet.data_validation(1, place, XLSX_ROWS, place, dict(_LABEL_CHOICES))
            rows = (row for batch in batches for row in zip(*(c.to_pylist() for c in batch.columns), strict=True))
            for number, row in enumerate(rows, 1):
                if number > XLSX_ROWS:
                    raise _too_many_rows()
                for place, value in enumerate(row):
                    if isinstance(value, str):
                        if len(value) > XLSX_CHARACTERS:
                            raise InputError(
                                f"Row {number:,} has a text longer than an xlsx cell's {XLSX_CHARACTERS:,} "
                                "characters. Write .csv or .jsonl."
                            )
                        _write_text(sheet, number, place, value, text)
                    elif value is not None:
                        sheet.write(number, place, value)


def _write_text(sheet: Any, row: int, place: int, value: str, style: Any) -> None:
    if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would copy this into the sheet as XML
        sheet.write_rich_string(row, place, value[0], value[1], value[2:], style)
    else:
        sheet.write_string(row, place, value, style)


_WRITERS = {"csv": _write_csv, "jsonl": _write_jsonl, "ndjson": _write_jsonl, "xlsx": _write_xlsx}
