"""Follow a stream: fit each month's window, label the month, and test the model on the next one.

Windows do not depend on each other, so each small one is a single task. Every result is kept under a key of the posts
behind it, so a rerun with new months does only their work.
"""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from sentimill.flows import tasks
from sentimill.flows.fitting import Fitted
from sentimill.flows.job import Job
from sentimill.flows.month_labels import labelled
from sentimill.flows.month_orders import Order, serve, serve_alone
from sentimill.flows.windows import Stream
from sentimill.pipeline import store
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.model import Card
from sentimill.pipeline.stream.course import Followed
from sentimill.pipeline.stream.models import NoModel
from sentimill.pipeline.stream.testing import Tested

MOST_POSTS_IN_A_TASK = 4_000_000


@dataclass(frozen=True)
class Following:
    followed: Followed
    labels: list[str]  # the folder of each month's
    fitted: Fitted  # the last model, and its folder
    model: str


def follow(job: Job, stream: Stream) -> Following:
    """Label every post."""
    if not stream.months:
        raise InputError("No post has a time, so there are no months. Name the column with --time-column.")
    order = partial(_order, job, stream, write=True)
    last, fitted = _last_model(job, stream, [order(month, [month]) for month in stream.months])
    followed, orders = _follow(job, stream, order, list(stream.sizes), last.month, "months")
    labels = [url for one in orders for url in one.labels.values()]
    if early := [month for month in stream.months if month not in followed.lenders]:
        labels += _without_model(job, stream, fitted.card, early)
    for earlier in orders[:-1]:
        # The last model of the run before has now been tested. Its card goes first, as that says it is whole.
        for url in (f"{earlier.model}/model.json", earlier.model):
            store.remove(url)
    return Following(followed, labels, fitted, last.model)


def measure(job: Job, stream: Stream, name: str) -> Followed:
    """Write no labels: a model only counts its predictions for its own month."""
    return _follow(job, stream, partial(_order, job, stream, write=False), stream.months, None, name)[0]


def _follow(
    job: Job,
    stream: Stream,
    order: Callable[[int, Sequence[int]], Order],
    months: Sequence[int],
    kept: int | None,
    name: str,
) -> tuple[Followed, list[Order]]:
    own = [order(month, [month]) for month in stream.months]
    _fill(job, stream, own, name)
    taught = {one.month: record for one in own if (record := one.taught())}

    # A month that cannot be learnt from borrows the latest model, as do the posts that have no time.
    served: dict[int, list[int]] = {}
    for month in months:
        if month in taught and taught[month].method:
            served[month] = []
        if served:
            served[max(served)].append(month)
    orders = [replace(order(month, some), keeps_model=month == kept) for month, some in served.items()]
    _fill(job, stream, orders, "lending")
    lenders = {month: lender for lender, some in served.items() for month in some}
    tests = {(one.month, month): Tested.load(url, copy=True) for one in orders for month, url in one.tests.items()}
    return Followed(stream.sizes, stream.settings.stream, taught, lenders, tests), orders


def _order(job: Job, stream: Stream, month: int, served: Sequence[int], *, write: bool) -> Order:
    """A month's model serves some months, and is tested on the month after each."""
    key, following = stream.key(*stream.window(month)), dict(pairwise(stream.months))
    labels = {one: job.place("corpus", "labels", key, stream.key(one, one)) for one in served if write}
    tested = [*(() if write else served), *(following[one] for one in served if one in following)]
    tests = {one: job.place("corpus", "test", key, stream.key(one, one)) for one in tested}
    return Order(month, job.place("corpus", "window", key), labels, tests)


def _last_model(job: Job, stream: Stream, orders: Sequence[Order]) -> tuple[Order, Fitted]:
    """It is the run's own model, so it is fitted here, where the report can ask about it."""
    for order in reversed(orders):
        if (taught := order.taught()) and not taught.method:
            continue
        if fitted := serve(_apart(job), stream, replace(order, keeps_model=True), refit=True):
            return order, fitted
    raise InputError(
        "No month's window has seeds or given labels of both classes. Give a longer --history or labels with --labels, "
        "or loosen posts.languages, posts.min_words or features.min_count."
    )


def _without_model(job: Job, stream: Stream, card: Card, months: Sequence[int]) -> list[str]:
    """Label the months before the first model: their seeds and given labels stand, and nothing is predicted."""
    labels = {month: job.place("corpus", "labels", stream.key(month, month)) for month in months}
    order = Order(months[0] - 1, _apart(job).out, labels)
    NoModel.like(card).save(order.model)
    if not all(map(labelled, labels.values())):
        with job.stage("no model") as stage:
            tasks.alone(job.client, stage, "month", partial(serve_alone, order.folder, job.keep, stream, order))
    return list(labels.values())


def _fill(job: Job, stream: Stream, orders: Sequence[Order], name: str) -> None:
    waiting = [order for order in orders if not order.done()]
    sizes = {order.month: len(stream.corpus.within(*stream.window(order.month))) for order in waiting}
    waiting.sort(key=lambda order: -sizes[order.month])
    if small := [order for order in waiting if sizes[order.month] <= MOST_POSTS_IN_A_TASK]:
        with job.stage(name) as stage:
            tasks.each(job.client, stage, "month", partial(serve_alone, _apart(job).out, job.keep, stream), small)
            stage.note(f"{len(small)} of {len(orders)} models had work to do")
    for order in waiting[: len(waiting) - len(small)]:
        serve(apart := _apart(job), stream, order)
        store.remove(apart.out)


def _apart(job: Job) -> Job:
    """With work files of its own: windows withhold posts in ways that the keys of those files do not show."""
    return replace(job, out=f"{job.work}/rounds/{uuid.uuid4().hex}")
