"""What can be done with a row, whichever joint wrote it."""

from typing import NamedTuple

from sandbox.core.base.vectors import dot
from sandbox.core.state.joints import JointBlock, JointSystem, Row, SolverBody
from sandbox.core.state.motion import Motion
from sandbox.core.state.state import State
from sandbox.core.state.tables import Joint
from sandbox.jit import Rows, Vec, hook, inline, maximum, sqrt


class Ends(NamedTuple):
    a: SolverBody
    b: SolverBody
    c: SolverBody
    fraction: float


@hook
def has_second_block(joint: Joint) -> bool:
    """Return True if a joint needs more than two rows."""
    raise NotImplementedError


@hook
def write_block(state: State, block: JointBlock, ends: Ends, time: float, is_iterated: bool) -> None:
    """Write the two rows of a block for where its bodies are at `time` within the step."""


@inline
def ends_of(state: State, block: JointBlock) -> Ends:
    return Ends(
        state.joint_solver.bodies[block.a],
        state.joint_solver.bodies[block.b],
        state.joint_solver.bodies[block.c],
        block.fraction,
    )


@inline
def greatest_change(state: State, system: JointSystem, since: Rows[Motion]) -> float:
    """Return the most by which the velocity of one of a system's members differs from that of its body in `since`."""
    worst = 0.0
    for index in range(system.first_body, system.end_body):
        change = state.joint_solver.bodies[index].velocity - since[state.joint_solver.bodies[index].body].linear
        worst = maximum(dot(change, change), worst)
    return sqrt(worst)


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
