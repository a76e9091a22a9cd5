"""A restitution above 1 throws a body back faster than it came, but never beyond a top speed."""

import math

import numpy as np
import pytest

from sandbox import Box, Chain, Circle, Cuboid, Sphere, Vec2, World3D
from tests.setups import add_container, add_floor, earth, run, space, speeds

TOP_SPEED = 50.0


@pytest.mark.parametrize("on_shape", [False, True])
@pytest.mark.parametrize(("speed", "rebound"), [(4, 10), (30, TOP_SPEED), (80, 80)])
def test_a_bumper_multiplies_the_speed_up_to_the_top_speed_and_never_slows_a_body(on_shape, speed, rebound):
    world, bumper = space(), {"restitution": 2.5}
    world.add_body(Circle(1, **(bumper if on_shape else {})), kind="static", **({} if on_shape else bumper))
    ball = world.add_body(Circle(0.2), position=(-2, 0), velocity=(speed, 0))
    run(world, 20)
    assert ball.velocity == pytest.approx((-rebound, 0), abs=1e-3)


def test_a_bumper_throws_back_a_jointed_body():
    world = space()
    world.add_body(Box(1, 1), position=(2, 0), kind="static", restitution=2)
    ball = world.add_body(Circle(0.2), velocity=(3, 0))
    world.add_slider(None, ball, (1, 0))
    run(world, 40)
    assert ball.velocity.x == pytest.approx(-6, abs=1e-2)


def test_a_bumper_works_in_3d():
    world = World3D(gravity=(0, 0, 0))
    world.add_body(Cuboid(1, 1, 1), position=(0, 0, 2), kind="static", restitution=2)
    ball = world.add_body(Sphere(0.2), velocity=(0, 0, 3))
    run(world, 40)
    assert ball.velocity == pytest.approx((0, 0, -6), abs=1e-3)


@pytest.mark.parametrize("shape", [Circle(0.2), Box(0.4, 0.4)])
@pytest.mark.parametrize("gap", [0, 0.001, 0.05, 2])
@pytest.mark.parametrize("is_jointed", [False, True])
def test_a_body_trapped_between_two_bumpers_stays_there_below_the_top_speed(shape, gap, is_jointed):
    world = space()
    world.add_bodies(Box(1, 4), [(-0.7 - gap, 0), (0.7 + gap, 0)], kind="static", restitution=10)
    ball = world.add_body(shape, velocity=(1, 0))
    if is_jointed:
        world.add_slider(None, ball, (1, 0))
    max_depth = 0.101 if is_jointed else 0.02  # After a jointed bounce, only the tunnelling check sees the far wall.
    for _ in range(90):
        world.step()
        assert ball.velocity.length < TOP_SPEED * 1.001
        assert abs(ball.position.x) < gap + max_depth


def test_glancing_hits_in_a_ring_of_bumpers_add_no_speed_beyond_the_top_speed():
    world = space()
    world.add_body(
        Chain([Vec2(3, 0).rotated(k * math.tau / 24) for k in range(24)], loop=True), kind="static", restitution=3
    )
    ball = world.add_body(Circle(0.2), position=(2.5, 0), velocity=(0, 5), friction=0)
    run(world, 600)
    assert ball.velocity.length == pytest.approx(TOP_SPEED, rel=1e-3)
    assert ball.position.length < 3


def test_a_box_full_of_bumpers_stays_bounded():
    world = earth()
    add_container(world, 6, 6, lid=True, restitution=2)
    balls = world.add_bodies(Circle(0.2), [(1 + k % 5 + 0.01 * k, 1 + k // 5) for k in range(20)], restitution=2)
    run(world, 300)
    assert speeds(balls).max() < 3 * TOP_SPEED
    assert (np.abs(balls.positions - 3) < 3).all()


@pytest.mark.parametrize("threshold", [None, 0])
def test_bodies_at_rest_on_a_bumper_stay_at_rest(threshold):
    world = earth(bounce_threshold=threshold, sleep=False)
    add_floor(world, restitution=5)
    world.add_body(Circle(0.5), position=(3, 0.5))
    world.add_bodies(Box(1, 1), [(0, 0.5), (0, 1.5)])
    start = world.bodies.positions
    run(world, 120)
    assert world.bodies.positions == pytest.approx(start, abs=2e-3)


def test_a_bumper_returns_the_points_of_a_swarm_no_faster_than_they_came():
    world = space()
    add_floor(world, restitution=3)
    swarm = world.add_swarm([(0, 1)], velocities=(0, -4))
    run(world, 30)
    assert swarm.velocities[0] == pytest.approx((0, 4), abs=1e-3)
