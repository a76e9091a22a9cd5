"""One-way shapes, which are solid only to what comes from above: from the +y side of their body."""

from sandbox.core.base.vectors import dot, length, perpendicular, rotation_of
from sandbox.core.dim2.collision.manifold import Manifold
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import kernel

UPWARD = 0.1
"""The least share of a surface's normal that must point up for it to carry anything."""
STEEP = 0.5
"""A corner catches what falls on it this steeply, as a sine, and meets it as squarely; or barely dips below it."""
LEDGE_DEPTH = 0.005
"""m. A body that is deeper than this in a one-way shape is on its way through."""


@kernel
def lets_through(state: State2D, ledge: Proxy, other: Proxy, found: Manifold, was_solid: bool) -> bool:
    """`found` is as the ledge sees it."""
    up = perpendicular(rotation_of(state.bodies[ledge.body].angle))
    upward = dot(found.normal, up)
    if upward < UPWARD or state.bodies[other.body].drop_through_time > 0.0:
        return True
    if was_solid or found.separation < -LEDGE_DEPTH:
        return not was_solid
    for edge in range(ledge.first_vertex, ledge.first_vertex + ledge.sides):
        if dot(state.broad_phase.rotated_vertices[edge].normal, found.normal) > 0.9999:
            return False
    velocity = state.motion.sweeps[other.body].velocity - state.motion.sweeps[ledge.body].velocity
    grazes = other.radius > 0.0 and other.radius * (1.0 - upward) < LEDGE_DEPTH
    return upward < STEEP or -dot(velocity, up) <= (0.0 if grazes else STEEP * length(velocity))
