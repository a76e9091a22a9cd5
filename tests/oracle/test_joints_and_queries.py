"""Tests of each joint and query that pymunk also has.

pymunk has no pulley, and needs two joints to build a weld or a slider.
"""

import math

import numpy as np
import pymunk
import pytest

from sandbox import Box, Capsule, Circle, Polygon, Segment
from tests.oracle.test_pymunk import FINE
from tests.peers import Pymunk
from tests.setups import earth, space


def pivot(a, b):
    return pymunk.PivotJoint(a, b, (0.5, 0))


def motor(a, b):
    twin = pymunk.SimpleMotor(a, b, -3)  # pymunk measures the rate of a relative to b, so the sign is reversed.
    twin.max_force = 4
    return twin


JOINTS = {
    "pivot": (lambda w, a, b: w.add_hinge(a, b, (0.5, 0)), [pivot]),
    "rotary limit": (
        lambda w, a, b: w.add_hinge(a, b, (0.5, 0), limits=(-0.3, 0.2)),
        [pivot, lambda a, b: pymunk.RotaryLimitJoint(a, b, -0.3, 0.2)],
    ),
    "rotary spring": (
        lambda w, a, b: w.add_hinge(a, b, (0.5, 0), stiffness=9, damping=0.3, rest=0.4),
        [pivot, lambda a, b: pymunk.DampedRotarySpring(a, b, -0.4, 9, 0.3)],
    ),
    "motor": (lambda w, a, b: w.add_hinge(a, b, (0.5, 0), motor_speed=3, max_torque=4), [pivot, motor]),
    "pivot and gear": (lambda w, a, b: w.add_weld(a, b), [pivot, lambda a, b: pymunk.GearJoint(a, b, 0, 1)]),
    "gear": (lambda w, a, b: w.add_gear(a, b, -2), [lambda a, b: pymunk.GearJoint(a, b, 0, -0.5)]),
    "pin": (
        lambda w, a, b: w.add_rod(a, b, anchor_a=(0.2, 0), anchor_b=(1, 0.1)),
        [lambda a, b: pymunk.PinJoint(a, b, (0.2, 0), (0, 0.1))],
    ),
    "slide": (
        lambda w, a, b: w.add_rod(a, b, anchor_a=(0.2, 0), limits=(0.5, 1.2)),
        [lambda a, b: pymunk.SlideJoint(a, b, (0.2, 0), (0, 0), 0.5, 1.2)],
    ),
    "spring": (
        lambda w, a, b: w.add_spring(a, b, anchor_a=(0.2, 0), length=0.5, stiffness=40, damping=1),
        [lambda a, b: pymunk.DampedSpring(a, b, (0.2, 0), (0, 0), 0.5, 40, 1)],
    ),
}


@pytest.mark.parametrize("name", JOINTS)
def test_two_joined_bodies_move_alike(name):
    world = earth()
    a, b = world.add_bodies(
        Box(0.8, 0.4), [(0, 0), (1, 0)], mass=[2, 1], spins=[1, -2], velocities=[(0, 1), (1, 0)], group=1
    )
    world.add_hinge(None, a, (-0.3, 0.1))
    peer, (ours, theirs) = Pymunk(world, 8 * FINE), JOINTS[name]
    peer.space.iterations = 30
    ours(world, a, b)
    peer.space.add(*(make(peer.bodies[a], peer.bodies[b]) for make in theirs))
    for _ in range(40):
        world.step()
        peer.step()
        for body in (a, b):
            assert body.position == pytest.approx(peer.bodies[body].position, abs=0.015)
            assert body.angle == pytest.approx(peer.bodies[body].angle, abs=0.04)


@pytest.mark.parametrize("turns", [False, True])
def test_groove(turns):
    """The groove is static and holds the body by its centre, because pymunk's groove joint is correct only then."""
    world = earth()
    body = world.add_body(Box(0.8, 0.4), velocity=(3, 0), spin=2)
    peer, limits = Pymunk(world, FINE), (-math.sqrt(2), 0.1 * math.sqrt(2))
    ends = peer.space.static_body, peer.bodies[body]
    peer.space.add(
        pymunk.GrooveJoint(*ends, (-1, -1), (0.1, 0.1), (0, 0)), *[pymunk.GearJoint(*ends, 0, 1)] * (not turns)
    )
    (world.add_wheel if turns else world.add_slider)(None, body, (1, 1), stiffness=0, limits=limits)
    for _ in range(70):
        world.step()
        peer.step()
        assert (*body.position, body.angle) == pytest.approx((*ends[1].position, ends[1].angle), abs=0.015)
    assert body.position == pytest.approx((-1, -1), abs=1e-4)


@pytest.fixture(params=range(3))
def clutter(request):
    """Return a world of every shape, its pymunk space, a map from pymunk's bodies to ours, and a random generator."""
    world, rng = space(), np.random.default_rng(request.param)
    triangle = Polygon([(0, 0), (1, 0.2), (0.3, 0.9)])
    for shape in (Circle(0.4), Box(1, 0.5), triangle, Capsule((0, 0), (0.9, 0), 0.2), Segment((0, 0), (1, 0))):
        places, angles, scale = rng.uniform(-20, 20, (80, 2)), rng.uniform(0, 7, 80), rng.uniform(0.3, 3, 80)
        world.add_bodies(shape, places, angles=angles, scale=scale, kind="static", layer=type(shape).__name__)
    peer = Pymunk(world)
    return world, peer.space, {twin: body for body, twin in peer.bodies.items()}, rng


@pytest.mark.parametrize("reach", [0, 0.7])
def test_point_query(clutter, reach):
    world, twin, ours, rng = clutter
    found = 0
    for point in rng.uniform(-20, 20, (300, 2)).tolist():
        expected = {ours[info.shape.body] for info in twin.point_query(point, reach, pymunk.ShapeFilter())}
        assert set(world.at(point, reach=reach)) == expected
        found += len(expected)
    assert found > 50


@pytest.mark.parametrize("radius", [0, 0.3])
def test_segment_query(clutter, radius):
    """Query pymunk shape by shape, because its tree ignores the radius of the cast.

    Only the cases that pymunk gets right are compared. So a cast starts outside every shape, and the round ends of
    segments, which pymunk can miss, are left out.
    """
    world, twin, ours, rng = clutter
    hits, layers = 0, {"Circle", "Box", "Polygon"} | (set() if radius else {"Segment"})
    shapes = [shape for shape in twin.shapes if ours[shape.body].layer in layers]
    for start, end in rng.uniform(-22, 22, (60, 2, 2)).tolist():
        if world.at(start, reach=radius):
            continue
        infos = [info for shape in shapes if (info := shape.segment_query(start, end, radius))]
        expected = min(infos, key=lambda info: info.alpha, default=None)
        hit = (
            world.shapecast(Circle(radius), start, end, layers=layers)
            if radius
            else world.raycast(start, end, layers=layers)
        )
        assert (hit and hit.body) == (expected and ours[expected.shape.body])
        if hit:
            assert (*hit.point, *hit.normal, hit.fraction) == pytest.approx(
                (*expected.point, *expected.normal, expected.alpha), abs=1e-4
            )
            hits += 1
    assert hits > 15


@pytest.mark.parametrize("shape", [Circle(0.8), Box(3, 1)])
def test_shape_query(clutter, shape):
    world, twin, ours, rng = clutter
    found = 0
    for x, y, angle in rng.uniform(-20, 20, (150, 3)).tolist():
        holder = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
        holder.position, holder.angle = (x, y), angle
        probe = pymunk.Circle(holder, 0.8) if isinstance(shape, Circle) else pymunk.Poly.create_box(holder, (3, 1))
        expected = {ours[info.shape.body] for info in twin.shape_query(probe)}
        assert set(world.overlapping(shape, (x, y), angle=angle)) == expected
        found += len(expected)
    assert found > 50


def test_conveyor():
    world = earth()
    belt = world.add_body(Box(40, 1), kind="static", surface_speed=3)
    bodies = [world.add_body(shape, position=(x, 1)) for x, shape in ((0, Box(1, 1)), (5, Circle(0.5)))]
    peer = Pymunk(world, FINE)
    next(iter(peer.bodies[belt].shapes)).surface_velocity = (3, 0)
    for _ in range(60):
        world.step()
        peer.step()
    for body in bodies:
        twin = peer.bodies[body]
        assert (*body.velocity, body.spin) == pytest.approx((*twin.velocity, twin.angular_velocity), abs=0.01)
