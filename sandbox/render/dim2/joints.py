"""Drawing 2D joints. Rods, ropes, springs and rails go under the moving bodies, and pins go over them."""

from sandbox.core.base.vectors import clamp, direction, dot, length, perpendicular
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.tables import HINGE, PULLEY, ROD, SLIDER, SPRING, WELD, WHEEL, Joint
from sandbox.jit import Vec, inline, kernel, maximum, minimum, vec
from sandbox.render.base.frame import Frame
from sandbox.render.base.poses import flip_y
from sandbox.render.base.raster import BLACK, begin_coat, fill_disc, mix, stroke
from sandbox.render.dim2.bodies import pixel_of

SPRING_TURNS = 12
PULLEY_RADIUS = 0.12
"""The radius with which a pulley's wheels are drawn, in m."""


@kernel
def draw_spring(frame: Frame, start: Vec, end: Vec, rest_length: float) -> None:
    """Draw a zigzag between two pixel positions. A longer rest length makes the zigzag wider."""
    along = end - start
    width = clamp(0.07 * rest_length * frame.scale, 2.0, 9.0 * frame.zoom)
    side = perpendicular(direction(along, length(along))) * width
    previous = start
    for turn in range(SPRING_TURNS + 2):
        point = start + along * (0.1 + 0.8 * clamp((turn - 0.5) / SPRING_TURNS, 0.0, 1.0))
        if 0 < turn <= SPRING_TURNS:
            point += side * (1.0 if turn % 2 else -1.0)
        stroke(frame, previous, point, 0.8 * frame.zoom, frame.joint_color, 1.0)
        previous = point
    stroke(frame, previous, end, 0.8 * frame.zoom, frame.joint_color, 1.0)


@inline
def draw_pin(frame: Frame, center: Vec, size: float) -> None:
    fill_disc(frame, center, size + 0.5, frame.joint_color, mix(frame.joint_color, BLACK, 0.6), 1.0)


@kernel
def draw_rail(frame: Frame, state: State2D, joint: Joint, start: Vec, end: Vec) -> None:
    """Draw a slider's axis between its limits. On a side with no limit, the rail ends at the current translation."""
    axis = pixel_of(frame, state, joint.a, joint.anchor_a + joint.local_axis) - start
    travel = dot(end - start, axis) / dot(axis, axis)
    low = joint.low if joint.low > -1e9 else minimum(travel, 0.0)
    high = joint.high if joint.high < 1e9 else maximum(travel, 0.0)
    radius = clamp(0.03 * frame.scale, 0.6, 3.0 * frame.zoom)
    stroke(frame, start + axis * low, start + axis * high, radius, frame.joint_color, 0.45)


@kernel
def draw_links(frame: Frame, state: State2D) -> None:
    """Draw the joints that appear as lines: rods, rope links, springs, sliders, wheel suspensions and pulleys."""
    for joint in state.joints:
        if (joint.in_surface and joint.width == 0.0) or joint.kind not in (ROD, SPRING, SLIDER, WHEEL, PULLEY):
            continue
        start, end = pixel_of(frame, state, joint.a, joint.anchor_a), pixel_of(frame, state, joint.b, joint.anchor_b)
        if joint.kind == PULLEY:
            over_a = frame.origin + flip_y(joint.ground_anchor_a) * frame.scale
            over_b = frame.origin + flip_y(joint.ground_anchor_b) * frame.scale
            for first, second in ((start, over_a), (over_a, over_b), (over_b, end)):
                stroke(frame, first, second, 0.9 * frame.zoom, frame.rope_color, 1.0)
            for wheel in (over_a, over_b):
                draw_pin(frame, wheel, PULLEY_RADIUS * frame.scale)
        elif joint.kind == SLIDER:
            draw_rail(frame, state, joint, start, end)
        elif joint.kind == WHEEL:  # The strut rises from the hub to the height of the chassis's centre.
            height = dot(state.bodies[joint.a].local_center - joint.anchor_a, joint.local_axis) if joint.a else 0.0
            draw_spring(frame, pixel_of(frame, state, joint.a, joint.anchor_a + joint.local_axis * height), end, 1.0)
        elif joint.width > 0.0:
            begin_coat(frame, -state.bodies[joint.b].fabric_id, 0)
            stroke(frame, start, end, maximum(0.5 * joint.width * frame.scale, 0.6), frame.poses[joint.b].color, 1.0)
        elif joint.kind == SPRING and joint.rest * frame.scale > 20.0:
            draw_spring(frame, start, end, joint.rest)
        else:
            stroke(frame, start, end, 0.9 * frame.zoom, frame.joint_color, 1.0)


@kernel
def draw_pins(frame: Frame, state: State2D) -> None:
    """Draw a dot at each hinge and wheel joint, and a cross at each weld joint."""
    for joint in state.joints:
        if joint.kind in (HINGE, WHEEL, WELD) and not state.bodies[joint.b].fabric_id:
            body = state.bodies[joint.b]
            radius = maximum(0.8 * state.shapes[body.first_shape].inner_radius, 0.06 * body.max_extent)
            size = minimum(radius * frame.scale, 5.0 * frame.zoom)
            center = pixel_of(frame, state, joint.b, joint.anchor_b)
            if size > 1.0 and joint.kind == WELD:
                for arm in (vec(size, size), vec(size, -size)):
                    stroke(frame, center - arm, center + arm, frame.zoom, mix(frame.joint_color, BLACK, 0.7), 1.0)
            elif size > 1.0:
                draw_pin(frame, center, size)
