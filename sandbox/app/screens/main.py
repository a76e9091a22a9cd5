"""The main loop, and the transitions between screens."""

import gc
import signal
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import pygame

from sandbox.app.devices import display, keyboard
from sandbox.app.screens import thumbnails
from sandbox.app.screens.loading import Loading, centered_bar
from sandbox.app.screens.menu import Menu
from sandbox.app.screens.open_scene import OpenScene
from sandbox.app.screens.play_screen import PlayScreen
from sandbox.app.screens.unsaved import Unsaved
from sandbox.app.viewport.idle import IDLE_TICK, IdleThrottle
from sandbox.app.viewport.watchdog import Watchdog
from sandbox.app.widgets.question import Question
from sandbox.app.widgets.tooltip import Tooltip
from sandbox.app.widgets.ui import Ui
from sandbox.jit.loading import on_demand
from sandbox.physics.world_base import KERNEL_GROUPS
from sandbox.play.editor.scene_copies import create_scene, file_for
from sandbox.play.history.recording import Recording
from sandbox.play.loading.catalog import dimensions_in, title_of
from sandbox.play.loading.level_file import scene_exists
from sandbox.play.runner.internals import play_back, tuning_of
from sandbox.play.runner.runner import Runner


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
        self.ui, self.menu = Ui(), Menu(folders, self._ask_for_new_scene)
        self.loading = Loading(set() if scene else {*KERNEL_GROUPS[2]})  # A scene that is given may not need 2D.
        self.scene: OpenScene | None = None
        self.question: Question | None = None
        """The dialog that is open, which takes all input until it is answered."""
        self._folders, self._is_leaving, self._is_quitting = folders, False, False
        self._throttle, self._tooltip = IdleThrottle(), Tooltip()
        self._chosen, self._seed, self._recording = scene, seed, recording
        """The scene to open as soon as the kernels are loaded, the seed for every scene, and a recording to play."""
        self._on_open: Callable[[OpenScene], object] | None = OpenScene.show_game if game else None
        """What to do with the chosen scene once it is open."""
        self._full_screen = display.FullScreen()
        self._initial_values, self._unsaved = {scene: values}, Unsaved()

    @property
    def play_screen(self) -> PlayScreen | None:
        return self.scene.play_screen if self.scene else None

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
            if self.scene:
                self._close(self.scene)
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
            if self.scene and not self.question:
                self.scene.advance(seconds)
            return
        events = self.ui.begin(surface, events)
        if any(event.type == pygame.KEYMAPCHANGED for event in events):
            keyboard.forget_layout()
        if any(event.type == pygame.QUIT for event in events):
            self._quit()
        if question := self.question:
            question.frame(self.ui, events)
            if self.question is question and not question.is_open:
                self.question, self._is_quitting = None, not self.running
        else:
            self._show(events, seconds)
        if self.scene and (self._is_leaving or not self.running):
            self._close(self.scene)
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
        if self.scene:
            self.scene.frame(self.ui, events, seconds)
        elif self._chosen:
            self._show_loading(self._chosen, events, seconds)
        else:
            self._chosen = self.menu.frame(self.ui, events, seconds + self._throttle.undrawn)
            if self.loading.done:
                self.menu.draw_footer(self.ui)
            else:
                self.loading.draw(self.ui, self.menu.footer(self.ui), seconds)

    def _ask(self, question: Question) -> None:
        self.question, self.ui.typing = question, None
        if self.scene:
            self.scene.release_input()

    def _ask_for_new_scene(self) -> None:
        def create() -> None:
            create_scene(file := file_for(question.name or "", self._folders))
            self._chosen, self._on_open = file, OpenScene.edit

        lines = ["It starts with a floor, and you build the rest with the mouse."]
        self._ask(question := Question("Name your scene", lines, {"Create": create}, name="my_scene"))

    def _leave(self, copy: Path | None) -> None:
        """Close the open scene at the end of this frame. If it has been saved as a `copy`, go on with that."""
        self._is_leaving, self._chosen = True, copy
        self._on_open = partial(OpenScene.take_over, original=self.scene) if copy and self.scene else None

    def _quit(self) -> None:
        """Quit, or first ask about unsaved work if there is any. A second request quits without an answer."""

        def stop() -> None:
            self.running = False

        def ask_about_values() -> None:
            if self.scene:
                self._keep_values(self.scene.play_screen)
            self._ask(self._unsaved.question(stop)) if self._unsaved.scenes else stop()

        if self._is_quitting:
            stop()
            return
        self._is_quitting = True
        self.scene.safekeeping.before_leaving(ask_about_values) if self.scene else ask_about_values()

    def _appearance(self) -> object:
        """Return a value that changes whenever the picture does, or None if the frame must be drawn."""
        if self.question:
            return id(self.question)
        if self.scene:
            return self.scene.appearance()
        return "menu" if self.loading.done and not self._chosen else None

    def _show_loading(self, scene: Path, events: Sequence[pygame.Event], seconds: float) -> None:
        """Draw the loading screen for the chosen scene. Esc returns to the menu."""
        ui, box = self.ui, centered_bar(self.ui)
        ui.fill(ui.area, "background")
        ui.text(title_of(scene.stem), (box.x, box.y - 28), "text", 24, bold=True, room=box.width)
        self.loading.draw(ui, box, seconds)
        if any(event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE for event in events):
            self._chosen, self._recording, self._on_open = None, None, None

    def _open(self, scene: Path) -> None:
        """Start a scene, with the values from the command line or else those left unsaved when it was last open."""
        self._chosen = None
        _freeze_program()
        try:
            values = self._initial_values.pop(scene, None) or self._unsaved.values_for(scene)
            runner = Runner(scene, values=values, seed=self._seed)
        except (TypeError, ValueError):  # The file, or one of its tunables, has been removed since it was listed.
            if not scene_exists(scene):
                return
            runner = Runner(scene, seed=self._seed)
        if self._recording:
            play_back(runner, self._recording)
        self._recording, self.scene = None, OpenScene(scene, runner, self._folders, self._ask, self._leave)
        on_open, self._on_open = self._on_open, None
        if on_open:
            on_open(self.scene)
        pygame.display.set_caption(f"{title_of(scene.stem)} - {display.TITLE}")

    def _close(self, scene: OpenScene) -> None:
        """Leave a scene. Finish its spare copy and its clip, keep its unsaved values, and save its thumbnail."""
        scene.safekeeping.close()
        scene.play_screen.sharing.finish_clip()
        if not self._is_quitting:
            self._keep_values(scene.play_screen)
        if scene.is_editing or scene.runner.steps:
            picture = scene.edit_screen.painter.picture if scene.is_editing else scene.play_screen.viewport.picture
            thumbnails.save(scene.file, picture.opaque())
        self.menu.select(scene.file)
        self.scene, self._is_leaving = None, False
        pygame.display.set_caption(display.TITLE)

    def _keep_values(self, play_screen: PlayScreen) -> None:
        self._unsaved.keep(play_screen.file, tuning_of(play_screen.runner), play_screen.panel.touched)
        self.menu.unsaved = self._unsaved.scenes


@cache
def _freeze_program() -> None:
    """Hide the objects that exist so far from the garbage collector, once. Searching them takes several frames."""
    gc.freeze()
