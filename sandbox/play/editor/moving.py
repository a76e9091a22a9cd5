"""Moving, turning, resizing and flipping a selection, so that its joints and the parts that hang on them follow.

A hinge, a weld, a slider or a wheel joint belongs to its body `b`, which is the lighter of the two. So moving a chassis
carries its wheels along, and moving a wheel moves its axle along the chassis. Rods, springs and ropes stretch instead.
A turn, a flip or a change of size leaves such a joint where it is if one of its two bodies stays.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from sandbox.document.frames import POINT_JOINTS, anchors_of, angle_of, rotated, to_local
from sandbox.document.schema import Body, Document, Fabric, Joint, Key, Options, Point, Thing, key_of, label_of
from sandbox.document.transforms import Transform, placed_body, placed_fabric, placed_liquid, placed_region, placed_tap
from sandbox.play.editor.edits import is_static, tied_to, with_options, with_parts, with_things
from sandbox.play.editor.outlines import local_bounds

STILL = Transform()
SIDEWAYS_KEYS = ({"left", "right"}, {"a", "d"})
ANCHOR_TOLERANCE = 1e-4
"""The distance by which an anchor may lie outside a body's bounds and still count as on the body, in metres."""

Moves = dict[int | None, Transform]
"""The transform of each body that moves, by its id."""


def transformed(document: Document, keys: Collection[Key], transform: Transform) -> Document:
    """Return a document in which some things have been transformed, and what is joined to them has followed.

    Raise ValueError if a turn, a flip or a change of size would take a body away from a joint that stays.
    """
    keys = with_parts(document, keys)
    moves = _moves_of(document, keys, transform)
    moved = with_things(document, [placed_body(document.things["bodies", id], move) for id, move in moves.items()])  # type: ignore[index]
    supports = [] if transform.is_rigid and not transform.turn else _supports(document, keys, moves)
    for joint, id, anchor in supports:
        if _reaches(document.things["bodies", id], anchor) and not _reaches(moved.things["bodies", id], anchor):
            raise ValueError(
                f"That would pull a body off {label_of(joint)}. Select all that it joins, or move it first"
            )
    staying = {joint.id for joint, _, _ in supports}
    return with_things(moved, _others(document, moved, keys, transform, moves, staying))


def pivot_of(document: Document, keys: Collection[Key]) -> Point | None:
    """Return the middle of the joints by which some things hang on the rest, or None if there are no such joints."""
    keys = with_parts(document, keys)
    anchors = [anchor for _, _, anchor in _supports(document, keys, _moves_of(document, keys, STILL))]
    return np.mean(anchors, axis=0).tolist() if anchors else None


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


def _moves_of(document: Document, keys: set[Key], transform: Transform) -> Moves:
    """Return the moves of some bodies and of those that hang on them, which keep their size and follow an anchor."""
    moves: Moves = {id: transform for name, id in keys if name == "bodies"}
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


def _supports(document: Document, keys: set[Key], moves: Moves) -> list[tuple[Joint, int, Point]]:
    """Return each joint that pins a moving body to something that stays, with that body's id and its world anchor.

    The world stays too, but a selected joint takes its anchor in the world along.
    """
    supports: list[tuple[Joint, int, Point]] = []
    for joint in document.joints:
        is_between = joint.type in POINT_JOINTS and (joint.a in moves) != (joint.b in moves)
        if is_between and not (joint.a is None and key_of(joint) in keys):
            start, end = anchors_of(document, joint)
            supports.append((joint, joint.b, end) if joint.a is None or joint.b in moves else (joint, joint.a, start))
    return supports


def _reaches(body: Body, point: Point) -> bool:
    """Return True if a world point is within a body's own bounding box."""
    (low, high), local = local_bounds(body), np.array(to_local(body, point))
    return bool(((low - ANCHOR_TOLERANCE <= local) & (local <= high + ANCHOR_TOLERANCE)).all())


def _others(
    before: Document, after: Document, keys: set[Key], transform: Transform, moves: Moves, staying: set[int]
) -> Iterator[Thing]:
    """Yield the things that change, other than the bodies.

    `after` has the bodies in their new places. `staying` has the ids of the joints whose anchors do not move.
    """
    for marker in before.markers:
        if key_of(marker) in keys:
            yield replace(marker, position=transform.point(marker.position))
    yield from (placed_liquid(liquid, transform) for liquid in before.liquids if key_of(liquid) in keys)
    yield from (placed_tap(tap, transform) for tap in before.taps if key_of(tap) in keys)
    yield from (placed_region(drain, transform) for drain in before.drains if key_of(drain) in keys)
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
            own = transform if key_of(joint) in keys else STILL
            yield _moved_joint(before, after, joint, moves, own, stays=joint.id in staying)


def _dragged_rope(rope: Fabric, ends: list[Transform]) -> Fabric:
    """Return a rope whose two ends have each been transformed. The points between them move by a blend of the two."""
    points = rope.options["points"]
    first, last = (np.array([end.point(point) for point in points]) for end in ends)
    return with_route(rope, (first + (last - first) * np.linspace(0, 1, len(points))[:, None]).tolist())


def _moved_joint(before: Document, after: Document, joint: Joint, moves: Moves, own: Transform, stays: bool) -> Joint:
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
    anchors = (start, end) if stays else (move_a.point(start), move_b.point(end))
    joint = with_options(with_anchors(after, joint, *anchors, before), **changes)
    joint = _scaled(joint, move_b.size) if move_b.size != 1 else joint
    mirrors = move_b.mirrors or (stays and moves.get(joint.a, STILL).mirrors)
    return _mirrored(joint) if mirrors and joint.type in ("hinge", "wheel") else joint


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


def _length_of(points: list[Point]) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())
