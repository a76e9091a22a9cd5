"""The narrow phase in 3D: a contact for each sphere and each solid that it may touch during the step."""

import math

from sandbox.core.base.vectors import dot, length
from sandbox.core.bodies.waking import wake
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.contacts.cache import find_cached
from sandbox.core.contacts.depth import deep_threshold
from sandbox.core.contacts.timing import BOUNCE_SPEED, may_hit, min_bounce_threshold
from sandbox.core.continuous.candidates import add_hit_candidate, add_toi_candidate, impact_speed
from sandbox.core.dim3.collision.ghost_collisions import is_on_edge, remove_ghost_collision
from sandbox.core.dim3.collision.rotating_faces import is_turning, sweep_turning
from sandbox.core.dim3.collision.solids import approach, height_over
from sandbox.core.state.collision import FILTERED_OUT, Pair
from sandbox.core.state.dim3 import PLANE, State3D
from sandbox.jit import clear, inline, kernel, maximum, push, resize, vec


@inline
def admit(state: State3D, pair: Pair) -> bool:
    """Put a new pair in order, with a dynamic sphere second, and say whether it may have a contact."""
    first, second = min(pair.a, pair.b), max(pair.a, pair.b)
    pair.a, pair.b = (first, second) if state.broad_phase.proxies[second].dynamic else (second, first)
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    one, two = state.bodies[a.body], state.bodies[b.body]
    if a.filtered and one.fabric_id and one.fabric_id == two.fabric_id:
        solid = (
            b.dynamic
            and state.bodies[a.body].self_collide
            and length(one.rest_position - two.rest_position) > 1.3 * (a.radius + b.radius)
        )
    else:
        solid = should_collide(state, a, b)
    pair.toi_candidate = pair.hit_candidate = pair.deep = False
    pair.contact = 0 if solid else FILTERED_OUT
    return solid


@kernel
def make_contact(state: State3D, pair: Pair) -> bool:
    """At the place where the two meet on their courses, with the gap counted back to the start of the step."""
    a, b, solid, ball = (
        state.broad_phase.proxies[pair.a],
        state.broad_phase.proxies[pair.b],
        state.placements[pair.a],
        state.placements[pair.b],
    )
    one, two, margin = state.linear_sweeps[a.body], state.linear_sweeps[b.body], a.margin + b.margin
    since = maximum(state.motion.sweeps[a.body].start_time, state.motion.sweeps[b.body].start_time)
    moved = two.offset - one.offset + (two.velocity - one.velocity) * since
    offset, travel = ball.center - solid.center + moved, (two.velocity - one.velocity) * (state.dt - since)
    carry, turns = vec(0.0, 0.0, 0.0), a.needs_traits and is_turning(state, pair.a)
    if turns:
        shift, velocity = two.offset - one.offset, two.velocity - one.velocity
        time, gap, normal, carry = sweep_turning(state, pair.a, pair.b, shift, velocity, since, state.dt)
        moved = shift + (velocity - carry) * time
    elif dot(travel, travel) > 0.25 * margin * margin:
        share, gap, normal = approach(solid, offset, travel, ball.radius)
        moved += travel * share
    else:
        gap, normal = height_over(solid, offset)
        gap -= ball.radius
    if gap <= margin and not turns and is_on_edge(solid, normal):
        gap, normal = remove_ghost_collision(state, pair, ball.center - solid.center + moved, gap, normal)
    if gap > margin:
        return False

    is_new = pair.contact == 0
    if is_new:
        pair.contact = push(state.narrow_phase.contacts)

    contact = state.narrow_phase.contacts[pair.contact]
    contact.shape_a, contact.shape_b, contact.a, contact.b, contact.point_count = pair.a, pair.b, a.body, b.body, 1
    contact.normal, contact.separation = normal, gap - dot(normal, moved)
    contact.friction, contact.restitution = a.friction * b.friction, maximum(a.restitution, b.restitution)
    contact.compound, contact.point = state.broad_phase.traits[pair.a].compound, ball.center - normal * ball.radius
    if a.filtered | b.filtered and solid.form != PLANE:  # A piece of a particle's fabric may touch the same solid.
        contact.compound |= (state.bodies[a.body].fabric_id == 0) != (state.bodies[b.body].fabric_id == 0)
    if a.needs_traits or b.needs_traits:
        wake(state, a.body)
        wake(state, b.body)
        contact.is_turning, contact.surface_velocity, contact.normal_surface_speed = turns, carry, dot(normal, carry)
    if is_new:
        before = find_cached(state, pair.a, pair.b, False, 0)
        state.contact_cache.unmatched[before], contact.touching = False, state.last_contacts[before].touching
        if since == 0.0:
            contact.force, friction = state.last_contacts[before].force, state.last_contacts[before].friction_force
            contact.friction_force = friction - normal * dot(friction, normal)
    return True


@kernel
def update_contacts(state: State3D) -> None:
    resize(
        state.narrow_phase.contacts, state.narrow_phase.first_awake + len(state.broad_phase.pairs)
    )  # At once, to spare many small growths.
    resize(state.narrow_phase.contacts, state.narrow_phase.first_awake)
    resize(state.continuous.impacts, 0)
    resize(state.narrow_phase.hit_candidates, 0)
    resize(state.events.pending_hits, 0)
    resize(state.events.current, 1)
    clear(state.events.current[0])
    state.narrow_phase.any_deep = False
    for index in range(1, len(state.broad_phase.pairs)):
        pair = state.broad_phase.pairs[index]
        if admit(state, pair) and make_contact(state, pair):
            a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
            speed = length(state.linear_sweeps[b.body].velocity - state.linear_sweeps[a.body].velocity)
            most = 2.0 * (speed + abs(state.narrow_phase.contacts[pair.contact].normal_surface_speed))
            contact = state.narrow_phase.contacts[pair.contact]
            is_bouncy = contact.restitution > 0.0
            closing = (
                dot(contact.normal, state.linear_sweeps[a.body].velocity - state.linear_sweeps[b.body].velocity)
                + contact.normal_surface_speed
            )
            least = min_bounce_threshold(state, contact) if is_bouncy else (0.0 if contact.force == 0.0 else math.inf)
            is_near = (2.0 * closing > least) & (contact.separation < 2.0 * closing * state.dt)
            pair.deep = -contact.separation > deep_threshold(state, a, b)
            state.narrow_phase.any_deep |= pair.deep
            if most > BOUNCE_SPEED or (is_near and may_hit(state, contact)):
                add_hit_candidate(state, index)
                if (is_bouncy or most > impact_speed(state, a, b)) and not (a.constrained and b.constrained):
                    add_toi_candidate(state, index)
