"""A world as plain data, complete enough to rebuild it elsewhere. `docs/files.md` describes the format."""

import dataclasses
import json
import math
from typing import Any

import numpy as np

from sandbox.physics.bodies.body import Bodies
from sandbox.physics.bodies.sprites import Sprite
from sandbox.physics.fields import Force
from sandbox.physics.geometry.shapes import OVERRIDES, Polygon, Shape
from sandbox.physics.joints.distance_joints import Pulley, Rod, Spring
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.point_joints import Hinge, WithAngle, WithAxis
from sandbox.physics.kit.character import DEFAULTS as CHARACTER_OPTIONS
from sandbox.physics.swarm.points import living_span
from sandbox.physics.swarm.swarm import Emitter, Swarm, SwarmOptions
from sandbox.play.handover.fabrics import fabrics_of
from sandbox.play.history.recording import engine_version
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.tunables import WORLD_PREFIX
from sandbox.play.tools.names import Thing, names_of

FORMAT, VERSION = "physics-sandbox export", 1
MAX_POINTS = 20_000
"""Of a swarm. A larger one is written without them."""

Data = dict[str, Any]

MOTION = {"position": "positions", "angle": "angles", "velocity": "velocities", "spin": "spins"}
BODY_OPTIONS = ("kind", "mass", "fixed_rotation", "drag", "angular_drag", "gravity_scale", "layer", "group", "tag")
MATERIALS = tuple(name for name in OVERRIDES if name != "density")
JOINT_OPTIONS = ("limits", "motor_speed", "max_torque", "max_force", "ratio", "length", "break_force", "collide")
SPRING_OPTIONS = ("rest", "stiffness", "damping", "hertz", "damping_ratio")
EMITTER_OPTIONS = ("position", "rate", "velocity", "spread", "radius")


def blueprint_of(runner: Runner) -> Data:
    if runner.world._state.dimensions == 3:
        raise ValueError("exporting is not available in 3D")
    world, names, left_out = runner.world, names_of(runner.scene), list[str]()
    bodies, joints = world.bodies, world.joints
    body_ids = {row: place for place, row in enumerate(bodies._rows().tolist())}
    joint_ids = {joint._index: place for place, joint in enumerate(joints)}
    fields = []
    for force, region in world._state.force_fields.objects[world._state.force_fields.living()]:
        if isinstance(force, Force):
            fields.append({"type": type(force).__name__.lower(), **vars(force), "region": region and _geometry(region)})
        else:
            left_out.append(f"the field {getattr(force, '__name__', type(force).__name__)}, which is a function")
    settings = {name.removeprefix(WORLD_PREFIX): value for name, value in runner._run.settings().items()}
    if world.bounce_threshold is not None:
        settings["bounce_threshold"] = world.bounce_threshold
    data = {
        "format": FORMAT,
        "version": VERSION,
        "engine": engine_version(),
        "scene": runner._name,
        "time": world.time,
        "values": {name: value for name, value in runner.values.items() if not name.startswith(WORLD_PREFIX)},
        "world": settings,
        "bodies": _bodies(bodies, names),
        "joints": [{"id": place, **_joint(joint, names, body_ids)} for place, joint in enumerate(joints)],
        "fabrics": fabrics_of(world._state, body_ids, joint_ids, _geometry),
        "characters": [
            {"body": body_ids[int(row["body"])], **{name: float(row[name]) for name in CHARACTER_OPTIONS}}
            for row in world._state.characters.array[world._state.characters.living()]
        ],
        "fields": fields,
        "swarms": [_swarm(swarm, left_out) for swarm in world.swarms],
        "left_out": left_out,
    }
    plain: Data = json.loads(json.dumps(data, allow_nan=False))
    return plain


def _bodies(bodies: Bodies, names: dict[Thing, str]) -> list[Data]:
    table, rows = bodies._state.bodies, bodies._rows()
    columns = {name: getattr(bodies, MOTION.get(name, name)).tolist() for name in (*BODY_OPTIONS, *MOTION)}
    columns["collides_with"] = [None if layers is None else sorted(layers) for layers in bodies.collides_with]
    columns["sprite"] = [sprite and _picture(sprite) for sprite in bodies.sprite]
    columns["center_of_mass"] = table.column("local_center")[rows].tolist()
    columns["inertia"] = (table.column("unit_inertia")[rows] * bodies.mass).tolist()
    materials = {name: getattr(bodies, name).tolist() for name in MATERIALS}
    listed = []
    for place, body in enumerate(bodies):
        own, usual = {name: values[place] for name, values in materials.items()}, table.objects[body._index].density
        shapes = [_shape(shape, own, usual) for shape in body.shapes]
        options = {name: values[place] for name, values in columns.items()}
        listed.append({"id": place, "name": names.get(body), **options, "shapes": shapes})
    return listed


def _picture(sprite: Sprite) -> Data:
    return {item.name: getattr(sprite, item.name) for item in dataclasses.fields(sprite) if item.init} | {
        "file": str(sprite.file)
    }


def _geometry(shape: Shape) -> Data:
    sizes = [item.name for item in dataclasses.fields(shape) if item.init and item.name not in OVERRIDES]
    return {"type": type(shape).__name__.lower(), **{name: getattr(shape, name) for name in sizes}}


def _shape(shape: Shape, of_body: Data, density: float) -> Data:
    data = _geometry(shape)
    if isinstance(shape, Polygon):
        data["convex_pieces"] = [(hull.vertices[:, :2] + hull.centroid).tolist() for hull in shape._hulls]
    data |= {name: of_body[name] if getattr(shape, name) is None else getattr(shape, name) for name in MATERIALS}
    return data | {"relative_density": shape.density / density if shape.density else 1.0}


def _joint(joint: Joint, names: dict[Thing, str], ids: dict[int, int]) -> Data:
    data = {"name": names.get(joint), "type": type(joint).__name__.lower()}
    data |= {end: ids.get(joint._read(end)) for end in "ab"}  # type: ignore[misc]
    data |= {name: joint._read(name) for name in ("anchor_a", "anchor_b")}
    more: Data = {name: getattr(joint, name) for name in JOINT_OPTIONS if hasattr(type(joint), name)}
    if more.get("limits"):
        more["limits"] = [None if math.isinf(limit) else limit for limit in more["limits"]]
    if hasattr(type(joint), "rest"):
        more |= {name: getattr(joint, name) for name in SPRING_OPTIONS[isinstance(joint, Spring) :]}
        more["by_frequency"] = joint._read("by_frequency")
    if isinstance(joint, Spring):
        more["pulls_only"] = joint._read("pulls_only")
    if isinstance(joint, Pulley):
        more |= {"over_a": joint.over_a, "over_b": joint.over_b}
    if not isinstance(joint, Rod | Spring | Pulley):
        more["reference_angle"] = joint._read("reference_angle")
    if isinstance(joint, WithAxis):
        more |= {"axis": joint._read("local_axis"), "translation": joint.translation}
    if isinstance(joint, WithAngle):
        more["angle"] = joint.angle
    if isinstance(joint, Hinge):
        more["is_pin"] = joint._read("is_pin")
    return data | more


def _swarm(swarm: Swarm, left_out: list[str]) -> Data:
    state = swarm._data
    data: Data = {name: getattr(swarm, name) for name in SwarmOptions.__annotations__}
    data["emitted_mass"] = float(swarm._row()["mass"])
    emitters = [Emitter(state, row) for row in state.emitters.living().tolist()]  # type: ignore[arg-type]
    for emitter in emitters:
        emitter._swarm = swarm
    data["emitters"] = [{name: getattr(emitter, name) for name in EMITTER_OPTIONS} for emitter in emitters]
    kept = slice(None) if len(swarm) <= MAX_POINTS else slice(0)
    if kept.stop == 0:
        left_out.append(f"the {len(swarm):,} points of a swarm, which are more than {MAX_POINTS:,}")
    springs = state.springs.array[1:][kept]
    points = {name: getattr(swarm, name)[kept].tolist() for name in ("positions", "velocities", "mass")}
    points["pinned"] = np.flatnonzero(swarm._masses[kept] < 0).tolist()
    links = {name: springs[name].tolist() for name in ("length", "stiffness", "damping")}
    pairs = np.column_stack([springs["a"], springs["b"]]) - living_span(state).start
    return data | points | {"springs": {"pairs": pairs.tolist(), **links}}
