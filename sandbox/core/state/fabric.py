"""The working space of the iterative solver for cloth: its particles, its links and its tethers. See `core.fabric`."""

from sandbox.jit import Float32, Indices, Int32, Lanes, Record, Rows, Struct, WideVec


class ParticleBlock(Record):
    """What stays the same for eight particles throughout a step. The rest is in `FabricSolver.values`."""

    bodies: Indices  # The rows of `state.bodies`. An unused lane has 0.
    velocity_increment: WideVec  # The velocity gained from gravity and forces in one substep.
    damping_factor: Lanes  # The fraction of the velocity that drag leaves after one substep.


class LinkEnds(Record):
    """The particles of eight links, as the first of eight consecutive slots at each end."""

    a: Int32
    b: Int32


class LinkBlock(Record):
    """Eight links that share no particle."""

    axis: WideVec  # The unit vector from the link's first particle to its second.
    impulse: Lanes  # The accumulated impulse of this substep, which is positive in tension.
    min_impulse: Lanes  # Zero for a link that can go slack, and minus infinity for one that also pushes.
    effective_mass: Lanes  # The effective mass, in kg. It is 0 in an unused lane.
    stretch: Lanes  # The present length minus the rest length.


class LinkStart(Record):
    """The state in which the links of one `LinkBlock` start the step. The biased pass does not need it."""

    offset: WideVec  # The offset from the first particle to the second.
    length: Lanes  # The rest length.
    impulse: Lanes  # The impulse at the end of the last step, which warm starts this one.


class Springs(Record):
    """The softness of the links of one `LinkBlock`. A rigid link has zeros."""

    bias_rate: Lanes  # The speed at which the link contracts for each metre of stretch, in 1/s.
    compliance: Lanes  # The softness, as a fraction of the inverse effective mass.


class LinkGroup(Record):
    """Links that can share a `LinkBlock`, while the links are being packed."""

    a: Int32  # The block of the first particles.
    b: Int32  # The block of the second particles.
    shift: Int32  # The lane of each second particle, minus that of the first.
    lanes: Int32  # A bit for each lane that is taken.
    next: Int32  # The previous group with the same `a`, or -1.
    place: Int32  # The group's colour, and later its index in `FabricSolver.links`.


class Tether(Record):
    """A limit on the distance from a particle to an anchor, before it is given a lane."""

    anchor: Int32
    body: Int32
    layer: Int32  # 0 for a tether to a pin, and 1 or more for a tether to each grabbed particle of the island.
    length: Float32


class TetherBlock(Record):
    """The tethers of one `ParticleBlock`. Each keeps a particle within a distance of an anchor, which feels nothing."""

    offset: WideVec  # The offset from the anchor to the particle at the start of the step.
    length: Lanes  # The maximum distance. It is infinite in an unused lane.
    speed_limit: Lanes  # The maximum speed of the particle along `axis` in this substep, in m/s.
    axis: WideVec  # The present unit vector from the anchor to the particle.
    anchors: Indices  # The anchors, which are pinned or grabbed particles.


class FabricSolver(Struct):
    """The iterated links, their particles and the tethers. Their layout is kept until `joints_changed` is called."""

    particles: Rows[ParticleBlock]
    values: Rows[Float32]  # The motion of the particles. `fabric.particles` gives the layout.
    column_size: int  # The number of floats in a column of `values`.
    particle_slots: Rows[Int32]  # For each body, its slot in `particles`, or -1.
    always_shared: Rows[bool]  # For each block of particles, whether it is shared in every step.
    shared: Rows[bool]  # For each block of particles, whether anything but links and tethers acts on it in this step.
    shares_all: bool  # A liquid may push on any particle in this step.
    shared_blocks: Rows[Int32]  # The blocks for which `shared` is set.
    particle_groups: Rows[bool]  # For each group of bodies, whether they are all particles.
    private_groups: Rows[bool]  # For each group of bodies, whether they are all particles that are not shared.

    links: Rows[LinkBlock]  # The links, colour by colour.
    link_ends: Rows[LinkEnds]  # One for each block of `links`, as are the next two.
    link_starts: Rows[LinkStart]
    link_springs: Rows[Springs]
    color_ends: Rows[Int32]  # The end of each colour's range of `links`. The blocks of a colour share no particle.
    has_elastic_links: bool  # Some entry of `link_springs` is not zero.
    link_slots: Rows[Int32]  # For each joint, its slot in `links`, or -1.
    link_groups: Rows[LinkGroup]
    colors_used: Rows[int]  # For each block of particles, a bit for each colour that one of its groups has.
    last_groups: Rows[Int32]  # For each block of particles, the last of `link_groups` that starts there, or -1.

    tethers: Rows[Tether]
    tether_blocks: Rows[TetherBlock]  # For each layer of tethers, one for each block of particles.
    tether_anchors_move: bool  # The anchor of some tether may move in this step.
