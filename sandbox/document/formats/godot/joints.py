"""The nodes of joints. A plain hinge is Godot's own `PinJoint2D`, and any other joint has the script `joint.gd`."""

import math

from sandbox.document.formats.godot.controls import Controls
from sandbox.document.formats.godot.omissions import JOINTS
from sandbox.document.formats.godot.syntax import PIXELS, made, pose, vector
from sandbox.document.frames import anchors_of, angle_of
from sandbox.document.schema import Document, Joint, Options

NEEDS_SCRIPT = ("limits", "motor_speed", "max_torque", "break_force", "key_motors")
"""The options of which a plain hinge has none."""


def is_plain(joint: Joint) -> bool:
    """Return True if a joint only pins two bodies together."""
    options = joint.options
    has_spring = options.get("stiffness") or options.get("damping")
    return joint.type == "hinge" and not has_spring and all(options.get(name) is None for name in NEEDS_SCRIPT)


def pin_properties(document: Document, joint: Joint) -> Options:
    """Return the properties of a `PinJoint2D`, except for its bodies."""
    properties = pose(anchors_of(document, joint)[1]) | {name: joint.options.get(name) for name in ("bias", "softness")}
    return properties | {"disable_collision": False if joint.options.get("collide") else None}


def script_properties(document: Document, joint: Joint, controls: Controls) -> Options:
    """Return the variables of `joint.gd`, except for its bodies and its looks."""
    options, kind = joint.options, joint.type
    turn = angle_of(document.body(joint.b)) - options.get("ratio", 1) * angle_of(document.body(joint.a))
    is_angular = kind in ("hinge", "weld", "gear")
    # Each of these factors converts a coordinate to Godot's units. A torque has two lengths in it, and a force has one.
    scale, motor_scale = -1.0 if is_angular else PIXELS, _motor_scale(joint)
    spring_scale = PIXELS**2 if is_angular else 1.0

    def motor(speed: float | None, maximum: float | None) -> tuple[float, float]:
        unlimited = 0.0 if speed is None else math.inf
        return (speed or 0.0) * motor_scale, unlimited if maximum is None else maximum * PIXELS**2 / abs(motor_scale)

    low, high = options.get("limits") or [options["length"] if kind == "rod" else None] * 2
    low, high = (None, options["length"]) if kind == "pulley" else (high, low) if is_angular else (low, high)
    speed, maximum = motor(options.get("motor_speed"), options.get("max_torque", options.get("max_force")))
    keys = {
        controls.action_of(key): made("Vector2", *motor(*pair)) for key, pair in options.get("key_motors", {}).items()
    }
    return {
        **pose(anchors_of(document, joint)[1]),
        "visible": False if options.get("is_tether") else None,
        "type": JOINTS.index(kind),
        "anchor_a": vector(joint.anchor_a),
        "anchor_b": vector(joint.anchor_b),
        "axis": vector([part / PIXELS for part in options["axis"]]) if "axis" in options else None,
        "angle": -options.get("angle", turn - options["reference_angle"]) if "reference_angle" in options else None,
        "ratio": options.get("ratio"),
        **{name: vector(options[name]) for name in ("over_a", "over_b") if name in options},
        "collide": options["collide"] or None,
        "break_force": _scaled(options.get("break_force"), PIXELS**2 if kind == "gear" else PIXELS),
        "lower": _scaled(low, scale),
        "upper": _scaled(high, scale),
        "motor_speed": speed or None,
        "max_motor_force": maximum or None,
        "key_motors": keys or None,
        "stiffness": _scaled(options.get("stiffness") or None, spring_scale),
        "damping": _scaled(options.get("damping") or None, spring_scale),
        "rest": _scaled(options["length"] if kind == "spring" else options.get("rest") or None, scale),
        "max_spring_force": _scaled(
            options.get("max_spring_torque", options.get("max_spring_force")), PIXELS**2 / abs(scale)
        ),
        "pulls_only": options.get("pulls_only") or None,
    }


def motor_properties(joint: Joint, option: str) -> dict[str, float]:
    """Return the variable that holds an option of a motor, with its factor on the option. Keys would override it."""
    if is_plain(joint) or joint.options.get("key_motors"):
        return {}
    scale = _motor_scale(joint)
    return {"motor_speed": scale} if option == "motor_speed" else {"max_motor_force": PIXELS**2 / abs(scale)}


def _motor_scale(joint: Joint) -> float:
    """Return the factor that converts the speed of a joint's motor to Godot's units."""
    return -1.0 if joint.type in ("hinge", "weld", "gear", "wheel") else PIXELS


def _scaled(value: float | None, factor: float) -> float | None:
    return None if value is None else value * factor
