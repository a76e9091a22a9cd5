"""The arithmetic of constraint rows, whichever kind of joint wrote them.

A row is one scalar constraint, with a Jacobian J. Its speed is J v, where v holds the velocities of its bodies. An
impulse λ on the row changes v by W Jᵀ λ, where W holds the inverse masses and inertias.
"""

from typing import NamedTuple

from sandbox.core.base.vectors import dot
from sandbox.core.solver.planar_hooks import planar_hook
from sandbox.core.state.joints import JointBlock, JointSystem, Row, SolverBody, SolverPose
from sandbox.core.state.motion import Motion
from sandbox.core.state.state import State
from sandbox.core.state.tables import Joint
from sandbox.jit import Rows, Vec, hook, inline, maximum, sqrt, vec


class Ends(NamedTuple):
    """The bodies that a block acts on. One end is on a, and the other lies `fraction` of the way from b to c.

    Only a bend and a contact on a link have a third body. For any other block, `fraction` is 0.
    """

    a: SolverBody
    b: SolverBody
    c: SolverBody
    fraction: float


class Poses(NamedTuple):
    """The poses of a block's three bodies."""

    a: SolverPose
    b: SolverPose
    c: SolverPose


@planar_hook
def turning_speed(body: SolverBody, angular: float) -> float:
    """Return the part of a row's speed that comes from a body's spin. `angular` is the row's Jacobian for that spin."""
    return angular * body.spin


@planar_hook
def apply_moment(body: SolverBody, moment: float) -> None:
    """Change a body's spin by an angular impulse."""
    body.spin += moment * body.inverse_inertia


@planar_hook
def turning_response(body: SolverBody, angular: float, other: float) -> float:
    """Return the speed that one row gains through a body's spin, from a unit impulse on another row."""
    return body.inverse_inertia * angular * other


@planar_hook
def has_third_block(joint: Joint) -> bool:
    """Return True if a joint has a third block of rows."""
    return False


@hook
def has_second_block(joint: Joint) -> bool:
    """Return True if a joint has a second block of rows."""
    raise NotImplementedError


@hook
def write_block(state: State, block: JointBlock, poses: Poses, time: float, is_iterated: bool) -> None:
    """Write the two rows of a block for where its bodies are at `time` within the step."""


@inline
def block_count(joint: Joint) -> int:
    return 1 + has_second_block(joint) + has_third_block(joint)


@inline
def is_first_substep(state: State) -> bool:
    """Return True in the first substep, whose warm start repeats impulses that belong to the last step's total."""
    return state.time_left == state.dt


@inline
def ends_of(state: State, block: JointBlock) -> Ends:
    bodies = state.joint_solver.bodies
    return Ends(bodies[block.a], bodies[block.b], bodies[block.c], block.fraction)


@inline
def poses_of(state: State, block: JointBlock) -> Poses:
    poses = state.joint_solver.poses
    return Poses(poses[block.a], poses[block.b], poses[block.c])


@inline
def impulses_of(block: JointBlock) -> Vec:
    """Return the accumulated impulses of a block's two rows."""
    return vec(block.first.impulse, block.second.impulse)


@inline
def max_velocity_change(state: State, system: JointSystem, before: Rows[Motion]) -> float:
    """Return the largest change in linear velocity among a system's bodies, compared with `before`, in m/s."""
    bodies, max_squared = state.joint_solver.bodies, 0.0
    for index in range(system.first_body, system.end_body):
        change = bodies[index].velocity - before[bodies[index].body].linear
        max_squared = maximum(dot(change, change), max_squared)
    return sqrt(max_squared)


@inline
def speed_of(row: Row, ends: Ends) -> float:
    """Return the rate at which a row's value is growing, which is J v less the row's `surface_speed`."""
    a, b, c, fraction = ends
    velocity_b = b.velocity + (c.velocity - b.velocity) * fraction if fraction > 0.0 else b.velocity
    from_a = dot(row.linear_a, a.velocity) + turning_speed(a, row.angular_a)
    return from_a + (dot(row.linear_b, velocity_b) + turning_speed(b, row.angular_b)) - row.surface_speed


@inline
def speeds_of(block: JointBlock, ends: Ends) -> Vec:
    """Return the speeds of a block's two rows."""
    return vec(speed_of(block.first, ends), speed_of(block.second, ends))


@inline
def apply_impulses(block: JointBlock, ends: Ends, impulses: Vec) -> None:
    """Change the velocities of a block's bodies by an impulse on each row, without accumulating the impulses."""
    (a, b, c, fraction), first, second = ends, block.first, block.second
    a.velocity += (first.linear_a * impulses.x + second.linear_a * impulses.y) * a.inverse_mass
    apply_moment(a, first.angular_a * impulses.x + second.angular_a * impulses.y)
    apply_moment(b, first.angular_b * impulses.x + second.angular_b * impulses.y)
    on_b = first.linear_b * impulses.x + second.linear_b * impulses.y
    if fraction > 0.0:
        c.velocity += on_b * (fraction * c.inverse_mass)
        on_b *= 1.0 - fraction
    b.velocity += on_b * b.inverse_mass


@inline
def add_impulses(block: JointBlock, ends: Ends, changes: Vec) -> None:
    """Add to the accumulated impulses of a block's two rows, and change the bodies' velocities to match."""
    block.first.impulse += changes.x
    block.second.impulse += changes.y
    apply_impulses(block, ends, changes)


@inline
def add_impulse(row: Row, ends: Ends, change: float) -> None:
    """Add to the accumulated impulse of one row, and change the bodies' velocities to match."""
    a, b, c, fraction = ends
    row.impulse += change
    a.velocity += row.linear_a * (change * a.inverse_mass)
    apply_moment(a, row.angular_a * change)
    apply_moment(b, row.angular_b * change)
    if fraction > 0.0:
        c.velocity += row.linear_b * (change * fraction * c.inverse_mass)
        change *= 1.0 - fraction
    b.velocity += row.linear_b * (change * b.inverse_mass)


@inline
def inverse_effective_mass(row: Row, other: Row, ends: Ends) -> float:
    """Return the speed that `row` gains from a unit impulse on `other`, which is a row of the same block or itself."""
    a, b, c, fraction = ends
    inverse_b = b.inverse_mass
    if fraction > 0.0:
        inverse_b = inverse_b * (1.0 - fraction) ** 2 + c.inverse_mass * fraction**2
    linear = a.inverse_mass * dot(row.linear_a, other.linear_a) + inverse_b * dot(row.linear_b, other.linear_b)
    from_spin_a = turning_response(a, row.angular_a, other.angular_a)
    return linear + (from_spin_a + turning_response(b, row.angular_b, other.angular_b))
