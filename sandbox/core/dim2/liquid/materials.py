"""What sets liquids apart: viscosity, cohesion, and the meeting of two liquids. Plain water skips all of this."""

from sandbox.core.base.vectors import length
from sandbox.core.dim2.liquid.neighbors import dummy_of, neighbor_slots
from sandbox.core.dim2.liquid.particles import BLOCK_GRAIN
from sandbox.core.dim2.liquid.smoothing import PITCH, REACH, pace_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import LiquidRecord
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import LANES, clear, gather, inline, kernel, lane, maximum, minimum, resize

WATER_DAMPING = 0.0256
"""The artificial viscosity of each substep. With less, still water shivers."""
TUNED_SUBSTEP = 1 / 480
"""The substep at which the constants here hold for a spacing of 5 cm, in seconds. `pace_of` scales it."""
MAX_VISCOSITY = 0.9
"""The maximum fraction of its velocity relative to its neighbours that a particle loses in one substep."""
BLEND = 0.2
"""The factor that makes the viscous weights of a particle's neighbours add up to about 1."""
MAX_TENSION = 0.3
"""The stiffness of a liquid against being pulled apart at a cohesion of 1, as a fraction of that against squeezing."""
CORE, CORE_STIFFNESS = 0.9 * PITCH / REACH, 2.5
"""The distance within which cohesive particles repel each other, over the reach, and how hard. Pairs would merge."""
STIFFENING = 1.0
"""The rate at which a particle gets its stiffness back after it has left a lighter liquid, in 1/s."""


@inline
def collides(liquid: LiquidRecord, layer: int, mask: int) -> bool:
    """Return whether a liquid collides with something that is in `layer`, and collides with the layers of `mask`."""
    return (liquid.mask >> layer) & (mask >> liquid.layer) & 1 == 1


@inline
def viscosity_of(state: State2D, liquid: LiquidRecord) -> float:
    """Return a liquid's `Material.viscosity`. The square spreads the range from water to honey evenly."""
    return MAX_VISCOSITY * minimum(
        liquid.viscosity * liquid.viscosity * state.h / (TUNED_SUBSTEP * pace_of(state)), 1.0
    )


@inline
def cohesion_of(state: State2D, liquid: LiquidRecord) -> float:
    """Return a liquid's `Material.cohesion`. Shorter substeps make a liquid stiffer, but must not make it stickier."""
    return MAX_TENSION * minimum(liquid.cohesion * (state.h / (TUNED_SUBSTEP * pace_of(state))) ** 2, 1.0)


@kernel
def compare_liquids(state: State2D) -> None:
    """Decide which of the passes of this module the step needs."""
    solver = state.liquid_solver
    solver.is_mixed = solver.is_sticky = False
    solver.damping = WATER_DAMPING * minimum(2.0 * state.h / (TUNED_SUBSTEP * pace_of(state)), 1.0)
    present = 0  # A bit for each liquid that has particles. Beyond 63 liquids, some share a bit.
    for particle in state.liquid_particles:
        present |= 1 << particle.liquid % 63
    for one, liquid in enumerate(state.liquids):
        if liquid.density and present >> one % 63 & 1:
            solver.is_sticky |= liquid.viscosity + liquid.cohesion > 0.0
            for two in range(1, one):
                other = state.liquids[two]
                is_alike = other.density == liquid.density and collides(liquid, other.layer, other.mask)
                solver.is_mixed |= other.density > 0.0 and present >> two % 63 & 1 == 1 and not is_alike


@kernel
def load_materials_of(state: State2D, first: int, end: int) -> None:
    """Fill the `materials` of a range of blocks, and adapt each particle to neighbours of other liquids.

    A heavy particle takes the stiffness of its lightest neighbour, as a stiffer push would be unstable for that one.
    """
    solver = state.liquid_solver
    for particle in range(LANES * first, min(LANES * end, solver.count)):
        row, material = solver.identities[particle].liquid, solver.materials[particle]
        liquid, point = state.liquids[row], lane(solver.blocks, particle)
        material.viscosity, material.cohesion = viscosity_of(state, liquid), cohesion_of(state, liquid)
        material.density = liquid.density
        stiffness = minimum(point.stiffness * (1.0 + STIFFENING * solver.time_left), liquid.density)
        for slot in neighbor_slots(solver, particle):
            neighbor = lane(solver.neighbors, slot)
            if solver.is_mixed and neighbor.particles < solver.count:
                other_row = solver.identities[neighbor.particles].liquid
                other = state.liquids[other_row]
                if other_row == row or collides(liquid, other.layer, other.mask):
                    stiffness = minimum(other.density, stiffness)
                else:
                    neighbor.particles = dummy_of(solver)
        point.stiffness = stiffness


@kernel
def load_materials(state: State2D) -> None:
    solver = state.liquid_solver
    if solver.is_mixed or solver.is_sticky:
        resize(solver.materials, len(solver.places))
        parallel_for(state, load_materials_of, 0, len(solver.blocks), BLOCK_GRAIN)
        for slot in range(solver.count, len(solver.materials)):
            clear(solver.materials[slot])
    else:
        for block in solver.blocks:
            block.stiffness = minimum(block.stiffness * (1.0 + STIFFENING * solver.time_left), block.density)


@kernel
def apply_stickiness_to(state: State2D, first: int, end: int) -> None:
    solver = state.liquid_solver
    scale, repulsion = 1.0 / (REACH * solver.spacing), CORE_STIFFNESS * solver.spacing / state.h
    for index in range(first, end):
        block, own = solver.blocks[index], gather(solver.materials, LANES * index)
        impulse = block.velocity * 0.0
        for row in range(solver.spans[index].first, solver.spans[index].end):
            particles = solver.neighbors[row].particles
            place, other = gather(solver.places, particles), gather(solver.materials, particles)
            offset = ((place.coarse - block.coarse) + (place.fine - block.fine)) * scale
            distance = length(offset)
            near = maximum(1.0 - distance, 0.0)
            viscosity = (own.viscosity + other.viscosity) * near * (0.5 * BLEND)
            pull = (own.cohesion + other.cohesion) * minimum(distance - CORE, 0.0) * repulsion
            sliding = gather(solver.flows, particles).velocity - block.velocity
            impulse += (sliding * viscosity + offset * pull) * minimum(own.density, other.density)
        block.velocity += impulse / block.density


@kernel
def apply_stickiness(state: State2D) -> None:
    """Give the particles one substep of viscosity and cohesion.

    Viscosity blends each velocity with those of the neighbours (Monaghan's XSPH). Cohesion is a negative pressure,
    which the pressure pass applies. Here it gets the short-range push that keeps particles from pairing up.
    """
    solver = state.liquid_solver
    for particle in range(solver.count):
        solver.flows[particle].velocity = lane(solver.blocks, particle).velocity
    parallel_for(state, apply_stickiness_to, 0, len(solver.blocks), BLOCK_GRAIN)
