"""The loading of the engine's kernels in a background thread, so that the window stays responsive."""

import threading

import pygame
from pygame import FRect

from sandbox.app.widgets.ui import SMALL, Ui
from sandbox.jit import load_kernels

WAIT_SECONDS = 0.03
"""The time for which each frame waits for the loading thread, in seconds."""


def centered_bar(ui: Ui) -> FRect:
    """Return the rectangle for a progress bar in the centre of the window."""
    box = FRect(0, 0, min(560, ui.area.width - 32), 32)
    box.center = ui.area.center
    return box


class Loading:
    """A background thread that compiles or loads some load groups of kernels, and its progress bar."""

    def __init__(self, groups: set[str]) -> None:
        self.groups = groups
        self._fraction = self._shown = 0.0
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._load, daemon=True)
        self._thread.start()

    @property
    def done(self) -> bool:
        """Whether loading has finished. If loading failed, reading this property raises the thread's exception."""
        if self._failure:
            raise self._failure
        return not self._thread.is_alive()

    def wait_briefly(self) -> None:
        """Wait briefly for the loading thread. A main loop that never sleeps would starve that thread of the GIL."""
        self._thread.join(WAIT_SECONDS)

    def draw(self, ui: Ui, box: FRect, seconds: float) -> None:
        """Draw the progress bar and its caption, in a box 32 points high."""
        self._shown += (self._fraction - self._shown) * min(1.0, 6 * seconds)
        caption = "Getting the physics ready. It is compiled for this computer once; later starts are quick."
        ui.text(caption, (box.x, box.y + 8), "muted", SMALL, room=box.width - 40)
        ui.text(f"{self._shown:.0%}", (box.right, box.y + 8), "text", SMALL, align=1)
        ui.fill(FRect(box.x, box.y + 22, box.width, 6), "raised", 3)
        ui.fill(FRect(box.x, box.y + 22, box.width * self._shown, 6), "accent", 3)

    def interrupt(self, ui: Ui, fraction: float) -> None:
        """Show the progress bar in the middle of a frame, while the scene waits for kernels that load on demand."""
        pygame.event.pump()
        self._fraction = self._shown = fraction
        ui.fill(ui.area, "background")
        self.draw(ui, centered_bar(ui), 0.0)
        pygame.display.flip()

    def _report(self, fraction: float) -> None:
        self._fraction = fraction

    def _load(self) -> None:
        try:
            load_kernels(self._report, self.groups)
        except BaseException as error:
            self._failure = error
