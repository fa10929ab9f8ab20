import json

import pandas as pd
import pytest
from reading_aids import json_lines, read, read_at_any_size, rows, saved

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted

ONE, TWO = {"id": 1583395248668649941, "text": "one"}, {"id": "2", "text": "two"}
FRAME = pd.DataFrame({"id": [str(ONE["id"]), "2"], "text": ["one", "two"]})
DOCUMENTS = {
    "lines": json_lines(ONE, TWO),
    "a mark and blank lines": "\ufeff" + json_lines(ONE) + "\r\n  \n" + json_lines(TWO),
    "array": json.dumps([ONE, TWO]),
    "an array a line": json_lines([ONE], [TWO]),
    "an item a line": f"[\n{json.dumps(ONE)},\n{json.dumps(TWO)},\n]\n",
    "no breaks": json.dumps(ONE) + json.dumps(TWO),
    "commas": f"{json.dumps(ONE)},\n{json.dumps(TWO)},\n",
    "indented objects": json.dumps(ONE, indent=2) + "\n" + json.dumps(TWO, indent=2),
    "encoded twice": json_lines(json.dumps(ONE), json.dumps(TWO)),
    "NaN": json_lines(ONE | {"place": float("nan")}, TWO),
    "a search result": json.dumps({"statuses": [ONE, TWO], "search_metadata": {"count": 2}}, indent=1),
    "an unknown envelope": json.dumps({"count": 2, "result": {"hits": [ONE, TWO]}}),
    "a listing": json.dumps({"data": {"children": [{"kind": "t1", "data": ONE}, {"kind": "t1", "data": TWO}]}}),
    "an archive": "window.YTD.tweets.part0 = " + json.dumps([{"tweet": ONE}, {"tweet": TWO}], indent=2),
    "a page, then a post": json_lines({"data": [ONE]}, TWO),
    "a post, then a page": json_lines(ONE, {"data": [TWO]}),
    "MongoDB's numbers": json_lines({"id": {"$numberLong": str(ONE["id"])}, "text": "one"}, TWO),
    "lists": json.dumps(FRAME.to_dict("list")),
    **{f"pandas {orient}": FRAME.to_json(orient=orient) for orient in ("columns", "split", "index", "table")},
}


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_json_as_tools_write_it(tmp_path, kind):
    posts = read_at_any_size(saved(tmp_path, "a.json", DOCUMENTS[kind]))
    assert rows(posts.table) == [(str(ONE["id"]), None, "one"), ("2", None, "two")]
    assert posts.tally.records == 2


WHEN = "2022-03-25T14:30:00Z"
URI = "at://did:plc:a/app.bsky.feed.post/b"
BLUESKY = {"text": "a &amp; b", "createdAt": WHEN, "langs": ["de", "en"]}
TOOT = {"id": "5", "created_at": WHEN, "spoiler_text": "", "language": "de"}
HTML = '<p>a &amp; <a href="x"><span>b</span></a><br />c</p><p>&lt;3</p>'
SOURCES = {
    "Jetstream": (
        {
            "did": "did:plc:a",
            "time_us": 1,
            "commit": {"collection": "app.bsky.feed.post", "rkey": "b", "record": BLUESKY},
        },
        (URI, WHEN, "a &amp; b", "de", False),
    ),
    "Bluesky feed": (
        {"feed": [{"post": {"uri": URI, "cid": "c", "record": BLUESKY}, "reply": {"root": {"text": "no"}}}]},
        (URI, WHEN, "a &amp; b", "de", False),
    ),
    "Mastodon": (TOOT | {"content": HTML, "reblog": None}, ("5", WHEN, "a & b\nc\n\n<3", "de", False)),
    "a boost": (TOOT | {"content": "", "reblog": {"id": "4", "content": "<p>a</p>"}}, ("5", WHEN, "a", "de", True)),
    "Mastodon archive": (
        {
            "id": "outbox.json",
            "orderedItems": [
                {"id": "x", "actor": "me", "published": WHEN, "object": {"id": "5", "content": "<p>a</p>"}}
            ],
        },
        ("5", WHEN, "a", None, False),
    ),
    "v2, long": (
        {"data": {"id": "5", "created_at": WHEN, "text": "a…", "note_tweet": {"text": "a b"}, "lang": "en"}},
        ("5", WHEN, "a b", "en", False),
    ),
    "v2, flattened": (
        {
            "id": "5",
            "text": "RT @a: b…",
            "referenced_tweets": [{"type": "quoted", "text": "no"}, {"type": "retweeted", "id": "4", "text": "b c"}],
        },
        ("5", None, "RT @a: b c", None, True),
    ),
    "v1.1, retweeted by me": (
        {"id": 1.5e18, "id_str": "5", "full_text": "a", "retweeted": True, "quoted_status": {"full_text": "no"}},
        ("5", None, "a", None, False),
    ),
    "twint": (
        {"id": 5, "date": "2022-03-25", "time": "16:30:00", "timezone": "+0200", "tweet": "a", "retweet": False},
        ("5", WHEN, "a", None, False),
    ),
    "Reddit": ({"id": "ab", "body": "a", "created_utc": 1648218600.0}, ("ab", WHEN, "a", None, False)),
    "MongoDB": ({"id": "5", "text": "a", "created_at": {"$date": WHEN}}, ("5", WHEN, "a", None, False)),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_sources(tmp_path, kind):
    record, expected = SOURCES[kind]
    table = read_at_any_size(saved(tmp_path, "a.jsonl", json_lines(record))).table
    assert (*rows(table)[0], table["language"][0].as_py(), table["retweet"][0].as_py()) == expected


@pytest.mark.parametrize(
    ("notice", "post"),
    [
        ({"delete": {"status": {"id": 1}}}, {"id_str": "5", "text": "a"}),
        ({"meta": {"result_count": 0}}, {"data": [{"id": "5", "text": "a"}], "meta": {}}),
        ({"did": "d", "time_us": 1, "commit": {"record": {"subject": {"uri": "u"}}}}, SOURCES["Jetstream"][0]),
    ],
)
def test_notices_are_counted_even_if_they_come_first(tmp_path, notice, post):
    tally = read(saved(tmp_path, "a.jsonl", json_lines(*[notice] * 300, post))).tally
    assert (tally.records, tally.notices, tally.posts) == (301, 300, 1)


def test_fields_that_first_appear_late(tmp_path):
    late = {
        "id": "x",
        "text": "a…",
        "extended_tweet": {"full_text": "a b"},
        "created_at": WHEN,
        "place": {"name": "Oslo"},
    }
    path = saved(tmp_path, "a.jsonl", json_lines(*[ONE] * 300, late))
    table = read(path, Wanted(("place.name",)), split_bytes=3000).table
    assert (*rows(table)[-1], table["input_place.name"][-1].as_py()) == ("x", WHEN, "a b", "Oslo")


def test_a_nested_text_can_be_named(tmp_path):
    path = saved(tmp_path, "a.jsonl", json_lines({"id": 1, "content": {"words": "one two three"}}))
    with pytest.raises(InputError, match=r"--text-column 'content\.words'"):
        read(path)
    assert rows(read(path, text_column="content.words").table) == [("1", None, "one two three")]


def test_posts_without_ids_in_one_line_get_different_ones(tmp_path):
    path = saved(tmp_path, "a.jsonl", json_lines({"data": [{"text": "a"}, {"text": "b"}]}, {"text": "c"}))
    assert read_at_any_size(path).table["id"].to_pylist() == ["a.jsonl:1", "a.jsonl:1.2", "a.jsonl:2"]


def test_a_record_glued_to_a_half_written_one_is_kept(tmp_path):
    posts = read_at_any_size(saved(tmp_path, "a.jsonl", json_lines(ONE) + '{"id": "9", "te' + json_lines(TWO)))
    assert (posts.table["text"].to_pylist(), posts.tally.unreadable) == (["one", "two"], 1)


def test_a_list_of_texts(tmp_path):
    assert read(saved(tmp_path, "a.json", '["one", "two"]')).table["text"].to_pylist() == ["one", "two"]


@pytest.mark.parametrize("missing", range(1, 30, 4))
def test_a_cut_off_array_keeps_its_whole_items(tmp_path, missing):
    content = json.dumps([ONE, TWO | {"seen": True, "n": 1.5, "x": "é"}], indent=1)[:-missing]
    posts = read_at_any_size(saved(tmp_path, "a.json", content))
    assert (posts.tally.posts, posts.tally.cut_off) == (2 if missing < 3 else 1, 1)


def test_an_arrays_items_may_hold_others_like_them(tmp_path):
    items = [{"text": f'{n} {{"text":', "replies": [{"text": "no"}] * n} for n in range(9)]
    for count in (3, 9):
        table = read(saved(tmp_path, "a.json", json.dumps(items[:count], indent=1))).table
        assert table["text"].to_pylist() == [item["text"] for item in items[:count]]


def test_a_mistake_inside_an_array_is_refused_by_line(tmp_path):
    with pytest.raises(InputError, match="line 3: not valid JSON"):
        read(saved(tmp_path, "a.json", '[\n{"text": "a"},\n{"text" "b"},\n{"text": "c"}\n]'))


def test_unreadable_lines_are_listed_up_to_a_share(tmp_path):
    def lines(broken):
        return saved(tmp_path, "a.jsonl", json_lines(ONE) + "{oops\n" * broken + "7\n" + json_lines(*[TWO] * 95))

    tally = read_at_any_size(lines(3)).tally
    assert [damage.line for damage in tally.damage] == [2, 3, 4, 5]
    assert tally.records == tally.posts + tally.unreadable == 100
    with pytest.raises(InputError, match=r"6 of 102 records.*5%.*line 2"):
        read(lines(5))
    with pytest.raises(InputError, match=r"a\.jsonl, line 2: not a JSON object.*--strict"):
        read(lines(0), strict=True)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_deep_nesting_is_refused(tmp_path, name):
    deep = '{"text": "a", "x": ' + "[" * 100_000 + "]" * 100_000 + "}"
    with pytest.raises(InputError, match="nested deeper than the limit"):
        read(saved(tmp_path, name, f"[{deep}]" if name == "a.json" else json_lines(*[ONE] * 200) + deep))


@pytest.mark.parametrize("start", ['{"text": "', '[{"text": "', 'text\n"', 'id,text\n1,a\n2,b\n3,"'])
def test_a_huge_record_is_refused(tmp_path, start):
    with pytest.raises(InputError, match=r"read\.max_record_bytes"):
        read(saved(tmp_path, "a", start + "a" * 5 * 2**20), max_record_bytes=2**20)
