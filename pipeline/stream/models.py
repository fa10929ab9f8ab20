"""What keeps a stream's labels of one shape when its models are not: some know fewer classes, and some are missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np
import pyarrow as pa

from sentimill.pipeline import store
from sentimill.pipeline.hashing import find
from sentimill.pipeline.learn.lessons import Guesses
from sentimill.pipeline.model import Card, Judgement, Labeller, read_card
from sentimill.pipeline.seeds.classes import NEGATIVE, NEUTRAL, POSITIVE
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.shard import Part
from sentimill.pipeline.words import KEPT, NO_MODEL, Words


@dataclass(frozen=True)
class NoModel:
    """Stands in for the months before the first that could be learnt from. It skips every post."""

    card: Card
    needs_text = False

    def judge(self, words: Words, texts: pa.ChunkedArray | None = None) -> Judgement:
        card, nothing = self.card, np.zeros(len(words), np.int8)
        votes = dict.fromkeys(card.views if card.learning.method == "co-training" else (), nothing)
        skipped = np.where(words.skipped, words.skipped, np.int8(NO_MODEL))
        return Judgement(np.zeros((len(words), len(card.classes))), skipped, votes)

    @classmethod
    def like(cls, card: Card) -> Self:
        return cls(msgspec.structs.replace(card, kind="none", classes=(NEGATIVE, POSITIVE), head=None))

    def save(self, folder: str) -> None:
        store.write_json(f"{folder}/model.json", self.card)

    @classmethod
    def load(cls, folder: str) -> Self:
        return cls(read_card(folder))


def guesses_for(model: Labeller, parts: Sequence[Part], given: Given, fitted: Guesses | None) -> Guesses:
    """What the model says of a month's given labels: cross-fitted where it learnt from them, and plainly elsewhere."""
    pieces = []
    for part in parts:
        words, sentiments = part.words(), given.of(part)[0]
        rows = np.flatnonzero((sentiments >= 0) & (words.skipped == KEPT))
        shares = model.judge(words).probabilities[rows]
        if fitted:
            places = find(fitted.text_hash, words.text_hash[rows])
            shares[places >= 0] = fitted.probabilities[places[places >= 0]]
        pieces.append(Guesses(words.text_hash[rows], sentiments[rows], shares))
    return merged(pieces, model.card.classes)


def merged(pieces: Sequence[Guesses], classes: Sequence[int]) -> Guesses:
    """One guess for each text, the first. A model that knew no neutral gives that class no chance."""
    hashes, first = np.unique(np.concatenate([piece.text_hash for piece in pieces]), return_index=True)
    shares = [piece.probabilities for piece in pieces]
    shares = [some if some.shape[1] == len(classes) else np.insert(some, NEUTRAL, 0, axis=1) for some in shares]
    return Guesses(hashes, np.concatenate([piece.sentiment for piece in pieces])[first], np.concatenate(shares)[first])
