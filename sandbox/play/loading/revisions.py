"""Revisions, which are the versions that a running scene's functions go through as the user edits them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, Self

from sandbox.play.loading.closures import Signature, closures_in, signature_of, without_lines

Place = tuple[Any, str]
"""An object and the name of one of its attributes, such as a function and `"__code__"`."""
ABSENT: Any = object()
"""The value of an attribute that does not exist in a revision."""


@dataclass(frozen=True, eq=False)
class Revision:
    """One version of a program's functions, described by how it differs from the program as it was loaded."""

    sources: Mapping[Path, bytes] = field(default_factory=dict)
    """The contents of the source files, where they have been edited."""
    assignments: Mapping[Place, Any] = field(default_factory=dict)
    closures: Mapping[Signature, CodeType] = field(default_factory=dict)
    """The code of the closures in the edited files."""


class Revisions:
    """The revisions of one program. The newest is in force, except while a step that an older one took is replayed.

    A revision changes the code of functions in place. Every bound method and imported name therefore follows it.
    """

    def __init__(self) -> None:
        self.newest = self._installed = Revision()
        self.functions: dict[Path, dict[Any, list[Any]]] = {}
        """For each file that has been edited, the function objects that each of its definitions has made."""
        self._originals: dict[Place, Any] = {}
        self._loaded_closures: dict[Signature, CodeType] = {}
        self._known_closures: set[CodeType] = set()  # Those of every version that `closures_in` has listed.

    def note_closures(self, loaded: CodeType, edited: CodeType) -> dict[Signature, CodeType]:
        """Note the closures of a file as it was loaded and as it has been edited, and return the edited ones."""
        before, after = closures_in(loaded), closures_in(edited)
        self._loaded_closures |= before
        self._known_closures.update(before.values(), after.values())
        return after

    def update_closure(self, function: FunctionType, revision: Revision) -> None:
        """Give a closure the code that it has in a revision. Any other function is left as it is."""
        if (old := function.__code__) in self._known_closures:
            closures = revision.closures if Path(old.co_filename) in revision.sources else self._loaded_closures
            if (new := closures.get(signature_of(old))) and without_lines(new) != without_lines(old):
                function.__code__ = new

    def using(self, revision: Revision) -> Self:
        """Put a revision in force for the length of a `with` block."""
        self.install(revision)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        self.install(self.newest)

    def install(self, revision: Revision) -> None:
        """Put a revision in force."""
        if revision is self._installed:
            return
        for owner, name in revision.assignments.keys() - self._originals.keys():
            self._originals[owner, name] = getattr(owner, name) if name[:2] == "__" else vars(owner).get(name, ABSENT)
        for (owner, name), value in {**self._originals, **revision.assignments}.items():
            if value is not ABSENT:
                setattr(owner, name, value)
            elif name in vars(owner):
                delattr(owner, name)
        self._installed = revision
