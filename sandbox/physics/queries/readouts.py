"""Measurements of a whole world: its contact points and its energy."""

from typing import NamedTuple

import numpy as np

from sandbox.core.dim2.bodies import body_energy
from sandbox.core.dim2.queries.contact_points import list_contact_points
from sandbox.core.dim3.bodies import solid_energy
from sandbox.core.joints.measure import spring_energy
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.state import State
from sandbox.core.step import refresh
from sandbox.physics.base.checks import Floats, read_only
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
    if isinstance(state, State2D):
        state.retry(list_contact_points, state)
        rows = state.queries.contact_points.array
    else:
        table = state.last_contacts
        active = np.flatnonzero(table.column("impulse") > 0)
        # Indexing rows of bytes is much faster than indexing records.
        rows = table.raw.take(active, axis=0).view(table.array.dtype)[:, 0]
    a, b = (AlignedBodies(state, rows[end].astype(np.intp)) for end in "ab")
    return Contacts(a, b, *(read_only(np.asarray(rows[name], np.float64)) for name in ("point", "normal", "impulse")))


def energy(state: State) -> float:
    """Return the energy of the world's bodies and of its joints' springs, in joules."""
    if state.joints.column("by_frequency").any():
        refresh(state)
    if isinstance(state, State2D):
        return body_energy(state) + spring_energy(state)
    assert isinstance(state, State3D)
    return solid_energy(state) + spring_energy(state)
