"""Rows that repeat an id, time and text. They share a month, so the search never needs the whole corpus."""

from collections.abc import Sequence

import numpy as np

from sentimill.pipeline.hashing import find
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array


def find_repeats(parts: Sequence[Part], piece: int = 0, pieces: int = 1) -> list[Array]:
    """For each part, the rows of its shard that repeat an earlier row of `parts`.

    A month too large for one task is searched in `pieces`, each a range of the hash.
    """
    rows, keys = [], []
    for part in parts:
        identities = part.identities()
        chosen = np.flatnonzero((identities >> np.uint64(40)) % np.uint64(pieces) == piece) if pieces > 1 else None
        rows.append(chosen)
        keys.append(identities if chosen is None else identities[chosen])
    together = np.concatenate(keys)
    ordered = np.sort(together)
    twice = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    if not len(twice):
        return [np.empty(0, np.int64) for _ in parts]
    repeated = find(twice, together) >= 0
    copies = np.flatnonzero(repeated)
    repeated[copies[np.unique(together[copies], return_index=True)[1]]] = False
    found = map(np.flatnonzero, np.split(repeated, np.cumsum([len(some) for some in keys])[:-1]))
    return [
        part.starts[0] + (places if chosen is None else chosen[places])
        for part, chosen, places in zip(parts, rows, found, strict=True)
    ]
