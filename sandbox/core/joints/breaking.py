"""Finding the joints that carried more than their `break_force` in the step just solved."""

from sandbox.core.base.vectors import length
from sandbox.core.fabric.links import tension_at
from sandbox.core.joints.solver import mean_forces
from sandbox.core.state.state import State, joints_changed, shapes_changed
from sandbox.jit import inline, kernel, push


@inline
def snap(state: State, joint: int, force: float) -> None:
    entry = state.joint_graph.broken[push(state.joint_graph.broken)]
    entry.joint, entry.force = joint, force
    joints_changed(state)
    shapes_changed(state)  # The plan and the shapes' proxies both know of the joint.


@kernel
def break_overloaded_joints(state: State, only_worst: bool) -> bool:
    """Add them to `state.joint_graph.broken`, or only the worst of each island. Returns whether the step should be
    solved again.

    For links in lanes it is not: a tearing cloth would do so at every step, and no one link holds much back.
    """
    if not state.joint_graph.can_break:
        return False
    before = len(state.joint_graph.broken)
    for island in state.joint_graph.islands:
        island.worst_block, island.worst_overload = 0, 1.0
    for index, block in enumerate(state.joint_solver.blocks):
        joint, force = state.joints[block.joint], length(mean_forces(state, block))
        if block.joint and not block.is_second and force > joint.break_force:
            island = state.joint_graph.islands[
                state.joint_graph.nodes[joint.b if state.motion.inverse_masses[joint.b].linear else joint.a].island
            ]
            if not only_worst:
                snap(state, block.joint, force)
            elif force / joint.break_force > island.worst_overload:
                island.worst_block, island.worst_overload = index + 1, force / joint.break_force
    for island in state.joint_graph.islands:
        if island.worst_block:
            block = state.joint_solver.blocks[island.worst_block - 1]
            snap(state, block.joint, length(mean_forces(state, block)))
    again = len(state.joint_graph.broken) > before
    for index, place in enumerate(state.fabric.link_places):
        if place >= 0 and abs(tension_at(state, place)) > state.joints[index].break_force:
            snap(state, index, abs(tension_at(state, place)))
    return again
