"""Tests of the joints of a 3D world. The expected values come from closed forms."""

import math

import numpy as np
import pytest

from sandbox import BallJoint, Capsule, Cuboid, Cylinder, Hinge, Plane, Slider, Sphere, Vec3, Weld, Wheel, World3D
from tests.setups import run

G, ORIGIN = 9.81, (0, 0, 0)
ASKEW = tuple(np.array([0.3, -0.5, 0.2, 0.8]) / math.sqrt(1.02))
"""An orientation that lines up with no axis."""
X, Y, Z = (Vec3(*axis).rotated(ASKEW) for axis in np.eye(3).tolist())


def weightless():
    return World3D(gravity=ORIGIN, sleep=False)


def bar(world, **options):
    """Add a bar of 2 kg that leads 1 m from the origin along `X`."""
    return world.add_body(Cuboid(1, 0.1, 0.2), position=X * 0.5, orientation=ASKEW, mass=2, **options)


BAR_INERTIA = 2 * ((1 + 0.1**2) / 12 + 0.25)
"""The moment of inertia of that bar about the line through the origin along `Z`."""


def record(world, steps, read):
    return np.array([read() for _ in range(steps) if run(world, 1)])


def period_of(values):
    """Return the mean time between the rising zero crossings of a value that was read after each step."""
    at = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    return np.diff(at - values[at] / (values[at + 1] - values[at])).mean() / 60


def twisted(world, body, torque, steps=90):
    for _ in range(steps):
        body.apply_torque(torque)
        world.step()


def test_a_physical_pendulum_on_a_tilted_hinge_has_its_period():
    world = World3D(gravity=X * G + Y * 0.3 + Z * 4, sleep=False)
    hinge = world.add_hinge(None, bar(world), ORIGIN, axis=Z)
    angles = record(world, 400, lambda: hinge.angle) - math.atan2(0.3, G)
    assert period_of(angles) == pytest.approx(math.tau * math.sqrt(BAR_INERTIA / math.hypot(G, 0.3)), rel=1e-3)
    assert (np.ptp(angles[-100:]), hinge.error) == (pytest.approx(0.6 / G, rel=0.01), pytest.approx(0, abs=1e-5))
    assert hinge.axis == pytest.approx(Z)


def test_a_conical_pendulum_keeps_its_height_and_its_tension():
    world, place, rate = World3D(), Vec3(0.6, -0.8, 0), math.sqrt(G / 0.8)
    bob = world.add_body(Sphere(0.1), position=place, velocity=(0, 0, -0.6 * rate), spin=(0, rate, 0), mass=3)
    joint = world.add_ball_joint(None, bob, ORIGIN)
    path = record(world, 240, lambda: bob.position)
    assert (period_of(path[:, 0]), joint.force) == pytest.approx((math.tau / rate, 3 * G / 0.8), rel=0.01)
    assert path[:, 1] == pytest.approx(-0.8, abs=0.015)


def test_a_top_precesses_about_its_pivot():
    world, spin = World3D(), 100
    rate = G * 0.2 / (0.5 * 0.3**2 * spin)  # A level top precesses steadily at m g l / (I ω).
    motion = {"velocity": (0.2 * rate, 0, 0), "spin": (0, rate, spin), "orientation": (1, 0, 0, 1)}
    top = world.add_body(Cylinder(0.3, 0.05), position=(0, 0, 0.2), **motion)
    world.add_ball_joint(None, top, ORIGIN)
    path = record(world, 180, lambda: top.position)
    assert math.atan2(path[-1, 0], path[-1, 2]) == pytest.approx(3 * rate, rel=0.01)
    assert path[:, 1] == pytest.approx(0, abs=0.003)


def test_a_motor_gives_its_torque_until_it_has_its_speed_and_the_angle_counts_turns():
    world = weightless()
    hinge = world.add_hinge(None, bar(world), ORIGIN, axis=Z, motor_speed=6, max_torque=2)
    run(world, 60)
    assert (hinge.b.spin.dot(Z), hinge.torque) == pytest.approx((2 / BAR_INERTIA, 2), rel=2e-3)
    assert run(world, 180).bodies[0].spin == pytest.approx(Z * 6, abs=1e-3)
    assert hinge.angle == pytest.approx(6 * 4 - 0.5 * 6 * 3 * BAR_INERTIA, rel=2e-3)


def test_a_hinge_counts_more_than_half_a_turn_in_a_step():
    world = weightless()
    hinge = world.add_hinge(None, world.add_body(Sphere(0.2), spin=Z * 400), ORIGIN, axis=Z)
    run(world, 30)
    assert hinge.angle == pytest.approx(200, rel=1e-3)


def test_a_motor_between_free_bodies_keeps_the_angular_momentum():
    world = weightless()
    a, b = world.add_bodies(Sphere(0.5), [ORIGIN, Z * 2], mass=[3, 1])
    world.add_hinge(a, b, Z, axis=Z, motor_speed=4)
    run(world, 30)
    assert (a.spin, b.spin) == (pytest.approx(-Z, abs=1e-3), pytest.approx(Z * 3, abs=1e-3))


@pytest.mark.parametrize(("torque", "limit"), [(5, 4.0), (-5, -0.3)])
def test_a_hinge_stops_at_its_limits(torque, limit):
    world = weightless()
    hinge = world.add_hinge(None, bar(world), ORIGIN, axis=Z, limits=(-0.3, 4))
    twisted(world, hinge.b, Z * torque)
    assert (hinge.angle, hinge.torque) == pytest.approx((limit, -torque), rel=1e-3)


@pytest.mark.parametrize("kind", ["hinge", "ball_joint", "weld"])
def test_an_angular_spring_rings_at_its_frequency_and_yields_by_hookes_law(kind):
    world, axis = weightless(), {"axis": Z} if kind == "hinge" else {}
    body = world.add_body(Cuboid(1, 0.2, 0.2), position=X * 0.5, orientation=ASKEW, spin=Z, velocity=Y * 0.5)
    joint = getattr(world, f"add_{kind}")(None, body, ORIGIN, hertz=2, damping_ratio=0, **axis)
    assert period_of(record(world, 100, lambda: body.position.dot(Y))) == pytest.approx(0.5, rel=0.01)
    joint.stiffness, joint.damping = 2000, 300
    twisted(world, body, Z * 400)
    assert math.atan2(body.position.dot(Y), body.position.dot(X)) == pytest.approx(0.2, rel=0.01)
    assert world.energy() == pytest.approx(0.5 * 2000 * 0.2**2, rel=0.02)
    joint.max_spring_torque = 100
    twisted(world, body, Z * 400, 5)
    assert (joint.torque if kind == "hinge" else joint.torque.dot(Z)) == pytest.approx(-100, rel=0.01)


@pytest.mark.parametrize("towards", [Y, -Z, (Y + Z).normalized()])
def test_a_ball_joint_stops_at_its_cone_in_every_direction(towards):
    world = weightless()
    joint = world.add_ball_joint(None, bar(world, angular_drag=3), ORIGIN, cone=0.7, twist=(-0.2, 0.4))
    twisted(world, joint.b, towards * 4)
    assert (joint.swing_angle, joint.torque.dot(towards)) == pytest.approx((0.7, -4), rel=0.01)
    assert joint.b.position.normalized().dot(X) == pytest.approx(math.cos(0.7), rel=1e-3)


@pytest.mark.parametrize(("torque", "limit"), [(0.1, 0.4), (-0.1, -0.2)])
def test_a_ball_joint_stops_at_the_limits_of_its_twist(torque, limit):
    world = weightless()
    joint = world.add_ball_joint(None, bar(world), ORIGIN, twist=(-0.2, 0.4))
    twisted(world, joint.b, X * torque, 40)
    assert (joint.twist_angle, joint.swing_angle) == pytest.approx((limit, 0), abs=1e-3)


@pytest.mark.parametrize("cone", [None, 1.0])
def test_friction_in_a_ball_joint_stops_a_swing_where_its_work_equals_the_energy(cone):
    world = weightless()
    joint = world.add_ball_joint(None, world.add_body(Sphere(0.5), mass=10, spin=(0, 0, 2)), ORIGIN, cone=cone)
    joint.max_torque = 2.5
    assert (run(world, 70).bodies[0].spin.length, joint.swing_angle) == pytest.approx((0, 2 / 2.5), abs=0.01)


def test_a_weld_holds_a_cantilever_and_reports_its_load():
    world = World3D()
    weld = world.add_weld(None, bar(world), ORIGIN)
    assert run(world, 20).bodies[0].position == pytest.approx(X * 0.5, abs=1e-5)
    assert (weld.force, *weld.torque) == pytest.approx((2 * G, *(X * 0.5).cross((0, 2 * G, 0))), abs=1e-2)


def test_a_slider_runs_down_its_axis_without_turning_and_stops_at_its_limit():
    world, axis = World3D(), Vec3(2, -1, 2) / 3
    slider = world.add_slider(None, bar(world), axis, ORIGIN, limits=(-1, 2))
    run(world, 60)
    assert slider.translation == pytest.approx(0.5 * G / 3, rel=5e-3)
    assert run(world, 30).bodies[0].position == pytest.approx(X * 0.5 + axis * 2, abs=1e-4)
    assert slider.b.orientation == pytest.approx(ASKEW, abs=1e-5)
    slider.motor_speed, slider.max_force = -5, 2 * (G / 3 + 1)
    assert run(world, 60).bodies[0].velocity == pytest.approx(-axis, abs=1e-2)


@pytest.mark.parametrize("direction", np.eye(3).tolist())
@pytest.mark.parametrize("add", ["add_ball_joint", "add_weld"])
def test_a_joint_breaks_above_its_break_force_in_any_direction(add, direction):
    world = World3D(gravity=Vec3(*direction) * G)
    balls = world.add_bodies(Sphere(0.1), [(0, 0, 0), (1, 1, 1)], mass=[0.98, 1.02])
    strong, weak = (getattr(world, add)(None, ball, ball.position, break_force=G) for ball in balls)
    world.step()
    assert ([event.joint for event in world.events.broken], world.joints) == ([weak], (strong,))


def test_two_hinges_share_the_weight_of_a_door():
    world = World3D(gravity=Y * -G)
    door = world.add_body(
        Cuboid(1, 2, 0.05), position=X * 0.5, orientation=ASKEW, mass=20, spin=Y * 3, velocity=Z * -1.5
    )
    hinges = [world.add_hinge(None, door, Y * height, axis=Y) for height in (-0.8, 0.8)]
    assert record(world, 120, lambda: [hinge.force for hinge in hinges]).max() < 20 * G
    assert hinges[0].angle == pytest.approx(6, rel=0.01)


def test_a_chain_does_not_stretch_under_a_ball_that_keeps_its_spin():
    world = World3D()
    links = list(world.add_bodies(Cuboid(0.1, 0.5, 0.1), [(0, -0.25 - 0.5 * k, 0) for k in range(10)], mass=1))
    ball = world.add_body(Sphere(0.25), position=(0, -5.25, 0), mass=1000, spin=(0, 5, 0), velocity=(0.3, 0, 0))
    pairs = zip([None, *links], [*links, ball], strict=True)
    joints = [world.add_ball_joint(a, b, (0, -0.5 * k, 0)) for k, (a, b) in enumerate(pairs)]
    assert record(world, 120, lambda: sum(joint.error for joint in joints)).max() < 1e-3
    assert (joints[0].force, ball.spin.y) == pytest.approx((1010 * G, 5), rel=0.02)


def car():
    """Return a world, and the chassis, front wheels and rear wheels of a car that points along x."""
    world = World3D()
    world.add_body(Plane(), kind="static", friction=1)
    chassis = world.add_body(Cuboid(3, 0.4, 1.2), position=(0, 0.7, 0), mass=800)
    places = [(x, 0.4, z) for x in (1.25, -1.25) for z in (0.8, -0.8)]
    wheels = [world.add_wheel(chassis, body) for body in world.add_bodies(Sphere(0.4), places, mass=20, friction=1)]
    return world, chassis, wheels[:2], wheels[2:]


def test_a_car_sags_on_its_springs_and_drives_at_the_speed_of_its_wheels():
    world, chassis, front, rear = car()
    run(world, 120)
    assert [wheel.translation for wheel in front + rear] == pytest.approx([G / (2 * math.tau) ** 2] * 4, rel=0.01)
    for wheel in rear:
        wheel.motor_speed, wheel.max_torque = -20, 400
    run(world, 120)
    assert (chassis.velocity.x, rear[0].torque) == pytest.approx((2 * 2000 / (880 + 0.4 * 80), -400), rel=0.02)
    assert run(world, 180).bodies[1].velocity == pytest.approx((8, 0, 0), abs=0.02)


def test_a_steered_car_follows_ackermanns_circle():
    world, chassis, front, rear = car()
    rear[0].motor_speed, rear[0].max_torque = -8, 1000
    for wheel, side in zip(front, (0.8, -0.8), strict=True):
        wheel.steer = math.atan(2.5 / (8 + side))
    run(world, 240)
    assert chassis.velocity_at(chassis.to_world((-1.25, 0, 0))).length / chassis.spin.y == pytest.approx(8, rel=0.02)
    assert front[0].spin_axis.dot(rear[0].spin_axis) == pytest.approx(math.cos(front[0].steer), abs=1e-4)


@pytest.mark.parametrize("holder", ["rod", "spring", "rope", "cloth", "grab"])
def test_a_box_that_is_held_by_a_corner_turns_to_hang_below_it(holder):
    world, corner = World3D(sleep=False), Vec3(0.2, 0.1, 0.15)
    box = world.add_body(Cuboid(0.4, 0.2, 0.3), mass=0.5, drag=3, angular_drag=3)
    if holder == "rope":
        world.add_rope([corner + (0, 1, 0), corner], end=box, segments=5)
    elif holder == "cloth":
        world.add_cloth(corner + (-0.3, 0.6, 0), (0.6, 0.6), (5, 5), pins=[0, 4], radius=0.01, drag=3).pin(22, to=box)
    elif holder == "grab":
        world.grab(corner, box)
    else:
        getattr(world, f"add_{holder}")(None, box, anchor_a=corner + (0, 1, 0), anchor_b=corner)
    held = run(world, 240).bodies[0].to_world(corner)
    assert held - box.position == pytest.approx((0, corner.length, 0), abs=0.02)
    assert held == pytest.approx(corner, abs=0.15 if holder in ("spring", "cloth") else 0.01)


def test_a_hinge_on_a_turntable_is_carried_round():
    world = weightless()
    table = world.add_body(Cuboid(0.1, 0.1, 0.1), kind="kinematic", spin=(0, math.pi / 2, 0))
    hinge = world.add_hinge(table, world.add_body(Sphere(0.2), position=(2, 0, 0)), (1, 0, 0))
    assert run(world, 60).bodies[1].position == pytest.approx((0, 0, -2), abs=1e-3)
    assert (*hinge.axis, *hinge.anchor_a) == pytest.approx((1, 0, 0, 0, 0, -1), abs=1e-4)


def test_a_ball_that_hangs_by_its_origin_turns_its_centre_of_mass_down():
    world = World3D()
    ball = world.add_body(Sphere(0.5), center_of_mass=(0.3, 0, 0), angular_drag=5, drag=5)
    rod = world.add_rod(None, ball, anchor_a=(0, 1, 0))
    assert run(world, 240).bodies[0].to_world((0.3, 0, 0)) == pytest.approx((0, -0.3, 0), abs=0.01)
    assert rod.error < 1e-5


def centipede(world, count, **options):
    """Add a row of capsules, which are joined by ball joints and hinges in turn, and return the joints."""
    places = [X * (0.4 * k) + (0, 2, 0) for k in range(count)]
    bodies = world.add_bodies(Capsule((-0.12, 0, 0), (0.12, 0, 0), 0.06), places, orientations=ASKEW)
    return [
        world.add_hinge(bodies[k], bodies[k + 1], places[k] + X * 0.2, axis=Z, limits=(-0.1, 0.6), **options)
        if k % 2
        else world.add_ball_joint(bodies[k], bodies[k + 1], places[k] + X * 0.2, cone=0.4, twist=(-0.1, 0.3), **options)
        for k in range(count - 1)
    ]


@pytest.mark.parametrize("friction", [None, 0.2])
def test_a_ragdoll_in_lanes_moves_as_one_that_is_solved_directly(friction):
    ends = []
    for break_force in (None, 1e9):  # A joint that can break is never solved in a lane.
        world = weightless()
        joints = centipede(world, 10, break_force=break_force, max_torque=friction)
        for _ in range(40):
            joints[0].a.apply_torque(X * 0.5 + Y + Z * 2)
            joints[-1].b.apply_torque(X * -0.5 - Y - Z * 2)
            world.step()
        assert len(world._state.joint_solver.limbs) == (0 if break_force else 2)
        ends.append(world.bodies.positions)
    assert ends[0] == pytest.approx(ends[1], abs=0.02)


def test_a_fallen_ragdoll_keeps_its_limits_and_sleeps_and_a_fork_follows_it_exactly():
    world = World3D()
    world.add_body(Plane(), kind="static")
    world.add_body(Cuboid(0.5, 0.5, 0.5), position=X * 1.8 - (0, X.y * 1.8 - 0.25, 0), kind="static")
    joints = centipede(world, 12, max_torque=0.1)
    fork = run(world, 45).fork()
    assert run(world, 400).state_hash() == run(fork, 400).state_hash()
    assert not world.bodies.awake.any()
    assert max(joint.error for joint in joints) < 2e-3
    assert all(joint.swing_angle < 0.41 and -0.11 < joint.twist_angle < 0.31 for joint in joints[::2])
    assert all(-0.11 < joint.angle < 0.61 for joint in joints[1::2])


def test_a_world_lists_its_joints_as_the_classes_of_2d():
    world = World3D()
    body = bar(world)
    made = (
        world.add_ball_joint(None, body, ORIGIN),
        world.add_hinge(None, body, ORIGIN),
        world.add_weld(None, body),
        world.add_slider(None, body, Y),
        world.add_wheel(None, body),
    )
    assert [type(joint) for joint in world.joints] == [type(joint) for joint in made]
    assert all(map(isinstance, made, (BallJoint, Hinge, Weld, Slider, Wheel)))
    assert (made[0].axis, made[0].cone, made[0].twist) == (pytest.approx(X), None, None)


@pytest.mark.parametrize(
    ("add", "arguments", "options", "message"),
    [
        ("ball_joint", [(0, 0)], {}, "anchor must be three numbers"),
        ("ball_joint", [ORIGIN], {"cone": 45}, "cone must be .*3.14"),
        ("ball_joint", [ORIGIN], {"cone": 0}, "cone must be positive.*add_hinge"),
        ("ball_joint", [ORIGIN], {"twist": (1, -1)}, r"twist must be \(low, high\)"),
        ("ball_joint", [ORIGIN], {"twist": (-30, 30)}, "the lower of twist must be"),
        ("ball_joint", [ORIGIN], {"cones": 1}, 'no option "cones"; did you mean "cone"'),
        ("ball_joint", [ORIGIN], {"axis": ORIGIN}, "axis must be a direction"),
        ("hinge", [ORIGIN], {"axis": (0, 1)}, "axis must be three numbers"),
        ("hinge", [ORIGIN], {"max_force": 1}, 'did you mean "max_torque"'),
        ("slider", [(0, math.nan, 0)], {}, "axis y must be finite"),
        ("wheel", [], {"spin_axis": ORIGIN}, "spin_axis must be a direction"),
        ("wheel", [], {"steer": 30}, "steer must be"),
    ],
)
def test_a_bad_argument_is_named_and_adds_no_joint(add, arguments, options, message):
    world = World3D()
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(world, f"add_{add}")(None, bar(world), *arguments, **options)
    assert world.joints == ()
