"""The pictures on the menu's cards. A user's own scene is pictured as it looked when it was last closed."""

import contextlib
import functools
import zlib
from pathlib import Path

import pygame

from sandbox.jit import cache
from sandbox.play.loading.catalog import is_bundled
from sandbox.play.resources import ASSETS
from sandbox.render.still import save_png

SIZE = (640, 360)


def _file_for(scene: Path) -> Path:
    """Return the path of a scene's thumbnail, which either ships with the package or is in the user's cache."""
    if is_bundled(scene) and (shipped := ASSETS / "thumbnails" / f"{scene.stem}.png").exists():
        return shipped
    return cache.root() / "thumbnails" / f"{zlib.crc32(bytes(scene)):08x}.png"


def _cover(image: pygame.Surface, size: tuple[int, int]) -> pygame.Surface:
    """Return an image scaled to fill `size`, and cropped about its centre to keep its proportions."""
    crop = pygame.Rect((0, 0), size).fit(image.get_rect())
    crop.size = (max(crop.width, 1), max(crop.height, 1))
    return pygame.transform.smoothscale(image.subsurface(crop.clamp(image.get_rect())), size)


@functools.lru_cache(maxsize=128)
def thumbnail(scene: Path, size: tuple[int, int]) -> pygame.Surface | None:
    """Return a scene's thumbnail at the given size, or None if the scene has none."""
    try:
        return _cover(pygame.image.load(_file_for(scene)).convert(), size)
    except (OSError, pygame.error):
        return None


def save(scene: Path, picture: pygame.Surface) -> None:
    """Save a picture as a scene's thumbnail, unless a thumbnail for that scene ships with the package."""
    file = _file_for(scene)
    if not file.is_relative_to(ASSETS):
        with contextlib.suppress(OSError):
            save_png(_cover(picture, SIZE), file)
        thumbnail.cache_clear()
