"""What the joints' gizmo needs only in 3D: the axes of joints, and the cones of ball joints."""

import math
from typing import Any

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import lengths_of, rotated_3d
from sandbox.render.base import theme
from sandbox.render.gizmos.context import SHAFT, GizmoContext


def frame_axes(context: GizmoContext, joints: Any, end: str) -> list[Floats]:
    """Return the world's x, y and z axes of the frames that some joints have on their body "a" or "b"."""
    orientations = context.column("orientation")[joints[end]]
    return [rotated_3d(rotated_3d(axis, joints[f"frame_{end}"]), orientations) for axis in np.eye(3)]


def swing_planes(context: GizmoContext, hinges: Any, arms: Floats) -> tuple[Floats, Floats]:
    """Return two unit vectors across each hinge's axis: one towards its arm, and one a quarter of a turn ahead."""
    axes, fallback, _ = frame_axes(context, hinges, "b")
    needles = arms - axes * (arms * axes).sum(axis=1, keepdims=True)
    needles = np.where(lengths_of(needles)[:, None] > 1e-3, needles, fallback)
    needles /= lengths_of(needles)[:, None]
    return needles, np.cross(axes, needles)


def draw_cones(context: GizmoContext, balls: Any, points: Floats, size: float) -> None:
    """Draw the cone of each ball joint, with sides of `size` pixels, and a needle along the axis that it confines."""
    along, first, second = (context.view.slant(points, axis) * size for axis in frame_axes(context, balls, "a"))
    cones, apexes = np.minimum(balls["cone"], math.pi)[:, None], context.view.to_pixels(points)
    centers, first, second = apexes + along * np.cos(cones), first * np.sin(cones), second * np.sin(cones)
    color, radius = theme.GIZMOS["limit"], 0.85 * SHAFT * context.unit
    for side in (first, second, -first, -second):
        context.picture.strokes(apexes, centers + side, 0.6 * radius, color)
    context.arcs(centers, first, second, np.full(len(balls), math.tau), color, head=False)
    needles = context.view.slant(points, frame_axes(context, balls, "b")[0]) * size
    context.picture.outlined(apexes, apexes + 1.2 * needles, radius, theme.INTERFACE["text"])
