"""The line search that keeps the relax pass of a system with contacts from adding energy.

The biased pass solves for whole impulses at one set of poses, so it cannot add energy beyond its bias. The relax pass
changes those impulses after the bodies have moved. If it releases a large impulse, it takes that impulse back along a
new direction, and a light body keeps the difference as speed. So the work done by the change is measured. A change that
would do positive work is scaled back to the fraction that leaves the least energy.
"""

from sandbox.core.base.vectors import clamp, dot
from sandbox.core.joints.row_bounds import bounds_of
from sandbox.core.joints.rows import add_impulses, ends_of, impulses_of, max_velocity_change, speeds_of
from sandbox.core.state.joints import FRICTION, LIMITED, JointSystem, Row
from sandbox.core.state.state import State
from sandbox.jit import inline, kernel, minimum, vec

MAX_RELAX_CHANGE = 40.0
"""The maximum change of a body's velocity in a relax pass, in m/s, even by a motor. The next pass does the rest."""
MIN_CHECKED_CHANGE = 0.1
"""The change of velocity, in m/s, that some body must reach before the work of a relax pass is measured."""


@kernel
def save_impulses(state: State, system: JointSystem) -> None:
    """Record the impulses of a system's rows before a relax pass."""
    for index in range(system.first_block, system.end_block):
        state.joint_solver.line_search[index].impulses = impulses_of(state.joint_solver.blocks[index])


@inline
def driven_speed(row: Row, speed: float) -> float:
    """Return the speed at which a row may do work: its conveyor's, its motor's, or its own `speed` for a spring."""
    if row.row_type == FRICTION:
        return row.value
    if row.row_type < LIMITED:
        return 0.0
    if row.spring_damping > 0.0:
        return speed
    bounds = bounds_of(row, 0.0)
    return bounds.motor_speed if bounds.max_motor_impulse > 0.0 else 0.0


@kernel
def apply_changes(state: State, system: JointSystem, fraction: float) -> None:
    """Add a fraction of the relax pass's change to the impulse of each row. A fraction of -1 undoes the pass."""
    for index in range(system.first_block, system.end_block):
        block, saved = state.joint_solver.blocks[index], state.joint_solver.line_search[index]
        add_impulses(block, ends_of(state, block), saved.change * fraction)


@kernel
def limit_energy_gain(state: State, system: JointSystem) -> None:
    """Scale back the change in the impulses since `save_impulses`, if it adds energy or exceeds `MAX_RELAX_CHANGE`.

    A fraction f of the change does the work f x slope + f² x curvature / 2, which is least at f = -slope / curvature.
    """
    blocks, max_change = state.joint_solver.blocks, max_velocity_change(state, system, state.motion.velocities)
    if max_change < MIN_CHECKED_CHANGE:
        return
    for index in range(system.first_block, system.end_block):
        block, saved = blocks[index], state.joint_solver.line_search[index]
        saved.change, saved.speeds = impulses_of(block) - saved.impulses, speeds_of(block, ends_of(state, block))
    apply_changes(state, system, -1.0)
    slope = curvature = 0.0
    for index in range(system.first_block, system.end_block):
        block, saved = blocks[index], state.joint_solver.line_search[index]
        before, after = speeds_of(block, ends_of(state, block)), saved.speeds
        driven = vec(driven_speed(block.first, after.x), driven_speed(block.second, after.y))
        slope += dot(saved.change, before - driven)
        curvature += dot(saved.change, after - before)
    fraction = minimum(MAX_RELAX_CHANGE / max_change, 1.0)
    adds_energy = slope + 0.5 * fraction * curvature > 0.0
    apply_changes(state, system, clamp(-slope / curvature, 0.0, fraction) if adds_energy else fraction)
