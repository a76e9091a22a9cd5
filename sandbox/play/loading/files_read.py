"""Noting which data files a scene's code reads, such as levels and sprites, so that an edit to one reloads the scene.

A scene may read a file in many ways, so this module listens to Python's audit events, which all of them raise.
"""

import functools
import os
import sys
import traceback
import zlib
from pathlib import Path
from typing import Any

from sandbox.physics.geometry.pictures import SPRITE_EVENT
from sandbox.play.scene.user_code import PROGRAM_KEY, is_library_file
from sandbox.play.watch import is_recent, time_of_change

_EVENTS = frozenset({"open", "os.rename", SPRITE_EVENT})
_IGNORED_READERS = (__name__, "importlib.", "sandbox.jit.", "sandbox.play.loading.loader", "linecache")
"""The modules whose reading of files is no part of the scene, even if the scene's code is further up the stack."""


class FilesRead:
    """The data files that one program has read. A file that the program also writes is left out, as it is output."""

    def __init__(self) -> None:
        self.is_outdated = False
        """Whether `poll` has found an edit to one of the files."""
        self._known: dict[Path, tuple[int | None, int | None]] = {}  # Each file's time of change, and its checksum.
        self._written: set[Path] = set()
        _listen()

    @property
    def files(self) -> list[Path]:
        return list(self._known)

    def note(self, file: Path, is_written: bool) -> None:
        if is_written:
            self._written.add(file)
            self._known.pop(file, None)
        elif file not in self._known and file not in self._written and not is_library_file(str(file)):
            self._known[file] = (time_of_change(file), _checksum(file))

    def poll(self) -> bool:
        """Return True if the contents of one of the files have changed since the last call."""
        is_edited = False
        for file, (changed_at, checksum) in self._known.items():
            if (now := time_of_change(file)) != changed_at or is_recent(now):
                self._known[file] = (now, _checksum(file))
                is_edited |= self._known[file][1] != checksum
        self.is_outdated |= is_edited
        return is_edited


def _checksum(file: Path) -> int | None:
    try:
        return zlib.crc32(file.read_bytes()) if time_of_change(file) else None
    except OSError:
        return None


@functools.cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    """Note a file that is about to be used, if the code of a scene is behind that."""
    if event not in _EVENTS or isinstance(name := arguments[event == "os.rename"], int):
        return
    for frame, _ in traceback.walk_stack(sys._getframe().f_back):
        if program := frame.f_globals.get(PROGRAM_KEY):
            is_written = event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
            program.files_read.note(Path(os.path.abspath(os.fsdecode(name))), bool(is_written))
            return
        if str(frame.f_globals.get("__name__")).startswith(_IGNORED_READERS):
            return
