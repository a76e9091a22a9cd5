"""The starter scene that `sandbox new --level` writes. Its legend lists a file's keys, with a first guess for each."""

import json
import re
import string
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.cli.common import as_command_errors
from sandbox.cli.headless import warn
from sandbox.document.importers.adding import read_map
from sandbox.document.importers.model import Layer, Map
from sandbox.document.importers.reading import Source
from sandbox.document.loading import is_from_another_tool
from sandbox.physics.base import errors
from sandbox.physics.geometry.shapes import Box
from sandbox.physics.kit.level import LEVEL_SUFFIXES, Level
from sandbox.physics.world import World
from sandbox.play.editor.edits import path_from
from sandbox.play.resources import ASSETS

SOLID = re.compile("(?<!back)(?<!fore)ground|wall|solid|colli|platform|terrain|floor|bounds", re.IGNORECASE)
NOT_SOLID = re.compile("ladder|water|lava|shadow|deco|back|bg|trigger", re.IGNORECASE)
START = re.compile("player|hero|start|spawn", re.IGNORECASE)
"""The words in a key by which its use is guessed."""
MAX_VIEW = (32.0, 18.0)
"""The width and height that the camera shows at most, in metres."""


def level_starter(level_file: Path, folder: Path, class_name: str) -> str:
    """Return the source of a scene in `folder` that plays a level. The level is built once, to check it."""
    level_file = level_file.resolve()
    with as_command_errors(), errors.without_warnings():
        if level_file.suffix.lower() not in LEVEL_SUFFIXES:
            raise ValueError(f"--level takes a .tmx, .tmj, .json, .ldtk or .svg file, got {level_file.name}")
        level, is_map = World().add_level(level_file), is_from_another_tool(level_file)
        start = next((key for key in level.keys if START.search(key) and level.points(key)), None)
        legend = _guessed_legend(read_map(Source(level_file), 1.0, None), start) if is_map else {}
    with as_command_errors(), errors.warnings_to(lambda message, name: warn(message)):
        level = (world := World()).add_level(level_file, legend or None)
    scale = min(*np.divide(np.maximum(level.high - level.low, 4), MAX_VIEW), 1)
    return string.Template((ASSETS / "starter_level.txt").read_text(encoding="utf-8")).substitute(
        name=class_name,
        file=_literal(path_from(folder.resolve(), level_file)),
        legend="".join(_line(key, legend, level) for key in level.keys) if is_map else "",
        options=", tile=1" * is_map,
        start=f"self.map.points({_literal(start)})[0]" if start else _free_place(world, level),
        **{name: f"{side * scale:.3g}" for name, side in zip(("width", "height"), MAX_VIEW, strict=True)},
    )


def _guessed_legend(map: Map, start: str | None) -> dict[str, Any]:
    """Return a legend that makes solid what seems meant to be. It is empty if no legend can name all of that."""
    keys: list[str | None] = []
    for layer in map.layers:
        if map.paints_figures:
            keys += [item.part.keys[-1] if item.part.keys else None for item in layer.items if item.is_visible]
        elif layer.grid and layer.grid is not layer.tiles:  # It is an IntGrid, whose values are listed one by one.
            keys += [part.keys[0] for part in layer.grid.parts if not NOT_SOLID.search(" ".join(part.keys))]
        elif layer.name and _seems_solid(layer):
            keys.append(layer.name)
    if not keys or None in keys:
        return {}
    return {str(key): {} for key in keys} | ({start: None} if start else {})


def _seems_solid(layer: Layer) -> bool:
    parts = [*(layer.grid.parts if layer.grid else ()), *(item.part for item in layer.items)]
    has_shapes = 2 * sum(part.is_solid for part in parts) > len(parts)
    return (has_shapes or bool(SOLID.search(layer.name))) and not NOT_SOLID.search(layer.name)


def _line(key: str, legend: dict[str, Any], level: Level) -> str:
    """Return a key's line of the legend. A key that is not in use is a comment."""
    entry = f"{_literal(key)}: {legend.get(key, {})},  # {len(level.points(key)):,} in the level"
    return f"    {entry}\n" if key in legend else f"    # {entry}\n"


def _free_place(world: World, level: Level) -> str:
    """Return the source of a point in the open that has ground below it, as near the level's middle as may be."""
    cells = sorted(np.ndindex(15, 15), key=lambda cell: abs(cell[0] - 7) + abs(cell[1] - 7))
    places = [level.low + np.multiply(level.high - level.low, np.add(cell, 0.5) / 15).tolist() for cell in cells]
    open_places = [place for place in places if not world.overlapping(Box(0.8, 1.2), place)]
    x, y = next(
        (one for one in open_places if world.raycast(one, (one.x, level.low.y - 1))), (places[0].x, level.high.y + 1)
    )
    return f"({x:.1f}, {y:.1f})"


def _literal(text: str) -> str:
    """Return some text as a string of Python source that fits on one line."""
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else repr(text)
