"""Score a finished run against people's labels, beside the baselines."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from distributed import Client

from sentimill.cluster.connect import connect
from sentimill.flows import tasks
from sentimill.flows.folder import GIVEN
from sentimill.flows.job import Inputs, Location
from sentimill.flows.progress import stage
from sentimill.flows.reading import read_all
from sentimill.flows.run import Run, load
from sentimill.flows.settings import Config, load_settings
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.hashing import find
from sentimill.pipeline.model import Labeller, Model
from sentimill.pipeline.read.posts import Wanted
from sentimill.pipeline.report.model_blocks import confusion_table, score_table
from sentimill.pipeline.report.record import Score
from sentimill.pipeline.report.scores import confusion, majority, margin, score
from sentimill.pipeline.seeds.classes import CLASSES, NEGATIVE, NEUTRAL, NONE, POSITIVE
from sentimill.pipeline.seeds.spelling import count_values, decide
from sentimill.pipeline.store import Array, arrow
from sentimill.pipeline.text.scan import scanner
from sentimill.pipeline.words import KEPT, Words, scan_posts

SEEDS_ONLY = "model/seeds-only.arrow"
_BASELINES = {"seeds_only": "Seeds only (round 0)", "vader": "VADER", "majority": "Majority class"}
_VADER_NEUTRAL = 0.05  # Its authors' cut-off.
_VADER_CHARACTERS = 20_000  # Its time grows with the square of a text's length.
_VADER_TASK = 20_000  # Texts. For fewer, a cluster takes longer to start than it saves.
log = logging.getLogger("sentimill")


class Evaluation(Score, frozen=True):
    """The run's own scores, and what they were measured on."""

    margin: float  # of the balanced accuracy, at 95%
    classes: list[str]
    posts: int
    skipped: int  # among `posts`: they got no prediction, and count as guesses
    left_out: dict[str, int]  # rows that are not among `posts`, by reason
    mapping: str  # how the labels were read
    baselines: dict[str, Score]
    seen: int  # among `posts`: their words are those of a label that the run was given
    unseen: Score | None  # the scores without those, if there are both kinds

    def __str__(self) -> str:
        scores = [("This run", self), ("This run, on unseen texts", self.unseen)]
        baselines = [(_BASELINES[name], baseline) for name, baseline in self.baselines.items()]
        notes = [f"{self.posts:,} posts. Balanced accuracy is {self.balanced_accuracy:.1%} ± {100 * self.margin:.1f}."]
        notes += [f"Labels: {self.mapping}."]
        notes += [f"Left out, as {reason}: {count:,}." for reason, count in self.left_out.items()]
        notes += [f"Skipped, and counted as guesses: {self.skipped:,}."] * bool(self.skipped)
        notes += [f"Among the run's given labels: {self.seen:,}."] * bool(self.seen)
        tables = score_table("", "", [*scores, *baselines]), confusion_table("", "", self, self.classes)
        return "\n\n".join(["\n".join(notes), *(table.plain() for table in tables)])


def evaluate(
    run: Run | Location,
    labelled: Inputs,
    *,
    label_column: str | None = None,
    config: Config | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    client: Client | None = None,
) -> Evaluation:
    """`labelled` has text and labels. The settings say how to read it; the model is the run's.

    The scores cover the classes that both have: a two-class run is not marked on neutral posts, and a three-class run
    must take a side where the labels do. Only VADER is slow enough to go to a cluster.
    """
    run, chosen = load(run), load_settings(config, settings)
    model = run.model
    table = read_all(labelled, chosen.read, Wanted(label=label_column or "auto")).table
    spelling = decide(count_values(table["label"]), chosen.seeds.label_map)
    truth = spelling.apply(table["label"])
    three = NEUTRAL in model.card.classes and NEUTRAL in truth
    sentiments = [NEGATIVE, NEUTRAL, POSITIVE] if three else [NEGATIVE, POSITIVE]
    left_out = {
        "unlabelled": int((truth == NONE).sum()) - spelling.left_out,
        "no sentiment": spelling.left_out,
        "neutral, which this run cannot predict": 0 if three else int((truth == NEUTRAL).sum()),
    }
    scored = np.isin(truth, sentiments)
    if not scored.any():
        found = spelling.describe() or "none"
        raise InputError(f"No row has a label that this run predicts (labels: {found}). Give a file with such labels.")
    table, truth = table.filter(arrow(scored)), np.searchsorted(sentiments, truth[scored])

    words, _ = scan_posts(table, scanner(model.card.text), model.card.posts)
    predicted = _predict(model, words, table["text"], sentiments)
    own, others = _score(truth, predicted, len(sentiments)), {}
    if SEEDS_ONLY in run.manifest.files and isinstance(model, Model):
        others["seeds_only"] = _predict(Model.load(f"{run.url}/model", "seeds-only"), words, table["text"], sentiments)
    if len(table) <= _VADER_TASK and (client, workers, scheduler) == (None, None, None):
        others["vader"] = _vader(three, table["text"].to_pylist())
    else:
        with connect(client, workers, scheduler, settings=chosen.cluster) as client, stage(client, "VADER") as progress:
            pieces = [table["text"].slice(row, _VADER_TASK).to_pylist() for row in range(0, len(table), _VADER_TASK)]
            others["vader"] = np.concatenate(tasks.each(client, progress, "vader", partial(_vader, three), pieces))
    baselines = {name: _score(truth, guesses, len(sentiments)) for name, guesses in others.items()}
    seen = _seen(run, words)
    return Evaluation(
        *(own.accuracy, own.balanced_accuracy, own.macro_f1, own.confusion),
        margin=margin(own.confusion),
        classes=[CLASSES[sentiment] for sentiment in sentiments],
        posts=len(truth),
        skipped=int((predicted == NONE).sum()),
        left_out={reason: count for reason, count in left_out.items() if count},
        mapping=spelling.describe(),
        baselines=baselines | {"majority": majority(own.confusion)},
        seen=int(seen.sum()),
        unseen=_score(truth[~seen], predicted[~seen], len(sentiments)) if 0 < seen.mean() < 1 else None,
    )


def _predict(model: Labeller, words: Words, texts: pa.ChunkedArray, sentiments: Sequence[int]) -> Array:
    """The place in `sentiments` of the likeliest of them, or NONE for a skipped post."""
    judgement = model.judge(words, texts)
    columns = [model.card.classes.index(sentiment) for sentiment in sentiments]
    return np.where(judgement.skipped == KEPT, judgement.probabilities[:, columns].argmax(axis=1), NONE)


def _vader(three: bool, texts: Sequence[str | None]) -> Array:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    scores = SentimentIntensityAnalyzer().polarity_scores
    compound = np.array([scores((text or "")[:_VADER_CHARACTERS])["compound"] for text in texts])
    if three:
        return (compound > -_VADER_NEUTRAL).astype(int) + (compound >= _VADER_NEUTRAL)
    return np.where(compound == 0, NONE, compound > 0)


def _score(truth: Array, predicted: Array, classes: int) -> Score:
    """A class's posts without a prediction are dealt out evenly, as guessing would on average."""
    rows, guesses = np.divmod(np.arange(classes * classes), classes)
    missing = np.bincount(truth[predicted == NONE], minlength=classes)[rows]
    dealt = (missing + classes - 1 - guesses) // classes
    return score(confusion(truth, predicted, classes) + dealt.reshape(classes, classes))


def _seen(run: Run, words: Words) -> Array:
    if GIVEN not in run.manifest.files:
        return np.zeros(len(words), bool)
    seen = (find(store.read_arrays(f"{run.url}/{GIVEN}")["draws"], words.draw) >= 0) & (np.diff(words.word_starts) > 0)
    if seen.any():
        log.warning(
            "%s of these %s texts were among the run's given labels, so its scores on them are too high. %s",
            f"{seen.sum():,}",
            f"{len(seen):,}",
            "Its report has cross-fitted scores." if seen.all() else "Use the scores on unseen texts.",
        )
    return seen
