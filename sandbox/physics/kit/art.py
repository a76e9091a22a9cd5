"""The art of an imported map: pictures that are drawn with a world, and that play no part in its steps.

Art never changes, so snapshots and forks share it. It is kept as the object of row 0 of the table of images.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sandbox.core.base.table import IndexArray
from sandbox.core.state.state import State
from sandbox.physics.base.checks import Floats
from sandbox.physics.geometry.pictures import Image


class Look(NamedTuple):
    """How a tile is drawn."""

    images: tuple[Image, ...]  # More than one make an animation.
    ends: tuple[float, ...]  # The time at which each frame ends, in seconds.
    size: tuple[float, float]  # The width and height, in metres. A negative width mirrors the picture.
    angle: float
    opacity: float
    smooth: bool


@dataclass(frozen=True, eq=False)
class ArtLayer:
    """Tiles that are drawn one after another."""

    looks: list[Look]
    centers: Floats  # Where each tile is, in metres, while its body is at home.
    indices: NDArray[np.int32]  # For each tile, an index into `looks`.
    owners: NDArray[np.int32]  # For each tile, an index into the bodies of the `Art`, or -1 if it has no body.
    is_in_front: bool = False  # It is drawn over the bodies.
    is_backdrop: bool = False  # It gives way to a scene's own background.
    parallax: tuple[float, float] = (1.0, 1.0)
    parallax_origin: tuple[float, float] = (0.0, 0.0)  # With the view centred here, parallax shifts nothing.
    period: tuple[float, float] = (0.0, 0.0)  # The distance after which it repeats along each axis, or 0.


@dataclass(frozen=True, eq=False)
class Art:
    """The layers of one map, from back to front, and the bodies that were made of the map.

    A tile that has a body moves with it, and is drawn only while that body is in the world and has no sprite.
    """

    layers: list[ArtLayer]
    rows: IndexArray
    generations: NDArray[np.int64]
    homes: Floats  # The x, y and angle that each body was made with.
    is_hidden: NDArray[np.bool_]  # Whether each body's shapes go undrawn, unless it is given a colour.


def art_of(state: State) -> tuple[Art, ...]:
    return state.images.objects[0] or ()


def add_art(state: State, art: Art) -> None:
    state.images.objects[0] = (*art_of(state), art)


def clear_art(state: State) -> None:
    state.images.objects[0] = None
