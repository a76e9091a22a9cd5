"""The help dialog, which lists the controls as they are in the scene on the screen."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from pygame import FRect

from sandbox.app.devices.display import FORGET_KEYS, SAVE_KEYS
from sandbox.app.devices.keyboard import key_name, scene_key_name, taken_keys, with_key_names, with_modifier
from sandbox.app.viewport.gizmo_switches import GIZMO_KEYS
from sandbox.app.viewport.tool_controller import TOOLS
from sandbox.app.widgets.question import draw_dialog
from sandbox.app.widgets.ui import GAP, SMALL, Ui
from sandbox.play.scene.input import ALL_KEYS, HALVES, KEYS, WHEEL

WIDTH, MARGIN = 784, 24
ROW, LINE = 25, 19
"""The heights of a row with a key and of a line of text, in points."""
TOOLS_IN_ROW = 6
MAX_KEY_ROWS = 2
TITLE_WIDTH = 104

Rows = Sequence[tuple[str, str]]
"""Some controls, each as what to press and what that does."""


def draw_help(ui: Ui, tools: Sequence[str], scene_keys: Mapping[str, Sequence[str]], files: Sequence[Path]) -> None:
    """Draw the app's controls, the scene's keys in rows with titles, and the paths of the scene's files."""
    room, columns = WIDTH - 2 * MARGIN, _controls()
    key_rows = [
        ("" if row else title, caps)
        for title, keys in scene_keys.items()
        for row, caps in enumerate(_wrap_caps(ui, keys, room - TITLE_WIDTH))
    ]
    tools_top = 84 + ROW * max(map(len, columns.values()))
    scene_top = tools_top + 32 + ROW * -(-len(tools) // TOOLS_IN_ROW)
    box = draw_dialog(ui, "Controls", (WIDTH, scene_top + 30 + ROW * len(key_rows) + LINE * len(files)))
    left = box.x + MARGIN

    _draw_columns(ui, box, columns)
    _draw_tools(ui, box, tools_top, [(key_name(TOOLS[name].key), name.capitalize()) for name in tools])

    ui.text("THIS SCENE", (left, box.y + scene_top - 2), "muted", 11, bold=True)
    y = box.y + scene_top + 20
    for title, caps in key_rows:
        ui.text(title, (left, y))
        x = left + TITLE_WIDTH
        for key in caps:
            _draw_key(ui, x, y, key, "", 0)
            x += _cap_width(ui, key) + 4
        y += ROW
    ui.text("Edit as it runs", (left, y))
    for row, file in enumerate(files):
        ui.text(_shorten_path(ui, file, room - TITLE_WIDTH), (left + TITLE_WIDTH, y + LINE * row), "muted", 13)


def draw_edit_help(ui: Ui, columns: Mapping[str, Rows], tools: Rows) -> None:
    """Draw the controls of Edit mode."""
    tools_top = 84 + ROW * max(map(len, columns.values()))
    box = draw_dialog(ui, "Controls of Edit", (WIDTH, tools_top + 32 + ROW * -(-len(tools) // TOOLS_IN_ROW)))
    _draw_columns(ui, box, columns)
    _draw_tools(ui, box, tools_top, tools)


def _draw_columns(ui: Ui, box: FRect, columns: Mapping[str, Rows]) -> None:
    indents = [max(_cap_width(ui, key) for key, _ in rows) + GAP for rows in columns.values()]
    widths = [max(ui.width(action) for _, action in rows) for rows in columns.values()]
    x, space = box.x + MARGIN, (WIDTH - 2 * MARGIN - sum(indents) - sum(widths)) / len(columns)
    for (heading, rows), indent, width in zip(columns.items(), indents, widths, strict=True):
        ui.text(heading, (x, box.y + 60), "muted", 11, bold=True)
        for row, (key, action) in enumerate(rows):
            _draw_key(ui, x, box.y + 82 + ROW * row, key, action, indent)
        x += indent + width + space


def _draw_tools(ui: Ui, box: FRect, top: float, tools: Rows) -> None:
    ui.text("TOOLS", (box.x + MARGIN, box.y + top + 2), "muted", 11, bold=True)
    for index, (long_key, name) in enumerate(tools):
        key, (row, column) = long_key.replace("Delete", "Del"), divmod(index, TOOLS_IN_ROW)
        x, y = box.x + MARGIN + (WIDTH - 2 * MARGIN) / TOOLS_IN_ROW * column, box.y + top + 24 + ROW * row
        _draw_key(ui, x, y, key, name, _cap_width(ui, key) + GAP)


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
            ("F2", "Edit the level"),
            (SAVE_KEYS, "Save"),
            ("F5", "Save a recording"),
            ("<v>", "Record a clip"),
            ("F12", "Screenshot"),
            ("<e>", "Edit the code"),
            ("F3", "Only the game"),
            ("F11", "Full screen"),
        ),
    }
    return {heading: [(with_key_names(key), action) for key, action in rows] for heading, rows in columns.items()}


def keys_of_level(bound: Sequence[str]) -> dict[str, list[str]]:
    """Return the row of keys for a scene that has no code, whose level has `bound` some keys."""
    return {"Its keys": [*map(scene_key_name, bound)] or ["None yet"]}


def keys_of_code(listed: Collection[str], has_players: bool) -> dict[str, list[str]]:
    """Return a row of the keys that a scene's code can read, and a row for each player. `listed` is `uses_keys`."""
    wasd = with_key_names("<w><a><s><d>")
    further = [key for key in (*ALL_KEYS, WHEEL) if key in listed and key not in KEYS]
    rows = {"It can read": ["Arrows", wasd, *map(scene_key_name, ["space", "shift", *"zxc", *further])]}
    for title, moving, half in zip(("First player", "Second player"), (wasd, "Arrows"), HALVES, strict=True):
        buttons = [key for key, read in half.items() if read not in ("left", "right", "up", "down")]
        rows |= {title: [moving, *map(scene_key_name, buttons), "or a gamepad"]} if has_players else {}
    return rows


def _wrap_caps(ui: Ui, keys: Sequence[str], room: float) -> list[list[str]]:
    """Break keys into at most `MAX_KEY_ROWS` rows of caps, each `room` points wide. A count stands for the rest."""
    rows, used = [list[str]()], 0.0
    for index, key in enumerate(keys):
        used += (width := _cap_width(ui, key) + 4)
        if len(rows) == MAX_KEY_ROWS and used > room - 80:
            rows[-1].append(f"{len(keys) - index} more")
            break
        if used > room:
            rows, used = [*rows, []], width
        rows[-1].append(key)
    return rows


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
    if action:
        ui.text(action, (x + indent, y), "text")
