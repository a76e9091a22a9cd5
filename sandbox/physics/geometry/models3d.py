"""Building the models of hulls and meshes: the arrays that `core.state.solids.Geometry` holds."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.core.state.solids import HullFace, TreeNode, Triangle
from sandbox.physics.base.checks import SIZE, Floats

MAX_HULL_CORNERS = 1000
"""The maximum number of corners of a hull. Each test of a pair visits them all, several times."""
FLAT_FRACTION = 1e-5
"""The distance from a face's plane within which a corner belongs to the face, as a fraction of the hull's size."""
WELD_DISTANCE = 1e-6
"""The width of the cells within which the vertices of a mesh count as one, in metres."""
LEAF_SIZE = 4
"""The maximum number of triangles in a leaf of a mesh's tree."""


@dataclass(frozen=True, eq=False)
class ModelArrays:
    """The arrays of one hull or mesh. They never change, so shapes, snapshots and forks share them."""

    vertices: Floats
    faces: NDArray[Any] = field(default_factory=lambda: np.zeros(0, HullFace.dtype))
    corners: NDArray[Any] = field(default_factory=lambda: np.zeros(0, np.int32))
    triangles: NDArray[Any] = field(default_factory=lambda: np.zeros(0, Triangle.dtype))
    nodes: NDArray[Any] = field(default_factory=lambda: np.zeros(0, TreeNode.dtype))

    def __deepcopy__(self, memo: object) -> "ModelArrays":
        return self

    @cached_property
    def checksum(self) -> int:
        """A positive number that is the same for equal models, and in practice for no others."""
        digest = hashlib.sha256(self.vertices.tobytes() + self.corners.tobytes() + self.triangles.tobytes()).digest()
        return int.from_bytes(digest[:7]) + 1


def hull_model(points: Floats) -> tuple[ModelArrays, Floats, Floats, float, Floats]:
    """Return the model of the convex hull of some points, and its corners, centroid, volume and covariance.

    The covariance is the mean of the outer product of the offset from the centroid, over the volume.
    """
    from scipy.spatial import ConvexHull, QhullError  # SciPy is slow to load.

    flat = f"a Hull needs at least four points that are not in one plane, and a thickness of {SIZE.low:g} m or more"
    middle = points.mean(axis=0) if len(points) else np.zeros(3)
    try:
        hull = ConvexHull(points - middle)
    except (QhullError, ValueError):
        raise ValueError(f"{flat}; these {len(points)} points are flat") from None
    if len(hull.vertices) > MAX_HULL_CORNERS:
        raise ValueError(f"a Hull can have at most {MAX_HULL_CORNERS:,} corners, got {len(hull.vertices):,}")
    thickness = np.ptp(hull.points[hull.vertices] @ hull.equations[:, :3].T, axis=0).min()
    if thickness < SIZE.low:
        raise ValueError(f"{flat}; these points are flat, with a thickness of {thickness:.2g} m")

    facets = hull.points[hull.simplices]  # Each makes a tetrahedron with the middle, which is inside the hull.
    volumes, sums = np.abs(np.linalg.det(facets)) / 6, facets.sum(axis=1)
    fractions = volumes / volumes.sum()
    centroid = fractions @ sums / 4
    squares = np.einsum("n,nki,nkj->ij", fractions, facets, facets) + np.einsum("n,ni,nj->ij", fractions, sums, sums)
    vertices = hull.points[hull.vertices] - centroid
    model = ModelArrays(vertices, *_faces_of(vertices, facets - centroid, hull.equations[:, :3]))
    covariance = squares / 20 - np.outer(centroid, centroid)
    return model, points[hull.vertices], middle + centroid, float(volumes.sum()), covariance


def _faces_of(vertices: Floats, facets: Floats, normals: Floats) -> tuple[NDArray[Any], NDArray[Any]]:
    """Merge the triangles of a hull that lie in one plane. Return the rows of the faces, and those of their corners."""
    areas = np.linalg.norm(np.cross(facets[:, 1] - facets[:, 0], facets[:, 2] - facets[:, 0]), axis=1)
    tolerance, is_merged = FLAT_FRACTION * np.linalg.norm(vertices, axis=1).max(), np.zeros(len(facets), bool)
    faces, corners = [], list[int]()
    for index in np.argsort(-areas, kind="stable").tolist():
        if not is_merged[index]:
            normal = normals[index]
            heights = vertices @ normal
            ring = np.flatnonzero(heights > heights.max() - tolerance)
            is_merged |= (facets @ normal).min(axis=1) > heights.max() - tolerance
            offsets = vertices[ring] - vertices[ring].mean(axis=0)
            angles = np.arctan2(offsets @ np.cross(normal, offsets[0]), offsets @ offsets[0])
            faces.append((normal, heights.max(), len(corners), len(ring)))
            corners += ring[angles.argsort()].tolist()
    return np.array(faces, HullFace.dtype), np.array(corners, np.int32)


def mesh_model(vertices: Floats, triangles: NDArray[np.intp]) -> tuple[ModelArrays, Floats]:
    """Return the model of a mesh, and the middle of its box. Equal vertices are welded, and empty triangles dropped."""
    corners = vertices[triangles].reshape(-1, 3)
    cells = np.round(corners / WELD_DISTANCE)
    order = np.lexsort(cells.T)
    is_new = np.append(True, (cells[order[1:]] != cells[order[:-1]]).any(axis=1))
    numbers = np.empty(len(order), np.intp)
    numbers[order] = np.cumsum(is_new) - 1
    center = (corners.min(axis=0) + corners.max(axis=0)) / 2
    vertices, triangles = corners[order[is_new]] - center, numbers.reshape(-1, 3)

    a, b, c = vertices[triangles.T]
    longest = np.linalg.norm([b - a, c - b, a - c], axis=2).max(axis=0)
    triangles = triangles[np.linalg.norm(np.cross(b - a, c - a), axis=1) > longest * WELD_DISTANCE]
    if not len(triangles):
        raise ValueError("a Mesh needs at least one triangle that has an area")
    order, nodes = _tree_of(vertices[triangles])
    triangles = triangles[order]
    rows = np.hstack([triangles, _far_vertices(triangles)]).astype(np.int32).view(Triangle.dtype)[:, 0]
    return ModelArrays(vertices, triangles=rows, nodes=nodes), center


def _far_vertices(triangles: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return, for each edge of each triangle, the third vertex of another triangle that has that edge, or -1."""
    starts, ends, thirds = (np.roll(triangles, -shift, axis=1).ravel() for shift in range(3))
    keys = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
    order = np.lexsort((thirds, keys))
    one, other = order[:-1], order[1:]
    is_shared = (keys[one] == keys[other]) & (thirds[one] != thirds[other])
    far = np.full(len(keys), -1)
    far[one[is_shared]], far[other[is_shared]] = thirds[other[is_shared]], thirds[one[is_shared]]
    return far.reshape(-1, 3)


def _tree_of(corners: Floats) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """Return an order for some triangles, and the nodes of their tree. Each node is halved along its longest side."""
    count, centers = len(corners), corners.mean(axis=1)
    depth, order, places = (-(-count // LEAF_SIZE) - 1).bit_length(), np.arange(count), np.arange(count)
    for level in range(depth):
        starts, groups, sorted_centers = _starts(count, level), (places << level) // count, centers[order]
        lows = np.minimum.reduceat(sorted_centers, starts)
        sizes = np.maximum.reduceat(sorted_centers, starts) - lows + 1e-12
        axes = sizes.argmax(axis=1)[groups]
        fractions = (sorted_centers[places, axes] - lows[groups, axes]) / sizes[groups, axes]
        order = order[np.argsort(2 * groups + fractions, kind="stable")]
    nodes = np.zeros(2 << depth, TreeNode.dtype)
    for name, extreme in ("low", np.minimum), ("high", np.maximum):
        boxes = extreme.reduceat(extreme.reduce(corners[order], axis=1), _starts(count, depth))
        for level in range(depth, -1, -1):
            nodes[name][1 << level : 2 << level] = boxes
            boxes = extreme(boxes[::2], boxes[1::2])
    return order, nodes


def _starts(count: int, level: int) -> NDArray[np.intp]:
    """Return the first triangle of each node of one level of a tree."""
    return -(-np.arange(1 << level) * count // (1 << level))
