import csv
import json
import re
import zipfile
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from reading_aids import read, saved

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.writer import XLSX_ROWS, write_tables

HOSTILE = ["=1+1", "+1", "-2", "@ann hi", "\t=1", " =1", "'=1", "{=1}", "007", "<r>a</r>", "_x0041_", "a\nb", "&lt;"]


def labels(texts):
    columns = {"id": [str(1583395248668649941 + row) for row in range(len(texts))], "text": texts}
    same = {"created_at": datetime(2022, 3, 25, 14, 30, 0, 5, UTC), "prediction": "positive", "p_positive": 0.75}
    return pa.table(columns | {name: [value] * len(texts) for name, value in (same | {"skipped": None}).items()})


def test_csv_cells_are_text_to_a_spreadsheet(tmp_path):
    write_tables(str(tmp_path / "a.csv"), [labels(HOSTILE).rename_columns({"skipped": "=x"})])
    with open(tmp_path / "a.csv", encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in (header, *rows) for cell in row)
    assert rows[0] == ["'1583395248668649941", "'=1+1", "2022-03-25T14:30:00.000005Z", "positive", "0.75", ""]


def test_xlsx_has_no_formulas_and_jsonl_no_guards(tmp_path):
    for name in ("a.xlsx", "a.jsonl"):
        assert write_tables(str(tmp_path / name), [labels(HOSTILE), labels(HOSTILE)]) == 2 * len(HOSTILE)
    sheet = zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert not re.search("<f[ >]", sheet)
    assert "<t>1583395248668649941</t>" in sheet
    first = json.loads((tmp_path / "a.jsonl").read_bytes().splitlines()[0])
    assert (first["id"], first["text"]) == ("1583395248668649941", "=1+1")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.xlsx"])
@settings(max_examples=15)
@example(texts=HOSTILE)
@given(texts=st.lists(st.text("='@-01 ,\"\n&;a😀", min_size=1), min_size=1, max_size=5))
def test_what_is_written_is_read_back(tmp_path, name, texts):
    table = labels(texts)
    write_tables(str(tmp_path / name), [table])
    names = ["id", "created_at", "text"]
    assert read(tmp_path / name, Wanted()).table.select(names).to_pydict() == table.select(names).to_pydict()


def test_refusals_leave_everything_as_it_was(tmp_path):
    source = saved(tmp_path, "in.csv", "mine")
    (tmp_path / "link.csv").symlink_to(source)
    for name, rows, texts, cause in [
        ("in.csv", 1, ["a"], "overwrite an input"),
        ("link.csv", 1, ["a"], "overwrite an input"),
        ("a.doc", 1, ["a"], r"\.csv, \.jsonl or \.xlsx"),
        ("a.xlsx", XLSX_ROWS + 1, ["a"], "1,048,575 rows"),
        ("a.xlsx", 1, ["a" * 40_000], "32,767"),
        ("in.csv/a.csv", 1, ["a"], "in.csv"),
    ]:
        with pytest.raises(InputError, match=cause):
            write_tables(str(tmp_path / name), [labels(texts)], [str(source)], rows)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "link.csv"]
    assert source.read_text() == "mine"
