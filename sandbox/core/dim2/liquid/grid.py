"""Sorting the particles into a hashed grid, by where they are expected to be half way through the rest of the step.

A cell is one reach high and half a reach wide. The cells of a row have consecutive keys, so the particles that may be
near a point lie in three runs.
"""

import math

from sandbox.core.base.vectors import dot, lower_corner, upper_corner
from sandbox.core.dim2.liquid.smoothing import REACH
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import LiquidParticle, LiquidSolver, ParticleGrid
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import Rows, Vec, inline, kernel, maximum, minimum, resize, sqrt, vec

SLACK = 0.5 * REACH
"""The distance by which a particle may stray from its expected path before it is sorted again, in spacings."""
FOLD = 8192
"""The period with which coordinates are folded, in spacings."""
PARTICLE_GRAIN = 1024
"""The minimum number of particles that is worth handing to another thread."""


@inline
def unsorted_particles(state: State2D) -> Rows[LiquidParticle]:
    """Return the particles to sort: those of the table at first, and later in the step the stored ones."""
    return state.liquid_solver.stored if state.liquid_solver.listings else state.liquid_particles


@inline
def expected_position(solver: LiquidSolver, particle: LiquidParticle) -> Vec:
    return particle.position - solver.origin + particle.velocity * (0.5 * solver.time_left)


@inline
def cell_of(solver: LiquidSolver, point: Vec) -> tuple[int, int]:
    """Return the column and the row of the cell that holds a point, which is measured from the origin."""
    scale = 1.0 / (REACH * solver.spacing)
    return math.floor(point.x * 2.0 * scale), math.floor(point.y * scale)


@inline
def folded(solver: LiquidSolver, point: Vec) -> Vec:
    """Return a point in spacings, mirrored to and fro into a small square. Mirroring never parts two neighbours."""
    turns = point * (1.0 / (FOLD * solver.spacing))
    return (
        vec(abs(turns.x - math.floor(turns.x + 0.25) - 0.25), abs(turns.y - math.floor(turns.y + 0.25) - 0.25)) * FOLD
    )


@inline
def run_of(grid: ParticleGrid, first_key: int, cells: int) -> tuple[int, int, int]:
    """Return the range of the particles in some consecutive cells, and the end of the part that wraps round to 0."""
    first = first_key & grid.mask
    end = min(first + cells, grid.mask + 1)
    return grid.cells[first], grid.cells[end], grid.cells[first + cells - end]


@kernel
def fit_grid(state: State2D) -> None:
    """Find the box round the particles, and choose a stride with which few of its cells share a key."""
    solver, grid, particles = state.liquid_solver, state.liquid_solver.grid, unsorted_particles(state)
    low, high, fastest = vec(math.inf, math.inf), vec(-math.inf, -math.inf), 0.0
    for row in range(1, len(particles)):
        particle = particles[row]
        point = expected_position(solver, particle)
        low, high = lower_corner(point, low), upper_corner(point, high)
        fastest = maximum(dot(particle.velocity, particle.velocity), fastest)
    grid.low, grid.high = low, high
    grid.max_allowance = sqrt(fastest) * 0.5 * solver.time_left + SLACK * solver.spacing
    size = 64
    while size < 2 * len(particles):
        size *= 2
    cells = (high - low) / (REACH * solver.spacing)
    widest = maximum(size / (cells.y + 4.0), 1.618 * sqrt(size))
    grid.mask, grid.stride = size - 1, int(minimum(2.0 * cells.x + 6.0, widest)) | 1


@kernel
def find_keys(state: State2D, first: int, end: int) -> None:
    solver, grid, particles = state.liquid_solver, state.liquid_solver.grid, unsorted_particles(state)
    for index in range(first, end):
        column, row = cell_of(solver, expected_position(solver, particles[index + 1]))
        grid.keys[index] = (row * grid.stride + column) & grid.mask


@kernel
def sort_particles(state: State2D) -> None:
    """Fill the grid's `order` and `cells` by a stable counting sort."""
    grid, count = state.liquid_solver.grid, len(unsorted_particles(state)) - 1
    fit_grid(state)
    cells, keys, total = grid.cells, grid.keys, 0
    resize(cells, grid.mask + 2)
    resize(keys, count)
    resize(grid.order, count)
    parallel_for(state, find_keys, 0, count, PARTICLE_GRAIN)
    for cell in range(len(cells)):
        cells[cell] = 0
    for key in keys:
        cells[key] += 1
    for cell in range(len(cells)):
        cells[cell] = total = total + cells[cell]
    for index in range(count - 1, -1, -1):
        cells[keys[index]] = place = cells[keys[index]] - 1
        grid.order[place] = index
