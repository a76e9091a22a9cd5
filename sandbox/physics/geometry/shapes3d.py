"""The 3D shapes, which are also called solids. A `Capsule` with 3D ends is a solid too."""

import math
from dataclasses import KW_ONLY, dataclass

from sandbox.core.state.dim3 import PLANE, ROUNDED, SPHERE
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE
from sandbox.physics.base.vec2 import Point
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.geometry.hulls import solid_hull
from sandbox.physics.geometry.shapes import Capsule, Shape

NO_ROTATION = (0.0, 0.0, 0.0, 1.0)
ZERO = Vec3(0.0, 0.0, 0.0)


@dataclass(frozen=True, repr=False)
class Sphere(Shape):
    """A solid ball with a `radius` and a `center`, both in metres. It is the only shape of a dynamic 3D body."""

    radius: float
    _: KW_ONLY
    center: Point = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        radius, center = checks.number("Sphere radius", self.radius, SIZE), checks.vector3("Sphere center", self.center)
        self._initialize(solid_hull(radius, 4 / 3 * math.pi * radius**3), radius=radius, center=center, _dimensions=3)


@dataclass(frozen=True, repr=False)
class Cuboid(Shape):
    """A 3D box around `center`. Its full `width`, `height` and `depth` lie along x, y and z. All are in metres."""

    width: float
    height: float
    depth: float
    _: KW_ONLY
    center: Point = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        names = ("width", "height", "depth")
        size = {name: checks.number(f"Cuboid {name}", getattr(self, name), SIZE) for name in names}
        center = checks.vector3("Cuboid center", self.center)
        self._initialize(solid_hull(0.0, math.prod(size.values())), **size, center=center, _dimensions=3)


@dataclass(frozen=True, repr=False)
class Plane(Shape):
    """An infinite plane through `center`, in metres, which faces along `normal`. Everything behind it is solid."""

    normal: Point = (0.0, 1.0, 0.0)
    _: KW_ONLY
    center: Point = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        normal, center = checks.direction("Plane normal", self.normal), checks.vector3("Plane center", self.center)
        self._initialize(solid_hull(0.0, 0.0), normal=normal, center=center, _dimensions=3)


def solid_fields(shape: Shape) -> dict[str, object]:
    """Return the fields of a 3D shape's row in `State3D.solids`, at a scale of 1."""
    center, half, orientation = getattr(shape, "center", ZERO), ZERO, NO_ROTATION
    if isinstance(shape, Cuboid):
        half = Vec3(shape.width, shape.height, shape.depth) / 2
    elif isinstance(shape, Plane):
        orientation = _rotation_from_y_to(Vec3(*shape.normal))
    elif isinstance(shape, Capsule):
        axis = Vec3(*shape.b) - shape.a
        center = axis / 2 + shape.a
        half = Vec3(0.0, axis.length / 2, 0.0)
        orientation = _rotation_from_y_to(axis.normalized())
    form = PLANE if isinstance(shape, Plane) else SPHERE if isinstance(shape, Sphere) else ROUNDED
    return {"center": center, "half_extents": half, "form": form, "orientation": (orientation[:3], orientation[3])}


def _rotation_from_y_to(direction: Vec3) -> tuple[float, float, float, float]:
    """Return the quaternion (x, y, z, w) of the shortest rotation from the y axis to a unit vector."""
    x, z, w = direction.z, -direction.x, 1 + direction.y
    norm = math.hypot(x, z, w)
    return (x / norm, 0.0, z / norm, w / norm) if norm > 1e-9 else (1.0, 0.0, 0.0, 0.0)
