"""Tests of bounces and bullets."""

import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Circle, Polygon, Segment, Vec2
from tests.setups import add_container, add_floor, earth, run, space

BULLETS = {
    "circle": Circle(0.05),
    "box": Box(0.1, 0.1),
    "capsule": Capsule((-0.1, 0), (0.1, 0), 0.03),
    "triangle": Polygon([(-0.05, -0.05), (0.1, 0), (-0.05, 0.05)]),
    "segment": Segment((-0.1, 0), (0.1, 0)),
}


def apexes(world, body, count):
    found, before = [], 0.0
    while len(found) < count and world.time < 100:
        world.step()
        if before > 0 >= body.velocity.y:
            found.append(body.position.y)
        before = body.velocity.y
    return found


@pytest.mark.parametrize("shape", [Circle(0.25), Box(0.5, 0.5), Capsule((-1, 0), (1, 0), 0.25)])
def test_elastic_body_comes_back_to_its_height_twenty_times(shape):
    world = earth()
    add_floor(world, friction=0)
    body = world.add_body(shape, position=(0, 5.25), restitution=1)
    assert np.subtract(apexes(world, body, 20), 0.25) == pytest.approx([5] * 20, rel=0.02)
    assert abs(body.spin) < 1e-3


@pytest.mark.parametrize("restitution", [0.3, 0.6, 0.9])
def test_bounce_height_is_restitution_squared(restitution):
    world = earth()
    add_floor(world)
    ball = world.add_body(Circle(0.25), position=(0, 5.25), restitution=restitution)
    assert apexes(world, ball, 1)[0] - 0.25 == pytest.approx(5 * restitution**2, rel=0.02)
    run(world, 1500)
    assert ball.velocity.length < 1e-4


@pytest.mark.parametrize("make", [earth, space])
def test_200_elastic_balls_never_gain_energy(make):
    world, rng = make(), np.random.default_rng(1)
    add_container(world, 10.5, 10.5, lid=True, friction=0)
    places = [(0.5 + 0.5 * x, 0.5 + y) for x in range(20) for y in range(10)]
    balls = world.add_bodies(Circle(0.15), places, velocities=rng.normal(0, 4, (200, 2)), restitution=1, friction=0)

    def energy():
        """Return the energy, corrected for velocities leading positions by half a substep of gravity."""
        return world.energy() + world.gravity.dot(balls.mass @ balls.velocities) * world.dt / world.substeps / 2

    start = energy()
    energies = [run(world, 1) and energy() for _ in range(1200)]
    assert max(energies) <= start * (1 + 1e-5)
    assert energies[-1] > 0.7 * start
    assert 0 < balls.positions.min() < balls.positions.max() < 10.5


@pytest.mark.parametrize("gap", [-1e-4, 0, 0.01, 0.2])
@pytest.mark.parametrize(("strikers", "resting"), [(1, 4), (2, 3), (1, 30)])
def test_cradle_hands_on_all_its_speed(gap, strikers, resting):
    world = space()
    places = [(k * (1 + gap) - (1.03 if k < strikers else 0), 0) for k in range(strikers + resting)]
    velocities = [(5, 0)] * strikers + [(0, 0)] * resting
    balls = world.add_bodies(Circle(0.5), places, velocities=velocities, restitution=1, friction=0)
    run(world, 120)
    assert balls.velocities[:, 0] == pytest.approx([0] * resting + [5] * strikers, abs=0.1)


@pytest.mark.parametrize("target", ["segment", "plank", "hinged"])
@pytest.mark.parametrize("name", BULLETS)
def test_no_bullet_passes(name, target):
    """A thousand bullets fly side by side, and each reaches its wall at a different time within a step."""
    world, shots = space(), 1000
    lanes = np.column_stack([np.zeros(shots), 100.0 * np.arange(shots)])
    if target == "segment":
        walls = world.add_bodies(Segment((0, -20), (0, 20)), lanes, kind="static")
    else:
        walls = world.add_bodies(Box(0.1, 4), lanes, mass=100)
    for wall in walls if target == "hinged" else ():
        world.add_hinge(None, wall, wall.position + (0, 2))
    starts = lanes - np.outer(5 + 200 * world.dt * (np.arange(shots) + 0.5) / shots, (1, 0))
    angles = np.linspace(0, math.pi, shots)
    bullets = world.add_bodies(BULLETS[name], starts, velocities=(200, 0), angles=angles, mass=0.01)
    run(world, 10)
    offsets = bullets.positions - walls.positions
    assert not np.any((offsets[:, 0] > 0) & (np.abs(offsets[:, 1]) < 2))


@pytest.mark.parametrize("direction", [0, 0.7, 2, 4])
@pytest.mark.parametrize("name", ["circle", "box"])
def test_fast_body_that_clears_a_corner_is_untouched(name, direction):
    along = Vec2(1, 0).rotated(direction)
    for phase in np.linspace(0, 200 / 60, 40):
        world = space()
        world.add_body(Box(1, 1, angle=math.pi / 4), angle=direction, kind="static")
        start = Vec2(-5 - phase, math.sqrt(0.5) + 0.05 + 0.02).rotated(direction)
        bullet = world.add_body(BULLETS[name], position=start, angle=direction, velocity=along * 200)
        run(world, 6)
        assert bullet.velocity == pytest.approx(along * 200, abs=1e-4)


@pytest.mark.parametrize("speed", [50, 500, 5000])
def test_ricochets_stay_inside_thin_walls(speed):
    """After a bounce, the ball leaves the sweep for which the broad phase found pairs."""
    world = space()
    corners = [(0, 0), (2, 0), (2, 2), (0, 2)]
    world.add_body(*(Segment(a, b) for a, b in zip(corners, corners[1:] + corners[:1], strict=True)), kind="static")
    ball = world.add_body(
        Circle(0.05), position=(1, 1), velocity=Vec2(speed, 0).rotated(0.4), restitution=1, friction=0
    )
    for _ in range(120):
        assert all(0 < part < 2 for part in run(world, 1).bodies[1].position)
    assert ball.velocity.length == pytest.approx(speed, rel=1e-3)


def test_struck_ball_hits_what_lies_beyond_it_in_the_same_step():
    world = space()
    balls = world.add_bodies(Circle(0.05), [(0, 0), (0.2, 0.0), (1.5, 0)], velocities=[(200, 0), (0, 0), (0, 0)])
    balls.restitution = 1
    world.step()
    assert balls.velocities[:, 0] == pytest.approx([0, 0, 200], abs=0.01)


def test_bullet_does_not_skip_a_hinged_plank_to_reach_the_wall_behind():
    world = space()
    plank = world.add_body(Box(0.05, 2), mass=100)
    world.add_hinge(None, plank, (0, 0))
    world.add_body(Box(1, 5), position=(1, 0), kind="static")
    bullet = world.add_body(Circle(0.05), position=(-1, 0), velocity=(200, 0), mass=0.01)
    run(world, 5)
    assert bullet.position.x < 0


def test_heavy_body_cannot_squeeze_a_ball_through_a_segment():
    world = earth()
    world.add_body(Segment((-5, 0), (5, 0)), kind="static")
    ball = world.add_body(Circle(0.05), position=(0, 0.05), mass=0.01)
    world.add_body(Box(2, 2), position=(0, 4), mass=1e4, fixed_rotation=True)
    for _ in range(180):
        assert run(world, 1).bodies[1].position.y > 0 or abs(ball.position.x) > 5


def test_collisions_keep_momentum():
    world, rng = space(), np.random.default_rng(2)
    for k, shape in enumerate([*BULLETS.values()] * 8):
        place = Vec2(1 + k / 20, 0).rotated(k)
        world.add_body(shape, position=place, velocity=place * -8, spin=rng.normal(), mass=1 + k, restitution=0.5)
    bodies = world.bodies
    before, velocities = bodies.mass @ bodies.velocities, bodies.velocities
    run(world, 60)
    assert np.abs(bodies.velocities - velocities).max() > 5
    assert bodies.mass @ bodies.velocities == pytest.approx(before, abs=0.01)


def test_ball_rebounds_from_a_hinged_plank_at_its_hinge():
    world = space()
    world.add_hinge(None, world.add_body(Box(2, 0.1), mass=1), (0, 0))
    ball = world.add_body(Circle(0.2), position=(0, 1), velocity=(0, -5), mass=1, restitution=1)
    run(world, 30)
    assert ball.velocity.y == pytest.approx(5, rel=0.05)


def test_pendulum_bounces_off_a_wall():
    world = earth()
    world.add_body(Box(1, 5), position=(0.7, -2), kind="static", friction=0)
    bob = world.add_body(Circle(0.2), position=(-2, 0), restitution=0.8)
    world.add_rod(None, bob, anchor_a=(0, 0))
    assert apexes(world, bob, 1)[0] + 2 == pytest.approx(2 * 0.8**2, rel=0.05)


@pytest.mark.parametrize("gap", [0, 0.002])
@pytest.mark.parametrize("strikers", [1, 2])
def test_cradle_on_rods_hands_on_its_speed(strikers, gap):
    world = earth()
    hooks = [Vec2(k * (1 + gap), 0) for k in range(5)]
    places = [hook + Vec2(0, -4).rotated(-0.8 * (k < strikers)) for k, hook in enumerate(hooks)]
    balls = world.add_bodies(Circle(0.5), places, restitution=1, friction=0)
    for hook, ball in zip(hooks, balls, strict=True):
        world.add_rod(None, ball, anchor_a=hook)
    fastest = np.max([run(world, 1).bodies.velocities[:, 0] for _ in range(120)], axis=0)
    assert fastest[-strikers:] == pytest.approx(math.sqrt(2 * 10 * 4 * (1 - math.cos(0.8))), rel=0.01)
    assert np.abs(balls.velocities[:-strikers]).max() < 0.05


def test_ball_on_a_string_can_be_knocked_up_along_it():
    world = earth()
    bob = world.add_body(Circle(0.2), position=(0, -3), restitution=1)
    world.add_rod(None, bob, anchor_a=(0, 0), limits=(0, 3))
    ball = world.add_body(Circle(0.2), position=(0, -3.45), velocity=(0, 6))
    run(world, 2)
    assert (bob.velocity.y, ball.velocity.y) == pytest.approx((5.7, -0.25), abs=0.1)


def test_hinge_feels_a_bounce():
    world = space()
    hinge = world.add_hinge(None, world.add_body(Box(2, 0.1), mass=1), (0, 0))
    world.add_body(Circle(0.2), position=(0, 0.3), velocity=(0, -5), mass=1, restitution=1)
    assert run(world, 1).events.hits[0].impulse == pytest.approx(10, rel=1e-3)
    assert hinge.force == pytest.approx(10 / world.dt, rel=1e-3)
