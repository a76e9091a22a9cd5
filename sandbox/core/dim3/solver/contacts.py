"""The contact solver for spheres, eight at a time. The normal passes through the centre, so only friction turns."""

from sandbox.core.base.vectors import dot, length
from sandbox.core.constants import CONTACT_CYCLES, CONTACT_DAMPING
from sandbox.core.dim2.solver.contacts import OUT_OF_REACH, allowed_closing
from sandbox.core.dim3.bodies import inverse_inertia
from sandbox.core.dim3.collision.narrow_phase import lever_of
from sandbox.core.dim3.collision.rotating_faces import update_rotating_faces
from sandbox.core.dim3.quaternions import cross, linear_of, normal_of
from sandbox.core.solver.batches import plan_batches
from sandbox.core.solver.softness import softness
from sandbox.core.state.dim3 import SphereBlock, State3D
from sandbox.core.state.solver import Batch, Motion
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
def gather_both(rows: Rows[Motion], block: SphereBlock) -> tuple[WideVec3, WideVec3]:
    return linear_of(gather(rows, block.a)), linear_of(gather(rows, block.b))


@inline
def gaps_now(state: State3D, block: SphereBlock) -> Lanes:
    a, b = gather_both(state.shifts, block)
    return block.point.base_separation + dot(
        block.normal, b - a - block.surface_velocity * (state.dt - state.time_left)
    )


@kernel
def prepare_contacts(state: State3D) -> None:
    resize(state.sphere_blocks, plan_batches(state)[0])
    for block in state.sphere_blocks:
        clear(block)
    resize(state.turning_lanes, 0)
    for batch in state.batches:
        load_batch(state, batch)
    for block in state.sphere_blocks:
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
        edge = state.edges[index]
        contact, grip = state.contacts[edge.source], state.grips[edge.source]
        slot = lane(state.sphere_blocks, LANES * batch.first_point_block + edge.slot)
        slot.source, slot.a, slot.b, slot.normal = edge.source, contact.a, contact.b, normal_of(contact)
        slot.inverse_mass_a = state.inverse_masses[contact.a].linear
        slot.inverse_mass_b = state.inverse_masses[contact.b].linear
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
            grip.friction * state.h,
            grip.surface_velocity,
        )
        if (
            grip.is_turning
            or state.proxies[contact.shape_a].fast_rotating
            or state.proxies[contact.shape_b].fast_rotating
        ):
            state.turning_lanes[push(state.turning_lanes)] = LANES * batch.first_point_block + edge.slot


@inline
def push_both(state: State3D, block: SphereBlock, motions: tuple[WideVec3, ...], press: Lanes, drag: WideVec3) -> None:
    a, b, spin_a, spin_b = motions
    impulse, twist = block.normal * press + drag, cross(block.normal, drag)
    scatter(state.velocities, block.a, a - impulse * block.inverse_mass_a, press)
    scatter(state.velocities, block.b, b + impulse * block.inverse_mass_b, press)
    scatter(state.spins, block.a, spin_a - twist * block.angular_factor_a, press)
    scatter(state.spins, block.b, spin_b - twist * block.angular_factor_b, press)


@kernel
def warm_start_contacts(state: State3D) -> None:
    for block in state.sphere_blocks:
        motions = gather_both(state.velocities, block) + gather_both(state.spins, block)
        push_both(state, block, motions, block.point.impulse, block.friction_impulse)


@kernel
def solve_contacts(state: State3D, biased: bool) -> None:
    """Friction is the same in every direction, so its impulse is simply shortened to fit its cone."""
    rate, give = softness(CONTACT_CYCLES, CONTACT_DAMPING, state.h, biased)
    inverse_h, idle = 1.0 / state.h, 0.0 if biased else OUT_OF_REACH
    for block in state.sphere_blocks:
        point, normal = block.point, block.normal
        if not biased:
            point.separation = gaps_now(state, block)
        (a, b), (spin_a, spin_b) = gather_both(state.velocities, block), gather_both(state.spins, block)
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
    resize(state.doubtful, 0)
    for number in range(LANES * len(state.sphere_blocks)):
        slot = lane(state.sphere_blocks, number)
        if slot.source:
            contact = state.contacts[slot.source]
            contact.force, contact.impulse = slot.point.impulse / state.h, slot.total_impulse
            state.grips[slot.source].friction = slot.friction_impulse / state.h
            if contact.compound or not (contact.touching and contact.force > 0.0):
                state.doubtful[push(state.doubtful)] = slot.source
