"""Telling the core what an edit between steps has made out of date.

`row` is the index of one body, and `rows` is one index or an array of indices.
"""

from typing import Any

import numpy as np

from sandbox.core.state.collision import MAX_EDITS
from sandbox.core.state.state import State, all_bodies_changed, joints_changed, shapes_changed
from sandbox.core.state.tables import DYNAMIC

NO_ROWS = np.zeros(0, np.intp)
SEEN_BY_QUERIES = frozenset({"position", "angle", "kind", "sensor", "one_way", "layer", "mask", "group"})
"""The columns of a body that `assign` can write, and that decide what a query finds."""


def motion_edited(state: State, row: int) -> None:
    """Note an edit of one body that no query can see, such as a new velocity, force or mass. The next step wakes it.

    A dynamic body that is awake moves anyway. So after pushing one it is enough to set `modified`, which `apply_force`
    and `apply_impulse` do themselves, to save a sixth of their time.
    """
    cells = state.bodies.cells
    if not cells.modified[row]:
        cells.modified[row] = True
        if cells.island[row] or cells.kind[row] != DYNAMIC:
            list_edit(state, row)
    state.motion.own_cells.moving_is_current[0] = False  # This is `bodies_changed`, without its two calls.


def placement_edited(state: State, row: int) -> None:
    """Note an edit of one body that a query can see: of its pose, its kind, or what it collides with."""
    state.bodies.cells.modified[row] = True
    list_edit(state, row)


def list_edit(state: State, row: int) -> None:
    """Tell the next query or step to look at one body, which may be still. The kernel of this name does the same."""
    edited = state.edits.bodies
    if (count := len(edited)) < MAX_EDITS:
        edited.resize(count + 1)
        edited.cells.value[count] = row
        state.motion.own_cells.moving_is_current[0] = False
    elif not state.motion.own_cells.any_unlisted_edit[0]:
        all_bodies_changed(state)


def wake_one(state: State, row: int) -> None:
    """Wake one body, if it is dynamic."""
    if state.bodies.cells.kind[row] == DYNAMIC:
        motion_edited(state, row)


def mark_modified(state: State, rows: Any) -> None:
    """Mark bodies as edited. The next step wakes them, and whatever rests on them or hangs from them."""
    state.bodies.column("modified")[rows] = True
    all_bodies_changed(state)


def wake(state: State, rows: Any) -> None:
    """Wake the dynamic bodies among `rows`. The others have not changed, so whatever rests on them stays asleep."""
    if type(rows) is int:
        wake_one(state, rows)
    else:
        rows = np.atleast_1d(rows)
        mark_modified(state, rows[state.bodies.column("kind")[rows] == DYNAMIC])


def wake_liquids(state: State) -> None:
    settings = state.settings.cells.liquid
    settings.is_asleep[0], settings.rest_time[0] = False, 0.0


def wake_all(state: State) -> None:
    wake_liquids(state)
    mark_modified(state, np.flatnonzero(state.bodies.column("island")))


def invalidate_joint_islands(state: State, rows: Any) -> None:
    """Mark the joint graph as out of date if it contains any of these bodies. It caches masses, kinds and grabs."""
    if state.joint_graph.is_current:
        nodes = state.joint_graph.nodes
        if type(rows) is int:
            is_jointed = rows < len(nodes) and nodes.cells.count[rows]
        else:
            is_jointed = np.any(nodes.column("count")[np.extract(np.less(rows, len(nodes)), rows)])
        if is_jointed:
            joints_changed(state)


def assign_one(state: State, row: int, name: str, value: Any) -> bool:
    """Write a field of one body. If its value changed, note the edit and return True."""
    field = getattr(state.bodies.cells, name)
    if type(field) is tuple:
        differs = False
        for part, number in zip(field, value, strict=True):
            differs, part[row] = differs or part[row] != number, number
    else:
        differs, field[row] = field[row] != value, value
    if differs:
        (placement_edited if name in SEEN_BY_QUERIES else motion_edited)(state, row)
    return differs


def assign(state: State, rows: Any, name: str, value: Any) -> Any:
    """Write a column of some bodies. Mark the bodies whose value changed as modified, and return their rows."""
    if type(rows) is int:
        return rows if assign_one(state, rows, name, value) else NO_ROWS
    column = state.bodies.column(name)
    differs = column[rows] != value
    column[rows] = value
    if column.ndim > 1:
        differs = differs[..., 0] | differs[..., 1] | differs[..., -1]
    changed = np.atleast_1d(rows)[np.atleast_1d(differs)]
    mark_modified(state, changed)
    return changed


def joints_added_or_removed(state: State, ends: Any) -> None:
    """Note that the joints of the bodies in `ends` have changed, and wake the dynamic ones among them."""
    wake(state, ends)
    joints_changed(state)
    if np.any((state.bodies.column("kind")[ends] != DYNAMIC) & (ends != 0)):
        shapes_changed(state)  # The cached proxies of a non-dynamic body record whether it has joints.
