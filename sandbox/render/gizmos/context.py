"""What every gizmo draws with: the world, the view, the selection, and helpers that keep marks readable."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.base.coordinates import centers_of_mass, lengths_of
from sandbox.physics.base.vec2 import Point
from sandbox.physics.views import body_in_row, state_of
from sandbox.physics.world import World
from sandbox.play.scene.scene import Scene
from sandbox.play.tools.names import name_of
from sandbox.render.base.view import View
from sandbox.render.base.view3d import View3D
from sandbox.render.picture import Picture

SHAFT, HEAD = 1.15, 9.0
"""Half the width of an arrow's shaft, and the length of its head, in points."""
HOVER_RADIUS = 11.0
"""The distance from a mark within which the mouse gets the mark's numbers, in points."""
TIE_BREAK = 0.02
"""The largest fixed bonus that a mark's strength gets. Without it, marks of equal strength would flicker in turns."""
ARC_PIECES = 9


class Selection(NamedTuple):
    """The rows of the bodies and joints to which gizmos and What if paths are limited."""

    bodies: tuple[int, ...] = ()
    joints: tuple[int, ...] = ()


class Hover(NamedTuple):
    """The mark that is nearest to the mouse."""

    distance: float
    pixel: Floats
    text: str


@dataclass
class GizmoContext:
    """One frame's drawing of the gizmos. Marks are sized in points, so they look the same at any zoom."""

    picture: Picture
    view: View
    scene: Scene
    world: World
    blend: float
    selection: Selection | None = None
    pointer: Point | None = None
    """The mouse's position in the picture, in pixels."""

    def __post_init__(self) -> None:
        self.state = state_of(self.world)
        self.unit = self.picture.zoom
        """The number of pixels in a point."""
        self.hovers: dict[str, Hover] = {}
        """The mark under the mouse, for each topic that has one."""
        self.shared: dict[str, Any] = {}
        """The results that one gizmo keeps for another."""

    # Finding what to draw

    def column(self, name: str) -> Any:
        """Return one field of every body."""
        return self.state.bodies.column(name)

    def is_selected(self, rows: Any) -> Any:
        """Return whether each of some bodies is in the selection. With no selection, they all are."""
        return np.ones(len(rows), bool) if self.selection is None else np.isin(rows, self.selection.bodies)

    def selected(self, mask: Any) -> Any:
        """Return the rows of the selected bodies for which a mask is True."""
        rows = np.flatnonzero(mask)
        return rows[self.is_selected(rows)]

    def drawn_points(self, points: Floats, rows: Any) -> Floats:
        """Shift points that move with the bodies in `rows` to where those bodies are drawn, between two steps."""
        drawn_points: Floats = points + self._blend_offsets.take(rows, axis=0)
        return drawn_points

    def centers(self, rows: Any) -> Floats:
        """Return where the centres of mass of some bodies are drawn, in world coordinates."""
        return self.drawn_points(centers_of_mass(self.state, rows), rows)

    def strongest(self, points: Floats, strengths: Floats, spacing: Any, rows: Any = None, growth: Any = 1.6) -> Any:
        """Return the indices of the world points to mark, which are the strongest in each patch of the picture.

        No point is kept within `spacing` points of a stronger one, or within `growth` times that in a crowd. `rows` are
        the bodies that the points belong to. In 3D, a point is dropped if it is deeper behind the visible surface than
        its body is wide.
        """
        pixels = self.view.to_pixels(points)
        if isinstance(self.view, View3D) and rows is not None and self.selection is None:
            depths = (points - self.view.eye) @ self.view.axes[2]
            slack = np.maximum(2 * self.column("max_extent")[rows], 0.01 * depths)
            pixels[depths - slack > self.picture.depths_at(pixels)] = np.nan
        phases = (np.arange(len(points)) if rows is None else rows) * 0.618034
        strengths = strengths * (1 + TIE_BREAK * (phases - np.floor(phases)))
        return self.picture.thin(pixels, strengths, spacing * self.unit, growth)

    # Drawing

    def arrows(self, points: Floats, vectors: Floats, lengths: Any, color: int) -> tuple[Floats, Floats]:
        """Draw arrows from world points along world vectors, and return their two ends in pixels.

        `lengths` are in points. In 3D, an arrow that points towards or away from the eye is shorter.
        """
        directions = self.view.slant(points, vectors / np.maximum(lengths_of(vectors), 1e-300)[:, None])
        slants = np.maximum(lengths_of(directions), 1e-9)
        sizes = np.maximum(np.minimum(slants, 1) * lengths, 1.4 * HEAD) * self.unit
        starts = self.view.to_pixels(points)
        ends = starts + directions * (sizes / slants)[:, None]
        self.picture.outlined(starts, ends, SHAFT * self.unit, color, HEAD * self.unit)
        return starts, ends

    def arcs(self, centers: Floats, firsts: Floats, seconds: Floats, sweeps: Any, color: int, head: bool) -> None:
        """Draw arcs about pixel positions. Each starts at the offset `firsts`, and turns towards the offset `seconds`.

        The two offsets are a quarter of a turn apart, and `sweeps` are in radians.
        """
        angles = (np.reshape(sweeps, (-1, 1)) * np.linspace(0, 1, 2 * ARC_PIECES + 1))[..., None]
        points = centers[:, None] + firsts[:, None] * np.cos(angles) + seconds[:, None] * np.sin(angles)
        starts, ends, heads = points[:, :-1].reshape(-1, 2), points[:, 1:].reshape(-1, 2), 0.0
        if head:
            tangents = points[:, -1] - points[:, -2]
            tips = points[:, -1] + tangents * (0.8 * HEAD * self.unit / np.maximum(lengths_of(tangents), 1e-9))[:, None]
            heads = np.repeat([0.0, HEAD * self.unit], [len(starts), len(tips)])  # type: ignore[assignment]
            starts, ends = np.vstack([starts, points[:, -1]]), np.vstack([ends, tips])
        self.picture.outlined(starts, ends, 0.85 * SHAFT * self.unit, color, heads)

    def boxes(self, lows: Floats, highs: Floats, color: int, opacity: float) -> None:
        """Draw the outlines of axis-aligned boxes, which are given in world coordinates."""
        if self.state.dimensions == 2:
            self.picture.rectangles(self.view.to_pixels(lows), self.view.to_pixels(highs), color, opacity)
            return
        corners = np.indices((2, 2, 2)).reshape(3, -1).T
        pixels = self.view.to_pixels(np.where(corners[:, None], highs, lows))
        edges = np.nonzero(np.triu(np.abs(corners[:, None] - corners).sum(axis=2) == 1))
        starts, ends = (pixels[end].reshape(-1, 2) for end in edges)
        self.picture.strokes(starts, ends, 0.5, color, opacity=opacity / 2)

    # Hovering

    def explain(self, topic: str, starts: Floats, ends: Floats, describe: Callable[[int], str]) -> None:
        """Note the numbers of the mark under the mouse, if any. `describe` gives them for the index of a mark.

        Each mark is a line between two pixel positions. A topic keeps only its nearest mark.
        """
        if self.pointer is None or not len(starts):
            return
        with np.errstate(all="ignore"):
            along, offsets = ends - starts, np.subtract(self.pointer, starts)
            fractions = ((offsets * along).sum(axis=1) / np.maximum((along * along).sum(axis=1), 1e-9)).clip(0, 1)
            distances = np.nan_to_num(lengths_of(offsets - along * fractions[:, None]), nan=np.inf)
        index = int(distances.argmin())
        if distances[index] < (self.hovers[topic].distance if topic in self.hovers else HOVER_RADIUS * self.unit):
            self.hovers[topic] = Hover(distances[index], starts[index], describe(index))

    def name(self, row: int) -> str:
        """Return the scene's name for the body in a row."""
        body = body_in_row(self.world, int(row))
        return name_of(self.scene, body) if body else "a removed body" if row else "the world"

    @functools.cached_property
    def _blend_offsets(self) -> Any:
        """The offset from each body's latest position to its drawn position."""
        return (self.column("position") - self.column("previous_position")) * (self.blend - 1)


def amount(value: float, unit: str) -> str:
    """Format a non-negative value with three significant figures, a metric prefix and a unit."""
    for prefix, size in (("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1.0), ("m", 1e-3)):
        if value >= 0.9995 * size:
            return f"{value / size:.3g} {prefix}{unit}"
    return f"{value:.2g} {unit}"


def components(vector: Floats) -> str:
    """Format a vector's components, each to a hundredth."""
    return f"({', '.join(f'{part:z.2f}' for part in vector)})"
