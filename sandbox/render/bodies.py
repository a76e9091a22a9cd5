"""Drawing bodies and joints, straight from the world's tables."""

from sandbox.core.records import AUTOMATIC_COLOR, DYNAMIC, HINGE, ROD, SPRING, STATIC, Body, Shape
from sandbox.core.state import State
from sandbox.core.vectors import clamp, direction, length, perpendicular, rotate, rotation_of
from sandbox.jit import Vec, inline, kernel, maximum, minimum, resize, vec
from sandbox.render.frame import Frame
from sandbox.render.raster import fill_convex, fill_disc, mix, stroke

BLACK, WHITE = 0x000000, 0xFFFFFF
SPRING_TURNS = 12


@inline
def flipped(v: Vec) -> Vec:
    """From y up to y down."""
    return vec(v.x, -v.y)


@inline
def rotation_now(frame: Frame, body: Body) -> Vec:
    return rotation_of(body.previous_angle + (body.angle - body.previous_angle) * frame.blend)


@kernel
def pixel_of(frame: Frame, state: State, body: int, anchor: Vec) -> Vec:
    return frame.poses[body].position + flipped(rotate(anchor, rotation_now(frame, state.bodies[body]))) * frame.scale


@kernel
def place_bodies(frame: Frame, state: State) -> None:
    """Work out each body's pixel and colour."""
    resize(frame.poses, len(state.bodies))
    for index, body in enumerate(state.bodies):
        pose = frame.poses[index]
        position = body.previous_position + (body.position - body.previous_position) * frame.blend
        pose.position = frame.origin + flipped(position) * frame.scale
        pose.area = pose.rest_area = 0.0
        if body.color != AUTOMATIC_COLOR:
            pose.color = body.color
        elif body.family:
            pose.color = frame.rope_color
        elif body.kind == DYNAMIC:
            pose.color = frame.palette[(index * 0x9E3779B1 >> 16) % len(frame.palette)]
        else:
            pose.color = frame.static_color if body.kind == STATIC else frame.kinematic_color


@kernel
def draw_shape(frame: Frame, state: State, shape: Shape) -> None:
    body, pose, scale = state.bodies[shape.body], frame.poses[shape.body], frame.scale
    extent = (abs(shape.centroid.x) + abs(shape.centroid.y) + shape.reach + shape.radius) * scale + 3.0
    if not (-extent < pose.position.x < frame.width + extent and -extent < pose.position.y < frame.height + extent):
        return
    radius, thickness = shape.radius * scale, 2.0 * shape.core * scale
    fill, rim, rim_width = pose.color, mix(pose.color, BLACK, 0.35), clamp(0.12 * thickness, 0.0, 1.5)
    if body.kind == STATIC:
        rim, rim_width = fill, 0.0  # So that the pieces of the scenery merge.
    if shape.body == frame.highlight:
        fill, rim, rim_width = mix(fill, WHITE, 0.25), WHITE, clamp(0.25 * thickness, 1.0, 2.0)
    rotation = rotation_now(frame, body) if extent > 6.0 or shape.sides else vec(1.0, 0.0)
    center = pose.position + flipped(rotate(shape.centroid, rotation)) * scale

    if shape.sides == 0:
        fill_disc(frame, center, maximum(radius, 0.6), fill, rim, rim_width)
        if radius > 3.0 and body.kind != STATIC and not body.fixed_rotation:  # A mark that shows it turning.
            mark = mix(fill, BLACK, 0.25)
            fill_disc(frame, center + flipped(rotation) * (0.52 * radius), 0.2 * radius, mark, mark, 0.0)
        return
    resize(frame.corners, shape.sides)
    for number, corner in enumerate(frame.corners):
        vertex = state.vertices[shape.first_vertex + number]
        corner.point = center + flipped(rotate(vertex.point, rotation)) * scale
        corner.normal = flipped(rotate(vertex.normal, rotation))
    if shape.sides > 2:
        fill_convex(frame, fill, rim, rim_width)
        return
    start, end = frame.corners[0].point, frame.corners[1].point
    if radius > 1.5:
        stroke(frame, start, end, radius, rim, 1.0)
    stroke(frame, start, end, maximum(radius - rim_width, 1.25), fill if radius > 1.5 else mix(fill, WHITE, 0.2), 1.0)


@kernel
def draw_bodies(frame: Frame, state: State, static: bool) -> None:
    """The scenery, or all the rest. Of a rope or cloth only the pins, and the particle under the cursor."""
    for shape in state.shapes:
        body = state.bodies[shape.body]
        if shape.body == 0:
            continue
        if not body.family:
            if (body.kind == STATIC) == static:
                draw_shape(frame, state, shape)
        elif not static and (body.kind != DYNAMIC or shape.body == frame.highlight):
            fill = frame.accent_color if body.kind == DYNAMIC else frame.joint_color
            rim = WHITE if body.kind == DYNAMIC else mix(fill, BLACK, 0.5)
            size = maximum(shape.radius * frame.scale * 1.3, 6.0 if body.kind == DYNAMIC else 3.5)
            fill_disc(frame, frame.poses[shape.body].position, size, fill, rim, 1.2)


@kernel
def draw_spring(frame: Frame, start: Vec, end: Vec, rest_length: float) -> None:
    along = end - start
    side = perpendicular(direction(along, length(along))) * clamp(0.07 * rest_length * frame.scale, 2.0, 9.0)
    previous = start
    for turn in range(SPRING_TURNS + 2):
        point = start + along * (0.1 + 0.8 * clamp((turn - 0.5) / SPRING_TURNS, 0.0, 1.0))
        if 0 < turn <= SPRING_TURNS:
            point += side * (1.0 if turn % 2 else -1.0)
        stroke(frame, previous, point, 0.8, frame.joint_color, 1.0)
        previous = point
    stroke(frame, previous, end, 0.8, frame.joint_color, 1.0)


@kernel
def draw_links(frame: Frame, state: State) -> None:
    """Ropes, rods and springs."""
    for joint in state.joints:
        if joint.fabric or (joint.kind != ROD and joint.kind != SPRING):
            continue
        start, end = pixel_of(frame, state, joint.a, joint.anchor_a), pixel_of(frame, state, joint.b, joint.anchor_b)
        if joint.width > 0.0:
            stroke(frame, start, end, maximum(0.5 * joint.width * frame.scale, 0.6), frame.poses[joint.b].color, 1.0)
        elif joint.kind == SPRING and joint.rest * frame.scale > 20.0:
            draw_spring(frame, start, end, joint.rest)
        else:
            stroke(frame, start, end, 0.9, frame.joint_color, 1.0)


@kernel
def draw_hinges(frame: Frame, state: State) -> None:
    for joint in state.joints:
        if joint.kind == HINGE and not state.bodies[joint.b].family:
            size = minimum(0.8 * state.shapes[state.bodies[joint.b].first_shape].core * frame.scale, 5.0)
            if size > 1.0:
                center = pixel_of(frame, state, joint.b, joint.anchor_b)
                fill_disc(frame, center, size + 0.5, frame.joint_color, mix(frame.joint_color, BLACK, 0.6), 1.0)
