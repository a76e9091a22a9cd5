"""A spare copy of a level's unsaved edits, which is offered again after a crash."""

import contextlib
import hashlib
from pathlib import Path

import platformdirs

from sandbox.document.formats.level_json import parse_level, read_bytes
from sandbox.document.schema import Document
from sandbox.play.files import write_text
from sandbox.play.loading.level_file import LevelFile, Lines, level_text


def folder() -> Path:
    return platformdirs.user_state_path("physics-sandbox") / "unsaved"


class Recovery:
    """Keeps the spare copy of one level up to date."""

    def __init__(self, level: LevelFile) -> None:
        self._level, self._seen = level, (level.document, level.saved)
        self.path = folder() / f"{hashlib.sha256(bytes(level.path)).hexdigest()[:12]}-{level.path.name}"
        self._has_written = False
        self._lines: Lines = {}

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
        """Write the level if it has new unsaved edits, or delete the copy once it has none. This may raise OSError."""
        level, (document, saved) = self._level, self._seen
        if level.document is not document or level.saved is not saved:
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
