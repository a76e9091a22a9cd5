"""The record of which bodies and joints the user has drawn during a run."""

import contextlib
from collections.abc import Iterator

import numpy as np

from sandbox.document.schema import Key
from sandbox.physics.views import state_of
from sandbox.physics.world import World

TABLES = ("bodies", "joints")


class Drawn:
    """The generations of the rows that the mouse tools have added. A generation is never issued twice in a world.

    The record only grows. Rewinding needs no care, as a row that has been rewound away is no longer alive.
    """

    def __init__(self) -> None:
        self._added: list[tuple[World, str, range]] = []

    @contextlib.contextmanager
    def noting(self, world: World) -> Iterator[None]:
        """Note what is added to a world during a `with` block."""
        tables = state_of(world).tables
        before = {name: tables[name].newest for name in TABLES}
        yield
        self._added += [(world, name, range(before[name] + 1, tables[name].newest + 1)) for name in TABLES]

    def clear(self) -> None:
        self._added.clear()

    def keys_in(self, world: World) -> set[Key]:
        """Return the keys that a capture of a world gives to the drawn things that are in it."""
        keys: set[Key] = set()
        for name in TABLES:
            added = [id for owner, table, ids in self._added if owner is world and table == name for id in ids]
            if added:
                keys |= {(name, id) for id in np.intersect1d(added, state_of(world).tables[name].generations).tolist()}
        return keys
