"""A finished transfer model: the fast model, an encoder, and the network that reads both."""

from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline import store
from sentimill.pipeline.model import Card, Judgement, Model
from sentimill.pipeline.store import arrow
from sentimill.pipeline.transfer.cache import CachedEncoder
from sentimill.pipeline.transfer.extra import require_extra
from sentimill.pipeline.transfer.features import Scaling, scores
from sentimill.pipeline.transfer.network import Network
from sentimill.pipeline.words import KEPT, NO_KNOWN_WORDS, Words


@dataclass(frozen=True)
class TransferModel:
    fast: Model
    encoder: CachedEncoder
    scaling: Scaling
    network: Network
    needs_text = True

    @property
    def card(self) -> Card:
        return msgspec.structs.replace(self.fast.card, kind="transfer")

    def judge(self, words: Words, texts: pa.ChunkedArray | None = None) -> Judgement:
        assert texts is not None
        vectors, fast = self.encoder.encode(kept_texts(words, texts)), self.fast.judge(words)
        features = self.scaling.features(vectors, scores(self.fast.evidence(words), fast.probabilities))
        probabilities = self.network.probabilities(features).astype(fast.probabilities.dtype)
        # The encoder knows words that the corpus never had.
        read = (fast.skipped == NO_KNOWN_WORDS) & (np.diff(words.word_starts) > 0) & vectors.any(axis=1)
        return Judgement(probabilities, np.where(read, np.int8(KEPT), fast.skipped))

    def save(self, folder: str) -> None:
        """Beside the fast model and the encoder, which are there already."""
        self.scaling.save(f"{folder}/scaling.arrow")
        store.write_arrays(f"{folder}/network.arrow", self.network._asdict())
        store.write_json(f"{folder}/network.json", {"encoder": self.encoder.key})
        store.write_bytes(f"{folder}/model.json", msgspec.json.encode(self.card))

    @classmethod
    def load(cls, folder: str) -> Self:
        require_extra()
        encoder = CachedEncoder(folder, msgspec.json.decode(store.read_bytes(f"{folder}/network.json"))["encoder"])
        network = Network(**store.read_arrays(f"{folder}/network.arrow"))
        return cls(Model.load(folder), encoder, Scaling.load(f"{folder}/scaling.arrow"), network)


def kept_texts(words: Words, texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """A skipped post is not worth encoding."""
    return pc.if_else(arrow(words.skipped == KEPT), texts, None)
