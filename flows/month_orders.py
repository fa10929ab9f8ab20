"""The work of one month's model in a stream: fit it, label the months that it serves, and test it."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import add

import msgspec

from sentimill.flows import tasks
from sentimill.flows.fitting import Fitted, Origins
from sentimill.flows.inline import inline_job
from sentimill.flows.job import Job
from sentimill.flows.month_labels import Standing, label_month, labelled
from sentimill.flows.windows import Stream
from sentimill.pipeline import store
from sentimill.pipeline.model import load_model
from sentimill.pipeline.scratch import in_memory
from sentimill.pipeline.seeds.given import Given
from sentimill.pipeline.shard import Part
from sentimill.pipeline.stream.course import Taught
from sentimill.pipeline.stream.testing import Examiner, Tested


@dataclass(frozen=True)
class Order:
    """What is wanted of one month's model. Each result has the URL under which it is kept."""

    month: int
    folder: str
    labels: Mapping[int, str] = field(default_factory=dict)
    tests: Mapping[int, str] = field(default_factory=dict)
    keeps_model: bool = False

    @property
    def model(self) -> str:
        return f"{self.folder}/model"

    def taught(self) -> Taught | None:
        """None until the window has been fitted."""
        url = f"{self.folder}/taught.json"
        return msgspec.json.decode(store.read_bytes(url), type=Taught) if store.exists(url) else None

    def done(self) -> bool:
        if (taught := self.taught()) is None:
            return False
        results = [*map(labelled, self.labels.values()), *map(store.exists, self.tests.values())]
        return taught.method is None or all(results)


def serve_alone(scratch: str, keep: tuple[str, ...], stream: Stream, order: Order) -> None:
    """All in one task."""
    job = inline_job(f"{scratch}/{uuid.uuid4().hex}", stream.settings, keep)
    with in_memory(job.out):
        serve(job, stream, order)
    store.remove(job.out)


def serve(job: Job, stream: Stream, order: Order, *, refit: bool = False) -> Fitted | None:
    """Do what is missing. The answer is None unless that took a fit, and the window could be learnt from."""
    unlabelled = {month: url for month, url in order.labels.items() if not labelled(url)}
    fitted, model = None, order.model
    if refit or order.month in unlabelled or not store.exists(f"{model}/model.json"):
        model = model if order.keeps_model else f"{job.work}/model"
        fitted, census = stream.fit(job, order.month, model, order.keeps_model)
        taught = Taught.of(census)
        taught = taught.by(fitted.card, fitted.outcomes, fitted.origins.choice.lane) if fitted else taught
        store.write_json(f"{order.folder}/taught.json", taught)
        if fitted is None:
            return None
    for month, url in unlabelled.items():
        own = fitted if month == order.month else None
        origins: Origins | Standing = own.origins if own else Standing(stream.roles_in(job, month))
        label_month(job, stream, month, model, origins, own.guesses if own else None, url)
    for month, url in order.tests.items():
        if not store.exists(url):
            given = stream.labels_within(month, month, f"{job.work}/test-{month}")
            work = partial(_test, stream.examiner, model, given)
            with job.stage("test") as stage:
                batches = tasks.batches(stream.corpus.within(month, month).parts, tasks.threads(job.client))
                tasks.total(job.client, stage, "test", work, batches, partial(Tested.save, url=url))
    return fitted


def _test(examiner: Examiner, folder: str, given: Given | None, parts: Sequence[Part]) -> Tested:
    model = load_model(folder)
    return reduce(add, (examiner.test(model, part, given) for part in parts))
