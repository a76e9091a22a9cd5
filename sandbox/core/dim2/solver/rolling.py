"""Rolling resistance: a torque that opposes the relative rotation of the two bodies of a one-point contact.

It is solved like friction. Its maximum is the normal impulse times the contact's rolling resistance, which is a length.
"""

from sandbox.core.base.vectors import clamp
from sandbox.core.dim2.solver.contacts import apply_torques, gather_motions, scatter_motions
from sandbox.core.state.dim2 import State2D
from sandbox.jit import LANES, any_lane, gather, kernel, maximum, push, resize


@kernel
def prepare_rolling(state: State2D) -> None:
    """Add a rolling block for each point block in which some contact has rolling resistance."""
    solver = state.contact_solver
    resize(solver.rolling_blocks, 0)
    for index in range(len(solver.point_blocks) if state.narrow_phase.any_rolling else 0):
        contact = gather(state.narrow_phase.contacts, solver.point_blocks[index].source)
        if any_lane(contact.rolling_resistance > 0.0):
            rolling = solver.rolling_blocks[push(solver.rolling_blocks)]
            rolling.block, rolling.resistance = index, contact.rolling_resistance
            rolling.impulse = contact.rolling_torque * state.h


@kernel
def warm_start_rolling(state: State2D) -> None:
    for rolling in state.contact_solver.rolling_blocks:
        block = state.contact_solver.point_blocks[rolling.block]
        motions = gather_motions(state.motion.velocities, block)
        scatter_motions(state.motion.velocities, block, apply_torques(block, motions, rolling.impulse, rolling.impulse))


@kernel
def solve_rolling(state: State2D) -> None:
    for rolling in state.contact_solver.rolling_blocks:
        block = state.contact_solver.point_blocks[rolling.block]
        motions = gather_motions(state.motion.velocities, block)
        old, limit = rolling.impulse, rolling.resistance * block.first.impulse
        inverse_inertia = maximum(block.inverse_inertia_a + block.inverse_inertia_b, 1e-30)
        rolling.impulse = clamp(old - (motions.angular_b - motions.angular_a) / inverse_inertia, -limit, limit)
        change = rolling.impulse - old
        scatter_motions(state.motion.velocities, block, apply_torques(block, motions, change, change))


@kernel
def store_rolling(state: State2D) -> None:
    """Store each rolling impulse in its contact as a torque, from which the next step warm starts."""
    for rolling in state.contact_solver.rolling_blocks:
        block = state.contact_solver.point_blocks[rolling.block]
        for slot in range(LANES):
            state.narrow_phase.contacts[block.source[slot]].rolling_torque = rolling.impulse[slot] / state.h
