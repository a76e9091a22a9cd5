"""The iterative contact solver, which solves a block of eight contacts at a time in SIMD lanes.

A point block holds contacts of one point, and a face block holds contacts of two. `contact_blocks` packs both kinds.
Each pass solves a contact's normal impulse, and then its friction, which that impulse limits.

Collision detection does not run between the substeps. Instead, each separation is updated from the bodies' delta
positions, to first order in the angle, through the same Jacobian that applies the impulse.
"""

from typing import NamedTuple

from sandbox.core.base.vectors import cross, dot, perpendicular
from sandbox.core.solver.batches import face_blocks_of, for_each_batch, point_blocks_of
from sandbox.core.solver.softness import Softness, allowed_closing_speed, contact_softness
from sandbox.core.state.dim2 import ContactBlock, ContactSolver2D, FaceBlock, State2D
from sandbox.core.state.motion import Motion
from sandbox.core.state.solver import Batch, ContactPoints
from sandbox.jit import Lanes, Rows, WideVec, gather, inline, kernel, maximum, minimum, prefetch, scatter, where
from sandbox.jit.memory import CACHE_LINE

POINT_LINES, FACE_LINES = (-(-block.dtype.itemsize // CACHE_LINE) for block in (ContactBlock, FaceBlock))
"""The number of cache lines to prefetch for a point block, and for a face block."""
BLOCKS_AHEAD = 3
"""The number of blocks by which a prefetch runs ahead of a pass."""


class Motions(NamedTuple):
    """The velocities, or the delta positions, of both bodies of eight contacts."""

    linear_a: WideVec
    angular_a: Lanes
    linear_b: WideVec
    angular_b: Lanes


class Pass(NamedTuple):
    """All that a pass needs besides its blocks. It is loaded from the state once, and not for each block."""

    velocities: Rows[Motion]
    delta_positions: Rows[Motion]
    soft: Softness
    inverse_h: float
    biased: bool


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
    """Return the motion of b relative to a at the points, along the normal. If `central`, rotation adds nothing."""
    linear = dot(block.normal, motions.linear_b - motions.linear_a)
    if central:
        return linear
    return linear + (motions.angular_b * points.angular_jacobian_b - motions.angular_a * points.angular_jacobian_a)


@inline
def apply_torques(block: ContactBlock, motions: Motions, torque_a: Lanes, torque_b: Lanes) -> Motions:
    """Return the velocities after an angular impulse of `-torque_a` on a, and of `torque_b` on b."""
    angular_a = motions.angular_a - torque_a * block.inverse_inertia_a
    angular_b = motions.angular_b + torque_b * block.inverse_inertia_b
    return Motions(motions.linear_a, angular_a, motions.linear_b, angular_b)


@inline
def apply_normal_torque(block: ContactBlock, motions: Motions, points: ContactPoints, impulse: Lanes) -> Motions:
    """Return the velocities after the angular part of a normal impulse. `apply_impulses` adds the linear part."""
    return apply_torques(block, motions, points.angular_jacobian_a * impulse, points.angular_jacobian_b * impulse)


@inline
def apply_impulses(block: ContactBlock, motions: Motions, normal: Lanes, friction: Lanes) -> Motions:
    """Return the velocities after a friction impulse, and after the linear part of a normal impulse.

    That linear part can wait until friction is solved, because it does not change the sliding speed.
    """
    impulse = block.normal * normal + perpendicular(block.normal) * friction
    torque_a, torque_b = block.friction_jacobian_a * friction, block.friction_jacobian_b * friction
    a, angular_a, b, angular_b = apply_torques(block, motions, torque_a, torque_b)
    return Motions(a - impulse * block.inverse_mass_a, angular_a, b + impulse * block.inverse_mass_b, angular_b)


@inline
def solve_friction(block: ContactBlock, motions: Motions, normal_impulse: Lanes, normal_change: Lanes) -> Motions:
    """Return the velocities after Coulomb friction, and after the linear part of the change in the normal impulse."""
    angular = motions.angular_b * block.friction_jacobian_b - motions.angular_a * block.friction_jacobian_a
    sliding = cross(block.normal, motions.linear_b - motions.linear_a) + block.tangent_speed + angular
    max_friction, old = block.friction * normal_impulse, block.friction_impulse
    block.friction_impulse = new = maximum(minimum(old - sliding * block.friction_mass, max_friction), -max_friction)
    return apply_impulses(block, motions, normal_change, new - old)


@inline
def solve_point(this: Pass, block: ContactBlock, central: bool) -> None:
    """Solve one block of one-point contacts. The relax pass first updates their separations."""
    (velocities, delta_positions, soft, inverse_h, biased), points = this, block.first
    if not biased:  # The next biased pass uses these separations too, as nothing moves before it.
        deltas = gather_motions(delta_positions, block)
        points.separation = points.base_separation + along_normal(block, points, deltas, central)
    separation, motions = points.separation, gather_motions(velocities, block)
    speed = along_normal(block, points, motions, central)
    error = speed + allowed_closing_speed(points, separation, soft.bias_rate, inverse_h, biased)
    # A speculative point is rigid, and an overlapping point is soft.
    old, mass_scale = points.impulse, where(separation > 0.0, 1.0, 1.0 / (1.0 + soft.compliance))
    points.impulse = new = maximum(old * mass_scale - error * (mass_scale / points.inverse_effective_mass), 0.0)
    if not central:
        motions = apply_normal_torque(block, motions, points, new - old)
    if not biased:
        block.total_impulse += new
    scatter_motions(velocities, block, solve_friction(block, motions, new, new - old))


@inline
def solve_points(this: Pass, solver: ContactSolver2D, batch: Batch) -> None:
    """Solve the one-point contacts of a batch.

    In a central block, every normal passes through both centres of mass, as between balls. Such a block gets its own
    compiled copy of `solve_point`, which omits the normal's angular terms. Without that copy, a pile of 10,000 balls
    takes 11% longer.
    """
    blocks, central = solver.point_blocks, solver.central
    for index in point_blocks_of(batch):
        prefetch(blocks, index + BLOCKS_AHEAD, POINT_LINES)
        if central[index]:
            solve_point(this, blocks[index], True)
        else:
            solve_point(this, blocks[index], False)


@inline
def start_face(this: Pass, face: FaceBlock) -> tuple[Motions, Lanes, Lanes]:
    """Solve the two normal impulses of a face block. Return the old velocities, and the change in each impulse.

    Solving one point after the other would rock a stack until it fell. Together, the points form the linear
    complementarity problem K x >= rhs, x >= 0. With two unknowns it needs no branches: take the second impulse from the
    unconstrained solution, then solve for the first given the second, and for the second given the first.
    """
    velocities, delta_positions, soft, inverse_h, biased = this
    block, one, two, k12 = face.shared, face.shared.first, face.second, face.coupling
    if not biased:
        deltas = gather_motions(delta_positions, block)
        one.separation = one.base_separation + along_normal(block, one, deltas, False)
        two.separation = two.base_separation + along_normal(block, two, deltas, False)
    separation1, separation2 = one.separation, two.separation
    k11 = one.inverse_effective_mass * where(separation1 > 0.0, 1.0, 1.0 + soft.compliance)
    k22 = two.inverse_effective_mass * where(separation2 > 0.0, 1.0, 1.0 + soft.compliance)

    motions = gather_motions(velocities, block)
    speed1, speed2 = along_normal(block, one, motions, False), along_normal(block, two, motions, False)
    error1 = speed1 + allowed_closing_speed(one, separation1, soft.bias_rate, inverse_h, biased)
    error2 = speed2 + allowed_closing_speed(two, separation2, soft.bias_rate, inverse_h, biased)
    rhs1 = one.inverse_effective_mass * one.impulse + k12 * two.impulse - error1
    rhs2 = two.inverse_effective_mass * two.impulse + k12 * one.impulse - error2

    # Reciprocals keep division off the chain of operations that wait for the velocities.
    determinant = maximum(k11 * k22 - k12 * k12, 1e-4 * k11 * k22)
    impulse2 = maximum((k11 * rhs2 - k12 * rhs1) * (1.0 / determinant), 0.0)
    impulse1 = maximum((rhs1 - k12 * impulse2) * (1.0 / k11), 0.0)
    impulse2 = maximum((rhs2 - k12 * impulse1) * (1.0 / k22), 0.0)

    change1, change2 = impulse1 - one.impulse, impulse2 - two.impulse
    one.impulse, two.impulse = impulse1, impulse2
    if not biased:
        block.total_impulse += impulse1 + impulse2
    return motions, change1, change2


@inline
def finish_face(this: Pass, face: FaceBlock, started: tuple[Motions, Lanes, Lanes]) -> None:
    """Apply the changes in the normal impulses of a face block, solve its friction, and store the velocities."""
    motions, change1, change2 = started
    block, one, two = face.shared, face.shared.first, face.second
    torque_a = one.angular_jacobian_a * change1 + two.angular_jacobian_a * change2
    torque_b = one.angular_jacobian_b * change1 + two.angular_jacobian_b * change2
    motions = apply_torques(block, motions, torque_a, torque_b)
    motions = solve_friction(block, motions, one.impulse + two.impulse, change1 + change2)
    scatter_motions(this.velocities, block, motions)


@inline
def solve_faces(this: Pass, solver: ContactSolver2D, batch: Batch) -> None:
    """Solve the two-point contacts of a batch. Within a colour, each block is started before the last is finished.

    A block is one long chain of operations that wait for each other. Staggering the blocks gives the processor two
    chains to work on, which makes the pass 15% faster. Point blocks are shorter, and gain nothing.
    """
    blocks, first = solver.face_blocks, batch.first_face_block
    while first < face_blocks_of(batch).stop:
        end, started = solver.face_color_ends[first], start_face(this, blocks[first])
        for index in range(first + 1, end):
            prefetch(blocks, index + BLOCKS_AHEAD, FACE_LINES)
            following = start_face(this, blocks[index])
            finish_face(this, blocks[index - 1], started)
            started = following
        finish_face(this, blocks[end - 1], started)
        first = end


@inline
def solve_batch(state: State2D, batch: Batch, biased: bool) -> None:
    """Solve the contacts of a batch. Each pass has its own compiled copy, which makes it 5% faster."""
    soft = contact_softness(state.h, biased)
    this = Pass(state.motion.velocities, state.motion.delta_positions, soft, 1.0 / state.h, biased)
    solve_points(this, state.contact_solver, batch)
    solve_faces(this, state.contact_solver, batch)


@kernel
def solve_biased_batches(state: State2D, first: int, end: int) -> None:
    for number in range(first, end):
        solve_batch(state, state.coloring.batches[number], True)


@kernel
def relax_batches(state: State2D, first: int, end: int) -> None:
    for number in range(first, end):
        solve_batch(state, state.coloring.batches[number], False)


@kernel
def warm_start_batches(state: State2D, first: int, end: int) -> None:
    solver, velocities = state.contact_solver, state.motion.velocities
    for number in range(first, end):
        batch = state.coloring.batches[number]
        for index in point_blocks_of(batch):
            prefetch(solver.point_blocks, index + BLOCKS_AHEAD, POINT_LINES)
            block = solver.point_blocks[index]
            motions = apply_normal_torque(block, gather_motions(velocities, block), block.first, block.first.impulse)
            motions = apply_impulses(block, motions, block.first.impulse, block.friction_impulse)
            scatter_motions(velocities, block, motions)
        for index in face_blocks_of(batch):
            prefetch(solver.face_blocks, index + BLOCKS_AHEAD, FACE_LINES)
            block, second = solver.face_blocks[index].shared, solver.face_blocks[index].second
            motions = apply_normal_torque(block, gather_motions(velocities, block), block.first, block.first.impulse)
            motions = apply_normal_torque(block, motions, second, second.impulse)
            motions = apply_impulses(block, motions, block.first.impulse + second.impulse, block.friction_impulse)
            scatter_motions(velocities, block, motions)


@kernel
def warm_start_contacts(state: State2D) -> None:
    """Apply the last substep's impulses again, so that the solver only has to find what has changed."""
    for_each_batch(state, warm_start_batches)


@kernel
def solve_contacts(state: State2D, biased: bool) -> None:
    """Run one pass over all the contact blocks: the biased pass, or else the relax pass."""
    if biased:
        for_each_batch(state, solve_biased_batches)
    else:
        for_each_batch(state, relax_batches)
