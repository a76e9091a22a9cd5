"""Helpers with which a kind of joint writes its rows."""

from sandbox.core.base.vectors import cross, rotate
from sandbox.core.state.joints import UNUSED, Row, SolverBody
from sandbox.jit import Vec, inline, vec


@inline
def arm_of(member: SolverBody, anchor: Vec) -> Vec:
    """From a member's centre of mass to a point of its own frame, as it lies now."""
    return rotate(anchor - member.local_center, member.rotation)


@inline
def write_linear_row(row: Row, duty: int, value: float, direction: Vec, arm_a: Vec, arm_b: Vec) -> None:
    """Make a row measure how fast a point of b leaves a point of a along a direction."""
    row.row_type, row.value = duty, value
    row.linear_a, row.angular_a = -direction, -cross(arm_a, direction)
    row.linear_b, row.angular_b = direction, cross(arm_b, direction)


@inline
def write_angular_row(row: Row, duty: int, a: SolverBody, b: SolverBody, ratio: float, rest_angle: float) -> None:
    """Make a row measure b's angle less `ratio` times a's. If neither can turn, there is nothing to solve."""
    row.row_type = duty if a.own_inverse_inertia + b.own_inverse_inertia > 0.0 else UNUSED
    row.value = b.angle - ratio * a.angle - rest_angle
    row.linear_a, row.angular_a = vec(0.0, 0.0), -ratio
    row.linear_b, row.angular_b = vec(0.0, 0.0), 1.0
