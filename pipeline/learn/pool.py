"""Which pool posts wait in which lane, and which join. NumPy is slow on [post, lane] arrays, whose rows are short."""

from sentimill.pipeline.learn.lanes import ECHO, POOL
from sentimill.pipeline.machine import kernel
from sentimill.pipeline.store import Array


@kernel
def mark_waiting(
    role: Array,
    place: Array | None,
    shares: Array,
    joined: Array | None,
    waiting: Array,
    anywhere: Array,
    offered: Array,
) -> None:
    """A post waits in each lane that it has not `joined`, and whose share of the pool exceeds its `place`."""
    widest = 0.0
    for lane in range(len(shares)):
        widest = max(widest, shares[lane])
    for post in range(len(role)):
        own = 0.0 if place is None else place[post]
        if own < widest and (role[post] == POOL or role[post] == ECHO):
            counts, some = role[post] == POOL, False
            for lane in range(len(shares)):
                waits = own < shares[lane]
                if joined is not None:
                    waits &= joined[post, lane] == 0
                waiting[post, lane] = waits
                offered[lane] += waits & counts
                some |= waits
            anywhere[post] = some


@kernel
def keep_counted(rows: Array, role: Array, waiting: Array, classes: Array) -> None:
    """Set `classes` [row, lane] to -1 where the post was not waiting, or is an echo."""
    for row in range(len(rows)):
        post = rows[row]
        counts = role[post] == POOL
        for lane in range(classes.shape[1]):
            classes[row, lane] |= (waiting[post, lane] & counts) - 1


@kernel
def join(rows: Array, waiting: Array, classes: Array, number: int, rounds: Array, labels: Array) -> None:
    """Note the round and class of the waiting posts that have one."""
    for row in range(len(rows)):
        post = rows[row]
        for lane in range(classes.shape[1]):
            if waiting[post, lane]:
                rounds[post, lane] = number * (classes[row, lane] >= 0)
                labels[post, lane] = classes[row, lane]
