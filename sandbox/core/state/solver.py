"""The working space of the contact solver that 2D and 3D share: graph colouring, bounces and deep overlap."""

from sandbox.core.state.motion import Motion
from sandbox.jit import Float32, Int32, Lanes, Record, Rows, Struct, Vec, Vec32


class ContactPoints(Record):
    """The non-penetration constraints of one point in each of eight contacts."""

    angular_jacobian_a: Lanes  # The lever arm of the normal about a's centre of mass: cross(anchor, normal).
    angular_jacobian_b: Lanes  # The lever arm of the normal about b's centre of mass.
    base_separation: Lanes  # The separation at the start of the step.
    inverse_effective_mass: Lanes  # The speed along the normal that a unit impulse causes, in 1/kg.
    separation: Lanes  # The separation after the substeps so far.
    impulse: Lanes  # The accumulated normal impulse of this substep.


class Edge(Record):
    """A constraint as an edge of the graph that is coloured. A body that cannot be moved is given as 0."""

    a: Int32  # The first body.
    b: Int32  # The second body.
    c: Int32  # The third body of a patch or a bend, or 0.
    d: Int32  # The fourth body of a patch, or 0.
    source: Int32  # The index of the contact, joint or patch that the edge stands for.
    slot: Int32  # The lane that colouring has assigned.


class Batch(Record):
    """A run of consecutive contacts that is coloured, packed and solved by one thread. See `solver.batches`.

    The batch owns the same range of `Coloring.edges` as of the contacts. The edges of one-point contacts fill that
    range from the front, and those of two-point (face) contacts fill it from the back.
    """

    first: int  # The batch's first contact.
    end: int
    end_point_edge: int  # The end of the edges of the one-point contacts.
    first_face_edge: int  # The start of the edges of the two-point contacts.
    wave: int  # The batch's wave. The batches of one wave share no movable body, so they can run in parallel.
    first_point_block: int  # The batch's first block of one-point contacts.
    point_block_count: int  # The number of its blocks of one-point contacts.
    first_face_block: int  # The batch's first block of two-point contacts.
    face_block_count: int  # The number of its blocks of two-point contacts.
    touch_candidate_count: int  # The number of `state.events.touch_candidates` that it has written, from `first` on.


class Coloring(Struct):
    """The working space for graph colouring, and the batches into which the contacts are cut."""

    edges: Rows[Edge]
    colors_used: Rows[int]  # For each body, a bit for each colour that one of its constraints has.
    color_slots: Rows[int]  # For each colour of each palette, its number of lanes, and then its first lane.
    unsorted_batches: Rows[Batch]  # The batches, in the order of their contacts.
    batches: Rows[Batch]  # The batches, in the order of their waves.
    wave_ends: Rows[Int32]  # For each wave, where its batches end.


class JointedBounce(Record):
    """A contact on a jointed body that may get impulses between substeps. In 2D, it must have restitution."""

    contact: int
    impulse: float  # The total impulse of the contact's bounces in this step, in N·s.
    count: int  # The number of times that the contact has bounced in this step.


class SavedMotion(Record):
    """The motion of a body before a bounce, kept so that a bounce that adds energy can be undone."""

    body: int
    velocity: Motion
    delta_position: Motion


class JointedRestitution(Struct):
    """The contacts at which a jointed body may bounce."""

    bounces: Rows[JointedBounce]
    saved_motions: Rows[SavedMotion]  # The bodies as they were before the bounce in progress.


class DeepContact(Record):
    """A contact that overlaps too far for the substeps to undo."""

    contact: Int32
    hidden_depth: Float32  # The part of the depth that is hidden from the substeps, in metres.


class PositionCorrection(Record):
    """The displacement that takes a body out of deep overlap."""

    linear: Vec  # The translation, in metres.
    angular: float  # The rotation, in radians.
    inverse_mass: float  # Zero, like `inverse_inertia`, for a body that is not to be moved.
    inverse_inertia: float
    deep_contacts: Int32  # The number of the body's contacts that are listed in `DeepOverlap.overlaps`.
    is_deep: bool  # The body is dynamic, and has a deep contact.


class OverlapRow(Record):
    """A position constraint for one contact of a body that is being moved out of deep overlap."""

    a: Int32  # The first body.
    b: Int32  # The second body.
    direction: Vec32  # The direction in which b is pushed. It is usually the contact's normal.
    angular_jacobian_a: Float32
    angular_jacobian_b: Float32
    opening: Float32  # The distance by which the contact should open. If negative, how far it may close.
    impulse: Float32  # The accumulated position impulse, in kg·m.


class DeepOverlap(Struct):
    """The working space for moving deeply overlapping bodies apart."""

    overlaps: Rows[DeepContact]
    corrections: Rows[PositionCorrection]  # One for each body, or empty if nothing overlaps deeply.
    rows: Rows[OverlapRow]
    static_contacts: Rows[Int32]  # The contacts with a non-dynamic body that did not get a row at first.
    kept_fractions: Rows[float]  # The fraction of each body's contact forces that `limit_crushing_forces` keeps.
