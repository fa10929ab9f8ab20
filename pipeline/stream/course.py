"""How a stream went: what each month's model learnt from, which model labelled which month, and the tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import msgspec
import numpy as np

from sentimill.pipeline.learn.rounds import Outcome
from sentimill.pipeline.model import Card
from sentimill.pipeline.months import UNKNOWN, month_name
from sentimill.pipeline.report.record import Score, StreamMonth, StreamRecord
from sentimill.pipeline.report.scores import score
from sentimill.pipeline.seeds.classes import CLASSES
from sentimill.pipeline.seeds.roles import Census
from sentimill.pipeline.store import Array
from sentimill.pipeline.stream.settings import StreamSettings
from sentimill.pipeline.stream.testing import Tested


class Taught(msgspec.Struct, frozen=True):
    """What a window held, and what was made of it. The method is None if nothing could be."""

    labels: list[int]  # seeds and given labels, by sentiment
    pool: int
    method: str | None = None
    round: int | None = None
    joined: int = 0  # the pool posts that the model learnt from

    @classmethod
    def of(cls, census: Census) -> Self:
        return cls((census.seeds + census.given).tolist(), int(census.pool))

    def by(self, card: Card, outcomes: Sequence[Outcome], lane: int) -> Self:
        rounds = outcomes[: card.round]
        joined = sum(int(outcome.joined[lane].sum()) for outcome in (rounds[-1:] if card.learning.relabel else rounds))
        return msgspec.structs.replace(self, method=card.method, round=card.round, joined=joined)


@dataclass(frozen=True)
class Followed:
    sizes: Mapping[int, int]  # posts by month, in order
    settings: StreamSettings
    taught: Mapping[int, Taught]
    lenders: Mapping[int, int]  # by month, the month whose model labels it
    tests: Mapping[tuple[int, int], Tested]  # by the model's month and the tested one

    @property
    def months(self) -> list[int]:
        return [month for month in self.sizes if month != UNKNOWN]

    def models_tested(self) -> dict[int, int]:
        """By month, the month whose model is tested on it."""
        return {month: self.lenders[before] for before, month in pairwise(self.months) if before in self.lenders}

    def record(self) -> StreamRecord:
        """Every calendar month has a row, with posts or not."""
        months, tested = self.months, self.models_tested()
        tests = {month: self.tests[model, month] for month, model in tested.items()}

        def row(month: int) -> StreamMonth:
            if month not in self.sizes:
                return StreamMonth(month_name(month), 0)
            taught, test = self.taught[month], tests.get(month)
            return StreamMonth(
                month=month_name(month),
                posts=self.sizes[month],
                first=month_name(self.settings.first_month(month, months[0])),
                trained=dict(zip(CLASSES, taught.labels, strict=True)),
                pool=taught.pool,
                model=month_name(self.lenders[month]) if month in self.lenders else None,
                method=taught.method,
                round=taught.round,
                tested=month_name(tested[month]) if test else None,
                on_seeds=_score([test.seeds]) if test else None,
                on_given=_score([test.given]) if test else None,
            )

        return StreamRecord(
            history=self.settings.history,
            evaluation=self.settings.evaluation,
            months=[row(month) for month in range(months[0], months[-1] + 1)],
            on_seeds=_score([test.seeds for test in tests.values()]),
            on_given=_score([test.given for test in tests.values()]),
            undated=self.sizes.get(UNKNOWN, 0),
        )


def _score(matrices: Sequence[Array]) -> Score | None:
    return score(np.sum(matrices, axis=0)) if np.any(matrices) else None
