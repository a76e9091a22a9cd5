"""The 2D shapes. A shape is immutable geometry in a body's own frame, in metres."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import partial
from typing import Any, Self

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE, NOT_NEGATIVE, POSITIVE, SIZE, Color, Floats
from sandbox.physics.base.limits import MAX_CHAIN_POINTS, MAX_CORNERS
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.geometry.hulls import Hull, box_hull, capsule_hull, disc_hull, solid_hull
from sandbox.physics.geometry.polygons import polygon_hulls

OVERRIDES: dict[str, Any] = {
    "density": partial(checks.number, allowed=POSITIVE),
    "friction": partial(checks.number, allowed=NOT_NEGATIVE),
    "restitution": partial(checks.number, allowed=checks.RESTITUTION),
    "surface_speed": partial(checks.number, allowed=COORDINATE),
    "rolling_resistance": partial(checks.number, allowed=NOT_NEGATIVE),
    "sensor": checks.flag,
    "one_way": checks.flag,
    "color": lambda name, value: checks.color_text(checks.color(name, value)),
}
"""The body options that a shape can override, each with the function that checks its value."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Shape:
    """The base class of all shapes. A shape is immutable. Its lengths are in metres, in the body's own frame.

    A shape can override these options of its body: `density` (kg/m², or kg/m³ in 3D), `friction`, `restitution`,
    `surface_speed` (the tangent speed, in m/s), `rolling_resistance`, `sensor`, `one_way` and `color`. An option that
    is None takes the body's value.
    """

    density: float | None = None
    friction: float | None = None
    restitution: float | None = None
    surface_speed: float | None = None
    rolling_resistance: float | None = None
    sensor: bool | None = None
    one_way: bool | None = None
    color: Color | None = None
    _hulls: tuple[Hull, ...] = field(init=False, compare=False)
    _dimensions = 2

    def __repr__(self) -> str:
        given = sorted((item for item in fields(self) if item.init), key=lambda item: item.name in OVERRIDES)
        shown = [item.name for item in given if getattr(self, item.name) != item.default]
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    @property
    def area(self) -> float:
        """The shape's area, in square metres. For a 3D shape, this is the volume in cubic metres."""
        return sum([hull.area for hull in self._hulls])

    def _scaled(self, scale: float) -> Self:
        """Return a copy of the shape with every length multiplied by `scale`."""
        unscaled = (*OVERRIDES, "angle", "loop", "normal")
        lengths = [item.name for item in fields(self) if item.init and item.name not in unscaled]
        return replace(self, **{name: (np.array(getattr(self, name)) * scale).tolist() for name in lengths})

    def _moved(self, offset: Vec2) -> Self:
        """Return a copy of the shape, translated by `offset`."""
        places = [item.name for item in fields(self) if item.name in ("center", "a", "b", "points")]
        return replace(self, **{name: np.add(getattr(self, name), offset).tolist() for name in places})

    def _initialize(self, *hulls: Hull, **clean: Any) -> None:
        """Check the overridden options, and store them in the frozen instance with the hulls and `clean` fields."""
        given, clean["_hulls"] = self.__dict__, hulls
        for name in OVERRIDES:
            if given[name] is not None:
                clean[name] = OVERRIDES[name](f"{type(self).__name__} {name}", given[name])
        given.update(clean)

    def _check_ends(self, a: Point, b: Point, size: int = 2) -> tuple[Vec2, Vec2]:
        """Return the two ends of a line as vectors of `size` components, after checking them and the line's length."""
        name = type(self).__name__
        start, end = checks.vector_in(size, f"{name} a", a), checks.vector_in(size, f"{name} b", b)
        checks.number(f"{name} length, from {tuple(start)} to {tuple(end)},", (end - start).length, SIZE)
        return start, end


def check_shape(shape: Any, dimensions: int = 2) -> Shape:
    """Return `shape` if it is a shape with this number of dimensions, and raise `TypeError` otherwise."""
    if not isinstance(shape, Shape) or type(shape) is Shape or shape._dimensions != dimensions:
        flat = "Circle, Box, Polygon, Capsule, Segment or Chain"
        solid = "Sphere, Cuboid, Plane, or Capsule with 3D ends"
        advice = "; 3D shapes need a Scene3D or a World3D" if getattr(shape, "_dimensions", 2) > dimensions else ""
        raise TypeError(f"a shape must be a {flat if dimensions == 2 else solid}, got {checks.shown(shape)}{advice}")
    return shape


@dataclass(frozen=True, repr=False)
class Circle(Shape):
    """A solid disc with a `radius` and a `center`, both in metres."""

    radius: float
    _: KW_ONLY
    center: Point = (0.0, 0.0)

    def __post_init__(self) -> None:
        radius, center = checks.number("Circle radius", self.radius, SIZE), checks.vector("Circle center", self.center)
        self._initialize(disc_hull(center, radius), radius=radius, center=center)


@dataclass(frozen=True, repr=False)
class Box(Shape):
    """A rectangle with a `width`, a `height` and a `center` in metres, rotated about that centre by `angle` radians.

    The sizes are the full width and height, not half of them as in Box2D.
    """

    width: float
    height: float
    _: KW_ONLY
    center: Point = (0.0, 0.0)
    angle: float = 0.0

    def __post_init__(self) -> None:
        width, height = checks.number("Box width", self.width, SIZE), checks.number("Box height", self.height, SIZE)
        center, angle = checks.vector("Box center", self.center), checks.number("Box angle", self.angle)
        self._initialize(box_hull(width, height, center, angle), width=width, height=height, center=center, angle=angle)


@dataclass(frozen=True, repr=False)
class Polygon(Shape):
    """A polygon whose corners are `points`, in metres, in either winding order.

    The outline must not cross itself. A concave polygon is split into convex pieces.
    """

    points: Sequence[Point] | Floats

    def __post_init__(self) -> None:
        points = checks.points("Polygon points", self.points, max_count=MAX_CORNERS)
        self._initialize(*polygon_hulls(points), points=tuple(Vec2(*point) for point in points.tolist()))


@dataclass(frozen=True, repr=False)
class Capsule(Shape):
    """All the points within `radius` of the line from `a` to `b`, in metres. With 3D ends, a capsule is a 3D shape."""

    a: Point
    b: Point
    radius: float

    def __post_init__(self) -> None:
        size = len(checks.any_vector("Capsule a", self.a))
        (a, b), radius = self._check_ends(self.a, self.b, size), checks.number("Capsule radius", self.radius, SIZE)
        volume = math.pi * radius**2 * ((b - a).length + 4 / 3 * radius)
        hull = capsule_hull(a, b, radius) if size == 2 else solid_hull(radius, volume)
        self._initialize(hull, a=a, b=b, radius=radius, _dimensions=size)


@dataclass(frozen=True, repr=False)
class Segment(Shape):
    """A line from `a` to `b`, in metres, which is solid from both sides.

    A segment has no area, so a dynamic body that has only segments needs the option `mass`.
    """

    a: Point
    b: Point

    def __post_init__(self) -> None:
        a, b = self._check_ends(self.a, self.b)
        self._initialize(capsule_hull(a, b, 0.0), a=a, b=b)


@dataclass(frozen=True, repr=False)
class Chain(Shape):
    """A series of connected segments through `points`, in metres, for terrain. Both sides are solid.

    If `loop` is True, another segment joins the last point to the first.
    """

    points: Sequence[Point] | Floats
    _: KW_ONLY
    loop: bool = False

    def __post_init__(self) -> None:
        given = checks.points("Chain points", self.points, max_count=MAX_CHAIN_POINTS)
        points = tuple(Vec2(*point) for point in given.tolist())
        loop, distinct = checks.flag("Chain loop", self.loop), list(points[:1])
        for point in (*points, *points[:loop]):
            if (point - distinct[-1]).length >= SIZE.low:
                distinct.append(point)
        if len(distinct) < 2 + 2 * loop:
            raise ValueError(f"Chain needs at least {2 + loop} different points, got {checks.shown(self.points)}")
        self._initialize(*(capsule_hull(a, b, 0.0) for a, b in itertools.pairwise(distinct)), points=points, loop=loop)
