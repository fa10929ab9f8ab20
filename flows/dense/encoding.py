"""Encode posts on the cluster, a small chunk to a task, so that every worker is busy and a kill loses seconds."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
import pyarrow as pa

from sentimill.flows import tasks
from sentimill.flows.dense.texts import TEXT, Texts
from sentimill.flows.job import Job
from sentimill.pipeline import store
from sentimill.pipeline.hashing import find
from sentimill.pipeline.model import Judgement
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.cache import CachedEncoder, chunk_size, chunks
from sentimill.pipeline.transfer.encoder import Encoder, shared_encoder
from sentimill.pipeline.transfer.model import TransferModel, kept_texts
from sentimill.pipeline.words import KEPT

TIMED_POSTS = 48
LONG_SECONDS = 1800


def share(job: Job, encoder: Encoder, folder: str) -> CachedEncoder:
    """Workers load the encoder from `folder`, so they need no way to the hub."""
    encoder.save(folder)
    return _with_cache(job, CachedEncoder(folder, encoder.key))


def announce(job: Job, encoder: CachedEncoder, parts: Sequence[Part], posts: int, remedy: str = "") -> None:
    """Say how long `posts` posts will take, from a few of the largest part's, timed on a worker."""
    seconds = posts * job.client.submit(_seconds_a_post, encoder, max(parts, key=len), pure=False).result()
    seconds /= (threads := tasks.threads(job.client))
    amount, unit = (
        (seconds / 3600, "h") if seconds > 5400 else (seconds / 60, "min") if seconds > 90 else (seconds, "s")
    )
    where = "one thread" if threads == 1 else f"{threads} threads"
    line = f"Encoding {posts:,} posts on {where} will take about {max(amount, 1):,.0f} {unit}, less if cached."
    print(f"{line} {remedy * (seconds > LONG_SECONDS)}".rstrip(), file=sys.stderr)


def encode(job: Job, encoder: CachedEncoder, texts: pa.ChunkedArray) -> Array:
    with job.stage("encode") as stage:
        stage.note(f"{len(texts):,} posts")
        return np.concatenate(tasks.each(job.client, stage, "encode", encoder.encode, chunks(texts)))


def encode_among(job: Job, encoder: CachedEncoder, texts: Texts, parts: Sequence[Part]) -> Array:
    """Encode all of `parts` into the cache, and return the vectors of `texts`, which need not be among them."""
    wanted, firsts, places = np.unique(texts.text_hash, return_index=True, return_inverse=True)
    store.write_arrays(url := job.place("rounds", "wanted", wanted.tobytes()), {"wanted": wanted})
    found = []
    if parts:
        with job.stage("encode") as stage:
            stage.note(f"{sum(map(len, parts)):,} posts")
            found = tasks.each(job.client, stage, "encode", partial(_encode, encoder, url), _all_chunks(parts))
    missing = np.setdiff1d(np.arange(len(wanted)), np.concatenate([[], *(rows for rows, _ in found)]))
    if len(missing):
        found.append((missing, encode(job, encoder, texts.take(firsts[missing]).text)))
    vectors = np.empty((len(wanted), found[0][1].shape[1]), np.float16)
    for rows, some in found:
        vectors[rows] = some
    return vectors[places]


@dataclass(frozen=True)
class Judged:
    """A saved model's judgements, a file for each chunk, from which the label writer takes whole months."""

    model: str
    encoder: CachedEncoder
    folder: str

    def of(self, whole: Part, piece: Part) -> Judgement:
        start, stop = piece.starts[0], piece.starts[-1]
        touched = [chunk for chunk in _all_chunks([whole]) if chunk.starts[0] < stop and start < chunk.starts[-1]]
        rows = slice(start - touched[0].starts[0], stop - touched[0].starts[0])
        # Copied, since a process can map only so many files.
        files = [{k: v.copy() for k, v in store.read_arrays(f"{self.folder}/{c.name}").items()} for c in touched]
        probabilities, skipped = (np.concatenate([file[name] for file in files])[rows] for name in files[0])
        return Judgement(probabilities, skipped)


def judge(job: Job, parts: Sequence[Part], model: str) -> Judged:
    """`model` is the folder of a saved transfer model."""
    judged = Judged(model, _with_cache(job, TransferModel.load(model).encoder), job.place("rounds", job.staged))
    if parts and job.flow == "predict":
        announce(job, judged.encoder, parts, sum(map(len, parts)))
    with job.stage("judge") as stage:
        tasks.each(job.client, stage, "judge", partial(_judge, judged), _all_chunks(parts))
    return judged


def _with_cache(job: Job, encoder: CachedEncoder) -> CachedEncoder:
    shared = job.settings.transfer.cache
    return replace(encoder, cache=store.absolute(shared) if shared else job.place("corpus", "vectors", encoder.key))


def _all_chunks(parts: Sequence[Part]) -> list[Part]:
    return [
        Part(part.url, (), (start, min(start + chunk_size(len(part)), part.starts[-1])))
        for part in parts
        for start in range(part.starts[0], part.starts[-1], chunk_size(len(part)))
    ]


def _seconds_a_post(encoder: CachedEncoder, part: Part) -> float:
    rows = np.unique(np.linspace(0, len(part) - 1, TIMED_POSTS).astype(np.int64))
    texts = kept_texts(part.words(), part.rows()[TEXT]).take(store.arrow(rows))
    loaded = shared_encoder(encoder.folder, encoder.key)
    loaded.encode(texts.slice(0, 1))  # the first call pays for imports
    started = time.perf_counter()
    loaded.encode(texts)
    return (time.perf_counter() - started) / len(rows)


def _encode(encoder: CachedEncoder, wanted: str, chunk: Part) -> tuple[Array, Array]:
    words = chunk.words()
    vectors = encoder.encode(kept_texts(words, chunk.rows()[TEXT]))
    places = find(store.read_arrays(wanted)["wanted"], words.text_hash)
    rows = np.flatnonzero((places >= 0) & (words.skipped == KEPT))
    return places[rows], vectors[rows]


@lru_cache(maxsize=1)
def _model(judged: Judged) -> TransferModel:
    return replace(TransferModel.load(judged.model), encoder=judged.encoder)


def _judge(judged: Judged, chunk: Part) -> None:
    judgement = _model(judged).judge(chunk.words(), chunk.rows()[TEXT])
    arrays = {"probabilities": judgement.probabilities, "skipped": judgement.skipped}
    store.write_arrays(f"{judged.folder}/{chunk.name}", arrays)
