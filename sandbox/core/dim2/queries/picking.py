"""Point queries for picking bodies up with the mouse. They run between steps, and do not use the grid."""

import math

from sandbox.core.base.vectors import clamp, cross, dot, length, rotation_of, unrotate
from sandbox.core.dim2.collision.manifold import collide_hull_and_circle
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import DYNAMIC
from sandbox.jit import Vec, inline, kernel, maximum, minimum, vec


@kernel
def distance_to_body(state: State2D, index: int, x: float, y: float, reach: float) -> float:
    """Return the distance from a point to a body's surface, negative inside. Beyond `reach`, it may be too large."""
    body = state.bodies[index]
    offset = vec(x, y) - body.position
    nearest = math.inf if body.first_shape else length(offset)
    number = body.first_shape
    while number:
        shape = state.shapes[number]
        if length(offset) <= length(shape.centroid) + shape.outer_radius + shape.radius + reach:
            point = unrotate(offset, rotation_of(body.angle)) - shape.centroid
            found = collide_hull_and_circle(state.vertices, shape.first_vertex, shape.sides, shape.radius, point, 0.0)
            nearest = minimum(found.separation, nearest)
        number = shape.next
    return nearest


@inline
def nearer_dynamic(state: State2D, a: int, b: int, point: Vec) -> int:
    """Return whichever of two bodies is dynamic and nearer to a point, or 0 if neither is dynamic."""
    first, second = state.bodies[a], state.bodies[b]
    if first.kind != DYNAMIC:
        return b if second.kind == DYNAMIC else 0
    return a if second.kind != DYNAMIC or length(first.position - point) < length(second.position - point) else b


@kernel
def pick(state: State2D, x: float, y: float, reach: float) -> int:
    """Return the dynamic body that is nearest to a point and within `reach` of it, or 0.

    A point on a link or a triangle of a fabric picks the nearest dynamic particle of that link or triangle.
    """
    point = vec(x, y)
    best, nearest = 0, reach
    for index, body in enumerate(state.bodies):
        if body.kind == DYNAMIC:
            distance = maximum(distance_to_body(state, index, x, y, reach), 0.0)
            if distance <= nearest:  # The later body wins a tie, because it is drawn on top.
                best, nearest = index, distance
    for joint in state.joints:
        if joint.width > 0.0 and state.bodies[joint.a].fabric_id == state.bodies[joint.b].fabric_id:
            start = state.bodies[joint.a].position
            along = state.bodies[joint.b].position - start
            fraction = clamp(dot(point - start, along) / dot(along, along), 0.0, 1.0)
            distance = maximum(length(start + along * fraction - point) - 0.5 * joint.width, 0.0)
            if distance < nearest and nearer_dynamic(state, joint.a, joint.b, point):
                best, nearest = nearer_dynamic(state, joint.a, joint.b, point), distance
    for face in state.faces:
        if face.a and nearest > 0.0:
            a, b, c = state.bodies[face.a].position, state.bodies[face.b].position, state.bodies[face.c].position
            side = cross(b - a, point - a)
            if side * cross(c - b, point - b) > 0.0 and side * cross(a - c, point - c) > 0.0:
                best = nearer_dynamic(state, nearer_dynamic(state, face.a, face.b, point), face.c, point) or best
    return best
