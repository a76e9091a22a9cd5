"""Soft bodies: a rim of particles that keeps its area, and is drawn back to its shape.

The shape is matched as a whole (Müller, Heidelberger, Teschner and Gross, 2005): each particle has a spring
to its place in the pose that fits best. Those springs cancel, so they neither push nor turn the body.
"""

import math

from sandbox.core.base.vectors import clamp, cross, direction, dot, length, perpendicular, rotate
from sandbox.core.solver.softness import softness
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import SoftBodyRecord
from sandbox.jit import inline, kernel, maximum, minimum, push, resize, vec

AREA_CYCLES = 0.2
"""Frequency times the substep for the spring that keeps an area."""
AREA_DAMPING = 8.0
"""With less, a heavy load would bounce on it ever higher."""
AREA_SPEED = 3.0
"""m/s. The fastest that it moves the rim of a soft body that was squeezed."""
CREASE_PITCH = 0.15
"""A kink in a rim rings at this many times the body's frequency, for each particle."""
MAX_CREASE_TURN = 0.6
"""rad a substep. That spring is explicit."""


@kernel
def prepare_soft_bodies(state: State2D) -> None:
    resize(state.soft_body_solver.rings, 0)
    resize(state.soft_body_solver.points, 0)
    for index, blob in enumerate(state.soft_bodies):
        first, body, moving = len(state.soft_body_solver.points), blob.first, False
        for _ in range(blob.count):
            point = state.soft_body_solver.points[push(state.soft_body_solver.points)]
            point.body, point.rest, point.mass = body, state.bodies[body].rest_position, state.bodies[body].mass
            point.start = state.motion.sweeps[body].center - state.motion.sweeps[blob.first].center
            moving |= state.motion.inverse_masses[body].linear > 0.0
            body = state.bodies[body].next_in_ring
        if moving:
            rim = state.soft_body_solver.rings[push(state.soft_body_solver.rings)]
            rim.soft_body, rim.first, rim.end, rim.impulse = (
                index,
                first,
                len(state.soft_body_solver.points),
                blob.pressure * state.h,
            )
    measure_rims(state)


@kernel
def measure_rims(state: State2D) -> None:
    """Find each rim's area, and how that grows as each particle moves."""
    points = state.soft_body_solver.points
    for point in points:
        point.position = point.start + state.motion.delta_positions[point.body].linear
    for rim in state.soft_body_solver.rings:
        rim.area = rim.inverse_effective_mass = rim.perimeter = 0.0
        for index in range(rim.first, rim.end):
            point, before = points[index], points[index - 1 if index > rim.first else rim.end - 1]
            after = points[index + 1 if index + 1 < rim.end else rim.first]
            point.outward = perpendicular(before.position - after.position) * 0.5
            rim.area += 0.5 * dot(point.position, point.outward)
            rim.perimeter += length(point.outward)
            rim.inverse_effective_mass += (
                dot(point.outward, point.outward) * state.motion.inverse_masses[point.body].linear
            )


@inline
def inflate(state: State2D, first: int, end: int, impulse: float) -> None:
    for index in range(first, end):
        point = state.soft_body_solver.points[index]
        state.motion.velocities[point.body].linear += point.outward * (
            impulse * state.motion.inverse_masses[point.body].linear
        )


@kernel
def restore_shape(state: State2D, blob: SoftBodyRecord, first: int, end: int) -> None:
    points, mass, lightest = state.soft_body_solver.points, 0.0, math.inf
    center = rest_center = drift = fit = vec(0.0, 0.0)
    for index in range(first, end):
        point = points[index]
        mass = mass + point.mass
        center = center + point.position * point.mass
        rest_center = rest_center + point.rest * point.mass
        lightest = minimum(point.mass, lightest)
        drift += state.motion.velocities[point.body].linear * point.mass
    center, rest_center, drift = center / mass, rest_center / mass, drift / mass
    momentum = inertia = 0.0
    for index in range(first, end):
        point = points[index]
        arm, rest = point.position - center, point.rest - rest_center
        fit += vec(dot(rest, arm), cross(rest, arm)) * point.mass
        momentum += cross(arm, state.motion.velocities[point.body].linear - drift) * point.mass
        inertia += dot(arm, arm) * point.mass

    rotation = direction(fit, length(fit))
    spin = momentum / maximum(inertia, 1e-30)
    turn = math.tau * blob.hertz * state.h
    pull, damping = turn * turn / state.h, 2.0 * blob.damping_ratio * turn
    implicit = 1.0 / (1.0 + damping + turn * turn)  # Stable at any frequency.
    crease = minimum(CREASE_PITCH * turn * (end - first), MAX_CREASE_TURN)
    for index in range(first, end):
        point, arm = points[index], points[index].position - center
        point.shape_error = rotate(point.rest - rest_center, rotation) - arm
        point.relative_velocity = state.motion.velocities[point.body].linear - drift - perpendicular(arm) * spin

    # A second spring evens out the displacements of neighbours, so that the rim dents smoothly.
    torque = 0.0
    for index in range(first, end):
        point = points[index]
        before = points[index - 1 if index > first else end - 1]
        after = points[index + 1 if index + 1 < end else first]
        kink = point.shape_error - (before.shape_error + after.shape_error) * 0.5
        flutter = point.relative_velocity - (before.relative_velocity + after.relative_velocity) * 0.5
        point.push = (point.shape_error * pull - point.relative_velocity * damping) * implicit * point.mass
        point.push += (kink * (crease * crease / state.h) - flutter * (0.3 * crease)) * lightest
        torque += cross(point.position - center, point.push)
    for index in range(first, end):
        point = points[index]
        unturning = perpendicular(point.position - center) * (point.mass * torque / maximum(inertia, 1e-30))
        state.motion.velocities[point.body].linear += (point.push - unturning) * state.motion.inverse_masses[
            point.body
        ].linear


@kernel
def warm_start_soft_bodies(state: State2D) -> None:
    for rim in state.soft_body_solver.rings:
        restore_shape(state, state.soft_bodies[rim.soft_body], rim.first, rim.end)
        inflate(state, rim.first, rim.end, rim.impulse)


@kernel
def solve_soft_bodies(state: State2D, biased: bool) -> None:
    if not biased:
        measure_rims(state)
    rate, give = softness(AREA_CYCLES, AREA_DAMPING, state.h, biased)
    for rim in state.soft_body_solver.rings:
        most = AREA_SPEED * rim.perimeter
        excess = clamp((rim.area - state.soft_bodies[rim.soft_body].area) * rate, -most, most)
        for index in range(rim.first, rim.end):
            excess += dot(
                state.soft_body_solver.points[index].outward,
                state.motion.velocities[state.soft_body_solver.points[index].body].linear,
            )
        impulse = (rim.impulse - excess / maximum(rim.inverse_effective_mass, 1e-30)) / (1.0 + give)
        inflate(state, rim.first, rim.end, impulse - rim.impulse)
        rim.impulse = impulse


@kernel
def commit_soft_bodies(state: State2D) -> None:
    for rim in state.soft_body_solver.rings:
        state.soft_bodies[rim.soft_body].pressure = rim.impulse / state.h
