"""Everything a kernel can reach, behind one pointer."""

from sandbox.core.collide.records import Bounds, Impact, Level, Pair, Proxy
from sandbox.core.records import STATIC, Body, Contact, Face, Grab, Joint, Settings, Shape, Vertex
from sandbox.core.solve.joints.records import Candidate, Entry, Island, JointBlock, Member, Node
from sandbox.core.solve.records import (
    ContactBlock,
    Edge,
    FaceBlock,
    Hold,
    InverseMass,
    Motion,
    Origin,
    Patch,
    PatchBlock,
    Path,
    Rebound,
    TetherBlock,
)
from sandbox.core.table import Table
from sandbox.jit import Int32, Rows, Struct


class State(Struct):
    """A `Table` lasts and is part of a snapshot. Plain `Rows` are working space, derived from the tables."""

    settings: Table[Settings]  # row 0 only
    bodies: Table[Body]
    shapes: Table[Shape]
    vertices: Table[Vertex]
    joints: Table[Joint]
    faces: Table[Face]
    grabs: Table[Grab]
    layers: Table[Int32]  # names, as objects; the row is the layer's bit
    last_contacts: Table[Contact]

    dt: float
    h: float  # the length of a substep
    substeps: int

    # A row for each body
    paths: Rows[Path]
    origins: Rows[Origin]
    velocities: Rows[Motion]
    shifts: Rows[Motion]  # displacement since the start of the step
    boosts: Rows[Motion]  # velocity gained from gravity and forces in a substep
    decays: Rows[Motion]  # the share of velocity that drag leaves after a substep
    inverse_masses: Rows[InverseMass]

    # Collision
    proxies: Rows[Proxy]
    placed: Rows[Vertex]  # `vertices`, turned with their bodies
    bounds: Rows[Bounds]
    levels: Rows[Level]
    entries: Rows[Bounds]  # `bounds`, sorted by level and cell
    cells: Rows[Int32]
    found: Rows[Int32]  # the shapes that the last grid query met
    pairs: Rows[Pair]
    contacts: Rows[Contact]
    memory_heads: Rows[Int32]  # a hash table over `last_contacts`
    memory_chain: Rows[Int32]
    impacts: Rows[Impact]
    struck: Rows[Int32]
    marks: Rows[Int32]

    # Lanes
    edges: Rows[Edge]
    colours_used: Rows[int]
    colour_slots: Rows[int]
    point_blocks: Rows[ContactBlock]
    face_blocks: Rows[FaceBlock]
    jointed_blocks: Rows[Int32]  # point blocks as their index, face blocks as its complement
    rebounds: Rows[Rebound]
    patches: Rows[Patch]
    links: Rows[PatchBlock]
    tethers: Rows[TetherBlock]
    holds: Rows[Hold]

    # The joint plan
    planned: bool  # cleared by any edit that can outdate the plan
    nodes: Rows[Node]
    incident: Rows[Int32]
    islands: Rows[Island]
    members: Rows[Member]
    blocks: Rows[JointBlock]
    matrix: Rows[Entry]
    updates: Rows[Int32]  # the entry that each step of the factorisation changes
    pins: Rows[Int32]
    island_bodies: Rows[Int32]
    island_joints: Rows[Int32]
    candidates: Rows[Candidate]
    candidate_of: Rows[Int32]
    neighbours: Rows[Int32]
    heap: Rows[int]
    order: Rows[Int32]

    def __init__(self) -> None:
        super().__init__()
        self.tables = {name: rows for name, rows in self.all_rows.items() if isinstance(rows, Table)}
        self.bodies.column("kind")[0] = STATIC
