"""Tuning backwards with the mouse: the user drags a point of a What if path, and the sandbox finds the values."""

import threading
from typing import Any, NamedTuple

import numpy as np
import pygame
from pygame import FRect

from sandbox.app.panels.fit_card import CANCEL, KEEP, UNDO, Card, draw_card, result_card, searching_card
from sandbox.app.panels.tuning_panel import MAX_TICKED, TuningPanel
from sandbox.app.viewport.tool_controller import GRAB, RING
from sandbox.app.viewport.viewport import CLICK_TOLERANCE, PICK_RADIUS, Viewport
from sandbox.app.widgets.ui import Ui
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.geometry.shapes import Circle
from sandbox.physics.views import body_in_row, convex_pieces, dimensions_of
from sandbox.play.measure.path_fit import Goal, PathFit
from sandbox.play.measure.search import load_optimizer
from sandbox.play.runner.internals import tuning_of
from sandbox.render.base.theme import INTERFACE, WORLD
from sandbox.render.base.view import View
from sandbox.render.base.view3d import View3D
from sandbox.render.picture import Picture

SEARCH_SECONDS, DRAG_SECONDS = 0.04, 0.012
"""The real time that a frame gives to a search after the drop, and while the mouse is still on a path, in seconds."""
TOLERANCE = 7
"""The largest miss that counts as none, in pixels. A hand does not aim more finely without zooming in."""
SHOWN_TRIALS = 8
"""The number of recent trials whose paths are drawn faintly."""
PROMPT = Card("Which values may change?", [f"Tick up to {MAX_TICKED} of them in the Tune panel."], "warning", (CANCEL,))


class Handle(NamedTuple):
    """A point of a path, which is the position of one body at one step."""

    row: int
    step: int
    point: Floats


class PathDragger:
    """The handle on What if's paths, the search that dragging it starts, and the card that reports the outcome."""

    def __init__(self, viewport: Viewport, panel: TuningPanel) -> None:
        self._viewport, self._panel, self._runner, self._time = viewport, panel, viewport.runner, viewport.time
        panel.keep_previewed = self.keep
        self.covered = FRect(0, 0, 0, 0)
        """The area that the card covers. Clicks there go to the card instead of the scene."""
        self._mouse = np.full(2, -1.0)
        self._press: Floats | None = None
        """The pixel at which the handle was pressed, for as long as the button is down."""
        self._handle: Handle | None = None
        self._goal: Goal | None = None
        self._fit: PathFit | None = None
        self._result: Card | None = None
        self._result_key: object = None
        """The state of the run that the result describes. The result is dropped when the run changes."""
        self._before: dict[str, Any] = {}
        self._import: threading.Thread | None = None
        """The thread that imports SciPy ahead of the first search. It runs none of the scene's code."""

    @property
    def is_busy(self) -> bool:
        """Whether the picture may change without any input."""
        return self._handle is not None and self._result is None

    @property
    def needs_ticks(self) -> bool:
        """Whether a point has been dropped, and the search waits for the user to tick a tunable."""
        return self._is_dropped and not self._panel.ticked

    @property
    def _is_dropped(self) -> bool:
        return self._goal is not None and self._press is None and self._result is None

    def cancel(self) -> bool:
        """Drop any drag, search or card, and return whether there was one."""
        was_active = bool(self._goal or self._result)
        self._clear()
        return was_active

    def keep(self) -> None:
        """End a search whose best values the sliders show, and give the scene those values."""
        if self._fit and self._panel.previewed:
            self._finish(self._fit)

    def handle(self, event: pygame.Event, blocked: bool) -> None:
        """Follow the mouse. The viewport gets the same events, so that a click on a path still selects the body."""
        if event.type == pygame.WINDOWFOCUSLOST and self._press is not None:
            self._clear()
        if event.type not in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            return
        mouse = np.subtract(event.pos, self._viewport.box.topleft, dtype=float)
        self._mouse, has_moved = mouse, (mouse != self._mouse).any()
        is_press = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        if self._handle and self._press is not None:
            if has_moved and (self._goal or np.hypot(*(self._mouse - self._press)) > CLICK_TOLERANCE):
                self._goal = _goal_at(self._viewport.view, self._handle, self._mouse)
            if event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
                self._press = None
        elif is_press and not blocked and (handle := self._handle_at_mouse()):
            self._fit = None if self._fit and self._fit.names else self._fit
            self._handle, self._press, self._goal, self._result = handle, self._mouse, None, None

    def advance(self, blocked: bool) -> None:
        """Move the handle to the mouse, and do one frame's share of the search."""
        if self._result and self._result_key != self._key():
            self._clear()
        if self._fit and not self._fit.is_unchanged:
            was_dropped = self._is_dropped
            self._clear()
            if was_dropped and self._time.what_if:
                self._show(Card("The search has stopped", ["The run has changed. Drag the path again."], "text"))
        if not (self._time.what_if and self._viewport.pacing.paused) and not (self._is_dropped or self._result):
            self._clear()
        if self._fit and self._fit.names and self._fit.names != self._panel.ticked:
            self._fit = None  # The search starts again with the new ticks.
        if self._press is None and not self._is_dropped:
            self._handle = None if blocked else self._handle_at_mouse()
        if self._import is None and (self._handle or self._panel.ticked):
            self._import = threading.Thread(target=load_optimizer, daemon=True)
            self._import.start()
        if self._handle and (self._press is not None or self._is_dropped or self._panel.ticked):
            self._fit = self._fit or PathFit(self._runner)
            self._work(self._fit)
        best = self._fit.search.best if self._is_dropped and self._fit and self._fit.search else None
        self._panel.previewed, self._panel.is_asking = best.values if best else {}, self.needs_ticks

    def mark(self, picture: Picture, view: View, scale: float) -> None:
        """Draw the trials' paths, the goal and the handle into the viewport's picture."""
        gold, sky = INTERFACE["warning"], WORLD["sky"]
        if self._fit and (best := self._fit.best_path) is not None:
            for path in self._fit.paths[-SHOWN_TRIALS:]:
                _draw_path(picture, view.to_pixels(path), 0.6 * scale, gold, 0.3)
            _draw_path(picture, pixels := view.to_pixels(best), 1.3 * scale, gold, 1.0)
            picture.strokes(pixels[-1:], pixels[-1:], 4 * scale, gold)
        if self._goal:
            place = view.to_pixels(self._goal.place[None])
            if self._handle and not self._result:
                picture.strokes(view.to_pixels(self._handle.point[None]), place, 0.7 * scale, gold, opacity=0.6)
                for outline in _outlines(body_in_row(self._runner.world, self._goal.row)):
                    _draw_path(picture, view.to_pixels(outline + self._goal.place), 0.7 * scale, gold, 0.8)
            ring = place + 9 * scale * RING
            for radius, color in ((2.4, sky), (1.1, gold)):
                _draw_path(picture, ring, radius * scale, color, 1.0)
                picture.strokes(place, place, (radius + 1.2) * scale, color)
        if self._handle:
            point = view.to_pixels(self._handle.point[None])
            for radius, color in ((7.5, sky), (6, INTERFACE["text"]), (3.8, INTERFACE["accent"])):
                picture.strokes(point, point, radius * scale * (0.7 if self._goal and not self._result else 1), color)

    def draw(self, ui: Ui, viewport: FRect) -> None:
        """Draw the card and act on its buttons, and give the handle its tooltip."""
        card, self.covered = self._result, FRect(0, 0, 0, 0)
        if self.needs_ticks:
            card = PROMPT
        elif self._is_dropped and self._fit and self._fit.search:
            card = searching_card(self._fit.search)
        elif self._is_dropped:
            card = Card("Getting ready to search", ["Esc cancels."], "text", (CANCEL,))
        elif self._handle and self._press is None and not self._result:
            seconds = self._time.timeline.times.between("time", self._handle.step, self._handle.step).item()
            ui.tip = f"Drag this to where it should be at {seconds:.2f} s"
        if card:
            self.covered, clicked = draw_card(ui, viewport, card)
            if clicked == UNDO:
                self._panel.apply(self._before)
            if clicked == KEEP and self._fit:
                self._finish(self._fit)
            elif clicked:
                self._clear()

    def _work(self, fit: PathFit) -> None:
        """Start the search once it has a goal, tunables and SciPy, advance it, and apply its result."""
        has_scipy = self._import is not None and not self._import.is_alive()
        if self._goal and not self._result and self._panel.ticked and has_scipy:
            fit.aim(self._panel.ticked, self._goal)
        fit.advance(SEARCH_SECONDS if self._is_dropped else DRAG_SECONDS)
        if fit.is_done and self._is_dropped:
            self._finish(fit)

    def _finish(self, fit: PathFit) -> None:
        """Give the scene the best values of a search, and report the outcome."""
        found, tuning = fit.search.best if fit.search else None, tuning_of(self._runner)
        self._fit = self._handle = None
        if fit.failure or not found:
            self._show(Card("Cannot tune this backwards", [fit.failure], "warning"))
            return
        self._before = {name: tuning.values[name] for name, new in found.values.items() if new != tuning.values[name]}
        self._panel.apply({name: found.values[name] for name in self._before})
        units = {name: tuning.tunables[name].unit for name in self._before}
        self._show(result_card(found, self._before, units, fit.is_done))

    def _show(self, card: Card) -> None:
        self._result, self._result_key = card, self._key()

    def _key(self) -> object:
        return self._time.what_if and self._time.what_if.paths, self._runner.end

    def _clear(self) -> None:
        """Drop the drag, the search and the card."""
        self._press = self._handle = self._goal = self._fit = self._result = None

    def _handle_at_mouse(self) -> Handle | None:
        """Return the point of a drawn path that the mouse is on, or None if there is none or it cannot be dragged."""
        viewport, what_if = self._viewport, self._time.what_if
        is_offered = viewport.pacing.paused and viewport.tools.tool == GRAB and self._time.goal is None
        is_inside = ((self._mouse >= 0) & (self._mouse < viewport.box.size)).all()
        if not (what_if and is_offered and is_inside and self._panel.tickable):
            return None
        starts, ends, steps, rows = what_if.paths.lines()
        first, second = viewport.view.to_pixels(starts) - self._mouse, viewport.view.to_pixels(ends) - self._mouse
        along = second - first
        with np.errstate(all="ignore"):
            fractions = np.nan_to_num(-(first * along).sum(axis=1) / (along * along).sum(axis=1)).clip(0, 1)
            distances = np.hypot(*(first + fractions[:, None] * along).T)
        is_drawn = steps <= self._runner.steps
        if (selection := viewport.switches.selection) is not None:
            is_drawn &= np.isin(rows, selection.bodies)
        near = np.flatnonzero(is_drawn & (distances <= PICK_RADIUS))
        if not len(near):
            return None
        nearest = near[np.hypot(*second[near].T).argmin()]
        return Handle(int(rows[nearest]), int(steps[nearest]), ends[nearest])


def _goal_at(view: View, handle: Handle, pixel: Floats) -> Goal:
    """Return the goal of a handle that is dragged to a pixel.

    In 3D the handle moves in the plane that faces the eye. The mouse gives no depth, so a miss along the line of sight
    does not count.
    """
    cursor = view.to_world(pixel.tolist())
    if not isinstance(view, View3D):
        return Goal(handle.row, handle.step, np.array(cursor), np.eye(2), TOLERANCE / view.scale)
    sight, (right, _, forward) = np.array(view.ray_through(cursor)[1]), view.axes
    depth, up = (handle.point - view.eye) @ forward, np.cross(right, sight)
    up /= np.linalg.norm(up)
    place = view.eye + sight * depth / (sight @ forward)
    return Goal(
        handle.row, handle.step, place, np.array([np.cross(sight, up), up]), TOLERANCE * abs(depth) / view.focal
    )


def _outlines(body: Body | None) -> list[Floats]:
    """Return the outlines of a 2D body about its position, so that the user can stand it on something.

    A path does not record the angle, so only a ball or a body that cannot rotate has any.
    """
    if body is None or dimensions_of(body) == 3:
        return []
    balls = [shape.radius * RING for shape in body.shapes if isinstance(shape, Circle) and not any(shape.center)]
    pieces = [piece for shape in body.shapes[:8] for piece in convex_pieces(shape) if piece and body.fixed_rotation]
    return balls + [np.array([Vec2(*corner).rotated(body.angle) for corner in piece + piece[:1]]) for piece in pieces]


def _draw_path(picture: Picture, pixels: Floats, radius: float, color: int, opacity: float) -> None:
    picture.strokes(pixels[:-1], pixels[1:], radius, color, opacity=opacity)
