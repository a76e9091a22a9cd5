"""Tests of the contact manifolds of every pair of shapes, against Shapely.

A shape is a convex hull of one or more points, grown by a radius. The signed distance between two hulls is the signed
distance from their offset to their Minkowski difference, which Shapely finds without any separating axis or clipping.
"""

import itertools
from typing import NamedTuple

import numpy as np
import pytest
import shapely

from sandbox import World
from sandbox.core.dim2.collision.manifold import collide_shapes
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Rows, Struct, Vec, configure, kernel
from tests.jit.compiling import TEST_GROUP, compile_now, fill

configure(__name__, TEST_GROUP)

KINDS = ("circle", "capsule", "segment", "box", "polygon")
PAIRS = list(itertools.product(KINDS, repeat=2))
PAIRS_WITH_FACES = list(itertools.product(KINDS[1:], repeat=2))
POSES = 150
SLOP = 0.0005
"""The distance, in metres, by which a manifold may prefer one face to a better face or corner."""


class Query(Struct):
    proxies: Rows[Proxy]
    offset: Vec
    reach: float
    point_count: int
    normal: Vec
    point: Vec
    separation: float
    span: float
    second_separation: float


@kernel
def run_query(state: State2D, query: Query) -> None:
    found = collide_shapes(state, query.proxies[0], query.proxies[1], query.offset, query.reach)
    query.point_count, query.normal, query.point = found.point_count, found.normal, found.point
    query.separation, query.span, query.second_separation = found.separation, found.span, found.second_separation


class Hull(NamedTuple):
    """A convex shape centred on its centroid, with its points in counter-clockwise order."""

    points: np.ndarray
    radius: float
    is_box: bool

    @property
    def normals(self):
        edges = np.roll(self.points, -1, axis=0) - self.points
        return -perpendicular(edges) / np.linalg.norm(edges, axis=1, keepdims=True)

    def turned(self, angle):
        return self._replace(points=self.points * np.cos(angle) + perpendicular(self.points) * np.sin(angle))


def perpendicular(vectors):
    return vectors[..., ::-1] * (-1, 1)


def random_hull(rng, kind):
    x, y = rng.uniform(0.3, 1, 2)
    if kind == "polygon":
        sides = rng.integers(3, 9)
        angles = (np.arange(sides) + rng.uniform(0, 0.6, sides)) * 2 * np.pi / sides
        points = np.column_stack([x * np.cos(angles), y * np.sin(angles)])
        points -= shapely.Polygon(points).centroid.coords[0]
    else:
        corners = {"circle": [(0, 0)], "box": [(-x, -y), (x, -y), (x, y), (-x, y)]}
        points = np.array(corners.get(kind, [(-x, 0), (x, 0)]), float)
    radius = rng.integers(8, 32) / 64 if kind in ("circle", "capsule") else 0.0  # A float32 holds this exactly.
    return Hull(points, radius, kind == "box").turned(rng.uniform(0, 2 * np.pi))


def signed_distance(points, point):
    """Return the distance from a point to the convex hull of some points, which is negative inside the hull."""
    hull, point = shapely.multipoints(points).convex_hull, shapely.Point(point)
    return hull.distance(point) or (-hull.exterior.distance(point) if hull.area else 0.0)


def difference(a, b):
    return (a.points[:, None] - b.points).reshape(-1, 2)


def true_separation(a, b, offset):
    return signed_distance(difference(a, b), offset) - a.radius - b.radius


def gap_along(a, b, offset, normal):
    """Return the separation of the shapes along an axis. Only the true normal gives the true separation."""
    return ((b.points + offset) @ normal).min() - (a.points @ normal).max() - a.radius - b.radius


def random_poses(kinds, low, high):
    """Yield two shapes and an offset at which their separation is roughly between `low` and `high`."""
    rng = np.random.default_rng([KINDS.index(kind) for kind in kinds])
    for _ in range(POSES):
        a, b = (random_hull(rng, kind) for kind in kinds)
        grown = shapely.multipoints(difference(a, b)).convex_hull.buffer(a.radius + b.radius + rng.uniform(low, high))
        if not grown.is_empty:
            yield a, b, np.array(grown.exterior.interpolate(rng.random(), normalized=True).coords[0])


@pytest.fixture(scope="module")
def collide():
    state, query = World()._state, Query()
    compile_now(run_query)

    def call(a, b, offset, reach=1.0):
        sides = [len(hull.points) if len(hull.points) > 1 else 0 for hull in (a, b)]
        vertices = fill(state.broad_phase.rotated_vertices, sum(sides))
        for hull, first, count in zip((a, b), (0, sides[0]), sides, strict=True):
            if count:
                vertices["point"][first : first + count] = hull.points
                vertices["normal"][first : first + count] = hull.normals
        radii, boxes = (a.radius, b.radius), (a.is_box, b.is_box)
        fill(query.proxies, 2, first_vertex=(0, sides[0]), sides=sides, radius=radii, is_box=boxes)
        query.offset, query.reach = offset, reach
        run_query(state, query)
        return query

    return call


def points_of(found):
    """Return each point of a manifold, on the first shape, with its separation."""
    first = np.array(found.point)
    second = first + perpendicular(np.array(found.normal)) * found.span
    return [(first, found.separation), (second, found.second_separation)][: found.point_count]


@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_shapes_that_are_apart_get_their_distance_and_closest_points(collide, kinds):
    for a, b, offset in random_poses(kinds, 0.002, 0.2):
        found, expected = collide(a, b, offset), true_separation(a, b, offset)
        normal = np.array(found.normal)
        assert found.point_count > 0
        assert np.linalg.norm(normal) == pytest.approx(1)
        assert found.separation == pytest.approx(expected, abs=SLOP)
        assert signed_distance(a.points, found.point) == pytest.approx(a.radius, abs=1e-9)
        on_b = found.point + normal * found.separation - offset
        assert signed_distance(b.points, on_b) == pytest.approx(b.radius, abs=SLOP)


@pytest.mark.parametrize("kinds", PAIRS, ids="-".join)
def test_shapes_that_overlap_get_the_shortest_way_out(collide, kinds):
    for a, b, offset in random_poses(kinds, -0.03, -0.002):
        found, expected = collide(a, b, offset), true_separation(a, b, offset)
        assert found.point_count > 0
        assert gap_along(a, b, offset, np.array(found.normal)) == pytest.approx(expected, abs=SLOP)
        assert found.separation == pytest.approx(expected, abs=SLOP)


@pytest.mark.parametrize("kinds", PAIRS_WITH_FACES, ids="-".join)
def test_a_face_on_a_face_gets_both_ends_of_the_part_that_they_have_in_common(collide, kinds):
    rng = np.random.default_rng(1)
    for _ in range(POSES):
        a, b = (random_hull(rng, kind) for kind in kinds)
        up, down = a.normals[0], b.normals[0]
        tilt = rng.choice([0, 1e-3, -1e-3])
        b = b.turned(np.arctan2(*-up[::-1]) - np.arctan2(*down[::-1]) + tilt)
        across = perpendicular(up)
        # The middle of b's face lies over a's face. Two segments have no thickness, so they must stay apart.
        gap = rng.uniform(0.005 if kinds == ("segment", "segment") else -0.002, 0.02)
        above = a.points[0] + (a.points[1] - a.points[0]) * rng.uniform(0.2, 0.8) + up * (a.radius + b.radius + gap)
        offset = above - b.points[:2].mean(axis=0)
        face_a, face_b = a.points[:2], b.points[1::-1] + offset
        ends = np.clip(face_b @ across, *face_a @ across)
        gaps = np.interp(ends, face_b @ across, face_b @ up) - face_a[0] @ up - a.radius - b.radius

        found = collide(a, b, offset)
        assert found.point_count == 2
        assert found.normal == pytest.approx(up, abs=1.01 * abs(tilt) + 1e-9)
        assert found.separation <= found.second_separation + 1e-9
        points, separations = zip(*sorted(points_of(found), key=lambda point: point[0] @ across), strict=True)
        expected = np.outer(ends, across) + up * (face_a[0] @ up + a.radius)
        # Either face may give the normal, which shifts a point by the tilt times a shape's size of up to 3 m.
        assert np.array(points) == pytest.approx(expected, abs=3 * abs(tilt) + 1e-9)
        assert separations == pytest.approx(gaps, abs=0.01 * abs(tilt) + 1e-9)


@pytest.mark.parametrize("kinds", PAIRS_WITH_FACES, ids="-".join)
def test_only_shapes_that_are_out_of_reach_get_no_points(collide, kinds):
    reach, skipped = 0.1, 0
    for a, b, offset in random_poses(kinds, 0.002, 0.5):
        found = collide(a, b, offset, reach)
        if not found.point_count:
            skipped += 1
            assert reach < found.separation <= true_separation(a, b, offset) + 1e-9
            assert found.separation == pytest.approx(gap_along(a, b, offset, np.array(found.normal)))
    assert skipped > POSES / 10
