"""Greedy graph colouring, which packs constraints into blocks of eight SIMD lanes.

Bodies are the nodes of the graph, and constraints are its edges. Constraints of one colour share no movable body, so
any eight of them can be solved at once.
"""

from sandbox.core.state.state import State
from sandbox.jit import LANES, Int32, Rows, inline, kernel, lowest_bit, push, resize

COLORS = 64
"""The number of colours, each a bit of a body's mask. A constraint with no free colour gets a block to itself."""


@inline
def movable(state: State, body: int) -> int:
    """Return a body's index, or 0 if constraints cannot move the body. Any number of lanes may share body 0."""
    return body if state.motion.inverse_masses[body].linear > 0.0 else 0


@inline
def add_edge(state: State, a: int, b: int, source: int) -> None:
    """Add a constraint between two bodies to the graph. `source` is the caller's index for the constraint."""
    edge = state.coloring.edges[push(state.coloring.edges)]
    edge.a, edge.b, edge.source = movable(state, a), movable(state, b), source


@inline
def scrambled(free: int, a: int, b: int) -> int:
    """Narrow a mask of free colours to those of the first eight that follow a hash of the bodies, if there are any."""
    start = ((a * 0x9E3779B1 + b) * 0x85EBCA6B >> 29) & 7
    return free & 0xFF & (0xFF << start) or free


@inline
def make_palettes(state: State, count: int) -> None:
    """Make room for colouring `count` ranges of edges at once. Each range has a palette: one counter per colour."""
    resize(state.coloring.colors_used, len(state.bodies))
    resize(state.coloring.color_slots, (COLORS + 1) * count)


@kernel
def assign_slots(state: State) -> int:
    """Give each edge in `state.coloring.edges` a lane, and return the number of blocks needed."""
    make_palettes(state, 1)
    return assign_range(state, 0, len(state.coloring.edges), 0, False, False)


@inline
def assign_range(state: State, first: int, end: int, palette: int, scramble: bool, two_bodies: bool) -> int:
    """Give each edge in a range a lane, and return the number of blocks needed. Lanes count from 0, colour by colour.

    Taking the first free colour packs best. But on a lattice such as a pyramid it solves, say, every left support
    before every right support. That bias pumps energy into the stack, which then vibrates and walks sideways for ever.
    With `scramble` the order has no pattern, and the stack comes to rest.

    `two_bodies` promises that no edge has a third or a fourth body, which makes the compiled loops shorter.
    """
    if first == end:
        return 0
    used, slots, edges = state.coloring.colors_used, state.coloring.color_slots, state.coloring.edges
    base = palette * (COLORS + 1)
    for index in range(first, end):
        edge = edges[index]
        used[edge.a] = used[edge.b] = 0
        if not two_bodies:
            used[edge.c] = used[edge.d] = 0
    for color in range(COLORS + 1):
        slots[base + color] = 0

    for index in range(first, end):
        edge = edges[index]
        a, b = edge.a, edge.b
        used_a, used_b = used[a], used[b]
        free = ~(used_a | used_b | (0 if two_bodies else used[edge.c] | used[edge.d]))
        choices = scrambled(free, a, b) if scramble else free
        color, bit = lowest_bit(choices), choices & -choices
        used[a], used[b] = used_a | bit if a else 0, used_b | bit if b else 0
        if not two_bodies and edge.c | edge.d:
            used[edge.c] |= bit if edge.c else 0
            used[edge.d] |= bit if edge.d else 0
        edge.slot = slots[base + color] << 8 | color  # This holds the edge's place in its colour, and that colour.
        slots[base + color] += 1
    slots[base + COLORS] *= LANES

    blocks = 0  # Each colour's count of lanes becomes its first lane, at the start of a new block.
    for place in range(base, base + COLORS + 1):
        count, slots[place] = slots[place], blocks * LANES
        blocks += (count + LANES - 1) // LANES
    for index in range(first, end):
        edge = edges[index]
        place, color = edge.slot >> 8, edge.slot & 0xFF
        edge.slot = slots[base + color] + (place if color < COLORS else place * LANES)
    return blocks


@kernel
def find_color_ends(state: State, palette: int, first: int, end: int, color_ends: Rows[Int32]) -> None:
    """Give each block of a coloured range the end of its colour. The blocks up to there share no movable body."""
    starts, base, color = state.coloring.color_slots, palette * (COLORS + 1), 0
    for block in range(first, end):
        while color < COLORS and starts[base + color + 1] <= (block - first) * LANES:
            color += 1
        color_ends[block] = first + starts[base + color + 1] // LANES if color < COLORS else block + 1
