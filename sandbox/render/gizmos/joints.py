"""The gizmo that marks joints, with their loads, their limits and the directions of their motors."""

import itertools
import math
from typing import Any

import numpy as np

from sandbox.core.state.tables import DYNAMIC, FILTER_JOINT, GEAR, HINGE, PULLEY, ROD, SLIDER, SPRING, WHEEL
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import anchors_of, lengths_of, to_world
from sandbox.physics.views import joint_in_row
from sandbox.play.tools.names import name_of
from sandbox.play.tools.readings import kind_of
from sandbox.render.base import theme
from sandbox.render.gizmos import joints3d
from sandbox.render.gizmos.context import SHAFT, GizmoContext, amount

MOTOR_RADIUS, LIMIT_RADIUS = 15.0, 24.0
"""The radii of the arcs that show a rotating motor and a hinge's limits, in points."""
MOTOR_LENGTH, STOP_LENGTH = 32.0, 7.0
"""The length of the arrow of a sliding motor, and half the length of the bar that marks a limit, in points."""


def draw_joints(context: GizmoContext, color: int) -> str:
    """Draw each joint in a colour that shows its load, and then the limits and the motors."""
    joints = context.state.joints
    kinds = joints.column("kind")
    rows = np.flatnonzero((kinds != 0) & (kinds < FILTER_JOINT) & (kinds != GEAR))  # A gear's load is a torque.
    if context.selection and context.selection.joints:
        rows = rows[np.isin(rows, context.selection.joints)]
    else:
        rows = rows[context.is_selected(joints.column("a")[rows]) | context.is_selected(joints.column("b")[rows])]
    a, b = (context.drawn_points(anchors_of(context.state, rows, end), joints.column(end)[rows]) for end in "ab")
    loads = joints.column("load")[rows]

    is_limited = (joints.column("low")[rows] < joints.column("high")[rows]) & (
        np.isfinite(joints.column("low")[rows]) | np.isfinite(joints.column("high")[rows])
    )
    is_link = np.logical_and(*(context.column("fabric_id")[joints.column(end)[rows]] != 0 for end in "ab"))
    is_limited &= np.isin(kinds[rows], (HINGE, SLIDER, WHEEL, ROD)) & ~is_link
    if context.state.dimensions == 3:  # The limits of a ball joint are those of its twist. Its cone is drawn instead.
        is_limited = np.where(joints.column("is_ball")[rows], np.isfinite(joints.column("cone")[rows]), is_limited)
    is_driven = joints.column("has_motor_speed")[rows] & (joints.column("motor_speed")[rows] != 0)
    for mask, draw in ((is_limited, _draw_limits), (is_driven, _draw_motors)):
        kept = np.flatnonzero(mask)
        kept = kept[context.strongest(b[kept], loads[kept], 1.5 * LIMIT_RADIUS)]
        if len(kept):
            draw(context, joints.array[rows[kept]], a[kept], b[kept])
    _draw_loads(context, rows, a, b)
    extras = "; green motor" * bool(is_driven.any()) + "; pink limit" * bool(is_limited.any())
    return f"red {amount(loads.max(), 'N')}{extras or '; blue slack'}" if len(rows) else "there are none"


def _draw_loads(context: GizmoContext, rows: Any, a: Floats, b: Floats) -> None:
    """Draw rods, springs and pulleys as lines, and other joints as dots, coloured by their loads."""
    joints, picture, unit = context.state.joints, context.picture, context.unit
    kinds, loads = joints.column("kind")[rows], joints.column("load")[rows]
    colors = theme.along_ramp(theme.LOAD_RAMP, np.sqrt(loads / (loads.max(initial=0) or 1)))
    is_line = np.isin(kinds, (ROD, SPRING))
    starts, ends = context.view.to_pixels(np.where(is_line[:, None], a, b)), context.view.to_pixels(b)
    radii = np.where(joints.column("in_surface")[rows[is_line]], 0.6, 1.6) * unit
    picture.strokes(starts[is_line], ends[is_line], radii, colors[is_line])
    if (pulleys := kinds == PULLEY).any():
        wheels = [joints.column(f"ground_anchor_{end}")[rows[pulleys]] for end in "ab"]
        for start, end in itertools.pairwise(map(context.view.to_pixels, [a[pulleys], *wheels, b[pulleys]])):
            picture.strokes(start, end, 1.6 * unit, colors[pulleys])
    dots = np.flatnonzero(~is_line)
    dots = dots[context.strongest(b[dots], loads[dots], 10.0)]
    picture.outlined(ends[dots], ends[dots], 3.5 * unit, colors[dots])
    context.explain("joint", starts, ends, lambda index: _describe(context, int(rows[index])))


def _draw_limits(context: GizmoContext, joints: Any, a: Floats, b: Floats) -> None:
    """Draw the range of each joint: a sector with a needle for a hinge, and a line between bars for the others."""
    color, unit, is_hinge = theme.GIZMOS["limit"], context.unit, joints["kind"] == HINGE
    if is_hinge.any():
        draw = _draw_hinges if context.state.dimensions == 2 else _draw_turning_joints
        draw(context, joints[is_hinge], b[is_hinge])
    joints, a, b = joints[~is_hinge], a[~is_hinge], b[~is_hinge]
    axes = _axes(context, joints, a, b)
    across = context.view.slant(b, axes)[:, ::-1] * (-1, 1)
    across *= STOP_LENGTH * unit / np.maximum(lengths_of(across), 1e-9)[:, None]
    lines = []
    for name in ("low", "high"):
        has_stop = np.isfinite(joints[name]) & ((joints["kind"] != ROD) | (joints[name] > 0))
        stops = context.view.to_pixels(a[has_stop] + axes[has_stop] * joints[name][has_stop, None])
        lines += [(context.view.to_pixels(b[has_stop]), stops), (stops - across[has_stop], stops + across[has_stop])]
    starts, ends = map(np.vstack, zip(*lines, strict=True))
    context.picture.outlined(starts, ends, 0.85 * SHAFT * unit, color)


def _draw_hinges(context: GizmoContext, hinges: Any, points: Floats) -> None:
    """Draw the range of each 2D hinge. Its needle points at the body that it swings, or else turns with that body."""
    angles, (rows, senses) = context.column("angle"), _movers(context, hinges)
    present = angles[hinges["b"]] - angles[hinges["a"]] - hinges["reference_angle"]
    arms = context.centers(rows) - points
    is_centered = lengths_of(arms) < 0.05 * context.column("max_extent")[rows]
    turns = np.where(is_centered, angles[rows], np.arctan2(arms[:, 1], arms[:, 0]))
    needles = np.column_stack([np.cos(turns), np.sin(turns)])
    _draw_sectors(context, hinges, points, (needles, needles[:, ::-1] * (-1, 1)), present, senses)


def _draw_turning_joints(context: GizmoContext, joints: Any, points: Floats) -> None:
    """Draw the range of each 3D joint that turns: a cone for a ball joint, and a sector for a hinge."""
    is_ball = joints["is_ball"]
    joints3d.draw_cones(context, joints[is_ball], points[is_ball], LIMIT_RADIUS * context.unit)
    hinges, points = joints[~is_ball], points[~is_ball]
    rows, senses = _movers(context, hinges)
    plane = joints3d.swing_planes(context, hinges, context.centers(rows) - points)
    _draw_sectors(context, hinges, points, plane, hinges["last_angle"], senses)


def _draw_sectors(
    context: GizmoContext, hinges: Any, points: Floats, plane: tuple[Floats, Floats], present: Floats, senses: Any
) -> None:
    """Draw the sector within which each hinge can swing a body, and a needle at its `present` angle.

    `plane` has two unit vectors for each hinge: along its needle, and a quarter of a turn ahead of that. `senses` has 1
    for a hinge that swings its body b, and -1 for a.
    """
    first, second = (context.view.slant(points, axis) * (LIMIT_RADIUS * context.unit) for axis in plane)
    # A side with no limit, or with one that is more than a turn away, is drawn open.
    slack = np.array([hinges["low"], hinges["high"]]) - present
    has_stop = np.abs(slack) < math.tau
    low, high = senses * np.where(has_stop, slack, np.sign(slack) * math.pi / 4)

    def spokes(turns: Floats) -> Any:
        return first * np.cos(turns)[:, None] + second * np.sin(turns)[:, None]

    centers, color, radius = context.view.to_pixels(points), theme.GIZMOS["limit"], 0.85 * SHAFT * context.unit
    context.arcs(centers, spokes(low), spokes(low + math.pi / 2), high - low, color, head=False)
    for stops, shown in zip((low, high), has_stop, strict=True):
        context.picture.outlined(centers[shown], (centers + 1.15 * spokes(stops))[shown], radius, color)
    context.picture.outlined(centers, centers + first, radius, theme.INTERFACE["text"])


def _draw_motors(context: GizmoContext, joints: Any, a: Floats, b: Floats) -> None:
    """Draw an arrow for the way in which each motor drives its body. The arrow is curved if the motor rotates."""
    color, rotates = theme.GIZMOS["motor"], np.isin(joints["kind"], (HINGE, WHEEL))
    senses = (_movers(context, joints)[1] * np.sign(joints["motor_speed"]))[:, None]
    centers, radius = context.view.to_pixels(b[rotates]), MOTOR_RADIUS * context.unit
    first, second = np.tile((0.0, 1.0), (len(centers), 1)), np.array((1.0, 0.0))
    if context.state.dimensions == 3:
        axes = joints3d.frame_axes(context, joints[rotates], "a")
        first, second = (context.view.slant(b[rotates], axis) for axis in axes[1:])
    context.arcs(
        centers, first * radius, senses[rotates] * second * radius, np.full(len(centers), 4.4), color, head=True
    )
    slides = ~rotates
    context.arrows(
        b[slides], _axes(context, joints[slides], a[slides], b[slides]) * senses[slides], MOTOR_LENGTH, color
    )


def _movers(context: GizmoContext, joints: Any) -> tuple[Any, Any]:
    """Return the body that each joint moves, which is b unless only a is dynamic, and 1 for b or -1 for a."""
    is_a = (context.column("kind")[joints["a"]] == DYNAMIC) & (context.column("kind")[joints["b"]] != DYNAMIC)
    return np.where(is_a, joints["a"], joints["b"]), np.where(is_a, -1, 1)


def _axes(context: GizmoContext, joints: Any, a: Floats, b: Floats) -> Floats:
    """Return the unit vector along which each rod, slider or wheel joint extends."""
    axes, slides = b - a, joints["kind"] != ROD
    if slides.any():
        bases = joints["a"][slides]
        axes[slides] = to_world(context.state, bases, joints["local_axis"][slides]) - context.column("position")[bases]
    return axes / np.maximum(lengths_of(axes), 1e-300)[:, None]


def _describe(context: GizmoContext, row: int) -> str:
    """Return a joint's load, motor and limits in words."""
    joint, record = joint_in_row(context.world, row), context.state.joints.array[row]
    name = f"{name_of(context.scene, joint)}, a {kind_of(joint)}," if joint else "A link"
    lines = [f"{name} bears {amount(record['load'], 'N')}"]
    if record["has_motor_speed"]:
        lines += [
            f"Its motor aims for {record['motor_speed']:.3g} {'rad' if record['kind'] in (HINGE, WHEEL) else 'm'}/s"
        ]
    if (limits := getattr(joint, "limits", None)) and limits[0] < limits[1]:
        lines += [f"Its limits are {limits[0]:.3g} and {limits[1]:.3g} {'rad' if record['kind'] == HINGE else 'm'}"]
    return "\n".join(lines)
