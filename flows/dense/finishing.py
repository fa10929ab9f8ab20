"""From gathered vectors to a saved model, and what to report about it."""

from dataclasses import replace
from functools import partial

import numpy as np

from sentimill.flows import tasks
from sentimill.flows.dense.gathering import Gathered
from sentimill.flows.dense.networks import Trained, cross_fitted, pretrained, train_networks
from sentimill.flows.dense.teaching import teach_fast_model
from sentimill.flows.fitting import Fitted
from sentimill.flows.job import Job
from sentimill.pipeline import store
from sentimill.pipeline.learn.lessons import Guesses
from sentimill.pipeline.model import Model
from sentimill.pipeline.report.scores import confusion, score
from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.cache import CachedEncoder
from sentimill.pipeline.transfer.encoder import FILES
from sentimill.pipeline.transfer.features import Scaling
from sentimill.pipeline.transfer.findings import Findings, Trial, judge_pretraining
from sentimill.pipeline.transfer.model import TransferModel
from sentimill.pipeline.transfer.neighbours import find_neighbours
from sentimill.pipeline.transfer.overlap import overlap, plane
from sentimill.pipeline.transfer.recipe import Problem

PLOTTED = 800  # of each corpus


def finish_model(
    job: Job, fitted: Fitted, gathered: Gathered, encoder: CachedEncoder, name: str
) -> tuple[Fitted, Findings, dict[str, Array]]:
    """The model is saved over the fast one. The last result has the points of the overlap plot, by corpus."""
    assert fitted.guesses
    settings, lessons, folder = job.settings.transfer, gathered.lessons, encoder.folder
    scaling = Scaling.of(gathered.vectors, gathered.scores if settings.scores else None)
    labelled, pool = np.split(scaling.features(gathered.vectors, gathered.scores), [len(lessons)])
    problem = _problem(job, gathered, scaling, labelled, pool)
    trained = train_networks(job, problem, lessons.fold)

    guesses = {"Network": cross_fitted(trained.held_out, labelled, lessons.fold)}
    points: dict[str, Array] = {}
    pretraining = None
    if problem.starts:
        guesses["Network without pre-training"] = cross_fitted(trained.without_pretraining, labelled, lessons.fold)
        shared, points = _compare(job, gathered)
        warm, cold = (probabilities.argmax(axis=1) for probabilities in guesses.values())
        pretraining = judge_pretraining(len(gathered.outside_vectors), shared, problem.targets, warm, cold)
        untouched = problem.starts[trained.candidate.hidden]
        guesses["Pre-training alone"] = untouched.probabilities(scaling.features(gathered.vectors[: len(lessons)]))
    guesses["Fast model alone"] = fitted.guesses.probabilities[: len(lessons)]

    model: TransferModel | Model = TransferModel(gathered.fast, encoder, scaling, trained.network)
    if settings.teach:
        verdicts = [network.probabilities(pool).argmax(axis=1) for network in (*trained.held_out, trained.network)]
        model, taught = teach_fast_model(job, gathered.fast, lessons, gathered.pool, verdicts)
        guesses = {"Fast model, taught by the network": taught} | guesses
        for file in FILES:
            store.remove(f"{folder}/{file}")
    model.save(folder)

    chosen, *trials = _trials(trained, problem)
    findings = Findings(
        encoder=store.redact(name),
        labels=len(lessons),
        pool=len(problem.neighbours.pool),
        neighbours=problem.neighbours.rows.shape[1],
        chosen=chosen,
        trials=trials,
        scores={
            which: score(confusion(problem.targets, probabilities.argmax(axis=1), problem.classes))
            for which, probabilities in guesses.items()
        },
        pretraining=pretraining,
        taught=len(pool) if settings.teach else 0,
    )
    final = Guesses(lessons.text_hash, lessons.sentiment, next(iter(guesses.values())))
    return replace(fitted, card=model.card, guesses=final), findings, points


def _problem(job: Job, gathered: Gathered, scaling: Scaling, labelled: Array, pool: Array) -> Problem:
    settings, classes = job.settings.transfer, gathered.fast.card.classes
    pool, starts = pool[: settings.pool_posts], {}
    if len(vectors := gathered.outside_vectors):
        outside, targets = scaling.centred_on(vectors), np.searchsorted(classes, gathered.outside_sentiments)
        sizes = settings.hidden if len(labelled) >= settings.tune_from else settings.hidden[:1]
        starts = pretrained(job, outside.features(vectors), targets, len(classes), sizes)
        pool = np.concatenate([pool, outside.features(vectors, gathered.outside_scores)])
    return Problem(
        features=labelled,
        targets=np.searchsorted(classes, gathered.lessons.sentiment),
        classes=len(classes),
        neighbours=find_neighbours(labelled, pool, settings.neighbours),
        starts=starts,
        shortcut=scaling.shortcut(len(classes)) if settings.scores else None,
    )


def _compare(job: Job, gathered: Gathered) -> tuple[float, dict[str, Array]]:
    own, outside = np.roll(gathered.vectors, -len(gathered.lessons), axis=0), gathered.outside_vectors  # pool first
    with job.stage("overlap") as stage:
        work = partial(plane, [own[:PLOTTED], outside[:PLOTTED]], job.settings.learning.random_seed)
        points = tasks.alone(job.client, stage, "t-SNE", work)
        stage.note(f"{(shared := overlap(own, outside)):.2f}")
    return shared, dict(zip(("your posts", "pre-training corpus"), points, strict=True))


def _trials(trained: Trained, problem: Problem) -> list[Trial]:
    """The chosen settings, then all that were tried, the best first."""
    sizes = problem.neighbours.rows.shape
    tried = [trained.candidate, *sorted(trained.losses, key=trained.losses.__getitem__)]
    return [Trial(candidate.hidden, *candidate.gammas(*sizes), trained.losses.get(candidate)) for candidate in tried]
