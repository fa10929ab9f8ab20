"""Cross-validate many settings at once. Folds are lanes of the learning loop, run in groups that fit in memory.

Where a worker can map the whole corpus, a group is one task, and no counts move. Otherwise its rounds are spread
over the cluster, as in `annotate`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import get_args

import numpy as np
from msgspec import structs

from sentimill.flows import tasks
from sentimill.flows.corpus import Corpus
from sentimill.flows.job import Job
from sentimill.flows.learning import Learner, learn, new_learner
from sentimill.flows.settings import Settings
from sentimill.flows.training import Training, cast, learnable_classes, training_parts
from sentimill.pipeline import hashing, store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.learn.lanes import GIVEN, SEED, lane_for
from sentimill.pipeline.learn.rounds import Outcome, learn_in_memory
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.seeds.roles import occupied_bigrams
from sentimill.pipeline.settings import LearningSettings, Method
from sentimill.pipeline.shard import Part
from sentimill.pipeline.studies.trace import Trace, Trial

MOST_POSTS_IN_A_TASK = 5_000_000
LANE_BYTES = 2 * 2**30  # for the lanes of all the threads together
BYTES_PER_COUNT = 12  # the seeds', the pool's, and its half of a weight


@dataclass(frozen=True)
class Cohort:
    """Posts that have been cast, and how to fold them."""

    training: Training
    parts: tuple[Part, ...]
    classes: tuple[int, ...]
    settings: LearningSettings
    folds: int
    held_role: int


def cohort(job: Job, corpus: Corpus, given: Given | None, settings: Settings, folds: int) -> Cohort:
    """The given labels are folded if there are any, and otherwise the seeds."""
    training = cast(job, corpus, given, settings)
    classes, learning = learnable_classes(training.census()), settings.learning
    if not all(lane_for(method, learning).rounds for method in get_args(Method)):
        raise InputError("A study compares rounds of learning. Set learning.rounds to 1 or more.")
    every_round = structs.replace(learning, keep="last")
    return Cohort(training, training_parts(corpus, given), classes, every_round, folds, GIVEN if given else SEED)


def sweep(job: Job, cohort: Cohort, trials: Sequence[Trial], name: str) -> dict[Trial, Trace]:
    """Each group's result is kept, so that a killed or widened study runs only what is missing."""
    groups = {trial: _groups(job, cohort, trial) for trial in trials}
    missing = [group for some in groups.values() for group in some if not store.exists(group.url)]
    if sum(map(len, cohort.parts)) <= MOST_POSTS_IN_A_TASK:
        with job.stage(name) as stage:
            stage.note(f"{len(groups) * cohort.folds} models")
            tasks.each(job.client, stage, "lanes", partial(_run, cohort.parts), missing)
    else:
        for group in missing:
            group.save(learn(job, group.learner, cohort.parts))
            store.remove(group.learner.folder)
    return {trial: Trace.stacked([Trace.load(group.url) for group in some]) for trial, some in groups.items()}


@dataclass(frozen=True)
class _Group:
    learner: Learner
    url: str

    def save(self, outcomes: Sequence[Outcome]) -> None:
        Trace.of(outcomes, self.learner.lanes[0].rounds, self.learner.settings.relabel).save(self.url)


def _groups(job: Job, cohort: Cohort, trial: Trial) -> list[_Group]:
    lanes = trial.lanes(cohort.settings, cohort.folds, cohort.held_role)
    learner = partial(
        new_learner, job, cohort.training, classes=cohort.classes, settings=trial.settings(cohort.settings)
    )
    counts = sum(view.size for view in learner(lanes).course.views) * len(cohort.classes)
    fit = max(LANE_BYTES // tasks.threads(job.client) // (counts * BYTES_PER_COUNT), 1)
    number = -(-len(lanes) // fit)
    learners = (learner(lanes[len(lanes) * at // number : len(lanes) * (at + 1) // number]) for at in range(number))
    return [_Group(one, job.place("corpus", "trace", one.folder.rpartition("/")[2])) for one in learners]


def _run(parts: Sequence[Part], group: _Group) -> None:
    learner, course = group.learner, group.learner.course
    vocabulary, share = learner.training.vocabulary, learner.lanes[0].pool_share
    posts = [(learner.training.roles(part), part.words()) for part in parts]
    if share < 1 and course.views[-1].name == "bigram":
        # A sample of the pool leaves most buckets empty, and every row of counts costs time in every round.
        whole = replace(vocabulary, bigrams=vocabulary.bigrams[:0])
        occupied = np.zeros(whole.bigram_buckets, bool)
        for roles, words in posts:
            sampled = hashing.uniform(words.draw, course.settings.random_seed, hashing.POOL_SHARE) < share
            occupied |= occupied_bigrams(words, np.flatnonzero(roles.role * (sampled | (roles.role >= SEED))), whole)
        vocabulary = whole.with_bigrams(occupied)
        course = replace(course, views=(course.views[0], vocabulary.view("bigram")))
    group.save(learn_in_memory(course, (roles.examples(words, vocabulary) for roles, words in posts)).outcomes)
