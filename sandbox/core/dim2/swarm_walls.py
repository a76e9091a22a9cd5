"""Bouncing the points of a 2D swarm, or particle system, off static shapes.

The outlines of the shapes are first listed as walls: one-sided edges and circles. Runs of walls form clusters, each
with a bounding box. The points are then tested eight at a time. The whole segment from a point's old position to its
new position is tested, so no point tunnels.
"""

import math

from sandbox.core.base.vectors import (
    clamp,
    dot,
    length,
    lower_corner,
    perpendicular,
    rotate,
    rotation_of,
    select,
    upper_corner,
)
from sandbox.core.bodies.materials import friction_of, is_one_way, is_sensor, restitution_of
from sandbox.core.state.dim2 import State2D
from sandbox.core.state.motion import PointBlock
from sandbox.core.state.swarm import SwarmState2D, Wall
from sandbox.core.state.tables import STATIC, Shape
from sandbox.core.swarm.forces import SKIN
from sandbox.jit import (
    Lanes,
    Mask,
    Rows,
    Vec,
    WideVec,
    any_lane,
    configure,
    inline,
    kernel,
    maximum,
    minimum,
    push,
    resize,
    sqrt,
    vec,
    where,
)

configure(__name__, "swarm")

MAX_CLUSTER_WALLS = 12
"""The maximum number of walls that have a bounding box in common."""


@kernel
def add_wall(
    state: State2D, swarm: SwarmState2D, shape: Shape, start: Vec, end: Vec, normal: Vec, radius: float
) -> None:
    """Append an edge, or with a radius a circle at `start`. It joins the last cluster, or else starts a new one."""
    body, settings, index = state.bodies[shape.body], swarm.settings[0], push(swarm.walls)
    wall = swarm.walls[index]
    wall.start, wall.normal, wall.length, wall.radius = start, normal, length(end - start), radius
    restitution = restitution_of(shape, body)
    wall.restitution = clamp(restitution, settings.restitution, 1.0)  # Nothing else would limit a point's speed.
    wall.friction = sqrt(friction_of(shape, body) * settings.friction)
    owner, last = shape.body << 32 | shape.part, len(swarm.clusters) - 1
    if last < 0 or swarm.clusters[last].owner != owner or index - swarm.clusters[last].first == MAX_CLUSTER_WALLS:
        cluster = swarm.clusters[push(swarm.clusters)]
        cluster.owner, cluster.hull, cluster.is_convex = owner, shape.next, True
        cluster.first, cluster.low, cluster.high = index, vec(math.inf, math.inf), vec(-math.inf, -math.inf)
    cluster, padding = swarm.clusters[len(swarm.clusters) - 1], vec(radius + SKIN, radius + SKIN)
    cluster.is_convex &= cluster.hull == shape.next
    cluster.low = lower_corner(lower_corner(start, end) - padding, cluster.low)
    cluster.high, cluster.end = upper_corner(upper_corner(start, end) + padding, cluster.high), index + 1


@kernel
def list_walls(state: State2D, swarm: SwarmState2D) -> None:
    """List as walls the outlines of the static shapes that a body in the default layer would collide with."""
    resize(swarm.walls, 0)
    resize(swarm.clusters, 0)
    for shape in state.shapes:
        body = state.bodies[shape.body]
        if shape.body == 0 or body.kind != STATIC or body.fabric_id or is_sensor(shape, body) or not body.mask & 1:
            continue
        rotation = rotation_of(body.angle)
        center = body.position + rotate(shape.centroid, rotation)
        if shape.sides == 0:
            add_wall(state, swarm, shape, center, center, center, shape.radius)
        top = 0  # Most points come from above, so an upward side is listed first.
        for side in range(shape.sides):
            if rotate(state.vertices[shape.first_vertex + side].normal, rotation).y > 0.7:
                top = side
        for number in range(top, top + shape.sides):
            side = number % shape.sides
            vertex = state.vertices[shape.first_vertex + side]
            next_vertex = state.vertices[shape.first_vertex + (side + 1) % shape.sides]
            start, end = center + rotate(vertex.point, rotation), center + rotate(next_vertex.point, rotation)
            normal = rotate(vertex.normal, rotation)
            is_cut = shape.inner_edges != 0 and shape.inner_edges >> side & 1 == 1
            if not is_cut and (vertex.normal.y > 0.0 or not is_one_way(shape, body)):
                add_wall(state, swarm, shape, start + normal * shape.radius, end + normal * shape.radius, normal, 0.0)
            if shape.radius > 0.0 and not is_one_way(shape, body):
                add_wall(state, swarm, shape, start, start, normal, shape.radius)


@inline
def find_crossing(wall: Wall, start: WideVec, end: WideVec) -> tuple[Mask, WideVec, Lanes]:
    """Return which points cross a wall, the wall's normal there, and the height above it at which they would end."""
    origin, travel = vec(start.x - wall.start.x, start.y - wall.start.y), end - start
    if wall.radius > 0.0:
        squared = maximum(dot(travel, travel), 1e-20)
        closest = -dot(origin, travel) / squared
        miss = origin + travel * closest
        discriminant = (wall.radius * wall.radius - dot(miss, miss)) / squared
        fraction = closest - sqrt(maximum(discriminant, 0.0))
        normal = (origin + travel * fraction) * (1.0 / wall.radius)
        crossed = (discriminant > 0.0) & (fraction >= 0.0) & (fraction <= 1.0)
        return crossed, normal, dot(normal, travel) * (1.0 - fraction)
    zeros = where(start.x > 0.0, 0.0, 0.0)
    normal = vec(zeros + wall.normal.x, zeros + wall.normal.y)
    first, last = dot(origin, normal), dot(origin + travel, normal)
    crossed = (first >= 0.0) & (last < 0.0)
    if any_lane(crossed):
        along = dot(origin + travel * (first / (first - last)), perpendicular(normal))
        crossed = crossed & (along >= -SKIN) & (along <= wall.length + SKIN)
    return crossed, normal, last


@inline
def bounce_velocity(wall: Wall, velocity: WideVec, normal: WideVec) -> WideVec:
    """Return the velocities of points after they hit a wall, with restitution and Coulomb friction."""
    change = maximum(-dot(velocity, normal), 0.0) * (1.0 + wall.restitution)
    if wall.friction > 0.0:
        max_friction = change * wall.friction
        velocity -= perpendicular(normal) * clamp(dot(velocity, perpendicular(normal)), -max_friction, max_friction)
    return velocity + normal * change


@inline
def bounce(swarm: SwarmState2D, blocks: Rows[PointBlock], block: int, start: WideVec) -> None:
    """Bounce a block of points off the walls that they have crossed on the way from `start` to their positions.

    In a corner, a bounce can carry a point across another wall. A second round finds such points, and puts them back at
    their start. If only one convex cluster was hit, the second round skips it.
    """
    end, velocity, skipped = blocks[block].position, blocks[block].velocity, -1
    for is_second in (False, True):
        left, right, hits = minimum(start.x, end.x), maximum(start.x, end.x), 0
        bottom, top = minimum(start.y, end.y), maximum(start.y, end.y)
        for number, cluster in enumerate(swarm.clusters):
            if is_second and number == skipped:
                continue
            low, high = cluster.low, cluster.high
            near = (left <= high.x) & (right >= low.x) & (bottom <= high.y) & (top >= low.y)
            if not any_lane(near):
                continue
            for index in range(cluster.first, cluster.end):
                wall = swarm.walls[index]
                crossed, normal, height = find_crossing(wall, start, end)
                if any_lane(crossed):
                    if not is_second:
                        skipped = number if cluster.is_convex and (hits == 0 or skipped == number) else -1
                        hits += 1
                    velocity = select(crossed, bounce_velocity(wall, velocity, normal), velocity)
                    mirrored = end + normal * (SKIN - height * (1.0 + wall.restitution))
                    end = select(crossed, start if is_second else mirrored, end)
                    if cluster.is_convex and not any_lane(near & (where(crossed, 0.0, 1.0) > 0.0)):
                        break  # Every nearby point has bounced, and none can hit a convex shape twice.
        if hits == 0:
            break
    blocks[block].position, blocks[block].velocity = end, velocity
