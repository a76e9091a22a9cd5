"""The narrow phase for the surfaces of fabrics. A piece is as thick as its particles.

Each of these contacts is between a solid and the two or three particles of a piece. For events, sleep and the contact
cache, it also has a row in `state.narrow_phase.contacts`, which names one of the particles and has the piece's key
as its `strand`.
"""

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.base.vectors import dot, rotate_about
from sandbox.core.bodies.waking import wake
from sandbox.core.contacts.cache import find_cached
from sandbox.core.contacts.events import TOUCH_RELEASE
from sandbox.core.contacts.timing import bounce_threshold
from sandbox.core.dim3.collision.fabric_pairs import find_fabric_pairs, leeway_of
from sandbox.core.dim3.collision.impacts import record_hit
from sandbox.core.dim3.collision.rotating_faces import is_turning
from sandbox.core.dim3.collision.triangles import blend, closest_point
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.dim3 import FabricContact, State3D
from sandbox.core.state.records3d import Motion3D
from sandbox.jit import Rows, Vec3, copy, inline, kernel, maximum, push, resize

ADVANCES = 4
"""Most rounds of conservative advancement. A miss that is still undecided after them counts as a graze."""


@inline
def against_solid(rows: Rows[Motion3D], touch: FabricContact) -> tuple[Vec3, Vec3, Vec3]:
    """Return the velocities or shifts of a piece's corners, less that of the solid's body."""
    own = rows[touch.body].linear
    return rows[touch.a].linear - own, rows[touch.b].linear - own, rows[touch.c].linear - own


@kernel
def measure(state: State3D, touch: FabricContact, a: Vec3, b: Vec3, c: Vec3, time: float) -> None:
    """Find the closest point at a time, by which the corners have moved so far against the solid's body."""
    solid, a, b, c = state.placements[touch.shape], touch.start_a + a, touch.start_b + b, touch.start_c + c
    if is_turning(state, touch.shape):
        spin, arm = state.bodies[touch.body].spin, solid.center - state.bodies[touch.body].position
        back = spin * -time
        weights, distance, normal = closest_point(
            solid,
            rotate_about(a + arm, back) - arm,
            rotate_about(b + arm, back) - arm,
            rotate_about(c + arm, back) - arm,
        )
        normal = rotate_about(normal, spin * time)
        touch.surface_velocity = cross(spin, blend(weights, a, b, c) + arm - normal * touch.radius)
    else:
        weights, distance, normal = closest_point(solid, a, b, c)
    touch.weights, touch.separation, touch.normal = weights, distance - touch.radius, normal


@kernel
def advance(state: State3D, touch: FabricContact, speeds: tuple[Vec3, Vec3, Vec3], now: float, span: float) -> float:
    """Aim a contact at where its piece first meets the solid within `span` seconds, and count its gap back to now.

    Return the time until then, or more than `span` if they do not meet. A body that was struck is known only from
    that time on, so until then the solid is taken to be at the place of the blow.
    """
    (a, b, c), wait = (
        against_solid(state.motion.delta_positions, touch),
        maximum(state.motion.sweeps[touch.body].start_time - now, 0.0),
    )
    ahead, time = state.motion.velocities[touch.body].linear * wait, 0.0
    for attempt in range(ADVANCES):
        later = maximum(time - wait, 0.0) if wait > 0.0 else time
        moved = (a - ahead + speeds[0] * later, b - ahead + speeds[1] * later, c - ahead + speeds[2] * later)
        measure(state, touch, moved[0], moved[1], moved[2], now + time)
        closing, gap = dot(touch.normal, touch.surface_velocity - blend(touch.weights, *speeds)), touch.separation
        touch.separation += closing * (time + wait if wait > 0.0 and time == 0.0 else time)
        if gap < SWEEP_TOLERANCE:
            break
        if gap >= closing * (span - time):
            return 2.0 * span
        time = maximum(time, wait) + gap / closing if attempt < ADVANCES - 1 else time
    return time


@kernel
def sweep_fabrics(state: State3D) -> None:
    """Fill `state.fabric_collision.contacts` with the pieces that each solid may touch in this step.

    A sphere that touches one, or is about to, is kept from the impact pass, which would move it through the fabric.
    """
    find_fabric_pairs(state)
    kept = 0
    for touch in state.fabric_collision.contacts:
        proxy, courses, own = (
            state.broad_phase.proxies[touch.shape],
            state.linear_sweeps,
            state.linear_sweeps[touch.body].velocity,
        )
        speeds = courses[touch.a].velocity - own, courses[touch.b].velocity - own, courses[touch.c].velocity - own
        touch.time = advance(state, touch, speeds, 0.0, state.dt)
        touch.closing = dot(touch.normal, touch.surface_velocity - blend(touch.weights, *speeds))
        fastest = maximum(maximum(-dot(touch.normal, speeds[0]), -dot(touch.normal, speeds[1])), touch.closing)
        approach = maximum(maximum(fastest, -dot(touch.normal, speeds[2])), 0.0) * state.dt
        if touch.separation < 2.0 * proxy.margin + leeway_of(state, touch.body) + approach:
            proxy.constrained |= proxy.dynamic and (touch.time <= state.dt or touch.separation < TOUCH_RELEASE)
            copy(state.fabric_collision.contacts[kept], touch)
            kept += 1
    resize(state.fabric_collision.contacts, kept)


@inline
def point_of(state: State3D, touch: FabricContact) -> Vec3:
    """Return where a contact touches the surface of its piece, with the particles where the step began."""
    middle = blend(touch.weights, touch.start_a, touch.start_b, touch.start_c)
    return state.placements[touch.shape].center + middle - touch.normal * touch.radius


@kernel
def open_fabric_contacts(state: State3D) -> None:
    """Give each of `state.fabric_collision.contacts` its row among the contacts, and its impulses from the last
    step."""
    for touch in state.fabric_collision.contacts:
        touch.contact, shape = push(state.narrow_phase.contacts), state.bodies[touch.particle].first_shape
        contact, before = (
            state.narrow_phase.contacts[touch.contact],
            find_cached(state, touch.shape, shape, False, touch.key),
        )
        contact.a, contact.b, contact.shape_a, contact.shape_b = touch.body, touch.particle, touch.shape, shape
        contact.point_count, contact.fabric_part, contact.compound = 1, touch.key, True
        contact.normal = touch.normal
        touch.friction = contact.friction = (
            state.broad_phase.proxies[touch.shape].friction * state.broad_phase.proxies[shape].friction
        )
        last = state.last_contacts[before]
        state.contact_cache.unmatched[before], contact.touching = False, last.touching
        touch.impulse, touch.friction_impulse = (
            last.force * state.h,
            state.last_contacts[before].friction_force * state.h,
        )
        for body in (touch.body, touch.a, touch.b, touch.c):
            wake(state, body)
        if touch.time <= state.dt and touch.closing > bounce_threshold(state, contact):
            hit = state.events.pending_hits[push(state.events.pending_hits)]
            hit.event, hit.contact = len(state.events.current), touch.contact
            record_hit(state, contact, touch.time, 0.0, touch.closing, 0.0)
            point = point_of(state, touch) + state.linear_sweeps[touch.particle].velocity * touch.time
            state.events.current[hit.event].point = point
