"""Placing a 3D world's bodies and solids between two steps, and the loop that draws the solids."""

import math

from sandbox.core.base.vectors import dot, is_zero, lower_corner, upper_corner
from sandbox.core.dim3.collision.solids import absolute
from sandbox.core.dim3.forces import update_cloth_normals
from sandbox.core.dim3.quaternions import Rotation, axes_of, to_local, to_world
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import CUBOID, CYLINDER, HULL, MESH, PLANE, SPHERE
from sandbox.core.state.tables import AUTOMATIC_COLOR, DYNAMIC, STATIC
from sandbox.jit import LANES, any_lane, copy, kernel, load_lanes, maximum, vec
from sandbox.render.base.raster import WHITE, pixel_span, shaded
from sandbox.render.base.view3d import NEAR_PLANE
from sandbox.render.dim3.frame import GHOSTS, DrawnSolid, Frame3D, Projection, rows_between, to_view
from sandbox.render.dim3.planes import draw_plane
from sandbox.render.dim3.polyhedra import draw_cuboid, draw_hull, draw_mesh
from sandbox.render.dim3.round_solids import draw_round
from sandbox.render.dim3.shading import begin_surface

PIN_RADIUS = 4.0
"""The least radius of the ball that marks a pin of a fabric, in pixels at the view's centre."""
BACKGROUND_DEPTH = 1e300
"""The `depth` of planes and meshes. They are drawn last, so that what hides them saves the work of shading them."""


@kernel
def orient_bodies(frame: Frame3D, state: State3D) -> None:
    """Fill `frame.bodies` with the interpolated position and axes of each body, and update the cloth normals."""
    update_cloth_normals(state)
    for index, body in enumerate(state.bodies):
        drawn, old, new = frame.bodies[index], body.previous_orientation, body.orientation
        drawn.position = body.previous_position + (body.position - body.previous_position) * frame.blend
        # A quaternion and its negative are the same orientation. The nearer of the two gives the shorter turn.
        rest = math.copysign(1.0 - frame.blend, dot(old.axis, new.axis) + old.w * new.w)
        between = Rotation(old.axis * rest + new.axis * frame.blend, old.w * rest + new.w * frame.blend)
        drawn.x, drawn.y, drawn.z = axes_of(between)


@kernel
def place_solids(frame: Frame3D, state: State3D) -> None:
    """Fill `frame.solids` from `frame.bodies`. A solid that is not to be drawn gets a depth of infinity.

    Of a fabric's particles, only the pins and the highlighted particle are drawn. Ghosts leave out the static bodies.
    """
    for index, shape in enumerate(state.shapes):
        solid, drawn, body = state.solids[index], frame.solids[index], state.bodies[shape.body]
        pose, frame_of_body, is_highlighted = (
            frame.poses[shape.body],
            frame.bodies[shape.body],
            shape.body == frame.highlight,
        )
        is_hidden = body.fabric_id != 0 and body.kind == DYNAMIC and not is_highlighted
        if shape.body == 0 or is_hidden or (frame.layer == GHOSTS and body.kind == STATIC):
            drawn.depth = math.inf
            continue
        x, y, z = axes_of(solid.orientation)
        drawn.x, drawn.y, drawn.z = to_world(frame_of_body, x), to_world(frame_of_body, y), to_world(frame_of_body, z)
        drawn.center = frame_of_body.position + to_world(frame_of_body, solid.center)
        drawn.form, drawn.radius, drawn.half_extents = solid.form, shape.radius, solid.half_extents
        drawn.model, drawn.scale = solid.model, solid.scale
        color = pose.color if shape.color == AUTOMATIC_COLOR or pose.is_tinted else shape.color
        drawn.color = shaded(color, WHITE, 0.4) if is_highlighted else color
        # The round parts of a body that share a colour flow into each other, with no outlines between them.
        drawn.owner = index if solid.form == CUBOID or solid.form == HULL else body.first_shape + (color & WHITE)
        is_wheel = solid.form == CYLINDER and body.kind != STATIC and is_zero(solid.center)
        drawn.is_marked = (is_wheel or (solid.form == SPHERE and not body.compound)) and not body.fixed_rotation
        if body.fabric_id:
            drawn.color = frame.accent_color if body.kind == DYNAMIC else frame.joint_color
            drawn.radius, drawn.is_marked = maximum(0.6 * shape.radius, PIN_RADIUS / frame.scale), False
        is_background = solid.form == PLANE or solid.form == MESH
        drawn.depth = BACKGROUND_DEPTH if is_background else to_view(frame.camera, drawn.center).z


@kernel
def may_show(frame: Frame3D, view: Projection, solid: DrawnSolid) -> bool:
    """Return False if the box about a solid in view space is outside the picture, or wholly hidden."""
    half, extent = solid.half_extents, vec(solid.radius, solid.radius, solid.radius)
    extent += absolute(solid.x) * half.x + absolute(solid.y) * half.y + absolute(solid.z) * half.z
    low, high = solid.center - extent, solid.center + extent
    if not view.is_parallel and low.z <= NEAR_PLANE:
        return high.z > 0.0
    near, far = (view.focal, view.focal) if view.is_parallel else (view.focal / low.z, view.focal / high.z)
    middle = vec(0.5 * view.width, 0.5 * view.height, 0.0)
    first, last = lower_corner(low * near, low * far) + middle, upper_corner(high * near, high * far) + middle
    left, right = pixel_span(first.x, last.x, view.width)
    top, bottom = rows_between(view, first.y, last.y)
    for y in range(top, bottom):
        farthest = load_lanes(frame.centers, 0) - math.inf
        for x in range(left, right, LANES):
            farthest = maximum(load_lanes(view.depths, y * view.width + x), farthest)
        if any_lane(farthest > low.z):
            return True
    return False


@kernel
def draw_solids(frame: Frame3D, view: Projection, state: State3D) -> None:
    """Draw the solids in `frame.order` that belong in the current layer. A plane casts no shadow."""
    solid = frame.solid[0]
    for index in frame.order:
        drawn = frame.solids[index]
        if not begin_surface(frame, drawn.owner, drawn.color):
            continue
        if drawn.form == PLANE:
            if not view.is_parallel:
                draw_plane(frame, drawn)
            continue
        copy(solid, drawn)
        solid.center = to_view(view, drawn.center)
        solid.x, solid.y, solid.z = to_local(view, drawn.x), to_local(view, drawn.y), to_local(view, drawn.z)
        if not may_show(frame, view, solid):
            continue
        if solid.form == CUBOID:
            draw_cuboid(frame, view, solid)
        elif solid.form == HULL:
            draw_hull(frame, view, state, solid)
        elif solid.form == MESH:
            draw_mesh(frame, view, state, solid)
        else:
            draw_round(frame, view, solid)
