"""Convex decomposition, by the method of Hertel and Mehlhorn (1983).

The core collides only convex pieces. An area is therefore triangulated, and neighbouring pieces are then merged
wherever the result is still convex. Shapely is slow to load, so import this module only where it is used.
"""

import math
from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.physics.base.checks import Floats
from sandbox.physics.geometry.hulls import cross

MIN_EXTERIOR_ANGLE = 0.02
"""The minimum angle by which the outline of a merged piece turns at a corner, in radians.

A box lying across a flatter corner would rest on one edge at a time, and rock.
"""
MAX_SIDES = 16
"""The maximum number of sides of a merged piece. The time to collide two pieces grows as the product of their sides."""

Edge = tuple[complex, complex]
"""The start and the end of an edge. Each point is one complex number, which is quick to hash and to sort."""


class Pieces(NamedTuple):
    """Convex polygons, whose corners are listed counter-clockwise and one polygon after another."""

    corners: Floats
    sides: IndexArray  # The number of corners of each polygon.
    is_inner: NDArray[np.bool_]  # For each corner, whether the edge that follows it has another piece behind it.

    @property
    def starts(self) -> IndexArray:
        """The index of the first corner of each polygon."""
        return np.cumsum(self.sides) - self.sides

    @property
    def ends(self) -> Floats:
        """The end of the edge that follows each corner."""
        following, starts = np.arange(1, len(self.corners) + 1), self.starts
        following[starts + self.sides - 1] = starts
        return self.corners[following]


def as_complex(points: Floats) -> NDArray[np.complex128]:
    return np.ascontiguousarray(points).view(np.complex128)[:, 0]


def rings_of(polygon: Any) -> list[Floats]:
    """Return the corners of a Shapely polygon's outline, and then those of each of its holes."""
    return [np.asarray(shapely.get_coordinates(ring)[:-1]) for ring in shapely.get_rings(polygon)]


def triangulate(area: Any, corners: Floats) -> IndexArray:
    """Return the counter-clockwise triangles of a Shapely geometry, as indices into `corners`, which has its points."""
    points = shapely.get_coordinates(shapely.constrained_delaunay_triangles(area))
    known = as_complex(corners)
    order = known.argsort(kind="stable")
    triangles = order[known[order].searchsorted(as_complex(points))].reshape(-1, 4)[:, :3]
    areas = cross(points[1::4] - points[::4], points[2::4] - points[::4])
    is_clockwise = np.where(areas == 0, areas.sum(), areas) < 0  # A flat triangle is wound as the others are.
    return np.where(is_clockwise[:, None], triangles[:, ::-1], triangles)


def decompose(area: Any, corners: Floats, inner_edges: Container[Edge] = ()) -> Pieces:
    """Split a Shapely geometry, whose points are `corners`, into convex pieces.

    `inner_edges` holds those edges of its outline that other pieces lie behind.
    """
    triangles = triangulate(area, corners)
    starts, ends = triangles.ravel(), triangles[:, (1, 2, 0)].ravel()
    keys, reversed_keys = starts * len(corners) + ends, ends * len(corners) + starts
    order = keys.argsort()
    twins = order[keys[order].searchsorted(reversed_keys) % max(len(keys), 1)]
    is_inner = keys[twins] == reversed_keys
    diagonals = np.flatnonzero(is_inner & (starts < ends))
    rings = _merge_triangles(corners, starts, ends, diagonals, twins[diagonals])
    if inner_edges:
        points, outer = as_complex(corners), np.flatnonzero(~is_inner)
        edges = zip(points[starts[outer]].tolist(), points[ends[outer]].tolist(), strict=True)
        is_inner[outer] = [edge in inner_edges for edge in edges]
    listed = np.array([edge for ring in rings for edge in ring], np.intp)
    return Pieces(corners[starts[listed]], np.array([len(ring) for ring in rings], np.intp), is_inner[listed])


def _merge_triangles(
    corners: Floats, starts: IndexArray, ends: IndexArray, diagonals: IndexArray, twins: IndexArray
) -> list[list[int]]:
    """Merge triangles, by removing each diagonal whose removal leaves a convex piece. The longest is tried first.

    Edge `3 * t + k` is side k of triangle t, and runs between two indices of `corners`. Each of the `diagonals` runs
    opposite to one of the `twins`. Return the edges of each piece, from its lowest corner on.
    """
    edges, vectors = np.arange(len(starts)).reshape(-1, 3), corners[ends] - corners[starts]
    directions = np.arctan2(vectors[:, 1], vectors[:, 0])
    following, preceding = edges[:, (1, 2, 0)].ravel(), edges[:, (2, 0, 1)].ravel()
    turns = (directions[following] - directions) % math.tau
    # Merging only makes corners flatter. So a diagonal stays if a corner is too flat already, or would be at once.
    spare = np.minimum(turns[diagonals] + turns[preceding[twins]], turns[twins] + turns[preceding[diagonals]]) - math.pi
    is_sharp = turns.reshape(-1, 3).min(axis=1, initial=math.pi) > MIN_EXTERIOR_ANGLE
    may_go = (spare > MIN_EXTERIOR_ANGLE / 2) & is_sharp[diagonals // 3] & is_sharp[twins // 3]
    diagonals, twins = diagonals[may_go], twins[may_go]
    after, before, headings = following.tolist(), preceding.tolist(), directions.tolist()
    owners, sides = list(range(len(edges))), [3] * len(edges)
    lengths = np.array(list(map(math.hypot, *vectors[diagonals].T.tolist())))
    order = np.lexsort((ends[diagonals], starts[diagonals], -lengths))
    for edge, twin in zip(diagonals[order].tolist(), twins[order].tolist(), strict=True):
        a, b, c, d = before[edge], after[twin], before[twin], after[edge]
        if not (
            MIN_EXTERIOR_ANGLE < (headings[b] - headings[a]) % math.tau < math.pi
            and MIN_EXTERIOR_ANGLE < (headings[d] - headings[c]) % math.tau < math.pi
        ):
            continue
        one, other = edge // 3, twin // 3
        while owners[one] != one:
            one = owners[one]
        while owners[other] != other:
            other = owners[other]
        if one != other and sides[one] + sides[other] - 2 <= MAX_SIDES:
            owners[other], sides[one] = one, sides[one] + sides[other] - 2
            after[a], before[b], after[c], before[d], after[edge], after[twin] = b, a, d, c, -1, -1
    rings = []
    for edge in (starts * len(corners) + ends).argsort(kind="stable").tolist():
        if after[edge] >= 0:
            rings.append(ring := list[int]())
            while after[edge] >= 0:
                ring.append(edge)
                after[edge], edge = -1, after[edge]
    return rings
