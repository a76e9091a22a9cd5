"""`Tiling`, an area as convex pieces that share their corners exactly, and taking a region out of one.

Carving replaces only the pieces that the region touches, so its cost does not depend on the size of the area. It adds
no corners but those of the new surface, so the pieces do not multiply however often one place is carved.
Shapely is slow to load, so import this module only where it is used.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.base.tolerances import GHOST_TOLERANCE
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.geometry.hulls import NO_VERTICES, Hull, cross
from sandbox.physics.geometry.pieces import Edge, Pieces, as_complex, decompose

ROUND_OFF = 1e-7
"""The thickness below which a piece, or a bite out of one, is only the round-off of two edges that coincide, in m."""
CRUMB_FRACTION = 0.01
"""The largest area of a crumb, relative to the area that was carved away. A crumb is also thinner than a seam."""

LOW_X, LOW_Y, HIGH_X, HIGH_Y, NORMAL_X, NORMAL_Y, NEAR, FAR, AREA, X, Y, INERTIA, RADIUS, INNER_EDGES = range(14)
"""The rows of `Tiling.measures`.

- `LOW_X` to `HIGH_Y`: the bounding box.
- `NORMAL_X` to `FAR`: a strip along the longest edge that holds the piece. It fits a sliver far better than the box.
- `AREA` to `RADIUS`: the area, the centroid, the second moment about it, and the distance to the farthest corner.
- `INNER_EDGES`: a bit for each edge that has another piece behind it.
"""


class HullArrays(NamedTuple):
    """The fields of many `Hull` that a world's tables need, with a row for each hull or for each of its vertices."""

    centroids: Floats
    vertices: Floats
    sides: IndexArray
    outer_radii: Floats
    inradii: Floats
    inner_edges: IndexArray


class Tiling(NamedTuple):
    """The convex pieces of an area. It is never changed, so snapshots and forks share it."""

    polygons: NDArray[np.object_]  # Each piece, as a Shapely polygon.
    measures: Floats  # A column for each piece.
    is_solid: NDArray[np.bool_]  # Whether each piece has a hull. The others are too thin, and only fill the gaps.

    def outline(self) -> Any:
        """Return the whole area as Shapely geometry."""
        return _union(self.polygons)

    def summary(self) -> Hull:
        """Return a hull without vertices that has the area, the centroid, the inertia and the extent of the whole."""
        areas, xs, ys, inertias, radii = self.measures[AREA : RADIUS + 1]
        area = float(areas.sum())
        center = Vec2(float((areas * xs).sum()) / area, float((areas * ys).sum()) / area)
        squares = (xs - center.x) ** 2 + (ys - center.y) ** 2
        unit_inertia = float(inertias.sum() + (areas * squares).sum()) / area
        return Hull(center, NO_VERTICES, 0.0, area, unit_inertia, float((np.sqrt(squares) + radii).max()), 0.0)


class Carving(NamedTuple):
    """The result of taking a region out of a tiling."""

    tiling: Tiling  # The pieces that were not touched, in their old order, and then the new pieces.
    is_replaced: NDArray[np.bool_]  # For each hull of the old tiling, whether it is gone.
    hulls: HullArrays  # The hulls of the new pieces.
    polygons: NDArray[np.object_]  # The same hulls, as Shapely polygons.


def tile(pieces: Pieces) -> tuple[Tiling, HullArrays]:
    """Return the tiling that some pieces make up, and the hulls of its solid pieces."""
    corners, sides, is_inner = pieces
    starts, owners = pieces.starts, np.repeat(np.arange(len(sides)), sides)
    origins, ends = corners[starts], pieces.ends
    a, b, edges = corners - origins[owners], ends - origins[owners], ends - corners
    double_areas, lengths = cross(a, b), np.hypot(edges[:, 0], edges[:, 1])
    areas = np.add.reduceat(double_areas, starts) / 2
    divisors = np.where(areas > 0, 6 * areas, np.inf)[:, None]
    offsets = np.add.reduceat(double_areas[:, None] * (a + b), starts) / divisors
    a, b = a - offsets[owners], b - offsets[owners]
    normals = edges[:, ::-1] * (1, -1) / lengths[:, None]
    is_longest = lengths == np.maximum.reduceat(lengths, starts)[owners]
    strips = normals[np.maximum.reduceat(np.arange(len(owners)) * is_longest, starts)]
    places = np.column_stack([corners, _dot(corners, strips[owners]), _dot(a, normals), _dot(a, a)])
    low, high = np.minimum.reduceat(places, starts).T, np.maximum.reduceat(places, starts).T
    inertias = np.add.reduceat(cross(a, b) * (places[:, 4] + _dot(a + b, b)), starts) / 12
    numbers = np.arange(len(owners)) - starts[owners]
    bits = hull_bits = np.bincount(owners[is_inner], 1 << numbers[is_inner], len(sides))
    centroids, radii, is_solid = origins + offsets, np.sqrt(high[4]), low[3] > ROUND_OFF / 2
    measures = np.array([*low[:2], *high[:2], *strips.T, low[2], high[2], areas, *centroids.T, inertias, radii, bits])
    polygons = shapely.polygons(shapely.linearrings(corners, indices=owners)) if len(sides) else np.empty(0, object)
    if not is_solid.all():  # An edge that has only a piece without a hull behind it is on the surface.
        firsts, seconds, is_thin = as_complex(corners).tolist(), as_complex(ends).tolist(), ~is_solid[owners]
        bare = set(itertools.compress(zip(seconds, firsts, strict=True), is_thin))
        is_inner = is_inner & [edge not in bare for edge in zip(firsts, seconds, strict=True)]
        hull_bits = np.bincount(owners[is_inner], 1 << numbers[is_inner], len(sides))
    vertices = np.hstack([a, normals])[is_solid[owners]]
    fields = (sides, radii, low[3], hull_bits.astype(np.intp))
    hulls = HullArrays(centroids[is_solid], vertices, *(field[is_solid] for field in fields))
    return Tiling(polygons, measures, is_solid), hulls


def convex_tiling(outline: Any) -> Tiling:
    """Return a tiling of one piece, which is a convex Shapely polygon."""
    corners = shapely.get_coordinates(shapely.orient_polygons(shapely.remove_repeated_points(outline)))[:-1]
    tiling = tile(Pieces(corners, np.array([len(corners)]), np.zeros(len(corners), bool)))[0]
    return tiling._replace(is_solid=np.ones(1, bool))


def carve(tiling: Tiling, region: Any) -> Carving | None:
    """Take a Shapely geometry out of a tiling. Return None if that takes nothing away."""
    touched = _touched_by(tiling, region)
    if len(touched) == 0:
        return None
    patch = _union(tiling.polygons[touched])
    left = shapely.difference(patch, region)
    lost_area = patch.area - left.area
    if lost_area <= ROUND_OFF * min(patch.length, region.length) * 1e-2:
        return None
    inner_edges = _inner_edges(tiling, touched)
    left = _without_crumbs(left, inner_edges, CRUMB_FRACTION * lost_area)
    added, hulls = tile(decompose(left, shapely.get_coordinates(left), inner_edges))
    is_kept = np.ones(len(tiling.polygons), bool)
    is_kept[touched] = False
    whole = (np.concatenate([old.compress(is_kept, -1), new], -1) for old, new in zip(tiling, added, strict=True))
    return Carving(Tiling(*whole), ~is_kept[tiling.is_solid], hulls, added.polygons[added.is_solid])


def _dot(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 0] + a[:, 1] * b[:, 1]


def _touched_by(tiling: Tiling, region: Any) -> IndexArray:
    """Return the indices of the pieces that overlap or touch a Shapely geometry."""
    (left, bottom, right, top), measures = region.bounds, tiling.measures
    in_columns = (measures[LOW_X] <= right) & (measures[HIGH_X] >= left)
    near = np.flatnonzero(in_columns & (measures[LOW_Y] <= top) & (measures[HIGH_Y] >= bottom))
    normal_x, normal_y, low, high = measures[NORMAL_X : FAR + 1, near]
    middle = normal_x * (left + right) / 2 + normal_y * (bottom + top) / 2
    reach = np.abs(normal_x) * (right - left) / 2 + np.abs(normal_y) * (top - bottom) / 2 + GHOST_TOLERANCE
    near = near[(low <= middle + reach) & (high >= middle - reach)]
    shapely.prepare(region)
    touched: IndexArray = near[shapely.intersects(region, tiling.polygons[near])]
    return touched


def _union(polygons: NDArray[np.object_]) -> Any:
    """Return the union of some pieces, with every corner that lies on its outline."""
    try:
        if (union := shapely.coverage_union_all(polygons)).is_valid:
            return union
    except shapely.GEOSException:  # The quick union refuses pieces that round-off has made flat.
        pass
    return shapely.union_all(shapely.make_valid(polygons, method="structure", keep_collapsed=False))


def _inner_edges(tiling: Tiling, chosen: IndexArray) -> set[Edge]:
    """Return the edges of some pieces that have another piece behind them."""
    coordinates, owners = shapely.get_coordinates(tiling.polygons[chosen], return_index=True)
    numbers = np.arange(len(owners)) - owners.searchsorted(owners)
    starts = np.flatnonzero(tiling.measures[INNER_EDGES, chosen].astype(np.intp)[owners] >> numbers & 1)
    points = as_complex(coordinates)
    return set(zip(points[starts].tolist(), points[starts + 1].tolist(), strict=True))


def _without_crumbs(left: Any, inner_edges: set[Edge], max_area: float) -> Any:
    """Return what is left of a patch, without the loose specks that nobody would see but that would stop a body."""
    if shapely.get_num_geometries(left) < 2 and left.area > max_area:
        return left
    parts = shapely.get_parts(left)
    is_kept = shapely.area(parts) > np.minimum(GHOST_TOLERANCE / 2 * shapely.length(parts), max_area)
    for index in np.flatnonzero(~is_kept).tolist():
        points = as_complex(shapely.get_coordinates(shapely.orient_polygons(parts[index]))).tolist()
        is_kept[index] = not inner_edges.isdisjoint(itertools.pairwise(points))
    return left if is_kept.all() else shapely.MultiPolygon(parts[is_kept].tolist())
