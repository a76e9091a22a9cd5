"""The narrow phase in 3D, which makes a contact for each pair of solids that may touch during the step.

Contacts are speculative. The normal is taken where the two shapes meet along their sweeps, and the separation is
extrapolated back along that normal to the start of the step. This module makes the contacts of balls, which have a
single point, and whose shape b is the ball. `manifolds` makes the others.
"""

import math

from sandbox.core.base.vectors import dot, length
from sandbox.core.bodies.waking import wake
from sandbox.core.broad_phase.filters import detects, filter_sensor_pair, reset_pair, should_collide
from sandbox.core.contacts.cache import find_cached
from sandbox.core.contacts.depth import deep_threshold
from sandbox.core.contacts.timing import MAX_BOUNCE_THRESHOLD, may_hit, min_bounce_threshold
from sandbox.core.continuous.candidates import add_hit_candidate, add_toi_candidate, impact_speed
from sandbox.core.dim3.collision.ghost_collisions import is_on_edge, remove_ghost_collision
from sandbox.core.dim3.collision.manifolds import make_manifolds, start_manifolds
from sandbox.core.dim3.collision.rotating_faces import is_rotating, sweep_rotating
from sandbox.core.dim3.collision.solids import cast_sphere, signed_distance
from sandbox.core.state.collision import FILTERED_OUT, Pair
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import PLANE
from sandbox.jit import clear, inline, kernel, maximum, push, resize, vec


@inline
def filter_pair(state: State3D, index: int) -> bool:
    """Order a new pair so that a dynamic solid is second, and return True if the filters allow it a contact.

    Two particles of one cloth collide only if the cloth has self-collision, and they are well apart in its rest shape.
    """
    pair = state.broad_phase.pairs[index]
    proxies, first, second = state.broad_phase.proxies, min(pair.a, pair.b), max(pair.a, pair.b)
    pair.a, pair.b = (first, second) if proxies[second].dynamic else (second, first)
    a, b = proxies[pair.a], proxies[pair.b]
    body_a, body_b = state.bodies[a.body], state.bodies[b.body]
    if a.filtered and body_a.fabric_id and body_a.fabric_id == body_b.fabric_id:
        allowed = b.dynamic and body_a.self_collide
        allowed = allowed and length(body_a.rest_position - body_b.rest_position) > 1.3 * (a.radius + b.radius)
    else:
        allowed = should_collide(state, a, b)
    reset_pair(pair)
    if not allowed:
        pair.contact = FILTERED_OUT
        if detects(state, a, b) or detects(state, b, a):
            filter_sensor_pair(state, index)
    return allowed


@kernel
def make_contact(state: State3D, pair: Pair) -> bool:
    """Make or update the contact of a ball. Return False if the shapes never come within their margins in this step."""
    a, b = state.broad_phase.proxies[pair.a], state.broad_phase.proxies[pair.b]
    solid, sphere, margin = state.placements[pair.a], state.placements[pair.b], a.margin + b.margin
    sweep_a, sweep_b = state.linear_sweeps[a.body], state.linear_sweeps[b.body]
    start_time = maximum(state.motion.sweeps[a.body].start_time, state.motion.sweeps[b.body].start_time)

    # Find where the shapes meet. `delta` is the displacement of the sphere relative to the solid's surface by then.
    offset, velocity = sweep_b.offset - sweep_a.offset, sweep_b.velocity - sweep_a.velocity
    delta = offset + velocity * start_time
    start, travel = sphere.center - solid.center + delta, velocity * (state.dt - start_time)
    surface_velocity, rotates = vec(0.0, 0.0, 0.0), a.needs_traits and is_rotating(state, pair.a)
    if rotates:
        sample = sweep_rotating(state, pair.a, pair.b, offset, velocity, start_time, state.dt)
        time, separation, normal, surface_velocity = sample
        delta = offset + (velocity - surface_velocity) * time
    elif dot(travel, travel) > 0.25 * margin * margin:
        fraction, separation, normal = cast_sphere(solid, start, travel, sphere.radius)
        delta += travel * fraction
    else:
        distance, normal = signed_distance(solid, start)
        separation = distance - sphere.radius
    if separation <= margin and not rotates and is_on_edge(solid, normal):
        center = sphere.center - solid.center + delta
        separation, normal = remove_ghost_collision(state, pair, center, separation, normal)
    if separation > margin:
        return False

    is_new = pair.contact == 0
    if is_new:
        pair.contact = push(state.narrow_phase.contacts)
    contact = state.narrow_phase.contacts[pair.contact]
    contact.shape_a, contact.shape_b, contact.a, contact.b, contact.point_count = pair.a, pair.b, a.body, b.body, 1
    contact.normal, contact.separation = normal, separation - dot(normal, delta)
    contact.friction, contact.restitution = a.sqrt_friction * b.sqrt_friction, maximum(a.restitution, b.restitution)
    contact.compound, contact.point = state.broad_phase.traits[pair.a].compound, sphere.center - normal * sphere.radius
    if a.filtered | b.filtered and solid.form != PLANE:  # A particle's triangles or links may touch the same solid.
        contact.compound |= (state.bodies[a.body].fabric_id == 0) != (state.bodies[b.body].fabric_id == 0)
    if a.needs_traits or b.needs_traits:
        wake(state, a.body)
        wake(state, b.body)
        contact.is_rotating, contact.surface_velocity = rotates, surface_velocity
        contact.normal_surface_speed = dot(normal, surface_velocity)
    if is_new:
        cached = find_cached(state, pair.a, pair.b, False, 0)
        last = state.last_contacts[cached]
        state.contact_cache.unmatched[cached], contact.touching = False, last.touching
        if start_time == 0.0:  # After an impact, the forces of the last step would be a bad warm start.
            contact.force = last.force
            contact.friction_force = last.friction_force - normal * dot(last.friction_force, normal)
    return True


@inline
def collide_pair(state: State3D, pair: Pair) -> bool:
    """Make or update the contacts of a pair. Return False if it has none."""
    if state.placements[pair.a].needs_manifolds or state.placements[pair.b].needs_manifolds:
        return make_manifolds(state, pair)
    return make_contact(state, pair)


@kernel
def update_contacts(state: State3D) -> None:
    """Make the contact of each pair, and list the pairs that are fast enough for a hit event or a time of impact."""
    narrow_phase, pairs, proxies = state.narrow_phase, state.broad_phase.pairs, state.broad_phase.proxies
    resize(narrow_phase.contacts, narrow_phase.first_awake + len(pairs))  # Reserve the room at once, not row by row.
    resize(narrow_phase.contacts, narrow_phase.first_awake)
    resize(state.continuous.impacts, 0)
    resize(narrow_phase.hit_candidates, 0)
    resize(narrow_phase.sensor_pairs, 0)
    resize(state.events.pending_hits, 0)
    resize(state.events.current, 1)
    clear(state.events.current[0])
    narrow_phase.any_deep = False
    start_manifolds(state)
    for index in range(1, len(pairs)):
        pair = pairs[index]
        if filter_pair(state, index) and collide_pair(state, pair):
            a, b, contact = proxies[pair.a], proxies[pair.b], narrow_phase.contacts[pair.contact]
            velocity = state.linear_sweeps[a.body].velocity - state.linear_sweeps[b.body].velocity
            max_speed = 2.0 * (length(velocity) + abs(contact.normal_surface_speed))
            closing = dot(contact.normal, velocity) + contact.normal_surface_speed
            is_bouncy, is_unloaded = contact.restitution > 0.0, contact.force == 0.0
            min_speed = min_bounce_threshold(state, contact) if is_bouncy else (0.0 if is_unloaded else math.inf)
            is_near = (2.0 * closing > min_speed) & (contact.separation < 2.0 * closing * state.dt)
            pair.deep = -contact.separation > deep_threshold(state, a, b)
            narrow_phase.any_deep |= pair.deep
            if max_speed > MAX_BOUNCE_THRESHOLD or (is_near and may_hit(state, contact)):
                add_hit_candidate(state, index)
                if (is_bouncy or max_speed > impact_speed(state, a, b)) and not (a.constrained and b.constrained):
                    add_toi_candidate(state, index)
