"""The speed of a joint's length or limit that the user changes in every step.

The load takes on that speed, as on a winch. Otherwise the solver would correct each change as a position error, and the
load would move without having a velocity.
"""

import math
from typing import Any

from sandbox.core.base.tolerances import SWEEP_TOLERANCE
from sandbox.core.joints.measure import coordinate_of
from sandbox.core.state.state import State
from sandbox.core.state.tables import HINGE, ROD, SPRING, WHEEL
from sandbox.physics.base.handles import Handle
from sandbox.physics.joints.options import Fields

LOOK_AHEAD_STEPS = 3
"""How many steps before a joint reaches a moving limit the limit's speed starts to be recorded.

The solver uses the speed only once the limit has moved in two consecutive steps.
"""


def add_length_rate(state: State, rows: Any, change: Any) -> None:
    """Record that the limits of some joints have just moved by `change` metres. `winding_speed` reads the result."""
    state.joints.column("length_rate")[rows] += change / state.settings.column("dt")[0]


def note_limit_speed(joint: Handle, fields: Fields) -> None:
    """Record how far a joint's nearer limit moves when the limits in `fields` are assigned.

    The solver gives a joint only one winding speed, along its first constraint row, so only the nearer limit counts. A
    hinge's limits act on another row, and therefore move without a speed.
    """
    state, index = joint._state, joint._rows()
    row = state.joints.array[index]
    low, high = float(row["low"]), float(row["high"])
    if row["kind"] != HINGE and (low, high) != (fields["low"], fields["high"]):
        offset = high if low == high and row["kind"] in (ROD, SPRING) else 0.0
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
    row = joint._state.joints.array[joint._index]
    has_motor = row["kind"] != WHEEL and (row["has_motor_speed"] or row["max_motor_force"] < math.inf)
    max_force = float(row["max_motor_force"]) if has_motor else 0.0
    if not (max_force or row["stiffness"] or row["damping"]):
        return True
    dt = float(joint._state.settings.column("dt")[0])
    speed, motor_speed = retreat / dt, side * float(row["motor_speed"])
    if max_force and motor_speed < 0:
        return False
    if distance > SWEEP_TOLERANCE:  # A load that is about to catch up with the limit should find the limit moving.
        return speed > 0 and distance < LOOK_AHEAD_STEPS * dt * (side * _speed_of(joint) - speed)
    if speed < 0:
        return True
    spring: Any = joint
    stiffness, damping = (spring.stiffness, spring.damping) if row["stiffness"] or row["damping"] else (0.0, 0.0)
    stretch = row["high" if side > 0 else "low"] - row["rest"]
    load = -side * (row["forces"][0] + stiffness * stretch)
    return bool(load >= damping * speed + (max_force if motor_speed < speed else -max_force))


def _speed_of(joint: Any) -> float:
    """Return roughly how fast a joint's length or translation grows, in m/s, ignoring the rotation of its bodies."""
    axis = (joint.anchor_b - joint.anchor_a).normalized() if joint._read("kind") in (ROD, SPRING) else joint.axis
    return float(axis.dot(joint.b.velocity) - (axis.dot(joint.a.velocity) if joint.a else 0.0))
