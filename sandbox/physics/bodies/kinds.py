"""The kinds of body, which Box2D calls body types, and the changing of a body from one kind to another."""

from typing import Any

import numpy as np

from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC, KINEMATIC, STATIC
from sandbox.physics.base.edits import assign, assign_one, invalidate_joint_islands
from sandbox.physics.bodies.enabling import enabled_for_edit
from sandbox.physics.bodies.shapes import solids

KINDS = {"static": STATIC, "kinematic": KINEMATIC, "dynamic": DYNAMIC}
KIND_NAMES = {kind: name for name, kind in KINDS.items()}
NEEDS_MASS = "a dynamic body whose shapes have no area needs a mass"
ZERO_IF_STATIC = ("velocity", "spin", "acceleration")
RESET_WITH_KIND = ("arriving", "force", "torque")
"""The columns that become zero when a body changes its kind."""


def write_kind(state: State, rows: Any, kinds: Any) -> None:
    if type(rows) is int and not state.bodies.cells.disabled_kind[rows]:
        _write_one_kind(state, rows, kinds)
        return
    with enabled_for_edit(state, rows):
        _write_many_kinds(state, np.atleast_1d(rows), kinds)


def _write_many_kinds(state: State, rows: Any, kinds: Any) -> None:
    bodies = state.bodies.array
    if isinstance(state, State3D) and np.any(np.equal(kinds, DYNAMIC) & ~solids.can_be_dynamic(state, rows)):
        raise ValueError(solids.NO_VOLUME)
    if np.any(np.equal(kinds, DYNAMIC) & (bodies["mass"][rows] == 0)):
        raise ValueError(NEEDS_MASS)
    changed = assign(state, rows, "kind", kinds)
    static = np.extract(bodies["kind"][rows] == STATIC, rows)
    for name in ZERO_IF_STATIC:
        bodies[name][static] = 0
    for name in RESET_WITH_KIND:
        bodies[name][changed] = 0
    invalidate_joint_islands(state, changed)


def _write_one_kind(state: State, row: int, kind: int) -> None:
    cells = state.bodies.cells
    if kind == DYNAMIC and isinstance(state, State3D) and not solids.can_be_dynamic(state, row):
        raise ValueError(solids.NO_VOLUME)
    if kind == DYNAMIC and cells.mass[row] == 0:
        raise ValueError(NEEDS_MASS)
    has_changed = assign_one(state, row, "kind", kind)
    for name in ZERO_IF_STATIC * (kind == STATIC) + RESET_WITH_KIND * has_changed:
        field = getattr(cells, name)
        for part in field if type(field) is tuple else (field,):
            part[row] = 0
    if has_changed:
        invalidate_joint_islands(state, row)
