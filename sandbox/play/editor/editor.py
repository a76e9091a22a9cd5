"""The `Editor`, which holds the document that is being edited, the selection, and the history for undo."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sandbox.document.schema import Document, Key
from sandbox.play.editor.preview import Preview

MAX_UNDO = 1000
"""The number of edits that can be undone. Documents share their unchanged things, so each takes little memory."""


class Entry(NamedTuple):
    """One state that undo or redo can return to."""

    document: Document
    selection: frozenset[Key]
    label: str  # The name of the edit that led away from this state, or to it.


class Editor:
    """A document with its history. A gesture calls `show` as the mouse moves, and then `commit` or `cancel`.

    Only a document that the preview's world accepts is ever committed, so an edit cannot make a level that fails to
    load.
    """

    def __init__(self, preview: Preview) -> None:
        self.preview, self.document = preview, preview.document
        self.selection: frozenset[Key] = frozenset()
        self.undone: list[Entry] = []
        self.done: list[Entry] = []

    @property
    def selected(self) -> list[Any]:
        """The selected things as they are shown, in the document's order."""
        return [thing for key, thing in self.preview.document.things.items() if key in self.selection]

    def adopt(self, preview: Preview) -> None:
        """Go on with a new preview. If its document differs, as after a reload, that can be undone."""
        if preview.document != self.document:
            self.done, self.undone = [*self.done, Entry(self.document, self.selection, "Reload")], []
        self.preview, self.document = preview, preview.document
        self.select(self.selection)

    def select(self, keys: Iterable[Key]) -> None:
        self.selection = frozenset(
            key for key in keys if key in self.document.things and key not in self.document.owners
        )

    def show(self, document: Document, is_draft: bool = True) -> None:
        """Show a document without committing it. If the world refuses it, raise ValueError and show the last again.

        For a draft, liquids that are slow to pour stay as they are.
        """
        before = self.preview.document
        try:
            self.preview.show(document, is_draft)
        except (TypeError, ValueError) as error:
            self.preview.show(before, is_draft)
            raise ValueError(str(error)) from None

    def commit(self, label: str, document: Document, selection: Iterable[Key] | None = None) -> None:
        """Make a document the present one, as one edit that can be undone. Raise ValueError if the world refuses it."""
        if document == self.document:
            self.cancel()
        else:
            self.show(document, is_draft=False)
            self.done = [*self.done[1 - MAX_UNDO :], Entry(self.document, self.selection, label)]
            self.document, self.undone = document, []
        self.select(self.selection if selection is None else selection)

    def cancel(self) -> None:
        """Show the committed document again."""
        self.preview.show(self.document)

    def undo(self) -> str | None:
        """Take back the last edit, and return its label. Return None if there is none."""
        return self._move(self.done, self.undone)

    def redo(self) -> str | None:
        """Make the last edit that was undone again, and return its label. Return None if there is none."""
        return self._move(self.undone, self.done)

    def _move(self, source: list[Entry], target: list[Entry]) -> str | None:
        if not source:
            return None
        self.show(source[-1].document, is_draft=False)
        target.append(Entry(self.document, self.selection, source[-1].label))
        self.document, self.selection, label = source.pop()
        return label
