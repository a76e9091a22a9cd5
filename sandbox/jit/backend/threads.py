"""Machine instructions for the functions of `sandbox.jit.atomics` and `sandbox.jit.clock`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from sandbox.jit import atomics, clock
from sandbox.jit.backend.calls import call_code, chosen, code_of
from sandbox.jit.backend.kinds import I32, I64, POINTER, implement
from sandbox.jit.backend.rows import row_at
from sandbox.jit.linking import CLOCK_SYMBOL, YIELD_SYMBOL

TIME_UTC = 1
"""The value that selects the real-time clock in C's `timespec_get`."""


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Return a pointer to the atomic that the first two arguments of a call name."""
    return builder.bitcast(row_at(context, builder, signature.args[0], *arguments[:2]), I64.as_pointer())


@implement(atomics.atomic_load, lambda rows, index: types.int64)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load_atomic(_address(context, builder, signature, arguments), "seq_cst", 8)


@implement(atomics.atomic_store, lambda rows, index, value: types.none)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    builder.store_atomic(arguments[2], _address(context, builder, signature, arguments), "seq_cst", 8)


@implement(atomics.atomic_add, lambda rows, index, value: types.int64)
def _add(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.atomic_rmw("add", _address(context, builder, signature, arguments), arguments[2], "seq_cst")


@implement(atomics.atomic_max, lambda rows, index, value: types.int64)
def _max(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.atomic_rmw("max", _address(context, builder, signature, arguments), arguments[2], "seq_cst")


@implement(atomics.yield_thread, lambda: types.none)
def _yield_thread(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    builder.call(cgutils.get_or_insert_function(builder.module, ir.FunctionType(I32, []), YIELD_SYMBOL), [])


@implement(atomics.address_of, lambda task, struct: types.int64)
def _address_of(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    task, struct = signature.args
    return builder.ptrtoint(code_of(builder, chosen(task.typing_key, [struct])), I64)


@implement(atomics.call_at, lambda address, struct, first, end: types.boolean)
def _call_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    declared = types.none(signature.args[1], types.int64, types.int64)
    status, _ = call_code(context, builder, builder.inttoptr(arguments[0], POINTER), declared, arguments[1:])
    return builder.not_(status.is_error)


@implement(clock.nanoseconds, lambda: types.int64)
def _nanoseconds(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Call C's `timespec_get`. Its nanoseconds take only 32 bits on Windows, so the struct is zeroed first."""
    time = cgutils.alloca_once_value(builder, ir.LiteralStructType([I64, I64])(None))
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(I32, [time.type, I32]), CLOCK_SYMBOL)
    builder.call(function, [time, I32(TIME_UTC)])
    seconds, fraction = cgutils.unpack_tuple(builder, builder.load(time))
    return builder.add(builder.mul(seconds, I64(10**9)), fraction)
