"""The contact solver, eight contacts at a time.

Gaps are not measured again during a step. They follow from the bodies' shifts, to first order in the
angle, through the same levers that carry the impulses.
"""

from typing import NamedTuple

from sandbox.core.base.vectors import cross, dot, perpendicular
from sandbox.core.solver.batches import faces_in, for_each_batch, points_in
from sandbox.core.solver.softness import OUT_OF_REACH, Softness, allowed_closing, contact_softness
from sandbox.core.state.dim2 import ContactBlock, FaceBlock, State2D
from sandbox.core.state.motion import Motion
from sandbox.core.state.solver import Batch, ContactPoints
from sandbox.jit import Lanes, Rows, WideVec, gather, inline, kernel, maximum, minimum, prefetch, scatter, where
from sandbox.jit.memory import CACHE_LINE

POINT_LINES, FACE_LINES = (-(-block.dtype.itemsize // CACHE_LINE) for block in (ContactBlock, FaceBlock))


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
def along_normal(block: ContactBlock, points: ContactPoints, motions: Motions, central: bool) -> Lanes:
    linear = dot(block.normal, motions.linear_b - motions.linear_a)
    return (
        linear
        if central
        else linear + (motions.angular_b * points.angular_jacobian_b - motions.angular_a * points.angular_jacobian_a)
    )


@inline
def turned(block: ContactBlock, motions: Motions, torque_a: Lanes, torque_b: Lanes) -> Motions:
    angular_a = motions.angular_a - torque_a * block.inverse_inertia_a
    return Motions(
        motions.linear_a, angular_a, motions.linear_b, motions.angular_b + torque_b * block.inverse_inertia_b
    )


@inline
def turned_by_point(block: ContactBlock, motions: Motions, points: ContactPoints, impulse: Lanes) -> Motions:
    return turned(block, motions, points.angular_jacobian_a * impulse, points.angular_jacobian_b * impulse)


@inline
def pushed(block: ContactBlock, motions: Motions, apart: Lanes, along: Lanes) -> Motions:
    """By friction, and by the linear part of a normal impulse. That part can wait, as friction does not feel it."""
    impulse = block.normal * apart + perpendicular(block.normal) * along
    a, spin_a, b, spin_b = turned(block, motions, block.friction_jacobian_a * along, block.friction_jacobian_b * along)
    return Motions(a - impulse * block.inverse_mass_a, spin_a, b + impulse * block.inverse_mass_b, spin_b)


@inline
def solve_friction(block: ContactBlock, motions: Motions, load: Lanes, added: Lanes) -> Motions:
    turning = motions.angular_b * block.friction_jacobian_b - motions.angular_a * block.friction_jacobian_a
    sliding = cross(block.normal, motions.linear_b - motions.linear_a) + block.tangent_speed + turning
    grip, before = block.friction * load, block.friction_impulse
    block.friction_impulse = after = maximum(minimum(before - sliding * block.friction_mass, grip), -grip)
    return pushed(block, motions, added, after - before)


@inline
def warm_start_batch(state: State2D, batch: Batch) -> None:
    velocities = state.motion.velocities
    for index in points_in(batch):
        prefetch(state.contact_solver.point_blocks, index + 3, POINT_LINES)
        block = state.contact_solver.point_blocks[index]
        motions = turned_by_point(block, gather_motions(velocities, block), block.first, block.first.impulse)
        scatter_motions(velocities, block, pushed(block, motions, block.first.impulse, block.friction_impulse))
    for index in faces_in(batch):
        prefetch(state.contact_solver.face_blocks, index + 3, FACE_LINES)
        face, block = state.contact_solver.face_blocks[index], state.contact_solver.face_blocks[index].shared
        motions = turned_by_point(block, gather_motions(velocities, block), block.first, block.first.impulse)
        motions = turned_by_point(block, motions, face.second, face.second.impulse)
        load = block.first.impulse + face.second.impulse
        scatter_motions(velocities, block, pushed(block, motions, load, block.friction_impulse))


@inline
def solve_point(
    state: State2D, block: ContactBlock, soft: Softness, inverse_h: float, biased: bool, central: bool
) -> None:
    points, idle = block.first, 0.0 if biased else OUT_OF_REACH  # Relaxing must not brake what has not yet arrived.
    if not biased:  # Nothing moves between this pass and the next biased one.
        points.separation = points.base_separation + along_normal(
            block, points, gather_motions(state.motion.delta_positions, block), central
        )
    gap, motions = points.separation, gather_motions(state.motion.velocities, block)
    excess = along_normal(block, points, motions, central) + allowed_closing(
        points, gap, soft.bias_rate, inverse_h, idle
    )
    before, share = points.impulse, where(gap > 0.0, 1.0, 1.0 / (1.0 + soft.compliance))
    points.impulse = after = maximum(before * share - excess * (share / points.inverse_effective_mass), 0.0)
    if not central:
        motions = turned_by_point(block, motions, points, after - before)
    if not biased:
        block.total_impulse += after
    scatter_motions(state.motion.velocities, block, solve_friction(block, motions, after, after - before))


@kernel
def solve_points(state: State2D, batch: Batch, biased: bool) -> None:
    soft, inverse_h = contact_softness(state.h, biased), 1.0 / state.h
    for index in points_in(batch):
        prefetch(state.contact_solver.point_blocks, index + 3, POINT_LINES)
        if state.contact_solver.central[index]:  # Each call is compiled for its own case.
            solve_point(state, state.contact_solver.point_blocks[index], soft, inverse_h, biased, True)
        else:
            solve_point(state, state.contact_solver.point_blocks[index], soft, inverse_h, biased, False)


@kernel
def solve_faces(state: State2D, batch: Batch, biased: bool) -> None:
    """Solve both points of each face together; one after the other, they rock a stack until it falls.

    With two unknowns the complementarity problem needs no branches: take the second impulse from the
    unclamped solution, then settle the first given the second, and the second given the first.
    """
    velocities, shifts, inverse_h = state.motion.velocities, state.motion.delta_positions, 1.0 / state.h
    rate, give = contact_softness(state.h, biased)
    idle = 0.0 if biased else OUT_OF_REACH
    for index in faces_in(batch):
        prefetch(state.contact_solver.face_blocks, index + 3, FACE_LINES)
        face = state.contact_solver.face_blocks[index]
        block, one, two, coupling = face.shared, face.shared.first, face.second, face.coupling
        if not biased:
            moved = gather_motions(shifts, block)
            one.separation = one.base_separation + along_normal(block, one, moved, False)
            two.separation = two.base_separation + along_normal(block, two, moved, False)
        gap_one, gap_two = one.separation, two.separation
        stiff_one = one.inverse_effective_mass * where(gap_one > 0.0, 1.0, 1.0 + give)
        stiff_two = two.inverse_effective_mass * where(gap_two > 0.0, 1.0, 1.0 + give)

        motions = gather_motions(velocities, block)
        excess_one = along_normal(block, one, motions, False) + allowed_closing(one, gap_one, rate, inverse_h, idle)
        excess_two = along_normal(block, two, motions, False) + allowed_closing(two, gap_two, rate, inverse_h, idle)
        need_one = one.inverse_effective_mass * one.impulse + coupling * two.impulse - excess_one
        need_two = two.inverse_effective_mass * two.impulse + coupling * one.impulse - excess_two

        # No division waits for a velocity: the length of that chain is what this loop's time depends on.
        determinant = maximum(stiff_one * stiff_two - coupling * coupling, 1e-4 * stiff_one * stiff_two)
        second = maximum((stiff_one * need_two - coupling * need_one) * (1.0 / determinant), 0.0)
        first = maximum((need_one - coupling * second) * (1.0 / stiff_one), 0.0)
        second = maximum((need_two - coupling * first) * (1.0 / stiff_two), 0.0)

        more_one, more_two = first - one.impulse, second - two.impulse
        torque_a = one.angular_jacobian_a * more_one + two.angular_jacobian_a * more_two
        torque_b = one.angular_jacobian_b * more_one + two.angular_jacobian_b * more_two
        motions = solve_friction(block, turned(block, motions, torque_a, torque_b), first + second, more_one + more_two)
        one.impulse, two.impulse = first, second
        if not biased:
            block.total_impulse += first + second
        scatter_motions(velocities, block, motions)


@kernel
def warm_start_batches(state: State2D, first: int, end: int) -> None:
    for number in range(first, end):
        warm_start_batch(state, state.coloring.batches[number])


@kernel
def solve_batches(state: State2D, first: int, end: int) -> None:
    for number in range(first, end):
        solve_points(state, state.coloring.batches[number], state.contact_solver.biased)
        solve_faces(state, state.coloring.batches[number], state.contact_solver.biased)


@kernel
def warm_start_contacts(state: State2D) -> None:
    """Apply the last substep's impulses again, so that solving only has to find what changed."""
    for_each_batch(state, warm_start_batches)


@kernel
def solve_contacts(state: State2D, biased: bool) -> None:
    state.contact_solver.biased = biased
    for_each_batch(state, solve_batches)
