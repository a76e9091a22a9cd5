"""Opening the window, or saying at once why that cannot be done."""

import os

import pygame

from sandbox.render.theme import PALETTE, rgb

SIZE = (1280, 720)
TITLE = "Physics Sandbox"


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
    try:
        pygame.display.init()
        # With no screen, SDL quietly draws to memory, and the program would seem to hang.
        asked_for = os.environ.get("SDL_VIDEODRIVER")
        if pygame.display.get_driver() in ("offscreen", "dummy") and not asked_for:
            raise pygame.error("no screen was found")
        desktop = pygame.display.get_desktop_sizes()[0]
        size = SIZE if asked_for else (min(SIZE[0], desktop[0]), min(SIZE[1], desktop[1]))
        pygame.display.set_caption(TITLE)
        pygame.display.set_icon(_icon())
        pygame.display.set_mode(size, pygame.RESIZABLE)
    except pygame.error as error:
        raise DisplayError(
            f"there is no display to open a window on ({error}). To run a scene without one:\n"
            "  sandbox run ball_pit --steps 300 --png picture.png"
        ) from None
    pygame.key.set_repeat(350, 40)


def frame_seconds() -> float:
    """The screen's refresh interval."""
    return 1 / min(pygame.display.get_current_refresh_rate() or 60, 144)


def _icon() -> pygame.Surface:
    icon = pygame.Surface((64, 64), pygame.SRCALPHA)
    for center, color in zip(((17, 46), (47, 46), (32, 19)), PALETTE, strict=False):
        pygame.draw.aacircle(icon, rgb(color), center, 14)
    return icon
