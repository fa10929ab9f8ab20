"""Write: a model labels every post, and each month's rows go to a few Parquet files, in input order."""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Protocol

import numpy as np
import pyarrow as pa

from sentimill.flows import tasks
from sentimill.flows.corpus import spans
from sentimill.flows.job import Job
from sentimill.pipeline import labels
from sentimill.pipeline.labels import Tally
from sentimill.pipeline.learn.rounds import Joined
from sentimill.pipeline.model import Labeller, load_model, read_card
from sentimill.pipeline.months import month_name
from sentimill.pipeline.seeds.roles import Roles
from sentimill.pipeline.shard import Part

if TYPE_CHECKING:
    from sentimill.flows.dense.encoding import Judged

POSTS_PER_TASK = 500_000


class Source(Protocol):
    """What learning settled about the labels of a piece of a part."""

    def of(self, whole: Part, piece: Part) -> tuple[Roles, Joined | None]: ...


@dataclass(frozen=True)
class Writer:
    model: str
    folder: str
    origins: Source | None
    keep: tuple[str, ...]
    token: str  # a rerun saves another model at the same URL
    judged: "Judged | None"  # a model that encodes texts is slow, so it has judged the posts beforehand


def write_labels(job: Job, parts: Sequence[Part], model: str, origins: Source | None, folder: str) -> Tally:
    """`model` is the folder of a saved model, and `folder` the one to hold the months."""
    threads = tasks.threads(job.client)
    orders = [(index, pieces) for index, pieces in enumerate(_plan(parts, threads))]
    judged = None
    if read_card(model).kind == "transfer":
        from sentimill.flows.dense.encoding import judge

        judged = judge(job, parts, model)
    with job.stage("write") as stage:
        writer = Writer(model, folder, origins, job.keep, uuid.uuid4().hex, judged)
        return tasks.total(job.client, stage, "write", partial(_write, writer), orders) if orders else Counter()


def _plan(parts: Sequence[Part], threads: int) -> list[list[tuple[Part, Part]]]:
    """For each task, pieces of parts. It takes neighbouring months from neighbouring shards, so that files are few."""
    plan = []
    for batch in tasks.batches(parts, 1):
        for span in spans(batch, threads, POSTS_PER_TASK):
            pieces = span.of(batch)
            wholes = {part.url: part for part in batch}
            plan += [
                [(wholes[piece.url], piece) for piece in some] for some in tasks.batches(pieces, 1, 2 * POSTS_PER_TASK)
            ]
    return plan


@lru_cache(maxsize=1)
def _model(folder: str, token: str) -> Labeller:
    return load_model(folder)


def _write(writer: Writer, order: tuple[int, list[tuple[Part, Part]]]) -> Tally:
    number, pieces = order
    model = _model(writer.model, writer.token)
    months: dict[int, list[pa.Table]] = {}
    tally: Tally = Counter()
    for whole, piece in pieces:
        rows, repeats = piece.rows(), piece.repeats()
        judgement = writer.judged.of(whole, piece) if writer.judged else model.judge(piece.words())
        roles, joined = writer.origins.of(whole, piece) if writer.origins else (None, None)
        decided = labels.decide_labels(model.card, judgement, roles, joined)
        table = labels.label_table(model.card, rows, writer.keep, judgement, decided, repeats)
        starts = np.array(piece.starts) - piece.starts[0]
        tally.update(labels.tally(piece.months, starts, judgement.skipped, decided, roles, repeats))
        for month, (start, stop) in zip(piece.months, pairwise(starts), strict=True):
            months.setdefault(month, []).append(table.slice(start, stop - start))
    for month, tables in months.items():
        url = f"{writer.folder}/month={month_name(month)}/part-{number:06}.parquet"
        labels.write_table(url, pa.concat_tables(tables))
    return tally
