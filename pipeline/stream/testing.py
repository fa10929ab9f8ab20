"""Test a model on a month's seeds and given labels. The test set does not depend on the model."""

from dataclasses import dataclass, replace

import numpy as np

from sentimill.pipeline import hashing
from sentimill.pipeline.bundle import Bundle
from sentimill.pipeline.model import Labeller
from sentimill.pipeline.report.scores import confusion
from sentimill.pipeline.seeds import weak
from sentimill.pipeline.seeds.classes import CLASSES, NONE
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.seeds.roles import may_train
from sentimill.pipeline.settings import PostSettings, SeedSettings
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array
from sentimill.pipeline.stream.settings import StreamSettings
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.words import KEPT, Words


@dataclass(frozen=True)
class Tested(Bundle):
    """Indexed by sentiment."""

    seeds: Array  # [true, predicted], as is `given`
    given: Array
    predicted: Array  # the posts that have neither


@dataclass(frozen=True)
class Examiner:
    stream: StreamSettings
    posts: PostSettings
    seeds: SeedSettings
    text: TextSettings
    random_seed: int

    def reserved(self, part: Part, given: Given | None) -> Array:
        """The labelled posts that only ever test."""
        words = part.words()
        labelled = (self._seeds(words) >= 0) | (_given(part, given) >= 0)
        return labelled & self._tests(words) & (self.stream.evaluation == "holdout")

    def test(self, model: Labeller, part: Part, given: Given | None) -> Tested:
        words, once = part.words(), ~part.repeats()
        classes, judgement = np.array(model.card.classes), model.judge(words)
        labels, best = _given(part, given), classes[judgement.probabilities.argmax(axis=1)]
        seeds = np.where(labels >= 0, NONE, self._seeds(words))
        # A seed's marker is its answer, so the model may not see it. And no seed is neutral.
        unmarked = Words.of(replace(words, marker_starts=np.zeros_like(words.marker_starts)).arrays())
        shares = (model.judge(unmarked) if model.card.head else judgement).probabilities
        side = np.where(shares[:, -1] > shares[:, 0], classes[-1], classes[0])
        tests = once & self._tests(words) & (words.skipped == KEPT)
        long = np.diff(words.word_starts) >= (1 if self.posts.short == "train" else self.posts.min_words)
        seed_tests = tests & long & may_train(words, self.posts)
        rest = once & (judgement.skipped == KEPT) & (labels < 0) & (seeds < 0)
        return Tested(
            confusion(seeds[seed_tests], side[seed_tests], len(CLASSES)),
            confusion(labels[tests], best[tests], len(CLASSES)),
            np.bincount(best[rest], minlength=len(CLASSES)),
        )

    def _seeds(self, words: Words) -> Array:
        return weak.seed_sentiments(words, weak.candidates(words, scanner(self.text).marker_signs), self.seeds)

    def _tests(self, words: Words) -> Array:
        share = self.stream.test_share if self.stream.evaluation == "holdout" else 1
        return hashing.uniform(words.draw, self.random_seed, hashing.TEST_SHARE) < share


def _given(part: Part, given: Given | None) -> Array:
    return given.of(part)[0] if given else np.full(len(part), NONE, np.int8)
