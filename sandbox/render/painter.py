"""Composing the whole picture of a running scene: the world, the gizmos and the scene's own drawing."""

from collections.abc import Collection

import numpy as np

from sandbox.physics.base.garbage import without_collection
from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.body import Body
from sandbox.physics.views import row_of
from sandbox.physics.world import World
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.scene import Scene
from sandbox.render.base.view import View
from sandbox.render.commands import paint_commands
from sandbox.render.ghosts import paint_ghost, paint_ghost_3d, paint_paths
from sandbox.render.gizmos import GizmoContext, Report, Selection, draw_gizmos
from sandbox.render.picture import Picture

OPAQUE_KINDS = ("image", "polygon")
"""The kinds of command that can hide much of the world."""


@without_collection()  # A scene's commands all die with their frame.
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
    control = time_control_of(runner)
    commands, what_if = control.draw(np.divide(view.size, text_scale), blend), control.what_if
    backgrounds = [(c.color, c.bottom) for c in commands if c.bottom is not None and c.color is not None]
    picture.clear(view, text_scale, backgrounds)
    paint_commands(picture, runner.world, view, [c for c in commands if c.layer.behind], text_scale)
    picture.art(runner.world, blend, in_front=False)
    if what_if:
        paint_ghost(picture, what_if, runner.steps)
    picture.world(runner.world, blend, row_of(highlight) if highlight and highlight.alive else 0)
    picture.art(runner.world, blend, in_front=True)
    front = [command for command in commands if not command.layer.behind]
    # Gizmos and paths go over whatever could hide the world, and under the text and lines that are drawn after that.
    split = next((len(front) - k for k, c in enumerate(front[::-1]) if c.kind in OPAQUE_KINDS and not c.screen), 0)
    paint_commands(picture, runner.world, view, front[:split], text_scale)
    report = draw_gizmos(GizmoContext(picture, view, runner.scene, runner.world, blend, selection, pointer), gizmos)
    if what_if:
        paint_ghost_3d(picture, what_if, runner.steps)
        paint_paths(picture, view, what_if, runner.steps, text_scale, None if selection is None else selection.bodies)
    paint_commands(picture, runner.world, view, front[split:], text_scale)
    return report


def paint_world(picture: Picture, world: World, view: View, gizmos: Collection[str] = ()) -> Report:
    """Draw a world that belongs to no scene into `picture`, and return what the gizmos have to say."""
    picture.clear(view)
    picture.art(world, 1.0, in_front=False)
    picture.world(world, 1.0, 0)
    picture.art(world, 1.0, in_front=True)
    return draw_gizmos(GizmoContext(picture, view, Scene(), world, 1.0), gizmos)
