"""Helpers that compile the kernels that tests define.

The disk cache follows imports only within one top-level package, so a cached test kernel would go stale after a change
to the core that it calls. A test module therefore calls `configure(__name__, TEST_GROUP)`, which hides its kernels from
`load_kernels`, and compiles them afresh with `compile_now`.
"""

from sandbox.jit.kernels import Overloads
from sandbox.jit.linking import link

TEST_GROUP = "tests"
"""A load group that is never requested, so that `load_kernels` skips the kernels in it."""


def compile_now(function):
    """Compile a kernel, or every variant of a generic kernel, unless that has been done. Return the argument."""
    from sandbox.jit.backend import compile_kernel

    kernels = function.by_class.values() if isinstance(function, Overloads) else [function]
    if waiting := [kernel for kernel in kernels if kernel.entry is None]:
        link({kernel: compile_kernel(kernel) for kernel in waiting})
    return function


def fill(rows, count, **columns):
    """Resize a `Rows` to this many zeroed rows, set the named columns, and return the rows as an array."""
    rows.resize(count)
    rows.raw[:] = 0
    for name, values in columns.items():
        rows.column(name)[:] = values
    return rows.array
