"""No edit between steps may leave a stale cache behind.

A world keeps its list of moving bodies, its still shapes and its joint graph from step to step, until an edit
says that they have changed. A fork starts with none of these caches. So if an edit fails to say so, the world and its
fork diverge.
"""

import functools
from types import SimpleNamespace

import numpy as np
import pytest

from sandbox import Box, Circle, Cuboid, Plane, Sphere, Water, Wind, World, World3D
from sandbox.physics.views import is_in_fabric
from tests.setups import run

STEPS = 3


def in_space(world, x, y):
    return (x, y, 0) if isinstance(world, World3D) else (x, y)


def add_ball(world, x, y, **options):
    shape = Sphere(0.5) if isinstance(world, World3D) else Circle(0.5)
    return world.add_body(shape, position=in_space(world, x, y), **options)


def add_slab(world, x, y, **options):
    shape = Cuboid(3, 1, 3) if isinstance(world, World3D) else Box(3, 1)
    return world.add_body(shape, position=in_space(world, x, y), **options)


def add_flat_parts(world, parts):
    """Add the parts that only 2D has. Each machine hangs in the air and never comes to rest."""

    def arm(x):
        return world.add_body(Box(2, 0.3), position=(x, 8), spin=1)

    def disc(x, y=8):
        return world.add_body(Circle(0.7), position=(x, y), spin=2)

    parts.crate = world.add_bodies(Box(1, 1), [(-30, 0.5), (-30, 1.5), (-30, 2.5)])[1]
    parts.hinge = world.add_hinge(None, first := arm(31), (30, 8), max_torque=20, hertz=0.3)
    parts.weld = world.add_weld(first, arm(32.5))
    parts.slider = world.add_slider(None, arm(40), (1, 0.5), max_force=20, hertz=0.5)
    parts.wheel = world.add_wheel(parts.slider.b, disc(40, 7.5), max_torque=20)
    gears = [world.add_hinge(None, disc(x), (x, 8)).b for x in (50, 51.3)]
    parts.gear = world.add_gear(*gears, 2)
    parts.pulley = world.add_pulley(disc(60), arm(63), (60, 40), (63, 40))
    parts.jelly = world.add_soft_body(Circle(0.6), position=(70, 5), particles=10)
    parts.hero = world.add_character((-40, 0.8))


@functools.cache
def busy_world(world_type):
    """Return a world in which some things sleep and others move, handles to those things, and a snapshot."""
    world, parts = world_type(), SimpleNamespace()
    at = functools.partial(in_space, world)
    ground = Plane() if world_type is World3D else Box(200, 1, center=(0, -0.5))
    world.add_body(ground, kind="static")
    parts.shelf = add_slab(world, -20, 0.5, kind="static")
    parts.sleeper = add_ball(world, -20, 1.5)
    parts.tied = add_ball(world, -15, 0.5)
    parts.resting_rod = world.add_rod(parts.tied, add_ball(world, -14.2, 0.5))
    parts.track = add_slab(world, -10, 0.5, kind="static")
    parts.roller = add_ball(world, -11, 1.5, velocity=at(1, 0))
    parts.lift = add_slab(world, -5, 1, kind="kinematic", velocity=at(0, 0.2))
    add_ball(world, -5, 2)
    parts.hook = add_ball(world, 0, 9, kind="static")
    parts.bob = add_ball(world, 2, 8)
    parts.rod = world.add_rod(parts.hook, parts.bob, max_force=50)
    parts.spring = world.add_spring(parts.bob, add_ball(world, 2.6, 8), hertz=3)
    parts.weight = add_ball(world, 11, 8, mass=1)
    parts.rope = world.add_rope([at(8, 8), at(10.5, 8)], segments=8, end=parts.weight, bend=0.01)
    parts.cloth = world.add_cloth(at(15, 8), (1, 1), (4, 4), pins=[0, 3], shear=50, bend=0.01)
    parts.cloth.velocities = at(2, 0)
    parts.particle = parts.cloth[9]
    parts.held = add_ball(world, 20, 5)
    world.add_rod(parts.held, add_ball(world, 21.5, 5))
    parts.grab = world.grab(at(20, 5))
    parts.swarm = world.add_swarm([at(-20.9, 4)])
    if world_type is World:
        add_flat_parts(world, parts)
    run(world, 50)
    assert [body.awake for body in (parts.sleeper, parts.tied, parts.roller, parts.bob)] == [False, False, True, True]
    return world, parts, world.snapshot()


def is_current(world):
    state = world._state
    return state.motion.moving_is_current and state.broad_phase.still_is_current and state.joint_graph.is_current


def check(world_type, edit):
    """Make an edit to a world whose caches are full, and compare its next steps with those of a fork."""
    world, parts, snapshot = busy_world(world_type)
    world.restore(snapshot)
    world.step()
    assert is_current(world), "the world must keep its caches, or this test shows nothing"
    edit(world, parts)
    fork = world.fork()
    assert run(world, STEPS).state_hash() == run(fork, STEPS).state_hash(), "the fork moves differently"


def cases(shared, flat, spatial=None):
    """Return pytest parameters for the cases that both dimensions have, and for those of 2D and of 3D alone."""
    by_type = {World: shared | flat, World3D: shared | (spatial or {})}
    return [
        pytest.param(world_type, name, value, id=f"{world_type.__name__}-{name}")
        for world_type, values in by_type.items()
        for name, value in values.items()
    ]


BODIES = ("shelf", "sleeper", "tied", "track", "roller", "lift", "hook", "bob", "particle", "held")
BODY_OPTIONS = cases(
    {
        "mass": [40],
        "density": [40],
        "friction": [0],
        "restitution": [0.9],
        "gravity_scale": [-1],
        "drag": [5],
        "angular_drag": [5],
        "fixed_rotation": [True],
        "layer": ["other"],
        "collides_with": [()],
        "group": [1],
        "enabled": [False],
        "kind": ["static", "kinematic", "dynamic"],
    },
    {
        "angle": [0.4],
        "spin": [3],
        "velocity": [(1, 2)],
        "sensor": [True],
        "one_way": [True],
        "detects_sensors": [True],
        "ground_friction": [0.4],
        "surface_speed": [2],
        "rolling_resistance": [0.3],
    },
    {"orientation": [(0, 0, 0.2, 1)], "spin": [(1, 2, 3)], "velocity": [(1, 2, 0.5)]},
)


def is_allowed(body, option, value):
    if option in ("velocity", "spin"):
        return body.kind != "static"
    if option == "enabled":
        return not is_in_fabric(body)
    return not (value == "dynamic" and isinstance(body.shapes[0], Cuboid))


def assign(target, name, value):
    return lambda world, parts: setattr(getattr(parts, target), name, value)


def faults_among(world_type, edits):
    """Return the names of the edits that fail the check."""
    faults = []
    for name, edit in edits.items():
        try:
            check(world_type, edit)
        except AssertionError as error:
            faults.append(f"{name}: {str(error).splitlines()[0]}")
    return faults


@pytest.mark.parametrize(("world_type", "option", "values"), BODY_OPTIONS)
def test_after_setting_an_option_of_any_body_a_world_moves_like_its_fork(world_type, option, values):
    world, parts, snapshot = busy_world(world_type)
    world.restore(snapshot)
    edits = {
        f"{name} = {value}": assign(name, option, value)
        for name in BODIES
        for value in values
        if is_allowed(getattr(parts, name), option, value)
    }
    assert faults_among(world_type, edits) == []


BODY_ACTIONS = cases(
    {
        "position": lambda world, body: setattr(body, "position", body.position + in_space(world, 0.3, 0.2)),
        "move_to": lambda world, body: body.move_to(body.position + in_space(world, 0.03, 0.02)),
        "apply_force": lambda world, body: body.apply_force(in_space(world, 5, 20)),
        "apply_impulse": lambda world, body: body.apply_impulse(in_space(world, 0.1, 0.2)),
        "apply_torque": lambda world, body: body.apply_torque(np.full(np.shape(body.spin), 0.1).tolist()),
        "remove": lambda world, body: body.remove(),
        "add a ball on top": lambda world, body: add_ball(world, body.position.x, body.position.y + 0.9),
        "add a wall": lambda world, body: add_slab(world, body.position.x + 1.9, body.position.y, kind="static"),
        "ignore": lambda world, body: [world.ignore(body, other) for other in world.bodies[:6] if other != body],
        "add_rod": lambda world, body: world.add_rod(body, add_ball(world, body.position.x + 1, 12)),
        "add_spring": lambda world, body: world.add_spring(None, body, anchor_a=in_space(world, 0, 30), length=20),
        "grab": lambda world, body: body.kind == "dynamic" and world.grab(body.position, body).move_to(world.gravity),
        "explode": lambda world, body: world.explode(body.position + in_space(world, 0.6, 0.6), 2, speed=3),
    },
    {
        "drop_through": lambda world, body: body.drop_through(),
        "shatter": lambda world, body: body.shatter(4),
        "slice": lambda world, body: body.slice(body.position + (0.01, -3), body.position + (0, 3)),
        "add_hinge": lambda world, body: world.add_hinge(None, body, body.position + (1, 1)),
        "add_weld": lambda world, body: world.add_weld(body, add_ball(world, *body.position + (0.5, 0.5))),
        "add_slider": lambda world, body: world.add_slider(None, body, (1, 1)),
        "add_wheel": lambda world, body: world.add_wheel(body, add_ball(world, *body.position + (0.5, 0.5))),
        "add_pulley": lambda world, body: world.add_pulley(body, add_ball(world, 0, 20), (0, 30), (1, 30)),
    },
)


@pytest.mark.parametrize(("world_type", "name", "action"), BODY_ACTIONS)
def test_after_acting_on_any_body_a_world_moves_like_its_fork(world_type, name, action):
    bodies = [body for body in BODIES if body != "particle" or name not in ("shatter", "slice")]
    edits = {body: lambda world, parts, body=body: action(world, getattr(parts, body)) for body in bodies}
    assert faults_among(world_type, edits) == []


JOINT = {"collide": True, "break_force": 0.01}
SPRING = {"stiffness": 5000, "damping": 30, "hertz": 20, "damping_ratio": 2, "rest": 0.3, "limits": (0.2, 0.3)}
ROD = JOINT | {"length": 1.2, "limits": (0.2, 0.5), "motor_speed": 1, "max_force": 0.1}
HINGE = JOINT | SPRING | {"motor_speed": 3, "max_torque": 0.1}
FABRIC = {"break_force": 0.001, "length": 2, "mass": 30, "kind": "static", "group": 1, "friction": 0}
PROPERTIES = cases(
    {
        "rod": ROD,
        "resting_rod": ROD,
        "spring": JOINT | SPRING | {"length": 2},
        "rope": FABRIC | {"stiffness": 50, "bend": 1},
        "cloth": FABRIC | {"stretch": 5, "shear": 5, "bend": 1},
        "swarm": {"mass": 3, "radius": 0.5, "lifetime": 0.01},
    },
    {
        "hinge": HINGE,
        "wheel": HINGE,
        "slider": JOINT | SPRING | {"motor_speed": 3, "max_force": 0.1},
        "weld": JOINT,
        "gear": JOINT | {"ratio": -1},
        "pulley": JOINT | {"length": 60},
        "jelly": FABRIC | {"hertz": 2, "damping_ratio": 1},
        "hero": {"mass": 5, "step_height": 0.1, "velocity": (3, 3)},
    },
)


@pytest.mark.parametrize(("world_type", "target", "values"), PROPERTIES)
def test_after_changing_or_removing_a_joint_or_a_fabric_a_world_moves_like_its_fork(world_type, target, values):
    edits = {name: assign(target, name, value) for name, value in values.items()}
    edits["remove"] = lambda world, parts: getattr(parts, target).remove()
    assert faults_among(world_type, edits) == []


def restore_after(edit):
    """Return an edit that applies another edit, lets the caches update, and then restores the earlier snapshot."""

    def detour(world, parts):
        snapshot = world.snapshot()
        edit(world, parts)
        run(world, 3).restore(snapshot)

    return detour


def remove_a_field(world, parts):
    field = world.add_field(Wind(in_space(world, 9, 0)))
    run(world, 3)
    field.remove()


def remove_a_wall_ahead_of_a_ball(world, parts):
    wall = add_slab(world, 0, 30, kind="static")
    add_ball(world, 0, 33, velocity=in_space(world, 0, -30))
    run(world, 2)
    wall.remove()


def move_a_parked_lift(world, parts):
    lift = add_slab(world, 0, 30, kind="kinematic")
    run(world, 3)
    lift.move_to(in_space(world, 1, 30))


def lengthen_the_step_with_nothing_asleep(world, parts):
    world.sleep = False
    run(world, 3).dt = 1 / 10


def add_linked_particles(world, parts):
    particles = world.add_particles(
        [in_space(world, x, 20) for x in range(3)], velocities=np.eye(3)[:, : len(world.gravity)]
    )
    run(world, 3).add_links(particles, [(0, 1), (1, 2)])


OTHER_EDITS = cases(
    {
        "gravity": lambda world, parts: setattr(world, "gravity", in_space(world, 5, 2)),
        "longer dt": lambda world, parts: setattr(world, "dt", 1 / 15),
        "shorter dt": lambda world, parts: setattr(world, "dt", 1 / 500),
        "fewer substeps": lambda world, parts: setattr(world, "substeps", 1),
        "more substeps": lambda world, parts: setattr(world, "substeps", 32),
        "sleep": lambda world, parts: setattr(world, "sleep", False),
        "bounce_threshold": lambda world, parts: setattr(world, "bounce_threshold", 0),
        "all velocities": lambda world, parts: setattr(world.bodies, "velocities", in_space(world, 1, 1)),
        "all positions": lambda world, parts: setattr(world.bodies, "positions", world.bodies.positions + 0.7),
        "release": lambda world, parts: parts.grab.release(),
        "move the grab": lambda world, parts: parts.grab.move_to(in_space(world, 22, 7)),
        "pin cloth": lambda world, parts: parts.cloth.pin(13),
        "move a pin": lambda world, parts: parts.cloth.pin(0, position=in_space(world, 15.2, 8.1)),
        "pin to a body": lambda world, parts: parts.cloth.pin(13, to=parts.held),
        "unpin cloth": lambda world, parts: parts.cloth.unpin(0),
        "pin rope": lambda world, parts: parts.rope.pin(4),
        "unpin rope": lambda world, parts: parts.rope.unpin(0),
        "untie rope": lambda world, parts: parts.rope.unpin(-1),
        "add wind": lambda world, parts: world.add_field(Wind(in_space(world, 9, 0))),
        "remove wind": remove_a_field,
        "add rope": lambda world, parts: world.add_rope(
            [in_space(world, -20, 5), (*parts.sleeper.position,)], end=parts.sleeper
        ),
        "add cloth": lambda world, parts: world.add_cloth(in_space(world, -20.5, 3), (1, 1), (4, 4)),
        "remove a lone wall": remove_a_wall_ahead_of_a_ball,
        "move a parked lift": move_a_parked_lift,
        "dt with nothing asleep": lengthen_the_step_with_nothing_asleep,
        "add links": add_linked_particles,
        "add swarm": lambda world, parts: world.add_swarm([in_space(world, -20, 2.02)]),
        "restore a removed shelf": restore_after(lambda world, parts: parts.shelf.remove()),
        "restore a moved track": restore_after(lambda world, parts: parts.track.move_to(in_space(world, -10, 0.4))),
        "restore a woken sleeper": restore_after(lambda world, parts: parts.tied.apply_impulse(in_space(world, 0, 3))),
        "restore a removed rod": restore_after(lambda world, parts: parts.rod.remove()),
        "restore an unpinned cloth": restore_after(lambda world, parts: parts.cloth.unpin(0)),
    },
    {
        "cut rope": lambda world, parts: world.cut(
            parts.rope[4].position - (1, 0.1), parts.rope[4].position + (1, 0.2)
        ),
        "cut cloth": lambda world, parts: world.cut((10, 7.6), (19, 7.6)),
        "shatter a stacked crate": lambda world, parts: parts.crate.shatter(5),
        "shatter a hinged arm": lambda world, parts: parts.hinge.b.shatter(3),
        "turn the grab": lambda world, parts: parts.grab.turn(1),
        "run and jump": lambda world, parts: parts.hero.move(1, jump=True),
        "pin jelly": lambda world, parts: parts.jelly.pin(3),
        "add gear": lambda world, parts: world.add_gear(parts.hinge.b, parts.roller, 2),
        "add water": lambda world, parts: world.add_field(Water(3)),
        "add jelly": lambda world, parts: world.add_soft_body(Circle(0.5), position=(-20, 2.5), particles=8),
        "add character": lambda world, parts: world.add_character((-20, 2.8)),
        "add level": lambda world, parts: world.add_level("##", {"#": {}}, origin=(-10.5, 1)),
    },
)


@pytest.mark.parametrize(("world_type", "name", "edit"), OTHER_EDITS)
def test_after_any_other_edit_a_world_moves_like_its_fork(world_type, name, edit):
    check(world_type, edit)
