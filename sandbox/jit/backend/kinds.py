"""Our Numba types, their machine representations, and the mapping from an annotation to its type."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from sandbox.jit.memory import Record, Struct, is_rows, storage_of
from sandbox.jit.values import LANES, Indices, Lanes, Mask, Vec, WideVec

I8, I32, I64 = ir.IntType(8), ir.IntType(32), ir.IntType(64)
POINTER = I8.as_pointer()
WIDE_FLOAT, WIDE_INT = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(I32, LANES)


class LanesType(types.Type):
    """The type of one SIMD register of floats, indices or booleans."""

    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")


class VectorType(types.Type):
    """The type of a vector of two or three floats, or of as many registers of floats."""

    def __init__(self, component: Any, size: int = 2) -> None:
        self.component, self.size = component, size
        super().__init__(f"Vector({component}, {size})")


class RecordType(types.Type):
    """The type of a pointer to a record. With `one_lane`, it points into a block, and its fields are scalars."""

    def __init__(self, record: type[Record], one_lane: bool = False) -> None:
        self.record, self.one_lane = record, one_lane
        super().__init__(f"{'Lane' if one_lane else 'Record'}({record.__module__}.{record.__qualname__})")


class GatheredType(types.Type):
    """The type of eight records that are transposed into one register for each 32-bit word."""

    def __init__(self, record: type[Record]) -> None:
        self.record = record
        super().__init__(f"Gathered({record.__module__}.{record.__qualname__})")


class RowsType(types.IterableType):
    """The type of a `Rows`: pointers to its data and its header. The header counts in units of `unit` bytes."""

    def __init__(self, element: Any, unit: int | None = None) -> None:
        self.element = element
        self.stride = storage_of(element).itemsize
        self.unit = unit or self.stride
        super().__init__(f"Rows({type_of(element)}, {self.stride}, {self.unit})")

    @property
    def iterator_type(self) -> "RowsIteratorType":
        return RowsIteratorType(self)


class RowsIteratorType(types.SimpleIteratorType):
    """The type of a loop over rows. The loop covers the rows that were in use when it began."""

    def __init__(self, rows: RowsType) -> None:
        self.rows = rows
        super().__init__(f"Iterator({rows})", type_of(rows.element))


class BitsIteratorType(types.SimpleIteratorType):
    """The type of a loop over the set bits of an integer. It points to the bits that are left."""

    def __init__(self) -> None:
        super().__init__("Iterator(bits)", types.int64)


FLOATS, INDICES, MASK = LanesType(types.float32), LanesType(types.int32), LanesType(types.boolean)
INDEX_SHIFT = 1
"""The shift with which `Indices` store row numbers.

An x86 address can scale an index by at most 8, so a doubled number finds a row of 16 bytes in one instruction.
"""
SCALAR_OF_LANE = {types.float32: types.float64, types.int32: types.int64}

_SIMPLE = {
    None: types.none,
    type(None): types.none,
    bool: types.boolean,
    int: types.int64,
    float: types.float64,
    Lanes: FLOATS,
    Indices: INDICES,
    Mask: MASK,
    Vec: VectorType(types.float64),
    WideVec: VectorType(FLOATS),
}


def type_of(annotation: Any, replaced: Mapping[Any, Any] | None = None) -> Any:
    """Return the Numba type of a value with this annotation, after a variant's replacements if there are any."""
    annotation = replaced.get(annotation, annotation) if replaced else annotation
    if get_origin(annotation) is Annotated:
        kind = type_of(get_args(annotation)[0])
        return VectorType(kind.component, storage_of(annotation).shape[0]) if isinstance(kind, VectorType) else kind
    if annotation in _SIMPLE:
        return _SIMPLE[annotation]
    if is_rows(annotation):
        return RowsType(*get_args(annotation))
    if get_origin(annotation) is tuple:
        return types.BaseTuple.from_types([type_of(item, replaced) for item in get_args(annotation)])
    if issubclass(annotation, tuple):
        return types.BaseTuple.from_types(
            [type_of(item, replaced) for item in get_type_hints(annotation, include_extras=True).values()], annotation
        )
    return RecordType(annotation)


def _represent(kind: type, machine_type: Callable[[Any, Any], Any]) -> None:
    """Register the LLVM type that represents one of our Numba types."""

    class Model(models.PrimitiveModel):
        def __init__(self, manager: Any, numba_type: Any) -> None:
            super().__init__(manager, numba_type, machine_type(lambda t: manager[t].get_value_type(), numba_type))

    register_model(kind)(Model)


_ROWS = ir.LiteralStructType([POINTER, I64.as_pointer()])
_represent(LanesType, lambda machine, t: ir.VectorType(machine(t.element), LANES))
_represent(VectorType, lambda machine, t: ir.LiteralStructType([machine(t.component)] * t.size))
_represent(RecordType, lambda machine, t: POINTER)
_represent(GatheredType, lambda machine, t: ir.ArrayType(WIDE_FLOAT, t.record.dtype.itemsize // 4))
_represent(RowsType, lambda machine, t: _ROWS)
_represent(RowsIteratorType, lambda machine, t: ir.LiteralStructType([POINTER, I64, I64.as_pointer()]))
_represent(BitsIteratorType, lambda machine, t: I64.as_pointer())


@lower_cast(RecordType, RecordType)
def _as_base(context: Any, builder: Any, have: RecordType, want: RecordType, pointer: Any) -> Any:
    """Let a struct stand in for its base class, if it only adds fields. Otherwise the callee would misread it."""
    only_adds = want.record.fields.items() <= have.record.fields.items()
    if not (issubclass(have.record, want.record) and issubclass(want.record, Struct) and only_adds):
        raise TypeError(f"{have} cannot stand in for {want}")
    return pointer


def implement(function: Any, typer: Callable[..., Any], *patterns: tuple[Any, ...]) -> Callable[[Any], Any]:
    """Return a decorator that registers a code generator for `function`.

    `typer` maps argument types to the result type, or to None for a call that is not ours. `patterns` are the argument
    types that select the generator. Without any, the generator serves every call.
    """
    type_callable(function)(lambda context: typer)

    def register(generate: Any) -> Any:
        for pattern in patterns or [(types.VarArg(types.Any),)]:
            lower_builtin(function, *pattern)(generate)
        return generate

    return register
