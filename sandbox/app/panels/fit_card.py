"""The card over the viewport that reports on tuning backwards."""

from typing import NamedTuple

from pygame import FRect

from sandbox.app.panels.tuning_panel import label_of
from sandbox.app.widgets.ui import GAP, RADIUS, SMALL, Paint, Ui
from sandbox.play.measure.search import Fit, Search

WIDTH, BUTTON = 440, 64
CANCEL, UNDO, KEEP, CLOSE = "Cancel", "Undo", "Keep", "Close"
TIPS = {UNDO: "Take the old values back", KEEP: "Stop here, and take the best values so far"}


class Card(NamedTuple):
    """The contents of the card."""

    title: str
    detail: list[str]  # The paragraphs under the title.
    paint: Paint
    buttons: tuple[str, ...] = (CLOSE,)
    progress: float | None = None


def searching_card(search: Search) -> Card:
    """Return the card for a search that is under way."""
    title, progress = f"Searching: replay {search.runs + 1}", search.runs / search.max_runs
    if not search.best:
        return Card(title, ["Esc cancels."], "text", (CANCEL,), progress)
    return Card(
        title, [f"The best misses by {_length(search.best.miss)}. Esc cancels."], "text", (KEEP, CANCEL), progress
    )


def result_card(found: Fit, before: dict[str, float], units: dict[str, str], is_complete: bool) -> Card:
    """Return the card for a search that has ended. `before` has the old values of the tunables that it has changed."""
    changes = [f"{label_of(name)} from {old:g} to {found.values[name]:g} {units[name]}" for name, old in before.items()]
    detail, buttons = [change.strip() for change in changes], (UNDO, CLOSE) if before else (CLOSE,)
    if found.reached:
        return Card(f"Reached in {found.runs} replays" if before else "It is there already", detail, "accent", buttons)
    if not is_complete:
        return Card(f"Stopped with a miss of {_length(found.miss)}", detail, "text", buttons)
    ends = [f"{label_of(name)} is at its {end}est." for name, end in found.at_limit.items()]
    advice = "Try other values, or another point of the path." if before else "The ticked values bring it no nearer."
    return Card(f"Out of reach: the nearest misses by {_length(found.miss)}", ends or [advice], "warning", buttons)


def draw_card(ui: Ui, viewport: FRect, card: Card) -> tuple[FRect, str]:
    """Draw a card at the top left of the viewport. Return its rectangle, and the button that was clicked, if any."""
    width = min(WIDTH, viewport.width - 2 * GAP)
    room = max(width - 3 * GAP - (BUTTON + GAP) * len(card.buttons), 1)
    lines = [line for text in card.detail for line in ui.wrap(text, room, 3, SMALL)]
    box = FRect(viewport.x + GAP, viewport.y + GAP, width, max(36 + 17 * len(lines), 44))
    ui.framed(box, "panel", "line", RADIUS)
    ui.text(card.title, (box.x + 2 * GAP, box.y + (18 if lines else 22)), card.paint, 13, bold=True, room=room)
    for number, line in enumerate(lines):
        ui.text(line, (box.x + 2 * GAP, box.y + 37 + 17 * number), "muted", SMALL)
    if card.progress is not None:
        ui.fill(FRect(box.x + RADIUS, box.bottom - 2, (width - 2 * RADIUS) * card.progress, 2), "warning")
    button, clicked = FRect(box.right, box.centery - 14, BUTTON, 28), ""
    for label in reversed(card.buttons):
        button.x -= BUTTON + GAP
        clicked = label if ui.button(button, label, tip=TIPS.get(label, "")) else clicked
    return box, clicked


def _length(metres: float) -> str:
    return f"{metres:.1f} m" if metres >= 1 else f"{100 * metres:.2g} cm" if metres < 0.1 else f"{100 * metres:.0f} cm"
