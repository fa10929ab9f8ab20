"""A finished run's model, applied to new posts."""

from typing import Unpack

import msgspec

from sentimill.flows.corpus import prepare
from sentimill.flows.job import Inputs, Location, Options, open_job
from sentimill.flows.records import count_records
from sentimill.flows.run import Predictions, Run, load
from sentimill.flows.settings import load_settings
from sentimill.flows.writing import write_labels
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.model import read_card
from sentimill.pipeline.read.posts import Wanted


def predict(run: Run | Location, inputs: Inputs, out: Location, **options: Unpack[Options]) -> Predictions:
    """Write `out`/labels/. Posts are cleaned as the model's own were; only how they are read and skipped can be set."""
    run = load(run)
    if store.names(f"{store.absolute(out)}/model"):
        raise InputError(f"--out {out} holds a model, which predict would replace. Give a folder of its own.")
    card = read_card(f"{run.url}/model")
    needs_text = card.kind != "naive-bayes" and run.model.needs_text
    base = {"posts": msgspec.to_builtins(card.posts)}
    settings = load_settings(options.get("config"), options.get("settings"), base)
    with open_job("predict", inputs, out, settings, options) as job:
        keep = (*job.keep, "text") if needs_text and "text" not in job.keep else job.keep
        corpus = prepare(job, inputs, card.text, settings.posts, Wanted(keep))
        tally = write_labels(job, corpus.parts, f"{run.url}/model", None, f"{job.staged}/labels")
        records = count_records(job, corpus, tally)
        job.publish(corpus.tally.checksum)
    return Predictions(job.out, records)
