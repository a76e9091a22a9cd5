"""The handles of bodies: `Body` and `Body3D` for one, and `Bodies` for many. Each kind of handle returns the other."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.dim2.collision.one_way import LEDGE_DEPTH
from sandbox.core.state.state import State, bodies_changed
from sandbox.core.state.tables import ARRIVING, DYNAMIC, KINEMATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import ANY, Floats
from sandbox.physics.base.coordinates import add_to
from sandbox.physics.base.edits import mark_modified, wake
from sandbox.physics.base.handles import CopiedByReference, Handle, only_in_2d
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.options import OPTIONS, Extras, OptionProperty
from sandbox.physics.bodies.removal import remove_bodies
from sandbox.physics.bodies.removed_tags import tag_holder_of
from sandbox.physics.bodies.solids import check_orientations
from sandbox.physics.bodies.sprites import Sprite
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.geometry.shapes3d import ZERO

MAX_DROP_TIME = 0.5
"""s. `drop_through` lasts until gravity has taken a body well into the ledge, or this long."""


class Body(Handle):
    """A rigid body or a particle. Get one from `World.add_body`; every option can be read and assigned."""

    __slots__ = ("_tag_holder",)
    _table_name = "bodies"
    _no_torque: ClassVar[Any] = 0.0

    position = OptionProperty[Vec2]("Of its origin, in metres. Assigning it teleports the body.")
    angle = OptionProperty[float]("In radians, counter-clockwise; it keeps counting past a full turn.")
    velocity = OptionProperty[Vec2]("Of its centre of mass, in m/s.")
    spin = OptionProperty[float]("In rad/s, counter-clockwise.")
    kind = OptionProperty[str]('"dynamic", "static" or "kinematic".')
    mass = OptionProperty[float]("In kg. Assigning it scales the inertia too.")
    density = OptionProperty[float]("In kg/m², or in 3D kg/m³. Assigning it sets the mass.")
    friction = OptionProperty[float]("A coefficient. A pair uses the geometric mean of its two.")
    restitution = OptionProperty[float]("Bounciness, 0 to 1. A pair uses the larger.")
    surface_speed = OptionProperty[float]("Of a conveyor, in m/s, clockwise: its top moves towards +x.")
    rolling_resistance = OptionProperty[float]("The share of its load that brakes a rolling shape.")
    sensor = OptionProperty[bool]("Whether it only reports what enters it, and pushes nothing.")
    one_way = OptionProperty[bool]("Whether it is solid only to what comes from its own +y side.")
    drag = OptionProperty[float]("The rate at which it loses speed, in 1/s.")
    angular_drag = OptionProperty[float]("The rate at which it loses spin, in 1/s.")
    gravity_scale = OptionProperty[float]("How much of the world's gravity it feels.")
    fixed_rotation = OptionProperty[bool]("Whether it is kept from turning.")
    layer = OptionProperty[str]("The name of its collision layer.")
    collides_with = OptionProperty[frozenset[str] | None]("The layers it meets; None for all.")
    group = OptionProperty[int]("Bodies that share a non-zero group do not collide.")
    color = OptionProperty[str | None]('As "#rrggbb"; None lets the theme choose.')
    sprite = OptionProperty[Sprite | None]("A picture that is drawn in place of its shapes.")

    def __new__(cls, state: State, *arguments: Any) -> Self:
        """Make a `Body3D` if the world is 3D, so that shared code can always call `Body`."""
        return object.__new__(Body3D if state.dimensions == 3 else cls)  # type: ignore[return-value]

    def __init__(self, state: State, index: int, generation: int | None = None, extras: Extras | None = None) -> None:
        """One that may have been removed needs the generation and the extras that it had."""
        super().__init__(state, index, generation)
        self._tag_holder = tag_holder_of(state, self._generation, (extras or state.bodies.objects[index]).tag)

    def __repr__(self) -> str:
        return super().__repr__()[:-1] + (f' "{self.tag}">' if self.tag else ">")

    @property
    def tag(self) -> str | None:
        """A label of your own. It can still be read once the body is removed."""
        return self._table.objects[self._index].tag if self.alive else self._tag_holder.tag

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
        push = checks.vector_in(self._state.dimensions, "impulse", impulse, ANY)
        moment = self._moment(push, point)
        if self._read("kind") == DYNAMIC:
            velocity = self.velocity + push / self.mass
            checks.vector_in(len(velocity), "velocity after this impulse", velocity)
            if moment != self._no_torque and self.inertia and not self.fixed_rotation:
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
        self._write("drop_through_time", min(math.sqrt(6 * LEDGE_DEPTH / max(gravity, 1e-9)), MAX_DROP_TIME))
        wake(self._state, self._index)

    def slice(self, a: Point, b: Point) -> "Bodies":
        """Cut it where the line between two world points, in metres, passes right through it; return the pieces.

        They take its place, its options and its joints. If the line does not part it, there are none, and it stays.
        """
        from sandbox.physics.bodies.fracture import slice_body  # Shapely is slow to load.

        line = [self.to_local(checks.vector(name, end)) for name, end in (("a", a), ("b", b))]
        return Bodies(self._state, slice_body(self._state, self._index, self._breakable_shapes(), line))

    def shatter(self, pieces: int = 6, *, point: Point | None = None) -> "Bodies":
        """Break it into about so many pieces, which are smaller near a world `point` in metres. Else as `slice`."""
        from sandbox.physics.bodies.fracture import MAX_PIECES, shatter_body  # Shapely is slow to load.

        count, shapes = checks.integer("pieces", pieces, 2, MAX_PIECES), self._breakable_shapes()
        focus = None if point is None else self.to_local(point)
        return Bodies(self._state, shatter_body(self._state, self._index, shapes, count, focus))

    def remove(self) -> None:
        """Take it out of the world, with its joints. Removing it again does nothing."""
        if self.alive:
            remove_bodies(self._state, np.array([self._index]))

    def _breakable_shapes(self) -> list[Shape]:
        """Return the shapes that `slice` and `shatter` divide, or raise if the body cannot be broken."""
        if self._read("fabric_id"):
            raise ValueError(f"{self!r} is part of a rope, cloth or soft body; use world.cut on those")
        solid = [shape for shape in self.shapes if not shape.sensor] or self.shapes
        if not (shapes := [shape for shape in solid if shape.area]):
            raise ValueError(f"{self!r} has no shape with an area to break")
        return shapes

    def _push(self, force: Vec2 | Vec3, torque: Any) -> None:
        if self._read("kind") == DYNAMIC and (any(force) or torque != self._no_torque):
            self._write("force", force + self._read("force"))
            self._write("torque", torque + self._read("torque"))
            mark_modified(self._state, self._index)

    def _moment(self, push: Any, point: Point | None) -> Any:
        """Return the moment about the centre of mass of a force or an impulse at a world point."""
        if point is None:
            return self._no_torque
        return (checks.vector_in(len(push), "point", point) - self.to_world(self._read("local_center"))).cross(push)


@only_in_2d("slice", "shatter", "drop_through")
class Body3D(Body):
    """A `Body` whose vectors have three numbers, and which has an `orientation` in place of an angle."""

    __slots__ = ()
    _no_torque = ZERO

    position = OptionProperty[Vec3]("Of its origin, in metres.")  # type: ignore[assignment]
    velocity = OptionProperty[Vec3]("In m/s.")  # type: ignore[assignment]
    spin = OptionProperty[Vec3]("In rad/s about the world's axes, by the right hand.")  # type: ignore[assignment]
    orientation = OptionProperty[tuple[float, ...]]("A unit quaternion: x, y, z and w.")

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
        self._push(force, checks.vector3("torque", self._moment(force, point), ANY))

    def apply_torque(self, torque: Point) -> None:  # type: ignore[override]
        """Twist with `torque` N·m throughout the next step."""
        self._push(ZERO, checks.vector3("torque", torque, ANY))

    def move_to(self, position: Point, *, orientation: Point | None = None) -> None:  # type: ignore[override]
        """A kinematic body travels there during the next step, pushing what is in its way. Any other jumps there.

        `position` is in metres, and `orientation` a quaternion.
        """
        position, (x, y, z, w) = checks.vector3("position", position), self.orientation
        orientation = self.orientation if orientation is None else orientation
        *axis, goal_w = check_orientations("orientation", orientation, None)
        if self._read("kind") != KINEMATIC:
            self.position, self.orientation = position, (*axis, goal_w)
            return
        dt, goal, inverse = float(self._state.settings.column("dt")[0]), Vec3(*axis), Vec3(-x, -y, -z)
        sine, cosine = goal * w + inverse * goal_w + goal.cross(inverse), goal_w * w - goal.dot(inverse)
        angle = math.copysign(2 * math.atan2(sine.length, abs(cosine)), cosine)  # The shorter way round.
        self.velocity = (position - self.position) / dt
        self.spin = sine.normalized() * (angle / dt * (abs(angle) > 1e-12))
        self._write("arriving", ARRIVING)
        self._write("spin_arriving", any(self.spin))


class Bodies(CopiedByReference, Sequence[Body]):
    """A sequence of living bodies; one that is removed drops out. Index it by number, slice, mask or list.

    Each property reads as a read-only array, and can be assigned one value for all or one for each.
    """

    __slots__ = ("_generations", "_indices", "_living", "_state", "_version")

    positions = OptionProperty[Floats]("Of their origins, in metres; shape (n, 2), or in 3D (n, 3).", key="position")
    angles = OptionProperty[Floats]("In radians, counter-clockwise.", key="angle")
    orientations = OptionProperty[Floats](
        "In 3D, in place of angles: unit quaternions; shape (n, 4).", key="orientation"
    )
    velocities = OptionProperty[Floats]("In m/s; shape (n, 2), or in 3D (n, 3).", key="velocity")
    spins = OptionProperty[Floats]("In rad/s, counter-clockwise; in 3D of shape (n, 3).", key="spin")
    kind = OptionProperty[NDArray[Any]]('"dynamic", "static" or "kinematic".')
    mass = OptionProperty[Floats]("Of each body, in kg.")
    density = OptionProperty[Floats]("In kg/m², or in 3D kg/m³.")
    friction = OptionProperty[Floats]("Coefficients. A pair uses the geometric mean of its two.")
    restitution = OptionProperty[Floats]("Bounciness, 0 to 1. A pair uses the larger.")
    surface_speed = OptionProperty[Floats]("Of conveyors, in m/s, clockwise.")
    rolling_resistance = OptionProperty[Floats]("The share of its load that brakes each.")
    sensor = OptionProperty[NDArray[Any]]("Whether each only reports what enters it.")
    one_way = OptionProperty[NDArray[Any]]("Whether each is solid only from its own +y side.")
    drag = OptionProperty[Floats]("The rate at which each loses speed, in 1/s.")
    angular_drag = OptionProperty[Floats]("The rate at which each loses spin, in 1/s.")
    gravity_scale = OptionProperty[Floats]("How much of the world's gravity each feels.")
    fixed_rotation = OptionProperty[NDArray[Any]]("Whether each is kept from turning.")
    layer = OptionProperty[NDArray[Any]]("The names of their collision layers.")
    collides_with = OptionProperty[NDArray[Any]]("The layers that each meets. Assign one set for all.")
    group = OptionProperty[NDArray[Any]]("Bodies that share a non-zero group do not collide.")
    color = OptionProperty[NDArray[Any]]('As "#rrggbb"; None lets the theme choose.')
    sprite = OptionProperty[NDArray[Any]]("Pictures that are drawn in place of their shapes.")
    tag = OptionProperty[NDArray[Any]]("Labels of your own.")

    def __init__(self, state: State, indices: IndexArray) -> None:
        self._state = state
        self._indices = self._living = indices
        self._generations = state.bodies.generations[indices]
        self._version = state.bodies.version

    def __len__(self) -> int:
        return len(self._rows())

    @overload
    def __getitem__(self, index: int) -> Body: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> "Bodies": ...
    def __getitem__(self, index: Any) -> "Body | Bodies":
        rows = self._select(index)
        return Bodies(self._state, rows) if isinstance(rows, np.ndarray) else Body(self._state, int(rows))

    def __iter__(self) -> Iterator[Body]:
        """Bodies that are removed during the loop are passed over."""
        rows, table = self._rows(), self._state.bodies
        for row, generation in zip(rows.tolist(), table.generations[rows].tolist(), strict=True):
            if table.generations[row] == generation:
                yield Body(self._state, row, generation)

    def __contains__(self, body: object) -> bool:
        return isinstance(body, Body) and body._state is self._state and body.alive and body._index in self._rows()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Bodies):
            return NotImplemented
        return self._state is other._state and np.array_equal(self._rows(), other._rows())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)}>"

    @property
    def awake(self) -> NDArray[np.bool_]:
        """Whether each is dynamic and not asleep."""
        kind, island, modified = (self._state.bodies.column(n)[self._rows()] for n in ("kind", "island", "modified"))
        return checks.read_only(self._scatter("awake", (kind == DYNAMIC) & (modified | (island == 0))))

    def apply_force(self, force: ArrayLike) -> None:
        """Push each centre of mass throughout the next step: one force in newtons for all, or one for each."""
        rows, force = self._rows(), self._gather(force, is_vector=True)
        size = self._state.dimensions
        pushes = np.broadcast_to(checks.vectors_for("force", force, len(rows), ANY, size), (len(rows), size))
        is_pushed = (self._state.bodies.column("kind")[rows] == DYNAMIC) & np.logical_or.reduce(list(pushes.T != 0))
        add_to(self._state, "force", rows, pushes * is_pushed[:, None])
        mark_modified(self._state, rows[is_pushed])

    def apply_impulse(self, impulse: ArrayLike) -> None:
        """Strike each centre of mass now: one impulse in N·s for all, or one for each."""
        rows, impulse = self._rows(), self._gather(impulse, is_vector=True)
        bodies = self._state.bodies.array
        masses = np.where(bodies["kind"][rows] == DYNAMIC, bodies["mass"][rows], np.inf)
        change = checks.vectors_for("impulse", impulse, len(rows), ANY, self._state.dimensions) / masses[:, None]
        add_to(self._state, "velocity", rows, checks.array("velocity after this impulse", change, checks.COORDINATE))
        wake(self._state, rows[change.any(axis=1)])

    def remove(self) -> None:
        """Take them all out of the world, with their joints."""
        if len(self._rows()):
            remove_bodies(self._state, self._rows())

    def _rows(self) -> IndexArray:
        table = self._state.bodies
        if self._version != table.version:
            self._living = self._indices[table.generations[self._indices] == self._generations]
            self._version = table.version
        return self._living

    def _scatter(self, option: str, values: NDArray[Any]) -> NDArray[Any]:
        """Turn a value for each living body into one for each member. The two differ only in `AlignedBodies`."""
        return values

    def _gather(self, given: Any, is_vector: bool) -> Any:
        """Turn a value for each member into one for each living body. One value for all passes through."""
        return given

    def _original_indices(self) -> IndexArray:
        """Of the living, among all that it ever held."""
        return np.flatnonzero(self._state.bodies.generations[self._indices] == self._generations)

    def _select(self, index: Any) -> Any:
        return self._pick(self._rows(), index)

    @staticmethod
    def _pick(rows: IndexArray, index: Any) -> Any:
        try:
            chosen = rows[list(index) if isinstance(index, tuple | range) else index]
        except IndexError as error:
            raise IndexError(f"index {checks.shown(index)} does not fit these {len(rows)} bodies ({error})") from None
        if chosen.ndim > 1:
            raise IndexError(f"bodies take a number, a slice, a mask or a list as index, got {checks.shown(index)}")
        return chosen


def checked_row(state: State, name: str, body: object) -> int:
    """The row of a living body of this world."""
    if not isinstance(body, Body):
        raise TypeError(f"{name} must be a Body, got {checks.shown(body)}")
    if body._state is not state:
        raise ValueError(f"{name} belongs to another world: {body!r}")
    return body._rows()
