"""Keeping a sphere from hopping on the edge of a cuboid that lies flush with a neighbour. Compare `collide.seams`."""

from sandbox.core.base.tolerances import GHOST_TOLERANCE, HIDDEN
from sandbox.core.base.vectors import clamp, dot
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.dim3.collision.solids import height_over
from sandbox.core.state.collision import Pair
from sandbox.core.state.dim3 import ROUNDED, Placement, State3D
from sandbox.jit import Vec3, inline, kernel, maximum, resize, vec

BURIED = 1e30
"""The gap to an edge that lies inside a neighbour."""


@inline
def is_on_edge(solid: Placement, normal: Vec3) -> bool:
    if solid.form != ROUNDED or solid.radius > 0.0:
        return False
    return maximum(maximum(abs(dot(normal, solid.x)), abs(dot(normal, solid.y))), abs(dot(normal, solid.z))) < 1 - 1e-9


@kernel
def remove_ghost_collision(state: State3D, pair: Pair, offset: Vec3, gap: float, normal: Vec3) -> tuple[float, Vec3]:
    """The gap and the normal of a sphere at an offset from a cuboid, without what the cuboid's neighbours hide.

    A small probe rests on the touched point. A neighbour that reaches into it rolls it onto the common surface.
    """
    solid, ball, radius = state.placements[pair.a], state.broad_phase.proxies[pair.b], state.placements[pair.b].radius
    step, point = (
        clamp(0.5 * ball.inner_radius, 0.1 * GHOST_TOLERANCE, GHOST_TOLERANCE),
        offset - normal * (gap + radius),
    )
    reach = vec(step, step, step) * 2.0
    resize(state.broad_phase.query_results, 0)
    for level in state.broad_phase.levels:
        if level.has_non_dynamic:
            query_level(state, level, solid.center + point - reach, solid.center + point + reach)
    for index in state.broad_phase.query_results:
        if (
            index == pair.a
            or state.broad_phase.proxies[index].dynamic
            or not should_collide(state, state.broad_phase.proxies[index], ball)
        ):
            continue
        cover = state.placements[index]
        height, up = height_over(cover, solid.center - cover.center + point + normal * step)
        if height <= 0.0:
            return BURIED, normal
        if height < step * (1.0 - HIDDEN):
            height, normal = height_over(solid, point + up * step)
            point += up * step - normal * height
    return dot(normal, offset - point) - radius, normal
