"""Sweeping two solids along their paths, to find when they first touch.

The method is conservative advancement. The solids cannot close their gap along a normal faster than their velocities
and spins allow, so it is safe to advance by the time that this would take.
"""

import math
from typing import NamedTuple

from sandbox.core.base.tolerances import SPIN_ROUNDS
from sandbox.core.base.vectors import dot, is_zero, length
from sandbox.core.dim3.collision.convex import Closest, separate, support
from sandbox.core.dim3.collision.meshes import Search, next_triangle, place_triangle, search_for
from sandbox.core.dim3.quaternions import cross, product, rotate, rotation_by
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import MESH, PLANE, SPHERE, Placement
from sandbox.jit import Vec3, copy, inline, kernel, maximum, minimum, vec

SWEPT_A, SWEPT_B, ONE_TRIANGLE, STAND_IN = range(4)
"""The rows of `state.manifold_collision.spare`.

- `SWEPT_A`, `SWEPT_B`: the two solids of a sweep, where it ended.
- `ONE_TRIANGLE`: the triangle of a mesh that is being swept.
- `STAND_IN`: a solid that no shape has, such as a point, or a link of rope.
"""


class Path(NamedTuple):
    """The motion of a solid through the step, at a constant velocity and spin."""

    pivot: Vec3  # The point about which the solid rotates, where the step began.
    offset: Vec3  # The displacement at time 0. It is zero until an impact changes the path.
    velocity: Vec3
    spin: Vec3
    axis: Vec3  # The vector part of the quaternion of the rotation at time 0.
    w: float
    reach: float  # The distance from the pivot to the farthest point of the solid's core.


class Span(NamedTuple):
    """The part of the step that a sweep covers, and how closely it looks."""

    start: float
    end: float
    margin: float  # The separation beyond which the closest points are of no interest, in metres.
    trust: float  # See `separate`.
    negligible: float  # The approach that is too small to follow, in metres.
    tolerance: float  # The separation at which the solids touch, in metres.


class Touch(NamedTuple):
    """The closest points of two solids at the time at which a sweep ended."""

    time: float
    closest: Closest
    approach: float  # The most that the separation can shrink in the rest of the span, in metres.


@inline
def path_of(state: State3D, shape: int) -> Path:
    """Return the path that a shape is expected to follow."""
    body = state.broad_phase.proxies[shape].body
    sweep, turn, spin = state.linear_sweeps[body], state.rotation.turns[body], state.rotation.spins[body].angular
    reach = state.broad_phase.traits[shape].max_extent
    return Path(state.motion.sweeps[body].center, sweep.offset, sweep.velocity, spin, turn.axis, turn.w, reach)


@inline
def straight_path(travel: Vec3) -> Path:
    """Return the path of a solid that does not rotate, and has moved by `travel` at time 1."""
    zero = vec(0.0, 0.0, 0.0)
    return Path(zero, zero, travel, zero, zero, 1.0, 0.0)


@inline
def pivot_at(path: Path, time: float) -> Vec3:
    return path.pivot + path.offset + path.velocity * time


@kernel
def place_at(solid: Placement, path: Path, time: float, placed: Placement) -> None:
    """Fill `placed` with a solid as it lies at a time along its path."""
    copy(placed, solid)
    placed.center = solid.center + path.offset + path.velocity * time
    if path.reach > 0.0 and not (is_zero(path.spin * time) and is_zero(path.axis)):
        turn, anchor = product(rotation_by(path.spin * time), path), solid.center - path.pivot
        placed.center += rotate(anchor, turn) - anchor
        placed.x, placed.y, placed.z = rotate(solid.x, turn), rotate(solid.y, turn), rotate(solid.z, turn)


@inline
def reach_towards(path: Path, other: Path, other_radius: float, span: Span) -> float:
    """Return the farthest from its pivot that a solid can touch another. A long one is touched near the other."""
    travel = length(other.velocity - path.velocity) * (span.end - span.start)
    distance = length(pivot_at(other, span.start) - pivot_at(path, span.start))
    return minimum(path.reach, distance + travel + other.reach + other_radius)


@kernel
def sweep_convex(
    state: State3D, a: Placement, b: Placement, paths: tuple[Path, Path], span: Span, guess: Vec3
) -> Touch:
    """Advance two convex solids until they touch, or can no longer do so. They are left in `SWEPT_A` and `SWEPT_B`."""
    (path_a, path_b), spare = paths, state.manifold_collision.spare
    velocity, time, spin_b = path_b.velocity - path_a.velocity, span.start, path_b.spin * path_b.reach
    spin_a = path_a.spin * (0.0 if is_zero(path_a.spin) else reach_towards(path_a, path_b, b.radius, span))
    max_speed, rounds = length(velocity) + length(spin_a) + length(spin_b), 0
    while True:
        place_at(a, path_a, time, spare[SWEPT_A])
        place_at(b, path_b, time, spare[SWEPT_B])
        left, rounds = span.end - time, rounds + 1
        limit = span.margin + max_speed * left
        closest = separate(state.geometry, spare[SWEPT_A], spare[SWEPT_B], guess, span.trust, limit)
        guess = closest.normal
        closing = length(cross(spin_a, guess)) + length(cross(spin_b, guess)) - dot(velocity, guess)
        approach = maximum(closing * left, 0.0)
        is_near = closest.separation < span.tolerance or approach <= span.negligible
        if is_near or not closest.separation < approach or rounds == SPIN_ROUNDS:
            return Touch(time, closest, approach)
        time += closest.separation / closing


@kernel
def search_along(state: State3D, mesh: Placement, solid: Placement, paths: tuple[Path, Path], span: Span) -> Search:
    """Return the search for the triangles of a mesh that a convex solid may come near."""
    (path_a, path_b), spare, duration = paths, state.manifold_collision.spare, span.end - span.start
    a, b = spare[SWEPT_A], spare[SWEPT_B]
    place_at(mesh, path_a, span.start, a)
    place_at(solid, path_b, span.start, b)
    padding = span.margin + solid.radius + minimum(length(path_b.spin) * duration, 2.0) * path_b.reach
    padding += minimum(length(path_a.spin) * duration, 2.0) * reach_towards(path_a, path_b, solid.radius, span)
    extent = vec(padding, padding, padding)
    for axis, unit in ((a.x, vec(1.0, 0.0, 0.0)), (a.y, vec(0.0, 1.0, 0.0)), (a.z, vec(0.0, 0.0, 1.0))):
        ahead, behind = support(state.geometry, b, axis), support(state.geometry, b, -axis)
        extent += unit * maximum(dot(ahead, axis), -dot(behind, axis))
    return search_for(a, b.center - a.center, (path_b.velocity - path_a.velocity) * duration, extent)


@inline
def is_convex(solid: Placement) -> bool:
    """Return whether a solid has support points, which a plane and a mesh do not."""
    return solid.form != PLANE and solid.form != MESH


@kernel
def first_touch(state: State3D, a: Placement, b: Placement, paths: tuple[Path, Path], span: Span) -> Touch:
    """Return a touch of any solid a and a convex solid b, or else where they came closest, within the margin.

    The point of the result is an offset from a's centre, if a does not rotate.
    """
    zero = vec(0.0, 0.0, 0.0)
    if a.form != MESH:
        return sweep_convex(state, a, b, paths, span, zero)
    best, triangle = Touch(math.inf, Closest(math.inf, zero, zero), 0.0), state.manifold_collision.spare[ONE_TRIANGLE]
    search = search_along(state, a, b, paths, span)
    index = next_triangle(state.geometry, a, search, -1)
    while index >= 0:
        place_triangle(state.geometry, a, index, triangle)
        time, (separation, normal, point), approach = sweep_convex(state, triangle, b, paths, span, zero)
        if separation < best.closest.separation:
            best = Touch(time, Closest(separation, normal, point + triangle.center - a.center), approach)
        index = next_triangle(state.geometry, a, search, index)
    return best


@kernel
def closest_to(state: State3D, a: Placement, b: Placement, margin: float) -> Closest:
    """Return the closest points of any solid a and a convex solid b. Beyond `margin`, the separation is not exact."""
    rest = straight_path(vec(0.0, 0.0, 0.0))
    return first_touch(state, a, b, (rest, rest), Span(0.0, 0.0, margin, 0.0, 0.0, 0.0)).closest


@kernel
def distance_to_point(state: State3D, solid: Placement, offset: Vec3, margin: float) -> tuple[float, Vec3]:
    """Return what `signed_distance` does, but for a solid of any form. Beyond `margin`, it is not exact."""
    point = state.manifold_collision.spare[STAND_IN]
    point.form, point.radius, point.center = SPHERE, 0.0, solid.center + offset
    separation, normal, _ = closest_to(state, solid, point, margin)
    return separation, normal
