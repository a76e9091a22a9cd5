"""The choice of which messages, hints and errors appear over the viewport, and for how long."""

from collections.abc import Sequence

import pygame
from pygame import FRect

from sandbox.app.devices.keyboard import key_name, with_key_names
from sandbox.app.panels import overlays
from sandbox.app.viewport.viewport import Viewport
from sandbox.app.widgets.ui import Paint, Ui
from sandbox.play.history.hints import Hint
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner

MESSAGE_SECONDS, MIN_MESSAGE_SECONDS = 4.0, 1.0
"""The time for which a message stays up, and the least time if the user goes on to something else, in seconds."""
READING_SPEED = 25.0
"""The characters that a user reads in a second. A long message stays up for as long as that takes."""
HINT_SECONDS = 20.0
WHAT_IF = "What if: change a value or the code, and the same inputs are replayed. <enter> shows it."
STOPPED = "The scene has stopped. Save a fix, or press <r>."
OVERLOADED = "Too much to simulate in real time: running in slow motion"


class Notices:
    """The messages, hints and errors that are shown over a running scene."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._time = runner, time_control_of(runner)
        self.message = ""
        self._message_left, self._hint_left = 0.0, HINT_SECONDS
        self._message_age = 0.0
        self._hints_seen: set[Hint] = set()
        self._is_hint_shown = self._was_paused = False
        self.covered = FRect(0, 0, 0, 0)
        """The area that the hint covers. Clicks there go to the hint instead of the scene."""

    @property
    def is_timed(self) -> bool:
        """Whether a message or a hint is showing that will disappear after a time."""
        return self._message_left > 0 or self._is_hint_shown

    def notify(self, message: str) -> None:
        """Show a message for a few seconds, in place of the previous message."""
        self.message, self._message_left = message, max(MESSAGE_SECONDS, len(message) / READING_SPEED)
        self._message_age = 0.0

    def yield_to(self, events: Sequence[pygame.Event]) -> None:
        """End the message early if the user has pressed a key or a button. Call this before handling the events."""
        if any(event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN) for event in events):
            self._message_left = min(self._message_left, MIN_MESSAGE_SECONDS - self._message_age)

    def draw(self, ui: Ui, box: FRect, viewport: Viewport, seconds: float) -> None:
        """Draw an error or a hint at the top of `box`, and count down a hint's time by `seconds`."""
        self.covered, self._is_hint_shown = FRect(0, 0, 0, 0), False
        if error := self._runner.error:
            overlays.draw_error(ui, box, error, STOPPED if self._time.is_halted else overlays.SAVE_A_FIX)
        elif not viewport.is_game:
            self._draw_hint(ui, box, seconds)

    def message_after(self, seconds: float) -> str:
        """Count down the last message's time by `seconds`. Return the message, or "" if its time is up."""
        self._message_left -= min(seconds, 0.1)
        self._message_age += min(seconds, 0.1)
        return self.message if self._message_left > 0 else ""

    def lines_after(self, seconds: float, viewport: Viewport, clip_seconds: float | None) -> list[tuple[str, Paint]]:
        """Return the messages for a running scene, with their colours, bottom one first.

        While the last message is up, it takes the place of the one that says how to play on. Pausing ends it.
        `clip_seconds` is the length of the clip that is being recorded, or None.
        """
        if viewport.pacing.paused and not self._was_paused and self._message_age:
            self._message_left = 0.0
        self._was_paused = viewport.pacing.paused
        lines = self._status_messages(viewport)
        if message := self.message_after(seconds):
            lines = [(message, "text"), *(line for line in lines if line[1] == "warning")]
        if clip_seconds is not None:
            lines.insert(0, (f"Recording a clip, {clip_seconds:.0f} s. {key_name('v')} stops.", "error"))
        return lines

    def _draw_hint(self, ui: Ui, box: FRect, seconds: float) -> None:
        """Draw the first hint that the user has not seen, if there is one."""
        hint = next((hint for hint in self._time.hints.values() if hint not in self._hints_seen), None)
        if hint and hint.text == self._time.divergence:  # A status message already reports the divergence.
            self._hints_seen.add(hint)
        elif hint:
            self.covered, self._is_hint_shown = overlays.draw_hint(ui, box, hint), True
            self._hint_left -= 0 if ui.hovered(self.covered) else min(seconds, 0.1)
            if ui.clicked(self.covered) or self._hint_left < 0:
                self._hints_seen, self._hint_left = self._hints_seen | {hint}, HINT_SECONDS

    def _status_messages(self, viewport: Viewport) -> list[tuple[str, Paint]]:
        """Return the messages about replay, pause, overload and divergence, with their colours, bottom one first."""
        runner, pacing = self._runner, viewport.pacing
        lines: list[tuple[str, Paint]] = []
        if (fraction := viewport.progress) is not None:
            lines.append((f"Replaying: {fraction:.0%}", "accent"))
        elif not pacing.paused:
            lines += [("Watching a replay. A click or a key takes over.", "accent")] * viewport.watching
        elif viewport.is_game:
            lines.append((with_key_names("Paused. <p> plays, and F3 shows the panels."), "accent"))
        elif self._time.what_if:
            lines.append((with_key_names(WHAT_IF), "accent"))
        elif runner.steps < runner.end:
            lines.append(
                (with_key_names("Rewound. <p> plays on from here, and <enter> shows what happened next."), "accent")
            )
        else:
            lines.append((with_key_names("Paused. <p> plays, “<,>” steps back, and “<.>” steps on."), "accent"))
        if (speed := pacing.overload) is not None:
            lines.append((f"{OVERLOADED}, at {speed:.2g}\u00d7", "warning"))
        if divergence := self._time.divergence:
            lines.append((divergence.capitalize(), "warning"))
        return lines
