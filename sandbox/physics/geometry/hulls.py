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
    outer_radius, along = half.length, half.normalized()
    middle, ends = 4 * outer_radius * radius, math.pi * radius**2
    unit_inertia = (outer_radius**2 + radius**2) / 3
    if radius:
        ends_inertia = radius**2 / 2 + outer_radius**2 + 8 * outer_radius * radius / (3 * math.pi)
        unit_inertia = (middle * unit_inertia + ends * ends_inertia) / (middle + ends)
    vertices = np.array([(*-half, along.y, -along.x), (*half, -along.y, along.x)])
    return Hull(a + half, vertices, radius, middle + ends, unit_inertia, outer_radius, radius)


def box_hull(width: float, height: float, center: Vec2, angle: float) -> Hull:
    across = Vec2(1.0, 0.0).rotated(angle)
    up = Vec2(-across.y, across.x)
    rising, falling = (across * width + up * height) / 2, (across * width - up * height) / 2
    vertices = np.array([(*-rising, *-up), (*falling, *across), (*rising, *up), (*-falling, *-across)])
    unit_inertia = (width**2 + height**2) / 12
    return Hull(center, vertices, 0.0, width * height, unit_inertia, rising.length, min(width, height) / 2, is_box=True)


def convex_hull(corners: Floats) -> Hull:
    """From true corners, counter-clockwise."""
    origin = corners.mean(axis=0)
    here = corners - origin
    there = np.roll(here, -1, axis=0)
    doubled = cross(here, there)  # twice the area of each triangle of a fan
    area = doubled.sum() / 2
    centroid = doubled @ (here + there) / (6 * area)
    unit_inertia = doubled @ (here**2 + here * there + there**2).sum(axis=1) / (12 * area) - centroid @ centroid
    edges = there - here
    normals = edges[:, ::-1] * (1, -1) / np.hypot(*edges.T)[:, None]
    here = here - centroid
    outer_radius, inradius = np.hypot(*here.T).max(), (here * normals).sum(axis=1).min()
    center, vertices = Vec2(*(origin + centroid).tolist()), np.hstack([here, normals])
    return Hull(center, vertices, 0.0, float(area), float(unit_inertia), float(outer_radius), float(inradius))


def cross(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
