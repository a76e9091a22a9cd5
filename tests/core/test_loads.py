"""Tests of fabrics under heavy loads: ropes over pegs, hammocks, and links that catch bodies between particles."""

import math

import numpy as np
import pytest

from sandbox import Box, Circle, Polygon, Vec2
from tests.setups import G, add_floor, earth, pit, pyramid, run, speeds, strains


def atwood(light, heavy, segments=None, friction=0, radius=0.25):
    world, reach = earth(), radius + 0.04
    peg = world.add_body(Circle(radius), kind="static", friction=friction)
    left, right = world.add_bodies(Circle(0.1), [(-reach, -3), (reach, -1)], mass=[light, heavy])
    route = [left.position, *(Vec2(-reach, 0).rotated(-k * math.pi / 24) for k in range(25)), right.position]
    return world, peg, right, world.add_rope(route, segments=segments, start=left, end=right, mass=0.1)


@pytest.mark.parametrize("segments", [None, 80])
@pytest.mark.parametrize("mass", [1, 100, 1000])
def test_rope_over_a_peg_matches_atwood_and_never_pulls_through(mass, segments):
    """The first step is left out of the mean tension, because the rope takes up its load with a jolt."""
    world, _, falling, rope = atwood(mass, 2 * mass, segments)
    tensions = []
    for _ in range(60):
        tensions.append(run(world, 1) and rope.tension)
        assert np.hypot(*rope.positions.T).min() > 0.28
    acceleration = G * mass / (3 * mass + 0.1)
    assert -falling.velocity.y == pytest.approx(acceleration, rel=0.04)
    assert np.mean(tensions[1:]) == pytest.approx(2 * mass * (G - acceleration), rel=0.1)


@pytest.mark.parametrize(("radius", "segments"), [(0.2, None), (0.2, 120), (0.8, None)])
def test_rope_loses_almost_no_force_over_a_peg(radius, segments):
    world, _, falling, _ = atwood(10, 20, segments, radius=radius)
    rising = world.bodies[1]
    parting = [run(world, 1) and rising.velocity.y - falling.velocity.y for _ in range(50)]
    assert np.polyfit(np.arange(10, 50) * world.dt, parting[10:], 1)[0] / 2 == pytest.approx(G / 3.01, rel=0.02)


def test_slack_rope_has_no_tension_but_its_own_weight():
    world, _, falling, rope = atwood(1, 2)
    for body in (world.bodies[1], falling):
        body.velocity = (0, 3)
    run(world, 15)
    assert rope.tension < 0.1 * G


@pytest.mark.parametrize(("share", "holds"), [(1.2, True), (0.6, False)])
def test_friction_on_a_peg_follows_the_capstan_law(share, holds):
    friction = share * math.log(2) / math.pi
    world, _, falling, _ = atwood(100, 200, friction=friction**2 / 0.6)
    held = 100 * math.exp(friction * math.pi)
    run(world, 60)
    assert -falling.velocity.y == pytest.approx(0 if holds else G * (200 - held) / (200 + held), rel=0.2, abs=0.002)


def test_rope_turns_a_hinged_wheel():
    world, wheel, falling, rope = atwood(20, 40, friction=1)
    wheel.kind = "dynamic"
    world.add_hinge(None, wheel, (0, 0))
    run(world, 40)
    assert -falling.velocity.y == pytest.approx(G / 3 * 40 / 60, rel=0.1)
    link = rope.length / len(rope.pairs)
    radius = link / (2 * math.atan(link / 2 / (0.25 + 0.04)))  # The rope's centre line lies on the wheel as a polygon.
    assert wheel.spin * radius == pytest.approx(falling.velocity.y, rel=0.03)


@pytest.mark.parametrize("mass", [1, 100])
def test_load_on_a_default_rope_keeps_its_swing(mass):
    world, start = earth(), Vec2(0, -4).rotated(math.pi / 4)
    rope = world.add_rope([(0, 0), start], end=world.add_body(Circle(0.2), position=start, mass=mass))
    hanging = -G * (4 * mass + 2 * rope.mass)
    swing = world.energy() - hanging
    assert 0.8 * swing <= run(world, 300).energy() - hanging <= swing


@pytest.mark.parametrize("span", [4, 3.6])
@pytest.mark.parametrize("ratio", [100, 10_000])
def test_hammock_holds_a_dropped_crate(ratio, span):
    world = earth()
    cloth = world.add_cloth((-2, 0), (4, 0.4), (41, 5), mass=2.05)
    cloth.pin(40, position=(span - 2, 0))
    crate = run(world, 60).add_body(Box(0.8, 0.8), position=(0, 1.5), mass=0.01 * ratio)
    run(world, 300)
    assert crate.position.y > cloth.positions[:41, 1].min() + 0.35
    assert strains(cloth, 0.1).max() <= 0.05


@pytest.mark.parametrize("mass", [0.05, 1, 50])
@pytest.mark.parametrize("x", [0.05, 0.1, 0.16])
@pytest.mark.parametrize("shape", [Box(0.02, 0.6), Polygon([(0, -0.3), (0.03, 0.3), (-0.03, 0.3)])])
def test_rope_catches_a_thin_thing_between_two_particles(shape, x, mass):
    world = earth()
    rope = world.add_rope([(-2, 0), (2, 0)], length=4.1, segments=20, radius=0.02)
    blade = world.add_body(shape, position=(x, 2), mass=mass, fixed_rotation=True)
    hits = sum(len(run(world, 1).events.hits.of(blade, rope)) for _ in range(200))
    assert blade.position.y - 0.3 > np.interp(blade.position.x, *rope.positions.T) - 0.01
    assert hits > 0


def test_thin_peg_cannot_slip_between_particles():
    world = earth()
    world.add_body(Circle(0.01), position=(0.1, 0), kind="static")
    loads = world.add_bodies(Circle(0.1), [(-1.9, 0.5), (2.1, 0.5)], mass=10, group=1)
    world.add_rope(loads.positions, segments=19, radius=0.02, start=loads[0], end=loads[1])
    assert run(world, 240).bodies[1:3].positions[:, 1].min() > -2.5


def test_sleeping_rope_is_woken_between_its_particles():
    world = earth()
    rope = world.add_rope([(-1, 0), (1, 0)], length=2.05, segments=3, drag=3)
    assert not run(world, 400).bodies.awake.any()
    ball = world.add_body(Circle(0.05), position=(0, 0.5), mass=0.05)
    run(world, 40)
    assert rope.awake.any()
    assert ball.position.y > -0.3


@pytest.mark.parametrize(("force", "slides"), [(0.5, False), (0.7, True)])
def test_heavy_box_on_a_light_one_grips_and_slides_by_its_friction(force, slides):
    world = earth()
    add_floor(world, friction=100)
    world.add_body(Box(4, 0.2), position=(0, 0.1))
    heavy = world.add_body(Box(1, 0.5), position=(0, 0.45), mass=1000)
    run(world, 20)
    for _ in range(60):
        heavy.apply_force((force * 1000 * G, 0))
        world.step()
    assert heavy.velocity.x == pytest.approx(1 if slides else 0, rel=0.15, abs=2e-4)


@pytest.mark.parametrize("make", [lambda: pit(20, 50), lambda: pyramid(40)])
def test_piles_of_like_bodies_have_no_heavy_contacts(make):
    world = make()
    assert all(len(run(world, 10)._state.direct_contacts.points) == 0 for _ in range(20))


@pytest.mark.parametrize("seed", range(12))
def test_things_made_inside_each_other_under_a_heavy_load_do_not_burst(seed):
    world, rng = earth(), np.random.default_rng(seed)
    for corner in rng.uniform(-0.4, 0.4, (3, 2)):
        cloth = world.add_cloth(corner, (1, 1), (4, 4))
        cloth[13].mass = 60
        world.add_rope([corner - (0.2, 0.5), corner + (1.2, -0.5)], length=1.6)
    world.add_bodies(Circle(0.1), rng.uniform((0, -1), (1, 0), (20, 2)))
    world.add_body(Box(0.5, 0.5), position=(0.5, -0.5), mass=50)
    assert max(speeds(run(world, 1).bodies).max() for _ in range(120)) < 100
