"""Placing shapes in the world, and boxing in what they can reach this step."""

from sandbox.core.collide.records import Bounds, Proxy, Traits
from sandbox.core.constants import MARGIN, MOST_MARGIN_TURN
from sandbox.core.records import (
    DYNAMIC,
    OWN_FRICTION,
    OWN_ONE_WAY,
    OWN_RESTITUTION,
    OWN_ROLLING_RESISTANCE,
    OWN_SENSOR,
    OWN_SURFACE_SPEED,
    STATIC,
    Body,
    Shape,
)
from sandbox.core.state import State
from sandbox.core.vectors import length, lower_corner, rotate, upper_corner
from sandbox.jit import Vec, inline, kernel, minimum, resize, sqrt, vec


@inline
def swept_box(state: State, proxy: Proxy, start: Vec, end: Vec, swing: float) -> tuple[Vec, Vec]:
    """The corners of the box around a shape and its margin, as it moves from one offset to another."""
    low = high = vec(0.0, 0.0)
    for index in range(proxy.first_vertex, proxy.first_vertex + proxy.sides):
        point = state.placed[index].point
        low, high = lower_corner(low, point), upper_corner(high, point)
    padding = vec(1.0, 1.0) * (proxy.radius + proxy.margin + swing)
    return (
        proxy.center + lower_corner(start, end) + low - padding,
        proxy.center + upper_corner(start, end) + high + padding,
    )


@inline
def overlaps(bounds: Bounds, low: Vec, high: Vec) -> bool:
    return (bounds.low.x <= high.x) & (bounds.high.x >= low.x) & (bounds.low.y <= high.y) & (bounds.high.y >= low.y)


@inline
def is_sensor(shape: Shape, body: Body) -> bool:
    return shape.sensor if shape.own & OWN_SENSOR else body.sensor


@inline
def is_one_way(shape: Shape, body: Body) -> bool:
    return shape.one_way if shape.own & OWN_ONE_WAY else body.one_way


@inline
def surface_speed_of(shape: Shape, body: Body) -> float:
    return shape.surface_speed if shape.own & OWN_SURFACE_SPEED else body.surface_speed


@inline
def load_material(proxy: Proxy, traits: Traits, shape: Shape, body: Body) -> bool:
    """Returns whether it is more than friction and bounce."""
    proxy.friction = sqrt(shape.friction if shape.own & OWN_FRICTION else body.friction)
    proxy.restitution = shape.restitution if shape.own & OWN_RESTITUTION else body.restitution
    proxy.sensor = is_sensor(shape, body)
    traits.one_way = one_way = is_one_way(shape, body)
    traits.surface_speed = speed = surface_speed_of(shape, body)
    rolling = shape.rolling_resistance if shape.own & OWN_ROLLING_RESISTANCE else body.rolling_resistance
    traits.rolling_resistance = rolling
    return one_way | (speed != 0.0) | (rolling != 0.0)


@kernel
def place_shapes(state: State, moving: bool) -> None:
    """Give each moving shape, or each still one, its proxy and its turned vertices, and add its bounds."""
    count, dt = len(state.bounds), state.dt
    resize(state.proxies, len(state.shapes))
    resize(state.traits, len(state.shapes))
    resize(state.placed, len(state.vertices))
    resize(state.bounds, len(state.shapes))
    proxies, all_traits, all_bounds, bodies, paths = (
        state.proxies,
        state.traits,
        state.bounds,
        state.bodies,
        state.paths,
    )
    are_moving, nodes, velocities = state.moving, state.nodes, state.velocities
    for index, shape in enumerate(state.shapes):
        owner = shape.body
        if owner == 0 or are_moving[owner] != moving:
            continue
        body, path, proxy, traits = bodies[owner], paths[owner], proxies[index], all_traits[index]
        has_joints, dynamic = nodes[owner].count > 0, body.kind == DYNAMIC
        center = body.position + rotate(shape.centroid, path.rotation)
        proxy.center = center
        proxy.arm = center - path.center
        proxy.radius = shape.radius
        proxy.core = shape.core
        proxy.body = owner
        proxy.first_vertex = shape.first_vertex
        proxy.sides = shape.sides
        proxy.dynamic = dynamic
        proxy.static = body.kind == STATIC
        proxy.jointed = has_joints & dynamic
        proxy.is_box = shape.is_box
        proxy.special = load_material(proxy, traits, shape, body) | body.compound | (not (dynamic & moving))
        # The joints of a still shape may change, and are looked up through whichever shape moves.
        proxy.filtered = has_joints | proxy.sensor | ((body.group | body.family | body.layer | ~body.mask) != 0)
        traits.compound = body.compound
        traits.swing = shape.reach + length(center - path.center)

        turn = abs(velocities[owner].angular) * dt
        swing = minimum(turn, 2.0) * traits.swing
        proxy.whirling = whirling = turn > MOST_MARGIN_TURN and swing > 0.0
        proxy.margin = minimum(MARGIN, shape.reach + shape.radius) + (0.0 if whirling else swing) + path.margin

        for vertex in range(shape.first_vertex, shape.first_vertex + shape.sides):
            state.placed[vertex].point = rotate(state.vertices[vertex].point, path.rotation)
            state.placed[vertex].normal = rotate(state.vertices[vertex].normal, path.rotation)

        bounds = all_bounds[count]
        bounds.low, bounds.high = swept_box(state, proxy, vec(0.0, 0.0), path.velocity * dt, swing if whirling else 0.0)
        bounds.shape, bounds.group, bounds.family, bounds.is_scenery = index, body.group, body.family, not dynamic
        count += 1
    resize(state.bounds, count)
