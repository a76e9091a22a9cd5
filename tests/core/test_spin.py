"""A fast-rotating body hits whatever it sweeps through, and misses whatever it clears."""

import itertools
import math

import numpy as np
import pytest

from sandbox import Box, Capsule, Chain, Circle, Polygon, Segment, Vec2
from tests.setups import add_container, earth, run, space

PLANKS = {
    "box": [Box(2, 0.02)],
    "capsule": [Capsule((-0.99, 0), (0.99, 0), 0.01)],
    "segment": [Segment((-1, 0), (1, 0))],
    "dumbbell": [Circle(0.05, center=(x, 0)) for x in (-0.95, 0.95)],
    "bow": [Polygon([(-1, 0), (0, 0.02), (1, 0), (0, 0.04)])],
}
PHASES = np.linspace(1.0, 2.1, 12)


def spinners(world, name, spin, distance):
    """Add spinning planks at many starting angles beside a thin wall. Return them as `Bodies` and as a list."""
    world.add_body(Segment((distance, -10), (distance, 1000)), kind="static", friction=0)
    planks = [
        world.add_body(*PLANKS[name], position=(0, 20 * k), angle=a, spin=spin, mass=1) for k, a in enumerate(PHASES)
    ]
    return world.bodies[1:], planks


@pytest.mark.parametrize(("spin", "hinged"), [*itertools.product([12, -40, 40, 200], [False, True]), (2000, False)])
@pytest.mark.parametrize("name", PLANKS)
def test_spinning_plank_hits_the_wall_beside_it(name, spin, hinged):
    world = space()
    bodies, planks = spinners(world, name, spin, 0.8)
    for plank in planks if hinged else ():
        world.add_hinge(None, plank, plank.position)
    start, hit = world.energy(), set()
    for _ in range(20):
        hit |= {event.a for event in run(world, 1).events.hits.of(bodies)}
        assert (bodies.positions[:, 0] + np.abs(np.cos(bodies.angles))).max() < 0.83
    assert len(hit) == len(planks)
    assert world.energy() < 0.9 * start


@pytest.mark.parametrize("spin", [12, 40, 200, 2000])
@pytest.mark.parametrize("name", PLANKS)
def test_spinning_plank_that_clears_the_wall_by_2_cm_is_untouched(name, spin):
    world = space()
    bodies, _ = spinners(world, name, spin, 1.02)
    run(world, 30)
    assert bodies.spins == pytest.approx(spin, rel=1e-6)
    assert np.abs(bodies.velocities).max() == 0


@pytest.mark.parametrize("spin", [40, 400])
def test_elastic_spinning_plank_keeps_its_energy_in_a_narrow_box(spin):
    world = space()
    add_container(world, 1.9, 3, lid=True, friction=0)
    plank = world.add_body(Box(2, 0.05), position=(0.95, 1.5), angle=1.5, spin=spin, restitution=1)
    start = world.energy()
    for _ in range(60):
        assert run(world, 1).energy() <= start * 1.001
        assert 0 < plank.position.x < 1.9
    assert world.energy() > 0.9 * start


@pytest.mark.parametrize("radius", [0.2, 0.9])
@pytest.mark.parametrize("spin", [40, 300])
def test_fast_bat_strikes_a_ball_at_twice_its_own_speed(spin, radius):
    world = space()
    world.add_body(Box(radius + 0.02, 0.02, center=(radius / 2 + 0.01, 0)), kind="kinematic", spin=spin)
    ball = world.add_body(
        Circle(0.02), position=(radius * math.cos(0.5), radius * math.sin(0.5)), restitution=1, friction=0
    )
    world.step()
    assert ball.velocity.length == pytest.approx(2 * spin * radius, rel=0.02)


def test_plank_set_spinning_by_a_bullet_hits_the_wall_in_the_same_step():
    world = space()
    world.add_body(Segment((0.5, -5), (0.5, 5)), kind="static")
    plank = world.add_body(Box(0.04, 2), mass=1)
    world.add_body(Circle(0.05), position=(-0.2, 0.9), velocity=(200, 0), mass=0.2)
    for _ in range(10):
        run(world, 1)
        assert plank.position.x + abs(math.sin(plank.angle)) < 0.53


def test_scene_in_pixels_runs_uncapped_with_one_warning():
    world = earth()
    with pytest.warns(UserWarning, match="100 m thick. Units are metres") as caught:
        balls = [world.add_body(Circle(50), position=(0, 200 * k), velocity=(1000, 0), spin=500) for k in range(3)]
    assert [warning.filename for warning in caught] == [__file__]
    run(world, 60)
    assert (balls[0].position.x, balls[0].angle) == pytest.approx((1000, 500), rel=1e-5)


def add_drum(world, spin, hinged=False):
    """Add a drum of four walls, 5 cm thick, around a square of side 2 m."""
    walls = [Box(2.1, 0.05, center=(0, y)) for y in (-1.025, 1.025)]
    walls += [Box(0.05, 2.1, center=(x, 0)) for x in (-1.025, 1.025)]
    drum = world.add_body(*walls, kind="dynamic" if hinged else "kinematic", spin=spin)
    if hinged:
        world.add_hinge(None, drum, (0, 0), motor_speed=spin)
    return drum


def reach_in(drum, bodies):
    return max(np.abs(drum.to_local(position)).max() for position in bodies.positions)


@pytest.mark.parametrize("hinged", [False, True])
@pytest.mark.parametrize("spin", [6, -10, 25])
@pytest.mark.parametrize("shape", [Circle(0.05), Box(0.1, 0.1)], ids=["ball", "box"])
def test_body_rides_on_the_wall_of_a_fast_drum(shape, spin, hinged):
    world = earth()
    drum, rider = add_drum(world, spin, hinged), world.add_bodies(shape, [(0.3, -0.9)])
    assert max(reach_in(drum, rider) for _ in range(600) if run(world, 1)) < 1
    assert reach_in(drum, rider) == pytest.approx(0.95, abs=0.005)


def test_fast_drum_keeps_its_pile():
    world = earth()
    drum = add_drum(world, 12)
    balls = world.add_bodies(Circle(0.05), [(0.12 * x - 0.54, 0.12 * y - 0.9) for x in range(10) for y in range(8)])
    run(world, 300)
    assert reach_in(drum, balls) < 0.97


SIDES = np.arange(24) * math.tau / 24
LOADS = {"ball": Circle(0.08), "box": Box(0.13, 0.13), "capsule": Capsule((-0.04, 0), (0.04, 0), 0.04)}


def add_round_drum(world, wall, **options):
    """Add a drum of 24 planks around a circle of radius 1 m. If the thickness `wall` is 0, use a `Chain` instead."""
    planks = [Box(wall or 1, 0.28, center=Vec2(1 + wall / 2, 0).rotated(a), angle=a) for a in SIDES]
    corners = [Vec2(1 / math.cos(math.pi / 24), 0).rotated(a + math.pi / 24) for a in SIDES]
    return world.add_body(*(planks if wall else [Chain(corners, loop=True)]), **options)


def add_load(world, name, velocity=(0, 0)):
    return world.add_bodies(LOADS[name], (np.array(list(np.ndindex(5, 4))) - 2) * 0.18, velocities=velocity)


def reach_in_round(drum, bodies):
    return ((bodies.positions - drum.position) @ [np.cos(SIDES + drum.angle), np.sin(SIDES + drum.angle)]).max()


@pytest.mark.parametrize(
    ("load", "wall", "spin", "drive"),
    [
        ("ball", 0.05, 40, "kinematic"),
        ("ball", 0, -100, "kinematic"),
        ("box", 0.01, 100, "kinematic"),
        ("capsule", 0.01, 60, "travelling"),
        ("ball", 0.02, 60, "hinged"),
        ("box", 0, 100, "hinged"),
    ],
)
def test_thin_drum_keeps_its_load_at_any_spin(load, wall, spin, drive):
    world, velocity = earth(), (7, 3) if drive == "travelling" else (0, 0)
    body = {"mass": 200} if drive == "hinged" else {"kind": "kinematic"}
    drum = add_round_drum(world, wall, spin=spin, velocity=velocity, **body)
    if drive == "hinged":
        world.add_hinge(None, drum, (0, 0), motor_speed=spin)
    bodies = add_load(world, load, velocity)
    assert max(reach_in_round(drum, bodies) for _ in range(150) if run(world, 1)) < 1
    assert 0.5 < np.median(np.hypot(*(bodies.velocities - velocity).T)) / abs(spin) < 1.1


def test_pile_lies_on_the_wall_of_a_fast_drum_and_is_restored_exactly():
    world = earth()
    drum, balls = add_round_drum(world, 0.05, kind="kinematic", spin=30), add_load(world, "ball")
    snapshot = run(world, 240).snapshot()
    assert max(reach_in_round(drum, balls) for _ in range(30) if run(world, 1)) < 1 - 0.07
    first = balls.positions.copy()
    world.restore(snapshot)
    run(world, 30)
    assert np.array_equal(balls.positions, first)


def test_ball_that_passes_close_to_a_fast_drum_is_untouched():
    world = space()
    add_round_drum(world, 0.05, kind="kinematic", spin=100)
    ball = world.add_body(Circle(0.08), position=(-2, 1.16), velocity=(6, 0))
    run(world, 40)
    assert (ball.position, ball.velocity) == (pytest.approx((2, 1.16), abs=1e-5), (6, 0))


@pytest.mark.parametrize("wall_speed", [None, 0, 0.1])
@pytest.mark.parametrize(("load", "speed"), [("ball", 0.5), ("box", 3), ("capsule", 20)])
def test_crusher_does_not_squeeze_a_body_through_a_thin_wall(load, speed, wall_speed):
    world = earth()
    motion = {"kind": "static"} if wall_speed is None else {"kind": "kinematic", "velocity": (0, wall_speed)}
    floor = world.add_body(Segment((-50, 0), (50, 0)), **motion)
    crusher = world.add_body(Box(4, 2), position=(0, 1.8), velocity=(0, -speed), kind="kinematic")
    bodies = add_load(world, load)
    bodies.positions = bodies.positions + (0, 0.45)
    while crusher.position.y > 0.7:
        run(world, 1)
        assert bodies.positions[:, 1].min() > floor.position.y


@pytest.mark.parametrize("spin", [10, 30, 100])
def test_ball_slides_out_along_a_smooth_bat_as_a_bead_does_on_a_wire(spin):
    """A bead that starts at rest at radius r leaves the tip, at radius R, with a speed of spin * sqrt(2 R² - r²)."""
    world = space()
    world.add_body(Box(4, 0.05), kind="kinematic", spin=spin, friction=0)
    ball = world.add_body(Circle(0.05), position=(0.3, 0.3))
    run(world, 60)
    assert ball.velocity.length == pytest.approx(spin * math.sqrt(2 * 2**2 - 0.18), rel=0.05)
