"""Tests of fields and explosions, which treat bodies, particles and swarms alike."""

import math

import numpy as np
import pytest

from sandbox import Attractor, Box, Capsule, Circle, Drag, Polygon, RemovedError, SimulationError, Vortex, Water, Wind
from tests.setups import G, add_floor, earth, run, space

THINGS = {
    "body": lambda world, at, v: world.add_bodies(Box(0.2, 0.1), [at], velocities=v, mass=2),
    "particle": lambda world, at, v: world.add_particles([at], velocities=v, mass=2),
    "swarm": lambda world, at, v: world.add_swarm([at], velocities=v, mass=2, substeps=8),
    "rk4 swarm": lambda world, at, v: world.add_swarm([at], velocities=v, mass=2, integrator="rk4"),
}


def spring_to_origin(positions, velocities):
    return -2 * positions


CASES = {  # Each case gives a field, a starting position and velocity, and the expected velocity a second later.
    "wind": (Wind((3, 1), drag=2), (0, 0), (0, 0), np.multiply((3, 1), 1 - math.exp(-2))),
    "linear drag": (Drag(0.5), (0, 0), (4, 0), (4 * math.exp(-0.5), 0)),
    "quadratic drag": (Drag(quadratic=0.25), (0, 0), (0, 4), (0, 2)),
    "orbit": (Attractor((1, 0), 8, softening=1e-3), (3, 0), (0, 2), (-2 * math.sin(1), 2 * math.cos(1))),
    "even repeller": (Attractor((0, 0), -3, falloff=0, softening=1e-3), (5, 0), (0, 0), (3, 0)),
    "vortex": (Vortex((0, 0), 0.5, radius=100), (100, 0), (0, 0), (0, 0.5)),
    "function": (spring_to_origin, (2, 0), (0, 0), (-2 * math.sin(1), 0)),
}


@pytest.mark.parametrize("thing", THINGS)
@pytest.mark.parametrize("case", CASES)
def test_field_follows_its_formula_inside_its_region_only(case, thing):
    field, at, velocity, expected = CASES[case]
    regions = {None: expected, Circle(9, center=at): expected, Box(50, 9, center=at, angle=1): expected}
    for region, result in (regions | {Box(90, 1, center=(at[0], 20), angle=0.1): velocity}).items():
        world = space()
        world.add_field(field, region=region)
        moved = THINGS[thing](world, at, velocity)
        run(world, 60)
        assert moved.velocities[0] == pytest.approx(result, abs=0.02)


def test_body_keeps_its_orbit():
    world = space()
    world.add_field(Attractor((0, 0), 50, softening=1e-3))
    moon = world.add_body(Circle(0.1), position=(2, 0), velocity=(0, 5))
    assert [run(world, 100) and moon.position.length for _ in range(30)] == pytest.approx([2] * 30, rel=0.01)


def test_gusts_average_out_and_keep_things_awake():
    world = space()
    world.add_field(Wind((2, 0), drag=0.01, gusts=1))
    kite = world.add_body(Circle(0.1), drag=50)
    speeds = [run(world, 1) and kite.velocity.x for _ in range(3000)]
    assert np.mean(speeds) == pytest.approx(0.02 / 50, rel=0.05)
    assert np.std(speeds) > 0.3 * np.mean(speeds)


def test_field_can_be_changed_which_wakes_and_is_rewound():
    world = earth()
    add_floor(world)
    box, wind = world.add_body(Box(1, 1), position=(0, 0.5)), world.add_field(Wind((1, 0)))
    run(world, 90)
    wind.velocity, snapshot = (1, 0), world.snapshot()
    assert not box.awake
    wind.velocity = (20, 0)
    assert run(world, 30).bodies[1].position.x > 1
    with pytest.raises(AttributeError, match='did you mean "velocity"'):
        wind.velocty = (0, 0)
    with pytest.raises(ValueError, match="Wind drag must be at least 0"):
        wind.drag = -1
    wind.remove()
    with pytest.raises(RemovedError):
        wind.drag = 2
    world.restore(snapshot)
    assert (wind.velocity, wind.drag, wind.region) == ((1, 0), 1, None)


@pytest.mark.parametrize("density", [0.02, 0.5, 1.5])
@pytest.mark.parametrize(
    "shape",
    [Box(2, 0.5), Circle(0.5), Capsule((-1, 0), (1, 0), 0.25), Polygon([(-1, 0), (0, -0.4), (1, 0), (0, -0.1)])],
)
def test_floating_body_displaces_its_weight(shape, density):
    world = earth()
    world.add_field(Water(3, density=2, drag=3))
    body = world.add_body(shape, position=(0, 4), angle=0.1, density=density)
    run(world, 700)
    points = np.random.default_rng(0).uniform(-1.5, 1.5, (1500, 2)) + body.position
    inside = np.array([y for x, y in points if world.at((x, y))])
    assert (inside < 3).mean() == pytest.approx(density / 2, abs=0.1)
    assert body.velocity.length < 0.01
    if isinstance(shape, Box):
        assert (body.position.y, body.angle) == pytest.approx((3.25 - 0.25 * density, 0), abs=0.005)


def test_stone_sinks_while_jelly_and_points_float():
    world = earth()
    world.add_field(Water(density=2))
    stone = world.add_body(Circle(0.2), position=(9, -1), density=4)
    jelly, swarm = world.add_soft_body(Circle(0.5), position=(0, -3)), world.add_swarm([(5, -2)])
    run(world, 600)
    assert stone.velocity.y == pytest.approx(-G * 0.5 / (1.5 * 0.5), rel=0.01)
    assert (jelly.positions[:, 1].mean(), swarm.positions[0, 1]) == pytest.approx((0, 0), abs=0.15)


@pytest.mark.parametrize("thing", THINGS)
def test_explosion_fades_with_distance(thing):
    world = space()
    near, far, beyond = (THINGS[thing](world, at, (0, 0)) for at in ((1, 0), (0, -3), (5, 0)))
    world.explode((0, 0), 4, 16)
    world.explode((0, 0), 4, speed=4)
    assert [*near.velocities[0], *far.velocities[0], *beyond.velocities[0]] == pytest.approx(
        [9, 0, 0, -3, 0, 0], abs=1e-6
    )


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x, v: x * math.nan, ValueError, r"the force from <lambda>\[0, 0\] must be finite"),
        (lambda x, v: x[:, :1], ValueError, "must be one vector or have shape"),
        (lambda x, v: 1 / 0, ZeroDivisionError, "division"),
        (lambda x, v: (1e15, 0), SimulationError, "infinity"),
    ],
)
@pytest.mark.parametrize("thing", ["body", "swarm"])
def test_bad_function_leaves_the_world_as_it_was(thing, function, error, message):
    world = space()
    THINGS[thing](world, (1, 1), (1, 0))
    run(world, 2).add_field(function)
    before = world.state_hash()
    with pytest.raises(error, match=message):
        world.step()
    assert world.state_hash() == before
