"""The `Level` that `World.add_level` returns, whatever the kind of its source."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from sandbox.physics.base import checks
from sandbox.physics.base.checks import Floats
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.handles import CopiedByReference
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.bodies.body import Bodies
from sandbox.physics.kit.drives import Drive

LEVEL_SUFFIXES = (".json", ".tmx", ".tmj", ".ldtk", ".svg", ".svgz", ".tsx", ".tsj", ".tx", ".tj", ".world", ".ldtkl")
"""The endings of the files that are not tile maps in text. The last six are no levels, and are refused with advice."""

Legend = Mapping[str, Mapping[str, Any] | None]
"""The body options for each symbol. None makes no body, and only marks a place."""


class Level(CopiedByReference):
    """What `World.add_level` has added, or a scene's own level file. Its things are found by their keys.

    A key is a symbol of a tile map, a name or a tag in a level file, or the name of a layer, a class or an object in an
    imported map. `low` and `high` are the level's lower left and upper right corners, in metres.
    """

    __slots__ = ("_bodies", "_drives", "_points", "_things", "high", "low")

    def __init__(
        self,
        low: Vec2,
        high: Vec2,
        points: Mapping[str, list[Vec2] | Floats],
        bodies: dict[str, Bodies],
        things: Mapping[str, Sequence[Any]] | None = None,
        drives: Sequence[Drive] = (),
    ) -> None:
        self.low, self.high, self._points, self._bodies = low, high, points, bodies
        self._things, self._drives = bodies if things is None else things, drives

    @property
    def keys(self) -> tuple[str, ...]:
        """All the keys that the level has."""
        return tuple(self._points)

    def points(self, symbol: str) -> list[Vec2]:
        """Return the places of a key's things, in metres. Those of tiles are their centres, in reading order."""
        points = self._points[self._check_key(symbol)]
        return list(points) if isinstance(points, list) else list(itertools.starmap(Vec2, points.tolist()))

    def bodies(self, symbol: str) -> Bodies:
        """Return the bodies that have a key. Tiles that share a side are one body."""
        return self._bodies[self._check_key(symbol)]

    def __getitem__(self, name: str) -> Any:
        """Return the one body, joint, rope, cloth, soft body or liquid that has a key. A tap gives its emitter."""
        if len(found := self._things[self._check_key(name)]) != 1:
            problem = f"{len(found)} things; use bodies" if found else "only places; use points"
            raise ValueError(f'{checks.shown(name)} names {problem}("{name}")')
        return found[0]

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and key in self._points

    def drive(self, input: Any) -> None:
        """Work the motors and thrusters that are bound to keys, given a scene's `input`, and the drains.

        A scene's own level does this by itself. For any other level, call it in `update`.
        """
        for drive in self._drives:
            drive.apply(input.held)

    def _check_key(self, key: str) -> str:
        if key not in self:
            raise ValueError(f"{checks.shown(key)} is not in the level{suggestion(key, self._points)}")
        return key
