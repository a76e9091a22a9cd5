"""What colliders do to the places of particles: they add crowding, and no particle may cross them.

A wall adds crowding in place of the liquid that it keeps out, so that pressure holds particles off it. Nothing rests on
pressure alone, though: after each move, a particle is put back outside the plane that parted it from each collider.
"""

import math

from sandbox.core.base.vectors import clamp, direction, dot, length, perpendicular, rotate, rotation_of, unrotate
from sandbox.core.dim2.collision.one_way import MIN_UPWARD_NORMAL
from sandbox.core.dim2.liquid.colliders import surface_near
from sandbox.core.dim2.liquid.grid import SLACK
from sandbox.core.dim2.liquid.particles import displace, empty_lane, position_of
from sandbox.core.dim2.liquid.pressure import MAX_STRAIN, strain_of
from sandbox.core.dim2.liquid.smoothing import REACH, WALL_REACH, WALL_WEIGHT
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import Collider, LiquidSolver, Touch
from sandbox.jit import Vec, inline, kernel, lane, minimum, push, resize, vec

GUARD_GAP = 0.1
"""The distance from a collider to which a particle is put back if it has come nearer, in spacings."""
GUARD_ROUNDS = 3
"""The number of times that a particle in a corner is put outside each of its planes in turn."""
MAX_OPPOSED_COSINE = -0.5
"""The cosine between two normals below which their walls can squeeze a particle."""
COVER_TOLERANCE = 0.002
"""The height above a nearer collider's surface up to which a point counts as covered by it, in spacings."""


@inline
def lets_through(state: State2D, collider: Collider, touch: Touch) -> bool:
    """Return whether a particle passes through a one-way collider, because it is not above it."""
    up = perpendicular(rotation_of(state.bodies[state.liquid_solver.bodies[collider.a].body].angle))
    return touch.separation < 0.0 or dot(touch.local_normal, up) < MIN_UPWARD_NORMAL


@inline
def is_nearer(solver: LiquidSolver, first: int, second: int) -> bool:
    """Return whether one touch of a particle is nearer than another. Of two that are equally near, the older is."""
    separation, other = solver.touches[first].separation, solver.touches[second].separation
    return separation < other or (separation == other and first < second)


@inline
def is_covered(solver: LiquidSolver, index: int) -> bool:
    """Return whether a touch's point lies behind the surface of a nearer collider, as it does at a seam."""
    touch = solver.touches[index]
    other = solver.identities[touch.particle].first_touch
    while other:
        rival = solver.touches[other]
        is_behind = (
            touch.separation * dot(touch.normal, rival.normal) > rival.separation - COVER_TOLERANCE * solver.spacing
        )
        is_as_large = solver.colliders[rival.collider].weight >= solver.colliders[touch.collider].weight
        if is_nearer(solver, other, index) and is_behind and is_as_large:
            return True
        other = rival.next
    return False


@inline
def exposure_of(solver: LiquidSolver, index: int) -> float:
    """Return the fraction of a touch's crowding that counts, because no nearer touch stands for the same liquid.

    That is all of it in a square corner, and less the more alike the normals are. Otherwise the many small faces of a
    crater would add up to a wall that is too stiff for the substep, and that shoots particles out.
    """
    touch, exposure = solver.touches[index], 1.0
    other, weight = solver.identities[touch.particle].first_touch, solver.colliders[touch.collider].weight
    while other:
        rival = solver.touches[other]
        if is_nearer(solver, other, index) and not rival.is_covered:
            likeness = 1.0 - length(touch.normal - rival.normal) / math.sqrt(2.0)
            exposure = minimum(
                1.0 - likeness * minimum(solver.colliders[rival.collider].weight / weight, 1.0), exposure
            )
        other = rival.next
    return exposure


@inline
def frame_of(solver: LiquidSolver, touch: Touch) -> tuple[Vec, Vec]:
    """Return the present origin and rotation of the frame in which a touch's plane is fixed.

    For a link, that frame follows the nearest point and does not rotate. A short link can flip over in one substep.
    """
    collider = solver.colliders[touch.collider]
    if collider.shape:
        return collider.center, collider.rotation
    a, b = solver.bodies[collider.a].center, solver.bodies[collider.b].center
    return a + (b - a) * touch.fraction, vec(1.0, 0.0)


@kernel
def measure_touches(state: State2D) -> None:
    """Find the gap and the normal of each touch."""
    solver = state.liquid_solver
    for collider in solver.colliders:
        for index in range(collider.first_touch, collider.end_touch):
            touch = solver.touches[index]
            touch.point = unrotate(position_of(solver, touch.particle) - collider.center, collider.rotation)
            surface = surface_near(state, collider, touch.point)
            touch.separation, touch.local_normal = surface.separation, surface.normal
            touch.normal = rotate(surface.normal, collider.rotation)
            if not collider.shape:
                touch.fraction = clamp(0.5 + 0.5 * touch.point.x / collider.half_length, 0.0, 1.0)
                touch.point = position_of(solver, touch.particle) - frame_of(solver, touch)[0]
                touch.local_normal = touch.normal
            if collider.one_way and lets_through(state, collider, touch):
                touch.separation = math.inf


@kernel
def add_wall_crowding(state: State2D) -> None:
    """List the touches that press on their particles, and add up the crowding that those give each particle."""
    solver, scale = state.liquid_solver, 1.0 / (WALL_REACH * state.liquid_solver.spacing)
    resize(solver.pressing, 0)
    for particle in solver.touched:
        total, index = 0.0, solver.identities[particle].first_touch
        while index:
            touch = solver.touches[index]
            touch.is_covered, touch.slope = touch.separation * scale < 1.0 and is_covered(solver, index), 0.0
            index = touch.next
        index = solver.identities[particle].first_touch
        while index:
            touch = solver.touches[index]
            near = minimum(1.0 - touch.separation * scale, 1.0)
            if near > 0.0 and not touch.is_covered:
                weight = (
                    WALL_WEIGHT * solver.colliders[touch.collider].weight * exposure_of(solver, index) * near * near
                )
                total, touch.slope = total + weight * near, weight * (3.0 / WALL_REACH)
                solver.pressing[push(solver.pressing)] = index
            index = touch.next
        lane(solver.blocks, particle).wall_crowding = total


@inline
def clearance_of(solver: LiquidSolver, touch: Touch, position: Vec) -> float:
    """Return how far a point is outside the plane of a touch, beyond the guard's gap. The plane moves with its body."""
    collider = solver.colliders[touch.collider]
    origin, rotation = frame_of(solver, touch)
    moved = unrotate(position - origin, rotation) - touch.point
    return touch.separation + dot(moved, touch.local_normal) - GUARD_GAP * solver.spacing * collider.weight


@inline
def deepest_touch(solver: LiquidSolver, particle: int, position: Vec) -> tuple[int, float]:
    """Return the touch of a particle whose plane a position is deepest behind, and the clearance there."""
    deepest, lowest, index = 0, math.inf, solver.identities[particle].first_touch
    while index:
        clearance = clearance_of(solver, solver.touches[index], position)
        if clearance < lowest:
            deepest, lowest = index, clearance
        index = solver.touches[index].next
    return deepest, lowest


@inline
def brake(state: State2D, particle: int, displacement: Vec) -> None:
    """Take from a particle that has been put back the velocity that carried it too far. This never adds energy.

    A light body gives way to a heavy particle, until its joints or contacts bring it back. A particle that kept its
    velocity there would be sped up by the pressure behind it, without ever moving and relieving that pressure.
    """
    point, distance = lane(state.liquid_solver.blocks, particle), length(displacement)
    outward = direction(displacement, distance)
    point.velocity += outward * clamp(-dot(point.velocity, outward), 0.0, distance / state.h)


@kernel
def guard_particle(state: State2D, particle: int) -> None:
    """Put a particle back outside all its planes. If no such place is near, it has been crushed, and is removed."""
    solver, start = state.liquid_solver, position_of(state.liquid_solver, particle)
    position, tolerance = start, -0.8 * GUARD_GAP * solver.spacing
    for attempt in range(2 * GUARD_ROUNDS + 3):
        index, clearance = deepest_touch(solver, particle, position)
        touch = solver.touches[index]
        origin, rotation = frame_of(solver, touch)
        if attempt and clearance >= tolerance * solver.colliders[touch.collider].weight:
            point = lane(solver.blocks, particle)
            if (
                length(point.fine + position - start - point.expected)
                > point.allowance + (REACH - SLACK) * solver.spacing
            ):
                break  # The walls there are not listed.
            displace(solver, particle, position - start)
            brake(state, particle, position - start)
            return
        if attempt < 2 * GUARD_ROUNDS:
            position -= rotate(touch.local_normal, rotation) * clearance
        else:  # The corner is too sharp to get out of in this way, so the particle rides along with it.
            position = origin + rotate(touch.point, rotation)
    empty_lane(solver, particle)


@kernel
def guard_particles(state: State2D) -> None:
    """Keep every particle on its own side of each collider, after both have moved."""
    solver = state.liquid_solver
    for index in range(1, len(solver.touches)):
        touch = solver.touches[index]
        is_behind = clearance_of(solver, touch, position_of(solver, touch.particle)) < 0.0
        if is_behind and solver.identities[touch.particle].liquid:
            guard_particle(state, touch.particle)


@kernel
def remove_squeezed(state: State2D) -> None:
    """Remove each particle that two bodies squeeze beyond the maximum strain. It would be fired like a wet pip."""
    solver = state.liquid_solver
    for particle in solver.touched:
        point, index = lane(solver.blocks, particle), solver.identities[particle].first_touch
        while index and strain_of(point) >= MAX_STRAIN:
            touch, other = solver.touches[index], solver.touches[index].next
            while other and touch.slope:
                rival = solver.touches[other]
                is_opposed = rival.slope > 0.0 and dot(touch.normal, rival.normal) < MAX_OPPOSED_COSINE
                a, b = solver.colliders[touch.collider], solver.colliders[rival.collider]
                is_closing = solver.bodies[a.a].allowance + solver.bodies[b.a].allowance > 0.0
                if is_opposed and is_closing and a.a != b.a and a.shape and b.shape and a.weight == b.weight == 1.0:
                    empty_lane(solver, particle)
                other = rival.next
            index = touch.next
