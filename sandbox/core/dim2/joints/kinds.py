"""The 2D hooks of `core.joints.rows`, which dispatch on the kind of joint.

A new kind needs a function that writes its rows, and a branch in `write_block`. If it has more than two rows, it also
needs a case in `has_second_block`.
"""

import math

from sandbox.core.dim2.joints.bend import write_bend
from sandbox.core.dim2.joints.direct_contact import write_direct_contact
from sandbox.core.dim2.joints.distance import write_distance
from sandbox.core.dim2.joints.gear import write_gear
from sandbox.core.dim2.joints.hinge import write_hinge
from sandbox.core.dim2.joints.pulley import write_pulley
from sandbox.core.dim2.joints.slider import write_slider
from sandbox.core.joints.rows import Poses
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.joints import JointBlock
from sandbox.core.state.tables import BEND, DIRECT_CONTACT, GEAR, HINGE, PULLEY, ROD, SLIDER, SPRING, WELD, WHEEL, Joint
from sandbox.jit import inline


@inline
def has_second_block(joint: Joint) -> bool:
    """Return True if a joint has a second block: for its angle, or for the end stops of a pulley."""
    if joint.kind == HINGE:
        limited = joint.low > -math.inf or joint.high < math.inf
        return limited or max_motor_force_of(joint) + joint.stiffness + joint.damping > 0.0
    if joint.kind == WHEEL:
        return max_motor_force_of(joint) > 0.0
    return joint.kind == SLIDER or joint.kind == WELD or joint.kind == PULLEY


@inline
def write_block(state: State2D, block: JointBlock, poses: Poses, time: float, is_iterated: bool) -> None:
    """Write the two rows of a block for the current poses of its bodies. Only 3D needs `time`."""
    joint, (a, b, c) = state.joints[block.joint], poses
    if block.kind == DIRECT_CONTACT:
        write_direct_contact(state, block, is_iterated)
    elif block.kind == HINGE or block.kind == WELD:
        write_hinge(block, joint, a, b)
    elif block.kind == SLIDER or block.kind == WHEEL:
        write_slider(block, joint, a, b)
    elif block.kind == GEAR:
        write_gear(block, joint, a, b)
    elif block.kind == PULLEY:
        write_pulley(block, joint, a, b)
    elif block.kind == BEND:
        write_bend(block, a, b, c)
    elif block.kind == ROD or block.kind == SPRING:
        write_distance(block, joint, a, b)
    else:
        raise NotImplementedError("write_block has no branch for this kind of joint")
