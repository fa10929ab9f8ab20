"""Verdicts on a paper's claims. Each rests on a figure measured once for each fold, month or draw, and on its spread.

>>> gain = Spread.of([0.021, 0.017, 0.024, 0.018])
>>> gain.points(), gain.above(0), gain.within(0.03, 0.05), gain.above(0.02)
('+2.0 ± 0.5', 'holds', 'does not hold', 'cannot tell')
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from sentimill.pipeline.report.page import Text
from sentimill.pipeline.report.tables import TEXT, Table
from sentimill.pipeline.store import Array

Ruling = Literal["holds", "does not hold", "cannot tell"]
Finding = tuple[Ruling, str]  # and its evidence
HOLDS: Ruling = "holds"
FAILS: Ruling = "does not hold"
UNSURE: Ruling = "cannot tell"
NEGLIGIBLE = 0.0005  # a difference that prints as 0.0 points decides nothing, however steady it is
ONE_SIDED = 0.99
CLAIMS = "claims"  # the name of their table


@dataclass(frozen=True)
class Spread:
    """A mean, and half the width of its 95% interval."""

    mean: float
    margin: float

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """Student's interval. To compare two models, give their differences fold by fold. NaN is left out."""
        known = np.asarray(values, float).ravel()
        known = known[np.isfinite(known)]
        if len(known) < 2:
            return cls(float(known[0]) if len(known) else math.nan, math.inf)
        return cls(float(known.mean()), float(stdtrit(len(known) - 1, 0.975) * known.std(ddof=1) / len(known) ** 0.5))

    def within(self, low: float, high: float) -> Ruling:
        """It holds if the whole interval lies between the two, and does not if none of it does."""
        least, most = (self.mean + side * max(self.margin, NEGLIGIBLE) for side in (-1, 1))
        if low < least and most < high:
            return HOLDS
        return FAILS if most < low or high < least else UNSURE

    def above(self, bound: float = 0.0) -> Ruling:
        return self.within(bound, math.inf)

    def below(self, bound: float = 0.0) -> Ruling:
        return self.within(-math.inf, bound)

    def points(self) -> str:
        """A difference of two fractions, in percentage points."""
        if math.isnan(self.mean):
            return "no figure"
        return f"{100 * self.mean:+z.1f}" + (f" ± {100 * self.margin:.1f}" if math.isfinite(self.margin) else " (once)")


def all_of(*rulings: Ruling) -> Ruling:
    """For a claim of several parts."""
    return FAILS if FAILS in rulings else UNSURE if UNSURE in rulings or not rulings else HOLDS


@dataclass(frozen=True)
class Claim:
    number: int
    text: str
    ruling: Ruling
    evidence: str  # the figures behind the ruling, or why there are none


def claims_table(claims: Sequence[Claim], caption: str = "") -> Table:
    columns = dict.fromkeys(("No.", "Claim", "Verdict", "Evidence"), TEXT)
    rows = [[str(claim.number), claim.text, claim.ruling, claim.evidence] for claim in claims]
    return Table(CLAIMS, "The paper's claims on this corpus", columns, rows, caption=caption)


def collapse(confusion: Array) -> list[Text]:
    """A warning if the studied models hardly tell the classes apart."""
    predicted = confusion.reshape(-1, confusion.shape[-1]).sum(axis=0)
    if predicted.max() <= ONE_SIDED * predicted.sum():
        return []
    warning = (
        f"The studied recipe has collapsed: {predicted.max() / predicted.sum():.1%} of its answers are one class, so "
        "its accuracy is that class's share and most differences vanish. Add-one smoothing over millions of buckets "
        "does this when one class has few seeds. To study a recipe that learns here, set learning.smoothing=corpus "
        "and learning.priors=equal."
    )
    return [Text(warning, "warning")]
