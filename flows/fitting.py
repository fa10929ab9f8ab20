"""From a prepared corpus to a finished model: cast the roles, run the lanes, choose one, and save it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from msgspec import structs

from sentimill.flows import tasks
from sentimill.flows.corpus import Corpus
from sentimill.flows.job import Job
from sentimill.flows.learning import Learner, learn, new_learner, start
from sentimill.flows.settings import Settings
from sentimill.flows.training import cast, learnable_classes, training_parts
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.learn.choice import Choice, choose, lanes_of, plan_lanes
from sentimill.pipeline.learn.head import SLOPE, calibrated_slope, fixed_head
from sentimill.pipeline.learn.lanes import SEED, Lane, view_names
from sentimill.pipeline.learn.lessons import Guesses
from sentimill.pipeline.learn.rounds import VERDICTS, Joined, Outcome
from sentimill.pipeline.learn.smoothing import Weights, smooth
from sentimill.pipeline.learn.strongest import strongest_words
from sentimill.pipeline.model import Card, Model
from sentimill.pipeline.report.record import Word
from sentimill.pipeline.seeds.classes import NEGATIVE, NEUTRAL, POSITIVE
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.seeds.roles import Roles
from sentimill.pipeline.shard import Part

POLAR, THREE = (NEGATIVE, POSITIVE), (NEGATIVE, NEUTRAL, POSITIVE)
NAMED_FROM = 4  # shards; each spells its own commonest words


@dataclass(frozen=True)
class Origins:
    """What learning settled about each post's label, for the label writer."""

    learner: Learner
    choice: Choice

    def of(self, whole: Part, piece: Part) -> tuple[Roles, Joined | None]:
        start, stop = piece.starts[0] - whole.starts[0], piece.starts[-1] - whole.starts[0]
        joined, cells = self.learner.joined(whole, self.choice.round), (slice(start, stop), self.choice.lane)
        roles = self.learner.training.roles(whole).slice(start, stop)
        return roles, joined and Joined(joined.round[cells], joined.label[cells])


@dataclass(frozen=True)
class Fitted:
    card: Card
    origins: Origins
    outcomes: list[Outcome]
    words: dict[str, list[Word]]
    lessons: str | None = None  # the URL of the given labels' `Lessons`, where a head was fitted
    guesses: Guesses | None = None


def fit(job: Job, corpus: Corpus, given: Given | None, settings: Settings, folder: str, shown: bool = True) -> Fitted:
    """The model is saved in `folder`. Unless it is to be `shown` in a report, only what labels posts is made."""
    learning, parts = settings.learning, training_parts(corpus, given)
    training = cast(job, corpus, given, settings)
    census = training.census()
    classes = learnable_classes(census)
    if learning.neutral and not learning.head and NEUTRAL not in classes:
        raise InputError("--neutral needs neutral given labels, or learning.head=true, which --config paper turns off.")
    # Under a head the rounds learn polarity alone. A few given labels add little to many seeds, and serve better
    # as judges of the rounds and teachers of the head.
    learnt = POLAR if learning.head else classes
    teach = bool(not learning.head or census.given[list(POLAR)].min() >= census.seeds[list(POLAR)].min())
    lanes = plan_lanes(learning, settings.seeds.holdout, bool(given), teach)
    learner = new_learner(job, training, lanes, learnt, learning, teach)
    outcomes = learn(job, learner, parts)
    choice = choose(lanes, outcomes, learning)
    origins = Origins(learner, choice)

    rest = _count_held_out(job, learner, lanes[choice.lane], parts)
    card = Card(
        classes=THREE if learning.neutral and learning.head else classes,
        learnt_classes=learnt,
        method=choice.method,
        round=choice.round,
        views=view_names([choice.method], learning),
        head=None,
        learning=learning,
        posts=settings.posts,
        text=corpus.text,
    )
    lessons, guesses = None, None
    if learning.head and census.given.any():
        from sentimill.flows.tuning import fit_head  # imports scikit-learn

        lessons = f"{learner.folder}/lessons"
        head, guesses = fit_head(job, learner, card, classes, parts, lessons)
        card = structs.replace(card, head=head)
    elif learning.head:
        held_out = outcomes[choice.round].verdicts[lanes_of(lanes, choice.method)].sum(axis=0)
        # The lexicon's own seeds would vouch for any slope.
        slope = SLOPE if census.lexicon_seeds else calibrated_slope(VERDICTS, held_out)
        card = structs.replace(card, head=fixed_head(len(card.classes), slope))
    with job.stage("model") as stage:
        largest = sorted(parts, key=len)[-NAMED_FROM:] if shown else []
        words = tasks.alone(job.client, stage, "model", partial(_save, card, rest, origins, largest, lessons, folder))
        stage.note(f"{choice.method}, round {choice.round}")
    return Fitted(card, origins, outcomes, words, lessons, guesses)


def _count_held_out(job: Job, learner: Learner, lane: Lane, parts: Sequence[Part]) -> Learner | None:
    """The final model also trains on the seeds that its lane held out, if there were any."""
    if lane.held_role != SEED or not lane.held[1]:
        return None
    opposite = replace(lane, held=(lane.held[1], 1.0), rounds=0)
    rest = new_learner(job, learner.training, [opposite], learner.classes, learner.settings)
    with job.stage("recount") as stage:
        start(job, stage, rest, tasks.batches(parts, tasks.threads(job.client)))
    return rest


def _save(
    card: Card, rest: Learner | None, origins: Origins, parts: Sequence[Part], lessons: str | None, folder: str
) -> dict[str, list[Word]]:
    learner, choice = origins.learner, origins.choice
    sources = *learner.labelled(), learner.taught(choice.round)
    seeds, given, taught = (counts and counts.only(choice.lane, len(card.views)) for counts in sources)
    if seeds and rest and (held_out := rest.labelled()[0]):
        seeds += held_out
    course = replace(learner, lanes=(learner.lanes[choice.lane],)).course
    word_weights = Weights.load(f"{lessons}-words") if lessons else None
    model = Model(card, learner.training.vocabulary, smooth(course, seeds, given, taught), word_weights)
    model.save(folder)
    if not parts:
        return {}
    smooth(course, seeds, given, None).save(f"{folder}/seeds-only.arrow")
    return strongest_words(model, {key: name for part in parts for key, name in part.names().items()})
