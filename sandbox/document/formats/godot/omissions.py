"""The list of what a project for Godot does not carry.

The tables here name what is carried. Anything else that a document holds is listed, so a new kind of thing, or a new
option, is never dropped in silence.
"""

import dataclasses
from collections import Counter
from dataclasses import replace
from typing import Any

from sandbox.document.formats.export_json import defaults_of
from sandbox.document.formats.godot.outlines import LINES, SOLIDS
from sandbox.document.formats.godot.syntax import one_line
from sandbox.document.schema import (
    BODY_OPTIONS,
    DEFAULTS,
    LISTS,
    MOTION,
    Body,
    Character,
    Document,
    Fabric,
    Joint,
    Marker,
    Shape,
)

_MOTOR = ("limits", "motor_speed", "max_torque", "max_force", "key_motors")
_SPRING = ("stiffness", "damping", "hertz", "damping_ratio", "by_frequency", "rest", "length", "pulls_only")
_FRAMES = ("reference_angle", "angle", "translation", "axis", "ratio", "over_a", "over_b", "is_pin")
CARRIED: dict[type, tuple[str, ...]] = {
    Document: (
        *("scene", "time", "values", "world", "left_out", "view", "follow", "follow_offset", "follow_within"),
        *("bodies", "joints", "fabrics", "markers", "ignored", "characters", "players"),
    ),
    Body: (
        *("id", "name", "shapes", "sprite", "collides_with", *MOTION, *BODY_OPTIONS, "data", "enabled", "thruster"),
        *("center_of_mass", "inertia", "own_center_of_mass", "own_inertia", "ground_friction", "detects_sensors"),
        "is_hidden",
    ),
    Shape: (
        *("type", "radius", "center", "width", "height", "angle", "points", "holes", "convex_pieces", "a", "b", "loop"),
        *("friction", "restitution", "surface_speed", "sensor", "one_way", "color", "relative_density"),
    ),
    Joint: (
        *("id", "name", "type", "a", "b", "anchor_a", "anchor_b", "collide", "break_force", *_MOTOR, *_SPRING),
        *("max_spring_force", "max_spring_torque", *_FRAMES),
    ),
    Fabric: ("id", "name", "type", "bodies", "joints", "length", "stiffness"),
    Marker: ("id", "name", "position", "tag", "data"),
    Character: (
        *("body", "run_speed", "time_to_speed", "air_control", "jump_height", "time_to_apex", "short_jump"),
        *("coyote_time", "jump_buffer", "max_slope", "step_height"),
    ),
}
"""The fields and the options that are carried, for each class of a document."""
WORLD = ("gravity", "dt", "substeps", "sleep")
SPRITE = ("file", "width", "height", "center", "flip", "smooth", "region", "padding")
JOINTS = ("hinge", "weld", "slider", "wheel", "gear", "rod", "spring", "pulley")
MAX_EXAMPLES = 3
"""The most names that one line of the list gives."""


class Omissions:
    """A list in which each loss has one line, however many things it concerns."""

    def __init__(self) -> None:
        self._losses: dict[tuple[str, str], dict[tuple[str, Any], str | None]] = {}

    def add(self, loss: str, thing: Any = None) -> None:
        """Note a loss. If it concerns a thing of the document, `{}` in its text stands for all such things."""
        if thing is None:
            self._losses[loss, ""] = {}
            return
        kind = type(thing).__name__
        noun = thing.type if isinstance(thing, Fabric) else f"{getattr(thing, 'type', '')} {kind}"
        name = getattr(thing, "name", None) or getattr(thing, "options", {}).get("tag")
        things = self._losses.setdefault((loss, kind if loss == "{}" else ""), {})
        things[noun.strip().lower().replace("_", " "), getattr(thing, "id", id(thing))] = name

    def lines(self) -> list[str]:
        losses = ((loss, things) for (loss, _), things in self._losses.items())
        return [one_line(loss.replace("{}", _counted(things)) if things else loss) for loss, things in losses]


def _counted(things: dict[tuple[str, Any], str | None]) -> str:
    """Return words such as `2 bodies ("car", "crate")`."""
    counts = Counter(noun for noun, _ in things)
    plural = {noun: noun[:-2] + "dies" if noun.endswith("dy") else noun + "s" for noun in counts}
    words = " and ".join(f"{count:,} {plural[noun] if count > 1 else noun}" for noun, count in counts.items())
    names = [f'"{name}"' for name in dict.fromkeys(things.values()) if name]
    return f"{words} ({', '.join(names[:MAX_EXAMPLES] + ['…'] * (len(names) > MAX_EXAMPLES))})" if names else words


def carried_part(document: Document, omissions: Omissions) -> Document:
    """Note everything in a document that no table here names. Return it without the shapes and things among that."""
    for note in document.left_out:
        omissions.add(note)
    thing: Any
    for name, value in _uncarried(document).items():
        things: list[Any] = [one for one in value if dataclasses.is_dataclass(one)] if isinstance(value, list) else []
        for thing in things:
            omissions.add("{}", thing)
        if not things:
            omissions.add(f"the scene's {name}" + " values" * isinstance(value, dict))
    for name in sorted(document.world.keys() - WORLD):
        omissions.add(f"the world's {name}")
    ropes = [fabric for fabric in document.fabrics if fabric.type == "rope"]
    for thing in (*document.bodies, *ropes, *document.joints, *document.markers, *document.characters):
        if isinstance(thing, Joint) and (thing.type not in JOINTS or ("joints", thing.id) in document.owners):
            continue
        names, owner = list(_uncarried(thing)), document.body(thing.body) if isinstance(thing, Character) else thing
        if isinstance(thing, Body):
            names += [name for shape in thing.shapes if _is_known(shape) for name in _uncarried(shape)]
            names += [f"sprite.{name}" for name, value in (thing.sprite or {}).items() if value and name not in SPRITE]
            owner = document.things[document.owners.get(("bodies", thing.id), ("bodies", thing.id))]
            for shape in thing.shapes:
                if not _is_known(shape):
                    omissions.add(f"the {shape.type} shapes of {{}}", owner)
        for name in names:
            omissions.add(f"the {name} of {{}}", owner)
    for joint in document.joints:
        if joint.type not in JOINTS:
            omissions.add("{}", joint)
    bodies = [replace(body, shapes=list(filter(_is_known, body.shapes))) for body in document.bodies]
    joints = [joint for joint in document.joints if joint.type in JOINTS]
    others: Any = {name: [] for name in LISTS.values() if name not in CARRIED[Document]}
    return replace(document, bodies=bodies, joints=joints, **others)


def _is_known(shape: Shape) -> bool:
    return shape.type in SOLIDS or shape.type in LINES


def _uncarried(thing: Any) -> dict[str, Any]:
    """Return the fields and the options of a thing that are in use and are not carried."""
    kind: type = type(thing)
    fields = {name: getattr(thing, name) for name in defaults_of(kind) if name != "options"}
    defaults, carried = DEFAULTS | defaults_of(kind), CARRIED[kind]
    others = ((name, value) for name, value in (fields | thing.options).items() if name not in carried)
    return {name: value for name, value in others if value is not None and value != defaults.get(name, 0)}
