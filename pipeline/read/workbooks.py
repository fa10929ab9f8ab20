"""Excel and OpenDocument workbooks: every visible sheet that has a column of text."""

import zipfile
from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.columns import SAMPLE_ROWS, NoPostsError, Request
from sentimill.pipeline.read.dialects import Record
from sentimill.pipeline.read.grids import Grid
from sentimill.pipeline.read.headers import find_header
from sentimill.pipeline.read.pieces import Piece
from sentimill.pipeline.read.streams import Allowance
from sentimill.pipeline.read.tables import LINE, TableLayout, table_pieces
from sentimill.pipeline.read.tally import ReadTally
from sentimill.pipeline.read.values import spell

OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"  # how an .xls starts, and an encrypted .xlsx


def is_workbook(head: bytes, file: IO[bytes]) -> bool:
    if not zipfile.is_zipfile(file):
        return not head.startswith(b"PK") or b"[Content_Types].xml" in head or b"xl/worksheets/" in head
    with zipfile.ZipFile(file) as archive:
        return bool({"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()))


def workbook_pieces(name: str, file: IO[bytes], allowance: Allowance, request: Request) -> Iterator[Piece | ReadTally]:
    sheets = _sheets(name, file, allowance)
    refusals: list[InputError] = []
    read = 0
    for title, rows in sheets:
        sheet = f"{name}/{title}" if read or refusals else name
        header = find_header(rows[:SAMPLE_ROWS], request)
        if not header:
            continue
        try:
            if not header.written and (read or len(sheets) > 1) and len(header.names) < 3:
                raise NoPostsError(f"{sheet} has no header with a text column.")  # notes beside the posts
            grid = Grid.of(sheet, header, rows[:SAMPLE_ROWS], request)
        except InputError as error:
            refusals.append(error)
            continue
        records = (Record(line, 1, row, True) for line, row in enumerate(rows, 1) if line > header.first)
        found = grid.rows(sheet, (record for record in records if any(record.row or ())), " ")
        table = pa.table(found.columns | {LINE: pa.array(found.lines)})
        yield from table_pieces(sheet, TableLayout("workbook", grid.columns), table, 1, request)
        yield ReadTally(records=found.notices, notices=found.notices)
        read += 1
    if not read:
        raise refusals[0] if refusals else NoPostsError(f"{name} is empty.")
    yield ReadTally(left_out=tuple(map(str, refusals)))


def _sheets(name: str, file: IO[bytes], allowance: Allowance) -> list[tuple[str, list[list[str]]]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            allowance.spend(sum(info.file_size for info in archive.infolist()))
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
        # One stray cell in the far corner would make billions of empty ones.
        allowance.spend(sum((sheet.end[0] + 1) * (sheet.end[1] + 1) for sheet in sheets.values() if sheet.end) * 8)
        cells = {title: sheet.to_python(skip_empty_area=False) for title, sheet in sheets.items()}
    except CalamineError as error:
        raise InputError(f"{name} is a damaged or encrypted workbook ({error}). Save it again, or as CSV.") from error
    return [
        (title, [[cell if type(cell) is str else spell(cell) or "" for cell in row] for row in rows])
        for title, rows in cells.items()
        if rows
    ]
