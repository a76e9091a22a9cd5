"""Collision between the points of a 3D swarm (a particle system) and the static solids, which are its walls."""

from sandbox.core.base.vectors import clamp, clamp_length, dot, lower_corner, upper_corner
from sandbox.core.bodies.materials import is_sensor
from sandbox.core.dim3.collision.meshes import cast_point
from sandbox.core.dim3.collision.solids import CAST_TOLERANCE, bounding_box, place_solid
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.records3d import PointBlock3D
from sandbox.core.state.swarm3d import SwarmState3D
from sandbox.core.state.tables import OWN_FRICTION, OWN_RESTITUTION, STATIC
from sandbox.core.swarm.forces import SKIN
from sandbox.jit import (
    LANES,
    Rows,
    Vec3,
    WideVec3,
    any_lane,
    configure,
    copy,
    inline,
    kernel,
    lane,
    maximum,
    push,
    resize,
    sqrt,
    vec,
)

configure(__name__, "swarm")


@kernel
def list_walls(state: State3D, swarm: SwarmState3D) -> None:
    """List the static solids in `swarm.obstacles`, each with its friction and restitution against the swarm."""
    resize(swarm.obstacles, 0)
    copy(swarm.geometry, state.geometry)
    settings = swarm.settings[0]
    for index, shape in enumerate(state.shapes):
        body = state.bodies[shape.body]
        if shape.body and body.kind == STATIC and not body.fabric_id and body.mask & 1 and not is_sensor(shape, body):
            wall = swarm.obstacles[push(swarm.obstacles)]
            place_solid(state, index, wall.placement)
            wall.low, wall.high = bounding_box(wall.placement)
            restitution = shape.restitution if shape.overrides & OWN_RESTITUTION else body.restitution
            friction = shape.friction if shape.overrides & OWN_FRICTION else body.friction
            wall.restitution = clamp(restitution, settings.restitution, 1.0)  # Nothing else limits a point's speed.
            wall.friction = sqrt(friction * settings.friction)


@kernel
def bounce_point(swarm: SwarmState3D, start: Vec3, end: Vec3, velocity: Vec3) -> tuple[Vec3, Vec3]:
    """Return the position and the velocity of a point that moves from `start` to `end` and bounces off the walls.

    A second pass tests the new path. If the bounce would carry the point into another wall, it stays at `start`.
    """
    for is_second_pass in (False, True):
        old_end = end
        for wall in swarm.obstacles:
            fraction, separation, normal = cast_point(
                swarm.geometry, wall.placement, start - wall.placement.center, end - start
            )
            if -SKIN < separation < CAST_TOLERANCE and dot(normal, end - start) < 0.0:
                change = maximum(-dot(velocity, normal), 0.0) * (1.0 + wall.restitution)
                sliding = velocity - normal * dot(velocity, normal)
                velocity += normal * change - clamp_length(sliding, change * wall.friction)
                depth = -dot(normal, end - start) * (1.0 - fraction)
                end = start if is_second_pass else end + normal * (SKIN + depth * (1.0 + wall.restitution))
        if dot(end - old_end, end - old_end) == 0.0:
            break
    return end, velocity


@inline
def bounce(swarm: SwarmState3D, blocks: Rows[PointBlock3D], index: int, start: WideVec3) -> None:
    """Bounce a block of points off the walls that they have crossed on the way from `start` to their positions.

    The eight are tested together against the bounding box of each wall. Only if a point is near are they cast singly.
    """
    end = blocks[index].position
    low, high, is_near = lower_corner(start, end), upper_corner(start, end), False
    for wall in swarm.obstacles:
        below = (low.x <= wall.high.x) & (low.y <= wall.high.y) & (low.z <= wall.high.z)
        is_near |= any_lane(below & (high.x >= wall.low.x) & (high.y >= wall.low.y) & (high.z >= wall.low.z))
    for slot in range(LANES if is_near else 0):
        origin, point = vec(start.x[slot], start.y[slot], start.z[slot]), lane(blocks, LANES * index + slot)
        point.position, point.velocity = bounce_point(swarm, origin, point.position, point.velocity)
