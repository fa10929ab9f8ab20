"""The rows of labels/: each post's prediction, its label if it has one, and where that came from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentimill.pipeline import store
from sentimill.pipeline.learn.bayes import likeliest
from sentimill.pipeline.learn.lanes import ECHO, POOL
from sentimill.pipeline.learn.rounds import Joined
from sentimill.pipeline.machine import pick
from sentimill.pipeline.model import Card, Judgement
from sentimill.pipeline.seeds.classes import CLASSES, NONE
from sentimill.pipeline.seeds.roles import FROM_GIVEN, FROM_MODEL, SOURCES, Roles
from sentimill.pipeline.store import Array, arrow
from sentimill.pipeline.words import KEPT, REASONS

KEPT_PREFIX = "input_"
OUR_COLUMNS = frozenset(
    {"id", "created_at", "month", "prediction", "label", "source", "round", "skipped", "repeat"}
    | {f"p_{name}" for name in CLASSES}
    | {f"vote_{view}" for view in ("unigram", "bigram", "special")}
)

# Posts by (month, what, which): (542, "seeds", "positive"), (542, "skipped", "language"), (542, "rows", "").
Tally = Counter[tuple[int, str, str]]


@dataclass(frozen=True)
class Labels:
    """Sentiments and indices, with -1 for none."""

    prediction: Array
    label: Array
    source: Array
    round: Array


@dataclass(frozen=True)
class Prediction:
    """One post's columns of labels/. `p_neutral` is None with two classes."""

    prediction: str | None
    label: str | None
    skipped: str | None
    p_negative: float | None = None
    p_neutral: float | None = None
    p_positive: float | None = None


def predictions(card: Card, judgement: Judgement) -> list[Prediction]:
    labels, names = decide_labels(card, judgement, None, None), (*CLASSES, None)
    rows = zip(labels.prediction, labels.label, judgement.skipped, judgement.probabilities.tolist(), strict=True)
    columns = [f"p_{name}" for name in card.class_names]
    return [
        Prediction(
            names[best], names[label], REASONS[skipped], **dict(zip(columns, [] if skipped else row, strict=False))
        )
        for best, label, skipped, row in rows
    ]


def decide_labels(card: Card, judgement: Judgement, roles: Roles | None, joined: Joined | None) -> Labels:
    """Given labels and markers' seeds stand. Any other post gets its prediction if that reaches the threshold.

    But a pool post that could join for good has the label that it joined with, or none.
    """
    none, judged = np.int8(NONE), judgement.skipped == KEPT
    best, confidence = likeliest(judgement.probabilities)
    prediction = pick(judged, np.array(card.classes, np.int8).take(best), none)
    label = pick(confidence >= card.learning.threshold, prediction, none)
    number = np.full(len(label), min(card.round + 1, card.learning.rounds), np.int8)
    if roles and joined:
        pool = (roles.role == POOL) | (roles.role == ECHO)
        in_time = (joined.round > 0) & (joined.round <= card.round)
        label = pick(pool, pick(in_time, np.array(card.learnt_classes, np.int8)[joined.label], none), label)
        number = pick(pool, joined.round, number)
    source = pick(label >= 0, np.int8(FROM_MODEL), none)
    if roles:
        stands = roles.source >= 0
        label, source = pick(stands, roles.sentiment, label), pick(stands, roles.source, source)
        number = pick(stands, np.int8(0), number)
    return Labels(prediction, label, source, pick(label >= 0, number, none))


def label_table(
    card: Card, rows: pa.Table, keep: Sequence[str], judgement: Judgement, labels: Labels, repeats: Array
) -> pa.Table:
    """`rows` has id, created_at and the kept columns."""
    judged = judgement.skipped == KEPT
    columns = {"id": rows["id"], "created_at": rows["created_at"], "prediction": _named(labels.prediction, CLASSES)}
    for name, column in zip(card.class_names, judgement.probabilities.T, strict=True):
        columns[f"p_{name}"] = arrow(column, judged)
    columns |= {
        "label": _named(labels.label, CLASSES),
        "source": _named(labels.source, SOURCES),
        "round": arrow(labels.round, labels.round >= 0),
        "skipped": _named(judgement.skipped - np.int8(1), REASONS[1:]),
        "repeat": arrow(repeats),
    }
    for view, votes in judgement.votes.items():
        columns[f"vote_{view}"] = _named(pick(judged, votes, np.int8(NONE)), CLASSES)
    return pa.table(columns | {written_name(name): rows[KEPT_PREFIX + name] for name in keep})


def written_name(kept: str) -> str:
    """A kept column has its own name, unless that is, or could be taken for, one of ours."""
    bare = kept.casefold()
    while bare.startswith(KEPT_PREFIX):
        bare = bare.removeprefix(KEPT_PREFIX)
    return KEPT_PREFIX + kept if bare in OUR_COLUMNS else kept


def write_table(url: str, table: pa.Table) -> None:
    coded = [field.name for field in table.schema if pa.types.is_dictionary(field.type)]
    # Probabilities and times hardly compress, and trying costs more than scoring them did.
    plain = [pa.types.is_floating(kind) or pa.types.is_timestamp(kind) for kind in table.schema.types]
    compression = {name: "none" if raw else "snappy" for name, raw in zip(table.column_names, plain, strict=True)}
    with store.create(url) as file:
        pq.write_table(
            table,
            file,
            use_dictionary=[*coded, "round"],
            compression=compression,
            write_statistics=["created_at"],
            store_schema=False,  # so that classes are read back as plain strings
        )


def tally(
    months: Sequence[int], starts: Array, skipped: Array, labels: Labels, roles: Roles | None, repeats: Array
) -> Tally:
    """`starts` has each month's first row, then the number of rows. Repeats count only as rows."""
    none = np.int8(NONE)
    once = pick(repeats, none, np.int8(0))  # or-ing with it turns a repeat's code into -1
    codes: dict[str, tuple[Array, Sequence[str | None]]] = {
        "rows": (repeats, ("once", "repeat")),
        "skipped": (skipped, REASONS),
        "labelled": (labels.source, SOURCES),
        "abstained": ((labels.prediction >= 0) & (labels.label < 0), (None, "")),
        "predictions": (labels.prediction | once, CLASSES),
        "labels": (labels.label | once, CLASSES),
    }
    if roles:
        codes["pool"] = (roles.role == POOL, (None, ""))
        for what, these in (("seeds", roles.source != FROM_GIVEN), ("given", roles.source == FROM_GIVEN)):
            codes[what] = (pick(these, roles.sentiment, none) | once, CLASSES)
    found: Tally = Counter()
    for what, (code, names) in codes.items():
        for index, name in enumerate(names):
            if name is not None:
                matches = code.view(np.int8) == index
                for month, start, stop in zip(months, starts, starts[1:], strict=False):
                    found[month, what, name] = int(np.count_nonzero(matches[start:stop]))
    return +found


def _named(codes: Array, names: tuple[str | None, ...]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(arrow(codes, codes >= 0), _dictionary(names), safe=False)


@cache
def _dictionary(names: tuple[str, ...]) -> pa.Array:
    ends = np.cumsum([0, *map(len, names)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(names), pa.py_buffer(ends), pa.py_buffer("".join(names).encode()))
