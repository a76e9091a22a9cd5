"""Removing bodies and joints from the tables, together with everything that depends on them."""

from typing import Any

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.broad_phase.edits import detach_bodies
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND
from sandbox.physics.base.edits import joints_added_or_removed
from sandbox.physics.base.event_buffer import batch_of, current_batches, queue_batch
from sandbox.physics.bodies.removed_tags import save_tag, save_tags
from sandbox.physics.bodies.shapes.shape_rows import compact_vertices


def remove_body(state: State, row: int) -> None:
    """Remove one living body, as `remove_bodies` does. The cost does not depend on the size of the world."""
    _detach(state, row)
    shapes = state.edits.listed_shapes
    for shape in shapes.cells.value[: len(shapes)][::-1]:
        state.shapes.remove_one(shape)
    if sprite := state.bodies.cells.sprite[row]:
        state.sprites.remove_one(sprite)
    save_tag(state, row)
    state.bodies.remove_one(row)
    _clean_up(state)


def remove_bodies(state: State, rows: IndexArray) -> None:
    """Remove living bodies, with their shapes, contacts, joints, cloth faces and grabs. What they touched wakes."""
    rows = np.unique(rows)
    _detach(state, rows)
    state.shapes.remove(state.edits.listed_shapes.array.astype(np.intp))
    sprites = state.bodies.column("sprite")[rows].astype(np.intp)
    state.sprites.remove(np.sort(sprites[sprites > 0]))
    save_tags(state, rows)
    state.bodies.remove(rows)
    _clean_up(state)


def end_contacts(state: State, rows: int | IndexArray) -> bool:
    """End the contacts of some bodies, take them out of the grid, and wake what they touched.

    Their shapes are then listed in `state.edits.listed_shapes`. Return True if any may have a joint or a face.
    """
    listed = state.edits.listed_bodies
    if isinstance(rows, np.ndarray):
        listed.resize(len(rows))
        listed.array[:] = rows
    else:
        listed.resize(1)
        listed.cells.value[0] = rows
    is_joined: bool = state.retry(detach_bodies, state)
    if len(state.edits.ended):
        queue_batch(state, batch_of(state, state.edits.ended.array.copy()))
    return is_joined


def _detach(state: State, rows: int | IndexArray) -> None:
    """End the contacts of some bodies, and remove their joints and faces."""
    current_batches(state)  # The last step's events must learn who these bodies are, before their rows are reused.
    if end_contacts(state, rows):
        removed = np.zeros(len(state.bodies), bool)
        removed[rows] = True
        remove_joints(state, np.flatnonzero(removed[state.joints.column("a")] | removed[state.joints.column("b")]))
        if len(state.faces) > 1:
            state.faces.remove(np.flatnonzero(np.any([removed[state.faces.column(end)] for end in "abc"], axis=0)))


def _clean_up(state: State) -> None:
    """Remove the grabs and the characters whose bodies have been removed, and the vertices if many are unused."""
    for owned in (state.grabs, state.characters):
        if (count := len(owned)) > 1:
            for row in range(count - 1, 0, -1):
                if (body := owned.cells.body[row]) and not state.bodies.generation_cells[body]:
                    owned.remove_one(row)
    compact_vertices(state)


def remove_joints(state: State, rows: IndexArray) -> None:
    """Remove living joints, and wake their bodies. Removing a fabric's link also removes what depends on the link."""
    if len(rows) == 0:
        return
    joints = state.joints.array[rows]
    joints_added_or_removed(state, np.append(joints["a"], joints["b"]))
    state.joints.remove(rows)
    fabric_ids = state.bodies.column("fabric_id")
    links = joints[(fabric_ids[joints["a"]] != 0) & (fabric_ids[joints["a"]] == fabric_ids[joints["b"]])]
    if len(links):
        _remove_dependents(state, links[links["kind"] != BEND])


def _remove_dependents(state: State, links: Any) -> None:
    """Remove the bends and faces that span some removed links of fabrics.

    Each damaged fabric also loses its tethers. A damaged soft body loses all its faces, and stops keeping its area.
    """

    def spans(table: Any, *edges: str) -> Any:
        keys = [edge_keys(*map(table.column, edge)) for edge in edges]
        return np.isin(keys, edge_keys(links["a"], links["b"])).any(axis=0)

    def edge_keys(a: Any, b: Any) -> Any:
        return np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)

    if (bends := state.joints.column("kind") == BEND).any():
        state.joints.remove(np.flatnonzero(bends & spans(state.joints, "ab", "ac")))
    bodies = state.bodies
    damaged = np.isin(bodies.column("fabric_id"), bodies.column("fabric_id")[links["a"]])
    deflated = damaged & (bodies.column("next_in_ring") != 0)
    state.faces.remove(np.flatnonzero(spans(state.faces, "ab", "bc", "ca") | deflated[state.faces.column("a")]))
    state.soft_bodies.remove(np.flatnonzero(deflated[state.soft_bodies.column("first")]))
    bodies.column("tethered")[damaged], bodies.column("next_in_ring")[damaged] = False, 0
