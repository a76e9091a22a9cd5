"""The broad phase for the surfaces of fabrics, which finds the solids that come near each fabric part.

A fabric part is a triangle of cloth or a link of rope. Parts are numbered with `state.faces` first, and then
`state.joint_graph.link_colliders`.

Particles have contacts of their own, which are enough for a plane, and for cloth on a solid with flat faces. Only a
round solid can pass between the particles of a cloth. An edge can also pass between those of a rope. Such solids are
listed if they are near any fabric, and are then tested against the parts, a run of parts at a time.
"""

import math

from sandbox.core.base.vectors import dot, length, lower_corner, upper_corner
from sandbox.core.broad_phase.bounds import overlaps
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.dim3.collision.solids import remaining_swept_box
from sandbox.core.dim3.collision.sweeps import distance_to_point
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import CUBOID, CYLINDER, MESH, PLANE, Placement
from sandbox.jit import Vec3, copy, inline, kernel, maximum, push, resize, vec

PARTS_PER_RUN = 16
"""The number of consecutive parts that share one bounding box. Consecutive parts lie side by side in their fabric."""
SWEEP_MARGIN_FRACTION = 0.5
"""How far a solid and a fabric that it drags may leave their sweeps, as a fraction of the solid's travel in a step."""


@inline
def has_fabric(state: State3D) -> bool:
    """Return True if the world has any fabric part. Row 0 of `state.faces` is not a face."""
    return len(state.faces) + len(state.joint_graph.link_colliders) > 1


@inline
def is_faceted(solid: Placement) -> bool:
    """Return True for a cuboid, a hull or a mesh."""
    return solid.form == CUBOID or solid.form > CYLINDER


@inline
def corners_of(state: State3D, part: int) -> tuple[int, int, int]:
    """Return the three particles of a fabric part. The last two are the same for a link."""
    if part < len(state.faces):
        face = state.faces[part]
        return face.a, face.b, face.c
    joint = state.joints[state.joint_graph.link_colliders[part - len(state.faces)]]
    return joint.a, joint.b, joint.b


@inline
def sweep_margin(state: State3D, body: int) -> float:
    """Return the extra distance within which a moving body gets fabric contacts, in case it leaves its sweep."""
    return SWEEP_MARGIN_FRACTION * length(state.linear_sweeps[body].velocity) * state.dt


@kernel
def add_nearby_solid(state: State3D, shape: int, low: Vec3, high: Vec3) -> None:
    """List a solid if it could pass between particles, and its swept box overlaps the box from `low` to `high`."""
    body, solid = state.broad_phase.proxies[shape].body, state.placements[shape]
    nearby_solids, has_links = state.fabric_collision.nearby_solids, len(state.joint_graph.link_colliders) > 0
    if state.bodies[body].fabric_id or solid.form == PLANE or (is_faceted(solid) and not has_links):
        return
    padding = vec(1.0, 1.0, 1.0) * sweep_margin(state, body)
    swept_low, swept_high = remaining_swept_box(state, body, shape)
    bounds = nearby_solids[push(nearby_solids)]
    bounds.low, bounds.high, bounds.shape = swept_low - padding, swept_high + padding, shape
    if not overlaps(bounds, low, high):
        resize(nearby_solids, len(nearby_solids) - 1)


@kernel
def find_nearby_solids(state: State3D) -> None:
    """Note the bounds of each particle, and list the solids that come near the box around all the particles."""
    broad_phase, particle_bounds = state.broad_phase, state.fabric_collision.particle_bounds
    resize(particle_bounds, len(state.bodies))
    low, high = vec(math.inf, math.inf, math.inf), vec(-math.inf, -math.inf, -math.inf)
    for bounds in broad_phase.bounds:
        body = broad_phase.proxies[bounds.shape].body
        if state.bodies[body].fabric_id:
            copy(particle_bounds[body], bounds)
            low, high = lower_corner(low, bounds.low), upper_corner(high, bounds.high)
    resize(broad_phase.query_results, 0)
    if low.x <= high.x and broad_phase.still.whole.fabric_id == 0:
        query_level(state, broad_phase.still.whole, low, high)
    for shape in broad_phase.query_results:
        add_nearby_solid(state, shape, low, high)
    # Moving solids are not looked up in the grid, because an impact may have changed their sweeps.
    for index in range(broad_phase.still_bounds, len(broad_phase.bounds)):
        if broad_phase.traits[broad_phase.bounds[index].shape].fabric_id == 0:
            add_nearby_solid(state, broad_phase.bounds[index].shape, low, high)


@inline
def part_box(state: State3D, a: int, b: int, c: int) -> tuple[Vec3, Vec3]:
    """Return the lower and upper corners of the box around the bounds of three particles."""
    bounds = state.fabric_collision.particle_bounds
    low, high = lower_corner(bounds[a].low, bounds[b].low), upper_corner(bounds[a].high, bounds[b].high)
    return lower_corner(low, bounds[c].low), upper_corner(high, bounds[c].high)


@kernel
def add_pair(state: State3D, shape: int, part: int) -> None:
    """List a solid and a part in `state.fabric_collision.contacts`, unless a filter forbids it or both are still."""
    bodies, proxies = state.bodies, state.broad_phase.proxies
    proxy, solid, (a, b, c) = proxies[shape], state.placements[shape], corners_of(state, part)
    is_link, particle, radius = part >= len(state.faces), a, 0.0
    for corner in (c, b, a):
        other = proxies[bodies[corner].first_shape]
        if (proxy.dynamic or other.dynamic) and not should_collide(state, proxy, other):
            return
        particle, radius = corner if other.dynamic else particle, maximum(other.radius, radius)
    can_move = proxy.dynamic or proxies[bodies[particle].first_shape].dynamic
    if not (can_move and (state.motion.moving[proxy.body] or state.motion.moving[particle])):
        return
    start, end = bodies[a].position - solid.center, bodies[b].position - solid.center
    if is_faceted(solid):  # Only a link that crosses an edge needs a contact. Over one face, it rests on its particles.
        margin = math.inf if solid.form != MESH else length(end - start) + 2.0 * radius
        if (
            dot(distance_to_point(state, solid, start, margin)[1], distance_to_point(state, solid, end, margin)[1])
            > 1 - 1e-9
        ):
            return
    pair = state.fabric_collision.contacts[push(state.fabric_collision.contacts)]
    pair.shape, pair.body, pair.a, pair.b, pair.c, pair.particle = shape, proxy.body, a, b, c, particle
    pair.turns_solid = proxy.dynamic and not bodies[proxy.body].is_ball
    pair.key = 2 * state.joint_graph.link_colliders[part - len(state.faces)] + 1 if is_link else 2 * part
    pair.start_a, pair.start_b, pair.start_c, pair.radius = start, end, bodies[c].position - solid.center, radius


@kernel
def find_fabric_pairs(state: State3D) -> None:
    """Fill `state.fabric_collision.contacts` with each solid and fabric part whose boxes overlap."""
    nearby_solids, any_solid = state.fabric_collision.nearby_solids, False
    resize(state.fabric_collision.contacts, 0)
    resize(nearby_solids, 0)
    for level in state.broad_phase.levels:
        any_solid |= level.count > 0 and level.fabric_id == 0
    if any_solid and has_fabric(state) and len(state.broad_phase.bounds) > state.broad_phase.still_bounds:
        find_nearby_solids(state)
    count = len(state.faces) + len(state.joint_graph.link_colliders) if len(nearby_solids) else 0
    for first in range(0, count, PARTS_PER_RUN):
        end = min(first + PARTS_PER_RUN, count)
        run_low, run_high = vec(math.inf, math.inf, math.inf), vec(-math.inf, -math.inf, -math.inf)
        for part in range(first, end):
            a, b, c = corners_of(state, part)
            if a:
                low, high = part_box(state, a, b, c)
                run_low, run_high = lower_corner(run_low, low), upper_corner(run_high, high)
        for bounds in nearby_solids:
            if not overlaps(bounds, run_low, run_high):
                continue
            start = max(first, len(state.faces)) if is_faceted(state.placements[bounds.shape]) else first
            for part in range(start, end):
                a, b, c = corners_of(state, part)
                low, high = part_box(state, a, b, c)
                if a and overlaps(bounds, low, high):
                    add_pair(state, bounds.shape, part)
