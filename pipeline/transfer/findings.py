"""What a transfer run reports about itself, as data and as a chapter."""

import numpy as np
from msgspec import Struct

from sentimill.pipeline.report.charts import Scatter, Series
from sentimill.pipeline.report.page import Block, Chapter, Text
from sentimill.pipeline.report.record import Score
from sentimill.pipeline.report.scores import margin
from sentimill.pipeline.report.tables import COUNT, NUMBER, PERCENT, TEXT, Cell, Table
from sentimill.pipeline.store import Array

# Between what review sentences and whole reviews measure against tweets: see docs/replication-gupta18.md.
APART = 0.1
FEW_LABELS = 100


class Trial(Struct, frozen=True):
    """γA and γI as they stand in the final network's loss."""

    hidden: int
    gamma_a: float
    gamma_i: float
    loss: float | None = None  # balanced log loss on the development set


class Pretraining(Struct, frozen=True):
    posts: int
    overlap: float
    gain: float  # in cross-fitted balanced accuracy, over the same network from a random start
    gain_margin: float
    advice: str


class Findings(Struct, frozen=True):
    encoder: str
    labels: int
    pool: int  # unlabelled posts among which neighbours were found
    neighbours: int
    chosen: Trial
    trials: list[Trial]
    scores: dict[str, Score]  # cross-fitted; the first is of the model that labelled the posts
    pretraining: Pretraining | None
    taught: int  # posts from which the fast model was taught

    def method(self) -> str:
        start = f"pre-trained on {self.pretraining.posts:,} outside posts and " if self.pretraining else ""
        role = (
            f"That network labelled {self.taught:,} posts, to which the regression was then fitted anew."
            if self.taught
            else "That network made the predictions."
        )
        return (
            f"Posts were also embedded with {self.encoder}, and a network with {self.chosen.hidden} hidden units was "
            f"{start}trained on the given labels with the loss of Gupta et al. (2018), at γA = "
            f"{self.chosen.gamma_a:.2g} and γI = {self.chosen.gamma_i:.2g} over {self.neighbours} neighbours. {role}"
        )


def judge_pretraining(posts: int, overlap: float, targets: Array, warm: Array, cold: Array) -> Pretraining:
    """`warm` and `cold` are the cross-fitted classes with and without pre-training."""
    change = (warm == targets).astype(float) - (cold == targets)
    by_class = [change[targets == target] for target in np.unique(targets)]
    gain = float(np.mean([some.mean() for some in by_class]))
    # One change each way is added, so that a few labels on which both agree do not pass for certainty.
    variance = sum(np.append(some, [-1, 1]).var() / len(some) for some in by_class)
    reach = float(1.96 * np.sqrt(variance) / len(by_class))
    measured = f"On your labels it changes balanced accuracy by {100 * gain:+.1f} ± {100 * reach:.1f} points"
    if gain > reach:
        advice = f"Pre-training is worth it. {measured}."
    elif gain < -reach:
        advice = f"Pre-training hurts: leave out --pretrain. {measured}."
    elif len(targets) > FEW_LABELS:
        advice = f"Pre-training is not needed with this many labels. {measured}, which may be chance."
    elif overlap < APART:
        advice = (
            f"Expect little from pre-training: the corpora lie apart, so try a closer one. {measured}, too few to tell."
        )
    else:
        advice = (
            f"Pre-training is probably worth it: labels are few and the corpora overlap. {measured}, too few to tell."
        )
    return Pretraining(posts, overlap, gain, reach, advice)


def overlap_chart(name: str, title: str, points: dict[str, Array], caption: str) -> Scatter:
    series = [Series(corpus, some[:, 1], x=some[:, 0]) for corpus, some in points.items()]
    return Scatter(name=name, title=title, series=series, x_label="t-SNE 1", y_label="t-SNE 2", caption=caption)


def chapter(findings: Findings, points: dict[str, Array]) -> Chapter:
    scores: list[list[Cell]] = [
        [name, score.balanced_accuracy, 100 * margin(score.confusion), score.accuracy]
        for name, score in findings.scores.items()
    ]
    blocks: list[Block] = [
        Table(
            "transfer-scores",
            f"Models on the {findings.labels:,} given labels, cross-fitted",
            {"Model": TEXT, "Balanced accuracy": PERCENT, "± points": ".1f", "Accuracy": PERCENT},
            scores,
            caption=f"The first labelled the posts. The encoder is {findings.encoder}. "
            "The chapters on learning, words and seeds describe the fast model.",
        )
    ]
    if pretraining := findings.pretraining:
        caption = (
            f"The overlap is {pretraining.overlap:.2f}: how often a post's nearest neighbours come from the other "
            f"corpus, where 1 is as often as by chance. Under {APART}, the corpora lie apart."
        )
        title = "Your posts and the pre-training corpus"
        blocks += [Text(pretraining.advice), overlap_chart("overlap", title, points, caption)]
    if findings.trials:
        columns = {"Hidden units": COUNT, "γA": NUMBER, "γI": NUMBER, "Balanced log loss": ".3f"}
        rows = [[trial.hidden, trial.gamma_a, trial.gamma_i, trial.loss] for trial in findings.trials]
        title = "Settings tried on the development set, the chosen one first"
        blocks.append(Table("tuning", title, columns, rows, folded=True))
    else:
        blocks.append(Text("The network's settings were not tuned: that takes more labels, and a choice of values."))
    return Chapter("Transfer", blocks)
