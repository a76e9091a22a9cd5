"""Live edits, which change the functions of a running scene without restarting it.

An edit is live if it changes only functions that do not run before the first step. The scene's start is then the same
with the old code and with the new, so the run so far still makes sense.
"""

import contextlib
import functools
import gc
import sys
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sandbox.physics.base import errors
from sandbox.play.history.log import Log
from sandbox.play.history.run import Run
from sandbox.play.reloading.outline import Definition, Outline, outline_of
from sandbox.play.scene.errors import SCENE_ERRORS
from sandbox.play.scene.loader import Program, compiled
from sandbox.play.scene.revisions import ABSENT, Place, Revision


class _NeedsRestart(BaseException):
    """The signal that an edit cannot be live. It is no `Exception`, so that the scene's own code does not catch it."""


def live_revision(program: Program, edited: Mapping[Path, bytes], log: Log) -> Revision | None:
    """Return the revision that gives a program the `edited` sources, or None if the edit needs a restart.

    `log` supplies the values and the seed with which the run began.
    """
    before, sources = program.newest_sources, {**program.revisions.newest.sources, **edited}
    if not edited.keys() <= program.modules.keys():
        return None
    try:
        changed, removed = set[tuple[str, str]](), set[tuple[str, str]]()
        for file, source in edited.items():
            for name, is_removed in _changed_functions(_outline(before[file], file), _outline(source, file)):
                (removed if is_removed else changed).add((str(file), name))
        if changed or removed:
            _check_start(Program(program.file, before | sources), changed, log)
        if removed:
            _check_start(Program(program.file, before), removed, log)
        assignments = {place: value for file in sources for place, value in _assignments(program, file, sources[file])}
    except (_NeedsRestart, *SCENE_ERRORS):  # If the new code has a mistake, the restart reports it.
        return None
    return Revision(sources, assignments)


def _outline(source: bytes, file: Path) -> Outline:
    return outline_of(source, compiled(source, file))


def _changed_functions(before: Outline, after: Outline) -> Iterator[tuple[str, bool]]:
    """Yield the name of each function that an edit changes, adds or removes, and whether the edit removes it."""
    if before.statements != after.statements:
        raise _NeedsRestart
    every = before.definitions | after.definitions
    for key, definition in every.items():
        old, new = before.definitions.get(key), after.definitions.get(key)
        if old and new and old.text == new.text:
            continue
        if old and new:
            is_possible = old.header == new.header and not new.is_wrapped
        else:  # Python treats names that start with two underscores specially.
            is_special = definition.node.decorator_list or definition.node.name.startswith("__")
            is_possible = not is_special and (key[0], 1) not in every
        if not is_possible:
            raise _NeedsRestart
        yield key[0], new is None


def _check_start(trial: Program, functions: set[tuple[str, str]], log: Log) -> None:
    """Load and build a scene, and raise `_NeedsRestart` as soon as that calls one of the functions.

    Each function is given by its file and its qualified name.
    """

    def on_event(frame: types.FrameType, event: str, argument: object) -> None:
        if event == "call" and (frame.f_code.co_filename, frame.f_code.co_qualname) in functions:
            raise _NeedsRestart

    profiler, token = sys.getprofile(), errors.listener.set(lambda message: None)
    sys.setprofile(on_event)
    try:
        with contextlib.redirect_stdout(None):
            Run(trial.load(), log.values, log.seed, log.held)
    finally:
        sys.setprofile(profiler)
        errors.listener.reset(token)


def _assignments(program: Program, file: Path, source: bytes) -> Iterator[tuple[Place, Any]]:
    """Yield the assignments that give a loaded module the functions of a new source.

    A function that has not changed gets new code too, because its line numbers may have moved.
    """
    module, known = program.modules[file], program.revisions.functions
    loaded = outline_of(program.sources[file] or b"", program.code[file]).definitions
    if file not in known:
        users = gc.get_referrers(*(definition.code for definition in loaded.values()))
        functions = [user for user in users if isinstance(user, types.FunctionType)]
        known[file] = {key: [f for f in functions if f.__code__ is item.code] for key, item in loaded.items()}
    definitions = _outline(source, file).definitions
    for key in loaded.keys() - definitions.keys():
        yield _place_of(module, key[0]), ABSENT
    for key, definition in definitions.items():
        if key not in loaded:
            place = _place_of(module, key[0])
            function = known[file].setdefault(key, [_new_function(module, place[0], definition)])[0]
            yield place, function
        if key not in loaded or definition.header != loaded[key].header:
            positional, named = definition.defaults()
            for function in known[file][key]:
                yield (function, "__defaults__"), positional
                yield (function, "__kwdefaults__"), named
        for function in known[file][key]:
            if function.__code__.co_freevars != definition.code.co_freevars:  # The first use of `super` does this.
                raise _NeedsRestart
            yield (function, "__code__"), definition.code


def _place_of(module: types.ModuleType, qualified_name: str) -> Place:
    *classes, name = qualified_name.split(".")
    return functools.reduce(getattr, classes, module), name


def _new_function(module: types.ModuleType, owner: object, definition: Definition) -> types.FunctionType:
    """Return a function for an added definition. The only free variable that it can have is its class."""
    closure = tuple(types.CellType(owner) for _ in definition.code.co_freevars)
    return types.FunctionType(definition.code, vars(module), closure=closure)
