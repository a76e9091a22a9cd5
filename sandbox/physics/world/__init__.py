"""`World`: a thin face on the modules of `physics`. Its settings, time, bodies and state are here."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self, Unpack

from numpy.typing import ArrayLike

from sandbox.core.base.table import SavedTable, Table
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.state import State, bodies_changed, joints_changed, shapes_changed
from sandbox.jit import load_kernels
from sandbox.physics.accumulator import Accumulator
from sandbox.physics.base import checks
from sandbox.physics.base.edits import wake_all
from sandbox.physics.base.event_buffer import Page, current_pages, replace_pages
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.bodies import Bodies
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.creation import create_bodies
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.events import Events
from sandbox.physics.forks import Handles, fork_state, twin_of
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.kit.grab import Grab, add_grab
from sandbox.physics.queries import readouts
from sandbox.physics.stepping import step_world
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.world.asking import Asking
from sandbox.physics.world.forcing import Forcing
from sandbox.physics.world.gaming import Gaming
from sandbox.physics.world.joining import Joining
from sandbox.physics.world.weaving import Weaving

DT = checks.Range(1e-5, 1.0, positive=True)
MAX_SUBSTEPS = 256
KERNEL_GROUPS = {2: ("2d",), 3: ("3d",)}
"""The kernels that every world of so many dimensions needs."""


def warm_up(progress: Callable[[float], object] | None = None, *, dimensions: int = 2) -> None:
    """Compile or load the engine now, as the first `World` and swarm would, or with 3 `dimensions` a `World3D`.

    `progress` is called now and then with the share that is done, from 0 to 1.
    """
    load_kernels(progress, (*KERNEL_GROUPS[checks.integer("dimensions", dimensions, 2, 3)], "swarm"))


@dataclass(frozen=True, repr=False, eq=False)
class Snapshot:
    """A whole world at one moment, for `World.restore`."""

    _state: State
    _tables: tuple[tuple[Table[Any], SavedTable], ...]


class World(Joining, Weaving, Forcing, Asking, Gaming):
    """A 2D world in SI units, with y up and angles in radians, counter-clockwise."""

    __slots__ = ("__weakref__", "_accumulator", "_events")
    _state_type: ClassVar[type[State]] = State2D

    def __init__(
        self,
        *,
        gravity: Point = (0, -9.81),
        dt: float = 1 / 60,
        substeps: int = 8,
        sleep: bool = True,
        bounce_threshold: float | None = None,
    ) -> None:
        self._state = self._state_type()
        self._accumulator = Accumulator()
        self._events = Events(self._state, ())
        self.gravity, self.dt, self.substeps, self.sleep, self.threads = gravity, dt, substeps, sleep, None
        self.bounce_threshold = bounce_threshold
        load_kernels(groups=KERNEL_GROUPS[self._state.dimensions])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._state.bodies.living_count()} bodies at {self.time:.2f} s>"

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
        self._set("substeps", checks.integer("substeps", substeps, 1, MAX_SUBSTEPS))

    @property
    def sleep(self) -> bool:
        """Whether islands of bodies that have come to rest are skipped until something could move them."""
        return bool(self._state.settings.column("sleep")[0])

    @sleep.setter
    def sleep(self, sleep: bool) -> None:
        self._set("sleep", checks.flag("sleep", sleep))

    @property
    def bounce_threshold(self) -> float | None:
        """The speed below which a hit does not bounce and is not reported, in m/s.

        None follows what presses each pair together: about 0.5 m/s on a floor on Earth, and next to nothing on
        a table that is seen from above.
        """
        speed = float(self._state.settings.column("bounce_threshold")[0])
        return None if speed < 0 else speed

    @bounce_threshold.setter
    def bounce_threshold(self, speed: float | None) -> None:
        stored = -1.0 if speed is None else checks.number("bounce_threshold", speed, checks.NOT_NEGATIVE)
        self._set("bounce_threshold", stored)

    @property
    def threads(self) -> int | None:
        """The most threads that a step may use, or None for up to four. The result is the same with any number."""
        return self._state.threads.limit or None

    @threads.setter
    def threads(self, threads: int | None) -> None:
        self._state.threads.limit = 0 if threads is None else checks.integer("threads", threads, 1, 1024)

    def _set(self, name: str, value: object) -> None:
        column = self._state.settings.column(name)
        if (column[0] != value).any():
            column[0] = value
            wake_all(self._state)
            if name in ("dt", "substeps"):
                joints_changed(self._state)

    # Time

    @property
    def time(self) -> float:
        """Simulated seconds so far."""
        return float(self._state.settings.column("time")[0])

    def step(self) -> None:
        """Advance by `dt` seconds. If that cannot be done, raise `SimulationError` and change nothing."""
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
        """Add one body made of any number of shapes, with its origin at `position`.

        That is in metres, `angle` in radians, `velocity` in m/s and `spin` in rad/s. `Body` describes the options.
        """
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
        """Add a body of one shape at each position. Every keyword takes one value, or one for each body.

        The units are those of `add_body`. `scale` multiplies the size of the shape.
        """
        positions = checks.points("positions", positions)
        motion = {"positions": positions, "angles": angles, "velocities": velocities, "spins": spins}
        return Bodies(self._state, create_bodies(self._state, [shape], len(positions), motion, options, scale))

    @property
    def bodies(self) -> Bodies:
        """Every body and particle, oldest first."""
        return Bodies(self._state, self._state.bodies.living())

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
        joints_changed(self._state)
        shapes_changed(self._state)
        bodies_changed(self._state)

    def state_hash(self) -> str:
        """A fingerprint of the state. Worlds with equal hashes have the same future."""
        return hashlib.sha256(b"".join(table.digest() for table in self._tables())).hexdigest()[:32]

    def fork(self) -> Self:
        """A separate world in the same state, which has the same future if it is treated the same."""
        fork = type(self)()
        fork.threads, fork._accumulator.backlog = self.threads, self._accumulator.backlog
        fork_state(self._state, fork._state)
        return fork

    def __getitem__(self, handle: Handles) -> Handles:
        """The same body, joint, rope or whatever in this world, given its handle in one that is related by forks."""
        return twin_of(self._state, handle)

    def __deepcopy__(self, memo: dict[int, Any]) -> "World":
        """A fork; unless the copy is a keyframe's, which collects worlds in order to rewind them in place."""
        if id(World) not in memo:
            return self.fork()
        memo[id(World)][id(self)] = self
        return self

    def _tables(self) -> list[Table[Any]]:
        swarms = [table for swarm in swarms_of(self._state) for table in swarm.tables.values()]
        return [*self._state.tables.values(), *swarms]
