"""The geometry of solids: their placement in the world, their bounding boxes, and their distance from a point.

A ball touches a solid when its centre is one radius away, so its tests come down to the signed distance from a point.
That has a closed form for every solid but a hull and a mesh. `sweeps` has the tests that serve all forms.
"""

import math

from sandbox.core.base.tolerances import SPECULATIVE_MARGIN, SWEEP_ROUNDS
from sandbox.core.base.vectors import clamp, direction, dot, length, lower_corner, upper_corner
from sandbox.core.bodies.motion import pivot_of
from sandbox.core.broad_phase.bounds import update_proxy
from sandbox.core.broad_phase.carried_bodies import CARRIED, find_carried_bodies
from sandbox.core.dim3.quaternions import rotate, to_world
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import Bounds3D
from sandbox.core.state.solids import CUBOID, CYLINDER, HULL, PLANE, SPHERE, Geometry, Placement
from sandbox.core.state.tables import DYNAMIC, KINEMATIC
from sandbox.jit import Vec3, inline, kernel, minimum, resize, vec

PLANE_EXTENT = 1e10
"""The distance to which the bounding box of an infinite plane reaches, in m."""
CAST_TOLERANCE = 1e-5
"""The separation below which a sphere that is cast at a solid has hit it, in m."""


@kernel
def place_solid(state: State3D, index: int, placement: Placement) -> None:
    """Fill `placement` with the solid of a shape as it lies in the world. A sphere needs no axes, and gets none."""
    shape, solid = state.shapes[index], state.solids[index]
    orientation = state.bodies[shape.body].orientation
    placement.center = state.bodies[shape.body].position + rotate(solid.center, orientation)
    placement.form, placement.radius, placement.half_extents = solid.form, shape.radius, solid.half_extents
    if solid.form != SPHERE:
        placement.model, placement.scale = solid.model, solid.scale
        placement.x = rotate(rotate(vec(1.0, 0.0, 0.0), solid.orientation), orientation)
        placement.y = rotate(rotate(vec(0.0, 1.0, 0.0), solid.orientation), orientation)
        placement.z = rotate(rotate(vec(0.0, 0.0, 1.0), solid.orientation), orientation)


@inline
def is_cuboid(solid: Placement) -> bool:
    return solid.form == CUBOID


@inline
def absolute(v: Vec3) -> Vec3:
    """Return the absolute value of each component of a vector."""
    return vec(abs(v.x), abs(v.y), abs(v.z))


@kernel
def bounding_box(solid: Placement) -> tuple[Vec3, Vec3]:
    """Return the lower and upper corners of a solid's axis-aligned bounding box.

    The box of a plane fills all space, unless the plane faces along an axis. The box then ends at the plane's surface.
    """
    extent = vec(1.0, 1.0, 1.0) * solid.radius
    if solid.form == PLANE:
        up, extent = solid.y, vec(PLANE_EXTENT, PLANE_EXTENT, PLANE_EXTENT)
        facing = up * PLANE_EXTENT if abs(up.x) + abs(up.y) + abs(up.z) == 1.0 else vec(0.0, 0.0, 0.0)
        behind, ahead = lower_corner(extent + facing, extent), lower_corner(extent - facing, extent)
        return solid.center - behind, solid.center + ahead
    if solid.form != SPHERE:
        extent += (
            absolute(solid.x) * solid.half_extents.x
            + absolute(solid.y) * solid.half_extents.y
            + absolute(solid.z) * solid.half_extents.z
        )
    return solid.center - extent, solid.center + extent


@kernel
def hull_box(geometry: Geometry, solid: Placement) -> tuple[Vec3, Vec3]:
    """Return what `bounding_box` does, but fitted to the corners of a hull."""
    model = geometry.models[solid.model]
    low = high = vec(0.0, 0.0, 0.0)
    for index in range(model.first_vertex, model.first_vertex + model.vertex_count):
        corner = to_world(solid, geometry.vertices[index])
        low, high = lower_corner(low, corner), upper_corner(high, corner)
    return solid.center + low * solid.scale, solid.center + high * solid.scale


@kernel
def distance_to_plane_or_box(solid: Placement, offset: Vec3) -> tuple[float, Vec3]:
    """Return what `signed_distance` returns, for a plane, a cuboid, a capsule or a cylinder."""
    if solid.form == PLANE:
        return dot(offset, solid.y), solid.y
    local, half = vec(dot(offset, solid.x), dot(offset, solid.y), dot(offset, solid.z)), solid.half_extents
    x = solid.x
    if solid.form == CYLINDER:  # In the plane through its axis and the point, a cylinder is a rectangle.
        radial = solid.x * local.x + solid.z * local.z
        local = vec(length(radial), local.y, 0.0)
        x = radial / local.x if local.x > 1e-12 else x
    outside = local - upper_corner(lower_corner(local, half), -half)
    distance = length(outside)
    if distance > 1e-12:
        return distance - solid.radius, (x * outside.x + solid.y * outside.y + solid.z * outside.z) / distance
    to_faces = absolute(local) - half  # The point is inside the box, so the way out is through the nearest face.
    if to_faces.y >= to_faces.x and to_faces.y >= to_faces.z:
        return to_faces.y - solid.radius, solid.y * math.copysign(1.0, local.y)
    if to_faces.x >= to_faces.z:
        return to_faces.x - solid.radius, x * math.copysign(1.0, local.x)
    return to_faces.z - solid.radius, solid.z * math.copysign(1.0, local.z)


@inline
def signed_distance(solid: Placement, offset: Vec3) -> tuple[float, Vec3]:
    """Return the distance from a solid to the point at `offset` from its centre, and the outward normal there.

    The distance is negative if the point is inside the solid, which must not be a hull or a mesh.
    """
    if solid.form != SPHERE:
        return distance_to_plane_or_box(solid, offset)
    distance = length(offset)
    return distance - solid.radius, direction(offset, distance)


@kernel
def cast_sphere(solid: Placement, offset: Vec3, travel: Vec3, radius: float) -> tuple[float, float, Vec3]:
    """Move a sphere along `travel`, from `offset` from a solid's centre, until it touches the solid or has passed it.

    Return the fraction of the travel at which the sphere stops, and the separation and the normal there.
    The distance to a convex solid is a convex function along a line, so Newton's method never steps past a hit.
    """
    fraction = 0.0
    distance, normal = signed_distance(solid, offset)
    for _ in range(2 * SWEEP_ROUNDS):
        closing = -dot(normal, travel)
        if distance - radius < CAST_TOLERANCE or closing <= 0.0 or fraction == 1.0:
            break
        fraction = minimum(fraction + (distance - radius) / closing, 1.0)
        distance, normal = signed_distance(solid, offset + travel * fraction)
    return fraction, distance - radius, normal


@inline
def swept_box(state: State3D, shape: int, start: Vec3, end: Vec3) -> tuple[Vec3, Vec3]:
    """Return the corners of a box around a shape and its margin, as the shape moves between two displacements."""
    padding = vec(1.0, 1.0, 1.0) * state.broad_phase.proxies[shape].margin
    solid = state.placements[shape]
    low, high = hull_box(state.geometry, solid) if solid.form == HULL else bounding_box(solid)
    return low + lower_corner(start, end) - padding, high + upper_corner(start, end) + padding


@kernel
def remaining_swept_box(state: State3D, body: int, shape: int) -> tuple[Vec3, Vec3]:
    """Return the swept box of a body's shape, from the time of the body's last impact to the end of the step."""
    sweep, start_time = state.linear_sweeps[body], state.motion.sweeps[body].start_time
    start, end = sweep.offset + sweep.velocity * start_time, sweep.offset + sweep.velocity * state.dt
    low, high = swept_box(state, shape, start, end)
    reach, spin = state.broad_phase.traits[shape].max_extent, state.rotation.spins[body].angular
    if reach > 0.0 and state.broad_phase.proxies[shape].dynamic:  # No rotation takes a point beyond its reach.
        angle = length(state.rotation.delta_rotations[body].angular + spin * start_time) + length(spin) * (
            state.dt - start_time
        )
        arc, center = vec(reach, reach, reach) * angle, state.motion.sweeps[body].center
        ball = vec(1.0, 1.0, 1.0) * (reach + state.placements[shape].radius + state.broad_phase.proxies[shape].margin)
        low = upper_corner(low - arc, center + lower_corner(start, end) - ball)
        high = lower_corner(high + arc, center + upper_corner(start, end) + ball)
    return low, high


@kernel
def update_solid_proxy(state: State3D, index: int) -> None:
    """Fill in the lasting fields of a solid's proxy and traits. A fabric that collides with itself is not filtered."""
    body = state.bodies[state.shapes[index].body]
    update_proxy(state, index)
    traits, solid = state.broad_phase.traits[index], state.solids[index]
    traits.fabric_id, offset = 0 if body.self_collide else body.fabric_id, length(solid.center - pivot_of(body))
    traits.max_extent = math.inf if solid.form == PLANE else offset + state.shapes[index].outer_radius
    traits.is_off_center, is_plain = offset > 1e-9, traits.surface_speed == 0.0 and traits.rolling_resistance == 0.0
    is_simple = body.is_ball if body.kind == DYNAMIC else solid.form <= CYLINDER
    state.placements[index].needs_manifolds = not (is_simple and is_plain)


@kernel
def place_shape(state: State3D, index: int, bounds: Bounds3D) -> None:
    """Fill in a solid's proxy, its placement and its `bounds`, as if its body were at rest."""
    proxy, traits = state.broad_phase.proxies[index], state.broad_phase.traits[index]
    resize(state.placements, len(state.shapes))
    update_solid_proxy(state, index)
    proxy.fast_rotating, proxy.constrained = False, proxy.dynamic and state.bodies[proxy.body].fabric_id != 0
    place_solid(state, index, state.placements[index])
    proxy.margin = traits.margin if proxy.dynamic else SPECULATIVE_MARGIN
    bounds.low, bounds.high = swept_box(state, index, vec(0.0, 0.0, 0.0), vec(0.0, 0.0, 0.0))
    bounds.shape = index


@kernel
def update_bounds(state: State3D) -> None:
    """Place the moving solids in the world, and append their bounds for the broad phase.

    Jointed and carried bodies and particles are marked `constrained`, so the time-of-impact pass skips them.
    Carried bodies are also marked `fast_rotating`, so their contacts are measured again in each substep.
    """
    broad_phase, sweeps = state.broad_phase, state.motion.sweeps
    count, any_carried = len(broad_phase.bounds), find_carried_bodies(state)
    resize(state.placements, len(state.shapes))
    resize(broad_phase.bounds, count + len(state.shapes) - broad_phase.still.count)
    for index, shape in enumerate(state.shapes):
        if shape.body == 0 or not state.motion.moving[shape.body]:
            continue
        body, proxy, traits = state.bodies[shape.body], broad_phase.proxies[index], broad_phase.traits[index]
        if broad_phase.steps_since_rebuild == 0 or sweeps[shape.body].modified:
            update_solid_proxy(state, index)
        proxy.fast_rotating = any_carried and broad_phase.carry_marks[shape.body] == CARRIED
        is_held = body.fabric_id != 0 or state.joint_graph.nodes[shape.body].is_jointed
        proxy.constrained = proxy.fast_rotating or (proxy.dynamic and is_held)
        place_solid(state, index, state.placements[index])
        proxy.margin = (traits.margin if proxy.dynamic else SPECULATIVE_MARGIN) + sweeps[shape.body].margin
        if body.kind == KINEMATIC:  # Rotation moves a point by its arc, but never by more than twice its radius.
            max_extent = length(state.solids[index].center) + length(state.solids[index].half_extents)
            proxy.margin += clamp(length(body.spin) * state.dt, 0.0, 2.0) * max_extent
        bounds, travel = broad_phase.bounds[count], state.linear_sweeps[shape.body].velocity * state.dt
        if proxy.dynamic and not body.is_ball:
            bounds.low, bounds.high = remaining_swept_box(state, shape.body, index)
        else:
            bounds.low, bounds.high = swept_box(state, index, vec(0.0, 0.0, 0.0), travel)
        bounds.shape = index
        count += 1
    resize(broad_phase.bounds, count)
