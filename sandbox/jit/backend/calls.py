"""Compiling and loading kernels, and the calls from one compiled function to another."""

import ctypes
import functools
import inspect
from typing import Any

import llvmlite.binding
import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.typing.templates import AbstractTemplate
from numba.extending import lower_builtin, typeof_impl

from sandbox.jit import cache
from sandbox.jit.backend.kinds import POINTER, type_of
from sandbox.jit.kernels import KERNELS, Inline, Kernel
from sandbox.jit.memory import Struct
from sandbox.jit.values import compiled_only

# `_nrt=False` turns off reference counting, and with it allocation. The NumPy error model drops the
# zero test from every division.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

DISPATCHERS: dict[Kernel, Any] = {}
"""Each loaded kernel's Numba dispatcher, which owns its machine code."""


def load(kernel: Kernel) -> None:
    """Make a kernel callable, from the cache if it is there and by compiling if not."""
    for callee in list(KERNELS.values()):
        _slot(callee)  # The linker must know every kernel that this one may call, loaded or not.
    try:
        dispatcher = _compile(kernel)
    except numba.NumbaError:
        raise
    except Exception:  # A truncated or garbled cache file can fail to unpickle in any way at all.
        cache.discard(kernel.module)
        dispatcher = _compile(kernel)
    DISPATCHERS[kernel] = dispatcher
    (result,) = dispatcher.overloads.values()
    _slot(kernel).value = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    kernel.entry = result.entry_point if _suits_python(kernel) else lambda *arguments: compiled_only()


def _compile(kernel: Kernel) -> Any:
    # Numba reads its cache folder while decorating. Set it for that moment, and leave the host's alone.
    settings: Any = config
    usual, settings.CACHE_DIR = settings.CACHE_DIR, str(cache.folder_of(kernel.module))
    try:
        dispatcher: Any = numba.njit(cache=True, nogil=True, no_cpython_wrapper=not _suits_python(kernel), **_OPTIONS)(
            kernel.function
        )
    finally:
        settings.CACHE_DIR = usual
    dispatcher.compile(_signature(kernel))
    return dispatcher


def _suits_python(kernel: Kernel) -> bool:
    """Only numbers and a `Struct` can be passed from Python. Other kernels are spared a costly wrapper."""
    parameters = inspect.signature(kernel.function).parameters.values()
    return all(p.annotation in (int, float, bool) or Struct in getattr(p.annotation, "__mro__", ()) for p in parameters)


def _signature(kernel: Kernel) -> Any:
    declared = inspect.signature(kernel.function)
    return type_of(declared.return_annotation)(*(type_of(p.annotation) for p in declared.parameters.values()))


@functools.cache
def _slot(kernel: Kernel) -> ctypes.c_void_p:
    """The variable, known to the linker by the kernel's name, that holds the address of its code."""
    slot = ctypes.c_void_p()
    llvmlite.binding.add_symbol(kernel.name, ctypes.addressof(slot))
    return slot


def code_of(builder: Any, kernel: Kernel) -> Any:
    return builder.load(
        builder.module.globals.get(kernel.name) or ir.GlobalVariable(builder.module, POINTER, kernel.name)
    )


def call_code(context: Any, builder: Any, code: Any, declared: Any, arguments: Any) -> tuple[Any, Any]:
    """Returns the status and the result."""
    function = context.call_conv.get_function_type(declared.return_type, declared.args).as_pointer()
    callee = builder.bitcast(code, function)
    callee.args = [ir.Constant(kind, None) for kind in function.pointee.args]
    status, result = context.call_conv.call_function(builder, callee, declared.return_type, declared.args, arguments)
    return status, result


def _function_type(callee: Inline | Kernel, resolve: Any, generate: Any) -> Any:
    class Template(AbstractTemplate):
        key = callee

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return None if keywords else resolve(tuple(map(types.unliteral, arguments)))

    lower_builtin(callee, types.VarArg(types.Any))(generate)
    return types.Function(Template)


@functools.cache
def _kernel_type(kernel: Kernel) -> Any:
    declared = _signature(kernel)

    def resolve(arguments: Any) -> Any:
        return declared if len(arguments) == len(declared.args) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        status, result = call_code(context, builder, code_of(builder, kernel), declared, arguments)
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return _function_type(kernel, resolve, generate)


@functools.cache
def _inline_type(helper: Inline) -> Any:
    dispatcher: Any = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(helper.function)

    def resolve(arguments: Any) -> Any:
        if arguments not in dispatcher.overloads:
            dispatcher.compile(arguments)
        return dispatcher.overloads[arguments].signature

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = dispatcher.overloads[signature.args]
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, arguments)

    return _function_type(helper, resolve, generate)


typeof_impl.register(Kernel)(lambda kernel, context: _kernel_type(kernel))
typeof_impl.register(Inline)(lambda helper, context: _inline_type(helper))
