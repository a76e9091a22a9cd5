"""The tools of Edit mode, and the gesture with which they draw and join."""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from sandbox.app.editing.gestures import Gesture, size_text
from sandbox.app.editing.snapping import rounded
from sandbox.app.editing.stage import Stage
from sandbox.document.schema import Document, Key, Options, Point, Tap, key_of
from sandbox.physics.base.checks import SIZE
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.editor import drawing, joining, outlines, pouring
from sandbox.play.editor.drawing import Sketch
from sandbox.play.editor.edits import with_things
from sandbox.render.base.theme import PALETTE

MAX_POINTS = 3000
COLORS = [f"#{color & 0xFFFFFF:06x}" for color in PALETTE]


class Tool(NamedTuple):
    """A tool's shortcut key, and the instructions that are shown while it is chosen."""

    key: str
    advice: str


SELECT = "select"
_OVERLAP = "Click where two bodies overlap, or drag from one to the other"
TOOLS = {
    SELECT: Tool(
        "g", "Click or drag round things. Shift adds, and a double click takes the moving parts that are joined"
    ),
    "marker": Tool("m", "Click to mark a place, which the scene's code finds by its name"),
    "box": Tool("u", "Drag from corner to corner"),
    "circle": Tool("o", "Drag from the centre"),
    "capsule": Tool("c", "Drag from end to end"),
    "polygon": Tool("y", "Click each corner and then the first again, or drag round an outline"),
    "terrain": Tool("t", "Drag along the surface of the ground, or click its points and then the last again"),
    "rope": Tool("l", "Drag from one thing to another, by any way round"),
    "cloth": Tool("q", "Drag from corner to corner. It hangs from its top corners"),
    "soft body": Tool("b", "Drag from corner to corner"),
    "hinge": Tool("h", f"{_OVERLAP}. One body alone is pinned to the world"),
    "weld": Tool("e", _OVERLAP),
    "wheel": Tool("w", "Click where a wheel overlaps its chassis, or drag from one to the other"),
    "slider": Tool("s", "Drag from a body, as far as it should be able to slide"),
    "rod": Tool("d", "Drag from one thing to another"),
    "spring": Tool("j", "Drag from one thing to another"),
    "gear": Tool("a", "Drag from one wheel to another"),
    "pulley": Tool("k", "Drag from one load to the other"),
    "liquid": Tool("p", "Drag from corner to corner. The liquid fills what no body takes up"),
    "tap": Tool("v", "Click, or drag along the jet. A longer drag makes it faster"),
    "drain": Tool("r", "Drag from corner to corner. Any liquid that gets in there is removed"),
}
MAKERS = drawing.TOOLS | pouring.TOOLS
"""The tools that make one thing, which joins nothing but the ends of a rope."""
FREEHAND = ("polygon", "terrain", "rope")
"""The tools that follow the whole path of a drag."""
BY_CORNERS = ("polygon", "terrain")
"""The tools that also take a series of clicks."""


def sketch_at(stage: Stage, points: list[Vec2], is_freehand: bool = False) -> Sketch:
    """Return a sketch through some points. A new dynamic body gets a density that suits the scene's other bodies."""
    editor, density = stage.editor, pouring.body_density(stage.editor.preview.world)
    # An automatic colour depends on a body's row, so it would change as other bodies come and go.
    color = COLORS[(len(editor.document.bodies) + len(editor.document.fabrics)) % len(COLORS)]
    options: Options = {"color": color} | ({} if density == 1 else {"density": density})
    options = {"kind": "static"} if stage.draws_static else options
    reach = min(max(stage.reach, 10 * SIZE.low), SIZE.high / 100)
    return Sketch(editor.document, editor.preview, points, reach, options, is_freehand)


class Draw(Gesture):
    """A use of a tool that draws or joins. With clicks for corners, it lasts until the outline is closed."""

    def __init__(self, stage: Stage, tool: str) -> None:
        super().__init__(stage)
        self._tool, self.takes_corners = tool, False
        self.points = [self._snapped()]

    def move(self) -> None:
        if self.takes_corners:
            self._show([*self.points, self._snapped()])
        else:
            super().move()

    def drag(self) -> None:
        stage = self.stage
        if self._tool not in FREEHAND:
            self.points[1:] = [self._snapped()]
        elif (stage.cursor - self.points[-1]).length > stage.reach / 3 and len(self.points) < MAX_POINTS:
            self.points.append(rounded(stage.cursor, stage.view))
        self._show(self.points)

    def release(self) -> bool:
        if self.takes_corners:
            if any((self.stage.cursor - self.points[end]).length <= self.stage.reach for end in (0, -1)):
                return self.finish()
            self.points.append(self._snapped())
            return False
        if self._tool in BY_CORNERS and not self.is_dragging:
            self.takes_corners = True
            return False
        if self._tool == "rope" and self.is_dragging:
            self.points.append(self._snapped())
        return self.finish()

    def finish(self) -> bool:
        """Add what has been drawn, and select it."""
        stage, keys = self.stage, set[Key]()

        def added() -> Document:
            things = (MAKERS | joining.TOOLS)[self._tool](self._sketch(self.points))
            keys.add(key_of(things[0]))
            return with_things(stage.editor.document, things)

        stage.session.commit(f"Add a {self._tool}", added, keys)
        return True

    def _snapped(self) -> Vec2:
        """Return the mouse's point. A joint's point snaps only if it then stays on the bodies under the mouse."""
        stage, preview = self.stage, self.stage.editor.preview
        point = stage.snapped(stage.cursor)
        if self._tool in (*joining.TOOLS, "rope"):
            under = [set(preview.bodies_at(at, 0.6 * stage.reach)) for at in (stage.cursor, point)]
            return point if under[0] == under[1] else rounded(stage.cursor, stage.view)
        return point

    def _sketch(self, points: list[Vec2]) -> Sketch:
        return sketch_at(self.stage, points, self._tool in FREEHAND and not self.takes_corners)

    def _show(self, points: list[Vec2]) -> None:
        """Set the lines and the caption to those of the thing that the points would make."""
        lines, last = [np.array(points)], points[-1] - points[-2 if self.takes_corners else 0]
        self.caption = "" if self._tool in FREEHAND and not self.takes_corners else _length_text(last)
        if self._tool in MAKERS and self._tool not in FREEHAND:
            with contextlib.suppress(ValueError):
                (thing,) = MAKERS[self._tool](self._sketch(points))
                lines = outlines.outline_of(self.stage.editor.document, thing)
                size = np.ptp(np.vstack(lines), axis=0)
                captions = {"circle": f"Radius {size[0] / 2:.3g} m", "capsule": self.caption, "marker": ""}
                self.caption = captions.get(self._tool, size_text(*size))
                self.caption = _length_text(thing.velocity, "m/s") if isinstance(thing, Tap) else self.caption
        self.lines = outlines.segments_of(lines)


def _length_text(vector: Point, unit: str = "m") -> str:
    x, y = vector
    return f"{math.hypot(x, y):.3g} {unit} at {math.degrees(math.atan2(y, x)):.0f}°"
