"""`World`, the 2D world. The methods that a 3D world has too, such as `step`, are in `world_base.py`."""

from abc import ABC
from pathlib import Path
from typing import Unpack

from numpy.typing import ArrayLike

from sandbox.core.state.dim2 import State2D
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.bodies.creation import create_bodies
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.fabrics.cloth import Cloth, add_cloth
from sandbox.physics.fabrics.soft_body import SoftBody, add_soft_body
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.joints import distance_joints, point_joints
from sandbox.physics.joints.options import HingeOptions, JointOptions, SliderOptions
from sandbox.physics.kit.character import Character, CharacterOptions, add_character
from sandbox.physics.kit.cutting import cut
from sandbox.physics.kit.grab import Grab, body_near, create_grab
from sandbox.physics.kit.level import Legend, Level, add_level
from sandbox.physics.queries import casts as queries
from sandbox.physics.queries.casts import QueryOptions, RayHit, RayHits
from sandbox.physics.world_base import WorldBase


class World(WorldBase, ABC):
    """A 2D world in SI units, with y up and angles in radians, counter-clockwise."""

    __slots__ = ()
    _state: State2D

    def __init__(
        self,
        *,
        gravity: Point = (0, -9.81),
        dt: float = 1 / 60,
        substeps: int = 8,
        sleep: bool = True,
        bounce_threshold: float | None = None,
    ) -> None:
        super().__init__(State2D(), dt, substeps, sleep, bounce_threshold)
        self.gravity = gravity

    @property
    def gravity(self) -> Vec2:
        """In m/s²."""
        return Vec2(*self._state.settings.column("gravity")[0].tolist())

    @gravity.setter
    def gravity(self, gravity: Point) -> None:
        self._set("gravity", checks.vector("gravity", gravity))

    # Bodies

    def add_body(
        self,
        *shapes: Shape,
        position: Point = (0, 0),
        angle: float = 0.0,
        velocity: Point = (0, 0),
        spin: float = 0.0,
        **options: Unpack[BodyOptions],
    ) -> Body:
        """Add one body made of any number of shapes, with its origin at `position`.

        That is in metres, `angle` in radians, `velocity` in m/s and `spin` in rad/s. `Body` describes the options.
        """
        motion = {"position": position, "angle": angle, "velocity": velocity, "spin": spin}
        return Body(self._state, create_bodies(self._state, shapes, None, motion, options))

    def add_bodies(
        self,
        shape: Shape,
        positions: ArrayLike,
        *,
        angles: ArrayLike = 0.0,
        velocities: ArrayLike = (0, 0),
        spins: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        **options: Unpack[BodyOptions],
    ) -> Bodies:
        """Add a body of one shape at each position. Every keyword takes one value, or one for each body.

        The units are those of `add_body`. `scale` multiplies the size of the shape.
        """
        positions = checks.points("positions", positions)
        motion = {"positions": positions, "angles": angles, "velocities": velocities, "spins": spins}
        return Bodies(self._state, create_bodies(self._state, [shape], len(positions), motion, options, scale))

    # Joints

    def add_hinge(self, a: Body | None, b: Body, anchor: Point, **options: Unpack[HingeOptions]) -> point_joints.Hinge:
        """Pin two bodies together at a world point, in metres. `Hinge` describes the options; `a=None` is the world."""
        return point_joints.add_hinge(self._state, a, b, anchor, options)

    def add_weld(
        self, a: Body | None, b: Body, anchor: Point | None = None, **options: Unpack[JointOptions]
    ) -> point_joints.Weld:
        """Hold two bodies together as they lie. Its torque is measured at the anchor, by default b's position.

        The anchor is a world point, in metres. As in every joint, `a=None` is the world.
        """
        return point_joints.add_weld(self._state, a, b, anchor, options)

    def add_slider(
        self, a: Body | None, b: Body, axis: Point, anchor: Point | None = None, **options: Unpack[SliderOptions]
    ) -> point_joints.Slider:
        """Let b move against a only along `axis`, a direction in the world that from now on turns with a.

        The anchor is a world point in metres, by default b's position. `Slider` describes the options.
        """
        return point_joints.add_slider(self._state, a, b, axis, anchor, options)

    def add_wheel(
        self, chassis: Body | None, wheel: Body, axis: Point = (0, 1), **options: Unpack[HingeOptions]
    ) -> point_joints.Wheel:
        """Let a wheel turn about its position, on a suspension along `axis`.

        The spring is as for `add_spring`, and `hertz` is that at which the chassis bounces on all its wheels.
        """
        return point_joints.add_wheel(self._state, chassis, wheel, axis, options)

    def add_gear(self, a: Body, b: Body, ratio: float, **options: Unpack[JointOptions]) -> point_joints.Gear:
        """Make b turn `ratio` times for each turn of a. Teeth that mesh have a negative ratio."""
        return point_joints.add_gear(self._state, a, b, ratio, options)

    def add_pulley(
        self,
        a: Body,
        b: Body,
        over_a: Point,
        over_b: Point,
        ratio: float = 1.0,
        *,
        anchor_a: Point | None = None,
        anchor_b: Point | None = None,
        **options: Unpack[JointOptions],
    ) -> distance_joints.Pulley:
        """Run a taut rope from a, over two world points in metres, to b, which hangs on `ratio` strands of it."""
        return distance_joints.add_pulley(self._state, (a, b, anchor_a, anchor_b), (over_a, over_b), ratio, options)

    # Cloth and soft bodies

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
        material = {"radius": radius, "folds": folds, "stretch": stretch, "shear": shear, "bend": bend}
        return add_cloth(self._state, top_left, size, grid, pins, material | {"break_force": break_force}, options)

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
        material = {"hertz": hertz, "damping_ratio": damping_ratio, "particles": particles}
        return add_soft_body(self._state, shape, pose, material, options)

    # Parts of games

    def add_character(
        self, position: Point = (0, 0), *, size: Point = (0.6, 1.6), **options: Unpack[CharacterOptions]
    ) -> Character:
        """Add a box of 70 kg that runs and jumps, centred on `position`. `Character` describes its options.

        `position` and `size`, a width and a height, are in metres.
        """
        return add_character(self._state, position, size, options)

    def add_level(self, text: str | Path, legend: Legend, *, tile: float = 1.0, origin: Point = (0, 0)) -> Level:
        """Add a map of tiles `tile` metres wide, with its lower left corner at `origin`.

        The legend gives each symbol body options, static by default, and perhaps a `shape` for one tile. Tiles
        that touch become one body. A symbol whose entry is None only marks a place. Spaces and dots are empty.
        """
        return add_level(self._state, text, legend, tile, origin)

    def grab(self, point: Point, body: Body | None = None, *, reach: float = 0.0) -> Grab | None:
        """Take hold of `body` at a world point, or else of the dynamic body within `reach` metres of it, if any."""
        point = checks.vector("point", point)
        body = body_near(self._state, point, reach) if body is None else body
        return None if body is None else create_grab(self._state, body, point)

    def cut(self, a: Point, b: Point) -> int:
        """Cut every link, rod and spring that the line from a to b, in metres, crosses, and return how many that was.

        Each is a `broken` event of the next step.
        """
        return cut(self._state, a, b)

    # Queries

    def raycast(self, start: Point, end: Point, **options: Unpack[QueryOptions]) -> RayHit | None:
        """The first shape between two points, in metres. It passes sensors, and any shape that it starts inside."""
        return queries.raycast(self._state, start, end, options)

    def raycasts(self, starts: ArrayLike, ends: ArrayLike, **options: Unpack[QueryOptions]) -> RayHits:
        """Many rays at once, as arrays. Either the starts or the ends, in metres, may be one point for all."""
        return queries.raycasts(self._state, starts, ends, options)

    def shapecast(
        self, shape: Shape, start: Point, end: Point, *, angle: float = 0.0, **options: Unpack[QueryOptions]
    ) -> RayHit | None:
        """The first thing that a shape runs into, as its origin moves from one point to another. It passes sensors.

        The points are in metres, and `angle` is in radians.
        """
        return queries.shapecast(self._state, shape, start, end, angle, options)

    def at(self, point: Point, *, reach: float = 0.0, **options: Unpack[QueryOptions]) -> Bodies:
        """The bodies that hold a point, or come within `reach` metres of it, oldest first."""
        return queries.at(self._state, point, reach, options)

    def overlapping(
        self, shape: Shape, position: Point = (0, 0), *, angle: float = 0.0, **options: Unpack[QueryOptions]
    ) -> Bodies:
        """The bodies that a shape would overlap at `position` in metres, turned by `angle` radians; oldest first."""
        return queries.overlapping(self._state, shape, position, angle, options)
