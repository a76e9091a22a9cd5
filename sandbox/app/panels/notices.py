"""The choice of which messages, hints and errors appear over the viewport, and for how long."""

from pygame import FRect

from sandbox.app.devices.keyboard import key_name, with_key_names
from sandbox.app.panels import overlays
from sandbox.app.viewport.viewport import Viewport
from sandbox.app.widgets.ui import GAP, Paint, Ui
from sandbox.play.history.hints import Hint
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner

MESSAGE_SECONDS = 4.0
READING_SPEED = 25.0
"""The characters that a user reads in a second. A long message stays up for as long as that takes."""
HINT_SECONDS = 20.0
WHAT_IF = "What if: change a value or the code, and the same inputs are replayed. <enter> shows it."
OVERLOADED = "Too much to simulate in real time: running in slow motion"


class Notices:
    """The messages, hints and errors that are shown over a running scene."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._time = runner, time_control_of(runner)
        self.message = ""
        self._message_left, self._hint_left = 0.0, HINT_SECONDS
        self._hints_seen: set[Hint] = set()
        self._is_hint_shown = False
        self.covered = FRect(0, 0, 0, 0)
        """The area that the hint covers. Clicks there go to the hint instead of the scene."""

    @property
    def is_timed(self) -> bool:
        """Whether a message or a hint is showing that will disappear after a time."""
        return self._message_left > 0 or self._is_hint_shown

    def notify(self, message: str) -> None:
        """Show a message for a few seconds, in place of the previous message."""
        self.message, self._message_left = message, max(MESSAGE_SECONDS, len(message) / READING_SPEED)

    def draw(self, ui: Ui, box: FRect, viewport: Viewport, clip_seconds: float | None, seconds: float) -> None:
        """Draw the notices over `box`, and count down their time by `seconds`. An error or the game hides a hint."""
        runner, bottom = self._runner, box.bottom - GAP
        for text, paint in self._status_messages(viewport):
            bottom = overlays.draw_message(ui, box, bottom, text, paint)
        self.draw_message(ui, FRect(box.topleft, (box.width, bottom + GAP - box.top)), seconds)
        if clip_seconds is not None:
            overlays.draw_badge(ui, box, f"Recording a clip, {clip_seconds:.0f} s. {key_name('v')} stops.")
        self.covered, self._is_hint_shown = FRect(0, 0, 0, 0), False
        hints = [hint for hint in self._time.hints.values() if hint not in self._hints_seen]
        if runner.error:
            overlays.draw_error(ui, box, runner.error, stopped=self._time.is_halted)
        elif hints and not viewport.is_game:
            if hints[0].text == self._time.divergence:  # A message at the bottom already reports the divergence.
                self._hints_seen.add(hints[0])
                return
            self.covered, self._is_hint_shown = overlays.draw_hint(ui, box, hints[0]), True
            self._hint_left -= 0 if ui.hovered(self.covered) else min(seconds, 0.1)
            if ui.clicked(self.covered) or self._hint_left < 0:
                self._hints_seen, self._hint_left = self._hints_seen | {hints[0]}, HINT_SECONDS

    def draw_message(self, ui: Ui, box: FRect, seconds: float) -> None:
        """Draw the last message at the bottom of `box`, and count down its time by `seconds`."""
        self._message_left -= min(seconds, 0.1)
        if self._message_left > 0:
            overlays.draw_message(ui, box, box.bottom - GAP, self.message)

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
