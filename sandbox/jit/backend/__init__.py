"""The Numba extension behind `sandbox.jit`. Importing it teaches Numba our values, rows and calls.

This is the only code that touches Numba. That is not typed, hence the many `Any`.
"""

from sandbox.jit.backend import arithmetic, rows, threads, wide
from sandbox.jit.backend.calls import compile_kernel

__all__ = ["arithmetic", "compile_kernel", "rows", "threads", "wide"]
