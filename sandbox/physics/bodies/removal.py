"""Removing bodies and joints from the tables, together with everything that depends on them."""

from typing import Any

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State, shapes_changed
from sandbox.core.state.tables import BEND
from sandbox.physics.base.edits import joints_added_or_removed, wake
from sandbox.physics.base.event_buffer import queue_end_events
from sandbox.physics.bodies.removed_tags import save_tags
from sandbox.physics.bodies.shape_rows import compact_vertices


def remove_bodies(state: State, rows: IndexArray) -> None:
    """Remove living bodies, with their shapes, contacts, joints, cloth faces and grabs. What they touched wakes."""
    removed = np.zeros(len(state.bodies), bool)
    removed[rows] = True
    contacts = state.last_contacts
    lost = np.flatnonzero(removed[contacts.column("a")] | removed[contacts.column("b")])
    queue_end_events(state, contacts.array[lost])
    solid = lost[contacts.column("point_count")[lost] > 0]
    wake(state, np.concatenate([contacts.column(end)[solid] for end in "ab"]))
    contacts.raw[lost] = 0
    shapes_changed(state)
    state.shapes.remove(np.flatnonzero(removed[state.shapes.column("body")]))
    remove_joints(state, np.flatnonzero(removed[state.joints.column("a")] | removed[state.joints.column("b")]))
    if len(state.faces) > 1:
        state.faces.remove(np.flatnonzero(np.any([removed[state.faces.column(corner)] for corner in "abc"], axis=0)))
    for owned in (state.grabs, state.characters, state.sprites):
        if len(owned) > 1:
            owned.remove(np.flatnonzero(removed[owned.column("body")]))
    save_tags(state, np.flatnonzero(removed))
    state.bodies.remove(np.flatnonzero(removed))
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
