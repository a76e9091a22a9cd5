"""The mouse tools that change a 2D world.

Each tool takes the world, the points of a mouse stroke, and `reach`, which is the pick radius in metres. It returns
True if it changed anything, or raises ValueError with a message that tells the user how to use the tool.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Body
from sandbox.physics.geometry.polygons import simple_outline
from sandbox.physics.geometry.shapes import Box, Circle, Polygon, Shape
from sandbox.physics.joints.joint import Joint
from sandbox.physics.joints.point_joints import Hinge
from sandbox.physics.picking import dynamic_body_near, joint_near
from sandbox.physics.views import bodies_in_rows, field_of, is_in_fabric, kind_mask, row_of, rows_of, table_of
from sandbox.physics.world import World

Points = Sequence[Vec2]

CLICKED_SIZE, BLAST_SIZE = 2.5, 14.0
"""The radius of a shape and of a blast that come from a click without a drag, as multiples of the pick radius."""
BLAST_SPEED = 10.0
"""The speed of a blast with a radius of 1 m, in m/s.

The speed grows with the square root of the radius, so that any blast throws bodies about as far as its own width.
"""


def thing_at(world: World, point: Vec2, reach: float) -> Body | Joint | None:
    """Return the joint or body under a point, or None. A joint wins, but has a smaller pick radius."""
    return joint_near(world, point, 0.6 * reach) or body_at(world, point, reach)


def body_at(world: World, point: Vec2, reach: float) -> Body | None:
    """Return a body within `reach` of a point, or None. A dynamic body is preferred."""
    return dynamic_body_near(world, point, reach) or next(reversed(world.at(point, reach=reach)), None)


def radius_of(points: Points, reach: float, clicked: float = CLICKED_SIZE) -> float:
    """Return the distance from a stroke's start to its end, or `clicked` times `reach` if it is only a click."""
    dragged = (points[-1] - points[0]).length
    return dragged if dragged > reach / 2 else clicked * reach


def cut(world: World, points: Points, reach: float) -> bool:
    """Cut the ropes, cloth, rods and springs that the stroke crosses."""
    return sum(world.cut(a, b) for a, b in itertools.pairwise(points)) > 0


def pin(world: World, points: Points, reach: float) -> bool:
    """Pin the body under the cursor, or remove the pin that is there.

    A fabric's particle is pinned by making it static. Any other body gets a hinge, about which it can still swing.
    """
    point, near = points[-1], world.at(points[-1], reach=reach)
    pins = near[(near.kind == "static") & (table_of(world, "bodies")["fabric_id"][rows_of(near)] != 0)]
    joint, body = joint_near(world, point, reach), dynamic_body_near(world, point, reach)
    if len(pins):
        pins[int(np.argmin(np.hypot(*(pins.positions - point).T)))].kind = "dynamic"
    elif isinstance(joint, Hinge) and joint.a is None:
        joint.remove()
    elif body is None:
        raise ValueError("Click something that moves to pin it, or a pin to take it out")
    elif is_in_fabric(body):
        body.kind = "static"
    else:
        world.add_hinge(None, body, point)
    return True


def blast(world: World, points: Points, reach: float) -> bool:
    """Set off an explosion at the start of the stroke. A longer drag makes a larger explosion."""
    radius = radius_of(points, reach, BLAST_SIZE)
    world.explode(points[0], radius, speed=BLAST_SPEED * math.sqrt(radius))
    return True


def delete(world: World, points: Points, reach: float) -> bool:
    """Remove the body or joint under the cursor. For a particle, remove its whole rope, cloth or soft body."""
    thing = thing_at(world, points[-1], reach)
    if isinstance(thing, Body) and is_in_fabric(thing):
        rows = np.flatnonzero(table_of(world, "bodies")["fabric_id"] == field_of(thing, "fabric_id"))
        bodies_in_rows(world, rows).remove()
    elif thing:
        thing.remove()
    return thing is not None


def box(world: World, points: Points, reach: float) -> bool:
    """Add a box whose opposite corners are the two ends of the stroke."""
    size = np.abs(points[-1] - points[0])
    width, height = np.maximum(size, reach / 2) if size.max() > reach / 2 else [2 * CLICKED_SIZE * reach] * 2
    return _add_body(world, Box(width, height), (points[0] + points[-1]) / 2)


def circle(world: World, points: Points, reach: float) -> bool:
    """Add a circle whose centre is the start of the stroke, and whose edge passes through the end."""
    return _add_body(world, Circle(radius_of(points, reach)), points[0])


def polygon(world: World, points: Points, reach: float) -> bool:
    """Add a polygon whose outline is the stroke."""
    outline = simple_outline(np.array(points), 0.3 * reach)
    if outline is None:
        raise ValueError("Drag all the way round the outline of a shape")
    return _add_body(world, Polygon(outline - outline.mean(axis=0)), Vec2(*outline.mean(axis=0)))


def hinge(world: World, points: Points, reach: float, by_mass: bool = True) -> bool:
    """Join the bodies at the two ends of the stroke with a hinge, or hinge a single body to the world.

    If one of two bodies is dynamic and has no joints, it is first moved so that the two ends meet. The lighter
    body becomes `b`, so that the sign of a motor does not depend on which was drawn first.
    """
    (a, start), (b, end) = _ends(world, points, reach)
    loose = [body for body in (a, b) if body and body.kind == "dynamic" and not _is_joined(world, body)]
    if loose and a:
        loose[0].position += end - start if loose[0] == a else start - end
    anchor = start if loose and a and loose[0] == b else end
    if by_mass and a:
        a, b = sorted((a, b), key=lambda body: (body.kind == "dynamic", -body.mass, *body.position))
    world.add_hinge(a, b, anchor)
    return True


hinge_as_drawn = functools.partial(hinge, by_mass=False)


def rope(world: World, points: Points, reach: float) -> bool:
    """Join the two ends of the stroke with a rope. The rope follows the stroke, so it can be led over a peg."""
    (a, start), (b, _) = _ends(world, _require_drag(points, reach), reach)
    route = list(points) if start == points[0] else list(points)[::-1]
    world.add_rope(route, radius=0.3 * reach, segments=_segment_count(route, reach), start=a or "pinned", end=b)
    return True


def spring(world: World, points: Points, reach: float) -> bool:
    """Join the two ends of the stroke with a spring."""
    (a, start), (b, end) = _ends(world, _require_drag(points, reach), reach)
    world.add_spring(a, b, anchor_a=start, anchor_b=end, hertz=1.2, damping_ratio=0.15, collide=True)
    return True


def typical_density(world: World) -> float:
    """Return the median density of the dynamic rigid bodies, with which a new body's mass suits the scene."""
    bodies = table_of(world, "bodies")
    rigid = kind_mask(world, "dynamic") & (bodies["fabric_id"] == 0) & (bodies["area"] > 0)
    return float(np.median(bodies["mass"][rigid] / bodies["area"][rigid])) if rigid.any() else 1.0


def _add_body(world: World, shape: Shape, position: Vec2) -> bool:
    world.add_body(shape, position=position, density=typical_density(world))
    return True


def _require_drag(points: Points, reach: float) -> Points:
    """Return the points of a stroke, or raise ValueError if its ends are too close together to be a drag."""
    if (points[-1] - points[0]).length <= reach:
        raise ValueError("Drag from one point to another")
    return points


def _ends(world: World, points: Points, reach: float) -> tuple[tuple[Body | None, Vec2], tuple[Body, Vec2]]:
    """Return the body and the point at each end of a stroke. If only one end is on a body, that end comes second."""
    start, end = points[0], points[-1]
    a: Any = body_at(world, start, reach)
    b: Any = body_at(world, end, reach)
    if a == b:
        b = next((body for body in reversed(world.at(end, reach=reach)) if body != a), None)
    if not (a or b):
        raise ValueError("Start or end on a body")
    return ((a, start), (b, end)) if b else ((b, end), (a, start))


def _is_joined(world: World, body: Body) -> bool:
    return any((table_of(world, "joints")[end] == row_of(body)).any() for end in "ab")


def _segment_count(route: Points, reach: float) -> int:
    """Return the number of segments for a rope along a route, so that each is a little longer than `reach`."""
    return min(max(round(sum((b - a).length for a, b in itertools.pairwise(route)) / (1.2 * reach)), 2), 500)


TOOLS: dict[str, Callable[[World, Points, float], bool]] = {
    "cut": cut,
    "pin": pin,
    "blast": blast,
    "delete": delete,
    "box": box,
    "circle": circle,
    "polygon": polygon,
    "hinge": hinge,
    "rope": rope,
    "spring": spring,
}
"""The tools, by the names that `Runner.use` takes and that recordings store."""
DESTRUCTIVE = ("cut", "delete", "pin")
"""The tools that can remove something on which a scene's code depends."""
