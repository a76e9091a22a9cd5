"""Rods and springs act along the line between two anchors.

The first row measures how much shorter the joint gets, so that tension is a positive impulse. The second
is across the line, and carries nothing until `damping` switches it on.
"""

import math

from sandbox.core.records import DYNAMIC, Joint
from sandbox.core.solve.joints.records import JointBlock, Member
from sandbox.core.solve.joints.rows import aim_row, arm_of
from sandbox.core.state import State
from sandbox.core.vectors import direction, length, perpendicular
from sandbox.jit import inline, maximum


@inline
def aim_along(block: JointBlock, joint: Joint, a: Member, b: Member) -> float:
    """Point both rows, and return the distance between the anchors."""
    arm_a, arm_b = arm_of(a, joint.anchor_a), arm_of(b, joint.anchor_b)
    offset = b.center - a.center + arm_b - arm_a
    distance = length(offset)
    axis = direction(offset, distance)
    aim_row(block.first, -axis, arm_a, arm_b)
    aim_row(block.second, perpendicular(axis), arm_a, arm_b)
    block.second.soft = True
    block.span = maximum(maximum(distance, joint.length), 1e-3)
    return distance


@inline
def write_rod(block: JointBlock, joint: Joint, distance: float) -> None:
    """A rod with a range of lengths watches whichever limit is nearer."""
    row = block.first
    row.bounded = joint.shortest < joint.length
    if joint.shortest > 0.0 and 2.0 * distance < joint.shortest + joint.length:
        row.error, row.lower, row.upper = joint.shortest - distance, -math.inf, 0.0
    else:
        row.error, row.lower, row.upper = joint.length - distance, 0.0, math.inf


@inline
def spring_constants(state: State, joint: Joint) -> tuple[float, float]:
    """Stiffness in N/m and damping in N s/m."""
    if not joint.by_frequency:
        return joint.stiffness, joint.damping
    a, b = state.bodies[joint.a], state.bodies[joint.b]
    inverse_mass = (1.0 / a.mass if a.kind == DYNAMIC else 0.0) + (1.0 / b.mass if b.kind == DYNAMIC else 0.0)
    rate = 2.0 * math.pi * joint.stiffness
    return rate * rate / inverse_mass, 2.0 * joint.damping * rate / inverse_mass


@inline
def write_stiff_spring(state: State, block: JointBlock, joint: Joint, distance: float) -> None:
    """Integrated implicitly: stable at any stiffness, at the price of some damping."""
    stiffness, damping = spring_constants(state, joint)
    resistance = damping + state.h * stiffness
    block.first.soft = True
    block.first.softness = 1.0 / (state.h * resistance)
    block.first.error = (joint.length - distance) * stiffness / resistance
