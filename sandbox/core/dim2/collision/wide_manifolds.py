"""The manifolds of circles and boxes, for eight pairs at once in SIMD lanes.

Most pairs of a pile are circles or boxes in an ordinary pose. The method is that of `manifold`, but lanes have no
branches to mispredict. That halves the narrow phase of a tumbling heap, and takes a fifth off that of a pile at rest.
A lane in an unusual pose, such as two corners that meet, is marked as not solved, and is left to `manifold`.

All positions are relative to the centroid of the first shape.
"""

from typing import Any, NamedTuple

from sandbox.core.base.tolerances import GHOST_TOLERANCE
from sandbox.core.base.vectors import clamp, cross, dot, length, perpendicular, rotate, select
from sandbox.core.dim2.collision.manifold import FACE_TOLERANCE
from sandbox.core.state.dim2 import State2D
from sandbox.jit import Lanes, Mask, WideVec, any_lane, bits_of, gather, indices_where, inline, maximum, vec, where

MIN_DISTANCE = 1e-9
"""The distance from a hull below which the centre of a circle gives no normal, in metres."""


class WideManifold(NamedTuple):
    """The manifolds of eight pairs. A pair of boxes has two points, and any other pair has one. See `Manifold`."""

    solved: int  # A bit for each solved lane. In the others, only the plane of `normal` and `separation` holds.
    normal: WideVec
    point: WideVec
    separation: Lanes
    span: Lanes
    second_separation: Lanes


class Boxes(NamedTuple):
    """Eight boxes, each centred on its centroid."""

    axis: WideVec  # The outward normal of one edge.
    half_size: WideVec  # Half the size along `axis` (x), and half the length of that edge (y).


@inline
def select_boxes(mask: Mask, yes: Boxes, no: Boxes) -> Boxes:
    return Boxes(select(mask, yes.axis, no.axis), select(mask, yes.half_size, no.half_size))


@inline
def in_frame(axis: WideVec, v: WideVec) -> WideVec:
    """Return the components of a vector along a unit axis (x), and along the perpendicular of that axis (y)."""
    return vec(dot(axis, v), cross(axis, v))


@inline
def boxes_of(state: State2D, shapes: Any) -> Boxes:
    """Return eight gathered proxies as boxes. A shape that is not a box becomes a point."""
    corner = gather(state.broad_phase.rotated_vertices, indices_where(shapes.is_box, shapes.first_vertex))
    size = in_frame(corner.normal, corner.point)
    axis = vec(where(shapes.is_box, corner.normal.x, 1.0), where(shapes.is_box, corner.normal.y, 0.0))
    return Boxes(axis, vec(where(shapes.is_box, abs(size.x), 0.0), where(shapes.is_box, abs(size.y), 0.0)))


@inline
def facing(boxes: Boxes, keeps_axis: Mask, direction: WideVec) -> Boxes:
    """Describe boxes by the edge that faces a direction in their frame: one across their axis, or else one along it."""
    turned = Boxes(perpendicular(boxes.axis), vec(boxes.half_size.y, boxes.half_size.x))
    axis, half_size = select_boxes(keeps_axis, boxes, turned)
    return Boxes(select(where(keeps_axis, direction.x, direction.y) < 0.0, -axis, axis), half_size)


@inline
def find_max_separation(a: Boxes, b: Boxes, offset: WideVec) -> tuple[Boxes, Lanes]:
    """Return the boxes `a`, described by the edge from which `b` has the maximum separation, and that separation."""
    cosine, sine, center = abs(dot(a.axis, b.axis)), abs(cross(a.axis, b.axis)), in_frame(a.axis, offset)
    along = abs(center.x) - a.half_size.x - (cosine * b.half_size.x + sine * b.half_size.y)
    across = abs(center.y) - a.half_size.y - (sine * b.half_size.x + cosine * b.half_size.y)
    return facing(a, along >= across, center), maximum(along, across)


@inline
def collide_boxes(a: Boxes, b: Boxes, offset: WideVec) -> WideManifold:
    """Collide boxes by the separating axis test, and clip the incident edge to the reference edge."""
    edge_a, separation_a = find_max_separation(a, b, offset)
    edge_b, separation_b = find_max_separation(b, a, -offset)
    flipped = separation_b > separation_a + FACE_TOLERANCE
    normal, half_size = select_boxes(flipped, edge_b, edge_a)
    other, offset = select_boxes(flipped, a, b), select(flipped, -offset, offset)
    inward = in_frame(other.axis, -normal)
    incident = facing(other, abs(inward.x) > abs(inward.y), inward)

    # In the frame of the reference edge, x is the height above the edge and y runs along it.
    middle = in_frame(normal, offset + incident.axis * incident.half_size.x)
    half_edge = in_frame(normal, perpendicular(incident.axis)) * incident.half_size.y
    half_edge = select(half_edge.x < 0.0, -half_edge, half_edge)
    deep, slope = vec(middle.x - half_size.x, middle.y) - half_edge, half_edge.x / half_edge.y
    first, second = clamp(deep.y, -half_size.y, half_size.y), clamp(middle.y + half_edge.y, -half_size.y, half_size.y)
    first_height, second_height = deep.x + slope * (first - deep.y), deep.x + slope * (second - deep.y)

    # Two corners may be closer than the first point, or the edges may barely overlap, as in a ghost collision.
    from_corner, limit = vec(deep.x, deep.y - first), first_height - FACE_TOLERANCE
    is_solved = (abs(second - first) >= GHOST_TOLERANCE) & (dot(from_corner, from_corner) >= limit * abs(limit))
    separation = where(is_solved, first_height, where(flipped, separation_b, separation_a))
    point = rotate(vec(half_size.x, first), normal)
    point = select(flipped, point + normal * first_height - offset, point)
    span = where(flipped, first - second, second - first)
    return WideManifold(bits_of(is_solved), select(flipped, -normal, normal), point, separation, span, second_height)


@inline
def collide_points(offset: WideVec) -> WideManifold:
    """Collide the origin with the points at `offset`."""
    distance = length(offset)
    zero = distance - distance
    normal = offset / maximum(distance, MIN_DISTANCE)
    return WideManifold(bits_of(distance > MIN_DISTANCE), normal, vec(zero, zero), distance, zero, zero)


@inline
def collide_boxes_and_points(boxes: Boxes, offset: WideVec) -> WideManifold:
    """Collide boxes with the points at `offset`. A point inside its box is not solved."""
    local, (axis, half_size) = in_frame(boxes.axis, offset), boxes
    nearest = vec(clamp(local.x, -half_size.x, half_size.x), clamp(local.y, -half_size.y, half_size.y))
    solved, normal, _, distance, zero, _ = collide_points(local - nearest)
    return WideManifold(solved, rotate(normal, axis), rotate(nearest, axis), distance, zero, zero)


@inline
def collide_hulls(state: State2D, a: Any, b: Any, offset: WideVec) -> WideManifold:
    """Collide the hulls of eight pairs of gathered proxies. Only the kinds of pair that occur are computed."""
    if not any_lane(a.is_box):
        return collide_points(offset)
    boxes = boxes_of(state, a)
    if not any_lane(b.is_box):
        return collide_boxes_and_points(boxes, offset)
    faces = collide_boxes(boxes, boxes_of(state, b), offset)
    if not any_lane(~b.is_box):
        return faces
    points, is_face = collide_boxes_and_points(boxes, offset), b.is_box
    return WideManifold(
        (bits_of(is_face) & faces.solved) | (~bits_of(is_face) & points.solved),
        select(is_face, faces.normal, points.normal),
        select(is_face, faces.point, points.point),
        where(is_face, faces.separation, points.separation),
        where(is_face, faces.span, 0.0),
        faces.second_separation,
    )


@inline
def collide_wide(state: State2D, a: Any, b: Any, offset: WideVec) -> WideManifold:
    """Collide eight pairs of gathered proxies, with each `b` at `offset` from its `a`.

    A lane's result holds only if both its shapes are circles or boxes. If only one is a circle, it must be `b`.
    """
    solved, normal, point, first, span, second = collide_hulls(state, a, b, offset)
    radii = a.radius + b.radius
    second = where(b.is_box, second - radii, 0.0)
    return WideManifold(solved, normal, point + normal * a.radius, first - radii, span, second)
