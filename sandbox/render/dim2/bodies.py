"""Drawing the shapes of 2D bodies, directly from the world's tables."""

from sandbox.core.base.vectors import clamp, dot, length, perpendicular, rotate, rotation_of
from sandbox.core.bodies.materials import is_one_way, is_sensor, surface_speed_of
from sandbox.core.dim2.collision.one_way import MIN_UPWARD_NORMAL
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import AUTOMATIC_COLOR, DYNAMIC, STATIC, Body, Shape
from sandbox.jit import Vec, inline, kernel, maximum, resize, vec
from sandbox.render.base.frame import Frame
from sandbox.render.base.poses import flip_y
from sandbox.render.base.raster import BLACK, WHITE, begin_coat, fill_convex, fill_disc, fill_piece, mix, shaded, stroke

SENSOR_TRANSPARENCY, ONE_WAY_TRANSPARENCY = 0.85, 0.45
DOT_SPACING = 0.4
"""The distance between the dots that travel around a conveyor, in m."""
UNDER, FILL, OVER = range(3)
"""The layers in which a polygon of several pieces is drawn.

A piece can be thinner than a rim, so the outline is drawn apart from the fill. An opaque outline goes over the fill. A
translucent one comes first, because the first paint of a coat is what shows.
"""


@inline
def drawn_rotation(frame: Frame, body: Body) -> Vec:
    """Return the cosine and sine of a body's angle, interpolated between two steps."""
    return rotation_of(body.previous_angle + (body.angle - body.previous_angle) * frame.blend)


@kernel
def pixel_of(frame: Frame, state: State2D, body: int, anchor: Vec) -> Vec:
    """Return the pixel position of an anchor, which is given in a body's local coordinates."""
    return frame.poses[body].position + flip_y(rotate(anchor, drawn_rotation(frame, state.bodies[body]))) * frame.scale


@kernel
def draw_conveyor_dots(frame: Frame, state: State2D, shape: Shape, radius: float, color: int) -> None:
    """Draw dots that travel around the polygon `frame.corners` at the shape's surface speed.

    The corners are in counter-clockwise order, and a positive speed moves the dots clockwise.
    """
    settings, body, spacing = state.settings[0], state.bodies[shape.body], DOT_SPACING * frame.scale
    phase = -surface_speed_of(shape, body) * (settings.time + (frame.blend - 1.0) * settings.dt) * frame.scale
    for number, corner in enumerate(frame.corners):
        along = frame.corners[(number + 1) % len(frame.corners)].point - corner.point
        size, place = length(along), phase % spacing
        while place < size and spacing > 4.0 and size < 500.0 * spacing and not corner.is_inner:
            if shape.radius > 0.0 or 2.0 * radius < place < size - 2.0 * radius:
                outwards = corner.normal * (shape.radius * frame.scale - 2.0 * radius)
                fill_disc(frame, corner.point + along * (place / size) + outwards, radius, color, color, 0.0)
            place += spacing


@kernel
def draw_piece(frame: Frame, fill: int, rim: int, rim_width: float, layer: int) -> None:
    """Draw one layer of the piece of a concave polygon that is in `frame.corners`."""
    if layer == FILL:
        fill_piece(frame, fill)
    elif layer == (UNDER if fill >> 24 else OVER):
        radius, color = maximum(0.5 * rim_width, 0.5), shaded(fill, rim, 1.0)
        for number, corner in enumerate(frame.corners):
            if not corner.is_inner:
                end, inwards = frame.corners[(number + 1) % len(frame.corners)].point, corner.normal * (0.5 - radius)
                stroke(frame, corner.point + inwards, end + inwards, radius, color, 1.0)


@kernel
def draw_convex(frame: Frame, state: State2D, shape: Shape, fill: int, rim: int, rim_width: float) -> None:
    """Draw the polygon or capsule in `frame.corners`, and mark it if it is a one-way platform or a conveyor."""
    body, radius = state.bodies[shape.body], shape.radius * frame.scale
    start, end, opacity = frame.corners[0].point, frame.corners[1].point, 1.0 - 0.7 * frame.transparency
    if shape.inner_edges:
        draw_piece(frame, fill, rim, rim_width, OVER)
    elif shape.sides > 2:
        frame.rounding = radius
        fill_convex(frame, fill, rim, rim_width)
    elif radius <= 1.5:
        stroke(frame, start, end, 1.25, shaded(fill, WHITE, 0.2), opacity)
    elif frame.transparency or fill >> 24:
        stroke(frame, start, end, radius, fill, opacity)
    else:
        stroke(frame, start, end, radius, rim, 1.0)
        stroke(frame, start, end, maximum(radius - rim_width, 1.25), fill, 1.0)
    frame.transparency = 0.0
    begin_coat(frame, shape.body, WHITE)

    up = flip_y(perpendicular(drawn_rotation(frame, body)))
    for number, corner in enumerate(frame.corners):
        if is_one_way(shape, body) and dot(corner.normal, up) > MIN_UPWARD_NORMAL and not corner.is_inner:
            lift, following = corner.normal * (radius - 1.0), frame.corners[(number + 1) % len(frame.corners)].point
            stroke(frame, corner.point + lift, following + lift, 1.2, shaded(fill, WHITE, 0.35), 1.0)
    if surface_speed_of(shape, body) != 0.0:
        dot_radius = clamp(0.3 * shape.inner_radius * frame.scale, 1.0, 2.5)
        draw_conveyor_dots(frame, state, shape, dot_radius, shaded(fill, WHITE, 0.45))


@kernel
def draw_shape(frame: Frame, state: State2D, shape: Shape, layer: int) -> None:
    """Draw one shape in the style that suits its body, unless the shape is off screen.

    A piece of a concave polygon is drawn in each `layer`, and any other shape only in the layer `OVER`.
    """
    body, pose, scale = state.bodies[shape.body], frame.poses[shape.body], frame.scale
    extent = (shape.outer_radius + shape.radius) * scale + 3.0
    rotation = drawn_rotation(frame, body) if extent > 6.0 or not body.is_ball else vec(1.0, 0.0)
    center = pose.position + flip_y(rotate(shape.centroid, rotation)) * scale
    if not (-extent < center.x < frame.width + extent and -extent < center.y < frame.height + extent):
        return
    radius = shape.radius * scale
    thickness = (body.max_extent / 2.0 if shape.inner_edges else 2.0 * shape.inner_radius) * scale
    fill = pose.color if shape.color == AUTOMATIC_COLOR or pose.is_tinted else shape.color
    rim, rim_width = mix(fill, BLACK, 0.35), clamp(0.12 * thickness, 0.0, 1.5)
    if body.kind == STATIC:
        rim, rim_width = fill, 0.0  # Without rims, adjacent static shapes look like one.
    frame.transparency = ONE_WAY_TRANSPARENCY if is_one_way(shape, body) else 0.0
    # Static shapes are grown a little, or a hairline would show between neighbours.
    frame.dilation = 0.4 if body.kind == STATIC and not frame.transparency else 0.0
    if is_sensor(shape, body):
        fill = rim = frame.accent_color if shape.color == body.color == AUTOMATIC_COLOR else fill
        frame.transparency, rim_width = SENSOR_TRANSPARENCY, 1.0
    if shape.body == frame.highlight:
        fill, rim, rim_width = mix(fill, WHITE, 0.25), WHITE, clamp(0.25 * thickness, 1.0, 2.0)
    if fill >> 24:  # All static shapes of one colour are one coat, and so leave no seams.
        begin_coat(frame, 0 if body.kind == STATIC else shape.body, fill)

    if shape.sides == 0:
        fill_disc(frame, center, maximum(radius, 0.6), fill, rim, rim_width)
        if radius > 3.0 and body.kind != STATIC and not (body.fixed_rotation or body.compound or frame.transparency):
            mark = shaded(fill, BLACK, 0.25)  # An off-centre dot shows the ball's rotation.
            begin_coat(frame, shape.body, mark)
            fill_disc(frame, center + flip_y(rotation) * (0.52 * radius), 0.2 * radius, mark, mark, 0.0)
        frame.transparency = 0.0
        return
    resize(frame.corners, shape.sides)
    for number, corner in enumerate(frame.corners):
        vertex = state.vertices[shape.first_vertex + number]
        corner.point = center + flip_y(rotate(vertex.point, rotation)) * scale
        corner.normal = flip_y(rotate(vertex.normal, rotation))
        corner.is_inner = shape.inner_edges != 0 and shape.inner_edges >> number & 1 == 1
    if layer == OVER:
        draw_convex(frame, state, shape, fill, rim, rim_width)
    else:
        draw_piece(frame, fill, rim, rim_width, layer)
        frame.transparency = 0.0


@kernel
def draw_compound(frame: Frame, state: State2D, body: Body) -> None:
    """Draw the shapes of a body in order. The pieces of one polygon are drawn together, layer by layer."""
    shapes, first, index = state.shapes, body.first_shape, 0
    while first:
        for layer in (UNDER, FILL, OVER):
            index = first
            while index and shapes[index].part == shapes[first].part:
                if layer == OVER or shapes[index].inner_edges:
                    draw_shape(frame, state, shapes[index], layer)
                index = shapes[index].next
        first = index


@kernel
def draw_bodies(frame: Frame, state: State2D, static: bool) -> None:
    """Draw the static bodies if `static` is True, and otherwise all other bodies. Bodies with sprites are skipped.

    Of a fabric's particles, only the pins and the highlighted particle are drawn, and never with the static bodies.
    """
    for index, body in enumerate(state.bodies):
        shape, pose = state.shapes[body.first_shape], frame.poses[index]
        if shape.body == 0 or body.sprite or (pose.is_hidden and not pose.is_tinted):
            continue
        if not body.fabric_id:
            if (body.kind == STATIC) == static and not body.compound:
                draw_shape(frame, state, shape, OVER)
            elif (body.kind == STATIC) == static:
                draw_compound(frame, state, body)
        elif not static and (body.kind != DYNAMIC or shape.body == frame.highlight):
            fill = frame.accent_color if body.kind == DYNAMIC else frame.joint_color
            rim = WHITE if body.kind == DYNAMIC else mix(fill, BLACK, 0.5)
            size = maximum(shape.radius * frame.scale * 1.3, (6.0 if body.kind == DYNAMIC else 3.5) * frame.zoom)
            fill_disc(frame, frame.poses[shape.body].position, size, fill, rim, 1.2)
