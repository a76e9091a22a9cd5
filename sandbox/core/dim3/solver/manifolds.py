"""The contact solver for manifolds, which solves eight at a time.

The points of a manifold lie in one plane, so together they have only three effects: they push along the normal, and
they tilt about the two axes of the patch. The solver reduces the bodies' motion to those three *speeds*, visits the
points in that small space, and applies their sum to the bodies once. Friction acts at the centre of the patch, with
three more: two that slide along the axes, and one that twists about the normal.
"""

from typing import NamedTuple

from sandbox.core.base.vectors import clamp, dot, length
from sandbox.core.dim3.quaternions import cross, transform
from sandbox.core.solver.batches import face_blocks_of, for_each_batch
from sandbox.core.solver.softness import allowed_closing_speed, contact_softness
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Motion3D
from sandbox.core.state.rigid3d import MAX_POINTS, AngularMotion, ManifoldBlock, PointLanes
from sandbox.jit import (
    Lanes,
    Rows,
    Vec3,
    WideVec3,
    any_lane,
    gather,
    inline,
    kernel,
    like,
    maximum,
    minimum,
    prefetch,
    scatter,
    sqrt,
    vec,
    where,
)
from sandbox.jit.memory import CACHE_LINE

MAX_INERTIA_ERROR = 0.02
"""The relative error in a turning body's inertia at which its blocks get new masses. A larger one could add energy."""
SETTLED_SPEED, MAX_VISITS = 0.02, 8
"""The change in speed, in m/s, above which a pass visits a block's points again, and the most times that it does.

One visit is enough at rest. After a landing it would leave a box rocking at a twentieth of the landing speed.
"""
BLOCK_LINES, POINT_LINES = (-(-record.dtype.itemsize // CACHE_LINE) for record in (ManifoldBlock, PointLanes))
"""The number of cache lines to prefetch for a block, and for one of its points."""


class Motions(NamedTuple):
    """The velocities, or the displacements, of both bodies of eight manifolds."""

    linear_a: WideVec3
    angular_a: WideVec3
    linear_b: WideVec3
    angular_b: WideVec3


@inline
def gather_motions(linear: Rows[Motion3D], angular: Rows[AngularMotion], block: ManifoldBlock) -> Motions:
    a, b = block.a, block.b
    return Motions(
        gather(linear, a).linear, gather(angular, a).angular, gather(linear, b).linear, gather(angular, b).angular
    )


@inline
def scatter_motions(state: State3D, block: ManifoldBlock, motions: Motions) -> None:
    a, b, unused = block.a, block.b, motions.linear_a.x
    scatter(state.motion.velocities, a, motions.linear_a, unused)
    scatter(state.rotation.spins, a, motions.angular_a, unused)
    scatter(state.motion.velocities, b, motions.linear_b, unused)
    scatter(state.rotation.spins, b, motions.angular_b, unused)


@inline
def speeds_of(block: ManifoldBlock, motions: Motions) -> tuple[WideVec3, WideVec3]:
    """Return the three speeds that the points resist, and the three that friction resists."""
    linear = motions.linear_b - motions.linear_a
    linear += cross(motions.angular_b, block.anchor_b) - cross(motions.angular_a, block.anchor_a)
    angular, normal, tangent, bitangent = (
        motions.angular_b - motions.angular_a,
        block.normal,
        block.tangent,
        block.bitangent,
    )
    pressing = vec(dot(linear, normal), dot(angular, tangent), dot(angular, bitangent))
    return pressing, vec(dot(linear, tangent), dot(linear, bitangent), dot(angular, normal))


@inline
def after_impulse(block: ManifoldBlock, motions: Motions, impulse: WideVec3, torque: WideVec3) -> Motions:
    """Return the velocities after an impulse at the centre of the patch, and an angular impulse."""
    return Motions(
        motions.linear_a - impulse * block.inverse_mass_a,
        motions.angular_a - transform(block.inverse_inertia_a, cross(block.anchor_a, impulse) + torque),
        motions.linear_b + impulse * block.inverse_mass_b,
        motions.angular_b + transform(block.inverse_inertia_b, cross(block.anchor_b, impulse) + torque),
    )


@inline
def pushed(block: ManifoldBlock, motions: Motions, pressing: WideVec3, friction: WideVec3) -> Motions:
    """Return the velocities after the three impulses of the points, and the three of friction."""
    impulse = block.normal * pressing.x + block.tangent * friction.x + block.bitangent * friction.y
    torque = block.tangent * pressing.y + block.bitangent * pressing.z + block.normal * friction.z
    return after_impulse(block, motions, impulse, torque)


@kernel
def response_to(block: ManifoldBlock, pressing: Vec3, friction: Vec3) -> tuple[WideVec3, WideVec3]:
    """Return the change that some impulses make in the six speeds."""
    zero = like(vec(0.0, 0.0, 0.0), block.normal)
    return speeds_of(block, pushed(block, Motions(zero, zero, zero, zero), like(pressing, zero), like(friction, zero)))


@inline
def reciprocal(value: Lanes) -> Lanes:
    """Return the reciprocal of each lane that is positive, and 0 for the others."""
    return where(value > 0.0, 1.0 / value, 0.0)


@kernel
def update_masses(state: State3D, index: int) -> None:
    """Give a block the present inverse inertias of its bodies, and the effective masses that follow from them."""
    solver, block = state.manifold_solver, state.manifold_solver.face_blocks[index]
    a, b = gather(state.rotation.inverse_inertias, block.a), gather(state.rotation.inverse_inertias, block.b)
    block.inverse_inertia_a.diagonal, block.inverse_inertia_a.products = a.diagonal, a.products
    block.inverse_inertia_b.diagonal, block.inverse_inertia_b.products = b.diagonal, b.products
    block.anisotropy_a, block.anisotropy_b = a.anisotropy, b.anisotropy
    none, x, y, z = vec(0.0, 0.0, 0.0), vec(1.0, 0.0, 0.0), vec(0.0, 1.0, 0.0), vec(0.0, 0.0, 1.0)
    block.sliding_x, along_x = response_to(block, none, x)
    block.sliding_y, along_y = response_to(block, none, y)
    block.twisting, about_normal = response_to(block, none, z)
    block.twist_x, block.twist_y, block.twisting_mass = about_normal.x, about_normal.y, reciprocal(about_normal.z)
    # One mass for all directions makes sliding friction oppose the sliding exactly. The smallest cannot overshoot.
    half_difference = (along_x.x - along_y.y) * 0.5
    largest = (along_x.x + along_y.y) * 0.5 + sqrt(half_difference * half_difference + along_x.y * along_x.y)
    block.sliding_mass = reciprocal(largest)
    push, tilt_x, tilt_y = (
        response_to(block, x, none)[0],
        response_to(block, y, none)[0],
        response_to(block, z, none)[0],
    )
    for row in range(MAX_POINTS * index, MAX_POINTS * index + solver.point_counts[index]):
        point = solver.points[row]
        point.response = response = push + tilt_x * point.lever_x + tilt_y * point.lever_y
        point.effective_mass = reciprocal(response.x + response.y * point.lever_x + response.z * point.lever_y)


@kernel
def turn_inertias(state: State3D, index: int) -> None:
    """Update a block's masses within the substeps, and the spins that its impulses will give when reapplied."""
    block, free = state.manifold_solver.face_blocks[index], state.rotation.free_spins
    old = gather_motions(state.motion.velocities, free, block)
    old = pushed(block, old, block.pressing, block.friction_impulse)
    update_masses(state, index)
    new = pushed(block, old, -block.pressing, -block.friction_impulse)
    scatter(free, block.a, new.angular_a, block.friction)
    scatter(free, block.b, new.angular_b, block.friction)


@kernel
def warm_start_batches(state: State3D, first: int, end: int) -> None:
    for number in range(first, end):
        for index in face_blocks_of(state.coloring.batches[number]):
            block = state.manifold_solver.face_blocks[index]
            motions = gather_motions(state.motion.velocities, state.rotation.spins, block)
            scatter_motions(state, block, pushed(block, motions, block.pressing, block.friction_impulse))


@inline
def update_separations(state: State3D, index: int) -> None:
    """Bring the separations of a block's points up to date, and its masses too if its bodies have turned far."""
    solver, block = state.manifold_solver, state.manifold_solver.face_blocks[index]
    deltas = gather_motions(state.motion.delta_positions, state.rotation.delta_rotations, block)
    moved = speeds_of(block, deltas)[0]
    for row in range(MAX_POINTS * index, MAX_POINTS * index + solver.point_counts[index]):
        point = solver.points[row]
        point.separation = point.base_separation + (moved.x + moved.y * point.lever_x + moved.z * point.lever_y)
    error_a, error_b = dot(deltas.angular_a, deltas.angular_a), dot(deltas.angular_b, deltas.angular_b)
    if any_lane(maximum(error_a * block.anisotropy_a, error_b * block.anisotropy_b) > MAX_INERTIA_ERROR):
        turn_inertias(state, index)


@inline
def solve_block(state: State3D, index: int, biased: bool) -> None:
    """Solve the points of a block one after the other. The relax pass then solves friction, which their impulses limit.

    The first point always takes more than its share. The two passes go in opposite orders, so that this bias cancels.
    With one order, a Jenga tower creeps three times as far.
    """
    solver, block = state.manifold_solver, state.manifold_solver.face_blocks[index]
    (bias_rate, compliance), inverse_h = contact_softness(state.h, biased), 1.0 / state.h
    prefetch(solver.face_blocks, index + 1, BLOCK_LINES)
    motions = gather_motions(state.motion.velocities, state.rotation.spins, block)
    speeds, sliding = speeds_of(block, motions)
    zero, soft_scale, count = like(vec(0.0, 0.0, 0.0), speeds), 1.0 / (1.0 + compliance), solver.point_counts[index]
    pressing, max_twist = zero, zero.x
    for _ in range(MAX_VISITS):
        pressing, max_twist, largest_change = zero, zero.x, zero.x
        for visit in range(count):
            row = MAX_POINTS * index + (visit if biased else count - 1 - visit)
            point = solver.points[row]
            prefetch(solver.points, row + MAX_POINTS, POINT_LINES)
            allowed = allowed_closing_speed(point, point.separation, bias_rate, inverse_h, biased)  # type: ignore[arg-type]
            scale = where(point.separation > 0.0, 1.0, soft_scale)  # Only an overlapping point is soft.
            excess = (speeds.x + allowed) + (speeds.y * point.lever_x + speeds.z * point.lever_y)
            old = point.impulse
            point.impulse = new = maximum(old * scale - excess * (point.effective_mass * scale), 0.0)
            gained = point.response * (new - old)
            speeds, largest_change = speeds + gained, maximum(abs(gained.x), largest_change)
            pressing += vec(new, new * point.lever_x, new * point.lever_y)
            max_twist += new * point.friction_arm
        if count == 1 or not any_lane(largest_change > SETTLED_SPEED):
            break
    change, block.pressing, old_friction = pressing - block.pressing, pressing, block.friction_impulse
    if biased:
        torque = block.tangent * change.y + block.bitangent * change.z
        scatter_motions(state, block, after_impulse(block, motions, block.normal * change.x, torque))
        return

    max_twist *= block.friction
    twist = clamp(
        old_friction.z - (sliding.z + dot(block.twisting, change)) * block.twisting_mass, -max_twist, max_twist
    )
    x = sliding.x - block.belt_x + dot(block.sliding_x, change) + block.twist_x * (twist - old_friction.z)
    y = sliding.y - block.belt_y + dot(block.sliding_y, change) + block.twist_y * (twist - old_friction.z)
    x, y = old_friction.x - x * block.sliding_mass, old_friction.y - y * block.sliding_mass
    fraction = minimum(block.friction * pressing.x / (sqrt(x * x + y * y) + 1e-30), 1.0)
    block.friction_impulse = friction = vec(x * fraction, y * fraction, twist)
    block.total_impulse += pressing.x
    scatter_motions(state, block, pushed(block, motions, change, friction - old_friction))


@kernel
def solve_biased_batches(state: State3D, first: int, end: int) -> None:
    for number in range(first, end):
        for index in face_blocks_of(state.coloring.batches[number]):
            solve_block(state, index, True)


@kernel
def relax_batches(state: State3D, first: int, end: int) -> None:
    for number in range(first, end):
        for index in face_blocks_of(state.coloring.batches[number]):
            update_separations(state, index)
            solve_block(state, index, False)


@kernel
def resist_rolling(state: State3D, is_warm_start: bool) -> None:
    """Apply rolling resistance, a torque against the relative spin. The normal impulse limits it."""
    spins = state.rotation.spins
    for index in state.manifold_solver.rolling:
        block = state.manifold_solver.face_blocks[index]
        a, b, change = gather(spins, block.a).angular, gather(spins, block.b).angular, block.rolling_impulse
        if not is_warm_start:
            spin = b - a
            response = transform(block.inverse_inertia_a, spin) + transform(block.inverse_inertia_b, spin)
            wanted = block.rolling_impulse - spin * (dot(spin, spin) / (dot(spin, response) + 1e-30))
            new = wanted * minimum(block.rolling_resistance * block.pressing.x / (length(wanted) + 1e-30), 1.0)
            change, block.rolling_impulse = new - block.rolling_impulse, new
        scatter(spins, block.a, a - transform(block.inverse_inertia_a, change), a.x)
        scatter(spins, block.b, b + transform(block.inverse_inertia_b, change), a.x)


@kernel
def warm_start_manifolds(state: State3D) -> None:
    if len(state.manifold_solver.face_blocks):
        resist_rolling(state, True)
        for_each_batch(state, warm_start_batches)


@kernel
def solve_manifolds(state: State3D, biased: bool) -> None:
    """Run one pass over all the manifolds: the biased pass, or else the relax pass."""
    if len(state.manifold_solver.face_blocks):
        resist_rolling(state, False)
        if biased:
            for_each_batch(state, solve_biased_batches)
        else:
            for_each_batch(state, relax_batches)
