"""The Numba extension behind `sandbox.jit`. Importing it teaches Numba about our values, rows and calls.

This is the only code that uses Numba. Numba's internals have no type annotations, hence the many `Any`.
"""

from sandbox.jit.backend import arithmetic, rows, threads, wide
from sandbox.jit.backend.calls import compile_kernel

__all__ = ["arithmetic", "compile_kernel", "rows", "threads", "wide"]
