"""Machine instructions for the operators and functions of `sandbox.jit.values`.

Arithmetic is never fused or reordered, so a result has the same bits at any register width.
"""

import functools
import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_builtin, lower_getattr_generic

from sandbox.jit import values
from sandbox.jit.backend.kinds import (
    FLOATS,
    I32,
    I64,
    INDEX_SHIFT,
    INDICES,
    MASK,
    SCALAR_OF_LANE,
    WIDE_FLOAT,
    WIDE_INT,
    BitsIteratorType,
    LanesType,
    VectorType,
    implement,
)

_WITH_LANES = ((LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType))


def shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    """Pick lanes out of two registers laid end to end."""
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(I32, len(order)), order))


def repeated(builder: Any, value: Any) -> Any:
    """Repeat a number across all lanes."""
    first = builder.insert_element(ir.VectorType(value.type, values.LANES)(ir.Undefined), value, I32(0))
    return shuffle(builder, first, first, [0] * values.LANES)


def convert(context: Any, builder: Any, value: Any, have: Any, want: Any) -> Any:
    """Cast a value, repeating a number across all lanes where lanes are wanted."""
    if want != FLOATS or have == FLOATS:
        return context.cast(builder, value, have, want)
    return repeated(builder, context.cast(builder, value, have, types.float32))


def _common(*kinds: Any) -> Any:
    """Return the type in which some operands combine: lanes if any is, else float. Return None for a non-number."""
    if all(kind == FLOATS or isinstance(kind, types.Number) for kind in kinds):
        return FLOATS if FLOATS in kinds else types.float64
    return None


def _operands(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Return the arguments of a call, converted to their common type."""
    want = _common(*signature.args)
    return [convert(context, builder, *pair, want) for pair in zip(arguments, signature.args, strict=True)]


def components(builder: Any, vector: Any) -> list[Any]:
    """Return the LLVM values of a vector's components."""
    return [builder.extract_value(vector, axis) for axis in range(len(vector.type.elements))]


def _define_arithmetic(function: Any, instruction: str, scales: bool) -> None:
    """Define an operator on lanes and on vectors. A vector takes a number if `scales`, and otherwise a vector."""

    def typer(a: Any, b: Any) -> Any:
        if isinstance(a, VectorType):
            return a if (_common(a.component, b) == a.component if scales else a == b) else None
        return FLOATS if _common(a, b) == FLOATS else None

    @implement(function, typer, *_WITH_LANES, (VectorType, types.Any))
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        emit = getattr(builder, instruction)
        a, b = signature.args
        if not isinstance(a, VectorType):
            return emit(*_operands(context, builder, signature, arguments))
        if scales:
            right = [convert(context, builder, arguments[1], b, a.component)] * a.size
        else:
            right = components(builder, arguments[1])
        return cgutils.pack_struct(builder, list(map(emit, components(builder, arguments[0]), right)))


def _define_comparison(function: Any, symbol: str) -> None:
    def typer(a: Any, b: Any) -> Any:
        return MASK if _common(a, b) == FLOATS or (a == INDICES and isinstance(b, types.Integer)) else None

    @implement(function, typer, *_WITH_LANES)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if signature.args[0] == INDICES:
            number = context.cast(builder, arguments[1], signature.args[1], types.int32)
            return builder.icmp_signed(symbol, arguments[0], repeated(builder, builder.shl(number, I32(INDEX_SHIFT))))
        return builder.fcmp_ordered(symbol, *_operands(context, builder, signature, arguments))


def _define_logic(function: Any, instruction: str) -> None:
    @implement(function, lambda a, b: MASK if a == b == MASK else None, (LanesType, LanesType))
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)


def _define_extreme(function: Any, symbol: str) -> None:
    """Define `minimum` or `maximum` as a comparison and a select."""

    @implement(function, lambda a, b: _common(a, b))
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b = _operands(context, builder, signature, arguments)
        return builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _function in (getattr(operator, _name), getattr(operator, f"i{_name}")):
        _define_arithmetic(_function, _instruction, scales=_name in ("mul", "truediv"))
for _function, _symbol in {operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="}.items():
    _define_comparison(_function, _symbol)
_define_logic(operator.and_, "and_")
_define_logic(operator.or_, "or_")
_define_extreme(values.minimum, "<")
_define_extreme(values.maximum, ">")


@implement(operator.neg, lambda a: a if a == FLOATS or isinstance(a, VectorType) else None, (LanesType,), (VectorType,))
def _negate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if signature.return_type == FLOATS:
        return builder.fneg(arguments[0])
    return cgutils.pack_struct(builder, [builder.fneg(part) for part in components(builder, arguments[0])])


@implement(operator.invert, lambda mask: MASK if mask == MASK else None, (LanesType,))
def _invert(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.not_(arguments[0])


def _type_one_lane(lanes: Any, index: Any) -> Any:
    return SCALAR_OF_LANE[lanes.element] if isinstance(lanes, LanesType) else None


@implement(operator.getitem, _type_one_lane, (LanesType, types.Integer))
def _one_lane(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    value = context.cast(builder, builder.extract_element(*arguments), signature.args[0].element, signature.return_type)
    return builder.ashr(value, value.type(INDEX_SHIFT)) if signature.args[0] == INDICES else value


def _type_vec(x: Any, y: Any, z: Any = None) -> Any:
    parts = (x, y) if z is None else (x, y, z)
    return _common(*parts) and VectorType(_common(*parts), len(parts))


@implement(values.vec, _type_vec)
def _vec(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return cgutils.pack_struct(builder, _operands(context, builder, signature, arguments))


@implement(values.like, lambda vector, model: model if isinstance(vector, VectorType) else None)
def _like(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    have, want = signature.args
    parts = [_component(context, builder, have, arguments[0], name) for name in "xyz"[: want.size]]
    return cgutils.pack_struct(
        builder, [convert(context, builder, part, have.component, want.component) for part in parts]
    )


@implement(values.is_3d, lambda vector: types.boolean if isinstance(vector, VectorType) else None)
def _is_3d(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.get_constant(types.boolean, signature.args[0].size == 3)


@implement(values.sqrt, lambda value: _common(value))
def _sqrt(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (value,) = _operands(context, builder, signature, arguments)
    name = f"llvm.sqrt.v{values.LANES}f32" if signature.return_type == FLOATS else "llvm.sqrt.f64"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(value.type, [value.type]), name)
    return builder.call(function, [value])


@implement(abs, lambda lanes: FLOATS if lanes == FLOATS else None, (LanesType,))
def _absolute(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    name, kind = f"llvm.fabs.v{values.LANES}f32", ir.FunctionType(WIDE_FLOAT, [WIDE_FLOAT])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@implement(abs, lambda v: types.float64 if v == VectorType(types.float64, 3) else None, (VectorType,))
def _magnitude(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Make `abs` of a 3D vector its length, so that one expression serves a spin in 2D and in 3D."""
    squared = functools.reduce(builder.fadd, [builder.fmul(part, part) for part in components(builder, arguments[0])])
    return _sqrt(context, builder, types.float64(types.float64), [squared])


@implement(values.where, lambda mask, yes, no: FLOATS if mask == MASK and _common(yes, no) else None)
def _where(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    yes, no = (convert(context, builder, arguments[i], signature.args[i], FLOATS) for i in (1, 2))
    return builder.select(arguments[0], yes, no)


@implement(values.any_lane, lambda mask: types.boolean if mask == MASK else None)
def _any_lane(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    bits = builder.bitcast(arguments[0], ir.IntType(values.LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@implement(values.bits_of, lambda mask: types.int64 if mask == MASK else None)
def _bits_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.zext(builder.bitcast(arguments[0], ir.IntType(values.LANES)), I64)


@implement(values.each_bit, lambda bits: BitsIteratorType() if bits == types.int64 else None)
def _each_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return cgutils.alloca_once_value(builder, arguments[0])


@lower_builtin("iternext", BitsIteratorType)
@iternext_impl(RefType.UNTRACKED)
def _next_bit(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    bits = builder.load(arguments[0])
    result.set_valid(builder.icmp_unsigned("!=", bits, I64(0)))
    result.yield_(builder.cttz(bits, cgutils.false_bit))
    builder.store(builder.and_(bits, builder.sub(bits, I64(1))), arguments[0])


@implement(values.indices_where, lambda mask, indices: INDICES if (mask, indices) == (MASK, INDICES) else None)
def _indices_where(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.select(*arguments, WIDE_INT(None))


@implement(values.lowest_bit, lambda bits: types.int64 if bits == types.int64 else None)
def _lowest_bit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(arguments[0], cgutils.false_bit)


@infer_getattr
class _VectorComponents(AttributeTemplate):
    key = VectorType

    def generic_resolve(self, vector: VectorType, name: str) -> Any:
        return vector.component if name in ("x", "y", "z") else None


@lower_getattr_generic(VectorType)
def _component(context: Any, builder: Any, kind: Any, vector: Any, name: str) -> Any:
    axis = "xyz".index(name)
    return builder.extract_value(vector, axis) if axis < kind.size else context.get_value_type(kind.component)(None)
