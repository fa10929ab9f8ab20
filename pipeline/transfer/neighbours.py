"""Each labelled post's nearest unlabelled posts."""

from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from sentimill.pipeline.store import Array


@dataclass(frozen=True)
class Neighbours:
    pool: Array  # float32[unlabelled, features]
    rows: Array  # int[labelled, k], into the pool

    def of(self, labelled: Array) -> "Neighbours":
        return Neighbours(self.pool, self.rows[labelled])


def find_neighbours(labelled: Array, pool: Array, k: int) -> Neighbours:
    """Exact, by Euclidean distance. A pool of under `k` posts gives what it has."""
    k = min(k, len(pool))
    if k == 0:
        return Neighbours(pool, np.empty((len(labelled), 0), np.int64))
    return Neighbours(pool, NearestNeighbors(n_neighbors=k).fit(pool).kneighbors(labelled, return_distance=False))
