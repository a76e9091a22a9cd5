"""The narrow phase in 3D, and the parts of the impact pass that know of shapes."""

import math

from sandbox.core.base.vectors import clamp_length, dot, length
from sandbox.core.bodies.waking import wake
from sandbox.core.broad_phase.filters import should_collide
from sandbox.core.constants import BOUNCE_SPEED
from sandbox.core.contacts import axes as contact_rows
from sandbox.core.contacts import timing
from sandbox.core.contacts.cache import find_cached, is_awake, prepare_contact_cache
from sandbox.core.contacts.depth import deep_threshold
from sandbox.core.contacts.timing import min_bounce_threshold, separation_and_speed
from sandbox.core.continuous.impacts import apply_impulse_at, chain_pair, next_pair
from sandbox.core.dim2.collision.narrow_phase import add_hit_candidate, add_toi_candidate, impact_speed
from sandbox.core.dim3.bodies import inverse_inertia, update_sweep
from sandbox.core.dim3.collision.ghost_collisions import is_on_edge, remove_ghost_collision
from sandbox.core.dim3.collision.rotating_faces import is_turning, sweep_turning
from sandbox.core.dim3.collision.solids import approach, height_over
from sandbox.core.dim3.grid import search_grid
from sandbox.core.dim3.quaternions import add_to, center_of, cross, linear_of, normal_axis, normal_of
from sandbox.core.state.collision import FILTERED_OUT, Pair
from sandbox.core.state.dim3 import PLANE, State3D
from sandbox.core.state.state import State
from sandbox.core.state.tables import HIT, Contact
from sandbox.jit import Twins, Vec3, clear, copy, inline, kernel, maximum, push, resize, vec

twin = Twins(__name__, [timing], {State: State3D, contact_rows.normal_axis: normal_axis})
bounce_threshold, may_hit = twin(timing.bounce_threshold), twin(timing.may_hit)


@inline
def admit(state: State3D, pair: Pair) -> bool:
    """Put a new pair in order, with a dynamic sphere second, and say whether it may have a contact."""
    first, second = min(pair.a, pair.b), max(pair.a, pair.b)
    pair.a, pair.b = (first, second) if state.proxies[second].dynamic else (second, first)
    a, b = state.proxies[pair.a], state.proxies[pair.b]
    one, two = state.bodies[a.body], state.bodies[b.body]
    if a.filtered and one.fabric_id and one.fabric_id == two.fabric_id:
        solid = (
            b.dynamic
            and state.poses[a.body].self_collide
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
    a, b, solid, ball = state.proxies[pair.a], state.proxies[pair.b], state.placements[pair.a], state.placements[pair.b]
    one, two, margin = state.courses[a.body], state.courses[b.body], a.margin + b.margin
    since = maximum(state.paths[a.body].start_time, state.paths[b.body].start_time)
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
        pair.contact = push(state.contacts)
        push(state.grips)
    contact, grip = state.contacts[pair.contact], state.grips[pair.contact]
    contact.shape_a, contact.shape_b, contact.a, contact.b, contact.point_count = pair.a, pair.b, a.body, b.body, 1
    contact.normal, contact.span, contact.separation = vec(normal.x, normal.y), normal.z, gap - dot(normal, moved)
    contact.friction, contact.restitution = a.friction * b.friction, maximum(a.restitution, b.restitution)
    contact.compound, grip.point = state.traits[pair.a].compound, ball.center - normal * ball.radius
    if a.filtered | b.filtered and solid.form != PLANE:  # A piece of a particle's fabric may touch the same solid.
        contact.compound |= (state.bodies[a.body].fabric_id == 0) != (state.bodies[b.body].fabric_id == 0)
    if a.needs_traits or b.needs_traits:
        wake(state, a.body)
        wake(state, b.body)
        grip.is_turning, grip.surface_velocity, contact.tangent_speed = turns, carry, dot(normal, carry)
    if is_new:
        before = find_cached(state, pair.a, pair.b, False, 0)
        state.forgotten[before], contact.touching = False, state.last_contacts[before].touching
        if since == 0.0:
            contact.force, friction = state.last_contacts[before].force, state.last_grips[before].friction
            grip.friction = friction - normal * dot(friction, normal)
    return True


@kernel
def update_contacts(state: State3D) -> None:
    prepare_contact_cache(state)
    resize(state.contacts, state.first_live + len(state.pairs))  # At once, to spare many small growths.
    resize(state.grips, len(state.contacts))
    resize(state.contacts, state.first_live)
    resize(state.grips, 1 if state.carried < 2 else state.first_live)
    for index in range(len(state.last_contacts) if state.carried < 2 else 0):
        if state.last_contacts[index].shape_a and not is_awake(state, state.last_contacts[index]):
            copy(state.grips[push(state.grips)], state.last_grips[index])
    clear(state.grips[0])
    resize(state.impacts, 0)
    resize(state.brisk, 0)
    resize(state.hits, 0)
    resize(state.events, 1)
    clear(state.events[0])
    state.any_deep = False
    for index in range(1, len(state.pairs)):
        pair = state.pairs[index]
        if admit(state, pair) and make_contact(state, pair):
            a, b = state.proxies[pair.a], state.proxies[pair.b]
            speed = length(state.courses[b.body].velocity - state.courses[a.body].velocity)
            most = 2.0 * (speed + abs(state.contacts[pair.contact].tangent_speed))
            contact = state.contacts[pair.contact]
            is_bouncy = contact.restitution > 0.0
            closing = (
                dot(normal_of(contact), state.courses[a.body].velocity - state.courses[b.body].velocity)
                + contact.tangent_speed
            )
            least = min_bounce_threshold(state, contact) if is_bouncy else (0.0 if contact.force == 0.0 else math.inf)
            is_near = (2.0 * closing > least) & (contact.separation < 2.0 * closing * state.dt)
            pair.deep = -contact.separation > deep_threshold(state, a, b)
            state.any_deep |= pair.deep
            if most > BOUNCE_SPEED or (is_near and may_hit(state, contact)):
                add_hit_candidate(state, index)
                if (is_bouncy or most > impact_speed(state, a, b)) and not (a.jointed and b.jointed):
                    add_toi_candidate(state, index)


@inline
def center_at(state: State3D, body: int, time: float) -> Vec3:
    return center_of(state, body) + state.courses[body].offset + state.courses[body].velocity * time


@kernel
def record_hit(state: State3D, contact: Contact, time: float, sideways: float, speed: float, impulse: float) -> None:
    event = state.events[push(state.events)]
    point = center_at(state, contact.b, time) - normal_of(contact) * state.placements[contact.shape_b].radius
    event.point, event.normal, event.depths = vec(point.x, point.y), contact.normal, vec(point.z, contact.span)
    event.a, event.b, event.flags, event.speed, event.impulse = contact.a, contact.b, HIT, speed, impulse


@inline
def lever_of(state: State3D, shape: int) -> float:
    return state.placements[shape].radius if state.proxies[shape].dynamic else 0.0


@kernel
def resolve_impact(state: State3D, contact: Contact, time: float) -> None:
    """Apply one impact: the impulse that stops it, as much again as it bounces, and Coulomb friction."""
    axis, normal, a, b = normal_axis(contact, 0), normal_of(contact), contact.a, contact.b
    speed = -separation_and_speed(state, axis, 0.0, time)[1]
    mobility = state.inverse_masses[a].linear + state.inverse_masses[b].linear
    total = maximum(speed, 0.0) * (1.0 + contact.restitution) / mobility
    if total > 0.0:
        record_hit(state, contact, time, 0.0, speed, total)
    apply_impulse_at(state, axis, total, time)
    contact.impulse += total

    lever_a, lever_b = lever_of(state, contact.shape_a), lever_of(state, contact.shape_b)
    turning_a, turning_b = lever_a * inverse_inertia(state, a), lever_b * inverse_inertia(state, b)
    sliding = linear_of(state.velocities[b]) - linear_of(state.velocities[a])
    sliding -= cross(linear_of(state.spins[a]) * lever_a + linear_of(state.spins[b]) * lever_b, normal)
    if not state.proxies[contact.shape_a].dynamic:
        sliding -= cross(state.poses[a].spin, center_at(state, b, time) - center_at(state, a, time) - normal * lever_b)
    sliding -= normal * dot(sliding, normal)
    drag = clamp_length(sliding / -(mobility + lever_a * turning_a + lever_b * turning_b), contact.friction * total)
    for body, sign, turning in ((a, -1.0, turning_a), (b, 1.0, turning_b)):
        add_to(state.velocities[body], drag * (sign * state.inverse_masses[body].linear))
        add_to(state.shifts[body], drag * (-time * sign * state.inverse_masses[body].linear))
        add_to(state.spins[body], cross(normal, drag) * -turning)
        update_sweep(state, body)


@kernel
def update_contacts_of(state: State3D, body: int, stamp: int) -> int:
    """Pair a struck sphere with what lies along its new course, and redo its contacts."""
    shape, course, path = state.bodies[body].first_shape, state.courses[body], state.paths[body]
    index, state.marks[shape] = path.first_pair, stamp + 1
    while index:
        state.marks[state.pairs[index].a + state.pairs[index].b - shape] = stamp + 1
        index = next_pair(state, index, body)
    search_grid(
        state,
        shape,
        course.offset + course.velocity * path.start_time,
        course.offset + course.velocity * state.dt,
        len(state.levels),
    )
    for other in state.found:
        if state.marks[other] != stamp + 1:
            index = push(state.pairs)
            state.pairs[index].a, state.pairs[index].b = shape, other
            if admit(state, state.pairs[index]):
                chain_pair(state, index)
    index = path.first_pair
    while index:
        pair = state.pairs[index]
        if make_contact(state, pair):
            add_toi_candidate(state, index)
        elif pair.contact:
            state.contacts[pair.contact].point_count, state.contacts[pair.contact].force = 0, 0.0
        index = next_pair(state, index, body)
    return stamp + 1
