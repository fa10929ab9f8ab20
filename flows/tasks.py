"""The two shapes of graph that every flow is made of: a map, and a map summed in a tree."""

import uuid
from collections.abc import Callable, Sequence, Sized
from functools import reduce
from operator import add
from typing import Any, TypeVar

from dask.task_spec import Task, TaskRef
from distributed import Client

from sentimill.flows.progress import Stage

Item = TypeVar("Item")
Result = TypeVar("Result")
Piece = TypeVar("Piece", bound=Sized)

FAN_IN = 4
POSTS_PER_TASK = 4_000_000  # each task returns a table of counts, so few large tasks move the fewest bytes
SMALL_TASK = 100_000


def threads(client: Client) -> int:
    return max(sum(client.nthreads().values()), 1)


def batches(pieces: Sequence[Piece], lanes: int, most: int = POSTS_PER_TASK) -> list[list[Piece]]:
    """Neighbouring pieces in batches of about equal size, as many as keep `lanes` threads evenly busy."""
    size = sum(map(len, pieces))
    count = min(lanes * -(-size // (most * lanes)), -(-size // min(SMALL_TASK, most)))
    grouped: dict[int, list[Piece]] = {}
    before = 0
    for piece in pieces:
        grouped.setdefault((before + len(piece) // 2) * count // max(size, 1), []).append(piece)
        before += len(piece)
    return list(grouped.values())


def each(
    client: Client, stage: Stage, name: str, work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    graph = _leaves(name, work, items)
    return stage.gather(client.get(graph, list(graph), sync=False)) if graph else []


def total(
    client: Client,
    stage: Stage,
    name: str,
    work: Callable[[Item], Any],
    items: Sequence[Item],
    finish: Callable[[Any], Any] | None = None,
) -> Any:
    """Sum the results with `+` and `finish` the sum, all on the workers. Only what `finish` returns comes here."""
    graph = _leaves(name, work, items)
    leaves, level, token = list(graph), list(graph), uuid.uuid4().hex
    while len(level) > FAN_IN:
        groups, level = [level[start : start + FAN_IN] for start in range(0, len(level), FAN_IN)], []
        for group in groups:
            level.append(key := (f"{name}-sum-{token}", len(graph)))
            graph[key] = Task(key, _sum, *map(TaskRef, group))
    root = f"{name}-finish-{token}"
    graph[root] = Task(root, _finish, finish, *map(TaskRef, level))
    result, *watched = client.get(graph, [root, *leaves], sync=False)
    return stage.finish(result, watched)


def alone(client: Client, stage: Stage, name: str, work: Callable[[], Result]) -> Result:
    """One task, so that its data never comes to the client."""
    return each(client, stage, name, _call, [work])[0]


def _leaves(name: str, work: Callable[[Item], Any], items: Sequence[Item]) -> dict[Any, Task]:
    token = uuid.uuid4().hex
    keys = [(f"{name}-{token}", index) for index in range(len(items))]
    return {key: Task(key, work, item) for key, item in zip(keys, items, strict=True)}


def _call(work: Callable[[], Result]) -> Result:
    return work()


def _sum(*results: Any) -> Any:
    return reduce(add, results)


def _finish(finish: Callable[[Any], Any] | None, *results: Any) -> Any:
    return finish(_sum(*results)) if finish else _sum(*results)
