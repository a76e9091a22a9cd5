"""The 3D part of the time-of-impact pass: the impulses of one impact, and the new contacts after it."""

from sandbox.core.base.vectors import clamp_length, dot
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.contacts.axes import normal_axis
from sandbox.core.contacts.timing import separation_and_speed
from sandbox.core.continuous.candidates import add_toi_candidate
from sandbox.core.continuous.impacts import apply_impulse_at, chain_pair, next_pair
from sandbox.core.dim3.bodies import inverse_inertia, lever_of, update_sweep
from sandbox.core.dim3.collision.narrow_phase import admit, make_contact
from sandbox.core.dim3.collision.solids import swept_box
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Contact3D
from sandbox.core.state.tables import HIT
from sandbox.jit import Vec3, inline, kernel, maximum, push, resize


@inline
def center_at(state: State3D, body: int, time: float) -> Vec3:
    return state.bodies[body].position + state.linear_sweeps[body].offset + state.linear_sweeps[body].velocity * time


@kernel
def record_hit(state: State3D, contact: Contact3D, time: float, sideways: float, speed: float, impulse: float) -> None:
    event = state.events.current[push(state.events.current)]
    point = center_at(state, contact.b, time) - contact.normal * state.placements[contact.shape_b].radius
    event.point, event.normal = point, contact.normal
    event.a, event.b, event.flags, event.speed, event.impulse = contact.a, contact.b, HIT, speed, impulse


@kernel
def resolve_impact(state: State3D, contact: Contact3D, time: float) -> None:
    """Apply one impact: the impulse that stops it, as much again as it bounces, and Coulomb friction."""
    axis, normal, a, b = normal_axis(contact, 0), contact.normal, contact.a, contact.b
    speed = -separation_and_speed(state, axis, 0.0, time)[1]
    mobility = state.motion.inverse_masses[a].linear + state.motion.inverse_masses[b].linear
    total = maximum(speed, 0.0) * (1.0 + contact.restitution) / mobility
    if total > 0.0:
        record_hit(state, contact, time, 0.0, speed, total)
    apply_impulse_at(state, axis, total, time)
    contact.impulse += total

    lever_a, lever_b = lever_of(state, contact.shape_a), lever_of(state, contact.shape_b)
    turning_a, turning_b = lever_a * inverse_inertia(state, a), lever_b * inverse_inertia(state, b)
    sliding = state.motion.velocities[b].linear - state.motion.velocities[a].linear
    sliding -= cross(state.rotation.spins[a].angular * lever_a + state.rotation.spins[b].angular * lever_b, normal)
    if not state.broad_phase.proxies[contact.shape_a].dynamic:
        sliding -= cross(state.bodies[a].spin, center_at(state, b, time) - center_at(state, a, time) - normal * lever_b)
    sliding -= normal * dot(sliding, normal)
    drag = clamp_length(sliding / -(mobility + lever_a * turning_a + lever_b * turning_b), contact.friction * total)
    for body, sign, turning in ((a, -1.0, turning_a), (b, 1.0, turning_b)):
        state.motion.velocities[body].linear += drag * (sign * state.motion.inverse_masses[body].linear)
        state.motion.delta_positions[body].linear += drag * (-time * sign * state.motion.inverse_masses[body].linear)
        state.rotation.spins[body].angular += cross(normal, drag) * -turning
        update_sweep(state, body)


@kernel
def update_contacts_of(state: State3D, body: int, stamp: int) -> int:
    """Pair a struck sphere with what lies along its new course, and redo its contacts."""
    shape, course, path = state.bodies[body].first_shape, state.linear_sweeps[body], state.motion.sweeps[body]
    index, state.continuous.stamps[shape] = path.first_pair, stamp + 1
    while index:
        state.continuous.stamps[state.broad_phase.pairs[index].a + state.broad_phase.pairs[index].b - shape] = stamp + 1
        index = next_pair(state, index, body)
    search_grid(
        state,
        shape,
        course.offset + course.velocity * path.start_time,
        course.offset + course.velocity * state.dt,
        len(state.broad_phase.levels),
    )
    for other in state.broad_phase.query_results:
        if state.continuous.stamps[other] != stamp + 1:
            index = push(state.broad_phase.pairs)
            state.broad_phase.pairs[index].a, state.broad_phase.pairs[index].b = shape, other
            if admit(state, state.broad_phase.pairs[index]):
                chain_pair(state, index)
    index = path.first_pair
    while index:
        pair = state.broad_phase.pairs[index]
        if make_contact(state, pair):
            add_toi_candidate(state, index)
        elif pair.contact:
            state.narrow_phase.contacts[pair.contact].point_count, state.narrow_phase.contacts[pair.contact].force = (
                0,
                0.0,
            )
        index = next_pair(state, index, body)
    return stamp + 1


@kernel
def search_grid(state: State3D, shape: int, start: Vec3, end: Vec3, levels: int) -> None:
    low, high = swept_box(state, shape, start, end)
    resize(state.broad_phase.query_results, 0)
    for number in range(levels):
        query_level(state, state.broad_phase.levels[number], low, high)
