"""Keeping the tag and the data of a removed body readable, for as long as a handle of that body exists.

All the handles of one body share a `TagHolder`. While the body is in the world, `state.bodies.holders` keeps it, so
that making another handle is cheap. After that only the handles keep it, and a restore can still find it.
"""

from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State


class TagHolder:
    """The last known `Extras` of a body, for when the body is no longer in the world."""

    __slots__ = ("__weakref__", "extras", "handle")
    extras: Any

    def __init__(self) -> None:
        self.handle: Any = None
        """The handle that `body_at` returns for the body, while the body is in the world."""


_released: WeakKeyDictionary[State, WeakValueDictionary[int, TagHolder]] = WeakKeyDictionary()


def tag_holder_of(state: State, row: int, generation: int, extras: Any) -> TagHolder:
    """Return the holder of the body that has or had this row and generation, and store `extras` in it."""
    holders = state.bodies.holders
    holder: TagHolder | None = holders.get(generation)
    if holder is None:
        released = _released_of(state)
        holder = released.get(generation) or TagHolder()
        (holders if state.bodies.generation_cells[row] == generation else released)[generation] = holder
    holder.extras = extras
    return holder


def hold_new_tag(state: State, row: int) -> int:
    """Give a body that has just been added its holder, and return the body's row. There is no old holder to find."""
    bodies = state.bodies
    bodies.holders[bodies.generation_cells[row]] = holder = TagHolder()
    holder.extras = bodies.objects[row]
    return row


def update_tag(state: State, row: int) -> None:
    """Copy a living body's tag and data into its holder, if it has one. After a restore, that may be a released one."""
    bodies = state.bodies
    generation = bodies.generation_cells[row]
    if holder := bodies.holders.get(generation) or _released_of(state).get(generation):
        holder.extras = bodies.objects[row]


def save_tag(state: State, row: int) -> None:
    """Update and release the holder of a body that is about to be removed."""
    bodies = state.bodies
    generation = bodies.generation_cells[row]
    if holder := bodies.holders.pop(generation, None):
        holder.extras, holder.handle = bodies.objects[row], None
        _released_of(state)[generation] = holder
    else:
        update_tag(state, row)


def save_tags(state: State, rows: IndexArray) -> None:
    """Do what `save_tag` does, for many bodies."""
    if state.bodies.holders or _released_of(state):
        for row in rows.tolist():
            save_tag(state, row)


def release_lost_holders(state: State) -> None:
    """Release the holders of the bodies that a restore has taken out of the world."""
    if holders := state.bodies.holders:
        held = np.fromiter(holders, np.int64, len(holders))
        for generation in held[np.isin(held, state.bodies.generations, invert=True)].tolist():
            _release(state, generation, holders.pop(generation))


def forget_handles(state: State) -> None:
    """Drop the kept handles. They refer to the state, so they would keep its memory until a garbage collection."""
    for holder in state.bodies.holders.values():
        holder.handle = None


def _release(state: State, generation: int, holder: TagHolder) -> None:
    holder.handle = None
    _released_of(state)[generation] = holder


def _released_of(state: State) -> WeakValueDictionary[int, TagHolder]:
    try:
        return _released[state]
    except KeyError:
        return _released.setdefault(state, WeakValueDictionary())
