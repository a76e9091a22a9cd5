"""The part of the window that shows the world: stepping it, steering the view, and the hand."""

import math
import time

import numpy as np
import pygame

from sandbox.app.controls import SCENE_KEYS, Controls
from sandbox.app.pacing import STEPPING_BUDGET, Pacing
from sandbox.physics.body import Body
from sandbox.physics.checks import COORDINATE
from sandbox.physics.grab import body_near
from sandbox.physics.vec2 import Vec2
from sandbox.play.input import MOUSE
from sandbox.play.runner import Runner
from sandbox.render.painter import paint
from sandbox.render.picture import Picture
from sandbox.render.theme import INTERFACE
from sandbox.render.view import View, region_of

REACH = 10
"""Pixels by which the hand may miss."""
ZOOM_PER_NOTCH = 1.15
FOLLOW_RATE = 6.0
"""1/s, at which the view closes on a body that it follows."""


class Stage:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.pacing = Pacing()
        self.view = View((1, 1))
        self.box = pygame.Rect(0, 0, 1, 1)
        self.gizmos: set[str] = set()
        self.picture = Picture()
        self.step_seconds = 0.0
        self._controls = Controls()
        self._mouse = Vec2(-1.0, -1.0)
        self._panning = False
        self._steered = False  # the user has panned or zoomed, so the view no longer fits itself
        self._framed: tuple[object, ...] = ()
        self._fallback_region: tuple[Vec2, Vec2] | None = None

    def place(self, box: pygame.Rect) -> None:
        """Take a part of the window, and frame the scene in it unless the user has moved the view."""
        self.box = box
        self.view.size = (max(box.width, 1), max(box.height, 1))
        if self._fallback_region is None and len(self.runner.world._state.shapes) > 1:
            self._fallback_region = region_of(self.runner.world)
        region = self.runner.scene.camera._region or self._fallback_region
        if not self._steered and self._framed != (region, self.view.size):
            self._framed = (region, self.view.size)
            self.view.fit(*(region or region_of(self.runner.world)))

    def frame_everything(self) -> None:
        self._steered, self._framed, self._fallback_region = False, (), None

    def handle(self, event: pygame.Event, blocked: bool) -> None:
        """With `blocked`, something covers the stage, and only the ends of presses get through."""
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            mouse = Vec2(*event.pos) - self.box.topleft
            if self._panning and mouse != self._mouse:
                self.view.pan(mouse - self._mouse)
                self._steered = True
            self._mouse = mouse
        starts = self._mouse_inside() and not blocked
        if event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            down = event.type == pygame.MOUSEBUTTONDOWN and starts
            if event.button == pygame.BUTTON_LEFT:
                self._controls.set_key(MOUSE, down and not self.pacing.paused, self._cursor())
            elif event.button in (pygame.BUTTON_MIDDLE, pygame.BUTTON_RIGHT):
                self._panning = down
        elif event.type == pygame.MOUSEWHEEL and starts:
            self.view.zoom(ZOOM_PER_NOTCH ** min(max(getattr(event, "precise_y", event.y), -50), 50), self._mouse)
            self._steered = True
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key in SCENE_KEYS:
            self._controls.set_key(SCENE_KEYS[event.key], event.type == pygame.KEYDOWN)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._controls.release_all()
            self._panning = False

    def advance(self, seconds: float) -> None:
        dt, pacing = self.runner.world.dt, self.pacing
        self._controls.track(0.0 if pacing.paused else seconds * pacing.speed, self._cursor())
        due, taken, start = pacing.due(seconds, dt), 0, time.perf_counter()
        while taken < due and time.perf_counter() - start < STEPPING_BUDGET:
            taken += 1
            age = 0.0 if pacing.paused else pacing.backlog + (due - taken) * dt
            self.runner.step(self._controls.next_input(age, REACH / self.view.scale))
        pacing.taken(taken, seconds, dt)
        if taken:
            self.step_seconds += 0.1 * ((time.perf_counter() - start) / taken - self.step_seconds)
        target = self.runner.scene.camera._target
        if target and target.alive:
            ahead = self._drawn_position(target) - self.view.center
            self.view.look_at(self.view.center + ahead * -math.expm1(-FOLLOW_RATE * seconds))

    def draw(self, surface: pygame.Surface, text_scale: float, blocked: bool) -> None:
        grab = self.runner._run.grab
        held = grab.body if grab and grab.alive else None
        paint(
            self.picture, self.runner, self.view, self.gizmos, self._blend(), held or self._hovered(blocked), text_scale
        )
        if grab and held and held.alive:
            anchor = self._drawn_position(held) + Vec2(*grab._read("anchor")).rotated(held.angle)
            ends = np.array([self.view.to_pixels(np.array(anchor)), self._mouse])
            self.picture.strokes(ends[:1], ends[1:], text_scale, INTERFACE["accent"])
            self.picture.strokes(ends, ends, 3.5 * text_scale, INTERFACE["accent"])
        surface.blit(self.picture.surface, self.box)

    def _blend(self) -> float:
        return 1.0 if self.runner._halted else min(self.pacing.backlog / self.runner.world.dt, 1.0)

    def _drawn_position(self, body: Body) -> Vec2:
        previous = Vec2(*body._read("previous_position"))
        return previous + (body.position - previous) * self._blend()

    def _hovered(self, blocked: bool) -> Body | None:
        if blocked or self._panning or self.runner.scene.uses_mouse or not self._mouse_inside():
            return None
        return body_near(self.runner.world._state, self._cursor(), REACH / self.view.scale)

    def _mouse_inside(self) -> bool:
        return self.box.collidepoint(self._mouse + self.box.topleft)

    def _cursor(self) -> Vec2:
        return Vec2(*np.clip(self.view.to_world(self._mouse), COORDINATE.low, COORDINATE.high).tolist())
