"""`World3D`, the 3D world. The methods that a 2D world has too, such as `step`, are in `world_base.py`."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from sandbox.core.state.dim3 import State3D
from sandbox.physics.base import checks
from sandbox.physics.base.coordinates import lengths_of
from sandbox.physics.base.handles import only_in_2d
from sandbox.physics.base.vec2 import Point
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import Bodies, Body, Body3D
from sandbox.physics.bodies.creation import create_bodies
from sandbox.physics.bodies.options import BodyOptions
from sandbox.physics.fabrics.cloth import Cloth, add_cloth
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.geometry.shapes3d import NO_ROTATION, ZERO
from sandbox.physics.kit.grab import Grab, create_grab
from sandbox.physics.queries import casts3d as queries
from sandbox.physics.queries.casts import QueryOptions, RayHit
from sandbox.physics.world import World
from sandbox.physics.world_base import WorldBase

JOINTS = ("add_hinge", "add_weld", "add_slider", "add_wheel", "add_gear", "add_pulley")


@World.register  # So `isinstance(world, World)` is true of a 3D world, although it inherits no 2D method.
@only_in_2d(*JOINTS, "add_soft_body", "add_character", "add_level", "cut", "raycasts", "shapecast", "overlapping")
class World3D(WorldBase):
    """A `World` in three dimensions, right-handed with y up: spheres, particles, ropes, cloth and swarms."""

    __slots__ = ()
    _state: State3D

    def __init__(
        self,
        *,
        gravity: Point = (0, -9.81, 0),
        dt: float = 1 / 60,
        substeps: int = 8,
        sleep: bool = True,
        bounce_threshold: float | None = None,
    ) -> None:
        super().__init__(State3D(), dt, substeps, sleep, bounce_threshold)
        self.gravity = gravity

    @property
    def gravity(self) -> Vec3:
        """In m/s²."""
        return Vec3(*self._state.settings.column("gravity")[0].tolist())

    @gravity.setter
    def gravity(self, gravity: Point) -> None:
        self._set("gravity", checks.vector3("gravity", gravity))

    def add_body(
        self,
        *shapes: Shape,
        position: Point = ZERO,
        orientation: Point = NO_ROTATION,
        velocity: Point = ZERO,
        spin: Point = ZERO,
        **options: Unpack[BodyOptions],
    ) -> Body3D:
        """Add a dynamic `Sphere`, by default of 1000 kg/m³; or a static or kinematic body of any solids.

        `position` is in metres, `orientation` a quaternion, `velocity` in m/s and `spin` in rad/s.
        """
        motion = {"position": position, "orientation": orientation, "velocity": velocity, "spin": spin}
        return Body3D(self._state, create_bodies(self._state, shapes, None, motion, options))

    def add_bodies(
        self,
        shape: Shape,
        positions: ArrayLike,
        *,
        orientations: ArrayLike = NO_ROTATION,
        velocities: ArrayLike = ZERO,
        spins: ArrayLike = ZERO,
        scale: ArrayLike = 1.0,
        **options: Unpack[BodyOptions],
    ) -> Bodies:
        """Add a body of one solid at each position. Every keyword takes one value, or one for each body.

        The units are those of `add_body`. `scale` multiplies the size of the solid.
        """
        positions = checks.points("positions", positions, size=3)
        motion = {"positions": positions, "orientations": orientations, "velocities": velocities, "spins": spins}
        return Bodies(self._state, create_bodies(self._state, [shape], len(positions), motion, options, scale))

    def add_cloth(
        self,
        top_left: Point,
        size: Point,
        grid: tuple[int, int],
        *,
        across: Point = (1, 0, 0),
        down: Point = (0, -1, 0),
        self_collide: bool = False,
        **options: Any,
    ) -> Cloth:
        """As in 2D, with its rows running `across` and its columns `down`. With `self_collide` it meets itself."""
        axes = np.array([checks.direction("across", across), checks.direction("down", down)])
        if abs(axes[0] @ axes[1]) > 1e-6:
            given = f"{checks.shown(across)} and {checks.shown(down)}"
            raise ValueError(f"across and down must be at right angles, got {given}")
        self_collide = checks.flag("self_collide", self_collide)
        material = {name: options.pop(name, None) for name in ("radius", "stretch", "shear", "bend", "break_force")}
        material |= {"folds": options.pop("folds", False), "axes": axes}
        cloth = add_cloth(self._state, top_left, size, grid, options.pop("pins", None), material, options)
        self._state.bodies.column("self_collide")[cloth._rows()] = self_collide
        return cloth

    def raycast(self, start: Point, end: Point, **options: Unpack[QueryOptions]) -> RayHit | None:
        """The first solid between two points, in metres. It passes any that it starts inside."""
        return queries.raycast(self._state, start, end, options)

    def at(self, point: Point, *, reach: float = 0.0) -> Bodies:
        """The bodies that hold a point, or come within `reach` metres of it, oldest first."""
        return queries.at(self._state, point, reach)

    def grab(self, point: Point, body: Body | None = None, *, reach: float = 0.0) -> Grab | None:
        """Take hold of `body` at a world point, or else of the nearest dynamic body within `reach` metres, if any."""
        point = checks.vector3("point", point)
        if body is None:
            near = self.at(point, reach=reach)
            near = near[near.kind == "dynamic"]
            body = near[int(lengths_of(near.positions - point).argmin())] if near else None
        return None if body is None else create_grab(self._state, body, point)
