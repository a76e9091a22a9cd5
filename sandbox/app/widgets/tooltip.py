"""The tooltip, which appears at the cursor."""

from pygame import FRect

from sandbox.app.widgets.ui import GAP, RADIUS, Ui

DELAY = 0.35
"""The time for which the mouse must be over things with tooltips before a tooltip appears, in seconds."""
MAX_WIDTH, LINE, TEXT = 340, 18, 13
CURSOR = (12, 20)
"""The width and height of the mouse's arrow, which the tooltip keeps clear of, in points."""
LOW = 0.75
"""The fraction of the window's height below which a tooltip opens upwards, and so leaves the lower bars free."""


class Tooltip:
    """The box that shows `Ui.tip`. The text may change while it is shown, as the numbers of a moving body do."""

    def __init__(self) -> None:
        self._waited = 0.0

    def draw(self, ui: Ui, seconds: float) -> None:
        """Draw the tooltip if it is due, inside the window. Call this last in a frame that lasts `seconds`."""
        self._waited = self._waited + seconds if ui.tip and not ui.is_pressing else 0.0
        if self._waited < DELAY:
            return
        room = max(min(MAX_WIDTH, ui.area.width - 4 * GAP), 40)
        lines = [line for paragraph in ui.tip.split("\n") for line in ui.wrap(paragraph, room, 4, TEXT)]
        (x, y), width = ui.mouse, max((ui.width(line, TEXT) for line in lines), default=0)
        box = FRect(x + CURSOR[0], y + CURSOR[1], width + 2 * GAP + 2, LINE * len(lines) + 10)
        if y > LOW * ui.area.height or box.bottom > ui.area.bottom - GAP / 2:
            box.bottom = y - GAP
        box.clamp_ip(ui.area.inflate(-GAP, -GAP))
        ui.framed(box, "raised", "muted", RADIUS)
        for number, line in enumerate(lines):
            ui.text(line, (box.x + GAP + 1, box.y + 14 + LINE * number), "text", TEXT)
