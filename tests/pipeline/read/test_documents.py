import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from reading_aids import CASES, CASES_FOLDER, json_lines, read, read_at_any_size, rows, saved

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read import streams
from sentimill.pipeline.read.posts import Wanted

IDS = [str(number) for number in range(40)]
LINES = json_lines(*({"id": id, "text": f"post {zlib.crc32(id.encode())}"} for id in IDS)).encode()
HALVES = LINES[: LINES.index(b'{"id": "20"')], LINES[LINES.index(b'{"id": "20"') :]


def tarred(members):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return file.getvalue()


def parquet(table, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


TWO_FILES = {"a.jsonl": HALVES[0], "b.jsonl": HALVES[1]}
GRAB = {f"00/{number}.json.bz2": bz2.compress(half) for number, half in enumerate(HALVES)}
PACKED = {
    "a.gz": gzip.compress(LINES, mtime=0),
    "joined.gz": gzip.compress(HALVES[0], mtime=0) + gzip.compress(HALVES[1], mtime=0),
    "joined.bz2": bz2.compress(HALVES[0]) + bz2.compress(HALVES[1]),
    "joined.zst": streams.zstd.compress(HALVES[0]) + streams.zstd.compress(HALVES[1]),
    "a.xz": lzma.compress(LINES),
    "a.zip": zipped(TWO_FILES),
    "stored.zip": zipped(GRAB, zipfile.ZIP_STORED),
    "a.tar": tarred(TWO_FILES),
    "grab.tar": tarred(GRAB),
    "a.tgz": gzip.compress(tarred(TWO_FILES), mtime=0),
    "nested.tar": tarred({"in.zip": zipped(TWO_FILES), "._in.zip": b"\0\5", "README.md": b"Posts"}),
    "parquet.zip": zipped({"a.parquet": parquet(pa.table({"id": IDS, "text": IDS}))}),
    "misnamed.csv": gzip.compress(LINES, mtime=0),
    "unpacked.jsonl.gz": LINES,
}


@pytest.mark.parametrize("name", PACKED)
def test_packed_files(tmp_path, name):
    posts = read_at_any_size(saved(tmp_path, name, PACKED[name]))
    assert (posts.table["id"].to_pylist(), posts.tally.unreadable) == (IDS, 0)


@pytest.mark.parametrize(
    "name", ["a.gz", "joined.bz2", "joined.zst", "a.zip", "stored.zip", "a.tar", "grab.tar", "a.tgz"]
)
def test_a_cut_off_download_keeps_its_whole_records(tmp_path, name, caplog):
    content = PACKED[name]
    end = content.rfind(b"PK\x01\x02", 0, content.rfind(b"PK\x01\x02")) if "zip" in name else len(content.rstrip(b"\0"))
    posts = read_at_any_size(saved(tmp_path, name, content[: end - 70]))
    assert 20 <= len(posts.table) < 40
    assert posts.table["id"].to_pylist() == IDS[: len(posts.table)]
    assert posts.tally.cut_off == posts.tally.unreadable == 1
    assert "cut off" in caplog.text


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_tar_cut_between_members_is_noticed(tmp_path, pack):
    content = PACKED["a.tar"]
    tally = read(saved(tmp_path, "a.tar", pack(content[: content.index(b"b.jsonl")]))).tally
    assert (tally.posts, tally.cut_off) == (20, 1)


def test_a_cut_off_row_is_not_a_post(tmp_path):
    content = gzip.compress(b"id,text\n1,whole\n2,this one is cut short\n", 0)[:-15]
    assert rows(read(saved(tmp_path, "a.csv.gz", content)).table) == [("1", None, "whole")]


def test_wrong_bytes_inside_are_refused(tmp_path):
    content = gzip.compress(LINES, 0).replace(b"post", b"p0st", 1)
    with pytest.raises(InputError, match="damaged"):
        read(saved(tmp_path, "a.gz", content))
    with pytest.raises(InputError, match="damaged or cut off"):
        read(saved(tmp_path, "a.parquet", parquet(pa.table({"text": IDS}))[:-20]))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_damaged_later_stream_is_refused(tmp_path, pack):
    with pytest.raises(InputError, match="damaged"):
        read(saved(tmp_path, "a", pack(HALVES[0]) + b"??" + pack(HALVES[1])[2:]))


def test_a_tgz_is_read_up_to_its_checksum(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1024)  # so that the tar ends before the last block
    content = gzip.compress(tarred({"a.jsonl": LINES}) + bytes(2**14), 0).replace(b"post", b"p0st", 1)
    with pytest.raises(InputError, match="damaged"):
        read(saved(tmp_path, "a.tgz", content))


def test_a_large_cut_off_gz_keeps_all_that_it_has(tmp_path):
    content = gzip.compress(LINES * 3000, 0)[:-1000]
    tally = read(saved(tmp_path, "a.gz", content)).tally
    assert (tally.posts, tally.cut_off) == (zlib.decompressobj(31).decompress(content).count(b"\n"), 1)


@pytest.mark.parametrize("cells", [[b"caf\xe9"], [b"caf\xc3", b"\xa9"]])
def test_parquet_that_is_not_utf8_is_refused(tmp_path, cells):
    with pytest.raises(InputError, match="not valid UTF-8"):
        read(saved(tmp_path, "a.parquet", parquet(pa.table({"text": cells}))))


def test_limits_of_expansion_and_nesting(tmp_path, monkeypatch):
    content = LINES
    for _ in range(7):
        content = gzip.compress(content)
    with pytest.raises(InputError, match="nested deeper"):
        read(saved(tmp_path, "a.gz", content))
    monkeypatch.setattr(streams, "FREE_EXPANSION", 1000)
    with pytest.raises(InputError, match=r"read\.max_expansion"):
        read(saved(tmp_path, "a.zip", zipped({"a.txt": b"a\n" * 10**6})))


def test_of_an_account_archive_only_the_posts_are_read(tmp_path):
    members = {
        "data/tweets.js": 'window.YTD.tweets.part0 = [{"tweet": {"id_str": "1", "full_text": "mine"}}]',
        "data/like.js": 'window.YTD.like.part0 = [{"like": {"tweetId": "2", "fullText": "not mine at all"}}]',
        "data/direct-messages.js": 'window.YTD.direct_messages.part0 = [{"messages": [{"text": "private"}]}]',
        "data/README.txt": "This archive holds your data.",
        "data/tweets_media/1.jpg": b"\xff\xd8\xff",
        "assets/js/main.js": "function main() {}",
        "assets/js/main.js.LICENSE.txt": "Some licence",
        "Your archive.html": "<html>",
    }
    assert rows(read(saved(tmp_path, "a.zip", zipped(members))).table) == [("1", None, "mine")]


def test_parquet_of_any_types(tmp_path):
    table = pa.table(
        {
            "tweet_id": pa.array([2**63 + 1, None], pa.uint64()),
            "date": pa.array([datetime(2022, 3, 25, 14, 30), None], pa.timestamp("ns")),
            "text": pa.array(["a…", "b"]).dictionary_encode(),
            "extended_tweet": [{"full_text": "a b"}, None],
            "tags": [["x", "y"], None],
            "label": [1.0, float("nan")],
        }
    )
    posts = read_at_any_size(saved(tmp_path, "a.parquet", parquet(table)), Wanted(("tags",), "label"))
    assert rows(posts.table) == [(str(2**63 + 1), "2022-03-25T14:30:00Z", "a b"), ("a.parquet:2", None, "b")]
    assert posts.table.select(["label", "input_tags"]).to_pydict() == {
        "label": ["1", None],
        "input_tags": ['["x", "y"]', None],
    }


def test_ids_that_went_through_a_float_are_not_trusted(tmp_path, caplog):
    table = pa.table({"id": [1583395248668649941.0, 12.0], "text": [b"a", b"b"]})
    assert rows(read(saved(tmp_path, "a.parquet", parquet(table))).table) == [
        ("a.parquet:1", None, "a"),
        ("12", None, "b"),
    ]
    assert "lost digits" in caplog.text


def test_every_sheet_of_posts_is_read(tmp_path):
    sheets = {
        "Notes": [["Collected in March by the team"], ["Do not share this file"]],
        "March": [
            [],
            [None, "id", "date", "text"],
            [None, 7, datetime(2022, 3, 25, 14, 30), 42],
            [None, 1.5e18, None, "b"],
        ],
        "April": [["text", "date"], ["c", date(2022, 4, 1)]],
    }
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        for title, cells in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(cells):
                sheet.write_row(number, 0, row)
    assert rows(read_at_any_size(tmp_path / "a.xlsx").table) == [
        ("7", "2022-03-25T14:30:00Z", "42"),
        ("a.xlsx/March:4", None, "b"),
        ("a.xlsx/April:2", "2022-04-01T00:00:00Z", "c"),
    ]


SEEDS = PACKED | {case["file"]: (CASES_FOLDER / case["file"]).read_bytes() for case in CASES}
EDITS = st.tuples(
    st.floats(0, 1), st.integers(0, 9), st.binary(max_size=4) | st.sampled_from([b'"', b"\n", b"[", b"null"])
)


@settings(max_examples=200)
@given(st.sampled_from(sorted(SEEDS)), st.lists(EDITS, max_size=3), st.just(1) | st.floats(0, 1))
def test_any_damage_is_read_or_refused(tmp_path, name, edits, share):
    content = bytearray(SEEDS[name])
    for where, length, new in edits:
        start = int(where * len(content))
        content[start : start + length] = new
    try:
        posts = read(saved(tmp_path, name, bytes(content[: int(share * len(content))])))
    except InputError:
        return
    posts.table.validate(full=True)
    assert posts.tally.records == len(posts.table) + posts.tally.notices + posts.tally.unreadable
