"""The methods of `World` for particles, ropes, cloth and soft bodies."""

from typing import Unpack

from numpy.typing import ArrayLike

from sandbox.physics.base.vec2 import Point
from sandbox.physics.bodies.bodies import Bodies
from sandbox.physics.bodies.body import Body
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.fabrics.cloth import Cloth, add_cloth
from sandbox.physics.fabrics.particles import Particles, add_links, add_particles
from sandbox.physics.fabrics.rope import Rope, add_rope
from sandbox.physics.fabrics.soft_body import SoftBody, add_soft_body
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.kit.cutting import cut
from sandbox.physics.world.part import Part


class Weaving(Part):
    __slots__ = ()

    def add_particles(
        self,
        positions: ArrayLike,
        *,
        radius: ArrayLike = 0.05,
        velocities: ArrayLike | None = None,
        **options: Unpack[BodyOptions],
    ) -> Particles:
        """Add discs that do not turn, of 1 kg each unless `mass` says otherwise. In 3D they are spheres.

        `positions` and `radius` are in metres, and `velocities` in m/s.
        """
        rows = add_particles(self._state, positions, velocities, radius, options)
        return Particles(self._state, rows)

    def add_links(
        self,
        particles: Bodies,
        pairs: ArrayLike,
        *,
        length: ArrayLike | None = None,
        stiffness: ArrayLike | None = None,
        damping: ArrayLike | None = None,
    ) -> Particles:
        """Link pairs of indices into `particles`: rigidly, or with springs of `stiffness` N/m and `damping` N·s/m.

        `length` is in metres; by default each link is as long as it lies.
        """
        return add_links(self._state, particles, pairs, length, stiffness, damping)

    def add_rope(
        self,
        points: ArrayLike,
        *,
        segments: int | None = None,
        length: float | None = None,
        radius: float = 0.04,
        start: Body | str = "pinned",
        end: Body | str = "pinned",
        stiffness: float | None = None,
        bend: float | None = None,
        break_force: float | None = None,
        **options: Unpack[BodyOptions],
    ) -> Rope:
        """Lay a rope along some points, in metres. Each end is tied to a body, `"pinned"` in place, or `"free"`.

        Spare `length` starts as sag. `mass` is that of the whole rope, by default 0.1 kg a metre.
        It stretches only with a `stiffness` in N/m, and is limp without a `bend` in N·m².
        """
        make = {"radius": radius, "stiffness": stiffness, "bend": bend, "break_force": break_force}
        return add_rope(self._state, points, segments, length, make, {"start": start, "end": end}, options)

    def add_cloth(
        self,
        top_left: Point,
        size: Point,
        grid: tuple[int, int],
        *,
        pins: ArrayLike | None = None,
        radius: float | None = None,
        folds: bool = False,
        stretch: float | None = None,
        shear: float | None = None,
        bend: float | None = None,
        break_force: float | None = None,
        **options: Unpack[BodyOptions],
    ) -> Cloth:
        """Hang a cloth of `size` (width, height) metres, with a `grid` of (columns, rows) particles.

        `pins` are indices, row by row from the top left; by default the two top corners. With `folds` it
        may bunch up, as real cloth does by folding out of the plane. `mass` is that of the whole cloth,
        by default 0.2 kg a square metre. `Cloth` describes the stiffnesses.
        """
        weave = {"radius": radius, "folds": folds, "stretch": stretch, "shear": shear, "bend": bend}
        return add_cloth(self._state, top_left, size, grid, pins, weave | {"break_force": break_force}, options)

    def add_soft_body(
        self,
        shape: Shape,
        *,
        position: Point = (0, 0),
        angle: float = 0.0,
        velocity: Point = (0, 0),
        hertz: float = 6.0,
        damping_ratio: float = 0.15,
        particles: int = 32,
        **options: Unpack[BodyOptions],
    ) -> SoftBody:
        """A jelly of any shape that has an area. It keeps that area, and wobbles back to its shape at about `hertz`.

        `position` is in metres, `angle` in radians, `velocity` in m/s, and the `mass` of the whole in kg.
        """
        pose = {"position": position, "angle": angle, "velocity": velocity}
        feel = {"hertz": hertz, "damping_ratio": damping_ratio, "particles": particles}
        return add_soft_body(self._state, shape, pose, feel, options)

    def cut(self, a: Point, b: Point) -> int:
        """Cut every link, rod and spring that the line from a to b, in metres, crosses, and return how many that was.

        Each is a `broken` event of the next step.
        """
        return cut(self._state, a, b)
