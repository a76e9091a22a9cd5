"""The mouse in Edit mode, which starts and ends gestures, and pans and zooms the view."""

from collections.abc import Callable
from pathlib import Path

import pygame

from sandbox.app.editing.gestures import DRAG_PIXELS, Gesture, point_handle_at, select_gesture
from sandbox.app.editing.sketching import SELECT, Draw, sketch_at
from sandbox.app.editing.stage import Stage
from sandbox.app.viewport.viewport import ZOOM_PER_NOTCH
from sandbox.document.schema import Document, Key, key_of
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.editor import drawing
from sandbox.play.editor.edits import connected, with_things
from sandbox.play.editor.preview import FROM_CODE

DOUBLE_CLICK_SECONDS = 0.35


class Mouse:
    """The chosen tool, and the gesture that is under way. `on_menu` is called for a click of the right button."""

    def __init__(self, stage: Stage, on_menu: Callable[[], object]) -> None:
        self._stage, self._on_menu = stage, on_menu
        self.tool = SELECT
        self.gesture: Gesture | None = None
        self.is_inside = False
        self._is_down = self._has_moved = False
        self._panning: Vec2 | None = None
        """The pixel at which the button for panning went down, while it is held."""
        self._clock, self._last_click = 0.0, (-1.0, Vec2(0.0, 0.0))

    def choose(self, tool: str) -> None:
        self.cancel()
        self.tool = tool

    def cancel(self) -> bool:
        """Give up the gesture that is under way, and return True if there was one."""
        gesture, self.gesture, self._is_down = self.gesture, None, False
        if gesture:
            self._stage.editor.cancel()
        return gesture is not None

    def finish(self) -> None:
        """Close the outline whose corners are being clicked, if there is one."""
        if isinstance(self.gesture, Draw) and self.gesture.takes_corners:
            self.gesture.finish()
            self.gesture = None

    def handle(self, event: pygame.Event, box: pygame.Rect, blocked: bool) -> None:
        """Handle an event. `box` is the stage's rectangle in the window. If `blocked`, presses are ignored."""
        stage = self._stage
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            before, stage.mouse = stage.mouse, Vec2(*event.pos) - box.topleft
            self.is_inside, self._has_moved = box.collidepoint(event.pos), True
            if self._panning:
                stage.view.pan(stage.mouse - before)
            elif isinstance(self.gesture, Draw) or event.type != pygame.MOUSEMOTION:
                self._follow()  # A freehand line needs every point. Other gestures follow once in a frame.
        accepts = self.is_inside and not blocked
        if event.type == pygame.MOUSEBUTTONDOWN and accepts:
            if event.button == pygame.BUTTON_LEFT:
                self._press()
            elif event.button in (pygame.BUTTON_MIDDLE, pygame.BUTTON_RIGHT):
                self._panning = stage.mouse
        elif event.type == pygame.MOUSEBUTTONUP:
            self._release(event.button)
        elif event.type == pygame.MOUSEWHEEL and accepts:
            stage.view.zoom(ZOOM_PER_NOTCH ** min(max(getattr(event, "precise_y", event.y), -50), 50), stage.mouse)
        elif event.type == pygame.WINDOWLEAVE:
            self.is_inside = False
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._panning = None
            self.cancel()
        elif event.type == pygame.DROPFILE:
            self._drop(Path(event.file))

    def advance(self, seconds: float) -> None:
        self._clock += seconds
        self._follow()

    def _follow(self) -> None:
        if self.gesture and self._has_moved:
            self.gesture.move()
        self._has_moved = False

    def _press(self) -> None:
        stage, (when, where), self._is_down = self._stage, self._last_click, True
        is_double = self._clock - when < DOUBLE_CLICK_SECONDS and (stage.mouse - where).length <= DRAG_PIXELS
        self._last_click = (-1.0 if is_double else self._clock, stage.mouse)
        if self.gesture:
            return
        if self.tool != SELECT:
            self.gesture = Draw(stage, self.tool)
        elif not (is_double and self._double_click()):
            self.gesture = select_gesture(stage)

    def _double_click(self) -> bool:
        """Take out the corner under the mouse, or select the parts joined to the thing there. Return True if so."""
        stage, editor = self._stage, self._stage.editor
        if (handle := point_handle_at(stage)) and handle.removed:
            return stage.session.commit("Remove a point", handle.removed)
        key = editor.preview.key_at(stage.cursor, stage.reach)
        if key is None or key == FROM_CODE or len(group := connected(editor.document, {key})) == 1:
            return False
        editor.select(group | (editor.selection if stage.is_shift_held else set()))
        return True

    def _release(self, button: int) -> None:
        stage = self._stage
        if button == pygame.BUTTON_LEFT:
            if self.gesture and self._is_down and self.gesture.release():
                self.gesture = None
            self._is_down = False
        elif self._panning and button in (pygame.BUTTON_MIDDLE, pygame.BUTTON_RIGHT):
            is_click, self._panning = (stage.mouse - self._panning).length <= DRAG_PIXELS, None
            if is_click and button == pygame.BUTTON_RIGHT and not self.cancel():
                key = stage.editor.preview.key_at(stage.cursor, stage.reach)
                if key not in stage.editor.selection:
                    stage.editor.select([key] if key else [])
                self._on_menu()

    def _drop(self, file: Path) -> None:
        """Add a body that looks like a picture, at the mouse or else in the middle of the view."""
        self.cancel()
        stage, keys = self._stage, set[Key]()

        def added() -> Document:
            sketch = sketch_at(stage, [stage.snapped(stage.cursor if self.is_inside else stage.view.center)])
            things = drawing.picture(sketch, file.resolve(), stage.session.level.path.parent)
            keys.update(map(key_of, things))
            return with_things(sketch.document, things)

        stage.session.commit("Add a picture", added, keys)
