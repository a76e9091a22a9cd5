"""Geometry: every shape becomes a convex hull with a radius, and the mass properties of that."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sandbox.physics.checks import SIZE, Floats, shown
from sandbox.physics.vec2 import Vec2

STRAIGHT = 1e-9
"""A corner that turns by less than this many radians is no corner."""


class Hull(NamedTuple):
    centroid: Vec2
    vertices: Floats  # a row a corner: x and y from the centroid, and the normal of the edge that starts there
    radius: float
    area: float
    gyration: float  # inertia per unit mass, about the centroid
    reach: float  # to the farthest corner
    inradius: float
    is_box: bool = False


class MassShape(NamedTuple):
    """How a body's mass is spread."""

    area: float
    center: Vec2
    gyration: float


def disc_hull(center: Vec2, radius: float) -> Hull:
    return Hull(center, np.zeros((0, 4)), radius, math.pi * radius**2, radius**2 / 2, 0.0, radius)


def capsule_hull(a: Vec2, b: Vec2, radius: float) -> Hull:
    """A rectangle between two half discs; with no radius, a thin bar."""
    half = (b - a) / 2
    reach, along = half.length, half.normalized()
    middle, ends = 4 * reach * radius, math.pi * radius**2
    gyration = (reach**2 + radius**2) / 3
    if radius:
        ends_gyration = radius**2 / 2 + reach**2 + 8 * reach * radius / (3 * math.pi)
        gyration = (middle * gyration + ends * ends_gyration) / (middle + ends)
    vertices = np.array([(*-half, along.y, -along.x), (*half, -along.y, along.x)])
    return Hull(a + half, vertices, radius, middle + ends, gyration, reach, radius)


def box_hull(width: float, height: float, center: Vec2, angle: float) -> Hull:
    across = Vec2(1.0, 0.0).rotated(angle)
    up = Vec2(-across.y, across.x)
    rising, falling = (across * width + up * height) / 2, (across * width - up * height) / 2
    vertices = np.array([(*-rising, *-up), (*falling, *across), (*rising, *up), (*-falling, *-across)])
    gyration = (width**2 + height**2) / 12
    return Hull(center, vertices, 0.0, width * height, gyration, rising.length, min(width, height) / 2, is_box=True)


def polygon_hull(given: Floats) -> Hull:
    corners = _convex_corners(given)
    origin = corners.mean(axis=0)
    here = corners - origin
    there = np.roll(here, -1, axis=0)
    doubled = _cross(here, there)  # twice the area of each triangle of a fan
    area = doubled.sum() / 2
    centroid = doubled @ (here + there) / (6 * area)
    gyration = doubled @ (here**2 + here * there + there**2).sum(axis=1) / (12 * area) - centroid @ centroid
    edges = there - here
    normals = edges[:, ::-1] * (1, -1) / np.hypot(*edges.T)[:, None]
    here = here - centroid
    reach, inradius = np.hypot(*here.T).max(), (here * normals).sum(axis=1).min()
    if not SIZE.low / 4 <= inradius <= SIZE.high:
        raise ValueError(f"Polygon must be from {SIZE.low:g} to {SIZE.high:g} m thick, got points {shown(given)}")
    center, vertices = Vec2(*(origin + centroid).tolist()), np.hstack([here, normals])
    return Hull(center, vertices, 0.0, float(area), float(gyration), float(reach), float(inradius))


def mass_shape(hulls: Sequence[Hull]) -> MassShape:
    """Mass is spread by area; over nothing but segments, by length."""
    if len(hulls) == 1:
        return MassShape(hulls[0].area, hulls[0].centroid, hulls[0].gyration)
    area = sum(hull.area for hull in hulls)
    weights = [hull.area if area else hull.reach for hull in hulls]
    total = sum(weights)
    shares = [(weight / total, hull) for weight, hull in zip(weights, hulls, strict=True)]
    center = sum((hull.centroid * share for share, hull in shares), Vec2(0.0, 0.0))
    return MassShape(
        area, center, sum(s * (hull.gyration + (hull.centroid - center).length ** 2) for s, hull in shares)
    )


def _cross(a: Floats, b: Floats) -> Floats:
    return a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]


def _convex_corners(given: Floats) -> Floats:
    """The true corners, counter-clockwise: repeated points and points along an edge are dropped."""
    corners = given[np.hypot(*(given - np.roll(given, 1, axis=0)).T) > STRAIGHT]
    arriving = corners - np.roll(corners, 1, axis=0)
    leaving = np.roll(arriving, -1, axis=0)
    turns = np.arctan2(_cross(arriving, leaving), (arriving * leaving).sum(axis=1))
    if (np.abs(np.sin(turns)) > STRAIGHT).sum() < 3:
        raise ValueError(f"Polygon needs three points that are not in a line, got {shown(given)}")
    if abs(abs(turns.sum()) - 2 * math.pi) > 1e-6:
        raise ValueError(f"Polygon's outline crosses itself: {shown(given)}")
    inward = turns * np.sign(turns.sum()) < -STRAIGHT
    if inward.any():
        where = tuple(corners[inward][0].tolist())
        raise ValueError(f"Polygon is concave at {where}; give the body several convex shapes instead")
    true: Floats = corners[np.abs(turns) > STRAIGHT]
    return true if turns.sum() > 0 else true[::-1]
