"""Compiling a kernel, and generating the calls from one compiled function to another."""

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
from sandbox.jit.kernels import Inline, Kernel, Overloads
from sandbox.jit.packages import options_of


def compile_kernel(kernel: Kernel) -> Code:
    """Compile a kernel to an object file."""
    declared = _signature(kernel)
    result = lower(kernel.function, declared.args, declared.return_type)
    module = optimise(result, options_of(kernel.module).vectorize_loops)
    return Code(result.fndesc.llvm_func_name, machine().emit_object(module))


@functools.cache
def _signature(kernel: Kernel) -> Any:
    """Return the Numba signature that a kernel's annotations declare."""
    declared = inspect.signature(kernel.function)
    arguments = [type_of(parameter.annotation, kernel.types) for parameter in declared.parameters.values()]
    return type_of(declared.return_annotation, kernel.types)(*arguments)


def code_of(builder: Any, kernel: Kernel) -> Any:
    """Emit a load of the address of a kernel's code, from the variable that the linker fills in."""
    return builder.load(
        builder.module.globals.get(kernel.name) or ir.GlobalVariable(builder.module, POINTER, kernel.name)
    )


def call_code(context: Any, builder: Any, code: Any, declared: Any, arguments: Any) -> tuple[Any, Any]:
    """Emit a call through a code pointer, and return the call's status and result."""
    function = context.call_conv.get_function_type(declared.return_type, declared.args).as_pointer()
    callee = builder.bitcast(code, function)
    callee.args = [ir.Constant(kind, None) for kind in function.pointee.args]
    status, result = context.call_conv.call_function(builder, callee, declared.return_type, declared.args, arguments)
    return status, result


def chosen(callee: Inline | Kernel | Overloads, argument_types: Any) -> Any:
    """Return the function that a call with these argument types reaches, resolving a generic kernel or a hook."""
    return callee.choose(argument_types[callee.position].record) if isinstance(callee, Overloads) else callee


@functools.cache
def _lowered(helper: Inline, argument_types: Any) -> Any:
    """Lower a helper, once for each combination of argument types."""
    return lower(helper.function, argument_types, is_helper=True)


def _type_call(callee: Inline | Kernel, argument_types: Any) -> Any:
    """Return the signature of a call with arguments of these types, or None if it cannot be made."""
    if isinstance(callee, Inline):
        return _lowered(callee, argument_types).signature
    return _signature(callee) if len(argument_types) == len(_signature(callee).args) else None


def _generate_call(callee: Inline | Kernel, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Emit a call that inlines a helper, or that goes through a kernel's pointer and passes its exceptions on."""
    if isinstance(callee, Inline):
        helper = _lowered(callee, signature.args)
        context.add_linking_libs([helper.library])
        return context.call_internal(builder, helper.fndesc, signature, arguments)
    status, result = call_code(context, builder, code_of(builder, callee), signature, arguments)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result


@functools.cache
def _function_type(callee: Inline | Kernel | Overloads) -> Any:
    """Return the Numba type of one of our functions, which tells Numba how to type and generate a call to it."""

    class Template(AbstractTemplate):
        key = callee

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return None if keywords else _type_call(chosen(callee, arguments), tuple(map(types.unliteral, arguments)))

    @lower_builtin(callee, types.VarArg(types.Any))
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _generate_call(chosen(callee, signature.args), context, builder, signature, arguments)

    return types.Function(Template)


for _kind in (Inline, Kernel, Overloads):
    typeof_impl.register(_kind)(lambda callee, context: _function_type(callee))
