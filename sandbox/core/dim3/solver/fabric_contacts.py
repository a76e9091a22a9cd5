"""The solver for contacts between solids and fabric parts (triangles of cloth and links of rope), one at a time.

The impulse of a contact is divided among the part's particles by the barycentric weights of the closest point.
A fabric bends round a solid within one step, so each contact is measured again in every substep.
"""

from sandbox.core.base.vectors import clamp_length, dot
from sandbox.core.contacts.axes import normal_axis, relative_motion
from sandbox.core.dim3.bodies import anchor_length, inverse_inertia
from sandbox.core.dim3.collision.fabric_contacts import contact_point, relative_to_solid, sweep_contact
from sandbox.core.dim3.collision.triangles import blend
from sandbox.core.dim3.quaternions import cross, transform
from sandbox.core.solver.softness import contact_softness
from sandbox.core.state.dim3 import FabricContact, State3D
from sandbox.core.state.records3d import Motion3D
from sandbox.jit import Rows, Vec3, inline, kernel, maximum, minimum, push, sqrt, vec

MAX_PUSH_SPEED = 0.1
"""The maximum speed at which a fabric contact undoes overlap, beyond what its softness yields, in m/s.

It is low because a heavy load would keep this speed, and be thrown off the fabric.
"""
MAX_PUSH_LOAD = 30.0
"""The force above which a fabric contact undoes overlap more slowly, in N per kg of the mass that may bear on it.

A solid that is caught in a fabric can never get clear of it, and would wind the fabric up like a catapult.
"""
MAX_DEPTH_FRACTION = 0.5
"""The maximum overlap, as a fraction of the sum of the two radii. It keeps a solid's centre from crossing a fabric."""
MIN_INVERSE_MASS_FRACTION = 0.01
"""The fraction of its particles' inverse masses below which a contact with a non-dynamic solid is switched off.

A point that is so hard to move lies at a pinned particle. An impulse there would fling the part's other particles.
"""
MIN_NORMAL_COSINE = 0.9
"""The minimum cosine between a contact's normals in two substeps for it to keep its impulses.

Along a normal that has rotated further, the old impulses would add energy.
"""


@inline
def push_apart(state: State3D, rows: Rows[Motion3D], contact: FabricContact, impulse: Vec3) -> None:
    """Apply an impulse to a part's particles, and its opposite to the solid, in velocities or in displacements."""
    rows[contact.body].linear += impulse * -state.motion.inverse_masses[contact.body].linear
    rows[contact.a].linear += impulse * contact.weighted_inverse_masses.x
    rows[contact.b].linear += impulse * contact.weighted_inverse_masses.y
    rows[contact.c].linear += impulse * contact.weighted_inverse_masses.z


@kernel
def apply_impulse(state: State3D, contact: FabricContact, normal_impulse: float, friction: Vec3) -> None:
    """Apply a normal impulse and a friction impulse at a fabric contact. They also spin a dynamic solid."""
    impulse = contact.normal * normal_impulse + friction
    push_apart(state, state.motion.velocities, contact, impulse)
    if contact.turns_solid:
        inverse = state.rotation.inverse_inertias[contact.body]
        state.rotation.spins[contact.body].angular -= transform(inverse, cross(contact.anchor, impulse))
    state.rotation.spins[contact.body].angular += cross(contact.normal, friction) * -contact.angular_factor


@kernel
def angular_response(state: State3D, contact: FabricContact, way: Vec3) -> float:
    """Return the speed along `way` that the solid's rotation gains from a unit impulse along it."""
    lever = cross(contact.anchor, way)
    return dot(lever, transform(state.rotation.inverse_inertias[contact.body], lever)) / maximum(dot(way, way), 1e-30)


@inline
def current_separation(state: State3D, contact: FabricContact, time: float) -> float:
    """Return the separation of a contact at `time`, with the closest point and the normal that were last measured."""
    delta = blend(contact.weights, *relative_to_solid(state.motion.delta_positions, contact))
    return contact.base_separation + dot(contact.normal, delta - contact.surface_velocity * time)


@kernel
def limit_depth(state: State3D, contact: FabricContact, time: float) -> None:
    """Undo the motion by which a contact sank in too deep. The contact is soft, so enough load would press through.

    A dynamic solid is moved rather than the part, whose links would be stretched and add energy as they recoil.
    Against a non-dynamic solid, cloth is moved but a rope is not. A rope's links are solved exactly, and would hoist
    their load. Nor is a jointed solid moved, as that would open its joints.
    """
    deltas, thickness = state.motion.delta_positions, contact.radius + state.placements[contact.shape].radius
    excess = minimum(-MAX_DEPTH_FRACTION * thickness, contact.separation) - current_separation(state, contact, time)
    if excess > 0.0 and state.motion.inverse_masses[contact.body].linear > 0.0:
        if not state.joint_graph.nodes[contact.body].is_jointed:
            deltas[contact.body].linear += contact.normal * -excess
    elif excess > 0.0 and contact.b != contact.c:
        push_apart(state, deltas, contact, contact.normal * (excess / contact.inverse_effective_mass))


@kernel
def update_fabric_contacts(state: State3D) -> None:
    """Limit the depth of each fabric contact, and then measure its geometry and its masses for the coming substep."""
    time, inverse_masses = state.dt - state.time_left, state.motion.inverse_masses
    for contact in state.fabric_collision.contacts:
        if time > state.motion.sweeps[contact.body].start_time and contact.inverse_effective_mass > 0.0:
            limit_depth(state, contact, time)
    for contact in state.fabric_collision.contacts:
        old_normal = contact.normal
        sweep_contact(state, contact, relative_to_solid(state.motion.velocities, contact), time, state.h)
        weights, normal, solid = contact.weights, contact.normal, inverse_masses[contact.body].linear
        contact.base_separation += contact.separation - current_separation(state, contact, time)
        a, b, c = inverse_masses[contact.a].linear, inverse_masses[contact.b].linear, inverse_masses[contact.c].linear
        contact.weighted_inverse_masses = vec(weights.x * a, weights.y * b, weights.z * c)
        contact.inverse_effective_mass = solid + dot(weights, contact.weighted_inverse_masses)
        if contact.inverse_effective_mass < MIN_INVERSE_MASS_FRACTION * (a + b + c) and solid == 0.0:
            contact.inverse_effective_mass = 0.0
        contact.angular_factor = anchor_length(state, contact.shape) * inverse_inertia(state, contact.body)
        if contact.turns_solid:
            contact.angular_factor = 0.0
            contact.inverse_effective_mass += angular_response(state, contact, normal)
        if dot(old_normal, normal) < MIN_NORMAL_COSINE or contact.inverse_effective_mass == 0.0:
            contact.total_impulse += contact.impulse
            contact.impulse, contact.friction_impulse = 0.0, vec(0.0, 0.0, 0.0)
        contact.friction_impulse -= normal * dot(normal, contact.friction_impulse)


@kernel
def warm_start_fabric_contacts(state: State3D) -> None:
    for contact in state.fabric_collision.contacts:
        if contact.impulse > 0.0:
            apply_impulse(state, contact, contact.impulse, contact.friction_impulse)


@inline
def unloading_damping(state: State3D, contact: FabricContact) -> float:
    """Return the impulse that the contact of a link loses for each m/s at which its load moves away.

    Between a heavy load and a taut rope, warm starting makes a contact an undamped spring, which would throw the load
    back. This damps the spring critically, but only as it unloads. Added impulse would fling a slack rope's particles.
    """
    island = state.joint_graph.islands[state.joint_graph.nodes[contact.particle].island]
    load_mass = state.bodies[contact.body].mass if state.broad_phase.proxies[contact.shape].dynamic else island.max_mass
    inverse_mass = contact.inverse_effective_mass
    return 2.0 * maximum(sqrt(2.0 * load_mass / inverse_mass) - 2.0 / inverse_mass, 0.0)


@inline
def push_speed(state: State3D, contact: FabricContact) -> float:
    """Return the maximum speed at which a contact undoes overlap under its present force."""
    graph, mass = state.joint_graph, state.bodies[contact.body].mass
    mass = maximum(graph.islands[graph.nodes[contact.body].island].mass, mass)
    mass = mass if state.broad_phase.proxies[contact.shape].dynamic else 0.0
    mass += graph.islands[graph.nodes[contact.particle].island].mass
    return MAX_PUSH_SPEED / maximum(contact.impulse / (MAX_PUSH_LOAD * mass * state.h), 1.0) ** 2


@kernel
def solve_fabric_contacts(state: State3D, biased: bool) -> None:
    """Run the biased pass or the relax pass over the fabric contacts. Each solves its normal impulse, then friction."""
    bias_rate, compliance = contact_softness(state.h, biased)
    for contact in state.fabric_collision.contacts:
        old_impulse, old_friction = contact.impulse, contact.friction_impulse
        normal, inverse_mass = contact.normal, contact.inverse_effective_mass
        if inverse_mass == 0.0 or (old_impulse == 0.0 and contact.separation > 0.0 and not biased):
            continue
        velocity = blend(contact.weights, *relative_to_solid(state.motion.velocities, contact))
        spin = state.rotation.spins[contact.body].angular
        velocity -= cross(spin, contact.anchor) if contact.turns_solid else contact.surface_velocity
        normal_speed = dot(normal, velocity)
        if contact.separation > 0.0:  # A speculative contact may close its separation within this substep.
            impulse = old_impulse - (normal_speed + contact.separation / state.h) / inverse_mass
        else:
            max_bias = push_speed(state, contact) + compliance * old_impulse * inverse_mass
            bias = maximum(contact.separation * bias_rate, -max_bias)
            impulse = (old_impulse - (normal_speed + bias) / inverse_mass) / (1.0 + compliance)
        if contact.b == contact.c and not biased:
            impulse -= unloading_damping(state, contact) * maximum(normal_speed - MAX_PUSH_SPEED, 0.0)
        if impulse <= 0.0 and old_impulse == 0.0:
            continue
        contact.impulse = maximum(impulse, 0.0)

        radius = 0.0 if contact.turns_solid else anchor_length(state, contact.shape)
        sliding = velocity - normal * normal_speed - cross(spin, normal) * radius
        inverse_mass += angular_response(state, contact, sliding) if contact.turns_solid else 0.0
        friction = old_friction - sliding / (inverse_mass + radius * contact.angular_factor)
        contact.friction_impulse = clamp_length(friction, contact.friction * contact.impulse)
        contact.total_impulse += 0.0 if biased else contact.impulse
        apply_impulse(state, contact, contact.impulse - old_impulse, contact.friction_impulse - old_friction)


@kernel
def store_fabric_contacts(state: State3D) -> None:
    """Write each result to the narrow phase's row, with the separation extrapolated back to the start of the step."""
    deltas = state.motion.delta_positions
    for contact in state.fabric_collision.contacts:
        row = state.narrow_phase.contacts[contact.contact]
        row.normal = contact.normal
        row.separation = contact.separation - relative_motion(deltas, normal_axis(row, 0))
        row.force, row.impulse = contact.impulse / state.h, contact.total_impulse
        row.friction_force = contact.friction_impulse / state.h
        delta = blend(contact.weights, *relative_to_solid(deltas, contact))
        row.point = contact_point(state, contact) + deltas[contact.body].linear + delta
        state.events.touch_candidates[push(state.events.touch_candidates)] = contact.contact
