"""Disabling bodies, which takes them and their joints out of the simulation, and enabling them again.

A disabled body keeps all its rows, but looks like free rows to the core: its kind is `EMPTY`, and its shapes have no
body. Its joints become filter joints. So no stage of the step, no query and no drawing has to know about disabling.
The true kinds wait in the columns `disabled_kind`.

In this module, `rows` is one index, as an `int`, or an array of indices.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State
from sandbox.core.state.tables import EMPTY, FILTER_JOINT
from sandbox.physics.base.edits import joints_added_or_removed, mark_modified, placement_edited
from sandbox.physics.bodies.removal import end_contacts

FABRIC_STAYS_ENABLED = "a rope, a cloth or a soft body cannot be disabled; remove it, and add it again later"
JOINT_LOADS = ("forces", "second_forces", "load", "tension", "row_statuses", "length_rate", "last_length_rate")
"""The columns of a joint that hold what it did in the last step."""


def read_enabled(state: State, rows: Any) -> Any:
    bodies = state.bodies
    return not bodies.cells.disabled_kind[rows] if type(rows) is int else bodies.column("disabled_kind")[rows] == 0


def true_kinds(table: Any, rows: Any) -> Any:
    """Return the kinds that some rows of the bodies or of the joints have when they are enabled."""
    if type(rows) is int:
        return table.cells.disabled_kind[rows] or table.cells.kind[rows]
    hidden = table.column("disabled_kind")[rows]
    return np.where(hidden != 0, hidden, table.column("kind")[rows])


def write_enabled(state: State, rows: Any, enabled: Any) -> None:
    """Enable or disable some bodies. For one body without joints, the cost does not depend on the size of the world."""
    if type(rows) is int:
        if enabled == read_enabled(state, rows):
            return
        _switch_one(state, rows, enabled)
        graph = state.joint_graph
        if len(state.joints) == 1 or (
            graph.is_current and (rows >= len(graph.nodes) or not graph.nodes.cells.count[rows])
        ):
            return
    else:
        wanted, now = np.asarray(enabled, bool), read_enabled(state, rows)
        _disable_many(state, np.unique(rows[now & ~wanted]))
        _enable_many(state, np.unique(rows[wanted & ~now]))
    update_disabled_joints(state)


@contextlib.contextmanager
def enabled_for_edit(state: State, rows: Any) -> Iterator[None]:
    """Enable the disabled bodies among `rows` for the length of an edit of their kinds or their shapes."""
    rows = np.atleast_1d(rows)
    rows = rows[~read_enabled(state, rows)]
    generations = state.bodies.generations[rows]
    if len(rows):
        write_enabled(state, rows, True)
    try:
        yield
    finally:
        if len(rows):
            write_enabled(state, rows[state.bodies.generations[rows] == generations], False)


def update_disabled_joints(state: State) -> None:
    """Disable each joint that has a disabled body, and enable the others. The bodies of those that change wake."""
    joints, is_off = state.joints, state.bodies.column("disabled_kind") != 0
    a, b, kinds, hidden = (joints.column(name) for name in ("a", "b", "kind", "disabled_kind"))
    has_disabled_end = is_off[a] | is_off[b]
    rows = np.flatnonzero(np.where(has_disabled_end, kinds != FILTER_JOINT, hidden != 0))
    if len(rows):
        goes_off, true = has_disabled_end[rows], true_kinds(joints, rows)
        kinds[rows], hidden[rows] = np.where(goes_off, FILTER_JOINT, true), np.where(goes_off, true, 0)
        for name in (*JOINT_LOADS, "torque") + ("third_forces",) * (state.dimensions == 3):
            joints.column(name)[rows] = 0
        joints_added_or_removed(state, np.append(a[rows], b[rows]))


def _switch_one(state: State, row: int, enabled: bool) -> None:
    cells, shapes = state.bodies.cells, state.shapes.cells
    if not enabled:
        if cells.fabric_id[row]:
            raise ValueError(FABRIC_STAYS_ENABLED)
        _detach(state, row)
    cells.kind[row], cells.disabled_kind[row], cells.island[row] = cells.disabled_kind[row], cells.kind[row], 0
    shape = cells.first_shape[row]
    while shape:
        shapes.body[shape], shape = row if enabled else 0, shapes.next[shape]
    placement_edited(state, row)


def _disable_many(state: State, rows: IndexArray) -> None:
    if len(rows):
        column = state.bodies.column
        if column("fabric_id")[rows].any():
            raise ValueError(FABRIC_STAYS_ENABLED)
        _detach(state, rows)
        state.shapes.column("body")[state.edits.listed_shapes.array] = 0
        column("disabled_kind")[rows], column("kind")[rows], column("island")[rows] = column("kind")[rows], EMPTY, 0
        mark_modified(state, rows)


def _enable_many(state: State, rows: IndexArray) -> None:
    if len(rows):
        column = state.bodies.column
        column("kind")[rows], column("disabled_kind")[rows] = column("disabled_kind")[rows], 0
        mark_modified(state, rows)
        shapes = column("first_shape")[rows]
        while shapes.any():
            rows, shapes = rows[shapes != 0], shapes[shapes != 0]
            state.shapes.column("body")[shapes], shapes = rows, state.shapes.column("next")[shapes]


def _detach(state: State, rows: int | IndexArray) -> None:
    """End the contacts of some bodies that are about to be disabled."""
    unused_vertices = state.settings.cells.unused_vertices[0]
    end_contacts(state, rows)
    state.settings.cells.unused_vertices[0] = unused_vertices  # Unlike a removed body, these keep their vertices.
