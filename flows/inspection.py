"""Inspect: what an input holds and how many seeds it would give, before anything is run."""

import textwrap
from collections import Counter
from functools import partial
from typing import Unpack

import msgspec
import numpy as np
import pyarrow as pa

from sentimill.cluster.connect import connect
from sentimill.flows import task_modules, tasks
from sentimill.flows.corpus import text_settings
from sentimill.flows.job import SMALL_BYTES, Options, settings_from
from sentimill.flows.progress import stage
from sentimill.flows.reading import Inputs, list_inputs, plan_splits, total_tally
from sentimill.flows.settings import Settings
from sentimill.pipeline.months import NO_TIME, month_name, month_numbers
from sentimill.pipeline.read.frames import frame_bytes
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.read.splits import Split, read_pieces
from sentimill.pipeline.read.tally import Damage, ReadTally, listed, merge
from sentimill.pipeline.report.tables import COUNT, TEXT, Table, printable
from sentimill.pipeline.seeds import weak
from sentimill.pipeline.seeds.classes import NEGATIVE, POSITIVE
from sentimill.pipeline.seeds.roles import may_train
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.text.settings import TextSettings
from sentimill.pipeline.words import LANGUAGE, NO_TEXT, scan_posts

MONTHS_SHOWN = 24  # more are shown by year


class Month(msgspec.Struct, frozen=True):
    month: str
    posts: int
    negative_seeds: int
    positive_seeds: int


class Inspection(msgspec.Struct, frozen=True):
    """Seeds are the posts that their markers label, before rare words and repeats are taken out."""

    files: int
    bytes: int
    formats: tuple[str, ...]
    columns: tuple[str, ...]
    roles: tuple[str, ...]
    records: int
    posts: int
    notices: int
    unreadable: int
    damage: tuple[Damage, ...]
    no_text: int
    other_language: int
    retweets: int
    negative_seeds: int
    positive_seeds: int
    months: list[Month]

    def __str__(self) -> str:
        dated = [month.month for month in self.months if month.month != "unknown"]
        seeds = self.negative_seeds + self.positive_seeds
        fields: dict[str, list[str]] = {}
        for role, _, name in (role.partition(": ") for role in self.roles):
            fields.setdefault(role, []).append(name)
        facts = {
            "Files": f"{self.files:,} ({self.bytes / 1e6:,.1f} MB)",
            "Format": ", ".join(self.formats),
            "Columns": listed([name for name in self.columns if "." not in name] or self.columns),
            "Read as": "; ".join(f"{role} from {', '.join(names)}" for role, names in fields.items()),
            "Rows": f"{self.records:,} records: {self.posts:,} posts, {self.notices:,} notices, "
            f"{self.unreadable:,} unreadable",
            "Posts": f"{self.retweets:,} retweets, {self.other_language:,} in other languages, "
            f"{self.no_text:,} without text",
            "Months": f"{len(dated):,}, from {dated[0]} to {dated[-1]}" if dated else "none: no post has a time",
            "Seeds": f"about {seeds:,} ({seeds / self.posts:.1%} of posts): {self.negative_seeds:,} negative, "
            f"{self.positive_seeds:,} positive",
        }
        lines = [
            textwrap.fill(printable(fact), 110, initial_indent=f"{name:<9}", subsequent_indent=" " * 9)
            for name, fact in facts.items()
        ]
        return "\n".join([*lines, "", self._table().plain()] if dated else lines)

    def _table(self) -> Table:
        by_year = len(self.months) > MONTHS_SHOWN
        sums: dict[str, np.ndarray] = {}
        for month in self.months:
            name = month.month.partition("-")[0] if by_year else month.month
            sums[name] = sums.get(name, 0) + np.array(msgspec.structs.astuple(month)[1:])
        headings = {"year" if by_year else "month": TEXT}
        headings |= dict.fromkeys(("posts", "negative seeds", "positive seeds"), COUNT)
        return Table("months", "Months", headings, [(name, *counts.tolist()) for name, counts in sums.items()])


def inspect(inputs: Inputs, **options: Unpack[Options]) -> Inspection:
    """Read and scan every post as `annotate` would. Nothing is written."""
    settings, files = settings_from(options), list_inputs(inputs)
    size, keep = sum(file.size for file in files), options.get("keep") or ()
    wanted = Wanted((keep,) if isinstance(keep, str) else tuple(keep))
    with (
        connect(
            options.get("client"),
            options.get("workers"),
            options.get("scheduler"),
            small=size + frame_bytes(inputs) < SMALL_BYTES,
            settings=settings.cluster,
            preload=task_modules(),
        ) as client,
        stage(client, "inspect") as progress,
    ):
        plan = plan_splits(files or inputs, settings.read, wanted, None, client)
        count = partial(_count, settings, text_settings(settings))
        found = tasks.each(client, progress, "inspect", count, plan.splits)
    tally = total_tally([tally for tally, _ in found], settings.read)
    counts: Counter[tuple[int, str]] = sum((counts for _, counts in found), Counter())

    def total(what: str) -> int:
        return sum(count for (_, kind), count in counts.items() if kind == what)

    return Inspection(
        files=len(files),
        bytes=size,
        **{name: getattr(tally, name) for name in _FROM_TALLY},
        no_text=total("no_text"),
        other_language=total("other_language"),
        retweets=total("retweets"),
        negative_seeds=total("negative_seeds"),
        positive_seeds=total("positive_seeds"),
        months=[
            Month(month_name(month), *(counts[month, what] for what in Month.__struct_fields__[1:]))
            for month in sorted({month for month, _ in counts})
        ],
    )


_FROM_TALLY = ("formats", "columns", "roles", "records", "posts", "notices", "unreadable", "damage")


def _count(settings: Settings, text: TextSettings, split: Split) -> tuple[ReadTally, Counter[tuple[int, str]]]:
    counts: Counter[tuple[int, str]] = Counter()
    tallies = []
    for posts in read_pieces(split):
        tallies.append(posts.tally)
        if len(posts.table):
            counts += _count_posts(settings, text, posts.table)
    return merge(tallies), counts


def _count_posts(settings: Settings, text: TextSettings, posts: pa.Table) -> Counter[tuple[int, str]]:
    reader = scanner(text)
    words, _ = scan_posts(posts, reader, settings.posts)
    seed = weak.seed_sentiments(words, weak.candidates(words, reader.marker_signs), settings.seeds)
    long = np.diff(words.word_starts) >= (1 if settings.posts.short == "train" else settings.posts.min_words)
    trains = may_train(words, settings.posts) & long
    kinds = {
        "posts": np.ones(len(posts), bool),
        "no_text": words.skipped == NO_TEXT,
        "other_language": words.skipped == LANGUAGE,
        "retweets": words.retweet,
        "negative_seeds": trains & (seed == NEGATIVE),
        "positive_seeds": trains & (seed == POSITIVE),
    }
    months = month_numbers(posts["created_at"].cast(pa.int64()).fill_null(NO_TIME).to_numpy())
    return Counter(
        {
            (int(month), kind): int(count)
            for kind, rows in kinds.items()
            for month, count in zip(*np.unique(months[rows], return_counts=True), strict=True)
        }
    )
