"""The removal of ghost collisions, so that a sphere does not hop on the edge between two flush cuboids.

A small spherical probe is rested on the point that the sphere touches. If a neighbouring solid reaches into the probe,
the edge is internal, and the probe is rolled onto the common surface to find the true normal. The 2D counterpart is
`dim2.collision.ghost_collisions`.
"""

from sandbox.core.base.tolerances import GHOST_PROBE_FRACTION, GHOST_TOLERANCE
from sandbox.core.base.vectors import clamp, dot
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.dim3.collision.solids import is_cuboid, signed_distance
from sandbox.core.state.collision import Pair
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import CYLINDER, Placement
from sandbox.jit import Vec3, inline, kernel, maximum, resize, vec

BURIED_SEPARATION = 1e30
"""The separation that is reported for an edge inside a neighbouring solid, in m. It is too large to make a contact."""


@inline
def is_on_edge(solid: Placement, normal: Vec3) -> bool:
    """Return True if a solid is a cuboid, and a contact normal comes from an edge or a corner rather than a face."""
    if not is_cuboid(solid):
        return False
    return maximum(maximum(abs(dot(normal, solid.x)), abs(dot(normal, solid.y))), abs(dot(normal, solid.z))) < 1 - 1e-9


@kernel
def remove_ghost_collision(
    state: State3D, pair: Pair, offset: Vec3, separation: float, normal: Vec3
) -> tuple[float, Vec3]:
    """Return the separation and the normal of a sphere at `offset` from a cuboid, ignoring its hidden edges."""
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
        if neighbor.form > CYLINDER:
            continue
        distance, up = signed_distance(neighbor, solid.center - neighbor.center + point + normal * probe_radius)
        if distance <= 0.0:
            return BURIED_SEPARATION, normal
        if distance < probe_radius * (1.0 - GHOST_PROBE_FRACTION):
            distance, normal = signed_distance(solid, point + up * probe_radius)
            point += up * probe_radius - normal * distance
    return dot(normal, offset - point) - radius, normal
