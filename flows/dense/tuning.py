"""Choose the network's hidden size, γA and γI on a development set, in parallel through dask-ml."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from dask_ml.model_selection import GridSearchCV
from distributed import Client
from sklearn.base import BaseEstimator
from sklearn.model_selection import PredefinedSplit

from sentimill.pipeline.store import Array
from sentimill.pipeline.transfer.recipe import Candidate, Problem


@dataclass
class _Trial(BaseEstimator):
    """Its samples are row numbers of a saved problem, so that no vectors go into the graph."""

    problem: str
    seed: int
    candidate: Candidate | None = None

    def fit(self, rows: Array, _: None = None) -> Self:
        assert self.candidate
        self.network_ = Problem.load(self.problem).fit(rows[:, 0], self.candidate, self.seed)
        return self

    def score(self, rows: Array, _: None = None) -> float:
        """The log-likelihood with classes weighted equally, which is far steadier than accuracy on few labels."""
        problem = Problem.load(self.problem)
        targets = problem.targets[rows[:, 0]]
        logs = self.network_.log_probabilities(problem.features[rows[:, 0]])
        return float(np.mean([logs[targets == target, target].mean() for target in np.unique(targets)]))


def development_losses(
    client: Client, problem: str, training: Array, development: Array, candidates: Sequence[Candidate], seed: int
) -> list[float]:
    """Each candidate's balanced log loss. `problem` is the URL of a saved one, and the arrays are its rows."""
    search = GridSearchCV(
        _Trial(problem, seed),
        {"candidate": list(candidates)},
        cv=PredefinedSplit(np.repeat([-1, 0], [len(training), len(development)])),
        refit=False,
        scheduler=client,
    )
    search.fit(np.concatenate([training, development])[:, None])
    return (-search.cv_results_["mean_test_score"]).tolist()
