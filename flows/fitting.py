"""From a prepared corpus to a finished model: cast the roles, run the lanes, choose one, and save it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from sentimill.flows import tasks
from sentimill.flows.corpus import Corpus
from sentimill.flows.job import Job
from sentimill.flows.learning import Learner, learn, new_learner, start
from sentimill.flows.settings import Settings
from sentimill.flows.training import cast, learnable_classes, training_parts
from sentimill.pipeline.learn.choice import Choice, choose, plan_lanes
from sentimill.pipeline.learn.head import fixed_head
from sentimill.pipeline.learn.lanes import lane_for, view_names
from sentimill.pipeline.learn.rounds import Joined, Outcome
from sentimill.pipeline.learn.smoothing import smooth
from sentimill.pipeline.learn.strongest import strongest_words
from sentimill.pipeline.model import Card, Model
from sentimill.pipeline.report.record import Word
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.seeds.roles import Roles
from sentimill.pipeline.shard import Part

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


def fit(job: Job, corpus: Corpus, given: Given | None, settings: Settings, folder: str) -> Fitted:
    """The model is saved in `folder`."""
    learning, parts = settings.learning, training_parts(corpus, given)
    training = cast(job, corpus, given, settings)
    classes = learnable_classes(training.census())
    learner = new_learner(job, training, plan_lanes(learning, settings.seeds.holdout, bool(given)), classes, learning)
    outcomes = learn(job, learner, parts)
    choice = choose(learner.lanes, outcomes, learning)

    # The final model also trains on what was held out.
    whole = new_learner(job, training, [replace(lane_for(choice.method, learning), rounds=0)], classes, learning)
    start(job, whole, tasks.batches(parts, tasks.threads(job.client)), "recount")
    card = Card(
        classes=classes,
        learnt_classes=classes,
        method=choice.method,
        round=choice.round,
        views=view_names([choice.method], learning),
        head=fixed_head(len(classes)) if learning.head else None,
        learning=learning,
        posts=settings.posts,
        text=corpus.text,
    )
    origins = Origins(learner, choice)
    with job.stage("model") as stage:
        largest = sorted(parts, key=len)[-NAMED_FROM:]
        words = tasks.alone(job.client, stage, "model", partial(_save, card, whole, origins, largest, folder))
        stage.note(f"{choice.method}, round {choice.round}")
    return Fitted(card, origins, outcomes, words)


def _save(card: Card, whole: Learner, origins: Origins, parts: Sequence[Part], folder: str) -> dict[str, list[Word]]:
    taught = origins.learner.taught(origins.choice.round)
    taught = taught and taught.only(origins.choice.lane, len(card.views))
    model = Model(card, whole.training.vocabulary, smooth(whole.course, *whole.labelled(), taught))
    model.save(folder)
    whole.weights(0).save(f"{folder}/seeds-only.arrow")
    return strongest_words(model, {key: name for part in parts for key, name in part.names().items()})
