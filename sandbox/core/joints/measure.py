"""Measuring joints between steps, through the same rows that solve them."""

from sandbox.core.base.vectors import clamp, dot, length, rotate, rotation_of
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.dim2.joints.kinds import write_block
from sandbox.core.joints.row_bounds import limits_of
from sandbox.core.solver.springs import spring_constants
from sandbox.core.state.joints import LIMITED, JointBlock, Row
from sandbox.core.state.state import State
from sandbox.core.state.tables import BEND, HINGE, SPRING, Joint
from sandbox.jit import inline, kernel, push, resize, vec


@kernel
def rows_now(state: State, index: int, is_second: bool) -> JointBlock:
    joint = state.joints[index]
    resize(state.spare_members, 0)
    for row in (joint.a, joint.b, joint.c):
        body, member = state.bodies[row], state.spare_members[push(state.spare_members)]
        member.angle, member.rotation, member.local_center = body.angle, rotation_of(body.angle), pivot_of(body)
        member.center = body.position + rotate(member.local_center, member.rotation)
    resize(state.spare_blocks, 0)
    block = state.spare_blocks[push(state.spare_blocks)]
    block.kind, block.is_second = joint.kind, is_second
    write_block(block, joint, state.spare_members[0], state.spare_members[1], state.spare_members[2], 0.0)
    return block


@kernel
def coordinate_of(state: State, index: int, is_second: bool) -> float:
    """What a joint's first block leaves free, or with `is_second` the angle between its bodies."""
    return rows_now(state, index, is_second).first.value


@inline
def row_error(row: Row, joint: Joint) -> float:
    if row.row_type < LIMITED:
        return row.value
    low, high = (joint.rest, joint.rest) if joint.kind == SPRING else limits_of(row, joint)
    return row.value - clamp(row.value, low, high)


@kernel
def error_of(state: State, index: int) -> float:
    block, joint = rows_now(state, index, False), state.joints[index]
    return length(vec(row_error(block.first, joint), row_error(block.second, joint)))


@kernel
def spring_energy(state: State) -> float:
    total = 0.0
    for index, joint in enumerate(state.joints):
        if joint.spatial and joint.kind == BEND:
            a, b, c = state.bodies[joint.a], state.bodies[joint.b], state.bodies[joint.c]
            flat, deep = (b.position + c.position) * 0.5 - a.position, (b.angle + c.angle) * 0.5 - a.angle
            total += 0.5 * joint.stiffness * (dot(flat, flat) + deep * deep)
        elif joint.stiffness > 0.0 and joint.low < joint.high:
            block = rows_now(state, index, joint.kind == HINGE)
            stretch = vec(block.first.value - joint.rest, block.second.value if joint.kind == BEND else 0.0)
            if stretch.x > 0.0 or not joint.pulls_only:
                total += 0.5 * spring_constants(state, index)[0] * dot(stretch, stretch)
    return total
