"""Force fields. A field acts on the centres of bodies and particles, on liquids and on swarms.

The core applies the built-in fields. A field that is a user's function is called from Python, by `user_forces`.
"""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.core.state import tables as records
from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE, RATE, SIZE, Floats
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.edits import wake_all
from sandbox.physics.base.errors import suggestion, warn
from sandbox.physics.base.handles import Handle
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.geometry.shapes import Box, Circle
from sandbox.physics.geometry.shapes3d import Cuboid, Sphere

Region: TypeAlias = Box | Circle | Cuboid | Sphere | None
RANGES = {"strength": COORDINATE, "level": COORDINATE, "radius": SIZE, "softening": SIZE}
"""The accepted range of each value of a field. A value that is not listed is checked as a `RATE`."""


@dataclass(frozen=True)
class Force:
    """The base class of the descriptions of fields. `_columns` maps columns of the field's row to attributes."""

    _kind: ClassVar[int]
    _columns: ClassVar[dict[str, str]]

    def __post_init__(self) -> None:
        for item in fields(self):
            name, value = f"{type(self).__name__} {item.name}", getattr(self, item.name)
            if item.name in ("velocity", "center"):
                self.__dict__[item.name] = checks.any_vector(name, value)
            elif item.name == "falloff":
                self.__dict__[item.name] = checks.integer(name, value, 0, 2)
            else:
                self.__dict__[item.name] = checks.number(name, value, RANGES.get(item.name, RATE))


@dataclass(frozen=True)
class Wind(Force):
    """A field of moving air, which pulls each body's velocity towards the air's `velocity`, in m/s.

    `drag` is the rate of that pull, in 1/s. `gusts` is the fraction by which the air's velocity varies.
    """

    velocity: Point
    _: KW_ONLY
    drag: float = 1.0
    gusts: float = 0.0
    _kind = records.WIND
    _columns: ClassVar = {"vector": "velocity", "strength": "drag", "parameter": "gusts"}


@dataclass(frozen=True)
class Drag(Force):
    """A field that slows each body, with a deceleration of `linear` x speed + `quadratic` x speed².

    `linear` is in 1/s, and `quadratic` is in 1/m.
    """

    linear: float = 0.0
    quadratic: float = 0.0
    _kind = records.DRAG
    _columns: ClassVar = {"strength": "linear", "parameter": "quadratic"}


@dataclass(frozen=True)
class Attractor(Force):
    """A field that accelerates each body towards `center`, by `strength` / distance^`falloff` m/s².

    Distances are in metres. The pull fades within `softening` metres of the centre. A negative strength repels.
    """

    center: Point
    strength: float
    _: KW_ONLY
    falloff: int = 2
    softening: float = 0.1
    _kind = records.ATTRACTOR
    _columns: ClassVar = {"vector": "center", "strength": "strength", "parameter": "softening", "falloff": "falloff"}


@dataclass(frozen=True)
class Vortex(Force):
    """A field that accelerates each body counter-clockwise round `center`, or in 3D about the y axis.

    The acceleration peaks at the distance `radius`, in metres, where it equals `strength`, in m/s².
    """

    center: Point
    strength: float
    _: KW_ONLY
    radius: float = 1.0
    _kind = records.VORTEX
    _columns: ClassVar = {"vector": "center", "strength": "strength", "parameter": "radius"}


@dataclass(frozen=True)
class Water(Force):
    """A field that applies buoyancy and drag below the height `level`, in metres.

    `density` is the water's density, in kg/m² (in 3D, kg/m³). `drag` is the rate at which it slows a body, in 1/s.
    """

    level: float = 0.0
    _: KW_ONLY
    density: float = 2.0
    drag: float = 1.5
    _kind = records.WATER
    _columns: ClassVar = {"vector": "level", "strength": "density", "parameter": "drag"}


Function: TypeAlias = Callable[[Floats, Floats], ArrayLike]
"""A user's own field, which takes positions and velocities and returns forces in newtons, with a row for each point."""


class Field(Handle):
    """A force field in a world, as `World.add_field` returns it.

    You can read and assign its `region`, and each value of its description, such as the `velocity` of a `Wind`.
    """

    __slots__ = ()
    _table_name = "force_fields"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._values(name)[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if self._values(name)[name] is not value:
            force, region = self._table.objects[self._rows()]
            force, region = (force, value) if name == "region" else (replace(force, **{name: value}), region)
            if (force, region) != self._table.objects[self._index]:
                _write_row(self._state, self._index, _row_values(self._state, force, region), (force, region))

    def remove(self) -> None:
        """Remove the field from the world. Removing it again does nothing."""
        if self.alive:
            self._table.remove(np.array([self._index]))
            wake_all(self._state)

    def _values(self, name: str) -> dict[str, Any]:
        """Return the field's attributes by name, or raise `AttributeError` if `name` is not among them."""
        force, region = self._table.objects[self._rows()]
        values = {"region": region, **(vars(force) if isinstance(force, Force) else {})}
        if name not in values:
            raise AttributeError(f'this field has no attribute "{name}"{suggestion(name, values)}')
        return values


def add_field(state: State, force: Force | Function, region: Region) -> Field:
    if isinstance(force, type) or not (isinstance(force, Force) or callable(force)):
        given = checks.shown(force)
        raise TypeError(f"field must be a Wind, Drag, Attractor, Vortex, Water or a function, got {given}")
    values = _row_values(state, force, region)
    if isinstance(force, Water) and state.dimensions == 3 and force.density == Water.density:
        text = "in 3D a body is 1000 kg/m³ unless given, and sinks in this water; give Water a density in kg/m³"
        warn(text, "water_density")
    _write_row(state, row := state.force_fields.add(), values, (force, region))
    return Field(state, row)


def user_forces(state: State, positions: Floats, velocities: Floats) -> Floats:
    """Return the total force that the user's field functions apply at each of these points."""
    total = np.zeros(positions.shape)
    for function, region in user_fields(state) if len(positions) else ():
        chosen = _inside(region, positions) if region else slice(None)
        points, speeds = checks.read_only(positions[chosen]), checks.read_only(velocities[chosen])
        if len(points):
            name = f"the force from {getattr(function, '__name__', 'a field')}"
            total[chosen] += checks.vectors_for(
                name, function(points, speeds), len(points), checks.ANY, state.dimensions
            )
    return total


def user_fields(state: State) -> Iterator[tuple[Function, Region]]:
    """Yield the function and the region of each field that is a user's function."""
    if len(state.force_fields) > 1:
        yield from state.force_fields.objects[np.flatnonzero(state.force_fields.column("kind") == records.FUNCTION)]


def _inside(region: Box | Circle | Cuboid | Sphere, positions: Floats) -> NDArray[np.bool_]:
    offsets = positions - region.center
    if isinstance(region, Circle | Sphere):
        return np.asarray(lengths_of(offsets) <= region.radius)
    if isinstance(region, Box):
        offsets = (offsets @ (1, 1j) * np.exp(-1j * region.angle)).view(float).reshape(-1, 2)
    return np.asarray((np.abs(offsets) <= _half_size(region)[: offsets.shape[1]]).all(axis=1))


def _half_size(region: Box | Cuboid) -> tuple[float, float, float]:
    return region.width / 2, region.height / 2, getattr(region, "depth", 0.0) / 2


def _row_values(state: State, force: Any, region: Any) -> dict[str, Any]:
    """Check a field, and return the values of its row by column. Vectors have three numbers, even in 2D."""
    size, allowed = state.dimensions, (Box, Circle) if state.dimensions == 2 else (Cuboid, Sphere)
    if region is not None and not isinstance(region, allowed):
        names = " or a ".join(kind.__name__ for kind in allowed)
        raise TypeError(f"region must be a {names}, placed by its center=; got {checks.shown(region)}")
    if isinstance(region, Box) and region.radius:
        raise ValueError(f"the region of a field cannot have rounded corners, got {checks.shown(region)}")
    if isinstance(region, Cuboid) and any(region.orientation[:3]):
        raise ValueError(f"the region of a field in 3D cannot have an orientation, got {checks.shown(region)}")
    row: dict[str, Any] = {"kind": force._kind if isinstance(force, Force) else records.FUNCTION}
    for column, name in force._columns.items() if isinstance(force, Force) else ():
        row[column] = value = getattr(force, name)
        if isinstance(value, tuple):
            row[column] = (*checks.vector_in(size, f"{type(force).__name__} {name}", value), 0.0)[:3]
    if isinstance(region, Box | Cuboid):
        rotation = Vec2(1.0, 0.0).rotated(getattr(region, "angle", 0.0))
        row |= {"region": records.BOX_REGION, "region_half_size": _half_size(region), "rotation": rotation}
    elif region:
        row |= {"region": records.CIRCLE_REGION, "region_half_size": region.radius}
    return row | ({"region_center": (*region.center, 0.0)[:3]} if region else {})


def _write_row(state: State, index: int, values: dict[str, Any], description: tuple[Any, Region]) -> None:
    state.force_fields.objects[index], state.force_fields.raw[index] = description, 0
    for name, value in values.items():
        state.force_fields.column(name)[index] = value
    wake_all(state)
