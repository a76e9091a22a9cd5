"""What can be done with a row, whichever joint wrote it."""

from sandbox.core.constants import JOINT_CORRECTION_SPEED
from sandbox.core.solve.joints.records import Member, Row
from sandbox.core.vectors import clamp, cross, dot, rotate
from sandbox.jit import Vec, inline


@inline
def arm_of(member: Member, anchor: Vec) -> Vec:
    """From a member's centre of mass to a point of its own frame, as it lies now."""
    return rotate(anchor - member.local_center, member.rotation)


@inline
def aim_row(row: Row, direction: Vec, arm_a: Vec, arm_b: Vec) -> None:
    """Make a row measure how fast b's anchor leaves a's along a direction."""
    row.linear_a, row.angular_a = -direction, -cross(arm_a, direction)
    row.linear_b, row.angular_b = direction, cross(arm_b, direction)


@inline
def speed_of(row: Row, a: Member, b: Member) -> float:
    return (
        dot(row.linear_a, a.velocity) + row.angular_a * a.spin + dot(row.linear_b, b.velocity) + row.angular_b * b.spin
    )


@inline
def push_row(row: Row, a: Member, b: Member, impulse: float) -> None:
    a.velocity += row.linear_a * (impulse * a.inverse_mass)
    a.spin += row.angular_a * impulse * a.inverse_inertia
    b.velocity += row.linear_b * (impulse * b.inverse_mass)
    b.spin += row.angular_b * impulse * b.inverse_inertia


@inline
def response(row: Row, other: Row, a: Member, b: Member) -> float:
    """The speed along one row that a unit impulse on another of the same block causes."""
    through_a = a.inverse_mass * dot(row.linear_a, other.linear_a) + a.inverse_inertia * row.angular_a * other.angular_a
    through_b = b.inverse_mass * dot(row.linear_b, other.linear_b) + b.inverse_inertia * row.angular_b * other.angular_b
    return through_a + through_b


@inline
def has_room(row: Row) -> bool:
    """Whether a one-sided row has not yet reached its limit."""
    return row.bounded and (row.error > 0.0 if row.lower == 0.0 else row.error < 0.0)


@inline
def violation(row: Row, a: Member, b: Member, rate: float, inverse_h: float) -> float:
    """How far a row's speed is from what it should be. `rate` corrects error, and is 0 when relaxing."""
    if row.soft:
        bias = row.error
    elif has_room(row):
        bias = row.error * inverse_h
    else:
        bias = clamp(row.error * rate, -JOINT_CORRECTION_SPEED, JOINT_CORRECTION_SPEED)
    yielded = row.softness * row.impulse if row.soft or rate > 0.0 else 0.0
    return speed_of(row, a, b) + bias + yielded
