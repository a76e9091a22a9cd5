"""The maximum counts in a world, which are checked before any memory is allocated. `docs/physics.md` lists them."""

from sandbox.core.state.state import State

MAX_BODIES = 2_000_000
MAX_JOINTS = 2_000_000
MAX_HULLS = 2_000_000
"""The maximum number of convex pieces in all the shapes of a world."""
MAX_VERTICES = 8_000_000
MAX_POINTS = 20_000_000
"""The maximum number of points in all the swarms of a world."""
MAX_SWARM_SPRINGS = 20_000_000
MAX_LIQUID_PARTICLES = 500_000
"""The maximum number of particles in all the liquids of a world."""
MAX_CORNERS = 10_000
"""The maximum number of points of a polygon or a rope's route. Colliding two convex polygons takes quadratic time."""
MAX_CHAIN_POINTS = 100_000
MAX_NUMBERS = 3 * MAX_POINTS
"""The maximum count of numbers in one argument."""


def check_room(state: State, *, bodies: int = 0, joints: int = 0, hulls: int = 0, vertices: int = 0) -> None:
    """Raise `ValueError` unless the world has room for so many more bodies, joints, hulls and vertices."""
    if bodies and len(state.bodies) + bodies > MAX_BODIES:
        check_count("bodies and particles", state.bodies.living_count(), bodies, MAX_BODIES)
    if joints and len(state.joints) + joints > MAX_JOINTS:
        check_count("joints and links", state.joints.living_count(), joints, MAX_JOINTS)
    if hulls and len(state.shapes) + hulls > MAX_HULLS:
        check_count("convex pieces of shapes", state.shapes.living_count(), hulls, MAX_HULLS)
    if vertices:
        used = len(state.vertices) - 1 - state.settings.cells.unused_vertices[0]
        check_count("corners of shapes", used, vertices, MAX_VERTICES)


def check_count(things: str, held: int, more: int, max_count: int, holder: str = "a world") -> None:
    """Raise `ValueError` if adding `more` things to the `held` ones would exceed `max_count`."""
    if more and held + more > max_count:
        limit = f"{holder} holds at most {max_count:,} {things}"
        raise ValueError(f"{limit}; it has {held:,}, and no room for {more:,} more")
