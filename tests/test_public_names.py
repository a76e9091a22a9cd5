"""The public names are permanent, so adding or removing a name must be deliberate. Each name has a docstring."""

import ast
import functools
import inspect
import itertools

import pytest

import sandbox
from sandbox.gym import SceneEnv
from sandbox.physics.events import EventList
from sandbox.physics.queries.readouts import Contacts
from sandbox.physics.world_base import Snapshot

ALSO_REACHED = (Contacts, EventList, SceneEnv, Snapshot)
"""The classes that are not in `sandbox.__all__`, but whose instances the public API hands to users."""
PUBLIC = {name: getattr(sandbox, name) for name in sandbox.__all__} | {kind.__name__: kind for kind in ALSO_REACHED}

# Each public name is listed with the members that it does not inherit from another public class.
EXPECTED = """
Animation: at duration frames
Attractor: center falloff softening strength
BallJoint: axis cone damping damping_ratio hertz max_spring_torque max_torque stiffness swing_angle torque twist
    twist_angle
Bodies: angles angular_drag apply_force apply_impulse awake center_of_mass collides_with color data density
    detects_sensors drag enabled fixed_rotation friction gravity_scale ground_friction group inertia kind layer mass
    one_way orientations positions remove restitution rolling_resistance sensor spins sprite surface_speed tag
    velocities
Body: alive angle angular_drag apply_force apply_impulse apply_torque awake carve center_of_mass collides_with color
    data density detects_sensors drag drop_through enabled fixed_rotation friction gravity_scale ground_friction group
    inertia kind layer mass move_to one_way position remove resize restitution rolling_resistance sensor shapes shatter
    slice spin sprite surface_speed tag to_local to_world velocity velocity_at
Body3D: inertia_tensor orientation
Box: angle center height radius width
Break: a b force joint
Camera: follow frame look_from
Canvas: background circle image line polygon size text
Capsule: a b radius
Chain: loop points
Character: air_control coyote_time ground grounded jump jump_buffer jump_height max_slope move run_speed short_jump
    slips step_height time_to_apex time_to_speed wall wall_side
Circle: center radius
Cloth: bend break_force shear stretch triangles
Contacts: a b impulses normals points
Cuboid: center depth height orientation width
Cylinder: center height orientation radius
Drag: linear quadratic
Emitter: alive position radius rate remove spread velocity
EventList: of
Events: began broken ended hits
Field: alive remove
Fit: at_limit miss reached runs values
Gear: ratio
Grab: alive body move_to release turn
Hinge: angle damping damping_ratio hertz limits max_spring_torque max_torque motor_speed rest stiffness torque
Hit: a b impulse normal point speed
Hull: points
IgnoredPair: a alive b remove
Input: cursor held player pressed ray released stick wheel
Joint: a alive anchor_a anchor_b b break_force collide error force remove
Level: bodies drive high keys low points
Liquid: add_emitter alive area_in cohesion collides_with color density drain emit energy fill layer mass positions
    remove spacing velocities viscosity
LiquidEmitter: alive position rate remove velocity
Mesh: load triangles vertices
Particles: force length pairs pin unpin
Plane: center normal
Polygon: from_image holes points radius
Pulley: length over_a over_b ratio
Ray: at_height direction origin
RayHit: body fraction normal point
RayHits: bodies fractions hit normals points
RemovedError:
Rod: length limits max_force motor_speed
Rope: bend break_force stiffness tension
Runner: end error hints load_recording parted plots poll restart save save_recording scene seek set step steps use
    values what_if world
Scene: after build camera draw every has_agent input level plot restart rng saved silenced_hints sound time tune
    update uses_keys uses_mouse world
Scene3D:
SceneEnv: action_space metadata observation_space render render_mode reset scene spec step
SceneError: cause file line place
Segment: a b
Shape: area color density friction one_way restitution rolling_resistance sensor surface_speed
SimulationError:
Slider: axis damping damping_ratio hertz limits max_force max_spring_force motor_speed rest stiffness torque
    translation
Snapshot:
SoftBody: area break_force damping_ratio hertz triangles
Sphere: center radius
Spring: damping damping_ratio hertz length limits max_spring_force rest stiffness
Sprite: animations center file flip height padding region sheet smooth width
Swarm: add_emitter add_springs alive color drag emit energy friction gravity_scale integrator lifetime mass
    mutual_gravity pin positions radius remove restitution softening substeps unpin velocities
Timer: done left rings
Touch: a b sensor
Trial: error plots times values
Vec2: angle cross dot length normalized rotated x y
Vec3: cross dot length normalized rotated x y z
Vortex: center radius strength
Water: density drag level
Weld: damping damping_ratio hertz max_spring_torque stiffness torque
Wheel: angle axis damping damping_ratio hertz limits max_spring_force max_torque motor_speed rest stiffness torque
    translation
Wind: drag gusts velocity
World: add_bodies add_body add_character add_cloth add_field add_gear add_hinge add_level add_links add_liquid
    add_particles add_pulley add_rod add_rope add_slider add_soft_body add_spring add_swarm add_weld add_wheel advance
    at bodies bounce_threshold clear contacts cut dt energy events explode fork grab gravity ignore joints liquids
    overlapping raycast raycasts restore shapecast sleep snapshot state_hash step substeps swarms threads time
World3D: add_ball_joint
fit:
screenshot:
sweep:
tunable:
warm_up:
"""


@functools.cache
def classes_in(module):
    return {node.name: node for node in ast.parse(inspect.getsource(module)).body if isinstance(node, ast.ClassDef)}


def attributes_of(kind):
    """Map each attribute that a class's body or `__init__` declares to whether a docstring follows it."""
    body, found = classes_in(inspect.getmodule(kind))[kind.__name__].body, {}
    for statements in (body, *(node.body for node in body if getattr(node, "name", "") == "__init__")):
        for statement, following in itertools.pairwise([*statements, None]):
            is_noted = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            for node in ast.walk(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else ():
                if isinstance(getattr(node, "ctx", None), ast.Store):
                    name = ast.unparse(node) if statements is body else ast.unparse(node).partition("self.")[2]
                    if name.isidentifier():
                        found[name] = found.get(name) or is_noted
    return found


@functools.cache
def members_of(kind):
    """Map each public member to whether it is documented. Plain data may instead be named in its class's docstring."""
    members = {}
    for base in reversed(getattr(kind, "__mro__", ())):
        if base.__module__.startswith("sandbox."):
            attributes = attributes_of(base)
            for name in {*vars(base), *attributes}:
                member = vars(base).get(name)
                if inspect.isfunction(member) or (hasattr(member, "__get__") and hasattr(member, "__dict__")):
                    members[name] = bool(member.__doc__) and member.__doc__ != type(member).__doc__
                elif isinstance(member, property):
                    members[name] = bool(member.__doc__)
                else:
                    members[name] = attributes.get(name) or f"`{name}`" in (base.__doc__ or "")
    return {name: is_documented for name, is_documented in members.items() if not name.startswith("_")}


def new_members(kind):
    classes = filter(inspect.isclass, PUBLIC.values()) if inspect.isclass(kind) else ()
    bases = [base for base in classes if base is not kind and issubclass(kind, base)]
    return sorted(set(members_of(kind)).difference(*map(members_of, bases)))


def test_the_public_names_are_those_listed():
    entries = (entry.split(":") for entry in EXPECTED.replace("\n    ", " ").strip().splitlines())
    assert {name: new_members(kind) for name, kind in PUBLIC.items()} == {name: text.split() for name, text in entries}


def test_a_3d_world_counts_as_a_world_and_has_all_its_members():
    assert isinstance(sandbox.World3D(), sandbox.World)
    assert members_of(sandbox.World3D).keys() == members_of(sandbox.World).keys() | {"add_ball_joint"}


@pytest.mark.parametrize("name", PUBLIC)
def test_it_and_its_members_have_docstrings_of_their_own(name):
    kind = PUBLIC[name]
    # A dataclass or a named tuple generates a docstring if it has none, so read the docstring from the source.
    own = ast.get_docstring(classes_in(inspect.getmodule(kind))[name]) if inspect.isclass(kind) else kind.__doc__
    assert own
    assert [member for member, is_documented in members_of(kind).items() if not is_documented] == []
