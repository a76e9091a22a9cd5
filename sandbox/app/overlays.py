"""What floats over the stage: the help, an error, and passing messages."""

import linecache

from pygame import FRect

from sandbox.app.ui import GAP, RADIUS, SMALL, Paint, Ui
from sandbox.play.faults import SceneError
from sandbox.render.gizmos import GIZMOS

HELP = (
    (
        ("Left drag", "Grab; let go to throw"),
        ("Right drag", "Pan (middle drag too)"),
        ("Wheel", "Zoom at the cursor"),
        ("F", "Frame the scene"),
        (f"1 to {len(GIZMOS)}", "Gizmos"),
        ("Tab", "Tuning panel"),
        ("Ctrl+S", "Save the tuning"),
    ),
    (
        ("P", "Pause"),
        (".", "One step"),
        ("[  ]", "Slower, faster"),
        ("R", "Restart"),
        ("F12", "Screenshot"),
        ("F1", "This help"),
        ("Esc", "Menu"),
    ),
)


def draw_help(ui: Ui, file: str) -> None:
    ui.dim()
    box = FRect(0, 0, 580, 350)
    box.center = ui.area.center
    ui.fill(box.inflate(2, 2), "line", 11)
    ui.fill(box, "panel", 10)
    ui.text("Controls", (box.x + 24, box.y + 32), "text", 18, bold=True)
    for column, rows in enumerate(HELP):
        for row, (key, action) in enumerate(rows):
            x, y = box.x + 24 + 300 * column, box.y + 72 + 30 * row
            cap = FRect(x, y - 11, ui.width(key, SMALL, True) + 2 * GAP, 22)
            ui.fill(cap, "raised", 4)
            ui.text(key, cap.center, "text", SMALL, bold=True, align=0.5)
            ui.text(action, (x + (92, 56)[column], y), "text")
    notes = ("Arrows, WASD, Space, Shift, Z, X and C belong to the scene.", f"Edit {file} while it runs.")
    for row, note in enumerate(notes):
        ui.text(note, (box.x + 24, box.bottom - 52 + 22 * row), "muted", 13, room=box.width - 48)


def draw_error(ui: Ui, stage: FRect, error: SceneError, stopped: bool) -> None:
    width = min(stage.width - 4 * GAP, 720)
    lines = ui.wrap(error.cause, width - 4 * GAP, 5)
    source = ""
    if error.file and error.line:
        linecache.checkcache(str(error.file))
        source = linecache.getline(str(error.file), error.line).strip()
    box = FRect(stage.centerx - width / 2, stage.y + 2 * GAP, width, 68 + 20 * len(lines) + 28 * bool(source))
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
    advice = "The scene has stopped. Save a fix, or press R." if stopped else "Save a fix, and it is picked up."
    ui.text(advice, (x, box.bottom - 18), "muted", SMALL, room=room)


def draw_message(ui: Ui, stage: FRect, bottom: float, text: str, paint: Paint = "text") -> float:
    """A pill centred over the stage, resting on `bottom`. Returns the bottom for the next one up."""
    lines = ui.wrap(text, max(stage.width - 8 * GAP, 60), 3, 13)
    if not lines:
        return bottom
    box = FRect(0, 0, max(ui.width(line, 13) for line in lines) + 3 * GAP, 18 * len(lines) + 10)
    box.midbottom = (stage.centerx, bottom)
    ui.fill(box, "panel", 14)
    for number, line in enumerate(lines):
        ui.text(line, (box.centerx, box.y + 14 + 18 * number), paint, 13, align=0.5)
    return box.top - GAP
