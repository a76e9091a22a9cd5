"""Placing 2D shapes in the world, and boxing in what each can reach during the step."""

from sandbox.core.base.tolerances import MAX_MARGIN_TURN
from sandbox.core.base.vectors import lower_corner, rotate, upper_corner
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.broad_phase.bounds import update_proxy
from sandbox.core.broad_phase.carried_bodies import CARRIED, find_carried_bodies
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, inline, kernel, minimum, resize, vec


@inline
def swept_box(state: State2D, proxy: Proxy, start: Vec, end: Vec, swing: float) -> tuple[Vec, Vec]:
    """The corners of the box around a shape and its margin, as it moves from one offset to another."""
    low = high = vec(0.0, 0.0)
    for index in range(proxy.first_vertex, proxy.first_vertex + proxy.sides):
        point = state.broad_phase.rotated_vertices[index].point
        low, high = lower_corner(low, point), upper_corner(high, point)
    padding = vec(1.0, 1.0) * (proxy.radius + proxy.margin + swing)
    return (
        proxy.center + lower_corner(start, end) + low - padding,
        proxy.center + upper_corner(start, end) + high + padding,
    )


@kernel
def update_bounds(state: State2D, moving: bool) -> None:
    """Give each moving shape, or each still one, its place and its turned vertices, and add its bounds."""
    count, dt, regrouped = len(state.broad_phase.bounds), state.dt, state.broad_phase.steps_since_rebuild == 0
    resize(state.broad_phase.proxies, len(state.shapes))
    resize(state.broad_phase.traits, len(state.shapes))
    resize(state.broad_phase.rotated_vertices, len(state.vertices))
    resize(state.broad_phase.bounds, len(state.shapes))
    proxies, all_traits, all_bounds = state.broad_phase.proxies, state.broad_phase.traits, state.broad_phase.bounds
    paths, are_moving, any_riders = state.motion.sweeps, state.motion.moving, moving and find_carried_bodies(state)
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
            turn = abs(state.motion.velocities[shape.body].angular) * dt
            swing, whirling = minimum(turn, 2.0) * traits.max_extent, turn > MAX_MARGIN_TURN
            for vertex in range(shape.first_vertex, shape.first_vertex + shape.sides):
                state.broad_phase.rotated_vertices[vertex].point = rotate(state.vertices[vertex].point, path.rotation)
                state.broad_phase.rotated_vertices[vertex].normal = rotate(state.vertices[vertex].normal, path.rotation)
        if any_riders and state.broad_phase.carry_marks[shape.body] == CARRIED:
            proxy.constrained = whirling = True
        proxy.center, proxy.centroid_offset, proxy.fast_rotating = path.center + arm, arm, whirling
        proxy.margin = traits.margin + (0.0 if whirling else swing) + path.margin

        bounds = all_bounds[count]
        bounds.low, bounds.high = swept_box(state, proxy, vec(0.0, 0.0), path.velocity * dt, swing if whirling else 0.0)
        bounds.shape = index
        count += 1
    resize(state.broad_phase.bounds, count)
