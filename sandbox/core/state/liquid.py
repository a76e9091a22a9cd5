"""The memory of a 2D world's liquids: their tables, and the working space of `core.dim2.liquid`.

Every particle stands for a square of liquid, whose side is the *spacing*. A particle's *strain* is the fraction by
which the liquid around it is compressed.
"""

from sandbox.jit import Float32, Indices, Int32, Lanes, Record, Rows, Struct, Vec, Vec32, WideVec

MAX_TOUCHES = 4_000_000
"""The maximum number of touches. A step that finds more fails."""


class LiquidSettings(Record):
    """What all the liquids of a world have in common."""

    spacing: float  # The distance between particles, in metres.
    serials: int  # The number of particles ever made, which is the last `LiquidParticle.serial` issued.
    rest_time: float  # The time for which the liquids have been calm, in seconds.
    is_asleep: bool
    surroundings: int  # A hash of the still shapes near the liquids as they fell asleep.
    low: Vec  # The lower corner of a box round the particles as they fell asleep.
    high: Vec


class LiquidRecord(Record):
    """The material of one liquid."""

    density: float  # The mass of a square metre, in kg/m².
    viscosity: float  # From 0 for water to 1 for honey.
    cohesion: float  # From 0 for none to 1 for goo.
    mask: int  # A bit for each layer that the liquid collides with.
    layer: Int32
    color: Int32


class LiquidParticle(Record):
    """One particle of a liquid. Each step sorts the particles by place, so their rows change."""

    position: Vec
    velocity: Vec32
    mean_strain: Float32  # The strain, averaged over the last few steps.
    debt: Float32  # The part of the strain that has appeared from nowhere, and that gives no pressure until it fades.
    stiffness: Float32  # The factor on the pressure. It is the density, or less near a lighter liquid.
    liquid: Int32  # The row of `state.liquids`.
    serial: int  # A number that the particle keeps. A newer particle has a higher one.


class LiquidEmitterRecord(Record):
    """A nozzle that adds liquid at a steady rate."""

    liquid: int  # The row of `state.liquids`.
    position: Vec
    velocity: Vec
    rate: float  # The area that is added in a second, in m²/s.
    owed: float  # The area that is due but has not been added yet, in m².


class LiquidBlock(Record):
    """Eight particles, ready to solve. The position is `LiquidSolver.origin` + `coarse` + `fine`."""

    coarse: WideVec  # The position when the particles were sorted, rounded to float32.
    fine: WideVec  # The error of that rounding, plus the displacement since.
    velocity: WideVec
    velocity_increment: WideVec  # The velocity gained from gravity and fields in one substep.
    damping_factor: Lanes  # The fraction of the velocity that the drag of fields leaves after one substep.
    crowding: Lanes  # The sum of the neighbours' weights.
    wall_crowding: Lanes  # The weight that nearby walls add, in place of the liquid that they keep out.
    mean_strain: Lanes
    debt: Lanes
    stiffness: Lanes
    density: Lanes  # The density of the particle's liquid, in kg/m². It stands for the particle's mass.
    expected: WideVec  # The value of `fine` that is expected half way through the rest of the step.
    allowance: Lanes  # The distance from `expected` beyond which the particle's lists are out of date.


class Identity(Record):
    """Which particle is in a lane."""

    serial: int
    liquid: Int32  # The row of `state.liquids`, or 0 once the particle has been crushed.
    first_touch: Int32  # The head of the particle's list of touches, or 0.


class Place(Record):
    """The position of a particle, for its neighbours to gather. See `LiquidBlock`."""

    coarse: Vec32
    fine: Vec32


class Flow(Record):
    """The motion of a particle, for its neighbours to gather."""

    velocity: Vec32
    pressure: Float32  # The pressure times the length of a substep, divided by the spacing.
    density: Float32


class Material(Record):
    """The stickiness of a particle, for its neighbours to gather."""

    viscosity: Float32  # The fraction of its velocity relative to its neighbours that it loses in a substep.
    cohesion: Float32  # The scale of the velocity that it gains towards a neighbour in a substep.
    density: Float32
    padding: Float32  # A record must be four floats wide to be gathered.


class Neighbors(Record):
    """One neighbour for each particle of a block."""

    particles: Indices  # A lane that has no more neighbours holds the dummy, which is far away.
    slope: WideVec  # The fall in a particle's crowding as it moves, per spacing. It points away from the neighbour.


class Span(Record):
    """A range of rows."""

    first: Int32
    end: Int32


class ParticleGrid(Struct):
    """A hashed grid of the particles. The key of a cell is `(row * stride + column) & mask`."""

    mask: int
    stride: int
    low: Vec  # The lower corner of a box round the particles' expected positions, relative to the origin.
    high: Vec
    max_allowance: float  # The maximum `LiquidBlock.allowance`.
    cells: Rows[Int32]  # For each key, the first particle that has it.
    keys: Rows[Int32]  # For each unsorted particle, its key.
    order: Rows[Int32]  # For each sorted particle, its unsorted row.
    sorted_keys: Rows[Int32]
    xs: Rows[Float32]  # The expected positions, folded into a range in which float32 is precise.
    ys: Rows[Float32]


class WetBody(Record):
    """A body that has a collider."""

    body: int
    is_touched: bool  # A particle has come near enough to push on it in this step.
    center: Vec  # The centre of mass, relative to the origin, where the liquid last saw it.
    angle: float  # The rotation since the start of the step, as the liquid last saw it.
    listed_center: Vec  # The centre when the touches were listed.
    listed_angle: float
    allowance: float  # The distance that any point may move from there before the touches are out of date.
    offset: Vec  # The displacement that the time-of-impact pass gave the body, and that the liquid must not see.
    angle_offset: float
    drift: Vec  # How the body's velocity differs from its new path, while the impact is yet to come.
    spin_drift: float
    velocity: Vec  # The velocity at the start of the substep, before gravity and the warm start.
    spin: float
    change: Vec  # The change in velocity over the substep so far.
    spin_change: float
    stiffness_x: Vec  # With the next three, the symmetric 3x3 matrix by which the liquid resists that change, in kg.
    stiffness_y: Vec
    stiffness_mixed: Vec
    stiffness_angular: float
    mean_impulse: Vec  # The impulse of the liquid in a substep, averaged over the last few steps.
    buoyancy: Vec  # The impulse in a substep that the water over the body's gaps could explain.
    top: float  # The gravitational potential of the highest particle that presses on the body, in J/kg.
    bottom: float  # The same for the lowest particle.


class Collider(Record):
    """A convex shape or a link of a fabric, near the liquid. Its frame has the world's axes as the step starts."""

    shape: int  # The shape, or 0 for a link.
    a: int  # The row of `LiquidSolver.bodies` for the shape's body, or for the link's first particle.
    b: int  # The same for the link's second particle. A shape has `b == a`.
    radius: float  # The radius of a link.
    half_length: float  # The half length of a link, which lies along the frame's x axis.
    weight: float  # The factor on the crowding that it adds. It is below 1 if the body is smaller than a particle.
    is_thin: bool  # Particles on opposite sides could be neighbours.
    one_way: bool
    center: Vec  # The origin of the frame, relative to `LiquidSolver.origin`.
    rotation: Vec
    first_touch: int  # The collider's range of `LiquidSolver.touches`.
    end_touch: int


class Touch(Record):
    """A particle that may reach a collider before the touches are listed again."""

    particle: Int32
    collider: Int32
    next: Int32  # The particle's next touch, or 0.
    is_covered: bool  # The nearest point lies behind the surface of a nearer collider, so it pushes nothing.
    separation: float  # The distance from the collider's surface to the particle at the start of the substep.
    point: Vec  # The particle's position then, in the collider's frame.
    local_normal: Vec  # The collider's outward normal, in its frame.
    normal: Vec  # The same normal in the world.
    fraction: float  # How far along a link the particle is, from 0 at a to 1 at b. It is 0 for a shape.
    slope: float  # The fall in the particle's crowding as it moves along the normal, per spacing.
    stiffness: float  # The impulse along the normal for each m/s that the collider gains, in kg.
    drag: float  # The impulse in any direction for each m/s of sliding, in kg.


class Gap(Record):
    """One end of a gap between two shapes that is too narrow for particles to flow through freely."""

    shape: int  # The shape of the first body.
    a: int  # The first body's row of `LiquidSolver.bodies`.
    b: int
    point: Vec  # The point at which the force acts, relative to the origin.
    impulse: Vec  # The impulse on b in each substep.


class LiquidSolver(Struct):
    """The particles of all the liquids, with their neighbours and the colliders that they touch."""

    is_active: bool  # The liquids have particles, and move in this step.
    is_mixed: bool  # The liquids differ in density, or some pass through each other.
    is_sticky: bool  # Some liquid has viscosity or cohesion.
    moves_bodies: bool  # A collider belongs to a body that the liquid can move.
    is_fresh: bool  # The neighbours have been listed since the crowding was last measured.
    warned_of_strain: bool  # The user has been warned that the spacing is too fine.
    warned_of_count: bool  # The user has been warned that the emitters have stopped.
    count: int  # The number of particles, including those crushed since they were sorted.
    spacing: float
    origin: Vec  # The point from which positions are measured. It is near the particles, for precision.
    time_left: float  # The part of the step that was left when the particles were sorted, in seconds.
    damping: float  # The artificial viscosity that keeps the particles calm.
    listings: int  # The number of times that the particles have been sorted in this step.

    blocks: Rows[LiquidBlock]
    outruns: Rows[bool]  # For each block, whether a particle has gone beyond its allowance.
    identities: Rows[Identity]  # One for each lane of `blocks`, as are the next three. Those end with the dummy.
    places: Rows[Place]
    flows: Rows[Flow]
    materials: Rows[Material]
    stored: Rows[LiquidParticle]  # The particles as they were last taken out of the blocks. Row 0 is unused.
    grid: ParticleGrid
    neighbors: Rows[Neighbors]
    chunk_size: int  # The number of rows of `neighbors` that each chunk of blocks has room for.
    is_cramped: bool  # A chunk has needed more.
    spans: Rows[Span]  # For each block, its range of `neighbors`.

    bodies: Rows[WetBody]
    body_slots: Rows[Int32]  # For each body, its row of `bodies`. It is stale unless that row names the body.
    colliders: Rows[Collider]
    touches: Rows[Touch]  # Row 0 is unused.
    touched: Rows[Int32]  # The particles that have a touch.
    pressing: Rows[Int32]  # The touches that are near enough to add crowding in this substep.
    gaps: Rows[Gap]
