"""Saving and restoring the hash table of a `set`, which decides the order in which the set is iterated.

That order depends on the size of the table and on every member that was ever removed. A set that is rebuilt from its
members may therefore iterate in another order, and a replay that loops over it would go another way. Python has no
call that copies the table exactly, so this module copies it as `Include/cpython/setobject.h` declares it.
"""

import ctypes
import sys
from typing import Any

import numpy as np

_WORD = ctypes.sizeof(ctypes.c_ssize_t)
_ENTRY = 2 * _WORD
"""The size of one slot of the table, in bytes. A slot holds a member's address and its hash."""
_SMALL_SLOTS = 8
"""The number of slots of the small table, which is stored inside the set itself."""
_REMOVED_HASH = -1
"""The hash that marks the slot of a removed member."""


class _Header(ctypes.Structure):
    """The fields of `PySetObject`, from the end of the object header up to the list of weak references."""

    _fields_ = (
        ("fill", ctypes.c_ssize_t),
        ("used", ctypes.c_ssize_t),
        ("mask", ctypes.c_ssize_t),
        ("table", ctypes.c_void_p),
        ("hash", ctypes.c_ssize_t),
        ("finger", ctypes.c_ssize_t),
        ("small_table", ctypes.c_ssize_t * (2 * _SMALL_SLOTS)),
    )


_IS_KNOWN = (
    sys.implementation.name == "cpython" and set.__basicsize__ == object.__basicsize__ + ctypes.sizeof(_Header) + _WORD
)
"""Whether this interpreter's sets have the layout of `_Header`."""
_allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_size_t)(("PyMem_Malloc", ctypes.pythonapi))
_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyMem_Free", ctypes.pythonapi))


def save_layout(live: set[Any]) -> bytes:
    """Return the bytes of a set's header, followed by those of its table. They are empty if the layout is unknown."""
    if not _IS_KNOWN:
        return b""
    header = _header_of(live)
    return bytes(header) + ctypes.string_at(header.table, (header.mask + 1) * _ENTRY)


def restore_layout(live: set[Any], layout: bytes) -> None:
    """Rearrange a set's members as they were when `layout` was saved from that set.

    Nothing is changed unless the set holds exactly the objects that the layout lists, so no reference count changes.
    """
    if not layout:
        return
    saved, table = _Header.from_buffer_copy(layout), layout[ctypes.sizeof(_Header) :]
    words = np.frombuffer(table, np.intp).reshape(-1, 2)
    listed = words[(words[:, 0] != 0) & (words[:, 1] != _REMOVED_HASH), 0]
    if sorted(listed.tolist()) != sorted(map(id, set.__iter__(live))):
        return
    header = _header_of(live)
    small_table, replaced = ctypes.addressof(header.small_table), header.table
    if saved.table != small_table:
        saved.table = _allocate(len(table))
        if not saved.table:
            raise MemoryError
        ctypes.memmove(saved.table, table, len(table))
    memoryview(header).cast("B")[:] = bytes(saved)  # This is one operation, so no other code sees half of it.
    if replaced != small_table:
        _free(replaced)


def _header_of(live: set[Any]) -> _Header:
    return _Header.from_address(id(live) + object.__basicsize__)
