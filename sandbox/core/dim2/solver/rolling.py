"""Rolling resistance: a torque against the turning of a round shape on another, up to a share of its load."""

from sandbox.core.base.vectors import clamp
from sandbox.core.dim2.solver.contacts import gather_motions, scatter_motions, turned
from sandbox.core.state.dim2 import State2D
from sandbox.jit import LANES, gather, kernel, maximum, push, resize


@kernel
def prepare_rolling(state: State2D) -> None:
    resize(state.contact_solver.rolling_blocks, 0)
    for index in range(len(state.contact_solver.point_blocks) if state.narrow_phase.any_rolling else 0):
        contact, resists = gather(state.narrow_phase.contacts, state.contact_solver.point_blocks[index].source), False
        for slot in range(LANES):
            resists |= contact.rolling_resistance[slot] > 0.0
        if resists:
            roller = state.contact_solver.rolling_blocks[push(state.contact_solver.rolling_blocks)]
            roller.block, roller.resistance, roller.impulse = (
                index,
                contact.rolling_resistance,
                contact.rolling_torque * state.h,
            )


@kernel
def warm_start_rolling(state: State2D) -> None:
    for roller in state.contact_solver.rolling_blocks:
        block = state.contact_solver.point_blocks[roller.block]
        motions = gather_motions(state.motion.velocities, block)
        scatter_motions(state.motion.velocities, block, turned(block, motions, roller.impulse, roller.impulse))


@kernel
def solve_rolling(state: State2D) -> None:
    for roller in state.contact_solver.rolling_blocks:
        block = state.contact_solver.point_blocks[roller.block]
        motions = gather_motions(state.motion.velocities, block)
        before = roller.impulse
        most = roller.resistance * block.first.impulse
        response = maximum(block.inverse_inertia_a + block.inverse_inertia_b, 1e-30)
        roller.impulse = clamp(before - (motions.angular_b - motions.angular_a) / response, -most, most)
        change = roller.impulse - before
        scatter_motions(state.motion.velocities, block, turned(block, motions, change, change))


@kernel
def store_rolling(state: State2D) -> None:
    for roller in state.contact_solver.rolling_blocks:
        for slot in range(LANES):
            state.narrow_phase.contacts[state.contact_solver.point_blocks[roller.block].source[slot]].rolling_torque = (
                roller.impulse[slot] / state.h
            )
