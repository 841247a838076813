"""Sixteen numbers as one value in compiled code, for loops that numba does not vectorise itself.

LLVM turns each operation into whatever vector instructions the processor has.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

WIDTH = 16
_INT = ir.IntType(32)
_LONGS = ir.VectorType(ir.IntType(64), WIDTH)
_LEAST_NORMAL = _LONGS(1 << 52)  # a processor may be set to take smaller doubles for zero
intrinsic: Callable[..., Any] = extending.intrinsic  # callers leave out the first argument


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, WIDTH))


def _row(context: Any, builder: Any, table_type: Any, table: Any, row: Any) -> Any:
    data = context.make_array(table_type)(context, builder, table).data
    vector = context.get_value_type(Lanes(table_type.dtype))
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [row])


@intrinsic
def load(typing: Any, table: Any, row: Any) -> Any:
    """A row of a contiguous array, taken as a table that is WIDTH wide."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, table, *values), align=4)

    return Lanes(table.dtype)(table, types.int64), generate


@intrinsic
def store(typing: Any, table: Any, row: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _row(context, builder, table, *values[:2]), align=4)
        return context.get_dummy_value()

    return types.void(table, types.int64, Lanes(table.dtype)), generate


def _repeated(builder: Any, number: Any) -> Any:
    empty = ir.Constant(ir.VectorType(number.type, WIDTH), None)
    first = builder.insert_element(empty, number, _INT(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT, WIDTH), None))


@intrinsic
def repeat(typing: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _repeated(builder, values[0])

    return Lanes(number)(number), generate


def _pairwise(build: Callable[[Any, Any, Any], Any], result: Any = None) -> Any:
    def operation(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return build(builder, *values)

        return (result or left)(left, left), generate

    return intrinsic(operation)


def _any(builder: Any, flags: Any) -> Any:
    return builder.icmp_unsigned(
        "!=", builder.bitcast(flags, ir.IntType(WIDTH)), ir.IntType(WIDTH)(0)
    )


def _llvm(builder: Any, name: str, *operands: Any) -> Any:
    """An LLVM function of lanes that hold no NaN."""
    vector = operands[0].type
    kind = ir.FunctionType(vector, [vector] * len(operands))
    full_name = f"llvm.{name}.v{WIDTH}{vector.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, kind, full_name)
    return builder.call(function, operands, fastmath=("nnan",))


plus = _pairwise(lambda b, x, y: b.fadd(x, y))
minus = _pairwise(lambda b, x, y: b.fsub(x, y))
plus_square = _pairwise(lambda b, total, gap: _llvm(b, "fmuladd", gap, gap, total))
# A comparison and a choice would become a masked store, which some processors do very slowly.
larger = _pairwise(lambda b, x, y: _llvm(b, "maxnum", x, y))
smaller = _pairwise(lambda b, x, y: _llvm(b, "minnum", x, y))
any_at_most = _pairwise(lambda b, x, y: _any(b, b.fcmp_ordered("<=", x, y)), types.boolean)


@intrinsic
def descend(typing: Any, at: Any, node: Any, left: Any, reading: Any, limit: Any) -> Any:
    """Lanes that are `at` the `node` go to `left`, or one past it if the reading is above."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_above = builder.zext(builder.fcmp_ordered(">", *values[3:]), values[0].type)
        is_here = builder.icmp_unsigned("==", *values[:2])
        return builder.select(is_here, builder.add(values[2], is_above), values[0])

    return at(at, at, at, reading, reading), generate


@intrinsic
def with_number(typing: Any, keys: Any, number: Any) -> Any:
    """Values that sort as the keys, which are not negative, and then as the numbers.

    The number is the low half of a double: few processors take the lesser of 64-bit integers.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.zext(builder.bitcast(values[0], ir.VectorType(_INT, WIDTH)), _LONGS)
        numbers = _repeated(builder, builder.zext(values[1], _LONGS.element))
        packed = builder.add(builder.shl(bits, _LONGS(32)), builder.or_(numbers, _LEAST_NORMAL))
        return builder.bitcast(packed, ir.VectorType(ir.DoubleType(), WIDTH))

    return Lanes(types.float64)(Lanes(types.float32), types.uint32), generate


@intrinsic
def key_of(typing: Any, numbered: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        packed = builder.sub(builder.bitcast(values[0], _LONGS), _LEAST_NORMAL)
        bits = builder.trunc(builder.lshr(packed, _LONGS(32)), ir.VectorType(_INT, WIDTH))
        return builder.bitcast(bits, ir.VectorType(ir.FloatType(), WIDTH))

    return Lanes(types.float32)(Lanes(types.float64)), generate
