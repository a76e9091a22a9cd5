"""The kinds of joint. A new one is a function that writes its rows, listed here."""

import math

from sandbox.core.dim2.joints.bend import write_bend
from sandbox.core.dim2.joints.distance import write_distance
from sandbox.core.dim2.joints.gear import write_gear
from sandbox.core.dim2.joints.hinge import write_hinge
from sandbox.core.dim2.joints.pulley import write_pulley
from sandbox.core.dim2.joints.slider import write_slider
from sandbox.core.dim3.solver.joints import write_spatial
from sandbox.core.joints.row_bounds import max_motor_force_of
from sandbox.core.state.joints import JointBlock, SolverBody
from sandbox.core.state.tables import BEND, GEAR, HINGE, PULLEY, SLIDER, WELD, WHEEL, Joint
from sandbox.jit import inline


@inline
def has_second_block(joint: Joint) -> bool:
    if joint.spatial:
        return True
    if joint.kind == HINGE:
        limited = joint.low > -math.inf or joint.high < math.inf
        return limited or max_motor_force_of(joint) + joint.stiffness + joint.damping > 0.0
    if joint.kind == WHEEL:
        return max_motor_force_of(joint) > 0.0
    return joint.kind == SLIDER or joint.kind == WELD or joint.kind == PULLEY


@inline
def write_block(block: JointBlock, joint: Joint, a: SolverBody, b: SolverBody, c: SolverBody, time: float) -> None:
    if joint.spatial:
        write_spatial(block, joint, a, b, time)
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
    else:
        write_distance(block, joint, a, b)
