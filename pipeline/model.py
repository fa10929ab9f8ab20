"""A finished model: it labels posts, and is saved as arrays and JSON, so that loading it runs no code."""

from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Protocol, Self

import msgspec
import numpy as np
import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.learn import bayes
from sentimill.pipeline.learn.counts import blocks
from sentimill.pipeline.learn.head import Head, damping, evidence
from sentimill.pipeline.learn.lanes import Course, lane_for
from sentimill.pipeline.learn.rounds import lane_odds, view_odds
from sentimill.pipeline.learn.smoothing import Weights
from sentimill.pipeline.machine import pick
from sentimill.pipeline.seeds.classes import CLASSES
from sentimill.pipeline.settings import LearningSettings, Method, PostSettings
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.vocabulary import Vocabulary
from sentimill.pipeline.words import KEPT, NO_KNOWN_WORDS, SHORT, Words

# The module and class behind each `kind` in model.json. A kind's imports are paid for only when it is used.
KINDS = {
    "naive-bayes": ("sentimill.pipeline.model", "Model"),
    "none": ("sentimill.pipeline.stream.models", "NoModel"),
    "transfer": ("sentimill.pipeline.transfer.model", "TransferModel"),
}


@dataclass(frozen=True)
class Judgement:
    probabilities: Array  # [post, class]
    skipped: Array  # an index into REASONS; a skipped post's probabilities mean nothing
    votes: dict[str, Array] = field(default_factory=dict)  # each co-training member's sentiment, by view


class Card(msgspec.Struct, frozen=True):
    """model.json."""

    classes: tuple[int, ...]  # the sentiments that the model predicts
    learnt_classes: tuple[int, ...]  # those of its Naive Bayes weights
    method: Method
    round: int
    views: tuple[str, ...]
    head: Head | None
    learning: LearningSettings
    posts: PostSettings
    text: TextSettings
    kind: str = "naive-bayes"

    @property
    def class_names(self) -> list[str]:
        return [CLASSES[sentiment] for sentiment in self.classes]


class Labeller(Protocol):
    """What `predict`, `evaluate` and the label writer ask of a model of any kind."""

    @property
    def card(self) -> Card: ...

    @property
    def needs_text(self) -> bool: ...

    def judge(self, words: Words, texts: pa.ChunkedArray | None = None) -> Judgement: ...


@dataclass(frozen=True)
class Model:
    card: Card
    vocabulary: Vocabulary
    weights: Weights  # of one lane
    word_weights: Weights | None = None  # a fitted head's, over the same views
    needs_text = False

    @cached_property
    def course(self) -> Course:
        views = tuple(self.vocabulary.view(name) for name in self.card.views)
        lane = lane_for(self.card.method, self.card.learning)
        return Course((lane,), views, self.card.learnt_classes, self.card.learning)

    def judge(self, words: Words, texts: pa.ChunkedArray | None = None) -> Judgement:
        card = self.card
        lengths, views, from_words = self.score(words)
        odds = lane_odds(self.course, self.weights, views)[:, 0]
        known = lengths > 0
        if card.head:
            odds = card.head.odds(evidence(odds[:, 0], lengths, words, scanner(card.text).marker_signs))
            if self.word_weights:
                odds = odds + from_words * damping(lengths)[:, None]
            known |= words.marker_starts[1:] > words.marker_starts[:-1]
        skipped = pick(known, np.int8(KEPT), np.int8(NO_KNOWN_WORDS))
        if card.posts.short == "skip":
            skipped[lengths < card.posts.min_words] = SHORT
        votes = {}
        if card.learning.method == "co-training":
            for name, view, prior in zip(card.views, views, self.weights.priors, strict=True):
                votes[name] = np.array(card.learnt_classes, np.int8)[bayes.decide(view + prior)[0][:, 0]]
        return Judgement(bayes.probabilities(odds), pick(words.skipped != KEPT, words.skipped, skipped), votes)

    def evidence(self, words: Words) -> Array:
        """[post, EVIDENCE]: what the head is shown."""
        lengths, views, _ = self.score(words)
        odds = lane_odds(self.course, self.weights, views)[:, 0, -1]
        return evidence(odds, lengths, words, scanner(self.card.text).marker_signs)

    def score(self, words: Words) -> tuple[Array, list[Array], Array]:
        """Each post's number of known words, each view's log-odds [post, 1, class - 1] without the prior, and the
        sum of the head's word weights [post, class - 1].
        """
        from_words = np.zeros((len(words), len(self.card.classes) - 1))
        lengths = np.empty(len(words), np.int64)
        views = [np.empty((len(words), *prior.shape)) for prior in self.weights.priors]
        for rows in blocks(np.arange(len(words))):
            block = slice(rows[0], rows[-1] + 1)
            matrices = self.vocabulary.matrices(words, rows, self.card.views)
            lengths[block] = np.diff(matrices[0].starts)
            for view, odds in zip(views, view_odds(matrices, self.weights), strict=True):
                view[block] = odds
            if self.word_weights:
                from_words[block] = np.sum(view_odds(matrices, self.word_weights), axis=0)[:, 0]
        return lengths, views, from_words

    def save(self, folder: str) -> None:
        store.write_arrays(f"{folder}/vocabulary.arrow", self.vocabulary.arrays())
        self.weights.save(f"{folder}/weights.arrow")
        if self.word_weights:
            self.word_weights.save(f"{folder}/word-weights.arrow")
        store.write_bytes(f"{folder}/model.json", msgspec.json.encode(self.card))

    @classmethod
    def load(cls, folder: str, weights: str = "weights") -> Self:
        """`weights="seeds-only"` gives the same model before any round."""
        vocabulary = Vocabulary.of(store.read_arrays(f"{folder}/vocabulary.arrow"))
        card = read_card(folder)
        word_weights = Weights.load(f"{folder}/word-weights.arrow") if card.head and card.head.fitted else None
        return cls(card, vocabulary, Weights.load(f"{folder}/{weights}.arrow"), word_weights)


def read_card(folder: str) -> Card:
    return msgspec.json.decode(store.read_bytes(f"{folder}/model.json"), type=Card)


def load_model(folder: str) -> Labeller:
    module, name = KINDS[read_card(folder).kind]
    return getattr(import_module(module), name).load(folder)
