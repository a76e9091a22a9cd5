"""The editor's tools that join two bodies, or a body and the world. They work as the tools of `drawing` do.

The heavier body is always `a`, and a body that does not move counts as the heaviest. So a motor turns the lighter
body, in the same direction whichever was drawn or clicked first.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from sandbox.document.frames import angle_of, rotated, to_local
from sandbox.document.schema import Body, Joint, Thing, key_of
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.editor.drawing import Sketch
from sandbox.play.editor.edits import new_id
from sandbox.play.editor.outlines import local_bounds
from sandbox.play.editor.preview import FROM_CODE

PULLEY_HEIGHT = 12.0
"""The height of a new pulley's wheels above its higher anchor, as a multiple of the pick radius."""


class End(NamedTuple):
    """One end of a new joint."""

    body: Body | None  # None stands for the world.
    point: Any


def hinge(sketch: Sketch) -> list[Thing]:
    a, b = _ends(sketch)
    return [_joint(sketch, "hinge", a._replace(point=b.point), b)]


def weld(sketch: Sketch) -> list[Thing]:
    a, b = _ends(sketch)
    return [_joint(sketch, "weld", a._replace(point=b.point), b)]


def wheel(sketch: Sketch) -> list[Thing]:
    """Return a wheel joint at the middle of the wheel, with an upright suspension."""
    a, b = _ends(sketch)
    if a.body and b.body and _is_round(a.body) and not _is_round(b.body) and _mass(sketch, a.body) < math.inf:
        a, b = b, a  # A big wheel may well be heavier than its chassis.
    assert b.body
    a, b, axis = End(a.body, b.body.position), End(b.body, b.body.position), rotated((0, 1), -angle_of(a.body))
    return [_joint(sketch, "wheel", a, b, axis=axis, hertz=3, damping_ratio=0.7)]


def slider(sketch: Sketch) -> list[Thing]:
    """Return a slider for the body at the start of the drag, which can travel as far as the end of the drag."""
    start, end = sketch.points[0], sketch.points[-1]
    if sketch.is_click:
        raise ValueError("Drag from a body, as far as it should be able to slide")
    a, b = _ordered(sketch, *(End(body, start) for body in [*_bodies_at(sketch, start), None, None][:2]))
    axis = rotated((end - start).normalized(), -angle_of(a.body))
    return [_joint(sketch, "slider", a, b, axis=axis, limits=[0, (end - start).length])]


def rod(sketch: Sketch) -> list[Thing]:
    return [_joint(sketch, "rod", *_ends(sketch, needs_drag=True), collide=True)]


def spring(sketch: Sketch) -> list[Thing]:
    return [_joint(sketch, "spring", *_ends(sketch, needs_drag=True), hertz=1.5, damping_ratio=0.2, collide=True)]


def gear(sketch: Sketch) -> list[Thing]:
    """Return a gear whose ratio follows from the sizes of its bodies. A body that has no joint also gets a hinge."""
    a, b = _two_bodies(sketch)
    sizes = [max(high - low) for low, high in map(local_bounds, (a, b))]
    ends = End(a, a.position), End(b, b.position)
    joints = [_joint(sketch, "gear", *ends, ratio=float(f"{-sizes[0] / sizes[1]:.3g}") if all(sizes) else -1)]
    for end in ends:
        if not any(end.body and end.body.id in (joint.a, joint.b) for joint in sketch.document.joints):
            joints.append(_joint(sketch, "hinge", End(None, end.point), end))
            joints[-1].id += len(joints) - 1
    return list(joints)


def pulley(sketch: Sketch) -> list[Thing]:
    """Return a pulley whose two wheels are straight above its anchors."""
    _two_bodies(sketch)
    a, b = _ends(sketch)
    top = max(a.point.y, b.point.y) + float(f"{PULLEY_HEIGHT * sketch.reach:.1g}")
    return [_joint(sketch, "pulley", a, b, over_a=[a.point.x, top], over_b=[b.point.x, top], collide=True)]


def _joint(sketch: Sketch, type: str, a: End, b: End, **options: Any) -> Joint:
    assert b.body
    return Joint(
        id=new_id(sketch.document, "joints"),
        type=type,
        a=a.body.id if a.body else None,
        b=b.body.id,
        anchor_a=to_local(*a),
        anchor_b=to_local(*b),
        options=options,
    )


def _bodies_at(sketch: Sketch, point: Vec2) -> list[Body]:
    """Return the level's bodies at a point. Raise ValueError if there is only a moving body that the code made."""
    preview, reach = sketch.preview, 0.6 * sketch.reach
    keys = preview.bodies_at(point, reach)
    if keys == [FROM_CODE] and (preview.world.at(point, reach=reach, sensors=True).kind != "static").any():
        raise ValueError("This body comes from the scene's code, so only the code can join it")
    return [sketch.document.things[key] for key in keys if key[0] == "bodies"]


def _ends(sketch: Sketch, needs_drag: bool = False) -> tuple[End, End]:
    """Return the ends `a` and `b` of a joint: two bodies under a click, or one body at each end of a drag."""
    if needs_drag and sketch.is_click:
        raise ValueError("Drag from one thing to another")
    start, end = sketch.points[0], sketch.points[0 if sketch.is_click else -1]
    first = next(iter(_bodies_at(sketch, start)), None)
    second = next((body for body in _bodies_at(sketch, end) if body is not first), None)
    return _ordered(sketch, End(first, start), End(second, end))


def _ordered(sketch: Sketch, first: End, second: End) -> tuple[End, End]:
    a, b = sorted((first, second), key=lambda end: (-_mass(sketch, end.body), *(end.body.position if end.body else ())))
    if _mass(sketch, b.body) == math.inf:
        raise ValueError("Start or end on a body that can move" if b.body else "Start or end on a body of the level")
    return a, b


def _two_bodies(sketch: Sketch) -> tuple[Body, Body]:
    a, b = _ends(sketch, needs_drag=True)
    if not a.body or not b.body:
        raise ValueError("Drag from one body to another")
    return a.body, b.body


def _mass(sketch: Sketch, body: Body | None) -> float:
    """Return a body's mass, which is infinite for the world and for a body that is not dynamic."""
    live = body and sketch.preview.handle_of(key_of(body))
    return float(live.mass) if live and live.kind == "dynamic" else math.inf


def _is_round(body: Body) -> bool:
    return [shape.type for shape in body.shapes] == ["circle"]


TOOLS: dict[str, Callable[[Sketch], list[Thing]]] = {
    tool.__name__: tool for tool in (hinge, weld, slider, wheel, rod, spring, gear, pulley)
}
