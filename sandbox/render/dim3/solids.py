"""Spheres, ropes, cloth and swarms, and the passes over a whole world."""

import math

from sandbox.core.base.vectors import clamp, direction, dot, length
from sandbox.core.dim3.collision.solids import place_solid
from sandbox.core.dim3.forces import update_cloth_normals
from sandbox.core.dim3.quaternions import cross, rotate
from sandbox.core.state.dim3 import PLANE, SPHERE, State3D
from sandbox.core.state.swarm3d import SwarmState3D
from sandbox.core.state.tables import AUTOMATIC_COLOR, DYNAMIC, ROD, SPRING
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
from sandbox.render.base.raster import BLACK, BRIGHT_POINTS, WHITE, covered, glow, mix
from sandbox.render.base.view3d import NEAREST
from sandbox.render.dim3.flat_solids import draw_cuboid, draw_plane, shade_cuboid
from sandbox.render.dim3.frame import (
    SHADOW_SIZE,
    Frame3D,
    Spot,
    channels,
    in_view,
    light_on,
    note_shadow,
    paint,
    project,
    shadow_texel,
    size_of,
    sun,
)

MAX_BEADS = 1500


@kernel
def shade_ball(frame: Frame3D, center: Vec3, radius: float) -> None:
    middle, reach = shadow_texel(frame, center), maximum(1.1 * radius * frame.shadow_scale, 0.6)
    note_shadow(frame, middle, reach)
    top, bottom = covered(middle.y - reach, middle.y + reach, SHADOW_SIZE)
    for row in range(top, bottom):
        half = sqrt(maximum(reach * reach - (row + 0.5 - middle.y) ** 2, 0.0))
        left, right = covered(middle.x - half, middle.x + half, SHADOW_SIZE)
        for index in range(row * SHADOW_SIZE + left, row * SHADOW_SIZE + right):
            frame.shadows[index] = maximum(center.y, frame.shadows[index])


@kernel
def draw_ball(frame: Frame3D, center: Vec3, radius: float, color: int, one: Vec3, two: Vec3) -> None:
    """It is drawn as a disc. Its eighths are light and dark by turns, about two of its axes, unless those are zero."""
    if frame.casting:
        shade_ball(frame, center, radius)
        return
    seen = project(frame, center)
    if not seen.z > radius + NEAREST:
        return
    size = maximum(radius * frame.focal / seen.z, 0.7)
    light, up, three = in_view(frame, sun()), in_view(frame, vec(0.0, 1.0, 0.0)), in_view(frame, cross(one, two))
    one, two, ramp, inverse = in_view(frame, one), in_view(frame, two), load_lanes(frame.ramp, 0), 1.0 / size
    top, bottom = covered(seen.y - size - 0.5, seen.y + size + 0.5, frame.height)
    for y in range(top, bottom):
        down = (y + 0.5 - seen.y) * inverse
        half = sqrt(maximum((1.0 + 0.5 * inverse) ** 2 - down * down, 0.0)) * size
        left, right = covered(seen.x - half, seen.x + half, frame.width)
        for x in range(left, right, LANES):
            across = (ramp + (x - seen.x)) * inverse
            inside = (1.0 - down * down) - across * across
            normal = vec(across, across * 0.0 + down, -sqrt(maximum(inside, 0.0)))
            a, b, c = dot(normal, like(one, normal)), dot(normal, like(two, normal)), dot(normal, like(three, normal))
            edge = minimum(minimum(size_of(a), size_of(b)), minimum(size_of(c), inverse)) * size
            shade = light_on(dot(normal, like(up, normal)), dot(normal, like(light, normal)), 1.0)
            shade *= edge * where(a * b * c > 0.0, 0.1, -0.1) + 0.9
            cover, depth = clamp(inside * (0.5 * size) + 0.5, 0.0, 1.0), normal.z * radius + seen.z
            paint(frame, y * frame.width + x, like(channels(color), normal) * shade, cover, depth, ramp < right - x)


@kernel
def draw_beam(frame: Frame3D, start: Vec3, end: Vec3, radius: float, color: int) -> None:
    """As a close string of balls, from the far end."""
    none = vec(0.0, 0.0, 0.0)
    if dot(end - start, frame.forward) > 0.0:
        start, end = end, start
    beads = int(clamp(length(end - start) / maximum(0.15 * radius, 0.7 / frame.scale), 1.0, MAX_BEADS))
    for bead in range(beads + 1):
        draw_ball(frame, start + (end - start) * (bead / beads), radius, color, none, none)


@kernel
def draw_triangle(frame: Frame3D, a: Spot, b: Spot, c: Spot) -> None:
    one, two = b.seen - a.seen, c.seen - a.seen
    area = one.x * two.y - one.y * two.x
    if not (min(a.seen.z, b.seen.z, c.seen.z) > NEAREST and abs(area) > 1e-9):
        return
    left, right = covered(min(a.seen.x, b.seen.x, c.seen.x), max(a.seen.x, b.seen.x, c.seen.x), frame.width)
    top, bottom = covered(min(a.seen.y, b.seen.y, c.seen.y), max(a.seen.y, b.seen.y, c.seen.y), frame.height)
    ramp, inverse = load_lanes(frame.ramp, 0), 1.0 / area
    for y in range(top, bottom):
        for x in range(left, right, LANES):
            across, down = ramp + (x - a.seen.x), y + 0.5 - a.seen.y
            u, v = (across * two.y - down * two.x) * inverse, (down * one.x - across * one.y) * inverse
            wanted = (u >= -1e-4) & (v >= -1e-4) & (u + v <= 1.0001) & (ramp < right - x)
            if any_lane(wanted):
                wide = vec(u, u, u)
                color = like(a.color, wide) + like(b.color - a.color, wide) * u + like(c.color - a.color, wide) * v
                paint(frame, y * frame.width + x, color, u * 0.0 + 1.0, u * one.z + v * two.z + a.seen.z, wanted)


@kernel
def place_spots(frame: Frame3D, state: State3D) -> None:
    resize(frame.spots, len(state.bodies))
    resize(frame.placement, 1)
    update_cloth_normals(state)
    for index, body in enumerate(state.bodies):
        spot = frame.spots[index]
        spot.position = body.previous_position + (body.position - body.previous_position) * frame.blend
        spot.seen = project(frame, spot.position)


@kernel
def draw_cloth(frame: Frame3D, state: State3D) -> None:
    """It is lit on the side that is seen, and a little of the sun comes through it."""
    for index, body in enumerate(state.bodies):
        spot, pose, normal = frame.spots[index], frame.poses[index], state.cloth_normals[index]
        normal = direction(normal, length(normal)) * math.copysign(1.0, dot(normal, frame.eye - spot.position))
        color = frame.cloth_color if body.color == AUTOMATIC_COLOR and not pose.is_tinted else pose.color
        spot.color = channels(color) * light_on(normal.y, maximum(dot(normal, sun()), -0.6 * dot(normal, sun())), 1.0)
    for face in state.faces:
        if face.a:
            draw_triangle(frame, frame.spots[face.a], frame.spots[face.b], frame.spots[face.c])


@kernel
def draw_solid(frame: Frame3D, state: State3D, index: int) -> None:
    shape, solid, none = state.shapes[index], frame.placement[0], vec(0.0, 0.0, 0.0)
    body, pose = state.bodies[shape.body], frame.poses[shape.body]
    color = pose.color if shape.color == AUTOMATIC_COLOR or pose.is_tinted else shape.color
    color = mix(color, WHITE, 0.4) if shape.body == frame.highlight else color
    place_solid(state, index, solid)
    solid.center += frame.spots[shape.body].position - body.position
    if body.fabric_id and not frame.casting:  # Of a rope or cloth only the pins, and the particle under the cursor.
        if body.kind != DYNAMIC or shape.body == frame.highlight:
            color = frame.accent_color if body.kind == DYNAMIC else frame.joint_color
            draw_ball(frame, solid.center, maximum(0.6 * solid.radius, 4.0 / frame.scale), color, none, none)
    elif solid.form == SPHERE:
        one, two = rotate(vec(1.0, 0.0, 0.0), body.orientation), rotate(vec(0.0, 1.0, 0.0), body.orientation)
        draw_ball(frame, solid.center, solid.radius, color, none if body.fixed_rotation else one, two)
    elif solid.radius > 0.0:
        half_axis = solid.y * solid.half_extents.y
        draw_beam(frame, solid.center - half_axis, solid.center + half_axis, solid.radius, color)
    elif frame.casting:
        if solid.form != PLANE:
            shade_cuboid(frame, solid)
    elif solid.form == PLANE:
        draw_plane(frame, solid, color)
    else:
        draw_cuboid(frame, solid, color)


@kernel
def draw_solids(frame: Frame3D, state: State3D) -> None:
    for index in frame.order:
        draw_solid(frame, state, index)
    for joint in state.joints:
        if (joint.kind == ROD or joint.kind == SPRING) and not joint.in_surface:
            start = frame.spots[joint.a].position + joint.anchor_a
            end = frame.spots[joint.b].position + joint.anchor_b
            color = frame.poses[joint.a].color if joint.width else frame.joint_color
            draw_beam(frame, start, end, maximum(0.5 * joint.width, 1.2 / frame.scale), color)


@inline
def point_of(swarm: SwarmState3D, index: int, lag: float) -> Vec3:
    place: Vec3 = lane(swarm.points, index).position - lane(swarm.points, index).velocity * lag
    return place


@kernel
def draw_swarm(frame: Frame3D, swarm: SwarmState3D, dt: float) -> None:
    settings, lag, none = swarm.settings[0], (1.0 - frame.blend) * dt, vec(0.0, 0.0, 0.0)
    faint = mix(BLACK, settings.color, clamp(sqrt(BRIGHT_POINTS / max(settings.end - settings.first, 1)), 0.06, 1.0))
    for spring in swarm.springs:
        if spring.a != spring.b:
            draw_beam(frame, point_of(swarm, spring.a, lag), point_of(swarm, spring.b, lag), 0.0, settings.color)
    for number in range(settings.first, settings.end):
        seen = project(frame, point_of(swarm, number, lag))
        if settings.radius * frame.scale > 0.7:
            draw_ball(frame, point_of(swarm, number, lag), settings.radius, settings.color, none, none)
        elif 0.0 <= seen.x < frame.width and 0.0 <= seen.y < frame.height:
            index = int(seen.y) * frame.width + int(seen.x)
            if NEAREST < seen.z < frame.depths[index]:
                frame.pixels[index] = glow(frame.pixels[index], faint >> 16, faint >> 8 & 255, faint & 255)
