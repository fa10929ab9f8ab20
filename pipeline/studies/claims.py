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

from sentimill.pipeline.report.tables import TEXT, Table

Ruling = Literal["holds", "does not hold", "cannot tell"]
HOLDS: Ruling = "holds"
FAILS: Ruling = "does not hold"
UNSURE: Ruling = "cannot tell"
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
        if low < self.mean - self.margin and self.mean + self.margin < high:
            return HOLDS
        outside = self.mean + self.margin < low or high < self.mean - self.margin
        return FAILS if outside else UNSURE

    def above(self, bound: float = 0.0) -> Ruling:
        return self.within(bound, math.inf)

    def below(self, bound: float = 0.0) -> Ruling:
        return self.within(-math.inf, bound)

    def points(self) -> str:
        """A difference of two fractions, in percentage points."""
        if math.isnan(self.mean):
            return "no figure"
        return f"{100 * self.mean:+.1f}" + (f" ± {100 * self.margin:.1f}" if math.isfinite(self.margin) else " (once)")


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
