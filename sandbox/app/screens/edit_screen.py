"""The screen on which a scene's level is edited, standing still at its start."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pygame
from pygame import FRect

from sandbox.app.devices.keyboard import leave_to_scene
from sandbox.app.editing import bars
from sandbox.app.editing.commands import Command, Commands
from sandbox.app.editing.context_menu import draw_context_menu
from sandbox.app.editing.inspector import Inspector
from sandbox.app.editing.level_panel import LevelPanel
from sandbox.app.editing.mouse import Mouse
from sandbox.app.editing.painting import Painter
from sandbox.app.editing.session import Session
from sandbox.app.editing.sketching import SELECT, TOOLS
from sandbox.app.editing.stage import Stage
from sandbox.app.panels import help_dialog, overlays
from sandbox.app.panels.bars import TOP
from sandbox.app.panels.notices import Notices
from sandbox.app.widgets.column import Column
from sandbox.app.widgets.ui import GAP, Ui
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.views import bounds_of
from sandbox.render.base.view import View

TABS = 38
INSPECT, LEVEL = PAGES = ("Inspect", "Level")
REPEATING = ("Undo", "Redo", "Nudge")
"""The commands that repeat while their key is held."""
CODE_FAILED = "You can go on editing. The code is tried again after each edit, and when you save it."


class EditScreen:
    """The stage, and the bars and panels around it. `actions` has "play", "save", "menu" and "what if"."""

    def __init__(
        self, title: str, session: Session, notices: Notices, actions: Mapping[str, Callable[[], object]]
    ) -> None:
        self._title, self._session, self._notices, self._actions = title, session, notices, actions
        self.stage = stage = Stage(session, View((1, 1)))
        self.mouse = mouse = Mouse(stage, lambda: setattr(self, "_menu_at", self._ui_mouse))
        self.painter, self.box = Painter(stage, mouse), pygame.Rect(0, 0, 1, 1)
        self.page, self.panel_shown, self.help_shown = INSPECT, True, False
        self._inspector, self._level_panel = Inspector(stage), LevelPanel(stage)
        self._columns = {page: Column() for page in PAGES}
        self._ui_mouse = (0.0, 0.0)
        self._menu_at: tuple[float, float] | None = None
        """Where the right button's menu was opened, in points, while it is open."""
        self._commands = Commands(stage, self._paste_point)
        self._view_commands = [
            Command("Play", pygame.K_F2, actions["play"]),
            Command("Save", "s", actions["save"], ctrl=True),
            Command("Snapping off, on", "n", lambda: setattr(stage.snapping, "is_on", not stage.snapping.is_on)),
            Command("What if", "i", actions["what if"]),
            Command("Show everything", "f", self.frame_everything),
            Command("Side panel", pygame.K_TAB, lambda: setattr(self, "panel_shown", not self.panel_shown)),
            Command("Help", pygame.K_F1, lambda: setattr(self, "help_shown", not self.help_shown)),
        ]
        self._tool_commands = [
            Command(name.capitalize(), tool.key, partial(mouse.choose, name)) for name, tool in TOOLS.items()
        ]
        self._keys_down: set[int] = set()
        """The keys being held, by which a repeat is told from a press."""
        self._picked_key: int | None = None
        """The key that has just been chosen in the inspector. Its repeats must not nudge the selection."""

    def enter(self, view: View) -> None:
        """Get ready to be shown, with the same place and scale as a view."""
        self.stage.show(view)
        self._keys_down, self._menu_at = {pygame.K_F2} if pygame.key.get_pressed()[pygame.K_F2] else set(), None
        self.mouse.cancel()

    def release_input(self) -> None:
        """Release every key and button. Call this before a dialog takes the events that would release them."""
        self._handle(pygame.Event(pygame.WINDOWFOCUSLOST), is_covered=True)

    def frame(self, ui: Ui, events: Sequence[pygame.Event], seconds: float) -> None:
        """Handle the events, and draw the screen."""
        leave_to_scene(())
        stage, side = self.stage, (300 if ui.area.width >= 1000 else 272) * self.panel_shown
        box = FRect(
            bars.TOOLBAR, TOP, max(ui.area.width - bars.TOOLBAR - side, 0), max(ui.area.height - TOP - bars.BOTTOM, 0)
        )
        self.box, self._ui_mouse, stage.scale = ui.pixels(box), ui.mouse, ui.scale
        stage.place(self.box.size, ui.surface.size)
        self._inspector.key_picker.begin_frame()
        self._notices.yield_to(events)
        was_covered = self.help_shown or self._menu_at is not None
        for event in events:
            self._handle(event, was_covered)
        self.mouse.advance(seconds)
        self._session.advance(seconds, is_busy=self.mouse.gesture is not None or ui.is_pressing)
        if self.help_shown and ui.swallow_click():
            self.help_shown = False

        self.painter.paint(self.mouse.is_inside and not was_covered)
        ui.surface.blit(self.painter.picture.surface, self.box)
        with ui.clipped(FRect(0, 0, 0, 0) if was_covered else ui.area, only_mouse=True):
            self._draw_bars(ui, box, side, seconds)
        if self._menu_at:
            self._draw_menu(ui, self._menu_at, events)
        if self.help_shown:
            self._draw_help(ui)

    def frame_everything(self) -> None:
        """Fit the view to the level and to what the code has made."""
        preview = self.stage.editor.preview
        bodiless = (key for key in preview.document.things if key[0] not in ("bodies", "joints", "fabrics"))
        points = [point for key in bodiless for point in preview.segments(key).reshape(-1, 2).tolist()]
        low, high = bounds_of(preview.world.bodies, points)
        margin = Vec2(1, 1) * (0.06 * max(high - low) or 5.0)
        self.stage.view.fit(low - margin, high + margin)

    def _handle(self, event: pygame.Event, is_covered: bool) -> None:
        stage = self.stage
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            modifiers = getattr(event, "mod", 0)
            stage.is_shift_held = bool(modifiers & pygame.KMOD_SHIFT)
            stage.snapping.is_inverted = bool(modifiers & (pygame.KMOD_CTRL | pygame.KMOD_GUI))
        elif event.type == pygame.WINDOWFOCUSLOST:
            stage.is_shift_held = stage.snapping.is_inverted = False
            self._keys_down.clear()
        if event.type == pygame.KEYUP:
            self._keys_down.discard(event.key)
        elif event.type == pygame.KEYDOWN:
            is_repeat, self._keys_down = event.key in self._keys_down, self._keys_down | {event.key}
            if not (is_repeat and event.key == self._picked_key):
                self._picked_key = event.key if self._inspector.key_picker.takes(event) else None
            if event.key != self._picked_key:
                self._press_key(event, is_repeat)
        else:
            self.mouse.handle(event, self.box, is_covered)

    def _press_key(self, event: pygame.Event, is_repeat: bool) -> None:
        commands = (*self._commands.all, *self._view_commands, *self._tool_commands)
        if event.key == pygame.K_ESCAPE and not is_repeat:
            self._escape()
        elif event.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            self.mouse.finish()
        elif (command := next((one for one in commands if one.matches(event)), None)) and (
            not is_repeat or command.label in REPEATING
        ):
            self._run(command)

    def _run(self, command: Command) -> None:
        """Run a command. One that may change the level first ends any gesture, and undo does no more than that."""
        was_busy = command in self._commands.all and self.mouse.cancel()
        if command.is_enabled() and not (was_busy and command is self._commands.undo):
            command.run()
        self._menu_at = None

    def _escape(self) -> None:
        """Leave whatever came last: the help or the menu, a gesture, the tool, the selection, and then the scene."""
        if self.help_shown or self._menu_at:
            self.help_shown, self._menu_at = False, None
        elif self.mouse.cancel():
            pass
        elif self.mouse.tool != SELECT:
            self.mouse.choose(SELECT)
        elif self.stage.editor.selection:
            self.stage.editor.select(())
        else:
            self._actions["menu"]()

    def _paste_point(self) -> Vec2:
        """Return where the right button's menu was opened, or else the mouse's position or the middle of the view."""
        stage = self.stage
        if self._menu_at:
            return stage.view.to_world(np.multiply(self._menu_at, stage.scale) - self.box.topleft)
        return stage.cursor if self.mouse.is_inside else stage.view.center

    def _draw_bars(self, ui: Ui, box: FRect, side: float, seconds: float) -> None:
        stage, session = self.stage, self._session
        with ui.clipped(box):
            bars.draw_scale(ui, box, stage.view)
            if (gesture := self.mouse.gesture) and gesture.caption:
                bars.draw_caption(ui, box, gesture.caption)
            error = session.level.error or session.error
            advice = overlays.SAVE_A_FIX if session.level.error else CODE_FAILED
            top = overlays.draw_error(ui, box, error, advice).bottom if error else box.top
            overlays.draw_message(ui, box, top + GAP, self._notices.message_after(seconds), hangs=True)
        bars.draw_toolbar(ui, FRect(0, TOP, bars.TOOLBAR, box.height), self.mouse)
        if side:
            self._draw_side(ui, FRect(box.right, TOP, side, box.height))
        buttons = {command.label: command for command in (*self._view_commands, *self._commands.menu[0])}
        if clicked := bars.draw_top_bar(ui, self._title, session.level.is_unsaved, buttons, self._actions["menu"]):
            self._run(clicked)
        bars.draw_bottom_bar(ui, FRect(0, box.bottom, ui.area.width, bars.BOTTOM), stage, self.mouse.tool, buttons)

    def _draw_side(self, ui: Ui, box: FRect) -> None:
        ui.fill(box, "panel")
        self.page = ui.tabs(FRect(box.topleft, (box.width, TABS)), PAGES, self.page)
        ui.fill(FRect(box.x, box.y, 1, box.height), "line")
        body, column = FRect(box.x, box.y + TABS, box.width, max(box.height - TABS, 0)), self._columns[self.page]
        with column.within(ui, body):
            if self.page == INSPECT:
                self._inspector.draw(ui, column)
            else:
                self._level_panel.draw(ui, column, body)

    def _draw_menu(self, ui: Ui, at: tuple[float, float], events: Sequence[pygame.Event]) -> None:
        box, chosen = draw_context_menu(ui, at, self._commands.menu)
        presses = (
            event for event in events if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
        )
        if chosen:
            self._run(chosen)
        elif any(presses) and not box.collidepoint(ui.mouse):
            self._menu_at = None
            ui.swallow_click()

    def _draw_help(self, ui: Ui) -> None:
        def rows(commands: Sequence[Command]) -> list[tuple[str, str]]:
            return [(command.shortcut, command.label) for command in commands]

        mouse = [("Shift", "Add; keep in line"), ("Ctrl", "Drag without snapping"), ("Right drag", "Pan")]
        columns = {
            "EDIT": rows([command for group in self._commands.menu for command in group]),
            "LOOK AND TOUCH": [*mouse, ("Arrows", "Nudge"), ("Esc", "Leave the tool"), *rows(self._view_commands[:-1])],
        }
        help_dialog.draw_edit_help(ui, columns, rows(self._tool_commands))
