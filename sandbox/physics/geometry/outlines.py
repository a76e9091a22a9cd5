"""Conversion of shapes to Shapely geometry. Shapely is slow to load, so import this module only where it is used."""

from typing import Any

import shapely

from sandbox.physics.geometry.shapes import Polygon, Shape


def outline_of(shape: Shape, arc_points: int) -> Any:
    """Return a polygon or a convex shape as Shapely geometry, with `arc_points` points to each quarter circle."""
    if isinstance(shape, Polygon):
        return shapely.Polygon(shape.points)
    (hull,) = shape._hulls
    corners = shapely.MultiPoint(hull.vertices[:, :2] + hull.centroid if len(hull.vertices) else [hull.centroid])
    return corners.convex_hull.buffer(hull.radius, quad_segs=arc_points) if hull.radius else corners.convex_hull
