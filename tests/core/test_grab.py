"""Tests of the mouse constraint, which must feel the same for a pebble and a boulder."""

import numpy as np
import pytest

from sandbox import Box, Circle, Segment
from tests.setups import add_floor, earth, run, speeds

MASSES = [0.001, 0.1, 100, 1e5]


def drag(world, grab, start, velocity, steps):
    for step in range(1, steps + 1):
        grab.move_to(np.add(start, np.multiply(velocity, step * world.dt)))
        world.step()


@pytest.mark.parametrize("mass", MASSES)
def test_held_body_reaches_a_far_cursor_quickly_and_does_not_overshoot(mass):
    world = earth()
    ball = world.add_body(Circle(0.3), mass=mass)
    world.grab((0, 0)).move_to((8, 0))
    path = [run(world, 1).bodies.positions[0, 0] for _ in range(24)]
    assert max(path) < 8.05
    assert (ball.position - (8, 0)).length < 0.02


@pytest.mark.parametrize("mass", MASSES)
@pytest.mark.parametrize("point", [(0, 0), (0.2, 0.2)])
def test_thrown_body_leaves_at_the_speed_of_the_hand(mass, point):
    world = earth()
    box = world.add_body(Box(0.5, 0.5), mass=mass)
    grab = world.grab(point)
    run(world, 90)
    drag(world, grab, point, (6, 0), 30)
    grab.release()
    assert (box.velocity - (6, 0)).length < 0.9


@pytest.mark.parametrize("wall", [Segment((0, -50), (0, 50)), Box(0.05, 100)])
@pytest.mark.parametrize("start", [-0.3, -1, -5, -20])
def test_held_box_stops_at_a_thin_wall(wall, start):
    world = earth()
    world.add_body(wall, kind="static")
    box = world.add_body(Box(0.5, 0.5), position=(start, 0))
    world.grab((start + 0.1, 0.05)).move_to((8, 0))
    for _ in range(120):
        assert run(world, 1).bodies[1].position.x < -0.1
    assert -0.4 < box.position.x < -0.24
    assert box.velocity.length < 0.5


def test_boulder_pressed_into_the_floor_stays_on_it():
    world = earth()
    add_floor(world)
    boulder = world.add_body(Circle(1), position=(0, 1), mass=1000)
    world.grab((0, 1)).move_to((0, -10))
    run(world, 60)
    assert boulder.position.y == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("load", [0.1, 5, 200])
def test_grabbed_rope_lifts_its_load(load):
    world = earth()
    add_floor(world)
    crate = world.add_body(Box(0.5, 0.5), position=(0, 0.25), mass=load)
    rope = world.add_rope([(0, 2.5), (0, 0.5)], start="free", end=crate)
    drag(world, world.grab((0, 2.5)), (0, 2.5), (0, 2), 60)
    run(world, 60)
    assert rope[0].position == pytest.approx((0, 4.5), abs=0.05)
    assert crate.position.y == pytest.approx(2.25, abs=0.05)
    assert speeds(world.bodies).max() < 0.2


def test_rope_pulled_past_its_reach_stays_whole_and_rings_down():
    """Guard against a mouse constraint whose strength follows the rope's own vibration, and so amplifies it."""
    world = earth()
    rope = world.add_rope([(0, 0), (0, -3)], end="free")
    world.grab((0, -3)).move_to((20, 0))
    run(world, 600)
    assert rope[-1].position.x == pytest.approx(3, abs=0.01)
    assert speeds(rope).max() < 0.1


@pytest.mark.parametrize(("pins", "target"), [([], (6, 2)), ([0, 29], (2, -1)), ([0, 29], (30, -20))])
def test_cloth_follows_the_hand_without_being_torn_apart(pins, target):
    world = earth()
    cloth = world.add_cloth((0, 0), (2.9, 2.9), (30, 30), pins=pins, folds=True, drag=1)
    grab = world.grab((1.52, -2.03))
    grab.move_to(target)
    run(world, 180)
    a, b = cloth.positions[cloth.pairs.T]
    assert np.hypot(*(b - a).T).max() < 0.15
    assert target[0] > 10 or (grab.body.position - target).length < 0.05
