"""Particles, which are bodies that do not turn, and the links between them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.core.records import DYNAMIC, ROD, SPRING, STATIC
from sandbox.core.state import State
from sandbox.core.table import IndexArray
from sandbox.physics import checks
from sandbox.physics.bodies import Bodies
from sandbox.physics.checks import MASS, SIZE, Floats
from sandbox.physics.edits import wake
from sandbox.physics.joints.base import create_joints
from sandbox.physics.joints.links import ROD_LENGTH, SPRING_LENGTH, rod_fields
from sandbox.physics.joints.options import spring_fields
from sandbox.physics.lifecycle import create_bodies
from sandbox.physics.options import OPTIONS
from sandbox.physics.shapes import Circle

UNIT_DISC = Circle(1.0)


class Particles(Bodies):
    """Bodies that may be pinned, and linked to each other."""

    __slots__ = ()

    def pin(self, index: Any, *, position: ArrayLike | None = None) -> None:
        """Hold one particle, or several, still: where they are, or at `position`."""
        rows = np.atleast_1d(self._select(index))
        if position is not None:
            OPTIONS["position"].write(self._state, rows, checks.vectors_for("position", position, len(rows)))
        if np.any(self._state.bodies.column("kind")[rows] != STATIC):
            OPTIONS["kind"].write(self._state, rows, STATIC)

    def unpin(self, index: Any) -> None:
        """Let one particle, or several, move again."""
        OPTIONS["kind"].write(self._state, np.atleast_1d(self._select(index)), DYNAMIC)

    @property
    def pairs(self) -> NDArray[np.intp]:
        """The links among them, oldest first, as indices into this sequence; shape (links, 2)."""
        places, links = self._places(), self._links()
        return checks.read_only(np.stack([places[self._state.joints.column(end)[links]] for end in "ab"], axis=1))

    @property
    def force(self) -> Floats:
        """The size of the force in each link of `pairs`, in newtons."""
        return checks.read_only(self._state.joints.column("load")[self._links()])

    @property
    def length(self) -> float:
        """The rest lengths of all the links together, in metres. Assigning it scales each of them."""
        return float(self._state.joints.column("rest")[self._links()].sum())

    @length.setter
    def length(self, length: float) -> None:
        joints, links = self._state.joints, self._links()
        if not self.length:
            raise ValueError("these particles have no links with a length to change")
        scale = checks.number("length", length, SIZE) / self.length
        if abs(scale - 1) > 1e-12:
            rods = links[joints.column("kind")[links] == ROD]
            checks.array("the length of a link", joints.column("rest")[rods] * scale, SIZE)
            for name in ("rest", "low", "high"):
                joints.column(name)[links] *= scale
            self._state.bodies.column("rest")[self._rows()] *= scale
            self._state.planned = False
            wake(self._state, self._rows())

    def _places(self) -> IndexArray:
        """For each body of the world, its index in this sequence, or -1."""
        places = np.full(len(self._state.bodies), -1)
        places[self._rows()] = np.arange(len(self))
        return places

    def _links(self) -> IndexArray:
        joints, inside = self._state.joints, self._places() >= 0
        rows = joints.living()
        is_link = np.isin(joints.column("kind")[rows], (ROD, SPRING))
        links: IndexArray = rows[is_link & inside[joints.column("a")[rows]] & inside[joints.column("b")[rows]]]
        return links


class Fabric(Particles):
    """What rope and cloth have in common: they are one thing, whose particles do not collide with each other."""

    __slots__ = ()

    @property  # type: ignore[override]
    def mass(self) -> float:
        """Of the whole, in kg."""
        return float(self._state.bodies.column("mass")[self._rows()].sum())

    @mass.setter
    def mass(self, mass: float) -> None:
        OPTIONS["mass"].write(self._state, self._rows(), _mass_each(mass, len(self)))


def add_particles(state: State, positions: Any, velocities: Any, radius: Any, options: Mapping[str, Any]) -> IndexArray:
    positions = checks.points("positions", positions)
    radius = checks.numbers_for("radius", radius, len(positions), SIZE)
    defaults = {"fixed_rotation": True} | ({} if "density" in options else {"mass": 1.0})
    motion = {"positions": positions, "angles": 0.0, "velocities": velocities, "spins": 0.0}
    rows: IndexArray = create_bodies(state, [UNIT_DISC], len(positions), motion, {**defaults, **options}, radius)
    return rows


def add_fabric(state: State, positions: Floats, radius: float, mass: float, options: Mapping[str, Any]) -> IndexArray:
    """The particles of a rope or cloth. They share `mass`, unless the options say otherwise."""
    if "mass" in options or "density" not in options:
        options = {**options, "mass": _mass_each(options.get("mass", mass), len(positions))}
    rows = add_particles(state, positions, (0.0, 0.0), radius, options)
    state.settings.column("families")[0] += 1
    state.bodies.column("family")[rows] = state.settings.column("families")[0]
    return rows


def add_links(state: State, particles: Any, pairs: Any, length: Any, stiffness: Any, damping: Any) -> Particles:
    if not isinstance(particles, Bodies):
        raise TypeError(f"particles must come from add_particles or add_bodies, got {checks.shown(particles)}")
    if particles._state is not state:
        raise ValueError(f"particles belong to another world: {particles!r}")
    a, b = particles._rows()[check_indices("pairs", checks.points("pairs", pairs), len(particles))].T
    if np.any(a == b):
        raise ValueError(f"pairs[{np.argmax(a == b)}] links a particle to itself")
    rigid = stiffness is None and damping is None
    if length is None:
        length = np.hypot(*(state.bodies.column("position")[b] - state.bodies.column("position")[a]).T)
    length = checks.numbers_for("length", length, len(a), ROD_LENGTH if rigid else SPRING_LENGTH)
    fields = rod_fields(length) if rigid else {"kind": SPRING, **spring_fields(stiffness, damping, None, None, len(a))}
    create_joints(state, len(a), {**fields, "a": a, "b": b, "rest": length})
    return Particles(state, particles._rows())


def check_indices(name: str, value: Any, count: int) -> IndexArray:
    """Indices into `count` particles; as usual, negative ones count from the end."""
    given = checks.array(name, value)
    wrong = (given != np.round(given)) | (given < -count) | (given >= count)
    if wrong.any():
        raise ValueError(
            f"{name} must be whole numbers below {count}, the number of particles; got {given[wrong][0]:g}"
        )
    return given.astype(np.intp)


def _mass_each(total: Any, count: int) -> float:
    return checks.number("the mass of each particle", checks.number("mass", total, MASS) / max(count, 1), MASS)
