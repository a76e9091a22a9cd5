"""The numbers of a body or joint that the inspector can show, plot and edit."""

import functools
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.coordinates import vector_of
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.joints.distance_joints import Rod, Spring
from sandbox.physics.joints.joint import WithAngularMotor
from sandbox.physics.joints.joints3d import BallJoint
from sandbox.physics.joints.point_joints import Gear, Hinge, Weld
from sandbox.physics.views import bodies_in_rows, dimensions_of, field_of, row_of, rows_of
from sandbox.physics.world import World
from sandbox.play.tools.names import Thing


class Reading(NamedTuple):
    """One number of a body or joint: its unit, a function that reads it, and optionally a function to edit it."""

    unit: str
    read: Callable[[Any], float | None]
    edit: Callable[[Any, float | None], tuple[str, Any]] | None = None
    """A function that takes the body or joint and a new number, and returns the option to assign and its value."""


class Push(NamedTuple):
    """The normal force that another body exerted at one contact during the last step."""

    other: Body
    point: Vec2
    force: Vec2


def _read_only(name: str, unit: str) -> Reading:
    """Return a read-only reading of an attribute."""
    return Reading(unit, lambda thing: getattr(thing, name))


def _option(name: str, unit: str = "") -> Reading:
    """Return an editable reading of an attribute."""
    return _read_only(name, unit)._replace(edit=lambda thing, value: (name, value))


def _component(name: str, index: int, unit: str, blank: tuple[float, float] = (0.0, 0.0)) -> Reading:
    """Return an editable reading of one component of a vector or pair. An edit starts from `blank` if it is None."""

    def edit(thing: Any, value: float | None) -> tuple[str, Any]:
        pair = list(getattr(thing, name) or blank)
        pair[index] = (*blank, 0.0)[index] if value is None else value
        return name, None if value is None and name in ("limits", "twist") else pair

    return Reading(unit, lambda thing: (getattr(thing, name) or (None, None))[index], edit)


def _rotation(index: int) -> Reading:
    """Return an editable reading of one component of a 3D body's rotation vector, which is its axis times its angle."""

    def vector(body: Any) -> Any:
        *axis, w = np.multiply(body.orientation, math.copysign(1, body.orientation[3]))
        return 2 * np.divide(axis, np.sinc(math.atan2(math.hypot(*axis), w) / math.pi))

    def edit(body: Any, value: float | None) -> tuple[str, Any]:
        turn = vector(body)
        turn[index] = value or 0.0
        half = math.hypot(*turn) / 2
        return "orientation", [*(turn * np.sinc(half / math.pi) / 2).tolist(), math.cos(half)]

    return Reading("rad", lambda body: float(vector(body)[index]), edit)


def _torque(joint: Any) -> float:
    """Return a joint's torque, or the size of it if it is a vector."""
    return float(getattr(joint.torque, "length", joint.torque))


def _net_force(index: int) -> Reading:
    """Return the reading of one component of a body's net force, averaged over the last step."""
    return Reading("N", lambda body: field_of(body, "acceleration")[index] * body.mass)


@functools.cache
def _body_readings(dimensions: int) -> dict[str, Reading]:
    """Return the readings that every 2D or every 3D body has, by label."""
    axes, is_2d = list(enumerate("xyz"[:dimensions])), dimensions == 2
    spins = {f"spin {axis}": _component("spin", index, "rad/s") for index, axis in axes}
    return {
        **{axis: _component("position", index, "m") for index, axis in axes},
        **(
            {"angle": _option("angle", "rad")}
            if is_2d
            else {f"rotation {axis}": _rotation(index) for index, axis in axes}
        ),
        **{f"velocity {axis}": _component("velocity", index, "m/s") for index, axis in axes},
        "speed": Reading("m/s", lambda body: body.velocity.length),
        **({"spin": _option("spin", "rad/s")} if is_2d else spins),
        **{f"net force {axis}": _net_force(index) for index, axis in axes},
        "mass": _option("mass", "kg"),
        "friction": _option("friction"),
        "restitution": _option("restitution"),
        "drag": _option("drag", "1/s"),
        "angular drag": _option("angular_drag", "1/s"),
        **({"ground friction": _option("ground_friction")} if is_2d else {}),
        "gravity scale": _option("gravity_scale"),
    }


def readings_of(thing: Thing) -> dict[str, Reading]:
    """Return the readings of a body or joint by label, in the order in which the inspector shows them."""
    if isinstance(thing, Body):
        return _body_readings(dimensions_of(thing))
    is_angular, is_gear = isinstance(thing, Hinge | Weld | BallJoint), isinstance(thing, Gear)
    travel, load = "rad" if is_angular else "m", "N·m" if is_gear else "N"
    open_range = (0.0, thing.length) if isinstance(thing, Rod) else (-1e6, 1e6)
    candidates = {
        "force": _read_only("force", load),
        "torque": Reading("N·m", _torque),
        "error": _read_only("error", "rad" if is_gear else "m"),
        "angle": _read_only("angle", "rad"),
        "swing_angle": _read_only("swing_angle", "rad"),
        "twist_angle": _read_only("twist_angle", "rad"),
        "cone": _option("cone", "rad"),
        "steer": _option("steer", "rad"),
        "translation": _read_only("translation", "m"),
        "length": _option("length", "m"),
        "ratio": _option("ratio") if is_gear else _read_only("ratio", ""),
        "motor_speed": _option("motor_speed", "rad/s" if isinstance(thing, WithAngularMotor) else "m/s"),
        "max_torque": _option("max_torque", "N·m"),
        "max_force": _option("max_force", "N"),
        "stiffness": _option("stiffness", "N·m/rad" if is_angular else "N/m"),
        "damping": _option("damping", "N·m·s" if is_angular else "N·s/m"),
        "hertz": _option("hertz", "Hz"),
        "damping_ratio": _option("damping_ratio"),
        "max_spring_torque": _option("max_spring_torque", "N·m"),
        "max_spring_force": _option("max_spring_force", "N"),
        **({} if isinstance(thing, Spring) else {"rest": _option("rest", travel)}),
        "break_force": _option("break_force", load),
    }
    readings = {name.replace("_", " "): reading for name, reading in candidates.items() if hasattr(type(thing), name)}
    if hasattr(type(thing), "limits"):
        readings["lower limit"] = _component("limits", 0, travel, open_range)
        readings["upper limit"] = _component("limits", 1, travel, open_range)
    if isinstance(thing, BallJoint):
        readings["lower twist"] = _component("twist", 0, "rad", (-3.0, 3.0))
        readings["upper twist"] = _component("twist", 1, "rad", (-3.0, 3.0))
    return readings


def kind_of(thing: Thing) -> str:
    """Return the kind of a body or joint in words, such as "hinge" or "ball joint"."""
    return re.sub(r"\B(?=[A-Z])", " ", type(thing).__name__.removesuffix("3D")).lower()


def place_of(thing: Thing) -> Vec2:
    """Return a body's position, or the point midway between a joint's anchors."""
    return thing.position if isinstance(thing, Body) else (thing.anchor_a + thing.anchor_b) / 2


def pushes_on(world: World, body: Body, max_count: int) -> list[Push]:
    """Return up to `max_count` of the contact forces on a body, strongest first."""
    contacts = world.contacts
    a, b, own = rows_of(contacts.a), rows_of(contacts.b), row_of(body)
    rows = np.flatnonzero((a == own) | (b == own))
    rows = rows[np.argsort(-contacts.impulses[rows], kind="stable")[:max_count]]
    forces = contacts.normals[rows] * (np.where(b[rows] == own, 1, -1) * contacts.impulses[rows])[:, None]
    others = bodies_in_rows(world, a[rows] + b[rows] - own)
    found = zip(others, contacts.points[rows].tolist(), forces.tolist(), strict=True)
    return [Push(other, vector_of(at), vector_of(push) / world.dt) for other, at, push in found]
