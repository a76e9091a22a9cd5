"""Tests of hinges, rods and springs."""

import itertools
import math

import numpy as np
import pytest

from sandbox import Box, Circle, Vec2
from tests.setups import G, add_floor, chain, earth, hinged_grid, run, space, speeds


def errors(joints):
    return np.array([joint.error for joint in joints])


def period(world, measure, seconds):
    """Return the mean time between upward zero crossings."""
    times, before = [], measure()
    while world.time < seconds:
        world.step()
        now = measure()
        if before < 0 <= now:
            times.append(world.time - world.dt * now / (now - before))
        before = now
    return np.diff(times).mean()


@pytest.mark.parametrize("load", [100, 1000])
def test_chain_with_a_heavy_end_does_not_stretch(load):
    world = chain(40, 0.5, 0.125, density=16)
    world.add_hinge(world.bodies[-1], world.add_body(Circle(0.5), position=(20.5, 0), mass=load, group=1), (20, 0))
    joints = world.joints
    for _ in range(200):
        assert run(world, 3).energy() < 1e-3 * load
        assert errors(joints).sum() / 20 <= 0.001


def test_bridge_holds_a_heavy_crate():
    world, previous = earth(), None
    radius = 0.5 / math.sin(0.0125)
    points = [Vec2(0, -radius).rotated(0.025 * k) + (0, radius) for k in range(-20, 21)]
    for start, end in itertools.pairwise(points):
        plank = world.add_body(Box(1, 0.25), position=(start + end) / 2, angle=(end - start).angle, mass=5, group=1)
        world.add_hinge(previous, plank, start)
        previous = plank
    world.add_hinge(None, previous, points[-1])
    crate, joints = world.add_body(Box(2, 2), position=(0, 2.125), mass=500), world.joints
    for _ in range(300):
        run(world, 2)
        assert errors(joints).max() <= 0.001
    assert crate.position.y > world.bodies[:-1].positions[:, 1].min() + 0.9


def test_long_chain_stays_whole():
    world = run(chain(500, 0.1, 0.04), 300)
    assert errors(world.joints).max() <= 0.001


@pytest.mark.parametrize(("side", "gap"), [(8, 1e-4), (30, 0.03)])
def test_grid_of_hinges_holds_whether_solved_directly_or_iterated(side, gap):
    world = hinged_grid(side)
    start = world.energy()
    run(world, 180)
    assert errors(world.joints).max() < gap
    assert world.energy() < start


def test_pendulum_keeps_its_period_and_its_swing():
    world = earth()
    bob = world.add_body(Circle(0.05), position=Vec2(0, -2).rotated(0.1))
    world.add_rod(None, bob, anchor_a=(0, 0))
    swing = world.energy() + bob.mass * G * 2
    assert period(world, lambda: bob.position.x, 10) == pytest.approx(
        math.tau * math.sqrt(2 / G) * (1 + 0.1**2 / 16), rel=1e-3
    )
    assert world.energy() + bob.mass * G * 2 == pytest.approx(swing, rel=0.01)


def test_joints_report_the_weight_they_carry():
    world = earth()
    upper, lower = (world.add_body(Circle(0.1), position=(0, y), mass=mass) for y, mass in ((-1, 2), (-2, 3)))
    hinge, rod = world.add_hinge(None, upper, (0, 0)), world.add_rod(upper, lower)
    run(world, 10)
    assert (hinge.force, rod.force) == pytest.approx((5 * G, 3 * G), rel=1e-4)


def test_rod_with_limits_is_free_between_them_and_stops_at_each():
    world = space()
    ball = world.add_body(Circle(0.1), position=(2, 0), velocity=(1, 0))
    rod = world.add_rod(None, ball, anchor_a=(0, 0), limits=(1, 3))
    assert run(world, 30).bodies[0].position.x == pytest.approx(2.5)
    assert rod.force == 0
    assert run(world, 60).bodies[0].position.x == pytest.approx(3, abs=1e-4)
    ball.velocity = (-7, 0)
    assert run(world, 60).bodies[0].position.x == pytest.approx(1, abs=1e-4)


def test_gentle_spring_keeps_its_period_and_amplitude():
    world = space()
    ball = world.add_body(Circle(0.1), position=(2.5, 0), mass=3)
    world.add_spring(None, ball, anchor_a=(0, 0), length=2, hertz=1, damping_ratio=0)
    start = world.energy()
    assert period(world, lambda: ball.position.x - 2, 5) == pytest.approx(1, rel=0.01)
    assert world.energy() == pytest.approx(start, rel=0.02)


@pytest.mark.parametrize("stiffness", [40, 15_000, 1e6, 1e10])
def test_spring_of_any_stiffness_sags_by_weight_over_stiffness(stiffness):
    world = earth()
    ball = world.add_body(Circle(0.1), position=(0, -1), mass=1)
    spring = world.add_spring(None, ball, anchor_a=(0, 0), stiffness=stiffness, damping=2 * math.sqrt(stiffness))
    run(world, 300)
    assert -1 - ball.position.y == pytest.approx(G / stiffness, rel=0.01, abs=1e-8)
    assert spring.force == pytest.approx(G, rel=0.01)


@pytest.mark.parametrize("stiffness", [50, 1000, 1e6])
@pytest.mark.parametrize("tilt", [0, 0.5, math.pi / 2])
def test_two_particles_and_a_spring_never_gain_energy_on_a_floor(stiffness, tilt):
    world = earth()
    add_floor(world)
    particles = world.add_particles([(0, 2), Vec2(1, 0).rotated(tilt) + (0, 2)])
    world.add_links(particles, [(0, 1)], stiffness=stiffness)
    start = world.energy()
    assert max(run(world, 1).energy() for _ in range(1000)) <= start


def test_linked_particles_at_the_same_point_part_calmly():
    world = space()
    particles = world.add_links(world.add_particles([(1, 1), (1, 1)]), [(0, 1)], length=0.1)
    assert max(speeds(run(world, 1).bodies).max() for _ in range(60)) < 0.1
    assert np.hypot(*np.diff(particles.positions, axis=0)[0]) == pytest.approx(0.1, abs=1e-5)


def test_redundant_and_contradictory_joints_stay_finite():
    world = earth()
    plank = world.add_body(Box(2, 0.2))
    for x in (-1, -1, 0, 1):
        world.add_hinge(None, plank, (x, 0))
    ball = world.add_body(Circle(0.2), position=(0, 5))
    for x in (-2, 2):
        world.add_rod(None, ball, anchor_a=(x, 5), length=1)
    run(world, 300)
    assert plank.position.length < 1e-4
    assert (ball.position - (0, 5)).length < 0.1
    assert ball.velocity.length < 1


def test_body_moved_far_from_its_joint_is_pulled_back_calmly():
    world = chain(5, 0.5, 0.1)
    world.bodies[-1].position = (12, 5)
    run(world, 120)
    assert errors(world.joints).max() < 1e-3
    assert speeds(world.bodies).max() < 15


def test_hinge_follows_a_kinematic_arm():
    world = earth()
    arm = world.add_body(Box(2, 0.1, center=(1, 0)), kind="kinematic", spin=2)
    hinge = world.add_hinge(arm, world.add_body(Box(0.1, 1), position=(2, -0.5)), (2, 0))
    run(world, 120)
    assert hinge.anchor_b == pytest.approx(Vec2(2, 0).rotated(4), abs=1e-3)


def test_jointed_bodies_collide_only_if_asked():
    distances = {}
    for collide in (False, True):
        world = space()
        a, b = world.add_bodies(Circle(0.5), [(0, 0), (0.4, 0)])
        world.add_rod(a, b, limits=(0, 5), collide=collide)
        run(world, 60)
        distances[collide] = (b.position - a.position).length
    assert distances[False] == pytest.approx(0.4)
    assert distances[True] > 0.99


def test_a_net_of_hinges_holds_together_and_hangs_its_weight_on_its_pins():
    world = hinged_grid(22)
    discs = world.bodies[world.bodies.kind == "dynamic"]
    discs.drag = discs.angular_drag = 3
    assert len(run(world, 1)._state.hinge_lanes.blocks) > 100
    world.sleep = False
    run(world, 300)
    discs.drag = 0  # Drag would also remove a fraction of each substep's gravity, 0.6% here.
    run(world, 120)
    assert max(joint.error for joint in world.joints) < 0.02
    forces = world._state.joints.column("forces")[1:]
    signs = [(joint.a.kind == "static") - (joint.b.kind == "static") for joint in world.joints]
    assert signs @ forces == pytest.approx((0, discs.mass.sum() * G), abs=0.005 * discs.mass.sum() * G)
    assert [joint.force for joint in world.joints] == pytest.approx(np.hypot(*forces.T), rel=0.02, abs=0.05)


def test_a_spinning_net_keeps_its_momentum_and_rewinds_exactly():
    world = hinged_grid(22)
    bodies, world.gravity = world.bodies, (0, 0)
    bodies.kind = "dynamic"
    arms = bodies.positions - bodies.positions.mean(axis=0)
    bodies.velocities, bodies.spins = arms[:, ::-1] * (-2, 2), 2

    def momentum():
        (x, y), (vx, vy) = bodies.positions.T, bodies.velocities.T
        return bodies.mass @ (x * vy - y * vx + 0.08 * bodies.spins)

    before, snapshot = momentum(), run(world, 30).snapshot()
    end = run(world, 90).state_hash()
    assert momentum() == pytest.approx(before, rel=0.01)
    assert max(joint.error for joint in world.joints) < 0.02
    world.restore(snapshot)
    assert run(world, 90).state_hash() == end
