"""The main loop, and the transitions between screens."""

import signal
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pygame

from sandbox.app.devices import display, keyboard
from sandbox.app.screens import thumbnails
from sandbox.app.screens.loading import Loading, centered_bar
from sandbox.app.screens.menu import Menu
from sandbox.app.screens.play_screen import PlayScreen
from sandbox.app.screens.unsaved import Unsaved
from sandbox.app.viewport.idle import IDLE_TICK, IdleThrottle
from sandbox.app.viewport.watchdog import Watchdog
from sandbox.app.widgets.tooltip import Tooltip
from sandbox.app.widgets.ui import Ui
from sandbox.jit.loading import on_demand
from sandbox.physics.world_base import KERNEL_GROUPS
from sandbox.play.history.recording import Recording
from sandbox.play.runner.internals import play_back, tuning_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.catalog import dimensions_in, title_of


class App:
    """The application, which owns the window and shows one screen at a time.

    It shows the menu until a scene is chosen, then a progress bar until the kernels are loaded, and then the scene.
    """

    def __init__(
        self,
        folders: Sequence[Path] = (),
        scene: Path | None = None,
        values: Mapping[str, Any] | None = None,
        seed: int = 0,
        recording: Recording | None = None,
        game: bool = False,
    ) -> None:
        display.open_window()
        self.running = True
        self.ui, self.menu = Ui(), Menu(folders)
        self.loading = Loading(set() if scene else {*KERNEL_GROUPS[2]})  # A scene that is given may not need 2D.
        self.play_screen: PlayScreen | None = None
        self._throttle, self._tooltip = IdleThrottle(), Tooltip()
        self._chosen, self._seed, self._recording = scene, seed, recording
        """The scene to open as soon as the kernels are loaded, the seed for every scene, and a recording to play."""
        self._opens_as_game, self._full_screen = game, display.FullScreen()
        self._initial_values, self._unsaved = {scene: values}, Unsaved()

    def run(self) -> None:
        """Run frames at the screen's refresh rate until the user quits, and then close the window."""
        watchdog = Watchdog()

        def compiling(fraction: float) -> None:
            watchdog.feed()
            self.loading.interrupt(self.ui, fraction)

        token, last = on_demand.set(compiling), time.perf_counter()
        due = last
        # SIGTERM quits without asking about unsaved changes.
        on_terminate = signal.signal(signal.SIGTERM, lambda *_: setattr(self, "running", False))
        try:
            while self.running:
                watchdog.feed()
                now = time.perf_counter()
                self.frame(now - last, may_idle=True)
                interval = IDLE_TICK if self._throttle.is_idle else display.frame_seconds()
                last, due = now, max(due + interval, time.perf_counter())
                time.sleep(max(due - time.perf_counter(), 0))
        finally:
            on_demand.reset(token)
            signal.signal(signal.SIGTERM, on_terminate or signal.SIG_DFL)
            watchdog.stop()
            if self.play_screen:
                self._close(self.play_screen)
            self._unsaved.report()
            pygame.display.quit()

    def frame(self, seconds: float, may_idle: bool = False) -> None:
        """Handle the pending events and draw one frame, `seconds` after the previous frame.

        With `may_idle`, most frames only advance the scene and draw nothing, for as long as the picture stays the same.
        """
        for event in (events := pygame.event.get()):
            self._full_screen.handle(event)
        surface = pygame.display.get_surface()
        assert surface is not None
        if may_idle and self._throttle.skips(seconds, None if events else self._appearance()):
            if self.play_screen:
                self.play_screen.advance(seconds)
            return
        events = self.ui.begin(surface, events)
        if any(event.type == pygame.KEYMAPCHANGED for event in events):
            keyboard.forget_layout()
        if any(event.type == pygame.QUIT for event in events):
            self._quit()
        if self._unsaved.is_asking:
            self.running &= not self._unsaved.frame(self.ui, events)
        else:
            self._show(events, seconds)
        self._tooltip.draw(self.ui, seconds)
        pygame.display.flip()
        self.loading.wait_briefly()

    def _show(self, events: Sequence[pygame.Event], seconds: float) -> None:
        """Run one frame of the current screen, which is the play screen, the loading screen or the menu."""
        is_ready = self.loading.done
        if (
            self._chosen
            and is_ready
            and (missing := {*KERNEL_GROUPS[dimensions_in(self._chosen)]} - self.loading.groups)
        ):
            self.loading, is_ready = Loading(self.loading.groups | missing), False
        if self._chosen and is_ready:
            self._open(self._chosen)
            seconds = 0.0
        if self.play_screen:
            self.play_screen.frame(self.ui, events, seconds)
            if self.play_screen.closed or not self.running:
                self._close(self.play_screen)
        elif self._chosen:
            self._show_loading(self._chosen, events, seconds)
        else:
            self._chosen = self.menu.frame(self.ui, events, seconds + self._throttle.undrawn)
            if self.loading.done:
                self.menu.draw_footer(self.ui)
            else:
                self.loading.draw(self.ui, self.menu.footer(self.ui), seconds)

    def _quit(self) -> None:
        """Quit, or first ask about unsaved changes if there are any. A second request quits without an answer."""
        if self.play_screen:
            self._keep_values(self.play_screen)
            self.play_screen.release_input()
        if self._unsaved.scenes and not self._unsaved.is_asking:
            self._unsaved.ask(self.ui)
        else:
            self.running = False

    def _appearance(self) -> object:
        """Return a value that changes whenever the picture does, or None if the frame must be drawn."""
        if self._unsaved.is_asking:
            return "question"
        if self.play_screen:
            return self.play_screen.appearance()
        return "menu" if self.loading.done and not self._chosen else None

    def _show_loading(self, scene: Path, events: Sequence[pygame.Event], seconds: float) -> None:
        """Draw the loading screen for the chosen scene. Esc returns to the menu."""
        ui, box = self.ui, centered_bar(self.ui)
        ui.fill(ui.area, "background")
        ui.text(title_of(scene.stem), (box.x, box.y - 28), "text", 24, bold=True, room=box.width)
        self.loading.draw(ui, box, seconds)
        if any(event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE for event in events):
            self._chosen, self._recording, self._opens_as_game = None, None, False

    def _open(self, scene: Path) -> None:
        """Start a scene, with the values from the command line or else those left unsaved when it was last open."""
        self._chosen = None
        try:
            values = self._initial_values.pop(scene, None) or self._unsaved.values_for(scene)
            runner = Runner(scene, values=values, seed=self._seed)
        except (TypeError, ValueError):  # The file, or one of its tunables, has been removed since it was listed.
            if not scene.is_file():
                return
            runner = Runner(scene, seed=self._seed)
        if self._recording:
            play_back(runner, self._recording)
        self._recording, self.play_screen = None, PlayScreen(scene, runner)
        if self._opens_as_game:
            self._opens_as_game = False
            self.play_screen.switch_game()
        pygame.display.set_caption(f"{title_of(scene.stem)} - {display.TITLE}")

    def _close(self, play_screen: PlayScreen) -> None:
        """Leave the play screen. Finish its clip, keep its unsaved values, and save its thumbnail."""
        play_screen.sharing.finish_clip()
        if not self._unsaved.is_asking:
            self._keep_values(play_screen)
        if play_screen.runner.steps:
            thumbnails.save(play_screen.file, play_screen.viewport.picture.opaque())
        self.play_screen = None
        pygame.display.set_caption(display.TITLE)

    def _keep_values(self, play_screen: PlayScreen) -> None:
        self._unsaved.keep(play_screen.file, tuning_of(play_screen.runner), play_screen.panel.touched)
        self.menu.unsaved = self._unsaved.scenes
