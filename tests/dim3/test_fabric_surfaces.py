"""In 3D, cloth collides by its triangles and a rope by its links."""

import numpy as np
import pytest

from sandbox import Capsule, Cuboid, Sphere, World3D
from tests.setups import run

G, FLAT = 9.81, {"down": (0, 0, 1)}
COARSE = {"count": 5, "radius": 0.01}
MIDDLE_OF_A_CELL = (0.3, 0.15)
"""The x and z of the middle of a cell of the coarse sheet, 25 cm from the nearest particle."""


def add_sheet(world, count=20, pins=None, **options):
    """Add a cloth 2 m square at a height of 1 m, by default pinned at its corners."""
    pins = [0, count - 1, count * (count - 1), count * count - 1] if pins is None else pins
    return world.add_cloth((-1, 1, -1), (2, 2), (count, count), pins=pins, **FLAT, **options)


def add_rigid_sheet(world, **options):
    return add_sheet(world, pins=range(25), **COARSE, **options)


def add_ball(world, radius=0.05, height=1.5, at=MIDDLE_OF_A_CELL, **options):
    return world.add_body(Sphere(radius), position=(at[0], height, at[1]), **options)


def lowest_without_gain(world, body, steps):
    """Return the minimum height of a body over some steps, asserting in each that the world has gained no energy."""
    start, heights = world.energy(), []
    for _ in range(steps):
        assert run(world, 1).energy() <= start * 1.001
        heights.append(body.position.y)
    return min(heights)


@pytest.mark.parametrize(
    ("mass", "radius", "speed", "weave"),
    [
        (0.01, 0.003, 0, {}),
        (5, 0.15, 0, {}),
        (100, 0.02, 0, {}),
        (100, 0.5, 0, {}),
        (5, 0.15, 30, {}),
        (0.01, 0.02, 100, {}),
        (0.01, 0.05, 20, COARSE),
        (20, 0.05, 0, COARSE),
        (1, 0.1, 0, {"count": 40}),
        (5, 0.1, 0, {"break_force": 1e9}),
    ],
)
def test_a_sheet_catches_a_sphere_without_gaining_energy(mass, radius, speed, weave):
    world = World3D()
    add_sheet(world, **weave)
    ball = add_ball(world, radius, 2 + radius, (0.03, 0.02), mass=mass, velocity=(0, -speed, 0))
    assert lowest_without_gain(world, ball, 15 if speed else 60) > (0 if "break_force" in weave else 0.5)


@pytest.mark.parametrize(("mass", "speed"), [(0.01, 0), (5, 0), (100, 0), (0.01, 100), (100, 30)])
def test_a_rope_stops_a_sphere_between_its_particles_and_does_not_throw_it_back(mass, speed):
    world = World3D()
    world.add_rope([(-1, 1, 0), (1, 1, 0)], segments=5, radius=0.01)
    ball = add_ball(world, at=(0, 0), mass=mass, velocity=(0, -speed, 0))
    assert lowest_without_gain(world, ball, 40) > 0.95
    left, given = 0.5 * ball.velocity.length**2 + G * (ball.position.y - 1.06), 0.5 * speed**2 + G * 0.44
    assert left < 0.05 * given


@pytest.mark.parametrize("mass", [0.1, 50])
def test_two_parallel_ropes_carry_a_sphere(mass):
    world = World3D()
    for z in (-0.1, 0.1):
        world.add_rope([(-1, 1, z), (1, 1, z)], segments=5, radius=0.01)
    ball = add_ball(world, 0.3, at=(0, 0), mass=mass)
    lowest_without_gain(world, ball, 120)
    assert ball.position.y == pytest.approx(1 + (0.31**2 - 0.1**2) ** 0.5, abs=0.03)


BAR = Capsule((0, 0, -2), (0, 0, 2), 0.01)


@pytest.mark.parametrize("solid", [BAR, Sphere(0.02), Cuboid(0.02, 0.02, 4)], ids=["capsule", "sphere", "cuboid"])
@pytest.mark.parametrize("height", [0.1, 2])
def test_a_rope_drapes_over_a_thin_solid(solid, height):
    world = World3D()
    world.add_body(solid, position=(0, 3, 0), kind="static")
    ends = [(-1, 3 + height, 0), (1, 3 + height, 0)]
    rope = world.add_rope(ends, start="free", end="free", segments=9, radius=0.01, drag=1)
    assert 2 < lowest_without_gain(world, rope[0], 150) < 2.4
    assert rope[4].position.y > 2.8


@pytest.mark.parametrize(
    "solid", [BAR, Capsule((0, -2, 0), (0, 0, 0), 0.01), Sphere(0.02)], ids=["bar", "pole", "ball"]
)
def test_a_coarse_cloth_drapes_over_a_thin_solid(solid):
    world = World3D()
    world.add_body(solid, position=(0, 0.9, 0), kind="static")
    cloth = add_sheet(world, 8, [], radius=0.02, drag=1)
    run(world, 150)
    assert (cloth.positions[:, 1].max() > 0.8, cloth.positions[:, 1].min() < 0.2) == (True, True)


def test_a_rope_with_two_weights_hangs_over_a_thin_bar():
    world = World3D()
    world.add_body(BAR, position=(0, 3, 0), kind="static")
    left, right = (world.add_body(Sphere(0.1), position=(x, 2.1, 0), mass=20) for x in (-0.5, 0.5))
    route = [left.position, (-0.5, 3.1, 0), (0.5, 3.1, 0), right.position]
    world.add_rope(route, start=left, end=right, segments=15, radius=0.01)
    assert lowest_without_gain(world, left, 90) > 1.3


def test_a_rotating_kinematic_bar_sweeps_a_rope_aside():
    world = World3D(gravity=(0, 0, 0))
    world.add_body(Capsule((0, 0, 0), (1, 0, 0), 0.01), spin=(0, 0, 5), kind="kinematic")
    rope = world.add_rope([(0, 0.7, -0.3), (0, 0.7, 0.3)], start="free", end="free", segments=1, radius=0.01)
    run(world, 21)
    assert rope.velocities[:, 0] == pytest.approx(-3.5, rel=0.1)


@pytest.mark.parametrize("speed", [0, 50])
def test_a_hole_lets_a_sphere_through_untouched_and_the_cloth_beside_it_does_not(speed):
    world = World3D()
    add_rigid_sheet(world)[12].remove()
    through, stopped = (add_ball(world, at=at, velocity=(0, -speed, 0)) for at in [(0.2, 0.1), (0.7, 0.6)])
    run(world, 40)
    assert through.velocity == pytest.approx((0, -speed - G * 40 / 60, 0), abs=1e-3)
    assert stopped.position.y == pytest.approx(1.06, abs=1e-3)


@pytest.mark.parametrize("delay", [0.1, 0.5, 0.9])
def test_a_sphere_that_is_struck_while_it_lies_on_a_face_stays_on_it(delay):
    world = World3D()
    add_sheet(world, **COARSE)
    lying = add_ball(world, height=1.06, at=(0.03, 0.02), mass=5)
    run(world, 60)
    start = lying.position
    add_ball(world, height=start.y + 0.1 + 10 * delay / 60, at=(start.x, start.z), velocity=(0, -10, 0), restitution=1)
    assert lowest_without_gain(world, lying, 20) > start.y - 0.15


def test_a_sphere_falls_through_the_cloth_that_it_tears():
    world = World3D()
    add_sheet(world, 10, break_force=20)
    ball = add_ball(world, 0.1, 2, mass=20)
    assert sum(len(run(world, 1).events.broken) for _ in range(90)) > 0
    assert ball.position.y < -2


@pytest.mark.parametrize(("friction", "share"), [(0, 1), (0.6, 5 / 7)])
def test_friction_makes_a_sphere_roll_on_a_face(friction, share):
    world = World3D(gravity=(1, -G, 0))
    add_rigid_sheet(world, friction=friction)
    ball = add_ball(world, height=1.06, at=(-0.8, 0.2), friction=friction)
    run(world, 30)
    assert (ball.velocity.x, ball.position.y) == (pytest.approx(0.5 * share, rel=0.02), pytest.approx(1.06, abs=1e-3))


@pytest.mark.parametrize(
    ("sheet", "ball"), [({"group": 3}, {"group": 3}), ({"layer": "net"}, {"collides_with": ["default"]})]
)
def test_groups_and_layers_let_a_sphere_through(sheet, ball):
    world = World3D()
    add_sheet(world, **COARSE, **sheet)
    falling = add_ball(world, **ball)
    run(world, 60)
    assert falling.velocity == pytest.approx((0, -G, 0), abs=1e-3)


def test_a_face_reports_its_hit_its_touch_and_its_load():
    world = World3D()
    sheet, ball = add_rigid_sheet(world), add_ball(world, mass=2)
    hits, began = [], []
    for _ in range(25):
        hits += run(world, 1).events.hits.of(ball)
        began += world.events.began.of(ball)
    ((hit,), (touch,)), contacts = (hits, began), world.contacts
    assert (hit.speed, hit.point) == (pytest.approx((2 * G * 0.44) ** 0.5, rel=0.05), pytest.approx((0.3, 1.01, 0.15)))
    assert touch.b in list(sheet)
    assert contacts.points == pytest.approx(np.array([[0.3, 1.01, 0.15]]), abs=1e-3)
    assert contacts.impulses.sum() == pytest.approx(2 * G * world.dt, rel=0.01)
    ball.velocity = (0, 3, 0)
    assert len(run(world, 1).events.ended.of(ball)) == 1


def test_a_sphere_and_a_sheet_wake_each_other_and_sleep_together():
    world = World3D()
    sheet = add_sheet(world, folds=True, drag=3, **COARSE)
    run(world, 400)
    assert not sheet[12].awake
    ball = add_ball(world, height=1.25, at=(0.1, 0.05), mass=0.02, drag=3, angular_drag=20)
    run(world, 30)
    assert sheet[12].awake
    run(world, 500)
    assert (ball.awake, sheet[12].awake, ball.position.y > 0.9) == (False, False, True)
    sheet.remove()
    run(world, 60)
    assert ball.position.y < 0


@pytest.mark.parametrize("start", [10, 21, 70])
def test_a_loaded_sheet_is_restored_exactly(start):
    world = World3D()
    add_sheet(world, 10)
    world.add_rope([(-1, 1.2, 0.15), (1, 1.2, 0.15)], segments=5)
    add_ball(world, 0.1, 1.8, mass=30)
    add_ball(world, 0.1, 2.5, mass=0.3, restitution=0.8)
    snapshot = run(world, start).snapshot()
    first = run(world, 40).bodies.positions.copy()
    world.restore(snapshot)
    assert np.array_equal(run(world, 40).bodies.positions, first)
    assert world.substeps == 8
