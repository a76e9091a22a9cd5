"""One picture of a scene, saved without a window."""

from collections.abc import Collection
from pathlib import Path

import pygame

from sandbox.play.files import replacing
from sandbox.play.runner import Runner
from sandbox.render.painter import paint
from sandbox.render.picture import Picture
from sandbox.render.view import View, region_of


def save_still(runner: Runner, file: Path, size: tuple[int, int], gizmos: Collection[str]) -> None:
    view, camera, picture = View(size), runner.scene.camera, Picture()
    view.fit(*(camera._region or region_of(runner.world)))
    if camera._target and camera._target.alive:
        view.look_at(camera._target.position)
    paint(picture, runner, view, gizmos)
    save_png(picture.opaque(), file)


def save_png(surface: pygame.Surface, file: Path) -> None:
    """Raises `OSError` if the file cannot be written."""
    with replacing(file) as draft, draft.open("wb") as stream:
        pygame.image.save(surface, stream, "png")
