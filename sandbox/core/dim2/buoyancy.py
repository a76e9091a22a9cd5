"""Buoyancy in 2D. Water pushes a body up with the weight of the displaced water, at the centroid of that water.

Positions are measured from a point on the surface, so the water is all that lies below y = 0. Each shape gives a
submerged area and its first moment, which is the area times its centroid. Both are summed over the shapes of a body.
"""

import math

from sandbox.core.base.vectors import clamp, cross, dot, rotate, rotation_of
from sandbox.core.bodies.materials import is_sensor
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import Field, Shape
from sandbox.jit import Vec, inline, kernel, sqrt, vec


@inline
def submerged_circle(center: Vec, radius: float) -> tuple[float, Vec]:
    """Return the submerged area of a circle, and its first moment."""
    depth = clamp(-center.y, -radius, radius)
    half_chord = sqrt(radius * radius - depth * depth)
    area = radius * radius * math.acos(-depth / radius) + depth * half_chord
    return area, center * area - vec(0.0, 2.0 / 3.0 * half_chord**3)


@inline
def submerged_triangle(start: Vec, end: Vec) -> tuple[float, Vec]:
    """Return the signed area and first moment of the triangle between the origin and the submerged part of an edge.

    The sum over a closed outline is its submerged area. The waterline adds nothing, as it passes through the origin.
    """
    if start.y > 0.0 and end.y > 0.0:
        return 0.0, vec(0.0, 0.0)
    if start.y > 0.0 or end.y > 0.0:
        surface = start + (end - start) * (start.y / (start.y - end.y))
        start, end = (surface, end) if start.y > 0.0 else (start, surface)
    area = 0.5 * cross(start, end)
    return area, (start + end) * (area / 3.0)


@kernel
def submerged_shape(state: State2D, shape: Shape, center: Vec, rotation: Vec) -> tuple[float, Vec]:
    """Return the submerged area of a shape, and its first moment. Each end of a capsule counts as half of a circle.

    A rounded corner of a polygon counts as its chord, and the fraction of a circle that lies beyond that chord.
    """
    if shape.sides == 0:
        return submerged_circle(center, shape.radius)
    area, moment = 0.0, vec(0.0, 0.0)
    for side in range(shape.sides):
        vertex = state.vertices[shape.first_vertex + side]
        next_vertex = state.vertices[shape.first_vertex + (side + 1) % shape.sides]
        start = center + rotate(vertex.point, rotation)
        end = center + rotate(next_vertex.point, rotation)
        rounding = rotate(vertex.normal, rotation) * shape.radius
        part = submerged_triangle(start + rounding, end + rounding)
        area, moment = area + part[0], moment + part[1]
        if shape.radius > 0.0:
            onward, fraction = -rounding, 0.5
            if shape.sides > 2:
                sine, cosine = cross(vertex.normal, next_vertex.normal), dot(vertex.normal, next_vertex.normal)
                onward = rotate(next_vertex.normal, rotation) * shape.radius
                fraction = (math.atan2(sine, cosine) - sine) / math.tau
            across, cap = submerged_triangle(end + rounding, end + onward), submerged_circle(end, shape.radius)
            area, moment = area + across[0] + fraction * cap[0], moment + across[1] + cap[1] * fraction
    return area, moment


@kernel
def apply_buoyancy(state: State2D, index: int, water: Field) -> None:
    """Add the buoyancy and the drag of a water field to a body's velocity increments and damping factors.

    Buoyancy is computed once a step, at the pose that the body is heading for. Looking that far ahead steadies a light
    body, which would otherwise rock faster than the steps can follow.
    """
    motion, body, h = state.motion, state.bodies[index], state.h
    sweep, velocity, inverse = motion.sweeps[index], motion.velocities[index], motion.inverse_masses[index]
    origin, area, moment = vec(sweep.center.x, water.vector.y), 0.0, vec(0.0, 0.0)
    center = sweep.center + velocity.linear * state.dt - origin
    rotation = rotation_of(body.angle + velocity.angular * state.dt)
    number = body.first_shape
    while number:
        shape = state.shapes[number]
        if not is_sensor(shape, body):
            part = submerged_shape(state, shape, center + rotate(shape.centroid - pivot_of(body), rotation), rotation)
            area, moment = area + part[0], moment + part[1]
        number = shape.next
    if area <= 0.0:
        return
    displaced_mass = water.strength * area * (body.area_ratio if body.next_in_ring else 1.0)
    force = state.settings[0].gravity * -displaced_mass
    motion.velocity_increments[index].linear += force * (inverse.linear * h)
    motion.velocity_increments[index].angular += cross(moment / area - center, force) * inverse.angular * h
    density_ratio = displaced_mass * inverse.linear
    # The drag grows with the displaced mass. A body with under an eighth of that mass gets extra damping.
    damping = 1.0 / (1.0 + h * (water.parameter * density_ratio + max(density_ratio - 8.0, 0.0) * 8.0))
    motion.damping_factors[index].linear *= damping
    motion.damping_factors[index].angular *= damping
