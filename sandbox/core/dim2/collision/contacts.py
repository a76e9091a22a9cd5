"""Writing a pair's contact from its manifold.

`make_contact` is the general way. It handles ghost collisions, one-way shapes, conveyors, rolling resistance and
waking. It writes to shared state, so only one thread may run it. The parallel pass of `narrow_phase` needs none of
that, and calls `write_contact` or `write_swept_contact` directly.
"""

import math

from sandbox.core.base.tolerances import GHOST_TOLERANCE, SWEEP_TOLERANCE
from sandbox.core.base.vectors import cross, dot, length
from sandbox.core.bodies.waking import wake
from sandbox.core.contacts.cache import find_cached, inherit_forces, match_cached
from sandbox.core.dim2.collision.ghost_collisions import remove_ghost_collision
from sandbox.core.dim2.collision.manifold import Manifold, flip_manifold, without_points
from sandbox.core.dim2.collision.one_way import lets_through
from sandbox.core.dim2.collision.sweeps import (
    SweepResult,
    expected_sweep,
    relative_travel,
    relative_velocity,
    start_time_of,
)
from sandbox.core.state.collision import Pair, Proxy
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import Contact
from sandbox.jit import Vec, inline, kernel, maximum, minimum, push

GHOST_SPEED = 0.02
"""The speed above which ghost collisions are looked for between separate dynamic bodies, such as crates, in m/s."""


@inline
def write_contact(contact: Contact, pair: Pair, a: Proxy, b: Proxy, found: Manifold) -> None:
    """Fill a contact from a manifold that was computed for the poses at the start of the step."""
    contact.shape_a, contact.shape_b = pair.a, pair.b
    contact.a, contact.b = a.body, b.body
    contact.normal = found.normal
    contact.friction = a.sqrt_friction * b.sqrt_friction
    contact.restitution = maximum(a.restitution, b.restitution)
    contact.span = found.span
    contact.anchor_a = a.centroid_offset + found.point
    contact.anchor_b = b.centroid_offset + found.point + found.normal * found.separation - (b.center - a.center)
    contact.separation, contact.second_separation = found.separation, found.second_separation
    contact.point_count = found.point_count
    contact.compound = a.filtered | b.filtered  # The links of a particle may touch the same body as the particle does.


@inline
def write_swept_contact(state: State2D, pair: Pair, found: Manifold, travel: Vec) -> Contact:
    """Fill and return a pair's contact, from a manifold that was computed after b had moved by `travel` relative to a.

    The separations are extrapolated back to the start of the step, from which the solver measures all motion.
    """
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    if pair.contact == 0:
        pair.contact = pair.contact_slot or push(state.narrow_phase.contacts)
    contact = state.narrow_phase.contacts[pair.contact]
    write_contact(contact, pair, a, b, found)
    offset = b.center - a.center + travel
    contact.anchor_b = b.centroid_offset + found.point + found.normal * found.separation - offset
    contact.separation = found.separation - dot(found.normal, travel)
    contact.second_separation = found.second_separation - dot(found.normal, travel)
    return contact


@inline
def may_be_ghost(state: State2D, a: Proxy, b: Proxy, found: Manifold) -> bool:
    """Return True if two polygons meet head-on at little more than their corners, as in a ghost collision."""
    if a.sides == 0 or b.sides == 0 or abs(found.span) >= GHOST_TOLERANCE:
        return False
    velocity = relative_velocity(state, a, b)
    return -dot(found.normal, velocity) > maximum(0.9 * length(velocity), GHOST_SPEED)


@kernel
def filter_manifold(
    state: State2D, pair: Pair, shape: int, found: Manifold, start: Vec, travel: Vec, is_rotated: bool
) -> Manifold:
    """Correct or reject a manifold if it is a ghost collision with `shape`, or if `shape` is one-way.

    The manifold must have `shape` as its first shape. `start` and `travel` are as in `remove_ghost_collision`.
    """
    wall, other = state.broad_phase.proxies[shape], state.broad_phase.proxies[pair.a + pair.b - shape]
    traits = state.broad_phase.traits[shape]
    include_dynamic = wall.dynamic and may_be_ghost(state, wall, other, found)
    if not is_rotated and (traits.compound or not wall.dynamic or include_dynamic):
        found = remove_ghost_collision(state, shape, other, found, start, travel, include_dynamic)
    was_solid = traits.one_way and (pair.contact > 0 or find_cached(state, pair.a, pair.b, False, 0) > 0)
    return without_points(found) if traits.one_way and lets_through(state, wall, other, found, was_solid) else found


@kernel
def apply_traits(state: State2D, pair: Pair, contact: Contact) -> None:
    """Give a contact its tangent speed and rolling resistance, and wake its bodies.

    A body that is pressed deep into a wall or a container is also marked for the tunnelling check.
    """
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    traits_a, traits_b = state.broad_phase.traits[pair.a], state.broad_phase.traits[pair.b]
    contact.tangent_speed = traits_a.surface_speed + traits_b.surface_speed
    contact.compound |= traits_a.compound | traits_b.compound
    state.narrow_phase.any_container |= (traits_a.compound & a.dynamic) | (traits_b.compound & b.dynamic)
    radius = math.inf
    for proxy in (a, b):
        wake(state, proxy.body)
        if proxy.dynamic and proxy.radius > 0.0:
            radius = minimum(proxy.radius, radius)
        if proxy.dynamic and (not (a.dynamic & b.dynamic) or traits_a.compound | traits_b.compound):
            state.motion.sweeps[proxy.body].check_tunneling |= contact.separation < -0.25 * proxy.inner_radius
    resistance = maximum(traits_a.rolling_resistance, traits_b.rolling_resistance)
    contact.rolling_resistance = resistance * radius if radius < math.inf else 0.0
    state.narrow_phase.any_rolling |= contact.rolling_resistance > 0.0


@kernel
def make_contact(state: State2D, pair: Pair, result: SweepResult) -> bool:
    """Write a pair's contact from the result of its sweep. Return False if the shapes miss, or if one rejects it."""
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    found, travel, angle_a, angle_b, pair.rotated_at = result
    if found.point_count and (a.needs_traits or b.needs_traits or may_be_ghost(state, a, b, found)):
        sweep_a, sweep_b = expected_sweep(state, a.body), expected_sweep(state, b.body)
        start = relative_travel(sweep_a, sweep_b, start_time_of(state, pair))
        remaining = relative_travel(sweep_a, sweep_b, state.dt) - travel
        offset, normal = b.center - a.center + travel, found.normal
        is_miss = found.separation > maximum(-dot(normal, remaining), SWEEP_TOLERANCE)
        found = filter_manifold(state, pair, pair.a, found, start, travel, angle_a != 0.0)
        if found.point_count:
            found = filter_manifold(state, pair, pair.b, flip_manifold(found, offset), -start, -travel, angle_b != 0.0)
            found = flip_manifold(found, -offset)
        if is_miss and dot(found.normal, normal) < 1.0 - 1e-9:
            return False  # A face has replaced a hidden corner, and must not catch a shape that clears that corner.
    if found.point_count == 0:
        return False

    is_new = pair.contact == 0
    contact = write_swept_contact(state, pair, found, travel)
    # The rotation is extrapolated back to the start of the step too, as the travel was.
    opening = cross(contact.anchor_b, found.normal) * angle_b - cross(contact.anchor_a, found.normal) * angle_a
    contact.separation -= opening
    contact.second_separation -= opening - found.span * (angle_b - angle_a)
    if a.needs_traits or b.needs_traits:
        apply_traits(state, pair, contact)
    if is_new:
        cached = match_cached(state, contact)
        if start_time_of(state, pair) == 0.0:  # After an impact, the forces of the last step no longer apply.
            inherit_forces(contact, cached)
    return True
