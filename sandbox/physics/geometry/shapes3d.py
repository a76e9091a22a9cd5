"""The 3D shapes, which are also called solids. A `Capsule` with 3D ends is a solid too."""

import copy
import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from sandbox.core.state import solids as forms
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE, Floats
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.vec2 import Point
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.geometry.hulls import solid_hull
from sandbox.physics.geometry.models3d import ModelArrays, hull_model, mesh_model
from sandbox.physics.geometry.pictures import find_file
from sandbox.physics.geometry.rotations3d import NO_ROTATION, check_orientations, rotation_from_y_to
from sandbox.physics.geometry.shapes import OVERRIDES, Capsule, Shape

ZERO = Vec3(0.0, 0.0, 0.0)
MAX_HULL_POINTS = 1_000_000
MAX_TRIANGLES = 1_000_000
MAX_FILE_BYTES = 64 * 2**20
"""The size of the largest file from which a mesh is loaded."""
MESH_SUFFIXES = (".obj", ".stl", ".gltf", ".glb")


class SolidData(NamedTuple):
    """The geometry of a 3D shape as the core stores it, in the body's frame and at a scale of 1."""

    form: int
    center: Any
    half_extents: Any = ZERO
    orientation: Any = NO_ROTATION
    outer_radius: float = 0.0  # The distance from the centre to the farthest point, before the shape is inflated.
    inradius: float = 0.0  # The distance from the centre to the nearest point of the surface.
    covariance: Any = np.zeros((3, 3))  # The mean outer product of the offset from the centre, in the solid's own axes.
    model: ModelArrays | None = None
    scale: float = 1.0  # The factor on the vertices of the model.


class _Solid(Shape):
    """The base class of the shapes that exist only in 3D."""

    _dimensions = 3
    _data: SolidData

    def _store(self, data: SolidData, volume: float, inflation: float = 0.0, **clean: Any) -> None:
        hull = solid_hull(inflation, volume)._replace(outer_radius=data.outer_radius, inradius=data.inradius)
        self._initialize(hull, _data=data, **clean)

    def _mapped(self, names: Sequence[str], change: Any) -> Self:
        return super()._mapped([name for name in names if name != "orientation"], change)

    def _check_pose(self, center: Point, orientation: Point) -> tuple[Vec3, tuple[float, ...]]:
        name = type(self).__name__
        if orientation is not NO_ROTATION:
            given = orientation
            orientation = tuple(check_orientations(f"{name} orientation", given, None).tolist())
            if np.abs(np.subtract(orientation, given)).max() < 1e-15:  # Normalising twice must not change a shape.
                orientation = tuple(map(float, given))
        return checks.vector3(f"{name} center", center), tuple(orientation)


@dataclass(frozen=True, repr=False)
class Sphere(_Solid):
    """A solid ball with a `radius` and a `center`, both in metres."""

    radius: float
    _: KW_ONLY
    center: Point = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        radius, center = checks.number("Sphere radius", self.radius, SIZE), checks.vector3("Sphere center", self.center)
        data = SolidData(forms.SPHERE, center, inradius=radius, covariance=np.eye(3) * radius**2 / 5)
        self._store(data, 4 / 3 * math.pi * radius**3, radius, radius=radius, center=center)


@dataclass(frozen=True, repr=False)
class Cuboid(_Solid):
    """A 3D box around `center`. Its full `width`, `height` and `depth` lie along x, y and z. All are in metres.

    `orientation` is a quaternion (x, y, z, w), which rotates the box about its centre.
    """

    width: float
    height: float
    depth: float
    _: KW_ONLY
    center: Point = (0.0, 0.0, 0.0)
    orientation: Point = NO_ROTATION

    def __post_init__(self) -> None:
        names = ("width", "height", "depth")
        size = {name: checks.number(f"Cuboid {name}", getattr(self, name), SIZE) for name in names}
        (center, orientation), half = self._check_pose(self.center, self.orientation), Vec3(*size.values()) / 2
        data = SolidData(forms.CUBOID, center, half, orientation, half.length, min(half), np.diag(np.square(half) / 3))
        self._store(data, math.prod(size.values()), **size, center=center, orientation=orientation)


@dataclass(frozen=True, repr=False)
class Cylinder(_Solid):
    """A round cylinder around `center`, with a `radius`, and a full `height` along y. All are in metres.

    `orientation` is a quaternion (x, y, z, w), which rotates the cylinder about its centre.
    """

    radius: float
    height: float
    _: KW_ONLY
    center: Point = (0.0, 0.0, 0.0)
    orientation: Point = NO_ROTATION

    def __post_init__(self) -> None:
        radius = checks.number("Cylinder radius", self.radius, SIZE)
        height = checks.number("Cylinder height", self.height, SIZE)
        (center, orientation), half = self._check_pose(self.center, self.orientation), Vec3(radius, height / 2, radius)
        covariance = np.diag(np.square(half) / (4, 3, 4))
        data = SolidData(forms.CYLINDER, center, half, orientation, math.hypot(*half[:2]), min(half), covariance)
        volume = math.pi * radius**2 * height
        self._store(data, volume, radius=radius, height=height, center=center, orientation=orientation)


@dataclass(frozen=True, repr=False)
class Plane(_Solid):
    """An infinite plane through `center`, in metres, which faces along `normal`. Everything behind it is solid."""

    normal: Point = (0.0, 1.0, 0.0)
    _: KW_ONLY
    center: Point = (0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        normal, center = checks.direction("Plane normal", self.normal), checks.vector3("Plane center", self.center)
        self._store(SolidData(forms.PLANE, center, ZERO, rotation_from_y_to(normal)), 0.0, normal=normal, center=center)


@dataclass(frozen=True, repr=False)
class Hull(_Solid):
    """The smallest convex solid that holds some `points`, in metres. Afterwards, `points` has only its corners."""

    points: Sequence[Point] | Floats

    def __post_init__(self) -> None:
        given = checks.points("Hull points", self.points, size=3, max_count=MAX_HULL_POINTS)
        model, corners, centroid, volume, covariance = hull_model(given)
        outer_radius, inradius = float(lengths_of(model.vertices).max()), float(model.faces["distance"].min())
        checks.number("Hull size", outer_radius, SIZE._replace(low=0.0))
        half = np.abs(model.vertices).max(axis=0)
        data = SolidData(forms.HULL, centroid, half, NO_ROTATION, outer_radius, inradius, covariance, model)
        self._store(data, volume, points=tuple(Vec3(*corner) for corner in corners.tolist()))


@dataclass(frozen=True, repr=False, eq=False)
class Mesh(_Solid):
    """A surface of triangles, for a static or kinematic body. Both sides are solid, and a closed mesh is hollow.

    `vertices` is an array of points, in metres. Each row of `triangles` holds three indices into it.
    """

    vertices: ArrayLike
    triangles: ArrayLike

    def __post_init__(self) -> None:
        vertices = checks.points("Mesh vertices", self.vertices, size=3, max_count=3 * MAX_TRIANGLES)
        given = checks.points("Mesh triangles", self.triangles, size=3, max_count=MAX_TRIANGLES)
        if (is_bad := (given != np.floor(given)) | (given < 0) | (given >= len(vertices))).any():
            row, column = np.argwhere(is_bad)[0].tolist()
            expected = f"the index of one of the {len(vertices):,} vertices"
            raise ValueError(f"Mesh triangles[{row}, {column}] must be {expected}, got {given[row, column]:g}")
        if not len(given):
            raise ValueError("a Mesh needs at least one triangle")
        triangles = given.astype(np.intp)
        model, center = mesh_model(vertices, triangles)
        half = np.abs(model.vertices).max(axis=0)
        checks.number("Mesh size", float(half.max()), SIZE)
        data = SolidData(forms.MESH, center, half, NO_ROTATION, float(lengths_of(half)), model=model)
        self._store(data, 0.0, vertices=checks.read_only(vertices), triangles=checks.read_only(triangles))

    def __repr__(self) -> str:
        return f"<Mesh of {len(np.asarray(self.triangles)):,} triangles>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mesh) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[Any, ...]:
        data = self._data
        return data.model and data.model.checksum, data.scale, *data.center, *(vars(self)[name] for name in OVERRIDES)

    def _scaled(self, scale: float) -> Self:
        """Return a copy with every length multiplied by `scale`. It shares the model, whose tree is slow to build."""
        data, scaled = self._data, copy.copy(self)
        checks.number("Mesh size", float(data.half_extents.max() * scale), SIZE)
        names = ("center", "half_extents", "outer_radius", "scale")
        data = data._replace(**{name: getattr(data, name) * scale for name in names})
        scaled._store(data, 0.0, vertices=checks.read_only(np.multiply(self.vertices, scale)))
        return scaled

    @classmethod
    def load(cls, file: str | Path, scale: float = 1.0, **options: Any) -> "Mesh":
        """Return all the triangles of an OBJ, STL or glTF file of up to 64 MB, multiplied by `scale` to give metres.

        The `options` are the other keywords of `Mesh`.
        """
        scale, path = checks.number("scale", scale, checks.POSITIVE), find_file("the mesh file", file)
        if path.suffix.lower() not in MESH_SUFFIXES:
            raise ValueError(f'a mesh file must end in {", ".join(MESH_SUFFIXES)}; got "{path.name}"')
        if (size := path.stat().st_size) > MAX_FILE_BYTES:
            raise ValueError(
                f'a mesh file can have at most {MAX_FILE_BYTES >> 20} MB; "{path.name}" has {size >> 20} MB'
            )
        vertices, triangles = _read_mesh(path)
        return cls(vertices * scale, triangles, **options)


def _read_mesh(path: Path) -> tuple[Floats, Any]:
    """Return the vertices and the triangles of a file, with each of its parts where the file places it."""
    import trimesh  # It is slow to load.

    try:
        scene: Any = trimesh.load_scene(path, process=False, skip_materials=True)
        placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
        parts = [(matrix, scene.geometry[name]) for matrix, name in placed if hasattr(scene.geometry[name], "faces")]
    except Exception as error:  # A damaged file raises errors of many kinds.
        raise ValueError(f'"{path.name}" cannot be read as a mesh: {error}') from None
    count = sum(len(part.faces) for _, part in parts)
    if not 0 < count <= MAX_TRIANGLES or sum(len(part.vertices) for _, part in parts) > 3 * MAX_TRIANGLES:
        raise ValueError(f'a mesh needs from 1 to {MAX_TRIANGLES:,} triangles; "{path.name}" has {count:,}')
    vertices = [part.vertices @ matrix[:3, :3].T + matrix[:3, 3] for matrix, part in parts]
    firsts = np.cumsum([0, *map(len, vertices)])
    return np.vstack(vertices), np.vstack([part.faces + first for (_, part), first in zip(parts, firsts, strict=False)])


def data_of(shape: Shape) -> SolidData:
    """Return the geometry of any 3D shape."""
    if isinstance(shape, Capsule) and "_data" not in vars(shape):
        axis, radius = Vec3(*shape.b) - shape.a, shape.radius
        half = axis.length / 2
        tube = half / (half + 2 / 3 * radius)  # This is the fraction of the volume that lies between the two caps.
        across = radius**2 * (tube / 4 + (1 - tube) / 5)
        along = tube * half**2 / 3 + (1 - tube) * (half**2 + 0.75 * half * radius + radius**2 / 5)
        pose = axis / 2 + shape.a, Vec3(0.0, half, 0.0), rotation_from_y_to(axis.normalized())
        vars(shape)["_data"] = SolidData(forms.CAPSULE, *pose, half, radius, np.diag((across, along, across)))
    data: SolidData = vars(shape)["_data"]
    return data
