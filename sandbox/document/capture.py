"""Reading a world into a `Document`. The id of each thing is the generation of its row, which is never reissued."""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Any

from sandbox.document import schema
from sandbox.document.classes import TYPE_NAMES
from sandbox.document.schema import (
    BODY_OPTIONS,
    EMITTER_OPTIONS,
    LIQUID_OPTIONS,
    MATERIALS,
    MOTION,
    RARE_OPTIONS,
    Document,
    Options,
)
from sandbox.physics import views
from sandbox.physics.fabrics.pieces import Piece, pieces_of
from sandbox.physics.fields import Force
from sandbox.physics.geometry.shapes import OVERRIDES, Polygon, Shape
from sandbox.physics.joints.distance_joints import Pulley, Spring
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.options import SPRING_OPTIONS
from sandbox.physics.joints.point_joints import Gear, Hinge, Slider, Weld, Wheel
from sandbox.physics.kit.art import art_of
from sandbox.physics.kit.character import DEFAULTS, SWITCHES
from sandbox.physics.liquids.liquid import Liquid
from sandbox.physics.sprites.sprite import Sprite
from sandbox.physics.swarm.swarm import Swarm, SwarmOptions
from sandbox.physics.views import State, field_of
from sandbox.physics.world import World

MAX_SWARM_POINTS = 20_000
"""A swarm that has more points than this is captured without its points and springs."""
MAX_LIQUID_POINTS = 50_000
"""A liquid that has more particles than this is captured without them."""

WORLD_SETTINGS = ("gravity", "substeps", "dt", "sleep", "bounce_threshold")
JOINT_OPTIONS = ("limits", "motor_speed", "max_torque", "max_force", "ratio", "length", "break_force", "collide")
NOT_JSON = "the data of some bodies, which is more than numbers, text, lists and dicts"
MAP_ART = "the tiles and pictures of an imported map"


def capture(world: World, scene: str, values: Options, names: Mapping[Any, str]) -> Document:
    """Describe a 2D world as it is at this moment. Raise ValueError for a 3D world.

    `scene` and `values` are the name and the tunables of the scene. `names` maps bodies, joints and liquids to names.
    """
    if views.dimensions_of(world) == 3:
        raise ValueError("this kind of export is not available in 3D, which exports only as JSON")
    state = views.state_of(world)
    body_ids, left_out = state.bodies.generations.tolist(), [MAP_ART] if art_of(state) else []
    return Document(
        scene=scene,
        time=world.time,
        values=values,
        world={name: value for name in WORLD_SETTINGS if (value := getattr(world, name)) is not None},
        bodies=_bodies(world, names, left_out),
        joints=[_joint(joint, names.get(joint), body_ids) for joint in world.joints],
        fabrics=[_fabric(state, piece) for piece in pieces_of(state)],
        liquids=[_liquid(liquid, names.get(liquid), left_out) for liquid in world.liquids],
        ignored=[[views.generation_of(pair.a), views.generation_of(pair.b)] for pair in views.ignored_pairs(world)],
        characters=[
            schema.Character(body_ids[row["body"]], {name: row[name].item() for name in DEFAULTS | SWITCHES})
            for row in state.characters.array[state.characters.living()]
        ],
        fields=_fields(state, left_out),
        swarms=[_swarm(swarm, left_out) for swarm in world.swarms],
        left_out=left_out,
    )


def _type_name(thing: Shape | Joint | Force) -> str:
    return next(name for kind, name in TYPE_NAMES.items() if isinstance(thing, kind))


def _attributes(thing: Any, *names: str) -> Options:
    return {name: getattr(thing, name) for name in names}


def _arguments(thing: Shape | Sprite) -> Options:
    """Return the arguments that a shape or a sprite was made with, except for density and materials."""
    return _attributes(thing, *(f.name for f in dataclasses.fields(thing) if f.init and f.name not in OVERRIDES))


def _bodies(world: World, names: Mapping[Any, str], left_out: list[str]) -> list[schema.Body]:
    """Describe all bodies. Each option is read for all of them at once, which is far faster than body by body."""
    bodies, table = world.bodies, views.state_of(world).bodies
    rows = views.rows_of(bodies)
    options, materials = ({key: getattr(bodies, key).tolist() for key in keys} for keys in (BODY_OPTIONS, MATERIALS))
    columns = {name: getattr(bodies, plural).tolist() for name, plural in MOTION.items()}
    columns["id"] = table.generations[rows].tolist()
    columns["collides_with"] = [None if layers is None else sorted(layers) for layers in bodies.collides_with]
    columns["sprite"] = [sprite and _arguments(sprite) | {"file": str(sprite.file)} for sprite in bodies.sprite]
    columns["center_of_mass"] = table.column("local_center")[rows].tolist()
    columns["inertia"] = (table.column("unit_inertia")[rows] * bodies.mass).tolist()
    rare = {key: getattr(bodies, key).tolist() for key in RARE_OPTIONS}
    described = []
    for index, (body, extras) in enumerate(zip(bodies, table.objects[rows], strict=True)):
        own, material, rest = ({key: part[key][index] for key in part} for part in (options, materials, columns))
        own |= {key: values[index] for key, values in rare.items() if values[index] != RARE_OPTIONS[key]}
        own |= {"own_center_of_mass": True} if extras.center_of_mass is not None else {}
        own |= {"own_inertia": True} if extras.unit_inertia is not None else {}
        own |= {} if body.data is None else _data(body.data, left_out)
        shapes = [_collision_shape(shape, material, extras.density) for shape in body.shapes]
        described.append(schema.Body(name=names.get(body), options=own, shapes=shapes, **rest))
    return described


def _data(data: Any, left_out: list[str]) -> Options:
    """Return the option `data` as JSON values, or else add a note to `left_out`."""
    try:
        return {"data": json.loads(json.dumps(data, allow_nan=False))}
    except (TypeError, ValueError, RecursionError):
        left_out += [] if NOT_JSON in left_out else [NOT_JSON]
        return {}


def describe_shape(shape: Shape) -> schema.Shape:
    """Describe the geometry of a shape."""
    return schema.Shape(_type_name(shape), _arguments(shape))


def _collision_shape(shape: Shape, body_material: Options, body_density: float) -> schema.Shape:
    """Describe a shape of a body. The shape takes from the body each material value that it does not set itself."""
    options = _arguments(shape)
    if isinstance(shape, Polygon):
        options["convex_pieces"] = views.convex_pieces(shape)
    options |= body_material | {name: value for name in MATERIALS if (value := getattr(shape, name)) is not None}
    options["relative_density"] = shape.density / body_density if shape.density else 1.0
    return schema.Shape(_type_name(shape), options)


def _joint(joint: Joint, name: str | None, body_ids: list[int]) -> schema.Joint:
    """Describe a joint. `body_ids` has the id for each row of the bodies, and 0 for row 0, which is the world."""
    options = _attributes(joint, *(option for option in JOINT_OPTIONS if hasattr(type(joint), option)))
    if options.get("limits"):
        options["limits"] = [None if math.isinf(limit) else limit for limit in options["limits"]]
    if isinstance(joint, Hinge | Slider | Wheel):
        options["rest"] = joint.rest
    if isinstance(joint, Hinge | Slider | Wheel | Spring) or (isinstance(joint, Weld) and joint.stiffness):
        options |= _attributes(joint, *SPRING_OPTIONS) | {"by_frequency": field_of(joint, "by_frequency")}
    for maximum in ("max_spring_force", "max_spring_torque"):
        if hasattr(type(joint), maximum) and getattr(joint, maximum) is not None:
            options[maximum] = getattr(joint, maximum)
    if isinstance(joint, Spring):
        options["pulls_only"] = field_of(joint, "pulls_only")
    elif isinstance(joint, Pulley):
        options |= _attributes(joint, "over_a", "over_b")
    elif isinstance(joint, Hinge | Weld | Slider | Wheel | Gear):
        options["reference_angle"] = field_of(joint, "reference_angle")
    if isinstance(joint, Slider | Wheel):
        options |= {"axis": field_of(joint, "local_axis"), "translation": joint.translation}
    if isinstance(joint, Hinge | Wheel):
        options["angle"] = joint.angle
    if isinstance(joint, Hinge):
        options["is_pin"] = field_of(joint, "is_pin")
    a, b = (body_ids[field_of(joint, end)] for end in "ab")
    ends = {"a": a or None, "b": b, "anchor_a": field_of(joint, "anchor_a"), "anchor_b": field_of(joint, "anchor_b")}
    return schema.Joint(id=views.generation_of(joint), name=name, type=_type_name(joint), options=options, **ends)


def _fabric(state: State, piece: Piece) -> schema.Fabric:
    options = {name: describe_shape(value) if name == "shape" else value for name, value in piece.options.items()}
    options["break_force"] = piece.fabric.break_force
    bodies = state.bodies.generations[views.rows_of(piece.fabric)].tolist()
    links = state.joints.generations[piece.links].tolist()
    return schema.Fabric(id=bodies[0], type=piece.type, options=options, bodies=bodies, joints=links)


def _liquid(liquid: Liquid, name: str | None, left_out: list[str]) -> schema.Liquid:
    """Describe a liquid, and add a note to `left_out` if the liquid has too many particles to include."""
    kept, options = slice(None), _attributes(liquid, *LIQUID_OPTIONS)
    if len(liquid) > MAX_LIQUID_POINTS:
        kept = slice(0)
        left_out.append(f"the {len(liquid):,} particles of a liquid, which are more than {MAX_LIQUID_POINTS:,}")
    return schema.Liquid(
        views.generation_of(liquid),
        name,
        options | {"collides_with": None if liquid.collides_with is None else sorted(liquid.collides_with)},
        emitters=[_attributes(emitter, "position", "rate", "velocity") for emitter in views.liquid_emitters_of(liquid)],
        positions=liquid.positions[kept].tolist(),
        velocities=liquid.velocities[kept].tolist(),
    )


def _fields(state: State, left_out: list[str]) -> list[schema.Field]:
    """Describe the built-in fields, and add a note to `left_out` for each field that is a Python function."""
    table, fields = state.force_fields, []
    for row in table.living():
        force, region = table.objects[row]
        if isinstance(force, Force):
            region = region and describe_shape(region)
            fields.append(schema.Field(int(table.generations[row]), _type_name(force), dict(vars(force)), region))
        else:
            left_out.append(f"the field {getattr(force, '__name__', type(force).__name__)}, which is a function")
    return fields


def _swarm(swarm: Swarm, left_out: list[str]) -> schema.Swarm:
    """Describe a swarm, and add a note to `left_out` if the swarm has too many points to include."""
    kept = slice(None)
    if len(swarm) > MAX_SWARM_POINTS:
        kept = slice(0)
        left_out.append(f"the {len(swarm):,} points of a swarm, which are more than {MAX_SWARM_POINTS:,}")
    return schema.Swarm(
        id=views.generation_of(swarm),
        options=_attributes(swarm, *SwarmOptions.__annotations__),
        emitted_mass=views.emitted_mass(swarm),
        emitters=[_attributes(emitter, *EMITTER_OPTIONS) for emitter in views.emitters_of(swarm)],
        **{name: getattr(swarm, name)[kept].tolist() for name in ("positions", "velocities", "mass")},
        pinned=views.pinned_mask(swarm)[kept].nonzero()[0].tolist(),
        springs={name: column[kept].tolist() for name, column in views.springs_of(swarm).items()},
    )
