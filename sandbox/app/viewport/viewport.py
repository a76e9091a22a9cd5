"""The viewport, which steps the world, draws it, moves the view, and passes input to the scene and the tools."""

import math
import time
from collections.abc import Callable
from dataclasses import astuple

import numpy as np
import pygame

from sandbox.app.devices.controls import MOUSE_BUTTONS, Controls, pointer_input
from sandbox.app.devices.keyboard import is_for_scene
from sandbox.app.devices.speaker import Speaker
from sandbox.app.viewport.gizmo_switches import GizmoSwitches
from sandbox.app.viewport.pacing import STEPPING_BUDGET, Pacing
from sandbox.app.viewport.tool_controller import GRAB, ToolController
from sandbox.physics.base.checks import COORDINATE
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.joints.joint import Joint
from sandbox.physics.views import dimensions_of, field_of, table_of
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.camera import eye_direction, framed_region
from sandbox.play.scene.input import MOUSE, WHEEL, Input
from sandbox.play.tools.pointing import clicked, grab_target
from sandbox.play.tools.tools import body_at
from sandbox.render.base.following import follow
from sandbox.render.base.theme import INTERFACE
from sandbox.render.base.view import View, drawn_position, region_of
from sandbox.render.base.view3d import View3D, view_for
from sandbox.render.painter import paint
from sandbox.render.picture import Picture

PICK_RADIUS = 10
"""The pick radius, in pixels, which is how far the mouse may miss a body and still pick it."""
ZOOM_PER_NOTCH = 1.15
TURN_PER_NOTCH = math.tau / 24
CLICK_TOLERANCE = 4
"""The distance that the mouse may move during a click before the click becomes a drag, in pixels."""
HELD_SECONDS = 0.3
"""The time for which a seek leaves the previous picture up, in seconds. Most seeks end sooner, and would flicker."""
FOLLOW_RATE = 6.0
"""The rate at which the view closes the distance to a body that it follows, in 1/s."""


class Viewport:
    """The part of the window that shows the world. In each frame, call `place`, `handle`, `advance` and `draw`."""

    def __init__(self, runner: Runner, notify: Callable[[str], None]) -> None:
        self.runner, self.time = runner, time_control_of(runner)
        self.tools = ToolController(runner, notify)
        self.watching = self.time.playback is not None
        """Whether playing replays the recorded steps ahead. It ends with those steps, or at the user's next input."""
        self.on_click: Callable[[Body | Joint | None], None] = lambda thing: None
        self.is_game = False
        """Whether only the game is shown. Nothing is then marked or inspected, and the scene's camera has the view."""
        self.overlay: Callable[[Picture, View, float, float], None] = lambda picture, view, blend, scale: None
        self.pacing = Pacing()
        self.view = view_for(runner.world, runner.scene.camera, (1, 1))
        self.box = pygame.Rect(0, 0, 1, 1)
        self.switches = GizmoSwitches()
        self.picture = Picture()
        self.step_seconds = 0.0
        """The moving average of the real time that one step takes, in seconds."""
        self.speaker = Speaker(notify)
        self._controls = Controls()
        self._mouse, self._has_mouse = Vec2(-1.0, -1.0), False
        self._clicking: tuple[Vec2, Body | Joint | None] | None = None
        """The pixel at which a possible click began, and the body or joint there."""
        self._seeking: tuple[float, int] | None = None
        """The real time that the current seek has taken, in seconds, and the step that it started from."""
        self._followed: object = None
        """The world in which the view last followed a body. In a new world, the view jumps instead of gliding."""
        self._painted: tuple[object, ...] = ()
        """The state of the view when the picture was last drawn."""
        self._panning = 0
        """The mouse button that is held to pan or orbit the view, or 0."""
        self._held_in_pause: set[int] = set()
        """The mouse buttons that have gone down on the viewport while it was paused, and are still down."""
        self._is_view_moved = False
        """Whether the user has moved or zoomed the view, which stops it from fitting itself to the scene."""
        self._framed: tuple[object, ...] = ()
        """The region and the size that the view was last fitted to."""
        self._fallback_region: tuple[Vec2, Vec2] | None = None
        """The region to show if the scene's camera names none."""

    @property
    def gizmos(self) -> set[str]:
        """The names of the gizmos that are on."""
        return self.switches.on

    def place(self, box: pygame.Rect) -> None:
        """Set the viewport's rectangle in the window, and fit the view to the scene unless the user has moved it."""
        self.box = box
        # An edit has changed the scene from 2D to 3D, or back.
        if isinstance(self.view, View3D) != (dimensions_of(self.runner.world) == 3):
            self.frame_everything()
        if isinstance(self.view, View3D) and not self._is_view_moved:
            self.view.look_from(eye_direction(self.runner.scene.camera))
        self.view.size = (max(box.width, 1), max(box.height, 1))
        if self._fallback_region is None and len(table_of(self.runner.world, "shapes")) > 1:
            self._fallback_region = region_of(self.runner.world)
        region = framed_region(self.runner.scene.camera) or self._fallback_region
        if not self._is_view_moved and self._framed != (region, self.view.size):
            self._framed = (region, self.view.size)
            self.view.fit(*(region or region_of(self.runner.world)))
            self._followed = None

    def frame_everything(self) -> None:
        """Discard the user's panning and zooming, so that the view fits itself to the scene again."""
        self._is_view_moved, self._framed, self._fallback_region = False, (), None
        self.view = view_for(self.runner.world, self.runner.scene.camera, self.view.size)
        self.tools.choose(self.tools.tool)  # The scene may have become 3D, where most tools are not on offer.

    def play_or_pause(self) -> None:
        """Pause, or play on. The scene then gets the keys and buttons that are held, as if they had never come up."""
        self.pacing.paused, self.watching = not self.pacing.paused, False
        if self.pacing.paused:
            return
        for button in self._held_in_pause:
            is_left, key = button == pygame.BUTTON_LEFT, MOUSE_BUTTONS.get(button, MOUSE)
            if (self.runner.scene.uses_mouse and self.tools.tool == GRAB) if is_left else self._is_for_scene(key):
                self._controls.keys.set_key(key, True)
                self._clicking, self._panning = None, 0
        self._held_in_pause.clear()
        self._controls.keys.settle_held()

    @property
    def progress(self) -> float | None:
        """The fraction of the current seek that is done, or None unless the seek has lasted `HELD_SECONDS`."""
        if self.time.goal is None or not self._seeking or self._seeking[0] < HELD_SECONDS:
            return None
        return min(max((self.runner.steps - self._seeking[1]) / max(self.time.goal - self._seeking[1], 1), 0), 1)

    def handle(self, event: pygame.Event, blocked: bool) -> None:
        """Handle an input event. If `blocked`, an overlay covers the viewport, and mouse presses are ignored."""
        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            mouse = Vec2(*event.pos) - self.box.topleft
            if self._panning and mouse != self._mouse:
                (self.view.orbit if self._panning == pygame.BUTTON_RIGHT else self.view.pan)(mouse - self._mouse)
                self._is_view_moved = True
            self._mouse, self._has_mouse = mouse, True
            self.tools.drag(self._cursor())
            if self._clicking and (mouse - self._clicking[0]).length > CLICK_TOLERANCE:
                self._clicking = None
        accepts_press = self._mouse_inside() and not blocked
        if event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            down = event.type == pygame.MOUSEBUTTONDOWN and accepts_press
            is_kept = down and self.pacing.paused and event.button in (pygame.BUTTON_LEFT, *MOUSE_BUTTONS)
            (self._held_in_pause.add if is_kept else self._held_in_pause.discard)(event.button)
            if event.button == pygame.BUTTON_LEFT:
                self._press() if down else self._release()
            elif event.button in MOUSE_BUTTONS:
                self._handle_other_button(event.button, down)
        elif event.type == pygame.MOUSEWHEEL:
            notches = min(max(getattr(event, "precise_y", event.y), -50), 50)
            if self.time.run.grab and self._controls.keys.is_down(MOUSE):
                self._controls.turn += TURN_PER_NOTCH * notches
            elif accepts_press and self._is_for_scene(WHEEL):
                self._controls.wheel += notches
                self.watching = False
            elif accepts_press and not self.is_game:
                self.view.zoom(ZOOM_PER_NOTCH**notches, self._mouse)
                self._is_view_moved = True
        elif event.type == pygame.WINDOWLEAVE:
            self._has_mouse = False
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._controls.release_all()
            self._held_in_pause.clear()
            self.tools.choose(self.tools.tool)
            self._panning = 0
        elif self._controls.handle(event):
            self.watching = False

    def _is_for_scene(self, button: str) -> bool:
        """Return whether a button or the wheel goes to the scene. While the scene is paused, the mouse is the app's."""
        return is_for_scene(button, pygame.key.get_mods()) and not self.pacing.paused

    def _handle_other_button(self, button: int, down: bool) -> None:
        """Handle a button other than the left one. Unless the scene takes it, it may move the view or inspect."""
        is_scenes = down and self._is_for_scene(MOUSE_BUTTONS[button])
        self._controls.keys.set_key(MOUSE_BUTTONS[button], is_scenes, self._cursor())
        if is_scenes:
            self.watching = False
        elif self.is_game:  # A 3D game may need to be seen from another side.
            self._panning = button * (down and button == pygame.BUTTON_RIGHT and isinstance(self.view, View3D))
        elif button in (pygame.BUTTON_MIDDLE, pygame.BUTTON_RIGHT):
            self._panning = button * down
            if button == pygame.BUTTON_RIGHT:
                self._begin_click() if down else self._end_click()

    def _press(self) -> None:
        """Handle a press of the left button, which starts a tool's stroke, a grab or a click."""
        self.watching &= self.pacing.paused
        if self.tools.tool != GRAB:
            self.tools.press(self._cursor(), self._pick_radius())
            return
        self._clicking = None
        if self.pacing.paused or not self.runner.scene.uses_mouse:
            self._begin_click()
        self._controls.keys.set_key(MOUSE, not self.pacing.paused, self._cursor())

    def _release(self) -> None:
        """Handle a release of the left button, which ends the stroke, the grab or the click."""
        self._controls.keys.set_key(MOUSE, False)
        self.tools.release(self._cursor())
        self._end_click()

    def _begin_click(self) -> None:
        self._clicking = (self._mouse, clicked(self.runner.world, self._pointer()))

    def _end_click(self) -> None:
        if self._clicking and not self.is_game:
            self.on_click(self._clicking[1])
        self._clicking = None

    def advance(self, seconds: float) -> None:
        """Take the steps due after `seconds` of real time, or continue a seek. Then move a view that follows a body."""
        self._controls.track(0.0 if self.pacing.paused else seconds * self.pacing.speed, self._cursor())
        if self.time.goal is None:
            self._take_steps(seconds, self.runner.world.dt)
        else:
            self.time.catch_up(STEPPING_BUDGET / 2)
        waited, start = self._seeking or (-seconds, self.runner.steps)
        self._seeking = None if self.time.goal is None else (waited + seconds, min(start, self.runner.steps))
        camera, jumps = self.runner.scene.camera, self._followed is not self.runner.world or self.time.goal is not None
        region = None if self._is_view_moved else framed_region(camera) or self._fallback_region
        lag = 0.0 if jumps else math.exp(-FOLLOW_RATE * seconds)
        if follow(self.view, camera, self.runner.world, self._blend(), region, lag):
            self._followed = self.runner.world

    def _take_steps(self, seconds: float, dt: float) -> None:
        """Take the due steps that fit in the time budget. Each step is either replayed or taken with live input."""
        runner, pacing = self.runner, self.pacing
        self.watching &= runner.steps < runner.end
        due, taken, start = pacing.due(seconds, dt), 0, time.perf_counter()
        while taken < due and time.perf_counter() - start < STEPPING_BUDGET and self.time.goal is None:
            taken += 1
            if runner.steps < runner.end and (self.watching or pacing.paused):
                runner.seek(runner.steps + 1)
                self.time.catch_up()
                if runner.steps == runner.end:
                    pacing.paused, self.watching, due = True, False, taken
            else:
                age = 0.0 if pacing.paused else pacing.backlog + (due - taken) * dt
                runner.step(self._controls.next_input(age, self._pick_radius(), self.view))
            self.speaker.play(self.time.timeline.sounds)
            self.time.timeline.sounds = []
        pacing.taken(taken, seconds, dt)
        if taken:
            self.step_seconds += 0.1 * ((time.perf_counter() - start) / taken - self.step_seconds)

    def draw(self, text_scale: float, blocked: bool) -> None:
        """Draw the world, the grab line, the overlay and the tool's preview into `picture`."""
        if self.time.goal is not None and self.progress is None and self._painted == astuple(self.view):
            return
        self._painted = astuple(self.view)
        grab, blend = self.time.run.grab, self._blend()
        held = grab.body if grab and grab.alive else None
        pointer = self._mouse if self._mouse_inside() and not (blocked or self._panning or held) else None
        switches = self.switches
        lit, gizmos = (None, set[str]()) if self.is_game else (held or self._hovered(blocked), switches.on)
        switches.report = paint(
            self.picture, self.runner, self.view, gizmos, blend, lit, text_scale, switches.selection, pointer
        )
        if grab and held and held.alive:
            anchor = held.to_world(field_of(grab, "anchor")) + (drawn_position(held, blend) - held.position)
            is_live = not isinstance(self.view, View3D) and self._controls.keys.is_down(MOUSE)
            ends = self.view.to_pixels(np.array([anchor, self._cursor() if is_live else field_of(grab, "target")]))
            self.picture.strokes(ends[:1], ends[1:], text_scale, INTERFACE["accent"])
            self.picture.strokes(ends, ends, 3.5 * text_scale, INTERFACE["accent"])
        if not self.is_game:
            self.overlay(self.picture, self.view, blend, text_scale)
        self.tools.draw(self.picture, self.view, text_scale)

    def _blend(self) -> float:
        """Return the interpolation factor for drawing, from 0 at the previous step to 1 at the latest step."""
        is_still = self.time.is_halted or self.time.goal is not None
        return 1.0 if is_still else min(self.pacing.backlog / self.runner.world.dt, 1.0)

    def _hovered(self, blocked: bool) -> Body | None:
        """Return the body under the mouse that the chosen tool would act on, or None."""
        if blocked or self._panning or not self._mouse_inside():
            return None
        if self.tools.tool in ("delete", "hinge", "rope", "spring"):
            return body_at(self.runner.world, self._cursor(), self._pick_radius())
        can_take = self.tools.tool == "pin" or (self.tools.tool == GRAB and not self.runner.scene.uses_mouse)
        found = grab_target(self.runner.world, self._pointer()) if can_take else None
        return found[0] if found else None

    def _pointer(self) -> Input:
        return pointer_input(self.view, self._cursor(), reach=self._pick_radius())

    def _pick_radius(self) -> float:
        """Return the pick radius, in metres."""
        return PICK_RADIUS / self.view.scale

    def _mouse_inside(self) -> bool:
        return self._has_mouse and self.box.collidepoint(self._mouse + self.box.topleft)

    def _cursor(self) -> Vec2:
        """Return the mouse position in world coordinates, clamped to the range that the engine accepts."""
        return Vec2(*np.clip(self.view.to_world(self._mouse), COORDINATE.low, COORDINATE.high).tolist())
