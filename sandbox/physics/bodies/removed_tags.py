"""Tags that outlive their bodies, for just as long as some handle could still ask."""

from weakref import WeakKeyDictionary, WeakValueDictionary

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State


class TagHolder:
    """Shared by all handles of one body, and filled in when it is removed."""

    tag: str | None = None


_holders: WeakKeyDictionary[State, WeakValueDictionary[int, TagHolder]] = WeakKeyDictionary()


def tag_holder_of(state: State, generation: int, tag: str | None) -> TagHolder:
    if state not in _holders:
        _holders[state] = WeakValueDictionary()
    holder = _holders[state].setdefault(generation, TagHolder())
    holder.tag = tag
    return holder


def save_tags(state: State, rows: IndexArray) -> None:
    """Copy the tags of bodies that are about to go into the labels that are still held."""
    if held := _holders.get(state):
        for generation, extras in zip(state.bodies.generations[rows].tolist(), state.bodies.objects[rows], strict=True):
            if holder := held.get(generation):
                holder.tag = extras.tag
