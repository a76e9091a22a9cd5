"""Listing the neighbours of each particle.

Each block of eight particles has a run of `Neighbors` rows, as long as its longest list. The blocks are taken in
chunks. A chunk packs its runs into room of its own, so threads can list chunks side by side.

No list is ever cut short, as a pair that only one of its particles knew of would gain energy.
"""

from sandbox.core.base.vectors import dot
from sandbox.core.dim2.liquid.grid import run_of
from sandbox.core.dim2.liquid.particles import empty_lane
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import LiquidSolver
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import LANES, bits_of, each_bit, inline, kernel, lane, load_lanes, resize, vec

MAX_CANDIDATES = 800
"""The number of particles in the cells round a particle at which it counts as crushed. At rest there are 43."""
LISTED_REACH = 2.25
"""The distance within which particles are listed, in spacings. Farther ones weigh too little to be worth their time."""
WINDOW = 21
"""The number of particles of a run that are tested at a time. Three windows fit a word, and a run has about 14."""
Triple = tuple[int, int, int]
CHUNK = 32
"""The number of blocks in a chunk."""
MIN_CHUNK_SIZE = 28 * CHUNK
"""The room that a chunk starts with, in rows. A particle at rest has 18 neighbours."""


@inline
def dummy_of(solver: LiquidSolver) -> int:
    return LANES * len(solver.blocks)


@inline
def neighbor_slots(solver: LiquidSolver, particle: int) -> range:
    """Return the slots of `solver.neighbors` that hold a particle's neighbours, or else the dummy."""
    span = solver.spans[particle // LANES]
    return range(LANES * span.first + particle % LANES, LANES * span.end, LANES)


@inline
def near_bits(solver: LiquidSolver, particle: int, first: int, count: int) -> int:
    """Return a bit for each of `count` particles from `first` on that is near one particle, up to `WINDOW` of them."""
    xs, ys, bits = solver.grid.xs, solver.grid.ys, 0
    for shift in range(0, WINDOW, LANES):
        offset = vec(load_lanes(xs, first + shift) - xs[particle], load_lanes(ys, first + shift) - ys[particle])
        bits |= bits_of((dot(offset, offset) < LISTED_REACH**2) & (dot(offset, offset) > 0.0)) << shift
    return bits & ((1 << min(max(count, 0), WINDOW)) - 1)


@inline
def add_neighbors(solver: LiquidSolver, particle: int, firsts: Triple, counts: Triple, slot: int) -> int:
    """List the particles of three runs that are near one particle, from `slot` on. Return the next free slot.

    The bits of the runs are joined into one word, as each loop over bits costs a mispredicted branch.
    """
    for done in range(0, max(counts[0], counts[1], counts[2]), WINDOW):
        below, beside = firsts[0] + min(done, counts[0]), firsts[1] + min(done, counts[1])
        above = firsts[2] + min(done, counts[2])
        bits = near_bits(solver, particle, below, counts[0] - done)
        bits |= near_bits(solver, particle, beside, counts[1] - done) << WINDOW
        bits |= near_bits(solver, particle, above, counts[2] - done) << 2 * WINDOW
        for bit in each_bit(bits):
            start = (
                below + (bit >= WINDOW) * (beside - below - WINDOW) + (bit >= 2 * WINDOW) * (above - beside - WINDOW)
            )
            lane(solver.neighbors, slot).particles = start + bit
            slot += LANES
    return slot


@inline
def list_chunk(solver: LiquidSolver, chunk: int) -> bool:
    """List the neighbours of the particles of one chunk. Return False if they do not fit."""
    grid, empty = solver.grid, solver.neighbors[len(solver.neighbors) - 1].particles
    start = emptied = chunk * solver.chunk_size
    for block in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(solver.blocks))):
        stop = start
        for particle in range(LANES * block, min(LANES * (block + 1), solver.count)):
            slot, key = LANES * start + particle % LANES, grid.sorted_keys[particle] - 2
            a, b, c = run_of(grid, key - grid.stride, 5), run_of(grid, key, 5), run_of(grid, key + grid.stride, 5)
            counts, wrapped = (a[1] - a[0], b[1] - b[0], c[1] - c[0]), a[2] + b[2] + c[2]
            candidates = counts[0] + counts[1] + counts[2] + wrapped
            if candidates > MAX_CANDIDATES:
                empty_lane(solver, particle)
                continue
            while emptied < start + candidates:
                if emptied == (chunk + 1) * solver.chunk_size:
                    return False
                solver.neighbors[emptied].particles = empty
                emptied += 1
            slot = add_neighbors(solver, particle, (a[0], b[0], c[0]), counts, slot)
            if wrapped:
                slot = add_neighbors(solver, particle, (0, 0, 0), (a[2], b[2], c[2]), slot)
            stop = max(slot // LANES, stop)
        solver.spans[block].first, solver.spans[block].end, start = start, stop, stop
    return True


@kernel
def list_chunks(state: State2D, first: int, end: int) -> None:
    for chunk in range(first, end):
        if not list_chunk(state.liquid_solver, chunk):
            state.liquid_solver.is_cramped = True


@kernel
def list_neighbors(state: State2D) -> None:
    """List the neighbours of every particle, with more room for each chunk if need be."""
    solver, chunks = state.liquid_solver, (len(state.liquid_solver.blocks) + CHUNK - 1) // CHUNK
    resize(solver.spans, len(solver.blocks))
    solver.chunk_size, solver.is_cramped, solver.is_fresh = MIN_CHUNK_SIZE // 2, True, True
    while solver.is_cramped:
        solver.chunk_size, solver.is_cramped = 2 * solver.chunk_size, False
        resize(solver.neighbors, chunks * solver.chunk_size + 1)
        for slot in range(LANES * (len(solver.neighbors) - 1), LANES * len(solver.neighbors)):
            lane(solver.neighbors, slot).particles = dummy_of(solver)  # The last row is the pattern of an empty one.
        parallel_for(state, list_chunks, 0, chunks, 2)
