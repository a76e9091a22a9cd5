"""Tests of non-dynamic solids in 3D: solids that rotate, and solids that lie flush with each other."""

import math

import numpy as np
import pytest

from sandbox import Capsule, Cuboid, Plane, Sphere, Vec3, World3D
from tests.setups import run

G, WEIGHTLESS = 9.81, {"gravity": (0, 0, 0)}
BATS = {"cuboid": Cuboid(4, 0.5, 0.05), "capsule": Capsule((-2, 0, 0), (2, 0, 0), 0.025)}


def about_y(angle):
    return 0, math.sin(angle / 2), 0, math.cos(angle / 2)


@pytest.mark.parametrize("spin", [3, 10, 30])
@pytest.mark.parametrize("bat", BATS)
def test_a_sphere_slides_out_along_a_smooth_bat_as_a_bead_does_on_a_wire(bat, spin):
    world = World3D(**WEIGHTLESS)
    paddle = world.add_body(BATS[bat], kind="kinematic", spin=(0, spin, 0), friction=0)
    ball = world.add_body(Sphere(0.05), position=(0.3, 0, -0.3))
    for _ in range(120):
        x, _, z = paddle.to_local(run(world, 1).bodies[1].position)
        assert math.hypot(x, z) > 2 or z < -0.07
    assert ball.velocity.length == pytest.approx(spin * math.sqrt(2 * 2**2 - 0.18), rel=0.05)


@pytest.mark.parametrize("spin", [5, 40, 300])
@pytest.mark.parametrize("bat", BATS)
def test_a_bat_strikes_an_elastic_sphere_at_twice_its_own_speed(bat, spin):
    world = World3D(**WEIGHTLESS)
    world.add_body(BATS[bat], kind="kinematic", spin=(0, spin, 0))
    ball = world.add_body(
        Sphere(0.02), position=(1.9 * math.cos(0.5), 0, -1.9 * math.sin(0.5)), restitution=1, friction=0
    )
    hits = [hit for _ in range(10) for hit in run(world, 1).events.hits.of(ball)]
    assert ball.velocity.length == pytest.approx(2 * spin * 1.9, rel=0.01)
    assert [hit.speed for hit in hits] == [pytest.approx(spin * 1.9, rel=0.01)]


@pytest.mark.parametrize("spin", [10, 300])
def test_a_bat_that_clears_a_sphere_by_2_cm_leaves_it_alone(spin):
    world = World3D(**WEIGHTLESS)
    world.add_body(BATS["cuboid"], kind="kinematic", spin=(0, spin, 0))
    balls = world.add_bodies(Sphere(0.05), [(0, 0, 2.07), (0.5, 0.32, 0.5)], restitution=1)
    run(world, 60)
    assert not balls.velocities.any()


@pytest.mark.parametrize("spin", [2, 6, 12])
def test_a_drum_keeps_its_spheres(spin):
    world = World3D()
    walls = [
        Cuboid(*np.roll((0.05, 2.1, 2.1), axis), center=np.roll((side, 0, 0), axis))
        for axis in range(3)
        for side in (-1.025, 1.025)
    ]
    drum = world.add_body(*walls, kind="kinematic", spin=(0, 0, spin))
    balls = world.add_bodies(Sphere(0.1), 0.25 * np.array(list(np.ndindex(4, 3, 4))) - 0.7)
    for _ in range(60):
        run(world, 5)
        assert np.abs([drum.to_local(position) for position in balls.positions]).max() < 0.93


@pytest.mark.parametrize(("spin", "velocity"), [((0, 0, 30), (0, 0, 0)), ((60, 48, 64), (5, 1, 2))])
def test_a_fast_thin_drum_keeps_its_spheres(spin, velocity):
    world = World3D()
    walls = [
        Cuboid(*np.roll((0.01, 2.02, 2.02), axis), center=np.roll((side, 0, 0), axis))
        for axis in range(3)
        for side in (-1.005, 1.005)
    ]
    drum = world.add_body(*walls, kind="kinematic", spin=spin, velocity=velocity)
    balls = world.add_bodies(Sphere(0.05), 0.25 * np.array(list(np.ndindex(3, 3, 3))) - 0.7, velocities=velocity)
    for _ in range(30):
        run(world, 5)
        assert np.abs([drum.to_local(position) for position in balls.positions]).max() < 1


@pytest.mark.parametrize("kind", ["static", "kinematic"])
@pytest.mark.parametrize("speed", [0.5, 20])
def test_a_crusher_does_not_squeeze_a_sphere_through_a_thin_wall(speed, kind):
    world = World3D()
    world.add_body(Cuboid(50, 0.002, 50), kind=kind)
    crusher = world.add_body(Cuboid(4, 2, 4), position=(0, 1.5, 0), velocity=(0, -speed, 0), kind="kinematic")
    balls = world.add_bodies(Sphere(0.1), 0.21 * np.array(list(np.ndindex(2, 2, 2))) + 0.11)
    while crusher.position.y > 0.7:
        run(world, 1)
        assert balls.positions[:, 1].min() > 0


@pytest.mark.parametrize("heading", [(1, 0, 0), (0.6, 0, 0.8), (math.sqrt(0.5), 0, math.sqrt(0.5))])
@pytest.mark.parametrize(("tile", "speed"), [(1, 2), (1, 8), (1, 30), (0.1, 3)])
def test_a_sphere_rolls_over_flush_tiles_as_over_a_plane(tile, speed, heading):
    world, velocity = World3D(), Vec3(*heading) * speed
    world.add_bodies(Cuboid(tile, 1, tile), [(x * tile, -0.5, z * tile) for x, z in np.ndindex(40, 40)], kind="static")
    ball = world.add_body(Sphere(0.2), position=(0, 0.2, 0), velocity=velocity, spin=Vec3(0, 5, 0).cross(velocity))
    for _ in range(60):
        assert run(world, 1).bodies[-1].position.y == pytest.approx(0.2, abs=5e-4)
    assert ball.velocity == pytest.approx(velocity, abs=0.002 * speed)


def test_a_step_is_still_an_obstacle_and_a_cliff_still_an_edge():
    world = World3D()
    world.add_body(Plane(), kind="static")
    world.add_bodies(Cuboid(1, 0.1, 1), [(1.5, 0.05, z) for z in (-0.5, 0.5)], kind="static")
    stopped = world.add_body(Sphere(0.2), position=(0, 0.2, 0), velocity=(1, 0, 0), spin=(0, 0, -5))
    falling = world.add_body(Sphere(0.2), position=(1.9, 0.3, 0), velocity=(0.2, 0, 0), spin=(0, 0, -1))
    run(world, 150)
    assert stopped.position.x < 1 - math.sqrt(0.2**2 - 0.1**2) + 0.002
    assert (falling.position.y, falling.position.z) == pytest.approx((0.2, 0), abs=0.002)


@pytest.mark.parametrize("tie", ["rod", "reversed rod", "rope"])
def test_what_hangs_from_a_carousel_swings_out_and_goes_round_with_it(tie):
    world, lean = World3D(), math.radians(30)
    radius = 1 + 2 * math.sin(lean)
    spin, start = math.sqrt(G * math.tan(lean) / radius), Vec3(radius, -2 * math.cos(lean), 0)
    top = world.add_body(Cuboid(1, 0.1, 1), kind="kinematic", spin=(0, spin, 0))
    seat = world.add_body(Sphere(0.1), position=start, velocity=top.spin.cross(start), mass=50)
    if tie == "rope":
        world.add_rope([(1, 0, 0), start], start=top, end=seat, segments=10, mass=0.1)
    elif tie == "rod":
        world.add_rod(top, seat, anchor_a=(1, 0, 0))
    else:
        world.add_rod(seat, top, anchor_b=(1, 0, 0))
    for _ in range(10):
        run(world, 30)
        assert top.to_local(seat.position) == pytest.approx(start, abs=0.03)


def test_a_flag_turns_with_its_pole():
    world = World3D()
    pole = world.add_body(Capsule((0, -3, 0), (0, 0, 0), 0.02), kind="kinematic", spin=(0, 3, 0))
    flag = world.add_cloth((0.2, 0, 0), (1, 1), (8, 8))
    flag.pin(range(8), to=pole)
    run(world, 100)
    assert pole.to_local(flag.positions[7]) == pytest.approx((1.2, 0, 0), abs=0.005)


@pytest.mark.parametrize("kind", ["static", "kinematic"])
def test_an_anchor_follows_an_assigned_orientation(kind):
    world = World3D()
    beam = world.add_body(Cuboid(2, 0.1, 0.1), kind=kind, orientation=about_y(0.4))
    ball = world.add_body(Sphere(0.1), position=(0, -2, 0))
    spring = world.add_spring(beam, ball, anchor_a=beam.to_world((1, 0.2, 0.3)))
    beam.orientation = (0.1, 0.5, 0.3, 0.8)
    assert spring.anchor_a == pytest.approx(beam.to_world((1, 0.2, 0.3)))
