"""Tests of jointed 3D bodies that hit things, bear loads, are crushed or spin fast."""

import numpy as np
import pytest

from sandbox import Capsule, Cuboid, Plane, Sphere, Vec3, World3D
from tests.dim3.test_joints import ORIGIN, G, record, weightless
from tests.setups import run


def add_hammer(world, foot, **options):
    """Add a foot of 100 g at a height of 0.5 m, with a ball of 300 kg welded above it. Return the weld."""
    light = world.add_body(foot, position=(0, 0.5, 0), mass=0.1, **options)
    return world.add_weld(light, world.add_body(Sphere(0.2), position=(0, 1, 0), mass=300, **options))


@pytest.mark.parametrize("foot", [Sphere(0.1), Cuboid(0.2, 0.2, 0.2)])
@pytest.mark.parametrize("restitution", [0, 0.6])
def test_a_light_foot_bounces_with_the_mass_that_is_welded_to_it(foot, restitution):
    world = weightless()
    world.add_body(Plane(), kind="static")
    weld = add_hammer(world, foot, velocity=(0, -10, 0), restitution=restitution)
    (hit,) = run(world, 3).events.hits
    assert (hit.impulse, weld.force * world.dt) == pytest.approx((3000 * (1 + restitution),) * 2, rel=0.01)
    assert (*weld.b.velocity, *weld.b.spin) == pytest.approx((0, 10 * restitution, 0, 0, 0, 0), abs=0.01)
    assert (weld.a.position.y, weld.error) == pytest.approx((0.1 + 0.1 * restitution, 0), abs=1e-3)


def test_a_light_foot_carries_3000_times_its_mass():
    world = World3D()
    world.add_body(Plane(), kind="static")
    weld = add_hammer(world, Cuboid(0.4, 0.2, 0.4))
    assert record(world, 90, lambda: weld.a.position.y)[20:] == pytest.approx(0.1, abs=0.015)


def test_a_door_bounces_off_its_stop_with_its_inertia_about_the_hinge():
    world, motion = weightless(), {"velocity": (0, -2, 0), "spin": (0, 0, -4)}
    door = world.add_body(Cuboid(1, 0.1, 0.5), position=(0.5, 0, 0), friction=0, restitution=0.8, **motion)
    world.add_hinge(None, door, ORIGIN)
    world.add_body(Sphere(0.1), position=(0.8, -0.4, 0), kind="static")
    assert run(world, 10).bodies[0].spin.z == pytest.approx(0.8 * 4, rel=0.01)


def test_a_cradle_passes_a_blow_to_its_last_ball():
    world = World3D()
    balls = world.add_bodies(Sphere(0.1), [(0.2 * k, 0, 0) for k in range(5)], friction=0, restitution=1)
    for ball in balls:
        world.add_rod(None, ball, anchor_a=ball.position + (0, 2, 0))
    balls[4].velocity = (-2, 0, 0)
    run(world, 1)
    assert balls.velocities[:, 0] == pytest.approx([-2, 0, 0, 0, 0], abs=0.01)


@pytest.mark.parametrize("held", ["weld", "rod", "floor", "cloth"])
def test_a_crusher_runs_over_what_cannot_get_out_of_its_way(held):
    world = World3D()
    world.add_body(Plane(), kind="static")
    if held == "cloth":
        world.add_cloth((-0.5, 2, -0.5), (1, 1), (5, 5), down=(0, 0, 1), pins=[0, 4, 20, 24])
    elif held == "floor":
        add_hammer(world, Cuboid(0.4, 0.2, 0.4))
    elif held == "rod":
        world.add_rod(None, world.add_body(Sphere(0.2), position=(0.3, 2, 0)), anchor_a=(0, 2.5, 0))
    else:
        world.add_weld(None, world.add_body(Sphere(0.2), position=(0, 2, 0)))
    loose = world.bodies[world.bodies.kind == "dynamic"]
    world.add_body(Cuboid(6, 4, 6), position=(0, 4.4, 0), kind="kinematic", velocity=(0, -3, 0))
    assert record(world, 46, lambda: np.abs(loose.velocities).max()).max() < 50
    assert max(joint.error for joint in world.joints) < 0.02
    assert loose.positions[:, 1].max() > 0.3  # The crusher has come down to 0.1 m.


def test_a_lift_carries_a_heavy_machine_on_a_light_foot():
    world = World3D()
    world.add_body(Cuboid(2, 0.2, 2), position=(0, 0.2, 0), kind="kinematic", velocity=(0, 3, 0))
    weld = add_hammer(world, Cuboid(0.4, 0.2, 0.4))
    assert run(world, 60).bodies[2].position.y == pytest.approx(3.9, abs=0.015)
    assert weld.force == pytest.approx(300 * G, rel=0.1)


def test_a_ball_that_whirls_on_a_hinge_keeps_its_radius():
    world = weightless()
    ball = world.add_body(Sphere(0.3), position=(1, 0, 0), velocity=(0, 200, 0), spin=(0, 0, 200))
    world.add_hinge(None, ball, ORIGIN)
    assert record(world, 5, lambda: ball.position.length) == pytest.approx(1, abs=0.01)


def test_a_chain_that_a_load_bends_to_its_cones_does_not_start_to_spin():
    world = World3D(sleep=False)
    places = [(0.15 * k + 0.075, 0, 0) for k in range(8)]
    links = list(world.add_bodies(Capsule((-0.045, 0, 0), (0.045, 0, 0), 0.03), places, mass=0.15))
    ball = world.add_body(Sphere(0.2), position=(1.4, 0, 0), mass=300, velocity=(0, 0, 1))
    for k, (a, b) in enumerate(zip([None, *links], [*links, ball], strict=True)):
        world.add_ball_joint(a, b, (0.15 * k, 0, 0), cone=0.6)
    start = world.energy()
    assert record(world, 120, world.energy).max() < start + 10


def test_a_machine_follows_a_part_that_is_pushed_out_of_a_wall():
    world = weightless()
    world.add_body(Cuboid(4, 4, 4), position=(0, -2, 0), kind="static")
    a, b = world.add_bodies(Sphere(0.1), [(0, -0.3, 0), (1, 0.3, 0)])
    weld = world.add_weld(a, b)
    assert record(world, 30, lambda: weld.error).max() < 0.01
    assert (a.position.y > 0.07, b.velocity.length < 0.5) == (True, True)


def test_limbs_do_not_shake_a_small_trunk_loose():
    world, joints = World3D(), []
    world.add_body(Plane(), kind="static")
    trunk = world.add_body(Sphere(0.05), position=(0, 2, 0), mass=0.2, spin=(3, 20, 5))
    for way in (Vec3(1, 0, 0), Vec3(-1, 0, 0), Vec3(0, 0.6, 0.8), Vec3(0, -0.6, -0.8)):
        bone = Capsule(way * -0.1, way * 0.1, 0.05)
        upper, lower = (world.add_body(bone, position=trunk.position + way * far, mass=2) for far in (0.4, 0.7))
        joints.append(world.add_ball_joint(trunk, upper, trunk.position + way * 0.25, cone=0.5, twist=(-0.5, 0.5)))
        joints.append(world.add_ball_joint(upper, lower, trunk.position + way * 0.55, cone=1))
    assert record(world, 90, lambda: max(joint.error for joint in joints)).max() < 0.02


def test_a_cloth_holds_a_heavy_machine_that_lands_on_a_light_foot():
    world = World3D()
    world.add_cloth((-1, 0, -1), (2, 2), (12, 12), down=(0, 0, 1), pins=[0, 11, 132, 143])
    weld = add_hammer(world, Sphere(0.1))
    lowest, gap = record(world, 30, lambda: (-weld.a.position.y, weld.error)).max(axis=0)
    assert (lowest < 0.3, gap < 1e-3) == (True, True)


def test_a_stiff_rope_sags_as_a_beam_does():
    world = World3D(gravity=(0, -1, 0), sleep=False)
    rope = world.add_rope([ORIGIN, (1.05, 0, 0)], segments=10, end="free", bend=0.2, mass=0.11, drag=6)
    rope.pin(1)
    # The beam is clamped at half a link, and each of its nine particles weighs 0.01 N.
    places, tip = 0.105 * np.arange(1.5, 10), 0.105 * 9.5
    sag = (0.01 * places**2 * (3 * tip - places) / (6 * 0.2)).sum()
    assert run(world, 120).bodies[10].position.y == pytest.approx(-sag, rel=0.05)
