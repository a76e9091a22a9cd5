"""A spare copy of a level's unsaved edits, which is offered again after a crash."""

import contextlib
import hashlib
import itertools
from pathlib import Path

import platformdirs

from sandbox.document.formats.export_json import thing_data
from sandbox.document.formats.level_json import parse_level, read_bytes
from sandbox.document.schema import Document
from sandbox.play.files import JsonLine, write_text
from sandbox.play.loading.level_file import LevelFile, Lines, level_text

MAX_NEW_LINES = 50
"""The most things whose text one call of `Recovery.update` works out. That takes about 3 ms."""


def folder() -> Path:
    return platformdirs.user_state_path("physics-sandbox") / "unsaved"


class Recovery:
    """Keeps the spare copy of one level up to date."""

    def __init__(self, level: LevelFile) -> None:
        self._level, self._seen = level, (level.document, level.saved)
        self.path = folder() / f"{hashlib.sha256(bytes(level.path)).hexdigest()[:12]}-{level.path.name}"
        self._has_written = False
        self._lines: Lines = {}

    @property
    def _is_behind(self) -> bool:
        """Whether the level or its file has changed since the copy was last brought up to date."""
        return self._level.document is not self._seen[0] or self._level.saved is not self._seen[1]

    def left_behind(self) -> Document | None:
        """Return the edits that were never saved, if there are any that differ from the level."""
        with contextlib.suppress(OSError, ValueError):
            if (document := parse_level(read_bytes(self.path))) != (self._level.document or Document()):
                return document
        return None

    def prepare(self) -> None:
        """Work out the text of the level's things, so that the first edit of a large level is as quick as the rest."""
        level_text(self._level.document or Document(), self._lines)

    def update(self) -> None:
        """Work towards `flush`. An edit of many things takes several calls, so that no frame waits for it."""
        if self._is_behind and (document := self._level.document):
            lines = self._lines
            new = ((key, one) for key, one in document.things.items() if key not in lines or lines[key][0] is not one)
            lines |= {key: (one, JsonLine.of(thing_data(one))) for key, one in itertools.islice(new, MAX_NEW_LINES)}
            if next(new, None) and self._level.is_unsaved:
                return
        self.flush()

    def flush(self) -> None:
        """Write the level if it has new unsaved edits, or delete the copy once it has none. This may raise OSError."""
        if self._is_behind:
            level = self._level
            self._seen = level.document, level.saved
            if level.document and level.is_unsaved:
                write_text(self.path, level_text(level.document, self._lines))
                self._has_written = True
            elif self._has_written:
                self.discard()

    def discard(self) -> None:
        """Delete the copy."""
        self._has_written = False
        self.path.unlink(missing_ok=True)
