"""Geometry: every shape becomes convex hulls with a radius."""

import math
from typing import NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2


class Hull(NamedTuple):
    centroid: Vec2
    vertices: Floats  # a row a corner: x and y from the centroid, and the normal of the edge that starts there
    radius: float
    area: float
    unit_inertia: float  # inertia per unit mass, about the centroid
    outer_radius: float  # to the farthest corner
    inradius: float
    is_box: bool = False
    inner_edges: int = 0  # a bit for each that is a cut through a concave polygon


def disc_hull(center: Vec2, radius: float) -> Hull:
    return Hull(center, np.zeros((0, 4)), radius, math.pi * radius**2, radius**2 / 2, 0.0, radius)


def solid_hull(radius: float, volume: float) -> Hull:
    """It stands in for a 3D shape, whose form is kept elsewhere."""
    return disc_hull(Vec2(0.0, 0.0), radius)._replace(area=volume)


def capsule_hull(a: Vec2, b: Vec2, radius: float) -> Hull:
    """A rectangle between two half discs; with no radius, a thin bar."""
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
    right = Vec2(1.0, 0.0).rotated(angle)
    up = Vec2(-right.y, right.x)
    top_right, bottom_right = (right * width + up * height) / 2, (right * width - up * height) / 2
    vertices = np.array([(*-top_right, *-up), (*bottom_right, *right), (*top_right, *up), (*-bottom_right, *-right)])
    unit_inertia, inradius = (width**2 + height**2) / 12, min(width, height) / 2
    return Hull(center, vertices, 0.0, width * height, unit_inertia, top_right.length, inradius, is_box=True)


def convex_hull(corners: Floats) -> Hull:
    """From true corners, counter-clockwise."""
    origin = corners.mean(axis=0)
    a = corners - origin
    b = np.roll(a, -1, axis=0)
    double_areas = cross(a, b)  # twice the area of each triangle of a fan
    area = double_areas.sum() / 2
    centroid = double_areas @ (a + b) / (6 * area)
    unit_inertia = double_areas @ (a**2 + a * b + b**2).sum(axis=1) / (12 * area) - centroid @ centroid
    edges = b - a
    normals = edges[:, ::-1] * (1, -1) / np.hypot(*edges.T)[:, None]
    centered = a - centroid
    outer_radius, inradius = np.hypot(*centered.T).max(), (centered * normals).sum(axis=1).min()
    center, vertices = Vec2(*(origin + centroid).tolist()), np.hstack([centered, normals])
    return Hull(center, vertices, 0.0, float(area), float(unit_inertia), float(outer_radius), float(inradius))


def cross(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
