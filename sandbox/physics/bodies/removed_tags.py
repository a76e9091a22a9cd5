"""Keeping the tag of a removed body readable, for as long as a handle of that body exists."""

from weakref import WeakKeyDictionary, WeakValueDictionary

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State


class TagHolder:
    """The tag of a removed body. All the handles of one body share a holder, which is filled in on removal."""

    tag: str | None = None


_holders: WeakKeyDictionary[State, WeakValueDictionary[int, TagHolder]] = WeakKeyDictionary()


def tag_holder_of(state: State, generation: int, tag: str | None) -> TagHolder:
    """Return the holder of the body that has this generation, and store `tag` in it."""
    if state not in _holders:
        _holders[state] = WeakValueDictionary()
    holder = _holders[state].setdefault(generation, TagHolder())
    holder.tag = tag
    return holder


def save_tags(state: State, rows: IndexArray) -> None:
    """Copy the tags of bodies that are about to be removed into their holders, for those that have handles."""
    if held := _holders.get(state):
        for generation, extras in zip(state.bodies.generations[rows].tolist(), state.bodies.objects[rows], strict=True):
            if holder := held.get(generation):
                holder.tag = extras.tag
