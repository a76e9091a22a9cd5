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
from sandbox.core.solver.softness import JOINT_CORRECTION, JOINT_CORRECTION_SPEED, stable_spring
from sandbox.core.solver.springs import max_motor_force_of
from sandbox.core.state.joints import MOTOR_ONLY, MOTORIZED, UNILATERAL, JointBlock, Row
from sandbox.core.state.tables import Joint
from sandbox.jit import inline, maximum, minimum

UNSET, FORWARD, BACKWARD, AT_LOW, AT_MOTOR, AT_HIGH = range(6)
ACTIVE_SET_SPEED = 1e-4
"""m/s or rad/s. A limit or a motor takes hold when it is violated at this speed."""


class RowBounds(NamedTuple):
    min_speed: float  # the speeds that the limits allow in this substep
    max_speed: float
    motor_speed: float  # held within those
    max_motor_impulse: float  # as an impulse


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
def allowed_speed(room: float, rate: float, h: float) -> float:
    """Towards a limit: enough to use up the room in one substep, or negative, to come back from beyond it."""
    return room / h if room > 0.0 else maximum(room, -max_corrected_error(h)) * rate


@inline
def bounds_of(row: Row, joint: Joint, rate: float, h: float) -> RowBounds:
    low, high = limits_of(row, joint)
    slowest, fastest = -allowed_speed(row.value - low, rate, h), allowed_speed(high - row.value, rate, h)
    strength = h * max_motor_force_of(joint) if row.row_type == MOTOR_ONLY or row.row_type == MOTORIZED else 0.0
    return RowBounds(slowest, fastest, clamp(joint.motor_speed, slowest, fastest), strength)


@inline
def set_status(row: Row, mode: int) -> None:
    row.status, row.soft, row.compliance = mode, mode < AT_LOW, 0.0
    row.active = mode >= AT_LOW or row.spring_damping > 0.0
    if row.soft and row.active:
        row.softness = 1.0 / row.spring_damping


@inline
def prepare_bounded_row(block: JointBlock, row: Row, joint: Joint, h: float) -> None:
    """Ready a row that has just been written. A stiff spring is implicit: stable, at the price of some damping."""
    if not block.has_explicit_spring and row.row_type <= MOTORIZED:
        is_taut = row.value > joint.rest or not joint.pulls_only
        row.spring_impulse = h * block.stiffness * (joint.rest - row.value) if is_taut else 0.0
        row.spring_damping = h * (block.damping + h * block.stiffness) if is_taut else 0.0
    law, mode = bounds_of(row, joint, 0.0, h), row.status
    is_gone = (
        law.max_motor_impulse == 0.0 if mode == AT_MOTOR else mode >= AT_LOW and abs(held_speed(row, law)) == math.inf
    )
    if mode == UNSET or is_gone:
        mode = AT_MOTOR if law.max_motor_impulse > 0.0 else FORWARD
        if minimum(law.max_speed, -law.min_speed) * h < SWEEP_TOLERANCE:
            mode = AT_HIGH if law.max_speed < -law.min_speed else AT_LOW
    set_status(row, AT_MOTOR if law.max_motor_impulse == math.inf else mode)


@inline
def soften_spring(block: JointBlock, row: Row, response: float, h: float) -> None:
    resistance, share = stable_spring(block.stiffness, row.spring_damping / h, 1.0 / response, h)
    row.spring_impulse, row.spring_damping = row.spring_impulse * share, resistance * h


@inline
def held_speed(row: Row, law: RowBounds) -> float:
    return law.min_speed if row.status == AT_LOW else (law.max_speed if row.status == AT_HIGH else law.motor_speed)


@inline
def known_impulse(row: Row, law: RowBounds) -> float:
    """Of a row that is not held, before its damper."""
    return row.spring_impulse + (law.max_motor_impulse if row.status == FORWARD else -law.max_motor_impulse)


@inline
def next_status(row: Row, law: RowBounds, speed: float) -> int:
    """The piece of the stair that a solve has pushed a row towards; its own, if it is still on that."""
    if row.status < AT_LOW:
        driven = law.max_motor_impulse > 0.0
        if driven and (speed - law.motor_speed) * (1.0 if row.status == FORWARD else -1.0) > ACTIVE_SET_SPEED:
            return AT_MOTOR
        if speed < law.min_speed - ACTIVE_SET_SPEED:
            return AT_LOW
        return AT_HIGH if speed > law.max_speed + ACTIVE_SET_SPEED else row.status
    held = held_speed(row, law)
    needed = row.impulse - row.spring_impulse + row.spring_damping * held
    if held > law.min_speed and needed > (law.max_motor_impulse if held <= law.motor_speed else -law.max_motor_impulse):
        return FORWARD if held <= law.motor_speed else BACKWARD
    if held < law.max_speed and needed < (-law.max_motor_impulse if held >= law.motor_speed else law.max_motor_impulse):
        return BACKWARD if held >= law.motor_speed else FORWARD
    return row.status


@inline
def lone_impulse(row: Row, law: RowBounds, speed: float, response: float, give: float) -> float:
    """The impulse that puts a row on its stair, if all other rows keep theirs. `give` softens the limits."""
    free = speed - response * row.impulse
    sprung, reach, damped = (
        free + response * row.spring_impulse,
        response * law.max_motor_impulse,
        1.0 + response * row.spring_damping,
    )
    driven = clamp(law.motor_speed, (sprung - reach) / damped, (sprung + reach) / damped)
    return (driven - free + (clamp(driven, law.min_speed, law.max_speed) - driven) / (1.0 + give)) / response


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
