"""The parts of a shape's proxy and bounding box that are the same in 2D and 3D."""

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN
from sandbox.core.base.vectors import is_zero, length
from sandbox.core.bodies.materials import (
    friction_of,
    is_one_way,
    is_sensor,
    restitution_of,
    rolling_resistance_of,
    surface_speed_of,
)
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.state.collision import Bounds
from sandbox.core.state.state import State
from sandbox.core.state.tables import DYNAMIC, STATIC
from sandbox.jit import Vec, hook, inline, kernel, like, minimum, sqrt


@hook
def place_shape(state: State, index: int, bounds: Bounds) -> None:
    """Fill in a shape's proxy and its `bounds` from the tables alone, as if its body were at rest."""


@inline
def overlaps(bounds: Bounds, low: Vec, high: Vec) -> bool:
    """Return whether a shape's bounds overlap the box between two corners. The test has no branches."""
    in_xy = (bounds.low.x <= high.x) & (bounds.high.x >= low.x) & (bounds.low.y <= high.y) & (bounds.high.y >= low.y)
    return in_xy & (bounds.low.z <= high.z) & (bounds.high.z >= low.z)


@kernel
def update_proxy(state: State, index: int) -> None:
    """Fill in the fields of a shape's proxy and traits that last until its body is edited, sleeps or wakes."""
    shape, proxy, traits = state.shapes[index], state.broad_phase.proxies[index], state.broad_phase.traits[index]
    body = state.bodies[shape.body]
    proxy.radius, proxy.inner_radius, proxy.body = shape.radius, shape.inner_radius, shape.body
    proxy.first_vertex, proxy.sides, proxy.is_box = shape.first_vertex, shape.sides, shape.is_box
    proxy.dynamic, proxy.static = body.kind == DYNAMIC, body.kind == STATIC
    proxy.sqrt_friction = sqrt(friction_of(shape, body))
    proxy.restitution = restitution_of(shape, body)
    proxy.sensor, traits.one_way = is_sensor(shape, body), is_one_way(shape, body)
    traits.surface_speed = surface_speed_of(shape, body)
    traits.rolling_resistance = rolling_resistance_of(shape, body)
    traits.group, traits.fabric_id, traits.compound = body.group, body.fabric_id, body.compound
    offset = shape.centroid - like(pivot_of(body), shape.centroid)
    traits.max_extent = shape.outer_radius + length(offset)
    traits.is_off_center = not is_zero(offset)
    traits.non_dynamic = not proxy.dynamic
    traits.margin = minimum(SPECULATIVE_MARGIN, shape.outer_radius + shape.radius)

    # Editing a joint marks only its dynamic bodies as modified. That is enough, as a pair needs one filtered shape.
    node = state.joint_graph.nodes[shape.body]
    proxy.constrained = node.is_jointed and proxy.dynamic
    proxy.filtered = node.count > 0 or proxy.sensor or (body.group | body.fabric_id | body.layer | ~body.mask) != 0
    has_traits = traits.one_way or traits.compound or traits.surface_speed != 0.0 or traits.rolling_resistance != 0.0
    proxy.needs_traits = has_traits or not (proxy.dynamic and state.motion.moving[shape.body])
