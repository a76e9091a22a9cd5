"""Breaking the joints that carried more than their `break_force` in the step that has just been solved."""

from sandbox.core.fabric.links import tension_at
from sandbox.core.joints.solver import joint_force
from sandbox.core.state.state import State, joints_changed, shapes_changed
from sandbox.jit import inline, kernel, push


@inline
def break_joint(state: State, joint: int, force: float) -> None:
    """List a joint as broken by `force`, so that the joint graph is rebuilt without it."""
    broken = state.joint_graph.broken[push(state.joint_graph.broken)]
    broken.joint, broken.force = joint, force
    joints_changed(state)
    shapes_changed(state)  # The proxies of the broad phase also depend on the joint.


@kernel
def break_overloaded_joints(state: State, only_worst: bool) -> bool:
    """Add the overloaded joints to `state.joint_graph.broken`, and return True if the step should be solved again.

    With `only_worst`, only the most overloaded joint of each island breaks. Links in SIMD lanes are an exception: all
    that are overloaded break, and they cause no second solve. A tearing cloth would need one in every step, and no
    single link holds much back.
    """
    graph, blocks = state.joint_graph, state.joint_solver.blocks
    if not graph.can_break:
        return False
    old_count = len(graph.broken)
    for island in graph.islands:
        island.worst_block, island.worst_overload = 0, 1.0
    for index, block in enumerate(blocks):
        joint, force = state.joints[block.joint], joint_force(state, block) if block.part == 0 else 0.0
        if block.joint and force > joint.break_force:
            body = joint.b if state.motion.inverse_masses[joint.b].linear else joint.a
            island = graph.islands[graph.nodes[body].island]
            if not only_worst:
                break_joint(state, block.joint, force)
            elif force / joint.break_force > island.worst_overload:
                island.worst_block, island.worst_overload = index + 1, force / joint.break_force
    for island in graph.islands:
        if island.worst_block:
            block = blocks[island.worst_block - 1]
            break_joint(state, block.joint, joint_force(state, block))
    must_solve_again = len(graph.broken) > old_count
    for index, place in enumerate(state.fabric.link_slots):
        if place >= 0 and abs(tension_at(state, place)) > state.joints[index].break_force:
            break_joint(state, index, abs(tension_at(state, place)))
    return must_solve_again
