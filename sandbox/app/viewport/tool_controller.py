"""The mouse tools, and the controller that turns a drag of the mouse into a use of the chosen tool."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pygame

from sandbox.physics.base.checks import SIZE
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.views import dimensions_of
from sandbox.play.history.actions import MAX_POINTS
from sandbox.play.runner.runner import Runner
from sandbox.play.tools.tools import BLAST_SIZE, CLICKED_SIZE, radius_of
from sandbox.render.base.theme import INTERFACE, WORLD
from sandbox.render.base.view import View
from sandbox.render.picture import Picture


class Tool(NamedTuple):
    """A tool's shortcut key, and the instructions in its tooltip."""

    key: int
    advice: str


GRAB = "grab"
TOOLS = {
    GRAB: Tool(pygame.K_g, "drag to throw, with the wheel to turn; click to inspect"),
    "cut": Tool(pygame.K_k, "swipe through ropes, cloth and springs"),
    "pin": Tool(pygame.K_n, "click to pin a thing in place, or to take a pin out"),
    "blast": Tool(pygame.K_b, "click, or drag for a larger one"),
    "delete": Tool(pygame.K_DELETE, "click a body, rope or joint"),
    "box": Tool(pygame.K_u, "drag from corner to corner"),
    "circle": Tool(pygame.K_o, "drag from the centre"),
    "polygon": Tool(pygame.K_y, "drag round an outline"),
    "hinge": Tool(pygame.K_h, "click where two things overlap, or drag from one to the other"),
    "rope": Tool(pygame.K_l, "drag from one thing to another, by any way round"),
    "spring": Tool(pygame.K_j, "drag from one thing to another"),
}
CUT_TRAIL_POINTS = 12
"""The number of recent points that are drawn as the trail of the cut tool."""
RING = np.exp(1j * np.linspace(0, math.tau, 65)).view(float).reshape(-1, 2)
"""The points of a closed unit circle, as an array of shape (65, 2)."""


class ToolController:
    """The chosen tool, and the stroke that the user is drawing with it.

    The grab tool acts through each step's `Input`. Every other tool acts through `Runner.use`, so it also works while
    the scene is paused.
    """

    def __init__(self, runner: Runner, notify: Callable[[str], None]) -> None:
        self._runner, self._notify = runner, notify
        self.tool = GRAB
        self._points: list[Vec2] = []
        self._pick_radius = 1.0

    def choose(self, tool: str) -> None:
        """Select a tool, or the grab tool if that tool is not on offer. Cancel any stroke in progress."""
        self.tool, self._points = tool if tool in self.offered else GRAB, []

    @property
    def offered(self) -> list[str]:
        """The names of the available tools. A 3D scene has only the grab tool."""
        return list(TOOLS) if dimensions_of(self._runner.world) == 2 else [GRAB]

    def press(self, point: Vec2, reach: float) -> None:
        """Start a stroke at a point in the world. `reach` is the pick radius, in metres."""
        self._points, self._pick_radius = [point], min(max(reach, 10 * SIZE.low), SIZE.high / 100)

    def drag(self, point: Vec2) -> None:
        """Extend the stroke if the mouse has moved far enough. The cut tool cuts along each new segment at once."""
        if self._points and (point - self._points[-1]).length > self._pick_radius / 3:
            self._points = [*self._points[: MAX_POINTS - 2], point]
            if self.tool == "cut":
                self._use(self._points[-2:])
                del self._points[:-CUT_TRAIL_POINTS]

    def release(self, point: Vec2) -> None:
        """End the stroke, and apply the tool."""
        points, self._points = self._points, []
        if points:
            freehand = self.tool in ("polygon", "rope")
            self._use([*points, point] if freehand else [points[-1 if self.tool == "cut" else 0], point])

    def draw(self, picture: Picture, view: View, scale: float) -> None:
        """Draw a preview of the stroke in progress, such as the outline of the box that it will create."""
        if not self._points:
            return
        points, (start, end) = np.array(self._points), (self._points[0], self._points[-1])
        if self.tool in ("circle", "blast"):
            size = radius_of(self._points, self._pick_radius, BLAST_SIZE if self.tool == "blast" else CLICKED_SIZE)
            points = RING * size + start
        elif self.tool == "box":
            points = np.array([start, (end.x, start.y), end, (start.x, end.y), start])
        elif self.tool in ("hinge", "spring"):
            points = points[[0, -1]]
        elif self.tool == "polygon":
            points = np.vstack([points, start])
        elif self.tool in ("pin", "delete"):
            return
        pixels = view.to_pixels(points)
        color = {"cut": INTERFACE["error"], "blast": INTERFACE["warning"], "rope": WORLD["rope"]}.get(self.tool)
        widths = np.linspace(0.3, 2, len(pixels) - 1) if self.tool == "cut" else 1.2
        picture.strokes(pixels[:-1], pixels[1:], widths * scale, color or INTERFACE["accent"])

    def _use(self, points: list[Vec2]) -> None:
        try:
            self._runner.use(self.tool, *points, reach=self._pick_radius)
        except ValueError as error:
            self._notify(str(error))
