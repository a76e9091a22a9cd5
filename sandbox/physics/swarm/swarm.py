"""The public classes `Swarm` and `Emitter`, and the creation of a swarm."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from sandbox.core.state.state import State
from sandbox.core.state.swarm import SwarmState, SwarmState2D
from sandbox.core.state.swarm3d import SwarmState3D
from sandbox.jit import LANES, Cells
from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE, FRACTION, MASS, RATE, SIZE, Color, Floats, check_indices
from sandbox.physics.base.coordinates import lengths_of, vector_of, velocities_or_zero
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.handles import Handle, Setting, within
from sandbox.physics.base.limits import MAX_POINTS, MAX_SWARM_SPRINGS, check_count
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.explosions import explosion_falloff
from sandbox.physics.swarm.integrators import INTEGRATORS
from sandbox.physics.swarm.points import add_points, living_span, pack, unpacked
from sandbox.physics.swarm.stepping import count_points, warn_if_too_stiff


def _check_lifetime(name: str, value: Any) -> float:
    return math.inf if value is None else checks.number(name, value, checks.POSITIVE)


class SwarmOptions(TypedDict, total=False):
    integrator: str
    substeps: int
    drag: float
    gravity_scale: float
    restitution: float
    friction: float
    mutual_gravity: float
    softening: float
    lifetime: float | None
    radius: float
    color: Color


DEFAULTS = {
    "substeps": 1,
    "gravity_scale": 1,
    "restitution": 0.5,
    "softening": 0.05,
    "lifetime": None,
    "color": "#6f9fd8",
}


class Emitter(Handle):
    """A source that adds points to a swarm at a steady rate. Get one from `Swarm.add_emitter`.

    You can assign an emitter's values at any time.
    """

    __slots__ = ("_swarm",)
    _table_name = "emitters"

    position = Setting[Vec2](checks.any_vector, "The emitter's position, in world coordinates, in metres.", vector_of)
    velocity = Setting[Vec2](checks.any_vector, "The mean velocity of the new points, in m/s.", vector_of)
    rate = Setting[float](within(checks.Range(0, 1e8)), "The number of points that are emitted every second.")
    spread = Setting[float](within(RATE), "The standard deviation of the new points' velocities, in m/s.")
    radius = Setting[float](within(RATE), "The radius of the disc or 3D ball in which points appear, in metres.")

    def __init__(self, swarm: "Swarm", index: int, generation: int | None = None) -> None:
        """Make the handle of a row in a swarm's own table of emitters."""
        super().__init__(swarm._data, index, generation)  # type: ignore[arg-type]
        self._swarm = swarm

    @property
    def alive(self) -> bool:
        """Whether the emitter and its swarm are both still in the world."""
        return super().alive and self._swarm.alive

    def remove(self) -> None:
        """Remove the emitter. The points that it has already emitted stay in the swarm."""
        if self.alive:
            self._table.remove(np.array([self._index]))

    def _rows(self) -> int:
        if not self._swarm.alive:
            raise self._removed_error()
        return super()._rows()

    def _settings(self) -> tuple[Cells, int]:
        return self._table.cells, self._rows()

    def _assign(self, name: str, value: Any) -> None:
        self._write(name, checks.vector_in(self._state.dimensions, name, value) if isinstance(value, tuple) else value)


class Swarm(Handle):
    """A particle system: many cheap points that are moved by gravity, fields and springs.

    The points bounce off static shapes. They do not collide with each other, and they never push a body. Get a swarm
    from `World.add_swarm`.
    """

    __slots__ = ()
    _table_name = "swarms"

    integrator = Setting[str](
        lambda name, value: list(INTEGRATORS).index(checks.choice(name, value, INTEGRATORS)),
        'The integration method: "semi_implicit_euler", "explicit_euler", "verlet", "velocity_verlet" or "rk4".',
        list(INTEGRATORS).__getitem__,
    )
    substeps = Setting[int](partial(checks.integer, low=1, high=10_000), "The number of substeps in a world step.", int)
    drag = Setting[float](within(RATE), "The linear damping: the rate at which the points lose velocity, in 1/s.")
    gravity_scale = Setting[float](within(COORDINATE), "The factor on the world's gravity that the points feel.")
    restitution = Setting[float](within(FRACTION), "The bounciness, from 0 to 1. A bouncier shape overrides it.")
    friction = Setting[float](within(RATE), "The friction coefficient, mixed with a shape's by the geometric mean.")
    mutual_gravity = Setting[float](within(COORDINATE), "The gravitational constant G between points, in m³/(kg·s²).")
    softening = Setting[float](within(SIZE), "The distance within which the mutual gravity fades, in metres.")
    lifetime = Setting[float | None](
        _check_lifetime, "The lifetime of each point, in seconds, or None.", lambda s: None if math.isinf(s) else s
    )
    radius = Setting[float](within(RATE), "The radius with which a point is drawn, in metres, or 0 for one pixel.")
    color = Setting[str](checks.color, 'The colour of the points, as "#rrggbb" or "#rrggbbaa".', checks.color_text)

    def __len__(self) -> int:
        span = living_span(self._data)
        return int(span.stop - span.start)

    def __bool__(self) -> bool:
        return True

    @property
    def positions(self) -> Floats:
        """The positions of the points in metres, oldest first, as an array of shape (n, 2), or (n, 3) in 3D."""
        return checks.read_only(unpacked(self._data, self._data.points.column("position")))

    @positions.setter
    def positions(self, positions: ArrayLike) -> None:
        self._write_points("position", "positions", positions)

    @property
    def velocities(self) -> Floats:
        """The velocities of the points in m/s, oldest first, as an array of shape (n, 2), or (n, 3) in 3D."""
        return checks.read_only(unpacked(self._data, self._data.points.column("velocity")))

    @velocities.setter
    def velocities(self, velocities: ArrayLike) -> None:
        self._write_points("velocity", "velocities", velocities)

    @property
    def mass(self) -> Floats:
        """The mass of each point, in kg. Assigning a single number also sets the mass of points added later."""
        return checks.read_only(np.abs(self._masses).astype(np.float64))

    @mass.setter
    def mass(self, mass: ArrayLike) -> None:
        clean = checks.numbers_for("mass", mass, len(self), MASS)
        self._masses[:] = np.copysign(clean, self._masses)
        self._assign("mass", clean if isinstance(clean, float) else self._data.settings.cells.mass[0])

    def energy(self) -> float:
        """Return the kinetic, gravitational and spring energy of the points, in joules.

        The gravitational energy is zero at the origin. Fields and mutual gravity are left out.
        """
        positions, springs, first = self.positions, self._data.springs.array[1:], living_span(self._data).start
        weight = self.gravity_scale * self._state.settings.column("gravity")[0]
        stretch = lengths_of(positions[springs["b"] - first] - positions[springs["a"] - first]) - springs["length"]
        specific = (self.velocities**2).sum(axis=1) / 2 - positions @ weight
        return float(self.mass @ specific + springs["stiffness"] @ stretch**2 / 2)

    def pin(self, index: ArrayLike) -> None:
        """Hold points still. `index` is the index of one point, or a sequence of indices."""
        chosen = check_indices("index", index, len(self))
        self._masses[chosen] = -np.abs(self._masses[chosen])
        self._assign("pinned", True)
        self.velocities = self.velocities * (self._masses > 0)[:, None]

    def unpin(self, index: ArrayLike) -> None:
        """Release pinned points. `index` is the index of one point, or a sequence of indices."""
        chosen = check_indices("index", index, len(self))
        self._masses[chosen] = np.abs(self._masses[chosen])
        self._assign("pinned", (self._masses < 0).any())

    def add_springs(
        self, pairs: ArrayLike, stiffness: ArrayLike, *, length: ArrayLike | None = None, damping: ArrayLike = 0.0
    ) -> None:
        """Join pairs of points with Hooke springs. Each row of `pairs` holds the indices of two points.

        `stiffness` is in N/m, and `damping` is in N·s/m. `length` is the rest length in metres, and defaults to the
        present distance. If the springs are too stiff for the step, a warning says how many substeps they need.
        """
        data = self._data
        if self.lifetime is not None:
            raise ValueError("a swarm whose points have a lifetime cannot have springs")
        pairs = checks.points("pairs", pairs, max_count=MAX_SWARM_SPRINGS)
        check_count("springs", len(data.springs) - 1, len(pairs), MAX_SWARM_SPRINGS, "a swarm")
        a, b = (check_indices("pairs", pairs, len(self)) % max(len(self), 1)).T
        if np.any(a == b):
            raise ValueError(f"pairs[{np.argmax(a == b)}] links a point to itself")
        length = lengths_of(self.positions[b] - self.positions[a]) if length is None else length
        given = {"length": length, "stiffness": stiffness, "damping": damping}
        clean = {name: checks.numbers_for(name, value, len(a), checks.NOT_NEGATIVE) for name, value in given.items()}
        first, oldest = data.springs.extend(len(a)), living_span(data).start
        for name, value in (clean | {"a": a + oldest, "b": b + oldest}).items():
            data.springs.column(name)[first:] = value
        data.checked_dt = 0.0
        warn_if_too_stiff(data, float(self._state.settings.column("dt")[0]))

    def emit(self, positions: ArrayLike, *, velocities: ArrayLike | None = None) -> None:
        """Add points to the swarm at once, at `positions` in metres and with `velocities` in m/s."""
        data, time = self._data, self._state.settings.cells.time[0]
        points, velocities = _check_points(self._state, positions, velocities)
        if len(points):
            add_points(data, points, velocities, data.settings.cells.mass[0], time)

    def add_emitter(
        self, position: Point, rate: float, *, velocity: Point | None = None, spread: float = 0.0, radius: float = 0.0
    ) -> Emitter:
        """Add and return an emitter, which adds `rate` points every second within `radius` metres of `position`.

        `velocity` is the mean velocity of the new points, and `spread` is its standard deviation. Both are in m/s.
        """
        velocity = velocities_or_zero(self._state, velocity)
        given = {"position": position, "rate": rate, "velocity": velocity, "spread": spread, "radius": radius}
        clean = {name: vars(Emitter)[name].check(name, value) for name, value in given.items()}
        for name in ("position", "velocity"):
            checks.vector_in(self._state.dimensions, name, clean[name])
        emitter = Emitter(self, self._data.emitters.add())
        for name, value in clean.items():
            emitter._assign(name, value)
        return emitter

    def remove(self) -> None:
        """Remove the swarm from the world. Removing it again does nothing."""
        if self.alive:
            self._table.remove(np.array([self._index]))

    @property
    def _data(self) -> SwarmState:
        data: SwarmState = self._table.objects[self._rows()]
        return data

    @property
    def _masses(self) -> Any:
        """A writable view of the masses of the living points. The mass of a pinned point is negated."""
        return self._data.masses.array[living_span(self._data)]

    def _write_points(self, column: str, name: str, vectors: ArrayLike) -> None:
        clean = checks.vectors_for(name, vectors, len(self), size=self._state.dimensions)
        pack(self._data.points.column(column), living_span(self._data), clean)

    def _settings(self) -> tuple[Cells, int]:
        return self._data.settings.cells, 0

    def _assign(self, name: str, value: Any) -> None:
        if name == "lifetime" and value < math.inf and len(self._data.springs) > 1:
            raise ValueError("a swarm that has springs cannot have a lifetime")
        field = getattr(self._data.settings.cells, name)
        if name in ("mass", "pinned") or field[0] != value:
            field[0], self._data.checked_dt = value, 0.0


def explode_swarm(swarm: Swarm, point: Point, radius: float, impulse: float | None, speed: float | None) -> None:
    """Change the velocities of a swarm's points for an explosion whose arguments have been checked."""
    strength = impulse / swarm.mass[:, None] if speed is None and impulse else speed or 0.0
    change = explosion_falloff(swarm.positions, point, radius) * strength
    swarm.velocities = (swarm.velocities + change).clip(*COORDINATE[:2])


def new_swarm(state: State) -> SwarmState:
    """Return an empty `SwarmState` with as many dimensions as the world."""
    return SwarmState2D() if state.dimensions == 2 else SwarmState3D()


def _check_points(state: State, positions: Any, velocities: Any) -> tuple[Floats, Any]:
    """Return the checked positions and velocities of new points, after checking that the world has room for them."""
    points = checks.points("positions", positions, size=state.dimensions, max_count=MAX_POINTS)
    check_count("points of swarms", count_points(state), len(points), MAX_POINTS)
    velocities = velocities_or_zero(state, velocities)
    return points, checks.vectors_for("velocities", velocities, len(points), size=state.dimensions)


def add_swarm(state: State, positions: Any, velocities: Any, mass: Any, options: Mapping[str, Any]) -> Swarm:
    known, data = SwarmOptions.__annotations__, new_swarm(state)
    for name, value in {**DEFAULTS, **options}.items():
        if name not in known:
            raise TypeError(f'a swarm has no option "{name}"{suggestion(name, known)}')
        data.settings.column(name)[0] = vars(Swarm)[name].check(name, value)
    points, velocities = _check_points(state, positions, velocities)
    masses = checks.numbers_for("mass", mass, len(points), MASS)
    data.settings.column("mass")[0] = np.mean(masses) if np.size(masses) else 1.0
    data.masses.resize(LANES)
    add_points(data, points, velocities, masses, float(state.settings.column("time")[0]))
    row = state.swarms.add()
    state.swarms.objects[row] = data
    return Swarm(state, row)
