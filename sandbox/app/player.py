"""The screen on which a scene plays."""

import datetime
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import pygame
from pygame import FRect

from sandbox.app import bars, overlays, panel
from sandbox.app.hand import TOOLS
from sandbox.app.stage import Stage
from sandbox.app.ui import GAP, Ui
from sandbox.play.catalog import title_of
from sandbox.play.runner import Runner
from sandbox.play.scene import describe
from sandbox.render.gizmos import GIZMOS
from sandbox.render.still import save_png

POLL_SECONDS = 0.05
STATUS_SECONDS = 0.25
MESSAGE_SECONDS = 4.0

KEYS = {
    pygame.K_p: "pause",
    pygame.K_PERIOD: "step",
    pygame.K_COMMA: "back",
    pygame.K_LEFTBRACKET: "slower",
    pygame.K_RIGHTBRACKET: "faster",
    pygame.K_r: "restart",
    pygame.K_f: "frame",
    pygame.K_TAB: "panel",
    pygame.K_F1: "help",
    pygame.K_F12: "screenshot",
    pygame.K_ESCAPE: "menu",
}


class Player:
    def __init__(self, file: Path, runner: Runner) -> None:
        self.file, self.runner = file, runner
        self.stage = Stage(runner, self.notify)
        runner._defers, runner._notify = True, self.notify
        self.panel = panel.Panel(runner, self.notify)
        self.closed = self.help_shown = False
        self.panel_shown = True
        self.message, self.status = "", ""
        self._clock = self._next_poll = self._next_status = self._message_end = 0.0
        self._frame_seconds, self._draw_seconds = 1 / 60, 0.0
        self._keys_down: set[int] = set()
        pacing = self.stage.pacing
        self._actions: dict[str, Callable[[], object]] = {
            "pause": lambda: setattr(pacing, "paused", not pacing.paused),
            "step": pacing.step_once,
            "back": lambda: None,
            "slower": lambda: pacing.change_speed(-1),
            "faster": lambda: pacing.change_speed(1),
            "restart": runner.restart,
            "frame": self.stage.frame_everything,
            "panel": lambda: setattr(self, "panel_shown", not self.panel_shown),
            "help": lambda: setattr(self, "help_shown", not self.help_shown),
            "screenshot": self._screenshot,
            "menu": lambda: setattr(self, "help_shown", False) if self.help_shown else setattr(self, "closed", True),
        }

    def notify(self, message: str) -> None:
        self.message, self._message_end = message, self._clock + MESSAGE_SECONDS

    def frame(self, ui: Ui, events: Sequence[pygame.Event], seconds: float) -> None:
        self._clock += seconds
        if self._clock >= self._next_poll:
            self._next_poll = self._clock + POLL_SECONDS
            self.runner.poll()
        self.stage.place(ui.pixels(self._stage_box(ui)))
        for event in events:
            if not self._take_key(event):
                self.stage.handle(event, blocked=self.help_shown)
        if self.help_shown and ui.swallow_click():
            self.help_shown = False
        self.stage.advance(seconds)

        start = time.perf_counter()
        self._draw(ui)
        self._draw_seconds += 0.1 * (time.perf_counter() - start - self._draw_seconds)
        self._frame_seconds += 0.1 * (seconds - self._frame_seconds)
        if self._clock >= self._next_status:
            self._next_status = self._clock + STATUS_SECONDS
            self.status = bars.status_text(self.stage, self._frame_seconds, self._draw_seconds)

    def _stage_box(self, ui: Ui) -> FRect:
        side = min(panel.WIDTH, ui.area.width) if self.panel_shown else 0
        return FRect(
            bars.TOOLBAR,
            bars.TOP,
            max(ui.area.width - side - bars.TOOLBAR, 0),
            max(ui.area.height - bars.TOP - bars.SWITCHES - bars.STATUS, 0),
        )

    def _take_key(self, event: pygame.Event) -> bool:
        """Act on one of the app's own keys. Only the single step repeats while it is held."""
        if event.type == pygame.KEYUP:
            self._keys_down.discard(event.key)
        if event.type != pygame.KEYDOWN:
            return False
        if event.key in self._keys_down and event.key != pygame.K_PERIOD:
            return True
        self._keys_down.add(event.key)
        if event.key == pygame.K_s and getattr(event, "mod", 0) & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
            self.panel.save()
        elif 0 <= event.key - pygame.K_1 < len(GIZMOS):
            self.stage.gizmos ^= {list(GIZMOS)[event.key - pygame.K_1]}
        elif tool := next((name for name, tool in TOOLS.items() if tool.key == event.key), None):
            self.stage.hand.choose(tool)
        elif event.key in KEYS:
            self._actions[KEYS[event.key]]()
        else:
            return False
        return True

    def _draw(self, ui: Ui) -> None:
        box, runner = self._stage_box(ui), self.runner
        self.stage.place(ui.pixels(box))
        self.stage.draw(ui.scale, blocked=self.help_shown)
        ui.surface.blit(self.stage.picture.surface, self.stage.box)
        bars.draw_toolbar(ui, FRect(0, box.y, bars.TOOLBAR, box.height), self.stage.hand)
        with ui.clipped(box):
            bottom = overlays.draw_message(ui, box, box.bottom - GAP, describe(type(runner.scene))[1], "muted")
            if (speed := self.stage.pacing.overload) is not None:
                warning = f"Too much to simulate in real time: running in slow motion, at {speed:.2g}\u00d7"
                bottom = overlays.draw_message(ui, box, bottom, warning, "warning")
            if self.stage.pacing.paused:
                bottom = overlays.draw_message(
                    ui, box, bottom, "Paused. P plays, and the full stop takes one step.", "accent"
                )
            if self._clock < self._message_end:
                overlays.draw_message(ui, box, bottom, self.message)
            if runner.error:
                overlays.draw_error(ui, box, runner.error, stopped=runner._halted)
        if self.panel_shown:
            self.panel.draw(ui, FRect(box.right, box.top, panel.WIDTH, box.height))
        bars.draw_top_bar(ui, self.stage, title_of(self.file.stem), self._actions)
        bars.draw_gizmo_switches(ui, FRect(0, box.bottom, ui.area.width, bars.SWITCHES), self.stage.gizmos)
        bars.draw_status(ui, FRect(0, box.bottom + bars.SWITCHES, ui.area.width, bars.STATUS), self.status)
        if self.help_shown:
            overlays.draw_help(ui, f"{self.file.name} or {self.file.stem}.toml in {self.file.parent}")

    def _screenshot(self) -> None:
        file = Path("screenshots", f"{self.file.stem}-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}"[:-3] + ".png")
        try:
            save_png(self.stage.picture.opaque(), file)
        except OSError as error:
            self.notify(f"No screenshot: {error}")
        else:
            self.notify(f"Saved {file.resolve()}")
