"""The memory of a 3D world: that of a 2D one, with some rows widened and a few more beside them."""

from typing import ClassVar

from sandbox.core.base.table import Table
from sandbox.core.constants import MAX_PAIRS
from sandbox.core.state.collision import Bounds
from sandbox.core.state.solver import ContactPoints, Links, Motion, PatchBlock, PointBlock, TetherBlock
from sandbox.core.state.state import State
from sandbox.core.state.swarm import Cell, Emitter, Pull, Star, SwarmState
from sandbox.core.state.tables import Grab
from sandbox.jit import Float32, Indices, Lanes, Record, Rows, ShortVec3, Vec3, WideVec3

SPHERE, ROUNDED, PLANE = range(3)
"""Forms of solid. A cuboid is a rounded one with no radius, and a capsule one with no height or depth."""


class Quaternion(Record):
    axis: Vec3
    w: float


class Pose(Record):
    """How a body turns. It has the same row as the body."""

    orientation: Quaternion
    previous: Quaternion  # before the last step
    spin: Vec3
    torque: Vec3  # applied during the next step only
    angular_drag: float
    unit_inertia: float
    acceleration_z: float  # mean over the last step
    fixed_rotation: bool
    self_collide: bool  # a particle that meets others of its cloth
    arriving: bool  # its spin lasts one step


class Solid(Record):
    """The form of a shape, in its body's frame. It has the same row as the shape, which has its radius."""

    center: Vec3
    orientation: Quaternion
    half: Vec3
    form: int


class Placement(Record):
    """A solid as it lies in the world. A plane's normal is its y axis."""

    center: Vec3
    radius: float
    form: int
    x: Vec3
    y: Vec3
    z: Vec3
    half: Vec3


class LinearSweep3D(Record):
    """A body's expected way through the step: at a time, it has moved by `shift` + `velocity` x time."""

    offset: Vec3
    velocity: Vec3


class Grip(Record):
    """What a contact has in 3D besides. It has the same row as the contact, whose `span` is the z of its normal."""

    point: Vec3
    friction: ShortVec3  # N in the last substep
    surface_velocity: ShortVec3  # m/s of a's surface, from the turning of a kinematic body
    is_turning: bool


class FabricContact(Record):
    """A solid and a piece of fabric: a triangle of cloth, or a link of rope, whose `b` and `c` are the same."""

    shape: int
    body: int  # the solid's
    a: int
    b: int
    c: int
    particle: int  # the corner that stands for the piece in events and islands; a dynamic one if there is any
    key: int  # tells the piece from all others in the contact cache
    contact: int
    start_a: Vec3  # from the solid's centre to each corner, at the start of the step
    start_b: Vec3
    start_c: Vec3
    radius: float  # of the particles
    time: float  # at which the two are expected to meet; beyond the step if they are not
    closing: float  # m/s, then
    weights: Vec3  # barycentric, of the closest point
    normal: Vec3  # from the solid to the piece
    surface_velocity: Vec3  # m/s of the solid's surface, from the turning of a kinematic body
    separation: float
    base_separation: float  # counted back to the start of the step
    corner_speeds: Vec3  # the speed of each corner that a unit impulse causes
    inverse_effective_mass: float  # the normal speed that a unit impulse causes; 0 switches the contact off
    angular_factor: float  # the solid's radius over its inertia
    friction: float
    impulse: float
    friction_impulse: Vec3
    total_impulse: float


class Refinement(Record):
    """See `refinement`."""

    doublings: int  # of the number of substeps
    spare_time: float  # s for which fewer would have done


class SplitPosition3D(Record):
    coarse: ShortVec3
    padding: Float32
    fine: ShortVec3
    more_padding: Float32


class SphereBlock(Record):
    """Eight contacts. Of the two bodies b is a sphere, and a is another or else scenery."""

    a: Indices
    b: Indices
    source: Indices
    normal: WideVec3
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    point: ContactPoints
    radius_a: Lanes
    radius_b: Lanes
    angular_factor_a: Lanes  # radius over inertia
    angular_factor_b: Lanes
    friction: Lanes
    friction_mass: Lanes
    friction_impulse: WideVec3
    surface_velocity: WideVec3
    total_impulse: Lanes


class BendBlock(Record):
    """Eight particles a, each drawn towards the point midway between b and c."""

    a: Indices
    b: Indices
    c: Indices
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_mass_c: Lanes
    bias_rate: Lanes
    mass: Lanes
    impulse_scale: Lanes  # of a rigid joint's impulse
    source: Indices
    impulse: WideVec3
    offset: WideVec3  # at the start of the step


class MouseConstraint3D(Record):
    grab: int
    body: int
    start: Vec3
    travel: Vec3
    mass: float
    acceleration: float
    impulse: Vec3


class Obstacle(Record):
    """A static solid, for a swarm."""

    placement: Placement
    low: Vec3
    high: Vec3
    restitution: float
    friction: float


class Bounds3D(Bounds):
    low: ShortVec3
    high: ShortVec3


class Links3D(Links):
    axis: WideVec3
    offset: WideVec3


class PatchBlock3D(PatchBlock):
    ab: Links3D
    cd: Links3D
    ac: Links3D
    bd: Links3D


class TetherBlock3D(TetherBlock):
    offset: WideVec3
    axis: WideVec3


class PointBlock3D(PointBlock):
    position: WideVec3
    velocity: WideVec3


class Grab3D(Grab):
    anchor: Vec3  # from the centre, along the world's axes
    target: Vec3
    previous_target: Vec3
    force: Vec3


class Emitter3D(Emitter):
    position: Vec3
    velocity: Vec3


class Star3D(Star):
    position: ShortVec3


class Cell3D(Cell):
    center: ShortVec3
    low: ShortVec3


class Pull3D(Pull):
    acceleration: WideVec3


class State3D(State):
    """A kernel that was compiled for `State` can take it, unless it touches one of the widened rows."""

    dimensions: ClassVar[int] = 3

    grabs: Table[Grab3D]  # type: ignore[assignment]
    bounds: Rows[Bounds3D]  # type: ignore[assignment]
    entries: Rows[Bounds3D]  # type: ignore[assignment]
    links: Rows[PatchBlock3D]  # type: ignore[assignment]
    tethers: Rows[TetherBlock3D]  # type: ignore[assignment]
    samples: Rows[PointBlock3D]  # type: ignore[assignment]

    poses: Table[Pose]
    solids: Table[Solid]
    last_grips: Table[Grip]
    refinement: Table[Refinement]  # row 0 only

    doublings: int  # of the number of substeps, in this step
    needed_doublings: int
    planned_doublings: int  # those for which the joints were planned
    visitors: Rows[Bounds3D]  # the solids that are near a fabric
    particle_bounds: Rows[Bounds3D]  # a row for each body, filled only for the particles of fabrics
    fabric_contacts: Rows[FabricContact]

    places: Rows[SplitPosition3D]
    spins: Rows[Motion]  # x and y, and z in the place of the angle
    turns: Rows[Motion]  # the spin, summed over the substeps so far
    spin_boosts: Rows[Motion]
    spin_decays: Rows[Motion]
    courses: Rows[LinearSweep3D]
    normals: Rows[Vec3]  # of cloth, as long as the area that a particle stands for
    placements: Rows[Placement]
    grips: Rows[Grip]
    sphere_blocks: Rows[SphereBlock]
    turning_lanes: Rows[int]  # those of them on a solid that turns
    bends: Rows[BendBlock]
    hands: Rows[MouseConstraint3D]
    ray_start: Vec3
    ray_end: Vec3
    ray_normal: Vec3
    ray_fraction: float

    def __init__(self) -> None:
        super().__init__()
        self.fabric_contacts.max_count = MAX_PAIRS // 4


class SwarmState3D(SwarmState):
    dimensions: ClassVar[int] = 3

    points: Table[PointBlock3D]  # type: ignore[assignment]
    emitters: Table[Emitter3D]  # type: ignore[assignment]
    before: Rows[PointBlock3D]  # type: ignore[assignment]
    trial: Rows[PointBlock3D]  # type: ignore[assignment]
    group: Rows[PointBlock3D]  # type: ignore[assignment]
    pulls: Rows[Pull3D]  # type: ignore[assignment]
    stars: Rows[Star3D]  # type: ignore[assignment]
    cells: Rows[Cell3D]  # type: ignore[assignment]
    obstacles: Rows[Obstacle]
