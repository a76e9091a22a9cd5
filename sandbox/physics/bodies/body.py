"""The handles of bodies: `Body` and `Body3D` for one body, and `Bodies` for many.

They share a module because each returns the other: `bodies[0]` is a `Body`, and `body.shatter()` is a `Bodies`.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.dim2.collision.one_way import ONE_WAY_DEPTH
from sandbox.core.state.state import State
from sandbox.core.state.tables import ARRIVING, DYNAMIC, KINEMATIC
from sandbox.physics.base import checks
from sandbox.physics.base.checks import ANY, PLAIN, Floats
from sandbox.physics.base.coordinates import add_to
from sandbox.physics.base.edits import assign_one, list_edit, mark_modified, motion_edited, wake
from sandbox.physics.base.handles import CopiedByReference, Handle, only_in_2d, read_cell
from sandbox.physics.base.vec2 import Point, Vec2, new_vector
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.options import OPTIONS, Extras
from sandbox.physics.bodies.properties import (
    FAR,
    BodyProperty,
    OptionProperty,
    set_position,
    set_velocity,
    without_2d_options,
)
from sandbox.physics.bodies.removal import remove_bodies, remove_body
from sandbox.physics.bodies.removed_tags import TagHolder, tag_holder_of
from sandbox.physics.bodies.reshaping.assignment import assign_shapes, public_shapes, resize_body
from sandbox.physics.bodies.shapes.solids import read_inertia_tensor, read_orientation, spin_from
from sandbox.physics.geometry.mass import shapes_with_mass
from sandbox.physics.geometry.rotations3d import check_orientations
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.geometry.shapes3d import ZERO
from sandbox.physics.sprites.sprite import Sprite

FAR_SQUARED = FAR * FAR
STRONGEST = ANY.high
"""The largest size of a component of a force or an impulse."""
MAX_DROP_TIME = 0.5
"""The maximum duration of `drop_through`, in seconds. It ends sooner if gravity takes a body well into the ledge."""


class Body(Handle):
    """A rigid body or a particle, as `World.add_body` returns it.

    Each option of `add_body` is also a property, which you can read and assign at any time between steps.
    """

    __slots__ = ("_tag_holder",)
    _table_name = "bodies"
    _tag_holder: TagHolder
    _dimensions: ClassVar[int] = 2

    position = BodyProperty[Vec2](
        "The position of the body's origin, in metres. Assigning it teleports the body.", setter=set_position
    )
    angle = BodyProperty[float]("The body's angle, in radians counter-clockwise. It keeps counting past a full turn.")
    velocity = BodyProperty[Vec2]("The linear velocity of the body's centre of mass, in m/s.", setter=set_velocity)
    spin = BodyProperty[float]("The body's angular velocity, in rad/s counter-clockwise.")
    kind = BodyProperty[str]('The body type: "dynamic", "static" or "kinematic".')
    mass = BodyProperty[float]("The body's mass, in kg. Assigning it scales the inertia too.")
    density = BodyProperty[float]("The body's density, in kg/m² (in 3D, kg/m³). Assigning it sets the mass.")
    center_of_mass = BodyProperty[Vec2]("The centre of mass in the body's frame. Assign None for that of its shapes.")
    inertia = BodyProperty[float]("The inertia about the centre of mass, in kg·m². Assign None for that of its shapes.")
    friction = BodyProperty[float]("The friction coefficient. A contact uses the two bodies' geometric mean.")
    restitution = BodyProperty[float]("The bounciness: 1 is elastic, and more is a bumper. The larger of two counts.")
    surface_speed = BodyProperty[float]("The conveyor (tangent) speed, in m/s clockwise: the top moves towards +x.")
    rolling_resistance = BodyProperty[float]("The force that brakes rolling, as a fraction of the normal force.")
    sensor = BodyProperty[bool]("Whether the body only reports the bodies that enter it, and collides with nothing.")
    detects_sensors = BodyProperty[bool]("Whether the body's sensors also report other sensors.")
    one_way = BodyProperty[bool]("Whether the body stops only the bodies that come from its own +y side.")
    drag = BodyProperty[float]("The linear damping: the rate at which the body loses velocity, in 1/s.")
    angular_drag = BodyProperty[float]("The angular damping: the rate at which the body loses spin, in 1/s.")
    ground_friction = BodyProperty[float]("The friction coefficient with the floor of a world that is seen from above.")
    enabled = BodyProperty[bool]("Whether the body and its joints are simulated, found by queries, and drawn.")
    gravity_scale = BodyProperty[float]("The factor on the world's gravity for this body.")
    fixed_rotation = BodyProperty[bool]("Whether the body is kept from rotating.")
    layer = BodyProperty[str]("The name of the body's collision layer (Box2D's category).")
    collides_with = BodyProperty[frozenset[str] | None]("The layers that the body collides with, or None for all.")
    group = BodyProperty[int]("The collision group. Bodies that have the same non-zero group never collide.")
    color = BodyProperty[str | None]('The colour of the body as "#rrggbb" or "#rrggbbaa", or None for automatic.')
    sprite = BodyProperty[Sprite | None]("The picture that is drawn in place of the body's shapes, or None.")

    def __init__(self, state: State, index: int, generation: int | None = None, extras: Extras | None = None) -> None:
        """Make the handle of a subclass such as `Character`, or of a fork. For any other handle, call `body_at`."""
        super().__init__(state, index, generation)
        self._tag_holder = body_at(state, index, generation, extras)._tag_holder

    def __repr__(self) -> str:
        return super().__repr__()[:-1] + (f' "{self.tag}">' if self.tag else ">")

    @property
    def tag(self) -> str | None:
        """A string of your own that labels the body, or None. You can still read it after the body is removed."""
        table, row = self._table, self._index
        is_alive = table.generation_cells[row] == self._generation
        extras: Extras = table.objects[row] if is_alive else self._tag_holder.extras
        return extras.tag

    @tag.setter
    def tag(self, tag: str | None) -> None:
        OPTIONS["tag"].write(self._state, self._rows(), OPTIONS["tag"].check("tag", tag, None))

    @property
    def data(self) -> Any:
        """Any value of your own, which is rewound with the scene. You can still read it after the body is removed."""
        table, row = self._table, self._index
        return (table.objects[row] if table.generation_cells[row] == self._generation else self._tag_holder.extras).data

    @data.setter
    def data(self, data: Any) -> None:
        OPTIONS["data"].write(self._state, self._rows(), data)

    @property
    def shapes(self) -> tuple[Shape, ...]:
        """The body's shapes, in its own frame. Assigning them keeps the density, so the mass follows."""
        return public_shapes(self._state, self._rows())

    @shapes.setter
    def shapes(self, shapes: Shape | Iterable[Shape]) -> None:
        assign_shapes(self._state, self._rows(), shapes)

    @property
    def awake(self) -> bool:
        """Whether the body is dynamic and not asleep. Anything that could move a body wakes it automatically."""
        row, cells = self._rows(), self._table.cells
        return bool(cells.kind[row] == DYNAMIC and (cells.modified[row] or not cells.island[row]))

    def to_world(self, point: Point) -> Vec2:
        """Convert a point from the body's own frame to world coordinates, in metres."""
        table, row = self._table, self._index
        if table.generation_cells[row] != self._generation:
            raise self._removed_error()
        try:
            x, y = point
        except (TypeError, ValueError) as error:
            raise checks.unpacking_error("point", point, error) from None
        if not (type(x) in PLAIN and type(y) in PLAIN and abs(x) <= FAR and abs(y) <= FAR):
            x, y = checks.vector("point", (x, y))
        (xs, ys), angle = table.cells.position, table.cells.angle[row]
        cosine, sine = math.cos(angle), math.sin(angle)
        return new_vector(Vec2, (xs[row] + (cosine * x - sine * y), ys[row] + (sine * x + cosine * y)))

    def to_local(self, point: Point) -> Vec2:
        """Convert a point from world coordinates to the body's own frame, in metres."""
        x, y = checks.vector("point", point)
        row, cells = self._rows(), self._table.cells
        (xs, ys), angle = cells.position, -cells.angle[row]
        x, y, cosine, sine = x - xs[row], y - ys[row], math.cos(angle), math.sin(angle)
        return new_vector(Vec2, (cosine * x - sine * y, sine * x + cosine * y))

    def velocity_at(self, point: Point) -> Vec2:
        """Return the velocity of the body's material at a world point, in m/s. That includes the effect of its spin."""
        x, y = checks.vector("point", point) - self.to_world(self.center_of_mass if self.kind == "dynamic" else (0, 0))
        return self.velocity + (-y * self.spin, x * self.spin)

    def apply_force(self, force: Point, *, point: Point | None = None) -> None:
        """Apply a force, in newtons, during the next step only. It acts at the world `point`, or the centre of mass."""
        try:
            x, y = force
        except (TypeError, ValueError) as error:
            raise checks.unpacking_error("force", force, error) from None
        if not (type(x) in PLAIN and type(y) in PLAIN and abs(x) <= STRONGEST and abs(y) <= STRONGEST):
            x, y = checks.vector("force", (x, y), ANY)
        torque = 0.0 if point is None else self._moment((x, y), point)
        table, row = self._table, self._index
        if table.generation_cells[row] != self._generation:
            raise self._removed_error()
        cells = table.cells
        if cells.kind[row] == DYNAMIC and (x or y):
            xs, ys = cells.force
            xs[row] += x
            ys[row] += y
            if torque:
                cells.torque[row] += torque
            if cells.island[row]:
                motion_edited(self._state, row)
            cells.modified[row] = True

    def apply_torque(self, torque: float) -> None:
        """Apply a torque, in N·m counter-clockwise, during the next step only."""
        torque, row, cells = checks.number("torque", torque), self._rows(), self._table.cells
        if cells.kind[row] == DYNAMIC and torque:
            cells.torque[row] += torque
            motion_edited(self._state, row)

    def apply_impulse(self, impulse: Point, *, point: Point | None = None) -> None:
        """Change the velocity at once by an impulse, in N·s. It acts at the world `point`, or the centre of mass."""
        try:
            x, y = impulse
        except (TypeError, ValueError) as error:
            raise checks.unpacking_error("impulse", impulse, error) from None
        if not (type(x) in PLAIN and type(y) in PLAIN and abs(x) <= STRONGEST and abs(y) <= STRONGEST):
            x, y = checks.vector("impulse", (x, y), ANY)
        moment = 0.0 if point is None else self._moment((x, y), point)
        table, row = self._table, self._index
        if table.generation_cells[row] != self._generation:
            raise self._removed_error()
        cells = table.cells
        if cells.kind[row] == DYNAMIC:
            (xs, ys), mass = cells.velocity, cells.mass[row]
            old_x, old_y = xs[row], ys[row]
            x, y = old_x + x / mass, old_y + y / mass
            if not x * x + y * y < FAR_SQUARED:
                checks.vector("velocity after this impulse", (x, y))
            if moment:
                self._add_moment(moment)
            xs[row], ys[row] = x, y
            if x != old_x or y != old_y:
                if cells.island[row]:
                    motion_edited(self._state, row)
                cells.modified[row] = True

    def move_to(self, position: Point, *, angle: float | None = None) -> None:
        """Move the body to `position`, in metres, and optionally to `angle`, in radians.

        A kinematic body travels there during the next step, and pushes what is in its way. Any other body is
        teleported.
        """
        position = checks.vector("position", position)
        angle = self.angle if angle is None else checks.number("angle", angle, checks.COORDINATE)
        if self._read("kind") != KINEMATIC:
            self.position, self.angle = position, angle
            return
        row, cells, dt = self._index, self._table.cells, self._state.settings.cells.dt[0]
        cells.velocity[0][row], cells.velocity[1][row] = (position - self.position) / dt
        cells.spin[row], cells.arriving[row] = (angle - cells.angle[row]) / dt, ARRIVING
        list_edit(self._state, row)

    def drop_through(self) -> None:
        """Let the body fall through the one-way shapes that it stands on, or that it meets in the next moment."""
        gravity = math.hypot(*read_cell(self._state.settings.cells.gravity, 0)) * abs(self.gravity_scale)
        self._write("drop_through_time", min(math.sqrt(6 * ONE_WAY_DEPTH / max(gravity, 1e-9)), MAX_DROP_TIME))
        wake(self._state, self._index)

    def resize(self, factor: float) -> None:
        """Multiply the size of the body's shapes by `factor`, about its origin. The mass follows the density."""
        resize_body(self._state, self._rows(), factor)

    def carve(self, shape: Shape, *, position: Point = (0.0, 0.0), angle: float = 0.0) -> "Bodies":
        """Take a region out of the body, and return the bodies that are left.

        The region is `shape`, placed in the world at `position`, in metres, and `angle`, in radians. A dynamic body
        that is parted is replaced by its pieces, as with `slice`. A body of which nothing is left is removed.
        """
        from sandbox.physics.bodies.reshaping.carving import carve_body  # Shapely is slow to load.

        origin, angle = self.to_local(checks.vector("position", position)), checks.number("angle", angle)
        return Bodies(self._state, carve_body(self._state, self._index, shape, origin, angle - self.angle))

    def slice(self, a: Point, b: Point) -> "Bodies":
        """Cut the body wherever the line from `a` to `b` passes all the way through it, and return the pieces.

        `a` and `b` are world points, in metres. The pieces replace the body, and inherit its options and joints. If the
        line does not divide the body, the body stays and the result is empty.
        """
        from sandbox.physics.bodies.reshaping.fracture import slice_body  # Shapely loads slowly.

        line = [self.to_local(checks.vector(name, end)) for name, end in (("a", a), ("b", b))]
        return Bodies(self._state, slice_body(self._state, self._index, self._breakable_shapes(), line))

    def shatter(self, pieces: int = 6, *, point: Point | None = None) -> "Bodies":
        """Break the body into about `pieces` pieces, and return them. They are smaller near the world `point`.

        `point` is in metres. The pieces replace the body, and inherit its options and joints. If the body is too small
        to break, it stays and the result is empty.
        """
        from sandbox.physics.bodies.reshaping.fracture import MAX_PIECES, shatter_body  # Shapely loads slowly.

        count, shapes = checks.integer("pieces", pieces, 2, MAX_PIECES), self._breakable_shapes()
        focus = None if point is None else self.to_local(point)
        return Bodies(self._state, shatter_body(self._state, self._index, shapes, count, focus))

    def remove(self) -> None:
        """Remove the body and its joints from the world. Removing it again does nothing."""
        if self.alive:
            remove_body(self._state, self._index)

    def _breakable_shapes(self) -> list[Shape]:
        """Return the shapes that `slice` and `shatter` divide, or raise if the body cannot be broken."""
        if self._read("fabric_id"):
            raise ValueError(f"{self!r} is part of a rope, cloth or soft body; use world.cut on those")
        if not (shapes := [shape for shape in shapes_with_mass(self.shapes) if shape.area]):
            raise ValueError(f"{self!r} has no shape with an area to break")
        return shapes

    def _add_moment(self, moment: Any) -> None:
        """Change the spin by the moment of an impulse, if the body can rotate."""
        if self.inertia and not self.fixed_rotation:
            self.spin += moment / self.inertia

    def _moment(self, push: Any, point: Point) -> Any:
        """Return the moment about the centre of mass of a force or an impulse at a world point."""
        point = checks.vector_in(self._dimensions, "point", point)
        center = read_cell(self._table.cells.local_center, self._rows())
        return (point - self.to_world(center)).cross(push)


@without_2d_options
@only_in_2d("carve", "slice", "shatter", "drop_through")
class Body3D(Body):
    """A body of a `World3D`. Its vectors have three numbers, and it has an `orientation` in place of an angle."""

    __slots__ = ()
    _dimensions = 3

    position = BodyProperty[Vec3]("The position of the body's origin, in metres. Assigning it teleports the body.")  # type: ignore[assignment]
    velocity = BodyProperty[Vec3]("The linear velocity of the body's centre of mass, in m/s.")  # type: ignore[assignment]
    spin = BodyProperty[Vec3]("The angular velocity about the world's axes, in rad/s, by the right-hand rule.")  # type: ignore[assignment]
    center_of_mass = BodyProperty[Vec3]("The centre of mass in the body's frame. Assign None for that of its shapes.")  # type: ignore[assignment]
    orientation = BodyProperty[tuple[float, ...]]("The body's rotation, as a unit quaternion (x, y, z, w).")

    @property
    def inertia_tensor(self) -> Floats:
        """The 3x3 inertia tensor about the centre of mass, along the body's own axes, in kg·m².

        `inertia` is the mean of its principal moments. Assigning `inertia` or `mass` scales the whole tensor.
        """
        return checks.read_only(read_inertia_tensor(self._state, self._rows()))

    def to_world(self, point: Point) -> Vec3:  # type: ignore[override]
        """Convert a point from the body's own frame to world coordinates, in metres."""
        return self.position + checks.vector3("point", point).rotated(read_orientation(self._state, self._index))

    def to_local(self, point: Point) -> Vec3:  # type: ignore[override]
        """Convert a point from world coordinates to the body's own frame, in metres."""
        x, y, z, w = self.orientation
        return (checks.vector3("point", point) - self.position).rotated((x, y, z, -w))

    def velocity_at(self, point: Point) -> Vec3:  # type: ignore[override]
        """Return the velocity of the body's material at a world point, in m/s. That includes the effect of its spin."""
        pivot = read_cell(self._table.cells.local_center, self._rows()) if self.kind == "dynamic" else ZERO
        return self.velocity + self.spin.cross(checks.vector3("point", point) - self.to_world(pivot))

    def apply_force(self, force: Point, *, point: Point | None = None) -> None:
        """Apply a force, in newtons, during the next step only. It acts at the world `point`, or the centre of mass."""
        force = checks.vector3("force", force, ANY)
        self._push(force, ZERO if point is None else checks.vector3("torque", self._moment(force, point), ANY))

    def apply_torque(self, torque: Point) -> None:  # type: ignore[override]
        """Apply a torque vector, in N·m about the world's axes, during the next step only."""
        self._push(ZERO, checks.vector3("torque", torque, ANY))

    def apply_impulse(self, impulse: Point, *, point: Point | None = None) -> None:
        """Change the velocity at once by an impulse, in N·s. It acts at the world `point`, or the centre of mass."""
        push = checks.vector3("impulse", impulse, ANY)
        moment = ZERO if point is None else self._moment(push, point)
        row, cells = self._rows(), self._table.cells
        if cells.kind[row] == DYNAMIC:
            velocity = checks.vector3("velocity after this impulse", self.velocity + push / cells.mass[row])
            if any(moment) and cells.unit_inertia[row] and not cells.fixed_rotation[row]:
                self.spin += spin_from(self._state, row, moment)
            assign_one(self._state, row, "velocity", velocity)

    def move_to(self, position: Point, *, orientation: Point | None = None) -> None:  # type: ignore[override]
        """Move the body to `position`, in metres, and optionally to `orientation`, a quaternion (x, y, z, w).

        A kinematic body travels there during the next step, and pushes what is in its way. Any other body is
        teleported.
        """
        position, (x, y, z, w) = checks.vector3("position", position), self.orientation
        orientation = self.orientation if orientation is None else orientation
        *axis, goal_w = check_orientations("orientation", orientation, None).tolist()
        if self._read("kind") != KINEMATIC:
            self.position, self.orientation = position, (*axis, goal_w)
            return
        # The rotation still to make is the goal times the inverse of the present orientation.
        dt, goal, inverse = self._state.settings.cells.dt[0], Vec3(*axis), Vec3(-x, -y, -z)
        sine, cosine = goal * w + inverse * goal_w + goal.cross(inverse), goal_w * w - goal.dot(inverse)
        angle = math.copysign(2 * math.atan2(sine.length, abs(cosine)), cosine)  # This takes the shorter way round.
        self.velocity = (position - self.position) / dt
        self.spin = sine.normalized() * (angle / dt * (abs(angle) > 1e-12))
        self._write("arriving", ARRIVING)
        self._write("spin_arriving", any(self.spin))

    def _push(self, force: Vec3, torque: Vec3) -> None:
        """Add a force and a torque for the next step, if the body is dynamic."""
        row, cells = self._rows(), self._table.cells
        if cells.kind[row] == DYNAMIC and (any(force) or any(torque)):
            for (xs, ys, zs), (x, y, z) in (cells.force, force), (cells.torque, torque):
                xs[row], ys[row], zs[row] = xs[row] + x, ys[row] + y, zs[row] + z
            motion_edited(self._state, row)


class _BlankBody(Body):
    """A body's handle while it is being made. Its slots can be assigned without a call to `__setattr__`."""

    __slots__ = ()
    __setattr__ = object.__setattr__  # type: ignore[assignment]


def body_at(state: State, row: int, generation: int | None = None, extras: Extras | None = None) -> Body:
    """Return a handle to the body in a row. If it may have been removed, pass the generation and extras that it had.

    The handle of a living body is kept, because finding it again takes a fifth of the time of making it.
    """
    table = state.bodies
    if generation is None:
        generation = table.generation_cells[row]
    holder = table.holders.get(generation) or tag_holder_of(state, row, generation, extras or table.objects[row])
    body: Body | None = holder.handle
    if body is None:
        body = object.__new__(_BlankBody)
        body._state, body._table, body._index = state, table, row
        body._generation, body._tag_holder = generation, holder
        body.__class__ = Body if state.dimensions == 2 else Body3D  # type: ignore[assignment]
        if generation in table.holders:
            holder.handle = body
    return body


class Bodies(CopiedByReference, Sequence[Body]):
    """A sequence of bodies, which you can index with a number, a slice, a boolean mask or a list.

    Each property returns a read-only array with a row for each body. You can assign it one value for all the bodies, or
    one value for each. A body that is removed from the world drops out of the sequence.
    """

    __slots__ = ("_generations", "_indices", "_living", "_state", "_version")

    positions = OptionProperty[Floats]("The bodies' origins, in metres. The shape is (n, 2) or (n, 3).", key="position")
    angles = OptionProperty[Floats]("The angle of each 2D body, in radians counter-clockwise.", key="angle")
    orientations = OptionProperty[Floats]("The unit quaternion (x, y, z, w) of each 3D body.", key="orientation")
    velocities = OptionProperty[Floats]("The linear velocities, in m/s. The shape is (n, 2) or (n, 3).", key="velocity")
    spins = OptionProperty[Floats]("The angular velocities, in rad/s counter-clockwise (in 3D, vectors).", key="spin")
    kind = OptionProperty[NDArray[Any]]('The type of each body: "dynamic", "static" or "kinematic".')
    mass = OptionProperty[Floats]("The mass of each body, in kg.")
    density = OptionProperty[Floats]("The density of each body, in kg/m² (in 3D, kg/m³).")
    center_of_mass = OptionProperty[Floats]("The centre of mass of each body, in metres in its own frame.")
    inertia = OptionProperty[Floats]("The rotational inertia of each body about its centre of mass, in kg·m².")
    friction = OptionProperty[Floats]("The friction coefficient of each body. A contact uses the geometric mean.")
    restitution = OptionProperty[Floats]("The bounciness of each body: 1 is elastic, and more is a bumper.")
    surface_speed = OptionProperty[Floats]("The conveyor (tangent) speed of each body, in m/s clockwise.")
    rolling_resistance = OptionProperty[Floats]("The force that brakes rolling, as a fraction of the normal force.")
    sensor = OptionProperty[NDArray[Any]]("Whether each body only reports what enters it, and collides with nothing.")
    detects_sensors = OptionProperty[NDArray[Any]]("Whether each body's sensors also report other sensors.")
    one_way = OptionProperty[NDArray[Any]]("Whether each body stops only the bodies that come from its own +y side.")
    drag = OptionProperty[Floats]("The linear damping: the rate at which each body loses velocity, in 1/s.")
    angular_drag = OptionProperty[Floats]("The angular damping: the rate at which each body loses spin, in 1/s.")
    ground_friction = OptionProperty[Floats]("Each body's friction coefficient with a floor that is seen from above.")
    enabled = OptionProperty[NDArray[Any]]("Whether each body and its joints are simulated, queried and drawn.")
    gravity_scale = OptionProperty[Floats]("The factor on the world's gravity for each body.")
    fixed_rotation = OptionProperty[NDArray[Any]]("Whether each body is kept from rotating.")
    layer = OptionProperty[NDArray[Any]]("The name of each body's collision layer (Box2D's category).")
    collides_with = OptionProperty[NDArray[Any]]("The layers that each body collides with. Assign one set for all.")
    group = OptionProperty[NDArray[Any]]("The collision groups. Bodies in the same non-zero group never collide.")
    color = OptionProperty[NDArray[Any]]('The colour of each body as "#rrggbb" or "#rrggbbaa", or None for automatic.')
    sprite = OptionProperty[NDArray[Any]]("The picture that is drawn in place of each body's shapes, or None.")
    tag = OptionProperty[NDArray[Any]]("The tag of each body: a string of your own, or None.")
    data = OptionProperty[NDArray[Any]]("The data of each body: any value of your own. Assign a list for one each.")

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
        return Bodies(self._state, rows) if isinstance(rows, np.ndarray) else body_at(self._state, int(rows))

    def __iter__(self) -> Iterator[Body]:
        """Yield each body, but skip any that is removed during the loop."""
        rows, state, table = self._rows(), self._state, self._state.bodies
        for row, generation in zip(rows.tolist(), table.generations[rows].tolist(), strict=True):
            if table.generation_cells[row] == generation:
                yield body_at(state, row, generation)

    def __contains__(self, body: object) -> bool:
        if not (isinstance(body, Body) and body._state is self._state and body.alive):
            return False
        rows = self._rows()
        return body._index in (rows.tolist() if len(rows) < 100 else rows)  # NumPy is slower for a few rows.

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Bodies):
            return NotImplemented
        return self._state is other._state and np.array_equal(self._rows(), other._rows())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)}>"

    @property
    def awake(self) -> NDArray[np.bool_]:
        """Whether each body is dynamic and not asleep."""
        kind, island, modified = (self._state.bodies.column(n)[self._rows()] for n in ("kind", "island", "modified"))
        return checks.read_only(self._scatter("awake", (kind == DYNAMIC) & (modified | (island == 0))))

    def apply_force(self, force: ArrayLike) -> None:
        """Apply a force, in newtons, at each centre of mass during the next step. Give one for all, or one for each."""
        rows, force = self._rows(), self._gather(force, is_vector=True)
        size = self._state.dimensions
        pushes = np.broadcast_to(checks.vectors_for("force", force, len(rows), ANY, size), (len(rows), size))
        is_pushed = (self._state.bodies.column("kind")[rows] == DYNAMIC) & np.logical_or.reduce(list(pushes.T != 0))
        add_to(self._state, "force", rows, pushes * is_pushed[:, None])
        mark_modified(self._state, rows[is_pushed])

    def apply_impulse(self, impulse: ArrayLike) -> None:
        """Apply an impulse, in N·s, at each centre of mass at once. Give one for all the bodies, or one for each."""
        rows, impulse = self._rows(), self._gather(impulse, is_vector=True)
        bodies = self._state.bodies.array
        masses = np.where(bodies["kind"][rows] == DYNAMIC, bodies["mass"][rows], np.inf)
        change = checks.vectors_for("impulse", impulse, len(rows), ANY, self._state.dimensions) / masses[:, None]
        add_to(self._state, "velocity", rows, checks.array("velocity after this impulse", change, checks.COORDINATE))
        wake(self._state, rows[change.any(axis=1)])

    def remove(self) -> None:
        """Remove all these bodies and their joints from the world."""
        if len(self._rows()):
            remove_bodies(self._state, self._rows())

    def _rows(self) -> IndexArray:
        """Return the rows of the members that are still in the world."""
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
        """Return the index that each living member had before any member was removed."""
        return np.flatnonzero(self._state.bodies.generations[self._indices] == self._generations)

    def _select(self, index: Any) -> Any:
        """Return the row or rows that a user's index chooses."""
        return self._pick(self._rows(), index)

    @staticmethod
    def _pick(rows: IndexArray, index: Any) -> Any:
        """Return `rows[index]`, or raise an `IndexError` that explains what is wrong with the index."""
        try:
            chosen = rows[list(index) if isinstance(index, tuple | range) else index]
        except IndexError as error:
            raise IndexError(f"index {checks.shown(index)} does not fit these {len(rows)} bodies ({error})") from None
        if chosen.ndim > 1:
            raise IndexError(f"bodies take a number, a slice, a mask or a list as index, got {checks.shown(index)}")
        return chosen


def checked_row(state: State, name: str, body: object) -> int:
    """Return the row of an argument, or raise unless it is a living body of this world."""
    if not isinstance(body, Body):
        raise TypeError(f"{name} must be a Body, got {checks.shown(body)}")
    if body._state is not state:
        raise ValueError(f"{name} belongs to another world: {body!r}")
    return body._rows()
