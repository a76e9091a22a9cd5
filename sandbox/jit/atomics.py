"""What threads need in order to work together inside kernels.

A signal is one row of a `Rows[int]`. Each operation on it is atomic, and all threads see them in one order.
"""

from collections.abc import Callable
from typing import Any

from sandbox.jit.memory import Rows, Struct
from sandbox.jit.values import compiled_only


def atomic_load(atomics: Rows[int], index: int) -> int:
    compiled_only()


def atomic_store(atomics: Rows[int], index: int, value: int) -> None:
    compiled_only()


def atomic_add(atomics: Rows[int], index: int, value: int) -> int:
    """Returns what it was before."""
    compiled_only()


def atomic_max(atomics: Rows[int], index: int, value: int) -> int:
    """Make it at least `value`. Returns what it was before."""
    compiled_only()


def yield_thread() -> None:
    """Let any other thread have this core."""
    compiled_only()


def address_of(task: Callable[[Any, int, int], None], struct: Struct) -> int:
    """Return the address of the code that `task(struct, first, end)` would run."""
    compiled_only()


def call_at(address: int, struct: Struct, first: int, end: int) -> bool:
    """Call such a kernel. Returns False if it raised."""
    compiled_only()
