"""How kernels are compiled, and the few machine operations that Numba has no spelling for.

A wrongly guessed branch costs as much as a whole word, so text kernels look at `WIDTH` bytes at once where they can.
They read past what they need: every byte buffer that they are given ends in `PADDING` spare bytes.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

from sentimill.pipeline.store import Array

WIDTH = 32
AHEAD = 32  # how many elements early a loop asks for what it will need from memory
PADDING = 4 * WIDTH
U64 = np.uint64  # as an index, it spares Numba's check for a negative one
I64 = cast(Callable[[Any], int], np.int64)
_LEAN: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
_PART: dict[str, Any] = _LEAN | {"no_cpython_wrapper": True}
_Function = TypeVar("_Function", bound=Callable[..., Any])


class _QuickCache(FunctionCache):
    """Before it loads a cached function, Numba imports all that it would need to compile one, SciPy's BLAS included.

    That takes several times as long as the rest of a worker's start, and a kernel needs none of it.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(AttributeError, OSError):  # the method is not public
            return self._load_overload(signature, context)
        return super().load_overload(signature, context)

    def _index_key(self, *arguments: Any) -> Any:
        # Numba watches only a kernel's own file, and would keep stale parts and constants from its neighbours.
        return super()._index_key(*arguments), _sources(Path(self._py_func.__code__.co_filename).parent)


@cache
def _sources(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in (Path(__file__), *sorted(folder.glob("*.py")))))


def fixed(array: Array) -> Array:
    """A read-only view, as when mapped from a file. Numba would compile a kernel again for an array that is not."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def pick(where: Array, these: Array | np.int8, others: Array | np.int8) -> Array:
    """`np.where` for int8, ten times as fast where `where` is hard to guess."""
    return others ^ (these ^ others) & -where.view(np.int8)


def kernel(function: _Function) -> _Function:
    """Kernels allocate nothing, which spares them Numba's reference counting on every array that they pass on."""
    compiled = njit(nogil=True, **_LEAN)(function)
    compiled._cache = _QuickCache(function)
    compiled._compilation_chain_init_hook = lambda: None  # it imports every installed extension, and we use none
    return cast(_Function, compiled)


def part(function: _Function) -> _Function:
    """A piece of a kernel, compiled into its callers and cached with them."""
    return cast(_Function, njit(forceinline=True, **_PART)(function))


def operation(function: Callable[..., Any]) -> Callable[..., Any]:
    """It is given the types of a call's arguments, and answers with a signature and a builder of LLVM code."""
    return intrinsic(function)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _vector(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature, arguments)
    return builder.load(builder.bitcast(address, ir.VectorType(ir.IntType(8), WIDTH).as_pointer()), align=1)


def _bits(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(WIDTH)), ir.IntType(64))


@operation
def load(_: Any, data: Any, at: Any) -> Any:
    """Eight bytes from any position, the first of them lowest."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(data, types.int64), build


@operation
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


@operation
def trailing_zeros(_: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), build


@operation
def copy(_: Any, source: Any, start: Any, target: Any, at: Any) -> Any:
    """Copy WIDTH bytes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _vector(context, builder, signature, arguments)
        address = builder.gep(context.make_array(target)(context, builder, arguments[2]).data, [arguments[3]])
        builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)
        return context.get_dummy_value()

    return types.none(source, types.int64, target, types.int64), build


@operation
def between(_: Any, data: Any, at: Any, low: Any, high: Any) -> Any:
    """A bit for each of the next WIDTH bytes, set where low <= byte <= high."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, first = _vector(context, builder, signature, arguments), ir.IntType(32)(0)
        everywhere = ir.VectorType(first.type, WIDTH)(None)
        lows, spans = (
            builder.shuffle_vector(builder.insert_element(vector, byte, first), vector, everywhere)
            for byte in (arguments[2], builder.sub(arguments[3], arguments[2]))
        )
        return _bits(builder, builder.icmp_unsigned("<=", builder.sub(vector, lows), spans))

    return types.int64(data, types.int64, types.uint8, types.uint8), build


@operation
def doubled(_: Any, data: Any, at: Any) -> Any:
    """A bit for each of the next WIDTH bytes, set where the byte after it is the same."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = arguments[1], builder.add(arguments[1], arguments[1].type(1))
        vectors = [_vector(context, builder, signature, [arguments[0], place]) for place in places]
        return _bits(builder, builder.icmp_unsigned("==", *vectors))

    return types.int64(data, types.int64), build


@operation
def fold_product(_: Any, left: Any, right: Any) -> Any:
    """The two halves of a 128-bit product, xored."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide, narrow = ir.IntType(128), ir.IntType(64)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.xor(builder.trunc(product, narrow), builder.trunc(builder.lshr(product, wide(64)), narrow))

    return types.uint64(types.uint64, types.uint64), build
