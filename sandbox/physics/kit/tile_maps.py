"""Tile maps that are typed as text, with a symbol for each tile."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sandbox.core.state.state import State
from sandbox.physics.base import checks
from sandbox.physics.base.checks import SIZE
from sandbox.physics.base.encodings import encoding_of
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Bodies
from sandbox.physics.bodies.creation import create_body
from sandbox.physics.geometry.shapes import Box, Shape, check_shape
from sandbox.physics.kit.level import LEVEL_SUFFIXES, Level

EMPTY = " .\xa0"
"""The symbols of an empty tile: a space, a dot and a no-break space."""
MAX_TILES = 1_000_000
Cell = tuple[int, int]
"""The place of a tile, as its row from the top and its column from the left."""


def add_tile_map(state: State, source: str | Path, legend: Any, tile: float, origin: Point) -> Level:
    """Add a body for each connected group of equal tiles. If the legend has an error, the world is left unchanged."""
    if isinstance(source, str) and source.lower().endswith(LEVEL_SUFFIXES):
        raise ValueError(f"to read the file {checks.shown(source)}, pass a Path")
    tile, low = checks.number("tile", tile, SIZE), checks.vector("origin", origin)
    cells, (rows, columns) = _parse(source, _check_legend(legend))

    def center(row: float, column: float) -> Vec2:
        return low + Vec2(column + 0.5, rows - row - 0.5) * tile

    body_rows: dict[str, list[int]] = {symbol: [] for symbol in legend}
    before = [(table, table.save()) for table in state.tables.values()]
    try:
        for symbol, given in legend.items():
            options = {"kind": "static", **(given or {})}
            shape = check_shape(options.pop("shape", Box(tile, tile)))
            for group in _connected_groups(cells[symbol]) if given is not None else ():
                row, column = (np.min(group, axis=0) + np.max(group, axis=0)).tolist()
                middle = center(row / 2, column / 2)
                shapes = [
                    _stretched(shape, center(top + (down - 1) / 2, left + (across - 1) / 2) - middle, across, down)
                    for top, left, down, across in _rectangles(group, *_spans_tile(shape, tile))
                ]
                motion = (middle, 0.0, (0, 0), 0.0)
                body_rows[symbol].append(create_body(state, shapes, motion, options))
    except (TypeError, ValueError) as error:
        for table, saved in before:
            table.restore(saved)
        raise type(error)(f"in the legend for {symbol!r}: {error}") from None
    points = {symbol: [center(*cell) for cell in found] for symbol, found in cells.items()}
    bodies = {symbol: Bodies(state, np.array(found, np.intp)) for symbol, found in body_rows.items()}
    return Level(low, low + Vec2(columns, rows) * tile, points, bodies)


def _check_legend(legend: Any) -> list[str]:
    """Check the form of a legend, and return its symbols."""
    if not isinstance(legend, Mapping):
        raise TypeError(f'legend must give each symbol its options, as in {{"#": {{}}}}; got {checks.shown(legend)}')
    for symbol, options in legend.items():
        if not isinstance(symbol, str) or len(symbol) != 1 or symbol.isspace():
            raise ValueError(f"a symbol of the legend must be one character, got {checks.shown(symbol)}")
        if options is not None and not isinstance(options, Mapping):
            raise TypeError(f"the legend for {symbol!r} must be body options or None, got {checks.shown(options)}")
    return list(legend)


def _parse(source: Any, symbols: list[str]) -> tuple[dict[str, list[Cell]], Cell]:
    """Return the cells of each symbol in a level's text or file, and the level's size as (rows, columns).

    Blank lines at either end are ignored. A letter matches in either case, unless the legend has both cases.
    """
    if isinstance(source, Path):
        try:
            with source.open("rb") as stream:
                contents = stream.read(8 * MAX_TILES)
            name, text = source.name, contents.decode(encoding_of(contents))
        except (OSError, UnicodeDecodeError) as error:
            cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text; save it as that"
            raise ValueError(f"cannot read the level {source}: {cause}") from None
    elif isinstance(source, str):
        name, text = "the level", textwrap.dedent(re.sub(r"\r\n?", "\n", source))
    else:
        raise TypeError(f"a level is text or a Path, got {checks.shown(source)}")
    if len(text) > MAX_TILES:
        raise ValueError(f"{name} has too many tiles: the most is {MAX_TILES:,}")
    lines = [line.rstrip() for line in re.split(r"\r\n?|\n", text.rstrip())]
    first = next((number for number, line in enumerate(lines) if line), None)
    if first is None:
        raise ValueError(f"{name} is empty")
    cells: dict[str, list[Cell]] = {symbol: [] for symbol in symbols}
    for row, line in enumerate(lines[first:]):
        for column, symbol in enumerate(line):
            if (meant := symbol if symbol in cells else symbol.swapcase()) in cells:
                cells[meant].append((row, column))
            elif symbol not in EMPTY:
                advice = f"; choose from {' '.join(symbols)}, or a space or a point for nothing"
                advice = "; a tab has no one width, so use spaces" if symbol == "\t" else advice
                advice = "; to read a file, pass a Path" if source == line and line.endswith(".txt") else advice
                place = f"{name} line {first + row + 1}, column {column + 1}"
                raise ValueError(f"{place}: {symbol!r} is not in the legend{advice}")
    return cells, (len(lines) - first, max(map(len, lines)))


def _connected_groups(cells: list[Cell]) -> Iterator[list[Cell]]:
    """Yield each group of cells that are connected by shared sides, found by a flood fill."""
    unvisited = set(cells)
    for first in cells:
        group = [first] if first in unvisited else []
        unvisited.discard(first)
        for row, column in group:
            adjacent = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
            neighbors = unvisited.intersection(adjacent)
            unvisited -= neighbors
            group += neighbors
        if group:
            yield sorted(group)


def _spans_tile(shape: Shape, tile: float) -> tuple[bool, bool]:
    """Return whether a shape is a box as wide as a tile, and whether it is a box as high. Such boxes can be merged."""
    if not isinstance(shape, Box) or shape.angle:
        return False, False
    return abs(shape.width - tile) < 1e-9, abs(shape.height - tile) < 1e-9


def _rectangles(group: list[Cell], across: bool, down: bool) -> Iterator[tuple[int, int, int, int]]:
    """Cover a group of cells with rectangles, and yield each rectangle as (top, left, rows, columns).

    A rectangle grows first to the right if `across` is True, and then downwards if `down` is True.
    """
    uncovered = set(group)
    for row, column in group:
        rows = columns = int((row, column) in uncovered)
        while across and columns and (row, column + columns) in uncovered:
            columns += 1
        while down and rows and uncovered.issuperset((row + rows, column + k) for k in range(columns)):
            rows += 1
        uncovered.difference_update((row + j, column + k) for j in range(rows) for k in range(columns))
        if rows:
            yield row, column, rows, columns


def _stretched(shape: Shape, offset: Vec2, across: int, down: int) -> Shape:
    """Return a tile's shape moved by `offset`. A box is also stretched to cover `across` by `down` tiles."""
    if isinstance(shape, Box):
        shape = replace(shape, width=shape.width * across, height=shape.height * down)
    return shape._moved(offset)
