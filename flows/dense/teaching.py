"""Teach the fast model from a sample that the network labelled, so that the rest of a corpus needs no encoding."""

from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs

from sentimill.flows import tasks
from sentimill.flows.job import Job
from sentimill.pipeline.learn import bayes
from sentimill.pipeline.learn.choice import FOLDS
from sentimill.pipeline.learn.lanes import GIVEN
from sentimill.pipeline.learn.lessons import Lessons, by_view, lessons
from sentimill.pipeline.learn.regression import HeadRegression, as_head, design, sharpening
from sentimill.pipeline.model import Model
from sentimill.pipeline.seeds.roles import Roles
from sentimill.pipeline.store import Array
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.words import Words

# The network's labels are free of human noise, so the head may follow them closely.
WORD_PENALTY, EVIDENCE_PENALTY = 3.0, 1.0


def teach_fast_model(
    job: Job, fast: Model, given: Lessons, sample: Words, verdicts: list[Array]
) -> tuple[Model, Array]:
    """The model with a new head, and its cross-fitted probabilities for the given labels.

    `verdicts` has the sample's classes by each fold's network and then by the final one. A fold's pupil is taught
    by that fold's network alone, so no label reaches its own test through a teacher.
    """
    classes, nothing = fast.card.classes, np.zeros(len(sample), np.int8)
    examples = Roles(np.full(len(sample), GIVEN, np.int8), nothing, nothing).examples(sample, fast.vocabulary)
    given.save(url := job.place("rounds", "teaching", job.staged))
    lessons(fast.course, fast.weights, examples, sample, scanner(fast.card.text).marker_signs, 1).save(f"{url}-sample")
    with job.stage("teach") as stage:
        pupils = tasks.each(job.client, stage, "teach", partial(_fit, url, classes), list(enumerate(verdicts)))
        stage.note(f"{len(sample):,} posts")
    odds = np.stack([odds for odds, _, _ in pupils])[given.fold, np.arange(len(given))]
    factor = sharpening(odds, np.searchsorted(classes, given.sentiment))
    _, coefficients, features = pupils[FOLDS]
    head, words = as_head(factor * coefficients, features, sum(view.size for view in fast.course.views))
    taught = replace(fast, card=structs.replace(fast.card, head=head), word_weights=by_view(fast.course, words))
    return taught, bayes.probabilities(factor * odds)


def _fit(url: str, classes: tuple[int, ...], order: tuple[int, Array]) -> tuple[Array, Array, Array]:
    fold, verdicts = order
    given, sample = Lessons.load(url), Lessons.load(f"{url}-sample")
    both = Lessons.joined([given, replace(sample, sentiment=np.array(classes, np.int8)[verdicts])])
    is_given = np.isin(both.text_hash, given.text_hash)
    X, features = design(both)
    regression = HeadRegression(len(classes), WORD_PENALTY, EVIDENCE_PENALTY)
    regression.fit(X, np.searchsorted(classes, both.sentiment), ~is_given | (both.fold != fold))
    return regression.decision_function(X)[is_given], regression.coef_, features
