"""The rows that the solver works on. All are derived from the lasting ones."""

from sandbox.core.state.motion import Motion
from sandbox.jit import Float32, Int32, Lanes, Record, Rows, Struct, Vec, Vec32


class ContactPoints(Record):
    angular_jacobian_a: Lanes  # the torque of a unit normal impulse
    angular_jacobian_b: Lanes
    base_separation: Lanes  # at the start of the step
    inverse_effective_mass: Lanes  # the normal speed that a unit impulse causes
    separation: Lanes
    impulse: Lanes


class Edge(Record):
    """A constraint waiting for a lane. A body that cannot be moved is given as 0."""

    a: Int32
    b: Int32
    c: Int32  # only a patch of links has more than two
    d: Int32
    source: Int32
    slot: Int32


class Batch(Record):
    """A run of contacts. See `batches`."""

    first: int  # of its contacts, and of its edges
    end: int
    end_points: int  # in `state.coloring.edges`
    first_faces: int
    wave: int
    first_point_block: int
    point_blocks: int
    first_face_block: int
    face_blocks: int
    touch_candidates: int  # how many of `state.events.touch_candidates`, from `first` on, are its own


class Coloring(Struct):
    """The working space for graph colouring, and the batches into which the contacts are cut."""

    edges: Rows[Edge]
    colors_used: Rows[int]  # For each body, a bit for each colour that it has.
    color_slots: Rows[int]  # For each colour, the next free lane.
    strips: Rows[Batch]  # The batches, in the order of their contacts.
    batches: Rows[Batch]  # The batches, in the order of their waves.
    wave_ends: Rows[Int32]  # For each wave, where its batches end.


class JointedBounce(Record):
    """A bouncy contact of a jointed body."""

    contact: int
    impulse: float  # of its bounces so far
    count: int  # how often it has bounced in this step


class SavedMotion(Record):
    """A body as it was before a bounce."""

    body: int
    velocity: Motion
    delta_position: Motion


class JointedRestitution(Struct):
    """The contacts at which a jointed body may bounce."""

    bounces: Rows[JointedBounce]
    saved_motions: Rows[SavedMotion]  # The bodies as they were before the bounce in progress.


class Overlap(Record):
    """A deep contact."""

    contact: Int32
    hidden: Float32  # m of its depth that the substeps do not see


class PositionCorrection(Record):
    """How far a body is moved to get it out of deep overlap. Its inverse masses are zero if it is to stay."""

    linear: Vec
    angular: float
    inverse_mass: float
    inverse_inertia: float
    deep_contacts: Int32
    is_deep: bool  # it is dynamic, and has one


class OverlapRow(Record):
    """A contact of a body that is being moved out of deep overlap."""

    a: Int32
    b: Int32
    direction: Vec32
    angular_jacobian_a: Float32
    angular_jacobian_b: Float32
    opening: Float32  # m: what the point should open by; or if negative, the room that it has to close
    impulse: Float32  # kg m


class DeepOverlap(Struct):
    """The working space for moving deeply overlapping bodies apart."""

    overlaps: Rows[Overlap]
    corrections: Rows[PositionCorrection]  # One for each body, or empty.
    rows: Rows[OverlapRow]
    static_contacts: Rows[Int32]  # The other contacts that have a non-dynamic body.
