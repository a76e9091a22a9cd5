"""The Tune tab of the side panel, with a control for each of the scene's tunables and the world's settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pygame import FRect

from sandbox.app.devices.display import SAVE_KEYS
from sandbox.app.widgets.column import Column
from sandbox.app.widgets.slider_scale import SliderScale
from sandbox.app.widgets.ui import GAP, SMALL, Ui
from sandbox.play.measure.search import span_of
from sandbox.play.runner.internals import reset_tuning, time_control_of, tuning_of, tuning_path
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.errors import SceneError
from sandbox.play.scene.tunables import WORLD_SETTINGS, Tunable

SLIDER_ROW, PLAIN_ROW, FOOTER = 43, 32, 48
TICK = 22
"""The width of a tick box and the gap after it."""
MAX_TICKED = 3
"""The maximum number of tunables that may be ticked. Each one adds a replay to every round of a search."""


@dataclass(frozen=True)
class Control:
    """One row of the panel, which edits a tunable, a world setting, or one component of gravity."""

    label: str
    tunable: Tunable
    value: Any
    change: Callable[[Any], dict[str, Any]]
    """The function that turns a new value into keyword arguments for `Runner.set`."""
    span: tuple[float, float]
    """The values at the two ends of the slider."""
    restarts: bool = False
    """Whether a change of the value restarts the scene."""

    @property
    def is_slider(self) -> bool:
        return not self.tunable.choices and not isinstance(self.value, bool)


def label_of(name: str) -> str:
    """Return the label of a tunable, such as "Jump height" for `jump_height`."""
    return name.replace("_", " ").capitalize()


def _scene_controls(runner: Runner) -> list[Control]:
    run, tunables, values = time_control_of(runner).run, tuning_of(runner).tunables, tuning_of(runner).values

    def control(name: str, tunable: Tunable) -> Control:
        return Control(
            label_of(name), tunable, values[name], lambda new: {name: new}, span_of(tunable), run.restarts_on(name)
        )

    return [control(name, tunable) for name, tunable in tunables.items()]


def _world_controls(runner: Runner) -> list[Control]:
    """Return the controls for the world's settings. During a replay, they show the values that it will end with."""
    time_control = time_control_of(runner)
    wanted = time_control.run.settings() | (tuning_of(runner).values if time_control.goal is not None else {})
    (x, y, *z), substeps, dt, sleep = (wanted[name] for name in WORLD_SETTINGS)
    gravity, rate = Tunable(0.0, unit="m/s²", name="gravity"), Tunable(60, 1, 10_000, "Hz", name="the step rate")
    return [
        Control("Gravity, up", gravity, y, lambda value: {"world.gravity": (x, value, *z)}, (-30, 30)),
        Control("Gravity, sideways", gravity, x, lambda value: {"world.gravity": (value, y, *z)}, (-30, 30)),
        Control("Substeps", Tunable(8, name="substeps"), substeps, lambda n: {"world.substeps": n}, (1, 32)),
        Control("Step rate", rate, round(1 / dt, 3), lambda hertz: {"world.dt": 1 / hertz}, (20, 240)),
        Control("Sleep", Tunable(True, name="sleep"), sleep, lambda on: {"world.sleep": on}, (0, 1)),
    ]


class TuningPanel:
    """The tab that edits the scene's tunables and the world's settings, and saves them to the tuning file."""

    def __init__(self, runner: Runner, notify: Callable[[str], None]) -> None:
        self._runner, self._notify = runner, notify
        self.touched: set[str] = set()
        """The names of the values that the user has changed in this panel."""
        self.keep_previewed: Callable[[], None] = lambda: None
        """The action that puts the values of `previewed` in force."""
        self.previewed: dict[str, Any] = {}
        """The best values of a search that is under way, which the sliders show in place of the present values."""
        self.is_asking = False
        """Whether to highlight the tick boxes, because a search is waiting for a tick."""
        self._ticked: set[str] = set()

    @property
    def tickable(self) -> list[str]:
        """The names of the tunables that have a tick box, which are the scene's sliders while What if is on."""
        controls = _scene_controls(self._runner) if time_control_of(self._runner).what_if else []
        return [control.tunable.name for control in controls if control.is_slider]

    @property
    def ticked(self) -> list[str]:
        """The names of the tunables that dragging a path may change."""
        return [name for name in self.tickable if name in self._ticked] if self._ticked else []

    def apply(self, values: dict[str, Any]) -> None:
        """Set values on the user's behalf."""
        self._runner.set(**values)
        self.touched.update(values)

    def draw(self, ui: Ui, box: FRect, column: Column) -> None:
        body = FRect(box.x, box.y, box.width, box.height - FOOTER)
        groups, tickable = {"SCENE": _scene_controls, "WORLD": _world_controls}, self.tickable
        with column.within(ui, body):
            for heading, controls_of in groups.items():
                if controls := controls_of(self._runner):
                    column.heading(heading)
                if is_tickable := heading == "SCENE" and bool(tickable):
                    advice = (
                        "Now drag a point of a blue path." if self.ticked else "Tick values, then drag a blue path."
                    )
                    ui.text(advice, column.take(20).midleft, "warning" if self.is_asking else "muted", SMALL)
                for control in controls:
                    row = column.take(SLIDER_ROW if control.is_slider else PLAIN_ROW)
                    self._draw_row(ui, row, control, is_tickable and control.is_slider)

        left, width = box.x + 2 * GAP, box.width - 4 * GAP
        ui.fill(FRect(box.x, body.bottom, box.width, 1), "line")
        button, changed = FRect(left, body.bottom + 10, (width - GAP) / 2, 28), bool(tuning_of(self._runner).unsaved)
        if ui.button(button, "Reset", tip="Go back to the values in the tuning file", enabled=changed):
            reset_tuning(self._runner)
        button.x += button.width + GAP
        if ui.button(button, "Save", tip=f"Write the tuning file ({SAVE_KEYS})", lit=changed):
            self.keep_previewed()
            self.save()

    def save(self) -> None:
        """Write the unsaved values to the tuning file, and tell the user the outcome."""
        if not tuning_of(self._runner).unsaved:
            self._notify("There are no changes to save")
            return
        try:
            self._runner.save()
        except (OSError, SceneError) as error:
            self._notify(f"Not saved: {error}")
        else:
            self._notify(f"Saved {tuning_path(self._runner)}")

    def _draw_row(self, ui: Ui, box: FRect, control: Control, is_tickable: bool) -> None:
        """Draw a control's label and its widget, which is a slider, a choice or a switch."""
        tunable, line = control.tunable, FRect(box.x, box.y + 3, box.width, 24 if control.is_slider else 28)
        room = 92 if control.is_slider else 124 if tunable.choices else 40
        indent = TICK * is_tickable
        width = indent + ui.text(
            control.label, (line.x + indent, line.centery), "text", 13, room=box.width - room - 20 - indent
        )
        if tuning_of(self._runner).unsaved.keys() & control.change(control.value).keys():
            ui.disc((box.x - GAP, line.centery), 2, "accent")
        if control.restarts:
            ui.icon("restart", (box.x + width + 12, line.centery), "muted", SMALL)
            if ui.hovered(box):
                ui.tip = "Changing this restarts the scene"
        if is_tickable:
            self._draw_tick(ui, FRect(line.topleft, (width, line.height)), tunable.name)
            control = replace(control, value=self.previewed.get(tunable.name, control.value))
        if control.is_slider:
            self._draw_slider(ui, line, FRect(line.right - room + 5, line.y + 1, room, 22), control)
        elif tunable.choices:
            chosen = ui.choice(FRect(line.right - room, line.y + 2, room, 24), control.value, tunable.choices)
            if chosen is not None:
                self._set(control, chosen)
        elif ui.switch(line, control.value):
            self._set(control, not control.value)

    def _draw_tick(self, ui: Ui, box: FRect, name: str) -> None:
        """Draw a tunable's tick box at the left of `box`. A click anywhere in `box` switches it."""
        square, is_ticked, is_hovered = FRect(box.x, box.centery - 7, 14, 14), name in self._ticked, ui.hovered(box)
        ui.fill(square, "warning" if is_ticked or self.is_asking else "text" if is_hovered else "muted", 4)
        if is_ticked:
            ui.icon("tick", square.center, "on_accent", 14)
        else:
            ui.fill(square.inflate(-3, -3), "panel", 3)
        if is_hovered and not self._ticked:
            ui.tip = "Let a drag of a path change this value"
        if ui.clicked(box) and not is_ticked and len(self.ticked) >= MAX_TICKED:
            self._notify(f"At most {MAX_TICKED} values can be ticked. Untick one first.")
        elif ui.clicked(box):
            self._ticked = {*self.ticked} ^ {name}

    def _draw_slider(self, ui: Ui, line: FRect, field: FRect, control: Control) -> None:
        """Draw a slider and its number field. A value that restarts the scene is applied only on release."""
        name = f"{control.tunable.name} {control.label}"
        track = FRect(line.x, line.bottom, line.width, 16)
        scale, is_whole = SliderScale(*control.span), isinstance(control.tunable.default, int)
        fraction, released = ui.slider(name, track, scale.fraction_of(control.value))
        value = control.value if fraction is None else scale.value_at(fraction, is_whole)
        if is_changed := fraction is not None and value != control.value and (released or not control.restarts):
            self._set(control, value)
        if (is_changed or released) and (what_if := time_control_of(self._runner).what_if):
            what_if.keeps_ghost = not released
        if (typed := ui.field(name, field, f"{value:.6g}", control.tunable.unit)) is not None:
            self._set(control, typed)

    def _set(self, control: Control, value: Any) -> None:
        """Apply a control's new value, or tell the user why the value is rejected."""
        try:
            self.apply(control.change(control.tunable.check(value)))
        except (TypeError, ValueError) as error:
            self._notify(str(error))
