"""Rendering, measuring and wrapping text. The results are cached."""

import bisect
import functools

import font_roboto
import pygame

from sandbox.render.base.theme import rgb


@functools.lru_cache(maxsize=64)
def font(size: int, bold: bool = False) -> pygame.font.Font:
    if not pygame.font.get_init():
        pygame.font.init()
    pygame.register_quit(font.cache_clear)  # A font does not survive `pygame.quit`.
    return pygame.font.Font(font_roboto.font_files["RobotoMedium" if bold else "Roboto"], size)


def _supersampling(size: int) -> int:
    """Return the factor by which text is rendered larger, before it is scaled down.

    Small text needs this because glyphs snap to whole pixels, which would space them unevenly.
    """
    return 3 if size < 20 else 1


def printable(text: str) -> str:
    """Return the text with the characters that SDL refuses replaced."""
    return text.replace("\0", " ").encode(errors="replace").decode()


@functools.lru_cache(maxsize=512)
def lettering(text: str, size: int, color: int, bold: bool = False) -> pygame.Surface:
    """Return a surface that shows one line of text. The surface is cached, so do not draw on it."""
    factor = _supersampling(size)
    image = font(size * factor, bold).render(printable(text), True, rgb(color))
    return pygame.transform.smoothscale_by(image, 1 / factor) if image.width >= factor > 1 else image


@functools.lru_cache(maxsize=1024)
def width_of(text: str, size: int, bold: bool = False) -> int:
    """Return the width of one line of text, in pixels."""
    return font(size * _supersampling(size), bold).size(printable(text))[0] // _supersampling(size)


@functools.lru_cache(maxsize=512)
def wrap(text: str, size: int, width: int, max_lines: int, bold: bool = False) -> tuple[str, ...]:
    """Break text into lines no wider than `width` pixels. The last line ends in an ellipsis if text is left over."""
    remaining, lines = " ".join(text[:1000].split()), list[str]()
    while remaining and len(lines) < max_lines:
        tail = "…" if len(lines) == max_lines - 1 else ""
        cut = len(remaining)
        if width_of(remaining, size, bold) > width:
            cut = max(1, bisect.bisect(range(cut), width, key=lambda n: width_of(remaining[:n] + tail, size, bold)) - 1)
            if not tail and " " in remaining[: cut + 1]:
                cut = remaining.rindex(" ", 0, cut + 1)
        lines.append(remaining[:cut].rstrip() + (tail if cut < len(remaining) else ""))
        remaining = remaining[cut:].lstrip()
    return tuple(lines)
