"""The drags of the select tool. Each shows its edit while the mouse moves, and commits it as one step of undo."""

import contextlib
import math
from abc import ABC, abstractmethod

import numpy as np

from sandbox.app.editing.stage import Stage
from sandbox.document.schema import Body, Document, Key, Liquid
from sandbox.document.transforms import Transform
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.editor import outlines
from sandbox.play.editor.edits import with_parts
from sandbox.play.editor.handles import Frame, PointHandle
from sandbox.play.editor.moving import transformed
from sandbox.play.editor.preview import FROM_CODE

DRAG_PIXELS = 4
"""The distance that the mouse must move for a click to become a drag."""
MAX_LIVE_THINGS = 100
"""The number of things above which only their outline follows the mouse, until the button is released."""
FROM_CODE_MESSAGE = "This comes from the scene's code, so it is changed there. You can still snap to it."


class Gesture(ABC):
    """What happens from a press of the left button until its release."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.start, self._pressed_at = stage, stage.cursor, stage.mouse
        self.is_dragging = False
        self.lines: Floats = np.zeros((0, 2, 2))
        """The segments to draw for the gesture, in world coordinates."""
        self.caption = ""
        """The sizes to show beside the mouse."""

    def move(self) -> None:
        self.is_dragging |= (self.stage.mouse - self._pressed_at).length > DRAG_PIXELS * self.stage.scale
        if self.is_dragging:
            self.drag()

    @abstractmethod
    def drag(self) -> None:
        """Follow the mouse."""

    @abstractmethod
    def release(self) -> bool:
        """Handle the release of the button, and return True if the gesture is over."""


class Marquee(Gesture):
    """A drag over empty space, which selects what lies inside its rectangle."""

    def __init__(self, stage: Stage, is_on_code: bool) -> None:
        super().__init__(stage)
        self._is_on_code = is_on_code

    def drag(self) -> None:
        self.lines = outlines.segments_of([outlines.rectangle(self.start, self.stage.cursor)])

    def release(self) -> bool:
        editor, corners = self.stage.editor, np.array([self.start, self.stage.cursor])
        inside = editor.preview.keys_within(corners.min(axis=0), corners.max(axis=0)) if self.is_dragging else set()
        editor.select(inside | (editor.selection if self.stage.is_shift_held else set()))
        if self._is_on_code and not self.is_dragging:
            self.stage.session.notify(FROM_CODE_MESSAGE)
        return True


class Transforming(Gesture):
    """A drag that transforms the selection."""

    label = ""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._base, self._selected, self._transform = stage.editor.document, stage.selected, Transform()
        particles = sum(len(thing.positions) for thing in self._selected.things if isinstance(thing, Liquid))
        self._is_live = len(with_parts(self._base, self._selected.keys)) + particles <= MAX_LIVE_THINGS
        self.moving: set[Key] = set(self._selected.keys)
        """The things that have moved with the drag, which it must not snap to."""

    @abstractmethod
    def transform(self) -> Transform:
        """Return the transform for the mouse's position, and set the caption."""

    def drag(self) -> None:
        transform = self.transform()
        if not self._is_live:
            axes = np.array([transform.vector((1, 0)), transform.vector((0, 1))])
            self.lines, self._transform = self._selected.segments @ axes + transform.point((0, 0)), transform
        elif transform != self._transform:
            try:
                document, things = self._edited(transform), self._base.things
                self.moving |= {key for key, thing in document.things.items() if thing is not things[key]}
                self.stage.editor.show(document)
                self._transform = transform
            except ValueError as error:  # The last place that was possible stays, and is what a release commits.
                self.stage.session.refuse(error)

    def release(self) -> bool:
        if self.is_dragging:
            self.stage.session.commit(self.label, lambda: self._edited(self._transform))
        return True

    def _edited(self, transform: Transform) -> Document:
        return transformed(self._base, self._selected.keys, transform)


class Move(Transforming):
    """A drag of a thing. Its nearest corner snaps. If it is held by its centre, that can snap to another point."""

    label = "Move"

    def __init__(self, stage: Stage, key: Key) -> None:
        super().__init__(stage)
        self._key, thing = key, stage.editor.document.things[key]
        corners, center = stage.editor.preview.segments(key).reshape(-1, 2), None
        if isinstance(thing, Body) and thing.shapes:
            corners = outlines.placed(np.vstack([*map(outlines.corners_of, thing.shapes)]), thing.position, thing.angle)
            center = Vec2(*thing.position)
        corner = Vec2(*corners[np.hypot(*(corners - self.start).T).argmin()].tolist())
        is_nearer = center is not None and (center - self.start).length < (corner - self.start).length
        self._held = [center, corner] if center and is_nearer else [corner]

    def transform(self) -> Transform:
        stage, dragged = self.stage, self.stage.cursor - self.start
        for held in self._held:
            shift = stage.snapped(held + dragged, self.moving) - held
            if stage.snapping.target:
                break
        # A drag along one axis must not make the grid pull the thing along the other.
        is_straight = (
            min(map(abs, dragged)) < stage.reach / 2 and stage.snapping.is_active and not stage.snapping.target
        )
        if stage.is_shift_held or is_straight:
            shift = Vec2(shift.x, 0.0) if abs(dragged.x) > abs(dragged.y) else Vec2(0.0, shift.y)
        self.caption = f"{shift.x + 0:+.3g}, {shift.y + 0:+.3g} m"
        return Transform(shift)

    def release(self) -> bool:
        if not self.is_dragging:
            self.stage.editor.select({self._key})
        return super().release()


class Resize(Transforming):
    """A drag of a corner or an edge of the selection's frame. Shift keeps the proportions."""

    label = "Resize"

    def __init__(self, stage: Stage, frame: Frame, side: tuple[int, int]) -> None:
        super().__init__(stage)
        self._frame, self._side = frame, side

    def transform(self) -> Transform:
        stage, frame = self.stage, self._frame
        point = stage.snapped(frame.at(self._side) + stage.cursor - self.start, self.moving)
        transform = frame.resizing(self._side, point, stage.is_shift_held)
        self.caption = size_text(frame.size.x * transform.scale[0], frame.size.y * transform.scale[1])
        return transform


class Turn(Transforming):
    """A drag of the handle above the selection's frame."""

    label = "Turn"

    def __init__(self, stage: Stage, frame: Frame) -> None:
        super().__init__(stage)
        self._frame = frame

    def transform(self) -> Transform:
        (x0, y0), (x1, y1), start = (
            self.start - self._frame.pivot,
            self.stage.cursor - self._frame.pivot,
            self._frame.angle,
        )
        angle = math.remainder(self.stage.snapping.angle(start + math.atan2(y1, x1) - math.atan2(y0, x0)), math.tau)
        self.caption = f"{math.degrees(angle) + 0:.4g}°"
        return Transform(pivot=self._frame.pivot, turn=angle - start)


class DragPoint(Gesture):
    """A drag of a polygon's corner, a rope's point, a joint's anchor or the tip of a tap's jet."""

    def __init__(self, stage: Stage, handle: PointHandle) -> None:
        super().__init__(stage)
        self._handle, self._point = handle, handle.position

    def drag(self) -> None:
        self._point = self.stage.snapped(self.stage.cursor, self.stage.editor.selection)
        self.caption = f"{self._point.x + 0:.4g}, {self._point.y + 0:.4g} m"
        with contextlib.suppress(ValueError):  # An outline that crosses itself is not shown.
            self.stage.editor.show(self._handle.moved(self._point))

    def release(self) -> bool:
        if self.is_dragging:
            self.stage.session.commit("Move a point", lambda: self._handle.moved(self._point))
        return True


def size_text(width: float, height: float) -> str:
    return f"{width:.3g} \u00d7 {height:.3g} m"


def point_handle_at(stage: Stage) -> PointHandle | None:
    """Return the selection's handle for a point that is under the mouse."""
    nearest = min(stage.point_handles(), key=lambda handle: (handle.position - stage.cursor).length, default=None)
    return nearest if nearest and (nearest.position - stage.cursor).length <= 0.6 * stage.reach else None


def handle_gesture(stage: Stage) -> Gesture | None:
    """Return the gesture for the handle that is under the mouse, or None if there is none."""
    if handle := point_handle_at(stage):
        return DragPoint(stage, handle)
    if (frame := stage.selected.frame) is None:
        return None
    if (stage.turn_handle(frame) - stage.cursor).length <= 0.8 * stage.reach:
        return Turn(stage, frame)
    near = (side for side in frame.sides if (stage.side_handle(frame, side) - stage.cursor).length <= 0.6 * stage.reach)
    return Resize(stage, frame, side) if (side := next(near, None)) else None


def select_gesture(stage: Stage) -> Gesture | None:
    """Return the gesture that a press of the select tool starts. Shift and a click only changes the selection."""
    if gesture := handle_gesture(stage):
        return gesture
    editor = stage.editor
    key = editor.preview.key_at(stage.cursor, stage.reach)
    if key is None or key == FROM_CODE:
        return Marquee(stage, is_on_code=key is not None)
    if stage.is_shift_held:
        editor.select(editor.selection ^ {key})
        return None
    if key not in editor.selection:
        editor.select({key})
    return Move(stage, key)
