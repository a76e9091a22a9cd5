"""Tests that run the same set-ups in our engine and in pymunk.

pymunk is a valid oracle for single hits, pendulums, springs, sliding, rolling, and the mass of circles and polygons. It
is not valid for piles, long chains, cradles or bullets, nor for the inertia of a capsule.
"""

import math

import numpy as np
import pytest

from sandbox import Box, Circle, Polygon, Vec2
from tests.peers import Pymunk
from tests.setups import earth, space

FINE = 16


def run_both(world, steps, slices=FINE):
    peer = Pymunk(world, slices)
    for _ in range(steps):
        world.step()
        peer.step()
    return peer


@pytest.mark.parametrize(
    "shapes",
    [
        [Circle(0.7, center=(1, 2))],
        [Box(2, 0.5, center=(1, 0), angle=0.4)],
        [Polygon([(0, 0), (0.5, 2), (3, 1), (2, -1)])],
        [Circle(0.5), Box(1, 3, center=(2, 0))],
    ],
)
def test_mass_and_inertia(shapes):
    world = space()
    body = world.add_body(*shapes, density=2.5)
    peer = Pymunk(world)
    twin = peer.bodies[body]
    assert (body.mass, body.inertia) == pytest.approx((twin.mass, twin.moment), rel=1e-9)


@pytest.mark.parametrize(
    ("target", "offset", "restitution"),
    [(Circle(0.5), 0, 0), (Circle(0.5), 0, 1), (Box(1, 3), 0, 0), (Box(1, 3), 1, 0.5), (Box(1, 3), 1, 1)],
)
def test_head_on_and_off_centre_hits(restitution, target, offset):
    world, material = space(), {"restitution": restitution, "friction": 0}
    world.add_body(Circle(0.5), position=(-1.25, offset), velocity=(15, 0), density=2, **material)
    world.add_body(target, **material)
    peer = run_both(world, 2, slices=2000)
    for body in world.bodies:
        twin = peer.bodies[body]
        assert (*body.velocity, body.spin) == pytest.approx((*twin.velocity, twin.angular_velocity), abs=15e-4)


@pytest.mark.parametrize("friction", [0, 0.1, 0.8])
def test_oblique_hit(friction):
    world, material = space(), {"restitution": 0.6, "friction": friction}
    world.add_body(Circle(0.5), position=(-2, 0.6), velocity=(4, 0), **material)
    world.add_body(Circle(0.5), **material)
    peer = run_both(world, 40)
    for body in world.bodies:
        assert body.velocity == pytest.approx(peer.bodies[body].velocity, abs=0.05 * 4)


def period(step, read):
    """Return the period, as the mean time between upward zero crossings."""
    values = np.array([(step(), read())[1] for _ in range(600)])
    rising = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    times = rising + values[rising] / (values[rising] - values[rising + 1])
    return np.diff(times).mean() / 60


@pytest.mark.parametrize(("joint", "tolerance"), [("rod", 0.001), ("hinge", 0.001), ("spring", 0.01)])
def test_period_of_a_swing(joint, tolerance):
    world = space() if joint == "spring" else earth()
    body = world.add_body(Box(0.3, 1), position=Vec2(0, -1.5).rotated(0.3), angle=0.3, mass=2)
    if joint == "spring":
        world.add_spring(None, body, anchor_a=(-2, body.position.y), length=2, stiffness=80)
    else:
        world.add_rod(None, body, anchor_a=(0, 0)) if joint == "rod" else world.add_hinge(None, body, (0, 0))
    peer = Pymunk(world, FINE)
    expected = period(peer.step, lambda: peer.bodies[body].position.x)
    assert period(world.step, lambda: body.position.x) == pytest.approx(expected, rel=tolerance)


@pytest.mark.parametrize(("shape", "friction", "tolerance"), [(Box(1, 1), 0.2, 0.005), (Circle(0.5), 0.8, 0.01)])
def test_sliding_and_rolling_down_an_incline(shape, friction, tolerance):
    world, slope = earth(), math.radians(-25)
    world.add_body(Box(100, 1), angle=slope, kind="static", friction=friction)
    body = world.add_body(shape, position=Vec2(0, 1).rotated(slope), angle=slope, friction=friction)
    twin = run_both(world, 120).bodies[body]
    assert body.velocity == pytest.approx(twin.velocity, rel=tolerance)
    assert body.spin == pytest.approx(twin.angular_velocity, rel=tolerance, abs=1e-3)
