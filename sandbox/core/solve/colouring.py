"""Graph colouring: constraints of one colour share no movable body, so eight can be solved at once."""

from sandbox.core.constants import COLOURS
from sandbox.core.state import State
from sandbox.jit import LANES, inline, kernel, lowest_bit, push, resize


@inline
def movable(state: State, body: int) -> int:
    return body if state.inverse_masses[body].linear > 0.0 else 0


@inline
def add_edge(state: State, a: int, b: int, source: int) -> None:
    edge = state.edges[push(state.edges)]
    edge.a, edge.b, edge.source = movable(state, a), movable(state, b), source


@inline
def scrambled_colour(free: int, a: int, b: int) -> int:
    """One of the first eight colours that is free, starting the search at a hash of the bodies."""
    start = ((a * 0x9E3779B1 + b) * 0x85EBCA6B >> 29) & 7
    early = free & 0xFF
    return (start + lowest_bit((early | early << 8) >> start)) & 7 if early else lowest_bit(free)


@kernel
def assign_slots(state: State, scramble: bool) -> int:
    """Give each of `state.edges` a lane, colour after colour, and return how many blocks that takes.

    Taking the first free colour packs best, but on a lattice such as a pyramid it solves, say, every
    left support before every right one. That bias pumps energy into the stack, which then hums and walks
    sideways for ever. With `scramble` the order has no pattern, and the stack comes to rest.
    """
    if len(state.edges) == 0:
        return 0
    resize(state.colours_used, len(state.bodies))
    resize(state.colour_slots, COLOURS + 1)
    used, slots = state.colours_used, state.colour_slots
    for index in range(len(used)):
        used[index] = 0
    for colour in range(COLOURS + 1):
        slots[colour] = 0

    for edge in state.edges:
        free = ~(used[edge.a] | used[edge.b] | (used[edge.c] | used[edge.d] if edge.c | edge.d else 0))
        colour = scrambled_colour(free, edge.a, edge.b) if scramble else lowest_bit(free)
        if colour < COLOURS:
            used[edge.a] |= 1 << colour
            used[edge.b] |= 1 << colour
            if edge.c | edge.d:
                used[edge.c] |= 1 << colour
                used[edge.d] |= 1 << colour
            used[0] = 0
        edge.slot = colour
        slots[colour] += 1 if colour < COLOURS else LANES

    blocks = 0
    for colour in range(COLOURS + 1):
        count, slots[colour] = slots[colour], blocks * LANES
        blocks += (count + LANES - 1) // LANES
    for edge in state.edges:
        colour = edge.slot
        edge.slot = slots[colour]
        slots[colour] += 1 if colour < COLOURS else LANES
    return blocks
