"""Sixteen floats as one value, for compiled loops that are too short for the compiler to vectorise well.

Lanes take part in arithmetic, `abs` and comparisons as a NumPy array would, but live in registers. LLVM maps
them onto whatever vector instructions the processor has. A comparison gives a *mask*, which combines with
`&` and `|` and counts as 0 or 1 in arithmetic. All this works only in compiled functions.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 16

Lanes: TypeAlias = Any
"""Lanes or a mask. Wherever lanes are expected, a number stands for sixteen copies of itself."""

intrinsic: Any = extending.intrinsic  # its own annotations expect callers to pass the first parameter

_FLOATS, _FLAGS, _INTS = (ir.VectorType(each, WIDTH) for each in (ir.FloatType(), *map(ir.IntType, (1, 32))))


class _Vector(types.Type):
    """Numba's type of both lanes and masks."""


_LANES, _MASK = _Vector("Lanes"), _Vector("Mask")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, _FLOATS if kind == _LANES else _FLAGS)


def _copies(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    vector = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(vector, vector, _INTS(None))


def _as_lanes(context: Any, builder: ir.IRBuilder, value: ir.Value, kind: types.Type) -> ir.Value:
    if isinstance(kind, _Vector):
        return value if kind == _LANES else builder.uitofp(value, _FLOATS)
    return _copies(builder, context.cast(builder, value, kind, types.float32))


def _llvm(builder: ir.IRBuilder, name: str, result: ir.Type, *values: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values)


def _on_lanes(emit: Callable[..., ir.Value]) -> Callable[..., ir.Value]:
    """Numba's code generator for `emit`, which takes a builder and lanes."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_lanes(context, builder, *pair) for pair in pairs))

    return generate


def _binary(function: Callable[..., Any], result: _Vector, generate: Callable[..., ir.Value]) -> None:
    def typer(a: types.Type, b: types.Type) -> _Vector | None:
        return result if isinstance(a, _Vector) or isinstance(b, _Vector) else None

    type_callable(function)(lambda context: typer)
    for kinds in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
        lower_builtin(function, *kinds)(generate)


def _unary(function: Callable[..., Any], emit: Callable[..., ir.Value]) -> None:
    type_callable(function)(lambda context: lambda a: _LANES if a == _LANES else None)
    lower_builtin(function, _Vector)(_on_lanes(emit))


def _comparing(sign: str) -> Callable[..., ir.Value]:
    return _on_lanes(lambda builder, a, b: builder.fcmp_ordered(sign, a, b))


def _choosing(sign: str) -> Callable[..., ir.Value]:
    return _on_lanes(lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _form in (_name, f"i{_name}"):
        _binary(getattr(operator, _form), _LANES, _on_lanes(getattr(ir.IRBuilder, _instruction)))
_binary(operator.lt, _MASK, _comparing("<"))
_binary(operator.gt, _MASK, _comparing(">"))
_binary(operator.and_, _MASK, lambda context, builder, signature, masks: builder.and_(*masks))
_binary(operator.or_, _MASK, lambda context, builder, signature, masks: builder.or_(*masks))
_binary(min, _LANES, _choosing("<"))
_binary(max, _LANES, _choosing(">"))
_unary(operator.neg, ir.IRBuilder.fneg)
_unary(abs, lambda builder, a: _llvm(builder, "fabs.v16f32", _FLOATS, a))


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """Sixteen copies of a number."""
    return _LANES(number), _on_lanes(lambda builder, a: a)


@intrinsic
def ramp(_: Any) -> Any:
    """0, 1, ..., 15."""
    return _LANES(), _on_lanes(lambda builder: _FLOATS(list(map(float, range(WIDTH)))))


@intrinsic
def sqrt(_: Any, lanes: Any) -> Any:
    return _LANES(lanes), _on_lanes(lambda builder, a: _llvm(builder, "sqrt.v16f32", _FLOATS, a))


@intrinsic
def floor(_: Any, lanes: Any) -> Any:
    return _LANES(lanes), _on_lanes(lambda builder, a: _llvm(builder, "floor.v16f32", _FLOATS, a))


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: ir.IRBuilder, a: ir.Value) -> ir.Value:
        return _llvm(builder, "vector.reduce.fadd.v16f32", _FLOATS.element, _FLOATS.element(0), a)

    return types.float32(lanes), _on_lanes(emit)


@intrinsic
def where(_: Any, mask: Any, this: Any, that: Any) -> Any:
    """`this` in the lanes of the mask, and `that` in the others."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        choices = (_as_lanes(context, builder, values[k], signature.args[k]) for k in (1, 2))
        return builder.select(values[0], *choices)

    return _LANES(_MASK, this, that), generate


@intrinsic
def bits_of(_: Any, mask: Any) -> Any:
    """A mask as an integer, with the first lane in the lowest bit."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, masks: list[ir.Value]) -> ir.Value:
        return builder.zext(builder.bitcast(masks[0], ir.IntType(WIDTH)), cgutils.intp_t)

    return types.intp(_MASK), generate


@intrinsic
def trailing_zeros(_: Any, bits: Any) -> Any:
    """The first lane among such bits, which are not all zero."""
    return types.intp(types.intp), lambda context, builder, _, words: builder.cttz(words[0], cgutils.true_bit)


@intrinsic
def ones(_: Any, word: Any) -> Any:
    """How many bits of a word are set."""
    return types.intp(types.uint64), lambda context, builder, _, words: builder.ctpop(words[0])


def _cells(context: Any, builder: ir.IRBuilder, kind: types.Array, values: list[ir.Value]) -> list[ir.Value]:
    """The address and alignment of `table[row, at]`, and which of the cells from there on are in the row."""
    table, row, at = context.make_array(kind)(context, builder, values[0]), *values[1:3]
    left = builder.trunc(builder.sub(builder.extract_value(table.shape, 1), at), cgutils.int32_t)
    inside = builder.icmp_signed("<", _INTS(list(range(WIDTH))), _copies(builder, left))
    return [cgutils.get_item_pointer(context, builder, kind, table, [row, at]), cgutils.int32_t(4), inside]


def _is_table(kind: types.Type) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


@intrinsic
def load(_: Any, table: Any, row: Any, at: Any) -> Any:
    """`table[row, at : at + 16]` of a contiguous array of float32, with zeros past the row's end."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        cells = _cells(context, builder, table, values)
        return _llvm(builder, "masked.load.v16f32.p0", _FLOATS, *cells, _FLOATS(None))

    return (_LANES(table, types.intp, types.intp), generate) if _is_table(table) else None


@intrinsic
def store(_: Any, table: Any, row: Any, at: Any, lanes: Any) -> Any:
    """Write `table[row, at : at + 16]`, as far as the row goes."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> None:
        cells = _cells(context, builder, table, values)
        _llvm(
            builder,
            "masked.store.v16f32.p0",
            ir.VoidType(),
            _as_lanes(context, builder, values[3], lanes),
            *cells,
        )

    return (types.void(table, types.intp, types.intp, lanes), generate) if _is_table(table) else None


@intrinsic
def pixels(_: Any, bitmap: Any, x: Any, y: Any) -> Any:
    """The mask of the points that are on a set bit. The leftmost of a byte's eight pixels is its lowest."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: list[ir.Value]) -> ir.Value:
        array = context.make_array(bitmap)(context, builder, values[0])
        height, width = (
            _copies(builder, builder.trunc(n, _INTS.element))
            for n in cgutils.unpack_tuple(builder, array.shape)
        )
        column, row = (builder.fptosi(each, _INTS) for each in values[1:])
        byte = builder.ashr(column, _INTS(3))
        inside = builder.and_(
            builder.icmp_unsigned("<", byte, width), builder.icmp_unsigned("<", row, height)
        )
        offsets = builder.select(inside, builder.add(builder.mul(row, width), byte), _INTS(0))
        found = _INTS(None)
        for lane in map(cgutils.int32_t, range(WIDTH)):
            octet = builder.load(builder.gep(array.data, [builder.extract_element(offsets, lane)]))
            found = builder.insert_element(found, builder.zext(octet, _INTS.element), lane)
        return builder.and_(
            inside, builder.trunc(builder.lshr(found, builder.and_(column, _INTS(7))), _FLAGS)
        )

    return _MASK(bitmap, _LANES, _LANES), generate
