"""The stream study: follow the months with each history, method and evaluation, beside one batch model."""

from dataclasses import replace

from msgspec import structs

from sentimill.flows.corpus import month_sizes
from sentimill.flows.monthly import measure
from sentimill.flows.studies.study import Study
from sentimill.flows.studies.sweep import cohort, sweep
from sentimill.flows.windows import Stream, open_stream
from sentimill.pipeline.months import UNKNOWN
from sentimill.pipeline.report.page import Page
from sentimill.pipeline.stream.course import Followed
from sentimill.pipeline.stream.settings import Evaluation, History
from sentimill.pipeline.studies.stream import StreamPlan, Streams, densest
from sentimill.pipeline.studies.stream_page import stream_page
from sentimill.pipeline.studies.trace import CO, SELF, SPECIAL, Trial

Plan = StreamPlan


def run(study: Study, plan: Plan) -> Page:
    job, settings = study.job, study.studied
    other = study.settings_of(plan.beside) if plan.beside else None
    corpus, given = study.prepare(settings)
    sizes = {month: posts for month, posts in month_sizes(corpus.parts).items() if month != UNKNOWN}
    span = densest(sizes, plan.months) if sizes else (0, 0)
    stream = open_stream(job, corpus.within(*span), given, settings)
    if len(stream.months) < 2:
        found = "are all of one month" if sizes else "have no times"
        return stream_page(f"A stream needs two months, and the posts {found}.", job.warnings)

    within = stream.labels_within(*span, job.place("corpus", "span", stream.key(*span)))
    pair = SPECIAL if settings.learning.second_view == "special" else CO
    trials = {method: Trial(SELF if method == SELF else pair, settings.learning.threshold) for method in plan.methods}
    traces = sweep(job, cohort(job, stream.corpus, within, settings, plan.folds), list(trials.values()), "batch")

    def follow(base: Stream, history: History, evaluation: Evaluation, method: str) -> Followed:
        own = base.settings
        learning = structs.replace(own.learning, method=method)
        variant = structs.replace(own.stream, history=history, evaluation=evaluation)
        changed = replace(base, settings=structs.replace(own, learning=learning, stream=variant))
        return measure(job, changed, f"{method}, {history}, {evaluation}")

    followed = {one: follow(stream, one.history, one.evaluation, one.method) for one in plan.variants()}
    beside: dict[History, Followed] = {}
    if other:
        corpus, its_given = study.prepare(other)
        ours = open_stream(job, corpus.within(*span), its_given, other)
        beside = {one: follow(ours, one, plan.evaluations[0], other.learning.method) for one in plan.histories}
    batch = {method: traces[trial] for method, trial in trials.items()}
    streams = Streams(plan, "given labels" if within else "seeds", stream.months, followed, beside, batch)
    return stream_page(streams, job.warnings)
