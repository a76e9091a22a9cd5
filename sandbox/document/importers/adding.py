"""Adding a map from another tool to a world."""

from pathlib import Path
from typing import Any

import numpy as np
import shapely

from sandbox.document import schema
from sandbox.document.builder import Builder
from sandbox.document.classes import Arguments
from sandbox.document.frames import POINTS
from sandbox.document.importers.conversion import Conversion, Copy
from sandbox.document.importers.model import Map
from sandbox.document.importers.reading import Source, inside
from sandbox.physics import views
from sandbox.physics.base import checks
from sandbox.physics.base.garbage import without_collection
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.geometry.hulls import Hull
from sandbox.physics.geometry.shapes import Shape
from sandbox.physics.kit.art import Art, add_art
from sandbox.physics.kit.level import Level
from sandbox.physics.world import World


@without_collection()
def add_map(world: World, file: Path, legend: Any, tile: Any, origin: Vec2, name: Any) -> Level:
    """Add a file of Tiled, LDtk or SVG to a world. If that fails, the world is left unchanged."""
    tile, source = checks.number("tile", tile, checks.SIZE), Source(file)
    name, before = None if name is None else checks.text("name", name), world.snapshot()
    try:
        with inside(file.name), np.errstate(over="raise", invalid="raise", divide="raise"):
            map = read_map(source, tile, name)
        level = _build(world, source, Conversion(source, map, legend, tile, origin))
        source.give_hints()
    except BaseException as error:
        world.restore(before)
        if isinstance(error, ValueError | shapely.errors.ShapelyError) and not str(error).startswith(f"{file.name}: "):
            raise ValueError(f"{file.name}: {error}") from None
        raise
    return level


def read_map(source: Source, tile: float, name: str | None) -> Map:
    """Read a map with the reader that suits it. Each reader is imported here, so that only its own library loads."""
    root, suffix = source.read(source.file), source.file.suffix.lower()
    if suffix in (".ldtk", ".ldtkl") or (isinstance(root, dict) and "jsonVersion" in root):
        from sandbox.document.importers.ldtk import read_ldtk

        return read_ldtk(source, root, name)
    if name is not None:
        raise ValueError("it holds only one level, so it takes no name")
    if suffix in (".svg", ".svgz"):
        from sandbox.document.importers.svg.reader import read_svg

        return read_svg(source, root, tile)
    from sandbox.document.importers.tiled.reader import read_tiled

    return read_tiled(source, root)


def _build(world: World, source: Source, conversion: Conversion) -> Level:
    builder, bodies = Builder(world, source.file.parent), conversion.document.bodies
    builder.arguments = _Arguments(source.file.parent)
    builder.add_all(conversion.document)
    rows = np.array([views.row_of(builder.made["bodies", body.id]) for body in bodies], np.intp)
    if conversion.art or conversion.hidden:
        homes = np.array([(*body.position, body.angle) for body in bodies], float).reshape(-1, 3)
        is_hidden = np.isin(np.arange(len(bodies)), conversion.hidden)
        add_art(views.state_of(world), Art(conversion.art, rows, views.body_generations(world)[rows], homes, is_hidden))
    points = {key: np.concatenate([np.zeros((0, 2)), *found]) for key, found in conversion.points.items()}
    members = {key: views.bodies_in_rows(world, rows[ids]) for key, ids in conversion.members.items()}
    return Level(conversion.low, conversion.high, points, members)


class _Arguments(Arguments):
    """Makes each different shape of a map's cells once, and moves copies of it into place."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._made: dict[int, Shape] = {}

    def shape(self, shape: schema.Shape, body_density: Any = 1.0) -> Shape:
        if made := self._made.get(id(shape)):  # The document keeps every shape alive, so no id is used twice.
            return made
        made = _moved(self.shape(shape.original), shape) if isinstance(shape, Copy) else None
        made = self._made[id(shape)] = made or super().shape(shape)
        return made


def _moved(original: Shape, shape: Copy) -> Shape | None:
    """Return a convex shape in the place of its copy. Return None for any other, whose pieces have places too."""
    if len(original._hulls) > 1 or vars(original).get("_tiling"):
        return None
    copy, (hull,), (x, y) = object.__new__(type(original)), original._hulls, shape.offset
    fields = vars(copy)
    fields.update(vars(original), _hulls=(Hull(Vec2(hull.centroid.x + x, hull.centroid.y + y), *hull[1:]),))
    for name in shape.options.keys() & POINTS:
        fields[name] = Vec2(*shape.options[name])
    if "points" in fields:
        fields["points"] = tuple(Vec2(*point) for point in shape.options["points"])
    return copy
