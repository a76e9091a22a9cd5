"""The last guard against tunnelling: a shape's core may not cross static geometry within a step.

Sweeps follow the path that a body was expected to take. This checks the one that it took.
"""

from sandbox.core.collide.filters import are_solid
from sandbox.core.collide.grid import excludes, search_level
from sandbox.core.collide.manifold import collide_disc
from sandbox.core.collide.records import Proxy
from sandbox.core.constants import DIVERGED, SWEEP_ROUNDS, SWEEP_TOLERANCE
from sandbox.core.state import State
from sandbox.core.vectors import dot, lower_corner, upper_corner
from sandbox.jit import Vec, inline, kernel, maximum, minimum, resize, vec

SLIDES = 3


@inline
def first_touch(state: State, wall: Proxy, start: Vec, core: float, travel: Vec) -> tuple[float, float, Vec]:
    """The share of `travel` after which a disc meets a wall (1 if never), how far it would go in, and the normal."""
    share, depth, normal = 0.0, 0.0, vec(0.0, 0.0)
    for _ in range(SWEEP_ROUNDS):
        center = start - wall.center + travel * share
        found = collide_disc(state.placed, wall.first_vertex, wall.sides, wall.radius, center, core)
        normal, gap = found.normal, maximum(found.gap, 0.0)
        closing = -dot(normal, travel)
        depth = closing * (1.0 - share) - gap
        if depth <= 1e-6:
            return 1.0, 0.0, normal
        if gap < SWEEP_TOLERANCE:
            break
        share += gap / closing
    return share, depth, normal


@kernel
def guard_shape(state: State, proxy: Proxy) -> None:
    """Slide a shape along the first wall that its core would cross; in a corner, stop it there."""
    shift, velocity = state.shifts[proxy.body], state.velocities[proxy.body]
    core = maximum(proxy.core, minimum(SWEEP_TOLERANCE, proxy.margin))
    body = state.bodies[proxy.body]
    for attempt in range(SLIDES):
        travel = shift.linear
        low = proxy.center + lower_corner(travel, vec(0.0, 0.0)) - vec(core, core)
        high = proxy.center + upper_corner(travel, vec(0.0, 0.0)) + vec(core, core)
        resize(state.found, 0)
        for level in state.levels:
            if level.has_scenery and not excludes(level, body.group, body.family):
                search_level(state, level, low, high)
        share, depth, normal = 1.0, 0.0, vec(0.0, 0.0)
        for shape in state.found:
            wall = state.proxies[shape]
            if wall.static and not state.traits[shape].one_way and are_solid(state, wall, proxy):
                touch = first_touch(state, wall, proxy.center, core, travel)
                if touch[0] < share:
                    share, depth, normal = touch
        if share == 1.0:
            return
        shift.linear = travel + normal * depth if attempt < SLIDES - 1 else travel * share
        velocity.linear -= normal * minimum(dot(normal, velocity.linear), 0.0)


@kernel
def guard_cores(state: State) -> None:
    """Check each shape that moved far, was struck, or is pressed into something static."""
    has_walls = False
    for number in range(state.still_levels, len(state.levels)):
        level = state.levels[number]
        for other in state.levels:
            has_walls |= other.has_scenery and not excludes(other, level.group, level.family)
    for place in range(state.still_bounds, len(state.bounds) if has_walls else 0):
        proxy = state.proxies[state.bounds[place].shape]
        travel = state.shifts[proxy.body].linear
        distance = abs(travel.x) + abs(travel.y)
        at_risk = distance > 0.5 * proxy.core or state.paths[proxy.body].guarded
        if at_risk and proxy.dynamic and not proxy.sensor and distance < DIVERGED:
            guard_shape(state, proxy)
