"""The learning loop. A round scores the pool, keeps the confident posts and counts them.

In self-learning a lane's verdict teaches all its views. In co-training each view teaches the other.
Each round's model is then tested on the posts that it holds out.
"""

from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass
from typing import Self

import numpy as np

from sentimill.pipeline import hashing
from sentimill.pipeline.bundle import Bundle
from sentimill.pipeline.learn import bayes, pool
from sentimill.pipeline.learn.counts import Counts, blocks, class_numbers, class_totals, count_labelled
from sentimill.pipeline.learn.lanes import GIVEN, SEED, Course, Examples, Lane, held_out
from sentimill.pipeline.learn.smoothing import Weights, smooth
from sentimill.pipeline.machine import pick
from sentimill.pipeline.seeds.classes import NEGATIVE, NEUTRAL, NONE, POSITIVE
from sentimill.pipeline.seeds.weak import leaning
from sentimill.pipeline.store import Array

CHOOSE, REPORT = 0, 1  # the two halves of what is held out
VERDICTS = np.linspace(-16, 16, 129)  # log-odds, to the nearest of which held-out posts are counted
NO_CLASS = np.int8(NONE)


@dataclass(frozen=True)
class Outcome(Bundle):
    """The small, mergeable account of one round's model: how it tested, and what it taught the next."""

    confusion: Array  # [lane, judge, half, true, predicted]; judge 0 is the lane, then its views
    joined: Array  # [lane, class]: pool posts that reached the threshold
    offered: Array  # [lane]: pool posts that were judged
    verdicts: Array  # [lane, true class, VERDICTS] of the last class against the first, for what `confusion` counts

    @classmethod
    def zeros(cls, course: Course) -> Self:
        lanes, kinds = len(course.lanes), len(course.classes)
        shapes = (
            (lanes, 1 + len(course.views), 2, kinds, kinds),
            (lanes, kinds),
            (lanes,),
            (lanes, kinds, len(VERDICTS)),
        )
        return cls(*(np.zeros(shape, np.int64) for shape in shapes))


@dataclass(frozen=True)
class Joined(Bundle):
    """[post, lane]: the round in which a post joined for good (0 if it has not), and under which class."""

    round: Array
    label: Array

    @classmethod
    def nobody(cls, posts: Sized, lanes: int) -> Self:
        return cls(np.zeros((len(posts), lanes), np.int8), np.full((len(posts), lanes), NO_CLASS))


@dataclass(frozen=True)
class Played:
    """All that a round adds up over the partitions."""

    taught: Counts
    outcome: Outcome

    def __add__(self, other: Self) -> Self:
        return type(self)(self.taught + other.taught, self.outcome + other.outcome)


def view_odds(matrices: Sequence[bayes.Matrix], weights: Weights) -> list[Array]:
    """For each view, log-odds [post, lane, class - 1] without the prior."""
    return [bayes.score(matrix, view) for matrix, view in zip(matrices, weights.features, strict=True)]


def lane_odds(course: Course, weights: Weights, odds: Sequence[Array]) -> Array:
    """The views' summed log-odds, with the prior counted once."""
    total = odds[0] + weights.priors[0]
    for view, weight in zip(odds[1:], course.view_weights[1:], strict=True):
        total += view * weight[:, None]
    return total


def guiding_lexicon(course: Course, examples: Examples) -> Array | None:
    """Each post's lexicon score, if it adds to the verdicts of this course."""
    return examples.lexicon if course.settings.head and course.classes == (NEGATIVE, POSITIVE) else None


def evaluate(course: Course, weights: Weights, partitions: Iterable[Examples]) -> Outcome:
    """How each lane, and each of its views alone, does on the posts that it holds out."""
    outcome = Outcome.zeros(course)
    for examples in partitions:
        _test(course, weights, examples, outcome)
    return outcome


def _test(course: Course, weights: Weights, examples: Examples, outcome: Outcome) -> None:
    kinds, lexicon = len(course.classes), guiding_lexicon(course, examples)
    labelled = np.flatnonzero(examples.role >= SEED)
    labelled = labelled[class_numbers(course, examples.sentiment[labelled]) >= 0]
    tests = held_out(course, examples.role[labelled], examples.draw[labelled])
    for chosen in blocks(np.flatnonzero(tests.any(axis=1))):
        rows = labelled[chosen]
        odds = view_odds(examples.matrices(rows, [view.name for view in course.views]), weights)
        half = hashing.uniform(examples.draw[rows], course.settings.random_seed, hashing.PART) < 0.5
        true = class_numbers(course, examples.sentiment[rows])
        cell = (half * kinds + true) * kinds
        posts, lanes = np.nonzero(tests[chosen])
        members = (view + prior for view, prior in zip(odds, weights.priors, strict=True))
        whole = _plus(lane_odds(course, weights, odds), None if lexicon is None else lexicon[rows])
        nearest = np.searchsorted((VERDICTS[1:] + VERDICTS[:-1]) / 2, whole[posts, lanes, -1])
        np.add.at(outcome.verdicts, (lanes, true[posts], nearest), 1)
        for judge, verdict in enumerate((whole, *members)):
            cells = lanes * 2 * kinds**2 + cell[posts] + bayes.decide(verdict[posts, lanes])[0]
            found = outcome.confusion[:, judge]
            found += np.bincount(cells, minlength=found.size).reshape(found.shape)


def play_round(
    course: Course, number: int, weights: Weights, examples: Examples, joined: Joined | None, played: Played
) -> None:
    """One round over one partition. It adds to `played`. Where posts join for good, `joined` marks them."""
    taught, outcome = played.taught, played.outcome
    shares = course.each("pool_share") * (course.each("rounds") >= number).astype(float)
    role, lexicon = np.array(examples.role, np.int8), guiding_lexicon(course, examples)
    sampled = (course.each("pool_share") < 1).any()
    place = hashing.uniform(examples.draw, course.settings.random_seed, hashing.POOL_SHARE) if sampled else None
    waiting, may_join = np.zeros((len(role), len(shares)), bool), np.zeros(len(role), bool)
    pool.mark_waiting(role, place, shares, joined.round if joined else None, waiting, may_join, outcome.offered)
    if lexicon is not None:
        may_join &= leaning(lexicon) != NEUTRAL
    for rows in blocks(np.flatnonzero(may_join)):
        matrices = examples.matrices(rows, [view.name for view in course.views])
        label, lessons = _lessons(
            course, weights, view_odds(matrices, weights), None if lexicon is None else lexicon[rows]
        )
        if joined:
            pool.join(rows, waiting, label, number, joined.round, joined.label)
        for classes in (label, *lessons):
            pool.keep_counted(rows, role, waiting, classes)
        for view, (matrix, lesson) in enumerate(zip(matrices, lessons, strict=True)):
            taught.teach(view, matrix, lesson)
        outcome.joined[...] += class_totals(label, len(course.classes))


def _lessons(
    course: Course, weights: Weights, odds: Sequence[Array], lexicon: Array | None
) -> tuple[Array, list[Array]]:
    """The class under which each post joins each lane, and the class that each view is taught; -1 for none."""
    threshold, co_training = course.each("threshold").astype(float), course.co_training
    # Left to itself, Naive Bayes drifts toward telling topics or languages apart. So the lexicon must agree.
    allowed = None if lexicon is None else class_numbers(course, leaning(lexicon))[:, None]

    def confident(verdict: Array, lanes: Array) -> Array:
        vote = bayes.vote(verdict, np.where(lanes, threshold, np.inf))
        return vote if allowed is None else pick(vote == allowed, vote, NO_CLASS)

    whole = _plus(lane_odds(course, weights, odds), lexicon)
    lessons = [confident(whole, ~co_training & (weight > 0)) for weight in course.view_weights]
    if not co_training.any():
        return lessons[0], lessons
    # All bits of -1 are set, so "and" picks whichever of two has a class, and a shift spreads the sign.
    for teacher in (0, 1):
        lessons[1 - teacher] &= confident(_plus(odds[teacher] + weights.priors[teacher], lexicon), co_training)
    return bayes.vote(whole, 0 * threshold) | (lessons[0] & lessons[1]) >> 7, lessons


def _plus(odds: Array, lexicon: Array | None) -> Array:
    return odds if lexicon is None else odds + lexicon[:, None, None]


def carry(course: Course, before: Counts | None, new: Counts) -> Counts:
    """What the pool has taught after a round."""
    return new if before is None or course.settings.relabel else before + new


def run_rounds(
    lanes: Sequence[Lane],
    first: Outcome,
    play: Callable[[int], tuple[Outcome, Outcome | None]],
    hopeful: Callable[[Sequence[Outcome]], bool] | None = None,
) -> list[Outcome]:
    """Play round 1, 2, ... while posts join and the outcomes so far are `hopeful`. Outcome n is round n's model's.

    `first` is the test of round 0. `play` answers with who joined and, if anyone did, the test of the new model.
    """
    outcomes = [first]
    while len(outcomes) <= max(lane.rounds for lane in lanes) and (hopeful is None or hopeful(outcomes)):
        joined, tested = play(len(outcomes))
        outcomes[-1] += joined
        if tested is None:
            break
        outcomes.append(tested)
    return outcomes


@dataclass(frozen=True)
class Learnt:
    weights: Weights  # after the last round
    outcomes: list[Outcome]
    joined: list[Joined | None]  # for each partition
    seeds: Counts
    taught: Counts | None


def learn_in_memory(course: Course, partitions: Iterable[Examples], earlier: Learnt | None = None) -> Learnt:
    """The whole loop in one process. What was counted in an `earlier` batch of posts stays counted."""
    relabel, lanes = course.settings.relabel, len(course.lanes)
    states = [(examples, None if relabel else Joined.nobody(examples.role, lanes)) for examples in partitions]
    everything = [examples for examples, _ in states]
    any_given = any((examples.role == GIVEN).any() for examples in everything)
    any_seeds = not any_given or any((examples.role == SEED).any() for examples in everything)
    seeds = count_labelled(course, everything, SEED) if any_seeds else None
    given = count_labelled(course, everything, GIVEN) if any_given else None
    before = earlier.taught if earlier else None
    if earlier:
        seeds = seeds + earlier.seeds if seeds else earlier.seeds
    taught: Counts | None = None
    weights = smooth(course, seeds, given, before)

    def play(number: int) -> tuple[Outcome, Outcome | None]:
        nonlocal taught, weights
        # Where posts join for good, a round adds to the counts so far: a study's tables are too large to copy.
        played = Played(taught if taught and not relabel else Counts.zeros(course), Outcome.zeros(course))
        for examples, joined in states:
            play_round(course, number, weights, examples, joined, played)
        if not played.outcome.joined.any():
            return played.outcome, None
        taught = played.taught
        del weights
        weights = smooth(course, seeds, given, before + taught if before else taught)
        return played.outcome, evaluate(course, weights, everything)

    outcomes = run_rounds(course.lanes, evaluate(course, weights, everything), play)
    taught = before + taught if before and taught else before or taught
    return Learnt(weights, outcomes, [joined for _, joined in states], seeds or Counts.zeros(course), taught)
