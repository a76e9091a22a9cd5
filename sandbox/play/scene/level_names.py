"""Names for the bodies and joints of a scene that has a level, which stay valid when the level is edited."""

import re
from collections.abc import Mapping
from typing import Any

from sandbox.document.schema import Key
from sandbox.physics import views
from sandbox.physics.base.handles import CopiedByReference
from sandbox.physics.bodies.body import Bodies, Body
from sandbox.physics.joints.joint import Joint
from sandbox.physics.kit.level import Level
from sandbox.physics.world import World

TABLES = {"body": "bodies", "joint": "joints"}


class LevelNames(CopiedByReference):
    """The names that What if needs to replay a grab or an edit over a changed level.

    A thing of the level is named after its id, as in `level body 3` or `level fabric 2[10]`. The rows of what the code
    makes come after the level's, so those are counted from the level's last row, as in `code body 1`.
    """

    __slots__ = ("_last_rows", "_made", "_world", "level")

    def __init__(self, level: Level, world: World, made: Mapping[Key, Any]) -> None:
        """Name the things of a level that has just been added to a world."""
        self.level, self._world, self._made = level, world, dict(made)
        self._last_rows = {noun: len(views.table_of(world, table)) - 1 for noun, table in TABLES.items()}

    def name_of(self, thing: Body | Joint) -> str | None:
        """Return a thing's name, or None if only its row can name it."""
        noun, row = "body" if isinstance(thing, Body) else "joint", views.row_of(thing)
        if not views.belongs_to(thing, self._world):
            return None
        if row > self._last_rows[noun]:
            return f"code {noun} {row - self._last_rows[noun]}"
        for (_, id), made in self._made.items():
            if isinstance(made, Bodies) and thing in made:
                return f"level fabric {id}[{views.original_indices(made)[views.rows_of(made) == row][0]}]"
            if isinstance(made, Body | Joint) and made == thing:
                return f"level {noun} {id}"
        return None

    def find(self, name: str) -> Body | Joint | None:
        """Return the body or joint that has a name, or None."""
        if match := re.fullmatch(r"code (body|joint) (\d{1,9})", name):
            in_row = views.body_in_row if match[1] == "body" else views.joint_in_row
            return in_row(self._world, self._last_rows[match[1]] + int(match[2]))
        if match := re.fullmatch(r"level (body|joint) (\d{1,19})", name):
            return self._made.get((TABLES[match[1]], int(match[2])))
        match = re.fullmatch(r"level fabric (\d{1,19})\[(\d{1,9})\]", name)
        if match and (fabric := self._made.get(("fabrics", int(match[1])))):
            rows = views.rows_of(fabric)[views.original_indices(fabric) == int(match[2])]
            return next(iter(views.bodies_in_rows(self._world, rows)), None)
        return None
