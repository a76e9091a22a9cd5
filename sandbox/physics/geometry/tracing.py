"""Tracing the outline of the opaque part of a picture. Import this module only where it is used, as it is slow to load.

The outline first follows the edges of the pixels. Its stairs then become slopes, and its true corners stay sharp.
"""

from pathlib import Path
from typing import Any

import numpy as np
import scipy.ndimage
import shapely
from numpy.typing import NDArray

from sandbox.physics.base.checks import Floats
from sandbox.physics.base.limits import MAX_CORNERS
from sandbox.physics.geometry.pictures import SPRITE_EVENT, find_file, image_in
from sandbox.physics.geometry.pieces import rings_of

MIN_ALPHA = 128
"""The alpha from which a pixel is solid, out of 255."""
TOLERANCES = (0.5, 1.0, 2.0, 4.0)
"""How far simplifying may move an outline, in pixels. The first distance that leaves few enough corners is used."""
MAX_STAIRS = 200_000
"""The maximum number of corners of the outline along the pixels. Tracing that many takes a few seconds."""


def trace_file(file: str | Path, width: float) -> list[Floats]:
    """Return the outline and then the holes of a picture's largest opaque part, in metres from the picture's middle."""
    path = find_file("a polygon's picture", file, SPRITE_EVENT)
    alpha = image_in(path).pixels[:, :, 3]
    labels, count = scipy.ndimage.label(alpha >= MIN_ALPHA)
    if not count:
        raise ValueError(f"{path} has no outline to trace: every pixel is more than half transparent")
    if stairs := _pixel_outline(labels == 1 + np.bincount(labels.ravel())[1:].argmax()):
        smooth = _without_stairs(stairs)
        for tolerance in TOLERANCES:
            if sum(map(len, rings := rings_of(smooth.simplify(tolerance)))) <= MAX_CORNERS:
                middle, size = np.divide(alpha.shape[::-1], 2), width / alpha.shape[1]
                return [(ring - middle) * (size, -size) for ring in rings]
    advice = "clean up its specks, or make it smaller"
    raise ValueError(f"the outline of {path} is too ragged for the {MAX_CORNERS:,} points of a Polygon; {advice}")


def _pixel_outline(is_solid: NDArray[np.bool_]) -> Any:
    """Return the Shapely polygon that some connected pixels cover, or None if it has too many corners."""
    padded = np.pad(is_solid, 1)
    above_left, above, left, here = padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]
    is_corner, is_crossing = above_left ^ above ^ left ^ here, (above_left == here) & (above == left) & (left != here)
    if is_corner.sum() + 2 * is_crossing.sum() > MAX_STAIRS:
        return None
    # Along each row and each column, the corners pair up as the ends of edges. Two edges end where pixels cross.
    corners = np.vstack([np.argwhere(is_corner), *[np.argwhere(is_crossing)] * 2])[:, ::-1]
    edges = np.vstack([corners[np.lexsort(keys)] for keys in (corners.T, corners.T[::-1])]).reshape(-1, 2, 2)
    faces = shapely.get_parts(shapely.polygonize(shapely.linestrings(edges)))
    xs, ys = shapely.get_coordinates(shapely.point_on_surface(faces)).astype(int).T
    return max(faces[is_solid[ys, xs]], key=shapely.area)


def _without_stairs(stairs: Any) -> Any:
    """Return an outline that passes through the middle of each step of one pixel, and keeps all other corners."""
    rings = []
    for corners in rings_of(stairs):
        edges = np.roll(corners, -1, axis=0) - corners
        is_short = np.abs(edges).sum(axis=1) == 1
        is_tip = (np.roll(edges, 1, axis=0) * np.roll(edges, -1, axis=0)).sum(axis=1) < 0  # The outline turns back.
        is_step = is_short & ~is_tip
        is_kept = is_step | ~np.roll(is_step, 1)
        rings.append((corners + is_step[:, None] * edges / 2)[is_kept])
    smooth = shapely.Polygon(rings[0], rings[1:])
    return smooth if smooth.is_valid else stairs
