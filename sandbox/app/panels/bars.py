"""The bars around the viewport: the top bar, the toolbar, the scene's advice, the gizmo switches and the status."""

from collections.abc import Callable, Mapping, Sequence

from pygame import FRect

from sandbox.app.devices.display import FORGET_KEYS
from sandbox.app.devices.keyboard import key_name, taken_keys, with_key_names
from sandbox.app.viewport.gizmo_switches import GIZMO_KEYS, GizmoSwitches
from sandbox.app.viewport.tool_controller import TOOLS, ToolController
from sandbox.app.viewport.viewport import Viewport
from sandbox.app.widgets.ui import GAP, RADIUS, SMALL, Ui
from sandbox.physics.views import count_of, dimensions_of, joint_count, table_of
from sandbox.play.runner.internals import level_of
from sandbox.render.base import theme
from sandbox.render.gizmos import GIZMOS

TOP, SWITCHES, STATUS, TOOLBAR = 46, 32, 24, 46
"""The heights of the top bar, the gizmo switches and the status line, and the width of the toolbar, in points."""


def draw_top_bar(ui: Ui, viewport: Viewport, title: str, actions: Mapping[str, Callable[[], object]]) -> None:
    """Draw the scene's title and the playback buttons. A click on a button calls its entry in `actions`."""
    paused, right = viewport.pacing.paused, ui.area.right - GAP
    on_edit = actions["edit"] if dimensions_of(viewport.runner.world) == 2 else None
    draw_title(
        ui,
        title,
        right - 420,
        actions["leave"],
        on_edit,
        is_editing=False,
        is_unsaved=level_of(viewport.runner).is_unsaved,
    )
    forgetting = f"\n{FORGET_KEYS} also forgets what the scene has saved" if viewport.time.run.saved else ""
    buttons = (  # From right to left, each row has an action, an icon, a tooltip and the space to the left.
        ("help", "", "Help (F1)", 4),
        ("panel", "sliders", with_key_names("Side panel (<tab>)"), 4),
        ("game", "enlarge", "Show only the game (F3)", 16),
        ("faster", "plus", f"Faster ( {key_name(']')} )", 48),
        ("slower", "minus", f"Slower ( {key_name('[')} )", 16),
        ("step", "step", f"One step on ( {key_name('.')} )", 4),
        ("pause", "play" if paused else "pause", f"{'Play' if paused else 'Pause'} ({key_name('p')})", 4),
        ("back", "back step", f"One step back ( {key_name(',')} )", 16),
        ("restart", "restart", f"Restart ({key_name('r')}){forgetting}", 16),
    )
    for action, icon, tip, space in buttons:
        box = FRect(right - 32, GAP, 32, 30)
        if ui.button(box, "" if icon else "?", icon=icon, tip=tip, lit=paused and action == "pause"):
            actions[action]()
        if action == "faster":
            speed, at = viewport.pacing.speed, (box.x - 24, box.centery)
            ui.text(f"{speed:g}\u00d7", at, "text" if speed == 1 else "accent", bold=True, align=0.5)
        right = box.x - space


def draw_title(
    ui: Ui,
    title: str,
    right: float,
    on_menu: Callable[[], object],
    on_switch: Callable[[], object] | None,
    is_editing: bool,
    is_unsaved: bool,
) -> None:
    """Draw the top bar with the menu's button, the one that switches Play and Edit, and a title up to `right`."""
    ui.fill(FRect(0, 0, ui.area.width, TOP), "panel")
    ui.fill(FRect(0, TOP - 1, ui.area.width, 1), "line")
    if ui.button(FRect(GAP, GAP, 78, 30), "Menu", icon="back", tip="Back to the menu (Esc)"):
        on_menu()
    label, icon, tip = ("Play", "play", "Play the level") if is_editing else ("Edit", "pencil", "Edit the level")
    if on_switch and ui.button(FRect(94, GAP, 74, 30), label, icon=icon, tip=f"{tip} (F2)", lit=is_editing):
        on_switch()
    left = 182.0 if on_switch else 102.0
    left += ui.text(title, (left, TOP / 2), "text", 17, bold=True, room=right - left) + 10
    if is_unsaved:
        ui.disc((left, TOP / 2 + 1), 3, "warning")
        ui.text("Unsaved", (left + 9, TOP / 2 + 1), "warning", SMALL, room=right - left)


def draw_toolbar(ui: Ui, box: FRect, tools: ToolController) -> None:
    ui.fill(box, "panel")
    ui.fill(FRect(box.right - 1, box.y, 1, box.height), "line")
    pitch, y = min(34.0, (box.height - 3 * GAP) / len(TOOLS)), box.y + GAP
    for name in tools.offered:
        tool = TOOLS[name]
        y += GAP * (name in ("box", "hinge"))
        tip = f"{name.capitalize()} ({key_name(tool.key)}): {tool.advice}"
        if ui.button(FRect(box.x + 7, y, 32, max(pitch - 4, 1)), icon=name, tip=tip, lit=tools.tool == name):
            tools.choose(name)
        y += pitch


def advice_lines(ui: Ui, advice: str, width: float) -> tuple[str, ...]:
    """Return the text that says what to try in a scene, wrapped to at most three lines."""
    return ui.wrap(advice, max(width - 3 * GAP, 60), 3, 13)


def advice_height(lines: Sequence[str]) -> float:
    """Return the height of the strip under the scene, in points. It always has room for one of the app's messages."""
    return 18 * max(len(lines), 1) + 10


def draw_advice(ui: Ui, box: FRect, lines: Sequence[str]) -> None:
    ui.fill(box, "background")
    for number, line in enumerate(lines):
        ui.text(line, (box.centerx, box.y + 14 + 18 * number), "muted", 13, align=0.5)


def draw_gizmo_switches(ui: Ui, box: FRect, switches: GizmoSwitches) -> None:
    """Draw a switch for each gizmo that is on offer, and at the right the switch that limits them to the selection."""
    ui.fill(box, "panel")
    size, padding, label = (13, 44, "Selection only") if box.width >= 1100 else (SMALL, 34, "Selection")
    limit = FRect(0, box.y + 2, ui.width(label, size) + 42, 28)
    limit.right = box.right - GAP - 4
    ui.text(label, limit.midleft, "text" if switches.is_limited else "muted", size)
    if ui.switch(limit, switches.is_limited):
        switches.is_limited = not switches.is_limited
    if ui.hovered(limit):
        ui.tip = f"Selection only ({key_name('t')}): click a body or joint, to see only its gizmos and its What if path"
    titles, room = {name: ui.width(GIZMOS[name].title, size) for name in switches.offered}, limit.x - box.x - 2 * GAP
    shows_keys = sum(titles.values()) + (padding + 6) * len(titles) <= room  # If not, the tooltips name the keys.
    widths = {name: width + (padding if shows_keys else 14) for name, width in titles.items()}
    squeeze = min(1.0, max(room, 0) / max(sum(widths.values()) + 6 * len(widths), 1))
    x = box.x + GAP
    for name, width in widths.items():
        gizmo, chip, on = GIZMOS[name], FRect(x, box.y + 2, width * squeeze, 28), name in switches.on
        if on:
            ui.framed(chip.inflate(-2, -2), "hovered", theme.GIZMOS[name], RADIUS - 1)
        else:
            ui.fill(chip, "hovered" if ui.hovered(chip) else "raised", RADIUS)
        key, digit = FRect(chip.x + 5, chip.y + 5, 18 * shows_keys, 18), GIZMO_KEYS.get(name, "")
        shows_digit = shows_keys and digit not in ("", *taken_keys())
        if digit and not shows_digit and ui.hovered(chip):
            ui.tip = f"{gizmo.title} ({key_name(digit)})"
        if shows_keys:
            paint = "on_accent" if on else theme.GIZMOS[name]
            ui.fill(key, theme.GIZMOS[name] if on else "panel", 4)
            if shows_digit:
                ui.text(digit, key.center, paint, SMALL, bold=True, align=0.5)
            else:
                ui.disc(key.center, 3, paint)
        at = (key.right + (padding / 6 if shows_keys else 2), chip.centery)
        ui.text(gizmo.title, at, "text" if on else "muted", size, room=chip.right - at[0])
        if ui.clicked(chip):
            switches.toggle(name)
        x = chip.right + 6 * squeeze


def status_text(viewport: Viewport, frame_seconds: float, draw_seconds: float) -> str:
    """Return the text of the status line: the frame rate, the timings, and the counts of what is in the world."""
    world = viewport.runner.world
    contacts = int((table_of(world, "last_contacts")["impulse"] > 0).sum())
    parts = (
        f"{1 / max(frame_seconds, 1e-3):.0f} fps",
        f"step {1e3 * viewport.step_seconds:.2f} ms",
        f"draw {1e3 * draw_seconds:.1f} ms",
        f"bodies {count_of(world, 'bodies'):,}",
        f"joints {joint_count(world):,}",
        f"contacts {contacts:,}",
        *([f"points {sum(map(len, world.swarms)):,}"] if world.swarms else []),
        *([f"particles {sum(map(len, world.liquids)):,}"] if world.liquids else []),
        f"{viewport.runner.steps:,} steps",
    )
    return "   ·   ".join(parts)


def draw_status(ui: Ui, box: FRect, text: str) -> None:
    """Draw the status text on the left, and the key for help on the right."""
    ui.fill(box, "panel")
    taken = ui.text("F1 for help", (box.right - GAP - 4, box.centery), "muted", SMALL, align=1)
    ui.text(text, (box.x + GAP + 2, box.centery), "muted", SMALL, room=box.width - taken - 4 * GAP)
