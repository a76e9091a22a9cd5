"""`World3D`, the 3D world. The methods that a 2D world has too, such as `step`, are in `world_base.py`."""

from typing import Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from sandbox.core.state.dim3 import State3D
from sandbox.physics.base import checks
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.handles import only_in_2d
from sandbox.physics.base.vec2 import Point
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import Bodies, Body, Body3D, body_at
from sandbox.physics.bodies.creation import create_bodies, create_body
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.bodies.shapes.models import load_models
from sandbox.physics.fabrics.cloth import Cloth, add_cloth
from sandbox.physics.geometry.rotations3d import NO_ROTATION
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.geometry.shapes3d import ZERO
from sandbox.physics.joints import joints3d
from sandbox.physics.joints.options import BallJointOptions, HingeOptions, SliderOptions, WeldOptions, WheelOptions
from sandbox.physics.kit.grab import Grab, create_grab
from sandbox.physics.queries import casts3d as queries
from sandbox.physics.queries.casts import QueryOptions, RayHit, RayHits
from sandbox.physics.world import World
from sandbox.physics.world_base import Snapshot, WorldBase

ONLY_IN_2D = ("add_gear", "add_pulley", "add_soft_body", "add_liquid", "add_character", "add_level", "cut")
"""The methods of `World` that a 3D world refuses."""


@World.register  # This makes `isinstance(world, World)` true of a 3D world, although it inherits no 2D method.
@only_in_2d(*ONLY_IN_2D)
class World3D(WorldBase):
    """A 3D world, with rigid bodies, ropes, cloth and swarms.

    It works like `World`, but its vectors have three numbers. Its axes are right-handed, and y is up.
    """

    __slots__ = ()
    _state: State3D

    def __init__(
        self,
        *,
        gravity: Point = (0, -9.81, 0),
        dt: float = 1 / 60,
        substeps: int = 8,
        sleep: bool = True,
        bounce_threshold: float | None = None,
    ) -> None:
        super().__init__(State3D(), dt, substeps, sleep, bounce_threshold)
        self.gravity = gravity

    @property
    def gravity(self) -> Vec3:
        """The acceleration of gravity, in m/s²."""
        return Vec3(*self._state.settings.column("gravity")[0].tolist())

    @gravity.setter
    def gravity(self, gravity: Point) -> None:
        self._set("gravity", checks.vector3("gravity", gravity))

    @property
    def liquids(self) -> tuple[()]:
        """An empty tuple, as a 3D world has no liquids."""
        return ()

    def add_body(
        self,
        *shapes: Shape,
        position: Point = ZERO,
        orientation: Point = NO_ROTATION,
        velocity: Point = ZERO,
        spin: Point = ZERO,
        **options: Unpack[BodyOptions],
    ) -> Body3D:
        """Add a body, and return it. `Body` describes the options. The default density is 1000 kg/m³.

        A body can have any number of 3D shapes. Only a static or kinematic body can have a `Plane` or a `Mesh`.

        `position` is in metres, and `velocity` is in m/s. `orientation` is a quaternion (x, y, z, w). `spin` is the
        angular velocity, in rad/s.
        """
        motion = (position, orientation, velocity, spin)
        return body_at(self._state, create_body(self._state, shapes, motion, options))  # type: ignore[return-value]

    def add_bodies(
        self,
        shape: Shape,
        positions: ArrayLike,
        *,
        orientations: ArrayLike = NO_ROTATION,
        velocities: ArrayLike = ZERO,
        spins: ArrayLike = ZERO,
        scale: ArrayLike = 1.0,
        **options: Unpack[BodyOptions],
    ) -> Bodies:
        """Add a body with the given shape at each position, and return the bodies.

        Each keyword takes one value for all the bodies, or one value for each. `positions` are in metres, `velocities`
        in m/s and `spins` in rad/s. `orientations` are quaternions. `scale` multiplies the size of the shape.
        """
        positions = checks.points("positions", positions, size=3)
        motion = {"positions": positions, "orientations": orientations, "velocities": velocities, "spins": spins}
        return Bodies(self._state, create_bodies(self._state, [shape], len(positions), motion, options, scale))

    def add_ball_joint(
        self, a: Body | None, b: Body, anchor: Point, *, axis: Point | None = None, **options: Unpack[BallJointOptions]
    ) -> joints3d.BallJoint:
        """Add a spherical joint, which pins two bodies together at `anchor` and lets them rotate about it in any way.

        The anchor is a world point, in metres. `a=None` attaches `b` to the world. `cone` limits the swing of `b` away
        from `axis`, and `twist` its rotation about that axis. `axis` is a direction in world coordinates, which by
        default leads from the anchor to the centre of mass of `b`. `BallJoint` describes the options.
        """
        return joints3d.add_ball_joint(self._state, a, b, anchor, axis, options)

    def add_hinge(
        self, a: Body | None, b: Body, anchor: Point, *, axis: Point = (0, 0, 1), **options: Unpack[HingeOptions]
    ) -> joints3d.Hinge3D:
        """Add a revolute joint, which pins two bodies together at `anchor` and lets them rotate only about `axis`.

        The anchor is a world point, in metres, and the axis is a direction in world coordinates. `a=None` attaches `b`
        to the world. `Hinge` describes the options.
        """
        return joints3d.add_hinge(self._state, a, b, anchor, axis, options)

    def add_weld(
        self, a: Body | None, b: Body, anchor: Point | None = None, **options: Unpack[WeldOptions]
    ) -> joints3d.Weld3D:
        """Add a weld joint, which holds two bodies together as one. `a=None` attaches `b` to the world.

        The joint's torque is measured about `anchor`, a world point in metres, which defaults to the position of `b`.
        With `hertz` and `damping_ratio`, or `stiffness` and `damping`, the weld bends and twists there like a spring.
        """
        return joints3d.add_weld(self._state, a, b, anchor, options)

    def add_slider(
        self, a: Body | None, b: Body, axis: Point, anchor: Point | None = None, **options: Unpack[SliderOptions]
    ) -> joints3d.Slider3D:
        """Add a prismatic joint, which lets `b` move only along an axis of `a`, without rotating.

        `axis` is a direction in world coordinates, and afterwards rotates with `a`. `anchor` is a world point in
        metres, which defaults to the position of `b`. `a=None` attaches `b` to the world. `Slider` describes the
        options.
        """
        return joints3d.add_slider(self._state, a, b, axis, anchor, options)

    def add_wheel(
        self,
        chassis: Body | None,
        wheel: Body,
        axis: Point = (0, 1, 0),
        *,
        spin_axis: Point = (0, 0, 1),
        steer: float = 0.0,
        **options: Unpack[WheelOptions],
    ) -> joints3d.Wheel3D:
        """Add a wheel joint, which lets `wheel` spin about `spin_axis` and move along `axis` on a suspension spring.

        Both axes are directions in world coordinates, and pass through the wheel's origin. `steer` turns the spin axis
        about `axis`, in radians, and can be assigned later. The spring's `hertz` is the frequency at which the chassis
        bounces on all its wheels. `Wheel` describes the other options.
        """
        return joints3d.add_wheel(self._state, chassis, wheel, (axis, spin_axis), steer, options)

    def add_cloth(
        self,
        top_left: Point,
        size: Point,
        grid: tuple[int, int],
        *,
        across: Point = (1, 0, 0),
        down: Point = (0, -1, 0),
        self_collide: bool = False,
        **options: Any,
    ) -> Cloth:
        """Add a rectangular cloth of `size` (width, height) metres, with a `grid` of (columns, rows) particles.

        `across` is the direction of the rows, and `down` is the direction of the columns. With `self_collide`, the
        cloth collides with itself. The other options are those of `World.add_cloth`.
        """
        axes = np.array([checks.direction("across", across), checks.direction("down", down)])
        if abs(axes[0] @ axes[1]) > 1e-6:
            given = f"{checks.shown(across)} and {checks.shown(down)}"
            raise ValueError(f"across and down must be at right angles, got {given}")
        self_collide = checks.flag("self_collide", self_collide)
        material = {name: options.pop(name, None) for name in ("radius", "stretch", "shear", "bend", "break_force")}
        material |= {"folds": options.pop("folds", False), "axes": axes}
        cloth = add_cloth(self._state, top_left, size, grid, options.pop("pins", None), material, options)
        self._state.bodies.column("self_collide")[cloth._rows()] = self_collide
        return cloth

    def restore(self, snapshot: Snapshot) -> None:
        """Return the world to a snapshot. Handles that were alive then work again, and newer ones count as removed."""
        super().restore(snapshot)
        load_models(self._state)

    def fork(self) -> Self:
        """Return an independent copy of the world. Given the same calls, the copy behaves exactly as the original."""
        fork = super().fork()
        load_models(fork._state)
        return fork

    def raycast(self, start: Point, end: Point, **options: Unpack[QueryOptions]) -> RayHit | None:
        """Return the first hit of a ray between two world points, in metres, or None.

        The ray ignores any shape that it starts inside. It also ignores sensors, unless you pass `sensors=True`.
        """
        return queries.raycast(self._state, start, end, options)

    def raycasts(self, starts: ArrayLike, ends: ArrayLike, **options: Unpack[QueryOptions]) -> RayHits:
        """Cast many rays at once, and return their first hits as arrays.

        `starts` and `ends` are world points, in metres. Either may be a single point that all the rays share.
        """
        return queries.raycasts(self._state, starts, ends, options)

    def shapecast(
        self,
        shape: Shape,
        start: Point,
        end: Point,
        *,
        orientation: Point = NO_ROTATION,
        **options: Unpack[QueryOptions],
    ) -> RayHit | None:
        """Return the first hit of a convex shape whose origin moves from `start` to `end`, or None.

        The points are in metres. The cast ignores sensors, unless you pass `sensors=True`.
        """
        return queries.shapecast(self._state, shape, start, end, orientation, options)

    def at(self, point: Point, *, reach: float = 0.0, **options: Unpack[QueryOptions]) -> Bodies:
        """Return the bodies that contain a world point or are within `reach` metres of it, oldest first."""
        return queries.at(self._state, point, reach, options)

    def overlapping(
        self, shape: Shape, position: Point = ZERO, *, orientation: Point = NO_ROTATION, **options: Unpack[QueryOptions]
    ) -> Bodies:
        """Return the bodies that overlap a convex shape at `position`, in metres, and `orientation`, oldest first."""
        return queries.overlapping(self._state, shape, position, orientation, options)

    def grab(self, point: Point, body: Body | None = None, *, reach: float = 0.0) -> Grab | None:
        """Attach a mouse joint to a body at a world point, and return the joint.

        Without `body`, the grab takes the nearest dynamic body within `reach` metres, or returns None if there is none.
        """
        point = checks.vector3("point", point)
        if body is None:
            near = self.at(point, reach=reach)
            near = near[near.kind == "dynamic"]
            body = near[int(lengths_of(near.positions - point).argmin())] if near else None
        return None if body is None else create_grab(self._state, body, point)
