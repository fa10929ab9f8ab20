"""Stable hashes. Every split and draw comes from these, never from a path, row number or partition."""

from pathlib import Path
from typing import Any, cast

import numpy as np
import pyarrow as pa

from sentimill.pipeline.machine import U64, fixed, kernel, part
from sentimill.pipeline.store import Array

# Draws for different purposes must not be correlated.
FOLD, PART, SEED_SHARE, POOL_SHARE, LABEL_SHARE, TEST_SHARE = range(1, 7)


@part
def mix(x: np.uint64) -> np.uint64:
    """SplitMix64's finaliser."""
    x = (x ^ (x >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> U64(27))) * U64(0x94D049BB133111EB)
    return x ^ (x >> U64(31))


def hash_runs(starts: Array, values: Array) -> Array:
    """One hash for each run of `values`, such as a post's words or an id's bytes."""
    hashes = np.empty(len(starts) - 1, np.uint64)
    _hash_runs(fixed(starts), fixed(values), hashes)
    return hashes


@kernel
def _hash_runs(starts: Array, values: Array, hashes: Array) -> None:
    for row in range(len(hashes)):
        state = U64(0x243F6A8885A308D3)
        for at in range(U64(starts[row]), U64(starts[row + 1])):
            state = (state ^ (state >> U64(29)) ^ U64(values[at])) * U64(0x9E3779B97F4A7C15)
        hashes[row] = mix(state)


def kernels_are_compiled() -> bool:
    """Whether any run has been made with this installation. Every run needs `_hash_runs`."""
    return any(Path(cast(Any, _hash_runs).stats.cache_path).glob("hashing._hash_runs*"))


def hash_strings(strings: pa.ChunkedArray) -> Array:
    hashes = [np.empty(0, np.uint64)]
    for chunk in strings.cast(pa.string()).chunks:
        if len(chunk):
            _, starts, data = chunk.buffers()
            bounds = np.frombuffer(starts, np.int32, len(chunk) + 1, 4 * chunk.offset)
            hashes.append(hash_runs(bounds, np.frombuffer(data or b"", np.uint8)))
    return np.concatenate(hashes)


def combine(*hashes: Array) -> Array:
    """One key from several hashes or numbers a row."""
    key = np.zeros(len(hashes[0]), np.uint64)
    for column in hashes:
        key = (key ^ column.view(np.uint64)) * U64(0x9E3779B97F4A7C15)
        key ^= key >> U64(32)
    return key


def uniform(draw: Array, random_seed: int, purpose: int) -> Array:
    """A number in [0, 1) for each hash."""
    numbers = np.empty(len(draw))
    _uniform(fixed(draw), U64(random_seed << 8 | purpose), numbers)
    return numbers


@kernel
def _uniform(draw: Array, salt: np.uint64, numbers: Array) -> None:
    for row in range(len(draw)):
        numbers[row] = np.int64(mix(draw[row] ^ mix(salt)) >> U64(11)) * 2.0**-53


def find(table: Array, keys: Array) -> Array:
    """Where each key stands in the sorted `table`, or -1."""
    places = np.full(len(keys), -1, np.int32 if len(table) < 2**31 else np.int64)
    if len(table):
        # Most keys are absent, and a bitmap says so much faster than a search.
        shift = U64(64 - min(len(table).bit_length() + 4, 26))
        present = np.zeros(1 << (64 - int(shift)), bool)
        present[table >> shift] = True
        likely = np.flatnonzero(present[keys >> shift])
        nearest = np.minimum(np.searchsorted(table, keys[likely]), len(table) - 1)
        places[likely] = np.where(table[nearest] == keys[likely], nearest, -1)
    return places
