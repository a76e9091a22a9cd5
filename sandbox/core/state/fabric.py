"""The rows of the iterative solver for cloth."""

from sandbox.jit import Indices, Int32, Lanes, Record, Rows, Struct, WideVec


class Patch(Record):
    """Up to four particles and the joints between them; 0 where there is none. See `patches`."""

    a: Int32
    b: Int32
    c: Int32
    d: Int32
    ab: Int32
    cd: Int32
    ac: Int32
    bd: Int32


class Links(Record):
    """One side of eight patches. A missing link has no mass."""

    axis: WideVec
    impulse: Lanes  # positive in tension
    min_impulse: Lanes  # 0 for a link that goes slack
    mass: Lanes
    stretch: Lanes
    offset: WideVec  # between its ends at the start of the step
    length: Lanes
    last_impulse: Lanes  # the impulse at the end of the last step


class PatchBlock(Record):
    """Eight patches that share no dynamic body."""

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
    """How one side of eight patches yields. A rigid link has zeros."""

    bias_rate: Lanes
    compliance: Lanes


class SpringBlock(Record):
    ab: Springs
    cd: Springs
    ac: Springs
    bd: Springs


class TetherBlock(Record):
    """Eight particles `b`, each kept within `length` of an anchor `a` that does not feel it."""

    a: Indices
    b: Indices
    length: Lanes
    offset: WideVec
    axis: WideVec
    speed_limit: Lanes


class FabricSolver(Struct):
    """The iterated links and the tethers. Their layout lasts until `joints_changed` is called."""

    patches: Rows[Patch]
    links: Rows[PatchBlock]
    link_springs: Rows[SpringBlock]  # One for each block of `links`.
    has_elastic_links: bool
    link_places: Rows[Int32]  # For each joint, four times its lane plus its side of the patch, or -1.
    tethers: Rows[TetherBlock]
    tether_anchors_move: bool
