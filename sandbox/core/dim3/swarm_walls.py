"""Bouncing the points of a 3D swarm off static solids."""

from sandbox.core.base.vectors import clamp_length, dot, lower_corner, upper_corner
from sandbox.core.dim3.collision.solids import ARRIVED, approach, box_of, place_solid
from sandbox.core.state.dim3 import State3D
from sandbox.core.state.swarm3d import SwarmState3D
from sandbox.core.state.tables import OWN_FRICTION, OWN_RESTITUTION, STATIC
from sandbox.core.swarm.forces import SKIN
from sandbox.jit import LANES, Vec3, WideVec3, any_lane, configure, inline, kernel, lane, maximum, push, resize, sqrt

configure(__name__, "swarm")


@kernel
def list_walls(state: State3D, swarm: SwarmState3D) -> None:
    resize(swarm.obstacles, 0)
    resize(swarm.group, 2)
    settings = swarm.settings[0]
    for index, shape in enumerate(state.shapes):
        body = state.bodies[shape.body]
        if shape.body and body.kind == STATIC and not body.fabric_id and body.mask & 1:
            obstacle = swarm.obstacles[push(swarm.obstacles)]
            place_solid(state, index, obstacle.placement)
            obstacle.low, obstacle.high = box_of(obstacle.placement)
            obstacle.restitution = maximum(
                shape.restitution if shape.overrides & OWN_RESTITUTION else body.restitution, settings.restitution
            )
            obstacle.friction = sqrt(
                (shape.friction if shape.overrides & OWN_FRICTION else body.friction) * settings.friction
            )


@kernel
def bounce_point(swarm: SwarmState3D, start: Vec3, end: Vec3, velocity: Vec3) -> tuple[Vec3, Vec3]:
    """If the bounce would carry it into a second solid, it stays where it was."""
    for is_second in (False, True):
        before = end
        for obstacle in swarm.obstacles:
            share, gap, normal = approach(obstacle.placement, start - obstacle.placement.center, end - start, 0.0)
            if -SKIN < gap < ARRIVED and dot(normal, end - start) < 0.0:
                change = maximum(-dot(velocity, normal), 0.0) * (1.0 + obstacle.restitution)
                velocity += normal * change - clamp_length(
                    velocity - normal * dot(velocity, normal), change * obstacle.friction
                )
                depth = -dot(normal, end - start) * (1.0 - share)
                end = start if is_second else end + normal * (SKIN + depth * (1.0 + obstacle.restitution))
        if dot(end - before, end - before) == 0.0:
            break
    return end, velocity


@inline
def bounce(swarm: SwarmState3D, start: WideVec3, end: WideVec3, velocity: WideVec3) -> tuple[WideVec3, WideVec3]:
    low, high, is_near = lower_corner(start, end), upper_corner(start, end), False
    for box in swarm.obstacles:
        below = (low.x <= box.high.x) & (low.y <= box.high.y) & (low.z <= box.high.z)
        is_near |= any_lane(below & (high.x >= box.low.x) & (high.y >= box.low.y) & (high.z >= box.low.z))
    if not is_near:
        return end, velocity
    resize(swarm.group, 2)
    swarm.group[0].position, swarm.group[1].position, swarm.group[1].velocity = start, end, velocity
    for slot in range(LANES):
        point = lane(swarm.group, LANES + slot)
        point.position, point.velocity = bounce_point(
            swarm, lane(swarm.group, slot).position, point.position, point.velocity
        )
    return swarm.group[1].position, swarm.group[1].velocity
