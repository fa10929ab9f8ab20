"""The learning loop on a cluster. A round is a task for each batch of parts, a tree sum, and a smoothing.

Counts and weights pass through files, so they outlive any worker, and a killed run resumes at its last whole round.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sentimill.flows import tasks
from sentimill.flows.job import Job
from sentimill.flows.progress import Stage
from sentimill.flows.training import Training
from sentimill.pipeline import store
from sentimill.pipeline.learn.choice import hopeful
from sentimill.pipeline.learn.counts import Counts, count_labelled
from sentimill.pipeline.learn.lanes import GIVEN, SEED, Course, Lane, view_names
from sentimill.pipeline.learn.rounds import Joined, Outcome, Played, carry, evaluate, play_round, run_rounds
from sentimill.pipeline.learn.smoothing import Weights, smooth
from sentimill.pipeline.settings import LearningSettings
from sentimill.pipeline.shard import Part


@dataclass(frozen=True)
class Learner:
    """Lanes over one training set, and the files of their rounds."""

    folder: str
    training: Training
    lanes: tuple[Lane, ...]
    classes: tuple[int, ...]
    roles: tuple[int, ...]  # those of SEED and GIVEN that some post has, and that teach
    settings: LearningSettings
    count_type: str

    @property
    def course(self) -> Course:
        names = view_names([lane.method for lane in self.lanes], self.settings)
        views = tuple(map(self.training.vocabulary.view, names))
        return Course(self.lanes, views, self.classes, self.settings, self.count_type)

    def weights(self, number: int) -> Weights:
        return Weights.load(f"{self.folder}/{number}.weights")

    def labelled(self) -> tuple[Counts | None, Counts | None]:
        """The counts of the seeds and of the given labels."""
        seeds, given = (Counts.load(f"{self.folder}/role-{r}") if r in self.roles else None for r in (SEED, GIVEN))
        return seeds, given

    def kept(self, name: str) -> Outcome | None:
        """What an earlier, killed run got as far as saving."""
        return Outcome.load(url, copy=True) if store.exists(url := f"{self.folder}/{name}") else None

    def taught(self, number: int) -> Counts | None:
        return Counts.load(f"{self.folder}/{number}.taught") if number else None

    def joined(self, part: Part, number: int) -> Joined | None:
        """Who had joined for good by the end of a round."""
        if self.settings.relabel:
            return None
        if not number:
            return Joined.nobody(part, len(self.lanes))
        return Joined.load(f"{self.folder}/{number}-{part.name}.joined", copy=True)


def new_learner(
    job: Job,
    training: Training,
    lanes: Sequence[Lane],
    classes: tuple[int, ...],
    settings: LearningSettings,
    given_teach: bool = True,
) -> Learner:
    census = training.census()
    roles = tuple(role for role, posts in ((SEED, census.seeds), (GIVEN, census.given * given_teach)) if posts.any())
    folder = job.place("rounds", training.folder.rpartition("/")[2], lanes, classes, settings, roles)
    # Half the bytes to add and to move, unless a count could overflow.
    count_type = "int32" if census.left[0, 1] < 2**30 else "int64"
    return Learner(folder, training, tuple(lanes), classes, roles, settings, count_type)


def learn(job: Job, learner: Learner, parts: Sequence[Part]) -> list[Outcome]:
    """Outcome n has the scores of round n's model, and what that model taught round n + 1."""
    batches = tasks.batches(parts, tasks.threads(job.client))

    def test(stage: Stage, number: int) -> Outcome:
        work, finish = partial(_test, learner, number), partial(_keep, learner, f"{number}.tested")
        return tasks.total(job.client, stage, "test", work, batches, finish)

    def play(number: int) -> tuple[Outcome, Outcome | None]:
        joined, tested = learner.kept(f"{number}.outcome"), learner.kept(f"{number}.tested")
        if joined and tested:
            return joined, tested
        with job.stage(f"round {number}") as stage:
            work, finish = partial(_play, learner, number), partial(_close, learner, number)
            joined = joined or tasks.total(job.client, stage, "round", work, batches, finish)
            stage.note(_describe(learner.lanes, joined))
            return joined, test(stage, number) if joined.joined.any() else None

    if not (first := learner.kept("0.tested")):
        with job.stage("round 0") as stage:
            start(job, stage, learner, batches)
            first = test(stage, 0)
    return run_rounds(learner.lanes, first, play, partial(hopeful, learner.lanes, learner.settings))


def start(job: Job, stage: Stage, learner: Learner, batches: Sequence[Sequence[Part]]) -> None:
    """Count the seeds and given labels, and leave the weights of round 0."""
    if not store.exists(f"{learner.folder}/0.weights"):
        tasks.total(job.client, stage, "count", partial(_count, learner), batches, partial(_open, learner))


@dataclass(frozen=True)
class _Sources:
    counts: tuple[Counts, ...]

    def __add__(self, other: "_Sources") -> "_Sources":
        return _Sources(tuple(ours + theirs for ours, theirs in zip(self.counts, other.counts, strict=True)))


def _count(learner: Learner, parts: Sequence[Part]) -> _Sources:
    examples = learner.training.examples
    return _Sources(tuple(count_labelled(learner.course, map(examples, parts), role) for role in learner.roles))


def _open(learner: Learner, sources: _Sources) -> None:
    for role, counts in zip(learner.roles, sources.counts, strict=True):
        counts.save(f"{learner.folder}/role-{role}")
    smooth(learner.course, *learner.labelled(), None).save(f"{learner.folder}/0.weights")


def _play(learner: Learner, number: int, parts: Sequence[Part]) -> Played:
    course, weights = learner.course, learner.weights(number - 1)
    played = Played(Counts.zeros(course), Outcome.zeros(course))
    for part in parts:
        joined = learner.joined(part, number - 1)
        play_round(course, number, weights, learner.training.examples(part), joined, played)
        if joined:
            joined.save(f"{learner.folder}/{number}-{part.name}.joined")
    return played


def _close(learner: Learner, number: int, played: Played) -> Outcome:
    if played.outcome.joined.any():
        taught = carry(learner.course, learner.taught(number - 1), played.taught)
        taught.save(f"{learner.folder}/{number}.taught")
        smooth(learner.course, *learner.labelled(), taught).save(f"{learner.folder}/{number}.weights")
    return _keep(learner, f"{number}.outcome", played.outcome)


def _keep(learner: Learner, name: str, outcome: Outcome) -> Outcome:
    outcome.save(f"{learner.folder}/{name}")
    return outcome


def _test(learner: Learner, number: int, parts: Sequence[Part]) -> Outcome:
    return evaluate(learner.course, learner.weights(number), map(learner.training.examples, parts))


def _describe(lanes: Sequence[Lane], outcome: Outcome) -> str:
    last = {lane.method: index for index, lane in enumerate(lanes)}
    return "; ".join(
        f"{method}: {outcome.joined[index].sum():,} of {outcome.offered[index]:,} joined"
        for method, index in last.items()
    )
