"""The help dialog, which lists the controls as they are in the scene on the screen."""

from collections.abc import Collection, Sequence
from pathlib import Path

from pygame import FRect

from sandbox.app.devices.display import FORGET_KEYS, SAVE_KEYS
from sandbox.app.devices.keyboard import key_name, scene_key_name, taken_keys, with_key_names, with_modifier
from sandbox.app.panels.overlays import draw_dialog
from sandbox.app.viewport.gizmo_switches import GIZMO_KEYS
from sandbox.app.viewport.tool_controller import TOOLS
from sandbox.app.widgets.ui import GAP, SMALL, Ui
from sandbox.play.scene.input import ALL_KEYS, HALVES, KEYS, WHEEL

WIDTH, MARGIN = 784, 24
ROW, LINE = 25, 19
"""The heights of a row with a key and of a line of text, in points."""
TOOLS_IN_ROW = 6
MAX_NOTE_LINES = 4


def draw_help(ui: Ui, tools: Sequence[str], listed: Collection[str], has_players: bool, files: Sequence[Path]) -> None:
    """Draw the app's controls, the scene's keys, and the paths of its files. `listed` is its `uses_keys`."""
    room, columns = WIDTH - 2 * MARGIN, _controls()
    notes = [line for note in _scene_notes(listed, has_players) for line in ui.wrap(note, room, MAX_NOTE_LINES, 13)]
    tools_top = 84 + ROW * max(map(len, columns.values()))
    scene_top = tools_top + 32 + ROW * -(-len(tools) // TOOLS_IN_ROW)
    box = draw_dialog(ui, "Controls", (WIDTH, scene_top + 30 + LINE * (len(notes) + len(files))))
    left = box.x + MARGIN

    indents = [max(_cap_width(ui, key) for key, _ in rows) + GAP for rows in columns.values()]
    widths = [max(ui.width(action) for _, action in rows) for rows in columns.values()]
    x, space = left, (room - sum(indents) - sum(widths)) / len(columns)
    for (heading, rows), indent, width in zip(columns.items(), indents, widths, strict=True):
        ui.text(heading, (x, box.y + 60), "muted", 11, bold=True)
        for row, (key, action) in enumerate(rows):
            _draw_key(ui, x, box.y + 82 + ROW * row, key, action, indent)
        x += indent + width + space

    ui.text("TOOLS", (left, box.y + tools_top + 2), "muted", 11, bold=True)
    for index, name in enumerate(tools):
        key, (row, column) = key_name(TOOLS[name].key).replace("Delete", "Del"), divmod(index, TOOLS_IN_ROW)
        x, y = left + room / TOOLS_IN_ROW * column, box.y + tools_top + 24 + ROW * row
        _draw_key(ui, x, y, key, name.capitalize(), _cap_width(ui, key) + GAP)

    ui.text("THIS SCENE", (left, box.y + scene_top - 2), "muted", 11, bold=True)
    for row, line in enumerate([*notes, *(_shorten_path(ui, file, room) for file in files)]):
        ui.text(line, (left, box.y + scene_top + 18 + LINE * row), "text" if row < len(notes) else "muted", 13)


def _controls() -> dict[str, list[tuple[str, str]]]:
    """Return the app's controls under their headings, each as what to press and what that does."""
    digits = sorted(taken_keys() & {*GIZMO_KEYS.values()})
    columns = {
        "LOOK AND TOUCH": (
            ("Drag", "Grab, and throw"),
            ("Click", "Inspect"),
            (with_modifier("mouse_right", "Right drag"), "Pan; in 3D, orbit"),
            (with_modifier(WHEEL, "Wheel"), "Zoom, or turn"),
            ("<f>", "Frame the scene"),
            ("Alt+1 to 9, 0" if digits else "1 to 9, 0", "Gizmos"),
            ("<t>", "Selection only"),
            ("<tab>", "Side panel"),
            ("Esc", "Menu"),
        ),
        "TIME": (
            ("<p>", "Pause, or play on"),
            ("<,>   <.>", "A step back, or on"),
            ("<[>   <]>", "Slower, faster"),
            ("<enter>", "Watch it again"),
            ("<m>", "Put the mark here"),
            ("<i>", "What if"),
            ("<r>", "Restart"),
            (FORGET_KEYS, "Restart afresh"),
            ("<q>", "Sound off, on"),
        ),
        "KEEP AND SHOW": (
            (SAVE_KEYS, "Save the tuning"),
            ("F5", "Save a recording"),
            ("<v>", "Record a clip"),
            ("F12", "Screenshot"),
            ("<e>", "Edit the code"),
            ("F3", "Game, or editor"),
            ("F11", "Full screen"),
        ),
    }
    return {heading: [(with_key_names(key), action) for key, action in rows] for heading, rows in columns.items()}


def _scene_notes(listed: Collection[str], has_players: bool) -> list[str]:
    """Return a paragraph on the keys that belong to the scene, and one on its players if it has any."""
    further = [scene_key_name(key) for key in (*ALL_KEYS, WHEEL) if key in listed and key not in KEYS]
    keys = with_key_names("Arrows, <w><a><s><d>, Space, Shift and <z> <x> <c> belong to the scene.")
    notes = [f"{keys} So do these: {', '.join(further)}" if further else keys]
    if has_players:
        first, second = ("  ".join(map(scene_key_name, list(half)[4:])) for half in HALVES)
        wasd = with_key_names("<w><a><s><d>")
        notes.append(f"One player has {wasd}  {first}, and the other Arrows  {second}. Or each has a gamepad.")
    return [*notes, "You can edit its files while it runs:"]


def _cap_width(ui: Ui, key: str) -> float:
    return max(ui.width(key, SMALL, True) + 2 * GAP, 24)


def _shorten_path(ui: Ui, file: Path, room: float) -> str:
    """Return the longest tail of a path that fits in a width of `room` points, or else the file's name."""
    endings = (str(Path("…", *file.parts[first:])) if first else str(file) for first in range(len(file.parts)))
    return next((ending for ending in endings if ui.width(ending, 13) <= room), file.name)


def _draw_key(ui: Ui, x: float, y: float, key: str, action: str, indent: float) -> None:
    """Draw a key cap, and the description of its action `indent` points to the right."""
    cap = FRect(x, y - 11, _cap_width(ui, key), 22)
    ui.fill(cap, "raised", 4)
    ui.text(key, cap.center, "text", SMALL, bold=True, align=0.5)
    ui.text(action, (x + indent, y), "text")
