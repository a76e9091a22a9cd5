"""Smooth rounded boxes and icons for the interface, drawn large once and scaled down."""

import functools
import itertools
import math

import pygame

from sandbox.render.theme import rgb

FINE = 4

_ARC = [(8 + 5 * math.cos(turn / 10), 8 + 5 * math.sin(turn / 10)) for turn in range(5, 55)]
_LINES: dict[str, list[list[tuple[float, float]]]] = {
    "back": [[(10, 3.5), (5.5, 8), (10, 12.5)]],
    "next": [[(6, 3.5), (10.5, 8), (6, 12.5)]],
    "minus": [[(4, 8), (12, 8)]],
    "plus": [[(4, 8), (12, 8)], [(8, 4), (8, 12)]],
    "restart": [_ARC],
    "sliders": [[(2.5, 5), (13.5, 5)], [(2.5, 11), (13.5, 11)], [(6, 3), (6, 7)], [(10, 9), (10, 13)]],
    "search": [[(7 + 4 * math.cos(t / 5), 7 + 4 * math.sin(t / 5)) for t in range(33)], [(10, 10), (13.5, 13.5)]],
}
_SOLIDS: dict[str, list[list[tuple[float, float]]]] = {
    "play": [[(4.5, 2.5), (13.5, 8), (4.5, 13.5)]],
    "pause": [[(x, 3), (x + 3, 3), (x + 3, 13), (x, 13)] for x in (3.8, 9.2)],
    "step": [[(3, 3), (10.5, 8), (3, 13)], [(11, 3), (13, 3), (13, 13), (11, 13)]],
    "restart": [[(14.2, 1.8), (14.2, 7.2), (8.8, 7.2)]],
}
"""Icons on a grid of 16 by 16."""


def _blank(size: tuple[int, int], color: int) -> pygame.Surface:
    surface = pygame.Surface(size, pygame.SRCALPHA)
    surface.fill((*rgb(color), 0))
    return surface


@functools.lru_cache(maxsize=256)
def disc(radius: int, color: int) -> pygame.Surface:
    large = _blank((2 * radius * FINE, 2 * radius * FINE), color)
    pygame.draw.circle(large, rgb(color), large.get_rect().center, radius * FINE)
    return pygame.transform.smoothscale(large, (2 * radius, 2 * radius))


@functools.lru_cache(maxsize=128)
def icon(name: str, size: int, color: int) -> pygame.Surface:
    unit = size * FINE / 16
    large = _blank((size * FINE, size * FINE), color)
    for line in _LINES.get(name, []):
        for start, end in itertools.pairwise(line):
            for part in range(25):
                point = pygame.Vector2(start).lerp(end, part / 24) * unit
                pygame.draw.circle(large, rgb(color), point, 0.85 * unit)
    for outline in _SOLIDS.get(name, []):
        pygame.draw.polygon(large, rgb(color), [(x * unit, y * unit) for x, y in outline])
    return pygame.transform.smoothscale(large, (size, size))


def rounded_box(surface: pygame.Surface, box: pygame.Rect, radius: int, color: int) -> None:
    radius = max(0, min(radius, box.width // 2, box.height // 2))
    for bar in (box.inflate(-2 * radius, 0), box.inflate(0, -2 * radius)):
        surface.fill(rgb(color), bar.clip(surface.get_clip()))
    for right, low in ((0, 0), (0, 1), (1, 0), (1, 1)) if radius else ():
        place = (box.x + right * (box.width - radius), box.y + low * (box.height - radius))
        surface.blit(disc(radius, color), place, (right * radius, low * radius, radius, radius))
