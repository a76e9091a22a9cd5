"""Listing the touches: the pairs of a particle and a collider that may meet before the lists are made again."""

import math

from sandbox.core.base.vectors import dot, length, lower_corner, rotate, upper_corner
from sandbox.core.continuous.effort import spend_effort
from sandbox.core.dim2.liquid.colliders import FLOAT32_ERROR, list_colliders
from sandbox.core.dim2.liquid.grid import SLACK, cell_of, run_of
from sandbox.core.dim2.liquid.materials import collides
from sandbox.core.dim2.liquid.neighbors import dummy_of, neighbor_slots
from sandbox.core.dim2.liquid.smoothing import REACH
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import Collider, LiquidSolver
from sandbox.jit import (
    LANES,
    Lanes,
    Vec,
    WideVec,
    bits_of,
    copy,
    each_bit,
    inline,
    kernel,
    lane,
    like,
    maximum,
    push,
    resize,
    vec,
)

MAX_ACROSS_COSINE = -0.1
"""The cosine between the normals at two particles below which the particles are on opposite sides of a collider."""
RIVALS_PER_TEST = 8
"""The number of comparisons of two touches that count as one pair test of `continuous.effort`."""


@inline
def box_of(state: State2D, collider: Collider) -> tuple[Vec, Vec]:
    """Return the corners of the box round a collider, relative to its centre."""
    proxy, end = state.broad_phase.proxies[collider.shape], collider.rotation * collider.half_length
    low, high, radius = lower_corner(end, -end), upper_corner(end, -end), collider.radius
    if collider.shape:
        radius = proxy.radius
        for index in range(proxy.first_vertex, proxy.first_vertex + proxy.sides):
            corner = rotate(state.broad_phase.rotated_vertices[index].point, collider.rotation)
            low, high = lower_corner(corner, low), upper_corner(corner, high)
    return low - vec(radius, radius), high + vec(radius, radius)


@inline
def min_distances(state: State2D, collider: Collider, offset: WideVec, low: Vec, high: Vec) -> Lanes:
    """Return a lower bound on the distance from a collider to eight points, given the corners of its box."""
    distance = maximum(maximum(low.x - offset.x, offset.x - high.x), maximum(low.y - offset.y, offset.y - high.y))
    proxy = state.broad_phase.proxies[collider.shape]
    if not collider.shape:
        return maximum(abs(offset.y * collider.rotation.x - offset.x * collider.rotation.y) - collider.radius, distance)
    if not proxy.sides:
        return length(offset) - proxy.radius
    for index in range(proxy.first_vertex, proxy.first_vertex + proxy.sides):
        vertex = state.broad_phase.rotated_vertices[index]
        normal, height = rotate(vertex.normal, collider.rotation), dot(vertex.normal, vertex.point) + proxy.radius
        distance = maximum(offset.x * normal.x + offset.y * normal.y - height, distance)
    return distance


@inline
def spend_effort_on_rivals(state: State2D, index: int) -> None:
    """Count the work of comparing a new touch with those in its particle's list, which starts at `index`."""
    count = 0
    while index:
        count, index = count + 1, state.liquid_solver.touches[index].next
    for _ in range(count // RIVALS_PER_TEST):
        spend_effort(state)


@kernel
def add_touches(state: State2D, number: int, first: int, end: int, low: Vec, high: Vec) -> None:
    """Pair a collider with those of a range of particles that can come within the neighbours' reach of it."""
    solver, collider = state.liquid_solver, state.liquid_solver.colliders[number]
    a, b = solver.bodies[collider.a], solver.bodies[collider.b]
    margin, body = maximum(a.allowance, b.allowance) + (REACH - SLACK) * solver.spacing, state.bodies[b.body]
    for index in range(first // LANES, (end + LANES - 1) // LANES):
        block = solver.blocks[index]
        offset = block.coarse - like(collider.center, block.coarse) + block.expected
        rounding = FLOAT32_ERROR * (abs(offset.x) + abs(offset.y) + length(collider.center))
        for bit in each_bit(
            bits_of(min_distances(state, collider, offset, low, high) < block.allowance + margin + rounding)
        ):
            identity = solver.identities[LANES * index + bit]
            is_new = identity.first_touch < collider.first_touch
            if is_new and identity.liquid and collides(state.liquids[identity.liquid], body.layer, body.mask):
                spend_effort_on_rivals(state, identity.first_touch)
                touch = solver.touches[push(solver.touches)]
                touch.particle, touch.collider, touch.next = LANES * index + bit, number, identity.first_touch
                if not identity.first_touch:
                    solver.touched[push(solver.touched)] = touch.particle
                identity.first_touch = len(solver.touches) - 1


@kernel
def search_round(state: State2D, number: int) -> None:
    """Add the touches of one collider, from the cells that its box covers."""
    solver, grid, collider = state.liquid_solver, state.liquid_solver.grid, state.liquid_solver.colliders[number]
    low, high = box_of(state, collider)
    allowance = maximum(solver.bodies[collider.a].allowance, solver.bodies[collider.b].allowance)
    padding = vec(1.0, 1.0) * (allowance + grid.max_allowance + (REACH - SLACK) * solver.spacing)
    start = upper_corner(collider.center + low - padding, grid.low)
    stop = lower_corner(collider.center + high + padding, grid.high)
    cells = (stop - start) / (REACH * solver.spacing)
    if not (0.0 <= cells.x < math.inf and 0.0 <= cells.y < math.inf):
        return
    if (2.0 * cells.x + 2.0) * (cells.y + 2.0) > solver.count:
        add_touches(state, number, 0, solver.count, low, high)
        return
    (left, bottom), (right, top) = cell_of(solver, start), cell_of(solver, stop)
    for row in range(top - bottom + 1):
        first, end, wrapped = run_of(
            grid, (bottom + row) * grid.stride + left, min(max(right - left + 1, 0), grid.mask)
        )
        if first < end:
            add_touches(state, number, first, end, low, high)
        if wrapped:
            add_touches(state, number, 0, wrapped, low, high)


@kernel
def list_touches(state: State2D) -> None:
    """List the colliders and their touches. Drop the colliders that have none."""
    solver, colliders, kept = state.liquid_solver, state.liquid_solver.colliders, 0
    for particle in solver.touched:
        solver.identities[particle].first_touch = 0
        lane(solver.blocks, particle).wall_crowding = 0.0
    resize(solver.touched, 0)
    resize(solver.touches, 1)
    list_colliders(state)
    for number in range(len(colliders)):
        collider = colliders[kept]
        if kept < number:
            copy(collider, colliders[number])
        collider.first_touch = len(solver.touches)
        search_round(state, kept)
        collider.end_touch = len(solver.touches)
        if collider.end_touch > collider.first_touch:
            kept += 1
            for slot in (collider.a, collider.b):
                solver.moves_bodies |= state.motion.inverse_masses[solver.bodies[slot].body].linear > 0.0
    resize(colliders, kept)


@inline
def touch_between(solver: LiquidSolver, particle: int, collider: Collider) -> int:
    """Return the touch of a particle with a collider, or 0."""
    index = solver.identities[particle].first_touch
    while index >= collider.end_touch:
        index = solver.touches[index].next
    return index if index >= collider.first_touch else 0


@kernel
def cut_neighbors_at_walls(state: State2D) -> None:
    """Drop the pairs of neighbours that a thin collider comes between. The touches must have been measured."""
    solver = state.liquid_solver
    for collider in solver.colliders:
        for index in range(collider.first_touch, collider.end_touch if collider.is_thin else 0):
            touch = solver.touches[index]
            for slot in neighbor_slots(solver, touch.particle):
                neighbor = lane(solver.neighbors, slot)
                other = touch_between(solver, neighbor.particles, collider) if neighbor.particles < solver.count else 0
                if other and dot(solver.touches[other].normal, touch.normal) < MAX_ACROSS_COSINE:
                    neighbor.particles = dummy_of(solver)
