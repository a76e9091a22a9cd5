"""Live edits, which change the functions of a running scene without restarting it.

An edit is live if it changes only functions that take no part in setting the scene up. The scene's start is then the
same with the old code and with the new, so the run so far still makes sense.
"""

import dis
import functools
import gc
import inspect
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sandbox.play.loading.closures import Signature
from sandbox.play.loading.loader import Program, compiled
from sandbox.play.loading.revisions import ABSENT, Place, Revision
from sandbox.play.reloading.outline import Definition, Outline, outline_of
from sandbox.play.scene.user_code import names_in

SETUP_HOOKS = {"build", "tune"}


class _NeedsRestartError(Exception):
    """The signal that an edit cannot be live."""


def live_revision(program: Program, edited: Mapping[Path, bytes]) -> Revision | None:
    """Return the revision that gives a program the `edited` sources, or None if the edit needs a restart.

    None of the scene's code is run.
    """
    before, sources = program.newest_sources, {**program.revisions.newest.sources, **edited}
    if not (program.setup_calls.is_complete and edited.keys() <= program.modules.keys()):
        return None
    try:
        outlines = {file: _outline(source, file) for file, source in before.items()}
        for file, source in edited.items():
            for name, is_replaced in _changed_functions(outlines[file], _outline(source, file)):
                _check_change(program, list(outlines.values()), file, name, is_replaced)
        assignments = {place: value for file in sources for place, value in _assignments(program, file, sources[file])}
    except (_NeedsRestartError, SyntaxError, ValueError, AttributeError):  # The restart reports any mistake.
        return None
    closures: dict[Signature, types.CodeType] = {}
    for file, source in sources.items():
        closures |= program.revisions.note_closures(program.code[file], compiled(source, file))
    return Revision(sources, assignments, closures)


def _outline(source: bytes, file: Path) -> Outline:
    return outline_of(source, compiled(source, file))


def _changed_functions(before: Outline, after: Outline) -> Iterator[tuple[str, bool]]:
    """Yield the name of each function that an edit changes, adds or removes, and whether both versions have it."""
    if before.statements != after.statements:
        raise _NeedsRestartError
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
            raise _NeedsRestartError
        yield key[0], bool(old and new)


def _check_change(program: Program, outlines: list[Outline], file: Path, name: str, is_replaced: bool) -> None:
    """Raise `_NeedsRestartError` if something that the scene has already worked out may depend on a changed function.

    A function that is added or removed changes what its name refers to, so every mention of that name counts.
    """
    codes, short_name = program.setup_calls.codes, name.rpartition(".")[2]
    if is_replaced:
        affects_setup = any((code.co_filename, code.co_qualname) == (str(file), name) for code in codes)
    else:
        is_exported = name == short_name and any(outline.imports_all for outline in outlines)
        affects_setup = short_name in SETUP_HOOKS or is_exported or any(_reads(code, short_name) for code in codes)
    if affects_setup or short_name in _names_behind_wrappers(program, outlines):
        raise _NeedsRestartError


def _reads(code: types.CodeType, name: str) -> bool:
    """Return True if some code reads a variable or an attribute of this name."""
    return name in code.co_names and any(
        step.argval == name and not step.opname.startswith("STORE") and step.opcode in dis.hasname
        for step in dis.get_instructions(code)
    )


def _names_behind_wrappers(program: Program, outlines: list[Outline]) -> set[str]:
    """Return the names of the wrapped functions and of all that they reach. A wrapper may cache their results."""
    definitions = [definition for outline in outlines for definition in outline.definitions.values()]
    values = (value for module in program.modules.values() for value in vars(module).values())
    inner = (inspect.getattr_static(value, "__wrapped__", None) for value in values)
    names = {function.__name__ for function in inner if isinstance(function, types.FunctionType)}
    reached = [definition for definition in definitions if definition.is_wrapped or definition.node.name in names]
    while new := set[str]().union(*(names_in(definition.code) for definition in reached)) - names:
        names |= new
        reached = [definition for definition in definitions if definition.node.name in new]
    return names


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
                raise _NeedsRestartError
            yield (function, "__code__"), definition.code


def _place_of(module: types.ModuleType, qualified_name: str) -> Place:
    *classes, name = qualified_name.split(".")
    return functools.reduce(getattr, classes, module), name


def _new_function(module: types.ModuleType, owner: object, definition: Definition) -> types.FunctionType:
    """Return a function for an added definition. The only free variable that it can have is its class."""
    closure = tuple(types.CellType(owner) for _ in definition.code.co_freevars)
    return types.FunctionType(definition.code, vars(module), closure=closure)
