"""`State`, which holds all the memory of one world behind one pointer."""

from typing import ClassVar, NoReturn

from sandbox.core.base.stopwatch import Stopwatch
from sandbox.core.base.table import Table
from sandbox.core.state.collision import (
    MAX_EDITS,
    MAX_PAIRS,
    BroadPhase,
    ContactCache,
    ContactLists,
    ContinuousState,
    Edits,
    EventState,
    NarrowPhase,
    QueryState,
)
from sandbox.core.state.fabric import FabricSolver
from sandbox.core.state.joints import MAX_LINK_CONTACTS, DirectContacts, JointGraph, JointSolver, Ordering
from sandbox.core.state.liquid import LiquidEmitterRecord, LiquidParticle, LiquidRecord
from sandbox.core.state.motion import MotionState, SleepState
from sandbox.core.state.solver import Coloring, DeepOverlap, JointedRestitution
from sandbox.core.state.tables import (
    STATIC,
    Body,
    Character,
    Contact,
    Event,
    Face,
    Field,
    Grab,
    Joint,
    Settings,
    Shape,
    SoftBodyRecord,
    Sprite,
    Vertex,
)
from sandbox.jit import LANES, Int32, Rows, Struct, inline

SPARE_CONTACT_BLOCKS = 150_000
"""The maximum number of contact blocks of one kind, beyond two for each shape. A step that needs more fails.

When many bodies overlap on one spot, few of their contacts can share a block, so the blocks are mostly empty.
"""


class ThreadPool(Struct):
    """The shared memory through which the threads of a step coordinate. See `core.thread_pool`."""

    limit: int  # The number of threads that the user allows, or 0 for the default.
    count: int  # The number of threads that are working on the step in progress.
    atomics: Rows[int]  # The words that the threads read and write atomically.


class State(Struct):
    """The memory that every world has. A kernel that takes a `State` is compiled for `State2D` and for `State3D`.

    The tables are the world: they last from step to step, and a snapshot copies them. Everything else is working space,
    which is derived from the tables. It is grouped by the stage of the step that fills it.
    """

    dimensions: ClassVar[int]  # 2 or 3.

    settings: Table[Settings]  # Only row 0 is used.
    bodies: Table[Body]
    shapes: Table[Shape]
    vertices: Table[Vertex]  # The corners of all 2D shapes. Those of one shape are consecutive.
    joints: Table[Joint]
    faces: Table[Face]  # The triangles of cloths and soft bodies.
    soft_bodies: Table[SoftBodyRecord]
    fabrics: Table[Int32]  # The object of each row records how a rope, a cloth or a soft body was made.
    force_fields: Table[Field]
    swarms: Table[Int32]  # The object of each row is a `SwarmState`.
    liquids: Table[LiquidRecord]  # Only a 2D world has any.
    liquid_particles: Table[LiquidParticle]  # The particles of all the liquids. They have no generations.
    liquid_emitters: Table[LiquidEmitterRecord]
    grabs: Table[Grab]
    characters: Table[Character]
    sprites: Table[Sprite]
    images: Table[Int32]  # The object of each row is a picture.
    layers: Table[Int32]  # The object of each row is a layer's name. The row's index is the layer's bit.
    last_contacts: Table[Contact]  # The contacts of the last step, whose forces warm start the next.
    last_events: Table[Event]  # The events of the last step.
    event_buffer: Table[Int32]  # The object of row 0 holds events whose bodies may since have been removed.
    warned_of_units: bool  # The user has been warned that a size looks like pixels rather than metres.

    dt: float  # The length of the step, in seconds.
    h: float  # The length of a substep, in seconds.
    substeps: int  # The number of substeps in this step.
    substep_doublings: int  # How many times `substeps` is doubled beyond the setting. Only 3D raises this above 0.
    time_left: float  # The part of the step that the substeps have not yet covered, in seconds.

    stopwatch: Stopwatch
    edits: Edits
    threads: ThreadPool
    sleep: SleepState
    motion: MotionState
    joint_graph: JointGraph
    broad_phase: BroadPhase
    contact_cache: ContactCache
    contact_lists: ContactLists
    narrow_phase: NarrowPhase
    continuous: ContinuousState
    deep_overlap: DeepOverlap
    direct_contacts: DirectContacts
    ordering: Ordering
    joint_solver: JointSolver
    restitution: JointedRestitution
    coloring: Coloring
    fabric: FabricSolver
    events: EventState
    queries: QueryState

    def __init__(self) -> None:
        super().__init__()
        self.tables = {name: rows for name, rows in self.all_rows.items() if isinstance(rows, Table)}
        self.edits.bodies.reserve(MAX_EDITS)
        self.bodies.column("kind")[0] = STATIC
        self.broad_phase.pairs.max_count = MAX_PAIRS
        self.direct_contacts.on_links.max_count = MAX_LINK_CONTACTS

    def __reduce__(self) -> NoReturn:
        raise TypeError("a world and its snapshots live only in memory; to keep one, save a recording or an export")

    def set_limits(self) -> None:
        """Limit the number of contact blocks, which could otherwise grow with the square of the number of shapes."""
        for name in ("point_blocks", "face_blocks", "sphere_blocks"):
            if (blocks := self.all_rows.get(f"contact_solver.{name}")) is not None:
                blocks.max_count = SPARE_CONTACT_BLOCKS + LANES * (len(self.shapes) // 4)


# Some working space is reused from step to step. Code that makes it out of date must call one of these functions.


@inline
def bodies_changed(state: State) -> None:
    """Note that a moving body may have changed its motion, so that the next step checks which of them have stopped."""
    state.motion.moving_is_current = False


@inline
def all_bodies_changed(state: State) -> None:
    """Note that any body may have been added or edited, so that the next step or query looks at them all."""
    state.motion.moving_is_current = state.broad_phase.is_current = False
    state.motion.any_unlisted_edit = True


@inline
def shapes_changed(state: State) -> None:
    """Note that the still shapes may have changed, so that the next step rebuilds their rows and their grid levels."""
    state.broad_phase.is_current = state.broad_phase.still_is_current = state.contact_lists.still_are_current = False
    state.narrow_phase.steps_since_partition = 0


@inline
def joints_changed(state: State) -> None:
    """Note that a joint or a jointed body has changed, so that the next step chooses again how each joint is solved."""
    state.joint_graph.is_current = False
