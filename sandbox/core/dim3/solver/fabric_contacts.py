"""The solver for contacts on the surfaces of fabrics, one contact at a time.

A fabric bends round what it catches within one step, so each contact is measured again in every substep.
"""

from sandbox.core.base.vectors import clamp_length, dot
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.dim3.bodies import inverse_inertia, lever_of
from sandbox.core.dim3.collision.fabric_contacts import advance, against_solid, point_of
from sandbox.core.dim3.collision.triangles import blend
from sandbox.core.dim3.quaternions import cross
from sandbox.core.solver.softness import CONTACT_CYCLES, CONTACT_DAMPING, softness
from sandbox.core.state.dim3 import FabricContact, State3D
from sandbox.core.state.records3d import Motion3D
from sandbox.jit import Rows, Vec3, inline, kernel, maximum, minimum, push, sqrt, vec

PUSH_OUT = 0.1
"""m/s. Overlap is undone at most this fast, beyond what a soft contact yields. A heavy load would keep that speed."""
DEEPEST = 0.5
"""A contact sinks in by at most this fraction of the two radii, so that no solid's middle passes the fabric."""
LEAST_RESPONSE = 0.01
"""Against scenery, a point this much harder to move than its particles is at a pin. A push would fling the others."""
SAME_NORMAL = 0.9
"""A contact keeps its impulses if the cosine of its normal's turn in a substep is above this. Else they add energy."""


@inline
def push_apart(state: State3D, rows: Rows[Motion3D], touch: FabricContact, impulse: Vec3) -> None:
    rows[touch.body].linear += impulse * -state.motion.inverse_masses[touch.body].linear
    rows[touch.a].linear += impulse * touch.corner_speeds.x
    rows[touch.b].linear += impulse * touch.corner_speeds.y
    rows[touch.c].linear += impulse * touch.corner_speeds.z


@kernel
def apply_impulse(state: State3D, touch: FabricContact, along: float, across: Vec3) -> None:
    push_apart(state, state.motion.velocities, touch, touch.normal * along + across)
    state.rotation.spins[touch.body].angular += cross(touch.normal, across) * -touch.angular_factor


@inline
def gap_now(state: State3D, touch: FabricContact, time: float) -> float:
    """Return the gap of a contact's last closest point, along its last normal."""
    moved = blend(touch.weights, *against_solid(state.motion.delta_positions, touch)) - touch.surface_velocity * time
    return touch.base_separation + dot(touch.normal, moved)


@kernel
def limit_depth(state: State3D, touch: FabricContact, time: float) -> None:
    """Take back the motion by which a contact sank in too deep. It is soft, so enough load would press through.

    A sphere is moved, and not the piece: moving that would stretch its links, whose recoil would add energy. On scenery
    only cloth is moved, as a rope's links are solved exactly and would hoist their load.
    """
    floor = minimum(-DEEPEST * (touch.radius + state.placements[touch.shape].radius), touch.separation)
    excess = floor - gap_now(state, touch, time)
    if excess > 0.0 and state.motion.inverse_masses[touch.body].linear > 0.0:
        state.motion.delta_positions[touch.body].linear += touch.normal * -excess
    elif excess > 0.0 and touch.b != touch.c:
        push_apart(state, state.motion.delta_positions, touch, touch.normal * (excess / touch.inverse_effective_mass))


@kernel
def update_fabric_contacts(state: State3D) -> None:
    """Measure each contact for the coming substep."""
    time, masses = state.dt - state.time_left, state.motion.inverse_masses
    for touch in state.fabric_collision.contacts:
        if time > state.motion.sweeps[touch.body].start_time and touch.inverse_effective_mass > 0.0:
            limit_depth(state, touch, time)
    for touch in state.fabric_collision.contacts:
        before = touch.normal
        advance(state, touch, against_solid(state.motion.velocities, touch), time, state.h)
        weights, normal = touch.weights, touch.normal
        touch.base_separation += touch.separation - gap_now(state, touch, time)
        a, b, c = masses[touch.a].linear, masses[touch.b].linear, masses[touch.c].linear
        touch.corner_speeds = vec(weights.x * a, weights.y * b, weights.z * c)
        touch.inverse_effective_mass = masses[touch.body].linear + dot(weights, touch.corner_speeds)
        if touch.inverse_effective_mass < LEAST_RESPONSE * (a + b + c) and masses[touch.body].linear == 0.0:
            touch.inverse_effective_mass = 0.0
        touch.angular_factor = lever_of(state, touch.shape) * inverse_inertia(state, touch.body)
        if dot(before, normal) < SAME_NORMAL or touch.inverse_effective_mass == 0.0:
            touch.total_impulse += touch.impulse
            touch.impulse, touch.friction_impulse = 0.0, vec(0.0, 0.0, 0.0)
        touch.friction_impulse -= normal * dot(normal, touch.friction_impulse)


@kernel
def warm_start_fabric_contacts(state: State3D) -> None:
    for touch in state.fabric_collision.contacts:
        if touch.impulse > 0.0:
            apply_impulse(state, touch, touch.impulse, touch.friction_impulse)


@inline
def damper_of(state: State3D, touch: FabricContact) -> float:
    """Return the impulse that a link's contact sheds for each m/s at which its load recedes.

    Between a heavy load and a taut rope, the warm start makes a contact an undamped spring, which would throw the load
    back. This damps it critically, but only as it unloads: added impulse would fling the particles of a slack rope.
    """
    is_load, island = (
        state.broad_phase.proxies[touch.shape].dynamic,
        state.joint_graph.islands[state.joint_graph.nodes[touch.particle].island],
    )
    load = state.bodies[touch.body].mass if is_load else island.heaviest
    return 2.0 * maximum(sqrt(2.0 * load / touch.inverse_effective_mass) - 2.0 / touch.inverse_effective_mass, 0.0)


@kernel
def solve_fabric_contacts(state: State3D, biased: bool) -> None:
    rate, give = softness(CONTACT_CYCLES, CONTACT_DAMPING, state.h, biased)
    for touch in state.fabric_collision.contacts:
        before, held, normal = touch.impulse, touch.friction_impulse, touch.normal
        if touch.inverse_effective_mass == 0.0 or (before == 0.0 and touch.separation > 0.0 and not biased):
            continue
        parting = blend(touch.weights, *against_solid(state.motion.velocities, touch)) - touch.surface_velocity
        if touch.separation > 0.0:
            after = before - (dot(normal, parting) + touch.separation / state.h) / touch.inverse_effective_mass
        else:
            bias = maximum(touch.separation * rate, -PUSH_OUT - give * before * touch.inverse_effective_mass)
            after = (before - (dot(normal, parting) + bias) / touch.inverse_effective_mass) / (1.0 + give)
        if touch.b == touch.c and not biased:
            after -= damper_of(state, touch) * maximum(dot(normal, parting) - PUSH_OUT, 0.0)
        if after <= 0.0 and before == 0.0:
            continue
        touch.impulse, lever = maximum(after, 0.0), lever_of(state, touch.shape)
        sliding = (
            parting - normal * dot(normal, parting) - cross(state.rotation.spins[touch.body].angular, normal) * lever
        )
        wanted = held - sliding / (touch.inverse_effective_mass + lever * touch.angular_factor)
        touch.friction_impulse = clamp_length(wanted, touch.friction * touch.impulse)
        touch.total_impulse += 0.0 if biased else touch.impulse
        apply_impulse(state, touch, touch.impulse - before, touch.friction_impulse - held)


@kernel
def store_fabric_contacts(state: State3D) -> None:
    """Write the results to the contacts' rows, with the gaps counted back to the start of the step."""
    for touch in state.fabric_collision.contacts:
        contact = state.narrow_phase.contacts[touch.contact]
        contact.normal = touch.normal
        contact.separation = touch.separation - relative_motion(state.motion.delta_positions, normal_axis(contact, 0))
        contact.force, contact.impulse = touch.impulse / state.h, touch.total_impulse
        own = state.motion.delta_positions[touch.body].linear
        contact.point = (
            point_of(state, touch) + own + blend(touch.weights, *against_solid(state.motion.delta_positions, touch))
        )
        contact.friction_force = touch.friction_impulse / state.h
        state.events.touch_candidates[push(state.events.touch_candidates)] = touch.contact
