"""Placing 2D shapes in the world, and computing the bounding box of all that each can reach during the step."""

from sandbox.core.base.tolerances import MAX_MARGIN_ROTATION
from sandbox.core.base.vectors import lower_corner, rotate, upper_corner
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.broad_phase.bounds import update_proxy
from sandbox.core.broad_phase.carried_bodies import CARRIED, find_carried_bodies
from sandbox.core.dim2.collision.manifold import rotate_vertex
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Vec, inline, kernel, minimum, resize, vec


@inline
def swept_box(state: State2D, proxy: Proxy, start: Vec, end: Vec, extra: float) -> tuple[Vec, Vec]:
    """Return the corners of the box around a shape that moves between two offsets, padded by its margin and `extra`."""
    low = high = vec(0.0, 0.0)
    for index in range(proxy.first_vertex, proxy.first_vertex + proxy.sides):
        point = state.broad_phase.rotated_vertices[index].point
        low, high = lower_corner(low, point), upper_corner(high, point)
    padding = vec(1.0, 1.0) * (proxy.radius + proxy.margin + extra)
    low = proxy.center + lower_corner(start, end) + low - padding
    return low, proxy.center + upper_corner(start, end) + high + padding


@kernel
def update_bounds(state: State2D) -> None:
    """Update the proxy and the rotated vertices of each moving shape, and append its bounds.

    The distance that rotation moves a vertex is added to the shape's margin. A shape that rotates too fast for that is
    marked `fast_rotating` instead, and only its bounds grow.
    """
    broad_phase, motion, dt = state.broad_phase, state.motion, state.dt
    proxies, vertices, all_bounds = broad_phase.proxies, broad_phase.rotated_vertices, broad_phase.bounds
    count, rebuilt = len(all_bounds), broad_phase.steps_since_rebuild == 0
    resize(all_bounds, count + len(state.shapes) - broad_phase.still.count)
    any_carried = find_carried_bodies(state)
    for index, shape in enumerate(state.shapes):
        if shape.body == 0 or not motion.moving[shape.body]:
            continue
        sweep, proxy, traits = motion.sweeps[shape.body], proxies[index], broad_phase.traits[index]
        if rebuilt or sweep.modified or proxy.fast_rotating:  # A body that was carried may no longer be.
            update_proxy(state, index)
        offset, arc, fast_rotating = vec(0.0, 0.0), 0.0, False
        if traits.max_extent > 0.0:
            if traits.is_off_center:
                offset = rotate(shape.centroid - pivot_of(state.bodies[shape.body]), sweep.rotation)
            angle = abs(motion.velocities[shape.body].angular) * dt
            arc = minimum(angle, 2.0) * traits.max_extent  # No rotation moves a vertex by more than a diameter.
            fast_rotating = angle > MAX_MARGIN_ROTATION
            for vertex in range(shape.first_vertex, shape.first_vertex + shape.sides):
                rotate_vertex(vertices[vertex], state.vertices[vertex], sweep.rotation)
        if any_carried and broad_phase.carry_marks[shape.body] == CARRIED:
            proxy.constrained = fast_rotating = True
        proxy.center, proxy.centroid_offset, proxy.fast_rotating = sweep.center + offset, offset, fast_rotating
        proxy.margin = traits.margin + (0.0 if fast_rotating else arc) + sweep.margin

        bounds, extra = all_bounds[count], arc if fast_rotating else 0.0
        bounds.low, bounds.high = swept_box(state, proxy, vec(0.0, 0.0), sweep.velocity * dt, extra)
        bounds.shape = index
        count += 1
    resize(all_bounds, count)
