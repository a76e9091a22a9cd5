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

from sandbox.core.base.vectors import clamp
from sandbox.core.constants import (
    ACTIVE_SET_SPEED,
    JOINT_CORRECTION,
    JOINT_CORRECTION_SPEED,
    SWEEP_TOLERANCE,
)
from sandbox.core.solver.softness import steady_spring
from sandbox.core.state.joints import DRIVE, MOTOR, STOP, JointBlock, Row
from sandbox.core.state.tables import Joint
from sandbox.jit import inline, maximum, minimum

UNSET, FORWARD, BACKWARD, AT_LOW, AT_MOTOR, AT_HIGH = range(6)


class Law(NamedTuple):
    slowest: float  # the speeds that the limits allow in this substep
    fastest: float
    motor_speed: float  # held within those
    strength: float  # as an impulse


@inline
def strength_of(joint: Joint) -> float:
    """A speed alone makes a motor that nothing can stop; a strength alone, a brake."""
    return joint.strength if joint.motorised or joint.strength < math.inf else 0.0


@inline
def limits_of(row: Row, joint: Joint) -> tuple[float, float]:
    if row.duty == MOTOR:
        return -math.inf, math.inf
    return (0.0, math.inf) if row.duty == STOP else (joint.low, joint.high)


@inline
def widest_felt(h: float) -> float:
    """Return the error at which a direct solve corrects with `JOINT_CORRECTION_SPEED`. A wider one counts as this."""
    return JOINT_CORRECTION_SPEED * h / JOINT_CORRECTION


@inline
def allowed_speed(room: float, rate: float, h: float) -> float:
    """Towards a limit: enough to use up the room in one substep, or negative, to come back from beyond it."""
    return room / h if room > 0.0 else maximum(room, -widest_felt(h)) * rate


@inline
def law_of(row: Row, joint: Joint, rate: float, h: float) -> Law:
    low, high = limits_of(row, joint)
    slowest, fastest = -allowed_speed(row.value - low, rate, h), allowed_speed(high - row.value, rate, h)
    strength = h * strength_of(joint) if row.duty == MOTOR or row.duty == DRIVE else 0.0
    return Law(slowest, fastest, clamp(joint.motor_speed, slowest, fastest), strength)


@inline
def enter_mode(row: Row, mode: int) -> None:
    row.mode, row.soft, row.compliance = mode, mode < AT_LOW, 0.0
    row.active = mode >= AT_LOW or row.damper > 0.0
    if row.soft and row.active:
        row.softness = 1.0 / row.damper


@inline
def follow_law(block: JointBlock, row: Row, joint: Joint, h: float) -> None:
    """Ready a row that has just been written. A stiff spring is implicit: stable, at the price of some damping."""
    if not block.gentle and row.duty <= DRIVE:
        is_taut = row.value > joint.rest or not joint.slackens
        row.pull = h * block.stiffness * (joint.rest - row.value) if is_taut else 0.0
        row.damper = h * (block.damping + h * block.stiffness) if is_taut else 0.0
    law, mode = law_of(row, joint, 0.0, h), row.mode
    is_gone = law.strength == 0.0 if mode == AT_MOTOR else mode >= AT_LOW and abs(held_speed(row, law)) == math.inf
    if mode == UNSET or is_gone:
        mode = AT_MOTOR if law.strength > 0.0 else FORWARD
        if minimum(law.fastest, -law.slowest) * h < SWEEP_TOLERANCE:
            mode = AT_HIGH if law.fastest < -law.slowest else AT_LOW
    enter_mode(row, AT_MOTOR if law.strength == math.inf else mode)


@inline
def soften_spring(block: JointBlock, row: Row, response: float, h: float) -> None:
    resistance, share = steady_spring(block.stiffness, row.damper / h, 1.0 / response, h)
    row.pull, row.damper = row.pull * share, resistance * h


@inline
def held_speed(row: Row, law: Law) -> float:
    return law.slowest if row.mode == AT_LOW else (law.fastest if row.mode == AT_HIGH else law.motor_speed)


@inline
def known_impulse(row: Row, law: Law) -> float:
    """Of a row that is not held, before its damper."""
    return row.pull + (law.strength if row.mode == FORWARD else -law.strength)


@inline
def next_mode(row: Row, law: Law, speed: float) -> int:
    """The piece of the stair that a solve has pushed a row towards; its own, if it is still on that."""
    if row.mode < AT_LOW:
        driven = law.strength > 0.0
        if driven and (speed - law.motor_speed) * (1.0 if row.mode == FORWARD else -1.0) > ACTIVE_SET_SPEED:
            return AT_MOTOR
        if speed < law.slowest - ACTIVE_SET_SPEED:
            return AT_LOW
        return AT_HIGH if speed > law.fastest + ACTIVE_SET_SPEED else row.mode
    held = held_speed(row, law)
    needed = row.impulse - row.pull + row.damper * held
    if held > law.slowest and needed > (law.strength if held <= law.motor_speed else -law.strength):
        return FORWARD if held <= law.motor_speed else BACKWARD
    if held < law.fastest and needed < (-law.strength if held >= law.motor_speed else law.strength):
        return BACKWARD if held >= law.motor_speed else FORWARD
    return row.mode


@inline
def lone_impulse(row: Row, law: Law, speed: float, response: float, give: float) -> float:
    """The impulse that puts a row on its stair, if all other rows keep theirs. `give` softens the limits."""
    free = speed - response * row.impulse
    sprung, reach, damped = free + response * row.pull, response * law.strength, 1.0 + response * row.damper
    driven = clamp(law.motor_speed, (sprung - reach) / damped, (sprung + reach) / damped)
    return (driven - free + (clamp(driven, law.slowest, law.fastest) - driven) / (1.0 + give)) / response
