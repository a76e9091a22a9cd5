"""The public classes `Liquid` and `LiquidEmitter`, and the creation of a liquid."""

from collections.abc import Collection, Mapping
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.core.state.dim2 import State2D
from sandbox.jit import Cells, load_kernels
from sandbox.physics.base import checks
from sandbox.physics.base.checks import FRACTION, Color, Floats
from sandbox.physics.base.coordinates import vector_of
from sandbox.physics.base.edits import wake_liquids
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.handles import Handle, Setting, within
from sandbox.physics.base.limits import MAX_LIQUID_PARTICLES, check_count
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.layers import DEFAULT_LAYER, layer_bits, layer_names, layers_in, mask_of
from sandbox.physics.bodies.options import OPTIONS
from sandbox.physics.geometry.shapes import Shape, check_shape
from sandbox.physics.liquids import particles
from sandbox.physics.liquids.stepping import warn_if_too_deep

DEFAULT_SPACING = 0.05
SPACING = checks.Range(0.005, 10.0, positive=True)
DENSITY = checks.Range(1e-3, 1e6, positive=True)
SPEED = checks.Range(-1000.0, 1000.0)
"""The accepted range of each component of a velocity that is given to a liquid, in m/s."""
MAX_EMITTED = 100_000
"""The maximum number of particles that an emitter adds in a second."""
MAX_CROWD = 16
"""The maximum number of particles that `Liquid.emit` puts into a square whose side is the spacing."""


class LiquidOptions(TypedDict, total=False):
    density: float
    viscosity: float
    cohesion: float
    color: Color
    layer: str
    collides_with: Collection[str] | None


DEFAULTS = {
    "density": 2,
    "viscosity": 0,
    "cohesion": 0,
    "color": "#3d9be9",
    "layer": DEFAULT_LAYER,
    "collides_with": None,
}


def _check_velocity(name: str, value: Any) -> Vec2:
    return checks.vector(name, value, SPEED)


class LiquidEmitter(Handle):
    """A tap that adds to a liquid at a steady rate. Get one from `Liquid.add_emitter`, and assign its values freely."""

    __slots__ = ()
    _table_name = "liquid_emitters"

    position = Setting[Vec2](checks.vector, "The position of the nozzle in the world, in metres.", vector_of)
    velocity = Setting[Vec2](_check_velocity, "The velocity with which the liquid leaves, in m/s.", vector_of)
    rate = Setting[float](within(checks.NOT_NEGATIVE), "The area that is added in a second, in m²/s.")

    def remove(self) -> None:
        """Remove the emitter. What it has already emitted stays."""
        if self.alive:
            self._table.remove_one(self._index)

    def _settings(self) -> tuple[Cells, int]:
        return self._table.cells, self._rows()

    def _assign(self, name: str, value: Any) -> None:
        self._write(name, _check_rate(self._state, value) if name == "rate" else value)


class Liquid(Handle):
    """A liquid, made of particles that push on bodies and are pushed by them. Get one from `World.add_liquid`.

    `len` gives the number of particles. Each stands for a square of liquid whose side is `spacing`.
    """

    __slots__ = ()
    _table_name = "liquids"
    _state: State2D

    density = Setting[float](within(DENSITY), "The density, in kg/m². A body of a lower density floats.")
    viscosity = Setting[float](within(FRACTION), "The thickness, from 0 for water to 1 for honey.")
    cohesion = Setting[float](within(FRACTION), "The surface tension, from 0 for none to 1 for goo.")
    color = Setting[str](checks.color, 'The colour, as "#rrggbb" or "#rrggbbaa".', checks.color_text)

    def __len__(self) -> int:
        return int(np.count_nonzero(self._is_own()))

    def __bool__(self) -> bool:
        return True

    @property
    def spacing(self) -> float:
        """The distance between particles, in metres. All the liquids of a world have the same."""
        return particles.spacing_of(self._state)

    @property
    def layer(self) -> str:
        """The collision layer that the liquid is in."""
        return layer_names(self._state)[int(self._read("layer"))]

    @layer.setter
    def layer(self, layer: str) -> None:
        self._rows()
        self._assign("layer", layer_bits(self._state, checks.text("layer", layer))[layer])

    @property
    def collides_with(self) -> frozenset[str] | None:
        """The layers of the bodies and of the other liquids that the liquid collides with, or None for all."""
        return layers_in(self._state, self._read("mask"))

    @collides_with.setter
    def collides_with(self, layers: Collection[str] | None) -> None:
        self._rows()
        self._assign("mask", mask_of(self._state, OPTIONS["collides_with"].check("collides_with", layers, None)))

    @property
    def positions(self) -> Floats:
        """The positions of the particles in metres, oldest first, as an array of shape (n, 2)."""
        return self._column("position")

    @property
    def velocities(self) -> Floats:
        """The velocities of the particles in m/s, oldest first, as an array of shape (n, 2)."""
        return self._column("velocity")

    @velocities.setter
    def velocities(self, velocities: ArrayLike) -> None:
        rows = particles.rows_of(self._state, self._rows())
        clean = checks.vectors_for("velocities", velocities, len(rows), checks.Range(-1e4, 1e4))
        self._state.liquid_particles.column("velocity")[rows] = clean
        wake_liquids(self._state)

    @property
    def mass(self) -> float:
        """The mass of the whole liquid, in kg."""
        return len(self) * self.spacing**2 * self.density

    def energy(self) -> float:
        """Return the kinetic and gravitational energy of the liquid, in joules. The latter is zero at the origin."""
        gravity = self._state.settings.column("gravity")[0]
        return float((self.velocities**2).sum() / 2 - self.positions.sum(axis=0) @ gravity) * (
            self.spacing**2 * self.density
        )

    def fill(self, shape: Shape, *, position: Point = (0, 0), velocity: Point = (0, 0)) -> None:
        """Fill a shape that is placed at `position`, in metres, wherever no body and no liquid is in the way.

        The new liquid moves at `velocity`, in m/s.
        """
        from sandbox.physics.liquids import room

        state, row = self._state, self._rows()
        position, velocity = checks.vector("position", position), _check_velocity("velocity", velocity)
        room.check_region(check_shape(shape), len(state.liquid_particles) - 1, self.spacing)
        places = room.free_places(state, row, room.packing_of(shape, self.spacing) + position)
        warn_if_too_deep(state, places)
        particles.add_particles(state, row, places[: particles.spare_rows(state)], velocity)

    def emit(self, positions: ArrayLike, *, velocities: ArrayLike | None = None) -> None:
        """Add particles at `positions` in metres, with `velocities` in m/s. They should be about `spacing` apart.

        Unlike `fill`, this does not look for room.
        """
        state, row = self._state, self._rows()
        points = checks.points("positions", positions, max_count=MAX_LIQUID_PARTICLES)
        check_count("particles of liquid", len(state.liquid_particles) - 1, len(points), MAX_LIQUID_PARTICLES)
        given = (0, 0) if velocities is None else velocities
        clean = checks.vectors_for("velocities", given, len(points), checks.Range(-1e4, 1e4))
        _check_crowding(points, self.spacing)
        particles.add_particles(state, row, points, clean)

    def drain(self, shape: Shape, *, position: Point = (0, 0)) -> float:
        """Remove the liquid that is in a shape at `position`, in metres. Return its area, in m²."""
        inside = self._is_in(shape, position)
        particles.remove_particles(self._state, inside)
        return int(np.count_nonzero(inside)) * self.spacing**2

    def area_in(self, shape: Shape, *, position: Point = (0, 0)) -> float:
        """Return the area of the liquid that is in a shape at `position`, in m²."""
        return int(np.count_nonzero(self._is_in(shape, position))) * self.spacing**2

    def add_emitter(self, position: Point, rate: float, *, velocity: Point = (0, 0)) -> LiquidEmitter:
        """Add and return a tap at `position`, in metres, which adds `rate` m² a second at `velocity`, in m/s."""
        values = {
            "liquid": self._rows(),
            "position": checks.vector("position", position),
            "velocity": _check_velocity("velocity", velocity),
            "rate": _check_rate(self._state, checks.number("rate", rate, checks.NOT_NEGATIVE)),
        }
        emitter = LiquidEmitter(self._state, self._state.liquid_emitters.add())
        for name, value in values.items():
            emitter._write(name, value)
        return emitter

    def remove(self) -> None:
        """Remove the liquid and its emitters from the world. Removing it again does nothing."""
        if self.alive:
            emitters = self._state.liquid_emitters
            particles.remove_particles(self._state, self._is_own())
            emitters.remove(np.flatnonzero(emitters.column("liquid") == self._index))
            self._table.remove_one(self._index)

    def _is_own(self) -> NDArray[np.bool_]:
        """Return, for each row of the table of particles, whether it belongs to this liquid."""
        return np.asarray(self._state.liquid_particles.column("liquid") == self._rows())

    def _is_in(self, shape: Shape, position: Point) -> NDArray[np.bool_]:
        from sandbox.physics.liquids.room import is_inside

        points = self._state.liquid_particles.column("position")
        return self._is_own() & is_inside(check_shape(shape), checks.vector("position", position), points)

    def _column(self, name: str) -> Floats:
        rows = particles.rows_of(self._state, self._rows())
        return checks.read_only(self._state.liquid_particles.column(name)[rows].astype(np.float64))

    def _settings(self) -> tuple[Cells, int]:
        return self._table.cells, self._rows()

    def _assign(self, name: str, value: Any) -> None:
        if self._read(name) != value:
            self._write(name, value)
            if name != "color":
                wake_liquids(self._state)
            if name == "density":
                self._state.liquid_particles.column("stiffness")[self._is_own()] = value


def _check_rate(state: Any, rate: float) -> float:
    spacing = particles.spacing_of(state)
    if rate > MAX_EMITTED * spacing**2:
        raise ValueError(
            f"at a spacing of {spacing:g} m, rate can be at most {MAX_EMITTED * spacing**2:g} m²/s, got {rate:g}"
        )
    return rate


def _check_crowding(points: Floats, spacing: float) -> None:
    """Raise `ValueError` if some points lie on top of each other. Their search for neighbours would take too long."""
    _, firsts, counts = np.unique(np.floor(points / spacing) @ (1, 1j), return_index=True, return_counts=True)
    if counts.max(initial=0) > MAX_CROWD:
        x, y = points[firsts[counts.argmax()]]
        raise ValueError(f"positions should be about {spacing:g} m apart, but {counts.max():,} are at ({x:g}, {y:g})")


def _check_spacing(state: State2D, spacing: float | None) -> float:
    """Return the spacing of a new liquid, which must be that of the world's other liquids."""
    shared = particles.spacing_of(state) if state.liquids.living_count() else None
    spacing = shared or DEFAULT_SPACING if spacing is None else checks.number("spacing", spacing, SPACING)
    if shared and spacing != shared:
        raise ValueError(f"all the liquids of a world have one spacing, which here is {shared:g} m; got {spacing:g}")
    return spacing


def add_liquid(
    state: State2D, shape: Shape | None, motion: Mapping[str, Point], spacing: float | None, options: Mapping[str, Any]
) -> Liquid:
    """Add a liquid, and fill a shape with it. If an argument is wrong, the world is left unchanged."""
    for name in options:
        if name not in DEFAULTS:
            raise TypeError(f'a liquid has no option "{name}"{suggestion(name, [*DEFAULTS, "spacing", *motion])}')
    spacing = _check_spacing(state, spacing)
    load_kernels(groups=["2d", "liquid"])
    before = [(table, table.save()) for table in (state.settings, state.liquids, state.layers)]
    try:
        state.settings.cells.liquid.spacing[0] = spacing
        liquid = Liquid(state, state.liquids.add())
        for name, value in (DEFAULTS | dict(options)).items():
            setattr(liquid, name, value)
        if shape is not None:
            liquid.fill(shape, **motion)
    except BaseException:
        for table, saved in before:
            table.restore(saved)
        raise
    return liquid
