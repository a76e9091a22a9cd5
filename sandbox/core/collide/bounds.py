"""Placing shapes in the world, and boxing in what they can reach this step."""

from sandbox.core.collide.records import Bounds, Proxy
from sandbox.core.constants import MARGIN, MOST_MARGIN_TURN
from sandbox.core.records import DYNAMIC, STATIC
from sandbox.core.state import State
from sandbox.core.vectors import length, lower_corner, rotate, upper_corner
from sandbox.jit import Vec, inline, kernel, minimum, resize, sqrt, vec


@inline
def swept_box(state: State, proxy: Proxy, start: Vec, end: Vec) -> tuple[Vec, Vec]:
    """The corners of the box around a shape and its margin, as it moves from one offset to another."""
    low = high = vec(0.0, 0.0)
    for index in range(proxy.first_vertex, proxy.first_vertex + proxy.sides):
        point = state.placed[index].point
        low, high = lower_corner(low, point), upper_corner(high, point)
    padding = vec(proxy.radius + proxy.margin, proxy.radius + proxy.margin)
    return (
        proxy.center + lower_corner(start, end) + low - padding,
        proxy.center + upper_corner(start, end) + high + padding,
    )


@inline
def overlaps(bounds: Bounds, low: Vec, high: Vec) -> bool:
    return (bounds.low.x <= high.x) & (bounds.high.x >= low.x) & (bounds.low.y <= high.y) & (bounds.high.y >= low.y)


@kernel
def place_shapes(state: State) -> None:
    """Give every shape its proxy, its turned vertices and its bounds."""
    resize(state.proxies, len(state.shapes))
    resize(state.placed, len(state.vertices))
    resize(state.bounds, len(state.shapes))
    count = 0
    for index, shape in enumerate(state.shapes):
        if shape.body == 0:
            continue
        body, path, proxy = state.bodies[shape.body], state.paths[shape.body], state.proxies[index]
        has_joints = state.nodes[shape.body].count > 0
        center = body.position + rotate(shape.centroid, path.rotation)
        proxy.center = center
        proxy.arm = center - path.center
        proxy.radius = shape.radius
        proxy.core = shape.core
        proxy.friction = sqrt(body.friction)
        proxy.restitution = body.restitution
        proxy.body = shape.body
        proxy.first_vertex = shape.first_vertex
        proxy.sides = shape.sides
        proxy.dynamic = body.kind == DYNAMIC
        proxy.static = body.kind == STATIC
        proxy.jointed = has_joints and body.kind == DYNAMIC
        proxy.filtered = has_joints or (body.group | body.family | body.layer | ~body.mask) != 0
        proxy.fresh = shape.fresh
        proxy.is_box = shape.is_box

        # Sweeps follow straight lines, so the margin has to cover what spin adds.
        turn = minimum(abs(body.spin) * state.dt, MOST_MARGIN_TURN)
        swing = turn * (shape.reach + length(center - path.center))
        proxy.margin = minimum(MARGIN, shape.reach + shape.radius) + swing + path.margin

        for vertex in range(shape.first_vertex, shape.first_vertex + shape.sides):
            state.placed[vertex].point = rotate(state.vertices[vertex].point, path.rotation)
            state.placed[vertex].normal = rotate(state.vertices[vertex].normal, path.rotation)

        bounds = state.bounds[count]
        bounds.low, bounds.high = swept_box(state, proxy, vec(0.0, 0.0), path.velocity * state.dt)
        bounds.shape = index
        count += 1
    resize(state.bounds, count)
