"""`WorldBase`, which holds what `World` and `World3D` have in common. Its methods leave the work to other modules."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, Unpack

from numpy.typing import ArrayLike

from sandbox.core.base.table import SavedTable, Table
from sandbox.core.state.state import State, joints_changed, shapes_changed
from sandbox.jit import load_kernels
from sandbox.physics import fields
from sandbox.physics.accumulator import Accumulator
from sandbox.physics.base import checks
from sandbox.physics.base.edits import wake_all
from sandbox.physics.base.event_buffer import EventBatch, current_batches, replace_batches
from sandbox.physics.base.handles import StrictAttributes, read_cell, write_cell
from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.bodies.removed_tags import forget_handles, release_lost_holders
from sandbox.physics.bodies.user_data import SavedData
from sandbox.physics.events import Events
from sandbox.physics.explosions import explode_bodies
from sandbox.physics.fabrics.particles import Particles, add_links, add_particles
from sandbox.physics.fabrics.rope import Rope, add_rope
from sandbox.physics.forks import Handles, fork_state, matching_handle
from sandbox.physics.joints import distance_joints
from sandbox.physics.joints.ignored_pairs import IgnoredPair, ignore
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.lookup import all_joints
from sandbox.physics.joints.options import RodOptions, SpringOptions
from sandbox.physics.kit.art import clear_art
from sandbox.physics.liquids.stepping import explode_liquids
from sandbox.physics.queries import readouts
from sandbox.physics.stepping import step_world
from sandbox.physics.swarm.stepping import swarms_of
from sandbox.physics.swarm.swarm import Swarm, SwarmOptions, add_swarm, explode_swarm

DT = checks.Range(1e-5, 1.0, positive=True)
"""The accepted range of the length of a step, in seconds."""
MAX_SUBSTEPS = 256
KERNEL_GROUPS = {2: ("2d",), 3: ("3d",)}
"""The groups of kernels that every world needs, by its number of dimensions."""


def warm_up(progress: Callable[[float], object] | None = None, *, dimensions: int = 2) -> None:
    """Compile the engine now, or load it from the cache, so that no world, swarm, liquid or character has to.

    `dimensions` is 2 for `World`, or 3 for `World3D`. `progress` is called from time to time with the fraction that is
    done, from 0 to 1.
    """
    groups = KERNEL_GROUPS[checks.integer("dimensions", dimensions, 2, 3)]
    load_kernels(progress, (*groups, "swarm", "character", "liquid"))


@dataclass(frozen=True, repr=False, eq=False)
class Snapshot:
    """A copy of a world's whole state at one moment, to pass to `World.restore`."""

    _state: State
    _tables: tuple[tuple[Table[Any], SavedTable], ...]
    _data: SavedData


class WorldBase(StrictAttributes):
    """The part of a world that is the same in 2D and 3D."""

    __slots__ = ("__weakref__", "_accumulator", "_events", "_state")

    def __init__(self, state: State, dt: float, substeps: int, sleep: bool, bounce_threshold: float | None) -> None:
        self._state = state
        self._accumulator = Accumulator()
        self._events = Events(state, ())
        self.dt, self.substeps, self.sleep, self.bounce_threshold = dt, substeps, sleep, bounce_threshold
        load_kernels(groups=KERNEL_GROUPS[state.dimensions])

    def __del__(self) -> None:
        if hasattr(self, "_state"):
            forget_handles(self._state)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self._state.bodies.living_count()} bodies at {self.time:.2f} s>"

    # Settings

    @property
    def dt(self) -> float:
        """The length of one step, in seconds."""
        return float(self._state.settings.cells.dt[0])

    @dt.setter
    def dt(self, dt: float) -> None:
        self._set("dt", checks.number("dt", dt, DT))

    @property
    def substeps(self) -> int:
        """The number of substeps in a step. More make contacts stiffer and ropes livelier, and cost more time."""
        return int(self._state.settings.cells.substeps[0])

    @substeps.setter
    def substeps(self, substeps: int) -> None:
        self._set("substeps", checks.integer("substeps", substeps, 1, MAX_SUBSTEPS))

    @property
    def sleep(self) -> bool:
        """Whether islands of bodies at rest may sleep. The step skips such an island until something could move it."""
        return bool(self._state.settings.cells.sleep[0])

    @sleep.setter
    def sleep(self, sleep: bool) -> None:
        self._set("sleep", checks.flag("sleep", sleep))

    @property
    def bounce_threshold(self) -> float | None:
        """The restitution threshold: the speed below which a collision neither bounces nor is a hit event, in m/s.

        With None, the threshold depends on how hard the two bodies are pressed together. It is then about 0.5 m/s on a
        floor under Earth's gravity, and 5 mm/s on a table that is seen from above.
        """
        speed = float(self._state.settings.cells.bounce_threshold[0])
        return None if speed < 0 else speed

    @bounce_threshold.setter
    def bounce_threshold(self, speed: float | None) -> None:
        stored = -1.0 if speed is None else checks.number("bounce_threshold", speed, checks.NOT_NEGATIVE)
        self._set("bounce_threshold", stored)

    @property
    def threads(self) -> int | None:
        """The maximum number of threads for a step, or None for up to four. The number never changes the result."""
        return self._state.threads.limit or None

    @threads.setter
    def threads(self, threads: int | None) -> None:
        self._state.threads.limit = 0 if threads is None else checks.integer("threads", threads, 1, 1024)

    def _set(self, name: str, value: object) -> None:
        """Write a setting. If that changes its value, wake every body."""
        field = getattr(self._state.settings.cells, name)
        if read_cell(field, 0) != value:
            write_cell(field, 0, value)
            wake_all(self._state)
            if name in ("dt", "substeps"):
                joints_changed(self._state)

    # Time

    @property
    def time(self) -> float:
        """The simulated time so far, in seconds."""
        return float(self._state.settings.cells.time[0])

    def step(self) -> None:
        """Advance the world by `dt` seconds. If the step fails, raise `SimulationError` and change nothing."""
        step_world(self._state)

    def advance(self, seconds: float) -> int:
        """Take the steps that are due after `seconds` of real time, and return their number.

        Time that is left over is kept for the next call. After a long pause, the call takes at most five steps, or
        enough steps for a twelfth of a second if that is more. The rest of the pause is dropped.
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
        """The `began`, `ended`, `hits` and `broken` events of the last `step`, or of the whole last `advance`."""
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
        """Add a distance joint, which keeps two anchors `length` metres apart, or within a range of `limits`.

        The anchors are world points, which default to the bodies' positions. `length` defaults to their present
        distance. `limits=(0, L)` makes a string that can go slack. `a=None` attaches `b` to the world.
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
        """Add a spring, which pushes and pulls two anchors towards the rest `length`, in metres.

        The anchors are world points, which default to the bodies' positions. `length` defaults to their present
        distance. `a=None` attaches `b` to the world.

        Give `stiffness` in N/m and `damping` in N·s/m (default 0). Or give `hertz` (default 2) and `damping_ratio`
        (default 0.5), which behave the same whatever the masses are.
        """
        return distance_joints.add_spring(self._state, (a, b, anchor_a, anchor_b), length, options)

    @property
    def joints(self) -> tuple[Joint, ...]:
        """All the joints and links, oldest first."""
        return all_joints(self._state)

    def ignore(self, a: Body, b: Body) -> IgnoredPair:
        """Let two bodies pass through each other, until you `remove` the pair that is returned, or either body.

        Neither body's sensors report the other. Queries still find both.
        """
        return ignore(self._state, a, b)

    # Particles and ropes

    def add_particles(
        self,
        positions: ArrayLike,
        *,
        radius: ArrayLike = 0.05,
        velocities: ArrayLike | None = None,
        **options: Unpack[BodyOptions],
    ) -> Particles:
        """Add a particle at each position. A particle is a disc, or in 3D a sphere, that cannot rotate.

        `positions` and `radius` are in metres, and `velocities` are in m/s. The default `mass` is 1 kg each.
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
        """Join pairs of particles with links, and return the particles. `pairs` holds indices into `particles`.

        The links are rigid, unless you make them springs by passing `stiffness` in N/m or `damping` in N·s/m. `length`
        is in metres, and defaults to the present distance between each pair.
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
        """Add a rope along a list of world points, in metres.

        `start` and `end` say how each end is held: "pinned" in place, "free", or tied to the `Body` that you pass. If
        `length` is more than the distance along the points, the rope starts with a sag.

        `mass` is the mass of the whole rope, by default 0.1 kg for each metre. The rope stretches only if it has a
        `stiffness`, in N/m. It is limp unless it has a bending stiffness `bend`, in N·m².
        """
        material = {"radius": radius, "stiffness": stiffness, "bend": bend, "break_force": break_force}
        return add_rope(self._state, points, segments, length, material, {"start": start, "end": end}, options)

    # Fields and swarms

    def add_field(self, field: fields.Force | fields.Function, *, region: fields.Region = None) -> fields.Field:
        """Add a force field: a `Wind`, `Drag`, `Attractor`, `Vortex` or `Water`, or a function of your own.

        A function takes positions and velocities, and returns forces in newtons. All three are arrays of shape (n, 2),
        or in 3D (n, 3). With a `region`, the field acts only on the bodies whose centres are inside that shape.
        """
        return fields.add_field(self._state, field, region)

    def explode(self, point: Point, radius: float, impulse: float | None = None, *, speed: float | None = None) -> None:
        """Throw bodies, liquids and swarm points away from a world point, once.

        Give either the `impulse` on each body, in N·s, or the `speed` that each gains, in m/s. That value applies at
        the point, and fades to zero at `radius` metres.
        """
        explode_bodies(self._state, point, radius, impulse, speed)
        if len(self._state.liquid_particles) > 1:
            explode_liquids(self._state, point, radius, impulse, speed)
        for swarm in self.swarms:
            explode_swarm(swarm, point, radius, impulse, speed)

    def add_swarm(
        self,
        positions: ArrayLike = (),
        *,
        velocities: ArrayLike | None = None,
        mass: ArrayLike = 1.0,
        **options: Unpack[SwarmOptions],
    ) -> Swarm:
        """Add a swarm: a particle system of up to millions of points, which forces move but which push no body.

        `positions` are in metres, and `velocities` are in m/s. `mass` is the mass of each point, in kg. `Swarm`
        describes the options.
        """
        load_kernels(groups=[f"{self._state.dimensions}d", "swarm"])
        return add_swarm(self._state, positions, velocities, mass, options)

    @property
    def swarms(self) -> tuple[Swarm, ...]:
        """All the swarms, oldest first."""
        return tuple(Swarm(self._state, row) for row in self._state.swarms.living().tolist())

    # Readouts

    @property
    def bodies(self) -> Bodies:
        """All the bodies and particles, oldest first. Those that are not `enabled` are among them."""
        return Bodies(self._state, self._state.bodies.living())

    @property
    def contacts(self) -> readouts.Contacts:
        """The contact points at which bodies pushed on each other during the last step, as arrays."""
        return readouts.contacts(self._state)

    def energy(self) -> float:
        """Return the kinetic, gravitational and spring energy of the bodies, in joules.

        The gravitational energy is zero at the origin.
        """
        return readouts.energy(self._state)

    # The whole state

    def clear(self) -> None:
        """Remove every body, joint, field, liquid and swarm, and all art. The settings and the `time` stay.

        As after any removal, the next step reports the touches that have ended.
        """
        self.bodies.remove()
        state = self._state
        state.liquid_particles.resize(1)
        for table in (state.fabrics, state.force_fields, state.swarms, state.liquids, state.liquid_emitters):
            table.remove(table.living())
        clear_art(self._state)

    def snapshot(self) -> Snapshot:
        """Return a copy of the world's whole state, to pass to `restore` later."""
        return Snapshot(self._state, tuple((table, table.save()) for table in self._tables()), SavedData(self._state))

    def restore(self, snapshot: Snapshot) -> None:
        """Return the world to a snapshot. Handles that were alive then work again, and newer ones count as removed."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"snapshot must come from World.snapshot(), got {checks.shown(snapshot)}")
        if snapshot._state is not self._state:
            raise ValueError("snapshot was taken of another world")
        for table, saved in snapshot._tables:
            table.restore(saved)
        release_lost_holders(self._state)
        snapshot._data.restore(self._state)
        joints_changed(self._state)
        shapes_changed(self._state)

    def state_hash(self) -> str:
        """Return a hash of the world's state. Worlds that have equal hashes behave the same from then on."""
        return hashlib.sha256(b"".join(table.digest() for table in self._tables())).hexdigest()[:32]

    def fork(self) -> Self:
        """Return an independent copy of the world. Given the same calls, the copy behaves exactly as the original."""
        fork = type(self)()  # type: ignore[call-arg]
        fork.threads, fork._accumulator.backlog = self.threads, self._accumulator.backlog
        fork_state(self._state, fork._state)
        return fork

    def __getitem__(self, handle: Handles) -> Handles:
        """Return this world's handle of a body, a joint or another item, given its handle in a fork or the original."""
        return matching_handle(self._state, handle)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.fork()

    def _tables(self) -> list[Table[Any]]:
        swarms = [table for swarm in swarms_of(self._state) for table in swarm.tables.values()]
        return [*self._state.tables.values(), *swarms]
