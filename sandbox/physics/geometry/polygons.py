"""Checking a polygon's outline, and making its convex hulls."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.physics.base.checks import SIZE, Floats, shown
from sandbox.physics.geometry.hulls import Hull, convex_hull, cross, rounded_hull

if TYPE_CHECKING:
    from sandbox.physics.geometry.tilings import Tiling

EPSILON = 1e-9
"""The exterior angle in radians below which a corner is straight, and the distance below which two points are one."""
ARC_POINTS = 6
"""The number of segments in a quarter circle, when a round shape becomes a polygon."""


def polygon_hulls(given: Floats, holes: Sequence[Floats], radius: float) -> "tuple[list[Hull], Tiling | None]":
    """Return the convex pieces of a polygon, and unless it is convex their tiling.

    Raise `ValueError` if the polygon is degenerate, too thin or too thick.
    """
    corners, is_convex = _clean_corners(given, "Polygon")
    if is_convex and not holes:
        hulls, tiling = [rounded_hull(convex_hull(corners), radius)], None
    else:
        outline = _checked_outline(corners, given, holes)
        # Rounded pieces would overlap, and count twice in the mass and in water. So the arcs become corners.
        grown = outline.buffer(radius, quad_segs=ARC_POINTS) if radius else outline
        hulls, tiling = decomposed(grown)
    if not SIZE.low / 4 <= max(hull.inradius for hull in hulls) <= SIZE.high:
        raise ValueError(f"Polygon must be from {SIZE.low:g} to {SIZE.high:g} m thick, got points {shown(given)}")
    return hulls, tiling


def decomposed(outline: Any) -> "tuple[list[Hull], Tiling]":
    """Split a valid Shapely polygon into convex hulls, and return them with their tiling."""
    import shapely  # Shapely is slow to load, and few scenes need it.

    from sandbox.physics.geometry.pieces import decompose
    from sandbox.physics.geometry.tilings import INNER_EDGES, tile

    pieces = decompose(outline, shapely.get_coordinates(outline))
    tiling, rings = tile(pieces)[0], np.split(pieces.corners, pieces.starts[1:])
    is_solid = np.array([np.sin(_exterior_angles(ring)).max() > EPSILON for ring in rings])
    inner_edges = tiling.measures[INNER_EDGES].astype(int)
    chosen = zip(rings, inner_edges.tolist(), is_solid, strict=True)
    hulls = [convex_hull(ring)._replace(inner_edges=bits) for ring, bits, has_hull in chosen if has_hull]
    return hulls, tiling._replace(is_solid=is_solid)


def _exterior_angles(corners: Floats) -> Floats:
    """Return the angle by which the outline turns at each corner, in radians. A left turn is positive."""
    incoming = corners - np.roll(corners, 1, axis=0)
    outgoing = np.roll(incoming, -1, axis=0)
    angles: Floats = np.arctan2(cross(incoming, outgoing), (incoming * outgoing).sum(axis=1))
    return angles


def _clean_corners(given: Floats, name: str) -> tuple[Floats, bool]:
    """Return the corners counter-clockwise, without repeated or collinear points, and whether they are convex."""
    corners = given[np.hypot(*(given - np.roll(given, 1, axis=0)).T) > EPSILON]
    angles = _exterior_angles(corners)
    if (np.abs(np.sin(angles)) > EPSILON).sum() < 3:
        raise ValueError(f"{name} needs three points that are not in a line, got {shown(given)}")
    if abs(abs(angles.sum()) - math.tau) > 1e-6 or np.abs(angles).max() > math.pi - EPSILON:
        raise ValueError(f"{name}'s outline crosses itself: {shown(given)}")
    kept = corners[np.abs(angles) > EPSILON]
    return kept if angles.sum() > 0 else kept[::-1], bool((angles * np.sign(angles.sum()) > -EPSILON).all())


def triangles_of(corners: Floats) -> IndexArray:
    """Triangulate a simple, counter-clockwise polygon, and return the three corner indices of each triangle.

    Each triangle's indices are sorted, which makes the triangle counter-clockwise too.
    """
    import shapely

    from sandbox.physics.geometry.pieces import triangulate

    return np.sort(triangulate(shapely.Polygon(corners), corners))


def _checked_outline(corners: Floats, given: Floats, holes: Sequence[Floats]) -> Any:
    """Return a polygon as Shapely geometry, or raise if that is not valid. `given` is the user's list of points."""
    import shapely

    def place_of_fault(outline: Any) -> str:
        return str(shapely.is_valid_reason(outline)).partition("[")[2].rstrip("]").replace(" ", ", ")

    if not (outline := shapely.Polygon(corners)).is_valid:
        place = place_of_fault(outline)
        raise ValueError(f"Polygon's outline crosses itself, or touches itself, at ({place}): {shown(given)}")
    rings = [_clean_corners(hole, f"Polygon hole {index}")[0] for index, hole in enumerate(holes)]
    if rings and not (outline := shapely.Polygon(corners, rings)).is_valid:
        rule = "each hole of a Polygon must lie inside the outline, clear of the other holes, and not cross itself"
        raise ValueError(f"{rule}; one does not at ({place_of_fault(outline)})")
    return outline


def simple_outline(stroke: Floats, tolerance: float) -> Floats | None:
    """Return a simplified outline of the largest area that a freehand stroke encloses, or None if that is tiny."""
    import shapely

    if len(stroke) < 3:
        return None
    areas = shapely.make_valid(shapely.Polygon(stroke), method="structure", keep_collapsed=False)
    largest = max(shapely.get_parts(areas), key=shapely.area, default=None)
    if largest is None or largest.area < 25 * tolerance**2:
        return None
    outline: Floats = shapely.get_coordinates(shapely.Polygon(largest.exterior).simplify(tolerance))[:-1]
    return outline
