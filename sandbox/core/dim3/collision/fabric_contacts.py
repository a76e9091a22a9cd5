"""The narrow phase for the surfaces of fabrics.

A fabric contact is between a solid and a fabric part, which is a triangle of cloth or a link of rope. A part is as
thick as its particles. Events, sleep and the contact cache know only contacts between two bodies. So each fabric
contact also has a row in `state.narrow_phase.contacts`, which names one of the particles and has the part's key as
its `fabric_part`.
"""

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.base.vectors import dot, rotate_about
from sandbox.core.bodies.waking import wake
from sandbox.core.contacts.cache import find_cached
from sandbox.core.contacts.events import TOUCH_RELEASE
from sandbox.core.contacts.timing import bounce_threshold
from sandbox.core.dim3.collision.fabric_pairs import find_fabric_pairs, sweep_margin
from sandbox.core.dim3.collision.impacts import record_hit
from sandbox.core.dim3.collision.rotating_faces import is_rotating
from sandbox.core.dim3.collision.triangles import blend, closest_point
from sandbox.core.dim3.quaternions import Rotation, cross, product, rotate, rotation_by
from sandbox.core.state.dim3 import FabricContact, State3D
from sandbox.core.state.records3d import Motion3D
from sandbox.jit import Rows, Vec3, copy, inline, kernel, maximum, push, resize

MAX_ADVANCES = 4
"""The maximum number of rounds of conservative advancement. A sweep that is still undecided counts as a graze."""


@inline
def relative_to_solid(rows: Rows[Motion3D], contact: FabricContact) -> tuple[Vec3, Vec3, Vec3]:
    """Return the velocities or the displacements of a part's three corners, relative to the solid's body."""
    solid = rows[contact.body].linear
    return rows[contact.a].linear - solid, rows[contact.b].linear - solid, rows[contact.c].linear - solid


@kernel
def measure_contact(state: State3D, contact: FabricContact, a: Vec3, b: Vec3, c: Vec3, now: float, time: float) -> None:
    """Set the closest point, the separation and the normal of a fabric contact at a time within the step.

    `a`, `b` and `c` are the displacements of the corners by that time, relative to the solid's body. The substeps
    have got as far as the time `now`.
    """
    solid, a, b, c = state.placements[contact.shape], contact.start_a + a, contact.start_b + b, contact.start_c + c
    if contact.turns_solid:  # The solid stays where it was, and the part is rotated backwards instead.
        spin, anchor = (
            state.rotation.spins[contact.body].angular,
            solid.center - state.motion.sweeps[contact.body].center,
        )
        turn = product(rotation_by(spin * (time - now)), state.rotation.turns[contact.body])
        back = Rotation(turn.axis, -turn.w)
        local_a, local_b, local_c = rotate(a + anchor, back), rotate(b + anchor, back), rotate(c + anchor, back)
        weights, distance, normal = closest_point(state, solid, local_a - anchor, local_b - anchor, local_c - anchor)
        normal = rotate(normal, turn)
        contact.anchor = blend(weights, a, b, c) + anchor - normal * distance
        contact.surface_velocity = cross(spin, contact.anchor)
    elif is_rotating(state, contact.shape):
        spin, anchor = state.bodies[contact.body].spin, solid.center - state.bodies[contact.body].position
        local_a = rotate_about(a + anchor, spin * -time) - anchor
        local_b = rotate_about(b + anchor, spin * -time) - anchor
        local_c = rotate_about(c + anchor, spin * -time) - anchor
        weights, distance, normal = closest_point(state, solid, local_a, local_b, local_c)
        normal = rotate_about(normal, spin * time)
        contact.surface_velocity = cross(spin, blend(weights, a, b, c) + anchor - normal * contact.radius)
    else:
        weights, distance, normal = closest_point(state, solid, a, b, c)
    contact.weights, contact.separation, contact.normal = weights, distance - contact.radius, normal


@kernel
def sweep_contact(
    state: State3D, contact: FabricContact, velocities: tuple[Vec3, Vec3, Vec3], now: float, duration: float
) -> float:
    """Measure a contact where its part first meets the solid, and extrapolate its separation back to the time `now`.

    `velocities` are those of the corners, relative to the solid. Return the time until the two meet, or more than
    `duration` if they do not meet that soon. The sweep of a solid that was hit holds only from the time of the hit.
    Until then, the solid is taken to wait at the place of the hit.
    """
    a, b, c = relative_to_solid(state.motion.delta_positions, contact)
    wait = maximum(state.motion.sweeps[contact.body].start_time - now, 0.0)
    to_hit, time = state.motion.velocities[contact.body].linear * wait, 0.0
    a, b, c = a - to_hit, b - to_hit, c - to_hit
    for attempt in range(MAX_ADVANCES):
        elapsed = maximum(time - wait, 0.0) if wait > 0.0 else time
        deltas = a + velocities[0] * elapsed, b + velocities[1] * elapsed, c + velocities[2] * elapsed
        measure_contact(state, contact, deltas[0], deltas[1], deltas[2], now, now + time)
        closing = dot(contact.normal, contact.surface_velocity - blend(contact.weights, *velocities))
        separation = contact.separation
        contact.separation += closing * (time + wait if wait > 0.0 and time == 0.0 else time)
        if separation < SWEEP_TOLERANCE:
            break
        if separation >= closing * (duration - time):
            return 2.0 * duration
        time = maximum(time, wait) + separation / closing if attempt < MAX_ADVANCES - 1 else time
    return time


@kernel
def sweep_fabrics(state: State3D) -> None:
    """Fill `state.fabric_collision.contacts` with the fabric parts that each solid may touch in this step.

    A solid that touches a part, or is about to, is marked `constrained`. That keeps the solid out of the
    time-of-impact pass, which would move it through the fabric.
    """
    find_fabric_pairs(state)
    contacts, sweeps, kept = state.fabric_collision.contacts, state.linear_sweeps, 0
    for contact in contacts:
        proxy, own = state.broad_phase.proxies[contact.shape], sweeps[contact.body].velocity
        a, b, c = sweeps[contact.a].velocity - own, sweeps[contact.b].velocity - own, sweeps[contact.c].velocity - own
        contact.time = sweep_contact(state, contact, (a, b, c), 0.0, state.dt)
        contact.closing_speed = dot(contact.normal, contact.surface_velocity - blend(contact.weights, a, b, c))
        max_closing = maximum(maximum(-dot(contact.normal, a), -dot(contact.normal, b)), contact.closing_speed)
        max_approach = maximum(maximum(max_closing, -dot(contact.normal, c)), 0.0) * state.dt
        if contact.separation < 2.0 * proxy.margin + sweep_margin(state, contact.body) + max_approach:
            proxy.constrained |= proxy.dynamic and (contact.time <= state.dt or contact.separation < TOUCH_RELEASE)
            copy(contacts[kept], contact)
            kept += 1
    resize(contacts, kept)


@inline
def contact_point(state: State3D, contact: FabricContact) -> Vec3:
    """Return the world point of a contact on the surface of its part, with the particles where the step began."""
    offset = blend(contact.weights, contact.start_a, contact.start_b, contact.start_c)
    return state.placements[contact.shape].center + offset - contact.normal * contact.radius


@kernel
def add_fabric_contacts(state: State3D) -> None:
    """Give each fabric contact its row in the narrow phase and its cached impulses, wake its bodies, and note hits."""
    rows, proxies, events = state.narrow_phase.contacts, state.broad_phase.proxies, state.events
    for contact in state.fabric_collision.contacts:
        contact.contact = push(rows)
        row, shape = rows[contact.contact], state.bodies[contact.particle].first_shape
        row.a, row.b, row.shape_a, row.shape_b = contact.body, contact.particle, contact.shape, shape
        row.point_count, row.fabric_part, row.compound, row.normal = 1, contact.key, True, contact.normal
        contact.friction = row.friction = proxies[contact.shape].sqrt_friction * proxies[shape].sqrt_friction
        cached = find_cached(state, contact.shape, shape, False, contact.key)
        last = state.last_contacts[cached]
        state.contact_cache.unmatched[cached], row.touching = False, last.touching
        contact.impulse, contact.friction_impulse = last.force * state.h, last.friction_force * state.h
        for body in (contact.body, contact.a, contact.b, contact.c):
            wake(state, body)
        if contact.time <= state.dt and contact.closing_speed > bounce_threshold(state, row):
            hit = events.pending_hits[push(events.pending_hits)]
            hit.event, hit.contact = len(events.current), contact.contact
            record_hit(state, row, contact.time, 0.0, contact.closing_speed, 0.0)
            travel = state.linear_sweeps[contact.particle].velocity * contact.time
            events.current[hit.event].point = contact_point(state, contact) + travel
