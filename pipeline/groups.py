"""From counts of predictions in groups of posts, and a sample if there is one, to the shares that are reported."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline.draw import Frame, verify
from sentimill.pipeline.report.record import Month, Share, Shares
from sentimill.pipeline.seeds.classes import CLASSES, NONE
from sentimill.pipeline.shares import ENOUGH, correct
from sentimill.pipeline.store import Array, arrow
from sentimill.pipeline.words import numbers

PERIODS = {"year": 4, "month": 7, "week": 10, "day": 10}  # How much of a date names one.
EVERYTHING, UNKNOWN = "all", "unknown"

# Posts by (group, predicted sentiment, `part_of` their month). Tallies add up with `+`.
Tally = Counter[tuple[str, int, int]]


@dataclass(frozen=True)
class Sample:
    """The labelled posts that are a random sample of a run's.

    `posts` has `created_at`, the kept columns, the mark `sample`, and three sentiments: the given `sentiment` (NONE for
    `irrelevant` and the like), the `written` prediction (NONE if skipped), and the one `guessed` without its label.
    """

    posts: pa.Table
    frames: Sequence[Frame]

    @property
    def stratified(self) -> bool:
        """Whether next to all its posts have a guess. A prediction by a model that learnt the label would flatter."""
        return bool(np.mean((self.sentiments("guessed") == NONE) & (self.sentiments("sentiment") != NONE)) <= 0.02)

    def sentiments(self, name: str) -> Array:
        return numbers(self.posts[name], np.int8, NONE)


def part_of(month: str, sample: Sample | None) -> int:
    """A number shared by the months that the same draws chose from, and 0 for those that none did."""
    return sum(frame.covers(month) << place for place, frame in enumerate(sample.frames if sample else ()))


def counted(months: Sequence[Month]) -> dict[str, int]:
    """How many posts count in each month's shares."""
    return {month.month: sum(month.predictions.values()) for month in months}


def random_sample(labelled: pa.Table | None, months: Sequence[Month]) -> tuple[Sample | None, str]:
    """The sample among labelled posts; and, if some bear marks and yet are none, the reason."""
    if labelled is None:
        return None, ""
    standing = verify(labelled["sample"].to_pylist(), counted(months))
    if not standing.frames:
        return None, standing.problem
    rows = np.array(standing.rows)
    if "post" in labelled.column_names:  # Two draws may share a post.
        rows = rows[np.unique(numbers(labelled["post"], np.int64, 0)[rows], return_index=True)[1]]
    rows = rows[numbers(labelled["written"], np.int8, NONE)[rows] != NONE]
    if (numbers(labelled["sentiment"], np.int8, NONE)[rows] != NONE).sum() < ENOUGH:
        return None, f"under {ENOUGH} sampled posts have both a sentiment and a prediction"
    return Sample(labelled.take(arrow(rows)), standing.frames), standing.problem


def month_shares(months: Sequence[Month], classes: Sequence[str], labelled: pa.Table | None) -> Shares | None:
    """A report's shares. `labelled` is like `Sample.posts`."""
    sample, problem = random_sample(labelled, months)
    overall, yearly, monthly = Tally(), Tally(), Tally()
    for month in months:
        part, year = part_of(month.month, sample), month.month.partition("-")[0]
        for name, posts in month.predictions.items():
            for tally, group in ((overall, EVERYTHING), (yearly, year), (monthly, month.month)):
                tally[group, CLASSES.index(name), part] += posts
    if not overall.total():
        return None
    left_out = int((sample.sentiments("sentiment") == NONE).sum()) if sample else 0
    return Shares(
        overall=shares(overall, classes, sample, None)[0],
        months=shares(monthly, classes, sample, "month"),
        years=shares(yearly, classes, sample, "year"),
        left_out=left_out,
        stratified=not sample or sample.stratified,
        problem="" if sample else problem,
        set_aside=problem if sample else "",
        parts=max(len({part for _, _, part in +monthly} - {0}), 1),
        undrawn=sorted({month for month, _, part in +monthly if not part}) if sample else [],
    )


def group_names(posts: pa.Table, by: str | None) -> pa.Array:
    """Each post's group: a period in UTC (a week goes by its Monday), or its value in a column."""
    if by is None:
        return pa.repeat(pa.scalar(EVERYTHING, from_pandas=False), len(posts))
    if by not in PERIODS:
        return pc.coalesce(posts[by].cast(pa.string()), pa.scalar(UNKNOWN, from_pandas=False)).combine_chunks()
    days = posts["created_at"].cast(pa.timestamp("us")).combine_chunks()
    days = pc.floor_temporal(days, unit=by).dictionary_encode(null_encoding="encode")
    names = [
        UNKNOWN if day is None else day.isoformat()[: PERIODS[by]]
        for day in days.dictionary.cast(pa.date32()).to_pylist()
    ]
    return pa.array(names, pa.string(), from_pandas=False).take(days.indices)


def shares(tally: Tally, classes: Sequence[str], sampled: Sample | None, by: str | None) -> list[Share]:
    """One row for each group that has posts, in order of name. `classes` are the model's."""
    names = sorted({name for (name, _, _), posts in tally.items() if posts}, key=lambda name: (name == UNKNOWN, name))
    place = {name: index for index, name in enumerate(names)}
    parts = sorted({0, *(part for _, _, part in tally)})
    counts = np.zeros((len(parts), len(names), len(CLASSES)))
    for (name, sentiment, part), posts in (+tally).items():
        counts[parts.index(part), place[name], sentiment] = posts
    posts = counts.sum(axis=(0, 2))
    predicted = counts.sum(axis=0) / posts[:, None]
    if sampled is None or not names:
        plain = [_by_class(row[_sentiments(classes)], classes) for row in predicted]
        return [
            Share(name, int(posts[g]), 0, "uncorrected", plain[g], None, None, plain[g]) for name, g in place.items()
        ]

    group = np.array([place[name] for name in group_names(sampled.posts, by).to_pylist()])
    where = np.array(
        [parts.index(part_of(month, sampled)) for month in group_names(sampled.posts, "month").to_pylist()]
    )
    unsampled, sample = _strata(counts, sampled, where, group)
    # People may find neutral posts that a two-class model cannot.
    classes = [name for sentiment, name in enumerate(CLASSES) if name in classes or sample[..., sentiment].any()]
    found = correct(unsampled, sample[..., _sentiments(classes)])
    return [
        Share(
            name,
            int(posts[g]),
            int(sample[:, g].sum()),
            "thin" if found.thin[g] else "corrected",
            share=_by_class(found.share[g], classes),
            low=_by_class(found.low[g], classes),
            high=_by_class(found.high[g], classes),
            predicted=_by_class(predicted[g, _sentiments(classes)], classes),
        )
        for name, g in place.items()
    ]


def _strata(counts: Array, sampled: Sample, part: Array, group: Array) -> tuple[Array, Array]:
    """The arguments of `correct`, from `counts[part, group, predicted]` and each sampled post's part and group."""
    truth, written, guessed = (sampled.sentiments(name) for name in ("sentiment", "written", "guessed"))
    guessed, judged = np.where(guessed == NONE, written, guessed), truth != NONE
    unsampled = counts.copy()
    np.subtract.at(unsampled, (part, group, written), 1)
    if not sampled.stratified:
        unsampled, guessed = unsampled.sum(axis=2, keepdims=True) * (np.arange(len(CLASSES)) == 0), 0 * guessed
    sample = np.zeros((*counts.shape, len(CLASSES)))
    np.add.at(sample, (part[judged], group[judged], guessed[judged], truth[judged]), 1)
    # Posts like those that were left out of the sample leave the population too.
    staying = (sample.sum(axis=(0, 1, 3)) + 1) / (np.bincount(guessed, minlength=len(CLASSES)) + 1)
    return unsampled.clip(0) * staying, sample


def _sentiments(classes: Sequence[str]) -> list[int]:
    return [CLASSES.index(name) for name in classes]


def _by_class(values: Array, classes: Sequence[str]) -> dict[str, float]:
    return dict(zip(classes, values.round(6).tolist(), strict=True))
