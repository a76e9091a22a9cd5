"""Machine instructions for records and rows: fields, indexing, loops and growth."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
)
from numba.np.numpy_support import from_dtype

from sandbox.jit import memory
from sandbox.jit.backend.arithmetic import components, convert
from sandbox.jit.backend.kinds import (
    I8,
    I32,
    I64,
    INDEX_SHIFT,
    POINTER,
    SCALAR_OF_LANE,
    LanesType,
    RecordType,
    RowsIteratorType,
    RowsType,
    VectorType,
    implement,
    type_of,
)
from sandbox.jit.values import Indices, Zero


def offset_by(builder: Any, pointer: Any, size: Any) -> Any:
    """Return a pointer advanced by a number of bytes."""
    return builder.gep(pointer, [I64(size) if isinstance(size, int) else size], inbounds=True)


def _value_type(annotation: Any, one_lane: bool) -> Any:
    """Return the Numba type in which a field is read. In one lane of a block, that is a scalar type."""
    kind = type_of(annotation)
    if one_lane and isinstance(kind, RecordType):
        return RecordType(kind.record, one_lane)
    if one_lane and isinstance(kind, VectorType):
        return VectorType(types.float64, kind.size)
    return SCALAR_OF_LANE[kind.element] if one_lane else kind


def _cells(context: Any, builder: Any, pointer: Any, annotation: Any, kind: Any) -> tuple[list[Any], Any, Any]:
    """Return pointers to the components of a value, the type they are stored in, and the type they are used in."""
    storage = memory.storage_of(annotation)
    parts, used = (kind.size, kind.component) if isinstance(kind, VectorType) else (1, kind)
    stored = used if isinstance(used, LanesType) else from_dtype(storage.base)
    cell = context.get_data_type(stored).as_pointer()
    step = storage.itemsize // parts
    return [builder.bitcast(offset_by(builder, pointer, part * step), cell) for part in range(parts)], stored, used


def _with_alias_tag(owner: object, builder: Any, access: Any) -> Any:
    """Tell LLVM that a load or store aliases only those with the same owner, so that values can stay in registers."""
    node = builder.module.add_metadata
    tag = node([str(owner), node(["sandbox"]), I64(0)])
    access.set_metadata("tbaa", node([tag, tag, I64(0)]))
    return access


def _load_invariant(builder: Any, pointer: Any, kind: Any) -> Any:
    """Load a word that only Python can change, and that is therefore constant throughout a kernel."""
    load = builder.load(builder.bitcast(pointer, kind.as_pointer()))
    load.set_metadata("invariant.load", builder.module.add_metadata([]))
    return load


def _load(context: Any, builder: Any, owner: object, pointer: Any, annotation: Any, kind: Any) -> Any:
    """Emit the load of a field or a row. A record is not loaded, but stays a pointer."""
    if isinstance(kind, RecordType):
        return pointer
    if isinstance(kind, RowsType):
        header = _load_invariant(builder, pointer, I64.as_pointer())
        return cgutils.pack_struct(builder, [_load_invariant(builder, header, POINTER), header])
    cells, stored, used = _cells(context, builder, pointer, annotation, kind)
    model = context.data_model_manager[stored]
    loads = [model.from_data(builder, _with_alias_tag(owner, builder, builder.load(cell, align=1))) for cell in cells]
    parts = [context.cast(builder, load, stored, used) for load in loads]
    if annotation is Indices and kind == types.int64:
        return builder.ashr(parts[0], I64(INDEX_SHIFT))
    return cgutils.pack_struct(builder, parts) if isinstance(kind, VectorType) else parts[0]


def _store(
    context: Any, builder: Any, owner: object, pointer: Any, annotation: Any, kind: Any, value: Any, have: Any
) -> None:
    """Emit the store of a field or a row, narrowing the value to the type it is stored in."""
    cells, stored, used = _cells(context, builder, pointer, annotation, kind)
    value = convert(context, builder, value, have, kind)
    if annotation is Indices and kind == types.int64:
        value = builder.shl(value, I64(INDEX_SHIFT))
    parts = components(builder, value) if isinstance(kind, VectorType) else [value]
    for cell, part in zip(cells, parts, strict=True):
        data = context.data_model_manager[stored].as_data(builder, context.cast(builder, part, used, stored))
        _with_alias_tag(owner, builder, builder.store(data, cell, align=1))


def _field(builder: Any, kind: RecordType, pointer: Any, name: str) -> tuple[Any, Any, Any, Any]:
    """Return a field's alias tag, address, annotation and Numba type."""
    annotation, place = kind.record.fields[name], offset_by(builder, pointer, kind.record.offsets[name])
    return f"{kind.record.__name__}.{name}", place, annotation, _value_type(annotation, kind.one_lane)


@infer_getattr
class _RecordFields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, kind: RecordType, name: str) -> Any:
        return _value_type(kind.record.fields[name], kind.one_lane) if name in kind.record.fields else None


@lower_getattr_generic(RecordType)
def _read_field(context: Any, builder: Any, kind: RecordType, pointer: Any, name: str) -> Any:
    if kind.record.fields[name] == Zero:
        return context.get_constant(types.float64, 0.0)
    return _load(context, builder, *_field(builder, kind, pointer, name))


@lower_setattr_generic(RecordType)
def _write_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (kind, have), (pointer, value) = signature.args, arguments
    if kind.record.fields[name] != Zero:
        _store(context, builder, *_field(builder, kind, pointer, name), value, have)


def _header(builder: Any, rows: Any, word: int) -> Any:
    """Return a pointer to one word of the header of some rows."""
    return builder.gep(builder.extract_value(rows, 1), [I64(word)])


def _count(builder: Any, kind: RowsType, rows: Any) -> Any:
    count = _with_alias_tag("count", builder, builder.load(_header(builder, rows, memory.COUNT)))
    if kind.unit == kind.stride:
        return count
    return builder.udiv(builder.add(builder.mul(count, I64(kind.unit)), I64(kind.stride - 1)), I64(kind.stride))


def check_row(context: Any, builder: Any, kind: RowsType, rows: Any, index: Any) -> None:
    """Emit a check that a row is in use, if NUMBA_BOUNDSCHECK is set."""
    if config.BOUNDSCHECK:
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, _count(builder, kind, rows))):
            context.call_conv.return_user_exc(builder, IndexError, (f"index out of range in {kind}",))


def row_at(context: Any, builder: Any, kind: RowsType, rows: Any, index: Any) -> Any:
    """Return a pointer to one row."""
    check_row(context, builder, kind, rows, index)
    return offset_by(builder, builder.extract_value(rows, 0), builder.mul(index, I64(kind.stride)))


def _is_indexed(rows: Any, index: Any) -> bool:
    return isinstance(rows, RowsType) and isinstance(index, types.Integer)


@implement(
    operator.getitem, lambda rows, i: type_of(rows.element) if _is_indexed(rows, i) else None, (RowsType, types.Integer)
)
def _read_row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    pointer = row_at(context, builder, kind, *arguments)
    return _load(context, builder, kind, pointer, kind.element, signature.return_type)


@implement(
    operator.setitem,
    lambda rows, i, value: types.none if _is_indexed(rows, i) else None,
    (RowsType, types.Integer, types.Any),
)
def _write_row(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    kind = signature.args[0]
    pointer = row_at(context, builder, kind, *arguments[:2])
    _store(context, builder, kind, pointer, kind.element, type_of(kind.element), arguments[2], signature.args[2])


@implement(len, lambda rows: types.int64 if isinstance(rows, RowsType) else None, (RowsType,))
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _count(builder, signature.args[0], arguments[0])


@lower_builtin("getiter", RowsType)
def _start_loop(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (rows,) = arguments
    index = cgutils.alloca_once_value(builder, I64(0))
    return cgutils.pack_struct(
        builder, [builder.extract_value(rows, 0), _count(builder, signature.args[0], rows), index]
    )


@lower_builtin("iternext", RowsIteratorType)
@iternext_impl(RefType.UNTRACKED)
def _next_row(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    kind = signature.args[0].rows
    data, count, counter = (builder.extract_value(arguments[0], part) for part in range(3))
    index = builder.load(counter)
    more = builder.icmp_signed("<", index, count)
    result.set_valid(more)
    with builder.if_then(more):
        pointer = offset_by(builder, data, builder.mul(index, I64(kind.stride)))
        result.yield_(_load(context, builder, kind, pointer, kind.element, type_of(kind.element)))
        builder.store(builder.add(index, I64(1), flags=["nsw"]), counter)


def _set_count(context: Any, builder: Any, rows: Any, count: Any) -> None:
    """Emit code that sets the number of rows in use. Past the capacity, it notes the number and raises."""
    capacity = _load_invariant(builder, _header(builder, rows, memory.CAPACITY), I64)
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", count, capacity)):
        builder.store(count, _header(builder, rows, memory.WANTED))
        context.call_conv.return_user_exc(builder, memory.OutOfRoomError, ())
    _with_alias_tag("count", builder, builder.store(count, _header(builder, rows, memory.COUNT)))


@implement(memory.resize, lambda rows, count: types.none if _is_indexed(rows, count) else None)
def _resize(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    _set_count(context, builder, *arguments)


@implement(memory.expect, lambda rows, count: types.none if _is_indexed(rows, count) else None)
def _expect(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    rows, count = arguments
    capacity = _load_invariant(builder, _header(builder, rows, memory.CAPACITY), I64)
    with cgutils.if_unlikely(builder, builder.icmp_signed(">", count, capacity)):
        builder.store(count, _header(builder, rows, memory.WANTED))


@implement(memory.push, lambda rows: types.int64 if isinstance(rows, RowsType) else None)
def _push(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (kind,), (rows,) = signature.args, arguments
    index = _count(builder, kind, rows)
    _set_count(context, builder, rows, builder.add(index, I64(1)))
    cgutils.memset(builder, row_at(context, builder, kind, rows, index), I64(kind.stride), I8(0))
    return index


@implement(memory.clear, lambda record: types.none if isinstance(record, RecordType) else None)
def _clear(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    cgutils.memset(builder, arguments[0], I64(signature.args[0].record.dtype.itemsize), I8(0))


@implement(
    memory.copy, lambda target, source: types.none if isinstance(target, RecordType) and target == source else None
)
def _copy(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    cgutils.raw_memcpy(builder, *arguments, I64(signature.args[0].record.dtype.itemsize), 1)


@implement(memory.prefetch, lambda rows, index, lines: types.none if _is_indexed(rows, index) else None)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    rows, index, lines = arguments
    hint = builder.module.declare_intrinsic(
        "llvm.prefetch", [POINTER], ir.FunctionType(ir.VoidType(), [POINTER, I32, I32, I32])
    )
    row = builder.gep(builder.extract_value(rows, 0), [builder.mul(index, I64(signature.args[0].stride))])
    with cgutils.for_range(builder, lines) as loop:
        builder.call(
            hint, [builder.gep(row, [builder.mul(loop.index, I64(memory.CACHE_LINE))]), I32(0), I32(3), I32(1)]
        )
