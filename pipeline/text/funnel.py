"""How many posts, words and distinct words are left after each cleaning step."""

import math

import msgspec
import numpy as np

from sentimill.pipeline.machine import U64, part, trailing_zeros
from sentimill.pipeline.store import Array

STAGES = (
    "As read",
    "Slang",
    "Links and mentions",
    "Negation",
    "Punctuation and numbers",
    "Markers and non-ASCII",
    "Stop words",
    "Stemming",
)
_BITS = 12
REGISTERS = 1 << _BITS


class Funnel(msgspec.Struct, frozen=True):
    """Counts for each of STAGES. A post is left while it has a word. `Funnel()` is empty, and funnels add up."""

    posts: tuple[int, ...] = (0,) * len(STAGES)
    words: tuple[int, ...] = (0,) * len(STAGES)
    sketches: bytes = bytes(len(STAGES) * REGISTERS)  # a HyperLogLog for each stage

    def __add__(self, other: "Funnel") -> "Funnel":
        return Funnel(
            tuple(a + b for a, b in zip(self.posts, other.posts, strict=True)),
            tuple(a + b for a, b in zip(self.words, other.words, strict=True)),
            np.maximum(self._registers(), other._registers()).tobytes(),
        )

    @property
    def distinct(self) -> tuple[int, ...]:
        """Estimates, with a standard error of 1.6%."""
        return tuple(min(_estimate(sketch), words) for sketch, words in zip(self._registers(), self.words, strict=True))

    def _registers(self) -> Array:
        return np.frombuffer(self.sketches, np.uint8).reshape(len(STAGES), REGISTERS)


@part
def observe(sketch: Array, hashed: np.uint64, counts: bool) -> None:
    register = hashed >> U64(64 - _BITS)
    rank = trailing_zeros(hashed | U64(1 << (64 - _BITS))) + 1
    sketch[register] = max(sketch[register], rank * counts)


def _estimate(registers: Array) -> int:
    """Ertl's estimator, which needs no separate rule for small counts."""
    empty = float(np.mean(registers == 0))
    if empty == 1:
        return 0
    correction = empty + sum(empty ** (2**k) * 2 ** (k - 1) for k in range(1, 40))
    harmonic = float(np.sum(0.5 ** registers[registers > 0].astype(np.float64)))
    return round(REGISTERS**2 / (2 * math.log(2)) / (REGISTERS * correction + harmonic))
