"""The contact solver, eight contacts at a time.

Gaps are not measured again during a step. They follow from the bodies' shifts, to first order in the
angle, through the same levers that carry the impulses.
"""

from typing import NamedTuple

from sandbox.core.constants import CONTACT_CYCLES, CONTACT_DAMPING, PUSH_OUT_SPEED
from sandbox.core.solve.records import ContactBlock, ContactPoints, Motion
from sandbox.core.solve.softness import softness
from sandbox.core.state import State
from sandbox.core.vectors import cross, dot, perpendicular
from sandbox.jit import Lanes, Rows, WideVec, gather, inline, kernel, maximum, minimum, scatter, where

OUT_OF_REACH = 1e9
"""m/s. As an allowed closing speed, it switches a point off."""


class Motions(NamedTuple):
    """Both bodies of eight contacts."""

    linear_a: WideVec
    angular_a: Lanes
    linear_b: WideVec
    angular_b: Lanes


@inline
def gather_motions(rows: Rows[Motion], block: ContactBlock) -> Motions:
    a, b = gather(rows, block.a), gather(rows, block.b)
    return Motions(a.linear, a.angular, b.linear, b.angular)


@inline
def scatter_motions(rows: Rows[Motion], block: ContactBlock, motions: Motions) -> None:
    a, b = block.a, block.b
    scatter(rows, a, motions.linear_a, motions.angular_a)
    scatter(rows, b, motions.linear_b, motions.angular_b)


@inline
def along_normal(block: ContactBlock, points: ContactPoints, motions: Motions) -> Lanes:
    turning = motions.angular_b * points.lever_b - motions.angular_a * points.lever_a
    return dot(block.normal, motions.linear_b - motions.linear_a) + turning


@inline
def pushed(block: ContactBlock, motions: Motions, impulse: WideVec, torque_a: Lanes, torque_b: Lanes) -> Motions:
    return Motions(
        motions.linear_a - impulse * block.inverse_mass_a,
        motions.angular_a - torque_a * block.inverse_inertia_a,
        motions.linear_b + impulse * block.inverse_mass_b,
        motions.angular_b + torque_b * block.inverse_inertia_b,
    )


@inline
def pushed_apart(block: ContactBlock, motions: Motions, points: ContactPoints, impulse: Lanes) -> Motions:
    return pushed(block, motions, block.normal * impulse, points.lever_a * impulse, points.lever_b * impulse)


@inline
def pushed_along(block: ContactBlock, motions: Motions, impulse: Lanes) -> Motions:
    push = perpendicular(block.normal) * impulse
    return pushed(block, motions, push, block.friction_lever_a * impulse, block.friction_lever_b * impulse)


@inline
def allowed_closing(points: ContactPoints, gap: Lanes, rate: float, inverse_h: float, idle: float) -> Lanes:
    """How fast a point may close: enough to use up a gap in one substep, or negative, to undo an overlap."""
    ahead = gap * inverse_h + where(points.impulse > 0.0, 0.0, idle)
    return where(gap > 0.0, ahead, maximum(gap * rate, -PUSH_OUT_SPEED))


@inline
def solve_friction(block: ContactBlock, motions: Motions, load: Lanes) -> Motions:
    turning = motions.angular_b * block.friction_lever_b - motions.angular_a * block.friction_lever_a
    sliding = cross(block.normal, motions.linear_b - motions.linear_a) + turning + block.belt
    grip, before = block.friction * load, block.friction_impulse
    block.friction_impulse = after = maximum(minimum(before - sliding * block.friction_mass, grip), -grip)
    return pushed_along(block, motions, after - before)


@kernel
def warm_start_contacts(state: State) -> None:
    """Apply the last substep's impulses again, so that solving only has to find what changed."""
    velocities = state.velocities
    for block in state.point_blocks:
        motions = pushed_apart(block, gather_motions(velocities, block), block.first, block.first.impulse)
        scatter_motions(velocities, block, pushed_along(block, motions, block.friction_impulse))
    for face in state.face_blocks:
        block = face.shared
        motions = pushed_apart(block, gather_motions(velocities, block), block.first, block.first.impulse)
        motions = pushed_apart(block, motions, face.second, face.second.impulse)
        scatter_motions(velocities, block, pushed_along(block, motions, block.friction_impulse))


@kernel
def solve_point_contacts(state: State, biased: bool) -> None:
    velocities, shifts, inverse_h = state.velocities, state.shifts, 1.0 / state.h
    rate, give = softness(CONTACT_CYCLES, CONTACT_DAMPING, state.h, biased)
    idle = 0.0 if biased else OUT_OF_REACH  # Relaxing must not brake a body that has not yet arrived.
    for block in state.point_blocks:
        points = block.first
        if not biased:  # Nothing moves between this pass and the next biased one.
            points.gap = points.first_gap + along_normal(block, points, gather_motions(shifts, block))
        gap, motions = points.gap, gather_motions(velocities, block)
        excess = along_normal(block, points, motions) + allowed_closing(points, gap, rate, inverse_h, idle)
        before = points.impulse
        after = maximum((before - excess / points.response) * where(gap > 0.0, 1.0, 1.0 / (1.0 + give)), 0.0)
        motions = solve_friction(block, pushed_apart(block, motions, points, after - before), after)
        points.impulse = after
        if not biased:
            block.total += after
        scatter_motions(velocities, block, motions)


@kernel
def solve_face_contacts(state: State, biased: bool) -> None:
    """Solve both points of each face together; one after the other, they rock a stack until it falls.

    With two unknowns the complementarity problem needs no branches: take the second impulse from the
    unclamped solution, then settle the first given the second, and the second given the first.
    """
    velocities, shifts, inverse_h = state.velocities, state.shifts, 1.0 / state.h
    rate, give = softness(CONTACT_CYCLES, CONTACT_DAMPING, state.h, biased)
    idle = 0.0 if biased else OUT_OF_REACH
    for face in state.face_blocks:
        block, one, two, coupling = face.shared, face.shared.first, face.second, face.coupling
        if not biased:
            moved = gather_motions(shifts, block)
            one.gap, two.gap = (
                one.first_gap + along_normal(block, one, moved),
                two.first_gap + along_normal(block, two, moved),
            )
        gap_one, gap_two = one.gap, two.gap
        stiff_one = one.response * where(gap_one > 0.0, 1.0, 1.0 + give)
        stiff_two = two.response * where(gap_two > 0.0, 1.0, 1.0 + give)

        motions = gather_motions(velocities, block)
        excess_one = along_normal(block, one, motions) + allowed_closing(one, gap_one, rate, inverse_h, idle)
        excess_two = along_normal(block, two, motions) + allowed_closing(two, gap_two, rate, inverse_h, idle)
        need_one = one.response * one.impulse + coupling * two.impulse - excess_one
        need_two = two.response * two.impulse + coupling * one.impulse - excess_two

        determinant = maximum(stiff_one * stiff_two - coupling * coupling, 1e-4 * stiff_one * stiff_two)
        second = maximum((stiff_one * need_two - coupling * need_one) / determinant, 0.0)
        first = maximum((need_one - coupling * second) / stiff_one, 0.0)
        second = maximum((need_two - coupling * first) / stiff_two, 0.0)

        motions = pushed_apart(block, motions, one, first - one.impulse)
        motions = pushed_apart(block, motions, two, second - two.impulse)
        motions = solve_friction(block, motions, first + second)
        one.impulse, two.impulse = first, second
        if not biased:
            block.total += first + second
        scatter_motions(velocities, block, motions)
