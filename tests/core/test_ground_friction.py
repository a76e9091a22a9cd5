"""Ground friction brakes a body as Coulomb's law says, stops it exactly, and holds it, in a world seen from above."""

import math

import numpy as np
import pytest

from sandbox import Box, Circle, Sphere, Vec2, World, World3D
from tests.setups import run, space

G = 9.81
POOL_BALL = 0.028575


def add_puck(world, x=0.0, y=0.0, **options):
    return world.add_body(Circle(0.5), position=(x, y), **{"mass": 2, "ground_friction": 0.5} | options)


def push(world, body, force, steps):
    for _ in range(steps):
        body.apply_force(force)
        world.step()


@pytest.mark.parametrize("friction", [0.05, 0.5, 3])
def test_a_body_slides_straight_for_the_braking_distance_and_stops_exactly(friction):
    world = space(sleep=False)
    puck = add_puck(world, velocity=(3, 4), ground_friction=friction)
    run(world, 6)
    assert puck.velocity.length == pytest.approx(5 - friction * G * 0.1, abs=1e-4)
    run(world, math.ceil(60 * 5 / (friction * G)) - 4)
    stopped = puck.position
    assert puck.velocity == (0, 0)
    assert stopped == pytest.approx(Vec2(0.6, 0.8) * (25 / (2 * friction * G)), abs=0.01)
    run(world, 30)
    assert puck.position == stopped


def test_spin_is_braked_at_the_radius_of_gyration_and_stops_exactly():
    world = space(sleep=False)
    puck = add_puck(world, spin=-20)
    run(world, 60)
    assert puck.spin == pytest.approx(-20 + 0.5 * G / (0.5 / math.sqrt(2)), abs=1e-3)
    run(world, 30)
    assert puck.spin == 0


@pytest.mark.parametrize("share", [0.99, 1.5])
def test_a_body_holds_against_a_smaller_force_and_yields_to_a_larger_one(share):
    world = space()
    puck = add_puck(world)
    push(world, puck, Vec2(0.6, -0.8) * (share * 0.5 * 2 * G), 60)
    assert puck.velocity.length == pytest.approx(max(share - 1, 0) * 0.5 * G, abs=1e-4)
    assert (puck.position == (0, 0)) == (share < 1)


def test_a_body_that_friction_holds_on_a_tilted_table_sleeps_and_wakes_when_the_friction_goes():
    world = World(gravity=(2, 0))
    puck = add_puck(world)
    run(world, 60)
    assert not puck.awake
    assert puck.position == (0, 0)
    puck.ground_friction = 0
    run(world, 60)
    assert puck.velocity == pytest.approx((2, 0), abs=1e-4)


@pytest.mark.parametrize("link", ["contact", "rod", "weld"])
@pytest.mark.parametrize("share", [0.9, 2])
@pytest.mark.parametrize("mass", [0.1, 2, 40])
def test_a_pushed_or_jointed_body_adds_its_friction_to_that_of_the_body_that_drives_it(link, share, mass):
    world = space()
    driver, load = add_puck(world, ground_friction=0.1), add_puck(world, 1, mass=mass)
    if link != "contact":
        getattr(world, f"add_{link}")(driver, load)
    friction = (0.1 * 2 + 0.5 * mass) * G
    push(world, driver, (share * friction, 0), 60)
    assert load.velocity == pytest.approx((max(share - 1, 0) * friction / (2 + mass), 0), rel=0.01, abs=1e-4)
    assert share > 1 or load.position.x == pytest.approx(1, abs=1e-3)


def test_a_hinged_train_stops_where_one_body_would_and_falls_asleep():
    world = space()
    cars = world.add_bodies(Box(0.8, 0.4), [(k, 0) for k in range(5)], velocities=(3, 0), ground_friction=0.3)
    for k in range(4):
        world.add_hinge(cars[k], cars[k + 1], (k + 0.5, 0))
    run(world, 120)
    assert cars.positions[:, 0] - range(5) == pytest.approx(9 / (0.6 * G), abs=0.01)
    assert not cars.awake.any()
    assert not cars.velocities.any()


def test_a_large_cloth_slides_to_a_stop_too():
    world = space()
    cloth = world.add_cloth((0, 0), (3, 3), (30, 30), pins=[], ground_friction=0.5)
    start, cloth.velocities = cloth.positions, (2, 0)
    run(world, 40)
    assert cloth.positions - start == pytest.approx(np.tile((4 / G, 0), (900, 1)), abs=0.005)


@pytest.mark.parametrize("speed", [0.03, 0.1, 0.4, 5])
def test_a_gentle_shot_at_true_size_passes_its_speed_on_and_rebounds_from_the_cushion(speed):
    world, braking = space(), 0.01 * G
    options = {"mass": 0.17, "restitution": 0.95, "friction": 0, "ground_friction": 0.01}
    launch = math.sqrt(speed**2 + 2 * braking * 0.01)
    cue = world.add_body(Circle(POOL_BALL), position=(-2 * POOL_BALL - 0.01, 0), velocity=(launch, 0), **options)
    ball = world.add_body(Circle(POOL_BALL), **options)
    gap = min(0.25 * speed**2 / (2 * braking), 0.5)
    world.add_body(Box(0.1, 1), position=(POOL_BALL + gap + 0.05, 0), kind="static")
    while not world.events.hits:
        world.step()
    assert world.events.hits[0].speed == pytest.approx(speed, abs=braking * world.dt)
    assert ball.velocity.x == pytest.approx(0.975 * speed, abs=2 * braking * world.dt)
    assert cue.velocity.x == pytest.approx(0.025 * speed, abs=2 * braking * world.dt)
    while ball.velocity.x > 0:
        world.step()
    arrival = math.sqrt((0.975 * speed) ** 2 - 2 * braking * gap)
    assert ball.velocity.x == pytest.approx(-0.95 * arrival, abs=3 * braking * world.dt)


def test_ground_friction_is_refused_in_3d_and_below_zero():
    with pytest.raises(TypeError, match=r"ground_friction.*not available in 3D"):
        World3D().add_body(Sphere(1), ground_friction=0.5)
    with pytest.raises(ValueError, match="ground_friction"):
        add_puck(space(), ground_friction=-1)
