"""The rows that hold the motion of each body within a step, and the working space for sleep."""

from sandbox.jit import Float32, Int32, Record, Rows, Struct, Vec, Vec32, WideVec


class Motion(Record):
    """A linear and an angular part, padded to one aligned load: a velocity, a displacement or a factor."""

    linear: Vec32
    angular: Float32
    padding: Float32


class InverseMass(Record):
    linear: Float32
    angular: Float32
    padding: Vec32


class SplitPosition(Record):
    """A centre of mass at the start of the step, as a sum of two float32 parts that lanes can subtract exactly."""

    coarse: Vec32
    fine: Vec32


class Sweep(Record):
    """Where a body starts the step, and where collision detection expects it to go."""

    center: Vec  # of mass
    rotation: Vec  # left at (1, 0) for a plain ball, which looks the same at any angle
    velocity: Vec32  # mean over the step
    start_time: Float32  # the time of its last impact; the path holds only from then on
    next_impact_time: Float32  # the time of its next one
    margin: Float32  # extra, for a grab's pull
    first_pair: Int32
    modified: bool  # or edited, so that its shapes have to be described again
    check_tunneling: bool  # may end the step inside something static


class PointBlock(Record):
    position: WideVec
    velocity: WideVec


class MotionState(Struct):
    """The motion of the bodies within a step. All rows but `field_samples` have one row for each body.

    A body is still if it is static, asleep, or kinematic and at rest. The rows of still bodies last from step to step.
    """

    moving: Rows[bool]  # False for a still body.
    moving_is_current: bool  # Cleared by `bodies_changed`.
    sweeps: Rows[Sweep]
    start_centers: Rows[SplitPosition]
    velocities: Rows[Motion]
    delta_positions: Rows[Motion]  # The displacement since the start of the step.
    free_velocities: Rows[Motion]  # The velocity in this substep before any constraint acted.
    velocity_increments: Rows[Motion]  # The velocity gained from gravity and forces in one substep.
    damping_factors: Rows[Motion]  # The fraction of the velocity that drag leaves after one substep.
    inverse_masses: Rows[InverseMass]  # Zero for a body that constraints cannot move.
    min_inverse_mass: float  # Among the awake dynamic bodies.
    max_inverse_mass: float
    field_samples: Rows[PointBlock]  # One block, through which force fields are sampled.


class SleepNode(Record):
    """A body in the search for islands. All but `parent` count only at the root of an island."""

    parent: Int32
    sleep_velocity: Float32
    last_sleep_velocity: Float32
    supported: bool  # by something that is not dynamic
    falling: bool  # unless it is held


class SleepState(Struct):
    """The working space for waking islands and putting them to sleep."""

    woken: Rows[bool]  # For each island number, whether the island wakes in this step.
    any_woken: bool
    newly_woken: bool  # An island has woken since `find_moving_bodies` last ran.
    nodes: Rows[SleepNode]  # One for each body.
