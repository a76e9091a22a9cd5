"""Finding the shapes and the links of fabrics that are near the liquid, and following them through the substeps."""

from sandbox.core.base.sorting import sort_from
from sandbox.core.base.vectors import clamp, direction, length, manhattan_length, rotate, small_rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.broad_phase.grid import query_box
from sandbox.core.dim2.collision.manifold import Manifold, collide_circles, collide_with_circle
from sandbox.core.dim2.liquid.smoothing import REACH
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.liquid import Collider, WetBody
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push, resize, vec

BODY_SLACK = 0.6
"""The distance by which a dynamic body may outrun its speed before its touches are listed again, in spacings."""
MAX_LOOKAHEAD = 16.0
"""The travel for which a body's touches are listed at once, in spacings, unless two substeps take it farther.

A very fast body would otherwise touch every particle of a pool, though it may keep that speed for only one substep.
"""
FLOAT32_ERROR = 3e-7
"""A bound on the relative error of a few operations in float32."""
FULL_WEIGHT_EXTENT = 1.0
"""The extent below which a body adds less crowding than a wall, in spacings. It would otherwise float too well."""


@inline
def surface_near(state: State2D, collider: Collider, point: Vec) -> Manifold:
    """Return the normal and the separation of a collider's surface at a point, which is in the collider's frame."""
    if collider.shape:
        return collide_with_circle(state, state.broad_phase.proxies[collider.shape], point, 0.0)
    nearest = vec(clamp(point.x, -collider.half_length, collider.half_length), 0.0)
    return collide_circles(nearest, collider.radius, point, 0.0)


@inline
def pose_of(state: State2D, wet: WetBody) -> tuple[Vec, float]:
    """Return a body's present centre of mass, relative to the origin, and its rotation so far in this step.

    The time-of-impact pass puts a body on its new path from the start of the step. A liquid must see it follow its old
    path until the impact, or else the jump would squeeze the liquid.
    """
    delta, sweep, time = (
        state.motion.delta_positions[wet.body],
        state.motion.sweeps[wet.body],
        state.dt - state.time_left,
    )
    ahead = 1.0 - time / sweep.start_time if time < sweep.start_time else 0.0
    center = sweep.center - state.liquid_solver.origin + delta.linear - wet.offset * ahead
    return center, delta.angular - wet.angle_offset * ahead


@inline
def distance_moved(state: State2D, wet: WetBody, offset: Vec, angle: float) -> float:
    """Return the maximum distance that a point of a body moves, if the body is displaced and rotated."""
    body = state.bodies[wet.body]
    extent = 0.0 if body.is_ball else body.max_extent + length(body.local_center - pivot_of(body))
    return length(offset) + abs(angle) * extent


@kernel
def allow_motion(state: State2D, wet: WetBody) -> None:
    """Give a body an allowance that covers where it is now, and its motion in the coming substeps."""
    velocity, (center, angle) = state.motion.velocities[wet.body], pose_of(state, wet)
    wet.listed_center, wet.listed_angle = wet.center, wet.angle
    wet.allowance = distance_moved(state, wet, center - wet.center, angle - wet.angle)
    if state.motion.moving[wet.body]:
        speed = distance_moved(state, wet, velocity.linear, velocity.angular)
        lookahead = maximum(2.0 * speed * state.h, MAX_LOOKAHEAD * state.liquid_solver.spacing)
        wet.allowance += minimum(speed * state.time_left, lookahead)
        wet.allowance += distance_moved(state, wet, wet.offset, wet.angle_offset)
        wet.allowance += BODY_SLACK * state.liquid_solver.spacing


@kernel
def add_wet_body(state: State2D, body: int) -> int:
    """Return a body's row of `solver.bodies`, which is added if need be."""
    solver = state.liquid_solver
    slot = solver.body_slots[body]
    if not (0 <= slot < len(solver.bodies) and solver.bodies[slot].body == body):
        solver.body_slots[body] = slot = push(solver.bodies)
        wet, delta = solver.bodies[slot], state.motion.delta_positions[body]
        wet.body = body
        if state.time_left == state.dt and state.motion.sweeps[body].start_time > 0.0:
            wet.offset, wet.angle_offset = delta.linear, delta.angular
        wet.center, wet.angle = pose_of(state, wet)
        allow_motion(state, wet)
    return slot


@kernel
def place_collider(state: State2D, collider: Collider) -> None:
    """Move a collider to where the liquid last saw its bodies."""
    solver = state.liquid_solver
    a, b = solver.bodies[collider.a], solver.bodies[collider.b]
    if collider.shape:
        proxy, rotation = state.broad_phase.proxies[collider.shape], small_rotation_of(a.angle)
        collider.center = a.center + rotate(proxy.center - state.motion.sweeps[a.body].center, rotation)
        collider.rotation = rotation if proxy.sides else vec(1.0, 0.0)
    else:
        collider.center, collider.half_length = (a.center + b.center) * 0.5, 0.5 * length(b.center - a.center)
        collider.rotation = direction(b.center - a.center, 2.0 * collider.half_length)


@kernel
def add_collider(state: State2D, shape: int, a: int, b: int, radius: float) -> None:
    """Add a shape of body `a`, or with a shape of 0 the link from `a` to `b`."""
    solver = state.liquid_solver
    collider = solver.colliders[push(solver.colliders)]
    collider.shape, collider.a, collider.b = shape, add_wet_body(state, a), add_wet_body(state, b)
    collider.radius, collider.weight, half_thickness = radius, 1.0, radius
    if shape:
        collider.one_way = state.broad_phase.traits[shape].one_way
        collider.weight = minimum(state.bodies[a].max_extent / (FULL_WEIGHT_EXTENT * solver.spacing), 1.0)
        half_thickness = 2.0 * state.shapes[shape].inner_radius
    collider.is_thin = 2.0 * half_thickness < REACH * solver.spacing and collider.weight == 1.0
    place_collider(state, collider)


@kernel
def find_shapes(state: State2D, low: Vec, high: Vec) -> None:
    """Fill `query_results` with the shapes that may enter a box, in order. Far out, their float32 bounds are coarse."""
    rounding = vec(1.0, 1.0) * (FLOAT32_ERROR * (manhattan_length(low) + manhattan_length(high)))
    query_box(state, low - rounding, high + rounding)
    sort_from(state.broad_phase.query_results, 0)


@kernel
def list_colliders(state: State2D) -> None:
    """List the solid shapes and the links that are near the box round the particles."""
    solver, grid = state.liquid_solver, state.liquid_solver.grid
    for wet in solver.bodies:
        allow_motion(state, wet)
    padding = vec(1.0, 1.0) * (grid.max_allowance + REACH * solver.spacing)
    low, high = solver.origin + grid.low - padding, solver.origin + grid.high + padding
    resize(solver.colliders, 0)
    resize(solver.body_slots, len(state.bodies))
    find_shapes(state, low, high)
    for shape in state.broad_phase.query_results:
        proxy = state.broad_phase.proxies[shape]
        if proxy.body and not proxy.sensor:
            add_collider(state, shape, proxy.body, proxy.body, 0.0)
    for link in state.joint_graph.link_colliders:
        joint = state.joints[link]
        a, b = state.motion.sweeps[joint.a], state.motion.sweeps[joint.b]
        reach = length(b.center - a.center) + joint.width + length(a.velocity) * state.dt
        is_near = low.x - reach < a.center.x < high.x + reach and low.y - reach < a.center.y < high.y + reach
        if is_near and not state.bodies[joint.b].sensor:
            add_collider(state, 0, joint.a, joint.b, 0.5 * joint.width)


@kernel
def are_bodies_on_course(state: State2D) -> bool:
    """Return whether every body that has a collider is within its allowance."""
    is_on_course = True
    for wet in state.liquid_solver.bodies:
        if state.motion.moving[wet.body]:
            center, angle = pose_of(state, wet)
            strayed = distance_moved(state, wet, center - wet.listed_center, angle - wet.listed_angle)
            is_on_course &= strayed <= wet.allowance
    return is_on_course


@kernel
def follow_bodies(state: State2D) -> None:
    """Move the colliders to where their bodies are now."""
    solver = state.liquid_solver
    for wet in solver.bodies:
        wet.center, wet.angle = pose_of(state, wet)
    for collider in solver.colliders:
        if solver.bodies[collider.a].allowance + solver.bodies[collider.b].allowance > 0.0:
            place_collider(state, collider)
