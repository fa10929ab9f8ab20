"""The study of Gupta et al. on a cluster: for each encoder, embed, tune on the source, and draw every curve."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pyarrow as pa

from sentimill.flows import tasks
from sentimill.flows.corpus import text_settings
from sentimill.flows.dense import doc2vec, encoding
from sentimill.flows.dense.gathering import labelled_texts
from sentimill.flows.dense.networks import pretrained
from sentimill.flows.dense.texts import SAMPLE, Texts
from sentimill.flows.dense.tuning import development_losses
from sentimill.flows.job import Job
from sentimill.flows.studies.gupta18 import Plan
from sentimill.flows.studies.study import Study
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.hashing import hash_strings, uniform
from sentimill.pipeline.report.page import Page
from sentimill.pipeline.seeds.classes import NEGATIVE, POSITIVE
from sentimill.pipeline.store import Array
from sentimill.pipeline.studies import gupta_curves
from sentimill.pipeline.studies.gupta_claims import Results
from sentimill.pipeline.studies.gupta_curves import (
    DEVELOPMENT,
    REVIEWS,
    SENTENCES,
    SOURCE,
    TEST,
    TRAIN,
    Curves,
    Embedded,
    Tuned,
)
from sentimill.pipeline.studies.gupta_page import page
from sentimill.pipeline.transfer.encoder import Encoder, read_encoder
from sentimill.pipeline.transfer.features import Scaling
from sentimill.pipeline.transfer.hub import find_encoder
from sentimill.pipeline.transfer.network import Network
from sentimill.pipeline.transfer.overlap import overlap, plane
from sentimill.pipeline.transfer.recipe import candidates

PLOTTED = {SOURCE: 2000, SENTENCES: 1000, REVIEWS: 1000}


def replicate(study: Study, plan: Plan) -> Page:
    job = study.job
    if study.labels is not None:
        raise InputError(
            "gupta18 takes its labelled corpora as INPUT, study.sentences and study.reviews, not --labels."
        )
    if {bool(value) for value in job.settings.transfer.gamma_i} != {False, True}:
        raise InputError("The study compares training with and without γI: give transfer.gamma_i 0 and a larger value.")
    sentence = find_encoder(job.settings.transfer.encoder)
    text, nothing = text_settings(job.settings), np.empty(0, np.uint64)
    wanted = {SOURCE: study.inputs, SENTENCES: plan.sentences, REVIEWS: plan.reviews}
    columns = {SOURCE: study.label_column}
    corpora = {
        name: labelled_texts(
            job, inputs, text, plan.posts, (NEGATIVE, POSITIVE), nothing, f"the {name}", columns.get(name)
        )
        for name, inputs in wanted.items()
        if inputs is not None
    }
    if plan.doc2vec:
        paragraph = read_encoder(store.absolute(plan.doc2vec))
    else:
        paragraph = doc2vec.train(list(plan.outside) or study.inputs, job.settings)
    encoders = {"doc2vec": paragraph, "sentence-encoder": sentence}
    results = {kind: _results(job, plan, encoder, corpora) for kind, encoder in encoders.items()}
    return page(results, {name: len(texts) for name, texts in corpora.items()}, plan.draws)


def _results(job: Job, plan: Plan, encoder: Encoder, corpora: Mapping[str, Texts]) -> Results:
    settings, seed = job.settings.transfer, job.settings.learning.random_seed
    shared = encoding.share(job, encoder, job.place("rounds", "encoder", encoder.key))
    vectors = {name: encoding.encode(job, shared, texts.text) for name, texts in corpora.items()}
    source = _embed(corpora[SOURCE], vectors[SOURCE], None, seed)
    tuned = _tune(job, source, _label_counts(plan, source, SOURCE))
    curves, points = {SOURCE: _curves(job, plan, SOURCE, source, tuned, {}, np.empty(0))}, {}
    for name in [name for name in corpora if name != SOURCE]:
        target = _embed(corpora[name], vectors[name], vectors[SOURCE], seed)
        starts = pretrained(job, target.outside, source.targets, 2, settings.hidden)
        randoms = (np.random.default_rng([seed, draw]) for draw in range(plan.draws))
        overlaps = [overlap(*(random.permutation(vectors[one]) for one in (name, SOURCE))) for random in randoms]
        curves[name] = _curves(job, plan, name, target, tuned, starts, np.array(overlaps))
    if len(corpora) > 1:
        with job.stage("t-SNE") as stage:
            work = partial(plane, [some[: PLOTTED[name]] for name, some in vectors.items()], seed)
            points = dict(zip(vectors, tasks.alone(job.client, stage, "t-SNE", work), strict=True))
    return Results(store.redact(encoder.about.name), tuned, settings.neighbours, curves, points)


def is_test(texts: pa.ChunkedArray, seed: int) -> Array:
    """The half of a target corpus that is reported on."""
    return uniform(hash_strings(texts), seed, SAMPLE) >= 0.5


def _embed(texts: Texts, vectors: Array, outside: Array | None, seed: int) -> Embedded:
    # Texts come in a random order, so a row's number is as good as a draw.
    part = np.arange(len(texts)) % 3 if outside is None else np.where(is_test(texts.text, seed), TEST, TRAIN)
    scaling = Scaling.of(vectors[part == TRAIN])
    others = scaling.features(vectors[:0]) if outside is None else scaling.centred_on(outside).features(outside)
    return Embedded(scaling.features(vectors), (texts.sentiment == POSITIVE).astype(np.int64), part, others)


def _label_counts(plan: Plan, corpus: Embedded, name: str) -> list[int]:
    if counts := sorted({labels for labels in plan.labels if labels <= corpus.most_labels()}):
        return counts
    raise InputError(f"The {name} can give only {corpus.most_labels()} training labels. Lower study.labels.")


def _tune(job: Job, source: Embedded, counts: list[int]) -> dict[int, Tuned]:
    settings, seed, tuned = job.settings.transfer, job.settings.learning.random_seed, {}
    grid, development = candidates(settings), np.flatnonzero(source.part == DEVELOPMENT)
    with job.stage("tune"):
        for labels in counts:
            rows, url = source.draw(labels, seed), job.place("rounds", "tuning", job.staged)
            source.problem(rows, settings.neighbours).save(url)
            ranked = [grid[at] for at in np.argsort(development_losses(job.client, url, rows, development, grid, seed))]
            best = {bool(candidate.gamma_i): candidate for candidate in reversed(ranked)}
            tuned[labels] = Tuned(supervised=best[False], manifold=best[True])
    return tuned


def _curves(
    job: Job,
    plan: Plan,
    name: str,
    corpus: Embedded,
    tuned: Mapping[int, Tuned],
    starts: Mapping[int, Network],
    overlaps: Array,
) -> Curves:
    corpus.save(url := job.place("rounds", "embedded", name, job.staged))
    counts = [labels for labels in _label_counts(plan, corpus, name) if labels in tuned]
    seeds = [job.settings.learning.random_seed + 1 + draw for draw in range(plan.draws)]  # not the tuning draw's
    most = tuned[max(tuned)].supervised
    with job.stage(name) as stage:
        orders = [(labels, seed, tuned[labels]) for labels in counts for seed in seeds]
        work = partial(gupta_curves.point, url, job.settings.transfer.neighbours, starts)
        points = tasks.each(job.client, stage, "point", work, orders)
        ceiling = tasks.each(job.client, stage, "ceiling", partial(gupta_curves.ceiling, url, most), seeds)
    return Curves(
        labels=counts,
        accuracy={way: np.reshape([point[way] for point in points], (len(counts), -1)) for way in points[0]},
        ceiling=np.array(ceiling),
        all_labels=int(np.count_nonzero(corpus.part == TRAIN)),
        untouched=corpus.accuracy(starts[tuned[counts[0]].supervised.hidden]) if starts else None,
        overlap=overlaps,
    )
