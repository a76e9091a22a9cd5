"""The Inspect tab of Edit mode, which shows and changes what the selected things of each kind have in common."""

import contextlib
from collections.abc import Hashable
from typing import Any, NamedTuple

from pygame import FRect

from sandbox.app.editing.gestures import MAX_LIVE_THINGS
from sandbox.app.editing.sketching import COLORS
from sandbox.app.editing.stage import Selected, Stage
from sandbox.app.panels.key_picker import KeyPicker
from sandbox.app.widgets.column import Column
from sandbox.app.widgets.slider_scale import SliderScale
from sandbox.app.widgets.ui import GAP, SMALL, Ui
from sandbox.document.schema import Thing, label_of
from sandbox.physics.base import checks
from sandbox.play.editor.edits import noun_of
from sandbox.play.editor.properties import Property, properties_of

ROW, LABEL, FIELD = 28, 92, 84
MAX_COMPARED = 40
"""The number of selected things whose values are compared, to see whether they differ."""
MIXED: Any = object()
"""The value of a property in which the selected things differ."""
SWATCHES = [*COLORS, "#c9606b", "#8fbf5a", "#b9855a", "#8b98b0", "#e4e8f0"]
ADVICE = (
    "Draw with a tool from the left, or click a thing to change it here.",
    "Drop a PNG here to turn it into a body.",
    "The right button opens a menu, and drags the view.",
)


class Group(NamedTuple):
    """The selected things of one kind, such as the bodies or the hinges."""

    noun: str
    title: str
    rows: list[tuple[Property, Any]]


def _groups_of(stage: Stage, selected: Selected) -> list[Group]:
    """Return a group for each kind of thing that is selected, starting with the bodies."""
    kinds: dict[str, list[Thing]] = {}
    for thing in selected.things:
        kinds.setdefault(noun_of(thing), []).append(thing)
    groups = []
    for noun, things in kinds.items():
        title = label_of(things[0]) if len(things) == 1 else f"{len(things):,} {noun.replace('body', 'bodie')}s"
        groups.append(Group(noun, title[0].upper() + title[1:], _shared_rows(stage, things)))
    return groups


def _shared_rows(stage: Stage, things: list[Thing]) -> list[tuple[Property, Any]]:
    """Return the properties that all of some things have, each with its value."""
    preview, one_of_each = stage.editor.preview, {(t.options.get("kind"), *t.options): t for t in things}
    offered = [{(row.section, row.label) for row in properties_of(thing)} for thing in one_of_each.values()]
    rows = []
    for row in properties_of(things[0]):
        is_too_slow = row.section in ("SIZE", "PLACE") and len(things) > MAX_LIVE_THINGS
        if all((row.section, row.label) in labels for labels in offered) and not is_too_slow:
            first, *others = (row.get(preview, thing) for thing in things[:MAX_COMPARED])
            rows.append((row, first if all(other == first for other in others) else MIXED))
    return rows


class Inspector:
    """Draws a row for each property. A drag of a slider is one edit."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.key_picker = KeyPicker(stage.session.notify)
        self._groups: tuple[Selected | None, list[Group]] = (None, [])
        self._noun = ""
        """The kind of thing whose rows are being drawn."""
        self._sliding: float | None = None
        """The value that a slider was last dragged to, while the drag lasts."""

    def draw(self, ui: Ui, column: Column) -> None:
        selected = self._stage.selected
        if not selected.things:
            for note in ADVICE:
                column.note(note)
            return
        if self._groups[0] is not selected:
            if self._groups[0] and self._groups[0].keys != selected.keys:
                column.scroll_to_top()
            self._groups = selected, _groups_of(self._stage, selected)
        for number, (noun, title, rows) in enumerate(self._groups[1]):
            if number:
                ui.fill(column.take(14).move(0, 12).move_to(height=1), "line")
            line, section, self._noun = column.take(38), "", noun
            ui.text(title, (line.x, line.centery + 2), "text", 15, bold=True, room=line.width)
            for row, value in rows:
                if row.section != section:
                    column.heading(section := row.section)
                self._draw_row(ui, column, row, value)

    def _draw_row(self, ui: Ui, column: Column, row: Property, value: Any) -> None:
        line = column.take(ROW)
        room = LABEL if row.span else line.width - (44 if row.kind == "switch" else 128)
        ui.text(row.label, line.midleft, "text" if row.set else "muted", 13, room=room)
        right = FRect(line.right - 124, line.y + 2, 124, 24)
        if row.set is None:
            ui.text(f"{_shown(value)} {row.unit}", line.midright, "muted", 13, align=1)
        elif row.kind == "switch":
            if ui.switch(line, value is True):
                self._set(row, value is not True)
        elif row.kind == "choice":
            choices = [*["mixed"] * (value is MIXED), *row.choices]
            if (chosen := ui.choice(right, "mixed" if value is MIXED else value, choices)) is not None:
                self._set(row, chosen)
        elif row.kind == "key":
            key = None if value is MIXED else value
            if chosen := self.key_picker.draw(ui, column, self._name_of(row), right, key):
                self._set(row, chosen)
        elif row.kind == "number":
            self._draw_number(ui, line, row, value)
        elif (typed := self._field(ui, right, row, _shown(value, "automatic" * (row.kind == "color")))) is not None:
            self._set(row, typed.strip() or (None if row.kind == "color" else ""))
        if row.kind == "color":
            self._draw_swatches(ui, column.take(24), row, value)

    def _draw_number(self, ui: Ui, line: FRect, row: Property, value: Any) -> None:
        if row.span:
            scale, track = SliderScale(*row.span), FRect(line.x + LABEL + GAP, line.y + 6, 0, 16)
            track.width = line.right - FIELD - 12 - track.x
            known = 0.0 if value is MIXED else 1.0 if value is None else scale.fraction_of(value)
            fraction, is_released = ui.slider(self._name_of(row), track, known)
            if fraction is not None:
                self._slide(row, value := scale.value_at(fraction), is_released)
        box = FRect(line.right - FIELD, line.y + 2, FIELD, 24)
        if (typed := self._field(ui, box, row, _shown(value, "none"))) is not None:
            try:
                self._set(row, None if typed.strip().lower() in ("", "none") else float(typed.replace(",", ".")))
            except ValueError:
                self._stage.session.notify(f"{row.label} must be a number, got {checks.shown(typed)}")

    def _field(self, ui: Ui, box: FRect, row: Property, shown: str) -> str | None:
        """Draw a value in a sunken box, which shows that it can be typed over."""
        ui.fill(box, "background", 4)
        return ui.field(self._name_of(row), box, shown, row.unit)

    def _name_of(self, row: Property) -> Hashable:
        """Return what tells a row's widget from all others."""
        return "level", self._stage.editor.selection, self._noun, row.section, row.label

    def _of_this_kind(self, things: list[Thing]) -> list[Thing]:
        return [thing for thing in things if noun_of(thing) == self._noun]

    def _draw_swatches(self, ui: Ui, line: FRect, row: Property, value: Any) -> None:
        pitch = line.width / (len(SWATCHES) + 1)
        for number, color in enumerate((None, *SWATCHES)):
            box = FRect(line.x + number * pitch, line.y + 2, pitch - 4, 18)
            if color == value or ui.hovered(box):
                ui.fill(box.inflate(4, 4), "text" if color == value else "muted", 5)
            ui.fill(box, int(color[1:], 16) if color else "raised", 4)
            if not color:
                ui.icon("close", box.center, "muted", SMALL)
            if ui.clicked(box):
                self._set(row, color)

    def _slide(self, row: Property, value: float, is_released: bool) -> None:
        editor, things = self._stage.editor, self._of_this_kind(self._stage.selected.things)
        if is_released:
            editor.cancel()
            self._set(row, value)
        elif value != self._sliding and row.set and len(things) <= MAX_LIVE_THINGS:
            with contextlib.suppress(TypeError, ValueError):  # The reason is given when the drag ends.
                editor.show(row.set(editor.preview, things, value))
        self._sliding = None if is_released else value

    def _set(self, row: Property, value: Any) -> None:
        editor, change = self._stage.editor, row.set
        assert change is not None
        self._stage.session.commit(
            row.label, lambda: change(editor.preview, self._of_this_kind(editor.selected), value)
        )


def _shown(value: Any, blank: str = "") -> str:
    if value is MIXED or value is None:
        return blank if value is None else "mixed"
    return value if isinstance(value, str) else f"{value + 0:.5g}" if isinstance(value, int | float) else str(value)
