import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading_aids import read, read_at_any_size, rows, saved, through_arrow

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted

TWO = [("1", None, "good, so good"), ("2", None, "bad day")]
TABLES = {
    "padded title": 'Report,,\n,,\nid,text,likes\n1,"good, so good",3\n2,bad day,4\n',
    "title that is a column's name": 'Tweets\n\nid,text\n1,"good, so good"\n2,bad day\n',
    "comments": '# made by a tool, version 2\n# query: text\nid,text\n1,"good, so good"\n2,bad day\n',
    "old Mac": 'id,text\r1,"good, so good"\r2,bad day\r',
    "spaces": 'id, text\n1, "good, so good"\n2, bad day\n',
    "pipes": "id|text\n1|good, so good\n2|bad day",
    "semicolons in quotes": '"id";"text"\n"1";"good, so good"\n"2";"bad day"\n',
    "unquoted commas": "id,text\n1,good, so good\n2,bad day\n",
    "dropped last cells": 'id,text,likes\n1,"good, so good",3\n2,bad day\n',
    "a delimiter after each row": 'id,text\n1,"good, so good",\n2,bad day,\n',
    "joined files with marks": '\ufeffid,text\n1,"good, so good"\n\ufeffid,text\n2,bad day\n',
    "joined quoted files": '\ufeff"id","text"\n"1","good, so good"\n\ufeff"id","text"\n"2","bad day"\n',
    "wrapped ids": 'id,text\n"=""1""","good, so good"\n\'2,bad day\n',
    "ids as floats": 'id,text\n1.0,"good, so good"\n2.0,bad day\n',
    "a counter beside the id": 'id,tweet_id,comments,content\n7,1,12,"good, so good"\n8,2,0,bad day\n',
    "the same name twice": 'id,text,text\n1,"good, so good",x\n2,bad day,y\n',
    "R's row names": '"id"\t"text"\n"a"\t1\t"good, so good"\n"b"\t2\t"bad day"\n',
    "no header": '1,"good, so good"\n2,bad day\n',
    "no header, but a title": 'Report,\n,\n1,"good, so good"\n2,bad day\n',
    "no header, but comments": '# exported today\n1,"good, so good"\n2,bad day\n',
    "no header, and ids as floats": '1.0,"good, so good"\n2.0,bad day\n',
    "units and totals": 'id,text,likes\n,,count\n1,"good, so good",3\n2,bad day,4\nGrand total:,,7\n',
    "a code fence": '```csv\nid,text\n1,"good, so good"\n2,bad day\n```\n',
}


@pytest.mark.parametrize("kind", TABLES)
def test_tables_as_people_save_them(tmp_path, kind):
    posts = read_at_any_size(saved(tmp_path, "a.csv", TABLES[kind]))
    assert (rows(posts.table), posts.tally.unreadable) == (TWO, 0)


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", 'id,text\n1,"say \\"hi\\" ¯\\_o"\n2,"x, y"\n', ['say "hi" ¯\\_o', "x, y"]),
        ("a.csv", 'id,text\n1,"say \\"hi\\""\n2,"a\\\\b"\n', ['say "hi"', "a\\b"]),
        ("a.csv", 'id,text\n1,"sad :\\"\n2,"a \\""b\\"" c"\n', ["sad :\\", 'a \\"b\\" c']),
        ("a.csv", 'id,text\n1,"he said "no", twice"\n2,fine\n', ['he said "no", twice', "fine"]),
        ("a.csv", 'id,text\n1,"never again\n2,fine\n3,"x, y"\n', ['"never again', "fine", "x, y"]),
        ("a.csv", 'id,text\n1,"never again\n2,fine\n', ['"never again', "fine"]),
        ("a.csv", 'id,text\n1,"Hi" he said\n2,27" wide\n3,"a\nb"\n', ['"Hi" he said', '27" wide', "a\nb"]),
        ("a.tsv", 'id\ttext\n1\t"never again\n2\tit is 27"\n', ['"never again', 'it is 27"']),
        ("a.tsv", 'id\ttext\n1\t"a ""b"""\n2\t"c\td"\n', ['a "b"', "c\td"]),
        ("a.csv", "id,text\n1,one\rtwo\n2,three\n", ["one\rtwo", "three"]),
        ("a.tsv", '"one\nand two"\t1\nthree four\t0\n', ["one\nand two", "three four"]),
        ("a.csv", "id,text\n1,text\n2,id\n", ["text", "id"]),
        ("a.csv", 'text\none, two\n"three, four"\n""\n', ["one, two", "three, four", None]),
        (
            "a.csv",
            "what a day, eh\nno commas here\none, two, three\n",
            ["what a day, eh", "no commas here", "one, two, three"],
        ),
        ("a.txt", "well, fine\nno, thanks\n", ["well, fine", "no, thanks"]),
        ("a.txt", "[sic] he said\n{hugs}\n", ["[sic] he said", "{hugs}"]),
        ("a.txt", "nice one\ncomment\nlast\u2028word\x85here\n", ["nice one", "comment", "last\u2028word\x85here"]),
        ("a.txt", "PAR1 is a gene\nBZh oh\n", ["PAR1 is a gene", "BZh oh"]),
        ("a.csv", "text\n?a=1&copy=2 &eacute; &#x1F600; &amp;amp; &nope;\n", ["?a=1&copy=2 é 😀 &amp; &nope;"]),
        ("a.csv", "text\nb'day 'party'\n'@quoted' she wrote\n", ["b'day 'party'", "'@quoted' she wrote"]),
    ],
)
def test_texts_come_through_whole(tmp_path, name, content, texts):
    assert read_at_any_size(saved(tmp_path, name, content)).table["text"].to_pylist() == texts


def test_rows_without_an_id_are_named_by_their_line(tmp_path):
    path = saved(tmp_path, "a.csv", 'Title\nid,text\n,"one\ntwo"\n\n7,three\n,four\n')
    assert read_at_any_size(path).table["id"].to_pylist() == ["a.csv:3", "7", "a.csv:7"]


def test_totals_are_counted_and_posts_without_text_stay(tmp_path):
    content = "id,date,text,likes\n,UTC,,-\nabc,,,1\n,2022-01-01,,2\n,,total,3\n,Total,,6\n"
    posts = read_at_any_size(saved(tmp_path, "a.csv", content))
    assert (posts.table["id"].to_pylist(), posts.tally.notices) == (["abc", "a.csv:4", "a.csv:5"], 2)


def test_a_row_that_ends_inside_a_character_is_cut_off(tmp_path):
    posts = read_at_any_size(saved(tmp_path, "a.csv", "id,text\n1,one\n2,two 😀".encode()[:-1]))
    assert (posts.tally.posts, posts.tally.cut_off) == (1, 1)


def test_broken_rows_are_listed(tmp_path):
    content = 'id,text,date\n1,one,2022-01-01\n2,t,w,o,2022-01-01\n3,three,2022-01-01\n4,"fo\nur'
    posts = read_at_any_size(saved(tmp_path, "a.csv", content))
    assert posts.table["id"].to_pylist() == ["1", "3"]
    assert [(damage.line, damage.reason[:15]) for damage in posts.tally.damage] == [
        (3, "5 fields, not 3"),
        (5, "the file is cut"),
    ]


def test_a_second_header_in_another_order_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 3: a second header"):
        read(saved(tmp_path, "a.csv", "id,text\n1,one\ntext,id\ntwo,2\n"))


def test_unknown_names_are_refused_with_a_suggestion_and_then_named(tmp_path):
    path = saved(
        tmp_path, "a.csv", "Nr,Wann,Antwort\n1,2022-03-25,das war richtig gut\n2,2022-03-26,nie wieder im Leben\n"
    )
    with pytest.raises(InputError, match="--text-column 'Antwort'"):
        read(path)
    posts = read(path, text_column="antwort", id_column="Nr", time_column="Wann")
    assert rows(posts.table)[0] == ("1", "2022-03-25T00:00:00Z", "das war richtig gut")
    with pytest.raises(InputError, match=r"no column 'body'.*'Antwort'"):
        read(path, text_column="body")


def test_kept_columns(tmp_path):
    path = saved(tmp_path, "a.csv", "id,Text,User Name\n1,a &amp; b,007\n")
    table = read(path, Wanted(("user_name", "text"))).table
    assert table.select(["input_user_name", "input_text"]).to_pylist() == [
        {"input_user_name": "007", "input_text": "a & b"}
    ]
    with pytest.raises(InputError, match="no column 'place'"):
        read(path, Wanted(("place",)))


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ('A "great" phone.\t1\n"It broke.\t0\n', ["1", "0"]),
        ("positive,what a day\nnegative,never again then\n", ["positive", "negative"]),
        ("Sentiment,TweetText\n 4 ,what a day\n,never again\n", ["4", None]),
        ("tweet_id,label\n15,pos\n16,neg\n", ["pos", "neg"]),
        ("619950566786113536\tneutral\n619969366986235905\tpositive\n", ["neutral", "positive"]),
        ('"4","3","Mon May 11 03:17:40 UTC 2009","a query","ann","ok"\n', ["4"]),
    ],
)
def test_labelled_layouts(tmp_path, content, labels):
    posts = read_at_any_size(saved(tmp_path, "a.txt", content), Wanted(label="auto", text_optional=True))
    assert posts.table["label"].to_pylist() == labels


@given(
    st.lists(st.text(' ,;"\n\r\tab\\é😀', max_size=12), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path, texts, delimiter, quoting):
    content = io.StringIO()
    writer = csv.writer(content, delimiter=delimiter, quoting=quoting)
    writer.writerows([("id", "text", "likes"), *((number, text, 0) for number, text in enumerate(texts))])
    posts = read_at_any_size(saved(tmp_path, "a.csv", content.getvalue()))
    assert posts.table["text"].to_pylist() == [text or None for text in texts]


BITS = ["1,a\n", '2,"b\nc"\n', "id,text\n", ",\n", '"', '""', ",", "\n", "\r", " ", "\xa0", "x", "```", "\x1e"]


@pytest.mark.parametrize(
    ("name", "start"), [("a.csv", "id,text\n0,first\n"), ("a.csv", "text\na\n"), ("a.txt", "a b\n" * 30)]
)
@given(bits=st.lists(st.sampled_from(BITS), max_size=14))
def test_arrow_and_the_csv_module_agree(tmp_path, name, start, bits):
    path = saved(tmp_path, name, start + "".join(bits))

    def outcome():
        try:
            return read(path, max_unreadable=1)
        except InputError as refusal:
            return str(refusal)

    careful = outcome()
    with through_arrow():
        assert outcome() == careful
