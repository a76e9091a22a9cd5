"""Muscles: springs whose force has a maximum, damping included.

An explicit spring is simply clamped, and so is an iterated one. This module is for an implicit spring in a direct
solve, whose impulse depends on the speed that the solve finds. Its block has an active-set status of its own, beside
that of its row: the spring is either within its maximum, or gives just that maximum and no damping.
"""

from sandbox.core.joints.row_bounds import AT_LOW, set_status
from sandbox.core.state.joints import JointBlock
from sandbox.jit import inline

PULLING, ELASTIC, PUSHING, WEAKENED = -1, 0, 1, 2
"""The values of `JointBlock.muscle_status`.

- `PULLING`, `PUSHING`: the spring gives its maximum, with this sign.
- `ELASTIC`: the spring is within its maximum.
- `WEAKENED`: the status was not found within the allowed solves. The spring is scaled down to give about its maximum.
  Unlike a constant force, it then cannot overshoot.
"""


@inline
def wanted_impulse(block: JointBlock, speed: float) -> float:
    """Return the impulse that a block's spring would give at this speed if it had no maximum."""
    return block.full_spring_impulse - block.full_spring_damping * speed


@inline
def status_for(block: JointBlock, wanted: float) -> int:
    if abs(wanted) <= block.max_spring_impulse:
        return ELASTIC
    return PUSHING if wanted > 0.0 else PULLING


@inline
def set_muscle_status(block: JointBlock, status: int, wanted: float) -> None:
    """Give a block's first row the spring that a status stands for."""
    row, block.muscle_status = block.first, status
    if abs(status) == PUSHING:
        row.spring_impulse, row.spring_damping = status * block.max_spring_impulse, 0.0
    else:
        fraction = block.max_spring_impulse / abs(wanted) if abs(wanted) > block.max_spring_impulse else 1.0
        fraction = fraction if status == WEAKENED else 1.0
        row.spring_impulse = block.full_spring_impulse * fraction
        row.spring_damping = block.full_spring_damping * fraction
    if row.status < AT_LOW:
        set_status(row, row.status)


@inline
def prepare_muscle(block: JointBlock, speed: float) -> None:
    """Limit the spring of a row that has just been prepared, guessing its status from the row's present speed."""
    block.full_spring_impulse, block.full_spring_damping = block.first.spring_impulse, block.first.spring_damping
    wanted = wanted_impulse(block, speed)
    set_muscle_status(block, status_for(block, wanted), wanted)


@inline
def update_muscle(block: JointBlock, speed: float, is_last_chance: bool) -> bool:
    """Correct the status of a muscle after a solve, and return True if it has changed.

    A muscle that has overshot becomes elastic before it reverses, so that the search cannot swing between the two.
    """
    old, wanted = block.muscle_status, wanted_impulse(block, speed)
    status = status_for(block, wanted)
    if status == old or (is_last_chance and old == WEAKENED):
        return False
    set_muscle_status(block, WEAKENED if is_last_chance else (ELASTIC if status == -old else status), wanted)
    return True
