"""The batch study: cross-validate each learner at each threshold, then with fewer seeds, and with retweets."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from sentimill.flows import tasks
from sentimill.flows.corpus import Corpus
from sentimill.flows.fitting import fit
from sentimill.flows.reporting import funnel_steps
from sentimill.flows.settings import Settings
from sentimill.flows.studies.study import Study
from sentimill.flows.studies.sweep import cohort, sweep
from sentimill.flows.training import Training, cast
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.learn import choice
from sentimill.pipeline.learn.lanes import POOL, SEED
from sentimill.pipeline.learn.rounds import REPORT
from sentimill.pipeline.report.page import Page
from sentimill.pipeline.settings import Use
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array
from sentimill.pipeline.studies.batch import Batch, BatchPlan, Recipe
from sentimill.pipeline.studies.batch_page import batch_page
from sentimill.pipeline.studies.trace import SPECIAL, WHOLE, Trace, Trial
from sentimill.pipeline.words import KEPT

Plan = BatchPlan
FEW_RETWEETS = 0.01  # as a share of the posts: too few to change anything


def run(study: Study, plan: Plan) -> Page:
    job, settings = study.job, study.studied
    settings = replace(settings, text=replace(settings.text, special=SPECIAL in plan.learners))
    without, including = _retweets(settings, "skip"), _retweets(settings, "train")
    other = study.settings_of(plan.beside) if plan.beside else None
    everything, given = study.prepare(including)
    retweets = sum(_each(study, "retweets", _count_retweets, everything))
    # A label makes even a retweet train, unless that was skipped before its text was scanned.
    corpus, plain_given = study.prepare(without) if given and retweets else (everything, given)

    plain = cohort(job, corpus, plain_given, without, plan.folds)
    threshold = settings.learning.threshold
    trials = [*plan.sweep(plan.learners), *plan.random_joins()]
    trials += [trial for learner in plan.main_learners for trial in plan.fewer_seeds(learner, threshold)]
    traces = sweep(job, plain, trials, "lanes")

    with_retweets: dict[Trial, Trace] | str = "The plan has no sweep with retweets."
    if plan.retweets and retweets < FEW_RETWEETS * len(everything):
        with_retweets = f"The corpus has too few retweets: {retweets:,} of {len(everything):,} posts."
    elif plan.retweets:
        wider = cohort(job, everything, given, including, plan.folds)
        with_retweets = sweep(job, wider, plan.sweep(plan.main_learners), "retweets")

    census = plain.training.census()
    cleaned = cast(job, everything, given, including).census() if retweets else census
    batch = Batch(
        plan=plan,
        threshold=threshold,
        against="given labels" if given else "seeds",
        labels=census.seeds + census.given,
        steps=funnel_steps(everything, cleaned),
        agreement=census.agreement,
        months=_months(study, corpus, plain.training),
        traces=traces,
        with_retweets=with_retweets,
        beside=_recipe(study, str(plan.beside), other) if other else "The plan names no config to run beside.",
    )
    return batch_page(batch, job.warnings)


def _retweets(settings: Settings, use: Use) -> Settings:
    return replace(settings, posts=replace(settings.posts, retweets=use))


def _recipe(study: Study, name: str, settings: Settings) -> Recipe | str:
    """What `annotate` would make of the posts, or why it would refuse."""
    try:
        corpus, given = study.prepare(settings)
        fitted = fit(study.job, corpus, given, settings, study.job.place("rounds", "model", settings))
    except InputError as error:
        return f"The recipe {name} is left out. {error}"
    learner, chosen = fitted.origins.learner, fitted.origins.choice
    census = learner.training.census()
    return Recipe(
        name=name,
        learner=f"{chosen.method}, round {chosen.round}",
        labels=census.given if given else census.seeds,
        confusion=choice.confusion(learner.lanes, fitted.outcomes, chosen.method, chosen.round)[WHOLE, REPORT],
        predicted=fitted.outcomes[max(chosen.round - 1, 0)].joined[chosen.lane],
    )


def _each(study: Study, name: str, work: Callable[[Part], tasks.Result], corpus: Corpus) -> list[tasks.Result]:
    with study.job.stage(name) as stage:
        return tasks.each(study.job.client, stage, name, work, corpus.parts)


def _count_retweets(part: Part) -> int:
    words = part.words()
    return int(np.count_nonzero(words.retweet & (words.skipped == KEPT)))


def _months(study: Study, corpus: Corpus, training: Training) -> dict[int, Array]:
    months: dict[int, Array] = {}
    for found in _each(study, "months", partial(_count_roles, training), corpus):
        months |= {month: months.get(month, 0) + posts for month, posts in found.items()}
    return dict(sorted(months.items()))


def _count_roles(training: Training, part: Part) -> dict[int, Array]:
    by_month = np.split(training.roles(part).role, np.array(part.starts[1:-1], int) - part.starts[0])
    return {
        month: np.array([np.count_nonzero(role >= SEED), np.count_nonzero(role == POOL)])
        for month, role in zip(part.months, by_month, strict=True)
    }
