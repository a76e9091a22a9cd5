"""What can be done with a row, whichever joint wrote it."""

from sandbox.core.solve.joints.records import UNUSED, Member, Row
from sandbox.core.vectors import cross, dot, rotate
from sandbox.jit import Vec, inline, vec


@inline
def arm_of(member: Member, anchor: Vec) -> Vec:
    """From a member's centre of mass to a point of its own frame, as it lies now."""
    return rotate(anchor - member.local_center, member.rotation)


@inline
def write_slide(row: Row, duty: int, value: float, direction: Vec, arm_a: Vec, arm_b: Vec) -> None:
    """Make a row measure how fast a point of b leaves a point of a along a direction."""
    row.duty, row.value = duty, value
    row.linear_a, row.angular_a = -direction, -cross(arm_a, direction)
    row.linear_b, row.angular_b = direction, cross(arm_b, direction)


@inline
def write_turn(row: Row, duty: int, a: Member, b: Member, ratio: float, rest_angle: float) -> None:
    """Make a row measure b's angle less `ratio` times a's. If neither can turn, there is nothing to solve."""
    row.duty = duty if a.own_inverse_inertia + b.own_inverse_inertia > 0.0 else UNUSED
    row.value = b.angle - ratio * a.angle - rest_angle
    row.linear_a, row.angular_a = vec(0.0, 0.0), -ratio
    row.linear_b, row.angular_b = vec(0.0, 0.0), 1.0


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
def add_impulse(row: Row, a: Member, b: Member, change: float) -> None:
    row.impulse += change
    push_row(row, a, b, change)


@inline
def response(row: Row, other: Row, a: Member, b: Member) -> float:
    """The speed along one row that a unit impulse on another of the same block causes."""
    through_a = a.inverse_mass * dot(row.linear_a, other.linear_a) + a.inverse_inertia * row.angular_a * other.angular_a
    through_b = b.inverse_mass * dot(row.linear_b, other.linear_b) + b.inverse_inertia * row.angular_b * other.angular_b
    return through_a + through_b
