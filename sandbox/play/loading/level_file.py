"""The level file beside a scene, which holds what was built with the mouse."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from sandbox.document.builder import Builder
from sandbox.document.formats.export_json import level_data, thing_data
from sandbox.document.formats.level_json import parse_level, read_bytes
from sandbox.document.loading import build_level
from sandbox.document.schema import Document, Key, Thing
from sandbox.physics.base import errors
from sandbox.physics.world import World
from sandbox.play.files import JsonLine, json_text, write_text
from sandbox.play.scene.errors import SceneError
from sandbox.play.watch import is_recent, time_of_change

SUFFIX = ".level.json"
SOURCE_WITHOUT_RULES = b'''from sandbox import Scene


class Rules(Scene):
    """A level that was built with the mouse."""

    def build(self):
        """The level is in self.world already. Find its things by name, as in self.level["door"]."""
'''
"""The source that stands in for the Python file of a scene that has only a level file."""

Lines = dict[Key, tuple[Thing, JsonLine]]


def level_path(scene_file: Path) -> Path:
    return scene_file.with_name(scene_file.stem + SUFFIX)


def scene_path(file: Path) -> Path:
    """Return the path by which a scene is known, given either of its files. That is the path of its Python file."""
    return file.with_name(file.name.removesuffix(SUFFIX) + ".py") if file.name.endswith(SUFFIX) else file


def scene_exists(scene_file: Path) -> bool:
    return scene_file.is_file() or level_path(scene_file).is_file()


def level_text(document: Document, lines: Lines | None = None) -> str:
    """Return the text of a level file, which has one object on each line.

    `lines` keeps the line of each thing from one call to the next, so that only what has changed is written anew.
    """
    lines, listed = {} if lines is None else lines, dict[str, Any]()
    for key, thing in document.things.items():
        if key not in lines or lines[key][0] is not thing:
            lines[key] = thing, JsonLine.of(thing_data(thing))
        listed.setdefault(key[0], []).append(lines[key][1])
    heads: Any = {name: getattr(document, name)[:1] for name in listed}  # These keep the places of the lists.
    return json_text(level_data(replace(document, **heads)) | listed)


class LevelFile:
    """A scene's level: the last good contents of its file, and any edits that have not been saved.

    `contents` stand in for those of the file, in a worker that runs another process's scene.
    """

    def __init__(self, scene_file: Path, contents: bytes | None = None) -> None:
        self.path = level_path(scene_file)
        self.saved: Document | None = None
        """The level that the file last held, or None if there has been no good file."""
        self.error: SceneError | None = None
        """What is wrong with the file at present."""
        self.is_in_conflict = False
        """Whether the file has changed while there were unsaved edits, and the user has yet to choose."""
        self._contents: bytes | None = None
        self._changed_at = time_of_change(self.path)
        self._take(self._read() if contents is None else contents, is_checked=False)
        self.document: Document | None = self.saved
        """The level that the scene is built with."""

    @property
    def exists(self) -> bool:
        """Whether the scene has a level, even if it is damaged."""
        return self.document is not None or self.error is not None

    @property
    def is_unsaved(self) -> bool:
        return self.document is not self.saved and (self.document or Document()) != (self.saved or Document())

    def poll(self) -> bool:
        """Read the file if it has changed. Return True if that has changed `document`.

        Unsaved edits stay in force. So does the level of a file that has been deleted, which is then unsaved.
        """
        changed_at, self._changed_at = self._changed_at, time_of_change(self.path)
        if self._changed_at == changed_at and not is_recent(changed_at) and not self.error:
            return False
        before, had_edits = self.saved, self.is_unsaved
        self._take(self._read(), is_checked=True)
        if self.saved is before or self.saved == self.document:
            self.is_in_conflict &= self.is_unsaved
            return False
        if had_edits or self.saved is None:
            self.is_in_conflict = self.saved is not None
            return False
        self.document = self.saved
        return True

    def save(self) -> None:
        """Write the level to its file. Raise `SceneError` if that would overwrite a damaged file or another's edit."""
        self.poll()
        if self.error:
            raise SceneError(f"it is left as it is, as it is damaged ({self.error.cause})", self.path)
        if self.is_in_conflict:
            raise SceneError("it has been changed by another program", self.path)
        self.document = self.document or Document()
        write_text(self.path, level_text(self.document))
        self.saved, self._contents = self.document, self._read()

    def _read(self) -> bytes | None:
        try:
            return read_bytes(self.path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            self.error = SceneError(f"it cannot be read: {error.strerror}", self.path)
            return self._contents

    def _take(self, contents: bytes | None, is_checked: bool) -> None:
        """Note the file's contents. With `is_checked`, they count as good only if a world accepts all their things."""
        if contents == self._contents:
            return
        self._contents = contents
        try:
            document = None if contents is None else parse_level(contents)
            if document and is_checked:
                with errors.without_warnings():
                    build_level(Builder(World(), self.path.parent), document)
            self.saved, self.error = document, None
        except ValueError as error:
            self.error = SceneError(str(error), self.path)
