"""Composing the whole picture of a running scene: the world, the gizmos and the scene's own drawing."""

from collections.abc import Collection

import numpy as np

from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.body import Body
from sandbox.physics.views import row_of
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.canvas import DrawCommand
from sandbox.render.base.text import lettering
from sandbox.render.base.theme import INTERFACE
from sandbox.render.base.view import View
from sandbox.render.ghosts import paint_ghost, paint_paths
from sandbox.render.gizmos import GizmoContext, Report, Selection, draw_gizmos
from sandbox.render.picture import Picture


def paint(
    picture: Picture,
    runner: Runner,
    view: View,
    gizmos: Collection[str] = (),
    blend: float = 1.0,
    highlight: Body | None = None,
    text_scale: float = 1.0,
    selection: Selection | None = None,
    pointer: Point | None = None,
) -> Report:
    """Draw a runner's scene into `picture`, with the named gizmos, and return what the gizmos have to say.

    `blend` interpolates from the previous step (0) to the latest step (1). `text_scale` enlarges text, thin lines and
    everything that the scene draws in screen coordinates. `selection` limits the gizmos and the paths of What if.
    `pointer` is the mouse's position in the picture.
    """
    commands, what_if = time_control_of(runner).draw(np.divide(view.size, text_scale)), time_control_of(runner).what_if
    picture.clear(view, text_scale)
    if what_if:
        paint_ghost(picture, what_if, runner.steps)
    picture.world(runner.world, blend, row_of(highlight) if highlight and highlight.alive else 0)
    report = draw_gizmos(GizmoContext(picture, view, runner.scene, runner.world, blend, selection, pointer), gizmos)
    if what_if:
        paint_paths(picture, view, what_if, runner.steps, text_scale, None if selection is None else selection.bodies)
    for command in commands:
        _paint_command(picture, view, command, text_scale)
    return report


def _paint_command(picture: Picture, view: View, command: DrawCommand, text_scale: float) -> None:
    """Draw one line, circle, polygon or text that the scene put on its canvas."""
    with np.errstate(over="ignore"):
        points = command.points * text_scale if command.screen else view.to_pixels(command.points)
    color = INTERFACE["text"] if command.color is None else command.color
    if command.kind == "line":
        picture.strokes(points[:-1], points[1:], command.size * text_scale / 2, color)
    elif command.kind == "circle":
        picture.strokes(points, points, command.size * (text_scale if command.screen else view.scale), color)
    elif command.kind == "polygon":
        picture.polygon(points, color)
    elif np.abs(points).max() < 1e6:
        size, (x, y) = round(command.size * text_scale), points[0].tolist()
        lines = command.text.split("\n")
        top = y if command.screen else y - 0.6 * size * len(lines)
        for number, line in enumerate(lines[: view.size[1] // size + 1]):
            image = lettering(line[: 5 * view.size[0] // size], size, color)
            picture.surface.blit(image, (x - image.width * command.align, top + 1.2 * size * number))
