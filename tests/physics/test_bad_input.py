"""Bad input raises an error that names the cause, and leaves the world as it was."""

import math
import pickle

import numpy as np
import pytest

from sandbox import (
    Box,
    Capsule,
    Chain,
    Circle,
    Polygon,
    Segment,
    SimulationError,
    Sphere,
    Vec2,
    Vec3,
    Water,
    World,
    World3D,
)
from tests.setups import earth, run

NAN, BALL = math.nan, Circle(1)


@pytest.fixture
def world():
    world = earth()
    world.add_body(BALL)
    world.add_body(Box(1, 1), position=(3, 0))
    return run(world, 2)


SHAPES = [
    (lambda: Circle(-0.5), "Circle radius must be positive, got -0.5"),
    (lambda: Circle(NAN), "radius must be finite"),
    (lambda: Circle("1"), "radius must be a number"),
    (lambda: Box(1, 0), "Box height must be positive"),
    (lambda: Box(1, 1, center=(1, 2, 3)), "center must be two numbers"),
    (lambda: Capsule((0, 0), (0, 0), 1), "Capsule length"),
    (lambda: Segment((0, 0), (math.inf, 0)), "Segment b x must be finite"),
    (lambda: Polygon([(0, 0), (1, 1), (2, 2)]), "not in a line"),
    (lambda: Polygon([(0, 0), (1, 1), (1, 0), (0, 1)]), "crosses itself"),
    (lambda: Polygon([1, 2, 3]), r"shape \(n, 2\)"),
    (lambda: Polygon([(0, 0), (4, 0), (4, 4), (2, -1), (0, 4)]), "crosses itself"),
    (lambda: Polygon([(0, 0), (4, 0), (4, 4), (2, 0), (0, 4)]), r"touches itself, at \(2, 0\)"),
    (lambda: Polygon([(0, 0), (2, 0), (4, 0), (2, 0), (0, 4)]), "crosses itself"),
    (lambda: Chain([(0, 0), (0, 0)]), "at least 2 different points"),
    (lambda: Chain([], loop=True), "at least 3 different points"),
    (lambda: Box(1, 1, friction=-1), "Box friction must be at least 0"),
    (lambda: Circle(1, sensor="yes"), "Circle sensor must be True or False"),
    (lambda: World(dt=0), "dt must be positive"),
    (lambda: World(substeps=2.5), "substeps must be a whole number"),
]


@pytest.mark.parametrize(("make", "message"), SHAPES)
def test_bad_shape_or_setting(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()


CALLS = [
    (lambda w, a, b: w.add_body(BALL, position=(NAN, 0)), "position x must be finite"),
    (lambda w, a, b: w.add_body(BALL, mass=0), 'mass must be positive.*kind="static".*pin'),
    (lambda w, a, b: w.add_body(BALL, density=-1), "density must be positive"),
    (lambda w, a, b: w.add_body(BALL, mass=1, density=1), "not both"),
    (lambda w, a, b: w.add_body(BALL, layer="new", friction=-1), "friction must be at least 0"),
    (lambda w, a, b: w.add_body(BALL, restitution=50), "restitution must be at most 10"),
    (lambda w, a, b: w.add_body(BALL, fricton=1), 'did you mean "friction"'),
    (lambda w, a, b: w.add_body(BALL, kind="statik"), 'did you mean "static"'),
    (lambda w, a, b: w.add_body(BALL, kind="static", velocity=(1, 0)), "static body cannot have a velocity"),
    (lambda w, a, b: w.add_body(BALL, color="red"), "#rrggbb"),
    (lambda w, a, b: w.add_body(BALL, collides_with="ground"), "set of layers"),
    (lambda w, a, b: w.add_body(), "needs mass"),
    (lambda w, a, b: w.add_body((0, 1)), "a shape must be"),
    (lambda w, a, b: w.add_bodies(BALL, np.zeros((4, 3))), r"positions must have shape \(n, 2\), got shape \(4, 3\)"),
    (lambda w, a, b: w.add_bodies(BALL, [(0, 0), (1, NAN)]), r"positions\[1, 1\] must be finite"),
    (lambda w, a, b: w.add_bodies(BALL, [(0, 0), (1,)]), "different lengths"),
    (
        lambda w, a, b: w.add_bodies(BALL, np.zeros((3, 2)), mass=[1, 2]),
        r"mass must be one number or have shape \(3,\)",
    ),
    (lambda w, a, b: w.add_bodies(BALL, np.zeros((2, 2)), scale=[1, 0]), r"scale\[1\] must be positive"),
    (lambda w, a, b: w.add_particles([(0, 0)], radius=0), "radius must be positive"),
    (lambda w, a, b: w.add_links(w.bodies, [(0, 2)]), "pairs must be whole numbers below 2"),
    (lambda w, a, b: w.add_links(w.bodies, [(1, 1)]), "itself"),
    (lambda w, a, b: w.add_rope([(0, 0)]), "at least two points"),
    (lambda w, a, b: w.add_rope([(0, 0), (2, 0)], length=1), "length must be at least 2"),
    (lambda w, a, b: w.add_rope([(0, 0), (2, 0)], end="loose"), "end cannot be 'loose'"),
    (lambda w, a, b: w.add_cloth((0, 0), (1, 1), (1, 5)), "grid columns"),
    (lambda w, a, b: w.add_cloth((0, 0), (1, 1), (5, 5), pins=[25]), "pins must be"),
    (lambda w, a, b: w.add_hinge(a, a, (0, 0)), "two different bodies"),
    (lambda w, a, b: w.add_hinge(a, World().add_body(BALL), (0, 0)), "b belongs to another world"),
    (lambda w, a, b: w.add_rod(None, a), "needs anchor_a"),
    (lambda w, a, b: w.add_rod(a, b, limits=(2, 1)), "limits must be"),
    (lambda w, a, b: w.add_spring(a, b, stiffness=1, hertz=1), "not a mix"),
    (lambda w, a, b: w.add_spring(a, b, stiffness=-1), "stiffness must be at least 0"),
    (lambda w, a, b: w.add_hinge(a, b, (0, 0), max_force=1), 'no option "max_force"; did you mean "max_torque"'),
    (lambda w, a, b: w.add_hinge(a, b, (0, 0), limits=(NAN, 1)), "limits must be"),
    (lambda w, a, b: w.add_hinge(a, b, (0, 0), limits=(math.inf, math.inf)), "lower of limits must be finite"),
    (lambda w, a, b: w.add_hinge(a, b, (0, 0), max_torque=-1), "max_torque must be at least 0"),
    (lambda w, a, b: w.add_weld(a, None), "b must be a Body"),
    (lambda w, a, b: w.add_weld(a, b, break_force=0), "break_force must be positive"),
    (lambda w, a, b: w.add_slider(a, b, (0, 0)), "axis must be a direction"),
    (lambda w, a, b: w.add_wheel(a, b, motor_speed=NAN), "motor_speed must be finite"),
    (lambda w, a, b: w.add_gear(a, b, 0), "away from zero"),
    (lambda w, a, b: w.add_pulley(a, b, a.position, (0, 5)), "a is at its wheel"),
    (lambda w, a, b: w.add_pulley(a, b, (0, 5), (3, 5), -1), "ratio must be positive"),
    (lambda w, a, b: w.add_rod(a, b, motor_speed=1), "without limits is rigid"),
    (lambda w, a, b: w.raycast((0, 0), (NAN, 0)), "end x must be finite"),
    (lambda w, a, b: w.raycast((0, 0), (1, 0), layer="x"), 'did you mean "layers"'),
    (lambda w, a, b: w.raycast((0, 0), (1, 0), ignore="x"), "ignore must be a Body"),
    (
        lambda w, a, b: w.raycasts(np.zeros((3, 2)), np.ones((4, 2))),
        r"starts must be one vector or have shape \(4, 2\)",
    ),
    (lambda w, a, b: w.overlapping(a), "a shape must be"),
    (lambda w, a, b: w.events.hits.of(3), "must be a Body, Bodies or a tag"),
    (lambda w, a, b: w.grab((NAN, 0)), "point x must be finite"),
    (lambda w, a, b: w.advance(-1), "seconds must be at least 0"),
    (lambda w, a, b: w.restore(World().snapshot()), "another world"),
    (lambda w, a, b: a.apply_force((1, 0), point=(NAN, 0)), "point x must be finite"),
    (lambda w, a, b: a.apply_impulse((NAN, 0)), "impulse x must be finite"),
    (lambda w, a, b: setattr(a, "velocity", 3), "velocity must be two numbers"),
    (lambda w, a, b: setattr(w, "gravity", (0, NAN)), "gravity y must be finite"),
    (lambda w, a, b: setattr(w.bodies, "mass", [1, -1]), r"mass\[1\] must be positive"),
]


@pytest.mark.parametrize(("call", "message"), CALLS)
def test_bad_call_changes_nothing(world, call, message):
    before = world.state_hash()
    with pytest.raises((TypeError, ValueError), match=message):
        call(world, *world.bodies)
    assert world.state_hash() == before


def test_slips_of_the_pen_are_errors_and_not_silent(world):
    with pytest.raises(AttributeError, match='did you mean "velocity"'):
        world.bodies[0].velocty = (1, 0)
    with pytest.raises(AttributeError, match='did you mean "gravity"'):
        world.gravty = (0, 0)
    with pytest.raises(ValueError, match="read-only"):
        world.bodies.positions[0] = (1, 1)


def test_step_that_would_diverge_names_the_body_and_changes_nothing(world):
    feather = world.add_body(BALL, position=(50, 0), mass=1e-12, tag="feather")
    feather.apply_force((1e15, 0))
    before = world.state_hash()
    with pytest.raises(SimulationError, match="feather"):
        world.step()
    assert world.state_hash() == before
    feather.remove()
    assert run(world, 1).time == pytest.approx(3 / 60)


def test_failed_step_names_the_cause_among_its_victims_and_wakes_and_breaks_nothing():
    worlds = earth(), earth()
    for world in worlds:
        world.add_body(Box(9, 1), position=(0, -0.5), kind="static")
        boxes = world.add_bodies(Box(1, 1), [(0, 0.5), (0, 1.5), (0, 2.5)], tag=["low", "middle", "top"], mass=1e-9)
        world.add_weld(boxes[0], boxes[1], break_force=1)
        run(world, 90)
    snapshot = world.snapshot()
    boxes[2].apply_force((0, -1e15))
    before = world.state_hash()
    with pytest.raises(SimulationError, match="top"):
        world.step()
    assert (world.state_hash(), len(world.joints), boxes[0].awake) == (before, 1, False)
    world.restore(snapshot)
    assert run(world, 9).state_hash() == run(worlds[0], 9).state_hash()


@pytest.mark.parametrize(("theirs", "ours"), [("angular_velocity", "spin"), ("elasticity", "restitution")])
def test_a_word_from_another_engine_leads_to_ours(theirs, ours):
    with pytest.raises(TypeError, match=f'did you mean "{ours}"'):
        World().add_body(Circle(1), **{theirs: 1})
    with pytest.raises(AttributeError, match=f'did you mean "{ours}"'):
        setattr(World().add_body(Circle(1)), theirs, 1)


def test_pickling_says_how_else_to_keep_a_world():
    for thing in (World(), World().snapshot()):
        with pytest.raises(TypeError, match="save a recording"):
            pickle.dumps(thing)


def test_a_springs_rest_is_its_length_and_is_checked_alike():
    world = World()
    spring = world.add_spring(None, world.add_body(Circle(1)), anchor_a=(0, 2))
    spring.rest = 3
    with pytest.raises(ValueError, match="at least 0"):
        spring.rest = -1
    assert spring.length == 3


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: Vec2(1, 2) + np.ones(3), "must be 2 numbers"),
        (lambda: (1, 2, 3) - Vec2(1, 2), "must be 2 numbers"),
        (lambda: Vec2(1, 2) + 1, "must be 2 numbers, got 1"),
        (lambda: Vec3(1, 2, 3) - (0, 1), r"must be 3 numbers, got \(0, 1\)"),
        (lambda: Vec3(1, 2, 3).dot((0, 1)), "must be 3 numbers"),
        (lambda: Vec3(1, 2, 3).rotated(0.3), "a quaternion must be 4 numbers"),
        (lambda: setattr(Vec2(1, 2), "x", 3), "assign a whole vector"),
        (lambda: setattr(Vec3(1, 2, 3), "z", 3), "assign a whole vector"),
        (lambda: World().add_body(Sphere(1)), "need a Scene3D or a World3D"),
    ],
)
def test_mixing_up_sizes_of_vector_is_named(act, message):
    with pytest.raises((TypeError, ValueError, AttributeError), match=message):
        act()


def test_likely_slips_are_warned_of():
    with pytest.warns(UserWarning, match=r"column \+ 10 \* row"):
        World().add_cloth((0, 0), (1, 1), (10, 10), pins=[(0, 0), (9, 9)])
    with pytest.warns(UserWarning, match="sinks in this water"):
        World3D().add_field(Water())
