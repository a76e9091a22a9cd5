"""The base class of joints, the mixins that add limits, motors and springs, and the creation of joint rows."""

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
from sandbox.physics.base.edits import joints_added_or_removed, wake_one
from sandbox.physics.base.handles import Handle, read_cell
from sandbox.physics.base.limits import check_room
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Body, body_at, checked_row
from sandbox.physics.bodies.enabling import update_disabled_joints
from sandbox.physics.bodies.removal import remove_joints
from sandbox.physics.bodies.shapes.solids import read_orientation
from sandbox.physics.joints.limit_speed import note_limit_speed
from sandbox.physics.joints.options import Fields, fields_of, spring_fields

UNLIMITED = {"low": -math.inf} | dict.fromkeys(("high", "max_motor_force", "max_spring_force", "break_force"), math.inf)
"""The default fields of a new joint, which has no limits, no maximum forces and no breaking force."""
KEEPS_ISLANDS = ("motor_speed", "rest", "collide", "steer")
"""The fields that can change without a rebuild of the joint islands."""


class Joint(Handle):
    """The base class of all joints. A joint restricts how a body `b` can move relative to a body `a`.

    A joint's options are properties, which you can read and assign.
    """

    __slots__ = ()
    _table_name = "joints"

    @property
    def a(self) -> Body | None:
        """The joint's first body, or None if the joint is attached to the world itself."""
        row = self._read("a")
        return body_at(self._state, row) if row else None

    @property
    def b(self) -> Body:
        """The joint's second body."""
        return body_at(self._state, self._read("b"))

    @property
    def anchor_a(self) -> Vec2:
        """The present position of the anchor on body `a`, in world coordinates, in metres."""
        return self._anchor("a")

    @property
    def anchor_b(self) -> Vec2:
        """The present position of the anchor on body `b`, in world coordinates, in metres."""
        return self._anchor("b")

    @property
    def force(self) -> float:
        """The magnitude of the joint's mean force during the last step, in newtons.

        For a gear, this is the torque on `b`, in N·m.
        """
        return float(self._read("load"))

    @property
    def error(self) -> float:
        """How far the joint is from satisfying its constraint, in metres, or in radians for a gear.

        For a spring, this is the distance from the rest length.
        """
        return error_of(self._state, self._rows())

    @property
    def collide(self) -> bool:
        """Whether the joint's two bodies collide with each other (Box2D's `collideConnected`)."""
        return bool(self._read("collide"))

    @collide.setter
    def collide(self, collide: bool) -> None:
        self._change(fields_of("collide", collide))

    @property
    def break_force(self) -> float | None:
        """The `force` above which the joint breaks, in newtons, or None if the joint cannot break.

        The engine removes a broken joint, and reports a `broken` event.
        """
        return self._read_finite("break_force")

    @break_force.setter
    def break_force(self, force: float | None) -> None:
        self._change(fields_of("break_force", force))

    def remove(self) -> None:
        """Remove the joint from the world. Removing it again does nothing."""
        if self.alive:
            remove_joints(self._state, np.array([self._index]))

    def _anchor(self, end: str) -> Vec2:
        state, row = self._state, self._read(end)
        bodies, anchor = state.bodies.cells, read_cell(getattr(self._table.cells, f"anchor_{end}"), self._index)
        offset = anchor.rotated(bodies.angle[row] if state.dimensions == 2 else read_orientation(state, row))
        point: Vec2 = read_cell(bodies.position, row) + offset
        return point

    def _read_finite(self, name: str) -> float | None:
        """Return the value of a field, or None if the value is infinite."""
        value: float = self._read(name)
        return None if math.isinf(value) else value

    def _move_limits(self, fields: Fields) -> None:
        """Assign new limits, and record the speed at which they move."""
        note_limit_speed(self, fields)
        self._change(fields)

    def _change(self, fields: Fields) -> None:
        """Write each field that differs from the joint's row, and wake the joint's bodies if any does."""
        state, row, cells = self._state, self._rows(), self._table.cells
        for name, value in fields.items():
            field = getattr(cells, name)
            if field[row] != value:
                field[row] = value
                wake_one(state, cells.a[row])
                wake_one(state, cells.b[row])
                if name not in KEEPS_ISLANDS:
                    if state.dimensions == 2:  # The next step may have no constraint row that sets the torque.
                        cells.torque[row] = 0.0
                    joints_changed(state)


class WithTorque(Joint):
    """A joint that can resist the rotation of its bodies."""

    __slots__ = ()

    @property
    def torque(self) -> float:
        """The joint's mean torque on `b` about the anchor during the last step, in N·m.

        The torque includes that of the limits, the motor and the spring.
        """
        return float(self._read("torque"))


class WithLimits(Joint):
    """A joint that leaves one coordinate free, within optional limits: an angle, a translation or a length."""

    __slots__ = ()

    @property
    def limits(self) -> tuple[float, float] | None:
        """The range (low, high) of the joint's coordinate, or None if the joint has no limits.

        The coordinate is a hinge's `angle` in radians, a slider's or a wheel's `translation` in metres, or the distance
        between a spring's anchors in metres.
        """
        low, high = self._read("low"), self._read("high")
        return None if math.isinf(low) and math.isinf(high) else (low, high)

    @limits.setter
    def limits(self, limits: Point | None) -> None:
        self._move_limits(fields_of("limits", limits))


class WithMotor(Joint):
    """A joint with a motor.

    A motor that has a speed and no maximum is stopped only by the joint's limits. A motor that has a maximum and no
    speed acts as friction in the joint.
    """

    __slots__ = ()

    @property
    def motor_speed(self) -> float | None:
        """The speed at which the motor drives `b` relative to `a`, or None if the motor has no speed.

        The unit is rad/s for a hinge or a wheel, and m/s for a slider or a rod.
        """
        return float(self._read("motor_speed")) if self._read("has_motor_speed") else None

    @motor_speed.setter
    def motor_speed(self, speed: float | None) -> None:
        self._change(fields_of("motor_speed", speed))


class WithLinearMotor(WithMotor):
    """A joint whose motor drives a translation or a length."""

    __slots__ = ()

    @property
    def max_force(self) -> float | None:
        """The motor's maximum force, in newtons, or None if there is no maximum."""
        return self._read_finite("max_motor_force")

    @max_force.setter
    def max_force(self, force: float | None) -> None:
        self._change(fields_of("max_force", force))


class WithAngularMotor(WithMotor):
    """A joint whose motor drives an angle."""

    __slots__ = ()

    @property
    def max_torque(self) -> float | None:
        """The motor's maximum torque, in N·m, or None if there is no maximum."""
        return self._read_finite("max_motor_force")

    @max_torque.setter
    def max_torque(self, torque: float | None) -> None:
        self._change(fields_of("max_torque", torque))


class WithStiffness(Joint):
    """A joint with a spring, which is given by `stiffness` and `damping`, or by `hertz` and `damping_ratio`.

    When a body's mass changes, the pair that was assigned last keeps its values.
    """

    __slots__ = ()

    @property
    def stiffness(self) -> float:
        """The spring's stiffness, in N/m, or in N·m/rad for a hinge or a weld."""
        return self._spring_constants(by_frequency=False)[0]

    @stiffness.setter
    def stiffness(self, stiffness: float) -> None:
        self._change(spring_fields(stiffness, self.damping, None, None))

    @property
    def damping(self) -> float:
        """The spring's damping coefficient, in N·s/m, or in N·m·s/rad for a hinge or a weld."""
        return self._spring_constants(by_frequency=False)[1]

    @damping.setter
    def damping(self, damping: float) -> None:
        self._change(spring_fields(self.stiffness, damping, None, None))

    @property
    def hertz(self) -> float:
        """The spring's natural frequency, in Hz: the rate at which its two bodies would oscillate alone, undamped."""
        return self._spring_constants(by_frequency=True)[0]

    @hertz.setter
    def hertz(self, hertz: float) -> None:
        self._change(spring_fields(None, None, hertz, self.damping_ratio))

    @property
    def damping_ratio(self) -> float:
        """The spring's damping ratio. At 0 the spring oscillates for ever, and at 1 it is critically damped."""
        return self._spring_constants(by_frequency=True)[1]

    @damping_ratio.setter
    def damping_ratio(self, damping_ratio: float) -> None:
        self._change(spring_fields(None, None, self.hertz, damping_ratio))

    def _spring_constants(self, by_frequency: bool) -> tuple[float, float]:
        """Return (hertz, damping ratio) if `by_frequency` is True, and (stiffness, damping) otherwise.

        The row stores only the pair that was assigned last. The other pair is computed from the bodies' masses.
        """
        first, second = self._read("stiffness"), self._read("damping")
        if by_frequency == self._read("by_frequency"):
            return first, second
        state = self._state
        refresh(state)
        mass = sprung_mass(state, self._index)
        if by_frequency:
            omega = math.sqrt(first / mass) if mass else 0.0
            return omega / math.tau, second / (2 * mass * omega) if omega else 0.0
        omega = math.tau * first
        return mass * omega**2, 2 * mass * second * omega


class WithRest(WithStiffness, WithLimits):
    """A joint whose spring pulls towards a coordinate that can be chosen."""

    __slots__ = ()

    @property
    def rest(self) -> float:
        """The coordinate that the spring pulls towards, in metres, or in radians for a hinge."""
        return float(self._read("rest"))

    @rest.setter
    def rest(self, rest: float) -> None:
        self._change(fields_of("rest", rest))


class WithLinearSpring(WithRest):
    """A joint whose spring acts on a translation or a length."""

    __slots__ = ()

    @property
    def max_spring_force(self) -> float | None:
        """The most force that the spring and its damping give together, in newtons, or None if there is no maximum."""
        return self._read_finite("max_spring_force")

    @max_spring_force.setter
    def max_spring_force(self, force: float | None) -> None:
        self._change(fields_of("max_spring_force", force))


class WithAngularSpring(WithStiffness):
    """A joint whose spring acts on an angle."""

    __slots__ = ()

    @property
    def max_spring_torque(self) -> float | None:
        """The most torque that the spring and its damping give together, in N·m, or None if there is no maximum."""
        return self._read_finite("max_spring_force")

    @max_spring_torque.setter
    def max_spring_torque(self, torque: float | None) -> None:
        self._change(fields_of("max_spring_torque", torque))


def create_joints(state: State, count: int | None, fields: Mapping[str, Any]) -> Any:
    """Add joints from fields that are already checked. Return one row if `count` is None, or else an array of rows."""
    if fields["kind"] != FILTER_JOINT:  # A filter joint is added along with a pin, which must not fail halfway.
        check_room(state, joints=1 if count is None else count)
    rows = state.joints.add() if count is None else state.joints.add_many(count)
    joints = state.joints.array
    for name, value in {**UNLIMITED, **fields}.items():
        joints[name][rows] = value
    ends = np.append(fields["a"], fields["b"])
    joints_added_or_removed(state, ends)
    if state.bodies.column("disabled_kind")[ends].any():
        update_disabled_joints(state)
    return rows


def set_frames(joint: Joint, anchor_a: Point, anchor_b: Point, reference_angle: float) -> None:
    """Give a new 2D joint its anchors in its bodies' frames, and its reference angle, to rebuild it in mid-motion."""
    joint._write("anchor_a", checks.vector("anchor_a", anchor_a))
    joint._write("anchor_b", checks.vector("anchor_b", anchor_b))
    joint._write("reference_angle", checks.number("reference_angle", reference_angle, checks.COORDINATE))
    joints_changed(joint._state)


def end_fields(state: State, a: Body | None, b: Body, anchor_a: Point | None, anchor_b: Point | None) -> Fields:
    """Check a joint's bodies and anchors, and return them as fields. An anchor defaults to its body's position."""
    fields: Fields = {"a": 0 if a is None else checked_row(state, "a", a), "b": checked_row(state, "b", b)}
    if a == b:
        raise ValueError(f"a joint needs two different bodies, got {b!r} twice")
    if anchor_a is None:
        if a is None:
            raise ValueError("a joint to the world (a=None) needs anchor_a, the point that it hangs from")
        anchor_a = a.position
    start = checks.vector_in(state.dimensions, "anchor_a", anchor_a)
    end = checks.vector_in(state.dimensions, "anchor_b", b.position if anchor_b is None else anchor_b)
    fields |= {"anchor_a": a.to_local(start) if a else start, "anchor_b": b.to_local(end)}
    return fields | {"reference_angle": b.angle - (a.angle if a else 0.0)} if state.dimensions == 2 else fields


def point_fields(state: State, a: Body | None, b: Body, anchor: Point | None) -> Fields:
    """Return `end_fields` for a joint whose two anchors start at one point, which defaults to the position of `b`."""
    checked_row(state, "b", b)
    anchor = b.position if anchor is None else checks.vector_in(state.dimensions, "anchor", anchor)
    return end_fields(state, a, b, anchor, anchor)
