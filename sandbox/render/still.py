"""Rendering and saving pictures of a scene without a window."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import NDArray

from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.views import dimensions_of
from sandbox.physics.world import World
from sandbox.play.files import replacing
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.camera import Camera, framed_region
from sandbox.render.base.following import follow
from sandbox.render.base.view import region_of
from sandbox.render.base.view3d import view_for
from sandbox.render.gizmos.legend import legend_height, with_legend
from sandbox.render.painter import paint, paint_world
from sandbox.render.picture import Picture


class OffscreenRenderer:
    """A renderer that needs no window.

    It shows the region that the scene's camera asks for. Without such a region, it frames the world as it was in the
    first picture. The legend of any gizmos takes a strip at the bottom, of at most a third of the height.
    """

    def __init__(self, size: tuple[int, int], gizmos: Collection[str]) -> None:
        self._legend_height = min(legend_height(len({*gizmos}), size[0]), size[1] // 3)
        self._size, self._gizmos, self._picture = (size[0], size[1] - self._legend_height), gizmos, Picture()
        self._region: tuple[Vec2, Vec2] | None = None

    def shoot(self, source: Runner | World, blend: float = 1.0) -> pygame.Surface:
        """Render a runner's scene or a world, and return the picture as a new surface."""
        world = source.world if isinstance(source, Runner) else source
        camera = source.scene.camera if isinstance(source, Runner) else Camera(dimensions_of(world))
        self._region = framed_region(camera) or self._region or region_of(world)
        view = view_for(world, camera, self._size)
        view.fit(*self._region)
        follow(view, camera, world, blend, self._region)
        if isinstance(source, Runner):
            report = paint(self._picture, source, view, self._gizmos, blend)
        else:
            report = paint_world(self._picture, world, view, self._gizmos)
        return with_legend(self._picture.surface, report.notes, self._legend_height)


def pixels_of(surface: pygame.Surface) -> NDArray[np.uint8]:
    """Return a surface's pixels as an RGB array of shape (height, width, 3)."""
    return np.ascontiguousarray(pygame.surfarray.array3d(surface).swapaxes(0, 1))


def save_png(surface: pygame.Surface, file: Path) -> None:
    """Save a surface as a PNG file. Raise `OSError` if the file cannot be written."""
    with replacing(file) as draft, draft.open("wb") as stream:
        pygame.image.save(surface, stream, "png")
