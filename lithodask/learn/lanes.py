"""Sixteen numbers as one value in compiled code, for loops that numba does not vectorise itself.

LLVM turns each operation into whatever vector instructions the processor has.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

WIDTH = 16
_INT = ir.IntType(32)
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


@intrinsic
def repeat(typing: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        empty = ir.Constant(ir.VectorType(values[0].type, WIDTH), None)
        first = builder.insert_element(empty, values[0], _INT(0))
        return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT, WIDTH), None))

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


plus = _pairwise(lambda b, x, y: b.fadd(x, y))
minus = _pairwise(lambda b, x, y: b.fsub(x, y))
plus_square = _pairwise(lambda b, x, y: b.fadd(x, b.fmul(y, y)))
larger = _pairwise(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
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
def in_order(typing: Any, key: Any, number: Any, other_key: Any, other_number: Any) -> Any:
    """Sort two (key, number) pairs in each lane: the lesser key and number, then the greater."""
    result = types.Tuple([key, number, key, number])

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        keys, numbers = values[::2], values[1::2]
        tie = builder.and_(builder.fcmp_ordered("==", *keys), builder.icmp_unsigned("<", *numbers))
        first = builder.or_(builder.fcmp_ordered("<", *keys), tie)
        pairs = (keys, numbers, keys[::-1], numbers[::-1])
        return context.make_tuple(builder, result, [builder.select(first, *pair) for pair in pairs])

    return result(key, number, key, number), generate
