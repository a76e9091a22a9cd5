"""The bending stiffness of 3D fabrics, solved eight bends at a time.

A bend is a damped spring that draws a particle a to the point midway between its neighbours b and c. The constraint
is linear, so its three axes are independent and share one effective mass. The 2D counterpart is `dim2.joints.bend`.
"""

from sandbox.core.dim3.joints.limbs import pack_limbs
from sandbox.core.fabric.particles import starting_offset
from sandbox.core.solver.coloring import add_edge, assign_slots, movable
from sandbox.core.solver.softness import stable_spring
from sandbox.core.state.dim3 import BendBlock, State3D
from sandbox.core.state.joints import IN_LANE
from sandbox.core.state.records3d import Motion3D
from sandbox.core.state.tables import BEND
from sandbox.jit import LANES, Rows, WideVec3, clear, gather, inline, kernel, lane, resize, scatter, vec


@kernel
def pack_bends(state: State3D) -> None:
    """Pack the bends into blocks in which no two lanes share a dynamic particle, and set the softness of each bend."""
    edges, bends, inverse_masses, h = state.coloring.edges, state.fabric.bends, state.motion.inverse_masses, state.h
    resize(edges, 0)
    for index, joint in enumerate(state.joints):
        if joint.kind == BEND and state.joint_graph.methods[index] == IN_LANE:
            add_edge(state, joint.a, joint.b, index)
            edges[len(edges) - 1].c = movable(state, joint.c)
    resize(bends, assign_slots(state))
    for block in bends:
        clear(block)
    for edge in edges:
        joint, slot = state.joints[edge.source], lane(bends, edge.slot)
        slot.a, slot.b, slot.c, slot.source = joint.a, joint.b, joint.c, edge.source
        slot.inverse_mass_a = inverse_masses[joint.a].linear
        slot.half_inverse_mass_b = 0.5 * inverse_masses[joint.b].linear  # Each neighbour takes half of the impulse.
        slot.half_inverse_mass_c = 0.5 * inverse_masses[joint.c].linear
        mass = 1.0 / (slot.inverse_mass_a + 0.5 * (slot.half_inverse_mass_b + slot.half_inverse_mass_c))
        resistance, stiffness_fraction = stable_spring(joint.stiffness, joint.damping + h * joint.stiffness, mass, h)
        slot.bias_rate, slot.effective_mass = stiffness_fraction * joint.stiffness / resistance, mass
        slot.impulse_scale = 1.0 / (1.0 + mass / (h * resistance))


@inline
def pack_joint_lanes(state: State3D) -> None:
    """Lay out the bends and the joints of ragdolls."""
    pack_bends(state)
    pack_limbs(state)


@kernel
def prepare_bends(state: State3D) -> None:
    """Load the offset of each bend at the start of the step, and its impulse from the last step."""
    for block in state.fabric.bends:
        block.offset = (starting_offset(state, block.a, block.b) + starting_offset(state, block.a, block.c)) * 0.5
    for index in range(LANES * len(state.fabric.bends)):
        slot = lane(state.fabric.bends, index)
        joint = state.joints[slot.source]
        slot.impulse = vec(joint.forces.x, joint.forces.y, joint.second_forces.x) * state.h


@inline
def apply_impulse(state: State3D, block: BendBlock, impulse: WideVec3) -> None:
    """Apply an impulse to the middle particle of each bend, and half of the opposite impulse to each neighbour."""
    velocities, a, b, c = (
        state.motion.velocities,
        block.inverse_mass_a,
        block.half_inverse_mass_b,
        block.half_inverse_mass_c,
    )
    for particles, weight in ((block.a, a), (block.b, -b), (block.c, -c)):
        scatter(velocities, particles, gather(velocities, particles).linear + impulse * weight, weight)


@inline
def midpoint_motion(rows: Rows[Motion3D], block: BendBlock) -> WideVec3:
    """Return the velocity or the displacement of the midpoint of particles b and c, relative to particle a."""
    midpoint = (gather(rows, block.b).linear + gather(rows, block.c).linear) * 0.5
    relative: WideVec3 = midpoint - gather(rows, block.a).linear
    return relative


@kernel
def warm_start_bends(state: State3D) -> None:
    for block in state.fabric.bends:
        apply_impulse(state, block, block.impulse)


@kernel
def solve_bends(state: State3D) -> None:
    """Solve each bend as a soft constraint. A bend is a real spring, so it has no relax pass."""
    for block in state.fabric.bends:
        error = block.offset + midpoint_motion(state.motion.delta_positions, block)
        velocity = midpoint_motion(state.motion.velocities, block) + error * block.bias_rate
        old_impulse = block.impulse
        block.impulse = (old_impulse + velocity * block.effective_mass) * block.impulse_scale
        apply_impulse(state, block, block.impulse - old_impulse)


@kernel
def commit_bends(state: State3D) -> None:
    """Write the force of each bend to its joint: x and y to the first block's rows, and z to the second block's."""
    for index in range(LANES * len(state.fabric.bends)):
        slot = lane(state.fabric.bends, index)
        joint, force = state.joints[slot.source], slot.impulse / state.h
        joint.forces, joint.second_forces = vec(force.x, force.y), vec(force.z, 0.0)
