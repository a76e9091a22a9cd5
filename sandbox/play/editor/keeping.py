"""Keeping in the level what was drawn with the mouse tools during play."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sandbox.document.capture import capture
from sandbox.document.formats.level_json import without_defaults
from sandbox.document.frames import POINT_JOINTS, anchors_of, to_local
from sandbox.document.schema import Body, Document, Fabric, Joint, Key, key_of
from sandbox.document.transforms import Transform
from sandbox.physics import views
from sandbox.play.editor import edits
from sandbox.play.editor.moving import transformed
from sandbox.play.history.run import Run

JOINT_OPTIONS = ("limits", "motor_speed", "max_torque", "break_force", "collide", "length", "hertz", "damping_ratio")
"""The options that a drawn joint can have, through its tool or the inspector."""


def with_drawn(document: Document, run: Run) -> tuple[Document, set[Key], int]:
    """Add what has been drawn during a run to a level, as it lies at present.

    What is joined to a body of the level goes back with that body to where it starts. Return the new level, the keys
    of the new things, and the number of joints and ropes that are left out because they hold a body of the code.
    """
    live, drawn = capture(run.world, "", {}, {}), run.drawn.keys_in(run.world)
    made = run.level_builder.made if run.level_builder else {}
    in_level = {views.generation_of(made[key]): key[1] for key in map(key_of, document.bodies) if _is_alive(made, key)}
    kept = {id for name, id in drawn - live.owners.keys() if name == "bodies"}
    ids: dict[Any, int | None] = {None: None, **in_level}
    ids |= {id: new for new, id in enumerate(sorted(kept), edits.new_id(document, "bodies"))}
    ids |= {body.id: None for body in live.bodies if body.id not in ids and edits.is_static(body)}

    bodies = [_at_rest(body, ids[body.id]) for body in live.bodies if body.id in kept]
    joints = [
        j for j in live.joints if key_of(j) in drawn and key_of(j) not in live.owners and not j.options.get("is_pin")
    ]
    ropes = [rope for rope in live.fabrics if ("bodies", rope.id) in drawn and rope.type == "rope"]
    # The level's own bodies stand where they are in the run, until the new things have been joined to them.
    poses = {level_id: live.things["bodies", id] for id, level_id in in_level.items()}
    moved = [
        replace(b, position=poses[b.id].position, angle=poses[b.id].angle) for b in document.bodies if b.id in poses
    ]
    joined = edits.with_things(document, [*moved, *bodies])
    new = {key_of(body) for body in bodies}
    for item in (*joints, *ropes):
        add = _joint if isinstance(item, Joint) else _rope
        if thing := add(live, joined, item, ids):  # type: ignore[arg-type]
            joined, new = edits.with_things(joined, [thing]), new | {key_of(thing)}
    return _back_at_start(document, joined, new), new, len(bodies) + len(joints) + len(ropes) - len(new)


def _is_alive(made: Mapping[Key, Any], key: Key) -> bool:
    return key in made and made[key].alive


def _at_rest(body: Body, id: Any) -> Body:
    return replace(without_defaults(body), id=id, velocity=[0, 0], spin=0)


def _joint(live: Document, level: Document, joint: Joint, ids: Mapping[int | None, int | None]) -> Joint | None:
    """Return a drawn joint as a joint of the level. A static body of the code counts as the world."""
    if joint.a not in ids or joint.b not in ids or ids[joint.a] is ids[joint.b] is None:
        return None
    ends = zip((ids[joint.a], ids[joint.b]), anchors_of(live, joint), strict=True)
    (a, start), (b, end) = sorted(ends, key=lambda end: end[0] is not None)
    options = {name: joint.options[name] for name in JOINT_OPTIONS if joint.options.get(name)}
    options |= {"angle": joint.options["angle"]} if "limits" in options and "angle" in joint.options else {}
    start = end if joint.type in POINT_JOINTS else start
    anchors: Any = {"anchor_a": to_local(level.body(a), start), "anchor_b": to_local(level.body(b), end)}
    return Joint(id=edits.new_id(level, "joints"), type=joint.type, a=a, b=b, options=options, **anchors)  # type: ignore[arg-type]


def _rope(live: Document, level: Document, rope: Fabric, ids: Mapping[int | None, int | None]) -> Fabric | None:
    """Return a drawn rope as one of the level, which is made anew along the route of its particles."""
    import shapely  # The import is deferred because it is slow.

    particles, ends = [live.things["bodies", id] for id in rope.bodies], dict[str, Any]()
    for end, particle in zip(edits.ROPE_ENDS, (particles[0], particles[-1]), strict=True):
        host = next((j.a for j in live.joints if j.b == particle.id and j.options.get("is_pin")), None)
        if host not in ids:
            return None
        is_loose = host is None and not edits.is_static(particle)
        ends[end] = "free" if is_loose else "pinned" if ids[host] is None else ids[host]
    radius = particles[0].shapes[0].options["radius"]
    route = shapely.LineString([particle.position for particle in particles]).simplify(radius / 2)
    length = max(rope.options["length"], route.length * (1 + 1e-4))
    options = {"points": np.array(route.coords), "segments": len(particles) - 1, "radius": radius, "length": length}
    return Fabric(id=edits.new_id(level, "fabrics"), type="rope", options=options | ends)


def _back_at_start(start: Document, joined: Document, new: set[Key]) -> Document:
    """Return the level `start` with the new things of `joined`, in which the level's own bodies have moved."""
    result, waiting = edits.with_things(start, [joined.things[key] for key in joined.things if key in new]), set(new)
    joints, ropes = ([thing for thing in listed if key_of(thing) in new] for listed in (joined.joints, joined.fabrics))
    only_new = replace(joined, joints=joints, fabrics=ropes)  # type: ignore[arg-type]
    for body in start.bodies:
        now = joined.things[key_of(body)]
        if now is not body and (group := edits.connected(only_new, {key_of(body)}) & waiting):
            back = Transform(np.subtract(body.position, now.position).tolist(), now.position, body.angle - now.angle)
            returned, waiting = transformed(only_new, group | {key_of(body)}, back), waiting - group
            result = edits.with_things(result, [returned.things[key] for key in group])
    return result
