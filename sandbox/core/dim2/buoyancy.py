"""Water: a body is pushed up by the weight of what it displaces, at the centre of that."""

import math

from sandbox.core.base.vectors import clamp, cross, rotate, rotation_of
from sandbox.core.bodies.materials import is_sensor
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import Field, Shape
from sandbox.jit import Vec, inline, kernel, sqrt, vec


@inline
def sunk_disc(center: Vec, radius: float) -> tuple[float, Vec]:
    """The area of a disc below y = 0, and its first moment."""
    depth = clamp(-center.y, -radius, radius)
    half_chord = sqrt(radius * radius - depth * depth)
    area = radius * radius * math.acos(-depth / radius) + depth * half_chord
    return area, center * area - vec(0.0, 2.0 / 3.0 * half_chord**3)


@inline
def sunk_fan(start: Vec, end: Vec) -> tuple[float, Vec]:
    """The same for the triangle from the origin to the sunk part of an edge. Round an outline, these add up."""
    if start.y > 0.0 and end.y > 0.0:
        return 0.0, vec(0.0, 0.0)
    if start.y > 0.0 or end.y > 0.0:
        surface = start + (end - start) * (start.y / (start.y - end.y))
        start, end = (surface, end) if start.y > 0.0 else (start, surface)
    area = 0.5 * cross(start, end)
    return area, (start + end) * (area / 3.0)


@kernel
def sunk_shape(state: State2D, shape: Shape, center: Vec, rotation: Vec) -> tuple[float, Vec]:
    """Each end of a capsule counts as half of a whole disc."""
    if shape.sides == 0:
        return sunk_disc(center, shape.radius)
    area, moment = 0.0, vec(0.0, 0.0)
    for side in range(shape.sides):
        one = state.vertices[shape.first_vertex + side]
        two = state.vertices[shape.first_vertex + (side + 1) % shape.sides]
        start = center + rotate(one.point, rotation)
        end = center + rotate(two.point, rotation)
        swell = rotate(one.normal, rotation) * shape.radius
        part = sunk_fan(start + swell, end + swell)
        area, moment = area + part[0], moment + part[1]
        if shape.radius > 0.0:
            across, cap = sunk_fan(end + swell, end - swell), sunk_disc(end, shape.radius)
            area, moment = area + across[0] + 0.5 * cap[0], moment + across[1] + cap[1] * 0.5
    return area, moment


@kernel
def float_body(state: State2D, index: int, water: Field) -> None:
    """Buoyancy is worked out once a step, at the pose that the step is heading for.

    Looking that far ahead calms a light body, which would otherwise rock faster than steps can follow.
    """
    body, path, inverse, h = (
        state.bodies[index],
        state.motion.sweeps[index],
        state.motion.inverse_masses[index],
        state.h,
    )
    origin, area, moment = vec(path.center.x, water.vector.y), 0.0, vec(0.0, 0.0)
    motion, number = state.motion.velocities[index], body.first_shape
    center = path.center + motion.linear * state.dt - origin
    rotation = rotation_of(body.angle + motion.angular * state.dt)
    while number:
        shape = state.shapes[number]
        if not is_sensor(shape, body):
            part = sunk_shape(state, shape, center + rotate(shape.centroid - pivot_of(body), rotation), rotation)
            area, moment = area + part[0], moment + part[1]
        number = shape.next
    if area <= 0.0:
        return
    displaced = water.strength * area * (body.area_ratio if body.next_in_ring else 1.0)
    force = state.settings[0].gravity * -displaced
    state.motion.velocity_increments[index].linear += force * (inverse.linear * h)
    state.motion.velocity_increments[index].angular += cross(moment / area - center, force) * inverse.angular * h
    lightness = displaced * inverse.linear
    decay = 1.0 / (1.0 + h * (water.parameter * lightness + max(lightness - 8.0, 0.0) * 8.0))
    state.motion.damping_factors[index].linear *= decay
    state.motion.damping_factors[index].angular *= decay
