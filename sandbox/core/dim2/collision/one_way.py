"""One-way platforms, which are solid only to what comes from above. Above is the +y side of the platform's body."""

from sandbox.core.base.vectors import dot, length, perpendicular, rotation_of
from sandbox.core.dim2.collision.manifold import Manifold
from sandbox.core.dim2.collision.sweeps import relative_velocity
from sandbox.core.state.collision import Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.jit import kernel

MIN_UPWARD_NORMAL = 0.1
"""The minimum upward component of a platform's normal at which the surface there is solid."""
MIN_CORNER_SINE = 0.5
"""The sine of the minimum slope at which a platform's corner is solid, for both the normal and the falling motion."""
ONE_WAY_DEPTH = 0.005
"""The depth in a one-way platform beyond which a body counts as passing through it, in m."""


@kernel
def lets_through(state: State2D, platform: Proxy, other: Proxy, found: Manifold, was_solid: bool) -> bool:
    """Return True if a one-way platform lets another shape pass. The platform is the manifold's first shape.

    `was_solid` says that the two already had a contact. They then keep it, however deep it gets.
    """
    up = perpendicular(rotation_of(state.bodies[platform.body].angle))
    upward = dot(found.normal, up)
    if upward < MIN_UPWARD_NORMAL or state.bodies[other.body].drop_through_time > 0.0:
        return True
    if was_solid or found.separation < -ONE_WAY_DEPTH:
        return not was_solid
    for edge in range(platform.first_vertex, platform.first_vertex + platform.sides):
        if dot(state.broad_phase.rotated_vertices[edge].normal, found.normal) > 0.9999:
            return False
    # The contact is on a corner. That catches a shape that falls steeply, or a round one that barely dips below it.
    velocity = relative_velocity(state, platform, other)
    grazes = other.radius > 0.0 and other.radius * (1.0 - upward) < ONE_WAY_DEPTH
    return upward < MIN_CORNER_SINE or -dot(velocity, up) <= (0.0 if grazes else MIN_CORNER_SINE * length(velocity))
