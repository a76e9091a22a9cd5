"""The solver for soft bodies. Each is a boundary ring of particles that keeps its area and returns to its rest shape.

One soft constraint keeps the area. Its impulse acts as a pressure, which pushes every particle along its normal.

Shape matching restores the shape (Müller, Heidelberger, Teschner and Gross, 2005). It finds the rigid pose of the rest
shape that best fits the particles, and pulls each particle towards its place in that pose with a spring. The springs
cancel each other, so they neither push nor rotate the body as a whole.
"""

import math

from sandbox.core.base.vectors import clamp, cross, direction, dot, length, perpendicular, rotate
from sandbox.core.solver.softness import softness
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import SoftBodyRecord
from sandbox.jit import inline, kernel, maximum, minimum, push, resize, vec

AREA_CYCLES = 0.2
"""The frequency of the area constraint, in cycles per substep."""
AREA_DAMPING = 8.0
"""The damping ratio of the area constraint. With less, a heavy load would bounce ever higher on a soft body."""
MAX_AREA_SPEED = 3.0
"""The maximum speed at which the area constraint moves a boundary ring to correct its area, in m/s."""
SMOOTHING_FREQUENCY = 0.15
"""The frequency of the spring that smooths kinks, as a multiple of the body's frequency times its particle count."""
MAX_SMOOTHING_PHASE = 0.6
"""The maximum frequency of the spring that smooths kinks, in radians per substep. An explicit spring must be slow."""


@kernel
def prepare_soft_bodies(state: State2D) -> None:
    """Load the particles of every soft body, and add a boundary ring for each body that has a movable particle."""
    rings, points = state.soft_body_solver.rings, state.soft_body_solver.points
    resize(rings, 0)
    resize(points, 0)
    for index, soft_body in enumerate(state.soft_bodies):
        first, body, moving = len(points), soft_body.first, False
        for _ in range(soft_body.count):
            point = points[push(points)]
            point.body, point.mass = body, state.bodies[body].mass
            point.rest_position = state.bodies[body].rest_position
            point.start = state.motion.sweeps[body].center - state.motion.sweeps[soft_body.first].center
            moving |= state.motion.inverse_masses[body].linear > 0.0
            body = state.bodies[body].next_in_ring
        if moving:
            ring = rings[push(rings)]
            ring.soft_body, ring.first, ring.end = index, first, len(points)
            ring.impulse = soft_body.pressure * state.h
    update_rings(state)


@kernel
def update_rings(state: State2D) -> None:
    """Compute each ring's area, and the gradient of that area at each particle, which is the constraint's Jacobian."""
    points, inverse_masses = state.soft_body_solver.points, state.motion.inverse_masses
    for point in points:
        point.position = point.start + state.motion.delta_positions[point.body].linear
    for ring in state.soft_body_solver.rings:
        ring.area = ring.inverse_effective_mass = ring.perimeter = 0.0
        for index in range(ring.first, ring.end):
            point, before = points[index], points[index - 1 if index > ring.first else ring.end - 1]
            after = points[index + 1 if index + 1 < ring.end else ring.first]
            point.area_gradient = perpendicular(before.position - after.position) * 0.5
            ring.area += 0.5 * dot(point.position, point.area_gradient)
            ring.perimeter += length(point.area_gradient)
            inverse_mass = inverse_masses[point.body].linear
            ring.inverse_effective_mass += dot(point.area_gradient, point.area_gradient) * inverse_mass


@inline
def apply_pressure(state: State2D, first: int, end: int, impulse: float) -> None:
    """Apply an impulse of the area constraint to the particles of one ring. A positive impulse pushes outwards."""
    motion = state.motion
    for index in range(first, end):
        point = state.soft_body_solver.points[index]
        inverse_mass = motion.inverse_masses[point.body].linear
        motion.velocities[point.body].linear += point.area_gradient * (impulse * inverse_mass)


@kernel
def match_shape(state: State2D, soft_body: SoftBodyRecord, first: int, end: int) -> None:
    """Apply one substep of the damped springs that pull a ring's particles towards the rest shape."""
    points, velocities = state.soft_body_solver.points, state.motion.velocities

    # Find the rigid pose and the rigid velocity that best fit the particles.
    mass, min_mass = 0.0, math.inf
    center = rest_center = velocity = fit = vec(0.0, 0.0)
    for index in range(first, end):
        point = points[index]
        mass = mass + point.mass
        center = center + point.position * point.mass
        rest_center = rest_center + point.rest_position * point.mass
        min_mass = minimum(point.mass, min_mass)
        velocity += velocities[point.body].linear * point.mass
    center, rest_center, velocity = center / mass, rest_center / mass, velocity / mass
    angular_momentum = inertia = 0.0
    for index in range(first, end):
        point = points[index]
        offset, rest = point.position - center, point.rest_position - rest_center
        fit += vec(dot(rest, offset), cross(rest, offset)) * point.mass
        angular_momentum += cross(offset, velocities[point.body].linear - velocity) * point.mass
        inertia += dot(offset, offset) * point.mass
    rotation = direction(fit, length(fit))
    angular_velocity = angular_momentum / maximum(inertia, 1e-30)

    # Measure each particle against that fit.
    for index in range(first, end):
        point, offset = points[index], points[index].position - center
        point.shape_error = rotate(point.rest_position - rest_center, rotation) - offset
        point.relative_velocity = velocities[point.body].linear - velocity - perpendicular(offset) * angular_velocity

    # One spring pulls each particle to its place. A second evens out neighbours' errors, so that dents are smooth.
    phase = math.tau * soft_body.hertz * state.h
    stiffness, damping = phase * phase / state.h, 2.0 * soft_body.damping_ratio * phase
    implicit = 1.0 / (1.0 + damping + phase * phase)  # This factor makes the first spring stable at any frequency.
    smoothing = minimum(SMOOTHING_FREQUENCY * phase * (end - first), MAX_SMOOTHING_PHASE)
    torque = 0.0
    for index in range(first, end):
        point = points[index]
        before = points[index - 1 if index > first else end - 1]
        after = points[index + 1 if index + 1 < end else first]
        kink = point.shape_error - (before.shape_error + after.shape_error) * 0.5
        kink_velocity = point.relative_velocity - (before.relative_velocity + after.relative_velocity) * 0.5
        pull = point.shape_error * stiffness - point.relative_velocity * damping
        point.shape_impulse = pull * implicit * point.mass
        point.shape_impulse += (kink * (smoothing * smoothing / state.h) - kink_velocity * (0.3 * smoothing)) * min_mass
        torque += cross(point.position - center, point.shape_impulse)

    # Apply the impulses, less the part that would rotate the whole body.
    for index in range(first, end):
        point = points[index]
        rotating = perpendicular(point.position - center) * (point.mass * torque / maximum(inertia, 1e-30))
        inverse_mass = state.motion.inverse_masses[point.body].linear
        velocities[point.body].linear += (point.shape_impulse - rotating) * inverse_mass


@kernel
def warm_start_soft_bodies(state: State2D) -> None:
    """Apply the shape-matching springs, which act once in a substep, and warm start the area constraints."""
    for ring in state.soft_body_solver.rings:
        match_shape(state, state.soft_bodies[ring.soft_body], ring.first, ring.end)
        apply_pressure(state, ring.first, ring.end, ring.impulse)


@kernel
def solve_soft_bodies(state: State2D, biased: bool) -> None:
    """Solve the area constraints. The relax pass first updates the rings, as the particles have just moved."""
    if not biased:
        update_rings(state)
    bias_rate, compliance = softness(AREA_CYCLES, AREA_DAMPING, state.h, biased)
    for ring in state.soft_body_solver.rings:
        max_bias = MAX_AREA_SPEED * ring.perimeter
        error = clamp((ring.area - state.soft_bodies[ring.soft_body].area) * bias_rate, -max_bias, max_bias)
        for index in range(ring.first, ring.end):
            point = state.soft_body_solver.points[index]
            error += dot(point.area_gradient, state.motion.velocities[point.body].linear)
        impulse = (ring.impulse - error / maximum(ring.inverse_effective_mass, 1e-30)) / (1.0 + compliance)
        apply_pressure(state, ring.first, ring.end, impulse - ring.impulse)
        ring.impulse = impulse


@kernel
def commit_soft_bodies(state: State2D) -> None:
    """Store each soft body's pressure, from which the next step warm starts."""
    for ring in state.soft_body_solver.rings:
        state.soft_bodies[ring.soft_body].pressure = ring.impulse / state.h
