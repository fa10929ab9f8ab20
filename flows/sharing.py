"""A finished run's class shares, by period or by a kept column."""

from collections.abc import Iterator, Sequence

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sentimill.flows.folder import SAMPLE
from sentimill.flows.job import Location
from sentimill.flows.run import Output, Run, load
from sentimill.pipeline import groups, store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.labels import KEPT_PREFIX, written_name
from sentimill.pipeline.report.record import Month, Share
from sentimill.pipeline.seeds.classes import CLASSES

MOST_GROUPS = 100_000


def shares(run: Output | Location, by: str | None = None) -> list[Share]:
    """A row for each `year`, `month`, `week` or `day`, or each value of a kept column; by default one for all posts.

    They are corrected, with 95% intervals, if the run was given a labelled random sample. `basis` says whether.
    The output of `predict` has uncorrected shares.
    """
    run = run if isinstance(run, Output) else Output(store.absolute(run))
    if not any(name.startswith("labels/") for name in run.manifest.files):
        raise InputError(f"{store.redact(run.url)} holds the output of {run.manifest.flow}, and no labels.")
    key, columns = _grouping(by, run.manifest.keep)
    sample = None
    if SAMPLE in run.manifest.files:
        sample, _ = groups.random_sample(store.read_table(f"{run.url}/{SAMPLE}"), months_of(load(run.url)))
    tally = groups.Tally()
    for month, posts in _counted(run, list(columns)):
        part = groups.part_of(month, sample)
        names = groups.group_names(posts.rename_columns(columns), key)
        counts = pa.table({"group": names, "class": posts["prediction"]}).group_by(["group", "class"])
        for row in counts.aggregate([([], "count_all")]).to_pylist():
            tally[row["group"], CLASSES.index(row["class"]), part] += row["count_all"]
        if len(tally) > MOST_GROUPS * len(CLASSES):
            raise InputError(f"{by!r} has over {MOST_GROUPS:,} values. Group by a column with fewer.")
    return groups.shares(tally, run.classes, sample, key)


def _grouping(by: str | None, keep: Sequence[str]) -> tuple[str | None, dict[str, str]]:
    """What to group by, and the columns of labels/ that it takes, with the names that a sample has for them."""
    if by is None:
        return None, {}
    # A kept column outranks a period of the same name, unless it was renamed to make way for one of ours.
    written = {written_name(name): name for name in keep}
    if by in groups.PERIODS and by not in written:
        return by, {"created_at": "created_at"}
    if (name := written.get(by, by)) not in keep:
        choices = ", ".join([*groups.PERIODS, *written])
        raise InputError(f"Cannot group by {by!r}. Use one of: {choices}; or annotate again with --keep {by}.")
    return KEPT_PREFIX + name, {written_name(name): KEPT_PREFIX + name}


def months_of(run: Run) -> list[Month]:
    return msgspec.convert(run.report["months"], list[Month])


def counts_in_shares(labels: pa.Table | pa.RecordBatch) -> pa.Array:
    return pc.and_(labels["prediction"].is_valid(), pc.invert(labels["repeat"]))


def _counted(run: Output, columns: Sequence[str]) -> Iterator[tuple[str, pa.Table]]:
    """Bounded batches of the posts that count in shares, each with its month."""
    for name in run.manifest.files:
        if name.startswith("labels/month="):
            fs, path = store.locate(f"{run.url}/{name}")
            with fs.open(path, "rb") as file:
                for batch in pq.ParquetFile(file).iter_batches(2**18, columns=["prediction", "repeat", *columns]):
                    yield name.split("/")[1].removeprefix("month="), pa.table(batch.filter(counts_in_shares(batch)))
