"""Explicit vectors for numba kernels.

LLVM vectorises plain loops, but does not keep a tile of sums in registers, which is what brings a
matrix kernel near the processor's limit. A vector here is a value of any number of lanes that
LLVM spreads over the registers of whatever processor it compiles for.

Vectors take `+`, `-`, `*`, `/` and `<` with each other and with numbers, and `a * b + c` becomes
one fused instruction. Use them as `simd.load(...)`, inside kernels only. No index is checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, overload, register_model

from engine.arrays import Floats
from engine.jit import kernel

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]

LANES = 16 if "+avx512f" in _FEATURES else 8
"""Lanes of float32 in a vector of which 16 fit the registers: one of AVX's, or two of NEON's."""

CACHE_LINE = 16
"""Elements of float32."""

# Its own annotations describe the typing function, and not the call in a kernel.
intrinsic: Any = extending.intrinsic

_Typed = tuple[Any, Callable[..., Any]]


@kernel
def aligned(size: int) -> Floats:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    memory = np.zeros(size + CACHE_LINE, np.float32)
    start = -(np.int64(memory.ctypes.data) // 4) % CACHE_LINE
    return memory[start : start + size]


class _Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: _Vector) -> Any:
    """Return `value` as a vector: itself if it is one, and otherwise in every lane."""
    if isinstance(kind, _Vector):
        return value
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    first = builder.insert_element(
        empty, context.cast(builder, value, kind, vector.dtype), ir.IntType(32)(0)
    )
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), vector.lanes)(None))


def _address(context: Any, builder: Any, signature: Any, values: Any, target: Any) -> Any:
    """Point at the element of an array, the first argument, that the second one names."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    if isinstance(index_type, types.BaseTuple):
        pairs = zip(cgutils.unpack_tuple(builder, values[1]), signature.args[1], strict=True)
        index = [context.cast(builder, value, kind, types.intp) for value, kind in pairs]
        pointer = cgutils.get_item_pointer(context, builder, array_type, array, index)
    else:
        pointer = builder.gep(
            array.data, [context.cast(builder, values[1], index_type, types.intp)]
        )
    return builder.bitcast(pointer, target.as_pointer())


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    """Call one of LLVM's own functions of vectors."""
    vector = values[0].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    kind = ir.FunctionType(vector, [vector] * len(values))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, values)


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, index: Any, lanes: Any) -> _Typed | None:
    """Read `lanes` (a constant) consecutive elements from a full index tuple, or a flat index."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = _Vector(array.dtype, lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = _address(context, builder, signature, values, context.get_value_type(vector))
        return builder.load(pointer, align=array.dtype.bitwidth // 8)

    return vector(array, index, lanes), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> _Typed | None:
    """Write a vector to consecutive elements of an array of its type."""
    if array.dtype != vector.dtype:
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = _address(context, builder, signature, values, values[2].type)
        builder.store(values[2], pointer, align=array.dtype.bitwidth // 8)

    return types.void(array, index, vector), generate


@intrinsic
def item(typing: Any, array: Any, index: Any) -> _Typed:
    """Read one element, without the test for a negative index that `array[index]` makes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        element = context.get_data_type(array.dtype)
        return builder.load(_address(context, builder, signature, values, element))

    return array.dtype(array, index), generate


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> _Typed:
    """Ask for an element's cache line ahead of its use."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, int32 = (
            _address(context, builder, signature, values, ir.IntType(8)),
            ir.IntType(32),
        )
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, int32(0), int32(2), int32(1)])

    return types.void(array, index), generate


@intrinsic(prefer_literal=True)
def splat(typing: Any, number: Any, lanes: Any) -> _Typed | None:
    """Make a vector of the number's type with the number in each of `lanes` (a constant)."""
    if not isinstance(lanes, types.IntegerLiteral):
        return None
    vector = _Vector(types.unliteral(number), lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], number, vector)

    return vector(number, lanes), generate


@intrinsic
def transpose(typing: Any, rows: Any) -> _Typed:
    """Transpose a tuple of n vectors of n lanes, where n is a power of two."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors, half = cgutils.unpack_tuple(builder, values[0]), rows.count // 2
        order = [lane // 2 + lane % 2 * rows.count for lane in range(2 * rows.count)]
        mask = ir.VectorType(ir.IntType(32), rows.count)
        masks = mask(order[: rows.count]), mask(order[rows.count :])
        for _ in range(half.bit_length()):
            pairs = zip(vectors[:half], vectors[half:], strict=True)
            vectors = [builder.shuffle_vector(a, b, lanes) for a, b in pairs for lanes in masks]
        return context.make_tuple(builder, rows, vectors)

    return rows(rows), generate


@intrinsic
def widen(typing: Any, vector: Any) -> _Typed:
    """Convert a vector of float32 to float64."""
    wide = _Vector(types.float64, vector.lanes)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fpext(values[0], context.get_value_type(wide))

    return wide(vector), generate


@intrinsic
def total(typing: Any, vector: Any) -> _Typed:
    """Add up a vector's lanes, pairwise."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, lanes = values[0], vector.lanes
        while lanes > 1:
            lanes //= 2
            mask = ir.VectorType(ir.IntType(32), lanes)
            low, high = (mask(list(range(start, start + lanes))) for start in (0, lanes))
            value = builder.fadd(*(builder.shuffle_vector(value, value, m) for m in (low, high)))
        return builder.extract_element(value, ir.IntType(32)(0))

    return vector.dtype(vector), generate


def _lanewise(emit: Callable[..., Any], *kinds: Any, compares: bool = False) -> _Typed | None:
    """Type and generate `emit(builder, *operands)`, where numbers stand for whole vectors."""
    vectors = [kind for kind in kinds if isinstance(kind, _Vector) and kind.dtype != types.boolean]
    if len(set(vectors)) != 1:
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, vectors[0]) for pair in pairs))

    return (_Vector(types.boolean, vectors[0].lanes) if compares else vectors[0])(*kinds), generate


def _define_operator(symbols: list[Any], emit: Callable[..., Any], compares: bool = False) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> _Typed | None:
        return _lanewise(emit, a, b, compares=compares)

    def choose(a, b):  # type: ignore[no-untyped-def]  # numba wants the lambda's very signature
        if isinstance(a, _Vector) or isinstance(b, _Vector):
            return lambda a, b: apply(a, b)
        return None

    for symbol in symbols:
        overload(symbol)(choose)


_FUSE = ("contract",)
_define_operator([operator.add, operator.iadd], lambda ir, a, b: ir.fadd(a, b, flags=_FUSE))
_define_operator([operator.sub, operator.isub], lambda ir, a, b: ir.fsub(a, b, flags=_FUSE))
_define_operator([operator.mul, operator.imul], lambda ir, a, b: ir.fmul(a, b, flags=_FUSE))
_define_operator([operator.truediv], lambda ir, a, b: ir.fdiv(a, b))
_define_operator([operator.lt], lambda ir, a, b: ir.fcmp_ordered("<", a, b), compares=True)


@intrinsic
def where(typing: Any, mask: Any, a: Any, b: Any) -> _Typed | None:
    """Take `a` in the lanes where the mask, a comparison, holds, and `b` in the others."""
    return _lanewise(lambda builder, *operands: builder.select(*operands), mask, a, b)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@intrinsic
def maximum(typing: Any, a: Any, b: Any) -> _Typed | None:
    """Take the larger in each lane."""
    return _lanewise(_larger, a, b)


@intrinsic
def minimum(typing: Any, a: Any, b: Any) -> _Typed | None:
    """Take the smaller in each lane."""
    return _lanewise(lambda ir, a, b: ir.select(ir.fcmp_ordered("<", a, b), a, b), a, b)


@intrinsic
def sqrt(typing: Any, a: Any) -> _Typed | None:
    """Take the square root of each lane."""
    return _lanewise(lambda builder, a: _llvm(builder, "sqrt", a), a)


# 2**f for f in [-1/2, 1/2], highest power first, to a relative error of 1e-7.
_EXP2 = (1.535336e-4, 1.3398874e-3, 9.6184374e-3, 5.5503325e-2, 0.24022648, 0.69314720, 1.0)
_LOG2_E = 1.4426950408889634
_LEAST_POWER = -80.0  # far enough above the denormals that products of results stay fast


def _exp(builder: Any, x: Any) -> Any:
    floats, ints = x.type, ir.VectorType(ir.IntType(32), x.type.count)
    scaled = builder.fmul(x, floats(_LOG2_E))
    power = _larger(builder, scaled, floats(_LEAST_POWER))
    whole = _llvm(builder, "rint", power)
    fraction, value = builder.fsub(power, whole), floats(_EXP2[0])
    for coefficient in _EXP2[1:]:
        value = _llvm(builder, "fmuladd", value, fraction, floats(coefficient))
    exponent = builder.shl(builder.fptosi(whole, ints), ints(23))
    value = builder.bitcast(builder.add(builder.bitcast(value, ints), exponent), floats)
    return builder.select(builder.fcmp_ordered(">", scaled, floats(_LEAST_POWER)), value, floats(0))


@intrinsic
def exp(typing: Any, x: Any) -> _Typed | None:
    """Exponentiate float32 lanes of at most 80. Those under -55, and -inf, give exactly 0."""
    return _lanewise(_exp, x) if x.dtype == types.float32 else None
