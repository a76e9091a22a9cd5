"""The contact solver for balls, which solves eight contacts at a time.

Each contact is a soft, speculative constraint with one point. Its normal passes through the centre of each sphere, so
only friction has a torque. Friction has the same effective mass in every tangent direction. So it needs no tangent
axes: its impulse is a vector, which is shortened to fit the friction cone.
"""

from sandbox.core.base.vectors import dot, length
from sandbox.core.dim3.bodies import anchor_length, inverse_inertia
from sandbox.core.dim3.collision.rotating_faces import update_rotating_faces
from sandbox.core.dim3.quaternions import cross
from sandbox.core.dim3.solver.manifold_blocks import prepare_manifolds, sort_by_points
from sandbox.core.solver.batches import color_all_batches, list_batches
from sandbox.core.solver.softness import allowed_closing_speed, contact_softness
from sandbox.core.state.dim3 import SphereBlock, State3D
from sandbox.core.state.records3d import Motion3D
from sandbox.core.state.solver import Batch
from sandbox.jit import (
    LANES,
    Lanes,
    Rows,
    WideVec3,
    clear,
    gather,
    inline,
    kernel,
    lane,
    maximum,
    minimum,
    push,
    resize,
    scatter,
    where,
)


@inline
def gather_linear(rows: Rows[Motion3D], block: SphereBlock) -> tuple[WideVec3, WideVec3]:
    """Return the velocities or the displacements of a block's bodies a and b."""
    return gather(rows, block.a).linear, gather(rows, block.b).linear


@inline
def gather_spins(state: State3D, block: SphereBlock) -> tuple[WideVec3, WideVec3]:
    """Return the angular velocities of a block's bodies a and b."""
    return gather(state.rotation.spins, block.a).angular, gather(state.rotation.spins, block.b).angular


@inline
def current_separations(state: State3D, block: SphereBlock) -> Lanes:
    """Return the separations of a block's contacts, from how far their surfaces have moved along the normals."""
    a, b = gather_linear(state.motion.delta_positions, block)
    delta = b - a - block.surface_velocity * (state.dt - state.time_left)
    return block.point.base_separation + dot(block.normal, delta)


@kernel
def prepare_contacts(state: State3D) -> None:
    """Pack the contacts into blocks in which no two lanes share a dynamic body, and compute their effective masses."""
    blocks = state.contact_solver.sphere_blocks
    list_batches(state)
    sort_by_points(state)
    ball_blocks, manifold_blocks = color_all_batches(state)
    prepare_manifolds(state, manifold_blocks)
    resize(blocks, ball_blocks)
    for block in blocks:
        clear(block)
    resize(state.contact_solver.rotating_lanes, 0)
    for batch in state.coloring.batches:
        pack_batch(state, batch)
    for block in blocks:
        point, inverse_mass = block.point, block.inverse_mass_a + block.inverse_mass_b
        point.inverse_effective_mass = where(inverse_mass > 0.0, inverse_mass, 1.0)  # An empty lane has no mass.
        point.separation = current_separations(state, block)
        angular_a, angular_b = block.radius_a * block.angular_factor_a, block.radius_b * block.angular_factor_b
        block.friction_mass = 1.0 / (point.inverse_effective_mass + angular_a + angular_b)
    update_rotating_faces(state)


@kernel
def pack_batch(state: State3D, batch: Batch) -> None:
    """Copy each contact of a batch into its lane, and list the lanes whose normals rotate within the step."""
    solver, proxies, inverse_masses = state.contact_solver, state.broad_phase.proxies, state.motion.inverse_masses
    for index in range(batch.first, batch.end_point_edge):
        edge = state.coloring.edges[index]
        contact, lane_index = state.narrow_phase.contacts[edge.source], LANES * batch.first_point_block + edge.slot
        slot = lane(solver.sphere_blocks, lane_index)
        slot.source, slot.a, slot.b, slot.normal = edge.source, contact.a, contact.b, contact.normal
        slot.inverse_mass_a, slot.inverse_mass_b = inverse_masses[contact.a].linear, inverse_masses[contact.b].linear
        slot.radius_a, slot.radius_b = anchor_length(state, contact.shape_a), anchor_length(state, contact.shape_b)
        slot.angular_factor_a = slot.radius_a * inverse_inertia(state, contact.a)
        slot.angular_factor_b = slot.radius_b * inverse_inertia(state, contact.b)
        slot.point.base_separation, slot.surface_velocity = contact.separation, contact.surface_velocity
        slot.point.impulse, slot.total_impulse = contact.force * state.h, contact.impulse
        slot.friction, slot.friction_impulse = contact.friction, contact.friction_force * state.h
        if contact.is_rotating or proxies[contact.shape_a].fast_rotating or proxies[contact.shape_b].fast_rotating:
            solver.rotating_lanes[push(solver.rotating_lanes)] = lane_index


@inline
def apply_impulses(
    state: State3D, block: SphereBlock, velocities: tuple[WideVec3, ...], normal_impulse: Lanes, friction: WideVec3
) -> None:
    """Add a normal impulse and a friction impulse to the velocities gathered for a block, and write them back."""
    a, b, spin_a, spin_b = velocities
    impulse, torque = block.normal * normal_impulse + friction, cross(block.normal, friction)
    scatter(state.motion.velocities, block.a, a - impulse * block.inverse_mass_a, normal_impulse)
    scatter(state.motion.velocities, block.b, b + impulse * block.inverse_mass_b, normal_impulse)
    scatter(state.rotation.spins, block.a, spin_a - torque * block.angular_factor_a, normal_impulse)
    scatter(state.rotation.spins, block.b, spin_b - torque * block.angular_factor_b, normal_impulse)


@kernel
def warm_start_contacts(state: State3D) -> None:
    for block in state.contact_solver.sphere_blocks:
        velocities = gather_linear(state.motion.velocities, block) + gather_spins(state, block)
        apply_impulses(state, block, velocities, block.point.impulse, block.friction_impulse)


@kernel
def solve_contacts(state: State3D, biased: bool) -> None:
    """Run the biased pass or the relax pass over the contacts. Each solves its normal impulse, and then friction."""
    bias_rate, compliance = contact_softness(state.h, biased)
    inverse_h = 1.0 / state.h
    for block in state.contact_solver.sphere_blocks:
        point, normal = block.point, block.normal
        if not biased:
            point.separation = current_separations(state, block)
        (a, b), (spin_a, spin_b) = gather_linear(state.motion.velocities, block), gather_spins(state, block)
        velocity = b - a - block.surface_velocity
        excess = dot(normal, velocity) + allowed_closing_speed(point, point.separation, bias_rate, inverse_h, biased)
        old_impulse, old_friction = point.impulse, block.friction_impulse
        scale = where(point.separation > 0.0, 1.0, 1.0 / (1.0 + compliance))  # Only an overlapping contact is soft.
        point.impulse = impulse = maximum((old_impulse - excess / point.inverse_effective_mass) * scale, 0.0)

        rolling = cross(spin_a * block.radius_a + spin_b * block.radius_b, normal)
        sliding = velocity - normal * dot(normal, velocity) - rolling
        friction = old_friction - sliding * block.friction_mass
        block.friction_impulse = friction * minimum(block.friction * impulse / (length(friction) + 1e-30), 1.0)
        if not biased:
            block.total_impulse += impulse
        velocities = a, b, spin_a, spin_b
        apply_impulses(state, block, velocities, impulse - old_impulse, block.friction_impulse - old_friction)


@kernel
def store_contacts(state: State3D) -> None:
    """Write the forces in the lanes back to the contacts, and list those that may have begun or ended touching."""
    resize(state.events.touch_candidates, 0)
    for index in range(LANES * len(state.contact_solver.sphere_blocks)):
        slot = lane(state.contact_solver.sphere_blocks, index)
        if slot.source:
            contact = state.narrow_phase.contacts[slot.source]
            contact.force, contact.impulse = slot.point.impulse / state.h, slot.total_impulse
            contact.friction_force = slot.friction_impulse / state.h
            if contact.compound or not (contact.touching and contact.force > 0.0):
                state.events.touch_candidates[push(state.events.touch_candidates)] = slot.source
