"""The content of report.json: every figure that a run reports about itself."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

Counts = dict[str, int]


class Records(Struct, frozen=True):
    """read = written + notices + unreadable."""

    read: int
    written: int
    notices: int
    unreadable: int
    repeats: int  # rows that repeat an id, time and text: written, but they train and count once
    skipped: Counts  # by reason
    labelled: Counts  # by source: given, seed, model
    abstained: int  # predicted, but below the threshold


class Step(Struct, frozen=True):
    """What is left after a cleaning step. Distinct words are estimated."""

    name: str
    posts: int
    words: int
    distinct_words: int


class Month(Struct, frozen=True):
    """Repeats count once here."""

    month: str  # 2015-03, or unknown
    posts: int
    pool: int
    seeds: Counts  # by class, as are the rest
    given: Counts
    predictions: Counts
    labels: Counts


class Marker(Struct, frozen=True):
    marker: str
    sentiment: str
    posts: int
    seeds: int


class Word(Struct, frozen=True):
    word: str
    weight: float  # log-odds against the other classes
    count: int


class Score(Struct, frozen=True):
    """Fractions of one. Rows of `confusion` are true classes and columns predicted ones."""

    accuracy: float
    balanced_accuracy: float
    macro_f1: float
    confusion: list[list[int]]


class Round(Struct, frozen=True):
    """Round 0 is the seeds-only baseline."""

    method: str
    round: int
    taught: Counts  # pool posts that this round's model learnt from, by class
    score: Score | None  # on the reported part; None if nothing was held out
    choice: float | None  # balanced accuracy on the other part, by which method and round are chosen
    members: dict[str, Score] = {}


class Learning(Struct, frozen=True):
    classes: list[str]  # of the confusion matrices in `rounds`
    against: str  # the labels that the scores are measured against, in words
    majority: Score | None  # always answering the commonest class
    rounds: list[Round]
    method: str  # the one that labelled the posts
    round: int
    stopped: dict[str, str]  # why, by method
    lexicon_seeds: int = 0  # seeds that the lexicon gave, for want of markers


class Bin(Struct, frozen=True):
    """A point of the reliability plot, with classes weighted equally."""

    confidence: float
    accuracy: float
    posts: int


class GivenLabels(Struct, frozen=True):
    mapping: dict[str, str | None]  # spelling -> class
    used: Counts  # by class
    matched: int  # found among the posts
    unmatched: int  # named by an id alone that no post has
    conflicts: int  # texts or ids with more than one label
    conflict_examples: list[str]  # their ids
    score: Score | None = None  # the final model's, cross-fitted
    reliability: list[Bin] = []


class Share(Struct, frozen=True):
    """Fractions of one, by class, of a group's posts that have a prediction. Repeats count once."""

    group: str
    posts: int
    sampled: int
    # corrected: by the group's own sampled posts. thin: mostly by other groups'. uncorrected: there is no sample.
    basis: Literal["corrected", "thin", "uncorrected"]
    share: dict[str, float]
    low: dict[str, float] | None  # the 95% interval
    high: dict[str, float] | None
    predicted: dict[str, float]  # the share before correction


class Shares(Struct, frozen=True):
    overall: Share
    months: list[Share]
    left_out: int = 0  # sampled posts labelled `irrelevant` or the like; the shares leave out their kind
    stratified: bool = True  # false if there were no cross-fitted predictions, so that the sample stands alone
    problem: str = ""  # why a sample that was given could not be used
    set_aside: str = ""  # why one of several draws could not
    years: list[Share] = []
    parts: int = 1  # sets of months that were sampled at different rates
    undrawn: list[str] = []  # the months that no draw chose from


class StreamMonth(Struct, frozen=True):
    """A calendar month of a stream. Its tests are of the model that labelled the month before."""

    month: str
    posts: int
    first: str | None = None  # the first month of its window
    trained: Counts = {}  # the window's seeds and given labels, by class
    pool: int = 0  # the window's
    model: str | None = None  # the month whose model labelled it: its own, or the latest one before it
    method: str | None = None
    round: int | None = None
    tested: str | None = None  # the month whose model was tested on it
    on_seeds: Score | None = None  # over all three classes, as is `on_given`
    on_given: Score | None = None


class StreamRecord(Struct, frozen=True):
    history: str | int
    evaluation: str
    months: list[StreamMonth]
    on_seeds: Score | None  # all the months' tests together
    on_given: Score | None
    undated: int  # posts without a time: the last model labelled them


class Verdict(Struct, frozen=True):
    """The answer, in plain words."""

    level: Literal["good", "fair", "poor"]
    headline: str
    reasons: Sequence[str] = ()


class Report(Struct, frozen=True):
    title: str
    generated: bool  # the posts came from the demo's generator
    classes: list[str]
    settings: dict[str, Any]
    versions: dict[str, str]
    inputs: list[str]
    warnings: list[str]
    records: Records
    funnel: list[Step]
    agreement: dict[str, Counts]  # markers' class -> SentiWordNet's class -> posts
    markers: list[Marker]
    months: list[Month]
    words: dict[str, list[Word]]  # the strongest, by class
    learning: Learning
    given: GivenLabels | None
    shares: Shares | None = None  # None if no post has a prediction
    verdict: Verdict | None = None
    method: str = ""  # what a flow did beyond Naive Bayes, for the methods paragraph
    transfer: Any = None  # a transfer run's `Findings`
    stream: StreamRecord | None = None
