"""The main job: label every post, from few or no human labels."""

from typing import Unpack

import pyarrow.parquet as pq

from sentimill.flows import folder
from sentimill.flows.corpus import prepare, text_settings
from sentimill.flows.fitting import fit
from sentimill.flows.given import one_source, read_given
from sentimill.flows.job import Inputs, Location, Options, open_job, settings_from
from sentimill.flows.reporting import write_report
from sentimill.flows.run import Run, load
from sentimill.flows.writing import write_labels
from sentimill.pipeline import store
from sentimill.pipeline.read.posts import Wanted

DEMO_POSTS = 60_000


def annotate(
    inputs: Inputs,
    out: Location,
    *,
    method: str | None = None,
    threshold: float | None = None,
    rounds: int | None = None,
    labels: Inputs | None = None,
    label_column: str | None = None,
    neutral: bool | None = None,
    **options: Unpack[Options],
) -> Run:
    """Learn from `inputs` (paths, globs, URLs or a DataFrame), and write their labels, a model and a report to `out`.

    `labels` is a file or DataFrame with label and text, or label and id. `label_column` names a column of `inputs`.
    """
    has_labels = one_source(labels, label_column)
    settings = settings_from(options, learning_flags(method, threshold, rounds, neutral))
    text = text_settings(settings)
    with open_job("annotate", inputs, out, settings, options, [labels], labelled=has_labels) as job:
        corpus = prepare(job, inputs, text, settings.posts, Wanted(job.keep, label_column))
        labelled = read_given(job, corpus, labels, label_column)
        fitted = fit(job, corpus, labelled.given if labelled else None, settings, f"{job.staged}/model")
        tally = write_labels(job, corpus.parts, f"{job.staged}/model", fitted.origins, f"{job.staged}/labels")
        write_report(job, corpus, labelled, fitted, tally)
        job.publish(corpus.tally.checksum)
    return load(out)


def learning_flags(
    method: str | None, threshold: float | None, rounds: int | None, neutral: bool | None
) -> dict[str, object]:
    flags = {"method": method, "threshold": threshold, "rounds": rounds, "neutral": neutral}
    if rounds is not None:
        flags["co_training_rounds"] = rounds  # the flag outranks a config that sets them apart
    return {f"learning.{name}": value for name, value in flags.items()}


def demo(out: Location = "demo-run", **options: Unpack[Options]) -> Run:
    """Annotate a generated year of posts. It needs no data and no network."""
    from sentimill.pipeline.generate import generate

    run = store.absolute(out)
    folder.claim(run, [])
    if not store.exists(posts := f"{run}/{folder.GENERATED}"):
        with store.create(posts) as file:
            pq.write_table(generate(DEMO_POSTS), file)
    return annotate(posts, out, **options)
