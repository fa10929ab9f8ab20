"""Paragraph vectors (PV-DBOW), trained by gensim on a corpus with no labels."""

import copy
import hashlib
import re
from collections.abc import Mapping, Sequence

import numpy as np
from gensim.models.doc2vec import Doc2Vec
from gensim.models.doc2vec_inner import train_document_dbow

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.encoder import About, Encoder
from sentimill.pipeline.transfer.settings import Doc2VecSettings

WORD = re.compile(r"[^\W\d_]+|[!?]")  # cut at apostrophes, as gensim's Wikipedia reader does
MAX_WORDS = 10_000  # gensim ignores the rest


def words_of(text: str) -> list[str]:
    return WORD.findall(text[: 20 * MAX_WORDS].lower())[:MAX_WORDS]


def _blank(dimensions: int, min_count: int = 1, threads: int = 1, seed: int = 0) -> Doc2Vec:
    return Doc2Vec(dm=0, vector_size=dimensions, min_count=min_count, sample=1e-3, workers=threads, seed=seed)


class Doc2VecEncoder(Encoder):
    """gensim saves by pickle, so the model is rebuilt from what inference needs: words, counts and output weights."""

    def __init__(self, about: About, arrays: Mapping[str, Array]) -> None:
        super().__init__(about, arrays)
        self.dimensions = arrays["weights"].shape[1]
        words = arrays["words"].tobytes().decode().split()
        self.model = _blank(self.dimensions)
        self.model.sorted_vocab = 0  # sorting would reorder words of equal count, away from their weights
        self.model.build_vocab_from_freq(dict(zip(words, arrays["counts"].tolist(), strict=True)))
        self.model.syn1neg = np.array(arrays["weights"])

    def embed(self, texts: Sequence[str]) -> Array:
        """`infer_vector` starts from `hash()` and draws from a shared generator; here the text seeds both."""
        model = copy.copy(self.model)
        model.random = np.random.RandomState()
        rates = np.linspace(model.alpha, model.min_alpha, self.about.epochs).tolist()
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        work, unlocked = np.zeros(self.dimensions, np.float32), np.ones(1, np.float32)
        for row, text in enumerate(texts):
            words = words_of(text)
            model.random.seed(int.from_bytes(hashlib.blake2b(" ".join(words).encode(), digest_size=4).digest()))
            for rate in rates:
                train_document_dbow(
                    model,
                    words,
                    [0],
                    rate,
                    work,
                    learn_words=False,
                    learn_hidden=False,
                    doctag_vectors=vectors[row : row + 1],
                    doctags_lockf=unlocked,
                )
        return vectors


def train_doc2vec(lines: str, name: str, settings: Doc2VecSettings, threads: int, seed: int) -> Doc2VecEncoder:
    """`lines` is a local file with one text a line, as `words_of` gives it. One thread is repeatable."""
    model = _blank(settings.dimensions, settings.min_count, threads, seed)
    model.build_vocab(corpus_file=lines)
    if len(model.wv) < 2:
        raise InputError(
            f"Too little text for doc2vec: under two words occur {settings.min_count} times. "
            "Give a larger corpus, or lower transfer.doc2vec.min_count."
        )
    model.train(
        corpus_file=lines,
        total_examples=model.corpus_count,
        total_words=model.corpus_total_words,
        epochs=settings.epochs,
    )
    arrays = {
        "words": np.frombuffer(" ".join(model.wv.index_to_key).encode(), np.uint8),
        "counts": np.asarray(model.wv.expandos["count"], np.int64),
        "weights": model.syn1neg,
    }
    return Doc2VecEncoder(About("doc2vec", name, MAX_WORDS, epochs=settings.inference_epochs), arrays)
