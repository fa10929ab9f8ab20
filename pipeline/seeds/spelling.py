"""How a file spells its labels, decided from the whole set of its values.

>>> decide({"0": 40, "4.0": 55, "irrelevant": 5}).describe()
"'0' = negative (40), '4.0' = positive (55), 'irrelevant' left out (5)"
"""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.pipeline.errors import InputError
from sentimill.pipeline.seeds.classes import CLASSES, NEGATIVE, NEUTRAL, NONE, POSITIVE
from sentimill.pipeline.store import Array

MAP_SETTING = "seeds.label_map"

_WORDS = {
    **dict.fromkeys(("negative", "neg", "very negative", "extremely negative"), NEGATIVE),
    **dict.fromkeys(("neutral", "neu", "neut", "objective", "objective-or-neutral"), NEUTRAL),
    **dict.fromkeys(("positive", "pos", "very positive", "extremely positive"), POSITIVE),
    **dict.fromkeys(("irrelevant", "unsure", "unclear", "skip", "?", "-", "n/a", "#n/a", "na", "nan", "null"), NONE),
}
_CODES = (
    {"0": NEGATIVE, "1": POSITIVE},
    {"0": NEGATIVE, "4": POSITIVE},
    {"-1": NEGATIVE, "1": POSITIVE},
    {"0": NEGATIVE, "2": NEUTRAL, "4": POSITIVE},
    {"0": NEGATIVE, "1": NEUTRAL, "2": POSITIVE},
    {"-1": NEGATIVE, "0": NEUTRAL, "1": POSITIVE},
)
# In common use, but never assumed: these only make a set such as 1/2 or 2/4 ambiguous.
_RIVALS = ({"1": NEGATIVE, "2": POSITIVE}, {"1": NEGATIVE, "2": NEGATIVE, "3": NEUTRAL, "4": POSITIVE, "5": POSITIVE})
_LISTED = 12


@dataclass(frozen=True)
class Spelling:
    sentiments: Mapping[str, int]  # By value as spelled; NONE where the value is left out.
    counts: Mapping[str, int]

    @property
    def left_out(self) -> int:
        """Rows whose label, such as `irrelevant`, is no sentiment. Blank rows are not among them."""
        return sum(self.counts[value] for value, sentiment in self.sentiments.items() if sentiment == NONE)

    def apply(self, labels: pa.Array | pa.ChunkedArray) -> Array:
        """Each row's sentiment, as int8."""
        return np.array([*self.sentiments.values(), NONE], np.int8)[self._places(labels)]

    def knows(self, labels: pa.Array | pa.ChunkedArray) -> Array:
        """Whether each row is filled in, even with a value that is left out."""
        return self._places(labels) >= 0

    def _places(self, labels: pa.Array | pa.ChunkedArray) -> Array:
        return np.asarray(pc.index_in(labels, pa.array(list(self.sentiments), labels.type)).fill_null(-1))

    def describe(self) -> str:
        ordered = sorted(self.sentiments.items(), key=lambda item: (item[1] == NONE, item[1], item[0]))
        return ", ".join(
            f"{value!r} {'left out' if sentiment == NONE else '= ' + CLASSES[sentiment]} ({self.counts[value]:,})"
            for value, sentiment in ordered
        )


def count_values(labels: pa.Array | pa.ChunkedArray) -> Counter[str]:
    """How often each value occurs in a column of strings. The counts of several splits add up with `+`."""
    return Counter({row["values"]: row["counts"] for row in pc.value_counts(labels.drop_null()).to_pylist()})


def decide(counts: Mapping[str, int], custom: Mapping[str, str | None] | None = None) -> Spelling:
    """The one reading that fits all values. `custom` maps a value to a class, or to None to leave it out."""
    counts = {value: count for value, count in counts.items() if _plain(value)}
    known = _WORDS | {_plain(str(value)): _sentiment(value, name) for value, name in (custom or {}).items()}
    values = {_plain(value) for value in counts}
    if unknown := values - known.keys():
        mapped = {value: known[value] for value in values - unknown - _WORDS.keys() if known[value] != NONE}
        readings = _readings(unknown, mapped) or _readings(unknown, {})
        if len(readings) > 1:
            raise InputError(_ambiguous(readings))
        if not readings or not any(readings[0].items() <= code.items() for code in _CODES):
            raise InputError(_unknown({value: n for value, n in counts.items() if _plain(value) in unknown}))
        known |= readings[0]
    return Spelling({value: known[_plain(value)] for value in counts}, counts)


def _plain(value: str) -> str:
    """Without the case, spaces, quotes, full stops and decimals that people and spreadsheets add."""
    value = (
        " ".join(unicodedata.normalize("NFKC", value).split())
        .strip("'\"")
        .removesuffix(".")
        .casefold()
        .replace("−", "-")
    )
    with suppress(ValueError):
        if (number := float(value.replace(",", "."))).is_integer():
            return str(int(number))
    return value


def _sentiment(value: object, name: str | None) -> int:
    if name is None:
        return NONE
    if name not in CLASSES:
        raise InputError(f"{MAP_SETTING} maps {value!r} to {name!r}. Use negative, neutral, positive or null.")
    return CLASSES.index(name)


def _readings(values: set[str], mapped: Mapping[str, int]) -> list[dict[str, int]]:
    """The distinct ways to read `values` that agree with what is `mapped` already. A complete code settles it."""
    fitting = [code for code in (*_CODES, *_RIVALS) if values <= code.keys() and mapped.items() <= code.items()]
    complete = [code for code in fitting if code in _CODES and len(code) == len(values) + len(mapped)]
    readings = {tuple((value, code[value]) for value in sorted(values)) for code in complete or fitting}
    return [dict(reading) for reading in sorted(readings)]


def _ambiguous(readings: list[dict[str, int]]) -> str:
    maps = ["{" + ", ".join(f"{value}: {CLASSES[code[value]]}" for value in code) + "}" for code in readings]
    return (
        f"The labels can be read in more than one way: {' or '.join(maps)}. "
        f"Say which is meant, as in --set '{MAP_SETTING}={maps[0]}'."
    )


def _unknown(counts: Mapping[str, int]) -> str:
    common = Counter(counts).most_common(_LISTED)
    listed = ", ".join(f"{value[:40]!r} ({count:,})" for value, count in common)
    more = f" and {len(counts) - _LISTED:,} more" if len(counts) > _LISTED else ""
    return (
        f"These label values fit no known spelling: {listed}{more}. Use negative/neutral/positive, 0/1, 0/4, 0/2/4, "
        f"0/1/2 or -1/0/1, or say what each means, as in --set '{MAP_SETTING}={{good: positive, spam: null}}' "
        "(null leaves a value out)."
    )
