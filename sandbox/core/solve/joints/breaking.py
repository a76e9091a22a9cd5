"""Finding the joints that carried more than their `break_force` in the step just solved."""

from sandbox.core.solve.joints.records import JointBlock
from sandbox.core.solve.joints.solver import mean_forces
from sandbox.core.state import State
from sandbox.core.vectors import length
from sandbox.jit import LANES, inline, kernel, push


@inline
def snap(state: State, joint: int, force: float) -> None:
    entry = state.snaps[push(state.snaps)]
    entry.joint, entry.force = joint, force
    state.planned = False


@inline
def load_of(state: State, block: JointBlock) -> float:
    return 0.0 if block.is_second else length(mean_forces(state, block))


@kernel
def snap_overloaded(state: State, only_worst: bool) -> bool:
    """Add them to `state.snaps`, or only the worst of each island. Returns whether there were any."""
    before = len(state.snaps)
    for island in state.islands:
        worst, worst_share = -1, 1.0
        for index in range(island.first_block, island.end_block if island.can_break else 0):
            block = state.blocks[index]
            share = load_of(state, block) / state.joints[block.joint].break_force
            if share > worst_share and only_worst:
                worst, worst_share = index, share
            elif share > worst_share:
                snap(state, block.joint, load_of(state, block))
        if worst >= 0:
            snap(state, state.blocks[worst].joint, load_of(state, state.blocks[worst]))
    for number in range(len(state.links) if state.links_can_break else 0):
        patch = state.links[number]
        for links in (patch.ab, patch.cd, patch.ac, patch.bd):
            for slot in range(LANES):
                joint, force = links.source[slot], abs(links.impulse[slot]) / state.h
                if joint and force > state.joints[joint].break_force:
                    snap(state, joint, force)
    return len(state.snaps) > before
