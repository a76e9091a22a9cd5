"""The methods of `World` for characters and levels."""

from pathlib import Path
from typing import Unpack

from sandbox.physics.base.vec2 import Point
from sandbox.physics.kit.character import Character, CharacterOptions, add_character
from sandbox.physics.kit.level import Legend, Level, add_level
from sandbox.physics.world.part import Part


class Gaming(Part):
    __slots__ = ()

    def add_character(
        self, position: Point = (0, 0), *, size: Point = (0.6, 1.6), **options: Unpack[CharacterOptions]
    ) -> Character:
        """Add a box of 70 kg that runs and jumps, centred on `position`. `Character` describes its options.

        `position` and `size`, a width and a height, are in metres.
        """
        return add_character(self._state, position, size, options)

    def add_level(self, text: str | Path, legend: Legend, *, tile: float = 1.0, origin: Point = (0, 0)) -> Level:
        """Add a map of tiles `tile` metres wide, with its lower left corner at `origin`.

        The legend gives each symbol body options, static by default, and perhaps a `shape` for one tile. Tiles
        that touch become one body. A symbol whose entry is None only marks a place. Spaces and dots are empty.
        """
        return add_level(self._state, text, legend, tile, origin)
