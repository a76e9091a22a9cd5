"""The mass properties and the free rotation of 3D bodies, against closed forms."""

import itertools
import math

import numpy as np
import pytest

from sandbox import Capsule, Cuboid, Cylinder, Hull, Sphere, Vec3, World3D
from tests.setups import run

TILT = (0.2, -0.4, 0.1, math.sqrt(0.79))
BOX_MOMENTS = np.array([2**2 + 3**2, 1 + 3**2, 1 + 2**2]) / 12
"""The principal moments of a box of 1 x 2 x 3 m, per kilogram."""


def matrix_of(orientation):
    return np.array([Vec3(*axis).rotated(orientation) for axis in np.eye(3)]).T


def momentum_of(body):
    matrix = matrix_of(body.orientation)
    return matrix @ body.inertia_tensor @ matrix.T @ body.spin


def capsule_moments(radius, length):
    tube, caps = length, 4 / 3 * radius
    across = tube * (radius**2 / 4 + length**2 / 12) + caps * (
        0.4 * radius**2 + length**2 / 4 + 3 * length * radius / 8
    )
    return np.array([across, tube * radius**2 / 2 + caps * 0.4 * radius**2, across]) / (tube + caps)


@pytest.mark.parametrize(
    ("shape", "volume", "moments"),
    [
        (Sphere(2), 32 / 3 * math.pi, [1.6] * 3),
        (Cuboid(1, 2, 3), 6, BOX_MOMENTS),
        (Cylinder(2, 3), 12 * math.pi, [1.75, 2, 1.75]),
        (Capsule((0, -1, 0), (0, 1, 0), 0.5), math.pi * (0.5 + 1 / 6), capsule_moments(0.5, 2)),
        (Hull([*itertools.product((-0.5, 0.5), (-1, 1), (-1.5, 1.5)), (0, 0.3, 0)]), 6, BOX_MOMENTS),
        (Hull(np.vstack([np.eye(3), -np.eye(3)])), 4 / 3, [0.2] * 3),
    ],
)
def test_each_shape_has_the_mass_and_inertia_of_the_tables(shape, volume, moments):
    world = World3D()
    for body, scale in (world.add_body(shape), 1), (world.add_bodies(shape, [(0, 9, 0)], scale=2)[0], 2):
        assert body.mass == pytest.approx(1000 * volume * scale**3)
        assert body.inertia_tensor / body.mass == pytest.approx(np.diag(moments) * scale**2, abs=1e-12)


def test_a_compound_follows_the_parallel_axis_theorem():
    parts = Cuboid(1, 2, 3, center=(1, 0, 0), orientation=TILT), Sphere(1, center=(1, 4, 2), density=3000)
    body, box, ball = World3D().add_body(*parts), 6000, 4000 * math.pi
    offset, matrix = np.array([0, 4, 2]), matrix_of(TILT)
    expected = box * matrix @ np.diag(BOX_MOMENTS) @ matrix.T + 0.4 * ball * np.eye(3)
    expected += box * ball / (box + ball) * (20 * np.eye(3) - np.outer(offset, offset))
    assert body.center_of_mass == pytest.approx((1, 0, 0) + offset * ball / (box + ball))
    assert body.inertia_tensor == pytest.approx(expected)
    body.center_of_mass = (0, -1, 2)
    assert body.center_of_mass == (0, -1, 2)
    body.center_of_mass = None
    body.resize(2)
    assert body.inertia_tensor == pytest.approx(32 * expected)
    body.inertia /= 32
    assert body.inertia_tensor == pytest.approx(expected)


def test_an_impulse_and_a_force_at_a_point_give_the_angular_momentum_of_their_moment():
    world = World3D(gravity=(0, 0, 0))
    shape, push = Cuboid(1, 2, 3, center=(1, 0, 0), orientation=TILT), Vec3(3, -1, 2)
    hit, pushed = (world.add_body(shape, position=(0, y, 0), orientation=TILT[::-1], mass=50) for y in (0, 9))
    centers = [body.to_world(body.center_of_mass) for body in (hit, pushed)]
    hit.apply_impulse(push, point=centers[0] + (1, 1, 0))
    pushed.apply_force(push * 60, point=centers[1] + (1, 1, 0))
    run(world, 60)
    for body, center in zip((hit, pushed), centers, strict=True):
        assert momentum_of(body) == pytest.approx(Vec3(1, 1, 0).cross(push), rel=1e-3)
        assert body.to_world(body.center_of_mass) == pytest.approx(center + push / 50, abs=1e-3)


def test_a_free_slab_flips_as_eulers_equations_say_and_keeps_its_momentum_and_energy():
    world = World3D(gravity=(0, 0, 0))
    slab = world.add_body(Cuboid(1, 0.5, 0.1), spin=(0.1, 10, 0.1))
    momentum, energy, ups = momentum_of(slab), world.energy(), []
    for _ in range(200):
        run(world, 6)
        ups.append(Vec3(0, 1, 0).rotated(slab.orientation).y > 0)
    assert np.diff(ups).sum() == 12
    assert momentum_of(slab) == pytest.approx(momentum, abs=1e-3 * np.linalg.norm(momentum))
    assert world.energy() == pytest.approx(energy, rel=1e-3)


def test_a_thin_rod_gains_no_energy_however_fast_it_spins():
    world = World3D(gravity=(0, 0, 0))
    world.add_body(Cuboid(1, 0.01, 0.02), spin=(900, 700, 500))
    energy = world.energy()
    assert run(world, 120).energy() < 1.01 * energy
