"""Machine instructions for `signals`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from sandbox.jit import atomics as signals
from sandbox.jit.backend.calls import call_code, chosen, code_of
from sandbox.jit.backend.kinds import I32, I64, POINTER, implement
from sandbox.jit.backend.rows import row_at
from sandbox.jit.linking import GIVE_WAY


def _signal(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(row_at(context, builder, signature.args[0], *arguments[:2]), I64.as_pointer())


@implement(signals.atomic_load, lambda rows, index: types.int64)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load_atomic(_signal(context, builder, signature, arguments), "seq_cst", 8)


@implement(signals.atomic_store, lambda rows, index, value: types.none)
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    builder.store_atomic(arguments[2], _signal(context, builder, signature, arguments), "seq_cst", 8)


@implement(signals.atomic_add, lambda rows, index, value: types.int64)
def _add(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.atomic_rmw("add", _signal(context, builder, signature, arguments), arguments[2], "seq_cst")


@implement(signals.atomic_max, lambda rows, index, value: types.int64)
def _raise(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.atomic_rmw("max", _signal(context, builder, signature, arguments), arguments[2], "seq_cst")


@implement(signals.give_way, lambda: types.none)
def _give_way(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    builder.call(cgutils.get_or_insert_function(builder.module, ir.FunctionType(I32, []), GIVE_WAY), [])


@implement(signals.address_of, lambda task, struct: types.int64)
def _address_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    task, struct = signature.args
    return builder.ptrtoint(code_of(builder, chosen(task.typing_key, [struct])), I64)


@implement(signals.call_at, lambda address, struct, first, end: types.boolean)
def _call_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    declared = types.none(signature.args[1], types.int64, types.int64)
    status, _ = call_code(context, builder, builder.inttoptr(arguments[0], POINTER), declared, arguments[1:])
    return builder.not_(status.is_error)
