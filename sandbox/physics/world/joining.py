"""The methods of `World` that add joints."""

from typing import Unpack

from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.body import Body
from sandbox.physics.joints import distance_joints, point_joints
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.lookup import all_joints
from sandbox.physics.joints.options import HingeOptions, JointOptions, RodOptions, SliderOptions, SpringOptions
from sandbox.physics.world.part import Part


class Joining(Part):
    __slots__ = ()

    def add_hinge(self, a: Body | None, b: Body, anchor: Point, **options: Unpack[HingeOptions]) -> point_joints.Hinge:
        """Pin two bodies together at a world point, in metres. `Hinge` describes the options; `a=None` is the world."""
        return point_joints.add_hinge(self._state, a, b, anchor, options)

    def add_weld(
        self, a: Body | None, b: Body, anchor: Point | None = None, **options: Unpack[JointOptions]
    ) -> point_joints.Weld:
        """Hold two bodies together as they lie. Its torque is measured at the anchor, by default b's position.

        The anchor is a world point, in metres. As in every joint, `a=None` is the world.
        """
        return point_joints.add_weld(self._state, a, b, anchor, options)

    def add_slider(
        self, a: Body | None, b: Body, axis: Point, anchor: Point | None = None, **options: Unpack[SliderOptions]
    ) -> point_joints.Slider:
        """Let b move against a only along `axis`, a direction in the world that from now on turns with a.

        The anchor is a world point in metres, by default b's position. `Slider` describes the options.
        """
        return point_joints.add_slider(self._state, a, b, axis, anchor, options)

    def add_wheel(
        self, chassis: Body | None, wheel: Body, axis: Point = (0, 1), **options: Unpack[HingeOptions]
    ) -> point_joints.Wheel:
        """Let a wheel turn about its position, on a suspension along `axis`.

        The spring is as for `add_spring`, and `hertz` is that at which the chassis bounces on all its wheels.
        """
        return point_joints.add_wheel(self._state, chassis, wheel, axis, options)

    def add_gear(self, a: Body, b: Body, ratio: float, **options: Unpack[JointOptions]) -> point_joints.Gear:
        """Make b turn `ratio` times for each turn of a. Teeth that mesh have a negative ratio."""
        return point_joints.add_gear(self._state, a, b, ratio, options)

    def add_rod(
        self,
        a: Body | None,
        b: Body,
        *,
        anchor_a: Point | None = None,
        anchor_b: Point | None = None,
        length: float | None = None,
        **options: Unpack[RodOptions],
    ) -> distance_joints.Rod:
        """Keep two anchors `length` metres apart, or between two `limits`; `(0, L)` goes slack like a string.

        Anchors are world points, by default the bodies' positions. The length is by default their distance.
        """
        return distance_joints.add_rod(self._state, (a, b, anchor_a, anchor_b), length, options)

    def add_spring(
        self,
        a: Body | None,
        b: Body,
        *,
        anchor_a: Point | None = None,
        anchor_b: Point | None = None,
        length: float | None = None,
        **options: Unpack[SpringOptions],
    ) -> distance_joints.Spring:
        """Join two anchors, as for `add_rod`, with a spring.

        Give `stiffness` in N/m and `damping` in N·s/m (default 0), or else `hertz` (default 2) and
        `damping_ratio` (default 0.5), which feel the same whatever the masses.
        """
        return distance_joints.add_spring(self._state, (a, b, anchor_a, anchor_b), length, options)

    def add_pulley(
        self,
        a: Body,
        b: Body,
        over_a: Point,
        over_b: Point,
        ratio: float = 1.0,
        *,
        anchor_a: Point | None = None,
        anchor_b: Point | None = None,
        **options: Unpack[JointOptions],
    ) -> distance_joints.Pulley:
        """Run a taut rope from a, over two world points in metres, to b, which hangs on `ratio` strands of it."""
        return distance_joints.add_pulley(self._state, (a, b, anchor_a, anchor_b), (over_a, over_b), ratio, options)

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Every joint and link, oldest first."""
        return all_joints(self._state)
