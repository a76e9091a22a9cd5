"""Describing a 3D world as JSON for another engine. `docs/files.md` has the format."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.document.capture import JOINT_OPTIONS, WORLD_SETTINGS
from sandbox.document.schema import BODY_OPTIONS, MATERIALS, Options
from sandbox.physics import views
from sandbox.physics.geometry.shapes import OVERRIDES, Shape
from sandbox.physics.joints.distance_joints import Rod, Spring
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.options import SPRING_OPTIONS
from sandbox.physics.joints.point_joints import Slider, Wheel
from sandbox.play.files import json_text
from sandbox.play.history.recording import engine_version
from sandbox.play.runner.internals import scene_name
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.tunables import WORLD_PREFIX
from sandbox.play.tools.names import names_of

FORMAT, VERSION = "physics-sandbox 3D export", 1
BODY_FIELDS = (*BODY_OPTIONS, "enabled", "position", "orientation", "velocity", "spin", "inertia_tensor")
MATERIALS_3D = tuple(name for name in MATERIALS if name != "one_way")
JOINT_FIELDS = (*JOINT_OPTIONS, *SPRING_OPTIONS, "max_spring_force", "max_spring_torque", "rest")
JOINT_FIELDS_3D = ("cone", "twist", "steer", "angle", "translation")


def export_3d(runner: Runner) -> tuple[str, list[str]]:
    """Return the JSON export of a runner's 3D world, and a note for each kind of thing that it leaves out."""
    world, names = runner.world, names_of(runner.scene)
    state, ids = views.state_of(world), {body: index for index, body in enumerate(world.bodies)}
    omissions = {
        "the pins, surfaces and bending of ropes and cloth": state.bodies.column("fabric_id").any(),
        "the fields": len(state.force_fields.living()),
        "the swarms": world.swarms,
        "the data of the bodies": any(body.data is not None for body in ids),
    }
    records = views.table_of(world, "joints")
    left_out = [note for note, is_present in omissions.items() if is_present]
    data = {
        "format": FORMAT,
        "version": VERSION,
        "engine": engine_version(),
        "scene": scene_name(runner),
        "time": world.time,
        "values": {name: value for name, value in runner.values.items() if not name.startswith(WORLD_PREFIX)},
        "world": {name: value for name in WORLD_SETTINGS if (value := getattr(world, name)) is not None},
        "bodies": [{"id": index, "name": names.get(body)} | _body(body) for body, index in ids.items()],
        "joints": [
            {"id": index, "name": names.get(joint)} | _joint(joint, records[views.row_of(joint)], ids)
            for index, joint in enumerate(world.joints)
        ],
        "ignored": [[ids[pair.a], ids[pair.b]] for pair in views.ignored_pairs(world)],
        "left_out": left_out,
    }
    return json_text(data), left_out


def _plain(value: Any) -> Any:
    """Return a value as JSON holds it. Infinity, which stands for no limit, becomes None."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, tuple | list):
        return [_plain(part) for part in value]
    return None if isinstance(value, float) and math.isinf(value) else value


def _body(body: Any) -> Options:
    layers, materials = body.collides_with, {name: getattr(body, name) for name in MATERIALS_3D}
    return {name: _plain(getattr(body, name)) for name in BODY_FIELDS} | {
        "center_of_mass": _plain(views.field_of(body, "local_center")),
        "collides_with": None if layers is None else sorted(layers),
        "shapes": [_shape(shape, materials) for shape in body.shapes],
    }


def _shape(shape: Shape, materials: Options) -> Options:
    """Describe a shape, which takes from its body's `materials` each value that it does not set itself."""
    names = [field.name for field in dataclasses.fields(shape) if field.init and field.name not in OVERRIDES]
    own = {name: value for name in materials if (value := getattr(shape, name)) is not None}
    return (
        {"type": type(shape).__name__.lower(), **{name: _plain(getattr(shape, name)) for name in names}}
        | materials
        | own
    )


def _joint(joint: Joint, record: Any, ids: Mapping[Any, int]) -> Options:
    kind = type(joint)
    described: Options = {"type": kind.__name__.lower().removesuffix("3d").removesuffix("joint")}
    described |= {"a": ids.get(joint.a), "b": ids[joint.b]}
    described |= {name: _plain(views.field_of(joint, name)) for name in ("anchor_a", "anchor_b")}
    for name in () if isinstance(joint, Rod | Spring) else ("frame_a", "frame_b"):
        frame = record[name]
        described[name] = [*frame["axis"].tolist(), float(frame["w"])]
    if isinstance(joint, Slider | Wheel):
        described["axis"] = _plain(views.field_of(joint, "local_axis"))
    if isinstance(joint, Spring):
        described["pulls_only"] = views.field_of(joint, "pulls_only")
    fields = (name for name in (*JOINT_FIELDS, *JOINT_FIELDS_3D) if hasattr(kind, name))
    return described | {name: _plain(getattr(joint, name)) for name in fields}
