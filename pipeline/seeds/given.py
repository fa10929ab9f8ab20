"""The user's own labels, and the posts that they belong to.

A row of a labelled file names a post by id where the id can be trusted, and otherwise by text. A row that names
no post still trains, from its own text.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sentimill.pipeline import hashing
from sentimill.pipeline.bundle import Bundle
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.hashing import combine, find, hash_strings
from sentimill.pipeline.report.record import GivenLabels
from sentimill.pipeline.seeds.classes import CLASSES, NONE
from sentimill.pipeline.seeds.spelling import Spelling
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array, arrow
from sentimill.pipeline.words import KEPT, flags, numbers

MARK = "input_sample"  # the column in which a sample file carries the mark of its draw
EXAMPLES = 20


@dataclass(frozen=True)
class Lookup(Bundle):
    """Sorted keys, each with its sentiments, for finding the labels of a shard's rows."""

    posts: Array  # of id and text: these posts train
    post_sentiments: Array
    texts: Array  # these posts are copies of a row that trains
    text_sentiments: Array
    rows: Array  # of id and text, for the labelled file's own rows that train
    row_sentiments: Array
    draws: Array  # no other post with these words may train, or a label would reach its own test


@dataclass(frozen=True)
class Given:
    spelling: Spelling
    url: str  # of the Lookup
    file_parts: tuple[Part, ...]  # none where the labels are a column of the posts
    share: float = 1.0
    random_seed: int = 0

    def column(self, part: Part) -> Array:
        """The sentiments in a part's own label column."""
        return np.where(self._hidden(part), np.int8(NONE), self.spelling.apply(part.rows()["label"]))

    def answered(self, part: Part) -> Array:
        """Whether each row has a label, even one such as `irrelevant` that is no sentiment."""
        return self.spelling.knows(part.rows()["label"]) & ~self._hidden(part)

    def _hidden(self, part: Part) -> Array:
        return hashing.uniform(part.words().draw, self.random_seed, hashing.LABEL_SHARE) >= self.share

    def of(self, part: Part) -> tuple[Array, Array, Array]:
        """Each row's given sentiment, whether it trains with it, and whether it shares a labelled text's words."""
        lookup, words = Lookup.load(self.url), part.words()
        copies = find(lookup.draws, words.draw) >= 0
        if not self.file_parts:
            sentiments = self.column(part)
            return sentiments, sentiments >= 0, copies
        keys = combine(hash_strings(part.rows()["id"]), words.text_hash)
        if part.url in {own.url for own in self.file_parts}:
            sentiments = _look_up(lookup.rows, lookup.row_sentiments, keys)
            return sentiments, sentiments >= 0, copies
        by_id = _look_up(lookup.posts, lookup.post_sentiments, keys)
        by_text = _look_up(lookup.texts, lookup.text_sentiments, words.text_hash)
        return np.where(by_id >= 0, by_id, by_text), by_id >= 0, copies


def keyed(part: Part) -> pa.Table:
    """A part's rows with the hashes that they are matched by."""
    rows, words = part.rows(), part.words()
    keys = {"id_hash": hash_strings(rows["id"]), "text_hash": words.text_hash, "draw": words.draw}
    for name, column in (keys | {"has_text": words.skipped == KEPT}).items():
        rows = rows.append_column(name, arrow(column))
    return rows


def labelled_rows(parts: Sequence[Part], given: Given) -> pa.Table:
    """The rows that were answered, with their `sentiment`."""
    return pa.concat_tables(
        keyed(part).append_column("sentiment", arrow(given.column(part))).filter(arrow(given.answered(part)))
        for part in parts
    )


def named_posts(parts: Sequence[Part], labelled: pa.Table) -> pa.Table:
    """The posts that have a labelled row's id, and one post for each labelled text."""
    ids, texts = np.unique(_key(labelled, "id_hash")), np.unique(_key(labelled, "text_hash"))
    tables = []
    for part in parts:
        posts = keyed(part)
        named = find(ids, _key(posts, "id_hash")) >= 0
        places, firsts = np.unique(find(texts, _key(posts, "text_hash")), return_index=True)
        named[firsts[places >= 0]] = True
        tables.append(posts.filter(arrow(named)))
    return pa.concat_tables(tables)


def resolve_column(labelled: pa.Table, given: Given) -> GivenLabels:
    """Every post keeps its own label, even where a copy of its text has another."""
    labelled = _with_sentiment(labelled)
    keys, sentiments = np.empty(0, np.uint64), np.empty(0, np.int8)
    Lookup(keys, sentiments, keys, sentiments, keys, sentiments, np.unique(_key(labelled, "draw"))).save(given.url)
    everything = np.ones(len(labelled), bool)
    return _record(labelled, given, _key(labelled, "text_hash"), everything, everything, ~everything)


def resolve_file(labelled: pa.Table, posts: pa.Table, given: Given) -> GivenLabels:
    """Save the lookup."""
    labelled = _with_sentiment(labelled)
    ids, has_text = _key(labelled, "id_hash"), flags(labelled["has_text"])
    sentiments = numbers(labelled["sentiment"], np.int8, NONE)
    by_id, place = post_places(labelled, posts)
    text, draw = (
        np.where(by_id >= 0, np.append(_key(posts, name), np.uint64(0))[by_id], _key(labelled, name))
        for name in ("text_hash", "draw")
    )
    subject = np.where(by_id >= 0, combine(ids, text), text)
    found = has_text | (by_id >= 0)
    if not found.any():
        raise InputError(
            f"No id in the labelled file, such as {labelled['id'][0].as_py()!r}, is the id of a post, and the file has "
            "no text to match by. Check that the ids are whole and from these inputs, or add a text column."
        )
    used = np.zeros(len(labelled), bool)
    used[np.unique(subject, return_index=True)[1]] = True
    used &= found & ~_conflicting(subject, sentiments)
    own = used & (by_id < 0)
    Lookup(
        *_sorted(subject[used & ~own], sentiments[used & ~own]),
        *_sorted(text[own], sentiments[own]),
        *_sorted(combine(ids, text)[own], sentiments[own]),
        np.unique(draw[used]),
    ).save(given.url)
    return _record(labelled, given, np.where(found, text, ids), used, used & (place >= 0), ~found)


def matches(labelled: pa.Table, posts: pa.Table) -> pa.Table:
    """The post that each row of a labelled file names, with the row's sentiment and its sample's mark.

    `post` is the same for rows that surely name one post. Rows that were found by text may be of different copies.
    """
    by_id, place = post_places(labelled, posts)
    found = arrow(place >= 0)
    table = posts.take(arrow(place).filter(found))
    table = table.append_column("post", arrow(np.where(by_id >= 0, by_id, -1 - np.arange(len(place)))).filter(found))
    table = table.append_column("sentiment", labelled["sentiment"].filter(found))
    return table.append_column("sample", labelled[MARK].filter(found))


def _with_sentiment(labelled: pa.Table) -> pa.Table:
    return labelled.filter(arrow(numbers(labelled["sentiment"], np.int8, NONE) != NONE))


def post_places(labelled: pa.Table, posts: pa.Table) -> tuple[Array, Array]:
    """Each row's place among the posts, or -1: by id alone, and by id or else text."""
    by_id, by_text = _post_by_id(labelled, posts), _first(_key(posts, "text_hash"), _key(labelled, "text_hash"))
    return by_id, np.where((by_id < 0) & flags(labelled["has_text"]), by_text, by_id)


def _post_by_id(labelled: pa.Table, posts: pa.Table) -> Array:
    """An id alone is trusted in a file without text, and in a sample. Elsewhere the words must agree too."""
    ids, post_ids, has_text = _key(labelled, "id_hash"), _key(posts, "id_hash"), flags(labelled["has_text"])
    place = _first(combine(post_ids, _key(posts, "draw")), combine(ids, _key(labelled, "draw")))
    alone = _first(post_ids, ids)
    shared = np.append(_conflicting(post_ids, _key(posts, "text_hash")), False)[alone]
    if (shared & ~has_text).any():
        example = labelled["id"][int(np.argmax(shared & ~has_text))].as_py()
        raise InputError(f"Several different posts have the id {example!r}. Add a text column to the labelled file.")
    trusted = ~has_text | (flags(labelled[MARK].is_valid()) & ~shared & (place < 0))
    return np.where(trusted, alone, place)


def _record(labelled: pa.Table, given: Given, text: Array, used: Array, matched: Array, lost: Array) -> GivenLabels:
    sentiments = numbers(labelled["sentiment"], np.int8, NONE)
    conflicting = np.flatnonzero(_conflicting(text, sentiments))
    firsts = np.sort(conflicting[np.unique(text[conflicting], return_index=True)[1]])
    return GivenLabels(
        mapping={value: CLASSES[kind] if kind >= 0 else None for value, kind in given.spelling.sentiments.items()},
        used=dict(zip(CLASSES, np.bincount(sentiments[used], minlength=len(CLASSES)).tolist(), strict=True)),
        matched=int(matched.sum()),
        unmatched=int(lost.sum()),
        conflicts=len(firsts),
        conflict_examples=labelled["id"].take(arrow(firsts[:EXAMPLES])).to_pylist(),
    )


def _key(table: pa.Table, name: str) -> Array:
    return numbers(table[name], np.uint64, 0)


def _sorted(keys: Array, sentiments: Array) -> tuple[Array, Array]:
    order = np.argsort(keys)
    return keys[order], sentiments[order]


def _look_up(table: Array, sentiments: Array, keys: Array) -> Array:
    return np.append(sentiments, np.int8(NONE))[find(table, keys)]


def _first(table: Array, keys: Array) -> Array:
    """The first place of each key in an unsorted table, or -1."""
    distinct, firsts = np.unique(table, return_index=True)
    return np.append(firsts, -1)[find(distinct, keys)]


def _conflicting(keys: Array, values: Array) -> Array:
    """Whether a row's key also occurs with another value."""
    return find(np.unique(keys[values != values[_first(keys, keys)]]), keys) >= 0
