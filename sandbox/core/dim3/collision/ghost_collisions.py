"""Keeping a sphere from hopping on the edge of a cuboid that lies flush with a neighbour. Compare `collide.seams`."""

from sandbox.core.base.tolerances import GHOST_TOLERANCE, HIDDEN
from sandbox.core.base.vectors import clamp, dot
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.dim3.collision.solids import is_cuboid, signed_distance
from sandbox.core.state.collision import Pair
from sandbox.core.state.dim3 import Placement, State3D
from sandbox.jit import Vec3, inline, kernel, maximum, resize, vec

BURIED_SEPARATION = 1e30
"""The gap to an edge that lies inside a neighbour."""


@inline
def is_on_edge(solid: Placement, normal: Vec3) -> bool:
    if not is_cuboid(solid):
        return False
    return maximum(maximum(abs(dot(normal, solid.x)), abs(dot(normal, solid.y))), abs(dot(normal, solid.z))) < 1 - 1e-9


@kernel
def remove_ghost_collision(
    state: State3D, pair: Pair, offset: Vec3, separation: float, normal: Vec3
) -> tuple[float, Vec3]:
    """The gap and the normal of a sphere at an offset from a cuboid, without what the cuboid's neighbours hide.

    A small probe rests on the touched point. A neighbour that reaches into it rolls it onto the common surface.
    """
    broad_phase, proxies = state.broad_phase, state.broad_phase.proxies
    solid, ball, radius = state.placements[pair.a], proxies[pair.b], state.placements[pair.b].radius
    probe_radius = clamp(0.5 * ball.inner_radius, 0.1 * GHOST_TOLERANCE, GHOST_TOLERANCE)
    point = offset - normal * (separation + radius)
    extent = vec(probe_radius, probe_radius, probe_radius) * 2.0
    resize(broad_phase.query_results, 0)
    for level in broad_phase.levels:
        if level.has_non_dynamic:
            query_level(state, level, solid.center + point - extent, solid.center + point + extent)
    for index in broad_phase.query_results:
        if index == pair.a or proxies[index].dynamic or not should_collide(state, proxies[index], ball):
            continue
        neighbor = state.placements[index]
        distance, up = signed_distance(neighbor, solid.center - neighbor.center + point + normal * probe_radius)
        if distance <= 0.0:
            return BURIED_SEPARATION, normal
        if distance < probe_radius * (1.0 - HIDDEN):
            distance, normal = signed_distance(solid, point + up * probe_radius)
            point += up * probe_radius - normal * distance
    return dot(normal, offset - point) - radius, normal
