"""A dialog that asks the user to choose, or to type a name, over a still copy of the window."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pygame
from pygame import FRect

from sandbox.app.widgets.ui import GAP, RADIUS, Ui

WIDTH, MARGIN, MAX_NAME = 480, 24, 60

Answer = Callable[[], object]
"""What a button does. If it raises OSError or ValueError, the dialog shows the message and stays open."""


def in_turn(*actions: Answer) -> Answer:
    """Return an answer that does several things, one after another."""
    return lambda: [action() for action in actions]


def draw_dialog(ui: Ui, title: str, size: tuple[float, float]) -> FRect:
    """Dim the window, and draw an empty dialog with a title in the centre. Return the dialog's rectangle."""
    ui.dim()
    ui.tip = ""  # The widgets behind a dialog have no tooltips.
    box = FRect((0, 0), size)
    box.center = ui.area.center
    ui.framed(box, "panel", "line", 10)
    ui.text(title, (box.x + MARGIN, box.y + 30), "text", 18, bold=True, room=box.width - 2 * MARGIN)
    return box


@dataclass
class Question:
    """A title, some lines of text and a row of buttons.

    Enter gives the first answer, and Esc gives none. If `name` is not None, the user can type over it.
    """

    title: str
    lines: Sequence[str]
    answers: Mapping[str, Answer]
    name: str | None = None
    can_cancel: bool = True
    keys: Mapping[int, str] = field(default_factory=dict)
    """Further keys, each with the label of the answer that it gives."""
    is_open: bool = True
    _failure: str = ""
    _is_name_fresh: bool = True
    _backdrop: pygame.Surface | None = None

    def frame(self, ui: Ui, events: Sequence[pygame.Event]) -> None:
        """Draw the dialog, and handle its buttons and keys."""
        self._backdrop = self._backdrop or ui.surface.copy()
        pygame.transform.scale(self._backdrop, ui.surface.size, ui.surface)
        (first, *others), room = self.answers, WIDTH - 2 * MARGIN
        chosen = [label for event in events if (label := self._handle(event, first))]
        lines = [(part, "text") for line in self.lines for part in ui.wrap(line, room, 3)]
        failure = [(part, "error") for part in ui.wrap(self._failure, room, 3)]
        box = draw_dialog(ui, self.title, (WIDTH, 124 + 22 * len(lines + failure) + 44 * (self.name is not None)))
        y = box.y + 64
        for number, (line, paint) in enumerate(lines + failure):
            ui.text(line, (box.x + MARGIN, y + 22 * number + 44 * (self.name is not None and paint == "error")), paint)
        if self.name is not None:
            self._draw_name(ui, FRect(box.x + MARGIN, y + 22 * len(lines) - 4, room, 34), self.name)
        left, right = box.x + MARGIN, box.right - MARGIN
        for label in (first, *["Cancel"] * self.can_cancel, *others):
            button = FRect(left, box.bottom - 52, max(ui.width(label, 13, bold=True) + 32, 96), 32)
            if label in others:
                left = button.right + GAP
            else:
                button.right, right = right, right - button.width - GAP
            chosen += [label] * ui.button(button, label, lit=label == first)
        if chosen:
            self._answer(chosen[0])

    def _handle(self, event: pygame.Event, first: str) -> str | None:
        """Apply an event to the name, and return the label of the button that it stands for, if any."""
        kept = "" if self._is_name_fresh else self.name or ""
        if self.name is not None and event.type == pygame.TEXTINPUT:
            self.name, self._is_name_fresh = (kept + event.text)[:MAX_NAME], False
        if event.type != pygame.KEYDOWN:
            return None
        if self.name is not None and event.key == pygame.K_BACKSPACE:
            self.name, self._is_name_fresh = kept[:-1], False
        keys = {pygame.K_RETURN: first, pygame.K_KP_ENTER: first, **self.keys}
        return "Cancel" if event.key == pygame.K_ESCAPE and self.can_cancel else keys.get(event.key)

    def _draw_name(self, ui: Ui, box: FRect, name: str) -> None:
        ui.framed(box.inflate(-2, -2), "background", "accent", RADIUS - 1)
        width = min(ui.width(name), box.width - 24)
        ui.fill(
            FRect(box.x + 10 + width * (not self._is_name_fresh), box.y + 7, 1 + width * self._is_name_fresh, 20),
            "accent",
        )
        ui.text(name, (box.x + 10, box.centery), "on_accent" if self._is_name_fresh else "text", room=box.width - 24)

    def _answer(self, label: str) -> None:
        self.is_open = False
        try:
            if label in self.answers:
                self.answers[label]()
        except (OSError, ValueError) as error:
            self.is_open, self._failure = True, str(error)
