"""The marks of 3D joints that turn: the sector of a hinge, the cone of a ball joint, and the way of a motor."""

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


def draw_sectors(context: GizmoContext, hinges: Any, points: Floats, arms: Floats, senses: Any, size: float) -> None:
    """Draw the sector within which each hinge can swing a body, and a needle. `arms` point at those bodies.

    `senses` has 1 for a hinge that swings its body b, and -1 for a. `size` is the radius, in pixels.
    """
    axes, fallback, _ = frame_axes(context, hinges, "b")
    needles = arms - axes * (arms * axes).sum(axis=1, keepdims=True)
    needles = np.where(lengths_of(needles)[:, None] > 1e-3, needles, fallback)
    needles /= lengths_of(needles)[:, None]
    first, second = (context.view.slant(points, way) * size for way in (needles, np.cross(axes, needles)))
    # A side with no limit, or with one that is more than a turn away, is drawn open.
    slack = np.array([hinges["low"], hinges["high"]]) - hinges["last_angle"]
    has_stop = np.abs(slack) < math.tau
    low, high = senses * np.where(has_stop, slack, np.sign(slack) * math.pi / 4)

    def spokes(turns: Floats) -> Any:
        return first * np.cos(turns)[:, None] + second * np.sin(turns)[:, None]

    centers, color, radius = context.view.to_pixels(points), theme.GIZMOS["limit"], 0.85 * SHAFT * context.unit
    context.arcs(centers, spokes(low), spokes(low + math.pi / 2), high - low, color, head=False)
    for stops, shown in zip((low, high), has_stop, strict=True):
        context.picture.outlined(centers[shown], (centers + 1.15 * spokes(stops))[shown], radius, color)
    context.picture.outlined(centers, centers + first, radius, theme.INTERFACE["text"])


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
