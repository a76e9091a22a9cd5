"""The compiler pipeline, which turns a Python function into optimised LLVM code.

Numba translates each function to LLVM IR. By default it would then optimise and assemble every helper on its own, and
every kernel three times over. That takes a third longer and gives no faster code, so this module optimises each kernel
only once, together with its helpers.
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
    *("InlineOverloads", "NoPythonSupportedFeatureValidation", "AnnotateTypes", "RewriteDynamicRaises"),
}
"""The passes of Numba that serve features which kernels do not use."""


class _Pipeline(compiler.CompilerBase):
    """Numba's nopython pipeline, without the unused passes."""

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [step for step in pipeline.passes if step[0].__name__ not in _UNUSED_PASSES]
        pipeline.finalize()
        return [pipeline]


class _Library(JITCodeLibrary):
    """A Numba code library that links its modules, but neither optimises nor assembles them."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def lower(function: Any, arguments: Any, returns: Any = None, *, is_helper: bool = False) -> Any:
    """Translate a function to unoptimised LLVM IR, and return Numba's `CompileResult`."""
    target, flags = registry.cpu_target, compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.forceinline = False, is_helper  # Without Numba's runtime, nothing is counted or allocated.
    flags.error_model = "numpy"  # A division does not test for zero.
    with global_compiler_lock:
        library = _Library(target.target_context.codegen(), function.__name__)
        result = compiler.compile_extra(
            target.typing_context, target.target_context, function, arguments, returns, flags, {}, library, _Pipeline
        )
        library.finalize()
    return result


def optimise(result: Any, vectorize_loops: bool) -> Any:
    """Optimise a lowered kernel, and return its LLVM module. The module exports only the kernel's own function."""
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
    """Return Numba's LLVM target machine for this processor."""
    return registry.cpu_target.target_context.codegen()._tm
