"""The drawing of what floats over the viewport: dialogs, errors, hints and short messages."""

import linecache

from pygame import FRect

from sandbox.app.devices.keyboard import with_key_names
from sandbox.app.widgets.ui import GAP, RADIUS, SMALL, Paint, Ui
from sandbox.play.history.hints import Hint
from sandbox.play.scene.errors import SceneError

SAVE_A_FIX = "Save a fix, and it is picked up."


def draw_hint(ui: Ui, viewport: FRect, hint: Hint) -> FRect:
    """Draw a hint at the top of the viewport, with the line of code that silences it. Return its rectangle."""
    width = min(viewport.width - 4 * GAP, 560)
    lines = ui.wrap(hint.text[:1].upper() + hint.text[1:] + ".", width - 4 * GAP, 6, 13)
    box = FRect(viewport.centerx - width / 2, viewport.y + 2 * GAP, width, 40 + 18 * len(lines))
    ui.framed(box, "panel", "warning", RADIUS)
    ui.text("Hint", (box.x + 2 * GAP, box.y + 18), "warning", 13, bold=True)
    if hint.name:
        line = f'To silence it: silenced_hints = ("{hint.name}",)'
        ui.text(line, (box.right - 36, box.y + 18), "muted", SMALL, align=1, room=width - 96)
    ui.icon("close", (box.right - 18, box.y + 18), "text" if ui.hovered(box) else "muted", 14)
    for number, line in enumerate(lines):
        ui.text(line, (box.x + 2 * GAP, box.y + 39 + 18 * number), "text", 13)
    return box


def draw_error(ui: Ui, viewport: FRect, error: SceneError, advice: str) -> FRect:
    """Draw a scene's error at the top of the viewport, with its line of code and some advice. Return its rectangle."""
    width = min(viewport.width - 4 * GAP, 720)
    lines = ui.wrap(error.cause, width - 4 * GAP, 5)
    source = ""
    if error.file and error.line:
        linecache.checkcache(str(error.file))
        source = linecache.getline(str(error.file), error.line).strip()
    box = FRect(viewport.centerx - width / 2, viewport.y + 2 * GAP, width, 68 + 20 * len(lines) + 28 * bool(source))
    ui.fill(box, "error_panel", RADIUS)
    x, y, room = box.x + 2 * GAP, box.y + 20, width - 4 * GAP
    ui.text(error.place or "The scene failed", (x, y), "error", bold=True, room=room)
    for line in lines:
        y += 20
        ui.text(line, (x, y + 2))
    if source:
        y += 28
        ui.fill(FRect(x, y - 11, room, 24), "background", 4)
        ui.text(source, (x + GAP, y + 1), "muted", 13, room=room - 2 * GAP)
    ui.text(with_key_names(advice), (x, box.bottom - 18), "muted", SMALL, room=room)
    return box


def draw_message(ui: Ui, viewport: FRect, y: float, text: str, paint: Paint = "text", hangs: bool = False) -> float:
    """Draw a centred message that stands on the height `y`, or `hangs` from it. Return the `y` for one above it."""
    lines = ui.wrap(text, max(viewport.width - 8 * GAP, 60), 3, 13)
    if not lines:
        return y
    box = FRect(0, 0, max(ui.width(line, 13) for line in lines) + 3 * GAP, 18 * len(lines) + 10)
    box.midbottom = (viewport.centerx, y + box.height * hangs)
    ui.fill(box, "panel", 14)
    for number, line in enumerate(lines):
        ui.text(line, (box.centerx, box.y + 14 + 18 * number), paint, 13, align=0.5)
    return box.top - GAP
