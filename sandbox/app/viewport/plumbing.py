"""Marking a level's taps and drains during play, so that its liquid does not come from nowhere and vanish."""

import numpy as np

from sandbox.document.schema import key_of
from sandbox.play.editor.outlines import outline_of, segments_of
from sandbox.play.history.run import Run
from sandbox.render.base.theme import INTERFACE, WORLD
from sandbox.render.base.view import View
from sandbox.render.picture import Picture

NOZZLE_RADIUS = 7
"""The radius of the disc that stands for a tap, in points."""


def mark_plumbing(picture: Picture, view: View, run: Run, scale: float) -> None:
    """Draw a faint outline round each drain of a run's level, and a disc where each of its taps is at present."""
    level, builder = run.document, run.level_builder
    if not level or not builder or builder.world is not run.world:
        return
    if level.drains:
        pixels = view.to_pixels(segments_of([line for drain in level.drains for line in outline_of(level, drain)]))
        picture.strokes(pixels[:, 0], pixels[:, 1], 0.8 * scale, INTERFACE["error"], opacity=0.6)
    emitters = (builder.liquids.made[key_of(tap)] for tap in level.taps)
    if places := [emitter.position for emitter in emitters if emitter.alive]:
        nozzles = view.to_pixels(np.array(places))
        picture.outlined(nozzles, nozzles, NOZZLE_RADIUS * scale, WORLD["joint"])
