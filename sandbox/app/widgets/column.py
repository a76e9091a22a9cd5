"""The top-to-bottom layout of a tab of the side panel."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from pygame import FRect

from sandbox.app.widgets.ui import GAP, Ui

HEADING, ROW = 32, 30


class Column:
    """A scrolling column of rows. It keeps its scroll position from one frame to the next."""

    def __init__(self) -> None:
        self._scroll = 0.0

    @contextlib.contextmanager
    def within(self, ui: Ui, box: FRect) -> Iterator[None]:
        """Lay out the rows of the `with` block inside `box`, and then draw a scroll bar if they overflow."""
        self._ui, self._next = ui, FRect(box.x + 2 * GAP, box.y - self._scroll, box.width - 4 * GAP, 0)
        with ui.clipped(box):
            yield
            self._scroll = ui.scrollbar(box, self._scroll, self._next.y + self._scroll - box.y + GAP)

    def scroll_to_top(self) -> None:
        self._scroll = 0.0

    def take(self, height: float) -> FRect:
        """Reserve the next row, and return its rectangle."""
        taken = FRect(self._next.topleft, (self._next.width, height))
        self._next.y += height
        return taken

    def heading(self, text: str) -> None:
        line = self.take(HEADING)
        self._ui.text(text, (line.x, line.bottom - 12), "muted", 11, bold=True)

    def note(self, text: str, margin: float = 12, size: int = 13) -> None:
        """Draw a paragraph of muted text, at most four lines long, below a margin."""
        self.take(margin)
        for line in self._ui.wrap(text, self._next.width, 4, size):
            self._ui.text(line, self.take(size + 5).midleft, "muted", size)

    def switch(self, label: str, on: bool) -> bool:
        """Draw a labelled switch, and return whether it was clicked."""
        line = self.take(ROW)
        self._ui.text(label, line.midleft, "text", 13, room=line.width - 44)
        return self._ui.switch(line, on)

    def choice(self, label: str, value: Any, choices: Sequence[Any]) -> Any:
        """Draw a labelled choice. Return the newly chosen value, or None if there is no change."""
        line = self.take(ROW)
        self._ui.text(label, line.midleft, "text", 13)
        return self._ui.choice(FRect(line.right - 124, line.y + 3, 124, 24), value, choices)
