"""A weld with a spring flexes, and a spring with a maximum force gives no more than that."""

import math

import numpy as np
import pytest

from sandbox import Box, Circle, Sphere, World3D
from sandbox.play.tools.readings import readings_of
from tests.setups import G, earth, run, space

STIFFNESSES = [3, 30, 300]
"""Frequencies at which a spring is applied as a plain force, and at which it is solved implicitly, in Hz."""


def add_arm(world):
    """Add a rod of 1 kg from x = 0 to x = 1. About its end, its inertia is 1/3 kg·m² and its weight gives G/2 N·m."""
    return world.add_body(Box(1, 0.01), position=(0.5, 0), mass=1)


def test_a_flexing_weld_swings_at_its_frequency_and_keeps_its_energy():
    world = space()
    arm = add_arm(world)
    world.add_weld(None, arm, (0, 0), hertz=1.5, damping_ratio=0)
    arm.spin, arm.velocity = 1, (0, 0.5)
    energy, rate = world.energy(), math.tau * 1.5
    for _ in range(60):
        world.step()
        assert arm.angle == pytest.approx(math.sin(rate * world.time) / rate, abs=2e-3)
    assert world.energy() == pytest.approx(energy, rel=0.02)


@pytest.mark.parametrize("hertz", STIFFNESSES)
def test_a_flexing_weld_sags_by_its_load_over_its_stiffness_until_it_is_made_rigid(hertz):
    world = earth()
    arm = add_arm(world)
    weld = world.add_weld(None, arm, (0, 0), hertz=hertz, damping_ratio=1)
    run(world, 90)
    assert weld.stiffness == pytest.approx((math.tau * hertz) ** 2 / 3, rel=1e-3)
    assert arm.angle == pytest.approx(-G / 2 / weld.stiffness, rel=0.01)
    assert weld.torque == pytest.approx(G / 2, rel=0.01)
    weld.hertz = 0
    run(world, 30)
    assert abs(arm.angle) < 1e-6


@pytest.mark.parametrize("hertz", STIFFNESSES)
def test_a_muscle_accelerates_its_arm_with_just_its_maximum_and_settles_at_its_target(hertz):
    world = space()
    arm = add_arm(world)
    hinge = world.add_hinge(None, arm, (0, 0), hertz=hertz, damping_ratio=1, rest=1, max_spring_torque=2)
    run(world, 6)
    assert arm.spin == pytest.approx(2 * 3 * 0.1, rel=0.01)
    for _ in range(60):
        world.step()
        assert abs(hinge.torque) < 2.001
    hinge.max_spring_torque = 200
    run(world, 120)
    assert hinge.angle == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("hertz", STIFFNESSES)
@pytest.mark.parametrize("kind", ["slider", "wheel", "spring", "3d"])
@pytest.mark.parametrize("share", [0, 0.5, 1.5])
def test_a_muscle_holds_a_lighter_load_and_yields_to_a_heavier_one(hertz, kind, share):
    world = World3D(gravity=(0, -G, 0)) if kind == "3d" else earth()
    load = world.add_body((Sphere if kind == "3d" else Circle)(0.1), mass=2)
    options = {"hertz": hertz, "damping_ratio": 1, "max_spring_force": share * 2 * G}
    if kind in ("slider", "wheel"):
        joint = getattr(world, f"add_{kind}")(None, load, (0, 1), **options)
    else:
        joint = world.add_spring(None, load, anchor_a=(0, 1, 0) if kind == "3d" else (0, 1), **options)
    run(world, 50)
    before = load.velocity.y
    run(world, 10)
    assert (load.velocity.y - before) * 6 == pytest.approx(-G * max(1 - share, 0), abs=0.01)
    assert joint.force == pytest.approx(min(share, 1) * 2 * G, abs=0.02)


@pytest.mark.parametrize("hertz", STIFFNESSES)
def test_a_muscle_adds_to_the_motor_and_stops_at_the_limit(hertz):
    world = space()
    arm = add_arm(world)
    options = {"limits": (-1, 0.5), "max_torque": 0.5, "max_spring_torque": 2}
    hinge = world.add_hinge(None, arm, (0, 0), hertz=hertz, rest=1, **options)
    run(world, 6)
    assert arm.spin == pytest.approx((2 - 0.5) * 3 * 0.1, rel=0.01)
    run(world, 60)
    assert hinge.angle == pytest.approx(0.5, abs=1e-3)


def test_a_spring_between_particles_of_a_large_cloth_obeys_its_maximum_too():
    world = earth()
    world.add_cloth((0, 0), (3, 3), (30, 30), stretch=500)
    run(world, 30)
    link = max(world.joints, key=lambda joint: joint.force)
    link.max_spring_force = limit = link.force / 4
    run(world, 10)
    assert link.force == pytest.approx(limit, rel=1e-3)


@pytest.mark.parametrize("hertz", [30, 300])
def test_a_limb_of_many_light_muscles_comes_to_rest_in_its_pose(hertz):
    world, previous, hinges = space(), None, []
    for k in range(8):
        link = world.add_body(Box(0.2, 0.05), position=(0.2 * k + 0.1, 0), mass=0.1 + k % 2, group=1)
        options = {"hertz": hertz, "damping_ratio": 1, "rest": 0.6 * (-1) ** k, "max_spring_torque": 20}
        hinges.append(world.add_hinge(previous, link, (0.2 * k, 0), **options))
        previous, link.drag = link, 3
    energy = world.energy()
    for _ in range(300):
        world.step()
        assert world.energy() < 1.01 * energy
    assert np.array([hinge.angle - hinge.rest for hinge in hinges]) == pytest.approx(0, abs=0.02)


def test_the_maximum_is_a_property_that_the_inspector_shows_and_whose_unit_must_fit_the_joint():
    world = space()
    arm = add_arm(world)
    weld, wheel = world.add_weld(None, arm), world.add_wheel(None, arm, max_spring_force=3)
    assert (weld.hertz, weld.max_spring_torque, wheel.max_spring_force) == (0, None, 3)
    assert {"hertz", "damping ratio", "max spring torque"} <= readings_of(weld).keys()
    assert readings_of(wheel)["max spring force"].read(wheel) == 3
    with pytest.raises(TypeError, match='did you mean "max_spring_torque"'):
        world.add_hinge(None, arm, (0, 0), max_spring_force=1)
    with pytest.raises(ValueError, match="max_spring_force"):
        wheel.max_spring_force = -1
