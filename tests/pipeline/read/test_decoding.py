import pytest
from reading_aids import read, saved

from sentimill.pipeline.errors import InputError

PLAIN = "1,a line with nothing but plain letters in it\n" * 30_000  # longer than a block
SENTIMENT140 = b'"0","1","Mon Apr 06 22:19:45 PDT 2009","NO_QUERY","ann","%s"\n'


def texts(folder, content, **settings):
    return read(saved(folder, "a.csv", content), **settings).table["text"].to_pylist()


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8-sig", "café 😀"),
        ("utf-16", "café 😀"),
        ("utf-16-be", "café 😀"),
        ("utf-32", "café 😀"),
        ("cp1252", "that’s £5 for a café…"),
        ("cp1251", "Сегодня очень хорошая погода и мы идём гулять в парк"),
        ("cp932", "今日のラーメンは最高でした"),
        ("gbk", "今天天气很好，我们都很开心"),
    ],
)
def test_encodings_are_detected(tmp_path, encoding, text):
    assert texts(tmp_path, f"id,text\n1,{text}\n2,plain words\n".encode(encoding)) == [text, "plain words"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    text = "that’s £5 for a café…"
    found = texts(tmp_path, f"id,text\n{PLAIN}2,{text}\n{PLAIN}".encode(encoding), split_bytes=2**19)
    assert (found[30_000], len(found)) == (text, 60_001)


@pytest.mark.parametrize("between", ["", PLAIN], ids=["near", "far"])
@pytest.mark.parametrize("order", [1, -1])
def test_two_encodings_are_refused_and_then_read_with_the_flag(tmp_path, between, order):
    first, last = ["1,crêpes 😍\n".encode(), "2,that’s £5 for a café…\n".encode("cp1252")][::order]
    content = b"id,text\n" + first + between.encode() + last
    with pytest.raises(InputError, match="--encoding"):
        texts(tmp_path, content)
    assert {"crêpes 😍", "that’s £5 for a café…"} <= set(texts(tmp_path, content, encoding="mixed"))


def test_a_short_file_from_a_mac_is_not_taken_for_windows_1252(tmp_path):
    with pytest.raises(InputError, match="--encoding"):
        texts(tmp_path, "id,text\n1,Beyoncé was great\n".encode("mac-roman"))


def test_sentiment140_mixes_two_and_is_read(tmp_path):
    assert texts(tmp_path, SENTIMENT140 % "i ♥ it".encode() + SENTIMENT140 % b"caf\xe9") == ["i ♥ it", "café"]


def test_a_named_encoding_is_obeyed(tmp_path):
    assert texts(tmp_path, "text\nzażółć\n".encode("cp1250"), encoding="cp1250") == ["zażółć"]
    with pytest.raises(InputError, match="Unknown encoding 'zip'"):
        texts(tmp_path, "text\na\n", encoding="zip")


def test_a_file_that_ends_inside_a_character_is_still_utf8(tmp_path):
    content = '{"text": "one"}\n{"text": "two 😀'.encode()[:-1]
    assert read(saved(tmp_path, "a.jsonl", content)).tally.cut_off == 1


@pytest.mark.parametrize(
    "content", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"<!DOCTYPE html>\n<p>Not found</p>", bytes(999)]
)
def test_what_is_not_text_is_refused(tmp_path, content):
    with pytest.raises(InputError, match=r"not (text|CSV)"):
        texts(tmp_path, content)
