"""Linking compiled kernels into this process, and calling them from Python. This needs LLVM, but not Numba."""

import ctypes
import functools
import importlib
import inspect
import operator
import pickle
import sys
from collections.abc import Callable, Mapping
from typing import Any, get_args

import llvmlite.binding as llvm

from sandbox.jit.cache import Code
from sandbox.jit.kernels import KERNELS, Kernel
from sandbox.jit.memory import is_struct
from sandbox.jit.values import compiled_only

YIELD_SYMBOL = "sandbox.yield_thread"
"""The name by which compiled code calls the operating system's function that yields a core."""
_SCALARS: dict[Any, Any] = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool, None: ctypes.c_int64}


class _ExceptionInfo(ctypes.Structure):
    """The struct in which Numba's code reports an exception: its class and arguments, pickled."""

    _fields_ = (("pickled", ctypes.c_void_p), ("size", ctypes.c_int32))


@functools.cache
def _engine() -> Any:
    """Return the LLVM engine that holds the machine code of all kernels."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    if sys.platform == "win32":
        yield_thread = ctypes.WinDLL("kernel32").SwitchToThread
        importlib.import_module("sandbox.jit.backend.compiling").machine()  # On Windows, Numba supplies libm.
    else:
        yield_thread = ctypes.CDLL(None).sched_yield
    llvm.add_symbol(YIELD_SYMBOL, ctypes.cast(yield_thread, ctypes.c_void_p).value)
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(engine))  # Leak it, as a thread may be in a kernel at exit.
    return engine


@functools.cache
def _slot(kernel: Kernel) -> ctypes.c_void_p:
    """Return the variable that holds the address of a kernel's code. The linker knows it by the kernel's name."""
    slot = ctypes.c_void_p()
    llvm.add_symbol(kernel.name, ctypes.addressof(slot))
    return slot


def link(codes: Mapping[Kernel, Code]) -> None:
    """Load the machine code of some kernels, and make them callable from Python and from each other."""
    engine = _engine()
    for callee in list(KERNELS.values()):
        _slot(callee)
    for code in codes.values():
        engine.add_object_file(llvm.ObjectFileRef.from_data(code.machine_code))
    engine.finalize_object()
    for kernel, code in codes.items():
        _slot(kernel).value = engine.get_function_address(code.symbol)
    for kernel in codes:
        kernel.entry = functools.partial(_first_call, kernel)


def _first_call(kernel: Kernel, *arguments: Any) -> Any:
    """Build a kernel's Python entry point, and call it. This is lazy, because Python never calls most kernels."""
    kernel.entry = _entry(kernel)
    return kernel.entry(*arguments)


def _entry(kernel: Kernel) -> Callable[..., Any]:
    """Return a Python function that calls a kernel through ctypes.

    In Numba's calling convention, the first two arguments point to room for the result and for an exception. The code
    returns a status, which is above 0 if it raised.
    """
    declared = inspect.signature(kernel.function)
    kinds = [kernel.types.get(parameter.annotation, parameter.annotation) for parameter in declared.parameters.values()]
    results = get_args(declared.return_annotation) or [declared.return_annotation]
    if not all(kind in _SCALARS or is_struct(kind) for kind in (*kinds, *results)):
        compiled_only()
    names = [f"part{number}" for number in range(len(results))]
    fields = [(name, _SCALARS[kind]) for name, kind in zip(names, results, strict=True)]
    outcome_type = type("Outcome", (ctypes.Structure,), {"_fields_": fields})
    raised_type = ctypes.POINTER(_ExceptionInfo)
    outputs: Any = (ctypes.POINTER(outcome_type), ctypes.POINTER(raised_type))
    parameters = [ctypes.POINTER(kind.c_type) if is_struct(kind) else _SCALARS[kind] for kind in kinds]
    prototype = ctypes.CFUNCTYPE(ctypes.c_int, *outputs, *parameters)
    function = prototype(_slot(kernel).value or 0)
    read = operator.attrgetter(*names)
    unread = ctypes.byref(outcome_type()) if declared.return_annotation is None else None  # Any call may write to it.

    def call(*arguments: Any) -> Any:
        outcome, raised = unread or outcome_type(), raised_type()
        if function(outcome, raised, *arguments) > 0:
            kind, details, _ = pickle.loads(ctypes.string_at(raised.contents.pickled, raised.contents.size))
            raise kind(*details or ())
        return None if unread else read(outcome)

    return call
