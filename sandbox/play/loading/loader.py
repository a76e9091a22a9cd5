"""Loading a scene's class by running its file, together with the helper modules that it imports from its folder.

Each load has helper modules of its own. So an edited helper is run again, and two folders may each have a `_rules.py`.
"""

import functools
import importlib.abc
import importlib.machinery
import inspect
import sys
import threading
import types
import zlib
from collections.abc import Mapping, Sequence
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any, ClassVar

from sandbox.play.loading.files_read import FilesRead
from sandbox.play.loading.level_file import SOURCE_WITHOUT_RULES, LevelFile, level_path
from sandbox.play.loading.revisions import Revisions
from sandbox.play.loading.setup_calls import SetupCalls
from sandbox.play.scene.errors import SCENE_ERRORS, SceneError, locate_error
from sandbox.play.scene.scene import Scene
from sandbox.play.scene.user_code import PROGRAM_KEY, is_users_module

_importing = threading.RLock()
"""The lock that keeps one program's helper modules in `sys.modules` while that program loads."""


def load_scene(file: Path) -> type[Scene]:
    """Run a scene's file, and return the scene's class. Raise `SceneError` on a mistake."""
    return Program(file).load()


def program_of(scene: type[Scene]) -> "Program | None":
    """Return the program that a scene's class was loaded from, or None if the class was imported as usual."""
    program: Program | None = vars(scene).get(PROGRAM_KEY)
    return program


def file_of(scene: type[Scene]) -> Path | None:
    """Return the file that defines a scene's class, or None for a class that was typed at a prompt."""
    try:
        return Path(inspect.getfile(scene))
    except (OSError, TypeError):
        return None


def compiled(source: bytes, file: Path) -> types.CodeType:
    return compile(source, str(file), "exec", dont_inherit=True)


class Program:
    """One load of a scene's file and of its helper modules.

    `given` holds the contents of any source files that are not to be read from disk. The sources are compiled every
    time, because `importlib` would run stale bytecode after a quick edit that leaves a file's size unchanged.
    Only a program that `is_editable` can take live edits.
    """

    active: ClassVar["Program | None"] = None
    """The program whose helper modules are in `sys.modules`."""

    def __init__(self, file: Path, given: Mapping[Path, bytes] = {}, is_editable: bool = False) -> None:
        self.file, self._given = file, given
        self.sources: dict[Path, bytes | None] = {}
        """The contents of each source file as it was loaded. It is None for a file that was needed and is missing."""
        self.modules: dict[Path, types.ModuleType] = {}
        self.code: dict[Path, types.CodeType] = {}
        self.files_read = FilesRead()
        self.revisions = Revisions()
        self.setup_calls = SetupCalls(is_editable)

    @functools.cached_property
    def level(self) -> LevelFile:
        """The scene's level. A runner assigns its own, which lasts from one load to the next."""
        return LevelFile(self.file, self._given.get(level_path(self.file)))

    @property
    def newest_sources(self) -> dict[Path, bytes]:
        """The contents of each source file, including the edits that have gone live."""
        loaded = {file: source for file, source in self.sources.items() if source is not None}
        return {**loaded, **self.revisions.newest.sources}

    def load(self) -> type[Scene]:
        """Run the scene's file, and return the scene's class. Raise `SceneError` on a mistake."""
        module = types.ModuleType(f"_scene_{zlib.crc32(bytes(self.file)):x}")
        module.__file__ = str(self.file)
        try:
            with _importing:
                self.activate()
                sys.modules[module.__name__] = module
                self.exec_module(module)
        except SCENE_ERRORS as error:
            if isinstance(error, ModuleNotFoundError):  # Watch for the helper to be written.
                missing = self.file.parent.joinpath(*str(error.name).split(".")).with_suffix(".py")
                self.sources |= {} if missing.exists() else {missing: None}
            raise locate_error(error, self.file) from error

        classes = {item for item in vars(module).values() if isinstance(item, type)}
        classes = {item for item in classes if item.__module__ == module.__name__}
        scenes = [item for item in classes if issubclass(item, Scene) and not classes & set(item.__subclasses__())]
        if not scenes:
            advice = "a helper's file name should start with _"
            raise SceneError(f"it defines no class that extends Scene ({advice})", self.file)
        if len(scenes) > 1:
            names = ", ".join(sorted(scene.__name__ for scene in scenes))
            raise SceneError(f"it defines several scenes ({names}); give each a file of its own", self.file)
        setattr(scenes[0], PROGRAM_KEY, self)
        return scenes[0]

    def exec_module(self, module: types.ModuleType) -> None:
        """Run the source of the scene's module or of a helper."""
        file = Path(str(module.__file__))
        self.sources[file] = None  # If the file cannot be read, it is still watched.
        if file == self.file and file not in self._given and not file.exists() and self.level.exists:
            source = SOURCE_WITHOUT_RULES
        else:
            self.sources[file] = source = self._given[file] if file in self._given else file.read_bytes()
        self.modules[file], self.code[file] = module, compiled(source, file)
        setattr(module, PROGRAM_KEY, self)
        with self.setup_calls.recording():
            exec(self.code[file], vars(module))

    def spec_for(self, name: str) -> importlib.machinery.ModuleSpec | None:
        """Return the specification of a module or a package in the scene's folder, or None if there is none."""
        base = self.file.parent.joinpath(*name.split("."))
        for file in (base / "__init__.py", base.with_suffix(".py")):
            if file in self._given or file.is_file():
                loader, folders = _HelperLoader(self, name, file), [str(base)] if file.parent == base else None
                return spec_from_file_location(name, file, loader=loader, submodule_search_locations=folders)
        if base.is_dir() or any(base in file.parents for file in self._given):
            package = importlib.machinery.ModuleSpec(name, None, is_package=True)
            package.submodule_search_locations = [str(base)]
            return package
        return importlib.machinery.PathFinder.find_spec(name, [str(base.parent)])  # This finds a compiled module.

    def activate(self) -> None:
        """Make `import` find this program's helper modules, in place of those of another program."""
        if Program.active is not self:
            with _importing:
                _FINDER.swap(self)
                Program.active = self


class _HelperLoader(importlib.machinery.SourceFileLoader):
    """The loader of one helper module, which lets its program run the source."""

    def __init__(self, program: Program, name: str, file: Path) -> None:
        super().__init__(name, str(file))
        self.exec_module = program.exec_module  # type: ignore[method-assign]


class _HelperFinder(importlib.abc.MetaPathFinder):
    """The part of Python's import system that finds modules in the folder of the active program."""

    def __init__(self) -> None:
        self._names: set[str] = set()
        """The names that the active program's modules have in `sys.modules`."""
        self._added_path: list[str] = []
        """The scene's folder, if it had to be added to `sys.path`. A child process finds the helpers that way."""

    def swap(self, program: Program) -> None:
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
        sys.path[:] = [folder for folder in sys.path if folder not in self._added_path]
        self._added_path = [folder for folder in [str(program.file.parent)] if folder not in sys.path]
        sys.path += self._added_path
        loading = {name for name in self._names if _is_loading(sys.modules.get(name))}
        for name in self._names - loading:
            sys.modules.pop(name, None)
        own = {module.__name__: module for module in program.modules.values() if module.__name__ not in loading}
        sys.modules.update(own)
        self._names = loading | own.keys()

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        """Return a module from the scene's folder, unless Python finds one of that name elsewhere.

        A scene that is called `random` therefore hides no module.
        """
        program = Program.active
        if not program or (path is not None and name.rpartition(".")[0] not in self._names):
            return None
        if (spec := program.spec_for(name)) is None or (path is None and self._is_elsewhere(name, spec)):
            return None
        self._names.add(name)
        return spec

    def _is_elsewhere(self, name: str, ours: importlib.machinery.ModuleSpec) -> bool:
        """Return True if an ordinary import finds another module than `ours`. A helper yields only to a library."""
        found = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        if (other := next(filter(None, found), None)) is None or _place_of(other) == _place_of(ours):
            return False
        return not (name.startswith("_") and is_users_module({"__name__": name, "__file__": other.origin}))


def _is_loading(module: object) -> bool:
    """Return True if another thread is still importing a module, which must then stay in `sys.modules`."""
    return bool(getattr(getattr(module, "__spec__", None), "_initializing", False))


def _place_of(spec: Any) -> list[Path]:
    """Return the file of a module, or the folders of a package that has no file."""
    return [Path(place).resolve() for place in ([spec.origin] if spec.origin else spec.submodule_search_locations)]


_FINDER = _HelperFinder()
