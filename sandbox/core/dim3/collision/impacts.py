"""The 3D part of the time-of-impact pass: the impulses of one impact, and the new contacts after it.

`continuous.impacts` explains the pass, and decides the order of the impacts.
"""

from sandbox.core.base.vectors import clamp_length, dot
from sandbox.core.broad_phase.grid import query_level
from sandbox.core.contacts.axes import normal_axis
from sandbox.core.contacts.timing import restitution_at, separation_and_speed
from sandbox.core.continuous.candidates import add_toi_candidate
from sandbox.core.continuous.impacts import apply_impulse_at, link_pair, next_pair
from sandbox.core.dim3.bodies import anchor_length, inverse_inertia, update_sweep
from sandbox.core.dim3.collision.manifold_impacts import resolve_manifold_impact
from sandbox.core.dim3.collision.narrow_phase import collide_pair, filter_pair
from sandbox.core.dim3.collision.sensors import sense_until
from sandbox.core.dim3.collision.solids import remaining_swept_box
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.collision import FILTERED_OUT, SENSING
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Contact3D
from sandbox.core.state.tables import HIT
from sandbox.jit import Vec3, inline, kernel, maximum, push, resize


@inline
def center_at(state: State3D, body: int, time: float) -> Vec3:
    """Return where a body's sweep puts its centre of mass at a time within the step."""
    return (
        state.motion.sweeps[body].center + state.linear_sweeps[body].offset + state.linear_sweeps[body].velocity * time
    )


@kernel
def record_hit(state: State3D, contact: Contact3D, time: float, sideways: float, speed: float, impulse: float) -> None:
    """Add a hit event for a contact, at `time` within the step. `sideways` is unused in 3D."""
    event, anchor = (
        state.events.current[push(state.events.current)],
        contact.normal * -state.placements[contact.shape_b].radius,
    )
    if contact.manifold:
        anchor = state.manifold_collision.manifolds[contact.manifold].leading_anchor
    event.point, event.normal = center_at(state, contact.b, time) + anchor, contact.normal
    event.a, event.b, event.flags, event.speed, event.impulse = contact.a, contact.b, HIT, speed, impulse


@kernel
def resolve_impact(state: State3D, contact: Contact3D, time: float) -> None:
    """Apply the impulses of one impact: the normal impulse with restitution, and then Coulomb friction."""
    sense_until(state, contact.a, time)
    sense_until(state, contact.b, time)
    speed = -separation_and_speed(state, normal_axis(contact, 0), 0.0, time)[1]
    if contact.manifold == 0:
        resolve_ball_impact(state, contact, time, speed)
        return
    impulse = resolve_manifold_impact(state, contact, time, speed)
    contact.impulse += impulse
    if impulse > 0.0:
        record_hit(state, contact, time, 0.0, speed, impulse)


@inline
def resolve_ball_impact(state: State3D, contact: Contact3D, time: float, speed: float) -> None:
    """Apply the impulses of an impact of a ball, at the approach speed `speed`."""
    motion, spins, inverse_masses = state.motion, state.rotation.spins, state.motion.inverse_masses
    axis, normal, a, b = normal_axis(contact, 0), contact.normal, contact.a, contact.b
    inverse_mass = inverse_masses[a].linear + inverse_masses[b].linear
    impulse = maximum(speed, 0.0) * (1.0 + restitution_at(state, contact, speed)) / inverse_mass
    if impulse > 0.0:
        record_hit(state, contact, time, 0.0, speed, impulse)
    apply_impulse_at(state, axis, impulse, time)
    contact.impulse += impulse

    radius_a, radius_b = anchor_length(state, contact.shape_a), anchor_length(state, contact.shape_b)
    factor_a, factor_b = radius_a * inverse_inertia(state, a), radius_b * inverse_inertia(state, b)
    sliding = motion.velocities[b].linear - motion.velocities[a].linear
    sliding -= cross(spins[a].angular * radius_a + spins[b].angular * radius_b, normal)
    if not state.broad_phase.proxies[contact.shape_a].dynamic:
        anchor = center_at(state, b, time) - center_at(state, a, time) - normal * radius_b
        sliding -= cross(state.bodies[a].spin, anchor)
    sliding -= normal * dot(sliding, normal)
    inverse_tangent_mass = inverse_mass + radius_a * factor_a + radius_b * factor_b
    friction = clamp_length(sliding / -inverse_tangent_mass, contact.friction * impulse)
    for body, sign, angular_factor in ((a, -1.0, factor_a), (b, 1.0, factor_b)):
        motion.velocities[body].linear += friction * (sign * inverse_masses[body].linear)
        motion.delta_positions[body].linear += friction * (-time * sign * inverse_masses[body].linear)
        spins[body].angular += cross(normal, friction) * -angular_factor
        update_sweep(state, body)


@kernel
def find_shapes_along_sweep(state: State3D, body: int, shape: int) -> None:
    """Fill `state.broad_phase.query_results` with the shapes near what is left of a solid's sweep."""
    low, high = remaining_swept_box(state, body, shape)
    resize(state.broad_phase.query_results, 0)
    for level in state.broad_phase.levels:
        query_level(state, level, low, high)


@kernel
def update_contacts_of(state: State3D, body: int, stamp: int) -> int:
    """Pair a body that was hit with the shapes along its new sweep, and make all its contacts again.

    For each of its shapes, those that already have a pair with it are marked with a new stamp. The last is returned.
    """
    pairs, stamps, sweep = state.broad_phase.pairs, state.continuous.stamps, state.motion.sweeps[body]
    shape = state.bodies[body].first_shape
    while shape:
        index, stamp = sweep.first_pair, stamp + 1
        while index:
            if pairs[index].a == shape or pairs[index].b == shape:
                stamps[pairs[index].a + pairs[index].b - shape] = stamp
            index = next_pair(state, index, body)
        find_shapes_along_sweep(state, body, shape)
        for other in state.broad_phase.query_results:
            if stamps[other] != stamp and state.broad_phase.proxies[other].body != body:
                index = push(pairs)
                pairs[index].a, pairs[index].b = shape, other
                filter_pair(state, index)
                if pairs[index].contact != FILTERED_OUT:
                    link_pair(state, index)
        shape = state.shapes[shape].next
    index = sweep.first_pair
    while index:
        if pairs[index].contact != SENSING and collide_pair(state, pairs[index]):
            add_toi_candidate(state, index)
        elif pairs[index].contact > 0:  # The shapes no longer meet, so their contact is switched off.
            contact = state.narrow_phase.contacts[pairs[index].contact]
            contact.point_count, contact.force = 0, 0.0
        index = next_pair(state, index, body)
    return stamp
