"""Greedy graph colouring, which packs constraints into blocks of eight SIMD lanes.

Bodies are the nodes of the graph, and constraints are its edges. Constraints of one colour share no movable body, so
any eight of them can be solved at once.
"""

from sandbox.core.state.state import State
from sandbox.jit import LANES, inline, kernel, lowest_bit, push, resize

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
def scrambled_color(free: int, a: int, b: int) -> int:
    """Return a free colour. The first eight are preferred, and are searched starting from a hash of the bodies."""
    start = ((a * 0x9E3779B1 + b) * 0x85EBCA6B >> 29) & 7
    first_eight = free & 0xFF
    return (start + lowest_bit((first_eight | first_eight << 8) >> start)) & 7 if first_eight else lowest_bit(free)


@inline
def make_palettes(state: State, count: int) -> None:
    """Make room for colouring `count` ranges of edges at once. Each range has a palette: one counter per colour."""
    resize(state.coloring.colors_used, len(state.bodies))
    resize(state.coloring.color_slots, (COLORS + 1) * count)


@kernel
def assign_slots(state: State) -> int:
    """Give each edge in `state.coloring.edges` a lane, and return the number of blocks needed."""
    make_palettes(state, 1)
    return assign_range(state, 0, len(state.coloring.edges), 0, False)


@kernel
def assign_range(state: State, first: int, end: int, palette: int, scramble: bool) -> int:
    """Give each edge in a range a lane, and return the number of blocks needed. Lanes count from 0, colour by colour.

    Taking the first free colour packs best. But on a lattice such as a pyramid it solves, say, every left support
    before every right support. That bias pumps energy into the stack, which then vibrates and walks sideways for ever.
    With `scramble` the order has no pattern, and the stack comes to rest.
    """
    if first == end:
        return 0
    used, slots, edges = state.coloring.colors_used, state.coloring.color_slots, state.coloring.edges
    base = palette * (COLORS + 1)
    for index in range(first, end):
        edge = edges[index]
        used[edge.a] = used[edge.b] = 0
        if edge.c | edge.d:
            used[edge.c] = used[edge.d] = 0
    for color in range(COLORS + 1):
        slots[base + color] = 0

    for index in range(first, end):
        edge = edges[index]
        free = ~(used[edge.a] | used[edge.b] | (used[edge.c] | used[edge.d] if edge.c | edge.d else 0))
        edge.slot = color = scrambled_color(free, edge.a, edge.b) if scramble else lowest_bit(free)
        bit = 1 << color if color < COLORS else 0
        used[edge.a] |= bit if edge.a else 0
        used[edge.b] |= bit if edge.b else 0
        if edge.c | edge.d:
            used[edge.c] |= bit if edge.c else 0
            used[edge.d] |= bit if edge.d else 0
        slots[base + color] += 1 if bit else LANES

    blocks = 0  # Each colour's count of lanes becomes its first lane, at the start of a new block.
    for place in range(base, base + COLORS + 1):
        count, slots[place] = slots[place], blocks * LANES
        blocks += (count + LANES - 1) // LANES
    for index in range(first, end):
        color = edges[index].slot
        edges[index].slot = slots[base + color]
        slots[base + color] += 1 if color < COLORS else LANES
    return blocks
