"""`World`: a thin face on the modules beside it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack

from numpy.typing import ArrayLike

from sandbox.core.state import State
from sandbox.core.table import SavedTable, Table
from sandbox.jit import load_kernels
from sandbox.physics import checks, fields, queries, readouts
from sandbox.physics.accumulator import Accumulator
from sandbox.physics.bodies import Bodies
from sandbox.physics.body import Body
from sandbox.physics.cloth import Cloth, add_cloth
from sandbox.physics.cutting import cut
from sandbox.physics.edits import wake_all
from sandbox.physics.events import Events
from sandbox.physics.grab import Grab, add_grab
from sandbox.physics.handles import Strict
from sandbox.physics.joints import links, pins
from sandbox.physics.joints.base import Joint
from sandbox.physics.joints.kinds import all_joints
from sandbox.physics.joints.options import HingeOptions, JointOptions, RodOptions, SliderOptions, SpringOptions
from sandbox.physics.journal import Page, current_pages, replace_pages
from sandbox.physics.lifecycle import create_bodies
from sandbox.physics.options import BodyOptions
from sandbox.physics.particles import Particles, add_links, add_particles
from sandbox.physics.queries import QueryOptions, RayHit, RayHits
from sandbox.physics.rope import Rope, add_rope
from sandbox.physics.shapes import Box, Circle, Shape
from sandbox.physics.soft_body import SoftBody, add_soft_body
from sandbox.physics.stepping import step_world
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.swarm.swarm import Swarm, SwarmOptions, add_swarm
from sandbox.physics.vec2 import Point, Vec2

DT = checks.Range(1e-5, 1.0, positive=True)
MOST_SUBSTEPS = 256


def warm_up(progress: Callable[[float], object] | None = None) -> None:
    """Compile or load the engine now, as the first `World` otherwise would.

    `progress` is called now and then with the share that is done, from 0 to 1.
    """
    load_kernels(progress)


@dataclass(frozen=True, repr=False, eq=False)
class Snapshot:
    """A whole world at one moment, for `World.restore`."""

    _state: State
    _tables: tuple[tuple[Table[Any], SavedTable], ...]


class World(Strict):
    """A 2D world in SI units, with y up and angles in radians, counter-clockwise."""

    __slots__ = ("__weakref__", "_accumulator", "_events", "_state", "_threads")

    def __init__(
        self, *, gravity: Point = (0, -9.81), dt: float = 1 / 60, substeps: int = 8, sleep: bool = True
    ) -> None:
        self._state = State()
        self._accumulator = Accumulator()
        self._events = Events(self._state, ())
        self.gravity, self.dt, self.substeps, self.sleep, self.threads = gravity, dt, substeps, sleep, None
        warm_up()

    def __repr__(self) -> str:
        return f"<World of {self._state.bodies.living_count()} bodies at {self.time:.2f} s>"

    # Settings

    @property
    def gravity(self) -> Vec2:
        """In m/s²."""
        return Vec2(*self._state.settings.column("gravity")[0].tolist())

    @gravity.setter
    def gravity(self, gravity: Point) -> None:
        self._set("gravity", checks.vector("gravity", gravity))

    @property
    def dt(self) -> float:
        """The length of one step, in seconds."""
        return float(self._state.settings.column("dt")[0])

    @dt.setter
    def dt(self, dt: float) -> None:
        self._set("dt", checks.number("dt", dt, DT))

    @property
    def substeps(self) -> int:
        """Solver passes in a step. More make contacts stiffer and ropes livelier, and cost in proportion."""
        return int(self._state.settings.column("substeps")[0])

    @substeps.setter
    def substeps(self, substeps: int) -> None:
        self._set("substeps", checks.integer("substeps", substeps, 1, MOST_SUBSTEPS))

    @property
    def sleep(self) -> bool:
        """Whether islands of bodies that have come to rest are skipped until something could move them."""
        return bool(self._state.settings.column("sleep")[0])

    @sleep.setter
    def sleep(self, sleep: bool) -> None:
        self._set("sleep", checks.flag("sleep", sleep))

    @property
    def threads(self) -> int | None:
        """The most threads that a step may use, or None for no limit. This version uses one."""
        return self._threads

    @threads.setter
    def threads(self, threads: int | None) -> None:
        self._threads = None if threads is None else checks.integer("threads", threads, 1, 1024)

    def _set(self, name: str, value: object) -> None:
        column = self._state.settings.column(name)
        if (column[0] != value).any():
            column[0] = value
            wake_all(self._state)
            if name in ("dt", "substeps"):
                self._state.planned = False

    # Time

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return float(self._state.settings.column("time")[0])

    def step(self) -> None:
        """Advance by `dt`. If that cannot be done, raise `SimulationError` and change nothing."""
        step_world(self._state)

    def advance(self, seconds: float) -> int:
        """Take the steps that are due after `seconds` of real time, and return how many that was.

        Time left over is kept for the next call. After a long pause, at most five steps are taken
        (or a twelfth of a second's worth, if that is more), and the rest is dropped.
        """
        steps = self._accumulator.take(checks.number("seconds", seconds, checks.NOT_NEGATIVE), self.dt)
        pages: tuple[Page, ...] = ()
        try:
            for _ in range(steps):
                self.step()
                pages += current_pages(self._state)
        finally:
            replace_pages(self._state, pages)
        return steps

    @property
    def events(self) -> Events:
        """`began`, `ended`, `hits` and `broken`, of the last `step` or of all those of the last `advance`."""
        pages = current_pages(self._state)
        if pages is not self._events._pages:
            self._events = Events(self._state, pages)
        return self._events

    # Bodies

    def add_body(
        self,
        *shapes: Shape,
        position: Point = (0, 0),
        angle: float = 0.0,
        velocity: Point = (0, 0),
        spin: float = 0.0,
        **options: Unpack[BodyOptions],
    ) -> Body:
        """Add one body made of any number of shapes, with its origin at `position`."""
        motion = {"position": position, "angle": angle, "velocity": velocity, "spin": spin}
        return Body(self._state, create_bodies(self._state, shapes, None, motion, options))

    def add_bodies(
        self,
        shape: Shape,
        positions: ArrayLike,
        *,
        angles: ArrayLike = 0.0,
        velocities: ArrayLike = (0, 0),
        spins: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        **options: Unpack[BodyOptions],
    ) -> Bodies:
        """Add a body of one shape at each position. Every keyword takes one value, or one for each body."""
        positions = checks.points("positions", positions)
        motion = {"positions": positions, "angles": angles, "velocities": velocities, "spins": spins}
        return Bodies(self._state, create_bodies(self._state, [shape], len(positions), motion, options, scale))

    @property
    def bodies(self) -> Bodies:
        """Every body and particle, oldest first."""
        return Bodies(self._state, self._state.bodies.living())

    # Joints

    def add_hinge(self, a: Body | None, b: Body, anchor: Point, **options: Unpack[HingeOptions]) -> pins.Hinge:
        """Pin two bodies together at a world point. In every joint, `a=None` is the world."""
        return pins.add_hinge(self._state, a, b, anchor, options)

    def add_weld(
        self, a: Body | None, b: Body, anchor: Point | None = None, **options: Unpack[JointOptions]
    ) -> pins.Weld:
        """Hold two bodies together as they lie. Its torque is measured at the anchor, by default b's position."""
        return pins.add_weld(self._state, a, b, anchor, options)

    def add_slider(
        self, a: Body | None, b: Body, axis: Point, anchor: Point | None = None, **options: Unpack[SliderOptions]
    ) -> pins.Slider:
        """Let b move against a only along `axis`, a direction in the world that from now on turns with a."""
        return pins.add_slider(self._state, a, b, axis, anchor, options)

    def add_wheel(
        self, chassis: Body | None, wheel: Body, axis: Point = (0, 1), **options: Unpack[HingeOptions]
    ) -> pins.Wheel:
        """Let a wheel turn about its position, on a suspension along `axis`.

        The spring is as for `add_spring`, and `hertz` is that at which the chassis bounces on all its wheels.
        """
        return pins.add_wheel(self._state, chassis, wheel, axis, options)

    def add_gear(self, a: Body, b: Body, ratio: float, **options: Unpack[JointOptions]) -> pins.Gear:
        """Make b turn `ratio` times for each turn of a. Teeth that mesh have a negative ratio."""
        return pins.add_gear(self._state, a, b, ratio, options)

    def add_rod(
        self,
        a: Body | None,
        b: Body,
        *,
        anchor_a: Point | None = None,
        anchor_b: Point | None = None,
        length: float | None = None,
        **options: Unpack[RodOptions],
    ) -> links.Rod:
        """Keep two anchors `length` metres apart, or between two `limits`; `(0, L)` goes slack like a string.

        Anchors are world points, by default the bodies' positions. The length is by default their distance.
        """
        return links.add_rod(self._state, (a, b, anchor_a, anchor_b), length, options)

    def add_spring(
        self,
        a: Body | None,
        b: Body,
        *,
        anchor_a: Point | None = None,
        anchor_b: Point | None = None,
        length: float | None = None,
        **options: Unpack[SpringOptions],
    ) -> links.Spring:
        """Join two anchors, as for `add_rod`, with a spring.

        Give `stiffness` in N/m and `damping` in N·s/m (default 0), or else `hertz` (default 2) and
        `damping_ratio` (default 0.5), which feel the same whatever the masses.
        """
        return links.add_spring(self._state, (a, b, anchor_a, anchor_b), length, options)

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
    ) -> links.Pulley:
        """Run a taut rope from a, over two world points, to b, which hangs on `ratio` strands of it."""
        return links.add_pulley(self._state, (a, b, anchor_a, anchor_b), (over_a, over_b), ratio, options)

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Every joint and link, oldest first."""
        return all_joints(self._state)

    # Particles

    def add_particles(
        self,
        positions: ArrayLike,
        *,
        radius: ArrayLike = 0.05,
        velocities: ArrayLike = (0, 0),
        **options: Unpack[BodyOptions],
    ) -> Particles:
        """Add discs that do not turn, of 1 kg each unless `mass` says otherwise."""
        rows = add_particles(self._state, positions, velocities, radius, options)
        return Particles(self._state, rows)

    def add_links(
        self,
        particles: Bodies,
        pairs: ArrayLike,
        *,
        length: ArrayLike | None = None,
        stiffness: ArrayLike | None = None,
        damping: ArrayLike | None = None,
    ) -> Particles:
        """Link pairs of indices into `particles`: rigidly, or with springs of `stiffness` N/m and `damping` N·s/m."""
        return add_links(self._state, particles, pairs, length, stiffness, damping)

    def add_rope(
        self,
        points: ArrayLike,
        *,
        segments: int | None = None,
        length: float | None = None,
        radius: float = 0.04,
        start: Body | str = "pinned",
        end: Body | str = "pinned",
        stiffness: float | None = None,
        bend: float | None = None,
        break_force: float | None = None,
        **options: Unpack[BodyOptions],
    ) -> Rope:
        """Lay a rope along some points. Each end is tied to a body, `"pinned"` in place, or `"free"`.

        Spare `length` starts as sag. `mass` is that of the whole rope, by default 0.1 kg a metre.
        It stretches only with a `stiffness` in N/m, and is limp without a `bend` in N·m².
        """
        make = {"radius": radius, "stiffness": stiffness, "bend": bend, "break_force": break_force}
        return add_rope(self._state, points, segments, length, make, {"start": start, "end": end}, options)

    def add_cloth(
        self,
        top_left: Point,
        size: Point,
        grid: tuple[int, int],
        *,
        pins: ArrayLike | None = None,
        radius: float | None = None,
        folds: bool = False,
        stretch: float | None = None,
        shear: float | None = None,
        bend: float | None = None,
        break_force: float | None = None,
        **options: Unpack[BodyOptions],
    ) -> Cloth:
        """Hang a cloth of `size` (width, height) metres, with a `grid` of (columns, rows) particles.

        `pins` are indices, row by row from the top left; by default the two top corners. With `folds` it
        may bunch up, as real cloth does by folding out of the plane. `mass` is that of the whole cloth,
        by default 0.2 kg a square metre. `Cloth` describes the stiffnesses.
        """
        weave = {"radius": radius, "folds": folds, "stretch": stretch, "shear": shear, "bend": bend}
        return add_cloth(self._state, top_left, size, grid, pins, weave | {"break_force": break_force}, options)

    def add_soft_body(
        self,
        shape: Shape,
        *,
        position: Point = (0, 0),
        angle: float = 0.0,
        velocity: Point = (0, 0),
        hertz: float = 6.0,
        damping_ratio: float = 0.15,
        particles: int = 32,
        **options: Unpack[BodyOptions],
    ) -> SoftBody:
        """A jelly of any shape that has an area. It keeps that area, and wobbles back to its shape at about `hertz`."""
        pose = {"position": position, "angle": angle, "velocity": velocity}
        feel = {"hertz": hertz, "damping_ratio": damping_ratio, "particles": particles}
        return add_soft_body(self._state, shape, pose, feel, options)

    def cut(self, a: Point, b: Point) -> int:
        """Cut every link, rod and spring that the line from a to b crosses, and return how many that was.

        Each is a `broken` event of the next step.
        """
        return cut(self._state, a, b)

    # Forces and swarms

    def add_field(self, field: fields.Force | fields.Function, *, region: Box | Circle | None = None) -> fields.Field:
        """Add a `Wind`, `Drag`, `Attractor`, `Vortex` or `Water`, everywhere or for centres within a region.

        Or add a function from positions and velocities, each of shape (n, 2), to forces in newtons.
        """
        return fields.add_field(self._state, field, region)

    def explode(self, point: Point, radius: float, impulse: float | None = None, *, speed: float | None = None) -> None:
        """Throw things outwards, fading to nothing at `radius`: with `impulse` N·s each, or all alike at `speed`."""
        fields.explode(self._state, point, radius, impulse, speed)
        for swarm in self.swarms:
            strength = impulse / swarm.mass[:, None] if speed is None and impulse else speed or 0.0
            change = fields.blast(swarm.positions, Vec2(*point), radius) * strength
            swarm.velocities = (swarm.velocities + change).clip(*checks.COORDINATE[:2])

    def add_swarm(
        self,
        positions: ArrayLike = (),
        *,
        velocities: ArrayLike = (0, 0),
        mass: ArrayLike = 1.0,
        **options: Unpack[SwarmOptions],
    ) -> Swarm:
        """Add points by the million, which are moved by forces alone. `Swarm` describes the options."""
        return add_swarm(self._state, positions, velocities, mass, options)

    @property
    def swarms(self) -> tuple[Swarm, ...]:
        """Every swarm, oldest first."""
        return tuple(Swarm(self._state, row) for row in self._state.swarms.living().tolist())

    # Queries. Each takes `layers` to look at, bodies to `ignore`, and whether to see `sensors`.

    def raycast(self, start: Point, end: Point, **options: Unpack[QueryOptions]) -> RayHit | None:
        """The first shape between two points. It passes sensors, and any shape that it starts inside."""
        return queries.raycast(self._state, start, end, options)

    def raycasts(self, starts: ArrayLike, ends: ArrayLike, **options: Unpack[QueryOptions]) -> RayHits:
        """Many rays at once, as arrays. Either the starts or the ends may be one point for all."""
        return queries.raycasts(self._state, starts, ends, options)

    def shapecast(
        self, shape: Shape, start: Point, end: Point, *, angle: float = 0.0, **options: Unpack[QueryOptions]
    ) -> RayHit | None:
        """The first thing that a shape runs into, as its origin moves from one point to another. It passes sensors."""
        return queries.shapecast(self._state, shape, start, end, angle, options)

    def at(self, point: Point, *, reach: float = 0.0, **options: Unpack[QueryOptions]) -> Bodies:
        """The bodies that hold a point, or come within `reach` metres of it, oldest first."""
        return queries.at(self._state, point, reach, options)

    def overlapping(
        self, shape: Shape, position: Point = (0, 0), *, angle: float = 0.0, **options: Unpack[QueryOptions]
    ) -> Bodies:
        """The bodies that a shape would overlap if it were put there, oldest first."""
        return queries.overlapping(self._state, shape, position, angle, options)

    # Hands and eyes

    def grab(self, point: Point, body: Body | None = None, *, reach: float = 0.0) -> Grab | None:
        """Take hold of `body` at a world point, or else of the dynamic body within `reach` metres of it, if any."""
        return add_grab(self._state, point, body, reach)

    @property
    def contacts(self) -> readouts.Contacts:
        """Where bodies pushed on each other during the last step, as arrays."""
        return readouts.contacts(self._state)

    def energy(self) -> float:
        """Kinetic, gravitational (zero at the origin) and spring energy of the bodies, in joules."""
        return readouts.energy(self._state)

    # State

    def snapshot(self) -> Snapshot:
        """Copy everything that decides what happens next."""
        return Snapshot(self._state, tuple((table, table.save()) for table in self._tables()))

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot. Handles that were alive then work again, and newer ones count as removed."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"snapshot must come from World.snapshot(), got {checks.shown(snapshot)}")
        if snapshot._state is not self._state:
            raise ValueError("snapshot was taken of another world")
        for table, saved in snapshot._tables:
            table.restore(saved)
        self._state.planned = self._state.grouped = self._state.sorted = False

    def state_hash(self) -> str:
        """A fingerprint of the state. Worlds with equal hashes have the same future."""
        return hashlib.sha256(b"".join(table.digest() for table in self._tables())).hexdigest()[:32]

    def _tables(self) -> list[Table[Any]]:
        swarms = [table for swarm in swarms_of(self._state) for table in swarm.tables.values()]
        return [*self._state.tables.values(), *swarms]
