"""The 2D view, which maps between metres and pixels, and the choice of what a view should show."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.core.state.tables import DYNAMIC
from sandbox.physics.base.checks import COORDINATE, Floats
from sandbox.physics.base.coordinates import vector_of
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.views import field_of, shape_corners, state_of
from sandbox.physics.world import World
from sandbox.play.scene.camera import Camera, follow_settings

SCALES = (1e-3, 1e5)
"""The minimum and maximum scale of a view, in pixels per metre."""
MIN_SURROUNDINGS = 10.0
"""The distance from the dynamic bodies within which non-dynamic shapes are always framed, in m."""
FARTHEST = COORDINATE.high / 2


@dataclass
class View:
    """A 2D camera that shows `center` in the middle of a picture of `size` pixels, at `scale` pixels per metre."""

    size: tuple[int, int]
    center: Vec2 = Vec2(0.0, 0.0)  # noqa: RUF009 (it is immutable)
    scale: float = 50.0

    @property
    def origin(self) -> Vec2:
        """The pixel position of the world's origin."""
        return Vec2(self.size[0] / 2 - self.center.x * self.scale, self.size[1] / 2 + self.center.y * self.scale)

    def to_pixels(self, points: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            pixels: Floats = np.multiply(points, self.scale, dtype=float)
            # NumPy is far faster on a column than on many rows of two.
            pixels[..., 0] += self.origin.x
            pixels[..., 1] = self.origin.y - pixels[..., 1]
            return pixels

    def slant(self, points: Floats, vectors: Floats) -> Floats:
        """Return world vectors at `points` in screen axes. A vector parallel to the screen keeps its length."""
        return vectors * (1, -1)

    def to_world(self, pixel: Point) -> Vec2:
        x, y = (Vec2(*pixel) - self.origin) / self.scale
        return Vec2(x, -y)

    def look_at(self, center: Point) -> None:
        self.center = vector_of(np.clip(center, -FARTHEST, FARTHEST))

    def fit(self, low: Vec2, high: Vec2) -> None:
        """Centre and scale the view so that the rectangle from `low` to `high` just fits."""
        width, height = high - low
        self.look_at((low + high) / 2)
        self.scale = float(np.clip(min(self.size[0] / width, self.size[1] / height), *SCALES))

    def scale_to_show(self, centers: Floats, radii: Floats) -> float:
        """Return the greatest scale at which the view, about its present centre, shows the whole of some discs."""
        reach = (np.abs(centers - self.center) + radii[:, None]).max(axis=0)
        return float((np.divide(self.size, 2) / np.maximum(reach, 1e-9)).min())

    def pan(self, pixels: Point) -> None:
        """Move the view so that the world follows a drag of `pixels`."""
        self.look_at(self.center + Vec2(-pixels[0], pixels[1]) / self.scale)

    def orbit(self, pixels: Point) -> None:
        """Pan the view, because a 2D view cannot orbit."""
        self.pan(pixels)

    def zoom(self, factor: float, pixel: Point) -> None:
        """Multiply the scale by `factor`, keeping the world point under `pixel` in place."""
        before = self.to_world(pixel)
        self.scale = float(np.clip(self.scale * factor, *SCALES))
        self.look_at(self.center + before - self.to_world(pixel))


def drawn_position(body: Body, blend: float) -> Vec2:
    """Return a body's position, interpolated by `blend` from the previous step (0) to the latest step (1)."""
    previous: Vec2 = vector_of(field_of(body, "previous_position"))
    return previous + (body.position - previous) * blend


def aim_of(camera: Camera, view: View, blend: float) -> Vec2 | None:
    """Return the point on which a camera centres the view, or None unless the camera follows one single body."""
    target, offset, bounds = follow_settings(camera)
    if not (isinstance(target, Body) and target.alive):
        return None
    return kept_within(drawn_position(target, blend) + (offset or target.position * 0), view, bounds)


def kept_within(aim: Vec2, view: View, bounds: tuple[Vec2, Vec2] | None) -> Vec2:
    """Return the centre nearest to `aim` at which a view stays inside two corners.

    A view that is larger than the bounds sticks out past their top and right.
    """
    if bounds is None:
        return aim
    low, high = np.array(bounds)
    half = np.divide((*view.size, 0)[: len(aim)], 2 * view.scale)
    center: Vec2 = vector_of(np.maximum(np.minimum(aim, high - half), low + half))
    return center


def region_of(world: World) -> tuple[Vec2, Vec2]:
    """Return the low and high corners of a region that holds all that moves, and the other shapes near it."""
    state = state_of(world)
    if state.dimensions == 3:
        return _box_of(world)
    corners, radii, bodies = shape_corners(state, np.flatnonzero(state.shapes.column("body") > 0))
    liquid = state.liquid_particles.column("position")[1:]
    if len(corners) + len(liquid) == 0:
        return Vec2(-8, -4.5), Vec2(8, 4.5)
    points = np.vstack([corners - radii[:, None], corners + radii[:, None], liquid])
    moving = np.r_[np.tile(state.bodies.column("kind")[bodies] == DYNAMIC, 2), np.ones(len(liquid), bool)]
    if moving.any():
        low, high = points[moving].min(axis=0), points[moving].max(axis=0)
        near = max((high - low).max() / 2, MIN_SURROUNDINGS)
        points = points.clip(low - near, high + near)
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.1 * (high - low).max() or 1.0
    return Vec2(*(low - margin).tolist()), Vec2(*(high + margin).tolist())


def _box_of(world: World) -> tuple[Any, Any]:
    """Return the corners of a 3D box around the world's origin, every body's position and every swarm's points."""
    points = np.vstack([[(-1, 0, -1), (1, 1, 1)], world.bodies.positions, *(swarm.positions for swarm in world.swarms)])
    margin = 0.1 * np.ptp(points, axis=0).max()
    return vector_of(points.min(axis=0) - margin), vector_of(points.max(axis=0) + margin)
