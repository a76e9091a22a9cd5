"""Moving, turning, resizing and flipping a selection, so that its joints and the parts that hang on them follow.

A hinge, a weld, a slider or a wheel joint belongs to its body `b`, which is the lighter of the two. So moving a chassis
carries its wheels along, and moving a wheel moves its axle along the chassis. Rods, springs and ropes stretch instead.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from sandbox.document.frames import POINT_JOINTS, anchors_of, angle_of, rotated, to_local
from sandbox.document.schema import Body, Document, Fabric, Joint, Key, Options, Point, Thing, key_of
from sandbox.document.transforms import Transform, placed_body, placed_fabric
from sandbox.play.editor.edits import is_static, tied_to, with_options, with_parts, with_things

STILL = Transform()
SIDEWAYS_KEYS = ({"left", "right"}, {"a", "d"})

Moves = dict[int | None, Transform]
"""The transform of each body that moves, by its id."""


def transformed(document: Document, keys: Collection[Key], transform: Transform) -> Document:
    """Return a document in which some things have been transformed, and what is joined to them has followed."""
    keys = with_parts(document, keys)
    moves = _with_followers(document, {id: transform for name, id in keys if name == "bodies"})
    moved = with_things(document, [placed_body(document.things["bodies", id], move) for id, move in moves.items()])  # type: ignore[index]
    return with_things(moved, _others(document, moved, keys, transform, moves))


def with_anchors(document: Document, joint: Joint, start: Point, end: Point, before: Document | None = None) -> Joint:
    """Return a joint whose anchors are at two world points. A spring stays as stretched as it was `before`."""
    growth = math.dist(start, end) - math.dist(*anchors_of(before or document, joint))
    length = joint.options.get("length") if joint.type != "pulley" else None
    joint = with_options(joint, reference_angle=None, length=length and max(length + growth, 0))
    return replace(
        joint, anchor_a=to_local(document.body(joint.a), start), anchor_b=to_local(document.body(joint.b), end)
    )


def with_route(rope: Fabric, points: list[Point]) -> Fabric:
    """Return a rope along other points, which is as slack as before."""
    length, before = rope.options.get("length"), _length_of(rope.options["points"])
    # The margin keeps the length from being rounded to less than that of the route.
    slack = length and before and max(length / before, 1 + 1e-5)
    return with_options(rope, points=points, length=slack * _length_of(points) if slack else length)


def _with_followers(document: Document, moves: Moves) -> Moves:
    """Add the bodies that hang on the moving bodies. They keep their size, and follow their anchors."""
    carried: dict[int | None, list[Joint]] = {}
    for joint in document.joints:
        if joint.type in POINT_JOINTS and not is_static(document.body(joint.b)):
            carried.setdefault(joint.a, []).append(joint)
    waiting = list(moves)
    for id in waiting:
        for joint in carried.get(id, ()):
            if joint.b not in moves:
                move, anchor = moves[id], anchors_of(document, joint)[1]
                shift = np.subtract(move.point(anchor), anchor).tolist()
                moves[joint.b] = replace(move, shift=shift, pivot=anchor, scale=(-1 if move.mirrors else 1, 1))
                waiting.append(joint.b)
    return moves


def _others(before: Document, after: Document, keys: set[Key], transform: Transform, moves: Moves) -> Iterator[Thing]:
    """Yield the markers, fabrics and joints that change. `after` has the bodies in their new places."""
    for marker in before.markers:
        if key_of(marker) in keys:
            yield replace(marker, position=transform.point(marker.position))
    for fabric in before.fabrics:
        own, ties = transform if key_of(fabric) in keys else STILL, tied_to(fabric)
        if ties and (own is transform or moves.keys() & ties.values()):
            yield _dragged_rope(
                fabric, [moves.get(ties[end], STILL) if end in ties else own for end in ("start", "end")]
            )
        elif own is transform:
            yield placed_fabric(fabric, transform)
    for joint in before.joints:
        if key_of(joint) in keys or joint.a in moves or joint.b in moves:
            yield _moved_joint(before, after, joint, moves, transform if key_of(joint) in keys else STILL)


def _dragged_rope(rope: Fabric, ends: list[Transform]) -> Fabric:
    """Return a rope whose two ends have each been transformed. The points between them move by a blend of the two."""
    points = rope.options["points"]
    first, last = (np.array([end.point(point) for point in points]) for end in ends)
    return with_route(rope, (first + (last - first) * np.linspace(0, 1, len(points))[:, None]).tolist())


def _moved_joint(before: Document, after: Document, joint: Joint, moves: Moves, own: Transform) -> Joint:
    """Return a joint whose bodies have moved. `own` is the transform of the joint itself, if it is selected."""
    (start, end), options = anchors_of(before, joint), joint.options
    is_alone = joint.a not in moves and joint.b not in moves
    move_b = moves.get(joint.b, own if is_alone else STILL)
    if joint.type in POINT_JOINTS:
        move_a = moves.get(joint.a, move_b) if joint.b in moves else move_b
    else:
        move_a = moves.get(joint.a, own if is_alone or joint.a is None else STILL)
    changes: Options = {name: own.point(options[name]) for name in ("over_a", "over_b") if name in options}
    if "axis" in options:
        # A wheel that is turned by itself must not turn its suspension.
        carrier = STILL if joint.type == "wheel" and joint.a not in moves and not is_alone else move_a
        x, y = carrier.vector(rotated(options["axis"], angle_of(before.body(joint.a))))
        changes["axis"] = rotated((x / math.hypot(x, y), y / math.hypot(x, y)), -angle_of(after.body(joint.a)))
    joint = with_options(with_anchors(after, joint, move_a.point(start), move_b.point(end), before), **changes)
    joint = _scaled(joint, move_b.size) if move_b.size != 1 else joint
    return _mirrored(joint) if move_b.mirrors and joint.type in ("hinge", "wheel") else joint


def _scaled(joint: Joint, size: float) -> Joint:
    """Return a joint whose travel suits a body that has grown by a factor, and whose motor lifts it as easily."""
    options, powers = joint.options, {"max_torque": 3, "max_force": 2, "break_force": 2}
    powers |= {} if joint.type == "hinge" else {"translation": 1, "rest": 1}
    changes = {name: options[name] * size**power for name, power in powers.items() if options.get(name)}
    if joint.type != "hinge" and options.get("limits"):
        changes["limits"] = [limit and limit * size for limit in options["limits"]]
    return with_options(joint, **changes)


def _mirrored(joint: Joint) -> Joint:
    """Return a hinge or a wheel joint that turns the other way. The key for right still drives it to the right."""
    options, is_hinge = joint.options, joint.type == "hinge"
    changes = {name: -options[name] for name in ("motor_speed", "angle", *["rest"] * is_hinge) if options.get(name)}
    if is_hinge and options.get("limits"):
        changes["limits"] = [limit and -limit for limit in reversed(options["limits"])]
    if set(options.get("keys") or ()) in SIDEWAYS_KEYS:
        changes["keys"] = options["keys"][::-1]
    return with_options(joint, **changes)


def pivot_of(document: Document, body: Body) -> Point | None:
    """Return the point that a body hangs from, if it hangs from exactly one hinge."""
    hinges = [joint for joint in document.joints if joint.b == body.id and joint.type == "hinge"]
    return anchors_of(document, hinges[0])[1] if len(hinges) == 1 else None


def _length_of(points: list[Point]) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())
