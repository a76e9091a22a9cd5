"""The two passes that keep a liquid's volume: one measures the pressure of each particle, and one applies it."""

from typing import Any, NamedTuple

from sandbox.core.base.vectors import clamp, dot
from sandbox.core.dim2.liquid.particles import BLOCK_GRAIN, EVERY_LANE
from sandbox.core.dim2.liquid.smoothing import FADING, REACH, RELAXATION, REST, WEIGHT, pressure_per_strain
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import LiquidSolver
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import LANES, Lanes, WideVec, gather, inline, kernel, maximum, minimum, scatter_fields, sqrt

MAX_STRAIN = 0.2
"""The strain beyond which the pressure rises no more."""
SHOCK_DAMPING, MAX_DAMPING = 9.0, 0.32
"""The artificial viscosity that is added for each spacing that a pair closes in a substep, and its maximum."""
TINY = 1e-12
"""A number that keeps fading values away from subnormal floats, which are slow."""


class WideFlow(NamedTuple):
    """The fields of eight `Flow` records."""

    velocity: WideVec
    pressure: Lanes
    density: Lanes


@inline
def strain_of(particles: Any) -> Any:
    """Return the strain of a block of particles, or of one lane."""
    return clamp(particles.crowding + particles.wall_crowding - REST - particles.debt, 0.0, MAX_STRAIN)


@inline
def compression_of(particles: Any) -> Any:
    """Return the pressure of a block or a lane without any cohesion, in units of `pressure_per_strain`."""
    return maximum(strain_of(particles) - particles.mean_strain * RELAXATION, 0.0) * particles.stiffness


@inline
def measure_block(solver: LiquidSolver, index: int, with_slopes: bool) -> None:
    """Measure the crowding of a block, and if asked the slope that each neighbour gives it."""
    block, reach = solver.blocks[index], REACH * solver.spacing
    coarse, fine, total, steepness = block.coarse, block.fine, block.debt * 0.0, 20.0 * WEIGHT / (REACH * reach**4)
    for row in range(solver.spans[index].first, solver.spans[index].end):
        other = gather(solver.places, solver.neighbors[row].particles)
        offset = (coarse - other.coarse) + (fine - other.fine)
        near = maximum(reach - sqrt(dot(offset, offset)), 0.0)
        cube = near * near * near
        total += cube * near * (1.25 * reach - near)  # This is Wendland's function, times a quarter of reach⁵.
        if with_slopes:
            solver.neighbors[row].slope = offset * (cube * steepness)
    block.crowding = total * (4.0 * WEIGHT / reach**5)
    if solver.is_fresh:
        block.debt += block.crowding  # See `store_particles`.


@kernel
def measure_crowding_of(state: State2D, first: int, end: int) -> None:
    for index in range(first, end):
        measure_block(state.liquid_solver, index, False)


@kernel
def measure_crowding(state: State2D) -> None:
    parallel_for(state, measure_crowding_of, 0, len(state.liquid_solver.blocks), BLOCK_GRAIN)
    state.liquid_solver.is_fresh = False


@kernel
def measure_pressure_of(state: State2D, first: int, end: int) -> None:
    solver, scale = state.liquid_solver, pressure_per_strain(state)
    for index in range(first, end):
        measure_block(solver, index, True)
        block = solver.blocks[index]
        excess = maximum(block.crowding + block.wall_crowding - REST, 0.0)
        debt = block.debt + block.wall_crowding  # See `predict_wall_crowding`.
        block.debt = minimum(maximum(debt - TINY, 0.0), excess) * (1.0 - FADING)
        block.mean_strain += (strain_of(block) + TINY - block.mean_strain) * FADING
        pressure = compression_of(block) * scale
        if solver.is_sticky:  # A particle that lacks neighbours pulls. Those in the bulk do not, so it stays liquid.
            cohesion = gather(solver.materials, LANES * index).cohesion
            pressure += clamp(block.crowding - REST, -MAX_STRAIN, 0.0) * cohesion * block.stiffness * scale
        scatter_fields(solver.flows, LANES * index, EVERY_LANE, WideFlow(block.velocity, pressure, block.density))


@kernel
def apply_pressure_to(state: State2D, first: int, end: int) -> None:
    solver = state.liquid_solver
    shock, damping = SHOCK_DAMPING * state.h / solver.spacing, solver.damping
    for index in range(first, end):
        block, own = solver.blocks[index], gather(solver.flows, LANES * index)
        impulse = own.velocity * 0.0
        for row in range(solver.spans[index].first, solver.spans[index].end):
            other, slope = gather(solver.flows, solver.neighbors[row].particles), solver.neighbors[row].slope
            closing = dot(other.velocity - own.velocity, slope)
            viscosity = clamp(closing * shock + damping, damping, MAX_DAMPING) * minimum(own.density, other.density)
            impulse += slope * (own.pressure + other.pressure + closing * viscosity)
        block.velocity = (own.velocity + impulse / own.density + block.velocity_increment) * block.damping_factor


@kernel
def apply_pressure(state: State2D) -> None:
    """Give the particles one substep of pressure, artificial viscosity, gravity and fields."""
    solver = state.liquid_solver
    parallel_for(state, measure_pressure_of, 0, len(solver.blocks), BLOCK_GRAIN)
    solver.is_fresh = False
    parallel_for(state, apply_pressure_to, 0, len(solver.blocks), BLOCK_GRAIN)
