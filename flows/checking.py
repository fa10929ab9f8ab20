"""What the given labels say of a finished model: its scores, and the sample that corrects its shares."""

import logging
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from msgspec.structs import replace

from sentimill.flows import folder, tasks
from sentimill.flows.given import Labelled
from sentimill.flows.job import Job
from sentimill.pipeline import store
from sentimill.pipeline.draw import Frame
from sentimill.pipeline.groups import counted, month_shares
from sentimill.pipeline.hashing import combine, find, hash_strings
from sentimill.pipeline.labels import KEPT_PREFIX
from sentimill.pipeline.learn.lessons import Guesses
from sentimill.pipeline.months import NO_TIME
from sentimill.pipeline.report.record import Report
from sentimill.pipeline.report.scores import confusion, reliability, score
from sentimill.pipeline.report.verdict import chosen_round
from sentimill.pipeline.seeds.classes import CLASSES, NONE
from sentimill.pipeline.seeds.given import Lookup
from sentimill.pipeline.store import Array, arrow
from sentimill.pipeline.words import numbers

log = logging.getLogger("sentimill")


def check(job: Job, report: Report, labelled: Labelled, guesses: Guesses | None) -> Report:
    """Add scores and corrected shares to the report, and stage what `shares` and `evaluate` need later."""
    sentiments = np.array([CLASSES.index(name) for name in report.classes], np.int8)
    if guesses:
        truth = np.searchsorted(sentiments, guesses.sentiment)
        matrix = confusion(truth, guesses.probabilities.argmax(axis=1), len(sentiments))
        given = replace(labelled.record, score=score(matrix), reliability=reliability(truth, guesses.probabilities))
    else:
        final = chosen_round(report)
        given = replace(
            labelled.record, score=final.score if final and report.learning.classes == report.classes else None
        )
    store.write_arrays(f"{job.staged}/{folder.GIVEN}", {"draws": Lookup.load(labelled.given.url).draws})

    sample = _marked(store.read_table(labelled.matches), report, job.keep, job.settings.seeds.random_sample)
    if sample is not None:
        guessed = np.full(len(sample), NONE, np.int8)
        if guesses:
            places = find(guesses.text_hash, numbers(sample["text_hash"], np.uint64, 0))
            guessed[places >= 0] = sentiments[guesses.probabilities[places[places >= 0]].argmax(axis=1)]
        sample = sample.append_column("written", arrow(_written(job, sample)))
        sample = sample.append_column("guessed", arrow(guessed)).drop_columns(["id", "text_hash"])
        store.write_table(f"{job.staged}/{folder.SAMPLE}", sample)
    shares = month_shares(report.months, report.classes, sample)
    if shares and shares.problem:
        log.warning("The shares are uncorrected: %s.", shares.problem)
    return replace(report, given=given, shares=shares)


def _marked(matches: pa.Table, report: Report, keep: Sequence[str], vouched: bool) -> pa.Table | None:
    """The labelled posts that bear a draw's mark. Those that the user vouches for get one here."""
    if not len(matches):
        return None
    ours = {"id", "created_at", "text_hash", "post", "sentiment", *(KEPT_PREFIX + name for name in keep)}
    table = matches.select([name for name in matches.column_names if name in ours])
    if not vouched:
        return table.append_column("sample", matches["sample"])
    frame = Frame.of(counted(report.months))
    return table.append_column("sample", pa.array([frame.mark(row + 1, 0) for row in range(len(table))]))


def _written(job: Job, sample: pa.Table) -> Array:
    """Each sampled post's prediction, from the staged labels."""
    files = [f"{job.staged}/labels/{name}" for name in folder.files_in(f"{job.staged}/labels")]
    wanted = f"{job.staged}/{folder.SAMPLE}"
    store.write_arrays(wanted, {"keys": np.unique(keys := _keys(sample))})
    lanes = min(tasks.threads(job.client), len(files))
    with job.stage("sample") as stage:
        work, shares = partial(_look_up, wanted), [files[lane::lanes] for lane in range(lanes)]
        found = np.max(tasks.each(job.client, stage, "sample", work, shares), axis=0)
    return found[np.searchsorted(np.unique(keys), keys)]


def _look_up(wanted: str, files: Sequence[str]) -> Array:
    keys = store.read_arrays(wanted)["keys"]
    found = np.full(len(keys), NONE, np.int8)
    for url in files:
        fs, path = store.locate(url)
        with fs.open(path, "rb") as file:
            rows = pq.ParquetFile(file).read(["id", "created_at", "prediction"])
        places = find(keys, _keys(rows))
        predictions = pc.index_in(rows["prediction"].filter(arrow(places >= 0)), pa.array(CLASSES))
        np.maximum.at(found, places[places >= 0], numbers(predictions, np.int32, NONE).astype(np.int8))
    return found


def _keys(posts: pa.Table) -> Array:
    return combine(hash_strings(posts["id"]), numbers(posts["created_at"], np.int64, NO_TIME))
