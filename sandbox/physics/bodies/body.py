"""The handle of one body."""

import math
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sandbox.core.dim2.collision.one_way import LEDGE_DEPTH
from sandbox.core.state.state import State, bodies_changed
from sandbox.core.state.tables import ARRIVING, DYNAMIC, KINEMATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import ANY
from sandbox.physics.base.edits import mark_modified, wake
from sandbox.physics.base.handles import Handle
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.options import OPTIONS, Extras, OptionProperty
from sandbox.physics.bodies.removal import remove_bodies
from sandbox.physics.bodies.removed_tags import label_of
from sandbox.physics.bodies.sprites import Sprite
from sandbox.physics.geometry.shapes import Shape

if TYPE_CHECKING:
    from sandbox.physics.bodies.bodies import Bodies

LONGEST_DROP = 0.5
"""s. `drop_through` lasts until gravity has taken a body well into the ledge, or this long."""
HANDLE_IN: dict[int, type["Body"]] = {}
"""The class of a body's handle, where a number of dimensions has its own."""


class Body(Handle):
    """A rigid body or a particle. Get one from `World.add_body`; every option can be read and assigned."""

    __slots__ = ("_label",)
    _table_name = "bodies"

    position = OptionProperty[Vec2]("position", "Of its origin, in metres. Assigning it teleports the body.")
    angle = OptionProperty[float]("angle", "In radians, counter-clockwise; it keeps counting past a full turn.")
    velocity = OptionProperty[Vec2]("velocity", "Of its centre of mass, in m/s.")
    spin = OptionProperty[float]("spin", "In rad/s, counter-clockwise.")
    kind = OptionProperty[str]("kind", '"dynamic", "static" or "kinematic".')
    mass = OptionProperty[float]("mass", "In kg. Assigning it scales the inertia too.")
    density = OptionProperty[float]("density", "In kg/m², or in 3D kg/m³. Assigning it sets the mass.")
    friction = OptionProperty[float]("friction", "A coefficient. A pair uses the geometric mean of its two.")
    restitution = OptionProperty[float]("restitution", "Bounciness, 0 to 1. A pair uses the larger.")
    surface_speed = OptionProperty[float](
        "surface_speed", "Of a conveyor, in m/s, clockwise: its top moves towards +x."
    )
    rolling_resistance = OptionProperty[float](
        "rolling_resistance", "The share of its load that brakes a rolling shape."
    )
    sensor = OptionProperty[bool]("sensor", "Whether it only reports what enters it, and pushes nothing.")
    one_way = OptionProperty[bool]("one_way", "Whether it is solid only to what comes from its own +y side.")
    drag = OptionProperty[float]("drag", "The rate at which it loses speed, in 1/s.")
    angular_drag = OptionProperty[float]("angular_drag", "The rate at which it loses spin, in 1/s.")
    gravity_scale = OptionProperty[float]("gravity_scale", "How much of the world's gravity it feels.")
    fixed_rotation = OptionProperty[bool]("fixed_rotation", "Whether it is kept from turning.")
    layer = OptionProperty[str]("layer", "The name of its collision layer.")
    collides_with = OptionProperty[frozenset[str] | None]("collides_with", "The layers it meets; None for all.")
    group = OptionProperty[int]("group", "Bodies that share a non-zero group do not collide.")
    color = OptionProperty[str | None]("color", 'As "#rrggbb"; None lets the theme choose.')
    sprite = OptionProperty[Sprite | None]("sprite", "A picture that is drawn in place of its shapes.")

    def __new__(cls, state: State, *arguments: Any) -> Self:
        return object.__new__(HANDLE_IN.get(state.dimensions, cls))  # type: ignore[return-value]

    def __init__(self, state: State, index: int, generation: int | None = None, extras: Extras | None = None) -> None:
        """One that may have been removed needs the generation and the extras that it had."""
        super().__init__(state, index, generation)
        self._label = label_of(state, self._generation, (extras or state.bodies.objects[index]).tag)

    def __repr__(self) -> str:
        return super().__repr__()[:-1] + (f' "{self.tag}">' if self.tag else ">")

    @property
    def tag(self) -> str | None:
        """A label of your own. It can still be read once the body is removed."""
        return self._table.objects[self._index].tag if self.alive else self._label.tag

    @tag.setter
    def tag(self, tag: str | None) -> None:
        OPTIONS["tag"].write(self._state, self._rows(), OPTIONS["tag"].check("tag", tag, None))

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """Its shapes, in its own frame."""
        shapes, scale = self._table.objects[self._rows()].shapes, self._read("scale")
        return tuple(shape if scale == 1 else shape._scaled(scale) for shape in shapes)

    @property
    def inertia(self) -> float:
        """About its centre of mass, in kg·m². It is 0 for a body without shapes, which cannot turn."""
        return float(self._read("unit_inertia") * self.mass)

    @property
    def awake(self) -> bool:
        """Whether it is dynamic and not asleep. Whatever could move it wakes it, so there is no need to."""
        return bool(self._read("kind") == DYNAMIC and (self._read("modified") or not self._read("island")))

    def to_world(self, point: Point) -> Vec2:
        """Where a point of the body's own frame is in the world, in metres."""
        return self.position + checks.vector("point", point).rotated(self.angle)

    def to_local(self, point: Point) -> Vec2:
        """Where a point of the world is in the body's own frame, in metres."""
        return (checks.vector("point", point) - self.position).rotated(-self.angle)

    def apply_force(self, force: Point, *, point: Point | None = None) -> None:
        """Push with `force` newtons throughout the next step, at a world point or else at the centre of mass."""
        force = checks.vector("force", force, ANY)
        self._push(force, self._moment(force, point))

    def apply_torque(self, torque: float) -> None:
        """Twist with `torque` N·m throughout the next step."""
        self._push(Vec2(0.0, 0.0), checks.number("torque", torque))

    def apply_impulse(self, impulse: Point, *, point: Point | None = None) -> None:
        """Strike with `impulse` N·s now, at a world point or else at the centre of mass."""
        impulse = checks.vector("impulse", impulse, ANY)
        moment = self._moment(impulse, point)
        if self._read("kind") == DYNAMIC:
            velocity = checks.vector("velocity after this impulse", self.velocity + impulse / self.mass)
            if moment and self.inertia and not self.fixed_rotation:
                self.spin += moment / self.inertia
            self.velocity = velocity

    def move_to(self, position: Point, *, angle: float | None = None) -> None:
        """A kinematic body travels there during the next step, pushing what is in its way. Any other jumps there.

        `position` is in metres, and `angle` in radians.
        """
        position = checks.vector("position", position)
        angle = self.angle if angle is None else checks.number("angle", angle, checks.COORDINATE)
        if self._read("kind") != KINEMATIC:
            self.position, self.angle = position, angle
            return
        dt = float(self._state.settings.column("dt")[0])
        self._write("velocity", (position - self.position) / dt)
        self._write("spin", (angle - self.angle) / dt)
        self._write("arriving", ARRIVING)
        bodies_changed(self._state)

    def drop_through(self) -> None:
        """Fall through the one-way shapes that it stands on, or meets in the next moment."""
        gravity = math.hypot(*self._state.settings.column("gravity")[0]) * abs(self.gravity_scale)
        self._write("drop_through_time", min(math.sqrt(6 * LEDGE_DEPTH / max(gravity, 1e-9)), LONGEST_DROP))
        wake(self._state, self._index)

    def slice(self, a: Point, b: Point) -> "Bodies":
        """Cut it where the line between two world points, in metres, passes right through it; return the pieces.

        They take its place, its options and its joints. If the line does not part it, there are none, and it stays.
        """
        from sandbox.physics.bodies.fracture import slice_body

        return slice_body(self, a, b)

    def shatter(self, pieces: int = 6, *, point: Point | None = None) -> "Bodies":
        """Break it into about so many pieces, which are smaller near a world `point` in metres. Else as `slice`."""
        from sandbox.physics.bodies.fracture import shatter_body

        return shatter_body(self, pieces, point)

    def remove(self) -> None:
        """Take it out of the world, with its joints. Removing it again does nothing."""
        if self.alive:
            remove_bodies(self._state, np.array([self._index]))

    def _push(self, force: Vec2, torque: float) -> None:
        if self._read("kind") == DYNAMIC and (force.x or force.y or torque):
            self._write("force", force + self._read("force"))
            self._write("torque", torque + self._read("torque"))
            mark_modified(self._state, self._index)

    def _moment(self, push: Vec2, point: Point | None) -> float:
        if point is None:
            return 0.0
        return (checks.vector("point", point) - self.to_world(self._read("local_center"))).cross(push)


def row_of(state: State, name: str, body: object) -> int:
    """The row of a living body of this world."""
    if not isinstance(body, Body):
        raise TypeError(f"{name} must be a Body, got {checks.shown(body)}")
    if body._state is not state:
        raise ValueError(f"{name} belongs to another world: {body!r}")
    return body._rows()
