"""Convex decomposition of polygons, by the method of Hertel and Mehlhorn (1983).

The core collides only convex pieces. A concave polygon is therefore triangulated, and neighbouring pieces are then
merged wherever the result is still convex.
"""

import math

import numpy as np

from sandbox.core.base.table import IndexArray
from sandbox.physics.base.checks import SIZE, Floats, shown
from sandbox.physics.geometry.hulls import Hull, convex_hull, cross

EPSILON = 1e-9
"""The exterior angle in radians below which a corner is straight, and the distance below which two points are one."""
MIN_EXTERIOR_ANGLE = 0.02
"""The minimum angle by which the outline of a merged piece turns at a corner, in radians.

A box lying across a flatter corner would rest on one edge at a time, and rock.
"""
MAX_SIDES = 16
"""The maximum number of sides of a merged piece. The time to collide two pieces grows as the product of their sides."""


def polygon_hulls(given: Floats) -> list[Hull]:
    """Return the convex pieces of a polygon. Raise `ValueError` if it is degenerate, too thin or too thick."""
    corners, is_convex = _clean_corners(given)
    hulls = [convex_hull(corners)] if is_convex else _decompose(corners, given)
    if not SIZE.low / 4 <= max(hull.inradius for hull in hulls) <= SIZE.high:
        raise ValueError(f"Polygon must be from {SIZE.low:g} to {SIZE.high:g} m thick, got points {shown(given)}")
    return hulls


def _exterior_angles(corners: Floats) -> Floats:
    """Return the angle by which the outline turns at each corner, in radians. A left turn is positive."""
    incoming = corners - np.roll(corners, 1, axis=0)
    outgoing = np.roll(incoming, -1, axis=0)
    angles: Floats = np.arctan2(cross(incoming, outgoing), (incoming * outgoing).sum(axis=1))
    return angles


def _clean_corners(given: Floats) -> tuple[Floats, bool]:
    """Return the corners counter-clockwise, without repeated or collinear points, and whether they are convex."""
    corners = given[np.hypot(*(given - np.roll(given, 1, axis=0)).T) > EPSILON]
    angles = _exterior_angles(corners)
    if (np.abs(np.sin(angles)) > EPSILON).sum() < 3:
        raise ValueError(f"Polygon needs three points that are not in a line, got {shown(given)}")
    if abs(abs(angles.sum()) - math.tau) > 1e-6 or np.abs(angles).max() > math.pi - EPSILON:
        raise ValueError(f"Polygon's outline crosses itself: {shown(given)}")
    kept = corners[np.abs(angles) > EPSILON]
    return kept if angles.sum() > 0 else kept[::-1], bool((angles * np.sign(angles.sum()) > -EPSILON).all())


def triangles_of(corners: Floats) -> IndexArray:
    """Triangulate a simple, counter-clockwise polygon, and return the three corner indices of each triangle.

    Each triangle's indices are sorted, which makes the triangle counter-clockwise too.
    """
    import shapely

    indices = {(x, y): index for index, (x, y) in enumerate(corners.tolist())}
    points = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shapely.Polygon(corners)))
    return np.sort(np.reshape([indices[x, y] for x, y in points.tolist()], (-1, 4))[:, :3])


def _decompose(corners: Floats, given: Floats) -> list[Hull]:
    """Split a concave polygon into convex hulls. `given` is the user's list of points, for error messages."""
    import shapely  # Shapely is slow to load, and few scenes need it.

    outline = shapely.Polygon(corners)
    if not outline.is_valid:
        place = shapely.is_valid_reason(outline).partition("[")[2].rstrip("]").replace(" ", ", ")
        raise ValueError(f"Polygon's outline crosses itself, or touches itself, at ({place}): {shown(given)}")
    hulls = []
    for ring in _merge_triangles(triangles_of(corners).tolist(), corners):
        inner_edges = sum(1 << n for n, (start, end) in enumerate(_edges(ring)) if (end - start) % len(corners) != 1)
        if np.sin(_exterior_angles(corners[ring])).max() > EPSILON:
            hulls.append(convex_hull(corners[ring])._replace(inner_edges=inner_edges))
    return hulls


def _edges(ring: list[int]) -> list[tuple[int, int]]:
    return list(zip(ring, ring[1:] + ring[:1], strict=True))


def _merge_triangles(triangles: list[list[int]], corners: Floats) -> list[list[int]]:
    """Merge triangles into convex pieces, by removing each diagonal whose removal leaves a convex piece.

    The longest diagonal is tried first. A piece is a ring of corner indices.
    """
    owners = {edge: ring for ring in triangles for edge in _edges(ring)}
    diagonals = [(a, b) for a, b in owners if a < b and (b, a) in owners]
    for a, b in sorted(diagonals, key=lambda edge: (-math.dist(*corners[list(edge)]), edge)):
        ring = sorted({*owners[a, b], *owners[b, a]})
        if len(ring) <= MAX_SIDES and _exterior_angles(corners[ring]).min() > MIN_EXTERIOR_ANGLE:
            del owners[a, b], owners[b, a]
            owners |= dict.fromkeys(_edges(ring), ring)
    return [list(ring) for ring in sorted({tuple(ring) for ring in owners.values()})]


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
