"""The speed of a joint's length or limit that the user changes in every step.

The load takes on that speed, as on a winch. Otherwise the solver would correct each change as a position error, and the
load would move without having a velocity.
"""

import math
from typing import Any

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.joints.measure import coordinate_of
from sandbox.core.state.state import State
from sandbox.core.state.tables import FILTER_JOINT, HINGE, ROD, SPRING, WHEEL
from sandbox.physics.base.handles import Handle
from sandbox.physics.joints.options import Fields

LOOK_AHEAD_STEPS = 3
"""How many steps before a joint reaches a moving limit the limit's speed starts to be recorded.

The solver uses the speed only once the limit has moved in two consecutive steps.
"""


def add_length_rate(state: State, rows: Any, change: Any) -> None:
    """Record that the limits of some joints have just moved by `change` metres. `winding_speed` reads the result."""
    rates = state.joints.cells.length_rate if type(rows) is int else state.joints.column("length_rate")
    rates[rows] += change / state.settings.cells.dt[0]


def note_limit_speed(joint: Handle, fields: Fields) -> None:
    """Record how far a joint's nearer limit moves when the limits in `fields` are assigned.

    The solver gives a joint only one winding speed, along its first constraint row, so only the nearer limit counts. A
    hinge's limits act on another row, and therefore move without a speed. So do those of a disabled joint.
    """
    state, index, cells = joint._state, joint._rows(), joint._table.cells
    kind, low, high = cells.kind[index], cells.low[index], cells.high[index]
    if kind not in (HINGE, FILTER_JOINT) and (low, high) != (fields["low"], fields["high"]):
        offset = high if low == high and kind in (ROD, SPRING) else 0.0
        coordinate = coordinate_of(state, index, False) + offset
        is_upper = fields["high"] - coordinate <= coordinate - fields["low"]
        side, old, new = (1, high, fields["high"]) if is_upper else (-1, low, fields["low"])
        if math.isfinite(new - old) and _can_follow_limit(joint, side, side * (old - coordinate), side * (new - old)):
            add_length_rate(state, index, new - old)


def _can_follow_limit(joint: Handle, side: int, distance: float, retreat: float) -> bool:
    """Return True if a joint can take on the speed of a moving limit.

    `side` is 1 for the upper limit and -1 for the lower. The limit is `distance` away, and moves `retreat` further
    away.

    The joint's own motor and spring would act relative to the limit's speed too. A joint that has either therefore
    takes on the speed only as it reaches the limit, and only while its load is enough to hold it there against them.
    """
    row, cells = joint._index, joint._table.cells
    has_motor = cells.kind[row] != WHEEL and (cells.has_motor_speed[row] or cells.max_motor_force[row] < math.inf)
    max_force, has_spring = cells.max_motor_force[row] if has_motor else 0.0, cells.stiffness[row] or cells.damping[row]
    if not (max_force or has_spring):
        return True
    dt = joint._state.settings.cells.dt[0]
    speed, motor_speed = retreat / dt, side * cells.motor_speed[row]
    if max_force and motor_speed < 0:
        return False
    if distance > SWEEP_TOLERANCE:  # A load that is about to catch up with the limit should find the limit moving.
        return bool(speed > 0 and distance < LOOK_AHEAD_STEPS * dt * (side * _speed_of(joint) - speed))
    if speed < 0:
        return True
    spring: Any = joint
    stiffness, damping = (spring.stiffness, spring.damping) if has_spring else (0.0, 0.0)
    stretch = (cells.high if side > 0 else cells.low)[row] - cells.rest[row]
    load = -side * (cells.forces[0][row] + stiffness * stretch)
    return bool(load >= damping * speed + (max_force if motor_speed < speed else -max_force))


def _speed_of(joint: Any) -> float:
    """Return roughly how fast a joint's length or translation grows, in m/s, ignoring the rotation of its bodies."""
    axis = (joint.anchor_b - joint.anchor_a).normalized() if joint._read("kind") in (ROD, SPRING) else joint.axis
    return float(axis.dot(joint.b.velocity) - (axis.dot(joint.a.velocity) if joint.a else 0.0))
