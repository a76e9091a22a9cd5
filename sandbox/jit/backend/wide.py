"""Machine instructions that move data between rows and lanes.

Records are read four words at a time and transposed, which is faster than the processor's own gather.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic

from sandbox.jit import memory
from sandbox.jit.backend.arithmetic import components, repeated, shuffle
from sandbox.jit.backend.kinds import (
    FLOATS,
    I8,
    I32,
    I64,
    INDEX_SHIFT,
    INDICES,
    MASK,
    WIDE_FLOAT,
    WIDE_INT,
    GatheredType,
    RecordType,
    RowsType,
    VectorType,
    implement,
)
from sandbox.jit.backend.rows import check_row, offset_by, row_at
from sandbox.jit.values import LANES, Float32, Int32, Lanes, ShortVec3, Vec, Vec32, Zero

_QUAD = ir.VectorType(ir.FloatType(), 4).as_pointer()
_QUAD_BYTES = 16
_TWO_DOUBLES = ir.VectorType(ir.DoubleType(), 2).as_pointer()
_WIDENED: dict[Any, Any] = {
    Zero: FLOATS,
    bool: MASK,
    Float32: FLOATS,
    Int32: INDICES,
    Vec: VectorType(FLOATS),
    Vec32: VectorType(FLOATS),
    ShortVec3: VectorType(FLOATS, 3),
}


def _transpose(builder: Any, registers: list[Any]) -> list[Any]:
    """Transpose each 4x4 matrix that lies across four registers. This is its own inverse."""

    def mix(pair: Any, *picks: int) -> Any:
        return shuffle(builder, pair[0], pair[1], [start + pick for start in range(0, LANES, 4) for pick in picks])

    pairs = registers[:2], registers[2:]
    halves = [[mix(pair, k, LANES + k, k + 1, LANES + k + 1) for pair in pairs] for k in (0, 2)]
    return [mix(half, k, k + 1, LANES + k, LANES + k + 1) for half in halves for k in (0, 2)]


def _joined(builder: Any, parts: list[Any]) -> Any:
    """Concatenate some registers into one."""
    while len(parts) > 1:
        order = list(range(2 * parts[0].type.count))
        parts = [shuffle(builder, parts[k], parts[k + 1], order) for k in range(0, len(parts), 2)]
    return parts[0]


def _narrowed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Convert eight vectors of two float64 values to a register of their x and a register of their y."""
    halves = [_joined(builder, vectors[i : i + 2] + vectors[i + 4 : i + 6]) for i in (0, 2)]
    low, high = (builder.fptrunc(half, WIDE_FLOAT) for half in halves)
    return [shuffle(builder, low, high, [axis + pick for pick in (0, 2, 8, 10, 4, 6, 12, 14)]) for axis in (0, 1)]


def _fenced(builder: Any, register: Any) -> Any:
    """Hide from LLVM where a value came from. Otherwise it would redo one wide shuffle as several narrow ones."""
    kind = ir.FunctionType(WIDE_FLOAT, [WIDE_FLOAT])
    fence = cgutils.get_or_insert_function(builder.module, kind, f"llvm.arithmetic.fence.v{LANES}f32")
    return builder.call(fence, [register])


def _row_pointers(context: Any, builder: Any, kind: RowsType, rows: Any, indices: Any) -> list[Any]:
    """Return pointers to the eight rows that some `Indices` name, or that start at a row number."""
    if indices.type == I64:
        return [row_at(context, builder, kind, rows, builder.add(indices, I64(i))) for i in range(LANES)]
    numbers = [builder.zext(builder.extract_element(indices, I32(i)), I64) for i in range(LANES)]
    for number in numbers:
        check_row(context, builder, kind, rows, builder.lshr(number, I64(INDEX_SHIFT)))
    data, step = builder.extract_value(rows, 0), I64(kind.stride >> INDEX_SHIFT)
    return [offset_by(builder, data, builder.mul(number, step)) for number in numbers]


def _type_gather(rows: Any, indices: Any) -> Any:
    fits = isinstance(rows, RowsType) and indices in (INDICES, types.int64) and rows.stride % 4 == 0
    return GatheredType(rows.element) if fits else None


@implement(memory.gather, _type_gather)
def _gather(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    pointers = _row_pointers(context, builder, kind, *arguments)
    narrowed = {kind.element.offsets[name] for name, field in kind.element.fields.items() if field == Vec}
    columns: list[Any] = []
    while (offset := 4 * len(columns)) < kind.stride:  # Rows are padded, so the last load may reach past a row's end.
        pointer = _TWO_DOUBLES if offset in narrowed else _QUAD
        quads = [builder.load(builder.bitcast(offset_by(builder, row, offset), pointer), align=4) for row in pointers]
        if offset in narrowed:
            columns += [*_narrowed(builder, quads), WIDE_FLOAT(None), WIDE_FLOAT(None)]
        else:
            used = min([_QUAD_BYTES, *(start - offset for start in narrowed if start > offset)]) // 4
            columns += _transpose(builder, [_joined(builder, quads[i::4]) for i in range(4)])[:used]
    return cgutils.pack_array(builder, columns[: kind.stride // 4])


def _type_scatter(rows: Any, indices: Any, vector: Any, number: Any) -> Any:
    fits = _type_gather(rows, indices) and (rows.stride, vector.component, number) == (_QUAD_BYTES, FLOATS, FLOATS)
    return types.none if fits else None


@implement(memory.scatter, _type_scatter)
def _scatter(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    rows, indices, vector, number = arguments
    columns = [*[*components(builder, vector), number][:3], WIDE_FLOAT(None)]
    _store_columns(builder, _row_pointers(context, builder, signature.args[0], rows, indices), columns)


def _store_columns(builder: Any, pointers: list[Any], columns: list[Any]) -> None:
    """Transpose up to four registers, and store their words side by side at each of eight addresses."""
    padded = columns + [WIDE_FLOAT(None)] * (4 - len(columns))
    registers = [_fenced(builder, register) for register in _transpose(builder, padded)]
    for i, row in enumerate(pointers):
        half, register = i // 4 * 4, registers[i % 4]
        words = shuffle(builder, register, register, list(range(half, half + len(columns))))
        builder.store(words, builder.bitcast(row, words.type.as_pointer()), align=4)


def _type_scatter_fields(rows: Any, indices: Any, bits: Any, fields: Any) -> Any:
    if not (_type_gather(rows, indices) and isinstance(fields, types.BaseNamedTuple)):
        return None
    record, offset = rows.element, rows.element.offsets[fields.fields[0]]
    for name, kind in zip(fields.fields, fields, strict=True):
        stored = record.fields[name]
        if record.offsets[name] != offset or stored in (bool, Vec) or _WIDENED[stored] != kind:
            return None
        offset += record.dtype[name].itemsize
    return types.none


@implement(memory.scatter_fields, _type_scatter_fields)
def _scatter_fields(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    (kind, _, _, fields), (rows, indices, bits, values) = signature.args, arguments
    columns = []
    for field, value in zip(fields, cgutils.unpack_tuple(builder, values, len(fields)), strict=True):
        if field == INDICES:
            value = builder.bitcast(builder.ashr(value, WIDE_INT(INDEX_SHIFT)), WIDE_FLOAT)
        columns += components(builder, value) if isinstance(field, VectorType) else [value]
    lane_bits = builder.and_(repeated(builder, builder.trunc(bits, I32)), WIDE_INT([1 << i for i in range(LANES)]))
    mask = builder.icmp_unsigned("!=", lane_bits, WIDE_INT(None))
    columns = [builder.select(mask, column, WIDE_FLOAT(None)) for column in columns]
    pointers = _row_pointers(context, builder, kind, rows, indices)
    for word in range(0, len(columns), 4):
        offset = kind.element.offsets[fields.fields[0]] + 4 * word
        _store_columns(builder, [offset_by(builder, row, offset) for row in pointers], columns[word : word + 4])


@implement(memory.list_bits, lambda rows, index, bits, first: types.int64 if rows.element is int else None)
def _list_bits(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows, index, bits, first = arguments
    lists = [bytes(n for n in range(LANES) if byte >> n & 1).ljust(LANES, b"\0") for byte in range(1 << LANES)]
    table, byte_lanes = context.insert_const_bytes(builder.module, b"".join(lists)), ir.VectorType(I8, LANES)
    listed = builder.load(builder.gep(builder.bitcast(table, byte_lanes.as_pointer()), [bits]), align=1)
    positions = builder.zext(listed, ir.VectorType(I64, LANES))
    check_row(context, builder, signature.args[0], rows, builder.add(index, I64(LANES - 1)))
    run = builder.bitcast(row_at(context, builder, signature.args[0], rows, index), positions.type.as_pointer())
    builder.store(builder.add(positions, repeated(builder, first)), run, align=8)
    return builder.add(index, builder.ctpop(bits))


@infer_getattr
class _GatheredFields(AttributeTemplate):
    key = GatheredType

    def generic_resolve(self, kind: GatheredType, name: str) -> Any:
        return _WIDENED.get(kind.record.fields.get(name))


@lower_getattr_generic(GatheredType)
def _gathered_field(context: Any, builder: Any, kind: GatheredType, columns: Any, name: str) -> Any:
    if kind.record.fields[name] == Zero:
        return WIDE_FLOAT(None)
    word = kind.record.offsets[name] // 4
    result = _WIDENED[kind.record.fields[name]]
    if result == MASK:
        byte = WIDE_INT(1 << 8 * (kind.record.offsets[name] % 4))
        flags = builder.and_(builder.bitcast(builder.extract_value(columns, word), WIDE_INT), byte)
        return builder.icmp_unsigned("!=", flags, WIDE_INT(None))
    if isinstance(result, VectorType):
        return cgutils.pack_struct(
            builder, [builder.extract_value(columns, word + axis) for axis in range(result.size)]
        )
    value = builder.bitcast(builder.extract_value(columns, word), context.get_value_type(result))
    return builder.shl(value, value.type(INDEX_SHIFT)) if result == INDICES else value


def _run_at(context: Any, builder: Any, kind: RowsType, rows: Any, index: Any) -> Any:
    """Return a pointer to eight consecutive 32-bit rows, typed as one register."""
    register = WIDE_INT if kind.element == Int32 else WIDE_FLOAT
    return builder.bitcast(row_at(context, builder, kind, rows, index), register.as_pointer())


@implement(memory.load_lanes, lambda rows, index: FLOATS if rows.element in (Int32, Float32) else None)
def _load_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    values = builder.load(_run_at(context, builder, signature.args[0], *arguments), align=4)
    return values if values.type == WIDE_FLOAT else builder.sitofp(values, WIDE_FLOAT)


@implement(memory.store_lanes, lambda rows, index, values: types.none if rows.element in (Int32, Float32) else None)
def _store_lanes(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    run, values = _run_at(context, builder, signature.args[0], *arguments[:2]), arguments[2]
    builder.store(values if run.type.pointee == WIDE_FLOAT else builder.fptosi(values, run.type.pointee), run, align=4)


@implement(memory.lane, lambda blocks, slot: RecordType(blocks.element, one_lane=True))
def _lane(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    blocks, slot = arguments
    block = row_at(context, builder, signature.args[0], blocks, builder.udiv(slot, I64(LANES)))
    return offset_by(builder, block, builder.mul(builder.urem(slot, I64(LANES)), I64(4)))


@implement(memory.words, lambda rows: RowsType(Lanes, rows.stride))
def _words(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return arguments[0]
