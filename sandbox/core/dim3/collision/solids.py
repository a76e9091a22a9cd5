"""The geometry of solids. All that moves freely is a sphere, so every test is of a point against a convex solid."""

import math

from sandbox.core.base.tolerances import SWEEP_ROUNDS
from sandbox.core.base.vectors import clamp, direction, dot, length, lower_corner, upper_corner
from sandbox.core.broad_phase.bounds import update_proxy
from sandbox.core.broad_phase.carried_bodies import CARRIED, find_carried_bodies
from sandbox.core.dim3.quaternions import rotate
from sandbox.core.state.dim3 import PLANE, SPHERE, Placement, State3D
from sandbox.core.state.tables import KINEMATIC
from sandbox.jit import Vec3, inline, kernel, minimum, resize, vec

ENDLESS = 1e10
"""m. The reach of a plane."""
ARRIVED = 1e-5
"""m. A sweep ends at this gap."""


@kernel
def place_solid(state: State3D, index: int, placement: Placement) -> None:
    shape, solid = state.shapes[index], state.solids[index]
    orientation = state.bodies[shape.body].orientation
    placement.center = state.bodies[shape.body].position + rotate(solid.center, orientation)
    placement.form, placement.radius, placement.half = solid.form, shape.radius, solid.half
    if solid.form != SPHERE:
        placement.x = rotate(rotate(vec(1.0, 0.0, 0.0), solid.orientation), orientation)
        placement.y = rotate(rotate(vec(0.0, 1.0, 0.0), solid.orientation), orientation)
        placement.z = rotate(rotate(vec(0.0, 0.0, 1.0), solid.orientation), orientation)


@inline
def sizes(v: Vec3) -> Vec3:
    return vec(abs(v.x), abs(v.y), abs(v.z))


@kernel
def box_of(placement: Placement) -> tuple[Vec3, Vec3]:
    """A plane that faces along an axis ends there."""
    reach = vec(1.0, 1.0, 1.0) * placement.radius
    if placement.form == PLANE:
        up, reach = placement.y, vec(ENDLESS, ENDLESS, ENDLESS)
        facing = up * ENDLESS if abs(up.x) + abs(up.y) + abs(up.z) == 1.0 else vec(0.0, 0.0, 0.0)
        behind, ahead = lower_corner(reach + facing, reach), lower_corner(reach - facing, reach)
        return placement.center - behind, placement.center + ahead
    if placement.form != SPHERE:
        half = placement.half
        reach += sizes(placement.x) * half.x + sizes(placement.y) * half.y + sizes(placement.z) * half.z
    return placement.center - reach, placement.center + reach


@kernel
def off_scenery(solid: Placement, offset: Vec3) -> tuple[float, Vec3]:
    if solid.form == PLANE:
        return dot(offset, solid.y), solid.y
    local, half = vec(dot(offset, solid.x), dot(offset, solid.y), dot(offset, solid.z)), solid.half
    outside = local - upper_corner(lower_corner(local, half), -half)
    distance = length(outside)
    if distance > 1e-12:
        return distance - solid.radius, (solid.x * outside.x + solid.y * outside.y + solid.z * outside.z) / distance
    depth = sizes(local) - half  # Inside, the way out is through the nearest face.
    if depth.y >= depth.x and depth.y >= depth.z:
        return depth.y - solid.radius, solid.y * math.copysign(1.0, local.y)
    if depth.x >= depth.z:
        return depth.x - solid.radius, solid.x * math.copysign(1.0, local.x)
    return depth.z - solid.radius, solid.z * math.copysign(1.0, local.z)


@inline
def height_over(solid: Placement, offset: Vec3) -> tuple[float, Vec3]:
    """The distance of a point from a solid, negative inside it, and the way out. `offset` is from its centre."""
    if solid.form != SPHERE:
        return off_scenery(solid, offset)
    distance = length(offset)
    return distance - solid.radius, direction(offset, distance)


@kernel
def approach(solid: Placement, offset: Vec3, travel: Vec3, radius: float) -> tuple[float, float, Vec3]:
    """Move a sphere until it touches, or has passed: the share of the travel, and the gap and the normal there.

    The distance to a convex solid is convex along a line, so Newton's method never goes too far.
    """
    share = 0.0
    gap, normal = height_over(solid, offset)
    for _ in range(2 * SWEEP_ROUNDS):
        closing = -dot(normal, travel)
        if gap - radius < ARRIVED or closing <= 0.0 or share == 1.0:
            break
        share = minimum(share + (gap - radius) / closing, 1.0)
        gap, normal = height_over(solid, offset + travel * share)
    return share, gap - radius, normal


@inline
def swept_box(state: State3D, shape: int, start: Vec3, end: Vec3) -> tuple[Vec3, Vec3]:
    placement, padding = state.placements[shape], vec(1.0, 1.0, 1.0) * state.broad_phase.proxies[shape].margin
    low, high = box_of(placement)
    return low + lower_corner(start, end) - padding, high + upper_corner(start, end) + padding


@kernel
def update_bounds(state: State3D, moving: bool) -> None:
    """Place the solids as in 2D. The impact pass skips a fabric's particles, and riders, which are `whirling`."""
    count, any_riders = len(state.broad_phase.bounds), moving and find_carried_bodies(state)
    resize(state.broad_phase.proxies, len(state.shapes))
    resize(state.broad_phase.traits, len(state.shapes))
    resize(state.placements, len(state.shapes))
    resize(state.broad_phase.bounds, len(state.shapes))
    for index, shape in enumerate(state.shapes):
        if shape.body == 0 or state.motion.moving[shape.body] != moving:
            continue
        body = state.bodies[shape.body]
        proxy, traits = state.broad_phase.proxies[index], state.broad_phase.traits[index]
        if state.broad_phase.steps_since_rebuild == 0 or state.motion.sweeps[shape.body].modified:
            update_proxy(state, index)
            traits.fabric_id = 0 if body.self_collide else body.fabric_id
        proxy.fast_rotating = any_riders and state.broad_phase.carry_marks[shape.body] == CARRIED
        proxy.constrained = proxy.fast_rotating or (proxy.dynamic and body.fabric_id != 0)
        place_solid(state, index, state.placements[index])
        proxy.margin = (traits.margin if proxy.dynamic else 0.01) + state.motion.sweeps[shape.body].margin
        if body.kind == KINEMATIC:
            reach = length(state.solids[index].center) + length(state.solids[index].half)
            proxy.margin += clamp(length(body.spin) * state.dt, 0.0, 2.0) * reach
        bounds = state.broad_phase.bounds[count]
        bounds.low, bounds.high = swept_box(
            state, index, vec(0.0, 0.0, 0.0), state.linear_sweeps[shape.body].velocity * state.dt
        )
        bounds.shape = index
        count += 1
    resize(state.broad_phase.bounds, count)
