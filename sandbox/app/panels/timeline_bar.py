"""The timeline under the viewport, with its scrubber, the mark and the What if switch."""

import math
from collections.abc import Callable

from pygame import FRect

from sandbox.app.viewport.viewport import Viewport
from sandbox.app.widgets.ui import GAP, SMALL, Ui

HEIGHT = 40


class TimelineBar:
    """The bar for rewinding and replaying a run, and the actions behind its buttons and keys."""

    def __init__(self, viewport: Viewport, notify: Callable[[str], None]) -> None:
        self._viewport, self._runner, self._notify, self._time = viewport, viewport.runner, notify, viewport.time

    def go_to(self, step: int) -> None:
        """Pause, and seek to a step, clamped to the recorded range."""
        self._viewport.pacing.paused, self._viewport.watching = True, False
        self._runner.seek(min(max(step, self._time.timeline.log.first), self._runner.end))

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

    def draw(self, ui: Ui, box: FRect) -> None:
        runner, viewport = self._runner, self._viewport
        ui.fill(box, "panel")
        ui.fill(FRect(box.x, box.y, box.width, 1), "line")
        button = FRect(box.x + 7, box.y + 7, 32, 28)
        is_watching = viewport.watching and not viewport.pacing.paused
        if ui.button(button, icon="replay", tip="Watch it again (Enter)", lit=is_watching):
            self.watch()

        switch = FRect(box.right - 96 - GAP, button.y, 96, button.height)
        ui.text("What if", (switch.x + 4, switch.centery), "accent" if self._time.what_if else "text", 13, bold=True)
        if ui.hovered(switch):
            ui.tip = "What if (I): a change replays the same inputs from the mark"
        if ui.switch(switch, self._time.what_if is not None):
            self.switch_what_if()
        button.right = switch.x - GAP
        if ui.button(button, icon="flag", tip="Put the mark here (M)"):
            self.set_mark()
        clock = f"{self._time_at(self._target_step):.2f} / {self._time_at(runner.end):.2f} s"
        ui.text(clock, (button.x - 12, button.centery), "muted", SMALL, align=1)
        self._draw_track(ui, FRect(box.x + 56, button.y, max(button.x - box.x - 180, 1), button.height))

    @property
    def _target_step(self) -> int:
        """The step that the run is seeking, or else the current step."""
        return self._runner.steps if self._time.goal is None else self._time.goal

    def _time_at(self, step: int) -> float:
        """Return the simulated time at a step. For a step not yet played, extrapolate from the current step."""
        runner = self._runner
        known = float(self._time.timeline.times.between("time", step, step).item())
        return runner.world.time + (step - runner.steps) * runner.world.dt if math.isnan(known) else known

    def _draw_track(self, ui: Ui, box: FRect) -> None:
        """Draw the scrubber with the mark and any point of divergence, and seek while the user drags it."""
        runner, timeline = self._runner, self._time.timeline
        first, count = timeline.log.first, runner.end - timeline.log.first
        if (fraction := ui.drag("timeline", box)) is not None:
            self.go_to(first + round(fraction * count))

        def x_of(step: int) -> float:
            return box.x + box.width * ((step - first) / count if count else 0)

        reached = x_of(min(runner.steps, self._target_step))
        ui.fill(FRect(box.x, box.centery - 2, box.width, 4), "hovered", 2)
        ui.fill(FRect(box.x, box.centery - 2, reached - box.x, 4), "muted" if self._time.what_if else "accent", 2)
        if self._time.what_if:
            mark = x_of(timeline.mark)
            ui.fill(FRect(mark, box.centery - 2, max(reached - mark, 0), 4), "accent", 2)
        if self._time.what_if or timeline.mark > first:
            ui.icon("flag", (x_of(timeline.mark) + 3.5, box.centery - 7), "warning", 14)
        if runner.parted is not None:
            ui.fill(FRect(x_of(runner.parted) - 1, box.y + 5, 2, box.height - 10), "error")
        is_near = ui.hovered(box.inflate(2 * GAP, 0))
        ui.disc((x_of(self._target_step), box.centery), 7 if is_near or fraction is not None else 6, "text")
        if is_near:
            ui.tip = "Drag to rewind"
