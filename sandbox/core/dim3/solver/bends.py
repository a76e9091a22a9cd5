"""Bending stiffness in lanes: the spring of `solve.joints.bend`, along three axes."""

from sandbox.core.fabric.links import starting_offset
from sandbox.core.solver.coloring import add_edge, assign_slots, movable
from sandbox.core.solver.softness import stable_spring
from sandbox.core.state.dim3 import BendBlock, State3D
from sandbox.core.state.joints import IN_LANE
from sandbox.core.state.records3d import Motion3D
from sandbox.core.state.tables import BEND
from sandbox.jit import LANES, Rows, WideVec3, clear, gather, inline, kernel, lane, resize, scatter, vec


@kernel
def pack_bends(state: State3D) -> None:
    resize(state.coloring.edges, 0)
    for index, joint in enumerate(state.joints):
        if joint.kind == BEND and state.joint_graph.methods[index] == IN_LANE:
            add_edge(state, joint.a, joint.b, index)
            state.coloring.edges[len(state.coloring.edges) - 1].c = movable(state, joint.c)
    resize(state.fabric.bends, assign_slots(state))
    for block in state.fabric.bends:
        clear(block)
    masses, h = state.motion.inverse_masses, state.h
    for edge in state.coloring.edges:
        joint, slot = state.joints[edge.source], lane(state.fabric.bends, edge.slot)
        slot.a, slot.b, slot.c, slot.inverse_mass_a = joint.a, joint.b, joint.c, masses[joint.a].linear
        slot.inverse_mass_b, slot.inverse_mass_c = 0.5 * masses[joint.b].linear, 0.5 * masses[joint.c].linear
        mass = 1.0 / (slot.inverse_mass_a + 0.5 * (slot.inverse_mass_b + slot.inverse_mass_c))
        resistance, share = stable_spring(joint.stiffness, joint.damping + h * joint.stiffness, mass, h)
        slot.bias_rate, slot.mass = share * joint.stiffness / resistance, mass
        slot.impulse_scale, slot.source = 1.0 / (1.0 + mass / (h * resistance)), edge.source


@kernel
def prepare_bends(state: State3D) -> None:
    for block in state.fabric.bends:
        block.offset = (starting_offset(state, block.a, block.b) + starting_offset(state, block.a, block.c)) * 0.5
    for index in range(LANES * len(state.fabric.bends)):
        slot = lane(state.fabric.bends, index)
        joint = state.joints[slot.source]
        slot.impulse = vec(joint.forces.x, joint.forces.y, joint.second_forces.x) * state.h


@inline
def straighten(state: State3D, block: BendBlock, impulse: WideVec3) -> None:
    for ends, weight in (
        (block.a, block.inverse_mass_a),
        (block.b, -block.inverse_mass_b),
        (block.c, -block.inverse_mass_c),
    ):
        scatter(state.motion.velocities, ends, gather(state.motion.velocities, ends).linear + impulse * weight, weight)


@inline
def kink_in(rows: Rows[Motion3D], block: BendBlock) -> WideVec3:
    middle = (gather(rows, block.b).linear + gather(rows, block.c).linear) * 0.5
    kink: WideVec3 = middle - gather(rows, block.a).linear
    return kink


@kernel
def warm_start_bends(state: State3D) -> None:
    for block in state.fabric.bends:
        straighten(state, block, block.impulse)


@kernel
def solve_bends(state: State3D) -> None:
    for block in state.fabric.bends:
        speed = (
            kink_in(state.motion.velocities, block)
            + (block.offset + kink_in(state.motion.delta_positions, block)) * block.bias_rate
        )
        before = block.impulse
        block.impulse = (before + speed * block.mass) * block.impulse_scale
        straighten(state, block, block.impulse - before)


@kernel
def commit_bends(state: State3D) -> None:
    for index in range(LANES * len(state.fabric.bends)):
        slot = lane(state.fabric.bends, index)
        joint, force = state.joints[slot.source], slot.impulse / state.h
        joint.forces, joint.second_forces = vec(force.x, force.y), vec(force.z, 0.0)
