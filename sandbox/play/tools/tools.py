"""What the mouse tools do to a world. Each takes the points of a stroke, and how far in metres a click may miss.

A tool returns whether it changed anything, or raises `ValueError` to tell the user why it could not.
"""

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
"""The radius of a shape, and of a blast, from a click with no drag; in reaches."""
BLAST_SPEED = 10.0
"""m/s for a blast of 1 m. It grows with the root of the radius, so that a blast throws things about its own width."""


def thing_at(world: World, point: Vec2, reach: float) -> Body | Joint | None:
    """What a click means: a joint that it is right on, or else a body that moves, or else scenery."""
    return joint_near(world, point, 0.6 * reach) or body_at(world, point, reach)


def body_at(world: World, point: Vec2, reach: float) -> Body | None:
    return dynamic_body_near(world, point, reach) or next(reversed(world.at(point, reach=reach)), None)


def radius_of(points: Points, reach: float, clicked: float = CLICKED_SIZE) -> float:
    dragged = (points[-1] - points[0]).length
    return dragged if dragged > reach / 2 else clicked * reach


def cut(world: World, points: Points, reach: float) -> bool:
    return sum(world.cut(a, b) for a, b in itertools.pairwise(points)) > 0


def pin(world: World, points: Points, reach: float) -> bool:
    """Or unpin. A rigid body can still swing about its pin."""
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
    radius = radius_of(points, reach, BLAST_SIZE)
    world.explode(points[0], radius, speed=BLAST_SPEED * math.sqrt(radius))
    return True


def delete(world: World, points: Points, reach: float) -> bool:
    """A rope, cloth or soft body goes whole."""
    thing = thing_at(world, points[-1], reach)
    if isinstance(thing, Body) and is_in_fabric(thing):
        rows = np.flatnonzero(table_of(world, "bodies")["fabric_id"] == field_of(thing, "fabric_id"))
        bodies_in_rows(world, rows).remove()
    elif thing:
        thing.remove()
    return thing is not None


def box(world: World, points: Points, reach: float) -> bool:
    size = np.abs(points[-1] - points[0])
    width, height = np.maximum(size, reach / 2) if size.max() > reach / 2 else [2 * CLICKED_SIZE * reach] * 2
    return _add(world, Box(width, height), (points[0] + points[-1]) / 2)


def circle(world: World, points: Points, reach: float) -> bool:
    return _add(world, Circle(radius_of(points, reach)), points[0])


def polygon(world: World, points: Points, reach: float) -> bool:
    outline = simple_outline(np.array(points), 0.3 * reach)
    if outline is None:
        raise ValueError("Drag all the way round the outline of a shape")
    return _add(world, Polygon(outline - outline.mean(axis=0)), Vec2(*outline.mean(axis=0)))


def hinge(world: World, points: Points, reach: float) -> bool:
    """A click joins what lies there. A drag brings a loose body's point over to the other."""
    (a, start), (b, end) = _ends(world, points, reach)
    loose = [body for body in (a, b) if body and body.kind == "dynamic" and not _is_joined(world, body)]
    if loose and a:
        loose[0].position += end - start if loose[0] == a else start - end
    world.add_hinge(a, b, start if loose and a and loose[0] == b else end)
    return True


def rope(world: World, points: Points, reach: float) -> bool:
    """It is laid along the stroke, so it can be led over a peg."""
    (a, start), (b, _) = _ends(world, _dragged(points, reach), reach)
    route = list(points) if start == points[0] else list(points)[::-1]
    world.add_rope(route, radius=0.3 * reach, segments=_segments(route, reach), start=a or "pinned", end=b)
    return True


def spring(world: World, points: Points, reach: float) -> bool:
    (a, start), (b, end) = _ends(world, _dragged(points, reach), reach)
    world.add_spring(a, b, anchor_a=start, anchor_b=end, hertz=1.2, damping_ratio=0.15, collide=True)
    return True


def _add(world: World, shape: Shape, position: Vec2) -> bool:
    """It is as dense as the scene's own bodies, so that it matters to them."""
    bodies = table_of(world, "bodies")
    rigid = kind_mask(world, "dynamic") & (bodies["fabric_id"] == 0) & (bodies["area"] > 0)
    density = np.median(bodies["mass"][rigid] / bodies["area"][rigid]) if rigid.any() else 1.0
    world.add_body(shape, position=position, density=density)
    return True


def _dragged(points: Points, reach: float) -> Points:
    if (points[-1] - points[0]).length <= reach:
        raise ValueError("Drag from one point to another")
    return points


def _ends(world: World, points: Points, reach: float) -> tuple[tuple[Body | None, Vec2], tuple[Body, Vec2]]:
    """The bodies under the two ends of a stroke, and those ends. Where there is only one, it comes second."""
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


def _segments(route: Points, reach: float) -> int:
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
"""These can take away something that a scene needs."""
