"""Limits, a motor and a spring on one coordinate, as one row.

Separate rows would share a Jacobian, and make the matrix singular whenever two of them held. Together
they give an impulse that only falls as the speed rises, besides the spring's own:

    impulse    | AT_LOW
     +strength |_____ FORWARD
                     | AT_MOTOR
     -strength       |_____ BACKWARD
                           | AT_HIGH
               ------------------ speed

A row is on one piece of that stair, its mode. On an upright piece it is held at a speed, and on a level one
its impulse is known. A solve that takes it past the end of its piece moves it to the next.
"""

import math
from typing import NamedTuple

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.base.vectors import clamp
from sandbox.core.joints.rows import Ends, inverse_effective_mass, speed_of
from sandbox.core.solver.softness import JOINT_CORRECTION, JOINT_CORRECTION_SPEED, stable_spring
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.joints import MOTOR_ONLY, MOTORIZED, UNILATERAL, JointBlock, Row
from sandbox.core.state.tables import Joint
from sandbox.jit import inline, maximum, minimum

UNSET, FORWARD, BACKWARD, AT_LOW, AT_MOTOR, AT_HIGH = range(6)
ACTIVE_SET_SPEED = 1e-4
"""m/s or rad/s. A limit or a motor takes hold when it is violated at this speed."""


class RowBounds(NamedTuple):
    min_speed: float  # The lowest speed that the lower limit allows.
    max_speed: float  # The highest speed that the upper limit allows.
    motor_speed: float  # The motor's target speed, clamped to what the limits allow.
    max_motor_impulse: float  # The motor's maximum impulse, or 0 if the row has no motor.


@inline
def limits_of(row: Row, joint: Joint) -> tuple[float, float]:
    if row.row_type == MOTOR_ONLY:
        return -math.inf, math.inf
    return (0.0, math.inf) if row.row_type == UNILATERAL else (joint.low, joint.high)


@inline
def max_corrected_error(h: float) -> float:
    """Return the error at which a direct solve corrects with `JOINT_CORRECTION_SPEED`. A wider one counts as this."""
    return JOINT_CORRECTION_SPEED * h / JOINT_CORRECTION


@inline
def allowed_speed(separation: float, bias_rate: float, h: float) -> float:
    """Towards a limit: enough to use up the room in one substep, or negative, to come back from beyond it."""
    return separation / h if separation > 0.0 else maximum(separation, -max_corrected_error(h)) * bias_rate


@inline
def bounds_of(row: Row, joint: Joint, bias_rate: float, h: float) -> RowBounds:
    low, high = limits_of(row, joint)
    min_speed, max_speed = -allowed_speed(row.value - low, bias_rate, h), allowed_speed(high - row.value, bias_rate, h)
    max_impulse = h * max_motor_force_of(joint) if row.row_type == MOTOR_ONLY or row.row_type == MOTORIZED else 0.0
    return RowBounds(min_speed, max_speed, clamp(joint.motor_speed, min_speed, max_speed), max_impulse)


@inline
def set_status(row: Row, status: int) -> None:
    row.status, row.soft, row.compliance = status, status < AT_LOW, 0.0
    row.active = status >= AT_LOW or row.spring_damping > 0.0
    if row.soft and row.active:
        row.softness = 1.0 / row.spring_damping


@inline
def prepare_bounded_row(block: JointBlock, row: Row, joint: Joint, h: float) -> None:
    """Ready a row that has just been written. A stiff spring is implicit: stable, at the price of some damping."""
    if not block.has_explicit_spring and row.row_type <= MOTORIZED:
        is_taut = row.value > joint.rest or not joint.pulls_only
        row.spring_impulse = h * block.stiffness * (joint.rest - row.value) if is_taut else 0.0
        row.spring_damping = h * (block.damping + h * block.stiffness) if is_taut else 0.0
    bounds, status = bounds_of(row, joint, 0.0, h), row.status
    lost_motor = status == AT_MOTOR and bounds.max_motor_impulse == 0.0
    lost_limit = status != AT_MOTOR and status >= AT_LOW and abs(held_speed(row, bounds)) == math.inf
    if status == UNSET or lost_motor or lost_limit:
        status = AT_MOTOR if bounds.max_motor_impulse > 0.0 else FORWARD
        if minimum(bounds.max_speed, -bounds.min_speed) * h < SWEEP_TOLERANCE:
            status = AT_HIGH if bounds.max_speed < -bounds.min_speed else AT_LOW
    set_status(row, AT_MOTOR if bounds.max_motor_impulse == math.inf else status)


@inline
def soften_spring(block: JointBlock, row: Row, ends: Ends, h: float) -> None:
    effective_mass = 1.0 / inverse_effective_mass(row, row, ends)
    damping, stiffness_fraction = stable_spring(block.stiffness, row.spring_damping / h, effective_mass, h)
    row.spring_impulse, row.spring_damping = row.spring_impulse * stiffness_fraction, damping * h


@inline
def held_speed(row: Row, bounds: RowBounds) -> float:
    if row.status == AT_LOW:
        return bounds.min_speed
    return bounds.max_speed if row.status == AT_HIGH else bounds.motor_speed


@inline
def known_impulse(row: Row, bounds: RowBounds) -> float:
    """Of a row that is not held, before its damper."""
    return row.spring_impulse + (bounds.max_motor_impulse if row.status == FORWARD else -bounds.max_motor_impulse)


@inline
def next_status(row: Row, bounds: RowBounds, speed: float) -> int:
    """The piece of the stair that a solve has pushed a row towards; its own, if it is still on that."""
    min_speed, max_speed, motor_speed, max_impulse = bounds
    if row.status < AT_LOW:
        if max_impulse > 0.0 and (speed - motor_speed) * (1.0 if row.status == FORWARD else -1.0) > ACTIVE_SET_SPEED:
            return AT_MOTOR
        if speed < min_speed - ACTIVE_SET_SPEED:
            return AT_LOW
        return AT_HIGH if speed > max_speed + ACTIVE_SET_SPEED else row.status
    held = held_speed(row, bounds)
    needed = row.impulse - row.spring_impulse + row.spring_damping * held  # This leaves out the spring's part.
    if held > min_speed and needed > (max_impulse if held <= motor_speed else -max_impulse):
        return FORWARD if held <= motor_speed else BACKWARD
    if held < max_speed and needed < (-max_impulse if held >= motor_speed else max_impulse):
        return BACKWARD if held >= motor_speed else FORWARD
    return row.status


@inline
def solve_bounded_row(row: Row, ends: Ends, bounds: RowBounds, compliance: float) -> float:
    """Return the total impulse that puts a row on its staircase if no other row changes. `compliance` softens limits.

    The speed is followed from no impulse at all, through the spring and the motor, to the limits.
    """
    inverse_mass = inverse_effective_mass(row, row, ends)
    free = speed_of(row, ends) - inverse_mass * row.impulse
    sprung = free + inverse_mass * row.spring_impulse
    motor_range, damping = inverse_mass * bounds.max_motor_impulse, 1.0 + inverse_mass * row.spring_damping
    driven = clamp(bounds.motor_speed, (sprung - motor_range) / damping, (sprung + motor_range) / damping)
    limited = clamp(driven, bounds.min_speed, bounds.max_speed)
    return (driven - free + (limited - driven) / (1.0 + compliance)) / inverse_mass


@inline
def winding_speed(joint: Joint) -> float:
    """Return the part of a limit's motion that moves the ends with a true speed. The rest is corrected as an error.

    Only a change that goes on from step to step is a winch, as a single one would fling the load. But a link that
    can do nothing except pull at its upper limit always runs out, or its load would fall in jerks.
    """
    only_pulls = joint.low == -math.inf and joint.stiffness + joint.damping + max_motor_force_of(joint) == 0.0
    if joint.length_rate > 0.0 and only_pulls:
        return joint.length_rate
    return clamp(joint.length_rate, minimum(joint.last_length_rate, 0.0), maximum(joint.last_length_rate, 0.0))
