"""Composing the whole picture of a running scene: the world, the gizmos, the scene's own drawing and the legend."""

from collections.abc import Collection

import numpy as np
import pygame

from sandbox.physics.bodies.body import Body
from sandbox.physics.views import row_of
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.canvas import DrawCommand
from sandbox.render.base import theme
from sandbox.render.base.text import lettering, width_of
from sandbox.render.base.theme import INTERFACE, rgb
from sandbox.render.base.view import View
from sandbox.render.ghosts import paint_ghost, paint_paths
from sandbox.render.gizmos import GIZMOS, GizmoContext
from sandbox.render.picture import Picture


def paint(
    picture: Picture,
    runner: Runner,
    view: View,
    gizmos: Collection[str] = (),
    blend: float = 1.0,
    highlight: Body | None = None,
    text_scale: float = 1.0,
) -> None:
    """Draw a runner's scene into `picture`, with the named gizmos.

    `blend` interpolates from the previous step (0) to the latest step (1). `text_scale` enlarges text, thin lines and
    everything that the scene draws in screen coordinates.
    """
    commands, what_if = time_control_of(runner).draw(np.divide(view.size, text_scale)), time_control_of(runner).what_if
    picture.clear(view, text_scale)
    if what_if:
        paint_ghost(picture, what_if, runner.steps)
    picture.world(runner.world, blend, row_of(highlight) if highlight and highlight.alive else 0)
    if what_if:
        paint_paths(picture, view, what_if, runner.steps, text_scale)
    context = GizmoContext(picture, view, runner.world, blend)
    notes = {name: GIZMOS[name].draw(context, theme.GIZMOS[name]) for name in reversed(GIZMOS) if name in gizmos}
    for command in commands:
        _paint_command(picture, view, command, text_scale)
    if notes:
        _paint_legend(picture.surface, dict(reversed(notes.items())), text_scale)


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


def _paint_legend(surface: pygame.Surface, notes: dict[str, str], scale: float) -> None:
    """Draw the legend in the top right corner, with one line for each gizmo that is on."""
    size, line, gap = round(13 * scale), round(20 * scale), round(10 * scale)
    column = max(width_of(GIZMOS[name].title, size, True) for name in notes) + gap
    widest = max(width_of(note, size) for note in notes.values())
    box = pygame.Rect(0, gap, 4 * gap + column + -(-widest // (6 * gap)) * 6 * gap, line * len(notes) + gap)
    box.right = surface.width - gap
    pygame.draw.rect(surface, rgb(INTERFACE["panel"]), box, border_radius=gap // 2)
    for number, (name, note) in enumerate(notes.items()):
        x, y = box.x + gap, box.y + gap // 2 + number * line + line // 2
        colors = theme.LOAD_RAMP if name == "joints" else [theme.GIZMOS[name]]
        for step, color in enumerate(colors):
            surface.fill(rgb(color), (x + 1.2 * gap * step / len(colors), y - gap / 2, 1.2 * gap / len(colors), gap))
        title = lettering(GIZMOS[name].title, size, INTERFACE["text"], True)
        surface.blit(title, (x + 2 * gap, y - title.height // 2))
        surface.blit(lettering(note, size, INTERFACE["muted"]), (x + 2 * gap + column, y - title.height // 2))
