"""The helpers with which each kind of joint writes its rows."""

from sandbox.core.base.vectors import cross, rotate
from sandbox.core.state.joints import UNUSED, Row, SolverPose
from sandbox.jit import Vec, inline, vec


@inline
def anchor_of(body: SolverPose, local_point: Vec) -> Vec:
    """Return the vector from a body's centre of mass to a point given in its own frame, along the world's axes."""
    return rotate(local_point - body.local_center, body.rotation)


@inline
def write_linear_row(row: Row, row_type: int, value: float, axis: Vec, anchor_a: Vec, anchor_b: Vec) -> None:
    """Make a row measure how fast a point of b moves away from a point of a along `axis`.

    The speed is dot(axis, v_b - v_a) + cross(r_b, axis) ω_b - cross(r_a, axis) ω_a.
    """
    row.row_type, row.value = row_type, value
    row.linear_a, row.angular_a = -axis, -cross(anchor_a, axis)
    row.linear_b, row.angular_b = axis, cross(anchor_b, axis)


@inline
def write_angular_row(row: Row, row_type: int, a: SolverPose, b: SolverPose, ratio: float, rest_angle: float) -> None:
    """Make a row measure C = θ_b - ratio θ_a - rest_angle, whose speed is ω_b - ratio ω_a.

    If neither body can rotate, the row is left unused.
    """
    row.row_type = row_type if a.can_rotate or b.can_rotate else UNUSED
    row.value = b.angle - ratio * a.angle - rest_angle
    row.linear_a, row.angular_a = vec(0.0, 0.0), -ratio
    row.linear_b, row.angular_b = vec(0.0, 0.0), 1.0
