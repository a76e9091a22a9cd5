"""Measurements of a whole world: its contact points and its energy."""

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
    """The contact points at which bodies `a` and `b` pushed on each other during the last step, one in each row.

    A body that is removed later keeps its rows, as a handle that is not `alive`.
    """

    a: Bodies
    b: Bodies
    points: Floats
    """The position of each contact point, in world coordinates, in metres."""
    normals: Floats
    """The normal at each contact point, as a unit vector from `a` to `b`."""
    impulses: Floats
    """The normal impulse at each contact point over the whole step, in N·s."""


def contacts(state: State) -> Contacts:
    """Return the contact points that had a normal impulse in the last step. A 2D contact has up to two points."""
    table = state.last_contacts
    active = np.flatnonzero(table.column("impulse") > 0)
    # Indexing rows of bytes is much faster than indexing records.
    rows = table.raw.take(active, axis=0).view(table.array.dtype)[:, 0]
    if state.dimensions == 3:
        points, normals = rows["point"].copy(), rows["normal"].astype(np.float64)
        a, b = (AlignedBodies(state, rows[end].astype(np.intp)) for end in "ab")
        return Contacts(a, b, *map(read_only, (points, normals, rows["impulse"].astype(np.float64))))
    on_b = state.bodies.column("kind")[rows["b"]] == DYNAMIC
    first = centers_of_mass(state, slice(None)).take(np.where(on_b, rows["b"], rows["a"]), axis=0)
    first += np.where(on_b[:, None], rows["anchor_b"], rows["anchor_a"])
    second = first + rows["normal"][:, ::-1] * (-1, 1) * rows["span"][:, None]

    # The step's impulse is known only for the whole contact. Divide it between the points as in the last substep.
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
    """Return the energy of the world's bodies and of its joints' springs, in joules."""
    if state.joints.column("by_frequency").any():
        refresh(state)
    return body_energy(state) + spring_energy(state)
