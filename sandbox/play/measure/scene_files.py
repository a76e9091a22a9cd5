"""A scene's files as data, so that a worker runs the code that the caller saw, even if it has no such files."""

import ast
import atexit
import contextlib
import functools
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from sandbox.play import resources
from sandbox.play.loading.catalog import is_bundled
from sandbox.play.loading.level_file import level_text, scene_exists
from sandbox.play.loading.loader import Program
from sandbox.play.scene.scene import Scene
from sandbox.play.watch import read_or_none

MAX_DATA_BYTES = 2**26
"""The maximum total size of the data files that are sent. A worker needs its own copy of any further ones."""


@dataclass(frozen=True)
class SceneFiles:
    """The contents of a scene's files, each with its path relative to the scene's folder."""

    file: Path
    is_bundled: bool  # A worker has its own copy of the art of a bundled scene.
    sources: tuple[tuple[str, bytes], ...]  # The scene's code, that of its helper modules, and its level.
    data: tuple[tuple[str, bytes], ...]  # Its levels, sprites and sounds.

    def load(self) -> type[Scene]:
        """Run the sources, and return the scene's class. The data files are unpacked if the scene's file is missing."""
        folder = resources.SCENES if self.is_bundled else self.file.parent
        folder = folder if scene_exists(folder / self.file.name) else _unpacked(self.data)
        return Program(folder / self.file.name, {folder / name: source for name, source in self.sources}).load()


def files_of(program: Program) -> SceneFiles:
    """Return the files in a scene's folder that its program has read so far, or may go on to read.

    Those are the helper modules, and the files and folders that a string in the code names.
    """
    folder = program.file.parent
    sources = {file: source for file in folder.glob("_*.py") if (source := read_or_none(file))} | program.newest_sources
    if level := program.level.document:
        sources[program.level.path] = level_text(level).encode()
    named = [folder / text for source in program.newest_sources.values() for text in _strings_in(source)]
    data, room = {}, MAX_DATA_BYTES
    for path in dict.fromkeys([*program.files_read.files, *named]):
        with contextlib.suppress(OSError, ValueError):  # Most strings are no file's name.
            if folder in path.parents and ".." not in path.parts:
                for file in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
                    if file not in data and file.stat().st_size <= room:
                        data[file] = file.read_bytes()
                        room -= len(data[file])
    listed = (
        tuple((file.relative_to(folder).as_posix(), contents) for file, contents in files.items())
        for files in (sources, data)
    )
    return SceneFiles(program.file, is_bundled(program.file), *listed)


def _strings_in(source: bytes) -> list[str]:
    constants = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
    return [value for value in constants if isinstance(value, str)]


@functools.cache
def _unpacked(data: tuple[tuple[str, bytes], ...]) -> Path:
    """Write some files into a temporary folder that lasts as long as the process, and return the folder."""
    folder = Path(tempfile.mkdtemp(prefix="physics-sandbox-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, contents in data:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    return folder
