import gzip

import msgspec
import pyarrow as pa
import pytest

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.text import tables
from sentimill.pipeline.text.scan import Scanner
from sentimill.pipeline.text.settings import InlineTable, Tables, TextSettings
from sentimill.pipeline.text.special import SPECIAL_COLUMNS

OWN = {
    "slang": "Yum\tVery tasty",
    "emoticons": "))\tpositive\n¯\\_(ツ)_/¯\t-1",
    "emoji": "🔥\tPositive\n🇬🇧\t1\n✌🏽\tnegative",
    "negators": "nicht",
    "fillers": "sehr",
    "antonyms": "gut\tschlecht",
    "stop_words": "und",
    "parts_of_speech": "tasty\tan",
    "sentiwordnet": "tasty\ta\t0.5",
    "lexicon": "#gut\t2\t0.4\t[2, 2]",
    "hashtags": "#blessed\tpositive",
}


def test_every_table_can_be_replaced_and_travels_without_its_file(tmp_path):
    for kind, content in OWN.items():  # as Windows saves it
        (tmp_path / kind).write_bytes(f"\ufeff# mine\n\n{content}\n".replace("\n", "\r\n").encode())
    own = Tables(**{kind: str(tmp_path / kind) for kind in OWN})
    resolved = tables.resolve(
        TextSettings(negation_scope=0, drop_stop_words=True, stem=False, special=True, tables=own)
    )
    for kind in OWN:
        (tmp_path / kind).unlink()
    saved = msgspec.json.encode(resolved)
    assert str(tmp_path).encode() not in saved
    assert tables.resolve(resolved) == resolved

    scanner = Scanner(msgspec.json.decode(saved, type=TextSettings))
    found = scanner.scan(pa.array(["yum und nicht sehr gut ))) ¯\\_(ツ)_/¯ 🔥🇬🇧✌ :) 😀 lol #blessed #gut"]))
    assert [found.names[word] for word in found.words] == ["very", "tasty", "schlecht", "lol", "blessed", "gut"]
    assert scanner.marker_signs[found.markers].tolist() == [1, -1, 1, 1, -1]
    assert [found.senti[0], *found.valence[0]] == pytest.approx([0.5, 2, 1.4])
    assert found.special[0, SPECIAL_COLUMNS.index("positive_hashtags")] == 1


def test_every_table_may_be_empty():
    scanner = Scanner(TextSettings(tables=Tables(**dict.fromkeys(OWN, InlineTable("empty", "")))))
    found = scanner.scan(pa.array(["not good :)"]))
    assert (len(found.words), len(found.markers), found.valence.sum(), len(scanner.lexicon()[0])) == (2, 0, 0, 0)


@pytest.mark.parametrize(
    "content",
    [
        "Word\tScore\ncafé\t2.5\ncant\xa0wait\t−3".encode("utf-16"),
        "café;2,5\r\n;\r\ncant wait;-3\r\n".encode("cp1252"),
        'term,valence\n"café", 2.5\ncant wait,-3,'.encode(),
        '```tsv\n"café"\t"2.5"\n"cant wait"\t"-3"\n```'.encode(),
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(tmp_path, content):
    (tmp_path / "mine").write_bytes(content)
    assert tables.read(Tables(lexicon=str(tmp_path / "mine")), "lexicon") == [["café", "cant wait"], ["2.5", "-3"]]


def test_a_table_may_be_compressed(tmp_path):
    (tmp_path / "slang.tsv.gz").write_bytes(gzip.compress(b"yum\ttasty\n"))
    assert tables.read(Tables(slang=str(tmp_path / "slang.tsv.gz")), "slang") == [["yum"], ["tasty"]]


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("slang", b"ok\tfine\nlol,laughing", "line 2: 'lol,laughing' does not have the table's layout"),
        ("lexicon", b"good,2,5", "line 1: too many commas"),
        ("slang", b"\r\n", "is empty"),
        ("slang", b"w/\twith", "'w/' is not a single word"),
        ("lexicon", b"Wort\tNote\ngood\t1", "line 1: 'Note' is not a number.*heading"),
        ("lexicon", b"good\tnan", "'nan' is not a number"),
        ("emoticons", b":)\thappy", "'happy' is not positive or negative"),
        ("emoticons", b":)\tpositive\n" * 1001, "at most 1,000"),
        ("emoji", b":)\tpositive", "is not a single emoji"),
        ("sentiwordnet", b"good\tJJ\t1", "'JJ' is not n, v, a or r"),
        ("stop_words", "été\n".encode() + b"caf\xe9\n", "not UTF-8"),
        ("antonyms", None, "Cannot read the antonyms table.*text.tables.antonyms"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, kind, content, message):
    if content:
        (tmp_path / "table.tsv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        tables.resolve(TextSettings(tables=Tables(**{kind: str(tmp_path / "table.tsv")})))


@pytest.mark.parametrize("kind", tables.COLUMNS)
def test_the_shipped_tables_pass_the_checks_on_a_users(kind):
    shipped = [column[:: 1 + len(column) // 15_000 * 10] for column in tables.read(Tables(), kind)]
    content = "\n".join(map("\t".join, zip(*shipped, strict=True)))
    assert tables.read(Tables(**{kind: InlineTable(kind, content)}), kind) == shipped
