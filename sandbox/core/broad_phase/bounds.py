"""Placing shapes in the world, and boxing in what they can reach this step."""

from sandbox.core.base.vectors import length, lower_corner, rotate, upper_corner
from sandbox.core.bodies.motion import is_zero, pivot_of
from sandbox.core.broad_phase.carried_bodies import CARRIED, find_carried_bodies
from sandbox.core.constants import MAX_MARGIN_TURN, SPECULATIVE_MARGIN
from sandbox.core.state.collision import Bounds, Proxy
from sandbox.core.state.state import State
from sandbox.core.state.tables import (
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
    flat = (bounds.low.x <= high.x) & (bounds.high.x >= low.x) & (bounds.low.y <= high.y) & (bounds.high.y >= low.y)
    return flat & (bounds.low.z <= high.z) & (bounds.high.z >= low.z)


@inline
def is_sensor(shape: Shape, body: Body) -> bool:
    return shape.sensor if shape.overrides & OWN_SENSOR else body.sensor


@inline
def is_one_way(shape: Shape, body: Body) -> bool:
    return shape.one_way if shape.overrides & OWN_ONE_WAY else body.one_way


@inline
def surface_speed_of(shape: Shape, body: Body) -> float:
    return shape.surface_speed if shape.overrides & OWN_SURFACE_SPEED else body.surface_speed


@kernel
def update_proxy(state: State, index: int) -> None:
    """Fill in the part of a shape's proxy and traits that lasts until its body is edited, sleeps or wakes."""
    shape, proxy, traits = state.shapes[index], state.proxies[index], state.traits[index]
    body = state.bodies[shape.body]
    proxy.radius, proxy.inner_radius, proxy.body = shape.radius, shape.inner_radius, shape.body
    proxy.first_vertex, proxy.sides, proxy.is_box = shape.first_vertex, shape.sides, shape.is_box
    proxy.dynamic, proxy.static = body.kind == DYNAMIC, body.kind == STATIC
    proxy.friction = sqrt(shape.friction if shape.overrides & OWN_FRICTION else body.friction)
    proxy.restitution = shape.restitution if shape.overrides & OWN_RESTITUTION else body.restitution
    proxy.sensor, traits.one_way = is_sensor(shape, body), is_one_way(shape, body)
    traits.surface_speed = surface_speed_of(shape, body)
    traits.rolling_resistance = (
        shape.rolling_resistance if shape.overrides & OWN_ROLLING_RESISTANCE else body.rolling_resistance
    )
    traits.group, traits.fabric_id, traits.compound = body.group, body.fabric_id, body.compound
    traits.max_extent = shape.outer_radius + length(shape.centroid - pivot_of(body))
    traits.is_off_center = not is_zero(shape.centroid - pivot_of(body))
    traits.non_dynamic = not proxy.dynamic
    traits.margin = minimum(SPECULATIVE_MARGIN, shape.outer_radius + shape.radius)

    # An edit to a joint disturbs only its dynamic ends, but one filtered shape is enough for a pair.
    has_joints = state.nodes[shape.body].count > 0
    proxy.jointed = has_joints and proxy.dynamic
    proxy.filtered = has_joints or proxy.sensor or (body.group | body.fabric_id | body.layer | ~body.mask) != 0
    has_traits = traits.one_way or traits.compound or traits.surface_speed != 0.0 or traits.rolling_resistance != 0.0
    proxy.needs_traits = has_traits or not (proxy.dynamic and state.moving[shape.body])


@kernel
def update_bounds(state: State, moving: bool) -> None:
    """Give each moving shape, or each still one, its place and its turned vertices, and add its bounds."""
    count, dt, regrouped = len(state.bounds), state.dt, state.carried == 0
    resize(state.proxies, len(state.shapes))
    resize(state.traits, len(state.shapes))
    resize(state.placed, len(state.vertices))
    resize(state.bounds, len(state.shapes))
    proxies, all_traits, all_bounds = state.proxies, state.traits, state.bounds
    paths, are_moving, any_riders = state.paths, state.moving, moving and find_carried_bodies(state)
    for index, shape in enumerate(state.shapes):
        if shape.body == 0 or are_moving[shape.body] != moving:
            continue
        path, proxy, traits = paths[shape.body], proxies[index], all_traits[index]
        if regrouped or path.modified or proxy.fast_rotating:  # A body that was a rider may no longer be one.
            update_proxy(state, index)
        arm, swing, whirling = vec(0.0, 0.0), 0.0, False
        if traits.max_extent > 0.0:
            if traits.is_off_center:
                arm = rotate(shape.centroid - pivot_of(state.bodies[shape.body]), path.rotation)
            turn = abs(state.velocities[shape.body].angular) * dt
            swing, whirling = minimum(turn, 2.0) * traits.max_extent, turn > MAX_MARGIN_TURN
            for vertex in range(shape.first_vertex, shape.first_vertex + shape.sides):
                state.placed[vertex].point = rotate(state.vertices[vertex].point, path.rotation)
                state.placed[vertex].normal = rotate(state.vertices[vertex].normal, path.rotation)
        if any_riders and state.marks[shape.body] == CARRIED:
            proxy.jointed = whirling = True
        proxy.center, proxy.centroid_offset, proxy.fast_rotating = path.center + arm, arm, whirling
        proxy.margin = traits.margin + (0.0 if whirling else swing) + path.margin

        bounds = all_bounds[count]
        bounds.low, bounds.high = swept_box(state, proxy, vec(0.0, 0.0), path.velocity * dt, swing if whirling else 0.0)
        bounds.shape = index
        count += 1
    resize(state.bounds, count)
