"""Where the marks that only the editor shows belong: markers, welds, motors, thrusters, limits, taps and drains."""

import math
from typing import Any

import numpy as np

from sandbox.app.devices.keyboard import scene_key_name
from sandbox.document.frames import anchors_of, angle_of, rotated, to_world
from sandbox.document.schema import Document, Joint, Key, Liquid, Tap, key_of
from sandbox.physics.base import checks
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.liquids.liquid import DEFAULTS
from sandbox.play.editor import outlines
from sandbox.play.editor.preview import Preview

MAX_LIMITS = 30
"""The number of joints of a selection whose limits are drawn."""
SECTOR_RADII, STOP_LENGTH, OPEN_END = (36, 110), 7, 40
"""The least and greatest radius of a hinge's sector, half of a stop's bar, and a rail with no stop, in points."""
_JET_TIMES = np.linspace(0.05, 0.8, 16)[:, None]


class Marks:
    """The places of one document's markers, welds, motors and thrusters, as arrays."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.markers = np.array([marker.position for marker in document.markers], float).reshape(-1, 2)
        self.labels = [marker.name or "" for marker in document.markers]
        turning, pushing, places = [], [], self.markers.tolist()
        for joint in document.joints:
            if (speed := joint.options.get("motor_speed")) and joint.type != "rod":
                at = anchors_of(document, joint)[1]
                if joint.type == "slider":
                    pushing.append((*at, *np.sign(speed) * _axis_of(document, joint)))
                else:
                    turning.append((*at, math.copysign(1, speed)))
                if key := next(filter(None, joint.options.get("keys") or ()), None):
                    places.append(at), self.labels.append(scene_key_name(key))  # type: ignore[func-returns-value]
        for body in document.bodies:
            if thruster := body.options.get("thruster"):
                at = to_world(body, body.center_of_mass or (0, 0))
                pushing.append(
                    (*at, *rotated((0, math.copysign(1, thruster["force"])), body.angle + thruster.get("angle", 0)))
                )
                places.append(at), self.labels.append(scene_key_name(thruster["key"]))  # type: ignore[func-returns-value]
        self.turning, self.pushing = np.array(turning).reshape(-1, 3), np.array(pushing).reshape(-1, 4)
        self.label_places = np.array(places, float).reshape(-1, 2)
        welds = [anchors_of(document, joint)[1] for joint in document.joints if joint.type == "weld"]
        self.welds = np.array(welds, float).reshape(-1, 2)
        unseen = (joint for joint in document.joints if joint.type == "gear")  # The world's picture has no gears.
        self.gears = outlines.segments_of([line for joint in unseen for line in outlines.outline_of(document, joint)])


class LiquidMarks:
    """The outlines of one document's liquids and drains, and the nozzles and the jets of its taps and emitters."""

    def __init__(self, preview: Preview) -> None:
        document = preview.document
        self.pools = [(preview.segments(key_of(one)), _color_of(one)) for one in document.liquids if one.shapes]
        self.drains = [line for drain in document.drains for line in outlines.outline_of(document, drain)]
        jets = [(tap.position, tap.velocity, _color_of(tap)) for tap in document.taps]
        jets += [(jet["position"], jet["velocity"], _color_of(one)) for one in document.liquids for jet in one.emitters]
        self.nozzles, velocities = (np.array([jet[k] for jet in jets], float).reshape(-1, 2) for k in (0, 1))
        self.colors = np.array([jet[2] for jet in jets], np.int32)
        self.tips = self.nozzles + velocities * outlines.JET_SECONDS
        falls = _JET_TIMES**2 / 2 * np.array(preview.world.gravity)
        self.drops = self.nozzles[:, None] + _JET_TIMES * velocities[:, None] + falls
        """For each jet, some points of the path along which it falls."""


def _color_of(thing: Liquid | Tap) -> int:
    """Return the colour of a thing's liquid, made opaque."""
    return checks.color("color", thing.options.get("color", DEFAULTS["color"])) & 0xFFFFFF


def _axis_of(document: Document, slider: Joint) -> Floats:
    axis = np.array(rotated(slider.options.get("axis", (0, 1)), angle_of(document.body(slider.a))))
    unit: Floats = axis / np.hypot(*axis)
    return unit


def limit_lines(preview: Preview, selection: frozenset[Key], point: float) -> Floats:
    """Return segments that show the limits of the selected joints, and of the joints of the selected bodies.

    `point` is the length of a point of the screen, in metres.
    """
    limited = [
        joint
        for joint in preview.document.joints
        if joint.options.get("limits")
        and joint.type in ("hinge", "slider", "wheel")
        and selection & {key_of(joint), ("bodies", joint.a), ("bodies", joint.b)}
    ]
    lines: outlines.Lines = []
    for joint in limited[:MAX_LIMITS]:
        if (live := preview.handle_of(key_of(joint))) and live.limits:
            lines += (_sector if joint.type == "hinge" else _rail)(live, point)
    return outlines.segments_of(lines)


def _sector(hinge: Any, point: float) -> outlines.Lines:
    """Return the outline of the sector through which a hinge can swing the centre of its moving body."""
    body, sense = (hinge.b, 1) if hinge.b.kind == "dynamic" or hinge.a is None else (hinge.a, -1)
    anchor, (low, high) = hinge.anchor_b, (limit - hinge.angle for limit in hinge.limits)
    arm = body.position - anchor
    start = math.atan2(arm.y, arm.x) if arm.length > point else body.angle
    angles = start + sense * np.linspace(low if low > -math.inf else -math.pi, high if high < math.inf else math.pi, 33)
    radius = np.clip(arm.length, SECTOR_RADII[0] * point, SECTOR_RADII[1] * point)
    arc = np.column_stack([np.cos(angles), np.sin(angles)]) * radius + anchor
    stops = [end for end, limit in ((arc[0], low), (arc[-1], high)) if math.isfinite(limit)]
    return [arc, *(np.array([anchor, end]) for end in stops)]


def _rail(joint: Any, point: float) -> outlines.Lines:
    """Return a line along the travel of a slider or a wheel joint, and a bar across it at each limit."""
    axis, (low, high), reach = joint.axis, joint.limits, OPEN_END * point
    across = Vec2(-axis.y, axis.x) * (STOP_LENGTH * point)
    ends = (
        low if low > -math.inf else joint.translation - reach,
        high if high < math.inf else joint.translation + reach,
    )
    stops = [joint.anchor_a + axis * limit for limit in (low, high) if math.isfinite(limit)]
    return [
        np.array([joint.anchor_a + axis * end for end in ends]),
        *(np.array([at - across, at + across]) for at in stops),
    ]
