"""Taking only as much of a relax pass as adds no energy.

The biased pass solves for whole impulses on one geometry, so it cannot add energy beyond its bias. The relax pass
changes those impulses after the bodies have moved. Where it lets go of a large one, it takes it back along a new
direction, and a light body keeps the difference as speed. So the work of the change is measured, and a change
that would do positive work is cut back to the part that leaves the least energy. No change may exceed `MAX_CHANGE`.
"""

from sandbox.core.base.vectors import clamp, dot
from sandbox.core.joints.row_bounds import bounds_of
from sandbox.core.joints.rows import add_impulses, ends_of, greatest_change, speed_of
from sandbox.core.state.joints import FRICTION, LIMITED, MOTOR_ONLY, MOTORIZED, JointBlock, JointSystem, Row
from sandbox.core.state.state import State
from sandbox.jit import Vec, inline, kernel, minimum, resize, vec

MAX_CHANGE = 40.0
"""m/s. A relax pass changes no body's velocity by more, even if a motor pays for it. The next biased pass goes on."""
HARMLESS_SPEED = 0.1
"""m/s. A relax pass that changes no body's velocity by more is not checked for the work that it does."""


@inline
def speeds_of(state: State, block: JointBlock) -> Vec:
    return vec(speed_of(block.first, ends_of(state, block)), speed_of(block.second, ends_of(state, block)))


@kernel
def mark_start(state: State, system: JointSystem) -> None:
    resize(state.joint_solver.line_search, system.end_block - system.first_block)
    for index, start in enumerate(state.joint_solver.line_search):
        block = state.joint_solver.blocks[system.first_block + index]
        start.impulses = vec(block.first.impulse, block.second.impulse)


@inline
def driven_speed(state: State, block: JointBlock, row: Row, speed: float) -> float:
    """Return the speed at which a row may do work: that of its motor or its conveyor, or any for a spring."""
    if row.row_type == FRICTION:
        return row.value
    if row.row_type >= LIMITED and row.spring_damping > 0.0:
        return speed
    law = bounds_of(row, state.joints[block.joint], 0.0, state.h)
    return (
        law.motor_speed
        if (row.row_type == MOTORIZED or row.row_type == MOTOR_ONLY) and law.max_motor_impulse > 0.0
        else 0.0
    )


@kernel
def apply_changes(state: State, system: JointSystem, share: float) -> None:
    for index, start in enumerate(state.joint_solver.line_search):
        block = state.joint_solver.blocks[system.first_block + index]
        add_impulses(block, ends_of(state, block), start.change * share)


@kernel
def keep_passive(state: State, system: JointSystem) -> None:
    """Cut back the change since `mark_start`. For a share s of it, the work is s x slope + s² x curvature / 2."""
    greatest = greatest_change(state, system, state.motion.velocities)
    if greatest < HARMLESS_SPEED:
        return
    for index, start in enumerate(state.joint_solver.line_search):
        block = state.joint_solver.blocks[system.first_block + index]
        start.change, start.speeds = (
            vec(block.first.impulse, block.second.impulse) - start.impulses,
            speeds_of(state, block),
        )
    apply_changes(state, system, -1.0)
    slope = curvature = 0.0
    for index, start in enumerate(state.joint_solver.line_search):
        block, after = state.joint_solver.blocks[system.first_block + index], start.speeds
        driven = vec(
            driven_speed(state, block, block.first, after.x), driven_speed(state, block, block.second, after.y)
        )
        before = speeds_of(state, block)
        slope, curvature = slope + dot(start.change, before - driven), curvature + dot(start.change, after - before)
    share = minimum(MAX_CHANGE / greatest, 1.0)
    is_gain = slope + 0.5 * share * curvature > 0.0
    apply_changes(state, system, clamp(-slope / curvature, 0.0, share) if is_gain else share)
