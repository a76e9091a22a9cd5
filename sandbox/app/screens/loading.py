"""Getting the engine ready in the background, while the window stays alive."""

import threading

import pygame
from pygame import FRect

from sandbox.app.widgets.ui import SMALL, Ui
from sandbox.jit import load_kernels
from sandbox.physics.world_base import KERNEL_GROUPS

TURN_SECONDS = 0.03


def middle_of(ui: Ui) -> FRect:
    box = FRect(0, 0, min(560, ui.area.width - 32), 32)
    box.center = ui.area.center
    return box


class Loading:
    def __init__(self, dimensions: int = 2) -> None:
        self.dimensions = dimensions
        self._fraction = self._shown = 0.0
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def done(self) -> bool:
        if self._failure:
            raise self._failure
        return not self._thread.is_alive()

    def give_way(self) -> None:
        """A window that is never idle would keep Python's lock from the other thread, and so wait for ever."""
        self._thread.join(TURN_SECONDS)

    def draw(self, ui: Ui, box: FRect, seconds: float) -> None:
        """A progress bar with a caption, in a box 32 points high."""
        self._shown += (self._fraction - self._shown) * min(1.0, 6 * seconds)
        caption = "Getting the physics ready. It is compiled for this computer once; later starts are quick."
        ui.text(caption, (box.x, box.y + 8), "muted", SMALL, room=box.width - 40)
        ui.text(f"{self._shown:.0%}", (box.right, box.y + 8), "text", SMALL, align=1)
        ui.fill(FRect(box.x, box.y + 22, box.width, 6), "raised", 3)
        ui.fill(FRect(box.x, box.y + 22, box.width * self._shown, 6), "accent", 3)

    def interrupt(self, ui: Ui, fraction: float) -> None:
        """Take over the window in mid-frame, while a scene waits for kernels that it turns out to need."""
        pygame.event.pump()
        self._fraction = self._shown = fraction
        ui.fill(ui.area, "background")
        self.draw(ui, middle_of(ui), 0.0)
        pygame.display.flip()

    def _work(self) -> None:
        try:
            load_kernels(lambda fraction: setattr(self, "_share", fraction), KERNEL_GROUPS[self.dimensions])
        except BaseException as error:
            self._failure = error
