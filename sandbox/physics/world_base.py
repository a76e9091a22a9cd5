"""`WorldBase`, which holds what `World` and `World3D` have in common. Its methods only call the modules below it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from sandbox.core.base.table import SavedTable, Table
from sandbox.core.state.state import State, bodies_changed, joints_changed, shapes_changed
from sandbox.jit import load_kernels
from sandbox.physics import fields
from sandbox.physics.accumulator import Accumulator
from sandbox.physics.base import checks
from sandbox.physics.base.edits import wake_all
from sandbox.physics.base.event_buffer import EventBatch, current_batches, replace_batches
from sandbox.physics.base.handles import StrictAttributes
from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.events import Events
from sandbox.physics.fabrics.particles import Particles, add_links, add_particles
from sandbox.physics.fabrics.rope import Rope, add_rope
from sandbox.physics.forks import Handles, fork_state, matching_handle
from sandbox.physics.joints import distance_joints
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.lookup import all_joints
from sandbox.physics.joints.options import RodOptions, SpringOptions
from sandbox.physics.queries import readouts
from sandbox.physics.stepping import step_world
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.swarm.swarm import Swarm, SwarmOptions, add_swarm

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


class WorldBase(StrictAttributes):
    """The part of a world that is the same in 2D and 3D."""

    __slots__ = ("__weakref__", "_accumulator", "_events", "_state")

    def __init__(self, state: State, dt: float, substeps: int, sleep: bool, bounce_threshold: float | None) -> None:
        self._state = state
        self._accumulator = Accumulator()
        self._events = Events(state, ())
        self.dt, self.substeps, self.sleep, self.bounce_threshold = dt, substeps, sleep, bounce_threshold
        load_kernels(groups=KERNEL_GROUPS[state.dimensions])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._state.bodies.living_count()} bodies at {self.time:.2f} s>"

    # Settings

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
        batches: tuple[EventBatch, ...] = ()
        try:
            for _ in range(steps):
                self.step()
                batches += current_batches(self._state)
        finally:
            replace_batches(self._state, batches)
        return steps

    @property
    def events(self) -> Events:
        """`began`, `ended`, `hits` and `broken`, of the last `step` or of all those of the last `advance`."""
        batches = current_batches(self._state)
        if batches is not self._events._batches:
            self._events = Events(self._state, batches)
        return self._events

    # Joints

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

    @property
    def joints(self) -> tuple[Joint, ...]:
        """Every joint and link, oldest first."""
        return all_joints(self._state)

    # Particles and ropes

    def add_particles(
        self,
        positions: ArrayLike,
        *,
        radius: ArrayLike = 0.05,
        velocities: ArrayLike | None = None,
        **options: Unpack[BodyOptions],
    ) -> Particles:
        """Add discs that do not turn, of 1 kg each unless `mass` says otherwise. In 3D they are spheres.

        `positions` and `radius` are in metres, and `velocities` in m/s.
        """
        return Particles(self._state, add_particles(self._state, positions, velocities, radius, options))

    def add_links(
        self,
        particles: Bodies,
        pairs: ArrayLike,
        *,
        length: ArrayLike | None = None,
        stiffness: ArrayLike | None = None,
        damping: ArrayLike | None = None,
    ) -> Particles:
        """Link pairs of indices into `particles`: rigidly, or with springs of `stiffness` N/m and `damping` N·s/m.

        `length` is in metres; by default each link is as long as it lies.
        """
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
        """Lay a rope along some points, in metres. Each end is tied to a body, `"pinned"` in place, or `"free"`.

        Spare `length` starts as sag. `mass` is that of the whole rope, by default 0.1 kg a metre.
        It stretches only with a `stiffness` in N/m, and is limp without a `bend` in N·m².
        """
        material = {"radius": radius, "stiffness": stiffness, "bend": bend, "break_force": break_force}
        return add_rope(self._state, points, segments, length, material, {"start": start, "end": end}, options)

    # Fields and swarms

    def add_field(self, field: fields.Force | fields.Function, *, region: fields.Region = None) -> fields.Field:
        """Add a `Wind`, `Drag`, `Attractor`, `Vortex` or `Water`, everywhere or for centres within a region.

        Or add a function from positions and velocities, each of shape (n, 2), to forces in newtons.
        """
        return fields.add_field(self._state, field, region)

    def explode(self, point: Point, radius: float, impulse: float | None = None, *, speed: float | None = None) -> None:
        """Throw things outwards, fading to nothing at `radius` metres: with `impulse` N·s each, or at `speed` m/s."""
        fields.explode(self._state, point, radius, impulse, speed)
        for swarm in self.swarms:
            strength = impulse / swarm.mass[:, None] if speed is None and impulse else speed or 0.0
            change = fields.explosion_falloff(swarm.positions, point, radius) * strength
            swarm.velocities = (swarm.velocities + change).clip(*checks.COORDINATE[:2])

    def add_swarm(
        self,
        positions: ArrayLike = (),
        *,
        velocities: ArrayLike | None = None,
        mass: ArrayLike = 1.0,
        **options: Unpack[SwarmOptions],
    ) -> Swarm:
        """Add points by the million, which are moved by forces alone. `Swarm` describes the options.

        `positions` are in metres, `velocities` in m/s, and the `mass` of each in kg.
        """
        load_kernels(groups=[f"{self._state.dimensions}d", "swarm"])
        return add_swarm(self._state, positions, velocities, mass, options)

    @property
    def swarms(self) -> tuple[Swarm, ...]:
        """Every swarm, oldest first."""
        return tuple(Swarm(self._state, row) for row in self._state.swarms.living().tolist())

    # Readouts

    @property
    def bodies(self) -> Bodies:
        """Every body and particle, oldest first."""
        return Bodies(self._state, self._state.bodies.living())

    @property
    def contacts(self) -> readouts.Contacts:
        """Where bodies pushed on each other during the last step, as arrays."""
        return readouts.contacts(self._state)

    def energy(self) -> float:
        """Kinetic, gravitational (zero at the origin) and spring energy of the bodies, in joules."""
        return readouts.energy(self._state)

    # Snapshots and forks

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
        fork = type(self)()  # type: ignore[call-arg]
        fork.threads, fork._accumulator.backlog = self.threads, self._accumulator.backlog
        fork_state(self._state, fork._state)
        return fork

    def __getitem__(self, handle: Handles) -> Handles:
        """The same body, joint, rope or whatever in this world, given its handle in one that is related by forks."""
        return matching_handle(self._state, handle)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A fork; unless the copy is a keyframe's, which collects worlds in order to rewind them in place."""
        if id(WorldBase) not in memo:
            return self.fork()
        memo[id(WorldBase)][id(self)] = self
        return self

    def _tables(self) -> list[Table[Any]]:
        swarms = [table for swarm in swarms_of(self._state) for table in swarm.tables.values()]
        return [*self._state.tables.values(), *swarms]
