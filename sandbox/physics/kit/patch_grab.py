"""The grab with which the mouse holds cloth that can tear. It takes a patch of particles, as a hand does.

A grab on one particle puts its whole force on four links. They snap before the cloth has moved, and the particle pops
out. A patch spreads the force over all the links on its rim. A rope or the outline of a soft body needs no patch,
because any piece of one hangs by two links.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND, DYNAMIC
from sandbox.physics.base.edits import invalidate_joint_islands, wake
from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.body import Body
from sandbox.physics.kit.grab import Grab

MIN_PATCH_RADIUS, MAX_PATCH_RADIUS = 2, 4
"""The smallest and the largest radius of a patch, in links. The largest spreads a pull over nine threads."""
PATCH_FRACTION = 0.1
"""The radius of a patch within those bounds, as a fraction of the side of a square cloth with as many particles."""


class PatchGrab(Grab):
    """A grab on a particle, which leads further grabs on the particles around it. Each keeps its offset from it."""

    __slots__ = ("_followers", "_generations", "_offsets")

    def __init__(self, leader: Grab, particles: IndexArray) -> None:
        super().__init__(leader._state, leader._index)
        positions, grabs = self._state.bodies.column("position"), self._table
        self._followers = grabs.add_many(len(particles))
        self._generations = grabs.generations[self._followers]
        self._offsets = positions[particles] - positions[self._read("body")]
        grabs.column("body")[self._followers] = particles
        for name in ("target", "previous_target"):
            grabs.column(name)[self._followers] = self._offsets + self._read(name)

    def move_to(self, point: Point) -> None:
        """Move the middle of the patch to a point during the next step."""
        super().move_to(point)
        holds = self._still_holds()
        self._table.column("target")[self._followers[holds]] = self._offsets[holds] + self._read("target")

    def release(self) -> None:
        """Release every particle of the patch, even if the one in the middle has been removed."""
        super().release()
        followers = self._followers[self._still_holds()]
        particles = self._table.column("body")[followers]
        invalidate_joint_islands(self._state, particles)
        wake(self._state, particles)
        self._table.remove(followers)

    def _still_holds(self) -> NDArray[np.bool_]:
        """Return whether each following grab still exists. A grab is removed with its particle."""
        holds: NDArray[np.bool_] = self._table.generations[self._followers] == self._generations
        return holds


def patch_radius(body: Body) -> int:
    """Return the radius of the patch that the mouse takes around a body, in links. It is 0 except on cloth that tears.

    Cloth that cannot tear already follows a single particle, and would need a set of tethers for each further one.
    """
    state, fabric_id = body._state, body._read("fabric_id")
    if not fabric_id or state.fabrics.objects[np.argmax(state.fabrics.array == fabric_id)].type != "cloth":
        return 0
    in_cloth = state.bodies.column("fabric_id") == fabric_id
    links = _thread_mask(state) & in_cloth[state.joints.column("a")]
    if np.isinf(state.joints.column("break_force")[links]).all():
        return 0
    return min(max(round(PATCH_FRACTION * math.sqrt(in_cloth.sum())), MIN_PATCH_RADIUS), MAX_PATCH_RADIUS)


def with_patch(grab: Grab, radius: int) -> Grab:
    """Return a grab that also holds the cloth within `radius` links of the particle that `grab` holds.

    The patch follows the links, so it crosses neither a tear nor a pin, and takes no other layer of a fold. Only every
    second particle is held. A held particle is made heavy, and a link between two of those would snap.
    """
    if not radius:
        return grab
    state = grab._state
    a, b, is_free = state.joints.column("a"), state.joints.column("b"), state.bodies.column("kind") == DYNAMIC
    links = _thread_mask(state) & is_free[a] & is_free[b]
    starts, ends = np.concatenate([a[links], b[links]]), np.concatenate([b[links], a[links]])
    distances = np.full(len(state.bodies), -1)
    distances[grab._read("body")] = 0
    for distance in range(radius):
        distances[ends[(distances[starts] == distance) & (distances[ends] < 0)]] = distance + 1
    particles = np.flatnonzero((distances > 0) & (distances % 2 == 0))
    return PatchGrab(grab, particles) if len(particles) else grab


def _thread_mask(state: State) -> NDArray[np.bool_]:
    """Return whether each joint is a link along a row or a column of a surface."""
    joints = state.joints
    mask: NDArray[np.bool_] = joints.column("kind") != BEND
    mask &= joints.column("in_surface") & ~joints.column("is_shear_link")
    return mask
