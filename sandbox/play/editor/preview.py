"""The still world that shows a document while it is edited, and finds the things under the mouse."""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.document import schema
from sandbox.document.builder import Builder
from sandbox.document.capture import describe_shape
from sandbox.document.schema import Document, Key, Thing, key_of
from sandbox.physics.base import errors
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.picking import joint_near
from sandbox.physics.views import bodies_in_rows, field_of, is_in_fabric, shape_corners, state_of
from sandbox.physics.world import World
from sandbox.play.editor import outlines
from sandbox.play.editor.edits import tied_to

FROM_CODE: Key = ("code", 0)
"""What stands for a body or a joint that the scene's code made, and that therefore has no key."""
MAX_SNAPPED_BODIES = 12
"""The number of bodies near the mouse whose corners are looked at for snapping."""
MAX_DRAFT_PARTICLES = 8000
"""The number of particles above which liquids are not poured again for each frame of a drag."""


class Preview:
    """A world that never steps, and that follows a document. Only the things that differ are built again.

    The world may also hold what a scene's code has made. `builder` has the handles of what came from `document`.
    """

    def __init__(self, builder: Builder, document: Document) -> None:
        self._builder, self.document = builder, document
        self.world = builder.world
        # The scene's code may have moved or removed some of the things, so those are put back as the file has them.
        made = builder.made
        self._shown = {key: thing for key, thing in document.things.items() if _is_as_built(thing, made.get(key))}
        self._keys: dict[Any, Key] | None = None
        self._outlines: dict[Key, tuple[Thing, Floats]] = {}
        self.liquids = builder.liquids
        self._poured: list[Any] | None = None
        """The lists of things from which the liquids were last poured."""
        self.show(document)

    @classmethod
    def of(cls, document: Document, folder: Path) -> "Preview":
        """Return the preview of a document alone. `folder` is where its sprites are looked for."""
        return cls(Builder(World(), folder), document)

    def show(self, document: Document, is_draft: bool = False) -> None:
        """Make the world match a document. Raise ValueError, naming the thing, if the world refuses one.

        For a draft, liquids that are slow to pour stay as they are.
        """
        things, made, shown, owners = document.things, self._builder.made, self._shown, document.owners
        stale = {key for key, thing in things.items() if shown.get(key) is not thing} | (made.keys() - things.keys())
        for key in [key for key in stale if _differs_only_in_pose(shown.get(key), things.get(key))]:
            made[key].position, made[key].angle, shown[key] = things[key].position, things[key].angle, things[key]
            stale.remove(key)
        if stale:
            stale |= {key_of(f) for f in document.fabrics if any(("bodies", id) in stale for id in tied_to(f).values())}
            stale |= {owners[key] for key in stale if key in owners}
            stale |= {key for key, owner in owners.items() if owner in stale}
            stale |= {key_of(j) for j in document.joints if ("bodies", j.a) in stale or ("bodies", j.b) in stale}
            self._rebuild(document, stale)
        is_wet = document.pouring or self.liquids.added
        if is_wet and not (is_draft and self.count_particles(document) > MAX_DRAFT_PARTICLES):
            self._pour(document)
        self.document = document

    def count_particles(self, document: Document) -> int:
        """Return roughly the number of particles in a document's liquids, if no body is in their way."""
        sizes = (np.subtract(*outlines.local_bounds(liquid)) for liquid in document.liquids)
        filled = sum(width * height for width, height in sizes) / self.liquids.spacing_for(document) ** 2
        return round(filled) + sum(len(liquid.positions) for liquid in document.liquids)

    def _pour(self, document: Document) -> None:
        """Pour all the liquids again, if they or anything that they go round has changed."""
        if (lists := [document.liquids, document.taps, document.bodies, document.fabrics]) != self._poured:
            self._poured = None
            with errors.without_warnings():  # The hints come when the level is played.
                self.liquids.pour(document)
            self._poured = lists

    def _rebuild(self, document: Document, stale: set[Key]) -> None:
        made, self._keys = self._builder.made, None
        for key in stale:
            self._shown.pop(key, None)
            if (handle := made.pop(key, None)) is not None:
                handle.remove()
        with errors.without_warnings():  # The hints come when the level is played.
            for thing in document.in_building_order:
                if (key := key_of(thing)) in stale and key not in document.owners:
                    self._builder.add(document, thing)
                    if isinstance(thing, schema.Body):
                        made[key].enabled = True
        for drain in document.drains:
            self._builder.drain(drain)  # A drain adds nothing to the world, so this only checks it.
        self._shown |= {key: document.things[key] for key in stale & document.things.keys()}

    def handle_of(self, key: Key) -> Any:
        """Return the live body, joint or fabric that shows a thing, or None for any other kind of thing."""
        return self._builder.made.get(key)

    def segments(self, key: Key) -> Floats:
        """Return the outline of a thing, as an array of shape (pieces, 2, 2)."""
        thing, known = self.document.things[key], self._outlines.get(key)
        is_own = not isinstance(thing, schema.Joint | schema.Fabric)  # Those also depend on where bodies are.
        if not (known and is_own and known[0] is thing):
            known = self._outlines[key] = thing, outlines.segments_of(outlines.outline_of(self.document, thing))
        return known[1]

    def key_at(self, point: Vec2, reach: float) -> Key | None:
        """Return the key of the thing at a point, `FROM_CODE`, or None. Small things win over the bodies under them."""
        for marker in reversed(self.document.markers):
            if (point - marker.position).length <= reach:
                return key_of(marker)
        for key in reversed([*map(key_of, self.document.drains), *map(key_of, self.document.taps)]):
            if outlines.distances_to(self.segments(key), point).min() <= (0.8 if key[0] == "taps" else 0.4) * reach:
                return key
        if joint := joint_near(self.world, point, 0.6 * reach):
            return self._key_of(joint)
        bodies = self.bodies_at(point, 0.0)
        for fabric in reversed(self.document.fabrics):
            segments = self.segments(key_of(fabric))
            is_inside = fabric.type != "rope" and not bodies and outlines.encloses(segments, point)
            if is_inside or outlines.distances_to(segments, point).min(initial=np.inf) <= 0.5 * reach:
                return key_of(fabric)
        return next(iter(bodies or self.bodies_at(point, 0.6 * reach)), None) or self._region_at(point, 0.6 * reach)

    def _region_at(self, point: Vec2, reach: float) -> Key | None:
        """Return the key of the newest drain at a point, or else that of the newest liquid there."""
        for key in reversed([*map(key_of, self.document.liquids), *map(key_of, self.document.drains)]):
            segments = self.segments(key)
            if outlines.encloses(segments, point) or outlines.distances_to(segments, point).min() <= reach:
                return key
        return None

    def bodies_at(self, point: Vec2, reach: float) -> list[Key]:
        """Return the keys of the bodies and fabrics at a point. Those of the level come first, smallest first."""
        found = sorted(self.world.at(point, reach=reach, sensors=True), key=lambda body: field_of(body, "area"))
        return sorted(dict.fromkeys(map(self._key_of, found)), key=lambda key: key == FROM_CODE)

    def keys_within(self, low: Floats, high: Floats) -> set[Key]:
        """Return the keys of the things that lie wholly inside a rectangle."""
        state, document = state_of(self.world), self.document
        corners, radii, rows = shape_corners(state, np.flatnonzero(state.shapes.column("body") > 0))
        is_inside = ((corners - radii[:, None] >= low) & (corners + radii[:, None] <= high)).all(axis=1)
        bodies = bodies_in_rows(self.world, np.setdiff1d(rows, rows[~is_inside]))
        others = (key for key in document.things if key[0] != "bodies" and key not in document.owners)
        found = {key for key in others if ((points := self.segments(key)) >= low).all() and (points <= high).all()}
        return found | {key for key in map(self._key_of, bodies) if key[0] == "bodies"}

    def snap_points(self, point: Vec2, reach: float, ignored: Any = ()) -> Floats:
        """Return the centres and corners near a point, also of what the code made, but not of the `ignored` keys."""
        found = [np.zeros((0, 2))]
        found += [[m.position] for m in self.document.markers if key_of(m) not in ignored]  # type: ignore[misc]
        for body in self.world.at(point, reach=reach, sensors=True)[:MAX_SNAPPED_BODIES]:
            if not is_in_fabric(body) and self._key_of(body) not in ignored:
                corners = [outlines.corners_of(describe_shape(shape)) for shape in body.shapes]
                found.append(outlines.placed(np.vstack([(0, 0), *corners]), body.position, body.angle))
        return np.vstack(found)

    def _key_of(self, handle: Any) -> Key:
        if self._keys is None:
            made, self._keys = self._builder.made.items(), {}
            self._keys |= {one: key for key, one in made if not isinstance(one, Bodies)}
            self._keys |= {field_of(f[0], "fabric_id"): key for key, f in made if isinstance(f, Bodies) and len(f)}
        is_particle = isinstance(handle, Body) and is_in_fabric(handle)
        return self._keys.get(field_of(handle, "fabric_id") if is_particle else handle, FROM_CODE)


def _is_as_built(thing: Thing, handle: Any) -> bool:
    """Return True if a thing's handle is alive, and for a body also enabled and where the document puts it."""
    with contextlib.suppress(errors.RemovedError):
        if isinstance(thing, schema.Body) and handle is not None:
            return bool(handle.enabled and handle.position == tuple(thing.position) and handle.angle == thing.angle)
    return handle is not None and (len(handle) > 0 if isinstance(handle, Bodies) else handle.alive)


def _differs_only_in_pose(before: Thing | None, after: Thing | None) -> bool:
    if not isinstance(before, schema.Body) or not isinstance(after, schema.Body):
        return False
    return replace(before, position=after.position, angle=after.angle) == after
