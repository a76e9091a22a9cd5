"""The creation of the window, with a clear error if no window can be opened."""

import contextlib
import os
import sys
import warnings

import pygame

from sandbox.app.devices.keyboard import forget_layout
from sandbox.render.base.theme import PALETTE, rgb

SIZE = (1280, 720)
TITLE = "Physics Sandbox"
CONTROL = "Cmd" if sys.platform == "darwin" else "Ctrl"
SAVE_KEYS, FORGET_KEYS = f"{CONTROL}+S", f"{CONTROL}+R"
_NO_SCREEN = ("offscreen", "dummy")


class DisplayError(Exception):
    """The error raised when the window cannot be opened."""


class FullScreen:
    """The switch between a window and the full screen, which F11 works on every screen of the app."""

    def __init__(self) -> None:
        self._is_key_down = False

    def handle(self, event: pygame.Event) -> None:
        """Switch if the event is a new press of F11. The display then has another surface."""
        if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key == pygame.K_F11:
            was_down, self._is_key_down = self._is_key_down, event.type == pygame.KEYDOWN
            if self._is_key_down and not was_down:
                with contextlib.suppress(pygame.error):  # The window stays as it is if the system refuses.
                    _switch_full_screen()


def _switch_full_screen() -> None:
    """Fill the screen at its present resolution, or give the window its earlier size and place back.

    This needs the `Window` behind the display, as `set_mode` loses the size and `toggle_fullscreen` changes the
    screen's resolution. Pygame discourages getting that object, and has no other way to it.
    """
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        window = pygame.Window.from_display_module()
    if pygame.display.is_fullscreen():
        window.set_windowed()
    else:
        window.set_fullscreen(desktop=True)


def open_window() -> None:
    """Open the app's window. Raise `DisplayError` if there is no screen, or if pygame has replaced pygame-ce."""
    if not getattr(pygame, "IS_CE", False):
        raise DisplayError(
            "the package pygame has overwritten pygame-ce, which installs into the same folder. To mend it:\n"
            "  pip uninstall -y pygame pygame-ce && pip install pygame-ce"
        )
    # Drawing is done in software, and handing each frame to OpenGL would only cost time.
    if os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"):
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    # Without this setting, Windows scales up a low-resolution picture on a high-resolution screen.
    os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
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
    forget_layout()
    pygame.key.set_repeat(350, 40)


def size_on(desktop: tuple[int, int]) -> tuple[int, int]:
    """Return the initial size of the window on a desktop of the given size, in pixels.

    The window takes two thirds of the desktop, kept between one and two times `SIZE`. It never exceeds the desktop.
    """
    zoom = min(max(2 / 3 * min(desktop[0] / SIZE[0], desktop[1] / SIZE[1]), 1), 2)
    return min(round(SIZE[0] * zoom), desktop[0]), min(round(SIZE[1] * zoom), desktop[1])


def frame_seconds() -> float:
    """Return the time between frames, in seconds. It follows the screen that the window is on at present."""
    return 1 / (pygame.display.get_current_refresh_rate() or 60)


def _icon() -> pygame.Surface:
    icon = pygame.Surface((64, 64), pygame.SRCALPHA)
    for center, color in zip(((17, 46), (47, 46), (32, 19)), PALETTE, strict=False):
        pygame.draw.aacircle(icon, rgb(color), center, 14)
    return icon
