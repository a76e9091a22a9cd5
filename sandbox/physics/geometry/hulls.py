"""Convex hulls with a radius, which are the form in which the core stores every shape.

A circle is a hull with no vertices, a capsule or a segment has two, and a polygon has three or more.
"""

import math
from typing import NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2

NO_VERTICES = np.zeros((0, 4))


class Hull(NamedTuple):
    """One convex piece of a shape, with its mass properties. Lengths are in metres, in the body's frame."""

    centroid: Vec2
    vertices: Floats  # A row for each corner: its offset from the centroid, and the normal of the edge that follows.
    radius: float
    area: float
    unit_inertia: float  # The moment of inertia per unit mass, about the centroid.
    outer_radius: float  # The distance from the centroid to the farthest vertex.
    inradius: float  # The distance from the centroid to the nearest point of the surface.
    is_box: bool = False
    inner_edges: int = 0  # A bit for each edge that lies inside the concave polygon of which this hull is a piece.


def disc_hull(center: Vec2, radius: float) -> Hull:
    return Hull(center, NO_VERTICES, radius, math.pi * radius**2, radius**2 / 2, 0.0, radius)


def solid_hull(radius: float, volume: float) -> Hull:
    """Return a placeholder hull for a 3D shape, with the volume as its area. `data_of` gives the geometry."""
    return disc_hull(Vec2(0.0, 0.0), radius)._replace(area=volume)


def capsule_hull(a: Vec2, b: Vec2, radius: float) -> Hull:
    """Return the hull of a capsule, which is a rectangle between two half discs. A radius of 0 gives a segment."""
    half = (b - a) / 2
    outer_radius, axis = half.length, half.normalized()
    box_area, caps_area = 4 * outer_radius * radius, math.pi * radius**2
    unit_inertia = (outer_radius**2 + radius**2) / 3
    if radius:
        caps_inertia = radius**2 / 2 + outer_radius**2 + 8 * outer_radius * radius / (3 * math.pi)
        unit_inertia = (box_area * unit_inertia + caps_area * caps_inertia) / (box_area + caps_area)
    vertices = np.array([(*-half, axis.y, -axis.x), (*half, -axis.y, axis.x)])
    return Hull(a + half, vertices, radius, box_area + caps_area, unit_inertia, outer_radius, radius)


def box_hull(width: float, height: float, center: Vec2, angle: float) -> Hull:
    """Return the hull of a box. Plain numbers take a third of the time of vectors, and games add many boxes."""
    cosine, sine = Vec2(1.0, 0.0).rotated(angle)
    # The top right corner is (x, y), and the bottom right corner is (u, v).
    x, y = (cosine * width - sine * height) / 2, (sine * width + cosine * height) / 2
    u, v = (cosine * width + sine * height) / 2, (sine * width - cosine * height) / 2
    vertices = np.array(
        ((-x, -y, sine, -cosine), (u, v, cosine, sine), (x, y, -sine, cosine), (-u, -v, -cosine, -sine))
    )
    unit_inertia, inradius = (width**2 + height**2) / 12, min(width, height) / 2
    return Hull(center, vertices, 0.0, width * height, unit_inertia, math.hypot(x, y), inradius, True)


def convex_hull(corners: Floats) -> Hull:
    """Return the hull of a convex polygon. The corners must be counter-clockwise, with no three in a line."""
    origin = corners.mean(axis=0)
    a = corners - origin
    b = np.roll(a, -1, axis=0)
    double_areas = cross(a, b)  # Twice the area of each triangle in a fan around the origin.
    area = double_areas.sum() / 2
    centroid = double_areas @ (a + b) / (6 * area)
    unit_inertia = double_areas @ (a**2 + a * b + b**2).sum(axis=1) / (12 * area) - centroid @ centroid
    edges = b - a
    normals = edges[:, ::-1] * (1, -1) / np.hypot(*edges.T)[:, None]
    centered = a - centroid
    outer_radius, inradius = np.hypot(*centered.T).max(), (centered * normals).sum(axis=1).min()
    center, vertices = Vec2(*(origin + centroid).tolist()), np.hstack([centered, normals])
    return Hull(center, vertices, 0.0, float(area), float(unit_inertia), float(outer_radius), float(inradius))


def rounded_hull(core: Hull, radius: float) -> Hull:
    """Return a polygon's hull grown by `radius`, which adds a strip to each edge and a sector to each corner."""
    if not radius:
        return core
    corners, normals = core.vertices[:, :2], core.vertices[:, 2:]
    edges, before = np.roll(corners, -1, axis=0) - corners, np.roll(normals, 1, axis=0)
    lengths, angles = np.hypot(*edges.T), np.arctan2(cross(before, normals), (before * normals).sum(axis=1))
    strips, middles = lengths * radius, corners + edges / 2 + normals * radius / 2
    sectors, tips = angles * radius**2 / 2, (normals - before)[:, ::-1] * (1, -1) * radius**3 / 3
    area = core.area + strips.sum() + sectors.sum()
    shift = (strips @ middles + sectors @ corners + tips.sum(axis=0)) / area
    inertia = core.area * core.unit_inertia + strips @ ((lengths**2 + radius**2) / 12 + (middles**2).sum(axis=1))
    inertia += sectors @ (radius**2 / 2 + (corners**2).sum(axis=1)) + 2 * (corners * tips).sum()
    corners = corners - shift
    sizes = inertia / area - shift @ shift, np.hypot(*corners.T).max(), (corners * normals).sum(axis=1).min() + radius
    unit_inertia, outer_radius, inradius = map(float, sizes)
    center, vertices = core.centroid + shift.tolist(), np.hstack([corners, normals])
    return Hull(center, vertices, radius, float(area), unit_inertia, outer_radius, inradius)


def rounded_box_hull(width: float, height: float, center: Vec2, angle: float, radius: float) -> Hull:
    """Return the hull of a box of some outer size with rounded corners. Fully rounded, it is a capsule or a disc."""
    width, height = (size - 2 * radius if size - 2 * radius > 1e-6 * radius else 0.0 for size in (width, height))
    if width and height:
        return rounded_hull(box_hull(width, height, center, angle), radius)._replace(centroid=center)
    half = Vec2(width / 2, height / 2).rotated(angle)
    return capsule_hull(center - half, center + half, radius) if width or height else disc_hull(center, radius)


def cross(a: Floats, b: Floats) -> Floats:
    """Return the 2D cross product of each row of `a` with the matching row of `b`."""
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
