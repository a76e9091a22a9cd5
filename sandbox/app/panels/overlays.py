"""The drawing of what floats over the viewport: dialogs, the help, errors, hints and short messages."""

import linecache
from collections.abc import Sequence
from pathlib import Path

from pygame import FRect

from sandbox.app.devices.display import SAVE_KEYS
from sandbox.app.devices.keyboard import key_name, with_key_names
from sandbox.app.viewport.tool_controller import TOOLS
from sandbox.app.widgets.ui import GAP, RADIUS, SMALL, Paint, Ui
from sandbox.play.scene.errors import SceneError

HELP = {
    "LOOK AND TOUCH": (
        ("Drag", "Grab, and throw"),
        ("Click", "Inspect"),
        ("Right drag", "Pan; in 3D, orbit"),
        ("Wheel", "Zoom, or turn"),
        ("<f>", "Frame the scene"),
        ("1 to 9, 0", "Gizmos"),
        ("<t>", "Selection only"),
        ("Tab", "Side panel"),
        ("Esc", "Menu"),
    ),
    "TIME": (
        ("<p>", "Pause, or play on"),
        ("<,>   <.>", "A step back, or on"),
        ("<[>   <]>", "Slower, faster"),
        ("Enter", "Watch it again"),
        ("<m>", "Put the mark here"),
        ("<i>", "What if"),
        ("<r>", "Restart"),
        ("<q>", "Sound off, on"),
    ),
    "KEEP": (
        (SAVE_KEYS, "Save the tuning"),
        ("F5", "Save a recording"),
        ("<v>", "Record a clip"),
        ("F12", "Screenshot"),
        ("<e>", "Edit the code"),
    ),
}
SCENE_KEYS_NOTE = (
    "Arrows, <w><a><s><d>, Space, Shift and <z> <x> <c> belong to the scene. You can edit its files while it runs:"
)


def draw_dialog(ui: Ui, title: str, size: tuple[float, float]) -> FRect:
    """Dim the window, and draw an empty dialog with a title in the centre. Return the dialog's rectangle."""
    ui.dim()
    ui.tip = ""  # The widgets behind a dialog have no tooltips.
    box = FRect((0, 0), size)
    box.center = ui.area.center
    ui.fill(box.inflate(2, 2), "line", 11)
    ui.fill(box, "panel", 10)
    ui.text(title, (box.x + 24, box.y + 30), "text", 18, bold=True)
    return box


def draw_help(ui: Ui, tools: Sequence[str], code: Path, tuning: Path) -> None:
    """Draw the dialog that lists the controls, and the paths of the scene's code and tuning file."""
    box = draw_dialog(ui, "Controls", (720, 500))
    for x, indent, (heading, rows) in zip((24, 274, 500), (84, 58, 62), HELP.items(), strict=True):
        ui.text(heading, (box.x + x, box.y + 64), "muted", 11, bold=True)
        for row, (key, action) in enumerate(rows):
            _draw_key(ui, box.x + x, box.y + 88 + 26 * row, with_key_names(key), action, indent)
    ui.text("TOOLS", (box.x + 24, box.y + 328), "muted", 11, bold=True)
    for index, name in enumerate(tools):
        key = key_name(TOOLS[name].key)[:3]
        left, y = box.x + 24 + 114 * (index % 6), box.y + 354 + 28 * (index // 6)
        _draw_key(ui, left, y, key, name.capitalize(), 16 + 8 * len(key) + GAP)
    notes = [with_key_names(SCENE_KEYS_NOTE)]
    notes += [_shorten_path(ui, file, box.width - 48) for file in (code, tuning)]
    for row, note in enumerate(notes):
        ui.text(note, (box.x + 24, box.bottom - 72 + 22 * row), "text" if row else "muted", 13, room=box.width - 48)


def _shorten_path(ui: Ui, file: Path, room: float) -> str:
    """Return the longest tail of a path that fits in a width of `room` points, or else the file's name."""
    endings = (str(Path("…", *file.parts[first:])) if first else str(file) for first in range(len(file.parts)))
    return next((ending for ending in endings if ui.width(ending, 13) <= room), file.name)


def _draw_key(ui: Ui, x: float, y: float, key: str, action: str, indent: float) -> None:
    """Draw a key cap, and the description of its action `indent` points to the right."""
    cap = FRect(x, y - 11, max(ui.width(key, SMALL, True) + 2 * GAP, 24), 22)
    ui.fill(cap, "raised", 4)
    ui.text(key, cap.center, "text", SMALL, bold=True, align=0.5)
    ui.text(action, (x + indent, y), "text")


def draw_hint(ui: Ui, viewport: FRect, text: str) -> FRect:
    """Draw a hint at the top of the viewport, and return the hint's rectangle."""
    width = min(viewport.width - 4 * GAP, 560)
    lines = ui.wrap(text[:1].upper() + text[1:] + ".", width - 4 * GAP, 6, 13)
    box = FRect(viewport.centerx - width / 2, viewport.y + 2 * GAP, width, 40 + 18 * len(lines))
    ui.fill(box.inflate(2, 2), "warning", RADIUS + 1)
    ui.fill(box, "panel", RADIUS)
    ui.text("Hint", (box.x + 2 * GAP, box.y + 18), "warning", 13, bold=True)
    ui.icon("close", (box.right - 18, box.y + 18), "text" if ui.hovered(box) else "muted", 14)
    for number, line in enumerate(lines):
        ui.text(line, (box.x + 2 * GAP, box.y + 39 + 18 * number), "text", 13)
    return box


def draw_badge(ui: Ui, viewport: FRect, text: str) -> None:
    """Draw a label with a red dot, the sign of recording, at the top left of the viewport."""
    box = FRect(viewport.x + GAP, viewport.y + GAP, ui.width(text, 13) + 40, 28)
    ui.fill(box, "error_panel", 14)
    ui.disc((box.x + 15, box.centery), 5, "error")
    ui.text(text, (box.x + 27, box.centery), "text", 13)


def draw_error(ui: Ui, viewport: FRect, error: SceneError, stopped: bool) -> None:
    """Draw a scene's error at the top of the viewport, with the line of source code that caused it."""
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
    advice = "The scene has stopped. Save a fix, or press <r>." if stopped else "Save a fix, and it is picked up."
    ui.text(with_key_names(advice), (x, box.bottom - 18), "muted", SMALL, room=room)


def draw_message(ui: Ui, viewport: FRect, bottom: float, text: str, paint: Paint = "text") -> float:
    """Draw a centred message with its lower edge at `bottom`. Return the `bottom` for the next message above."""
    lines = ui.wrap(text, max(viewport.width - 8 * GAP, 60), 3, 13)
    if not lines:
        return bottom
    box = FRect(0, 0, max(ui.width(line, 13) for line in lines) + 3 * GAP, 18 * len(lines) + 10)
    box.midbottom = (viewport.centerx, bottom)
    ui.fill(box, "panel", 14)
    for number, line in enumerate(lines):
        ui.text(line, (box.centerx, box.y + 14 + 18 * number), paint, 13, align=0.5)
    return box.top - GAP
