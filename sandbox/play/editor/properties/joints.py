"""The properties of a joint: its motor, its limits and its spring."""

import math
from dataclasses import replace
from typing import Any

from sandbox.document.frames import anchors_of
from sandbox.document.schema import (
    Document,
    Joint,
)
from sandbox.physics.kit.drives import DRIVE_KEYS
from sandbox.play.editor.edits import with_options, with_things
from sandbox.play.editor.outlines import local_bounds
from sandbox.play.editor.preview import Preview
from sandbox.play.editor.properties.rows import (
    BREAK_FORCE,
    DEGREES,
    GRAVITY,
    NO_KEY,
    Property,
    Setter,
    Things,
    for_each,
    handle_of,
    option,
    two_digits,
)


def _is_angular(joint: Joint) -> bool:
    return joint.type in ("hinge", "wheel")


def _set_motor(preview: Preview, joints: Things, is_on: bool) -> Document:
    """Switch motors on or off. A new motor turns clockwise, and is strong enough to move both of its bodies."""

    def change(joint: Joint) -> Joint:
        if not is_on:
            return with_options(joint, **dict.fromkeys(("motor_speed", "max_torque", "max_force", "keys", "brakes")))
        live, radius = handle_of(preview, joint), max(abs(local_bounds(preview.document.things["bodies", joint.b])[1]))
        weight = GRAVITY * sum(body.mass for body in (live.a, live.b) if body and body.kind == "dynamic")
        if not _is_angular(joint):
            return with_options(joint, motor_speed=2, max_force=two_digits(5 * weight))
        is_driving = live.a is not None and live.a.kind == "dynamic" and joint.type == "wheel"
        return with_options(
            joint,
            motor_speed=-2 * math.tau if is_driving else -math.pi,
            max_torque=two_digits(weight * radius * (0.4 if is_driving else 5)),
        )

    return with_things(
        preview.document, [j if (j.options.get("motor_speed") is not None) == is_on else change(j) for j in joints]
    )


def _motor_key(label: str, index: int) -> Property:
    opposites: dict[Any, str] = dict(
        zip(DRIVE_KEYS[:8], ("right", "left", "down", "up", "s", "d", "w", "a"), strict=True)
    )

    def change(joint: Joint, key: str) -> Joint:
        keys = list(joint.options.get("keys") or (None, None))
        if keys[1 - index] in (None, opposites.get(keys[index])):  # The other key is free, or was paired with this one.
            keys[1 - index] = opposites.get(key)
        keys[index] = None if key == NO_KEY else key
        return with_options(joint, keys=keys if any(keys) else None)

    get = lambda _, joint: (joint.options.get("keys") or (None, None))[index] or NO_KEY  # noqa: E731
    return Property("MOTOR", label, "key", get, for_each(change), choices=(NO_KEY, *DRIVE_KEYS))


def _motor_properties(joint: Joint) -> list[Property]:
    rows = [Property("MOTOR", "Motor", "switch", lambda _, one: one.options.get("motor_speed") is not None, _set_motor)]
    if joint.options.get("motor_speed") is None:
        return rows
    if _is_angular(joint):
        rows += [option("MOTOR", "Speed", "motor_speed", factor=DEGREES, unit="°/s", span=(-1800, 1800))]
        rows += [option("MOTOR", "Torque", "max_torque", unit="N·m", span=(0.01, 1e5))]
    else:
        rows += [option("MOTOR", "Speed", "motor_speed", unit="m/s", span=(-10, 10))]
        rows += [option("MOTOR", "Force", "max_force", unit="N", span=(0.1, 1e5))]
    speed = rows[1]  # A motor that is bound to keys needs a speed, so the field cannot be left empty.
    rows[1] = replace(speed, set=lambda preview, joints, value: speed.set(preview, joints, value or 0))  # type: ignore[misc]
    rows += [_motor_key("Forward key", 0), _motor_key("Backward key", 1)]
    return rows + [option("MOTOR", "Brakes when released", "brakes", False)] * bool(joint.options.get("keys"))


def _limit_properties(joint: Joint) -> list[Property]:
    factor, unit, span, first = (DEGREES, "°", 180, math.pi / 4) if joint.type == "hinge" else (1, "m", 10, 0.5)

    def end(label: str, index: int) -> Property:
        def change(one: Joint, value: float | None) -> Joint:
            limits = list(one.options["limits"])
            limits[index] = None if value is None else value / factor
            is_crossed = None not in limits and limits[0] > limits[1]
            return with_options(one, limits=[limits[index]] * 2 if is_crossed else limits)

        get = lambda _, one: None if (limit := one.options["limits"][index]) is None else limit * factor  # noqa: E731
        return Property("LIMITS", label, "number", get, for_each(change), unit, (-span, span))

    switch = for_each(
        lambda one, is_on: with_options(one, limits=one.options.get("limits") or [-first, first] if is_on else None)
    )
    rows = [Property("LIMITS", "Limits", "switch", lambda _, one: bool(one.options.get("limits")), switch)]
    return rows + ([end("Lower", 0), end("Upper", 1)] if joint.options.get("limits") else [])


def _spring_properties(joint: Joint) -> list[Property]:
    def setter(name: str) -> Setter:
        def set(preview: Preview, joints: Things, value: float) -> Document:
            changed = []
            for one in joints:
                live = handle_of(preview, one)
                spring = {"hertz": live.hertz, "damping_ratio": live.damping_ratio if live.hertz else 0.5, name: value}
                spring = spring if spring["hertz"] or one.type in ("spring", "wheel") else dict.fromkeys(spring)
                changed.append(with_options(one, stiffness=None, damping=None, by_frequency=None, **spring))
            return with_things(preview.document, changed)

        return set

    rows = [
        Property(
            "SPRING", "Frequency", "number", lambda p, one: handle_of(p, one).hertz, setter("hertz"), "Hz", (0, 10)
        )
    ]
    if joint.options.get("hertz") or joint.options.get("stiffness") or joint.type in ("spring", "wheel"):
        get = lambda preview, one: handle_of(preview, one).damping_ratio  # noqa: E731
        rows += [Property("SPRING", "Damping ratio", "number", get, setter("damping_ratio"), span=(0, 2))]
        rows += [option("SPRING", "Rest angle", "rest", 0, DEGREES, unit="°", span=(-180, 180))] * (
            joint.type == "hinge"
        )
    return rows


def joint_properties(joint: Joint) -> list[Property]:
    rows, type = list[Property](), joint.type
    if joint.options.get("is_pin"):
        return rows
    if type in ("hinge", "wheel", "slider"):
        rows += _motor_properties(joint) + _limit_properties(joint)
    if type in ("hinge", "wheel", "slider", "spring", "weld"):
        rows += _spring_properties(joint)
    if type == "spring":
        rest = option("SPRING", "Rest length", "length", unit="m", span=(0, 10))
        rows += [replace(rest, get=lambda preview, one: handle_of(preview, one).length)]
    if type in ("gear", "pulley"):
        ratio = for_each(lambda one, value: with_options(one, ratio=value, length=None, reference_angle=None))
        rows += [replace(option("MORE", "Ratio", "ratio", 1, span=(-5, 5) if type == "gear" else (0.2, 5)), set=ratio)]
    rows += [option("MORE", "Bodies collide", "collide", False), BREAK_FORCE]
    distance = lambda preview, one: math.dist(*anchors_of(preview.document, one))  # noqa: E731
    return rows + [Property("MORE", "Distance", "number", distance, unit="m")] * (type in ("rod", "spring"))
