"""The operations with which threads coordinate inside kernels.

An atomic is one row of a `Rows[int]`. Operations on it are sequentially consistent: all threads see them in one order.
`backend.threads` implements these functions.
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
    """Add `value` to an atomic, and return its previous value."""
    compiled_only()


def atomic_max(atomics: Rows[int], index: int, value: int) -> int:
    """Raise an atomic to at least `value`, and return its previous value."""
    compiled_only()


def yield_thread() -> None:
    """Ask the operating system to let another thread run on this core."""
    compiled_only()


def address_of(task: Callable[[Any, int, int], None], struct: Struct) -> int:
    """Return the address of the code that `task(struct, first, end)` would run."""
    compiled_only()


def call_at(address: int, struct: Struct, first: int, end: int) -> bool:
    """Call the kernel at an address that `address_of` gave. Return False if it raised an exception."""
    compiled_only()
