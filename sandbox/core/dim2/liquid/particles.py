"""Loading the sorted particles into blocks, moving them, and taking them out again."""

import math
from typing import NamedTuple

from sandbox.core.base.vectors import clamp, dot, length
from sandbox.core.bodies.fields import sample_fields
from sandbox.core.dim2.liquid.grid import SLACK, expected_position, folded, unsorted_particles
from sandbox.core.dim2.liquid.smoothing import FAR
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import LiquidBlock, LiquidSolver
from sandbox.core.thread_pool import parallel_for
from sandbox.jit import (
    LANES,
    Vec,
    WideVec,
    any_lane,
    clear,
    copy,
    expect,
    inline,
    kernel,
    lane,
    like,
    resize,
    scatter_fields,
    vec,
)

BLOCK_GRAIN = 64
"""The minimum number of blocks that is worth handing to another thread."""
EVERY_LANE = (1 << LANES) - 1
MAX_SPEED = 1e4
"""The limit on each component of a particle's velocity, in m/s. It keeps every position finite."""


class WidePlace(NamedTuple):
    """The fields of eight `Place` records."""

    coarse: WideVec
    fine: WideVec


@inline
def position_of(solver: LiquidSolver, particle: int) -> Vec:
    """Return the position of a particle, relative to the origin."""
    return solver.places[particle].coarse + solver.places[particle].fine


@inline
def displace(solver: LiquidSolver, particle: int, displacement: Vec) -> None:
    lane(solver.blocks, particle).fine += displacement
    solver.places[particle].fine = lane(solver.blocks, particle).fine


@inline
def empty_lane(solver: LiquidSolver, particle: int) -> None:
    """Empty a lane: put its particle out of everything's reach, and mark it to be left out of the table."""
    point = lane(solver.blocks, particle)
    point.coarse = solver.places[particle].coarse = vec(FAR, FAR)
    point.velocity = point.velocity_increment = vec(0.0, 0.0)
    point.allowance, solver.identities[particle].liquid = math.inf, 0


@inline
def apply_fields_to(state: State2D, block: LiquidBlock) -> None:
    """Work out what gravity and the force fields do to a block in each substep."""
    settings, velocity = state.settings[0], block.velocity
    position = block.coarse + block.expected + like(state.liquid_solver.origin, velocity)
    acceleration, drag = sample_fields(state, position, velocity, settings.time, False)
    block.velocity_increment = (acceleration + like(settings.gravity, velocity)) * state.h
    block.damping_factor = 1.0 / (1.0 + drag * state.h)


@kernel
def load_blocks(state: State2D, first: int, end: int) -> None:
    solver, grid, particles = state.liquid_solver, state.liquid_solver.grid, unsorted_particles(state)
    for slot in range(LANES * first, min(LANES * end, solver.count)):
        old, new, identity = particles[grid.order[slot] + 1], lane(solver.blocks, slot), solver.identities[slot]
        new.coarse = old.position - solver.origin
        new.fine, new.velocity = old.position - solver.origin - new.coarse, old.velocity
        new.mean_strain, new.debt, new.stiffness = old.mean_strain, old.debt, old.stiffness
        new.density = state.liquids[old.liquid].density
        identity.serial, identity.liquid, identity.first_touch = old.serial, old.liquid, 0
        point = folded(solver, expected_position(solver, old))
        grid.xs[slot], grid.ys[slot], grid.sorted_keys[slot] = point.x, point.y, grid.keys[grid.order[slot]]
    for index in range(first, end):
        block = solver.blocks[index]
        travel = block.velocity * (0.5 * solver.time_left)
        block.expected, block.allowance = block.fine + travel, length(travel) + SLACK * solver.spacing
        block.wall_crowding = travel.x * 0.0
        apply_fields_to(state, block)
        scatter_fields(solver.places, LANES * index, EVERY_LANE, WidePlace(block.coarse, block.fine))


@kernel
def load_particles(state: State2D) -> None:
    """Copy the particles into blocks, in the order of the grid. A spare block and the dummy follow them."""
    solver, grid = state.liquid_solver, state.liquid_solver.grid
    solver.count = count = len(grid.order)
    blocks = (count + LANES - 1) // LANES
    slots = LANES * blocks + 1
    for rows in (grid.xs, grid.ys):
        expect(rows, slots + 2 * LANES)
    resize(solver.blocks, blocks)
    resize(solver.outruns, blocks)
    resize(solver.identities, slots)
    resize(solver.places, slots)
    resize(solver.flows, slots)
    resize(grid.sorted_keys, slots)
    resize(grid.xs, slots + 2 * LANES)
    resize(grid.ys, slots + 2 * LANES)
    clear(solver.blocks[blocks - 1])
    parallel_for(state, load_blocks, 0, blocks, BLOCK_GRAIN)
    for slot in range(count, slots - 1):
        empty_lane(solver, slot)
        lane(solver.blocks, slot).density = 1.0
    dummy = solver.places[slots - 1]
    dummy.coarse, dummy.fine = vec(-FAR, -FAR), vec(0.0, 0.0)
    clear(solver.flows[slots - 1])


@inline
def move_block(solver: LiquidSolver, index: int, time: float) -> None:
    block = solver.blocks[index]
    velocity = vec(clamp(block.velocity.x, -MAX_SPEED, MAX_SPEED), clamp(block.velocity.y, -MAX_SPEED, MAX_SPEED))
    block.velocity, block.fine = velocity, block.fine + velocity * time
    error = block.fine - block.expected
    solver.outruns[index] = any_lane(dot(error, error) > block.allowance * block.allowance)
    scatter_fields(solver.places, LANES * index, EVERY_LANE, WidePlace(block.coarse, block.fine))


@kernel
def move_blocks(state: State2D, first: int, end: int) -> None:
    for index in range(first, end):
        move_block(state.liquid_solver, index, state.h)


@kernel
def move_particles(state: State2D) -> bool:
    """Move the particles for one substep. Return False if one has gone beyond its allowance."""
    solver, is_outrun = state.liquid_solver, False
    parallel_for(state, move_blocks, 0, len(solver.blocks), BLOCK_GRAIN)
    for outruns in solver.outruns:
        is_outrun |= outruns
    return not is_outrun


@kernel
def take_back_move(state: State2D) -> None:
    for index in range(len(state.liquid_solver.blocks)):
        move_block(state.liquid_solver, index, -state.h)


@kernel
def store_blocks(state: State2D, first: int, end: int) -> None:
    solver = state.liquid_solver
    for slot in range(LANES * first, min(LANES * end, solver.count)):
        old, new = lane(solver.blocks, slot), solver.stored[slot + 1]
        new.position, new.velocity = old.coarse + old.fine + solver.origin, old.velocity
        new.mean_strain, new.debt, new.stiffness = old.mean_strain, old.debt - old.crowding, old.stiffness
        new.serial, new.liquid = solver.identities[slot].serial, solver.identities[slot].liquid


@kernel
def store_particles(state: State2D) -> None:
    """Copy the particles from the blocks to `stored`, without the crushed ones.

    Each debt is stored less the particle's crowding, and gets the crowding of the next lists added. So whatever those
    lists reveal at a stroke, such as a neighbour that has just been emitted, becomes debt.
    """
    solver, stored, kept = state.liquid_solver, state.liquid_solver.stored, 1
    resize(stored, solver.count + 1)
    parallel_for(state, store_blocks, 0, len(solver.blocks), BLOCK_GRAIN)
    for row in range(1, len(stored)):
        if solver.identities[row - 1].liquid:
            if kept < row:
                copy(stored[kept], stored[row])
            kept += 1
    resize(stored, kept)
