"""Hashes of bytes that are the same in every process. Saved models depend on them."""

import numpy as np

from sentimill.pipeline.machine import U64, fold_product, load, part
from sentimill.pipeline.store import Array

NOT = U64(0xE7037ED1A0B428DB)  # the hash of `not_word` is that of `word`, xor this
CASELESS = U64(0x8080808080808080)
_ODD, _SEED, _NOT_UTF8 = U64(0x9E3779B97F4A7C15), U64(0xA0761D6478BD642F), U64(0x8EBC6AF09C88C6E3)
_FIRST_BYTES = np.array([255] * 16 + [0] * 16, np.uint8)


@part
def mix(value: np.uint64) -> np.uint64:
    return fold_product(value, _ODD)


@part
def _absorb(state: np.uint64, data: Array, at: int, size: int, caseless: np.uint64) -> np.uint64:
    low, high = load(data, at), load(data, at + 8)
    low = (low | (~low & caseless) >> U64(2)) & load(_FIRST_BYTES, 16 - size)
    high = (high | (~high & caseless) >> U64(2)) & load(_FIRST_BYTES, 24 - size)
    return fold_product(low ^ _NOT_UTF8, high ^ state)


@part
def hash_span(data: Array, start: int, end: int, caseless: np.uint64) -> np.uint64:
    """`caseless` is 0, or CASELESS to ignore the case of ASCII letters in a word."""
    state = _SEED * U64(2 * (end - start) + 1)
    while end - start > 16:
        state = _absorb(state, data, start, 16, caseless)
        start += 16
    return mix(_absorb(state, data, start, end - start, caseless))
