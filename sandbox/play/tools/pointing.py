"""Picking and dragging with the mouse, which is a cursor in 2D and a ray in 3D."""

import math
from typing import Any

from sandbox.physics.base.checks import COORDINATE
from sandbox.physics.base.vec3 import Vec3
from sandbox.physics.bodies.body import Body
from sandbox.physics.kit.grab import Grab
from sandbox.physics.liquids import particles
from sandbox.physics.picking import cast_sphere_at_dynamic, dynamic_body_near
from sandbox.physics.queries.casts import RayHit
from sandbox.physics.views import dimensions_of, field_of, state_of
from sandbox.physics.world import World
from sandbox.play.scene.input import Input, Ray
from sandbox.play.tools.names import Thing
from sandbox.play.tools.tools import thing_at

RAY_LENGTH = 1e5
"""The maximum distance at which the mouse's ray picks a body, in metres."""
PUSH_PER_RADIAN = 0.15
"""The fraction by which one radian of the mouse wheel increases a held body's distance from the eye, in 3D."""
STIR_SIZE, STIR_SPACINGS = 5.0, 4.0
"""The radius within which the mouse stirs a liquid, as a multiple of the pick radius, and its minimum in spacings."""
STIR_SPEED = 12.0
"""The top speed of stirring within a radius of 1 m, in m/s. It grows with the square root of the radius."""


def grab_target(world: World, mouse: Input) -> tuple[Body, Any] | None:
    """Return the dynamic body that a press of the button would grab and the point to hold, or None."""
    if dimensions_of(world) == 2:
        body = dynamic_body_near(world, mouse.cursor, mouse._reach)
        return (body, mouse.cursor) if body else None
    hit = _pick(world, mouse.ray, mouse._reach) if mouse.ray else None
    if hit is None or mouse.ray is None or hit.body.kind != "dynamic":
        return None
    return hit.body, _point_at(mouse.ray, math.dist(hit.point, mouse.ray.origin))


def clicked(world: World, mouse: Input) -> Thing | None:
    """Return the body that a click would select, or in 2D the body or joint. Return None if there is nothing."""
    if dimensions_of(world) == 2:
        return thing_at(world, mouse.cursor, mouse._reach)
    hit = _pick(world, mouse.ray, mouse._reach) if mouse.ray else None
    return hit.body if hit else None


def drag(grab: Grab, mouse: Input) -> None:
    """Move a grab's target to the mouse. In 3D, the target keeps its distance from the eye unless the wheel turns."""
    if dimensions_of(grab) == 2:
        grab.move_to(mouse.cursor)
        if mouse._turn:
            grab.turn(mouse._turn)
    elif mouse.ray:
        scale = math.exp(PUSH_PER_RADIAN * min(max(mouse._turn, -10), 10))
        grab.move_to(_point_at(mouse.ray, math.dist(field_of(grab, "target"), mouse.ray.origin) * scale))


def stir_liquids(world: World, before: Input, mouse: Input) -> None:
    """Drag the liquid near the cursor along. The speed is limited, so that a flick makes a splash and not a mist."""
    radius = max(STIR_SIZE * mouse._reach, STIR_SPACINGS * particles.spacing_of(state_of(world)))
    velocity, top_speed = (mouse.cursor - before.cursor) / world.dt, STIR_SPEED * math.sqrt(radius)
    particles.stir(state_of(world), mouse.cursor, velocity * (top_speed / max(velocity.length, top_speed)), radius)


def _pick(world: World, ray: Ray, reach: float) -> RayHit | None:
    """Return the first hit of a ray, but prefer a dynamic body that the ray passes within `reach` before that hit."""
    exact = world.raycast(ray.origin, end := _point_at(ray, RAY_LENGTH))
    if exact and exact.body.kind == "dynamic":
        return exact
    return cast_sphere_at_dynamic(world, ray.origin, exact.point if exact else end, reach) or exact


def _point_at(ray: Ray, distance: float) -> Any:
    """Return the point at a distance along a ray, clamped to the range of valid coordinates."""
    return Vec3(*(min(max(part, COORDINATE.low), COORDINATE.high) for part in ray.origin + ray.direction * distance))
