"""Finding out which of some points have room for a particle of liquid."""

from sandbox.core.dim2.collision.manifold import collide_with_circle
from sandbox.core.dim2.liquid.colliders import find_shapes
from sandbox.core.dim2.liquid.materials import collides
from sandbox.core.dim2.queries.casts import begin_query
from sandbox.core.state.dim2 import State2D
from sandbox.jit import configure, kernel, vec

configure(__name__, "liquid")


@kernel
def find_obstacles(state: State2D, liquid: int, radius: float) -> None:
    """Give each cast a body that is solid to a liquid and is within `radius` of the cast's end, if there is one."""
    begin_query(state)
    for cast in state.queries.casts:
        find_shapes(state, cast.end - vec(radius, radius), cast.end + vec(radius, radius))
        for shape in state.broad_phase.query_results:
            proxy = state.broad_phase.proxies[shape]
            body = state.bodies[proxy.body]
            is_solid = proxy.body != 0 and not proxy.sensor and collides(state.liquids[liquid], body.layer, body.mask)
            if is_solid and collide_with_circle(state, proxy, cast.end - proxy.center, radius).separation < 0.0:
                cast.body = proxy.body
