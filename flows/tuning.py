"""Fit the head to the given labels on the cluster: gather them, search its settings, cross-fit, calibrate."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from dask_ml.model_selection import GridSearchCV
from distributed import Client

from sentimill.flows import tasks
from sentimill.flows.job import Job
from sentimill.flows.learning import Learner
from sentimill.pipeline import store
from sentimill.pipeline.learn import bayes
from sentimill.pipeline.learn.choice import FOLDS, lanes_of
from sentimill.pipeline.learn.head import Head
from sentimill.pipeline.learn.lanes import Course
from sentimill.pipeline.learn.lessons import Guesses, Lessons, by_view, lessons
from sentimill.pipeline.learn.regression import GRID, HeadRegression, as_head, condensed, design, sharpening
from sentimill.pipeline.learn.smoothing import Weights
from sentimill.pipeline.model import Card
from sentimill.pipeline.shard import Part
from sentimill.pipeline.text.scan import scanner

MOST_LABELS = 2_000_000  # the head is fitted in one worker's memory, so of more it takes a random part
SEARCH_CELLS = 300_000  # of the matrix that the search sees: about 10,000 posts
SEARCH_LEAST = 10  # labels of each class; with fewer, the defaults are a better bet than any search
SEARCH_LEAD = 3.0  # in log-likelihood: other settings must beat the usual ones by more than chance would


def fit_head(
    job: Job, learner: Learner, card: Card, classes: Sequence[int], parts: Sequence[Part], url: str
) -> tuple[Head, Guesses]:
    """`classes` are those of the given labels. The lessons are left at `url`, and the word weights beside them."""
    share = MOST_LABELS / learner.training.census().given.sum()
    with job.stage("head") as stage:
        batches = tasks.batches(parts, tasks.threads(job.client))
        gather = partial(_gather, learner, card, share)
        chosen = search(
            job.client, tasks.total(job.client, stage, "lessons", gather, batches, partial(_keep, url)), classes
        )
        tasks.each(job.client, stage, "head", partial(_fit, url, classes, chosen), range(FOLDS + 1))
        stage.note(", ".join(f"{name.replace('_', ' ')} {value:g}" for name, value in chosen.items()))
        return tasks.alone(job.client, stage, "calibrate", partial(_calibrate, learner, card, classes, url))


def search(client: Client, sample: Lessons, classes: Sequence[int]) -> dict[str, float]:
    y, fold = np.searchsorted(classes, sample.sentiment), sample.fold
    if np.bincount(y, minlength=len(classes)).min() < SEARCH_LEAST or len(np.unique(fold)) < 2:
        return {}
    splits = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
    grid = GridSearchCV(HeadRegression(len(classes)), GRID, cv=splits, refit=False, iid=False, scheduler=client)
    results = grid.fit(condensed(design(sample)[0]), y).cv_results_
    usual = {name: getattr(HeadRegression(), name) for name in GRID}
    lead = SEARCH_LEAD * np.array([settings == usual for settings in results["params"]])
    return results["params"][int(np.argmax(results["mean_test_score"] * len(splits) + lead))]


def _chosen(learner: Learner, card: Card) -> tuple[Course, Weights]:
    """The lanes of the chosen method, as they were after the chosen round."""
    course, weights, views = learner.course, learner.weights(card.round), len(card.views)
    first, *_, last = 2 * lanes_of(course.lanes, card.method)
    lanes = slice(first, last + 1)
    weights = Weights(
        tuple(np.ascontiguousarray(view[:, lanes]) for view in weights.features[:views]), weights.priors[:views, lanes]
    )
    return replace(course, lanes=course.lanes[lanes], views=course.views[:views]), weights


def _gather(learner: Learner, card: Card, share: float, parts: Sequence[Part]) -> list[Lessons]:
    chosen, signs = _chosen(learner, card), scanner(card.text).marker_signs
    return [lessons(*chosen, learner.training.examples(part), part.words(), signs, share) for part in parts]


def _keep(url: str, pieces: Sequence[Lessons]) -> Lessons:
    """Save them all, and return a random few."""
    whole = Lessons.joined(pieces)
    whole.save(url)
    return whole.take(np.arange(np.searchsorted(whole.starts[1:], SEARCH_CELLS, "right")))


def _fit(url: str, classes: Sequence[int], settings: Mapping[str, float], fold: int) -> None:
    """Without one fold, or, for the fold past the last, on every label."""
    whole = Lessons.load(url)
    (X, features), y = design(whole), np.searchsorted(classes, whole.sentiment)
    fitted = HeadRegression(len(classes), **settings).fit(X, y, whole.fold != fold)
    odds = fitted.decision_function(X)[whole.fold == fold]
    store.write_arrays(f"{url}-{fold}", {"odds": odds, "coefficients": fitted.coef_, "features": features})


def _calibrate(learner: Learner, card: Card, classes: Sequence[int], url: str) -> tuple[Head, Guesses]:
    whole, course = Lessons.load(url), _chosen(learner, card)[0]
    odds = np.empty((len(whole), len(classes) - 1))
    for fold in range(FOLDS):
        odds[whole.fold == fold] = store.read_arrays(f"{url}-{fold}")["odds"]
    factor = sharpening(odds, np.searchsorted(classes, whole.sentiment))
    final, odds = store.read_arrays(f"{url}-{FOLDS}"), factor * odds
    head, words = as_head(factor * final["coefficients"], final["features"], sum(view.size for view in course.views))
    if len(card.classes) > len(classes):  # --neutral, with labels that have none
        lead = Head([[0.0]] * len(head.weights), [0.0]).with_neutral().odds(whole.evidence)
        head, words, odds = head.with_neutral(), words * [0.5, 1], odds * [0.5, 1] + lead
    by_view(course, words).save(f"{url}-words")
    return head, Guesses(np.array(whole.text_hash), np.array(whole.sentiment), bayes.probabilities(odds))
