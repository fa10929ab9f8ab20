"""Gather a run's figures into its report."""

from collections.abc import Sequence

from msgspec.structs import replace

from sentimill.flows import folder
from sentimill.flows.checking import check
from sentimill.flows.corpus import Corpus
from sentimill.flows.fitting import Fitted
from sentimill.flows.given import Labelled
from sentimill.flows.job import Job, public_settings, versions
from sentimill.flows.learning import Learner
from sentimill.flows.records import count_records
from sentimill.pipeline import store
from sentimill.pipeline.groups import month_shares
from sentimill.pipeline.labels import Tally
from sentimill.pipeline.learn import choice
from sentimill.pipeline.learn.lanes import view_names
from sentimill.pipeline.learn.rounds import REPORT, Outcome
from sentimill.pipeline.months import month_name
from sentimill.pipeline.report import record
from sentimill.pipeline.report.page import Chapter
from sentimill.pipeline.report.run_page import render
from sentimill.pipeline.report.scores import majority, score
from sentimill.pipeline.report.verdict import verdict
from sentimill.pipeline.seeds.classes import CLASSES, NEGATIVE, POSITIVE
from sentimill.pipeline.seeds.roles import Census
from sentimill.pipeline.text.funnel import STAGES
from sentimill.pipeline.text.markers import Markers


def write_report(
    job: Job,
    corpus: Corpus,
    labelled: Labelled | None,
    fitted: Fitted,
    tally: Tally,
    more: Sequence[Chapter] = (),
    method: str = "",
    transfer: object = None,
    stream: tuple[record.StreamRecord, Census] | None = None,
) -> None:
    """Stage the report, once the labels are staged. A flow may add `more` chapters, and sentences on its `method`."""
    learnt_from = fitted.origins.learner.training.census()
    census = stream[1] if stream else learnt_from  # a stream's last model saw only its own window
    records = count_records(job, corpus, tally)
    generated = [file.url for file in job.files] == [f"{job.out}/{folder.GENERATED}"]
    report = record.Report(
        title="A generated year of posts" if generated else store.redact(job.out).rpartition("/")[2],
        generated=generated,
        classes=fitted.card.class_names,
        settings=public_settings(job.settings),
        versions=versions(),
        inputs=[file.public().url for file in job.files],
        warnings=job.warnings,
        records=records,
        funnel=funnel_steps(corpus, census),
        agreement={CLASSES[row]: _by_class(census.agreement[row].tolist()) for row in (NEGATIVE, POSITIVE)},
        markers=_markers(corpus, census),
        months=months(tally),
        words=fitted.words,
        learning=_learning(fitted, learnt_from),
        given=None,
        method=method,
        transfer=transfer,
        stream=stream and stream[0],
    )
    if labelled:
        report = check(job, report, labelled, fitted.guesses)
    else:
        report = replace(report, shares=month_shares(report.months, report.classes, None))
    report = replace(report, verdict=verdict(report))
    store.write_json(f"{job.staged}/report.json", report)
    store.write_bytes(f"{job.staged}/report.html", render(report, more).encode())


def months(tally: Tally) -> list[record.Month]:
    return [
        record.Month(
            month_name(month),
            tally[month, "rows", "once"],
            tally[month, "pool", ""],
            *(
                _by_class([tally[month, what, name] for name in CLASSES])
                for what in ("seeds", "given", "predictions", "labels")
            ),
        )
        for month in sorted({month for month, _, _ in tally})
    ]


def _by_class(counts: list[int]) -> record.Counts:
    return dict(zip(CLASSES, counts, strict=True))


def funnel_steps(corpus: Corpus, census: Census) -> list[record.Step]:
    funnel = corpus.funnel
    left = [*zip(funnel.posts, funnel.words, funnel.distinct, strict=True), *census.left.tolist()]
    return [record.Step(name, *step) for name, step in zip((*STAGES, "Rare words", "Short posts"), left, strict=True)]


def _markers(corpus: Corpus, census: Census) -> list[record.Marker]:
    table = Markers(corpus.text)
    rows = zip(table.names, table.signs, census.marker_posts.tolist(), census.marker_seeds.tolist(), strict=True)
    found = [record.Marker(name, CLASSES[1 + sign], posts, seeds) for name, sign, posts, seeds in rows if posts]
    return sorted(found, key=lambda marker: -marker.posts)


def _learning(fitted: Fitted, census: Census) -> record.Learning:
    learner, outcomes = fitted.origins.learner, fitted.outcomes
    names = [CLASSES[sentiment] for sentiment in learner.classes]
    rounds: list[record.Round] = []
    stopped: dict[str, str] = {}
    for method in choice.methods(learner.settings):
        lane = choice.lanes_of(learner.lanes, method)[-1]
        last = choice.last_round(outcomes, lane)
        for number in range(last + 1):
            own, *views = choice.confusion(learner.lanes, outcomes, method, number)[:, REPORT]
            since = number - 1 if learner.settings.relabel else 0
            taught = sum((outcome.joined[lane] for outcome in outcomes[since:number]), 0 * outcomes[0].joined[lane])
            members = zip(view_names([method], learner.settings), views, strict=False)
            rounds.append(
                record.Round(
                    method=method,
                    round=number,
                    taught=dict(zip(names, taught.tolist(), strict=True)),
                    score=score(own) if own.any() else None,
                    choice=choice.merit(learner.lanes, outcomes, method, number),
                    members={name: score(view) for name, view in members if method == "co-training" and view.any()},
                )
            )
        stopped[method] = _why(learner, outcomes, lane)
    tested = rounds[0].score
    return record.Learning(
        classes=names,
        against="held-out given labels" if census.given.any() else "held-out seeds",
        majority=tested and majority(tested.confusion),
        rounds=rounds,
        method=fitted.card.method,
        round=fitted.card.round,
        stopped=stopped,
        lexicon_seeds=int(census.lexicon_seeds),
    )


def _why(learner: Learner, outcomes: Sequence[Outcome], lane: int) -> str:
    last = choice.last_round(outcomes, lane)
    if last == learner.lanes[lane].rounds:
        return "the rounds were used up"
    if outcomes[last].offered[lane]:
        return "no post reached the threshold"
    hopeful = choice.hopeful(learner.lanes, learner.settings, outcomes)
    return "the pool was empty" if hopeful else "the held-out score stopped rising"
