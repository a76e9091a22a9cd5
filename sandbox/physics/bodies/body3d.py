"""The handle of one body in 3D."""

import math

from sandbox.core.state.tables import ARRIVING, DYNAMIC, KINEMATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import ANY
from sandbox.physics.base.coordinates import add_to
from sandbox.physics.base.edits import mark_modified
from sandbox.physics.base.handles import only_in_2d
from sandbox.physics.base.vec2 import Point
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import HANDLE_IN, Body
from sandbox.physics.bodies.options import OptionProperty
from sandbox.physics.bodies.solids import check_orientations


@only_in_2d("slice", "shatter", "drop_through")
class Body3D(Body):
    """A `Body` whose vectors have three numbers, and which has an `orientation` in place of an angle."""

    __slots__ = ()

    position = OptionProperty[Vec3]("position", "Of its origin, in metres.")  # type: ignore[assignment]
    velocity = OptionProperty[Vec3]("velocity", "In m/s.")  # type: ignore[assignment]
    spin = OptionProperty[Vec3]("spin", "In rad/s about the world's axes, by the right hand.")  # type: ignore[assignment]
    orientation = OptionProperty[tuple[float, ...]]("orientation", "A unit quaternion: x, y, z and w.")

    @property
    def inertia(self) -> float:
        """Of a sphere about any axis, in kg·m²."""
        return float(self._read("unit_inertia") * self.mass)

    def to_world(self, point: Point) -> Vec3:  # type: ignore[override]
        """Where a point of the body's own frame is in the world, in metres."""
        return self.position + checks.vector3("point", point).rotated(self.orientation)

    def to_local(self, point: Point) -> Vec3:  # type: ignore[override]
        """Where a point of the world is in the body's own frame, in metres."""
        x, y, z, w = self.orientation
        return (checks.vector3("point", point) - self.position).rotated((x, y, z, -w))

    def apply_force(self, force: Point, *, point: Point | None = None) -> None:
        """Push with `force` newtons throughout the next step, at a world point or else at the centre."""
        force = checks.vector3("force", force, ANY)
        self.apply_torque(self._arm(point).cross(force))
        if self._read("kind") == DYNAMIC and any(force):
            add_to(self._state, "force", self._index, force)
            mark_modified(self._state, self._index)

    def apply_torque(self, torque: Point) -> None:  # type: ignore[override]
        """Twist with `torque` N·m throughout the next step."""
        torque = checks.vector3("torque", torque, ANY)
        if self._read("kind") == DYNAMIC and any(torque):
            add_to(self._state, "torque", self._index, torque)
            mark_modified(self._state, self._index)

    def apply_impulse(self, impulse: Point, *, point: Point | None = None) -> None:
        """Strike with `impulse` N·s now, at a world point or else at the centre."""
        impulse = checks.vector3("impulse", impulse, ANY)
        moment = self._arm(point).cross(impulse)
        if self._read("kind") == DYNAMIC:
            velocity = checks.vector3("velocity after this impulse", self.velocity + impulse / self.mass)
            if not self.fixed_rotation:
                self.spin += moment / self.inertia
            self.velocity = velocity

    def move_to(self, position: Point, *, orientation: Point | None = None) -> None:  # type: ignore[override]
        """A kinematic body travels there during the next step, pushing what is in its way. Any other jumps there.

        `position` is in metres, and `orientation` a quaternion.
        """
        position, (x, y, z, w) = checks.vector3("position", position), self.orientation
        *axis, share = check_orientations("orientation", self.orientation if orientation is None else orientation, None)
        if self._read("kind") != KINEMATIC:
            self.position, self.orientation = position, (*axis, share)
            return
        dt, goal, back = float(self._state.settings.column("dt")[0]), Vec3(*axis), Vec3(-x, -y, -z)
        sine, cosine = goal * w + back * share + goal.cross(back), share * w - goal.dot(back)
        angle = math.copysign(2 * math.atan2(sine.length, abs(cosine)), cosine)  # The shorter way round.
        self.velocity = (position - self.position) / dt
        self.spin = sine.normalized() * (angle / dt * (abs(angle) > 1e-12))
        self._write("arriving", ARRIVING)
        self._write("spin_arriving", any(self.spin))

    def _arm(self, point: Point | None) -> Vec3:
        return Vec3(0.0, 0.0, 0.0) if point is None else checks.vector3("point", point) - self.position


HANDLE_IN[3] = Body3D
