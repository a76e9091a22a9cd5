"""Anti-aliased discs, rounded boxes and icons. Each disc and icon is drawn large, scaled down and cached."""

import functools
import itertools
import math

import pygame

from sandbox.render.base.theme import rgb

SUPERSAMPLING = 4
"""The supersampling factor, by which a shape is drawn larger than it is shown."""

_ARC = [(8 + 5 * math.cos(turn / 10), 8 + 5 * math.sin(turn / 10)) for turn in range(5, 55)]
_BIN = [(4.0, 4.0), (4.8, 14), (11.2, 14), (12, 4)]


def _ring(x: float, y: float, radius: float) -> list[tuple[float, float]]:
    angles = [turn * math.tau / 24 for turn in range(25)]
    return [(x + radius * math.cos(angle), y + radius * math.sin(angle)) for angle in angles]


def _star(tips: int) -> list[tuple[float, float]]:
    turns = [(k * math.pi / tips, 3.4 if k % 2 else 7.6) for k in range(2 * tips)]
    return [(8 + radius * math.sin(turn), 8 - radius * math.cos(turn)) for turn, radius in turns]


_UNDO = [[(6, 2.5), (2.5, 6), (6, 9.5)], [(2.5, 6), *_ring(9.5, 9.7, 3.7)[18:], *_ring(9.5, 9.7, 3.7)[:7], (7, 13.4)]]
_LINES: dict[str, list[list[tuple[float, float]]]] = {
    "back": [[(10, 3.5), (5.5, 8), (10, 12.5)]],
    "next": [[(6, 3.5), (10.5, 8), (6, 12.5)]],
    "tick": [[(3.8, 8.4), (6.8, 11.4), (12.2, 4.8)]],
    "minus": [[(4, 8), (12, 8)]],
    "plus": [[(4, 8), (12, 8)], [(8, 4), (8, 12)]],
    "restart": [_ARC],
    "sliders": [[(2.5, 5), (13.5, 5)], [(2.5, 11), (13.5, 11)], [(6, 3), (6, 7)], [(10, 9), (10, 13)]],
    "close": [[(4.5, 4.5), (11.5, 11.5)], [(4.5, 11.5), (11.5, 4.5)]],
    "enlarge": [[(9, 3.5), (12.5, 3.5), (12.5, 7)], [(7, 12.5), (3.5, 12.5), (3.5, 9)]],
    "shrink": [[(9.5, 3), (9.5, 6.5), (13, 6.5)], [(6.5, 13), (6.5, 9.5), (3, 9.5)]],
    "cut": [_ring(4, 12, 2.2), _ring(12, 12, 2.2), [(5.3, 10), (11.5, 1.5)], [(10.7, 10), (4.5, 1.5)]],
    "pin": [[(8, 9), (8, 14.8)]],
    "delete": [[(2.5, 4), (13.5, 4)], [(6.3, 1.8), (9.7, 1.8)], _BIN, [(8, 7), (8, 11)]],
    "box": [[(2.5, 2.5), (13.5, 2.5), (13.5, 13.5), (2.5, 13.5), (2.5, 2.5)]],
    "circle": [_ring(8, 8, 6)],
    "polygon": [[(7, 1.8), (14.2, 5.5), (12, 13.8), (7.5, 10.5), (2, 12), (2.5, 5), (7, 1.8)]],
    "hinge": [_ring(6, 10, 2.6), [(6, 7.4), (6, 1.5)], [(8.6, 10), (14.5, 10)]],
    "rope": [[(2 + k, 12.5 - (k - 6) ** 2 / 4.2) for k in range(13)]],
    "spring": [[(1, 8), (3, 8), (4.3, 3.5), (6.8, 12.5), (9.2, 3.5), (11.7, 12.5), (13, 8), (15, 8)]],
    "capsule": [[*_ring(11, 8, 3.6)[18:], *_ring(11, 8, 3.6)[:7], *_ring(5, 8, 3.6)[6:19], (11, 4.4)]],
    "terrain": [
        [(1.5 + k, 7 - 3 * math.sin(k / 2.2)) for k in range(14)],
        [(14.5, 8.2), (14.5, 14), (1.5, 14), (1.5, 7)],
    ],
    "cloth": [[(x, 2.5), (x, 13.5)] for x in (2.5, 8, 13.5)]
    + [[(2.5, y), (8, y + 1), (13.5, y)] for y in (2.5, 7.5, 13)],
    "soft body": [[(x + math.sin(y / 2), 9 + (y - 8) * (0.7 if y > 8 else 1)) for x, y in _ring(8, 8, 6)]],
    "weld": [[(4, 2), (4, 12), (14, 12)]],
    "wheel": [_ring(8, 10.5, 4), [(8, 10.5), (8, 2)], [(3, 2), (13, 2)]],
    "slider": [[(1, 8), (5, 8)], [(11, 8), (15, 8)], [(5, 4.5), (11, 4.5), (11, 11.5), (5, 11.5), (5, 4.5)]],
    "rod": [[(3, 13), (13, 3)]],
    "gear": [_ring(8, 8, 4), *([a, b] for a, b in zip(_ring(8, 8, 4.5)[::3], _ring(8, 8, 6.6)[::3], strict=True))],
    "pulley": [_ring(8, 5, 3.6), [(4.4, 5), (4.4, 12)], [(11.6, 5), (11.6, 10)]],
    "liquid": [[(1.8, 2.5), (1.8, 14), (14.2, 14), (14.2, 2.5)]],
    "tap": [[(1.5, 4.8), (9, 4.8), (11, 5.6), (11.6, 7.8)], [(6, 4.8), (6, 1.6)], [(3.8, 1.6), (8.2, 1.6)]],
    "drain": [[(1.5, 2.5), (6, 7.5), (6, 9)], [(14.5, 2.5), (10, 7.5), (10, 9)], [(1.5, 2.5), (14.5, 2.5)]],
    "pencil": [[(2.5, 13.5), (3.5, 10), (11, 2.5), (13.5, 5), (6, 12.5), (2.5, 13.5)]],
    "undo": _UNDO,
    "redo": [[(16 - x, y) for x, y in line] for line in _UNDO],
    "plot": [[(2, 12.5), (6, 6), (9.5, 10), (14, 3.5)]],
    "flag": [[(4, 2), (4, 14)]],
    "eye": [[(1 + k, 8 + side * (4.6 - 4.6 * (k - 7) ** 2 / 49)) for k in range(15)] for side in (-1, 1)],
    "search": [[(7 + 4 * math.cos(t / 5), 7 + 4 * math.sin(t / 5)) for t in range(33)], [(10, 10), (13.5, 13.5)]],
}
"""The polylines of each icon, on a grid of 16 by 16."""
_SOLIDS: dict[str, list[list[tuple[float, float]]]] = {
    "play": [[(4.5, 2.5), (13.5, 8), (4.5, 13.5)]],
    "pause": [[(x, 3), (x + 3, 3), (x + 3, 13), (x, 13)] for x in (3.8, 9.2)],
    "step": [[(3, 3), (10.5, 8), (3, 13)], [(11, 3), (13, 3), (13, 13), (11, 13)]],
    "back step": [[(13, 3), (5.5, 8), (13, 13)], [(3, 3), (5, 3), (5, 13), (3, 13)]],
    "grab": [[(3.5, 1), (13.5, 9.5), (9, 10), (11.2, 14.4), (9.2, 15.3), (7, 10.9), (3.5, 14)]],
    "pin": [[(4.5, 1), (11.5, 1), (10.3, 3), (10.3, 6.5), (13, 9.8), (3, 9.8), (5.7, 6.5), (5.7, 3)]],
    "blast": [_star(8)],
    "rope": [_ring(2.2, 3.5, 2), _ring(13.8, 3.5, 2)],
    "flag": [[(4, 1.5), (13.5, 5.2), (4, 9)]],
    "weld": [[(4, 6), (10, 12), (4, 12)]],
    "rod": [_ring(3, 13, 2.2), _ring(13, 3, 2.2)],
    "pulley": [_ring(4.4, 13, 2.2), _ring(11.6, 11.5, 2.2)],
    "liquid": [[*((1.8 + k / 2, 8.2 - 0.9 * math.sin(k / 2)) for k in range(26)), (14.2, 14), (1.8, 14)]],
    "tap": [[(11.6, 9.6), *_ring(11.6, 13.4, 2.1)[22:], *_ring(11.6, 13.4, 2.1)[:15]]],
    "drain": [[(4.6, 11.4), (11.4, 11.4), (8, 15.6)]],
    "eye": [_ring(8, 8, 2.2)],
    "restart": [[(14.2, 1.8), (14.2, 7.2), (8.8, 7.2)]],
}
"""The filled polygons of each icon, on the same grid as `_LINES`."""


def _blank(size: tuple[int, int], color: int) -> pygame.Surface:
    """Return a transparent surface. Its pixels have the shape's colour, so that scaling leaves no dark fringe."""
    surface = pygame.Surface(size, pygame.SRCALPHA)
    surface.fill((*rgb(color), 0))
    return surface


@functools.lru_cache(maxsize=256)
def disc(radius: int, color: int) -> pygame.Surface:
    large = _blank((2 * radius * SUPERSAMPLING, 2 * radius * SUPERSAMPLING), color)
    pygame.draw.circle(large, rgb(color), large.get_rect().center, radius * SUPERSAMPLING)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))


@functools.lru_cache(maxsize=128)
def icon(name: str, size: int, color: int) -> pygame.Surface:
    unit = size * SUPERSAMPLING / 16
    large = _blank((size * SUPERSAMPLING, size * SUPERSAMPLING), color)
    for line in _LINES.get(name, []):
        for start, end in itertools.pairwise(line):
            for part in range(25):
                point = pygame.Vector2(start).lerp(end, part / 24) * unit
                pygame.draw.circle(large, rgb(color), point, 0.85 * unit)
    for outline in _SOLIDS.get(name, []):
        pygame.draw.polygon(large, rgb(color), [(x * unit, y * unit) for x, y in outline])
    return pygame.transform.smoothscale(large, (size, size))


def rounded_box(surface: pygame.Surface, box: pygame.Rect, radius: int, color: int) -> None:
    """Fill a box with rounded corners, as two crossing rectangles and four quarters of a disc."""
    radius = max(0, min(radius, box.width // 2, box.height // 2))
    for bar in (box.inflate(-2 * radius, 0), box.inflate(0, -2 * radius)):
        surface.fill(rgb(color), bar.clip(surface.get_clip()))
    for right, low in ((0, 0), (0, 1), (1, 0), (1, 1)) if radius else ():
        place = (box.x + right * (box.width - radius), box.y + low * (box.height - radius))
        surface.blit(disc(radius, color), place, (right * radius, low * radius, radius, radius))
