"""The joints that have a length: rods, springs and pulleys."""

import math
from collections.abc import Mapping
from typing import Any

from sandbox.core.dim2.joints.pulley import PULLEY_CLEARANCE
from sandbox.core.state.state import State
from sandbox.core.state.tables import PULLEY, ROD, SPRING
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE
from sandbox.physics.base.coordinates import vector_of
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.joints.joint import Joint, WithLinearMotor, WithLinearSpring, create_joints, end_fields
from sandbox.physics.joints.limit_speed import add_length_rate
from sandbox.physics.joints.options import Fields, JointOptions, RodOptions, SpringOptions, check_limits, option_fields

ROD_LENGTH = SIZE._replace(advice="; to hold two points together, use add_hinge, or in 3D add_ball_joint")
SPRING_LENGTH = checks.Range(0.0, SIZE.high)
RATIO = checks.Range(1e-3, 1e3, positive=True)

Ends = tuple[Any, Body, Point | None, Point | None]
"""The two bodies of a joint and their anchors: (a, b, anchor_a, anchor_b)."""


def rod_fields(length: Any) -> Fields:
    """Return the fields of rigid rods. `length` is one number, or an array with a number for each rod."""
    return {"kind": ROD, "rest": length, "high": length, "low": length}


class Rod(WithLinearMotor):
    """A distance joint, which keeps two anchors a fixed distance apart.

    With `limits`, a rod allows a range of distances, and its motor can drive it as a piston or a winch.
    """

    __slots__ = ()

    @property
    def length(self) -> float:
        """The distance between the rod's anchors, in metres. If the rod has `limits`, this is the upper limit."""
        return float(self._read("high"))

    @length.setter
    def length(self, length: float) -> None:
        length, limits = checks.number("length", length, ROD_LENGTH), self.limits
        self.limits = (min(limits[0], length) if limits else length, length)

    @property
    def limits(self) -> tuple[float, float] | None:
        """The minimum and maximum distance between the anchors, in metres, or None if the rod is rigid."""
        shortest = max(self._read("low"), 0.0)
        return None if shortest == self.length else (shortest, self.length)

    @limits.setter
    def limits(self, limits: Point | None) -> None:
        self._move_limits(rod_fields(self.length) if limits is None else _rod_limit_fields(limits))


class Spring(WithLinearSpring):
    """A distance joint with a spring, which pushes and pulls two anchors towards a rest length."""

    __slots__ = ()

    @property
    def length(self) -> float:
        """The spring's rest length, in metres."""
        return float(self._read("rest"))

    @length.setter
    def length(self, length: float) -> None:
        self._change({"rest": checks.number("length", length, SPRING_LENGTH)})

    rest = length


class Pulley(Joint):
    """A pulley joint: a rope that runs from body `a` over two fixed wheels to body `b`.

    The rope can go slack, so it never pushes. The joint's `force` is the tension on the side of `a`.
    """

    __slots__ = ()

    @property
    def over_a(self) -> Vec2:
        """The position of the wheel on the side of `a` (Box2D's ground anchor), in world coordinates, in metres."""
        return Vec2(*self._read("ground_anchor_a"))

    @property
    def over_b(self) -> Vec2:
        """The position of the wheel on the side of `b` (Box2D's ground anchor), in world coordinates, in metres."""
        return Vec2(*self._read("ground_anchor_b"))

    @property
    def ratio(self) -> float:
        """The mechanical advantage: `b` moves this many times less than `a`, and is pulled this many times harder."""
        return float(self._read("ratio"))

    @property
    def length(self) -> float:
        """The length of the taut rope, in metres: the part on the side of `a`, plus `ratio` times the other part."""
        return float(self._read("high"))

    @length.setter
    def length(self, length: float) -> None:
        length = checks.number("length", length, SIZE)
        add_length_rate(self._state, self._rows(), length - self.length)
        self._change({"high": length, "rest": length})


def add_rod(state: State, ends: Ends, length: float | None, options: Mapping[str, Any]) -> Rod:
    fields = end_fields(state, *ends) | option_fields("rod", RodOptions.__annotations__, options)
    if options.get("limits") is not None:
        if length is not None:
            raise ValueError("give a rod its length or its limits, not both")
        fields |= _rod_limit_fields(options["limits"])
    elif options.get("motor_speed") is not None:
        raise ValueError("a rod without limits is rigid, so its motor could not move; give limits=(shortest, longest)")
    else:
        fields |= rod_fields(checks.number("length", _distance(ends) if length is None else length, ROD_LENGTH))
    return Rod(state, create_joints(state, None, fields))


def add_spring(state: State, ends: Ends, length: float | None, options: Mapping[str, Any]) -> Spring:
    fields = end_fields(state, *ends)
    fields |= option_fields("spring", SpringOptions.__annotations__, options, has_spring=True)
    fields["rest"] = checks.number("length", _distance(ends) if length is None else length, SPRING_LENGTH)
    return Spring(state, create_joints(state, None, fields | {"kind": SPRING}))


def add_pulley(state: State, ends: Ends, over: tuple[Point, Point], ratio: float, options: Mapping[str, Any]) -> Pulley:
    fields = end_fields(state, *ends) | option_fields("pulley", JointOptions.__annotations__, options)
    over_a, over_b = checks.vector("over_a", over[0]), checks.vector("over_b", over[1])
    start, end = _anchors(ends)
    ratio = checks.number("ratio", ratio, RATIO)
    sides = {"a": (start - over_a).length, "b": ratio * (end - over_b).length}
    length = checks.number("the length of a pulley's rope", sum(sides.values()), SIZE)
    for side, side_length in sides.items():
        if side_length < PULLEY_CLEARANCE * length:
            raise ValueError(f"{side} is at its wheel, over_{side}; it needs {PULLEY_CLEARANCE:.0%} of the rope")
    fields |= {"ground_anchor_a": over_a, "ground_anchor_b": over_b, "ratio": ratio, "high": length, "rest": length}
    return Pulley(state, create_joints(state, None, fields | {"kind": PULLEY}))


def _rod_limit_fields(limits: Point) -> Fields:
    """Check a rod's limits, and return them as fields. A lower limit of 0 is stored as no lower limit."""
    low, high = check_limits(limits)
    checks.number("the shorter of limits", low, SPRING_LENGTH)
    return rod_fields(checks.number("the longer of limits", high, ROD_LENGTH)) | {"low": low or -math.inf}


def _anchors(ends: Ends) -> tuple[Vec2, Vec2]:
    """Return both anchors in world coordinates. An anchor that is None is its body's position."""
    a, b, anchor_a, anchor_b = ends
    start = vector_of(a.position if anchor_a is None else anchor_a)
    return start, vector_of(b.position if anchor_b is None else anchor_b)


def _distance(ends: Ends) -> float:
    start, end = _anchors(ends)
    return (end - start).length
