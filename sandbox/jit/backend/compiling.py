"""From a Python function to machine code.

Numba turns each function into LLVM's language. Left to itself, it would then optimise and assemble every helper
on its own, and every kernel three times over, which takes a third longer and makes no faster code.
"""

import functools
from typing import Any

import llvmlite.binding as llvm
from numba.core import compiler, registry
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock

_UNUSED_PASSES = {
    *("WithLifting", "InlineClosureLikes", "RewriteSemanticConstants", "MakeFunctionToJitFunction", "LiteralUnroll"),
    *("InlineInlinables", "FindLiterallyCalls", "LiteralPropagationSubPipelinePass", "NopythonRewrites"),
}
"""They serve features that kernels do not use."""


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [step for step in pipeline.passes if step[0].__name__ not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]


class _Library(JITCodeLibrary):
    """It only links."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def lower(function: Any, arguments: Any, returns: Any = None, *, is_helper: bool = False) -> Any:
    """Returns Numba's `CompileResult`."""
    target, flags = registry.cpu_target, compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.forceinline = False, is_helper  # No reference counting, and so no allocation.
    flags.error_model = "numpy"  # No test for zero in a division.
    with global_compiler_lock:
        library = _Library(target.target_context.codegen(), function.__name__)
        result = compiler.compile_extra(
            target.typing_context, target.target_context, function, arguments, returns, flags, {}, library, _Pipeline
        )
        library.finalize()
    return result


def optimise(result: Any, vectorize_loops: bool) -> Any:
    """Returns the LLVM module of a kernel, in which nothing else is visible."""
    module = result.library._final_module
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != result.fndesc.llvm_func_name:
            value.linkage = llvm.Linkage.internal
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.loop_interleaving = vectorize_loops
    builder = llvm.create_pass_builder(machine(), tuning)
    builder.getModulePassManager().run(module, builder)
    return module


@functools.cache
def machine() -> Any:
    return registry.cpu_target.target_context.codegen()._tm
