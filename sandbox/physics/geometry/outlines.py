"""Shapes as Shapely's polygons. Import this module only where it is needed, as Shapely takes a while to load."""

from typing import Any

import shapely

from sandbox.physics.geometry.shapes import Polygon, Shape


def outline_of(shape: Shape, arc_points: int) -> Any:
    """With so many points to each quarter of a circle."""
    if isinstance(shape, Polygon):
        return shapely.Polygon(shape.points)
    (hull,) = shape._hulls
    corners = shapely.MultiPoint(hull.vertices[:, :2] + hull.centroid if len(hull.vertices) else [hull.centroid])
    return corners.convex_hull.buffer(hull.radius, quad_segs=arc_points) if hull.radius else corners.convex_hull
