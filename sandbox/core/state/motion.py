"""The working space for the motion of the bodies within a step, and for sleep.

The solver works on these small float32 rows, and not on `Body`, so that it can load eight bodies at once.
"""

from sandbox.jit import Float32, Int32, Record, Rows, Struct, Vec, Vec32, WideVec


class Motion(Record):
    """A velocity, a displacement or a damping factor of one body, padded to 16 bytes for one aligned load."""

    linear: Vec32
    angular: Float32
    padding: Float32


class InverseMass(Record):
    """The inverse mass and inverse inertia of one body, padded to 16 bytes for one aligned load."""

    linear: Float32  # The inverse mass, in 1/kg.
    angular: Float32  # The inverse moment of inertia, in 1/(kg·m²).
    padding: Vec32


class SplitPosition(Record):
    """A centre of mass at the start of the step, as the sum of two float32 vectors.

    Lanes hold only float32. Subtracting two positions part by part keeps their offset accurate far from the origin.
    """

    coarse: Vec32  # The position, rounded to float32.
    fine: Vec32  # The error of that rounding.


class Sweep(Record):
    """The pose in which a body starts the step, and the path that collision detection expects it to follow."""

    center: Vec  # The centre of mass at the start of the step.
    rotation: Vec  # The cosine and sine of the angle. It stays (1, 0) for a ball, whose angle does not matter.
    velocity: Vec32  # The expected mean velocity over the step.
    start_time: Float32  # The time of the body's last impact in this step, or 0. The path holds from then on.
    next_impact_time: Float32  # The time of the body's earliest pending impact, or -1 just after an impact.
    margin: Float32  # An extra speculative margin, for a body that is grabbed or is carried round by a wall.
    first_pair: Int32  # The head of the body's list of pairs, which the time-of-impact pass builds.
    modified: bool  # The body has been added or edited, so the proxies of its shapes must be filled again.
    check_tunneling: bool  # The body may have left its expected path, so the tunnelling check must test it.


class GroundContact(Record):
    """The friction between one body and the floor of a world that is seen from above. Only 2D has any."""

    body: int
    impulse: Vec  # The accumulated impulse of this substep.
    angular_impulse: float
    max_impulse: float  # The maximum length of `impulse`.
    max_angular_impulse: float


class PointBlock(Record):
    """Eight points: the particles of a swarm, or the places at which force fields are sampled."""

    position: WideVec
    velocity: WideVec


class MotionState(Struct):
    """The motion of the bodies within a step. Most of the rows have one row for each body.

    The rows of still bodies are kept from step to step.
    """

    moving: Rows[bool]  # False for a still body.
    moving_is_current: bool  # `moving` is up to date. `bodies_changed` clears this.
    any_unlisted_edit: bool  # A still body may have been edited without being listed in `state.edits`.
    toggled: Rows[Int32]  # The bodies that have started or stopped moving since the grid was built.
    moving_groups: Rows[Int32]  # The groups of consecutive bodies in which some body may move. See `bodies.motion`.
    integrated_groups: Rows[Int32]  # Those of `moving_groups` that the solver for cloth does not integrate itself.
    sweeps: Rows[Sweep]
    start_centers: Rows[SplitPosition]
    velocities: Rows[Motion]
    delta_positions: Rows[Motion]  # The displacement since the start of the step.
    free_velocities: Rows[Motion]  # The velocity in this substep before any constraint acted.
    velocity_increments: Rows[Motion]  # The velocity gained from gravity and forces in one substep.
    damping_factors: Rows[Motion]  # The fraction of the velocity that drag leaves after one substep.
    inverse_masses: Rows[InverseMass]  # Zero for a body that constraints cannot move.
    min_inverse_mass: float  # The inverse mass of the heaviest awake dynamic body.
    max_inverse_mass: float  # The inverse mass of the lightest awake dynamic body.
    ground_contacts: Rows[GroundContact]  # One for each awake dynamic body that has ground friction.
    field_samples: Rows[PointBlock]  # One block, through which force fields are sampled.


class SleepNode(Record):
    """A body in the union-find search for islands. The root of an island gathers the values of all its bodies."""

    parent: Int32  # The next body on the way to the root.
    sleep_velocity: Float32  # The maximum `Body.sleep_velocity`. It is infinite if something drives the island.
    last_sleep_velocity: Float32  # The maximum `Body.last_sleep_velocity`.
    supported: bool  # The island touches, or is joined to, something that is not dynamic.
    falling: bool  # Gravity or a force field acts on the island, so it may sleep only if it is supported.


class SleepState(Struct):
    """The working space for waking islands and putting them to sleep."""

    woken: Rows[bool]  # For each island number, whether the island wakes in this step.
    any_woken: bool  # Some entry of `woken` is set.
    newly_woken: bool  # An island has woken since `find_moving_bodies` last ran.
    nodes: Rows[SleepNode]  # One for each body.
