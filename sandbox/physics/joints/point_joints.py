"""The joints that are created from a single anchor point: hinges, welds, sliders, wheels and gears."""

import math
from collections.abc import Mapping
from typing import Any

from sandbox.core.joints.measure import coordinate_of
from sandbox.core.state.state import State
from sandbox.core.state.tables import GEAR, HINGE, SLIDER, WELD, WHEEL
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.joints.joint import (
    Joint,
    WithAngularMotor,
    WithAngularSpring,
    WithLinearMotor,
    WithLinearSpring,
    WithRest,
    WithTorque,
    create_joints,
    point_fields,
)
from sandbox.physics.joints.options import (
    HingeOptions,
    JointOptions,
    SliderOptions,
    WeldOptions,
    WheelOptions,
    option_fields,
)

RATIO = checks.Range(-1e4, 1e4)


class WithAngle(WithRest, WithAngularMotor, WithTorque):
    """A joint that lets `b` rotate relative to `a`."""

    __slots__ = ()

    @property
    def angle(self) -> float:
        """The angle by which `b` has rotated relative to `a` since the joint was created, in radians."""
        return coordinate_of(self._state, self._rows(), True)


class WithAxis(WithLinearSpring, WithTorque):
    """A joint that lets `b` move along an axis of `a`."""

    __slots__ = ()

    @property
    def translation(self) -> float:
        """The distance that `b` has moved along the axis since the joint was created, in metres."""
        return coordinate_of(self._state, self._rows(), False)

    @property
    def axis(self) -> Vec2:
        """The present direction of travel, as a unit vector in world coordinates. The axis rotates with `a`."""
        a = self.a
        return Vec2(*self._read("local_axis")).rotated(a.angle if a else 0.0)


class Hinge(WithAngle, WithAngularSpring):
    """A revolute joint, which pins two bodies together at one point and lets them rotate about it.

    The joint's limits, spring and motor act on `angle`.
    """

    __slots__ = ()


class Weld(WithAngularSpring, WithTorque):
    """A weld joint, which holds two bodies together as one.

    With a spring, the weld flexes: it bends at its anchor, and springs back. At a `hertz` of 0 it is rigid.
    """

    __slots__ = ()


class Slider(WithAxis, WithLinearMotor):
    """A prismatic joint, which lets `b` move along one axis of `a` without rotating.

    The joint's limits, spring and motor act on `translation`.
    """

    __slots__ = ()


class Wheel(WithAxis, WithAngle):
    """A wheel joint, which lets a wheel `b` rotate, and move along an axis of a chassis `a` on a suspension spring.

    The joint's limits and spring act on `translation`, and its motor acts on `angle`.
    """

    __slots__ = ()


class Gear(Joint):
    """A gear joint, which couples the rotations of two bodies. It does not hold the bodies in place."""

    __slots__ = ()

    @property
    def ratio(self) -> float:
        """The number of turns of `b` for each turn of `a`. The ratio is negative for teeth that mesh."""
        return float(self._read("ratio"))

    @ratio.setter
    def ratio(self, ratio: float) -> None:
        ratio, a = _check_ratio(ratio), self.a
        rest_angle = self._read("reference_angle") - (ratio - self.ratio) * (a.angle if a else 0.0)
        self._change({"ratio": ratio, "reference_angle": rest_angle})


def add_hinge(state: State, a: Body | None, b: Body, anchor: Point, options: Mapping[str, Any]) -> Hinge:
    """Add a 2D hinge, or in either dimension the pin of a particle. In 3D, that leaves every rotation free."""
    fields = point_fields(state, a, b, checks.vector_in(state.dimensions, "anchor", anchor))
    fields |= option_fields("hinge", HingeOptions.__annotations__, options)
    fields |= {"is_ball": True, "cone": math.inf} if state.dimensions == 3 else {}
    return Hinge(state, create_joints(state, None, fields | {"kind": HINGE}))


def add_weld(state: State, a: Body | None, b: Body, anchor: Point | None, options: Mapping[str, Any]) -> Weld:
    fields = point_fields(state, a, b, anchor) | option_fields("weld", WeldOptions.__annotations__, options)
    return Weld(state, create_joints(state, None, fields | {"kind": WELD}))


def add_slider(
    state: State, a: Body | None, b: Body, axis: Point, anchor: Point | None, options: Mapping[str, Any]
) -> Slider:
    fields = point_fields(state, a, b, anchor) | option_fields("slider", SliderOptions.__annotations__, options)
    return Slider(state, create_joints(state, None, fields | {"kind": SLIDER, "local_axis": _local_axis(a, axis)}))


def add_wheel(state: State, chassis: Body | None, wheel: Body, axis: Point, options: Mapping[str, Any]) -> Wheel:
    fields = point_fields(state, chassis, wheel, None)
    fields |= option_fields("wheel", WheelOptions.__annotations__, options, has_spring=True)
    return Wheel(state, create_joints(state, None, fields | {"kind": WHEEL, "local_axis": _local_axis(chassis, axis)}))


def add_gear(state: State, a: Body, b: Body, ratio: float, options: Mapping[str, Any]) -> Gear:
    fields = point_fields(state, a, b, None) | option_fields("gear", JointOptions.__annotations__, options)
    fields |= {"kind": GEAR, "ratio": _check_ratio(ratio), "anchor_a": (0.0, 0.0)}
    fields["reference_angle"] = b.angle - fields["ratio"] * (a.angle if a else 0.0)
    return Gear(state, create_joints(state, None, fields))


def _check_ratio(ratio: float) -> float:
    if abs(checks.number("ratio", ratio, RATIO)) < 1 / RATIO.high:
        raise ValueError(f"ratio must be at least {1 / RATIO.high:g} away from zero, got {checks.shown(ratio)}")
    return float(ratio)


def _local_axis(a: Body | None, axis: Point) -> Vec2:
    """Check an axis that is given in world coordinates, and return it as a unit vector in the frame of `a`."""
    axis = checks.vector("axis", axis)
    if axis.length == 0:
        raise ValueError("axis must be a direction, got (0, 0)")
    return axis.normalized().rotated(-a.angle if a else 0.0)
