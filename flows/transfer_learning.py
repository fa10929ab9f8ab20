"""Label posts from a handful of labels, with dense vectors, pre-training and manifold regularisation."""

import os
from typing import Unpack

from sentimill.flows.corpus import prepare, text_settings
from sentimill.flows.fitting import fit
from sentimill.flows.given import read_given
from sentimill.flows.job import Inputs, Location, Options, open_job, settings_from
from sentimill.flows.reporting import write_report
from sentimill.flows.run import Run, load
from sentimill.flows.writing import write_labels
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.transfer.extra import require_extra


def transfer(
    inputs: Inputs,
    out: Location,
    *,
    labels: Inputs | None = None,
    label_column: str | None = None,
    pretrain: Inputs | None = None,
    encoder: Location | None = None,
    teach: int | None = None,
    threshold: float | None = None,
    **options: Unpack[Options],
) -> Run:
    """As `annotate`, but a network over each post's vector and the fast model's scores makes the predictions.

    `pretrain` is a labelled outside corpus, and `encoder` a Hugging Face id or a folder. With `teach`, the network
    labels only that many posts, and the fast model learns from those and labels the rest.
    """
    require_extra()
    from sentimill.flows.dense import encoding, gathering
    from sentimill.flows.dense.finishing import finish_model
    from sentimill.pipeline.transfer.findings import chapter
    from sentimill.pipeline.transfer.hub import find_encoder

    if (labels is None) == (label_column is None):
        raise InputError("Give either --labels or --label-column: transfer learns from your own labels.")
    flags = {"transfer.encoder.name": encoder and os.fspath(encoder), "transfer.teach": teach}
    # The network learns from what the head is shown, so there is a head under any config.
    settings = settings_from(options, flags | {"learning.threshold": threshold, "learning.head": True})
    text, found = text_settings(settings), find_encoder(settings.transfer.encoder)
    with open_job("transfer", inputs, out, settings, options, [labels, pretrain], labelled=True) as job:
        folder, keep = f"{job.staged}/model", tuple(dict.fromkeys((*job.keep, "text")))
        corpus = prepare(job, inputs, text, settings.posts, Wanted(keep, label_column))
        labelled = read_given(job, corpus, labels, label_column, ("text",))
        assert labelled
        classes = gathering.classes_of(labelled.record.used, settings.learning.neutral)
        outside = gathering.outside_texts(job, pretrain, text, labelled.given, classes)
        shared = encoding.share(job, found, folder)
        gathering.announce(job, shared, corpus, labelled, outside)

        fast = fit(job, corpus, labelled.given, settings, folder)
        gathered = gathering.gather(job, corpus, labelled.given, fast, shared, outside)
        fitted, findings, points = finish_model(job, fast, gathered, shared, found.about.name)

        tally = write_labels(job, corpus.parts, folder, fitted.origins, f"{job.staged}/labels")
        write_report(job, corpus, labelled, fitted, tally, [chapter(findings, points)], findings.method(), findings)
        job.publish(corpus.tally.checksum)
    return load(out)
