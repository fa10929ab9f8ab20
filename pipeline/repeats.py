"""Rows that repeat an id, time and text. They share a month, so the search never needs the whole corpus."""

from collections.abc import Sequence

import numpy as np

from sentimill.pipeline.hashing import combine, find, hash_strings
from sentimill.pipeline.shard import Part
from sentimill.pipeline.store import Array, arrow


def find_repeats(parts: Sequence[Part], piece: int = 0, pieces: int = 1) -> list[Array]:
    """For each part, the rows of its shard that repeat an earlier row of `parts`.

    A month too large for one task is searched in `pieces`, each a range of the hash.
    """
    rows = [_piece(part, piece, pieces) if pieces > 1 else np.arange(len(part)) for part in parts]
    # Few posts share a time and a text, so only their ids are read.
    moments = np.concatenate([part.moments()[some] for part, some in zip(parts, rows, strict=True)])
    alike = _split(_shared(moments), rows)
    keys = np.concatenate([_identities(part, some) for part, some in zip(parts, alike, strict=True)])
    repeated = np.ones(len(keys), bool)
    repeated[np.unique(keys, return_index=True)[1]] = False
    return [part.starts[0] + some for part, some in zip(parts, _split(repeated, alike), strict=True)]


def _piece(part: Part, piece: int, pieces: int) -> Array:
    return np.flatnonzero((part.moments() >> np.uint64(40)) % np.uint64(pieces) == piece)


def _shared(keys: Array) -> Array:
    """Whether each key occurs more than once."""
    ordered = np.sort(keys)
    return find(np.unique(ordered[1:][ordered[1:] == ordered[:-1]]), keys) >= 0


def _split(chosen: Array, rows: Sequence[Array]) -> list[Array]:
    """Each part's chosen rows, from one mask over all the parts' `rows`."""
    masks = np.split(chosen, np.cumsum([len(some) for some in rows])[:-1])
    return [some[mask] for some, mask in zip(rows, masks, strict=True)]


def _identities(part: Part, rows: Array) -> Array:
    if not len(rows):
        return np.empty(0, np.uint64)
    return combine(part.moments()[rows], hash_strings(part.rows()["id"].take(arrow(rows))))
