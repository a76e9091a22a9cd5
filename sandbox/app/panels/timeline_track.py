"""The track of the timeline, with its ticks and its marks. It shows the kept run beside the present run."""

from typing import NamedTuple

import numpy as np
from pygame import FRect

from sandbox.app.widgets.ui import Paint, Ui
from sandbox.play.history.actions import Action, Edit, Retune, Revise, StartGrab
from sandbox.play.history.timeline import Timeline
from sandbox.play.measure.time_axis import times_between
from sandbox.play.runner.time_control import TimeControl
from sandbox.render.base import theme
from sandbox.render.charts import figure, ticks_between

MAX_EARLIER_FRACTION = 0.6
"""The fraction of the track that the run before a restart takes at most, so that a new run has room."""
RESTART_GAP = 28
"""The space between two runs, in which the restart is marked, in points."""
TICK_SPACING = 70
"""The smallest distance between two labelled ticks, in points."""
MARK_SPACING = 5
"""The distance within which marks of one colour are drawn as one, in points."""
GRAB, EDIT = theme.CURVES[2], theme.CURVES[3]


class Span(NamedTuple):
    """The part of the track that shows one run."""

    timeline: Timeline
    left: float
    width: float
    offset: int  # What to add to one of the run's steps, to count it from the start of the present run.

    def x_of(self, step: float) -> float:
        log = self.timeline.log
        return self.left + self.width * (step - log.first) / max(log.end - log.first, 1)

    def step_at(self, x: float) -> int:
        """Return the run's step that is drawn nearest to `x`."""
        log = self.timeline.log
        return log.first + round(min(max((x - self.left) / self.width, 0), 1) * (log.end - log.first))


def spans_of(time: TimeControl, box: FRect) -> list[Span]:
    """Return the span of each run, from left to right. The spans stay put when the user moves to the other run."""
    present, earlier, later = time.timeline, time.runs.earlier, time.runs.later
    if not (earlier or later) or box.width < 3 * RESTART_GAP:
        return [Span(present, box.x, box.width, 0)]
    first, second = earlier or present, later or present
    before, after = (timeline.log.end - timeline.log.first + 1 for timeline in (first, second))
    room, offset = box.width - RESTART_GAP, first.log.end + 1 - second.log.first
    width = max(room * min(before / (before + after), MAX_EARLIER_FRACTION), 1)
    return [
        Span(first, box.x, width, -offset if earlier else 0),
        Span(second, box.x + width + RESTART_GAP, room - width, offset if later else 0),
    ]


def draw_track(ui: Ui, box: FRect, time: TimeControl, shown: int) -> int | None:
    """Draw the track with the scrubber at the step `shown`. Return the step that the user drags it to, if any."""
    spans, y = spans_of(time, box), box.y + 15
    is_near, fraction = ui.hovered(box.inflate(16, 0)), ui.drag("timeline", box)
    x = ui.mouse[0] if fraction is None else box.x + fraction * box.width
    pointed = spans[-1] if x > spans[-1].left - RESTART_GAP / 2 else spans[0]
    notes = []
    for span in spans:
        ui.fill(FRect(span.left, y - 2, span.width, 4), "hovered", 2)
        _draw_ticks(ui, span, y)
        for place, paint, note in _marks_of(span):
            ui.fill(FRect(place - 1.5, y - 11, 3, 7), paint, 1)
            notes += [note] if abs(place - x) <= MARK_SPACING else []
    if len(spans) == 2:
        ui.icon("restart", (spans[1].left - RESTART_GAP / 2, y), "muted", 13)
    present = next(span for span in spans if span.timeline is time.timeline)
    _draw_progress(ui, time, present, min(time.run.steps, shown), y)
    ui.disc((present.x_of(shown), y), 7 if is_near or fraction is not None else 6, "text")
    if is_near:
        is_earlier = len(spans) == 2 and pointed is spans[0]
        ui.tip = "\n".join(dict.fromkeys(notes)) or "Drag to rewind" + " into the run before the restart" * is_earlier
    return None if fraction is None else pointed.step_at(x) + pointed.offset


def _draw_progress(ui: Ui, time: TimeControl, span: Span, step: int, y: float) -> None:
    """Fill the present run's track up to a step, and draw the flag of What if."""
    reached, mark = span.x_of(step), span.x_of(time.timeline.mark)
    ui.fill(FRect(span.left, y - 2, reached - span.left, 4), "muted" if time.what_if else "accent", 2)
    if time.what_if:
        ui.fill(FRect(mark, y - 2, max(reached - mark, 0), 4), "accent", 2)
    if time.what_if or mark > span.left:
        ui.icon("flag", (mark + 3.5, y - 7), "warning", 14)


def _draw_ticks(ui: Ui, span: Span, y: float) -> None:
    """Draw a labelled tick at round values of a run's simulated time."""
    log, dt = span.timeline.log, span.timeline.run.world.dt
    steps = np.unique(np.linspace(log.first, log.end, 16).round()).astype(int)
    times = [times_between(span.timeline.times, step, step, dt)[0] for step in steps.tolist()]
    count = int(min(span.width // TICK_SPACING, 2 * (times[-1] - times[0])))  # Ticks are half a second apart or more.
    for seconds, label in ticks_between(times[0], times[-1], count).items() if count > 0 else ():
        x = span.x_of(float(np.interp(seconds, times, steps)))
        ui.fill(FRect(x - 0.5, y + 4, 1, 4), "muted")
        ui.text(f"{label} s", (x, y + 15), "muted", 10, align=0.5)


def _marks_of(span: Span) -> list[tuple[float, Paint, str]]:
    """Return the place, the colour and the description of each thing that happened in a run."""
    timeline = span.timeline
    events: list[tuple[int, Paint, Action | str]] = [
        (step, GRAB if isinstance(action, StartGrab) else EDIT, action)
        for step, actions in timeline.log.actions.items()
        for action in actions
    ]
    events += [(step, "warning", f"Hint: {hint}") for step, hint in timeline.hints.items()]
    if timeline.diverged_at is not None:
        events.append((timeline.diverged_at, "error", "From here on, the replay differs from the run"))
    latest = {(span.x_of(step) // MARK_SPACING, paint): (step, event) for step, paint, event in events}
    return [(span.x_of(step), paint, _describe(event)) for (_, paint), (step, event) in latest.items()]


def _describe(event: Action | str) -> str:
    if isinstance(event, str):
        return event
    if isinstance(event, StartGrab):
        return f"Grabbed {event.body}"
    if isinstance(event, Retune):
        changes = (f"{name} to {figure(to) if isinstance(to, float) else to}" for name, to in event.values.items())
        return f"Set {', '.join(changes) or 'a value'}"
    if isinstance(event, Edit):
        return f"Changed the {event.option.replace('_', ' ')} of {event.target}"
    return "Edited the code" if isinstance(event, Revise) else f"Used the {event.tool} tool"
