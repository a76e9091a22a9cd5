"""The option `data`, which holds any Python value of the game's, and how snapshots and forks cover that value.

In this module, `rows` is one index, as an `int`, or an array of indices.
"""

import io
import pickle
import types
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State
from sandbox.physics.base.handles import CopiedByReference
from sandbox.physics.bodies.removed_tags import update_tag

_ATOMS = frozenset({int, float, str, bool, bytes, type(None)})
_CONTAINERS = frozenset({dict, list, tuple, set, frozenset})
_CODE = (type, types.FunctionType, types.BuiltinFunctionType, types.ModuleType)


class SavedValues(Protocol):
    """The state of some Python objects at one moment."""

    def restore(self) -> None:
        """Write that state back into the same objects."""


savers: list[Callable[[list[Any]], SavedValues]] = []
"""The function that saves the items of a list, with all that they refer to. `play.objects` supplies it."""


def read_data(state: State, rows: Any) -> Any:
    objects = state.bodies.objects
    return objects[rows].data if type(rows) is int else np.fromiter((e.data for e in objects[rows]), object, len(rows))


def write_data(state: State, rows: Any, values: Any) -> None:
    """Set the data of one body, or of each of many bodies from a list."""
    objects = state.bodies.objects
    for row, value in [(rows, values)] if type(rows) is int else zip(rows.tolist(), values, strict=True):
        objects[row] = objects[row]._replace(data=value)
        update_tag(state, row)
        if value is not None:
            state.settings.objects[0] = True  # Until this is set, `all_data` need not look at any body.


def all_data(state: State) -> tuple[IndexArray, list[Any]]:
    """Return the rows of the bodies whose data could be changed in place, and that data."""
    objects = state.bodies.objects[: len(state.bodies)].tolist() if state.settings.objects[0] else []
    rows = [row for row, extras in enumerate(objects) if extras and type(extras.data) not in _ATOMS]
    return np.array(rows, np.intp), [objects[row].data for row in rows]


class SavedData:
    """The state of the data of all the bodies of a world, as part of a snapshot."""

    def __init__(self, state: State) -> None:
        self._rows, self._values = all_data(state)
        self._saved = [save(self._values) for save in savers] if self._values else []

    def restore(self, state: State) -> None:
        """Undo all changes that were made to the data in place. The tables must have been restored first."""
        for saved in self._saved:
            saved.restore()
            write_data(state, self._rows, self._values)  # An object with hidden state comes back as a copy.


def copy_data(state: State, match: Callable[[Any], Any]) -> None:
    """Give the bodies of a new fork deep copies of their data. `match` returns the fork's version of a handle.

    Code, scenes, worlds and objects that cannot be copied are shared. `copy.deepcopy` has no hook for that, but
    `pickle` has. The bytes never leave this function.
    """
    rows, values = all_data(state)
    if not values:
        return
    shared: list[Any] = []

    class Writer(pickle.Pickler):
        def persistent_id(self, item: Any) -> int | None:
            if type(item) in _ATOMS or type(item) in _CONTAINERS or _can_copy(item):
                return None
            shared.append(match(item) if isinstance(item, CopiedByReference) else item)
            return len(shared) - 1

    class Reader(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return shared[index]

    Writer(file := io.BytesIO(), 4).dump(values)
    write_data(state, rows, Reader(io.BytesIO(file.getvalue())).load())


def _can_copy(item: Any) -> bool:
    """Return True if an object holds state of the game's own, and says how it is to be copied."""
    if isinstance(item, _CODE) or type(item) is object:
        return False
    if any(str(base.__module__).startswith("sandbox.") for base in type(item).__mro__):
        return type(item).__name__ == "Timer"  # Of the sandbox's own objects, only a timer holds state of the game's.
    try:
        return not isinstance(item.__reduce_ex__(4), str)
    except Exception:  # Each class refuses in a way of its own.
        return False
