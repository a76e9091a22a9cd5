"""Particles, which are bodies that cannot rotate, and links, which are rods or springs between particles."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State, joints_changed
from sandbox.core.state.tables import FILTER_JOINT, ROD, SPRING
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE, Floats, check_indices
from sandbox.physics.base.coordinates import distance_to, lengths_of, velocities_or_zero
from sandbox.physics.base.edits import wake
from sandbox.physics.base.errors import RemovedError
from sandbox.physics.base.limits import MAX_JOINTS, check_room
from sandbox.physics.bodies.body import Bodies, Body, body_at, checked_row
from sandbox.physics.bodies.creation import create_bodies
from sandbox.physics.bodies.removal import remove_joints
from sandbox.physics.geometry.rotations3d import NO_ROTATION
from sandbox.physics.geometry.shapes import Circle
from sandbox.physics.geometry.shapes3d import ZERO, Sphere
from sandbox.physics.joints.distance_joints import ROD_LENGTH, SPRING_LENGTH, rod_fields
from sandbox.physics.joints.joint import create_joints
from sandbox.physics.joints.limit_speed import add_length_rate
from sandbox.physics.joints.options import spring_fields
from sandbox.physics.joints.point_joints import add_hinge

PARTICLE_BY_DIMENSION = {2: (Circle(1.0), 0.0, 0.0), 3: (Sphere(1.0), NO_ROTATION, ZERO)}
"""The unit shape, the orientation and the angular velocity of a new particle, in 2D and in 3D."""


class Particles(Bodies):
    """A sequence of particles, which can be pinned and linked to each other."""

    __slots__ = ("_known_links",)

    def pin(self, index: Any, *, position: ArrayLike | None = None, to: Body | None = None) -> None:
        """Hold one particle or several still, or with `to`, tie them to that body.

        If `position` is given, in metres, the particles are first moved there.
        """
        rows = np.atleast_1d(self._select(index))
        host = None if to is None else checked_row(self._state, "to", to)
        if host in rows:
            raise ValueError(f"a particle cannot be pinned to itself, got {to!r}")
        check_room(self._state, joints=0 if to is None else len(rows))
        if position is not None:
            Bodies(self._state, rows).positions = position
        self._remove_pin_joints(rows)
        Bodies(self._state, rows).kind = "static" if to is None else "dynamic"
        if to is not None:
            self._add_pin_joints(rows, to)

    def unpin(self, index: Any) -> None:
        """Release one particle or several, whether they were pinned in place or tied to a body."""
        rows = np.atleast_1d(self._select(index))
        self._remove_pin_joints(rows)
        Bodies(self._state, rows).kind = "dynamic"

    def _add_pin_joints(self, rows: IndexArray, body: Body) -> None:
        """Hinge the particles in `rows` to a body. Particles that overlap the body stop colliding with it."""
        for row in rows.tolist():
            position = self._state.bodies.column("position")[row]
            add_hinge(self._state, body, body_at(self._state, row), position, {})._write("is_pin", True)
        self._disable_collision(body._index, self._rows(), 0.0)

    def _disable_collision(self, body: int, rows: IndexArray, margin: float) -> None:
        """Add a filter joint between a body and each particle in `rows` that is within `margin` metres of the body."""
        state, joints = self._state, self._state.joints
        rows = np.setdiff1d(
            rows, [body, *joints.column("b")[(joints.column("kind") == FILTER_JOINT) & (joints.column("a") == body)]]
        )
        discs = zip(
            state.bodies.column("position")[rows].tolist(),
            (state.shapes.column("radius")[state.bodies.column("first_shape")[rows]] + margin).tolist(),
            strict=True,
        )
        inside = rows[np.array([distance_to(state, body, point, reach) < reach for point, reach in discs], bool)]
        if len(inside):
            create_joints(state, len(inside), {"kind": FILTER_JOINT, "a": body, "b": inside})

    def _remove_pin_joints(self, rows: IndexArray) -> None:
        pins = np.flatnonzero(self._state.joints.column("is_pin"))
        remove_joints(self._state, pins[np.isin(self._state.joints.column("b")[pins], rows)])

    @property
    def pairs(self) -> NDArray[np.intp]:
        """The two particles of each link, as indices into this sequence.

        The shape is (links, 2), and the oldest link comes first.
        """
        indices, links = self._index_by_row(), self._links()
        return checks.read_only(np.stack([indices[self._state.joints.column(end)[links]] for end in "ab"], axis=1))

    @property
    def force(self) -> Floats:
        """The magnitude of the force in each link, in newtons, in the order of `pairs`."""
        return checks.read_only(self._state.joints.column("load")[self._links()])

    @property
    def length(self) -> float:
        """The sum of the rest lengths of the links, in metres. Assigning it scales every link by the same factor."""
        return float(self._state.joints.column("rest")[self._links()].sum())

    @length.setter
    def length(self, length: float) -> None:
        joints, links = self._state.joints, self._links()
        if not (before := self.length):
            raise ValueError("these particles have no links with a length to change")
        scale = checks.number("length", length, SIZE) / before
        if abs(scale - 1) > 1e-12:
            rods = links[joints.column("kind")[links] == ROD]
            checks.array("the length of a link", joints.column("rest")[rods] * scale, SIZE)
            add_length_rate(self._state, rods, joints.column("high")[rods] * (scale - 1))
            for name in ("rest", "low", "high"):
                joints.column(name)[links] *= scale
            self._rescale(scale)
            joints_changed(self._state)
            wake(self._state, self._rows())

    def _rescale(self, scale: float) -> None:
        """Update whatever depends on the rest lengths of the links, which have just been multiplied by `scale`."""
        self._state.bodies.column("rest_position")[self._rows()] *= scale

    def _index_by_row(self) -> IndexArray:
        """Return, for each row of the world's bodies, the body's index in this sequence, or -1."""
        indices = np.full(len(self._state.bodies), -1)
        indices[self._rows()] = np.arange(len(self))
        return indices

    def _links(self) -> IndexArray:
        """Return the rows of the rods and springs between these particles, except for a cloth's shear links.

        Finding them takes a pass over all the joints. So they are kept until a body goes, or a joint comes or goes.
        """
        joints = self._state.joints
        stamp = (self._state.bodies.version, joints.version, joints.newest)
        if getattr(self, "_known_links", (None,))[0] != stamp:
            is_link = (joints.column("kind") == ROD) | (joints.column("kind") == SPRING)
            self._known_links = stamp, checks.read_only(self._joints_within(is_link & ~joints.column("is_shear_link")))
        return self._known_links[1]

    def _joints_within(self, mask: NDArray[np.bool_]) -> IndexArray:
        """Return the rows of the joints that `mask` selects and that join two of these particles, oldest first."""
        joints, inside = self._state.joints, self._index_by_row() >= 0
        rows = np.flatnonzero(mask & inside[joints.column("a")] & inside[joints.column("b")])
        oldest_first: IndexArray = rows[np.argsort(joints.generations[rows], kind="stable")]
        return oldest_first


def add_particles(state: State, positions: Any, velocities: Any, radius: Any, options: Mapping[str, Any]) -> IndexArray:
    """Add particles, and return their rows. Each weighs 1 kg, unless `options` gives a mass or a density."""
    positions = checks.points("positions", positions, size=state.dimensions)
    radius = checks.numbers_for("radius", radius, len(positions), SIZE)
    defaults = {"fixed_rotation": True} | ({} if "density" in options else {"mass": 1.0})
    (shape, upright, no_spin), velocities = (
        PARTICLE_BY_DIMENSION[state.dimensions],
        velocities_or_zero(state, velocities),
    )
    motion = {"positions": positions, "angles": upright, "velocities": velocities, "spins": no_spin}
    rows: IndexArray = create_bodies(state, [shape], len(positions), motion, {**defaults, **options}, radius)
    return rows


def add_links(state: State, particles: Any, pairs: Any, length: Any, stiffness: Any, damping: Any) -> Particles:
    """Link pairs of particles with rods, or with springs if `stiffness` or `damping` is given."""
    if not isinstance(particles, Bodies):
        raise TypeError(f"particles must come from add_particles or add_bodies, got {checks.shown(particles)}")
    if particles._state is not state:
        raise ValueError(f"particles belong to another world: {particles!r}")
    if len(particles._rows()) < len(particles):
        raise RemovedError("some of these particles are no longer in the world")
    a, b = particles._rows()[
        check_indices("pairs", checks.points("pairs", pairs, max_count=MAX_JOINTS), len(particles))
    ].T
    if np.any(a == b):
        raise ValueError(f"pairs[{np.argmax(a == b)}] links a particle to itself")
    rigid = stiffness is None and damping is None
    if length is None:
        length = lengths_of(state.bodies.column("position")[b] - state.bodies.column("position")[a])
    length = checks.numbers_for("length", length, len(a), ROD_LENGTH if rigid else SPRING_LENGTH)
    fields = rod_fields(length) if rigid else {"kind": SPRING, **spring_fields(stiffness, damping, None, None, len(a))}
    create_joints(state, len(a), {**fields, "a": a, "b": b, "rest": length})
    return Particles(state, particles._rows())
