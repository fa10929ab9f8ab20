"""A stream's windows: the months that one model learns from, cut off from everything later."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa

from sentimill.flows import tasks
from sentimill.flows.corpus import Corpus, month_sizes
from sentimill.flows.fitting import Fitted, fit
from sentimill.flows.job import Job
from sentimill.flows.settings import Settings
from sentimill.flows.training import Training, cast, training_parts
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.hashing import find
from sentimill.pipeline.months import UNKNOWN
from sentimill.pipeline.seeds.given import Given, labelled_rows, named_posts
from sentimill.pipeline.seeds.roles import Census
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array
from sentimill.pipeline.stream.known import ALWAYS, NEVER, Arrivals, given_within, withheld
from sentimill.pipeline.stream.testing import Examiner

log = logging.getLogger("sentimill")


@dataclass(frozen=True)
class Stream:
    corpus: Corpus
    settings: Settings
    given: Given | None
    arrivals: Arrivals | None  # of a labelled file's rows

    @cached_property
    def sizes(self) -> dict[int, int]:
        return month_sizes(self.corpus.parts)

    @cached_property
    def months(self) -> list[int]:
        """Those that have posts, in calendar order."""
        return [month for month in self.sizes if month != UNKNOWN]

    @property
    def examiner(self) -> Examiner:
        own = self.settings
        return Examiner(own.stream, own.posts, own.seeds, self.corpus.text, own.learning.random_seed)

    def window(self, month: int) -> tuple[int, int]:
        return self.settings.stream.first_month(month, self.months[0]), month

    def key(self, first: int, last: int) -> str:
        """Of everything that these months' results depend on. Later months leave it as it is."""
        parts, own = [part.name for part in self.corpus.within(first, last).parts], self.settings
        labels = self.given and (dict(self.given.spelling.sentiments), self.arrivals and self.arrivals.key(last))
        # A shard's name covers its text settings and kept columns.
        return store.fingerprint(parts, labels, own.posts, own.features, own.seeds, own.learning, own.stream)

    def labels_within(self, first: int, last: int, folder: str) -> Given | None:
        return self.given and given_within(self.given, self.arrivals, self.corpus.within(first, last).parts, folder)

    def roles_in(self, job: Job, month: int) -> Training:
        """The seeds and given labels of a month that has no model of its own."""
        given = self.labels_within(month, month, f"{job.work}/alone-{month}")
        return cast(job, self.corpus.within(month, month), given, self.settings)

    def fit(self, job: Job, month: int, folder: str, shown: bool) -> tuple[Fitted | None, Census]:
        """Fit the month's window as `annotate` would. There is no model where that would refuse the posts."""
        corpus, scratch = self.corpus.within(*self.window(month)), f"{job.work}/window"
        given = self.labels_within(*self.window(month), scratch)
        if self.settings.stream.evaluation == "holdout":
            corpus, given = self._reserving(corpus, given, f"{scratch}/reserved")
        census = cast(job, corpus, given, self.settings).census()
        if given and np.count_nonzero(census.given) == 1 and census.seeds.any():
            # A few labels of one class would make a month fail that its seeds could carry.
            teaching = [given.of(part)[1] for part in training_parts(corpus, given)]
            corpus, given = _withholding(corpus, given, teaching, f"{scratch}/one-sided")
            job = replace(job, out=f"{scratch}/again")
        try:
            return fit(job, corpus, given, self.settings, folder, shown), census
        except InputError:
            return None, census

    def _reserving(self, corpus: Corpus, given: Given | None, folder: str) -> tuple[Corpus, Given | None]:
        """Without the labelled posts that only test, nor their copies in a labelled file."""
        rows = [self.examiner.reserved(part, given) for part in corpus.parts]
        if given and given.file_parts:
            pairs = zip(corpus.parts, rows, strict=True)
            draws = np.unique(np.concatenate([part.words().draw[some] for part, some in pairs]))
            rows += [find(draws, part.words().draw) >= 0 for part in given.file_parts]
        return _withholding(corpus, given, rows, folder)


def open_stream(job: Job, corpus: Corpus, given: Given | None, settings: Settings) -> Stream:
    if not given or not given.file_parts:
        return Stream(corpus, settings, given, None)
    with job.stage("label months") as stage:
        batches = tasks.batches(corpus.parts, tasks.threads(job.client))
        arrivals = tasks.total(job.client, stage, "match", partial(_named, given), batches, partial(_arrivals, given))
    if outside := np.count_nonzero(arrivals.month == ALWAYS):
        log.warning(
            "%d labelled rows are about other texts than these posts, so every month learns from them.", outside
        )
    if waiting := np.count_nonzero(arrivals.usable & (arrivals.month == NEVER)):
        log.warning("%d labelled rows name no post, so they have no month, and no model learns from them.", waiting)
    return Stream(corpus, settings, given, arrivals)


def _named(given: Given, parts: Sequence[Part]) -> list[pa.Table]:
    return [named_posts(parts, labelled_rows(given.file_parts, given))]


def _arrivals(given: Given, posts: list[pa.Table]) -> Arrivals:
    return Arrivals.of(labelled_rows(given.file_parts, given), pa.concat_tables(posts))


def _withholding(
    corpus: Corpus, given: Given | None, rows: Sequence[Array], folder: str
) -> tuple[Corpus, Given | None]:
    """`rows` are for the corpus's parts, then the labelled file's."""
    parts, own = withheld(training_parts(corpus, given), rows, folder), len(corpus.parts)
    return replace(corpus, parts=parts[:own]), given and replace(given, file_parts=parts[own:])
