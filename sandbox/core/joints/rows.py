"""What can be done with a row, whichever joint wrote it."""

from typing import NamedTuple

from sandbox.core.base.vectors import cross, dot, rotate
from sandbox.core.state.joints import UNUSED, JointBlock, JointSystem, Row, SolverBody
from sandbox.core.state.solver import Motion
from sandbox.core.state.state import State
from sandbox.jit import Rows, Vec, inline, maximum, sqrt, vec


class Ends(NamedTuple):
    a: SolverBody
    b: SolverBody
    c: SolverBody
    fraction: float


@inline
def ends_of(state: State, block: JointBlock) -> Ends:
    return Ends(state.members[block.a], state.members[block.b], state.members[block.c], block.fraction)


@inline
def greatest_change(state: State, system: JointSystem, since: Rows[Motion]) -> float:
    """Return the most by which the velocity of one of a system's members differs from that of its body in `since`."""
    worst = 0.0
    for index in range(system.first_body, system.end_body):
        change = state.members[index].velocity - since[state.members[index].body].linear
        worst = maximum(dot(change, change), worst)
    return sqrt(worst)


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


@inline
def speed_of(row: Row, ends: Ends) -> float:
    a, b, c, share = ends
    velocity_b = b.velocity + (c.velocity - b.velocity) * share if share else b.velocity
    return -row.surface_speed + (
        dot(row.linear_a, a.velocity) + row.angular_a * a.spin + dot(row.linear_b, velocity_b) + row.angular_b * b.spin
    )


@inline
def apply_impulses_of(block: JointBlock, ends: Ends, impulses: Vec) -> None:
    """Both rows at once, so that each member is visited once."""
    (a, b, c, share), one, two = ends, block.first, block.second
    a.velocity += (one.linear_a * impulses.x + two.linear_a * impulses.y) * a.inverse_mass
    a.spin += (one.angular_a * impulses.x + two.angular_a * impulses.y) * a.inverse_inertia
    b.spin += (one.angular_b * impulses.x + two.angular_b * impulses.y) * b.inverse_inertia
    on_b = one.linear_b * impulses.x + two.linear_b * impulses.y
    if share:
        c.velocity += on_b * (share * c.inverse_mass)
        on_b *= 1.0 - share
    b.velocity += on_b * b.inverse_mass


@inline
def add_impulses(block: JointBlock, ends: Ends, changes: Vec) -> None:
    block.first.impulse += changes.x
    block.second.impulse += changes.y
    apply_impulses_of(block, ends, changes)


@inline
def add_impulse(row: Row, ends: Ends, change: float) -> None:
    a, b, c, share = ends
    row.impulse += change
    a.velocity += row.linear_a * (change * a.inverse_mass)
    a.spin += row.angular_a * change * a.inverse_inertia
    b.spin += row.angular_b * change * b.inverse_inertia
    if share:
        c.velocity += row.linear_b * (change * share * c.inverse_mass)
        change *= 1.0 - share
    b.velocity += row.linear_b * (change * b.inverse_mass)


@inline
def inverse_effective_mass(row: Row, other: Row, ends: Ends) -> float:
    """The speed along one row that a unit impulse on another of the same block causes."""
    a, b, c, share = ends
    inverse_b = b.inverse_mass * (1.0 - share) ** 2 + c.inverse_mass * share**2 if share else b.inverse_mass
    through_a = a.inverse_mass * dot(row.linear_a, other.linear_a) + a.inverse_inertia * row.angular_a * other.angular_a
    return (
        through_a + inverse_b * dot(row.linear_b, other.linear_b) + b.inverse_inertia * row.angular_b * other.angular_b
    )
