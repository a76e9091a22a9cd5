"""Tests that the quick calls on one body accept, refuse and do exactly what the general code does."""

import gc
import itertools
import math
import numbers
import weakref
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import Box, Circle, Cuboid, RemovedError, Sphere, Vec2, Vec3, World, World3D
from sandbox.physics.base import checks
from sandbox.physics.base.coordinates import anchors_of
from sandbox.physics.geometry.mass import mass_data_of
from sandbox.physics.geometry.rotations3d import check_orientations

EDGES = [sign * edge for limit in (1e9, 1e15) for edge in (limit, math.nextafter(limit, math.inf)) for sign in (1, -1)]
NUMBERS = [0, 3, 0.0, -0.0, 0.25, 5e-324, *EDGES, 10**9, 10**9 + 1, 10**15 + 1, 10**400, math.inf, -math.inf, math.nan]
NUMBERS += [True, np.True_, np.float64(2), np.float32(0.1), np.int8(-128), np.float64("nan"), Fraction(1, 3)]
NUMBERS += [Decimal(1), 1j, "1", None, [1], np.array(1.0)]
NOT_PAIRS = [None, 1.0, "", "ab", "abc", (), (1,), (1, 2, 3), np.zeros(3), np.zeros((2, 2)), np.array(1.0)]
VECTORS = [*((x, 0.5) for x in NUMBERS), *([1, y] for y in NUMBERS), *NOT_PAIRS, np.array([1, 2]), range(2), Vec2(1, 2)]


def outcome(action, *arguments):
    """Return a description of an action's result or error, in which types and the sign of zero count."""
    try:
        return repr(action(*arguments))
    except (TypeError, ValueError, AttributeError, RemovedError) as error:
        return f"{type(error).__name__}: {error}"


def is_acceptable(value, allowed):
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and allowed.low <= value <= allowed.high


def thorough_vector(name, value, allowed):
    """Check a vector one component at a time, with no quick path."""
    try:
        x, y = value
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must be two numbers, got {checks.shown(value)}") from None
    return Vec2(checks.number(f"{name} x", x, allowed), checks.number(f"{name} y", y, allowed))


@pytest.mark.parametrize("allowed", [checks.ANY, checks.COORDINATE, checks.POSITIVE, checks.FRACTION])
def test_the_checks_accept_just_the_real_numbers_in_range(allowed):
    for value in NUMBERS:
        result = outcome(checks.number, "n", value, allowed)
        assert result == repr(float(value)) if is_acceptable(value, allowed) else "Error: n must be" in result
        result = outcome(checks.vector3, "v", (1, 1.0, value), allowed)
        is_vector = is_acceptable(value, allowed)
        assert result == repr(Vec3(1.0, 1.0, float(value))) if is_vector else "Error: v z must be" in result
    for value in VECTORS:
        assert outcome(checks.vector, "v", value, allowed) == outcome(thorough_vector, "v", value, allowed)


CALLS = {
    "position": (checks.COORDINATE, lambda body, value: setattr(body, "position", value)),
    "velocity": (checks.COORDINATE, lambda body, value: setattr(body, "velocity", value)),
    "point": (checks.COORDINATE, lambda body, value: (body.to_world(value), body.to_local(value))),
    "force": (checks.ANY, lambda body, value: body.apply_force(value, point=(2, 1))),
    "impulse": (checks.ANY, lambda body, value: body.apply_impulse(value)),
}


@pytest.mark.parametrize("kind", ["dynamic", "kinematic", "static"])
@pytest.mark.parametrize("name", CALLS)
def test_a_quick_call_accepts_and_refuses_what_the_thorough_check_does(name, kind):
    (allowed, call), world = CALLS[name], World()
    body = world.add_body(Box(1, 2), position=(1, 2), angle=0.3, mass=3, kind=kind)
    world.step()
    start = world.snapshot()
    for value in VECTORS:
        results = []
        for action in call, lambda body, value: call(body, thorough_vector(name, value, allowed)):
            world.restore(start)
            results.append((outcome(action, body, value), world.state_hash()))
        assert results[0] == results[1], value


ANY_NUMBER = st.floats() | st.integers() | st.floats(width=32).map(np.float32) | st.sampled_from(NUMBERS)


@settings(max_examples=200)
@given(name=st.sampled_from(list(CALLS)), value=st.tuples(ANY_NUMBER, ANY_NUMBER))
def test_a_quick_call_agrees_with_the_thorough_check_on_any_pair(shared_world, name, value):
    (allowed, call), (world, body, start), results = CALLS[name], shared_world, []
    for action in call, lambda body, value: call(body, thorough_vector(name, value, allowed)):
        world.restore(start)
        results.append((outcome(action, body, value), world.state_hash()))
    assert results[0] == results[1]


@pytest.fixture(scope="module")
def shared_world():
    world = World()
    body = world.add_body(Box(1, 2), position=(1, 2), angle=0.3, mass=3)
    world.step()
    return world, body, world.snapshot()


def test_an_impulse_may_take_each_component_of_the_velocity_to_its_limit_and_no_further():
    body = World().add_body(Circle(1), mass=1)
    body.apply_impulse((1e9, -1e9))
    with pytest.raises(ValueError, match="velocity after this impulse x must be at most"):
        body.apply_impulse((1e-6, 0))
    assert body.velocity == (1e9, -1e9)


SHARED = {"mass": 2.5, "density": 3, "friction": 0.1, "restitution": 1, "drag": 2, "angular_drag": 1, "group": -4}
SHARED |= {"gravity_scale": 0, "fixed_rotation": True, "layer": "a", "collides_with": {"b"}, "color": "#102030"}
SHARED |= {"tag": "t"}
ONLY_2D = {"position": (3, 4), "velocity": (1, 0), "angle": 1, "spin": 2, "sensor": True, "one_way": True}
ONLY_2D |= {"surface_speed": 1, "rolling_resistance": 0.1}
ONLY_3D = {"position": (3, 4, 5), "velocity": (0, 0, 1), "spin": (0, 1, 0), "orientation": (1, 2, 3, 4)}
PLURALS = {"position": "positions", "velocity": "velocities", "angle": "angles", "spin": "spins"}
PLURALS |= {"orientation": "orientations"}


@pytest.mark.parametrize("kind", ["dynamic", "kinematic", "static"])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_assigning_to_one_body_does_what_assigning_to_a_sequence_of_it_does(dimensions, kind):
    world, shape = (World(), Circle(0.5)) if dimensions == 2 else (World3D(), Sphere(0.5))
    body, other = (world.add_body(shape, position=(x, 0, 0)[:dimensions]) for x in (0, 2))
    world.add_rod(body, other, anchor_a=(0.2, 0.3, 0)[:dimensions])
    world.step()
    body.kind = kind
    world.step()
    start, many = world.snapshot(), world.bodies[:1]
    options = [*(SHARED | (ONLY_2D if dimensions == 2 else ONLY_3D)).items(), ("kind", "static"), ("kind", "dynamic")]
    for name, value in options:
        results = []
        for target, attribute in (body, name), (many, PLURALS.get(name, name)):
            world.restore(start)
            world.step()
            error = outcome(setattr, target, attribute, value).partition(", got")[0]
            assert np.array_equal(getattr(body, name), getattr(many, PLURALS.get(name, name))[0]), name
            edited = world.state_hash()
            world.step()
            results.append((error, edited, world.state_hash()))
        assert results[0] == results[1], name


def test_a_tuple_is_normalised_to_the_same_quaternion_as_a_list():
    for parts in np.random.default_rng(0).uniform(-1, 1, (2000, 4)).tolist():
        assert check_orientations("q", tuple(parts), None).tolist() == check_orientations("q", parts, None).tolist()


@pytest.mark.parametrize("push", ["apply_force", "apply_impulse"])
def test_a_push_wakes_a_sleeping_body_even_after_a_query(push):
    world = World(gravity=(0, 0))
    body = world.add_body(Circle(1), mass=1)
    for _ in range(120):
        world.step()
    assert not body.awake
    for _ in range(2):
        getattr(body, push)((6, 0))
        assert world.raycast((-5, 0), (5, 0)).body == body
    world.step()
    assert body.velocity.x == pytest.approx(12 * world.dt if push == "apply_force" else 12)
    assert body.position.x > 0


def test_turning_a_kinematic_body_turns_the_anchors_of_joints_added_or_restored_since_it_last_turned():
    world, quarter = World3D(), (0, 0, math.sqrt(0.5), math.sqrt(0.5))
    arm, ball = world.add_body(Cuboid(2, 1, 1), kind="kinematic"), world.add_body(Sphere(0.1), position=(0, -3, 0))
    world.add_rod(None, ball, anchor_a=(0, 5, 0))
    arm.orientation = (0, 0, 0, -1)
    rod = world.add_rod(arm, ball, anchor_a=(1, 0, 0))
    with_rod = world.snapshot()
    for _ in range(2):
        arm.orientation = quarter
        assert rod.anchor_a == pytest.approx((0, 1, 0))
        rod.remove()
        arm.orientation = (0, 0, 0, 1)
        world.restore(with_rod)


def test_a_handle_follows_its_row_when_the_table_grows_or_is_restored():
    world = World(gravity=(0, 0))
    body = world.add_body(Circle(0.1), position=(1, 2))
    small = world.snapshot()
    assert body.position == (1, 2)
    world.add_particles(np.arange(2000).reshape(-1, 2) + 10)
    body.velocity = (60, 0)
    world.step()
    assert body.position == pytest.approx((2, 2))
    world.restore(small)
    assert (body.position, body.velocity) == ((1, 2), (0, 0))


def test_every_call_on_a_removed_body_raises_even_if_its_row_is_reused():
    for world, shape, vector in (World(), Circle(1), (1, 2)), (World3D(), Sphere(1), (1, 2, 3)):
        body = world.add_body(shape)
        body.remove()
        world.add_body(shape)
        before = world.state_hash()
        for name, value in (SHARED | (ONLY_2D if len(vector) == 2 else ONLY_3D)).items():
            assert outcome(setattr, body, name, value).startswith("RemovedError")
            assert name == "tag" or outcome(getattr, body, name).startswith("RemovedError")
        for call in body.apply_force, body.apply_impulse, body.to_world, body.to_local, body.move_to:
            assert outcome(call, vector).startswith("RemovedError")
        assert world.state_hash() == before


def test_every_handle_of_a_body_keeps_its_last_tag_through_removals_and_restores():
    world = World()
    empty = world.snapshot()
    first = world.add_body(Circle(1), tag="a")
    alive = world.snapshot()
    first.remove()
    world.restore(alive)
    second = world.bodies[0]
    second.tag = "b"
    world.bodies.remove()
    assert (first.tag, second.tag) == ("b", "b")
    world.restore(alive)
    first.tag = "c"
    world.restore(empty)
    assert (first.tag, second.tag, first.alive) == ("c", "c", False)
    assert not world._state.bodies.holders


def test_a_world_whose_handles_were_used_is_freed_without_a_garbage_collection():
    gc.disable()
    try:
        world = World()
        world.add_body(Circle(1))
        assert [body.position for body in world.bodies] == [(0, 0)]
        state = weakref.ref(world._state)
        del world
        assert state() is None
    finally:
        gc.enable()


def test_a_joint_reports_the_anchors_that_the_array_code_finds():
    world = World()
    a, b = (world.add_body(Box(1, 1), position=(x, 1), spin=x) for x in (1, 3))
    rod = world.add_rod(a, b, anchor_a=(1.3, 1.2), anchor_b=(2.9, 0.7))
    world.advance(0.08)
    for end, anchor in ("a", rod.anchor_a), ("b", rod.anchor_b):
        assert anchor == pytest.approx(anchors_of(world._state, [rod._index], end)[0], abs=1e-15)


def test_one_shape_has_the_mass_data_that_the_general_sum_gives():
    ignored = Circle(1, sensor=True)
    shapes = [Circle(0.3, center=(-0.0, 2)), Box(1, 3, center=(1, 2), angle=0.4, density=7)]
    for shape, density in itertools.product(shapes, (1.0, 0.3)):
        assert repr(mass_data_of([shape], density)) == repr(mass_data_of([shape, ignored], density))
