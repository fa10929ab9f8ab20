"""Prepare: inputs become shards, once, and their repeats are found."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from operator import add
from typing import Self

import msgspec

from sentimill.flows import tasks
from sentimill.flows.job import Inputs, Job
from sentimill.flows.reading import plan_splits, total_tally
from sentimill.flows.settings import Settings
from sentimill.pipeline import store
from sentimill.pipeline.months import UNKNOWN
from sentimill.pipeline.read.posts import ReadTally, Wanted
from sentimill.pipeline.read.splits import Split, read_split
from sentimill.pipeline.repeats import find_repeats
from sentimill.pipeline.settings import PostSettings
from sentimill.pipeline.shard import Part, read_summary, write_shard
from sentimill.pipeline.text.funnel import Funnel
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.text.tables import resolve

POSTS_PER_SEARCH = 8_000_000


@dataclass(frozen=True)
class Corpus:
    parts: tuple[Part, ...]
    text: TextSettings
    posts: PostSettings
    tally: ReadTally
    funnel: Funnel
    spellings: Counter[str]

    def __len__(self) -> int:
        return sum(map(len, self.parts))

    def within(self, first: int, last: int) -> Self:
        """Only these months' posts. The tallies are still those of the whole."""
        return replace(self, parts=tuple(filter(len, (part.within(first, last) for part in self.parts))))


@dataclass(frozen=True)
class Span:
    """Neighbouring months, and how many posts they hold."""

    first: int
    last: int
    posts: int

    def __len__(self) -> int:
        return self.posts

    def of(self, parts: Sequence[Part]) -> list[Part]:
        return list(filter(len, (part.within(self.first, self.last) for part in parts)))


def text_settings(settings: Settings) -> TextSettings:
    """With the user's own tables read in, so that workers and the saved model need no file."""
    special = settings.text.special or settings.learning.second_view == "special"
    return resolve(msgspec.structs.replace(settings.text, special=special))


def prepare(job: Job, inputs: Inputs, text: TextSettings, posts: PostSettings, wanted: Wanted) -> Corpus:
    """A shard that an earlier run made from the same bytes and settings is used as it is."""
    with job.stage("prepare") as stage:
        # Texts that the user did not ask to keep go when the run is done.
        kind = "rounds" if "text" in wanted.keep and "text" not in job.keep else "shards"
        how = store.fingerprint(text, posts.languages, posts.retweets == "skip")

        def is_done(key: str) -> bool:
            return read_summary(job.place(kind, key, how)) is not None

        plan = plan_splits(inputs, job.settings.read, wanted, f"{job.work}/pieces", job.client, is_done)
        urls = [job.place(kind, split.key, how) for split in plan.splits]
        work = partial(_prepare, text, posts)
        made = tasks.total(job.client, stage, "prepare", work, list(zip(plan.splits, urls, strict=True)))
        store.remove(f"{job.work}/pieces")
        tally, parts = total_tally(made.tallies, job.settings.read), list(filter(len, made.parts))
        months = len(month_sizes(parts).keys() - {UNKNOWN})
        stage.note(f"{sum(map(len, parts)):,} posts" + (f" in {months} month{'s' * (months > 1)}" if months else ""))
    return Corpus(_with_repeats(job, parts), text, posts, tally, made.funnel, made.spellings)


def month_sizes(parts: Sequence[Part]) -> dict[int, int]:
    """In calendar order."""
    sizes: Counter[int] = Counter()
    for part in parts:
        sizes.update(
            {month: stop - start for month, (start, stop) in zip(part.months, pairwise(part.starts), strict=True)}
        )
    return dict(sorted(sizes.items()))


def spans(parts: Sequence[Part], lanes: int, most: int) -> list[Span]:
    """Whole months, in batches of about equal size."""
    months = [Span(month, month, size) for month, size in month_sizes(parts).items()]
    return [Span(some[0].first, some[-1].last, sum(map(len, some))) for some in tasks.batches(months, lanes, most)]


@dataclass(frozen=True)
class _Made:
    """Shards, summed on the workers: a funnel from each would fill the client's memory."""

    parts: list[Part]
    tallies: list[ReadTally]
    funnel: Funnel
    spellings: Counter[str]

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(add, vars(self).values(), vars(other).values()))


def _prepare(text: TextSettings, posts: PostSettings, order: tuple[Split, str]) -> _Made:
    split, url = order
    shard = read_summary(url) or write_shard(url, read_split(split), scanner(text), posts)
    return _Made([Part(url, shard.months, shard.starts)], [shard.tally], shard.funnel, Counter(shard.spellings))


def _with_repeats(job: Job, parts: Sequence[Part]) -> tuple[Part, ...]:
    folder = job.place("corpus", "repeats", [part.name for part in parts])
    if not store.exists(listing := f"{folder}/repeats.json"):
        searches = []
        for span in spans(parts, tasks.threads(job.client), POSTS_PER_SEARCH // 2):
            pieces = -(-len(span) // POSTS_PER_SEARCH)
            searches += [(span.of(parts), piece, pieces) for piece in range(pieces)]
        with job.stage("repeats") as stage:
            found = tasks.each(job.client, stage, "repeats", partial(_search, folder), searches)
        store.write_json(listing, [pair for some in found for pair in some])
    files: dict[str, list[str]] = {}
    for shard, name in msgspec.json.decode(store.read_bytes(listing)):
        files.setdefault(shard, []).append(f"{folder}/{name}")
    return tuple(replace(part, repeat_files=tuple(files.get(part.shard, ()))) for part in parts)


def _search(folder: str, search: tuple[list[Part], int, int]) -> list[tuple[str, str]]:
    parts, piece, pieces = search
    files = []
    for part, rows in zip(parts, find_repeats(parts, piece, pieces), strict=True):
        if len(rows):
            store.write_arrays(f"{folder}/{(name := f'{part.name}-{piece}-{pieces}')}", {"rows": rows})
            files.append((part.shard, name))
    return files
