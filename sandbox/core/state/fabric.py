"""The working space of the iterative solver for cloth: its links, grouped into patches, and its tethers."""

from sandbox.jit import Indices, Int32, Lanes, Record, Rows, Struct, WideVec


class Patch(Record):
    """Up to four particles and the links around them, which are solved together. See `fabric.patches`.

    `a` to `d` are bodies, and `ab` is the joint between `a` and `b`. A missing particle or link is 0.
    """

    a: Int32
    b: Int32
    c: Int32
    d: Int32
    ab: Int32
    cd: Int32
    ac: Int32
    bd: Int32


class Links(Record):
    """The links on one side of eight patches."""

    axis: WideVec  # The unit vector from the link's first particle to its second.
    impulse: Lanes  # The accumulated impulse of this substep, which is positive in tension.
    min_impulse: Lanes  # Zero for a link that can go slack, and minus infinity for one that also pushes.
    effective_mass: Lanes  # The effective mass, in kg. It is 0 for a missing link.
    stretch: Lanes  # The present length minus the rest length.
    offset: WideVec  # The offset from the first particle to the second, at the start of the step.
    length: Lanes  # The rest length.
    last_impulse: Lanes  # The impulse at the end of the last step, which warm starts this one.


class PatchBlock(Record):
    """Eight patches that share no dynamic body. The fields are named as in `Patch`."""

    a: Indices
    b: Indices
    c: Indices
    d: Indices
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    inverse_mass_c: Lanes
    inverse_mass_d: Lanes
    ab: Links
    cd: Links
    ac: Links
    bd: Links


class Springs(Record):
    """The softness of the links on one side of eight patches. A rigid link has zeros."""

    bias_rate: Lanes  # The speed at which the link contracts for each metre of stretch, in 1/s.
    compliance: Lanes  # The softness, as a fraction of the inverse effective mass.


class SpringBlock(Record):
    """The softness of all the links of one `PatchBlock`."""

    ab: Springs
    cd: Springs
    ac: Springs
    bd: Springs


class TetherBlock(Record):
    """Eight tethers. Each keeps a particle within a distance of an anchor, which feels no force in return."""

    a: Indices  # The anchor, which is a pinned or a grabbed particle.
    b: Indices  # The particle that is held.
    length: Lanes  # The maximum distance. It is infinite in an unused lane.
    offset: WideVec  # The offset from a to b at the start of the step.
    axis: WideVec  # The present unit vector from a to b.
    speed_limit: Lanes  # The maximum speed of b along `axis` in this substep, in m/s.


class FabricSolver(Struct):
    """The iterated links and the tethers. Their layout is kept until `joints_changed` is called."""

    patches: Rows[Patch]
    links: Rows[PatchBlock]  # The patches, packed into blocks of eight.
    link_springs: Rows[SpringBlock]  # One for each block of `links`.
    has_elastic_links: bool  # Some entry of `link_springs` is not zero.
    link_slots: Rows[Int32]  # For each joint, four times its patch's slot plus its side of the patch, or -1.
    tethers: Rows[TetherBlock]
    tether_anchors_move: bool  # The anchor of some tether may move in this step.
