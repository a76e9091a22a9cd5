"""An open scene, which is shown either in Play or in Edit."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pygame

from sandbox.app.editing.safekeeping import Safekeeping
from sandbox.app.editing.session import Session
from sandbox.app.screens.edit_screen import EditScreen
from sandbox.app.screens.play_screen import PlayScreen
from sandbox.app.widgets.question import Question
from sandbox.app.widgets.ui import Ui
from sandbox.physics.views import dimensions_of
from sandbox.play.loading.catalog import is_bundled, title_of
from sandbox.play.runner.internals import apply_level, tuning_of
from sandbox.play.runner.runner import Runner
from sandbox.render.base.view import View, aim_of

MAX_REPLAY_SECONDS = 8.0
"""Edit switches What if on by itself if the last run was played with the keys, and replays within this time."""


class OpenScene:
    """A scene's two screens, and the actions that lead from one to the other or away from both.

    `ask` opens a dialog. `on_leave` is called when the scene is done with, and given any copy that takes its place.
    """

    def __init__(
        self,
        file: Path,
        runner: Runner,
        folders: Sequence[Path],
        ask: Callable[[Question], None],
        on_leave: Callable[[Path | None], None],
    ) -> None:
        self.file, self.runner = file, runner
        leave = lambda: self.safekeeping.before_leaving(partial(on_leave, None))  # noqa: E731
        level_actions = {"edit": self.edit, "save": self._save, "leave": leave, "restart": self._restart}
        self.play_screen = PlayScreen(file, runner, level_actions | {"keep": lambda: self.safekeeping.keep_drawn()})
        notices = self.play_screen.notices
        self.session = Session(runner, notices.notify)
        self.safekeeping: Safekeeping = Safekeeping(file, self.session, folders, ask, on_leave)
        actions = {"play": self.play, "save": self._save, "menu": leave, "what if": self._switch_what_if}
        self.edit_screen = EditScreen(title_of(file.stem), self.session, notices, actions)
        self.is_editing = self._is_what_if_borrowed = False
        self.safekeeping.offer_recovery(self.edit)

    def frame(self, ui: Ui, events: Sequence[pygame.Event], seconds: float) -> None:
        (self.edit_screen if self.is_editing else self.play_screen).frame(ui, events, seconds)
        self.safekeeping.advance()
        if self.is_editing and dimensions_of(self.runner.world) == 3:  # An edit to the code has made the scene 3D.
            self.play()

    def advance(self, seconds: float) -> None:
        """Go on for `seconds` of real time, without handling events or drawing."""
        self.session.advance(seconds, is_busy=False) if self.is_editing else self.play_screen.advance(seconds)
        self.safekeeping.advance()

    def appearance(self) -> object:
        """Return a value for `IdleThrottle` that changes whenever the picture does, or None to force a redraw."""
        if not self.is_editing:
            return self.play_screen.appearance()
        is_settled = self.session.is_settled and not self.play_screen.notices.is_timed
        return id(self.session.editor.preview) if is_settled and not self.edit_screen.mouse.gesture else None

    def release_input(self) -> None:
        """Release every key and button. Call this before a dialog takes the events that would release them."""
        (self.edit_screen if self.is_editing else self.play_screen).release_input()

    def show_game(self) -> None:
        self.play_screen.switch_game()

    def take_over(self, original: "OpenScene") -> None:
        """Go on where the user was in the scene that this one has just been copied from."""
        if original.is_editing:
            self.edit()
            self.edit_screen.enter(original.edit_screen.stage.view)
        self.session.notify(f"Saved {self.session.level.path}")

    def edit(self) -> None:
        """Switch to Edit, after asking about anything that was drawn during play."""
        if dimensions_of(self.runner.world) == 3:
            self.session.notify("Levels are 2D, so a 3D scene is changed in its code")
        elif not self.is_editing:
            self.safekeeping.before_restarting(self._start_editing)

    def play(self) -> None:
        """Switch to Play, from the start of the level."""
        self.edit_screen.release_input()
        self.is_editing, viewport = False, self.play_screen.viewport
        if self._is_what_if_borrowed:
            self.runner.what_if(None)
        self.runner.restart()
        viewport.pacing.paused = viewport.watching = False
        viewport.frame_everything()
        self.play_screen.resume()

    def _start_editing(self) -> None:
        try:
            self.session.open()
        except ValueError as error:
            self.session.notify(f"The level cannot be edited until its file is mended. {error}")
            return
        viewport, log = self.play_screen.viewport, self.session.time.timeline.log
        self.play_screen.release_input()
        self.play_screen.dragger.cancel()
        self.safekeeping.prepare()
        viewport.is_game, self.is_editing = False, True
        self.edit_screen.enter(self._first_view())
        is_quick = log.end * viewport.step_seconds < MAX_REPLAY_SECONDS and not log.first
        self._is_what_if_borrowed = not self.session.time.what_if and is_quick and log.has_keys
        if self._is_what_if_borrowed:
            self.runner.what_if(0)

    def _first_view(self) -> View:
        """Return the view that Edit starts with. That is its last view, unless Play has gone beyond it."""
        viewport, last = self.play_screen.viewport, self.edit_screen.stage.view
        if viewport.view.size == (1, 1) and (window := pygame.display.get_surface()):
            viewport.place(pygame.Rect(0, 0, 0.7 * window.width, 0.85 * window.height))
            viewport.view.look_at(aim_of(self.runner.scene.camera, viewport.view, 1.0) or viewport.view.center)
        x, y = last.to_pixels(np.array(viewport.view.center))
        return last if last.size != (1, 1) and pygame.Rect((0, 0), last.size).collidepoint(x, y) else viewport.view

    def _switch_what_if(self) -> None:
        time, self._is_what_if_borrowed = self.session.time, False
        if not time.what_if and not self.runner.end:
            self.session.notify("Play first. What if then replays that run after each edit.")
            return
        self.runner.what_if(None if time.what_if else time.timeline.log.first)
        if time.what_if:
            apply_level(self.runner)

    def _restart(self) -> None:
        self.safekeeping.before_restarting(self.runner.restart, again=pygame.K_r)

    def _save(self) -> None:
        """Save the tuning and the level. What was drawn during play, or found by a search, is kept first."""
        self.play_screen.dragger.keep()
        if not self.is_editing and self.safekeeping.has_drawn:
            self.safekeeping.keep_drawn()
        is_level_unsaved = self.session.level.is_unsaved
        if not is_level_unsaved or (tuning_of(self.runner).unsaved and not is_bundled(self.file)):
            self.play_screen.panel.save()
        if is_level_unsaved:
            self.safekeeping.save()
