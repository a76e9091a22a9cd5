"""The contact solver for spheres, eight at a time. The normal passes through the centre, so only friction turns."""

from sandbox.core.base.vectors import dot, length
from sandbox.core.dim3.bodies import inverse_inertia, lever_of
from sandbox.core.dim3.collision.rotating_faces import update_rotating_faces
from sandbox.core.dim3.quaternions import cross
from sandbox.core.solver.batches import plan_batches
from sandbox.core.solver.softness import CONTACT_CYCLES, CONTACT_DAMPING, OUT_OF_REACH, allowed_closing, softness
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
def gather_both(rows: Rows[Motion3D], block: SphereBlock) -> tuple[WideVec3, WideVec3]:
    return gather(rows, block.a).linear, gather(rows, block.b).linear


@inline
def gather_spins(state: State3D, block: SphereBlock) -> tuple[WideVec3, WideVec3]:
    return gather(state.rotation.spins, block.a).angular, gather(state.rotation.spins, block.b).angular


@inline
def gaps_now(state: State3D, block: SphereBlock) -> Lanes:
    a, b = gather_both(state.motion.delta_positions, block)
    return block.point.base_separation + dot(
        block.normal, b - a - block.surface_velocity * (state.dt - state.time_left)
    )


@kernel
def prepare_contacts(state: State3D) -> None:
    resize(state.contact_solver.sphere_blocks, plan_batches(state)[0])
    for block in state.contact_solver.sphere_blocks:
        clear(block)
    resize(state.contact_solver.rotating_lanes, 0)
    for batch in state.coloring.batches:
        load_batch(state, batch)
    for block in state.contact_solver.sphere_blocks:
        mobility = block.inverse_mass_a + block.inverse_mass_b
        block.point.inverse_effective_mass, block.point.separation = (
            where(mobility > 0.0, mobility, 1.0),
            gaps_now(state, block),
        )
        block.friction_mass = 1.0 / (
            block.point.inverse_effective_mass
            + block.radius_a * block.angular_factor_a
            + block.radius_b * block.angular_factor_b
        )
    update_rotating_faces(state)


@kernel
def load_batch(state: State3D, batch: Batch) -> None:
    for index in range(batch.first, batch.end_points):
        edge = state.coloring.edges[index]
        contact = state.narrow_phase.contacts[edge.source]
        slot = lane(state.contact_solver.sphere_blocks, LANES * batch.first_point_block + edge.slot)
        slot.source, slot.a, slot.b, slot.normal = edge.source, contact.a, contact.b, contact.normal
        slot.inverse_mass_a = state.motion.inverse_masses[contact.a].linear
        slot.inverse_mass_b = state.motion.inverse_masses[contact.b].linear
        slot.radius_a, slot.radius_b = lever_of(state, contact.shape_a), lever_of(state, contact.shape_b)
        slot.angular_factor_a = slot.radius_a * inverse_inertia(state, contact.a)
        slot.angular_factor_b = slot.radius_b * inverse_inertia(state, contact.b)
        slot.point.base_separation, slot.point.impulse, slot.total_impulse = (
            contact.separation,
            contact.force * state.h,
            contact.impulse,
        )
        slot.friction, slot.friction_impulse, slot.surface_velocity = (
            contact.friction,
            contact.friction_force * state.h,
            contact.surface_velocity,
        )
        if (
            contact.is_turning
            or state.broad_phase.proxies[contact.shape_a].fast_rotating
            or state.broad_phase.proxies[contact.shape_b].fast_rotating
        ):
            state.contact_solver.rotating_lanes[push(state.contact_solver.rotating_lanes)] = (
                LANES * batch.first_point_block + edge.slot
            )


@inline
def push_both(state: State3D, block: SphereBlock, motions: tuple[WideVec3, ...], press: Lanes, drag: WideVec3) -> None:
    a, b, spin_a, spin_b = motions
    impulse, twist = block.normal * press + drag, cross(block.normal, drag)
    scatter(state.motion.velocities, block.a, a - impulse * block.inverse_mass_a, press)
    scatter(state.motion.velocities, block.b, b + impulse * block.inverse_mass_b, press)
    scatter(state.rotation.spins, block.a, spin_a - twist * block.angular_factor_a, press)
    scatter(state.rotation.spins, block.b, spin_b - twist * block.angular_factor_b, press)


@kernel
def warm_start_contacts(state: State3D) -> None:
    for block in state.contact_solver.sphere_blocks:
        motions = gather_both(state.motion.velocities, block) + gather_spins(state, block)
        push_both(state, block, motions, block.point.impulse, block.friction_impulse)


@kernel
def solve_contacts(state: State3D, biased: bool) -> None:
    """Friction is the same in every direction, so its impulse is simply shortened to fit its cone."""
    rate, give = softness(CONTACT_CYCLES, CONTACT_DAMPING, state.h, biased)
    inverse_h, idle = 1.0 / state.h, 0.0 if biased else OUT_OF_REACH
    for block in state.contact_solver.sphere_blocks:
        point, normal = block.point, block.normal
        if not biased:
            point.separation = gaps_now(state, block)
        (a, b), (spin_a, spin_b) = gather_both(state.motion.velocities, block), gather_spins(state, block)
        parting = b - a - block.surface_velocity
        excess = dot(normal, parting) + allowed_closing(point, point.separation, rate, inverse_h, idle)
        before, held = point.impulse, block.friction_impulse
        point.impulse = after = maximum(
            (before - excess / point.inverse_effective_mass) * where(point.separation > 0.0, 1.0, 1.0 / (1.0 + give)),
            0.0,
        )
        sliding = (
            parting - normal * dot(normal, parting) - cross(spin_a * block.radius_a + spin_b * block.radius_b, normal)
        )
        wanted = held - sliding * block.friction_mass
        block.friction_impulse = wanted * minimum(block.friction * after / (length(wanted) + 1e-30), 1.0)
        if not biased:
            block.total_impulse += after
        push_both(state, block, (a, b, spin_a, spin_b), after - before, block.friction_impulse - held)


@kernel
def store_contacts(state: State3D) -> None:
    resize(state.events.touch_candidates, 0)
    for number in range(LANES * len(state.contact_solver.sphere_blocks)):
        slot = lane(state.contact_solver.sphere_blocks, number)
        if slot.source:
            contact = state.narrow_phase.contacts[slot.source]
            contact.force, contact.impulse = slot.point.impulse / state.h, slot.total_impulse
            contact.friction_force = slot.friction_impulse / state.h
            if contact.compound or not (contact.touching and contact.force > 0.0):
                state.events.touch_candidates[push(state.events.touch_candidates)] = slot.source
