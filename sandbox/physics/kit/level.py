"""Levels typed as text: one character a tile."""

import json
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
from sandbox.physics.base.errors import suggestion
from sandbox.physics.base.handles import CopiedByReference
from sandbox.physics.base.vec2 import Point, Vec2
from sandbox.physics.bodies.body import Bodies
from sandbox.physics.bodies.creation import create_bodies
from sandbox.physics.geometry.shapes import Box, Shape, check_shape

EMPTY = " .\xa0"
MAX_TILES = 1_000_000

Cell = tuple[int, int]
"""A row from the top, and a column."""
Legend = Mapping[str, Mapping[str, Any] | None]


class Level(CopiedByReference):
    """What `World.add_level` made. `low` and `high` are its corners, in metres."""

    __slots__ = ("_bodies", "_points", "high", "low")

    def __init__(self, low: Vec2, high: Vec2, points: dict[str, list[Vec2]], bodies: dict[str, Bodies]) -> None:
        self.low, self.high, self._points, self._bodies = low, high, points, bodies

    def points(self, symbol: str) -> list[Vec2]:
        """The centres of a symbol's tiles, in reading order."""
        return list(self._points[self._check_symbol(symbol)])

    def bodies(self, symbol: str) -> Bodies:
        """One for each group of its tiles that touch, in reading order."""
        return self._bodies[self._check_symbol(symbol)]

    def _check_symbol(self, symbol: str) -> str:
        if symbol not in self._points:
            raise ValueError(f"{checks.shown(symbol)} is not in the level's legend{suggestion(symbol, self._points)}")
        return symbol


def add_level(state: State, source: str | Path, legend: Legend, tile: float, origin: Point) -> Level:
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
                motion = {"position": middle, "angle": 0.0, "velocity": (0, 0), "spin": 0.0}
                body_rows[symbol].append(create_bodies(state, shapes, None, motion, options))
    except (TypeError, ValueError) as error:
        for table, saved in before:
            table.restore(saved)
        raise type(error)(f"in the legend for {symbol!r}: {error}") from None
    points = {symbol: [center(*cell) for cell in found] for symbol, found in cells.items()}
    bodies = {symbol: Bodies(state, np.array(found, np.intp)) for symbol, found in body_rows.items()}
    return Level(low, low + Vec2(columns, rows) * tile, points, bodies)


def _check_legend(legend: Any) -> list[str]:
    if not isinstance(legend, Mapping):
        raise TypeError(f'legend must give each symbol its options, as in {{"#": {{}}}}; got {checks.shown(legend)}')
    for symbol, options in legend.items():
        if not isinstance(symbol, str) or len(symbol) != 1 or symbol.isspace():
            raise ValueError(f"a symbol of the legend must be one character, got {checks.shown(symbol)}")
        if options is not None and not isinstance(options, Mapping):
            raise TypeError(f"the legend for {symbol!r} must be body options or None, got {checks.shown(options)}")
    return list(legend)


def _parse(source: Any, symbols: list[str]) -> tuple[dict[str, list[Cell]], Cell]:
    """Where each symbol is, and the size. Blank ends do not count, nor a letter's case unless the legend has both."""
    if isinstance(source, Path):
        try:
            with source.open("rb") as stream:
                contents = stream.read(8 * MAX_TILES)
            name, text = source.name, contents.decode(json.detect_encoding(contents))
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
    """Those that share a side."""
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
    """Whether it is a box that reaches the next tile's, across and down."""
    if not isinstance(shape, Box) or shape.angle:
        return False, False
    return abs(shape.width - tile) < 1e-9, abs(shape.height - tile) < 1e-9


def _rectangles(group: list[Cell], across: bool, down: bool) -> Iterator[tuple[int, int, int, int]]:
    """Rectangles that cover it, each grown first to the right and then downwards: top, left, rows, columns."""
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
    if isinstance(shape, Box):
        shape = replace(shape, width=shape.width * across, height=shape.height * down)
    return shape._moved(offset)
