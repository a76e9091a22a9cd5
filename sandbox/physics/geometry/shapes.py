"""The 2D shapes. A shape is immutable geometry in a body's own frame, in metres."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from sandbox.physics.base import checks
from sandbox.physics.base.checks import COORDINATE, NOT_NEGATIVE, POSITIVE, SIZE, Color, Floats
from sandbox.physics.base.limits import MAX_CHAIN_POINTS, MAX_CORNERS
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.geometry.hulls import Hull, box_hull, capsule_hull, disc_hull, rounded_box_hull, solid_hull
from sandbox.physics.geometry.polygons import decomposed, polygon_hulls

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
ROUNDING = checks.Range(0.0, SIZE.high)
"""The accepted range of the radius of a corner, in metres."""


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

    @cached_property
    def area(self) -> float:
        """The shape's area, in square metres. For a 3D shape, this is the volume in cubic metres."""
        return sum([hull.area for hull in self._hulls])

    @property
    def _public(self) -> "tuple[Shape, ...]":
        """The shapes that `Body.shapes` shows for this one. Only a carved shape is not shown as itself."""
        return (self,)

    def _scaled(self, scale: float) -> Self:
        """Return a copy of the shape with every length multiplied by `scale`."""
        unscaled = (*OVERRIDES, "angle", "loop", "normal")
        lengths = [item.name for item in fields(self) if item.init and item.name not in unscaled]
        return self._mapped(lengths, lambda value: np.multiply(value, scale))

    def _moved(self, offset: Vec2) -> Self:
        """Return a copy of the shape, translated by `offset`."""
        places = [item.name for item in fields(self) if item.name in ("center", "a", "b", "points", "holes")]
        return self._mapped(places, lambda value: np.add(value, offset))

    def _mapped(self, names: Sequence[str], change: Callable[[Any], Floats]) -> Self:
        """Return a copy of the shape in which the fields `names` have gone through `change`."""
        values = {name: getattr(self, name) for name in names}
        holes = {"holes": [change(hole) for hole in values.pop("holes")]} if "holes" in values else {}
        changed: dict[str, Any] = {name: change(value).tolist() for name, value in values.items()} | holes
        return replace(self, **changed)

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
        solid = "Sphere, Cuboid, Cylinder, Hull, Mesh, Plane, or Capsule with 3D ends"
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

    The sizes are the full width and height, not half of them as in Box2D. A `radius`, in metres, rounds the corners
    within that size.
    """

    width: float
    height: float
    _: KW_ONLY
    center: Point = (0.0, 0.0)
    angle: float = 0.0
    radius: float = 0.0

    def __post_init__(self) -> None:
        width, height = checks.number("Box width", self.width, SIZE), checks.number("Box height", self.height, SIZE)
        center, angle = checks.vector("Box center", self.center), checks.number("Box angle", self.angle)
        is_sharp = type(self.radius) is float and self.radius == 0.0  # Games make many boxes, so a check is spared.
        radius = 0.0 if is_sharp else checks.number("Box radius", self.radius, ROUNDING)
        if radius > (most := min(width, height) / 2) * (1 + 1e-9):
            raise ValueError(f"Box radius must be at most half the shorter side, {most:g}; got {radius:g}")
        sizes = width, height, center, angle
        hull = rounded_box_hull(*sizes, radius) if radius else box_hull(*sizes)
        self._initialize(hull, width=width, height=height, center=center, angle=angle, radius=radius)


@dataclass(frozen=True, repr=False)
class Polygon(Shape):
    """A polygon whose corners are `points`, in metres, in either winding order.

    The outline must not cross itself. Each of the `holes` is a list of points inside it. A `radius`, in metres, grows
    the polygon by that much on every side, which rounds its corners. A concave polygon is split into convex pieces.
    """

    points: Sequence[Point] | Floats
    holes: Sequence[Sequence[Point] | Floats] = ()
    radius: float = 0.0

    def __post_init__(self) -> None:
        points = checks.points("Polygon points", self.points, max_count=MAX_CORNERS)
        if not (isinstance(self.holes, list | tuple) or (isinstance(self.holes, np.ndarray) and self.holes.ndim > 0)):
            raise TypeError(f"Polygon holes must be a list of lists of points, got {checks.shown(self.holes)}")
        holes, room = [], MAX_CORNERS - len(points)
        for index, hole in enumerate(self.holes):
            holes.append(checks.points(f"Polygon holes[{index}]", hole, max_count=MAX_CORNERS))
            if (room := room - len(holes[-1])) < 0:
                raise ValueError(f"a Polygon and its holes can have at most {MAX_CORNERS:,} points in all")
        radius = checks.number("Polygon radius", self.radius, ROUNDING)
        hulls, tiling = polygon_hulls(points, holes, radius)
        rings = as_vectors(points), tuple(map(as_vectors, holes))
        self._initialize(*hulls, points=rings[0], holes=rings[1], radius=radius, _tiling=tiling)

    @cached_property  # type: ignore[misc]
    def _hulls(self) -> tuple[Hull, ...]:
        """The hulls of a polygon that carving has left. Any other polygon gets its hulls as it is made."""
        import shapely

        hulls, vars(self)["_tiling"] = decomposed(shapely.Polygon(self.points, self.holes))
        return tuple(hulls)

    @classmethod
    def from_image(cls, file: str | Path, width: float, **options: Any) -> "Polygon":
        """Return the largest opaque part of a picture, with its holes, placed as `Sprite(file, width)` is drawn.

        `width` is that of the whole picture, in metres. The `options` are the other keywords of `Polygon`.
        """
        from sandbox.physics.geometry.tracing import trace_file  # Shapely, SciPy and Pillow are slow to load.

        points, *holes = trace_file(file, checks.number("width", width, SIZE))
        return cls(points, holes, **options)


def as_vectors(points: Floats) -> tuple[Vec2, ...]:
    return tuple(Vec2(*point) for point in points.tolist())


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
        points = as_vectors(given)
        loop, distinct = checks.flag("Chain loop", self.loop), list(points[:1])
        for point in (*points, *points[:loop]):
            if (point - distinct[-1]).length >= SIZE.low:
                distinct.append(point)
        if len(distinct) < 2 + 2 * loop:
            raise ValueError(f"Chain needs at least {2 + loop} different points, got {checks.shown(self.points)}")
        self._initialize(*(capsule_hull(a, b, 0.0) for a, b in itertools.pairwise(distinct)), points=points, loop=loop)
