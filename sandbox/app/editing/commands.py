"""The commands of Edit mode. One table serves the keyboard, the menu of the right button, and the help."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
import pygame

from sandbox.app.devices.display import CONTROL
from sandbox.app.devices.keyboard import is_letter, key_name, standard_key
from sandbox.app.editing.snapping import grid_step
from sandbox.app.editing.stage import Stage
from sandbox.document.schema import Document, Key
from sandbox.document.transforms import Transform, shifted
from sandbox.physics.base.checks import SIZE, Floats
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.geometry.shapes import Box
from sandbox.play.editor import edits, outlines
from sandbox.play.editor.handles import frame_of
from sandbox.play.editor.moving import transformed

NUDGES = {pygame.K_LEFT: (-1, 0), pygame.K_RIGHT: (1, 0), pygame.K_UP: (0, 1), pygame.K_DOWN: (0, -1)}
DUPLICATE_PLACES = [(count * x, count * y) for count in range(1, 5) for x, y in ((1, 0), (-1, 0), (0, 1))]
"""The places that are tried for a duplicate, in order, as multiples of its own width and height."""


@dataclass(frozen=True)
class Command:
    """Something that the user can ask for, with its shortcut. `key` is a character, or one of pygame's key codes."""

    label: str
    key: str | int
    run: Callable[[], object]
    ctrl: bool = False
    shift: bool = False
    is_enabled: Callable[[], object] = lambda: True

    @property
    def shortcut(self) -> str:
        if isinstance(self.key, str):
            name = self.key.upper() if self.ctrl else key_name(self.key)
        else:
            name = pygame.key.name(self.key).capitalize()
        return f"{CONTROL}+" * self.ctrl + "Shift+" * self.shift + name

    def matches(self, event: pygame.Event) -> bool:
        modifiers = getattr(event, "mod", 0)
        if (bool(modifiers & (pygame.KMOD_CTRL | pygame.KMOD_GUI)), bool(modifiers & pygame.KMOD_SHIFT)) != (
            self.ctrl,
            self.shift,
        ):
            return False
        if self.ctrl and isinstance(self.key, str):
            return is_letter(event, self.key)
        return standard_key(event) == (ord(self.key) if isinstance(self.key, str) else self.key)


class Commands:
    """The commands that act on the selection. `menu` has those of the right button's menu, in groups."""

    clipboard: ClassVar[tuple[Document, Path] | None] = None
    """What was last copied, and the folder of its level. It outlasts the scene, so it can be pasted into another."""

    def __init__(self, stage: Stage, mouse_point: Callable[[], Vec2]) -> None:
        self._stage, self._session, self._mouse_point = stage, stage.session, mouse_point
        selection = lambda: stage.editor.selection  # noqa: E731
        on_selection = partial(Command, is_enabled=selection)
        self.undo = Command("Undo", "z", self._session.undo, ctrl=True, is_enabled=lambda: stage.editor.done)
        self.redo = Command("Redo", "y", self._session.redo, ctrl=True, is_enabled=lambda: stage.editor.undone)
        self.menu = [
            [self.undo, self.redo],
            [
                on_selection("Cut", "x", self._cut, ctrl=True),
                on_selection("Copy", "c", self._copy, ctrl=True),
                Command("Paste", "v", self._paste, ctrl=True, is_enabled=lambda: Commands.clipboard),
                on_selection("Duplicate", "d", self._duplicate, ctrl=True),
                on_selection("Delete", pygame.K_DELETE, self._delete),
            ],
            [
                on_selection("Flip sideways", "x", partial(self._flip, False)),
                on_selection("Flip upside down", "x", partial(self._flip, True), shift=True),
            ],
            [
                Command("Select all", "a", lambda: stage.editor.select(stage.editor.document.things), ctrl=True),
                on_selection("Select joined parts", "j", self._select_joined, ctrl=True),
            ],
        ]
        self.all = [
            *(command for group in self.menu for command in group),
            Command("Redo", "z", self._session.redo, ctrl=True, shift=True),
            on_selection("Delete", pygame.K_BACKSPACE, self._delete),
            *(on_selection("Nudge", key, partial(self._nudge, way)) for key, way in NUDGES.items()),
        ]

    def _part(self) -> Document:
        return edits.copied(self._stage.editor.document, self._stage.editor.selection)

    def _copy(self) -> bool:
        if not (part := self._part()).things:
            self._session.notify("A joint is copied with its bodies, so select those too")
            return False
        Commands.clipboard = part, self._session.level.path.parent
        return True

    def _cut(self) -> None:
        if self._copy():
            self._delete()

    def _paste(self) -> None:
        """Add what was copied, with its middle at the mouse. It moves by whole cells of the grid."""
        assert Commands.clipboard is not None
        (part, source), folder = Commands.clipboard, self._session.level.path.parent
        part = edits.with_sprite_files(part, lambda file: edits.path_from(folder, (source / file).resolve()))
        low, high = _bounds_of(part)
        step = grid_step(self._stage.view)
        self._add("Paste", part, (((self._mouse_point() - (low + high) / 2) / step) + (0.5, 0.5)), step)

    def _duplicate(self) -> None:
        """Add a copy beside the selection. A place that is free, and then one that is in view, is preferred."""
        if not (part := self._part()).things:
            return
        (low, high), view, world = _bounds_of(part), self._stage.view, self._stage.editor.preview.world
        step = grid_step(view)
        cells = np.maximum(np.ceil((high - low) / step - 1e-6), 1)
        inside = Box(*np.clip(0.98 * (high - low), SIZE.low, SIZE.high))  # Bodies that only touch do not count.

        def drawbacks(place: tuple[int, int]) -> tuple[bool, bool]:
            middle = (low + high) / 2 + cells * place * step
            pixel, is_taken = view.to_pixels(middle), len(world.overlapping(inside, middle, sensors=False)) > 0
            return is_taken, bool((pixel < 0).any() or (pixel > view.size).any())

        self._add("Duplicate", part, Vec2(*cells * min(DUPLICATE_PLACES, key=drawbacks)), step)

    def _add(self, label: str, part: Document, cells: Vec2, step: float) -> None:
        keys: set[Key] = set()

        def added() -> Document:
            document, new = edits.pasted(self._stage.editor.document, shifted(part, [n // 1 * step for n in cells]))
            keys.update(new)
            return document

        self._session.commit(label, added, keys)

    def _delete(self) -> None:
        editor = self._stage.editor
        self._session.commit("Delete", lambda: edits.deleted(editor.document, editor.selection))

    def _transform(self, label: str, transform: Transform) -> None:
        editor = self._stage.editor
        self._session.commit(label, lambda: transformed(editor.document, editor.selection, transform))

    def _flip(self, is_vertical: bool) -> None:
        selected = self._stage.selected
        self._transform("Flip", frame_of(selected.document, selected.things, selected.segments).flipping(is_vertical))

    def _nudge(self, direction: tuple[int, int]) -> None:
        self._transform("Move", Transform(Vec2(*direction) * grid_step(self._stage.view)))

    def _select_joined(self) -> None:
        editor = self._stage.editor
        editor.select(edits.connected(editor.document, editor.selection))


def _bounds_of(part: Document) -> tuple[Floats, Floats]:
    return outlines.bounds_of(line for thing in part.things.values() for line in outlines.outline_of(part, thing))
