"""Choosing how each joint of an island is solved in 2D."""

import math

from sandbox.core.dim2.joints.kinds import has_second_block
from sandbox.core.joints.islands import is_simple_link, is_unlimited_spring, try_direct_solve
from sandbox.core.solver.springs import can_be_explicit
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import EXPLICIT, HINGE_LANE, ITERATED, LINK_CANDIDATE, JointIsland
from sandbox.core.state.tables import HINGE
from sandbox.jit import kernel


@kernel
def choose_methods(state: State2D, island: JointIsland) -> None:
    """Choose a method for each joint of the island that has just been collected.

    Each joint first gets the method that it needs if there is no direct solve. Then the direct solve is tried for the
    whole island. If that costs too much, it is tried again without the joints of fabrics.
    """
    methods, has_fabric = state.joint_graph.methods, False
    for index in state.joint_graph.island_joints:
        joint = state.joints[index]
        has_fabric |= joint.in_surface
        if is_unlimited_spring(joint) and not joint.in_surface and can_be_explicit(state, index):
            methods[index] = EXPLICIT
        elif joint.kind == HINGE and not has_second_block(joint) and joint.break_force == math.inf:
            methods[index] = HINGE_LANE
        else:
            methods[index] = LINK_CANDIDATE if is_simple_link(state, joint) else ITERATED
    island.is_direct = try_direct_solve(state, has_fabric)
    if has_fabric and not island.is_direct:
        try_direct_solve(state, False)
