"""The part of the window in which a level is edited: its view, its mouse, and the geometry of the selection."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sandbox.app.editing.session import Session
from sandbox.app.editing.snapping import Snapping
from sandbox.app.viewport.viewport import PICK_RADIUS
from sandbox.document.schema import Body, Document, Fabric, Key, Region
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.editor.editor import Editor
from sandbox.play.editor.handles import Frame, PointHandle, frame_of, point_handles
from sandbox.render.base.view import FARTHEST, View

FRAME_MARGIN, TURN_HANDLE = 7, 26
"""How far the handles for resizing and for turning stand off from the selection, in points."""
MAX_OUTLINED = 100
MIN_EDGE_PIXELS = 30
"""The length below which an edge has no handle in its middle."""


class Selected:
    """The geometry of one selection in one document. Each part is worked out when it is first needed."""

    def __init__(self, editor: Editor) -> None:
        self.document: Document = editor.preview.document
        self.keys, self.things, self._preview = editor.selection, editor.selected, editor.preview

    @cached_property
    def segments(self) -> Floats:
        """The outlines of the selected things. In a large selection, a dot at its origin stands for each body."""
        is_large = len(self.keys) > MAX_OUTLINED
        dots = [[thing.position] * 2 for thing in self.things if is_large and isinstance(thing, Body)]
        outlined = (key for key in self.keys if not is_large or key[0] != "bodies")
        return np.concatenate([np.array(dots, float).reshape(-1, 2, 2), *map(self._preview.segments, outlined)])

    @cached_property
    def frame(self) -> Frame | None:
        """The frame to turn and resize by. A lone joint, marker, rope or tap has none, nor has a captured liquid."""
        first = self.things[0] if self.things else None
        is_solid = isinstance(first, Body) or (isinstance(first, Fabric) and "points" not in first.options)
        is_solid |= isinstance(first, Region) and bool(first.shapes)
        return frame_of(self.document, self.things, self.segments) if is_solid or len(self.things) > 1 else None

    @cached_property
    def points(self) -> list[PointHandle]:
        return point_handles(self.document, self.things[0]) if len(self.things) == 1 else []


@dataclass
class Stage:
    """What the gestures, the commands and the marks of Edit mode share."""

    session: Session
    view: View
    snapping: Snapping = field(default_factory=Snapping)
    mouse: Vec2 = Vec2(-1.0, -1.0)  # noqa: RUF009 (it is immutable)
    """The mouse's position in the view, in pixels."""
    scale: float = 1.0
    """The number of pixels in a point."""
    is_shift_held: bool = False
    draws_static: bool = False
    """Whether new bodies are static."""
    _selected: Selected | None = None
    _window: tuple[int, int] | None = None
    """The size of the window that the view's scale suits."""
    _fitted: tuple[Vec2, float] | None = None
    """The width and height that were kept in view when the window last changed, in metres, and the scale for that."""

    def show(self, view: View) -> None:
        """Take the place and the scale of a view. Any other view than the stage's own suits the window as it is."""
        if view is not self.view:
            self.view.center, self.view.scale, self._window = view.center, view.scale, None

    def place(self, size: tuple[int, int], window: tuple[int, int]) -> None:
        """Set the view's size, in pixels. If the window's size has changed, zoom so that what was in view stays so."""
        view, extent = self.view, Vec2(*self.view.size) / self.view.scale
        view.size = (max(size[0], 1), max(size[1], 1))
        if self._window not in (None, window):
            extent = self._fitted[0] if self._fitted and self._fitted[1] == view.scale else extent
            view.fit(view.center - extent / 2, view.center + extent / 2)
            self._fitted = extent, view.scale
        self._window = window

    @property
    def editor(self) -> Editor:
        return self.session.editor

    @property
    def cursor(self) -> Vec2:
        """The mouse's position in the world, within the range that the engine accepts."""
        return Vec2(*np.clip(self.view.to_world(self.mouse), -FARTHEST, FARTHEST).tolist())

    @property
    def reach(self) -> float:
        """The pick radius, in metres."""
        return PICK_RADIUS * self.scale / self.view.scale

    @property
    def selected(self) -> Selected:
        known, editor = self._selected, self.editor
        if not known or known.document is not editor.preview.document or known.keys is not editor.selection:
            known = self._selected = Selected(editor)
        return known

    def snapped(self, point: Vec2, ignored: frozenset[Key] | set[Key] = frozenset()) -> Vec2:
        return self.snapping.point(point, self.view, self.editor.preview, ignored)

    def side_handle(self, frame: Frame, side: tuple[int, int]) -> Vec2:
        """Return where the handle for one side or corner of a frame is, in the world."""
        return frame.at(side) + Vec2(*side).rotated(frame.angle) * (FRAME_MARGIN * self.scale / self.view.scale)

    def turn_handle(self, frame: Frame) -> Vec2:
        return frame.at((0, 1)) + Vec2(0, TURN_HANDLE * self.scale / self.view.scale).rotated(frame.angle)

    def point_handles(self) -> list[PointHandle]:
        """Return the selection's handles for points, without those in the middle of edges that are short on screen."""
        handles, least = self.selected.points, MIN_EDGE_PIXELS * self.scale / self.view.scale / 2
        middles = [handle for handle in handles if handle.is_new]
        corners = handles[: len(handles) - len(middles)]
        return corners + [
            mid for mid, end in zip(middles, corners, strict=False) if (mid.position - end.position).length > least
        ]
