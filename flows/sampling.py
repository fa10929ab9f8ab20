"""A blind, uniformly random sample of a run's posts, for people to label."""

import logging
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sentimill.flows.exporting import labels_with_text, protected_urls
from sentimill.flows.job import Inputs, Location
from sentimill.flows.run import Run, load
from sentimill.flows.sharing import counts_in_shares, months_of
from sentimill.pipeline import store
from sentimill.pipeline.draw import Frame
from sentimill.pipeline.errors import InputError
from sentimill.pipeline.groups import counted, group_names
from sentimill.pipeline.read.writer import check_target, write_tables

log = logging.getLogger("sentimill")


def sample(
    run: Run | Location, to: Location, n: int = 500, *, seed: int = 0, since: str | None = None, inputs: Inputs = None
) -> int:
    """Write `n` of the posts that count in shares to a new .csv, .xlsx or .jsonl file, and say how many that were.

    `since` is a month, such as 2024-03, before which nothing is drawn: for months added after an earlier sample.
    `inputs` says where the run's inputs are now, if they have moved.
    """
    run, to = load(run), store.absolute(to)
    check_target(to, protected_urls(run.url, run.manifest))
    if store.exists(to):
        raise InputError(f"{to} exists, and may hold somebody's labels. Choose another name, or remove it first.")
    frame = Frame.of(_since(counted(months_of(run)), since))
    if n < 1 or not frame.posts:
        raise InputError(f"Cannot draw {n:,} posts from the {frame.posts:,} that have a prediction.")
    if n > frame.posts:
        log.warning("Only %s posts have a prediction, so the sample has them all.", f"{frame.posts:,}")
    places = frame.draw(n, seed)

    wanted, passed, picked = np.sort(places), 0, []
    for table in labels_with_text(run.url, inputs):
        eligible = counts_in_shares(table)
        if since:  # As in `_since`, "unknown" sorts after every month.
            eligible = pc.and_(eligible, pc.greater_equal(group_names(table, "month"), since))
        posts = table.select(["text", "id"]).filter(eligible)
        start, stop = np.searchsorted(wanted, [passed, passed + len(posts)])
        picked.append(posts.take(wanted[start:stop] - passed))
        passed += len(posts)
    drawn = pa.concat_tables(picked).take(np.searchsorted(wanted, places))
    marks = [frame.mark(number, seed) for number in range(1, len(drawn) + 1)]
    columns = {"text": drawn["text"], "label": pa.nulls(len(drawn), pa.string()), "id": drawn["id"], "sample": marks}
    return write_tables(to, [pa.table(columns)])


def _since(months: dict[str, int], first: str | None) -> dict[str, int]:
    """Posts without a time stay, since they belong to every frame."""
    if first is None:
        return months
    if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", first):
        raise InputError(f"--since {first!r} is no month. Write it as 2024-03.")
    if not any(first <= month != "unknown" for month in months):
        raise InputError(f"The run has no posts since {first}. Annotate the new months first.")
    return {month: posts for month, posts in months.items() if month >= first}
