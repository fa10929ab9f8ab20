"""The stream experiments of Iosifidis and Ntoutsi: which streams they follow, and all that is measured."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from sentimill.pipeline.section import Section
from sentimill.pipeline.seeds.classes import CLASSES
from sentimill.pipeline.settings import Method
from sentimill.pipeline.store import Array
from sentimill.pipeline.stream.course import Followed
from sentimill.pipeline.stream.settings import Evaluation, History
from sentimill.pipeline.studies.trace import Trace, accuracy


@dataclass(frozen=True)
class Variant:
    history: History
    method: Method
    evaluation: Evaluation


class StreamPlan(Section, frozen=True):
    months: Annotated[
        Annotated[int, Meta(ge=2)] | None, Meta(description="Use the densest run of so many months; `null` is all.")
    ] = None
    histories: Annotated[tuple[History, ...], Meta(min_length=1, description="The histories to compare.")] = (3,)
    methods: Annotated[tuple[Method, ...], Meta(min_length=1, description="The methods.")] = ("self-learning",)
    evaluations: Annotated[
        tuple[Evaluation, ...], Meta(min_length=1, description="The first is the one that the claims use.")
    ] = ("prequential",)
    folds: Annotated[int, Meta(ge=2, le=100, description="For the batch model that streams are set against.")] = 10
    beside: Annotated[str | None, Meta(description="A config to follow with each history, for comparison.")] = None

    def variants(self) -> list[Variant]:
        return list(dict.fromkeys(Variant(*one) for one in product(self.histories, self.methods, self.evaluations)))

    @property
    def window(self) -> History | None:
        """The first history that is a sliding window."""
        return next((history for history in self.histories if isinstance(history, int) and history > 1), None)


def densest(sizes: Mapping[int, int], length: int | None) -> tuple[int, int]:
    """The first and last of the `length` calendar months in a row that hold the most posts.

    >>> densest({1: 5, 2: 1, 6: 4, 7: 4}, 2)
    (6, 7)
    """
    if length is None:
        return min(sizes), max(sizes)
    first = max(sizes, key=lambda start: sum(posts for month, posts in sizes.items() if 0 <= month - start < length))
    return first, min(first + length - 1, max(sizes))


def history_name(history: History) -> str:
    return {"none": "no history", "all": "all history"}.get(str(history), f"a {history}-month window")


@dataclass(frozen=True)
class Streams:
    plan: StreamPlan
    against: Literal["seeds", "given labels"]
    months: list[int]  # those that have posts
    followed: Mapping[Variant, Followed]
    beside: Mapping[History, Followed]
    batch: Mapping[Method, Trace]  # over the same months

    def confusion(self, followed: Followed) -> Array:
        """[month, true, predicted], from the second month on; zeros where there was no model to test."""
        found, models = np.zeros((len(self.months) - 1, len(CLASSES), len(CLASSES)), int), followed.models_tested()
        for index, month in enumerate(self.months[1:]):
            if month in models:
                test = followed.tests[models[month], month]
                found[index] = test.seeds if self.against == "seeds" else test.given
        return found

    def accuracy(self, history: History, method: Method | None = None, evaluation: Evaluation | None = None) -> Array:
        """[month]. By default it is the mean of the plan's methods, under its first evaluation."""
        methods = [method] if method else self.plan.methods
        variants = (Variant(history, one, evaluation or self.plan.evaluations[0]) for one in methods)
        return np.mean([accuracy(self.confusion(self.followed[variant])) for variant in variants], axis=0)

    def predicted(self, followed: Followed) -> Array:
        """[month, sentiment]: the predictions for each month's unlabelled posts."""
        lenders, none = followed.lenders, np.zeros(len(CLASSES), int)
        return np.array([followed.tests[lenders[m], m].predicted if m in lenders else none for m in self.months])
