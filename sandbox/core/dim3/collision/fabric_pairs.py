"""The broad phase for the surfaces of fabrics: which solids come near which triangles of cloth and links of rope.

Particles have contacts of their own, and these are enough for a plane, and for cloth on a cuboid. What can pass between
particles is a round solid, or for a rope also the edge of a cuboid. Here such a solid is called a visitor.
"""

import math

from sandbox.core.base.vectors import dot, length, lower_corner, upper_corner
from sandbox.core.broad_phase.bounds import overlaps
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.dim3.collision.solids import height_over, swept_box
from sandbox.core.dim3.collision.triangles import is_cuboid
from sandbox.core.state.dim3 import PLANE, State3D
from sandbox.jit import Vec3, copy, inline, kernel, maximum, push, resize, vec

RUN = 16
"""So many consecutive pieces share one bounding box. They lie side by side in their fabric."""
SWERVE = 0.5
"""A visitor and a fabric that it drags may leave their courses by this fraction of the visitor's travel in a step."""


@inline
def has_fabric(state: State3D) -> bool:
    return len(state.faces) + len(state.joint_graph.link_colliders) > 1


@inline
def corners_of(state: State3D, piece: int) -> tuple[int, int, int]:
    """Return the particles of a piece. Pieces number the faces first, and then the links in
    `state.joint_graph.link_colliders`."""
    if piece < len(state.faces):
        face = state.faces[piece]
        return face.a, face.b, face.c
    joint = state.joints[state.joint_graph.link_colliders[piece - len(state.faces)]]
    return joint.a, joint.b, joint.b


@inline
def leeway_of(state: State3D, body: int) -> float:
    return SWERVE * length(state.linear_sweeps[body].velocity) * state.dt


@kernel
def add_visitor(state: State3D, shape: int, low: Vec3, high: Vec3) -> None:
    """List a solid, with the box around its course, if that overlaps a box around all fabrics."""
    body, solid = state.broad_phase.proxies[shape].body, state.placements[shape]
    if (
        state.bodies[body].fabric_id
        or solid.form == PLANE
        or (is_cuboid(solid) and len(state.joint_graph.link_colliders) == 0)
    ):
        return
    course, padding = state.linear_sweeps[body], vec(1.0, 1.0, 1.0) * leeway_of(state, body)
    start, end = (
        course.offset + course.velocity * state.motion.sweeps[body].start_time,
        course.offset + course.velocity * state.dt,
    )
    first, last = swept_box(state, shape, start, end)
    visitor = state.fabric_collision.nearby_solids[push(state.fabric_collision.nearby_solids)]
    visitor.low, visitor.high, visitor.shape = first - padding, last + padding, shape
    if not overlaps(visitor, low, high):
        resize(state.fabric_collision.nearby_solids, len(state.fabric_collision.nearby_solids) - 1)


@kernel
def find_visitors(state: State3D) -> None:
    resize(state.fabric_collision.particle_bounds, len(state.bodies))
    low, high = vec(math.inf, math.inf, math.inf), vec(-math.inf, -math.inf, -math.inf)
    for bounds in state.broad_phase.bounds:
        body = state.broad_phase.proxies[bounds.shape].body
        if state.bodies[body].fabric_id:
            copy(state.fabric_collision.particle_bounds[body], bounds)
            low, high = lower_corner(low, bounds.low), upper_corner(high, bounds.high)
    resize(state.broad_phase.query_results, 0)
    for number in range(state.broad_phase.still_levels if low.x <= high.x else 0):
        if state.broad_phase.levels[number].fabric_id == 0:
            query_level(state, state.broad_phase.levels[number], low, high)
    for shape in state.broad_phase.query_results:
        add_visitor(state, shape, low, high)
    for place in range(state.broad_phase.still_bounds, len(state.broad_phase.bounds)):
        if state.broad_phase.traits[state.broad_phase.bounds[place].shape].fabric_id == 0:
            add_visitor(state, state.broad_phase.bounds[place].shape, low, high)


@inline
def box_of_piece(state: State3D, a: int, b: int, c: int) -> tuple[Vec3, Vec3]:
    one, two, three = (
        state.fabric_collision.particle_bounds[a],
        state.fabric_collision.particle_bounds[b],
        state.fabric_collision.particle_bounds[c],
    )
    low, high = lower_corner(one.low, two.low), upper_corner(one.high, two.high)
    return lower_corner(low, three.low), upper_corner(high, three.high)


@kernel
def add_pair(state: State3D, shape: int, piece: int) -> None:
    """List a visitor and a piece in `state.fabric_collision.contacts`, unless a filter forbids it or both are still."""
    proxy, solid, (a, b, c) = state.broad_phase.proxies[shape], state.placements[shape], corners_of(state, piece)
    is_link, particle, radius = piece >= len(state.faces), a, 0.0
    for corner in (c, b, a):
        other = state.broad_phase.proxies[state.bodies[corner].first_shape]
        if (proxy.dynamic or other.dynamic) and not should_collide(state, proxy, other):
            return
        particle, radius = corner if other.dynamic else particle, maximum(other.radius, radius)
    can_move = proxy.dynamic or state.broad_phase.proxies[state.bodies[particle].first_shape].dynamic
    if not (can_move and (state.motion.moving[proxy.body] or state.motion.moving[particle])):
        return
    start, end = state.bodies[a].position - solid.center, state.bodies[b].position - solid.center
    if is_cuboid(solid) and not (is_link and dot(height_over(solid, start)[1], height_over(solid, end)[1]) < 1 - 1e-9):
        return  # A link that lies over one face rests on its particles.
    pair = state.fabric_collision.contacts[push(state.fabric_collision.contacts)]
    pair.shape, pair.body, pair.a, pair.b, pair.c, pair.particle = shape, proxy.body, a, b, c, particle
    pair.key = 2 * state.joint_graph.link_colliders[piece - len(state.faces)] + 1 if is_link else 2 * piece
    pair.start_a, pair.start_b, pair.start_c, pair.radius = start, end, state.bodies[c].position - solid.center, radius


@kernel
def find_fabric_pairs(state: State3D) -> None:
    """Fill `state.fabric_collision.contacts` with the visitors and pieces whose boxes overlap."""
    resize(state.fabric_collision.contacts, 0)
    resize(state.fabric_collision.nearby_solids, 0)
    any_solid = False
    for level in state.broad_phase.levels:
        any_solid |= level.count > 0 and level.fabric_id == 0
    if any_solid and has_fabric(state) and len(state.broad_phase.bounds) > state.broad_phase.still_bounds:
        find_visitors(state)
    count = len(state.faces) + len(state.joint_graph.link_colliders) if len(state.fabric_collision.nearby_solids) else 0
    for first in range(0, count, RUN):
        end = min(first + RUN, count)
        low, high = vec(math.inf, math.inf, math.inf), vec(-math.inf, -math.inf, -math.inf)
        for piece in range(first, end):
            a, b, c = corners_of(state, piece)
            if a:
                least, most = box_of_piece(state, a, b, c)
                low, high = lower_corner(low, least), upper_corner(high, most)
        for visitor in state.fabric_collision.nearby_solids:
            if not overlaps(visitor, low, high):
                continue
            start = max(first, len(state.faces)) if is_cuboid(state.placements[visitor.shape]) else first
            for piece in range(start, end):
                a, b, c = corners_of(state, piece)
                least, most = box_of_piece(state, a, b, c)
                if a and overlaps(visitor, least, most):
                    add_pair(state, visitor.shape, piece)
