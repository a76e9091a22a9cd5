"""The bars of Edit mode: the top bar, the toolbar, the bottom bar, and the labels that float over the stage."""

from collections.abc import Callable, Mapping

from pygame import FRect

from sandbox.app.devices.keyboard import key_name
from sandbox.app.editing.commands import Command
from sandbox.app.editing.mouse import Mouse
from sandbox.app.editing.sketching import TOOLS
from sandbox.app.editing.snapping import grid_step
from sandbox.app.editing.stage import Stage
from sandbox.app.panels.bars import draw_title
from sandbox.app.widgets.ui import GAP, SMALL, Ui
from sandbox.render.base.view import View

TOOLBAR, HEADING, BOTTOM = 82, 22, 34
"""The width of the toolbar, and the heights of its headings and of the bottom bar, in points."""
GROUPS = {"select": "", "box": "DRAW", "hinge": "JOIN", "liquid": "POUR"}
"""The first tool of each group in the toolbar, with the group's heading."""
ICONS = {"select": "grab", "marker": "flag"}
SOLIDS = ("box", "circle", "capsule", "polygon")
"""The tools whose bodies can be drawn static."""


def draw_top_bar(
    ui: Ui, title: str, is_unsaved: bool, commands: Mapping[str, Command], on_menu: Callable[[], object]
) -> Command | None:
    """Draw the scene's title and the buttons of some commands, and return the command that was clicked."""
    buttons = (("Help", "", 32, 4), ("Side panel", "sliders", 32, 16), ("Save", "", 64, 16))
    buttons += (("Redo", "redo", 32, 4), ("Undo", "undo", 32, 16))  # type: ignore[assignment]
    right, clicked = ui.area.right - GAP, None
    draw_title(ui, title, right - 260, on_menu, commands["Play"].run, is_editing=True, is_unsaved=is_unsaved)
    for label, icon, width, space in buttons:  # They run from right to left.
        command, box = commands[label], FRect(right - width, GAP, width, 30)
        text, tip = "" if icon else "?" if label == "Help" else label, f"{label} ({command.shortcut})"
        if ui.button(
            box, text, icon=icon, tip=tip, lit=is_unsaved and label == "Save", enabled=bool(command.is_enabled())
        ):
            clicked = command
        right = box.x - space
    return clicked


def draw_toolbar(ui: Ui, box: FRect, mouse: Mouse) -> None:
    """Draw the tools in two columns."""
    ui.fill(box, "panel")
    ui.fill(FRect(box.right - 1, box.y, 1, box.height), "line")
    pitch, y = min(36.0, (box.height - 2 * GAP - HEADING * (len(GROUPS) - 1)) / -(-len(TOOLS) // 2)), box.y + GAP
    for index, (name, tool) in enumerate(TOOLS.items()):
        if heading := GROUPS.get(name):
            ui.text(heading, (box.x + 9, y + 12), "muted", 10, bold=True)
            y += HEADING
        button, tip = (
            FRect(box.x + 7 + 36 * (index % 2), y, 32, max(pitch - 4, 1)),
            f"{name.capitalize()} ({key_name(tool.key)})",
        )
        if ui.button(button, icon=ICONS.get(name, name), tip=tip, lit=mouse.tool == name):
            mouse.choose(name)
        y += pitch * (index % 2)


def draw_bottom_bar(ui: Ui, box: FRect, stage: Stage, tool: str, commands: Mapping[str, Command]) -> None:
    """Draw the switches on the right, and the instructions for the chosen tool on the left."""
    ui.fill(box, "panel")
    ui.fill(FRect(box.x, box.y, box.width, 1), "line")
    snap, what_if = commands["Snapping off, on"], commands["What if"]
    switches = [
        (
            "What if",
            stage.session.time.what_if,
            what_if.run,
            f"Replay the last run after each edit ({what_if.shortcut})",
        ),
        (
            "Snap",
            stage.snapping.is_active,
            snap.run,
            f"Snap to the grid, centres, corners and 15° ({snap.shortcut}, or hold Ctrl)",
        ),
    ]
    if tool in SOLIDS:
        flip = lambda: setattr(stage, "draws_static", not stage.draws_static)  # noqa: E731
        switches.append(("Static", stage.draws_static, flip, "Draw walls and ledges, which never move"))
    right = box.right - GAP - 4
    for label, is_on, run, tip in switches:
        switch = FRect(0, box.y + 3, ui.width(label, 13) + 42, 28).move_to(right=right)
        ui.text(label, switch.midleft, "text" if is_on else "muted", 13)
        ui.tip = tip if ui.hovered(switch) else ui.tip
        if ui.switch(switch, bool(is_on)):
            run()
        right = switch.x - 2 * GAP
    left = box.x + GAP + 2
    left += ui.text(tool.capitalize(), (left, box.centery), "text", 13, bold=True) + GAP
    ui.text(TOOLS[tool].advice, (left, box.centery), "muted", 13 if box.width >= 1000 else SMALL, room=right - left)


def draw_scale(ui: Ui, box: FRect, view: View) -> None:
    """Draw the size of the grid's cells in the stage's lower left corner."""
    step = grid_step(view)
    text, cell = f"{step:g} m" if step >= 0.1 else f"{100 * step:g} cm", step * view.scale / ui.scale
    label = FRect(box.x + GAP, box.bottom - 22 - GAP, cell + ui.width(text, SMALL) + 3 * GAP, 22)
    ui.fill(label, "panel", 4)
    for part in (FRect(0, 13, cell, 1), FRect(0, 8, 1, 6), FRect(cell, 8, 1, 6)):
        ui.fill(part.move(label.x + GAP, label.y), "muted")
    ui.text(text, (label.x + cell + 2 * GAP, label.centery), "muted", SMALL)


def draw_caption(ui: Ui, box: FRect, text: str) -> None:
    """Draw a size beside the mouse."""
    label = FRect(ui.mouse[0] + 16, ui.mouse[1] + 16, ui.width(text, 13, bold=True) + 2 * GAP, 24).clamp(box)
    ui.fill(label, "raised", 4)
    ui.text(text, label.center, "text", 13, bold=True, align=0.5)
