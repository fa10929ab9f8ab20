"""The words and markers behind a prediction, found by leaving each out in turn.

That asks nothing of the model but predictions, so a word's weight includes its bigrams, its lexicon score and any
negation that it causes.
"""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
from msgspec import Struct

from sentimill.flows.job import Location
from sentimill.flows.run import Run, load
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.report.tables import TEXT, Cell, Table, printable
from sentimill.pipeline.text.scan import Scanned, Scanner, scanner
from sentimill.pipeline.words import KEPT, REASONS, scan_texts

MOST_WORDS = 3000
_SHOWN = 25
_SLIGHT = 0.005
_UNKNOWN = "qzxjvqk"


class Cause(Struct, frozen=True):
    text: str
    kind: Literal["word", "marker", "markers"]
    toward: str  # the prediction, or the runner-up
    weight: float  # how far the log-odds between those two move when it is left out


class Explanation(Struct, frozen=True):
    prediction: str | None
    skipped: str | None
    probabilities: dict[str, float]
    words: list[str]  # after cleaning
    causes: list[Cause]  # the strongest first

    def __str__(self) -> str:
        cleaned = printable(f"Cleaned: {' '.join(self.words) or '(no words)'}")
        if self.prediction is None:
            return f"No prediction: skipped as {self.skipped}.\n{cleaned}"
        odds = ", ".join(f"{name} {probability:.3f}" for name, probability in self.probabilities.items())
        # The text comes last, since the width of an emoji would shift the columns after it.
        columns = {"Log-odds": ".2f", "Toward": TEXT, "Kind": TEXT, "Text": TEXT}
        rows: list[list[Cell]] = [[c.weight, c.toward, c.kind, c.text] for c in self.causes[:_SHOWN]]
        return f"{self.prediction} ({odds})\n{cleaned}\n\n{Table('', '', columns, rows).plain()}"


def explain(run: Run | Location, text: str) -> Explanation:
    model = load(run).model
    reader = scanner(model.card.text)
    text = text.encode(errors="replace").decode()  # A shell can pass bytes that are no text.
    if len(text.split(maxsplit=MOST_WORDS)) > MOST_WORDS:
        raise InputError(f"The text has over {MOST_WORDS:,} words. Explain it in shorter pieces.")
    pieces, markers = _pieces(text, reader)
    removals = [{piece} for piece in dict.fromkeys(pieces) if piece.strip()]
    if len(markers) > 1:  # One marker can stand in for another, so that neither seems to matter.
        removals.append(markers)
    without = [
        "".join(_blank(piece, markers) if piece in removed else piece for piece in pieces) for removed in removals
    ]
    judgement = model.judge(*scan_texts([text, *without], reader, model.card.posts))

    whole = _scan(reader, [text])
    words = [whole.names.get(word, "?") for word in whole.words.tolist()]
    if judgement.skipped[0] != KEPT:
        return Explanation(None, REASONS[judgement.skipped[0]], {}, words, [])
    classes, logs = model.card.class_names, np.log(np.maximum(judgement.probabilities, np.finfo(float).tiny))
    first, second = np.argsort(-logs[0], kind="stable")[:2]
    lead = logs[:, first] - logs[:, second]
    causes = [
        Cause(
            " ".join(sorted(removed)),
            "markers" if len(removed) > 1 else "marker" if removed <= markers else "word",
            classes[first if loss > 0 else second],
            abs(loss),
        )
        for removed, loss in zip(removals, (lead[0] - lead[1:]).tolist(), strict=True)
        if abs(loss) >= _SLIGHT
    ]
    probabilities = dict(zip(classes, judgement.probabilities[0].tolist(), strict=True))
    return Explanation(classes[first], None, probabilities, words, sorted(causes, key=lambda cause: -cause.weight))


def _pieces(text: str, reader: Scanner) -> tuple[list[str], set[str]]:
    """The text cut at spaces, around markers and before closing punctuation, and which pieces are markers."""
    tokens = re.split(r"(\s+)", text)
    scanned, pieces, markers = _scan(reader, tokens), [], set()
    for token, start, stop in zip(tokens, scanned.marker_starts, scanned.marker_starts[1:], strict=False):
        names = {reader.marker_names[marker] for marker in scanned.markers[start:stop]}
        spelled = sorted((name for name in names if name in token), key=len, reverse=True)
        pieces += re.split(f"({'|'.join(map(re.escape, spelled))})", token) if spelled else [token]
        markers |= set(spelled or [token] * len(names))
    cuts = ([piece] if piece in markers else re.split(r"(?<=\w)(?=[!?.,;:]+$)", piece) for piece in pieces)
    return [part for cut in cuts for part in cut], markers


def _blank(piece: str, markers: set[str]) -> str:
    """A word gives way to one that no model knows, so that a negation still reaches the same words."""
    return _UNKNOWN if piece not in markers and re.fullmatch(r"#?[^\W\d][\w'’]*", piece) else " "


def _scan(reader: Scanner, texts: Sequence[str]) -> Scanned:
    return reader.scan(pa.array(texts, pa.string(), from_pandas=False))
