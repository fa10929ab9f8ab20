"""Train the network on the cluster: pre-train, tune on a development set, cross-fit, and fit to all labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sentimill.flows import tasks
from sentimill.flows.job import Job
from sentimill.pipeline import store
from sentimill.pipeline.learn.choice import FOLDS
from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.network import Network
from sentimill.pipeline.transfer.recipe import Candidate, Problem, candidates, pretrain

DEVELOPMENT = 0  # the fold that settings are tuned on


@dataclass(frozen=True)
class Trained:
    candidate: Candidate
    losses: dict[Candidate, float]  # on the development set; none if it was too small
    network: Network
    held_out: list[Network]  # one for each fold, which it never saw
    without_pretraining: list[Network]  # the same from a random start; none where that is what `held_out` is


def pretrained(job: Job, features: Array, targets: Array, classes: int, sizes: Sequence[int]) -> dict[int, Network]:
    """A network of each hidden size."""
    url = job.place("rounds", "pretraining", job.staged)
    store.write_arrays(url, {"features": features, "targets": targets})
    with job.stage("pre-train") as stage:
        work = partial(_pretrain, url, classes, job.settings.learning.random_seed)
        return dict(zip(sizes, tasks.each(job.client, stage, "pre-train", work, sizes), strict=True))


def train_networks(job: Job, problem: Problem, fold: Array) -> Trained:
    settings, seed = job.settings.transfer, job.settings.learning.random_seed
    problem.save(url := job.place("rounds", "problem", job.staged))
    rest, losses = [np.flatnonzero(fold != number) for number in range(FOLDS + 1)], {}
    chosen, *others = (grid := candidates(settings))
    if others and len(fold) >= settings.tune_from and 0 < len(rest[DEVELOPMENT]) < len(fold):
        from sentimill.flows.dense.tuning import development_losses  # dask-ml is slow to import

        with job.stage("tune") as stage:
            development = np.flatnonzero(fold == DEVELOPMENT)
            found = development_losses(job.client, url, rest[DEVELOPMENT], development, grid, seed)
            losses, chosen = dict(zip(grid, found, strict=True)), grid[int(np.argmin(found))]
            stage.note(f"{len(grid)} settings on {len(development):,} labels")
    # The development fold is scored with the untuned settings, since the tuned ones have seen its labels.
    orders = [(rows, grid[0] if number == DEVELOPMENT else chosen, True) for number, rows in enumerate(rest)]
    orders += [(rows, candidate, False) for rows, candidate, _ in orders[:FOLDS] if problem.starts]
    with job.stage("network") as stage:
        networks = tasks.each(job.client, stage, "network", partial(_fit, url, seed), orders)
    return Trained(chosen, losses, networks[FOLDS], networks[:FOLDS], networks[FOLDS + 1 :])


def cross_fitted(networks: Sequence[Network], features: Array, fold: Array) -> Array:
    """Each post's probabilities, from the network that did not see its fold."""
    return np.stack([network.probabilities(features) for network in networks])[fold, np.arange(len(fold))]


def _fit(url: str, seed: int, order: tuple[Array, Candidate, bool]) -> Network:
    """The order names the rows, the settings, and whether to start from the pre-trained network."""
    rows, candidate, warm = order
    problem = Problem.load(url)
    return (problem if warm else replace(problem, starts={})).fit(rows, candidate, seed)


def _pretrain(url: str, classes: int, seed: int, hidden: int) -> Network:
    return pretrain(**store.read_arrays(url), classes=classes, hidden=hidden, seed=seed)
