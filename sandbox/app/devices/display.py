"""Opening the window, or saying at once why that cannot be done."""

import os
import sys

import pygame

from sandbox.render.base.theme import PALETTE, rgb

SIZE = (1280, 720)
TITLE = "Physics Sandbox"
SAVE_KEYS = "Cmd+S" if sys.platform == "darwin" else "Ctrl+S"
_NO_SCREEN = ("offscreen", "dummy")


class DisplayError(Exception):
    """There can be no window."""


def open_window() -> None:
    if not getattr(pygame, "IS_CE", False):
        raise DisplayError(
            "the package pygame has overwritten pygame-ce, which installs into the same folder. To mend it:\n"
            "  pip uninstall -y pygame pygame-ce && pip install pygame-ce"
        )
    # Drawing is done in software, and handing each frame to OpenGL would only cost time.
    if os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")  # Or Windows would blow up a small picture.
    try:
        pygame.display.init()
        # With no screen, SDL quietly draws to memory, and the program would seem to hang.
        if pygame.display.get_driver() in _NO_SCREEN and not os.environ.get("SDL_VIDEODRIVER"):
            raise pygame.error("no screen was found")
        size = SIZE if pygame.display.get_driver() in _NO_SCREEN else size_on(pygame.display.get_desktop_sizes()[0])
        pygame.display.set_caption(TITLE)
        pygame.display.set_icon(_icon())
        pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        raise DisplayError(
            f"there is no display to open a window on ({error}). To run a scene without one:\n"
            "  sandbox run ball_pit --steps 300 --png picture.png"
        ) from None
    pygame.key.set_repeat(350, 40)


def size_on(desktop: tuple[int, int]) -> tuple[int, int]:
    """Two thirds of a dense screen, as the interface grows with the window; and no more than a small one."""
    zoom = min(max(2 / 3 * min(desktop[0] / SIZE[0], desktop[1] / SIZE[1]), 1), 2)
    return min(round(SIZE[0] * zoom), desktop[0]), min(round(SIZE[1] * zoom), desktop[1])


def frame_seconds() -> float:
    """The screen's refresh interval."""
    return 1 / min(pygame.display.get_current_refresh_rate() or 60, 144)


def _icon() -> pygame.Surface:
    icon = pygame.Surface((64, 64), pygame.SRCALPHA)
    for center, color in zip(((17, 46), (47, 46), (32, 19)), PALETTE, strict=False):
        pygame.draw.aacircle(icon, rgb(color), center, 14)
    return icon
