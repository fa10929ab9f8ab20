"""Stream mode: months arrive in order, and each is labelled by a model that knows nothing of later ones."""

import logging
from dataclasses import replace
from typing import Unpack

from msgspec import structs

from sentimill.flows import folder
from sentimill.flows.annotation import learning_flags
from sentimill.flows.corpus import prepare, text_settings
from sentimill.flows.given import one_source, read_given
from sentimill.flows.job import Inputs, Job, Location, Options, open_job, settings_from
from sentimill.flows.month_labels import gather
from sentimill.flows.monthly import follow
from sentimill.flows.reporting import write_report
from sentimill.flows.run import Run, load
from sentimill.flows.training import cast
from sentimill.flows.windows import open_stream
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.stream.blocks import cautions, describe, month_table, stream_chapter

log = logging.getLogger("sentimill")


def stream(
    inputs: Inputs,
    out: Location,
    *,
    history: str | int | None = None,
    evaluation: str | None = None,
    method: str | None = None,
    threshold: float | None = None,
    rounds: int | None = None,
    labels: Inputs | None = None,
    label_column: str | None = None,
    neutral: bool | None = None,
    **options: Unpack[Options],
) -> Run:
    """As `annotate`, but each month has its own model, which is tested on the next. The run's model is the last one.

    `history` is "none", "all", or a window's length in months (3 by default).
    `evaluation` is "prequential" or "holdout".
    """
    has_labels = one_source(labels, label_column)
    if isinstance(history, str) and history not in ("none", "all"):
        if not history.isdecimal():
            raise InputError(f"--history {history} is not understood. Give none, all, or a number of months.")
        history = int(history)
    flags = {"stream.history": history, "stream.evaluation": evaluation}
    settings = settings_from(options, flags | learning_flags(method, threshold, rounds, neutral))
    text = text_settings(settings)
    with open_job("stream", inputs, out, settings, options, [labels], labelled=has_labels) as job:
        corpus = prepare(job, inputs, text, settings.posts, Wanted(job.keep, label_column))
        labelled = read_given(job, corpus, labels, label_column)
        given = labelled.given if labelled else None
        months = follow(job, open_stream(job, corpus, given, settings))
        record = months.followed.record()
        for caution in cautions(record):
            log.warning("%s", caution)

        gathered = gather(job, months.labels, months.fitted.guesses)
        _stage_model(job, months.model)
        store.write_bytes(f"{job.staged}/stream.csv", month_table(record).csv())
        card = structs.replace(months.fitted.card, classes=gathered.classes)
        fitted = replace(months.fitted, card=card, guesses=gathered.guesses)
        whole = cast(job, corpus, given, settings).census()  # it only describes the corpus; no model sees it
        chapters = [stream_chapter(record)]
        write_report(job, corpus, labelled, fitted, gathered.tally, chapters, describe(record), stream=(record, whole))
        job.publish(corpus.tally.checksum)
    return load(out)


def _stage_model(job: Job, model: str) -> None:
    for name in folder.files_in(model):
        store.write_bytes(f"{job.staged}/model/{name}", store.read_bytes(f"{model}/{name}"))
