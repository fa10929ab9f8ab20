"""From a prepared corpus to what learning needs: its vocabulary, and each post's role."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce
from operator import add

import numpy as np

from sentimill.flows import tasks
from sentimill.flows.corpus import Corpus
from sentimill.flows.job import Job
from sentimill.flows.settings import Settings
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.learn.lanes import Examples
from sentimill.pipeline.seeds.classes import CLASSES, NEGATIVE, NEUTRAL, POSITIVE
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.seeds.roles import Casting, Census, Roles, assign, may_train
from sentimill.pipeline.seeds.weak import FEW_SEEDS
from sentimill.pipeline.settings import PostSettings
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.vocabulary import Vocabulary, WordCounts


@dataclass(frozen=True)
class Training:
    """A handle on files that any worker can load."""

    folder: str

    @property
    def vocabulary(self) -> Vocabulary:
        return _vocabulary(f"{self.folder}/vocabulary")

    def census(self) -> Census:
        return Census.load(f"{self.folder}/census", copy=True)

    def roles(self, part: Part) -> Roles:
        return Roles.load(f"{self.folder}/{part.name}.roles")

    def examples(self, part: Part) -> Examples:
        return self.roles(part).examples(part.words(), self.vocabulary)


def training_parts(corpus: Corpus, given: Given | None) -> tuple[Part, ...]:
    return (*corpus.parts, *(given.file_parts if given else ()))


def cast(job: Job, corpus: Corpus, given: Given | None, settings: Settings) -> Training:
    """Cut the rare words, then give each post its role. Only the corpus's own months have a say."""
    parts = training_parts(corpus, given)
    batches = tasks.batches(parts, tasks.threads(job.client))
    with_lexicon = settings.learning.smoothing != "add-one"
    key = [part.name for part in parts], settings.posts, settings.features, with_lexicon
    words = job.place("corpus", "vocabulary", *key)
    training = Training(job.place("corpus", "roles", *key, settings.seeds, given and given.url.split("/")[-2]))
    if store.exists(f"{training.folder}/census"):
        return training
    with job.stage("vocabulary") as stage:
        finish = partial(_build, words, corpus.text, settings, with_lexicon)
        size, seen = tasks.total(job.client, stage, "vocabulary", partial(_count, settings.posts), batches, finish)
        stage.note(f"{size:,} words")
    with job.stage("seeds") as stage:
        sparse = seen < 4 * settings.features.bigram_buckets
        casting = Casting(settings.posts, settings.seeds, corpus.text, given, list_bigrams=sparse)
        work, finish_cast = partial(_assign, training, words), partial(_close, training, words)
        may_widen = with_lexicon and settings.seeds.lexicon and (given is None or settings.seeds.beside_given)
        # Only the whole corpus can tell that markers are scarce, so then the roles are cast a second time.
        for lexicon_seeds in (False, True):
            cast_one = partial(work, replace(casting, lexicon_seeds=lexicon_seeds))
            close = partial(finish_cast, may_widen and not lexicon_seeds)
            if note := tasks.total(job.client, stage, "seeds", cast_one, batches, close):
                stage.note(note)
                break
    return training


def learnable_classes(census: Census) -> tuple[int, ...]:
    """Neutral is learnt only from given labels. Raises unless there is something of both other classes."""
    labelled = census.seeds + census.given
    missing = [CLASSES[kind] for kind in (NEGATIVE, POSITIVE) if not labelled[kind]]
    if census.given.any() and np.count_nonzero(census.given) == 1:
        only = CLASSES[int(census.given.argmax())]
        raise InputError(f"The given labels are all of one class, {only}. Label some posts of each class.")
    if missing:
        found = "no seeds" if len(missing) == 2 else f"seeds of only one class: none is {missing[0]}"
        raise InputError(
            f"The posts that can train have {found}. Add posts with emoticons or emoji of both kinds, "
            "give labels with --labels, or loosen posts.languages, posts.min_words or features.min_count."
        )
    return (NEGATIVE, NEUTRAL, POSITIVE) if labelled[NEUTRAL] else (NEGATIVE, POSITIVE)


@lru_cache(maxsize=2)
def _vocabulary(url: str) -> Vocabulary:
    # A URL names its content, so the cache cannot go stale.
    return Vocabulary.of(store.read_arrays(url))


@lru_cache(maxsize=1)
def _lexicon(text: TextSettings) -> tuple[Array, Array]:
    """Cleaning its words takes longer than all else in a small window of a stream."""
    return scanner(text).lexicon()


def _count(posts: PostSettings, parts: Sequence[Part]) -> WordCounts:
    loaded = ((part.words(), part.repeats()) for part in parts)
    return WordCounts.of((words, may_train(words, posts) & ~repeats) for words, repeats in loaded)


def _build(url: str, text: TextSettings, settings: Settings, with_lexicon: bool, seen: WordCounts) -> tuple[int, int]:
    lexicon = _lexicon(text) if with_lexicon else (np.empty(0, np.uint32), np.empty(0))
    vocabulary = Vocabulary.build(seen, lexicon, settings.features)
    store.write_arrays(url, vocabulary.arrays())
    return int(np.count_nonzero(vocabulary.frequency)), int(seen.counts.sum())


def _assign(training: Training, words: str, casting: Casting, parts: Sequence[Part]) -> Census:
    def one(part: Part) -> Census:
        roles, census = assign(part, _vocabulary(words), casting)
        roles.save(f"{training.folder}/{part.name}.roles")
        return census

    return reduce(add, map(one, parts))


def _close(training: Training, words: str, may_widen: bool, census: Census) -> str | None:
    """None, and nothing saved, where the lexicon should add seeds."""
    vocabulary = _vocabulary(words)
    scarce = census.seeds[[NEGATIVE, POSITIVE]].min() < FEW_SEEDS and census.pool
    if may_widen and scarce and vocabulary.covered:
        return None
    store.write_arrays(f"{training.folder}/vocabulary", vocabulary.with_bigrams(census.bigrams).arrays())
    census.closed(vocabulary).save(f"{training.folder}/census")
    given = f", {census.given.sum():,} given" if census.given.any() else ""
    return f"{census.seeds[NEGATIVE]:,} negative, {census.seeds[POSITIVE]:,} positive{given}; a pool of {census.pool:,}"
