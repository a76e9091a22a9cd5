"""The menu that a click of the right button opens."""

from collections.abc import Sequence

from pygame import FRect

from sandbox.app.editing.commands import Command
from sandbox.app.widgets.ui import GAP, RADIUS, SMALL, Ui

WIDTH, ROW = 236, 26


def draw_context_menu(
    ui: Ui, at: tuple[float, float], groups: Sequence[Sequence[Command]]
) -> tuple[FRect, Command | None]:
    """Draw groups of commands beside a point. Return the menu's rectangle, and the command that was clicked."""
    box = FRect(at, (WIDTH, sum(ROW * len(group) + GAP for group in groups))).clamp(ui.area)
    ui.framed(box, "panel", "hovered", RADIUS)
    y, chosen = box.y + GAP / 2, None
    for number, group in enumerate(groups):
        if number:
            ui.fill(FRect(box.x + GAP, y - GAP / 2, box.width - 2 * GAP, 1), "line")
        for command in group:
            row, is_enabled = FRect(box.x + 4, y, box.width - 8, ROW), command.is_enabled()
            if is_enabled and ui.hovered(row):
                ui.fill(row, "hovered", 4)
                chosen = command if ui.clicked(row) else chosen
            ui.text(command.label, (row.x + 10, row.centery), "text" if is_enabled else "muted", 13)
            ui.text(command.shortcut, (row.right - 10, row.centery), "muted", SMALL, align=1)
            y += ROW
        y += GAP
    return box, chosen
