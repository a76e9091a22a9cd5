"""The timeline under the viewport, with its track and the controls of What if."""

import math
from collections.abc import Callable

from pygame import FRect

from sandbox.app.devices.keyboard import with_key_names
from sandbox.app.panels.timeline_track import draw_track
from sandbox.app.viewport.viewport import Viewport
from sandbox.app.widgets.ui import GAP, SMALL, Ui

HEIGHT = 44


class TimelineBar:
    """The bar for rewinding and replaying a run, and the actions behind its buttons and keys."""

    def __init__(self, viewport: Viewport, notify: Callable[[str], None]) -> None:
        self._viewport, self._runner, self._notify, self._time = viewport, viewport.runner, notify, viewport.time

    def go_to(self, step: int) -> None:
        """Pause, and seek to a step, clamped to the steps of the present run and the kept run."""
        self._viewport.pacing.paused, self._viewport.watching = True, False
        first, last = self._time.runs.reach(self._time.timeline)
        self._runner.seek(min(max(step, first), last))

    def step_back(self) -> None:
        self.go_to(self._target_step - 1)

    def watch(self) -> None:
        """Replay the recorded steps ahead, or from the mark if none lie ahead. Pause if a replay is playing."""
        runner, viewport = self._runner, self._viewport
        if viewport.watching and not viewport.pacing.paused:
            viewport.pacing.paused = True
            return
        if self._target_step == runner.end:
            runner.seek(self._time.timeline.mark)
        viewport.watching = self._target_step < runner.end
        viewport.pacing.paused &= not viewport.watching

    def set_mark(self) -> None:
        """Move the mark, from which What if replays, to the current step."""
        self._time.timeline.mark = min(self._target_step, self._runner.end)
        if self._time.what_if:
            self._runner.what_if(self._time.timeline.mark)
        self._notify(f"What if replays from here, {self._time_at(self._time.timeline.mark):.1f} s")

    def switch_what_if(self) -> None:
        if not self._time.what_if:
            self._viewport.pacing.paused, self._viewport.watching = True, False
        self._runner.what_if(None if self._time.what_if else self._time.timeline.mark)

    def switch_baseline(self) -> None:
        """Pin the present run as the baseline that What if compares with, or unpin the baseline."""
        what_if = self._time.what_if
        if what_if and what_if.is_pinned:
            what_if.is_pinned = False
            self._notify("Each run is compared with the one before it")
        elif what_if and not what_if.is_behind(self._runner.end):
            what_if.pin(self._time.timeline)
            self._notify("This run is the baseline. Each later run is compared with it.")

    def draw(self, ui: Ui, box: FRect) -> None:
        runner, viewport, what_if = self._runner, self._viewport, self._time.what_if
        ui.fill(box, "panel")
        ui.fill(FRect(box.x, box.y, box.width, 1), "line")
        replay = FRect(box.x + 7, box.y + 8, 84, 28)
        is_watching = viewport.watching and not viewport.pacing.paused
        tip = with_key_names("Watch the recorded steps again (<enter>)")
        if ui.button(replay, "Replay", icon="eye", tip=tip, lit=is_watching):
            self.watch()

        switch = FRect(box.right - 96 - GAP, replay.y, 96, replay.height)
        ui.text("What if", (switch.x + 4, switch.centery), "accent" if what_if else "text", 13, bold=True)
        if ui.hovered(switch):
            ui.tip = with_key_names("What if (<i>): a change replays the same inputs from the mark")
        if ui.switch(switch, what_if is not None):
            self.switch_what_if()
        button = FRect(switch.x - GAP - 32, replay.y, 32, replay.height)
        is_pinned = bool(what_if and what_if.is_pinned)
        if ui.button(button, icon="pin", tip=self._baseline_tip(), lit=is_pinned, enabled=what_if is not None):
            self.switch_baseline()
        button.right = button.x - 4
        if ui.button(button, icon="flag", tip=with_key_names("Put the mark here (<m>)")):
            self.set_mark()
        clock = f"{self._time_at(self._target_step):.2f} / {self._time_at(runner.end):.2f} s"
        ui.text(clock, (button.x - 12, button.centery), "muted", SMALL, align=1)
        track = FRect(replay.right + 2 * GAP, box.y + 4, max(button.x - replay.right - 140, 1), box.height - 6)
        if (step := draw_track(ui, track, self._time, self._target_step)) is not None:
            self.go_to(step)

    def _baseline_tip(self) -> str:
        """Return the tooltip of the pin, which lists the values in which a pinned baseline differs from this run."""
        what_if, values = self._time.what_if, self._time.run.values
        if not (what_if and what_if.is_pinned and what_if.ghost):
            return "Pin this run as the baseline, to compare each later What if with it"
        differing = [f"{name} {value}" for name, value in what_if.ghost.values.items() if value != values.get(name)]
        return f"The baseline has {', '.join(differing) or 'the same values'}. Click to unpin it."

    @property
    def _target_step(self) -> int:
        """The step that the run is seeking, or else the current step."""
        return self._runner.steps if self._time.goal is None else self._time.goal

    def _time_at(self, step: int) -> float:
        """Return the simulated time at a step. For a step not yet played, extrapolate from the current step."""
        runner = self._runner
        known = float(self._time.timeline.times.between("time", step, step).item())
        return self._time.run.time + (step - runner.steps) * runner.world.dt if math.isnan(known) else known
