"""The Inspect tab of the side panel, and the marks that it draws in the viewport."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pygame import FRect

from sandbox.app.viewport.tool_controller import RING
from sandbox.app.widgets.column import Column
from sandbox.app.widgets.ui import GAP, SMALL, Ui
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.kinds import KINDS
from sandbox.physics.views import is_in_fabric, joints_on
from sandbox.play.history.actions import Edit
from sandbox.play.measure.probes import Probes, Subject
from sandbox.play.runner.internals import time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.tunables import Tunable
from sandbox.play.tools.names import Thing, name_of
from sandbox.play.tools.readings import Reading, kind_of, place_of, pushes_on, readings_of
from sandbox.render.base import theme
from sandbox.render.base.view import View, drawn_position
from sandbox.render.charts import figure
from sandbox.render.gizmos.context import HEAD, SHAFT, amount
from sandbox.render.picture import Picture

MAX_LISTED = 6
"""The maximum number of contacts, and of joints, that are shown for a body."""
ROW = 24
ARROW_LENGTHS = (14, 48)
"""The lengths of the arrows for no force and for the largest contact force, in points."""


class Inspector:
    """The tab that shows, edits and plots the state of the selected body, particle or joint."""

    def __init__(self, runner: Runner, probes: Probes, notify: Callable[[str], None]) -> None:
        self._runner, self._probes, self._notify = runner, probes, notify
        self.subject: Subject | None = None

    def select(self, thing: Thing | None) -> None:
        self.subject = Subject(self._runner, thing) if thing and thing.alive else None

    def draw(self, ui: Ui, column: Column) -> None:
        if self.subject is None:
            column.note("Click a body, a particle or a joint, to see its numbers and to change them.")
        elif (thing := self.subject.thing) is None:
            column.note(f"{self.subject.name} is not in the world at this moment.")
        else:
            self._draw_thing(ui, column, self.subject, thing)
        if self._runner.scene.uses_mouse:
            column.note("While this tab is open, the scene gets only the clicks that miss every body.", size=SMALL)
        column.heading("PLOTS")
        shown = self._probes.shown
        for title in self._probes.offered:
            if column.switch(title, title in shown):
                self._probes.toggle(title)

    def mark(self, picture: Picture, view: View, blend: float, scale: float) -> None:
        """Draw the trails, a ring on the selection, and an arrow for each contact force on a selected body."""
        for points, color in zip(self._probes.trails(), 50 * theme.CURVES[::-1], strict=False):
            pixels = view.to_pixels(points)
            picture.strokes(pixels[:-1], pixels[1:], np.linspace(0.4, 1.2, len(pixels) - 1) * scale, color)
        if not (thing := self.subject.thing if self.subject else None):
            return
        position = drawn_position(thing, blend) if isinstance(thing, Body) else place_of(thing)
        ring = view.to_pixels(np.array([position])) + RING * 9 * scale
        picture.strokes(ring[:-1], ring[1:], 2 * scale, theme.INTERFACE["background"])
        picture.strokes(ring[:-1], ring[1:], scale, theme.INTERFACE["text"])
        if isinstance(thing, Body) and (pushes := pushes_on(self._runner.world, thing, MAX_LISTED)):
            points = np.array([push.point + position - thing.position for push in pushes])
            starts, forces = view.to_pixels(points), np.array([push.force for push in pushes])
            sizes = np.array([[push.force.length] for push in pushes])
            arrows = view.slant(points, forces / sizes) * np.interp(sizes, (0, sizes.max()), ARROW_LENGTHS) * scale
            picture.outlined(starts - arrows, starts, SHAFT * scale, theme.GIZMOS["forces"], HEAD * scale)

    def _draw_thing(self, ui: Ui, column: Column, subject: Subject, thing: Thing) -> None:
        """Draw the selection's name, its switches, a row for each value, and links to what it is connected to."""
        line, kind = column.take(40).move(0, 4), kind_of(thing)
        if isinstance(thing, Body):
            kind = "particle" if is_in_fabric(thing) else f"{thing.tag or ''} {kind}".strip()
            kind += ", asleep" * (thing.kind == "dynamic" and not thing.awake) if thing.enabled else ", disabled"
        width = ui.text(subject.name, line.midleft, "text", 16, bold=True, room=0.6 * line.width)
        ui.text(kind, line.midright, "muted", SMALL, align=1, room=line.width - width - GAP)
        if column.switch("Trail", self._probes.has_trail(subject)):
            self._probes.toggle_trail(subject)
        if isinstance(thing, Body) and (chosen := column.choice("Kind", thing.kind, list(KINDS))):
            self._edit(thing, "kind", chosen)
        shown = self._probes.shown
        for label, reading in readings_of(thing).items():
            title = f"{subject.name}: {label}{', ' * bool(reading.unit)}{reading.unit}"
            line = column.take(ROW)
            self._draw_reading(ui, FRect(line.topleft, (line.width - ROW, ROW)), thing, label, reading)
            button = FRect(line.right - ROW + 4, line.y, ROW, ROW)
            paint = "accent" if title in shown else "text" if ui.hovered(button) else "muted"
            ui.icon("plot", button.center, paint, 14)
            ui.tip = "Plot it" if ui.hovered(button) else ui.tip
            if ui.clicked(button):
                self._probes.toggle(title, subject.probe(title, reading))

        if isinstance(thing, Body):
            pushes, joints = pushes_on(self._runner.world, thing, MAX_LISTED), joints_on(thing, MAX_LISTED)
            self._draw_links(ui, column, "JOINTS", [(joint, amount(joint.force, "N")) for joint in joints])
            self._draw_links(ui, column, "CONTACTS", [(push.other, amount(push.force.length, "N")) for push in pushes])
        else:
            self._draw_links(ui, column, "BODIES", [(body, "") for body in (thing.a, thing.b) if body])

    def _draw_reading(self, ui: Ui, line: FRect, thing: Thing, label: str, reading: Reading) -> None:
        """Draw one labelled value. If the user has typed a new value, apply it."""
        ui.text(label.capitalize(), line.midleft, "text" if reading.edit else "muted", 13)
        field, value = FRect(line.right - 122, line.y + 1, 122, ROW - 2), figure(reading.read(thing)).replace(",", "")
        typed = ui.field((thing, label), field, value, reading.unit, enabled=reading.edit is not None)
        if typed is not None and reading.edit:
            try:
                is_blank = typed.strip().lower() in ("", "none")
                number = None if is_blank else Tunable(0.0, unit=reading.unit, name=label).check(typed)
            except ValueError as error:
                self._notify(str(error))
            else:
                self._edit(thing, *reading.edit(thing, number))

    def _draw_links(self, ui: Ui, column: Column, heading: str, links: list[tuple[Any, str]]) -> None:
        """Draw a list of bodies or joints, each with a note. A click on a row selects that body or joint."""
        if links:
            column.heading(heading)
        for thing, note in links:
            line, name = column.take(ROW), name_of(self._runner.scene, thing)
            ui.text(name, line.midleft, "text" if ui.hovered(line) else "accent", 13, room=line.width - 80)
            ui.text(note, line.midright, "text", 13, bold=True, align=1)
            if ui.clicked(line):
                self.select(thing)

    def _edit(self, thing: Thing, option: str, value: Any) -> None:
        """Set an option of a body or joint as a recorded action. Tell the user if the value is rejected."""
        try:
            time_control_of(self._runner).do(Edit(name_of(self._runner.scene, thing), option, value))
        except (TypeError, ValueError) as error:
            self._notify(str(error))
