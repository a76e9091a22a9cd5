"""`World`, the 2D world. The methods that a 3D world has too, such as `step`, are in `world_base.py`."""

import pkgutil
from abc import ABC
from pathlib import Path
from typing import Any, Unpack

from numpy.typing import ArrayLike

from sandbox.core.state.dim2 import State2D
from sandbox.physics.base import checks
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Bodies, Body, body_at
from sandbox.physics.bodies.creation import create_bodies, create_body
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.bodies.removed_tags import hold_new_tag
from sandbox.physics.fabrics.cloth import Cloth, add_cloth
from sandbox.physics.fabrics.soft_body import SoftBody, add_soft_body
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.joints import distance_joints, point_joints
from sandbox.physics.joints.options import HingeOptions, JointOptions, SliderOptions, WeldOptions, WheelOptions
from sandbox.physics.kit.character import Character, CharacterOptions, add_character
from sandbox.physics.kit.cutting import cut
from sandbox.physics.kit.grab import Grab, body_near, create_grab
from sandbox.physics.kit.level import LEVEL_SUFFIXES, Legend, Level
from sandbox.physics.kit.tile_maps import add_tile_map
from sandbox.physics.liquids.liquid import Liquid, LiquidOptions, add_liquid
from sandbox.physics.queries import casts as queries
from sandbox.physics.queries.casts import QueryOptions, RayHit, RayHits
from sandbox.physics.world_base import WorldBase

LEVEL_READER = "sandbox.document.loading:add_level_file"
"""The function that adds a level file or a map. It is imported on first use, as its layer is above this one."""


class World(WorldBase, ABC):
    """A 2D world, which simulates rigid bodies, joints, ropes, cloth, soft bodies, liquids and swarms in fixed steps.

    Units are metres, kilograms and seconds. The y axis points up. Angles are in radians, counter-clockwise.
    """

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
        """The acceleration of gravity, in m/s²."""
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
        """Add a body that has any number of shapes, and return it. `Body` describes the options.

        `position` is the position of the body's origin, in metres, and `angle` is in radians. `velocity` is the
        velocity of its centre of mass, in m/s. `spin` is its angular velocity, in rad/s.
        """
        row = create_body(self._state, shapes, (position, angle, velocity, spin), options)
        return body_at(self._state, hold_new_tag(self._state, row))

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
        """Add a body with the given shape at each position, and return the bodies.

        Each keyword takes one value for all the bodies, or one value for each. `positions` are in metres, `angles` in
        radians, `velocities` in m/s and `spins` in rad/s. `scale` multiplies the size of the shape.
        """
        positions = checks.points("positions", positions)
        motion = {"positions": positions, "angles": angles, "velocities": velocities, "spins": spins}
        return Bodies(self._state, create_bodies(self._state, [shape], len(positions), motion, options, scale))

    # Joints

    def add_hinge(self, a: Body | None, b: Body, anchor: Point, **options: Unpack[HingeOptions]) -> point_joints.Hinge:
        """Add a revolute joint, which pins two bodies together at `anchor` and lets them rotate about it.

        The anchor is a world point, in metres. `a=None` attaches `b` to the world. `Hinge` describes the options.
        """
        return point_joints.add_hinge(self._state, a, b, anchor, options)

    def add_weld(
        self, a: Body | None, b: Body, anchor: Point | None = None, **options: Unpack[WeldOptions]
    ) -> point_joints.Weld:
        """Add a weld joint, which holds two bodies together as one. `a=None` attaches `b` to the world.

        The joint's torque is measured about `anchor`, a world point in metres, which defaults to the position of `b`.
        With `hertz` and `damping_ratio`, or `stiffness` and `damping`, the weld bends there like a spring.
        """
        return point_joints.add_weld(self._state, a, b, anchor, options)

    def add_slider(
        self, a: Body | None, b: Body, axis: Point, anchor: Point | None = None, **options: Unpack[SliderOptions]
    ) -> point_joints.Slider:
        """Add a prismatic joint, which lets `b` move only along an axis of `a`, without rotating.

        `axis` is a direction in world coordinates, and afterwards rotates with `a`. `anchor` is a world point in
        metres, which defaults to the position of `b`. `a=None` attaches `b` to the world. `Slider` describes the
        options.
        """
        return point_joints.add_slider(self._state, a, b, axis, anchor, options)

    def add_wheel(
        self, chassis: Body | None, wheel: Body, axis: Point = (0, 1), **options: Unpack[WheelOptions]
    ) -> point_joints.Wheel:
        """Add a wheel joint, which lets `wheel` rotate about its origin and move along `axis` on a suspension spring.

        The spring's options are those of `add_spring`, but `hertz` is the frequency at which the chassis bounces on all
        its wheels. `Wheel` describes the other options.
        """
        return point_joints.add_wheel(self._state, chassis, wheel, axis, options)

    def add_gear(self, a: Body, b: Body, ratio: float, **options: Unpack[JointOptions]) -> point_joints.Gear:
        """Add a gear joint, which turns `b` `ratio` times for each turn of `a`.

        Use a negative ratio for teeth that mesh. A gear does not hold the bodies in place, so give each a hinge too.
        """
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
        """Add a pulley joint, which hangs `a` and `b` from a rope over the fixed points `over_a` and `over_b`.

        The rope starts taut, and `b` hangs on `ratio` strands of it. All the points are in world coordinates, in
        metres. The anchors default to the bodies' positions.
        """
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
        """Add a rectangular cloth of `size` (width, height) metres, with a `grid` of (columns, rows) particles.

        `pins` are the indices of the pinned particles, counted row by row from the top left. By default, the two top
        corners are pinned. With `folds`, the cloth can bunch up, as real cloth does by folding out of the plane.

        `mass` is the mass of the whole cloth, by default 0.2 kg for each m². `Cloth` describes the stiffnesses.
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
        """Add a soft body: a jelly that keeps its area, and wobbles back to its shape at about `hertz`.

        `shape` is any shape that has an area. `position` is in metres, `angle` in radians and `velocity` in m/s. `mass`
        is the mass of the whole soft body, in kg.
        """
        pose = {"position": position, "angle": angle, "velocity": velocity}
        material = {"hertz": hertz, "damping_ratio": damping_ratio, "particles": particles}
        return add_soft_body(self._state, shape, pose, material, options)

    # Liquids

    def add_liquid(
        self,
        shape: Shape | None = None,
        *,
        position: Point = (0, 0),
        spacing: float | None = None,
        velocity: Point = (0, 0),
        **options: Unpack[LiquidOptions],
    ) -> Liquid:
        """Add a liquid that fills a shape at `position`, in metres, wherever there is room. Without one, it is empty.

        `spacing` is the distance between its particles, in metres. It defaults to that of the world's other liquids, or
        else to 0.05. `velocity` is in m/s. `Liquid` describes the options.
        """
        return add_liquid(self._state, shape, {"position": position, "velocity": velocity}, spacing, options)

    @property
    def liquids(self) -> tuple[Liquid, ...]:
        """All the liquids, oldest first."""
        return tuple(Liquid(self._state, row) for row in self._state.liquids.living().tolist())

    # Parts of games

    def add_character(
        self, position: Point = (0, 0), *, size: Point = (0.6, 1.6), **options: Unpack[CharacterOptions]
    ) -> Character:
        """Add a character controller: a box, of 70 kg by default, that runs and jumps.

        `position` is the box's centre, and `size` is its width and height, in metres. `Character` describes the
        options.
        """
        return add_character(self._state, position, size, options)

    def add_level(
        self,
        source: str | Path | None = None,
        legend: Legend | None = None,
        *,
        tile: float = 1.0,
        origin: Point = (0, 0),
        name: str | None = None,
        text: str | Path | None = None,
    ) -> Level:
        """Add a tile map that is typed as text, or the `Path` of a text file, a level file, or Tiled, LDtk or SVG.

        `origin` is a map's lower left corner, in metres, or where a level file's own origin goes. `text` is another
        name for `source`.

        In a tile map, `tile` is the width of a tile, in metres. Spaces and dots are empty, and tiles of the same symbol
        that share a side become one body. `legend` maps each symbol to body options, in which `kind` defaults to
        "static". The key `shape` replaces the tile's square with another shape. An entry of None only marks a place.

        For Tiled, LDtk and SVG, the legend's keys are the names of layers, classes and objects. `tile` is the metres of
        one cell, or of 100 pixels of SVG. `name` picks a level of an LDtk project.
        """
        given: Any = text if source is None else source
        if isinstance(given, Path) and given.suffix.lower() in LEVEL_SUFFIXES:
            origin = checks.vector("origin", origin)
            level: Level = pkgutil.resolve_name(LEVEL_READER)(self, given, legend, tile, origin, name)
            return level
        if name is not None:
            raise ValueError("a tile map holds only one level, so it takes no name")
        return add_tile_map(self._state, given, legend, tile, origin)

    def grab(self, point: Point, body: Body | None = None, *, reach: float = 0.0) -> Grab | None:
        """Attach a mouse joint to a body at a world point, and return the joint.

        Without `body`, the grab takes the dynamic body within `reach` metres, or returns None if there is none.
        """
        point = checks.vector("point", point)
        body = body_near(self._state, point, reach) if body is None else body
        return None if body is None else create_grab(self._state, body, point)

    def cut(self, a: Point, b: Point) -> int:
        """Cut every link, rod and spring that the line from `a` to `b` crosses, and return the number that were cut.

        The points are in metres. The next step reports each cut as a `broken` event.
        """
        return cut(self._state, a, b)

    # Queries

    def raycast(self, start: Point, end: Point, **options: Unpack[QueryOptions]) -> RayHit | None:
        """Return the first hit of a ray between two world points, in metres, or None.

        The ray ignores any shape that it starts inside. It also ignores sensors, unless you pass `sensors=True`.
        """
        return queries.raycast(self._state, start, end, options)

    def raycasts(self, starts: ArrayLike, ends: ArrayLike, **options: Unpack[QueryOptions]) -> RayHits:
        """Cast many rays at once, and return their first hits as arrays.

        `starts` and `ends` are world points, in metres. Either may be a single point that all the rays share.
        """
        return queries.raycasts(self._state, starts, ends, options)

    def shapecast(
        self, shape: Shape, start: Point, end: Point, *, angle: float = 0.0, **options: Unpack[QueryOptions]
    ) -> RayHit | None:
        """Return the first hit of a shape whose origin moves from `start` to `end`, or None.

        The points are in metres, and `angle` is in radians. The cast ignores sensors, unless you pass `sensors=True`.
        """
        return queries.shapecast(self._state, shape, start, end, angle, options)

    def at(self, point: Point, *, reach: float = 0.0, **options: Unpack[QueryOptions]) -> Bodies:
        """Return the bodies that contain a world point or are within `reach` metres of it, oldest first."""
        return queries.at(self._state, point, reach, options)

    def overlapping(
        self, shape: Shape, position: Point = (0, 0), *, angle: float = 0.0, **options: Unpack[QueryOptions]
    ) -> Bodies:
        """Return the bodies that overlap a shape at `position`, in metres, and `angle`, in radians, oldest first."""
        return queries.overlapping(self._state, shape, position, angle, options)
