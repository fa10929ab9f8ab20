"""Bring together what the network learns from: the given labels, a pool of posts, and the pre-training corpus."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from sentimill.flows.corpus import Corpus, prepare
from sentimill.flows.dense import encoding
from sentimill.flows.dense.texts import Draw, Texts, draw_texts, find_texts
from sentimill.flows.fitting import Fitted
from sentimill.flows.given import Labelled
from sentimill.flows.job import Inputs, Job
from sentimill.flows.training import training_parts
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.learn.lessons import Lessons
from sentimill.pipeline.model import Model
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.seeds.classes import CLASSES, NEGATIVE, NEUTRAL, POSITIVE
from sentimill.pipeline.seeds.given import Given, Lookup
from sentimill.pipeline.seeds.spelling import decide
from sentimill.pipeline.settings import PostSettings
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.transfer.cache import CachedEncoder
from sentimill.pipeline.transfer.features import scores
from sentimill.pipeline.words import Words, words_of

MOST_LABELS = 100_000  # training draws about as many, so of more a random part serves as well
FEWEST_OUTSIDE = 10  # of each polar class
TEACHING = "With --teach 50000, only that many are encoded, and the fast model labels the rest."


@dataclass(frozen=True)
class Gathered:
    """Vectors and scores have the given labels' rows, then the pool's."""

    fast: Model
    lessons: Lessons
    pool: Words
    vectors: Array
    scores: Array
    outside_vectors: Array
    outside_scores: Array
    outside_sentiments: Array


def classes_of(used: Mapping[str, int], neutral: bool) -> tuple[int, ...]:
    """Seeds cannot stand in for a class here, as the network learns from given labels alone."""
    classes = (NEGATIVE, NEUTRAL, POSITIVE) if neutral or used["neutral"] else (NEGATIVE, POSITIVE)
    if absent := [CLASSES[kind] for kind in classes if not used[CLASSES[kind]]]:
        found = [name for name in CLASSES if used[name]]
        if len(found) == 1:
            raise InputError(f"The given labels are all of one class, {found[0]}. Label some posts of each class.")
        raise InputError(f"No usable given label is {absent[0]}. transfer needs some of each class: label more posts.")
    return classes


def labelled_texts(
    job: Job,
    inputs: Inputs,
    text: TextSettings,
    posts: int,
    classes: Sequence[int],
    avoid: Array,
    name: str,
    column: str | None = None,
) -> Texts:
    """Up to `posts` distinct texts of a labelled corpus, an equal part for each of `classes` that it has."""
    wanted = Wanted(("text",), label=column or "auto", times=False)
    corpus = prepare(job, inputs, text, PostSettings(languages=job.settings.posts.languages), wanted)
    spelling = decide(corpus.spellings, job.settings.seeds.label_map)
    print(f"Labels of {name}: {spelling.describe()}", file=sys.stderr)
    kinds = tuple(kind for kind in classes if kind in spelling.sentiments.values())
    if NEGATIVE in kinds and POSITIVE in kinds:
        draw = Draw(posts // len(kinds), job.settings.learning.random_seed, avoid, spelling, kinds)
        texts = draw_texts(job, corpus.parts, draw)
        if min(np.count_nonzero(texts.sentiment == kind) for kind in (NEGATIVE, POSITIVE)) >= FEWEST_OUTSIDE:
            return texts
    raise InputError(
        f"Too few usable labels in {name}: it needs {FEWEST_OUTSIDE} negative and {FEWEST_OUTSIDE} positive texts "
        f"of its own, not one class or copies of the given labels. It has {spelling.describe() or 'no labels'}."
    )


def outside_texts(
    job: Job, pretrain: Inputs | None, text: TextSettings, given: Given, classes: Sequence[int]
) -> Texts | None:
    """Copies of the given labels are left out, or their scores would not be honest."""
    if pretrain is None:
        return None
    posts, avoid = job.settings.transfer.pretrain_posts, np.array(Lookup.load(given.url).draws)
    return labelled_texts(job, pretrain, text, posts, classes, avoid, "the pre-training corpus")


def announce(job: Job, encoder: CachedEncoder, corpus: Corpus, labelled: Labelled, outside: Texts | None) -> None:
    teach, labels = job.settings.transfer.teach, sum(labelled.record.used.values())
    own = min(teach, len(corpus)) + labels if teach else len(corpus) + labels - labelled.record.matched
    parts = training_parts(corpus, labelled.given)
    encoding.announce(job, encoder, parts, own + len(outside or ()), "" if teach else TEACHING)


def gather(
    job: Job, corpus: Corpus, given: Given, fitted: Fitted, encoder: CachedEncoder, outside: Texts | None
) -> Gathered:
    assert fitted.lessons and fitted.guesses
    settings, fast, lessons = job.settings.transfer, Model.load(encoder.folder), Lessons.load(fitted.lessons)
    lessons = lessons.take(np.arange(min(len(lessons), MOST_LABELS)))
    used = np.bincount(lessons.sentiment, minlength=len(CLASSES)).tolist()
    classes_of(dict(zip(CLASSES, used, strict=True)), NEUTRAL in fast.card.classes)  # skipped posts' labels are gone
    labelled = find_texts(job, training_parts(corpus, given), lessons.text_hash, lessons.sentiment)

    avoid = np.array(Lookup.load(given.url).draws)
    draw = Draw(settings.teach or settings.pool_posts, job.settings.learning.random_seed, avoid)
    pool = draw_texts(job, corpus.parts, draw) if corpus.parts else labelled.take(np.arange(0))
    outside = outside or labelled.take(np.arange(0))
    pool_words, outside_words = (_scan(texts, corpus.text) for texts in (pool, outside))
    # A labelled post's scores come from models that never saw its label, as those of any other post do.
    given_scores = scores(lessons.evidence, fitted.guesses.probabilities[: len(lessons)])
    vectors = encoding.encode_among(job, encoder, labelled + pool, () if settings.teach else corpus.parts)
    return Gathered(
        fast,
        lessons,
        pool_words,
        vectors,
        np.concatenate([given_scores, _scores(fast, pool_words)]),
        encoding.encode(job, encoder, outside.text) if outside else vectors[:0],
        _scores(fast, outside_words),
        outside.sentiment,
    )


def _scan(texts: Texts, settings: TextSettings) -> Words:
    return words_of(scanner(settings).scan(texts.text), np.zeros(len(texts), bool), np.zeros(len(texts), np.int8))


def _scores(fast: Model, words: Words) -> Array:
    return scores(fast.evidence(words), fast.judge(words).probabilities)
