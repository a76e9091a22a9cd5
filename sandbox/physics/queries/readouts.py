"""Figures read off a whole world: its contacts, its energy, and where its parts are."""

from typing import NamedTuple

import numpy as np

from sandbox.core.bodies.motion import body_energy
from sandbox.core.joints.measure import spring_energy
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC
from sandbox.core.step import refresh
from sandbox.physics.base.checks import Floats, read_only
from sandbox.physics.base.coordinates import centers_of_mass
from sandbox.physics.bodies.body import Bodies
from sandbox.physics.bodies.result_bodies import AlignedBodies


class Contacts(NamedTuple):
    """The points at which bodies `a` and `b` pushed on each other during the last step, one row a point.

    A body that is removed afterwards keeps its rows, as a handle that is not `alive`.
    """

    a: Bodies
    b: Bodies
    points: Floats
    """In the world, in metres."""
    normals: Floats
    """Unit vectors from `a` to `b`."""
    impulses: Floats
    """Along the normal, over the whole step, in N·s."""


def contacts(state: State) -> Contacts:
    table = state.last_contacts
    active = np.flatnonzero(table.column("impulse") > 0)
    # Picking rows of bytes is much faster than picking records.
    rows = table.raw.take(active, axis=0).view(table.array.dtype)[:, 0]
    if state.dimensions == 3:
        points, normals = rows["point"].copy(), rows["normal"].astype(np.float64)
        a, b = (AlignedBodies(state, rows[end].astype(np.intp)) for end in "ab")
        return Contacts(a, b, *map(read_only, (points, normals, rows["impulse"].astype(np.float64))))
    on_b = state.bodies.column("kind")[rows["b"]] == DYNAMIC
    first = centers_of_mass(state, slice(None)).take(np.where(on_b, rows["b"], rows["a"]), axis=0)
    first += np.where(on_b[:, None], rows["anchor_b"], rows["anchor_a"])
    second = first + rows["normal"][:, ::-1] * (-1, 1) * rows["span"][:, None]

    # The step's impulse is known only for the whole contact; share it out as the last substep did.
    total = rows["force"] + rows["second_force"]
    fraction = np.divide(rows["second_force"], total, out=np.zeros(len(rows)), where=total > 0)
    impulses = np.concatenate([rows["impulse"] * (1 - fraction), rows["impulse"] * fraction])
    kept = np.flatnonzero(impulses > 0)
    source = kept % max(len(rows), 1)
    return Contacts(
        AlignedBodies(state, rows["a"][source].astype(np.intp)),
        AlignedBodies(state, rows["b"][source].astype(np.intp)),
        read_only(np.concatenate([first, second]).take(kept, axis=0)),
        read_only(rows["normal"].astype(np.float64).take(source, axis=0)),
        read_only(impulses[kept]),
    )


def energy(state: State) -> float:
    if state.joints.column("by_frequency").any():
        refresh(state)
    return body_energy(state) + spring_energy(state)
