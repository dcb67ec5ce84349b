"""A float32 for each row of a tile as one Numba value, so that an instruction handles many rows.

Numba vectorises simple loops by itself, but cannot keep several running sums in registers or transpose rows.
These are plain LLVM vector operations, which compile to whatever the processor has (AVX-512, AVX2, NEON).
Offsets count elements from the start of a C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, codegen, config
from numba.extending import models, register_model

_FEATURES: str = config.CPU_FEATURES or codegen.get_host_cpu_features()  # type: ignore[attr-defined]

# Four running sums must keep the multipliers busy and still leave half the registers free. So a value is two of
# AVX-512's 32 registers, two of AVX2's 16, or four of NEON's 32.
WIDTH = 32 if "+avx512f" in _FEATURES else 16
ROWS, COLUMNS = 8, 4  # transposed at a time
CACHE_LINE = 64  # bytes

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)
intrinsic: Callable[[Any], Any] = extending.intrinsic  # callers leave out the first parameter


class _LanesType(types.Type):
    pass


_lanes = _LanesType("kmapp.lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _shuffle(builder: Any, a: Any, b: Any, picks: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT, len(picks)), list(picks)))


def _repeat(builder: Any, value: Any, times: int) -> Any:
    vector = builder.insert_element(ir.Constant(ir.VectorType(value.type, times), None), value, _INT(0))
    return _shuffle(builder, vector, vector, [0] * times)


def _llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, target: Any = _FLOATS) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), target.as_pointer())


def _lanewise(build: Callable[..., Any], *operands: Any) -> tuple[Any, Any]:
    return _lanes(*operands), lambda context, builder, signature, values: build(builder, *values)


def _if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return _lanewise(lambda builder, value: _repeat(builder, value, WIDTH), types.float32)


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return _lanewise(_if_less, a, b, then, otherwise)


@intrinsic
def any_less(_: Any, a: Any, b: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _llvm(builder, f"llvm.vector.reduce.or.v{WIDTH}i1", ir.IntType(1), builder.fcmp_ordered("<", *values))

    return types.boolean(a, b), build


@intrinsic
def smaller(_: Any, a: Any, b: Any) -> Any:
    """`b` if either is NaN."""
    return _lanewise(lambda builder, a, b: _if_less(builder, a, b, a, b), a, b)


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    return _lanewise(lambda builder, *values: _llvm(builder, f"llvm.fmuladd.v{WIDTH}f32", _FLOATS, *values), a, b, c)


@intrinsic
def root(_: Any, a: Any) -> Any:
    return _lanewise(lambda builder, a: _llvm(builder, f"llvm.sqrt.v{WIDTH}f32", _FLOATS, a), a)


def _define(symbol: Any, instruction: str) -> None:
    extending.type_callable(symbol)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    extending.lower_builtin(symbol, _LanesType, _LanesType)(
        lambda context, builder, signature, values: getattr(builder, instruction)(*values)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4, typ=_FLOATS)

    return _lanes(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, value), build


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Its position, in a whole number that is not 0."""
    return bits(bits), lambda context, builder, signature, values: builder.cttz(values[0], cgutils.true_bit)


@intrinsic
def prefetch(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """Ask for `count` elements to be brought into the cache."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start, whole = _address(context, builder, array, values[0], values[1], ir.IntType(8)), values[2].type
        end = builder.add(builder.mul(values[2], whole(array.dtype.bitwidth // 8)), whole(CACHE_LINE - 1))
        with cgutils.for_range_slice(builder, whole(0), end, whole(CACHE_LINE)) as (byte, _):
            _llvm(builder, "llvm.prefetch.p0", ir.VoidType(), builder.gep(start, [byte]), _INT(0), _INT(3), _INT(1))

    return types.void(array, types.intp, types.intp), build


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Two 4 x 4 blocks, side by side in four vectors. No value leaves its block, which is what processors do fast."""
    a, b, c, d = rows
    singles = [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]
    pairs = [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]
    halves = [(_shuffle(builder, a, b, picks), _shuffle(builder, c, d, picks)) for picks in singles]
    return [_shuffle(builder, upper, lower, picks) for upper, lower in halves for picks in pairs]


@intrinsic
def transpose(_: Any, X: Any, rows: Any, first: Any, origin: Any, scale: Any, out: Any, at: Any) -> Any:
    """Write (X[rows[first:first + 8]] - origin) * scale to `out` from `at`, with the columns a width apart.

    Columns go four at a time, so X must have at least four; the last four may overlap those before.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        matrix, positions, first, center, factor, target, at = values
        whole, doubles = first.type, ir.VectorType(ir.DoubleType(), ROWS)
        columns = builder.extract_value(context.make_array(X)(context, builder, matrix).shape, 1)

        def read(kind: Any, array: Any, offset: Any, what: Any) -> Any:
            return builder.load(_address(context, builder, kind, array, offset, what), align=4, typ=what)

        def two_pieces(kind: Any, array: Any, *offsets: Any) -> Any:
            piece = ir.VectorType(context.get_value_type(kind.dtype), COLUMNS)
            left, right = (read(kind, array, offset, piece) for offset in offsets)
            joined = _shuffle(builder, left, right, range(ROWS))
            return joined if joined.type == doubles else builder.fpext(joined, doubles)

        numbers = [read(rows, positions, builder.add(first, whole(row)), whole) for row in range(ROWS)]
        starts = [builder.mul(number, columns) for number in numbers]
        last = builder.sub(columns, whole(COLUMNS))
        with cgutils.for_range_slice(builder, whole(0), columns, whole(COLUMNS)) as (column, _):
            column = builder.select(builder.icmp_signed("<", column, last), column, last)
            middle, pairs = two_pieces(origin, center, column, column), []
            for row in range(COLUMNS):
                pair = two_pieces(X, matrix, *(builder.add(start, column) for start in starts[row::COLUMNS]))
                scaled = builder.fmul(builder.fsub(pair, middle), _repeat(builder, factor, ROWS))
                pairs.append(builder.fptrunc(scaled, ir.VectorType(ir.FloatType(), ROWS)))
            for step, vector in enumerate(_transposed(builder, pairs)):
                offset = builder.add(at, builder.mul(builder.add(column, whole(step)), whole(WIDTH)))
                builder.store(vector, _address(context, builder, out, target, offset, vector.type), align=4)

    return types.void(X, rows, types.intp, origin, types.float64, out, types.intp), build
