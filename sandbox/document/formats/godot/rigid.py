"""Replacing a document's fabrics by rigid bodies and hinges, which are all that Godot has in 2D.

A rope becomes a chain of capsules. A soft body becomes one polygon. Any other fabric is left out.
"""

import itertools
import math
from dataclasses import replace
from typing import Any

import shapely

from sandbox.document.formats.godot.omissions import Omissions
from sandbox.document.formats.godot.outlines import SOLIDS, convex_pieces
from sandbox.document.frames import rotated, to_local, to_world
from sandbox.document.schema import MATERIALS, Body, Document, Fabric, Joint, Point, Shape

MAX_LINKS = 100
"""The number of links beyond which those of a rope are merged. Godot's solver cannot keep a longer chain taut."""
LENGTH_TOLERANCE = 0.02
"""The fraction by which a chain's length may differ from its rope's without a note."""


def made_rigid(document: Document, omissions: Omissions) -> Document:
    """Return a document whose only fabrics are ropes, which list their capsules and hinges."""
    return _Replacement(document, omissions).result


class _Replacement:
    def __init__(self, document: Document, omissions: Omissions) -> None:
        self._document, self._omissions = document, omissions
        self._ids = itertools.count(1 + max((id for _, id in document.things), default=0))
        self._heirs: dict[int, Body] = {}  # The body that takes over the joints of each particle, by the particle's id.
        self._bodies = [body for body in document.bodies if ("bodies", body.id) not in document.owners]
        self._hinges: list[Joint] = []
        joints = [joint for joint in document.joints if ("joints", joint.id) not in document.owners]
        self._jointed = {end for joint in joints for end in (joint.a, joint.b)}
        ropes = []
        for fabric in document.fabrics:
            particles = [document.things["bodies", id] for id in fabric.bodies]
            if fabric.type == "rope":
                ropes.append(self._add_chain(fabric, particles))
            elif fabric.type == "soft_body":
                self._add_polygon(fabric, particles)
            else:
                omissions.add("{}, with any joints to the particles", fabric)
        self._heirs = {body.id: body for body in self._bodies} | self._heirs
        moved = [one for joint in joints if (one := self._moved(joint))]
        ignored = [[self._heirs[id].id for id in pair] for pair in document.ignored if self._heirs.keys() >= {*pair}]
        self.result = replace(
            document, bodies=self._bodies, joints=self._hinges + moved, fabrics=ropes, ignored=ignored
        )
        ignored += self._buried_links()

    def _add_chain(self, rope: Fabric, particles: list[Body]) -> Fabric:
        """Add the capsules and hinges of a rope. Each particle that is held, or has a joint, is at a capsule's end."""
        stride, last = math.ceil((len(particles) - 1) / MAX_LINKS), len(particles) - 1
        if stride > 1:
            self._omissions.add(f"the fine links of {{}}, which are merged into about {MAX_LINKS}", rope)
        held = [k for k, particle in enumerate(particles) if particle.options["kind"] != "dynamic"]
        ends = {
            *range(0, last, stride),
            last,
            *held,
            *(k for k, one in enumerate(particles) if one.id in self._jointed),
        }
        links, hinges, stiffness = list[Body](), list[Joint](), rope.options["stiffness"]
        for start, end in itertools.pairwise(sorted(ends)):
            masses = [particle.options["mass"] for particle in particles[start : end + 1]]
            shared = (masses[0] * (start > 0) + masses[-1] * (end < last)) / 2
            links.append(link := self._capsule(particles[start], particles[end], sum(masses) - shared))
            if start:
                hinges.append(self._hinge(links[-2], link, particles[start].position))
            self._heirs |= {particle.id: link for particle in particles[start : end + 1]}
        if stiffness and len(links) == 1:
            self._omissions.add("the stiffness of {}", rope)
        for particle in (particles[k] for k in held):
            holder = replace(particle, name=None, shapes=[]) if particle.options["kind"] == "kinematic" else None
            hinges.append(self._hinge(holder, self._heirs[particle.id], particle.position))
            self._bodies += [holder] if holder else []
        length = sum(2 * link.shapes[0].options["b"][0] for link in links)
        if abs(length - rope.options["length"]) > LENGTH_TOLERANCE * length:
            self._omissions.add("the length at rest of {}: a chain is as long as its rope lies", rope)
        self._bodies += links
        self._hinges += hinges
        return replace(rope, bodies=[link.id for link in links], joints=[hinge.id for hinge in hinges])

    def _capsule(self, start: Body, end: Body, mass: float) -> Body:
        """Return the link between two particles. Its mass is at its ends, as theirs is."""
        (x0, y0), (x1, y1), (u0, v0), (u1, v1) = start.position, end.position, start.velocity, end.velocity
        half, disc = max(math.hypot(x1 - x0, y1 - y0) / 2, 1e-4), start.shapes[0].options
        outline = {"a": (-half, 0.0), "b": (half, 0.0), "radius": disc["radius"]}
        return Body(
            id=next(self._ids),
            options=start.options | {"kind": "dynamic", "mass": mass, "fixed_rotation": False},
            position=((x0 + x1) / 2, (y0 + y1) / 2),
            angle=math.atan2(y1 - y0, x1 - x0),
            velocity=((u0 + u1) / 2, (v0 + v1) / 2),
            spin=((x1 - x0) * (v1 - v0) - (y1 - y0) * (u1 - u0)) / (2 * half) ** 2,
            collides_with=start.collides_with,
            center_of_mass=(0.0, 0.0),
            inertia=mass * (half**2 + disc["radius"] ** 2 / 2),
            shapes=[Shape("capsule", {name: disc[name] for name in MATERIALS} | outline)],
        )

    def _hinge(self, a: Body | None, b: Body, point: Point) -> Joint:
        anchors: Any = {"anchor_a": to_local(a, point), "anchor_b": to_local(b, point)}
        return Joint(id=next(self._ids), type="hinge", a=a.id if a else None, b=b.id, **anchors)

    def _add_polygon(self, soft_body: Fabric, particles: list[Body]) -> None:
        self._omissions.add("the softness of {}: each is one rigid body", soft_body)
        first, count, disc = particles[0], len(particles), particles[0].shapes[0].options
        center = [sum(particle.position[axis] for particle in particles) / count for axis in (0, 1)]
        ring = [(x - center[0], y - center[1]) for x, y in (particle.position for particle in particles)]
        grown = shapely.make_valid(shapely.Polygon(ring)).buffer(disc["radius"], join_style="mitre", mitre_limit=1.5)
        outline = shapely.Polygon(grown.exterior).simplify(disc["radius"] / 20)
        is_convex = outline.area > 0.999 * outline.convex_hull.area
        pieces = [outline.convex_hull] if is_convex else shapely.constrained_delaunay_triangles(outline).geoms
        geometry = {"points": _corners(outline), "convex_pieces": [_corners(piece) for piece in pieces]}
        mass = sum(particle.options["mass"] for particle in particles)
        body = Body(
            id=next(self._ids),
            name=soft_body.name,
            options=first.options | {"kind": "dynamic", "mass": mass, "fixed_rotation": False},
            position=center,
            velocity=[sum(particle.velocity[axis] for particle in particles) / count for axis in (0, 1)],
            collides_with=first.collides_with,
            center_of_mass=(0.0, 0.0),
            inertia=mass * sum(x * x + y * y for x, y in ring) / count,
            shapes=[Shape("polygon", {name: disc[name] for name in MATERIALS} | geometry)],
        )
        self._bodies.append(body)
        self._heirs |= {particle.id: body for particle in particles}
        self._hinges += [self._hinge(None, body, one.position) for one in particles if one.options["kind"] != "dynamic"]

    def _moved(self, joint: Joint) -> Joint | None:
        """Return a joint between the heirs of its bodies, or None if it has lost one or both ends are one body."""
        changes: Any = {}
        for end, id, anchor in (("a", joint.a, joint.anchor_a), ("b", joint.b, joint.anchor_b)):
            if id is not None and id not in self._heirs:
                return None
            if id is not None and (heir := self._heirs[id]).id != id:
                changes |= {end: heir.id, f"anchor_{end}": to_local(heir, to_world(self._document.body(id), anchor))}
        moved, options = replace(joint, **changes), dict(joint.options)
        # A particle is never rotated, but its heir may be.
        turn_a, turn_b = (self._heirs[getattr(joint, end)].angle if end in changes else 0.0 for end in "ab")
        if "reference_angle" in options:
            options["reference_angle"] += turn_b - options.get("ratio", 1) * turn_a
        if "axis" in options:
            options["axis"] = rotated(options["axis"], -turn_a)
        moved = replace(moved, options=options)
        return moved if moved.a != moved.b else None

    def _buried_links(self) -> list[list[int]]:
        """Return each link that overlaps a body to which its rope is hinged, paired with that body."""
        document, pairs = self.result, []
        for joint in document.joints:
            for link, host in itertools.permutations((joint.a, joint.b)):
                rope = document.owners.get(("bodies", link or 0))
                if rope and host and document.owners.get(("bodies", host)) != rope and joint.type == "hinge":
                    area = _area_of(document.things["bodies", host])
                    links = (document.things["bodies", id] for id in document.things[rope].bodies)
                    pairs += [
                        [one.id, host] for one in links if one.collides_with != [] and _area_of(one).intersects(area)
                    ]
        return pairs


def _corners(polygon: Any) -> list[Point]:
    return list(shapely.orient_polygons(polygon).exterior.coords[:-1])


def _area_of(body: Body) -> Any:
    """Return the region of the world that a body covers."""
    pieces = (piece for shape in body.shapes if shape.type in SOLIDS for piece in convex_pieces(shape))
    return shapely.GeometryCollection([shapely.Polygon([to_world(body, point) for point in piece]) for piece in pieces])
