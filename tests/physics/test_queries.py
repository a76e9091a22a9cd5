"""Tests of ray casts, shape casts and overlap queries. `tests/oracle/` also checks them on random worlds."""

import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Chain, Circle, Polygon, Segment
from tests.core.test_surfaces import U
from tests.setups import pit, run, space

TOPS = [
    Circle(1),
    Box(2, 2),
    Capsule((-3, 0.5), (3, 0.5), 0.5),
    Segment((-1, 1), (1, 1)),
    Chain([(-1, 1), (0, 1), (1, 1)]),
]


@pytest.mark.parametrize("shape", TOPS)
@pytest.mark.parametrize("origin", [0, 1e6])
def test_ray_and_shapes_stop_on_the_surface(shape, origin):
    world = space()
    body = world.add_body(shape, position=(origin, 0), kind="static")
    hit = world.raycast((origin, 5), (origin, -5))
    assert hit.body == body
    assert (*hit.point, *hit.normal, hit.fraction) == pytest.approx((origin, 1, 0, 1, 0.4), abs=1e-6)
    assert world.raycast((origin, 5), (origin, 1.01)) is world.raycast((origin, 5), (origin, 5)) is None
    for probe, angle in (
        (Circle(0.5), 0),
        (Box(1, 3), math.pi / 2),
        (Polygon([(-1, 1), (0, -0.5), (1, 1), (0, 0)]), 0),
    ):
        hit = world.shapecast(probe, (origin, 5), (origin, -5), angle=angle)
        assert (hit.point.y, *hit.normal, hit.fraction) == pytest.approx((1, 0, 1, 0.35), abs=1e-4)


def test_ray_leaves_the_shape_it_starts_in_and_sees_into_a_notch():
    world = space()
    cup, wall = world.add_body(Polygon(U)), world.add_body(Box(1, 9), position=(6, 0))
    for start in ((0.5, 0.5), (0.2, 2), (1.5, 0.5), (1, 0.999)):
        assert world.raycast(start, (9, start[1])).body == wall
    assert world.raycast((1.5, 9), (1.5, -9)).point == pytest.approx((1.5, 1))
    assert world.raycast((1, 2), (9, 2))[:2] == (cup, (2, 2))
    assert world.raycast((2, 2), (9, 2)).fraction == 0


def test_shape_that_rests_on_the_floor_casts_along_it_but_not_into_it():
    world = space()
    floor, wall = world.add_body(Box(20, 1), position=(0, -0.5)), world.add_body(Box(1, 9), position=(6, 0))
    assert world.shapecast(Box(1, 1), (0, 0.4999), (10, 0.4999))[::3] == (wall, pytest.approx(0.5))
    assert world.shapecast(Box(1, 1), (0, 0.4999), (0, -5))[::3] == (floor, 0)


def test_filters():
    world = space()
    zone = world.add_body(Circle(0.4), position=(1, 0), sensor=True)
    glass, hero, wall = world.add_bodies(Circle(0.4), [(2, 0), (3, 0), (4, 0)], layer=["glass", "default", "walls"])
    cases = [({}, glass), ({"sensors": True}, zone), ({"ignore": glass}, hero), ({"ignore": [glass, hero]}, wall)]
    for options, first in [*cases, ({"layers": {"walls", "unused"}}, wall), ({"ignore": world.bodies[:3]}, wall)]:
        assert world.raycast((0, 0), (9, 0), **options).body == first
        assert world.shapecast(Circle(0.1), (0, 0), (9, 0), **options).body == first
        assert world.overlapping(Box(20, 1), **{"sensors": False, **options})[0] == first
    assert list(world.at((1, 0))) == [zone]
    assert list(world.at((2.5, 0), reach=0.11)) == [glass, hero]


def test_queries_see_every_edit_at_once():
    world = run(space(), 1)
    ball = world.add_body(Circle(1), kind="static")
    assert list(world.at((0, 0))) == [ball]
    run(world, 3)
    snapshot, ball.position = world.snapshot(), (9, 0)
    assert [len(world.at(point)) for point in ((0, 0), (9, 0))] == [0, 1]
    ball.remove()
    assert world.raycast((9, 9), (9, -9)) is None
    world.restore(snapshot)
    assert list(world.overlapping(Box(1, 1), (1.4, 0))) == [ball]


def test_batch_of_rays_matches_the_test_of_every_ball():
    world, rng = run(pit(40, 30), 60), np.random.default_rng(0)
    balls, ends = world.bodies[1:], rng.uniform(-3, 12, (300, 2))
    start = np.array([4.3, 9.0])
    hits = world.raycasts(start, ends, ignore=world.bodies[0])
    travel, offsets = ends - start, balls.positions - start
    squared = (travel**2).sum(axis=1)[:, None]
    middle = travel @ offsets.T / squared
    spare = (0.1**2 - (offsets**2).sum(axis=1)) / squared + middle**2
    fractions = np.where((spare >= 0) & (middle > 0), middle - np.sqrt(np.abs(spare)), 9)
    assert hits.fractions == pytest.approx(np.minimum(fractions.min(axis=1), 1), abs=1e-6)
    assert hits.bodies == balls[fractions.argmin(axis=1)[hits.hit]]
    assert hits.points == pytest.approx(start + travel * hits.fractions[:, None])
    assert 50 < hits.hit.sum() < 290
    assert len(world.raycasts(np.zeros((0, 2)), (1, 1)).hit) == 0


def test_queries_do_not_change_the_future():
    asked, left_alone = pit(10, 10), pit(10, 10)
    for _ in range(400):
        run(asked, 1).shapecast(Box(0.2, 0.2), (1, 9), (1, 0))
    assert asked.state_hash() == run(left_alone, 400).state_hash()
