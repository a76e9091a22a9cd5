"""Tests of the restitution threshold.

Bodies that no force presses together bounce at any speed. Bodies that gravity presses together come to rest.
"""

import pytest

from sandbox import Box, Circle, Sphere, World, World3D
from tests.setups import add_floor, earth, run, space


def hits_in(world, steps):
    return [hit for _ in range(steps) for hit in run(world, 1).events.hits]


@pytest.mark.parametrize("speed", [0.02, 0.1, 0.45])
@pytest.mark.parametrize("restitution", [0, 0.9])
@pytest.mark.parametrize(
    ("make", "shape"), [(World, Circle(0.03)), (World, Box(0.06, 0.06)), (World3D, Sphere(0.03))], ids=str
)
def test_slow_pucks_part_by_their_restitution_and_report_the_hit(make, shape, restitution, speed):
    zeros = (0,) * (2 if make is World3D else 1)
    world = make(gravity=(0, *zeros))
    starts, velocities = [(0, *zeros), (0.06 + speed / 4, *zeros)], [(speed, *zeros), (0, *zeros)]
    cue, struck = world.add_bodies(shape, starts, velocities=velocities, restitution=restitution)
    (hit,) = hits_in(world, 30)
    assert hit.speed == pytest.approx(speed, rel=1e-3)
    assert struck.velocity.x - cue.velocity.x == pytest.approx(restitution * speed, abs=1e-3 * speed)


def test_gentle_shot_passes_through_a_row_of_touching_balls():
    world = space()
    balls = world.add_bodies(Circle(0.03), [(-0.1, 0), (0, 0), (0.06, 0), (0.12, 0)], restitution=1, friction=0)
    run(world, 5)
    balls[0].velocity = (0.1, 0)
    assert run(world, 40).bodies.velocities[:, 0] == pytest.approx([0, 0, 0, 0.1], abs=2e-3)


def test_glancing_puck_leaves_a_wall_at_the_angle_that_it_came():
    world = space()
    add_floor(world, friction=0)
    puck = world.add_body(Circle(0.1), position=(0, 0.15), velocity=(8, -0.2), restitution=1)
    run(world, 30)
    assert puck.velocity == pytest.approx((8, 0.2), abs=1e-4)


def test_ball_that_slides_slowly_along_a_floor_bounces_off_a_wall():
    world = earth()
    add_floor(world, friction=0)
    world.add_body(Box(1, 2), position=(1, 1), kind="static", friction=0)
    ball = world.add_body(Circle(0.4), position=(0, 0.4), velocity=(0.2, 0), restitution=0.8)
    run(world, 60)
    assert ball.velocity == pytest.approx((-0.16, 0), abs=1e-3)


def test_slow_pendulum_bounces_off_a_wall():
    world = space()
    world.add_body(Box(1, 1), position=(0.65, -2), kind="static", friction=0)
    bob = world.add_body(Circle(0.1), position=(0, -2), velocity=(0.1, 0), restitution=1)
    world.add_rod(None, bob, anchor_a=(0, 0))
    run(world, 60)
    assert bob.velocity.x == pytest.approx(-0.1, rel=0.01)


@pytest.mark.parametrize(("threshold", "slowest"), [(None, 0.5), (0.1, 0.1), (2, 2)])
def test_bouncing_ball_stops_at_the_threshold(threshold, slowest):
    world = earth(bounce_threshold=threshold)
    add_floor(world)
    ball = world.add_body(Circle(0.2), position=(0, 1.2), restitution=0.7)
    assert slowest <= min(hit.speed for hit in hits_in(world, 300)) < slowest / 0.6
    assert (world.bounce_threshold, ball.awake) == (threshold, False)


def test_ball_comes_to_rest_with_a_threshold_of_zero():
    world = earth(bounce_threshold=0)
    add_floor(world)
    ball = world.add_body(Circle(0.2), position=(0, 0.5), restitution=0.7)
    run(world, 300)
    assert (ball.position.y, ball.awake) == (pytest.approx(0.2, abs=1e-3), False)


def test_hard_hit_below_a_high_threshold_stops_dead():
    world = space(bounce_threshold=100)
    add_floor(world)
    ball = world.add_body(Circle(0.1), position=(0, 2), velocity=(0, -60), restitution=1)
    assert hits_in(world, 5) == []
    assert (ball.position.y, ball.velocity.y) == pytest.approx((0.1, 0), abs=2e-3)


def test_threshold_is_part_of_the_state_and_is_checked():
    world = World3D(bounce_threshold=0.2)
    snapshot = world.snapshot()
    world.bounce_threshold = None
    world.restore(snapshot)
    assert world.fork().bounce_threshold == 0.2
    with pytest.raises(ValueError, match="bounce_threshold"):
        world.bounce_threshold = -1
