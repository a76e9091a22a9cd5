"""Choosing how each joint of an island is solved in 3D."""

import math

from sandbox.core.base.vectors import dot
from sandbox.core.dim3.bodies import inverse_inertia
from sandbox.core.joints.islands import is_simple_link, is_unlimited_spring, try_direct_solve
from sandbox.core.solver.springs import can_be_explicit
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.joints import EXPLICIT, HINGE_LANE, IN_LANE, ITERATED, LINK_CANDIDATE, JointIsland, JointSystem
from sandbox.core.state.records3d import Joint3D
from sandbox.core.state.tables import BEND, HINGE
from sandbox.jit import inline, kernel

MIN_RAGDOLL_JOINTS = 8
"""The number of joints below which an island is cheap enough to solve directly."""
MAX_RAGDOLL_MASS_RATIO = 100.0
"""The most that a ragdoll may weigh, as a multiple of its lightest body. An iterated joint is as stiff as that body."""
MAX_ANCHOR_MASS_RATIO = 250.0
"""The most that a ragdoll may weigh, as a multiple of the mass with which a body between joints resists being turned.

That mass is the body's moment of inertia over the square of the lever. If it is small, its limbs shake the body loose.
"""
MAX_LIMB_RANGE = 6.0
"""The widest range of a limb's twist, in radians. Lanes cannot count whole turns."""


@inline
def is_limb(joint: Joint3D) -> bool:
    """Return True if a joint is a ball joint with a cone or a hinge with limits, and has nothing else but friction."""
    is_narrow = joint.high - joint.low <= MAX_LIMB_RANGE
    is_limited = joint.cone < math.inf and (is_narrow or joint.high == math.inf) if joint.is_ball else is_narrow
    is_passive = joint.stiffness + joint.damping == 0.0 and not joint.has_motor_speed
    return joint.kind == HINGE and is_limited and is_passive and joint.break_force == math.inf


@kernel
def is_ragdoll(state: State3D, island: JointIsland) -> bool:
    """Return True if the current island is a tree of limbs, has bodies of like masses, and is held by nothing."""
    graph = state.joint_graph
    result = MIN_RAGDOLL_JOINTS <= len(graph.island_joints) < len(graph.island_bodies)
    for index in graph.island_joints:
        joint = state.joints[index]
        result &= is_limb(joint)
        for body, anchor in ((joint.a, joint.anchor_a), (joint.b, joint.anchor_b)):
            lever = anchor - state.bodies[body].local_center
            ratio = island.mass * inverse_inertia(state, body) * dot(lever, lever)
            result &= ratio <= MAX_ANCHOR_MASS_RATIO or graph.nodes[body].count == 1
    for body in graph.island_bodies:
        result &= inverse_inertia(state, body) > 0.0 and state.bodies[body].mass * MAX_RAGDOLL_MASS_RATIO >= island.mass
    for grab in state.grabs:
        result &= graph.nodes[grab.body].island != graph.nodes[graph.island_bodies[0]].island
    return result


@kernel
def choose_methods(state: State3D, island: JointIsland) -> None:
    """Decide how each joint of an island is solved.

    The joints of cloth are never solved directly, because the contacts of the cloth could not join the direct solve.
    """
    methods = state.joint_graph.methods
    island.is_direct = True
    if is_ragdoll(state, island):
        for index in state.joint_graph.island_joints:
            methods[index] = HINGE_LANE
        return
    for index in state.joint_graph.island_joints:
        joint = state.joints[index]
        island.is_direct &= not joint.in_surface
        is_plain_spring = is_unlimited_spring(joint) and not joint.in_surface
        if joint.kind == BEND or (is_plain_spring and can_be_explicit(state, index)):
            methods[index] = EXPLICIT  # This also keeps a bend, which has no rows in 3D, out of the direct solve.
        else:
            methods[index] = LINK_CANDIDATE if is_simple_link(state, joint) else ITERATED
    try_direct_solve(state, False)
    for index in state.joint_graph.island_joints:
        if state.joints[index].kind == BEND:
            methods[index] = IN_LANE


@inline
def skip_chain(state: State3D, system: JointSystem) -> None:
    """Do nothing. Every 3D joint has at least two blocks, so no 3D system is a chain."""
