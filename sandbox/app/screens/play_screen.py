"""The screen on which a scene plays, with its layout and its actions."""

import functools
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pygame
from pygame import FRect

from sandbox.app.devices.keyboard import leave_to_scene
from sandbox.app.devices.open_file import open_in_editor
from sandbox.app.panels import bars, help_dialog, overlays, plot_strip, timeline_bar
from sandbox.app.panels.inspector import Inspector
from sandbox.app.panels.level_keys import LevelKeys
from sandbox.app.panels.notices import Notices
from sandbox.app.panels.path_dragger import PathDragger
from sandbox.app.panels.sharing import Sharing
from sandbox.app.panels.tuning_panel import TuningPanel
from sandbox.app.screens.shortcuts import IN_GAME, Shortcuts
from sandbox.app.viewport.idle import appearance_of
from sandbox.app.viewport.plumbing import mark_plumbing
from sandbox.app.viewport.tool_controller import GRAB, TOOLS
from sandbox.app.viewport.viewport import Viewport
from sandbox.app.widgets.column import Column
from sandbox.app.widgets.ui import GAP, Paint, Ui
from sandbox.play.files import write_text
from sandbox.play.loading.catalog import title_of
from sandbox.play.loading.level_file import SOURCE_WITHOUT_RULES
from sandbox.play.measure.probes import Probes
from sandbox.play.runner.internals import level_of, time_control_of, tuning_path
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.input import HALVES
from sandbox.play.scene.scene import Scene, describe
from sandbox.play.tools.names import Thing
from sandbox.render.base.view import View
from sandbox.render.gizmos.legend import legend_height, paint_legend
from sandbox.render.picture import Picture

POLL_SECONDS = 0.05
"""The time between checks for edits to the scene's files, in seconds."""
STATUS_SECONDS = 0.25
"""The time between updates of the status line, in seconds."""
SIDE, TABS = 272, 38
TUNE, INSPECT, SHARE = PAGES = ("Tune", "Inspect", "Share")


class PlayScreen:
    """The screen for a running scene, made of the viewport and the bars and panels around it.

    `level_actions` has the actions that concern the level: "edit", "keep", "save", "restart" and "leave".
    """

    def __init__(self, file: Path, runner: Runner, level_actions: Mapping[str, Callable[[], object]]) -> None:
        self.file, self.runner, self._time = file, runner, time_control_of(runner)
        self.notices, self.probes = Notices(runner), Probes(runner)
        notify = self.notices.notify
        self.viewport = Viewport(runner, notify)
        self.timeline = timeline_bar.TimelineBar(self.viewport, notify)
        self.panel = TuningPanel(runner, notify)
        self.dragger = PathDragger(self.viewport, self.panel)
        self.inspector = Inspector(runner, self.probes, notify)
        self.sharing = Sharing(self.viewport, self.probes, notify)
        self._time.is_deferred, self._time.notify, self._time.on_step_reached = True, notify, self.probes.sample
        self.viewport.on_click, self.viewport.overlay = self._inspect, self._mark
        self.viewport.switches.survey(runner.world)
        self.help_shown = False
        self.panel_shown, self.page, self.status = True, TUNE, ""
        self._columns = {page: Column() for page in PAGES}
        self._clock = self._next_poll = self._next_status = 0.0
        self._frame_seconds, self._draw_seconds = 1 / 60, 0.0
        self._shortcuts, self._keep_button = Shortcuts(), FRect(0, 0, 0, 0)
        self._level_keys = LevelKeys(None)
        self._scene_with_players: type[Scene] | None = None  # This outlasts a restart, unlike the run's own note.
        self._actions: dict[str, Callable[[], object]] = self.sharing.actions | {
            "pause": self.viewport.play_or_pause,
            "step": self.viewport.pacing.step_once,
            "back": self.timeline.step_back,
            "watch": self.timeline.watch,
            "mark": self.timeline.set_mark,
            "what if": self.timeline.switch_what_if,
            "slower": lambda: self.viewport.pacing.change_speed(-1),
            "faster": lambda: self.viewport.pacing.change_speed(1),
            "quiet": self.viewport.speaker.toggle_mute,
            **level_actions,
            "forget": self._restart_afresh,
            "game": self.switch_game,
            "frame": self.viewport.frame_everything,
            "panel": lambda: setattr(self, "panel_shown", not self.panel_shown),
            "editor": self._edit_code,
            "help": lambda: setattr(self, "help_shown", not self.help_shown),
            "menu": self._escape,
            **{f"tool {name}": functools.partial(self.viewport.tools.choose, name) for name in TOOLS},
            **self.viewport.switches.actions,
        }

    def frame(self, ui: Ui, events: Sequence[pygame.Event], seconds: float) -> None:
        """Handle the events, advance the scene by `seconds` of real time, and draw the screen."""
        self._poll(seconds)
        self._share_keys()
        self.viewport.place(ui.pixels(ui.area if self.viewport.is_game else self._layout(ui)[0]))
        blocked = self.help_shown or self.notices.covered.collidepoint(ui.mouse)
        blocked |= self._keep_button.collidepoint(ui.mouse)
        blocked |= self.dragger.covered.collidepoint(ui.mouse) and not self.viewport.is_game
        self.notices.yield_to(events)
        for event in events:
            if (action := self._shortcuts.action_for(event)) is None:
                self.dragger.handle(event, blocked)
                self.viewport.handle(event, blocked)
            elif action and (action in IN_GAME or not self.viewport.is_game):
                self._actions[action]()
        if self.help_shown and ui.swallow_click():
            self.help_shown = False
        self.viewport.advance(seconds)
        self.dragger.advance(blocked)
        if self.dragger.needs_ticks:
            self.panel_shown, self.page = True, TUNE

        start = time.perf_counter()
        (self._draw_game if self.viewport.is_game else self._draw)(ui, seconds, blocked)
        if self.help_shown:
            self._draw_help(ui)
        self._draw_seconds += 0.1 * (time.perf_counter() - start - self._draw_seconds)
        self.probes.fill()
        self._frame_seconds += 0.1 * (seconds - self._frame_seconds)
        if self._clock >= self._next_status:
            self._next_status = self._clock + STATUS_SECONDS
            self.viewport.switches.survey(self.runner.world)
            self.status = bars.status_text(self.viewport, self._frame_seconds, self._draw_seconds)

    def advance(self, seconds: float) -> None:
        """Advance the scene by `seconds` of real time, without handling events or drawing."""
        self._poll(seconds)
        self.viewport.advance(seconds)

    def switch_game(self) -> None:
        """Show only the game, or bring the panels back. The run and its timeline stay as they are."""
        viewport = self.viewport
        viewport.is_game = not viewport.is_game
        if not viewport.is_game:
            self.notices.notify("F3 shows only the game")
            return
        self.dragger.cancel()
        self.runner.what_if(None)
        viewport.tools.choose(GRAB)
        viewport.frame_everything()
        self.notices.notify(f"{self._advice()} F3 shows the panels.".strip())

    def resume(self) -> None:
        """Get ready to be shown after Edit. The key that switched may still be down."""
        self._shortcuts = Shortcuts()

    def release_input(self) -> None:
        """Release every key and button. Call this before a dialog takes the events that would release them."""
        self._shortcuts.release_all()
        self.viewport.handle(pygame.Event(pygame.WINDOWFOCUSLOST), blocked=True)

    def appearance(self) -> object:
        """Return a value for `IdleThrottle` that changes whenever the picture does, or None to force a redraw."""
        if self.notices.is_timed or self.sharing.clip or self.dragger.is_busy or self._time.goal is not None:
            return None
        scene = appearance_of(self.runner, self.viewport.view.size, self.viewport.pacing.paused)
        return scene and (scene, [round(4 * part) for part in self.viewport.view.center * self.viewport.view.scale])

    def _poll(self, seconds: float) -> None:
        """Check for edits to the scene's files, if a check is due."""
        self._clock += seconds
        if self._clock >= self._next_poll:
            self._next_poll = self._clock + POLL_SECONDS
            revisions = self._time.run.revisions
            before = revisions.newest
            if self.runner.poll() and revisions.newest is not before:
                self.notices.notify("The edit is live")

    def _share_keys(self) -> None:
        """Leave to the scene the keys that it lists, and both halves of the keyboard if it has players."""
        use, scene = self._time.run.key_use, type(self.runner.scene)
        if use.has_players:
            self._scene_with_players = scene
        leave_to_scene(use.listed.union(*HALVES) if self._scene_with_players is scene else use.listed)

    def _keys_of_level(self) -> LevelKeys:
        if self._level_keys.document is not (document := level_of(self.runner).document):
            self._level_keys = LevelKeys(document)
        return self._level_keys

    def _advice(self) -> str:
        """Return what the scene's docstring says to try, or else what the keys of its level do."""
        return describe(type(self.runner.scene))[1] or self._keys_of_level().advice

    def _restart_afresh(self) -> None:
        if self._time.run.saved:
            self.notices.notify("Restarted, without what the scene had saved")
        self.runner.restart(keep_saved=False)

    def _escape(self) -> None:
        """Leave whatever came last: the help, the game view, a drag of a path, the tool, and then the scene."""
        if self.help_shown:
            self.help_shown = False
        elif self.viewport.is_game:
            self.switch_game()
        elif self.dragger.cancel():
            pass
        elif self.viewport.tools.tool != GRAB:
            self.viewport.tools.choose(GRAB)
        else:
            self._actions["leave"]()

    def _edit_code(self) -> None:
        """Open the scene's code in the user's editor. A scene that has only a level first gets a Python file."""
        try:
            if not self.file.exists():
                write_text(self.file, SOURCE_WITHOUT_RULES.decode())
        except OSError as error:
            self.notices.notify(f"Cannot write {self.file}: {error.strerror}")
        else:
            open_in_editor(self.file, self.notices.notify)

    def _mark(self, picture: Picture, view: View, blend: float, scale: float) -> None:
        mark_plumbing(picture, view, self._time.run, scale)
        self.inspector.mark(picture, view, blend, scale)
        self.dragger.mark(picture, view, scale)

    def _inspect(self, thing: Thing | None) -> None:
        self.inspector.select(thing)
        self.page = INSPECT if thing else self.page

    def _layout(self, ui: Ui) -> tuple[FRect, FRect, FRect]:
        """Return the rectangles of the viewport, the scene's advice or the legend, and the plots, top to bottom."""
        width = ui.area.width - SIDE * self.panel_shown - bars.TOOLBAR
        height = ui.area.height - bars.TOP - timeline_bar.HEIGHT - bars.SWITCHES - bars.STATUS
        box = FRect(bars.TOOLBAR, bars.TOP, max(width, 0), max(height, 0))
        plots = plot_strip.height_of(self.probes, box)
        advice = bars.advice_height(bars.advice_lines(ui, self._advice(), box.width))
        advice = min(max(advice, legend_height(len(self.viewport.gizmos), box.width)), box.height - plots)
        box.height -= plots + advice
        return box, FRect(box.bottomleft, (box.width, advice)), FRect(box.x, box.bottom + advice, box.width, plots)

    def _draw(self, ui: Ui, seconds: float, blocked: bool) -> None:
        box, advice, plots = self._layout(ui)
        self.viewport.place(ui.pixels(box))
        switches = self.viewport.switches
        switches.subject = self.inspector.subject
        self.viewport.draw(ui.scale, blocked)
        ui.tip = switches.report.hovered
        self.sharing.advance_clip(seconds)
        ui.surface.blit(self.viewport.picture.surface, self.viewport.box)
        messages = self._messages_after(seconds)
        if switches.report.notes:
            paint_legend(ui.surface, ui.pixels(advice), switches.report.notes, ui.scale)
            _draw_messages(ui, box, box.bottom - GAP, messages)
        else:  # The messages take the place of the advice, so that they hide nothing of the game.
            bars.draw_advice(ui, advice, () if messages else bars.advice_lines(ui, self._advice(), box.width))
            _draw_messages(ui, box.union(advice), advice.bottom, messages)
        if plots.height:
            plot_strip.draw_plots(ui, plots, self.probes, self.runner)
        with ui.clipped(box):
            self.notices.draw(ui, box, self.viewport, seconds)
            self.dragger.draw(ui, box.move(0, max(self.notices.covered.bottom - box.top, 0)))
            self._draw_keep_button(ui, box)
        bars.draw_toolbar(ui, FRect(0, box.y, bars.TOOLBAR, plots.bottom - box.y), self.viewport.tools)
        if self.panel_shown:
            self._draw_side(ui, FRect(box.right, box.top, SIDE, plots.bottom - box.y))
        bars.draw_top_bar(ui, self.viewport, title_of(self.file.stem), self._actions)
        self.timeline.draw(ui, bar := FRect(0, plots.bottom, ui.area.width, timeline_bar.HEIGHT))
        bars.draw_gizmo_switches(ui, bar := FRect(0, bar.bottom, bar.width, bars.SWITCHES), switches)
        bars.draw_status(ui, FRect(0, bar.bottom, bar.width, bars.STATUS), self.status)

    def _messages_after(self, seconds: float) -> list[tuple[str, Paint]]:
        clip = self.sharing.clip
        return self.notices.lines_after(seconds, self.viewport, clip.seconds if clip else None)

    def _draw_keep_button(self, ui: Ui, box: FRect) -> None:
        """Offer to keep what has been drawn during play, if there is any."""
        run, tip = self._time.run, "Add what you have drawn to the level, as it lies now"
        self._keep_button = FRect(box.x + 8, box.y + 8, 132, 28)
        if not run.drawn.keys_in(run.world):
            self._keep_button.size = (0, 0)
        elif ui.button(self._keep_button, "Keep in level", icon="tick", tip=tip, lit=True):
            self._actions["keep"]()

    def _draw_game(self, ui: Ui, seconds: float, blocked: bool) -> None:
        """Draw the scene over the whole window, with only its errors and the app's short messages on top."""
        self.viewport.place(ui.pixels(ui.area))
        self._keep_button.size = (0, 0)
        self.viewport.draw(ui.scale, blocked)
        self.sharing.advance_clip(seconds)
        ui.surface.blit(self.viewport.picture.surface, self.viewport.box)
        self.notices.draw(ui, ui.area, self.viewport, seconds)
        _draw_messages(ui, ui.area, ui.area.bottom - GAP / 2, self._messages_after(seconds))

    def _draw_help(self, ui: Ui) -> None:
        """Draw the help, with the scene's keys and those of its files that exist."""
        keys = help_dialog.keys_of_level(self._keys_of_level().keys)
        if self.file.exists():
            has_players = self._scene_with_players is type(self.runner.scene)
            keys = help_dialog.keys_of_code(self._time.run.key_use.listed, has_players)
        files = (self.file, tuning_path(self.runner), level_of(self.runner).path)
        help_dialog.draw_help(ui, self.viewport.tools.offered, keys, [file for file in files if file and file.exists()])

    def _draw_side(self, ui: Ui, box: FRect) -> None:
        ui.fill(box, "panel")
        self.page = ui.tabs(FRect(box.topleft, (box.width, TABS)), PAGES, self.page)
        ui.fill(FRect(box.x, box.y, 1, box.height), "line")
        body, column = FRect(box.x, box.y + TABS, box.width, max(box.height - TABS, 0)), self._columns[self.page]
        if self.page == TUNE:
            self.panel.draw(ui, body, column)
            return
        with column.within(ui, body):
            if self.page == INSPECT:
                self.inspector.draw(ui, column)
            else:
                self.sharing.draw(ui, column, self._actions)


def _draw_messages(ui: Ui, box: FRect, bottom: float, messages: Sequence[tuple[str, Paint]]) -> None:
    """Draw some messages in `box`, upwards from the height `bottom`."""
    with ui.clipped(box):
        for text, paint in messages:
            bottom = overlays.draw_message(ui, box, bottom, text, paint)
