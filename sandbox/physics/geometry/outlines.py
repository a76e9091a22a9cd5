"""Conversion of shapes to Shapely geometry. Shapely is slow to load, so import this module only where it is used."""

from typing import Any

import shapely

from sandbox.physics.geometry.shapes import OVERRIDES, Chain, Polygon, Shape


def outline_of(shape: Shape, arc_points: int) -> Any:
    """Return a shape as Shapely geometry, with `arc_points` points to each quarter circle."""
    if isinstance(shape, Polygon):
        core = shapely.Polygon(shape.points, shape.holes)
        return core.buffer(shape.radius, quad_segs=arc_points) if shape.radius else core
    if isinstance(shape, Chain):
        return shapely.LineString([*shape.points, *shape.points[: shape.loop]])
    (hull,) = shape._hulls
    corners = shapely.MultiPoint(hull.vertices[:, :2] + hull.centroid if len(hull.vertices) else [hull.centroid])
    return corners.convex_hull.buffer(hull.radius, quad_segs=arc_points) if hull.radius else corners.convex_hull


def material_of(shape: Shape) -> dict[str, Any]:
    """Return the options in which a shape can override its body, to pass on to the shapes that are cut from it."""
    return {name: getattr(shape, name) for name in OVERRIDES}
