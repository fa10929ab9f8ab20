"""Parquet files and tables in memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.columns import SAMPLE_ROWS, Columns, Request, Sample, bind
from sentimill.pipeline.read.pieces import Piece, RowGroups, Spooled, open_url
from sentimill.pipeline.read.rows import Rows
from sentimill.pipeline.read.settings import MIB
from sentimill.pipeline.read.values import as_strings

LINE = "\nline"  # a column of row numbers, in a table that has left rows out
_LEAST_ROW_BYTES = 64  # a dictionary makes repeated texts look smaller than they are


@dataclass(frozen=True)
class TableLayout:
    format: str
    columns: Columns

    def parse(self, piece: Piece) -> Rows:
        match piece.content:
            case RowGroups(url, groups):
                with open_url(url) as file:
                    parquet = pq.ParquetFile(file, pre_buffer=False)
                    table = parquet.read_row_groups(groups, self.columns.needed, use_threads=False)
            case Spooled(url, _):
                table = store.read_table(url)
            case _:
                table = piece.content
        table = _flat(table)
        columns = {name: _one_array(table[name]) for name in table.column_names}
        for name, column in columns.items():
            try:
                column.validate(full=True)
            except pa.ArrowInvalid:
                raise InputError(f"{piece.file}: column {name!r} is not valid UTF-8. Write it anew.") from None
        return Rows(columns, columns.pop(LINE).to_numpy() if LINE in columns else np.arange(len(table)) + piece.line)


def _decoded(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def _one_array(column: pa.ChunkedArray) -> pa.Array:
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    array = _decoded(array)
    binary = pa.types.is_binary(array.type) or pa.types.is_large_binary(array.type)
    return array.cast(pa.string(), safe=False) if binary else array


def _flat(table: pa.Table) -> pa.Table:
    """Structs become dotted columns, and of two columns with one name the first stays."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    names = table.column_names
    return table.select([names.index(name) for name in dict.fromkeys(names)])


def _sampler(table: pa.Table) -> Sample:
    def sample(name: str) -> list[str]:
        column = _one_array(table[name][:SAMPLE_ROWS])
        if pa.types.is_timestamp(column.type):
            column = column.cast(pa.timestamp(column.type.unit))  # a zone's name would be looked up
        return [value.decode(errors="replace") for value in as_strings(column).cast("binary").drop_null().to_pylist()]

    return sample


def table_layout(name: str, kind: str, table: pa.Table, request: Request) -> TableLayout:
    table = _flat(table)
    return TableLayout(kind, bind(name, table.column_names, _sampler(table), request))


def table_pieces(name: str, layout: TableLayout, table: pa.Table, line: int, request: Request) -> Iterator[Piece]:
    table = _flat(table)
    table = pa.table(
        {name: _decoded(table[name]) for name in [*layout.columns.needed, LINE] if name in table.column_names}
    )
    step = max(1, len(table) * request.settings.split_bytes // max(table.nbytes, _LEAST_ROW_BYTES * len(table), 1))
    for start in range(0, max(len(table), 1), step):
        part = table.slice(start, step)
        yield Piece(name, layout, part, line + start, max(part.nbytes, _LEAST_ROW_BYTES * len(part)))


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1") and head[4:5] < b" " and head[4:5] not in (b"\t", b"\n", b"\r")


def parquet_pieces(name: str, file: IO[bytes], url: str | None, request: Request) -> Iterator[Piece]:
    """Row groups stay where they are, unless one is too large for a split or the file has no `url` of its own."""
    parquet = pq.ParquetFile(file, buffer_size=MIB, pre_buffer=False)
    empty = _flat(parquet.schema_arrow.empty_table())

    def sample(column: str) -> list[str]:
        batch = next(parquet.iter_batches(SAMPLE_ROWS, columns=[column], use_threads=False), None)
        return list(_sampler(_flat(pa.table(batch)))(column)) if batch else []

    layout = TableLayout("Parquet", bind(name, empty.column_names, sample, request))
    needed, limit, line = layout.columns.needed, request.settings.split_bytes, 1
    paths = [parquet.schema.column(number).path for number in range(parquet.metadata.num_columns)]
    leaves = [number for number, path in enumerate(paths) if path in needed or path.split(".list.")[0] in needed]
    for number in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(number)
        size = sum(group.column(leaf).total_uncompressed_size for leaf in leaves)
        size = max(size, _LEAST_ROW_BYTES * group.num_rows)
        if url and size <= 2 * limit:
            yield Piece(name, layout, RowGroups(url, (number,)), line, size)
            line += group.num_rows
            continue
        step = max(1, group.num_rows * limit // max(size, 1))
        for batch in parquet.iter_batches(step, [number], needed, use_threads=False):
            yield from table_pieces(name, layout, pa.table(batch), line, request)
            line += len(batch)
