"""The joints of a 3D world that are created from a single anchor point, and the frames that give them their axes."""

import math
from collections.abc import Mapping
from typing import Any

from sandbox.core.state.state import State
from sandbox.core.state.tables import HINGE, SLIDER, WELD, WHEEL
from sandbox.physics.base import checks
from sandbox.physics.base.handles import read_cell
from sandbox.physics.base.vec2 import Point
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.shapes.solids import read_orientation
from sandbox.physics.geometry.rotations3d import rotation_from_y_to
from sandbox.physics.joints.joint import Joint, WithAngularSpring, create_joints, point_fields
from sandbox.physics.joints.options import (
    BallJointOptions,
    Fields,
    HingeOptions,
    SliderOptions,
    WeldOptions,
    WheelOptions,
    check_limits,
    fields_of,
    option_fields,
)
from sandbox.physics.joints.point_joints import Hinge, Slider, Weld, Wheel

Quaternion = tuple[float, ...]
"""A rotation, as (x, y, z, w)."""

X_AXIS = Vec3(1.0, 0.0, 0.0)
Y_AXIS = Vec3(0.0, 1.0, 0.0)
X_TO_Y = (0.0, 0.0, math.sqrt(0.5), math.sqrt(0.5))
"""The rotation that takes the x axis to the y axis."""
CONE = checks.Range(1e-3, math.pi, positive=True, advice="; for no swing at all, use add_hinge")
HALF_TURN = checks.Range(-math.pi, math.pi)


class WithFrames(Joint):
    """A 3D joint of which each body carries a frame. The x axes of the frames are the joint's axis."""

    __slots__ = ()

    def _orientation(self, end: str) -> Quaternion:
        orientation: Quaternion = read_orientation(self._state, self._read(end))
        return orientation

    def _frame(self, end: str) -> Quaternion:
        """Return the present orientation of the frame on one body, in the world."""
        orientation, frame = self._orientation(end), getattr(self._table.cells, f"frame_{end}")
        return _product(orientation, (*read_cell(frame.axis, self._index), frame.w[self._index]))

    def _torque(self) -> Vec3:
        return Vec3(*self._read("torque"))


class WithTorqueVector(WithFrames):
    """A 3D joint that can resist rotation about every axis."""

    __slots__ = ()

    @property
    def torque(self) -> Vec3:
        """The joint's mean torque on `b` about the anchor during the last step, in N·m about the world's axes."""
        return self._torque()


class WithTravel(WithFrames):
    """A 3D joint that lets `b` move along an axis of `a`."""

    __slots__ = ()

    @property
    def axis(self) -> Vec3:
        """The present direction of travel, as a unit vector in world coordinates. The axis rotates with `a`."""
        return Vec3(*self._read("local_axis")).rotated(self._orientation("a"))


class BallJoint(WithTorqueVector, WithAngularSpring):
    """A spherical joint, which pins two 3D bodies together at one point and lets them rotate about it in any way.

    Each body carries a copy of the joint's axis. The angle between the copies is the *swing*, and the rotation of `b`
    about its copy is the *twist*. The joint's spring pulls towards the pose in which the joint was created.
    """

    __slots__ = ()

    @property
    def axis(self) -> Vec3:
        """The present centre line of the cone, as a unit vector in world coordinates. The axis rotates with `a`."""
        return X_AXIS.rotated(self._frame("a"))

    @property
    def swing_angle(self) -> float:
        """The angle by which `b` has swung away from `axis`, in radians, from 0 to π."""
        x, y, z, w = self._turn()
        return 2 * math.atan2(math.hypot(y, z), math.hypot(x, w))

    @property
    def twist_angle(self) -> float:
        """The angle by which `b` has rotated about its own copy of the axis, in radians, from -π to π."""
        x, _, _, w = self._turn()
        return math.remainder(2 * math.atan2(x, w), math.tau)

    @property
    def cone(self) -> float | None:
        """The largest `swing_angle`, which is half the opening of the cone, in radians. None means no limit."""
        return self._read_finite("cone")

    @cone.setter
    def cone(self, cone: float | None) -> None:
        self._change(_cone_fields(cone))

    @property
    def twist(self) -> tuple[float, float] | None:
        """The range (low, high) of `twist_angle`, in radians, or None if the joint twists freely."""
        return None if self._read_finite("high") is None else (self._read("low"), self._read("high"))

    @twist.setter
    def twist(self, twist: Point | None) -> None:
        self._change(_twist_fields(twist))

    @property
    def max_torque(self) -> float | None:
        """The torque with which friction in the joint resists rotation about each axis, in N·m, or None for none."""
        return self._read_finite("max_motor_force")

    @max_torque.setter
    def max_torque(self, torque: float | None) -> None:
        self._change(fields_of("max_torque", torque))

    def _turn(self) -> Quaternion:
        """Return the rotation of b's frame, as seen from a's."""
        return _product(_inverse(self._frame("a")), self._frame("b"))


class Hinge3D(WithFrames, Hinge):
    """A hinge of a 3D world. Its `angle` follows the right-hand rule about its `axis`."""

    __slots__ = ()

    @property
    def axis(self) -> Vec3:
        """The present axis of rotation, as a unit vector in world coordinates. The axis rotates with `a`."""
        return X_AXIS.rotated(self._frame("a"))

    @property
    def torque(self) -> float:
        """The mean torque of the limits, the motor and the spring on `b` during the last step, in N·m about `axis`."""
        return self._torque().dot(self.axis)


class Weld3D(WithTorqueVector, Weld):  # type: ignore[misc]
    """A weld of a 3D world. With a spring, it is equally stiff about every axis."""

    __slots__ = ()


class Slider3D(WithTravel, WithTorqueVector, Slider):  # type: ignore[misc]
    """A slider of a 3D world."""

    __slots__ = ()


class Wheel3D(WithTravel, Wheel):  # type: ignore[misc]
    """A wheel joint of a 3D world. Its `angle` follows the right-hand rule about its `spin_axis`."""

    __slots__ = ()

    @property
    def spin_axis(self) -> Vec3:
        """The present direction of the wheel's axle, as a unit vector in world coordinates."""
        return X_AXIS.rotated(self._frame("b"))

    @property
    def steer(self) -> float:
        """The angle by which the axle is turned about `axis`, in radians. The axle follows at up to 20 rad/s."""
        return float(self._read("steer"))

    @steer.setter
    def steer(self, angle: float) -> None:
        self._change({"steer": checks.number("steer", angle, HALF_TURN)})

    @property
    def torque(self) -> float:
        """The motor's mean torque on the wheel during the last step, in N·m about `spin_axis`."""
        return self._torque().dot(self.spin_axis)


def add_ball_joint(
    state: State, a: Body | None, b: Body, anchor: Point, axis: Point | None, options: Mapping[str, Any]
) -> BallJoint:
    fields = point_fields(state, a, b, checks.vector3("anchor", anchor))
    rest = {name: value for name, value in options.items() if name not in ("cone", "twist")}
    fields |= option_fields("ball joint", BallJointOptions.__annotations__, rest)
    fields |= _frame_fields(state, fields, _outwards(state, fields) if axis is None else checks.direction("axis", axis))
    fields |= _cone_fields(options.get("cone")) | _twist_fields(options.get("twist"))
    return BallJoint(state, create_joints(state, None, fields | {"kind": HINGE, "is_ball": True}))


def add_hinge(state: State, a: Body | None, b: Body, anchor: Point, axis: Point, options: Mapping[str, Any]) -> Hinge3D:
    fields = point_fields(state, a, b, checks.vector3("anchor", anchor))
    fields |= option_fields("hinge", HingeOptions.__annotations__, options)
    fields |= _frame_fields(state, fields, checks.direction("axis", axis))
    return Hinge3D(state, create_joints(state, None, fields | {"kind": HINGE}))


def add_weld(state: State, a: Body | None, b: Body, anchor: Point | None, options: Mapping[str, Any]) -> Weld3D:
    fields = point_fields(state, a, b, anchor) | option_fields("weld", WeldOptions.__annotations__, options)
    fields |= _frame_fields(state, fields, _outwards(state, fields))
    return Weld3D(state, create_joints(state, None, fields | {"kind": WELD}))


def add_slider(
    state: State, a: Body | None, b: Body, axis: Point, anchor: Point | None, options: Mapping[str, Any]
) -> Slider3D:
    fields = point_fields(state, a, b, anchor) | option_fields("slider", SliderOptions.__annotations__, options)
    fields |= _frame_fields(state, fields, X_AXIS) | _travel_fields(state, fields, axis)
    return Slider3D(state, create_joints(state, None, fields | {"kind": SLIDER}))


def add_wheel(
    state: State, chassis: Body | None, wheel: Body, axes: tuple[Point, Point], steer: float, options: Mapping[str, Any]
) -> Wheel3D:
    fields = point_fields(state, chassis, wheel, None)
    fields |= option_fields("wheel", WheelOptions.__annotations__, options, has_spring=True)
    fields |= _travel_fields(state, fields, axes[0]) | _frame_fields(
        state, fields, checks.direction("spin_axis", axes[1])
    )
    fields |= {"kind": WHEEL, "steer": checks.number("steer", steer, HALF_TURN)}
    return Wheel3D(state, create_joints(state, None, fields))


def _product(second: Quaternion, first: Quaternion) -> Quaternion:
    """Return the quaternion that rotates by `first`, and then by `second`."""
    one, two = Vec3(*first[:3]), Vec3(*second[:3])
    return (*(one * second[3] + two * first[3] + two.cross(one)), second[3] * first[3] - two.dot(one))


def _inverse(rotation: Quaternion) -> Quaternion:
    return (*rotation[:3], -rotation[3])


def _outwards(state: State, fields: Fields) -> Vec3:
    """Return the direction from a new joint's anchor to the centre of mass of `b`, or up if the two coincide."""
    offset: Vec3 = read_cell(state.bodies.cells.local_center, fields["b"]) - fields["anchor_b"]
    return offset.normalized().rotated(read_orientation(state, fields["b"])) if offset.length > 1e-9 else Y_AXIS


def _frame_fields(state: State, fields: Fields, axis: Vec3) -> Fields:
    """Return the frames of a new joint, whose x axes lie along a unit vector in the world."""
    world = _product(rotation_from_y_to(axis), X_TO_Y)
    a, b = (_product(_inverse(read_orientation(state, fields[end])), world) for end in "ab")
    return {"frame_a": (a[:3], a[3]), "frame_b": (b[:3], b[3]), "cone": math.inf}


def _travel_fields(state: State, fields: Fields, axis: Point) -> Fields:
    """Check a direction of travel that is given in world coordinates, and return it as a field."""
    return {"local_axis": checks.direction("axis", axis).rotated(_inverse(read_orientation(state, fields["a"])))}


def _cone_fields(cone: float | None) -> Fields:
    return {"cone": math.inf if cone is None else checks.number("cone", cone, CONE)}


def _twist_fields(twist: Point | None) -> Fields:
    low, high = check_limits(twist, "twist")
    if twist is not None:
        checks.number("the lower of twist", low, HALF_TURN)
        checks.number("the higher of twist", high, HALF_TURN)
    return {"low": low, "high": high}
