"""Finding and reading the files of pictures, for sprites and for the outlines of shapes."""

import functools
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandbox.physics.base import checks

MAX_PIXELS = 4096 * 4096
SPRITE_EVENT = "sandbox.sprite"
"""The audit event that names a sprite's file. It stands in for the "open" event when the picture is cached."""


def find_file(name: str, file: Any, event: str | None = None) -> Path:
    """Return the full path of a file. Look in the folder of the user's calling code, and then in the working folder.

    If an audit `event` is given, raise that event for each path that is tried.
    """
    if not isinstance(file, str | Path):
        raise TypeError(f"{name} must be the path of a file, got {checks.shown(file)}")
    frame: Any = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("sandbox.", "dataclasses")):
        frame = frame.f_back
    folders = dict.fromkeys([Path(frame.f_globals.get("__file__", "")).parent.resolve(), Path.cwd()])
    for folder in folders:
        if event:
            sys.audit(event, folder / file)
        if (folder / file).is_file():
            return (folder / file).resolve()
    raise ValueError(f'{name} "{file}" is not in {" or ".join(map(str, folders))}')


@dataclass(frozen=True, eq=False)
class Image:
    """The pixels of a picture. They never change, so sprites and copies of a world share them."""

    pixels: NDArray[np.uint8]  # The rows from the top down, with red, green, blue and alpha for each pixel.

    def __deepcopy__(self, memo: object) -> "Image":
        return self


def image_in(file: Path) -> Image:
    """Return the picture in a file. It is read again only if the file has changed."""
    status = file.stat()
    return _load(file, (status.st_mtime_ns, status.st_size))


@functools.lru_cache(maxsize=256)
def _load(file: Path, version: tuple[int, int]) -> Image:
    """Read a picture. `version` is only part of the cache's key, so that an edited file is read again."""
    import PIL.Image  # The import is late because most programs have no sprites.

    try:
        with PIL.Image.open(file) as image:
            checks.integer("the number of its pixels", image.width * image.height, 1, MAX_PIXELS)
            return Image(np.asarray(image.convert("RGBA")))
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as error:
        raise ValueError(f"cannot use {file} as a picture: {error}") from None
