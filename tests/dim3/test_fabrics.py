"""Tests of ropes, cloth, fields and swarms in 3D."""

import math

import numpy as np
import pytest

from sandbox import Attractor, Capsule, Cuboid, Plane, Sphere, Vec3, Vortex, Water, Wind, World3D
from tests.setups import run

G, FLAT = 9.81, {"down": (0, 0, 1)}


def speeds(bodies):
    return np.linalg.norm(bodies.velocities, axis=1)


@pytest.mark.parametrize("load", [10, 1000])
def test_a_rope_keeps_its_length_as_a_conical_pendulum(load):
    world, start = World3D(), Vec3(1.2, -1.6, 0)
    speed = 1.2 * math.sqrt(G / 1.6)
    bob = world.add_body(Sphere(0.1), position=start, velocity=(0, 0, speed), mass=load)
    rope = world.add_rope([(0, 0, 0), start], end=bob, segments=20, mass=0.2)
    for _ in range(30):
        assert run(world, 8).bodies[0].position.length == pytest.approx(2, rel=0.005)
    assert (bob.position.y, rope.tension) == (pytest.approx(-1.6, abs=0.12), pytest.approx(load * G / 0.8, rel=0.1))


def test_a_slack_rope_sags_downwards_and_springs_ring_along_z():
    world = World3D()
    rope = world.add_rope([(0, 0, 0), (3, 0, 4)], length=6, drag=2)
    ball = world.add_body(Sphere(0.1), position=(9, 0, 1.3), gravity_scale=0)
    spring = world.add_spring(None, ball, anchor_a=(9, 0, 0), length=1, hertz=1, damping_ratio=0)
    assert run(world, 270).bodies[-1].position == pytest.approx((9, 0, 0.7), abs=0.01)
    assert (spring.anchor_a, spring.error) == ((9, 0, 0), pytest.approx(0.3, abs=0.01))
    assert rope[len(rope) // 2].position == pytest.approx((1.5, -1.46, 2), abs=0.03)


def surface_of(cloth):
    """Return sample points that cover every triangle of a cloth."""
    shares = np.array([(a, b, 6 - a - b) for a in range(7) for b in range(7 - a)]) / 6
    return np.einsum("sc,tcd->tsd", shares, cloth.positions[cloth.triangles]).reshape(-1, 3)


@pytest.mark.parametrize("self_collide", [False, True])
def test_a_draped_cloth_comes_to_rest_and_nothing_pokes_through(self_collide):
    world = World3D()
    world.add_body(Plane(), kind="static")
    world.add_body(Cuboid(1, 0.06, 0.8), position=(0, 0.97, 0), kind="static")
    ball = world.add_body(Sphere(0.12), position=(0.1, 1.12, 0), mass=1, angular_drag=2)
    cloth = world.add_cloth(
        (-0.9, 1.4, -0.8), (1.8, 1.6), (28, 25), pins=[], shear=10, bend=1e-5, drag=1, self_collide=self_collide, **FLAT
    )
    for _ in range(30):
        run(world, 20)
        points = surface_of(cloth)
        assert (np.abs(points - (0, 0.97, 0)) - (0.5, 0.03, 0.4)).max(axis=1).min() > 0
        assert np.linalg.norm(points - ball.position, axis=1).min() > 0.12
    lengths = np.linalg.norm(np.diff(cloth.positions[cloth.pairs], axis=1), axis=2)
    assert (speeds(cloth).max() < 0.01, lengths.max() < 1.1 * 1.8 / 27) == (True, True)
    assert (cloth.positions[:, 1].max() > 1.24, cloth.positions[:, 1].min() < 0.6) == (True, True)


def test_cloth_carries_a_sphere_and_a_rope_pushes_one():
    world = World3D()
    edge = [k for k in range(225) if k % 15 in (0, 14) or k // 15 in (0, 14)]
    world.add_cloth((-1, 0, -1), (2, 2), (15, 15), pins=edge, mass=2, **FLAT)
    ball = world.add_body(Sphere(0.3), position=(0.1, 1, 0), mass=3)
    assert 0 < run(world, 200).bodies[-1].position.y < 0.4
    world.add_rope([(ball.position.x, 3, 0), (ball.position.x, 3, 3)], end="free", mass=20, radius=0.12)
    start = ball.position
    assert max((run(world, 5).bodies[225].position - start).length for _ in range(20)) > 0.3


@pytest.mark.parametrize("self_collide", [False, True])
def test_self_collision_keeps_a_folded_cloth_from_passing_through_itself(self_collide):
    world = World3D()
    cloth = world.add_cloth((0, 0, 0), (1, 2), (11, 21), pins=range(110), drag=2, self_collide=self_collide, **FLAT)
    x, _, z = cloth.positions.T
    cloth.positions = np.column_stack([x, np.clip(z - 1, 0, 0.2), np.where(z <= 1.2, np.minimum(z, 1), 2.2 - z)])
    assert (run(world, 120).bodies[-11:].positions[:, 1].min() > 0.05) == self_collide


def test_friction_holds_cloth_on_a_slope():
    def slid(friction):
        world = World3D(gravity=(0, -9, 3))
        world.add_body(Plane(), kind="static", friction=friction)
        cloth = world.add_cloth((0, 0.065, 0), (1, 1), (11, 11), pins=[], friction=friction, **FLAT)
        return run(world, 60).bodies[1:].velocities[:, 2].mean(), cloth

    assert [slid(friction)[0] for friction in (0.1, 0.5)] == pytest.approx([3 - 0.9, 0], abs=0.02)


@pytest.mark.parametrize("count", [11, 21])
def test_a_stiff_cloth_droops_as_a_beam_does_at_any_resolution(count):
    world = World3D(substeps=64)
    cloth = world.add_cloth(
        (0, 0, 0),
        (0.4, 1),
        (3, count),
        pins=[0, 1, 2, -3, -2, -1],
        folds=True,
        stretch=1,
        bend=0.5,
        mass=0.08,
        drag=8,
        **FLAT,
    )
    assert run(world, 120).bodies.positions[:, 1].min() == pytest.approx(-5 * 0.2 * G / (384 * 0.5), rel=0.12)
    assert cloth.bend == 0.5


def test_wind_presses_on_the_face_of_a_cloth_and_slips_past_its_edge():
    def speed(direction):
        world = World3D(gravity=(0, 0, 0))
        cloth = world.add_cloth((0, 0, 0), (1, 1), (12, 12), pins=[], shear=10)
        world.add_field(Wind(Vec3(*direction) * 0.5, drag=0.01))
        return run(world, 20).bodies.velocities.mean(axis=0) @ direction, cloth

    rate = 1.2 / 0.2 * 0.5  # This is the air's density divided by the cloth's, times the speed.
    assert speed((0, 0, 1))[0] == pytest.approx(0.5 - 0.5 / (1 + rate / 3), rel=0.08)
    assert speed((1, 0, 0))[0] < 0.005


def test_cloth_tears_and_can_be_tied_to_a_moving_body():
    world = World3D()
    pole = world.add_body(Capsule((0, 0, 0), (1, 0, 0), 0.01), velocity=(0, 0, 1), kind="kinematic")
    cloth = world.add_cloth((0, 0, 0), (1, 1), (8, 8), pins=[])
    cloth.pin(range(8), to=pole)
    assert run(world, 60).bodies[8].position == pytest.approx((1, 0, 1), abs=1e-3)
    cloth.break_force = 0.01
    assert (len(run(world, 1).events.broken) > 0, run(world, 60).bodies.positions[:, 1].min() < -3) == (True, True)


def test_fields_act_on_spheres_and_swarms_alike():
    world, start, velocity = World3D(gravity=(0, 0, 0)), (0, 1.2, 1.6), (2, 0, 0)
    world.add_field(Attractor((0, 0, 0), 8, softening=1e-3), region=Sphere(3))
    world.add_field(Vortex((0, 0, 0), 50), region=Cuboid(1, 1, 1, center=(0, 0, 9)))
    ball, swarm = (
        world.add_body(Sphere(0.1), position=start, velocity=velocity),
        world.add_swarm([start], velocities=velocity, integrator="rk4"),
    )
    whirled = world.add_body(Sphere(0.1), position=(0, 0, 9.2))
    assert run(world, 1).bodies[1].velocity.x > 0.1
    assert whirled.velocity.y == 0
    run(world, 187)
    assert (ball.position, swarm.positions[0]) == (
        pytest.approx((0, -1.2, -1.6), abs=0.04),
        pytest.approx((0, -1.2, -1.6), abs=0.04),
    )


def test_a_half_dense_sphere_floats_half_under_and_own_forces_have_three_parts():
    world = World3D()
    world.add_field(Water(1, density=1000, drag=4))
    world.add_field(lambda positions, velocities: (0, 0, 500) - positions * (0, 0, 100))
    ball = world.add_body(Sphere(0.3), position=(0, 2, 0), density=500)
    assert run(world, 1000).bodies[0].position == ball.position == pytest.approx((0, 1, 5), abs=0.01)


def test_the_octree_is_within_a_hundredth_of_all_pairs():
    world, points = World3D(gravity=(0, 0, 0)), np.random.default_rng(0).normal(0, 2, (2000, 3))
    swarm = world.add_swarm(points, mutual_gravity=0.01)
    offsets = points - points[:, None]
    exact = 0.01 * (offsets / ((offsets**2).sum(axis=2, keepdims=True) + 0.05**2) ** 1.5).sum(axis=1)
    world.step()
    assert np.linalg.norm(swarm.velocities / world.dt - exact) < 0.01 * np.linalg.norm(exact)


def test_a_swarm_bounces_off_solids_and_is_emitted():
    world = World3D()
    world.add_body(Plane(), kind="static")
    world.add_body(Cuboid(1, 0.01, 1), Sphere(0.3, center=(1, 0, 0)), position=(0, 1, 0), kind="static")
    swarm = world.add_swarm(lifetime=2, restitution=0.6)
    swarm.add_emitter((0.3, 3, 0), 3000, velocity=(0, -20, 0), spread=3, radius=0.1)
    for _ in range(150):
        points = run(world, 1).swarms[0].positions
        assert (points[:, 1].min() >= 0, np.linalg.norm(points - (1, 1, 0), axis=1).min() > 0.299) == (True, True)
    assert (len(swarm), points.std(axis=0).min() > 0.5) == (pytest.approx(6000, abs=60), True)
