"""The legend of the gizmos, which is a strip under the picture of the world, so that it hides nothing."""

from collections.abc import Mapping

import pygame

from sandbox.render.base import theme
from sandbox.render.base.text import lettering, width_of, wrap
from sandbox.render.base.theme import INTERFACE, rgb
from sandbox.render.gizmos import GIZMOS

MIN_COLUMN, MAX_COLUMN = 255, 340
"""The range of the width of one entry, in points."""
LINE, MARGIN, TEXT = 18, 5, 12


def legend_height(count: int, width: float) -> int:
    """Return the height of a legend that has `count` entries and is `width` wide, in points.

    The height does not depend on the notes, so the picture above keeps its size as their numbers change.
    """
    return -(-count // _columns(width)) * LINE + 2 * MARGIN if count else 0


def paint_legend(surface: pygame.Surface, box: pygame.Rect, notes: Mapping[str, str], scale: float = 1.0) -> None:
    """Fill `box` with an entry for each gizmo: its colour, its title and its note. `scale` is the pixels in a point."""
    if not (box := box.clip(surface.get_rect())):
        return
    strip, size, gap = surface.subsurface(box), round(TEXT * scale), round(6 * scale)
    strip.fill(rgb(INTERFACE["background"]))
    columns = max(min(_columns(box.width / scale), len(notes)), 1)
    pitch = min((box.width - 2 * gap) // columns, round(MAX_COLUMN * scale))
    for number, (name, note) in enumerate(notes.items()):
        x, y = 2 * gap + number % columns * pitch, round((MARGIN + LINE * (number // columns + 0.5)) * scale)
        colors = theme.LOAD_RAMP if name in ("joints", "pressure") else [theme.GIZMOS[name]]
        for step, color in enumerate(colors):
            strip.fill(
                rgb(color), (x + 2 * gap * step // len(colors), y - gap + 1, 2 * gap // len(colors), 2 * gap - 2)
            )
        title = lettering(GIZMOS[name].title, size, INTERFACE["text"], True)
        strip.blit(title, (x + 3 * gap, y - title.height // 2))
        indent = 4 * gap + width_of(GIZMOS[name].title, size, True)
        for line in wrap(note, size, max(pitch - indent - gap, 1), 1):
            strip.blit(lettering(line, size, INTERFACE["muted"]), (x + indent, y - title.height // 2))


def with_legend(stage: pygame.Surface, notes: Mapping[str, str], height: int, scale: float = 1.0) -> pygame.Surface:
    """Return an opaque copy of a picture, with a legend of `height` pixels added under it."""
    whole = pygame.Surface((stage.width, stage.height + height), depth=24)
    whole.blit(stage, (0, 0))
    paint_legend(whole, pygame.Rect(0, stage.height, stage.width, height), notes, scale)
    return whole


def _columns(width: float) -> int:
    return max(int((width - 12) // MIN_COLUMN), 1)
