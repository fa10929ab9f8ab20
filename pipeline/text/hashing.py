"""Hashes that are the same in every process, and the machine operations that the text kernels are built from.

Kernels read eight bytes at a time, so every buffer that they are given ends in `PADDING` spare bytes.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from sentimill.pipeline.store import Array

PADDING = 16
U64 = np.uint64
_Function = TypeVar("_Function", bound=Callable[..., Any])
_MULTIPLIER, _SEED = U64(0x9E3779B97F4A7C15), U64(0xA0761D6478BD642F)
NOT = U64(0xE7037ED1A0B428DB)  # the hash of `not_word` is that of `word`, xor this
HIGH_BITS = U64(0x8080808080808080)


def kernel(function: _Function) -> _Function:
    """Kernels allocate nothing, which spares them Numba's reference counting on every array that they pass on."""
    return cast(_Function, njit(nogil=True, cache=True, _nrt=False, no_cfunc_wrapper=True)(function))


def part(function: _Function) -> _Function:
    """A piece of a kernel, compiled into its callers and cached with them."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(_Function, njit(_nrt=False, **options)(function))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


@intrinsic
def load(_: Any, data: Any, at: Any) -> Any:
    """Eight bytes from any position, the first of them lowest."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(data, types.int64), build


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Ask for an element to be brought into the processor's cache."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, arguments), ir.IntType(8).as_pointer())
        int32 = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], shape)
        builder.call(function, [address, int32(0), int32(3), int32(1)])
        return context.get_dummy_value()

    return types.none(array, types.uint64), build


@intrinsic
def trailing_zeros(_: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), build


@intrinsic
def mix(_: Any, value: Any) -> Any:
    """The two halves of a 128-bit product, folded together."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide, narrow = ir.IntType(128), ir.IntType(64)
        product = builder.mul(builder.zext(arguments[0], wide), wide(int(_MULTIPLIER)))
        return builder.xor(builder.trunc(product, narrow), builder.trunc(builder.lshr(product, wide(64)), narrow))

    return types.uint64(types.uint64), build


@part
def hash_span(data: Array, start: int, end: int, caseless: np.uint64) -> np.uint64:
    """`caseless` is 0, or HIGH_BITS to ignore the case of ASCII letters in a word."""
    state = _SEED + U64(end - start)
    while end - start > 8:
        eight = load(data, start)
        state = mix(mix(state) ^ (eight | (~eight & caseless) >> U64(2)))
        start += 8
    if end > start:
        eight = load(data, start)
        state = mix(state) ^ (eight | (~eight & caseless) >> U64(2)) << U64(64 - 8 * (end - start))
    return mix(mix(state))
