"""Compiling a kernel, and the calls from one compiled function to another."""

import functools
import inspect
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate
from numba.extending import lower_builtin, typeof_impl

from sandbox.jit.backend.compiling import lower, machine, optimise
from sandbox.jit.backend.kinds import POINTER, type_of
from sandbox.jit.cache import Code
from sandbox.jit.kernels import Inline, Kernel
from sandbox.jit.packages import options_of


def compile_kernel(kernel: Kernel) -> Code:
    declared = _signature(kernel)
    result = lower(kernel.function, declared.args, declared.return_type)
    module = optimise(result, options_of(kernel.module).vectorize_loops)
    return Code(result.fndesc.llvm_func_name, machine().emit_object(module))


def _signature(kernel: Kernel) -> Any:
    declared = inspect.signature(kernel.function)
    return type_of(declared.return_annotation)(*(type_of(p.annotation) for p in declared.parameters.values()))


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
    @functools.cache
    def lowered(arguments: Any) -> Any:
        return lower(helper.function, arguments, is_helper=True)

    def resolve(arguments: Any) -> Any:
        return lowered(arguments).signature

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = lowered(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, arguments)

    return _function_type(helper, resolve, generate)


typeof_impl.register(Kernel)(lambda kernel, context: _kernel_type(kernel))
typeof_impl.register(Inline)(lambda helper, context: _inline_type(helper))
