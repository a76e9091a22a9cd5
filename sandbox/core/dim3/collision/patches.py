"""The patches in which two solids touch. A patch is a normal, with the candidate points that share it.

Two convex solids have one patch. A solid on a mesh has one for each group of triangles that face the same way.
"""

import math

from sandbox.core.base.tolerances import GHOST_TOLERANCE, SWEEP_TOLERANCE
from sandbox.core.base.vectors import dot, length
from sandbox.core.dim3.collision.convex import Closest, face_count, face_normal, separation_along, support
from sandbox.core.dim3.collision.faces import add_candidates, any_tangent
from sandbox.core.dim3.collision.meshes import CONCAVE, OPEN, edge_kind, next_triangle, place_triangle
from sandbox.core.dim3.collision.sweeps import (
    ONE_TRIANGLE,
    SWEPT_A,
    SWEPT_B,
    Path,
    Span,
    Touch,
    pivot_at,
    search_along,
    sweep_convex,
)
from sandbox.core.dim3.quaternions import cross
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.rigid3d import MAX_POINTS, Candidate
from sandbox.core.state.solids import CUBOID, HULL, Placement
from sandbox.jit import Rows, Vec3, inline, kernel, maximum, minimum, push, sqrt, vec

MERGE_COSINE = 0.9998
"""The cosine of the angle within which the normals of two triangles count as one. The angle is about a degree."""
MAX_PATCHES = 16
"""The maximum number of patches between a solid and a mesh. Further triangles join the patch that is most like them."""
SAME_FACE_COSINE = 0.5
"""The cosine of the angle within which a normal at a seam is a tilted copy of a face's normal."""
LEVEL_SLOPE = 1e-3
"""The slope within which the points of a patch count as equally deep, so that noise does not choose among them."""


@inline
def speed_at(paths: tuple[Path, Path], normal: Vec3, anchor: Vec3, between: Vec3) -> float:
    """Return the speed at which two solids part at a point. `anchor` starts at b's pivot, where `between` ends."""
    a, b = paths
    return dot(normal, b.velocity - a.velocity + cross(b.spin - a.spin, anchor) - cross(a.spin, between))


@kernel
def add_patch(state: State3D, paths: tuple[Path, Path], touch: Touch, margin: float, low: float, slack: float) -> None:
    """Add the candidates of the solids that a sweep has left, to a new patch or to one that has their normal."""
    collision, first = state.manifold_collision, len(state.manifold_collision.candidates)
    a, b, patches = collision.spare[SWEPT_A], collision.spare[SWEPT_B], collision.patches
    normal = add_candidates(state, a, b, touch.closest, low, margin + touch.approach, slack)
    if len(collision.candidates) == first:
        return
    best, best_cosine, pivot = -1, MERGE_COSINE if len(patches) < MAX_PATCHES else -2.0, pivot_at(paths[1], touch.time)
    for index, other in enumerate(patches):
        if dot(other.normal, normal) > best_cosine:
            best, best_cosine = index, dot(other.normal, normal)
    if best < 0:
        best = push(patches)
        patches[best].normal, patches[best].time = normal, touch.time
        patches[best].between = pivot - pivot_at(paths[0], touch.time)
    patch = patches[best]
    for index in range(first, len(collision.candidates)):
        candidate = collision.candidates[index]
        candidate.point, candidate.patch = candidate.point + (b.center - pivot), best
        if patch.time != touch.time:
            candidate.separation += speed_at(paths, normal, candidate.point, patch.between) * (patch.time - touch.time)


@kernel
def skim_normal(state: State3D, closest: Closest, travel: Vec3, tolerance: float) -> Vec3:
    """Return the normal of a face of solid a that b only skims, to within `tolerance`. Return zero if there is none.

    A box that slides over flush tiles has sunk a little into one, and would catch on the side of the next.
    """
    geometry, spare = state.geometry, state.manifold_collision.spare
    a, b = spare[SWEPT_A], spare[SWEPT_B]
    for face in range(face_count(geometry, a)):
        normal = face_normal(geometry, a, face)
        if dot(normal, closest.normal) > SAME_FACE_COSINE:
            is_other = dot(normal - closest.normal, travel) > 1e-9
        else:
            is_other = dot(normal, closest.normal) > -SAME_FACE_COSINE
        is_near = is_other and dot(support(geometry, a, normal) - closest.point, normal) < tolerance
        if (
            is_near
            and separation_along(geometry, a, b, normal) + minimum(dot(normal, travel), 0.0) > b.radius - tolerance
        ):
            return normal
    return vec(0.0, 0.0, 0.0)


@inline
def find_convex_patch(
    state: State3D, shapes: tuple[int, int], paths: tuple[Path, Path], span: Span, guess: Vec3, is_loaded: bool
) -> None:
    """Add the patch of two convex solids, if they come within the margin. `guess` is their last normal, or zero."""
    solid, proxies = state.placements[shapes[0]], state.broad_phase.proxies
    touch = sweep_convex(state, solid, state.placements[shapes[1]], paths, span, guess)
    closest, a, b, low = touch.closest, proxies[shapes[0]], proxies[shapes[1]], -math.inf
    if not closest.separation - touch.approach <= span.margin:
        return
    is_box_on_box = solid.form == CUBOID and state.placements[shapes[1]].form == CUBOID
    may_be_tile = is_box_on_box or (solid.form in (CUBOID, HULL) and not a.dynamic)
    if not is_loaded and may_be_tile:
        tolerance, velocities = (
            minimum(GHOST_TOLERANCE, 0.25 * minimum(a.inner_radius, b.inner_radius)),
            state.motion.velocities,
        )
        travel = (velocities[b.body].linear - velocities[a.body].linear) * (span.end - touch.time)
        face = skim_normal(state, closest, travel, tolerance)
        if dot(face, closest.normal) > SAME_FACE_COSINE:
            touch, low = Touch(touch.time, Closest(closest.separation, face, closest.point), touch.approach), -tolerance
        elif dot(face, face) > 0.0:
            return
    add_patch(state, paths, touch, span.margin, low, 0.0)


@kernel
def find_mesh_patches(state: State3D, mesh: Placement, solid: Placement, paths: tuple[Path, Path], span: Span) -> None:
    """Add the patches of a convex solid on the triangles of a mesh.

    At an inner edge, the triangle's own normal is used, and only the points that lie over the triangle. At a concave
    edge, they may lie a little beyond it, or a box would run into the foot of a ramp before it had a contact there. A
    rounded solid meets a shallow edge while its lowest point is still short of it, so that point may lie farther off.
    """
    geometry, spare, search = (
        state.geometry,
        state.manifold_collision.spare,
        search_along(state, mesh, solid, paths, span),
    )
    index, overhang = next_triangle(geometry, mesh, search, -1), sqrt(2.0 * solid.radius * GHOST_TOLERANCE)
    while index >= 0:
        place_triangle(geometry, mesh, index, spare[ONE_TRIANGLE])
        face = face_normal(geometry, spare[ONE_TRIANGLE], 0)
        side = dot(face, solid.center + paths[1].offset + paths[1].velocity * span.start - spare[ONE_TRIANGLE].center)
        touch = sweep_convex(state, spare[ONE_TRIANGLE], solid, paths, span, face * math.copysign(1.0, side))
        (separation, normal, point), low, slack = touch.closest, -math.inf, 0.0
        if separation - touch.approach <= span.margin:
            kind = edge_kind(geometry, mesh, index, touch.closest)
            if kind != OPEN:
                face = face_normal(geometry, spare[SWEPT_A], 0)
                side = math.copysign(0.1, dot(face, spare[SWEPT_B].center - spare[SWEPT_A].center)) + dot(face, normal)
                touch = Touch(touch.time, Closest(separation, face * math.copysign(1.0, side), point), touch.approach)
                low = minimum(separation, 0.0) - GHOST_TOLERANCE
                if kind == CONCAVE:
                    slack = maximum(separation, 0.0) + 2.0 * SWEEP_TOLERANCE + overhang
            add_patch(state, paths, touch, span.margin, low, slack)
        index = next_triangle(geometry, mesh, search, index)


@inline
def swap(one: Candidate, other: Candidate) -> None:
    one.point, other.point, one.patch, other.patch = other.point, one.point, other.patch, one.patch
    one.separation, other.separation = other.separation, one.separation


@kernel
def choose_points(candidates: Rows[Candidate], first: int, patch: int, normal: Vec3, tiny: float) -> tuple[int, int]:
    """Move a patch's candidates to the rows from `first` on, with the chosen ones in front. Return both counts.

    The chosen points are a deep one at the border, the farthest from it, the one that makes the largest triangle, and
    the one that adds the most area. A point must add more than `tiny` metres. In a near tie the earlier one wins, so
    that the choice does not flicker.
    """
    end = first
    for index in range(first, len(candidates)):
        if candidates[index].patch == patch:
            swap(candidates[end], candidates[index])
            end += 1
    if end - first == 1:
        return 1, 1
    tangent = any_tangent(normal)
    slant = (tangent * 0.8 + cross(normal, tangent) * 0.6) * LEVEL_SLOPE
    one = two = three = along = across = beyond_second = beyond_third = slant
    for count in range(min(MAX_POINTS, end - first)):
        best, best_score = -1, tiny if count else -math.inf
        for index in range(first + count, end):
            point = candidates[index].point
            if count == 0:
                score = dot(point, slant) - candidates[index].separation
            elif count == 1:
                score = length(cross(point - one, normal))
            elif count == 2:
                score = abs(dot(point - one, across)) + maximum(-dot(point - one, along), 0.0)
            else:
                score = maximum(dot(point - two, beyond_second), dot(point - three, beyond_third))
                score = maximum(-dot(point - one, across), score)
            if score > best_score:
                best, best_score = index, score * (1.01 if count else 1.0)
        if best < 0:
            return count, end - first
        swap(candidates[first + count], candidates[best])
        point = candidates[first + count].point
        if count == 0:
            one = point
        elif count == 1:
            two, across = point, cross(normal, point - one) / best_score
            along = cross(across, normal)
        elif count == 2:
            sign = math.copysign(1.0, dot(point - one, across))
            three, across, outward = point, across * sign, normal * (sign / length(two - one))
            beyond_second, beyond_third = cross(three - two, outward), cross(one - three, outward)
    return min(MAX_POINTS, end - first), end - first
