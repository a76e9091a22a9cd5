"""Tests of stacks and piles, which should stay where they are put."""

import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Circle, Polygon, Segment
from tests.setups import G, add_container, add_floor, earth, overlaps, pit, pyramid, run, space, speeds, tumbler

SHAPES = {
    "circle": (Circle(0.5), 0.5),
    "box": (Box(1, 0.6), 0.3),
    "capsule": (Capsule((-0.5, 0), (0.5, 0), 0.2), 0.2),
    "triangle": (Polygon([(-0.5, -0.25), (0, 0.5), (0.5, -0.25)]), 0.25),
    "segment": (Segment((-0.5, 0), (0.5, 0)), 0.0),
}
FLOORS = {
    "box": Box(10, 1, center=(0, -0.5)),
    "capsule": Capsule((-5, -0.3), (5, -0.3), 0.3),
    "polygon": Polygon([(-5, 0), (5, 0), (0, -3)]),
    "segment": Segment((-5, 0), (5, 0)),
}


@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_lands_on_every_floor(name, floor):
    shape, height = SHAPES[name]
    world = earth()
    world.add_body(FLOORS[floor], kind="static")
    body = world.add_body(shape, position=(0.3, 2), angle=0.1, mass=1)
    run(world, 240)
    assert body.position.y == pytest.approx(height, abs=2e-3)
    assert name == "circle" or body.velocity.length < 1e-3


def test_pit_comes_to_rest_with_little_overlap():
    world = run(pit(40, 50), 600)
    balls = world.bodies[1:]
    depths = overlaps(balls.positions)
    assert depths.max() <= 0.10
    assert depths.mean() <= 0.015
    assert balls.positions.min() > 0
    assert speeds(balls).max() < 0.01


@pytest.mark.parametrize("base", [8, 20, 40])
def test_pyramid_settles_without_humming_or_walking(base):
    """Guard against a regular graph colouring, which keeps a pyramid vibrating until its top creeps a metre aside."""
    world = pyramid(base)
    top = world.bodies[-1]
    start = top.position
    run(world, 600)
    assert 0 < start.y - top.position.y <= 0.1 * (base / 100) ** 2
    assert abs(top.position.x - start.x) < 0.01
    assert speeds(world.bodies).max() < 0.005


@pytest.mark.parametrize("offset", [0, 0.01])
def test_column_of_thirty_boxes_stands(offset):
    world = earth()
    add_floor(world)
    boxes = world.add_bodies(Box(1, 1), [(offset * (-1) ** k, k + 0.5) for k in range(30)])
    for _ in range(30):
        assert abs(run(world, 60).bodies.positions[-1, 0]) < 0.1
    assert boxes[-1].position.y > 29.4


@pytest.mark.parametrize(("ratio", "sink"), [(100, 0.010), (1000, 0.010)])
def test_heavy_box_rests_on_a_light_one(ratio, sink):
    world = earth()
    add_floor(world)
    world.add_body(Box(1, 1), position=(0, 0.5))
    heavy = world.add_body(Box(1, 1), position=(0, 1.5), density=ratio)
    assert max(1.5 - run(world, 1).bodies[2].position.y for _ in range(600)) <= sink
    assert abs(heavy.position.x) < 0.01


def test_plank_carries_300_balls():
    """The plank has more contacts than the constraint graph has colours."""
    world = earth()
    world.add_bodies(Box(1, 1), [(-14, -0.5), (14, -0.5)], kind="static")
    plank = world.add_body(Box(32, 0.2), position=(0, 0.1), mass=5)
    balls = world.add_bodies(Circle(0.05), [(0.101 * (k - 149.5), 0.25) for k in range(300)], mass=0.05)
    run(world, 300)
    assert balls.positions[:, 1] == pytest.approx(0.25, abs=0.005)
    contacts = world.contacts
    on_supports = (contacts.a.kind == "static") | (contacts.b.kind == "static")
    assert contacts.impulses[on_supports].sum() / world.dt == pytest.approx((plank.mass + 15) * G, rel=0.01)


@pytest.mark.parametrize("friction", [0.2, 0.5, 1.0])
@pytest.mark.parametrize("degrees", [-1, 1])
def test_box_grips_below_the_friction_angle_and_slides_above(friction, degrees):
    slope = math.atan(friction) + math.radians(degrees)
    world = earth()
    ramp = world.add_body(Box(100, 2, center=(0, -1)), kind="static", angle=slope, friction=friction)
    box = world.add_body(Box(1, 0.5), position=ramp.to_world((0, 0.25)), angle=slope, friction=friction)
    run(world, 300)
    slid = -ramp.to_local(box.position).x
    exact = G * (math.sin(slope) - friction * math.cos(slope)) * 5**2 / 2
    assert slid == (pytest.approx(exact, rel=0.01) if degrees > 0 else pytest.approx(0, abs=1e-3))


@pytest.mark.parametrize("name", ["circle", "box", "capsule", "triangle"])
def test_bodies_made_at_the_same_point_part_calmly(name):
    world = space()
    bodies = world.add_bodies(SHAPES[name][0], [(1, 2), (1, 2)])
    assert max(speeds(run(world, 1).bodies).max() for _ in range(120)) < 3
    assert np.hypot(*np.diff(bodies.positions, axis=0)[0]) > 0.35


def test_slow_body_far_from_the_origin_moves_and_rests_as_at_home():
    world = earth()
    world.add_body(Box(10, 1), position=(1e6, 1e6 - 0.5), kind="static", friction=0)
    box = world.add_body(Box(1, 1), position=(1e6, 1e6 + 0.5), velocity=(0.001, 0))
    run(world, 60)
    assert box.position - (1e6, 1e6) == pytest.approx((0.001, 0.5), abs=1e-4)


@pytest.mark.parametrize("size", [0.01, 0.1, 10])
def test_piles_settle_at_other_sizes(size):
    world = earth()
    add_container(world, 8 * size, 40 * size)
    for k in range(36):
        shape = Box(size, size) if k % 2 else Circle(size / 2)
        world.add_body(shape, position=(size * (0.8 + 1.2 * (k % 6) + 0.01 * k), size * (0.7 + 1.2 * (k // 6))))
    run(world, 1500)
    assert world.bodies[1:].positions.min() > 0.45 * size
    assert speeds(world.bodies).max() < 0.2 * math.sqrt(size)


def test_nothing_escapes_a_turning_drum():
    world = run(tumbler(30, 20), 600)
    drum = world.bodies[0]
    assert max(max(map(abs, drum.to_local(box.position))) for box in world.bodies[1:]) < 9.5


def test_reused_manifolds_stay_within_a_tenth_of_a_millimetre_of_the_truth():
    world = earth(sleep=False)
    add_floor(world)
    lower, upper = world.add_bodies(Box(1, 1), [(0, 0.5), (0.2, 1.5)], friction=0)
    upper.velocity = (0.005, 0)
    for _ in range(120):
        gap, start = upper.position.y - lower.position.y - 1, upper.position.x - lower.position.x
        contacts = run(world, 1)._state.last_contacts.array
        (contact,) = contacts[(contacts["a"] == lower._index) & (contacts["b"] == upper._index)]
        assert (contact["separation"] + contact["second_separation"]) / 2 == pytest.approx(gap, abs=1e-4)
        assert abs(contact["span"]) == pytest.approx(1 - start, abs=1e-3)
