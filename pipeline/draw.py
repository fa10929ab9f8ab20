"""A random draw of posts, and the mark by which its rows prove later that they are one.

The mark is plain words, which no spreadsheet turns into a number or date:
`random 17 of 981234 posts 2007-03..2022-12 seed 0`. Rows are numbered in the order of their draw, so any first part of
a sample is a random sample too, and rows that somebody picked show as holes in the numbering.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sentimill.pipeline.shares import ENOUGH
from sentimill.pipeline.store import Array

_MARK = re.compile(r"random (\d{1,15}) of (\d{1,15}) posts (\S+)\.\.(\S+) seed (\d{1,20})")
_FILLED = 0.9  # Of the rows up to the last one that counts, this share must have come back labelled.
_GROWTH = 1.02  # Given labels change the vocabulary, and with it which posts are skipped, by about this much at most.


@dataclass(frozen=True, order=True)
class Frame:
    """The posts that a draw chose from."""

    posts: int
    first: str  # Month. Posts without a time belong to every frame.
    last: str

    @classmethod
    def of(cls, months: Mapping[str, int]) -> Self:
        dated = [month for month in months if month != "unknown"] or ["unknown"]
        return cls(sum(months.values()), min(dated), max(dated))

    def covers(self, month: str) -> bool:
        return month == "unknown" or self.first <= month <= self.last

    def like(self, other: Self) -> bool:
        """Whether their draws are as one, since they chose from the same posts or nearly."""
        same_months = (self.first, self.last) == (other.first, other.last)
        return same_months and other.posts <= self.posts <= _GROWTH * other.posts

    def draw(self, size: int, seed: int) -> Array:
        """Distinct places among the posts, in the order drawn. A larger draw begins with the smaller one."""
        rng, places = np.random.default_rng(seed), np.empty(0, np.int64)
        while len(places) < min(size, self.posts):
            places = np.append(places, (rng.random(max(len(places), 1024) * 4) * self.posts).astype(np.int64))
            places = places[np.sort(np.unique(places, return_index=True)[1])]
        return places[:size]

    def mark(self, number: int, seed: int) -> str:
        return f"random {number} of {self.posts} posts {self.first}..{self.last} seed {seed}"


@dataclass(frozen=True)
class Standing:
    """Which labelled rows are a random sample, and of what; and why a draw is none."""

    rows: Sequence[int] = ()
    frames: Sequence[Frame] = ()
    problem: str = ""


def verify(marks: Sequence[str | None], months: Mapping[str, int]) -> Standing:
    """Judge the marks of labelled rows that were found among the posts, whose counts by month are given."""
    draws: defaultdict[tuple[Frame, str], dict[int, int]] = defaultdict(dict)
    cleaned = [" ".join((mark or "").split()) for mark in marks]
    copies = Counter(cleaned)
    for row, mark in enumerate(cleaned):
        if copies[mark] == 1 and (found := _MARK.fullmatch(mark)):
            draws[Frame(int(found[2]), found[3], found[4]), found[5]][int(found[1])] = row

    standing: list[int] = []
    frames: list[Frame] = []
    problem = ""
    for frame in sorted({frame for frame, _ in draws}, reverse=True):
        own = [draws.pop(draw) for draw in list(draws) if frame.like(draw[0])]
        if not own:
            continue
        rows = [row for numbered in own for row in _unbroken(numbered)]
        posts = sum(count for month, count in months.items() if frame.covers(month))
        if posts > _GROWTH * frame.posts:
            problem = f"the sample was drawn from {frame.posts:,} posts, but its months now hold {posts:,}"
        elif len(rows) >= ENOUGH:
            standing += rows
            frames.append(frame)
        elif sum(map(len, own)) < ENOUGH:
            problem = f"only {sum(map(len, own))} sampled posts came back labelled, and it takes {ENOUGH}"
        else:
            problem = (
                "over a tenth of the sample's rows are unlabelled or not among these posts, so the rest may not be "
                "random (label from the top down, and write `unsure` rather than pass a post over)"
            )
    return Standing(standing, frames, problem)


def _unbroken(rows: Mapping[int, int]) -> list[int]:
    """The rows of the longest first part of a draw that has few holes."""
    numbers = sorted(rows)
    count = max((index for index, number in enumerate(numbers, 1) if index >= _FILLED * number), default=0)
    return [rows[number] for number in numbers[:count]]
