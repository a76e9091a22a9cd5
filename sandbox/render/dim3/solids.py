"""Drawing spheres, capsules, cloth and swarms in 3D, and the loops over a world's shapes and joints."""

import math

from sandbox.core.base.vectors import clamp, direction, dot, length
from sandbox.core.dim3.collision.solids import place_solid
from sandbox.core.dim3.forces import update_cloth_normals
from sandbox.core.dim3.quaternions import cross, rotate
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.solids import PLANE, SPHERE
from sandbox.core.state.swarm3d import SwarmState3D
from sandbox.core.state.tables import AUTOMATIC_COLOR, DYNAMIC, EMPTY, ROD, SPRING
from sandbox.jit import (
    LANES,
    Vec3,
    any_lane,
    inline,
    kernel,
    lane,
    like,
    load_lanes,
    maximum,
    minimum,
    resize,
    sqrt,
    vec,
    where,
)
from sandbox.render.base.raster import BLACK, WHITE, add_color, mix, pixel_span, point_color, point_opacity, shaded
from sandbox.render.base.view3d import NEAR_PLANE
from sandbox.render.dim3.flat_solids import cast_cuboid_shadow, draw_cuboid, draw_plane
from sandbox.render.dim3.frame import Frame3D, Vertex3D, project, to_view
from sandbox.render.dim3.shading import absolute, channels, lighting, paint, use_color
from sandbox.render.dim3.shadows import SHADOW_SIZE, grow_shadow_bounds, shadow_texel, sun

MAX_CAPSULE_SPHERES = 1500
MAX_SHADOW_TRANSPARENCY = 127
"""The transparency, from 0 to 255, above which a solid casts no shadow."""


@kernel
def cast_sphere_shadow(frame: Frame3D, center: Vec3, radius: float) -> None:
    """Draw a sphere into the shadow map, as a disc at the height of the sphere's centre."""
    middle, extent = shadow_texel(frame, center), maximum(1.1 * radius * frame.shadow_scale, 0.6)
    grow_shadow_bounds(frame, middle, extent)
    top, bottom = pixel_span(middle.y - extent, middle.y + extent, SHADOW_SIZE)
    for row in range(top, bottom):
        half = sqrt(maximum(extent * extent - (row + 0.5 - middle.y) ** 2, 0.0))
        left, right = pixel_span(middle.x - half, middle.x + half, SHADOW_SIZE)
        for index in range(row * SHADOW_SIZE + left, row * SHADOW_SIZE + right):
            frame.shadow_map[index] = maximum(center.y, frame.shadow_map[index])


@kernel
def draw_sphere(frame: Frame3D, center: Vec3, radius: float, color: int, axis_x: Vec3, axis_y: Vec3) -> None:
    """Draw a sphere as a shaded disc, or cast its shadow in the shadow pass.

    The octants about the sphere's own axes are alternately light and dark, to show its rotation. If either axis is
    zero, the sphere is plain.
    """
    if frame.is_shadow_pass:
        cast_sphere_shadow(frame, center, radius)
        return
    screen = project(frame, center)
    if not screen.z > radius + NEAR_PLANE:
        return
    size = maximum(radius * frame.focal / screen.z, 0.7)
    light, up, axis_z = to_view(frame, sun()), to_view(frame, vec(0.0, 1.0, 0.0)), to_view(frame, cross(axis_x, axis_y))
    axis_x, axis_y = to_view(frame, axis_x), to_view(frame, axis_y)
    centers, inverse = load_lanes(frame.centers, 0), 1.0 / size
    top, bottom = pixel_span(screen.y - size - 0.5, screen.y + size + 0.5, frame.height)
    for y in range(top, bottom):
        down = (y + 0.5 - screen.y) * inverse
        half = sqrt(maximum((1.0 + 0.5 * inverse) ** 2 - down * down, 0.0)) * size
        left, right = pixel_span(screen.x - half, screen.x + half, frame.width)
        for x in range(left, right, LANES):
            across = (centers + (x - screen.x)) * inverse
            inside = (1.0 - down * down) - across * across
            normal = vec(across, across * 0.0 + down, -sqrt(maximum(inside, 0.0)))
            a, b = dot(normal, like(axis_x, normal)), dot(normal, like(axis_y, normal))
            c = dot(normal, like(axis_z, normal))
            edge = minimum(minimum(absolute(a), absolute(b)), minimum(absolute(c), inverse)) * size
            shade = lighting(dot(normal, like(up, normal)), dot(normal, like(light, normal)), 1.0)
            shade *= edge * where(a * b * c > 0.0, 0.1, -0.1) + 0.9
            coverage, depth = clamp(inside * (0.5 * size) + 0.5, 0.0, 1.0), normal.z * radius + screen.z
            lit = like(channels(color), normal) * shade
            paint(frame, y * frame.width + x, lit, coverage, depth, centers < right - x)


@kernel
def draw_capsule(frame: Frame3D, start: Vec3, end: Vec3, radius: float, color: int) -> None:
    """Draw a capsule as a row of overlapping spheres, starting from the far end."""
    zero = vec(0.0, 0.0, 0.0)
    if dot(end - start, frame.forward) > 0.0:
        start, end = end, start
    count = int(clamp(length(end - start) / maximum(0.15 * radius, 0.7 / frame.scale), 1.0, MAX_CAPSULE_SPHERES))
    for number in range(count + 1):
        draw_sphere(frame, start + (end - start) * (number / count), radius, color, zero, zero)


@kernel
def draw_triangle(frame: Frame3D, a: Vertex3D, b: Vertex3D, c: Vertex3D) -> None:
    """Draw a triangle, interpolating the colours and depths of its vertices."""
    p, q, r = a.screen, b.screen, c.screen
    ab, ac = q - p, r - p
    area = ab.x * ac.y - ab.y * ac.x
    if not (min(p.z, q.z, r.z) > NEAR_PLANE and abs(area) > 1e-9):
        return
    left, right = pixel_span(min(p.x, q.x, r.x), max(p.x, q.x, r.x), frame.width)
    top, bottom = pixel_span(min(p.y, q.y, r.y), max(p.y, q.y, r.y), frame.height)
    centers, inverse = load_lanes(frame.centers, 0), 1.0 / area
    for y in range(top, bottom):
        for x in range(left, right, LANES):
            across, down = centers + (x - p.x), y + 0.5 - p.y
            u, v = (across * ac.y - down * ac.x) * inverse, (down * ab.x - across * ab.y) * inverse
            mask = (u >= -1e-4) & (v >= -1e-4) & (u + v <= 1.0001) & (centers < right - x)
            if any_lane(mask):
                wide = vec(u, u, u)
                color = like(a.color, wide) + like(b.color - a.color, wide) * u + like(c.color - a.color, wide) * v
                paint(frame, y * frame.width + x, color, u * 0.0 + 1.0, u * ab.z + v * ac.z + p.z, mask)


@kernel
def project_bodies(frame: Frame3D, state: State3D) -> None:
    """Fill `frame.vertices` with each body's interpolated and projected position, and update the cloth normals."""
    resize(frame.vertices, len(state.bodies))
    resize(frame.placement, 1)
    update_cloth_normals(state)
    for index, body in enumerate(state.bodies):
        vertex = frame.vertices[index]
        vertex.position = body.previous_position + (body.position - body.previous_position) * frame.blend
        vertex.screen = project(frame, vertex.position)


@kernel
def draw_cloth(frame: Frame3D, state: State3D) -> None:
    """Draw all cloth. The visible side is lit, and some sunlight comes through from the other side."""
    for index, body in enumerate(state.bodies):
        vertex, pose, normal = frame.vertices[index], frame.poses[index], state.cloth_normals[index]
        normal = direction(normal, length(normal)) * math.copysign(1.0, dot(normal, frame.eye - vertex.position))
        color = frame.cloth_color if body.color == AUTOMATIC_COLOR and not pose.is_tinted else pose.color
        vertex.color = channels(color) * lighting(normal.y, maximum(dot(normal, sun()), -0.6 * dot(normal, sun())), 1.0)
    for face in state.faces:
        body = state.bodies[face.a]
        if face.a and body.kind != EMPTY:
            use_color(frame, -body.fabric_id, frame.poses[face.a].color)
            draw_triangle(frame, frame.vertices[face.a], frame.vertices[face.b], frame.vertices[face.c])


@kernel
def draw_solid(frame: Frame3D, state: State3D, index: int) -> None:
    """Draw the shape in row `index`, or cast its shadow in the shadow pass."""
    shape, solid, zero = state.shapes[index], frame.placement[0], vec(0.0, 0.0, 0.0)
    body, pose = state.bodies[shape.body], frame.poses[shape.body]
    color = pose.color if shape.color == AUTOMATIC_COLOR or pose.is_tinted else shape.color
    color = shaded(color, WHITE, 0.4) if shape.body == frame.highlight else color
    if frame.is_shadow_pass and color >> 24 & 255 > MAX_SHADOW_TRANSPARENCY:
        return
    use_color(frame, index, BLACK if body.fabric_id else color)
    place_solid(state, index, solid)
    solid.center += frame.vertices[shape.body].position - body.position
    # Of a fabric's particles, only the pins and the highlighted particle are drawn, but all cast shadows.
    if body.fabric_id and not frame.is_shadow_pass:
        if body.kind != DYNAMIC or shape.body == frame.highlight:
            color = frame.accent_color if body.kind == DYNAMIC else frame.joint_color
            draw_sphere(frame, solid.center, maximum(0.6 * solid.radius, 4.0 / frame.scale), color, zero, zero)
    elif solid.form == SPHERE:
        axis_x, axis_y = rotate(vec(1.0, 0.0, 0.0), body.orientation), rotate(vec(0.0, 1.0, 0.0), body.orientation)
        draw_sphere(frame, solid.center, solid.radius, color, zero if body.fixed_rotation else axis_x, axis_y)
    elif solid.radius > 0.0:
        half_axis = solid.y * solid.half_extents.y
        draw_capsule(frame, solid.center - half_axis, solid.center + half_axis, solid.radius, color)
    elif frame.is_shadow_pass:
        if solid.form != PLANE:
            cast_cuboid_shadow(frame, solid)
    elif solid.form == PLANE:
        draw_plane(frame, solid, color)
    else:
        draw_cuboid(frame, solid, color)


@kernel
def draw_solids(frame: Frame3D, state: State3D, start: int, stop: int) -> None:
    """Draw the shapes in a range of `frame.order`."""
    for place in range(start, stop):
        draw_solid(frame, state, frame.order[place])


@kernel
def draw_links(frame: Frame3D, state: State3D) -> None:
    """Draw the rods and springs that are not part of a cloth."""
    for joint in state.joints:
        if (joint.kind == ROD or joint.kind == SPRING) and not joint.in_surface:
            start = frame.vertices[joint.a].position + joint.anchor_a
            end = frame.vertices[joint.b].position + joint.anchor_b
            color = frame.poses[joint.a].color if joint.width else frame.joint_color
            use_color(frame, -state.bodies[joint.a].fabric_id, color)
            draw_capsule(frame, start, end, maximum(0.5 * joint.width, 1.2 / frame.scale), color)


@inline
def point_of(swarm: SwarmState3D, index: int, lag: float) -> Vec3:
    """Return the position of a swarm's point `lag` seconds ago, estimated from its velocity."""
    position: Vec3 = lane(swarm.points, index).position - lane(swarm.points, index).velocity * lag
    return position


@kernel
def draw_swarm(frame: Frame3D, swarm: SwarmState3D, dt: float) -> None:
    """Draw a swarm's springs and points. Points too small to be spheres are added to single pixels."""
    settings, lag, zero = swarm.settings[0], (1.0 - frame.blend) * dt, vec(0.0, 0.0, 0.0)
    faint = point_color(settings.color, settings.end - settings.first)
    opacity = point_opacity(settings.color, settings.end - settings.first)
    use_color(frame, -1, settings.color)
    for spring in swarm.springs:
        if spring.a != spring.b:
            draw_capsule(frame, point_of(swarm, spring.a, lag), point_of(swarm, spring.b, lag), 0.0, settings.color)
    for number in range(settings.first, settings.end):
        screen = project(frame, point_of(swarm, number, lag))
        if settings.radius * frame.scale > 0.7:
            use_color(frame, number, settings.color)
            draw_sphere(frame, point_of(swarm, number, lag), settings.radius, settings.color, zero, zero)
        elif 0.0 <= screen.x < frame.width and 0.0 <= screen.y < frame.height:
            index = int(screen.y) * frame.width + int(screen.x)
            if NEAR_PLANE < screen.z < frame.depths[index]:
                under = frame.pixels[index]
                added = add_color(under, faint >> 16, faint >> 8 & 255, faint & 255)
                frame.pixels[index] = mix(under, settings.color, opacity) if frame.has_background else added
