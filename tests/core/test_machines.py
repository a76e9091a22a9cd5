"""Tests of limits, motors, springs and breaking in joints, and of welds, gears, pulleys and wheels."""

import math

import numpy as np
import pytest

from sandbox import Box, Circle, Vec2
from tests.core.test_joints import errors, period
from tests.setups import G, add_floor, earth, hinged_grid, run, space

AXIS = Vec2(1, 0).rotated(0.6)


def rig(kind, world=None, **options):
    """Return a world, a joint, a function that reads the joint's free coordinate, and a function that sets its speed.

    The mass or moment of inertia along the free coordinate is 2.
    """
    world = world or space()
    strength = {"max_torque" if kind in ("hinge", "wheel") else "max_force": options.pop("strength", None)}
    body = world.add_body(Circle(1), position=AXIS * 5, mass=4 if kind == "hinge" else 2)
    if kind == "hinge":
        joint = world.add_hinge(None, body, body.position, **options, **strength)
        return world, joint, lambda: joint.angle, lambda speed: setattr(body, "spin", speed)
    if kind == "rod":
        low, high = options.pop("limits", (-4, 100))
        joint = world.add_rod(None, body, anchor_a=(0, 0), limits=(5 + low, 5 + high), **options, **strength)
    elif kind == "spring":
        low, high = options.pop("limits", (-math.inf, math.inf))
        options = {"stiffness": 0} | options if "hertz" not in options else options
        joint = world.add_spring(None, body, anchor_a=(0, 0), limits=(5 + low, 5 + high), **options)
    else:
        joint = world.add_slider(None, body, AXIS, **options, **strength)
    return world, joint, lambda: body.position.dot(AXIS) - 5, lambda speed: setattr(body, "velocity", AXIS * speed)


@pytest.mark.parametrize("speed", [-300, -2, 2, 300])
@pytest.mark.parametrize("kind", ["hinge", "slider", "rod", "spring"])
def test_limit_stops_dead_at_any_speed_and_lets_go(kind, speed):
    world, joint, read, launch = rig(kind, limits=(-1, 0.5))
    launch(speed)
    values = [run(world, 1) and read() for _ in range(60)]
    assert -1 - 1e-4 < min(values) <= max(values) < 0.5 + 1e-4
    assert values[-1] == pytest.approx(0.5 if speed > 0 else -1, abs=1e-4)
    launch(-math.copysign(1, speed))
    run(world, 30)
    assert abs(read() - values[-1]) == pytest.approx(0.5, abs=1e-3)
    assert joint.force == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("direction", [-1, 1])
@pytest.mark.parametrize("kind", ["hinge", "slider", "rod"])
def test_motor_accelerates_at_its_strength_and_then_holds_its_speed(kind, direction):
    world, joint, read, _ = rig(kind, motor_speed=direction, strength=4)
    run(world, 15)
    assert read() == pytest.approx(direction * 0.25**2, rel=0.01)
    assert (abs(joint.torque) if kind == "hinge" else joint.force) == pytest.approx(4, rel=1e-4)
    before = run(world, 45) and read()
    run(world, 60)
    assert read() - before == pytest.approx(direction, rel=1e-4)


@pytest.mark.parametrize("strength", [3, 1e9, None])
@pytest.mark.parametrize("kind", ["hinge", "slider", "rod"])
def test_limit_wins_over_any_motor(kind, strength):
    world, joint, read, _ = rig(kind, motor_speed=2, strength=strength, limits=(-1, 0.5))
    for speed, limit in ((2, 0.5), (-2, -1), (2, 0.5)):
        joint.motor_speed = speed
        values = [run(world, 1) and read() for _ in range(150)]
        assert values[-1] == pytest.approx(limit, abs=1e-4)
        assert np.abs(np.diff(values)).max() <= 2 * world.dt * 1.001


@pytest.mark.parametrize(("torque", "holds"), [(21, True), (19, False)])
def test_strength_alone_is_a_brake(torque, holds):
    world = earth()
    hinge = world.add_hinge(None, world.add_body(Box(2, 0.1), position=(1, 0), mass=2), (0, 0), max_torque=torque)
    run(world, 15)
    assert hinge.angle == pytest.approx(0 if holds else -1 / (2 * (4.01 / 12 + 1)) * 0.25**2 / 2, rel=0.02, abs=1e-6)
    assert hinge.torque == pytest.approx(20 if holds else 19, rel=1e-3)


@pytest.mark.parametrize("strength", [{"hertz": 1, "damping_ratio": 0}, {"stiffness": 2 * math.tau**2}])
@pytest.mark.parametrize("kind", ["hinge", "slider", "spring"])
def test_undamped_spring_keeps_its_period_and_amplitude(kind, strength):
    world, joint, read, launch = rig(kind, **strength)
    assert (joint.hertz, joint.stiffness) == pytest.approx((1, 2 * math.tau**2))
    launch(3)
    assert period(world, read, 5) == pytest.approx(1, rel=0.01)
    assert world.energy() == pytest.approx(9, rel=0.02)


@pytest.mark.parametrize("hertz", [2, 60, 5000])
@pytest.mark.parametrize("kind", ["hinge", "slider"])
def test_spring_of_any_stiffness_balances_a_motor(kind, hertz):
    stiffness = 2 * (math.tau * hertz) ** 2
    world, _, read, _ = rig(kind, hertz=hertz, damping_ratio=1, rest=0.2, motor_speed=50, strength=0.1 * stiffness)
    run(world, 120)
    assert read() == pytest.approx(0.3, rel=1e-3)


def test_hertz_of_a_hinge_counts_the_arm():
    world = space()
    door = world.add_body(Box(2, 0.1), position=(1, 0))
    hinge = world.add_hinge(None, door, (0, 0), hertz=1, damping_ratio=0, rest=0.2)
    assert period(world, lambda: hinge.angle - 0.2, 5) == pytest.approx(1, rel=0.01)


def test_welded_beam_stays_straight_and_reports_its_load():
    world = earth()
    beam = world.add_bodies(Box(1, 0.2), [(k + 0.5, 0) for k in range(10)], mass=[1] * 9 + [500])
    welds = [world.add_weld(beam[k - 1] if k else None, beam[k], (k, 0)) for k in range(10)]
    run(world, 20)
    assert abs(beam[-1].position.y) < 1e-3
    assert (welds[0].force, welds[0].torque) == pytest.approx((509 * G, G * (40.5 + 9.5 * 500)), rel=1e-3)


def test_slider_on_a_free_body_keeps_both_momenta():
    world = space()
    a, b = world.add_bodies(Box(1, 0.4), [(0, 0), (1, 0.3)], mass=[2, 1])
    slider = world.add_slider(a, b, (1, 0), limits=(0, 2), motor_speed=1, max_force=5)
    a.spin = 3
    bodies = world.bodies

    def momenta():
        (x, y), (vx, vy) = bodies.positions.T, bodies.velocities.T
        spin = bodies.mass @ (x * vy - y * vx) + a.inertia * a.spin + b.inertia * b.spin
        return (*bodies.mass @ bodies.velocities, spin)

    before = momenta()
    run(world, 240)
    assert momenta() == pytest.approx(before, abs=0.01)
    assert (slider.translation, b.angle - a.angle, slider.error) == pytest.approx((2, 0, 0), abs=1e-3)


@pytest.mark.parametrize("kind", ["weld", "slider", "gear", "hinge"])
def test_joint_between_bodies_that_cannot_turn_stays_finite(kind):
    world = earth()
    a, b = world.add_particles([(0, 0), (1, 0)])
    extra = {"weld": (), "slider": ((1, 0),), "gear": (2,), "hinge": ((0.5, 0),)}[kind]
    getattr(world, f"add_{kind}")(a, b, *extra, **({"motor_speed": 1} if kind == "hinge" else {}))
    assert run(world, 60).bodies.velocities == pytest.approx(np.array([(0, -G)] * 2), abs=1e-3)


def test_gear_train_multiplies_speed_and_torque():
    world = space()
    wheels = world.add_bodies(Circle(0.4), [(0, 0), (1, 0), (2, 0)], angles=[1, 2, 3])
    motor = world.add_hinge(None, wheels[0], (0, 0), motor_speed=1)
    world.add_hinge(None, wheels[1], (1, 0))
    brake = world.add_hinge(None, wheels[2], (2, 0), max_torque=5)
    world.add_gear(wheels[0], wheels[1], -2)
    gear = world.add_gear(wheels[1], wheels[2], -3)
    run(world, 600)
    assert (brake.angle, motor.torque, gear.force) == pytest.approx((60, 30, 5), rel=1e-3)
    gear.ratio = 1
    assert gear.error < 1e-4
    assert run(world, 2).bodies[2].spin == pytest.approx(-2, rel=1e-3)


@pytest.mark.parametrize(("ratio", "heavy"), [(1, 2), (2, 6), (2, 1), (1, 1000)])
def test_pulley_matches_atwood(ratio, heavy):
    world = earth()
    a, b = world.add_bodies(Circle(0.1), [(0, -5), (1, -5)], mass=[1, heavy])
    pulley = world.add_pulley(a, b, (0, 0), (1, 0), ratio)
    rising = G * (heavy / ratio - 1) / (1 + heavy / ratio**2)
    run(world, 30)
    assert (a.velocity.y, b.velocity.y) == pytest.approx((rising / 2, -rising / 2 / ratio), rel=1e-3)
    assert pulley.force == pytest.approx(G + rising, rel=1e-3)


def test_pulley_goes_slack_and_stops_a_body_at_its_wheel():
    world = earth()
    a, b = world.add_bodies(Circle(0.1), [(0, -2), (1, -2)], mass=[1, 5], drag=1)
    pulley = world.add_pulley(a, b, (0, 0), (1, 0))
    a.velocity = b.velocity = (0, 2)
    run(world, 5)
    assert pulley.force == 0
    run(world, 900)
    assert a.position.length == pytest.approx(0.08, abs=0.002)
    assert b.position.y == pytest.approx(-3.92, abs=0.002)


def car(world, **options):
    add_floor(world, friction=1)
    chassis = world.add_body(Box(3, 0.5), position=(0, 1), mass=1000)
    wheels = world.add_bodies(Circle(0.4), [(-1, 0.4), (1, 0.4)], mass=10, friction=1)
    return chassis, [world.add_wheel(chassis, wheel, **options) for wheel in wheels]


@pytest.mark.parametrize("hertz", [1.5, 4])
def test_car_sags_as_its_frequency_says_and_drives_at_the_speed_of_its_wheels(hertz):
    world = earth()
    chassis, wheels = car(world, hertz=hertz, damping_ratio=0.8)
    run(world, 240)
    assert [wheel.translation for wheel in wheels] == pytest.approx([G / (math.tau * hertz) ** 2] * 2, rel=0.02)
    for wheel in wheels:
        wheel.motor_speed, wheel.max_torque = -20, 600
    run(world, 420)
    assert chassis.velocity.x == pytest.approx(8, rel=0.01)
    assert errors(wheels).max() < 1e-4


def test_suspension_bottoms_out_at_its_limit():
    world = earth()
    _, wheels = car(world, hertz=0.5, limits=(-0.1, 0.1))
    run(world, 120)
    assert wheels[0].translation == pytest.approx(0.1, abs=1e-3)


def test_limits_and_motors_hold_in_an_island_too_dense_to_factorise():
    world = hinged_grid(30)
    anchor = world.bodies[15 + 30]
    wheel, flap = world.add_bodies(Circle(0.4), [anchor.position] * 2, group=1)
    motor = world.add_hinge(anchor, wheel, anchor.position, motor_speed=2, max_torque=50)
    limited = world.add_hinge(anchor, flap, anchor.position, motor_speed=2, max_torque=1, limits=(-1, 1))
    run(world, 120)
    assert not world._state.joint_graph.islands.column("is_direct").any()
    assert (motor.angle, limited.angle) == pytest.approx((4, 1), rel=0.02)


HANGERS = {
    "hinge": lambda world, body, **o: world.add_hinge(None, body, (0, 0), **o),
    "weld": lambda world, body, **o: world.add_weld(None, body, **o),
    "slider": lambda world, body, **o: world.add_slider(None, body, (1, 0), **o),
    "wheel": lambda world, body, **o: world.add_wheel(None, body, (1, 0), **o),
    "rod": lambda world, body, **o: world.add_rod(None, body, anchor_a=(0, 0), **o),
    "spring": lambda world, body, **o: world.add_spring(None, body, anchor_a=(0, 0), damping_ratio=20, **o),
    "pulley": lambda world, body, **o: world.add_pulley(
        world.add_body(kind="static", position=(1, -1)), body, (1, 0), (0, 0), **o
    ),
}


@pytest.mark.parametrize("mass", [9, 11])
@pytest.mark.parametrize("kind", HANGERS)
def test_joint_of_100_newtons_holds_9_kg_and_breaks_once_under_11(kind, mass):
    world = earth()
    body = world.add_body(Circle(0.1), position=(0, -1), mass=mass, tag="load")
    joint = HANGERS[kind](world, body, break_force=100)
    broken = [event for _ in range(120) for event in run(world, 1).events.broken.of("load")]
    assert [(event.joint, event.a) for event in broken] == [(joint, body)] * (mass > 10)
    assert all(100 < event.force <= 111 for event in broken)
    assert joint.alive == (body.position.y > -2) == (mass < 10)


def test_overloaded_chain_breaks_in_one_place():
    world = earth()
    rope = world.add_rope([(0, 0), (0, -4)], end=world.add_body(Circle(0.1), position=(0, -4), mass=50))
    for joint in world.joints:
        joint.break_force = 400
    assert sum(len(run(world, 1).events.broken) for _ in range(60)) == 1
    assert len(rope.pairs) == len(rope) - 2


def test_breaking_weld_does_not_stop_what_broke_it():
    world = space()
    world.add_weld(None, world.add_body(Box(0.2, 1), mass=1), break_force=500)
    ball = world.add_body(Circle(0.3), position=(-1, 0), velocity=(10, 0), mass=99)
    run(world, 20)
    assert ball.velocity.x == pytest.approx(9.9, rel=0.01)
    assert not world.joints


def test_link_of_a_cloth_can_break():
    world = earth()
    world.add_cloth((0, 0), (1, 1), (2, 2), mass=4)
    world.joints[0].break_force = 5
    assert sum(len(run(world, 1).events.broken) for _ in range(20)) == 1


@pytest.mark.parametrize("gap", [0, 0.01, 0.05])
def test_plunger_strikes_a_ball_that_lies_on_it(gap):
    world = space()
    slider = world.add_slider(None, world.add_body(Box(1, 0.2), mass=1000), (0, 1))
    ball = world.add_body(Circle(0.1), position=(0, 0.2 + gap), restitution=1)
    run(world, 5)
    slider.motor_speed = 5
    assert sum(len(run(world, 1).events.hits) for _ in range(4)) == 1
    assert ball.velocity.y == pytest.approx(10, rel=0.01)


def test_balanced_pulley_sleeps():
    world = earth()
    world.add_pulley(*world.add_bodies(Circle(0.1), [(0, -5), (1, -5)]), (0, 0), (1, 0))
    assert not run(world, 90).bodies.awake.any()
