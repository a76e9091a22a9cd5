"""The Numba extension behind `sandbox.jit`. Importing it teaches Numba our values, rows and calls.

This is the only code that touches Numba or LLVM. Neither is typed, hence the many `Any`.
"""

from sandbox.jit.backend import arithmetic, rows, threads, wide
from sandbox.jit.backend.calls import load

__all__ = ["arithmetic", "load", "rows", "threads", "wide"]
