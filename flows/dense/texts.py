"""Fetch some posts' texts from shards that kept them: a random sample, or those with given hashes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa

from sentimill.flows import tasks
from sentimill.flows.job import Job
from sentimill.pipeline import hashing
from sentimill.pipeline.seeds.classes import NONE
from sentimill.pipeline.seeds.spelling import Spelling
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array, arrow
from sentimill.pipeline.words import KEPT

TEXT = "input_text"
SAMPLE = 32  # the purpose of this draw


@dataclass(frozen=True)
class Texts:
    text: pa.ChunkedArray
    text_hash: Array
    sentiment: Array

    def __len__(self) -> int:
        return len(self.text_hash)

    def take(self, rows: Array) -> Self:
        return type(self)(self.text.take(arrow(rows)), self.text_hash[rows], self.sentiment[rows])

    def __add__(self, other: Self) -> Self:
        return type(self)(
            pa.chunked_array([*self.text.chunks, *other.text.chunks], self.text.type),
            np.concatenate([self.text_hash, other.text_hash]),
            np.concatenate([self.sentiment, other.sentiment]),
        )


@dataclass(frozen=True)
class Draw:
    """The first `size` distinct texts of each class, in an order that only the texts and the seed decide."""

    size: int
    random_seed: int
    avoid: Array  # sorted hashes of cleaned words: posts that have them are never drawn
    spelling: Spelling | None = None  # without one, all posts are of the class NONE
    classes: tuple[int, ...] = (NONE,)

    def first(self, text_hash: Array, sentiment: Array) -> Array:
        order = np.lexsort((sentiment, text_hash, hashing.uniform(text_hash, self.random_seed, SAMPLE)))
        order = order[np.sort(np.unique(text_hash[order], return_index=True)[1])]
        places = [np.flatnonzero(sentiment[order] == kind)[: self.size] for kind in self.classes]
        return order[np.sort(np.concatenate(places))]


@dataclass(frozen=True)
class _Drawn:
    draw: Draw
    texts: Texts

    def __add__(self, other: "_Drawn") -> "_Drawn":
        both = self.texts + other.texts
        return _Drawn(self.draw, both.take(self.draw.first(both.text_hash, both.sentiment)))


def draw_texts(job: Job, parts: Sequence[Part], draw: Draw) -> Texts:
    with job.stage("draw") as stage:
        texts = tasks.total(job.client, stage, "draw", partial(_draw, draw), parts, _texts)
        stage.note(f"{len(texts):,} posts")
    return texts


def find_texts(job: Job, parts: Sequence[Part], text_hash: Array, sentiment: Array) -> Texts:
    """In the order of `text_hash`, all of which the parts must hold."""
    with job.stage("texts") as stage:
        found = tasks.total(job.client, stage, "texts", partial(_find, np.unique(text_hash)), parts)
    distinct, firsts = np.unique(found.text_hash, return_index=True)
    return Texts(found.text.take(arrow(firsts[np.searchsorted(distinct, text_hash)])), text_hash, sentiment)


def _draw(draw: Draw, part: Part) -> _Drawn:
    words, rows = part.words(), part.rows()
    sentiment = draw.spelling.apply(rows["label"]) if draw.spelling else np.full(len(words), NONE, np.int8)
    usable = (words.skipped == KEPT) & (np.diff(words.word_starts) > 0) & (hashing.find(draw.avoid, words.draw) < 0)
    chosen = np.flatnonzero(usable)[draw.first(words.text_hash[usable], sentiment[usable])]
    return _Drawn(draw, Texts(rows[TEXT], words.text_hash, sentiment).take(chosen))


def _find(wanted: Array, part: Part) -> Texts:
    words = part.words()
    rows = np.flatnonzero((hashing.find(wanted, words.text_hash) >= 0) & (words.skipped == KEPT))
    rows = rows[np.unique(words.text_hash[rows], return_index=True)[1]]
    return Texts(part.rows()[TEXT], words.text_hash, np.full(len(words), NONE, np.int8)).take(rows)


def _texts(drawn: _Drawn) -> Texts:
    return drawn.texts
