"""Painting the stage of Edit mode: the grid, the level, and the marks that only the editor shows."""

import math

import numpy as np
import pygame

from sandbox.app.editing.gestures import Transforming
from sandbox.app.editing.marks import LiquidMarks, Marks, limit_lines
from sandbox.app.editing.mouse import Mouse
from sandbox.app.editing.sketching import SELECT
from sandbox.app.editing.snapping import grid_step
from sandbox.app.editing.stage import MAX_OUTLINED, Stage
from sandbox.app.widgets.shapes import icon
from sandbox.physics.base import checks
from sandbox.physics.base.checks import Floats
from sandbox.play.editor import outlines
from sandbox.play.editor.preview import FROM_CODE
from sandbox.render.base.text import lettering
from sandbox.render.base.theme import GIZMOS, INTERFACE, WORLD, rgb
from sandbox.render.ghosts import paint_paths
from sandbox.render.picture import Picture

ACCENT, WHITE = INTERFACE["accent"], INTERFACE["text"]
MAX_LABELS = 60
"""The number of markers and key bindings on the screen above which their labels are left out."""
MOTOR_RADIUS, ARROW_LENGTH, WELD_SIZE = 12, 30, 4
"""The size of the arrows that show a motor or a thruster, and half that of a weld's cross, in points."""
DRAIN = INTERFACE["error"]
DRAIN_FILL = checks.color("color", f"#{DRAIN:06x}38")
_ARC = np.linspace(0.1 * math.pi, 0.9 * math.pi, 9)


class Painter:
    """Paints the stage into its `picture`."""

    def __init__(self, stage: Stage, mouse: Mouse) -> None:
        self._stage, self._mouse, self.picture = stage, mouse, Picture()
        self._marks: tuple[Marks, LiquidMarks] | None = None

    def paint(self, is_hovering: bool) -> None:
        """Paint one frame. If `is_hovering`, what is under the mouse is marked."""
        stage, preview, gesture = self._stage, self._stage.editor.preview, self._mouse.gesture
        self.picture.clear(stage.view, stage.scale)
        self._grid()
        for in_front in (False, True):  # All the art goes behind, so that it hides nothing that is being edited.
            self.picture.art(preview.world, 1.0, in_front)
        self.picture.world(preview.world, 1.0, 0)
        if what_if := stage.session.time.what_if:
            paint_paths(self.picture, stage.view, what_if, stage.session.runner.steps, stage.scale)
        if not self._marks or self._marks[0].document is not preview.document:
            self._marks = Marks(preview.document), LiquidMarks(preview)
        marks, liquid_marks = self._marks
        self._regions(liquid_marks)
        if is_hovering and not gesture:
            self._hover()
        self._lines(stage.selected.segments, 0.9, ACCENT)
        has_handles = self._mouse.tool == SELECT and not (isinstance(gesture, Transforming) and gesture.is_dragging)
        if has_handles:
            self._frame()
        self._limits()
        self._jets(liquid_marks)
        self._level_marks(marks)
        self._labels(marks)
        if has_handles:
            self._handles()
        if gesture:
            self._lines(gesture.lines, 0.8, WHITE)
        if stage.snapping.target and (gesture or (is_hovering and self._mouse.tool != SELECT)):
            self._dots([stage.snapping.target], 3.5, INTERFACE["warning"])

    def _grid(self) -> None:
        """Draw the lines that points snap to. Those at multiples of the next power of ten are brighter."""
        view, surface, step = self._stage.view, self.picture.surface, grid_step(self._stage.view)
        surface.fill(rgb(WORLD["sky"]))
        major = 10 ** math.floor(math.log10(step) + 1.01)
        for spacing, color in ((step, WORLD["grid"]), (major, INTERFACE["raised"]), (math.inf, INTERFACE["hovered"])):
            for axis, (origin, size) in enumerate(zip(view.origin, view.size, strict=True)):
                pixels = spacing * view.scale
                for at in np.arange(origin % pixels, size, pixels).tolist() if pixels < math.inf else [origin]:
                    if 0 <= at < size:
                        surface.fill(rgb(color), (0, at, view.size[0], 1) if axis else (at, 0, 1, view.size[1]))

    def _regions(self, marks: LiquidMarks) -> None:
        """Draw the outline of each liquid's shapes. Draw each drain as a tinted patch, with the icon of its tool."""
        view, picture = self._stage.view, self.picture
        for segments, color in marks.pools:
            self._lines(segments, 0.6, color, 0.8)
        self._lines(outlines.segments_of(marks.drains), 0.8, DRAIN)
        image = icon("drain", round(16 * self._stage.scale), DRAIN)
        for pixels in map(view.to_pixels, marks.drains):
            picture.polygon(pixels[:-1], DRAIN_FILL)
            middle = (pixels.min(axis=0) + pixels.max(axis=0)) / 2
            if (np.ptp(pixels, axis=0) > image.width).all() and ((middle >= 0) & (middle < view.size)).all():
                picture.surface.blit(image, image.get_rect(center=middle.tolist()))

    def _jets(self, marks: LiquidMarks) -> None:
        """Draw each nozzle as a disc with an arrow for its velocity, and dots along the path of its jet."""
        if len(marks.nozzles):
            view, scale, picture = self._stage.view, self._stage.scale, self.picture
            nozzles, tips, drops = map(view.to_pixels, (marks.nozzles, marks.tips, marks.drops.reshape(-1, 2)))
            picture.strokes(drops, drops, 1.6 * scale, marks.colors.repeat(marks.drops.shape[1]), opacity=0.8)
            picture.outlined(nozzles, tips, 1.1 * scale, marks.colors, 8 * scale)
            picture.outlined(nozzles, nozzles, 7 * scale, WHITE)
            picture.strokes(nozzles, nozzles, 5 * scale, marks.colors)

    def _level_marks(self, marks: Marks) -> None:
        view, scale, picture = self._stage.view, self._stage.scale, self.picture
        if region := marks.document.options.get("view"):
            self._lines(outlines.segments_of([outlines.rectangle(*region)]), 0.5, INTERFACE["muted"], 0.35)
        self._lines(marks.gears, 0.6, WORLD["joint"], 0.7)
        self._dots(marks.markers, 4, INTERFACE["warning"])
        if len(marks.welds):
            pixels, arms = view.to_pixels(marks.welds)[:, None], np.array([(1, 1), (1, -1)]) * WELD_SIZE * scale
            picture.outlined((pixels - arms).reshape(-1, 2), (pixels + arms).reshape(-1, 2), 1.1 * scale, WHITE)
        if len(marks.turning):  # An arc passes over the joint, and its arrow shows which way the motor turns.
            angles = np.where(marks.turning[:, 2:] > 0, _ARC, _ARC[::-1])
            arcs = (
                view.to_pixels(marks.turning[:, :2])[:, None]
                + np.stack([np.cos(angles), -np.sin(angles)], -1) * MOTOR_RADIUS * scale
            )
            picture.outlined(arcs[:, :-3].reshape(-1, 2), arcs[:, 1:-2].reshape(-1, 2), 0.9 * scale, GIZMOS["motor"])
            tips = arcs[:, -3] + 1.3 * (arcs[:, -1] - arcs[:, -3])
            picture.outlined(arcs[:, -3], tips, 0.9 * scale, GIZMOS["motor"], 7 * scale)
        if len(marks.pushing):
            starts = view.to_pixels(marks.pushing[:, :2])
            ends = starts + marks.pushing[:, 2:] * (1, -1) * ARROW_LENGTH * scale
            picture.outlined(starts, ends, 0.9 * scale, GIZMOS["motor"], 7 * scale)

    def _limits(self) -> None:
        stage = self._stage
        if len(lines := limit_lines(stage.editor.preview, stage.editor.selection, stage.scale / stage.view.scale)):
            pixels = stage.view.to_pixels(lines)
            self.picture.outlined(pixels[:, 0], pixels[:, 1], 0.7 * stage.scale, GIZMOS["limit"])

    def _labels(self, marks: Marks) -> None:
        """Draw each marker's name below the marker, and each key above its motor's arrow."""
        view, scale, picture = self._stage.view, self._stage.scale, self.picture
        pixels = view.to_pixels(marks.label_places)
        shown = np.flatnonzero(((pixels >= 0) & (pixels < view.size)).all(axis=1))
        for index in shown.tolist() if len(shown) <= MAX_LABELS else ():
            is_marker = index < len(marks.markers)
            color, size, drop = (INTERFACE["warning"], 12, 16) if is_marker else (GIZMOS["motor"], 11, -23)
            image = lettering(marks.labels[index][:40], round(size * scale), color)
            box = image.get_rect(center=(pixels[index] + (0, drop * scale)).tolist())
            pygame.draw.rect(picture.surface, rgb(INTERFACE["background"]), box.inflate(6 * scale, 0), border_radius=4)
            picture.surface.blit(image, box)

    def _hover(self) -> None:
        stage, preview = self._stage, self._stage.editor.preview
        if self._mouse.tool != SELECT:
            self._dots([stage.snapped(stage.cursor)], 1.5, WHITE)
        elif (key := preview.key_at(stage.cursor, stage.reach)) and key != FROM_CODE:
            self._lines(preview.segments(key), 0.7, WHITE, 0.6)

    def _frame(self) -> None:
        stage = self._stage
        if frame := stage.selected.frame:
            corners = [stage.side_handle(frame, side) for side in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]
            stalk = [stage.side_handle(frame, (0, 1)), stage.turn_handle(frame)]
            self._lines(outlines.segments_of([np.array(corners), np.array(stalk)]), 0.5, ACCENT, 0.6)

    def _handles(self) -> None:
        stage = self._stage
        if frame := stage.selected.frame:
            self._dots([stage.side_handle(frame, side) for side in frame.sides], 3, WHITE)
            self._dots([stage.turn_handle(frame)], 4.5, ACCENT)
        handles = stage.point_handles()
        self._dots([handle.position for handle in handles if handle.is_new], 2, INTERFACE["muted"])
        self._dots([handle.position for handle in handles if not handle.is_new], 3.2, ACCENT)

    def _lines(self, segments: Floats, radius: float, color: int, opacity: float = 1.0) -> None:
        """Draw segments that are given in world coordinates. One that has no length is drawn as a halo."""
        if len(segments):
            pixels, scale = self._stage.view.to_pixels(segments), self._stage.scale
            is_dot = np.abs(pixels[:, 0] - pixels[:, 1]).max(axis=1) < 1e-3
            self.picture.strokes(pixels[~is_dot, 0], pixels[~is_dot, 1], radius * scale, color, opacity=opacity)
            radius, strength = (9, 0.35) if is_dot.sum() <= MAX_OUTLINED else (2.5, 1)
            self.picture.strokes(
                pixels[is_dot, 0], pixels[is_dot, 1], radius * scale, color, opacity=strength * opacity
            )

    def _dots(self, points: object, radius: float, color: int) -> None:
        pixels = self._stage.view.to_pixels(np.array(points, float).reshape(-1, 2))
        if len(pixels):
            self.picture.outlined(pixels, pixels, radius * self._stage.scale, color)
