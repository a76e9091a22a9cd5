"""The 3D view, which is a perspective camera that orbits a point."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.views import dimensions_of
from sandbox.physics.world import World
from sandbox.play.scene.camera import Camera, eye_direction
from sandbox.render.base.view import FARTHEST, SCALES, View

FOCAL_LENGTH = 1.6
"""The focal length, as a multiple of the picture's height."""
NEAR_PLANE = 1e-3
"""The distance from the eye to the near clipping plane, in m. Nothing nearer is drawn."""
ORBIT_PER_PIXEL = 0.006
"""The angle by which a drag of one pixel orbits the camera, in radians."""


@dataclass
class View3D(View):
    """A perspective camera that looks at `center`. At the depth of `center`, a metre is `scale` pixels long."""

    center: Any = Vec3(0.0, 0.0, 0.0)  # noqa: RUF009 (it is immutable)
    azimuth: float = 0.0
    elevation: float = 0.0

    @property
    def focal(self) -> float:
        """The focal length, in pixels."""
        return FOCAL_LENGTH * self.size[1]

    @property
    def axes(self) -> Floats:
        """A matrix whose rows are the camera's right, down and forward directions."""
        horizontal = Vec3(math.sin(self.azimuth), 0.0, math.cos(self.azimuth)) * math.cos(self.elevation)
        forward = -horizontal - (0, math.sin(self.elevation), 0)
        right = Vec3(math.cos(self.azimuth), 0.0, -math.sin(self.azimuth))
        return np.array([right, forward.cross(right), forward])

    @property
    def eye(self) -> Floats:
        """The position of the camera in the world."""
        return np.array(self.center - self.axes[2] * (self.focal / self.scale))

    def to_pixels(self, points: Floats) -> Floats:
        """Project world points to pixels. A point that is not beyond the near plane gives NaN."""
        with np.errstate(all="ignore"):
            local = (points - self.eye) @ self.axes.T
            depths = np.where(local[..., 2:] > NEAR_PLANE, local[..., 2:], np.nan)
            pixels: Floats = local[..., :2] * (self.focal / depths) + np.divide(self.size, 2)
        return pixels

    def slant(self, points: Floats, vectors: Floats) -> Floats:
        local, along = (points - self.eye) @ self.axes.T, vectors @ self.axes.T
        slants: Floats = along[:, :2] - local[:, :2] * along[:, 2:] / np.maximum(local[:, 2:], NEAR_PLANE)
        return slants

    def to_world(self, pixel: Point) -> Vec2:
        """Return a pixel's offset from `center`, in metres right and down on the plane that faces the eye.

        `ray_through` turns the offset into a ray in the world.
        """
        return (Vec2(*pixel) - Vec2(*self.size) / 2) / self.scale

    def ray_through(self, point: Vec2) -> tuple[Vec3, Vec3]:
        """Return the origin and direction of the ray from the eye through a point that `to_world` returned."""
        direction = np.array([*point, self.focal / self.scale]) @ self.axes
        return Vec3(*self.eye.clip(-FARTHEST, FARTHEST).tolist()), Vec3(*direction.tolist()).normalized()

    def fit(self, low: Any, high: Any) -> None:
        """Move the camera as near as it can be while every corner of the box from `low` to `high` is in view."""
        self.look_at((low + high) / 2)
        corners = ((np.indices((2, 2, 2)).reshape(3, -1).T - 0.5) * (high - low)) @ self.axes.T
        distances = (np.abs(corners[:, :2]) * self.focal / np.divide(self.size, 2)).max(axis=1) - corners[:, 2]
        self.scale = float(np.clip(self.focal / distances.max(), *SCALES))

    def scale_to_show(self, centers: Floats, radii: Floats) -> float:
        local = (centers - self.center) @ self.axes.T
        sides = (np.abs(local[:, :2]) + radii[:, None]) * self.focal / np.divide(self.size, 2)
        return float(self.focal / max((sides.max(axis=1) + radii - local[:, 2]).max(), NEAR_PLANE))

    def look_from(self, direction: Vec3) -> None:
        """Put the eye in a direction from the centre, which is given as a unit vector."""
        x, y, z = direction
        self.azimuth, self.elevation = math.atan2(x, z), min(max(math.asin(y), -1.55), 1.55)

    def pan(self, pixels: Point) -> None:
        self.look_at(self.center - np.array(pixels) @ self.axes[:2] / self.scale)

    def orbit(self, pixels: Point) -> None:
        self.azimuth -= ORBIT_PER_PIXEL * pixels[0]
        self.elevation = min(max(self.elevation + ORBIT_PER_PIXEL * pixels[1], -1.55), 1.55)

    def zoom(self, factor: float, pixel: Point) -> None:
        self.scale = float(np.clip(self.scale * factor, *SCALES))


def view_for(world: World, camera: Camera, size: tuple[int, int]) -> View:
    """Return a new 2D or 3D view to suit a world. A 3D view looks from the direction that the camera asks for."""
    if dimensions_of(world) == 2:
        return View(size)
    view = View3D(size)
    view.look_from(eye_direction(camera))
    return view
