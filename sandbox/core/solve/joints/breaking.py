"""Finding the joints that carried more than their `break_force` in the step just solved."""

from sandbox.core.solve.joints.records import JointBlock
from sandbox.core.solve.joints.solver import mean_forces
from sandbox.core.solve.links import tension_at
from sandbox.core.state import State
from sandbox.core.vectors import length
from sandbox.jit import inline, kernel, push


@inline
def snap(state: State, joint: int, force: float) -> None:
    entry = state.snaps[push(state.snaps)]
    entry.joint, entry.force = joint, force
    state.planned = state.grouped = False  # The plan and the shapes' proxies both know of the joint.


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
    for index in range(len(state.link_places) if state.links_can_break else 0):
        force = abs(tension_at(state, state.link_places[index])) if state.link_places[index] >= 0 else 0.0
        if force > state.joints[index].break_force:
            snap(state, index, force)
    return len(state.snaps) > before
