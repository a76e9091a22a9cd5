"""Rolling resistance: a torque against the turning of a round shape on another, up to a share of its load."""

from sandbox.core.solve.contacts import Motions, gather_motions, scatter_motions
from sandbox.core.solve.records import ContactBlock
from sandbox.core.state import State
from sandbox.core.vectors import clamp
from sandbox.jit import LANES, Lanes, gather, inline, kernel, maximum, push, resize


@kernel
def prepare_rolling(state: State) -> None:
    resize(state.rollers, 0)
    for index in range(len(state.point_blocks) if state.any_rolling else 0):
        contact, resists = gather(state.contacts, state.point_blocks[index].source), False
        for slot in range(LANES):
            resists |= contact.rolling[slot] > 0.0
        if resists:
            roller = state.rollers[push(state.rollers)]
            roller.block, roller.arm, roller.impulse = index, contact.rolling, contact.rolling_torque * state.h


@inline
def twisted(block: ContactBlock, motions: Motions, impulse: Lanes) -> Motions:
    angular_a = motions.angular_a - impulse * block.inverse_inertia_a
    return Motions(motions.linear_a, angular_a, motions.linear_b, motions.angular_b + impulse * block.inverse_inertia_b)


@kernel
def warm_start_rolling(state: State) -> None:
    for roller in state.rollers:
        block = state.point_blocks[roller.block]
        scatter_motions(
            state.velocities, block, twisted(block, gather_motions(state.velocities, block), roller.impulse)
        )


@kernel
def solve_rolling(state: State) -> None:
    for roller in state.rollers:
        block = state.point_blocks[roller.block]
        motions, before, most = (
            gather_motions(state.velocities, block),
            roller.impulse,
            roller.arm * block.first.impulse,
        )
        response = maximum(block.inverse_inertia_a + block.inverse_inertia_b, 1e-30)
        roller.impulse = clamp(before - (motions.angular_b - motions.angular_a) / response, -most, most)
        scatter_motions(state.velocities, block, twisted(block, motions, roller.impulse - before))


@kernel
def store_rolling(state: State) -> None:
    for roller in state.rollers:
        for slot in range(LANES):
            state.contacts[state.point_blocks[roller.block].source[slot]].rolling_torque = (
                roller.impulse[slot] / state.h
            )
