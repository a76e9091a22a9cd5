"""What the handles of joints share, and the making of their rows."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from sandbox.core.joints.measure import error_of
from sandbox.core.solver.springs import sprung_mass
from sandbox.core.state.state import State, joints_changed
from sandbox.core.state.tables import FILTER_JOINT
from sandbox.core.step import refresh
from sandbox.physics.base import checks
from sandbox.physics.base.coordinates import anchors_of, vector_of
from sandbox.physics.base.edits import joints_added_or_removed, wake
from sandbox.physics.base.handles import Handle
from sandbox.physics.base.limits import check_room
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Body, checked_row
from sandbox.physics.bodies.removal import remove_joints
from sandbox.physics.joints.limit_speed import note_limit_speed
from sandbox.physics.joints.options import Fields, fields_of, spring_fields

UNLIMITED = {"low": -math.inf, "high": math.inf, "max_motor_force": math.inf, "break_force": math.inf}
KEEPS_ISLANDS = ("motor_speed", "rest", "collide")
"""Fields that the joint plan does not depend on."""


class Joint(Handle):
    """What every joint has. Its options can be read and assigned."""

    __slots__ = ()
    _table_name = "joints"

    @property
    def a(self) -> Body | None:
        """The first body, or None for the world."""
        return Body(self._state, self._read("a")) if self._read("a") else None

    @property
    def b(self) -> Body:
        """The second body."""
        return Body(self._state, self._read("b"))

    @property
    def anchor_a(self) -> Vec2:
        """Where it holds the first body now, in the world, in metres."""
        return self._anchor("a")

    @property
    def anchor_b(self) -> Vec2:
        """Where it holds the second body now, in the world, in metres."""
        return self._anchor("b")

    @property
    def force(self) -> float:
        """The size of its mean force over the last step, in newtons. For a gear, the torque on b in N·m."""
        return float(self._read("load"))

    @property
    def error(self) -> float:
        """How far it is from where it should be, in metres (a gear: radians). A spring should be at its length."""
        return error_of(self._state, self._rows())

    @property
    def collide(self) -> bool:
        """Whether its two bodies collide with each other."""
        return bool(self._read("collide"))

    @collide.setter
    def collide(self, collide: bool) -> None:
        self._change(fields_of("collide", collide))

    @property
    def break_force(self) -> float | None:
        """It is removed, with a `broken` event, by a step in which its `force` would pass so many newtons; or None."""
        return self._read_finite("break_force")

    @break_force.setter
    def break_force(self, force: float | None) -> None:
        self._change(fields_of("break_force", force))

    def remove(self) -> None:
        """Take it out of the world. Removing it again does nothing."""
        if self.alive:
            remove_joints(self._state, np.array([self._index]))

    def _anchor(self, end: str) -> Vec2:
        anchor: Vec2 = vector_of(anchors_of(self._state, [self._rows()], end)[0])
        return anchor

    def _read_finite(self, name: str) -> float | None:
        return None if math.isinf(self._read(name)) else float(self._read(name))

    def _move_limits(self, fields: Fields) -> None:
        note_limit_speed(self, fields)
        self._change(fields)

    def _change(self, fields: Fields) -> None:
        for name, value in fields.items():
            if self._read(name) != value:
                self._write(name, value)
                wake(self._state, np.array([self._read("a"), self._read("b")]))
                if name not in KEEPS_ISLANDS:
                    if self._state.dimensions == 2:  # The next step may have no row that measures the torque.
                        self._write("torque", 0.0)
                    joints_changed(self._state)


class WithTorque(Joint):
    """A joint that can resist the turning of its bodies."""

    __slots__ = ()

    @property
    def torque(self) -> float:
        """Its mean torque on b over the last step, about the anchor, in N·m; limits, motor and spring together."""
        return float(self._read("torque"))


class WithLimits(Joint):
    """A joint that leaves one coordinate free: an angle, a travel or a length."""

    __slots__ = ()

    @property
    def limits(self) -> tuple[float, float] | None:
        """The least and the most that the coordinate may be, in metres or for a hinge radians; or None."""
        low, high = self._read("low"), self._read("high")
        return None if math.isinf(low) and math.isinf(high) else (low, high)

    @limits.setter
    def limits(self, limits: Point | None) -> None:
        self._move_limits(fields_of("limits", limits))


class WithMotor(Joint):
    """With a speed and no maximum the motor is unstoppable. With a maximum and no speed it is a brake."""

    __slots__ = ()

    @property
    def motor_speed(self) -> float | None:
        """In rad/s or m/s, b against a; or None."""
        return float(self._read("motor_speed")) if self._read("has_motor_speed") else None

    @motor_speed.setter
    def motor_speed(self, speed: float | None) -> None:
        self._change(fields_of("motor_speed", speed))


class WithLinearMotor(WithMotor):
    __slots__ = ()

    @property
    def max_force(self) -> float | None:
        """The motor's strength in newtons, or None."""
        return self._read_finite("max_motor_force")

    @max_force.setter
    def max_force(self, force: float | None) -> None:
        self._change(fields_of("max_force", force))


class WithAngularMotor(WithMotor):
    __slots__ = ()

    @property
    def max_torque(self) -> float | None:
        """The motor's strength in N·m, or None."""
        return self._read_finite("max_motor_force")

    @max_torque.setter
    def max_torque(self, torque: float | None) -> None:
        self._change(fields_of("max_torque", torque))


class WithSpring(WithLimits):
    """Whichever of `stiffness` and `hertz` was set last is the one that holds when a mass changes."""

    __slots__ = ()

    @property
    def rest(self) -> float:
        """The coordinate that the spring pulls towards, in metres or for a hinge radians."""
        return float(self._read("rest"))

    @rest.setter
    def rest(self, rest: float) -> None:
        self._change(fields_of("rest", rest))

    @property
    def stiffness(self) -> float:
        """In N/m; for a hinge, in N·m/rad."""
        return self._spring_constants(by_frequency=False)[0]

    @stiffness.setter
    def stiffness(self, stiffness: float) -> None:
        self._change(spring_fields(stiffness, self.damping, None, None))

    @property
    def damping(self) -> float:
        """In N·s/m; for a hinge, in N·m·s/rad."""
        return self._spring_constants(by_frequency=False)[1]

    @damping.setter
    def damping(self, damping: float) -> None:
        self._change(spring_fields(self.stiffness, damping, None, None))

    @property
    def hertz(self) -> float:
        """The frequency at which its two bodies, alone and undamped, would bounce, in Hz."""
        return self._spring_constants(by_frequency=True)[0]

    @hertz.setter
    def hertz(self, hertz: float) -> None:
        self._change(spring_fields(None, None, hertz, self.damping_ratio))

    @property
    def damping_ratio(self) -> float:
        """0 bounces for ever, and 1 just fails to overshoot."""
        return self._spring_constants(by_frequency=True)[1]

    @damping_ratio.setter
    def damping_ratio(self, damping_ratio: float) -> None:
        self._change(spring_fields(None, None, self.hertz, damping_ratio))

    def _spring_constants(self, by_frequency: bool) -> tuple[float, float]:
        first, second = self._read("stiffness"), self._read("damping")
        if by_frequency == self._read("by_frequency"):
            return first, second
        refresh(self._state)
        mass = sprung_mass(self._state, self._index)
        if by_frequency:
            omega = math.sqrt(first / mass) if mass else 0.0
            return omega / math.tau, second / (2 * mass * omega) if omega else 0.0
        omega = math.tau * first
        return mass * omega**2, 2 * mass * second * omega


def create_joints(state: State, count: int | None, fields: Mapping[str, Any]) -> Any:
    """Add one joint (`count` is None) or many from checked fields, and return the row or rows."""
    if fields["kind"] != FILTER_JOINT:  # Those come with a pin, which must not fail half way.
        check_room(state, joints=1 if count is None else count)
    rows = state.joints.add() if count is None else state.joints.add_many(count)
    joints = state.joints.array
    for name, value in {**UNLIMITED, **fields}.items():
        joints[name][rows] = value
    joints_added_or_removed(state, np.append(fields["a"], fields["b"]))
    return rows


def end_fields(state: State, a: Body | None, b: Body, anchor_a: Point | None, anchor_b: Point | None) -> Fields:
    """The fields that every joint has. An anchor is by default its body's position."""
    fields: Fields = {"a": 0 if a is None else checked_row(state, "a", a), "b": checked_row(state, "b", b)}
    if a == b:
        raise ValueError(f"a joint needs two different bodies, got {b!r} twice")
    if anchor_a is None:
        if a is None:
            raise ValueError("a joint to the world (a=None) needs anchor_a, the point that it hangs from")
        anchor_a = a.position
    start = checks.vector_in(state.dimensions, "anchor_a", anchor_a)
    end = checks.vector_in(state.dimensions, "anchor_b", b.position if anchor_b is None else anchor_b)
    if state.dimensions == 3:
        return fields | {"anchor_a": start - a.position if a else start, "anchor_b": end - b.position}
    fields |= {"anchor_a": a.to_local(start) if a else start, "anchor_b": b.to_local(end)}
    return fields | {"reference_angle": b.angle - (a.angle if a else 0.0)}


def point_fields(state: State, a: Body | None, b: Body, anchor: Point | None) -> Fields:
    """The same, for a joint whose two anchors start as one point: by default, b's position."""
    checked_row(state, "b", b)
    anchor = b.position if anchor is None else checks.vector_in(state.dimensions, "anchor", anchor)
    return end_fields(state, a, b, anchor, anchor)
