"""Bounded rows, which combine the limits, the motor and the spring of one joint coordinate.

Box2D gives each of these a constraint of its own. In a direct solve they would have the same Jacobian, and the matrix
would be singular whenever two of them were active. So they are one row here. Apart from the spring's part, the row's
impulse is a staircase that falls as the speed rises:

    impulse               | AT_LOW
     +max_motor_impulse   |_____ FORWARD
                                | AT_MOTOR
     -max_motor_impulse         |_____ BACKWARD
                                      | AT_HIGH
                          ------------------ speed

A row's active-set status says which segment it is on. On a vertical segment, a limit or the motor holds the speed, and
the solver finds the impulse. On a horizontal segment, the motor is saturated or absent, so the impulse is known. When
a solve takes a row past the end of its segment, the row moves on to another segment.
"""

import math
from typing import NamedTuple

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.base.vectors import clamp
from sandbox.core.joints.rows import Ends, inverse_effective_mass, speed_of
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.solver.softness import JOINT_CORRECTION, JOINT_CORRECTION_SPEED, stable_spring
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.joints import MOTOR_ONLY, MOTORIZED, UNILATERAL, JointBlock, Row
from sandbox.core.state.tables import Joint
from sandbox.jit import inline, maximum, minimum

UNSET, FORWARD, BACKWARD, AT_LOW, AT_MOTOR, AT_HIGH = range(6)
"""The statuses of a bounded row. A new row is `UNSET`. From `AT_LOW` on, the row is held at a speed."""
ACTIVE_SET_SPEED = 1e-4
"""The speed by which a limit or a motor must be violated before it becomes active, in m/s or rad/s."""


class RowBounds(NamedTuple):
    """The corners of a bounded row's staircase in one substep."""

    min_speed: float  # The lowest speed that the lower limit allows.
    max_speed: float  # The highest speed that the upper limit allows.
    motor_speed: float  # The motor's target speed, clamped to what the limits allow.
    max_motor_impulse: float  # The motor's maximum impulse, or 0 if the row has no motor.


@planar_hook
def limits_of(row: Row, joint: Joint) -> tuple[float, float]:
    """Return the lower and the upper limit of a bounded row's value. Either may be infinite."""
    if row.row_type == MOTOR_ONLY:
        return -math.inf, math.inf
    return (0.0, math.inf) if row.row_type == UNILATERAL else (joint.low, joint.high)


@inline
def max_corrected_error(h: float) -> float:
    """Return the error that a direct solve corrects at `JOINT_CORRECTION_SPEED`. Larger errors are clamped to it."""
    return JOINT_CORRECTION_SPEED * h / JOINT_CORRECTION


@inline
def room_for(separation: float, h: float) -> float:
    """Return the speed that reaches a limit in one substep. Beyond the limit, return the negative error to correct."""
    return separation * (1.0 / h) if separation > 0.0 else maximum(separation, -max_corrected_error(h))


@inline
def allowed_speed(room: float, bias_rate: float) -> float:
    """Return the maximum speed towards a limit. Beyond the limit the speed is negative, and brings the row back."""
    return maximum(room, 0.0) + minimum(room, 0.0) * bias_rate


@inline
def bounds_of(row: Row, bias_rate: float) -> RowBounds:
    """Return the bounds of a prepared row. A violated limit is corrected at `bias_rate`, in 1/s."""
    min_speed, max_speed = -allowed_speed(row.low_room, bias_rate), allowed_speed(row.high_room, bias_rate)
    return RowBounds(min_speed, max_speed, clamp(row.motor_speed, min_speed, max_speed), row.max_motor_impulse)


@inline
def set_status(row: Row, status: int) -> None:
    """Set a row's status. A row that is not held stays in the matrix only if it has an implicit spring."""
    row.status, row.soft, row.compliance = status, status < AT_LOW, 0.0
    row.active = status >= AT_LOW or row.spring_damping > 0.0
    if row.soft and row.active:
        row.softness = 1.0 / row.spring_damping


@inline
def prepare_bounded_row(block: JointBlock, row: Row, joint: Joint, h: float) -> None:
    """Set the spring and the bounds of a newly written row, and guess its status unless the old one still applies.

    A spring that is too stiff to be explicit is integrated implicitly. That is stable, at the price of some damping.
    """
    if not block.has_explicit_spring and row.row_type <= MOTORIZED:
        is_taut = row.value > joint.rest or not joint.pulls_only
        row.spring_impulse = h * block.stiffness * (joint.rest - row.value) if is_taut else 0.0
        row.spring_damping = h * (block.damping + h * block.stiffness) if is_taut else 0.0
    (low, high), has_motor = limits_of(row, joint), row.row_type == MOTOR_ONLY or row.row_type == MOTORIZED
    row.low_room, row.high_room = room_for(row.value - low, h), room_for(high - row.value, h)
    row.motor_speed, row.max_motor_impulse = joint.motor_speed, h * max_motor_force_of(joint) if has_motor else 0.0
    bounds, status = bounds_of(row, 0.0), row.status
    lost_motor = status == AT_MOTOR and bounds.max_motor_impulse == 0.0
    lost_limit = status != AT_MOTOR and status >= AT_LOW and abs(held_speed(row, bounds)) == math.inf
    if status == UNSET or lost_motor or lost_limit:
        status = AT_MOTOR if bounds.max_motor_impulse > 0.0 else FORWARD
        if minimum(bounds.max_speed, -bounds.min_speed) * h < SWEEP_TOLERANCE:
            status = AT_HIGH if bounds.max_speed < -bounds.min_speed else AT_LOW
    set_status(row, AT_MOTOR if bounds.max_motor_impulse == math.inf else status)


@inline
def soften_spring(block: JointBlock, row: Row, ends: Ends, h: float) -> None:
    """Limit the stiffness and the damping of an iterated row's spring to what Gauss-Seidel can keep stable."""
    effective_mass = 1.0 / inverse_effective_mass(row, row, ends)
    damping, stiffness_fraction = stable_spring(block.stiffness, row.spring_damping / h, effective_mass, h)
    row.spring_impulse, row.spring_damping = row.spring_impulse * stiffness_fraction, damping * h


@inline
def held_speed(row: Row, bounds: RowBounds) -> float:
    """Return the speed at which a limit or the motor holds a row."""
    if row.status == AT_LOW:
        return bounds.min_speed
    return bounds.max_speed if row.status == AT_HIGH else bounds.motor_speed


@inline
def known_impulse(row: Row, bounds: RowBounds) -> float:
    """Return the impulse of a row that is not held: that of its spring and its saturated motor, before damping."""
    return row.spring_impulse + (bounds.max_motor_impulse if row.status == FORWARD else -bounds.max_motor_impulse)


@inline
def status_after_moving(row: Row, bounds: RowBounds, speed: float) -> int:
    """Return the status that a row that was not held should have, now that a solve has given it this speed."""
    min_speed, max_speed, motor_speed, max_impulse = bounds
    if max_impulse > 0.0 and (speed - motor_speed) * (1.0 if row.status == FORWARD else -1.0) > ACTIVE_SET_SPEED:
        return AT_MOTOR
    if speed < min_speed - ACTIVE_SET_SPEED:
        return AT_LOW
    return AT_HIGH if speed > max_speed + ACTIVE_SET_SPEED else row.status


@inline
def status_after_holding(row: Row, bounds: RowBounds) -> int:
    """Return the status that a held row should have, now that a solve has found the impulse that holding it takes."""
    min_speed, max_speed, motor_speed, max_impulse = bounds
    held = held_speed(row, bounds)
    needed = row.impulse - row.spring_impulse + row.spring_damping * held  # This leaves out the spring's part.
    if held > min_speed and needed > (max_impulse if held <= motor_speed else -max_impulse):
        return FORWARD if held <= motor_speed else BACKWARD
    if held < max_speed and needed < (-max_impulse if held >= motor_speed else max_impulse):
        return BACKWARD if held >= motor_speed else FORWARD
    return row.status


@inline
def solve_bounded_row(block: JointBlock, row: Row, ends: Ends, bounds: RowBounds, compliance: float) -> float:
    """Return the total impulse that puts a row on its staircase if no other row changes. `compliance` softens limits.

    The speed is followed from no impulse at all, through the spring and the motor, to the limits.
    """
    inverse_mass = inverse_effective_mass(row, row, ends)
    free = speed_of(row, ends) - inverse_mass * row.impulse
    sprung = free + inverse_mass * row.spring_impulse
    motor_range, damping = inverse_mass * bounds.max_motor_impulse, 1.0 + inverse_mass * row.spring_damping
    slowest, fastest = (sprung - motor_range) / damping, (sprung + motor_range) / damping
    if block.is_muscle:
        spring_range = inverse_mass * block.max_spring_impulse
        slowest = clamp(slowest, free - motor_range - spring_range, free - motor_range + spring_range)
        fastest = clamp(fastest, free + motor_range - spring_range, free + motor_range + spring_range)
    driven = clamp(bounds.motor_speed, slowest, fastest)
    limited = clamp(driven, bounds.min_speed, bounds.max_speed)
    return (driven - free + (limited - driven) / (1.0 + compliance)) / inverse_mass


@inline
def winding_speed(joint: Joint) -> float:
    """Return the part of a joint's `length_rate` that gives its bodies real velocity, as a winch does, in m/s.

    The rest is corrected as a position error. Only a change of length that continues from step to step counts, because
    a single change would fling the load. A link that can only pull is the exception: it always pays out at the full
    rate, or its load would fall in jerks.
    """
    only_pulls = joint.low == -math.inf and joint.stiffness + joint.damping + max_motor_force_of(joint) == 0.0
    if joint.length_rate > 0.0 and only_pulls:
        return joint.length_rate
    return clamp(joint.length_rate, minimum(joint.last_length_rate, 0.0), maximum(joint.last_length_rate, 0.0))
