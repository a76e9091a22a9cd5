"""The handles of a selection: a frame to turn and resize it by, and the points of a single thing."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sandbox.document.frames import POINT_JOINTS, anchors_of, angle_of, rotated, to_local
from sandbox.document.schema import Body, Document, Fabric, Joint, Point, Region, Shape, Tap, Thing, key_of
from sandbox.document.transforms import Transform
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.play.editor import outlines
from sandbox.play.editor.edits import with_options, with_things
from sandbox.play.editor.moving import pivot_of, with_anchors, with_route

MAX_POINTS = 400
"""The number of points above which a thing gets no handles for them."""
MIN_FACTOR = 0.01
"""The least factor by which one drag can resize a selection."""


class PointHandle(NamedTuple):
    """A point of a thing that can be dragged, such as a polygon's corner or a joint's anchor."""

    position: Vec2
    moved: Callable[[Point], Document]  # Returns the document with the point in another place.
    removed: Callable[[], Document] | None = None
    is_new: bool = False  # Whether this is the middle of an edge, which becomes a corner once it is dragged.


@dataclass(frozen=True)
class Frame:
    """The rectangle around a selection. It is turned with a single body or region, and upright otherwise."""

    middle: Vec2
    size: Vec2
    angle: float
    support: Vec2 | None  # The middle of the joints by which the selection hangs on the rest of the level.
    is_stretchable: bool  # Whether the width and the height can change apart from each other.

    @property
    def pivot(self) -> Vec2:
        """The point that the selection turns and flips about."""
        return self.middle if self.support is None else self.support

    def at(self, side: Point) -> Vec2:
        """Return a point of the frame. Each part of `side` runs from -1 to 1, from one edge to the opposite."""
        return self.middle + Vec2(side[0] * self.size.x, side[1] * self.size.y).rotated(self.angle) / 2

    @property
    def sides(self) -> list[tuple[int, int]]:
        """Where the handles for resizing are: at the corners, and in the middle of the edges if it can stretch."""
        edges = [(-1, 0), (1, 0), (0, -1), (0, 1)] if self.is_stretchable else []
        return [(-1, -1), (1, -1), (1, 1), (-1, 1), *edges] if any(self.size) else []

    def resizing(self, side: Point, point: Vec2, keeps_proportions: bool) -> Transform:
        """Return the transform that takes the handle at `side` to a point, and keeps the opposite one in place.

        A selection that hangs on a joint grows about it instead, if it keeps its proportions or is centred there.
        """
        is_uniform, fixed = keeps_proportions or not self.is_stretchable, self.at((-side[0], -side[1]))
        if self.support is not None and (is_uniform or (self.support - self.middle).length < 1e-3 * self.size.length):
            fixed = self.support
        before, after = (np.abs(side) * (end - fixed).rotated(-self.angle) for end in (self.at(side), point))
        factors = [new / old if abs(old) > 1e-9 else 1.0 for new, old in zip(after, before, strict=True)]
        if is_uniform:
            factors = [after @ before / (before @ before) if before @ before > 1e-18 else 1.0] * 2
        return Transform(pivot=fixed, scale=[max(float(factor), MIN_FACTOR) for factor in factors], axes=self.angle)

    def flipping(self, is_vertical: bool = False) -> Transform:
        """Return the transform that mirrors the selection about its pivot."""
        return Transform(pivot=self.pivot, scale=(-1, 1), axes=math.pi / 2 if is_vertical else 0.0)


def frame_of(document: Document, things: list[Thing], segments: Floats | None = None) -> Frame:
    """Return the frame of some things. `segments` are their outlines, which a single body does not need."""
    (first, *others), angle = things, 0.0
    if not others and (isinstance(first, Body) or (isinstance(first, Region) and first.shapes)):
        (low, high), angle = outlines.local_bounds(first), first.angle
        middle = Vec2(*outlines.placed((low + high) / 2, first.position, angle).tolist())
        stretches = all(map(_can_stretch, first.shapes))
    else:
        assert segments is not None
        low, high = outlines.bounds_of([segments.reshape(-1, 2)])
        middle = Vec2(*((low + high) / 2).tolist())
        stretches = not others and isinstance(first, Fabric) and not first.bodies and not first.options.get("angle")
    support = pivot_of(document, [*map(key_of, things)])
    return Frame(middle, Vec2(*(high - low).tolist()), angle, Vec2(*support) if support else None, stretches)


def point_handles(document: Document, thing: Thing) -> list[PointHandle]:
    """Return the handles for the corners of a body, the route of a rope, the anchors of a joint, or a tap's jet."""
    if isinstance(thing, Tap):
        tip = Vec2(*thing.position) + Vec2(*thing.velocity) * outlines.JET_SECONDS
        return [PointHandle(tip, lambda point: with_things(document, [_aimed(thing, point)]))]
    if isinstance(thing, Joint):
        return _joint_handles(document, thing)
    if isinstance(thing, Fabric) and "points" in thing.options:
        return _line_handles(thing.options["points"], 2, lambda new: with_things(document, [with_route(thing, new)]))
    if not isinstance(thing, Body) or len(thing.shapes) != 1 or thing.shapes[0].type in ("box", "circle"):
        return []
    shape = thing.shapes[0]

    def reshaped(points: list[Point]) -> Document:
        local = [to_local(thing, point) for point in points]
        options = shape.options | ({"points": local} if "points" in shape.options else {"a": local[0], "b": local[1]})
        changed = replace(thing, shapes=[Shape(shape.type, options)], center_of_mass=None, inertia=None)
        return with_things(document, [changed])

    corners = outlines.placed(outlines.corners_of(shape), thing.position, thing.angle).tolist()
    is_closed = shape.type == "polygon" or shape.options.get("loop")
    handles = _line_handles(corners, 3 if is_closed else 2, reshaped)
    return handles if "points" in shape.options else handles[:2]


def _line_handles(points: list[Point], least: int, changed: Callable[[list[Point]], Document]) -> list[PointHandle]:
    """Return a handle for each point of a line, and then one for each edge. A line of at `least` 3 is closed."""
    if len(points) > MAX_POINTS:
        return []

    def spliced(start: int, stop: int, *new: Point) -> Document:
        return changed([*points[:start], *new, *points[stop:]])

    handles = [
        PointHandle(
            Vec2(*point), partial(spliced, k, k + 1), partial(spliced, k, k + 1) if len(points) > least else None
        )
        for k, point in enumerate(points)
    ]
    middles = ((np.array(points) + np.roll(points, -1, axis=0)) / 2).tolist()[: None if least == 3 else -1]
    return handles + [PointHandle(Vec2(*at), partial(spliced, k, k), is_new=True) for k, at in enumerate(middles, 1)]


def _joint_handles(document: Document, joint: Joint) -> list[PointHandle]:
    (start, end), options = (Vec2(*anchor) for anchor in anchors_of(document, joint)), joint.options

    def handle(at: Point, moved: Callable[[Vec2], Joint]) -> PointHandle:
        return PointHandle(Vec2(*at), lambda point: with_things(document, [moved(Vec2(*point))]))

    if joint.type == "gear":
        return []
    if joint.type not in POINT_JOINTS:
        return [
            handle(start, lambda point: with_anchors(document, joint, point, end)),
            handle(end, lambda point: with_anchors(document, joint, start, point)),
            *(
                handle(options[name], partial(_with_wheel, joint, name))
                for name in ("over_a", "over_b")
                if name in options
            ),
        ]
    handles = [handle(end, lambda point: with_anchors(document, joint, start + point - end, point))]
    turned, (low, high) = angle_of(document.body(joint.a)), options.get("limits") or (None, None)

    def aimed(point: Vec2) -> Joint:
        """Return the slider with the far end of its travel at a point."""
        if not (travel := point - start).length:
            return joint
        return with_options(joint, axis=rotated(travel.normalized(), -turned), limits=[low, travel.length])

    if joint.type == "slider" and high and not options.get("translation"):
        handles.append(handle(start + Vec2(*options.get("axis", (0, 1))).normalized().rotated(turned) * high, aimed))
    return handles


def _aimed(tap: Tap, tip: Point) -> Tap:
    return replace(tap, velocity=(Vec2(*tip) - Vec2(*tap.position)) / outlines.JET_SECONDS)


def _with_wheel(pulley: Joint, name: str, point: Vec2) -> Joint:
    return with_options(pulley, length=None, **{name: point})


def _can_stretch(shape: Shape) -> bool:
    return shape.type != "circle" and not shape.options.get("angle")
