"""Turning a document's layers, groups and ignored pairs into Godot's layers and exceptions.

Two bodies collide here only if each accepts the other's layer. In Godot, each body is stopped by whatever is in its own
mask. So bodies that collide with the same things share one of Godot's layers, and the masks are made mutual.
"""

from typing import Any, NamedTuple

from sandbox.document.formats.godot.omissions import Omissions
from sandbox.document.schema import Body, Document, Options

MAX_LAYERS = 32
MAX_EXCEPTED = 16
"""The size up to which a group's bodies are kept apart pair by pair. A larger group gets a layer if one is free."""


class Filter(NamedTuple):
    """What decides with which bodies a body collides."""

    layer: str
    collides_with: tuple[str, ...] | None
    group: Any = None  # The key of a group or a rope that has a layer of its own.

    def accepts(self, other: "Filter") -> bool:
        is_listed = self.collides_with is None or other.layer in self.collides_with
        return is_listed and (self.group is None or self.group != other.group)


class Layers:
    """The layer and the mask of each body of a document."""

    def __init__(self, document: Document, omissions: Omissions) -> None:
        bodies = [body for body in document.bodies if body.collides_with != [] and body.shapes]
        self._filters = {body.id: Filter(body.options["layer"], _listed(body)) for body in bodies}
        groups: dict[Any, list[int]] = {}
        for body in bodies:
            for key in filter(None, (body.options["group"], document.owners.get(("bodies", body.id)))):
                groups.setdefault(key, []).append(body.id)
        self.exceptions = list(document.ignored)
        """Lists of the ids of bodies that do not collide with each other, whatever their layers say."""
        for key, ids in sorted(groups.items(), key=lambda item: -len(item[1])):
            is_large = len(ids) > MAX_EXCEPTED and all(self._filters[id].group is None for id in ids)
            split = self._filters | {id: self._filters[id]._replace(group=key) for id in ids} if is_large else {}
            if split and len(set(split.values())) <= MAX_LAYERS:
                self._filters = split
            elif len(ids) > 1:
                self.exceptions.append(ids)
        used = sorted(dict.fromkeys(self._filters.values()), key=lambda one: one != Filter("default", None))
        self._bits = {one: 1 << place for place, one in enumerate(used[:MAX_LAYERS])}
        self._masks = {
            one: sum(bit for other, bit in self._bits.items() if one.accepts(other) and other.accepts(one))
            for one in used
        }
        for body in bodies:
            if self._filters[body.id] not in self._bits:
                omissions.add(f"the layers of {{}}, as Godot has only {MAX_LAYERS}: no other body feels them", body)

    @property
    def names(self) -> list[str]:
        """The name of each of Godot's layers, from the first."""
        notes = {one: [f"meets {', '.join(one.collides_with)}"] if one.collides_with else [] for one in self._bits}
        for one, note in notes.items():
            note += [] if one.group is None else [f"group {one.group}" if isinstance(one.group, int) else "a rope"]
        return [f"{one.layer} ({'; '.join(note)})" if note else one.layer for one, note in notes.items()]

    def properties(self, body: Body) -> Options:
        one: Any = self._filters.get(body.id)
        return {"collision_layer": self._bits.get(one, 0), "collision_mask": self._masks.get(one, 0)}


def _listed(body: Body) -> tuple[str, ...] | None:
    return None if body.collides_with is None else tuple(body.collides_with)
