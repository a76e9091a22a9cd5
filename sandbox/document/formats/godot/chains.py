"""Keeping the chains that stand for ropes steady in Godot.

Godot solves pins one at a time. A chain of n links of mass m then acts as a spring, whose stiffness is about
iterations x m / (n x tick²). Under a heavy load that spring is slow, and it shakes apart in two ways. The pins correct
their errors too late, so each chain gets a bias that it can follow. Tension makes the links zigzag faster than the
steps, so they get more rotational inertia. Neither changes a rope's mass.
"""

import itertools
import math
from dataclasses import replace

from sandbox.document.formats.godot.joints import is_plain
from sandbox.document.frames import anchors_of
from sandbox.document.schema import Body, Document, Fabric, Joint

DEFAULT_BIAS = 0.2
"""The fraction of its error that a pin corrects in a step, unless it is told otherwise."""
STABLE_FRACTION = 0.3
"""The bias of a chain, as a fraction of that at which it would begin to shake."""
ELASTIC_BIAS = 0.9
"""The bias of a pin that stands for a spring. Godot allows no more, and a lower one would damp the spring more."""
PEAK_ACCELERATION = 20.0
"""The acceleration of its load up to which a chain stays steady, in m/s²."""


def with_steady_chains(document: Document, tick: float, iterations: int) -> Document:
    """Return a document whose ropes can bear their loads. Their pins get the options `bias` and `softness`."""
    bodies, joints = {body.id: body for body in document.bodies}, {joint.id: joint for joint in document.joints}
    loads, ties = _loads(document), dict[int, list[Joint]]()
    for joint in document.joints:
        ropes = {document.owners.get(("bodies", end or 0)) for end in (joint.a, joint.b)}
        for _, id in filter(None, ropes) if len(ropes) > 1 else ():
            ties.setdefault(id, []).append(joint)
    new_ids = itertools.count(1 + max(joints, default=0))
    for rope in document.fabrics:
        links, load, stiffness = [bodies[id] for id in rope.bodies], loads[rope.bodies[0]], rope.options["stiffness"]
        bias = STABLE_FRACTION * iterations * links[0].options["mass"] / (len(links) * load)
        own_ties = ties.get(rope.id, [])
        for id in {*rope.joints, *(tie.id for tie in own_ties if is_plain(tie))}:
            options = {"bias": min(bias, joints[id].options.get("bias", DEFAULT_BIAS))}
            if stiffness and joints[id] not in own_ties:
                options = {"bias": ELASTIC_BIAS, "softness": ELASTIC_BIAS / (stiffness * (len(links) - 1) * tick**2)}
            joints[id] = replace(joints[id], options=joints[id].options | options)
        for link in links:
            bodies[link.id] = replace(
                link, inertia=max(link.inertia or 0, load * PEAK_ACCELERATION * _length(link) * tick**2)
            )
        if not stiffness and (tether := _tether(document, rope, own_ties, next(new_ids))):
            joints[tether.id] = tether
    return replace(document, bodies=list(bodies.values()), joints=list(joints.values()))


def _length(link: Body) -> float:
    return math.dist(link.shapes[0].options["a"], link.shapes[0].options["b"])


def _loads(document: Document) -> dict[int, float]:
    """Return the mass of all that is joined to each dynamic body, directly or through other dynamic bodies."""
    masses = {body.id: body.options["mass"] for body in document.bodies if body.options["kind"] == "dynamic"}
    islands = {id: [id] for id in masses}
    for joint in document.joints:
        if joint.a in islands and joint.b in islands and islands[joint.a] is not islands[joint.b]:
            smaller, larger = sorted((islands[joint.a], islands[joint.b]), key=len)
            larger += smaller
            islands |= dict.fromkeys(smaller, larger)
    totals = {island[0]: sum(masses[id] for id in island) for id, island in islands.items() if id == island[0]}
    return {id: totals[island[0]] for id, island in islands.items()}


def _tether(document: Document, rope: Fabric, ties: list[Joint], id: int) -> Joint | None:
    """Return a string between the two things that a rope's ends are tied to, or None if it has no such two.

    The string is as long as the rope, so it bears the whole load whenever the rope is straight.
    """
    ends: dict[int | None, tuple[int | None, Joint]] = {}
    for tie in filter(is_plain, ties):
        link, host = (tie.a, tie.b) if tie.a in rope.bodies else (tie.b, tie.a)
        ends[link] = host, tie
    if len(ties) != 2 or ends.keys() != {rope.bodies[0], rope.bodies[-1]} or len(ends) != 2:
        return None
    (a, first), (b, last) = sorted(ends.values(), key=lambda end: end[0] is not None)
    is_movable = any(body.options["kind"] == "dynamic" for host in (a, b) if (body := document.body(host)))
    if b is None or a == b or not is_movable or any(("bodies", host) in document.owners for host in (a, b)):
        return None
    pins = [ends[rope.bodies[0]][1], *(document.things["joints", pin] for pin in rope.joints[: len(rope.bodies) - 1])]
    points = [anchors_of(document, pin)[1] for pin in (*pins, ends[rope.bodies[-1]][1])]
    options = {"limits": [0.0, sum(itertools.starmap(math.dist, itertools.pairwise(points)))], "collide": True}
    anchor_a, anchor_b = (tie.anchor_a if tie.a == host else tie.anchor_b for host, tie in ((a, first), (b, last)))
    return Joint(
        id=id, type="rod", a=a, b=b, anchor_a=anchor_a, anchor_b=anchor_b, options=options | {"is_tether": True}
    )
