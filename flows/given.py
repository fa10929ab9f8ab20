"""Read the user's labels, and find the posts that they belong to."""

import logging
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa

from sentimill.flows import tasks
from sentimill.flows.corpus import Corpus, prepare
from sentimill.flows.job import Inputs, Job
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.report.record import GivenLabels
from sentimill.pipeline.seeds.given import Given, labelled_rows, matches, named_posts, resolve_column, resolve_file
from sentimill.pipeline.seeds.spelling import decide
from sentimill.pipeline.settings import PostSettings
from sentimill.pipeline.shard import Part

LABELLED_FILE = Wanted(("sample",), label="auto", text_optional=True, keep_optional=True, times=False)
log = logging.getLogger("sentimill")


@dataclass(frozen=True)
class Labelled:
    given: Given
    record: GivenLabels
    matches: str  # the URL of a table of the labelled posts that may be a random sample


def one_source(file: Inputs | None, column: str | None) -> bool:
    """Whether labels are given."""
    if file is not None and column is not None:
        raise InputError("Give --labels or --label-column, not both.")
    return file is not None or column is not None


def read_given(
    job: Job, corpus: Corpus, file: Inputs | None, column: str | None, keep: tuple[str, ...] = ()
) -> Labelled | None:
    """`keep` names further columns for the shards of a labelled file."""
    if file is None and column is None:
        return None
    every_row = PostSettings(languages=(), retweets="train")
    wanted = replace(LABELLED_FILE, keep=(*LABELLED_FILE.keep, *keep))
    source = corpus if file is None else prepare(job, file, corpus.text, every_row, wanted)
    seeds, random_seed = job.settings.seeds, job.settings.learning.random_seed
    spelling = decide(source.spellings, seeds.label_map)
    if not any(sentiment >= 0 for sentiment in spelling.sentiments.values()):
        where = f"The column {column!r}" if file is None else "The labelled file"
        raise InputError(f"{where} holds no labels. Fill in negative, neutral or positive, or leave the option out.")
    print(f"Labels: {spelling.describe()}", file=sys.stderr)
    names = [part.name for part in (*corpus.parts, *source.parts)]
    folder = job.place("corpus", "given", names, dict(spelling.sentiments), seeds.label_share, random_seed)
    given = Given(spelling, f"{folder}/lookup", () if file is None else source.parts, seeds.label_share, random_seed)
    with job.stage("labels") as stage:
        if file is None:
            record = tasks.alone(
                job.client, stage, "labels", partial(_column, folder, corpus.parts, given, seeds.random_sample)
            )
        else:
            tasks.alone(job.client, stage, "labels", partial(_gather, folder, given))
            batches = tasks.batches(corpus.parts, tasks.threads(job.client))
            work, finish = partial(_match, folder), partial(_resolve, folder, given, seeds.random_sample)
            record = tasks.total(job.client, stage, "match", work, batches, finish)
    _warn(record, file is not None)
    return Labelled(given, record, f"{folder}/matches")


def _column(folder: str, parts: Sequence[Part], given: Given, random: bool) -> GivenLabels:
    labelled = labelled_rows(parts, given)
    store.write_table(f"{folder}/matches", labelled if random else labelled.slice(0, 0))
    return resolve_column(labelled, given)


def _gather(folder: str, given: Given) -> None:
    store.write_table(f"{folder}/labelled", labelled_rows(given.file_parts, given))


def _match(folder: str, parts: Sequence[Part]) -> list[pa.Table]:
    return [named_posts(parts, store.read_table(f"{folder}/labelled"))]


def _resolve(folder: str, given: Given, random: bool, named: list[pa.Table]) -> GivenLabels:
    labelled, posts = store.read_table(f"{folder}/labelled"), pa.concat_tables(named)
    found = matches(labelled, posts)
    store.write_table(f"{folder}/matches", found if random else found.filter(found["sample"].is_valid()))
    return resolve_file(labelled, posts, given)


def _warn(record: GivenLabels, from_file: bool) -> None:
    if record.unmatched:
        log.warning("%d labelled rows have no text, and an id that no post has. They are not used.", record.unmatched)
    if record.conflicts:
        log.warning(
            "%d texts have conflicting labels, at the ids %s%s. %s",
            record.conflicts,
            ", ".join(record.conflict_examples),
            " and more" if record.conflicts > len(record.conflict_examples) else "",
            "Labels that conflict over the same post are not used." if from_file else "Each post keeps its own.",
        )
