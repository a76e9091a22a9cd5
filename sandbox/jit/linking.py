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
CLOCK_SYMBOL = "sandbox.timespec_get"
"""The name by which compiled code calls the C library's function that reads the clock."""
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
        yield_thread, clock = ctypes.WinDLL("kernel32").SwitchToThread, ctypes.CDLL("ucrtbase")._timespec64_get
        importlib.import_module("sandbox.jit.backend.compiling").machine()  # On Windows, Numba supplies libm.
    else:
        yield_thread, clock = ctypes.CDLL(None).sched_yield, ctypes.CDLL(None).timespec_get
    for name, function in ((YIELD_SYMBOL, yield_thread), (CLOCK_SYMBOL, clock)):
        llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)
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
        kernel.call = functools.partial(_first_call, kernel)


def _first_call(kernel: Kernel, *arguments: Any) -> Any:
    """Build a kernel's Python entry point, and call it. This is lazy, because Python never calls most kernels."""
    kernel.call = _entry(kernel)
    return kernel.call(*arguments)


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
    function = ctypes.CFUNCTYPE(ctypes.c_int)(_slot(kernel).value or 0)  # Declaring its types would triple the cost.
    read = (lambda outcome: None) if declared.return_annotation is None else operator.attrgetter(*names)
    only_kind = kinds[0] if len(kinds) == 1 and is_struct(kinds[0]) else None
    spares: list[tuple[Any, ...]] = []  # Room for the result and the exception. Each call takes one, for threads' sake.

    def call(struct: Any, *others: Any) -> Any:
        try:
            outcome, raised, outcome_address, raised_address = spare = spares.pop()
        except IndexError:
            outcome, raised = outcome_type(), ctypes.POINTER(_ExceptionInfo)()
            outcome_address, raised_address = ctypes.byref(outcome), ctypes.byref(raised)
            spare = (outcome, raised, outcome_address, raised_address)
        if not others and type(struct) is only_kind:
            status = function(outcome_address, raised_address, struct._as_parameter_)
        else:
            converted = [_converted(kind, given) for kind, given in zip(kinds, (struct, *others), strict=True)]
            status = function(outcome_address, raised_address, *converted)
        if status > 0:
            kind, details, _ = pickle.loads(ctypes.string_at(raised.contents.pickled, raised.contents.size))
            raise kind(*details or ())
        result = read(outcome)
        spares.append(spare)
        return result

    return call


def _converted(kind: Any, given: Any) -> Any:
    """Return an argument as ctypes must pass it. Raise `ctypes.ArgumentError` if it is a struct of another class."""
    if kind in _SCALARS:
        return _SCALARS[kind](given)
    if not isinstance(given, kind):
        raise ctypes.ArgumentError(f"expected a {kind.__name__}, got a {type(given).__name__}")
    return given._as_parameter_
