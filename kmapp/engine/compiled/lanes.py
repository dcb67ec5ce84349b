"""Sixteen float32 values as one Numba value, so that a kernel handles sixteen rows per instruction.

Numba vectorises simple loops by itself, but cannot keep several running sums in registers or transpose rows.
These are plain LLVM vector operations, which compile to whatever the processor has (AVX-512, AVX2, NEON).
Offsets count elements from the start of a C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

WIDTH = 16
COLUMNS = 8  # transposed at a time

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


def _indices(values: Any) -> Any:
    return ir.Constant(ir.VectorType(_INT, len(values)), list(values))


def _repeat(builder: Any, value: Any, times: int) -> Any:
    vector = builder.insert_element(ir.Constant(ir.VectorType(value.type, times), None), value, _INT(0))
    return builder.shuffle_vector(vector, vector, _indices([0] * times))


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
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    return _lanewise(lambda builder, *values: _llvm(builder, "llvm.fmuladd.v16f32", _FLOATS, *values), a, b, c)


@intrinsic
def root(_: Any, a: Any) -> Any:
    return _lanewise(lambda builder, a: _llvm(builder, "llvm.sqrt.v16f32", _FLOATS, a), a)


@intrinsic
def _subtract(_: Any, a: Any, b: Any) -> Any:
    return _lanewise(lambda builder, a, b: builder.fsub(a, b), a, b)


@overload(operator.sub)
def _minus(a: Any, b: Any) -> Any:
    return (lambda a, b: _subtract(a, b)) if a == b == _lanes else None


_minus.__annotations__.clear()  # Numba requires the lambda's signature to be the same, annotations included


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
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], ir.IntType(8))
        _llvm(builder, "llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(array, types.intp), build


@intrinsic
def transpose(_: Any, X: Any, rows: Any, first: Any, column: Any, origin: Any, scale: Any, out: Any, at: Any) -> Any:
    """Write (X[rows[first:first + 16], column:column + 8] - origin) * scale to `out`, as a vector per column.

    The vectors start at `at` and lie two widths apart. Columns past the last are not read, and give zeros.
    """
    doubles = ir.VectorType(ir.DoubleType(), COLUMNS)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        matrix, positions, first, column, center, factor, target, at = values
        whole = column.type
        columns = builder.extract_value(context.make_array(X)(context, builder, matrix).shape, 1)
        remaining = _repeat(builder, builder.trunc(builder.sub(columns, column), _INT), COLUMNS)
        inside = builder.icmp_signed("<", _indices(range(COLUMNS)), remaining)

        def piece(kind: Any, array: Any, offset: Any) -> Any:
            vector = ir.VectorType(context.get_value_type(kind.dtype), COLUMNS)
            address = _address(context, builder, kind, array, offset, vector)
            name = f"llvm.masked.load.v{COLUMNS}f{kind.dtype.bitwidth}.p0"
            read = _llvm(builder, name, vector, address, _INT(4), inside, ir.Constant(vector, None))
            return read if vector == doubles else builder.fpext(read, doubles)

        middle, pieces = piece(origin, center, column), []
        for lane in range(WIDTH):
            address = _address(context, builder, rows, positions, builder.add(first, whole(lane)), whole)
            row = piece(X, matrix, builder.add(builder.mul(builder.load(address, typ=whole), columns), column))
            scaled = builder.fmul(builder.fsub(row, middle), _repeat(builder, factor, COLUMNS))
            pieces.append(builder.fptrunc(scaled, ir.VectorType(ir.FloatType(), COLUMNS)))

        def shuffled(vectors: list[Any], picks: range) -> list[Any]:
            pairs = zip(vectors[::2], vectors[1::2], strict=True)
            return [builder.shuffle_vector(a, b, _indices(picks)) for a, b in pairs]

        vectors = shuffled(pieces, range(WIDTH))
        for _ in range(3):  # dealing out even and odd elements three times transposes eight columns
            vectors = shuffled(vectors, range(0, 2 * WIDTH, 2)) + shuffled(vectors, range(1, 2 * WIDTH, 2))
        for step, vector in enumerate(vectors):
            offset = builder.add(at, whole(2 * WIDTH * step))
            builder.store(vector, _address(context, builder, out, target, offset), align=4)

    return types.void(X, rows, types.intp, types.intp, origin, types.float64, out, types.intp), build
