"""Saving a level, and asking before anything that would lose the user's work."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path

from sandbox.app.editing.session import Session
from sandbox.app.widgets.question import Question, in_turn
from sandbox.document.schema import Document
from sandbox.play.editor.keeping import with_drawn
from sandbox.play.editor.recovery import Recovery
from sandbox.play.editor.scene_copies import copy_scene, file_for
from sandbox.play.loading.catalog import is_bundled, title_of
from sandbox.play.runner.internals import apply_level, tuning_of
from sandbox.play.scene.errors import SceneError
from sandbox.play.tuning.tuning import TuningSource

Then = Callable[[], object]
"""What happens once the user's work is safe, or has been given up."""


class Safekeeping:
    """The guard of one scene's level. `ask` opens a dialog, and `on_copied` is given the file of a new copy."""

    def __init__(
        self,
        file: Path,
        session: Session,
        folders: Sequence[Path],
        ask: Callable[[Question], None],
        on_copied: Callable[[Path], None],
    ) -> None:
        self._file, self._session, self._level, self._folders = file, session, session.level, folders
        self._ask, self._on_copied = ask, on_copied
        self._recovery = Recovery(self._level)

    def offer_recovery(self, then: Then) -> None:
        """If edits were left unsaved by a crash, offer them again. `then` follows if the user takes them."""
        if (document := self._recovery.left_behind()) is None:
            return

        def restore() -> None:
            self._replace_level("Restore", document)
            then()

        lines = [f"The sandbox stopped before your edits to {title_of(self._file.stem)} were saved."]
        answers = {"Restore": restore, "Discard": self._recovery.discard}
        self._ask(Question("Restore your unsaved edits?", lines, answers, can_cancel=False))

    def advance(self) -> None:
        """Keep the spare copy up to date, and ask the user to choose if the file has changed under their edits."""
        try:
            self._recovery.update()
        except OSError as error:
            self._session.notify(f"The spare copy of your edits cannot be written: {error}")
        if self._level.is_in_conflict:
            self._level.is_in_conflict = False
            lines = [f"{self._level.path.name} was changed by another program, and you have unsaved edits."]
            answers = {"Keep my edits": lambda: None, "Load the file": self._load_file}
            self._ask(Question("The level has changed on disk", lines, answers, can_cancel=False))

    def close(self) -> None:
        """Finish the spare copy, if that is possible."""
        with contextlib.suppress(OSError):
            self._recovery.flush()

    def prepare(self) -> None:
        """Get ready for edits."""
        self._recovery.prepare()

    # What was drawn during play

    @property
    def has_drawn(self) -> bool:
        run = self._session.time.run
        return bool(run.drawn.keys_in(run.world))

    def keep_drawn(self) -> None:
        """Add what was drawn during play to the level, and restart with it."""
        session, run = self._session, self._session.time.run
        session.open()
        document, keys, left_out = with_drawn(session.editor.document, run)
        if session.commit("Keep", lambda: document, keys):
            self.advance()
            session.runner.restart()
            lost = f", except for {left_out} that hold a body of the code" if left_out else ""
            session.notify(f"Kept in the level{lost}. F2 edits it.")

    def before_restarting(self, then: Then, again: int | None = None) -> None:
        """Ask about what was drawn during play, if anything. Pressing the key `again` gives it up."""
        if not self.has_drawn:
            then()
            return
        lines = ["It is not in the level yet. What you keep is there each time the scene starts."]
        answers = {"Keep": in_turn(self.keep_drawn, then), "Discard": in_turn(self._forget_drawn, then)}
        self._ask(Question("Keep what you drew?", lines, answers, keys={again: "Discard"} if again else {}))

    # Saving

    def before_leaving(self, then: Then) -> None:
        """Ask about what was drawn during play, and then about unsaved edits."""

        def ask_to_save() -> None:
            if not self._level.is_unsaved:
                then()
                return
            lines = [f"The level of {title_of(self._file.stem)} has edits that are not saved."]
            answers = {"Save": lambda: self.save(then), "Don't save": in_turn(self._give_up, then)}
            self._ask(Question("Save your level?", lines, answers))

        self.before_restarting(ask_to_save)

    def save(self, then: Then | None = None) -> None:
        """Save the level in place. A bundled scene, or one whose file cannot be written, is saved under a new name."""
        if is_bundled(self._file):
            self._save_as("This scene comes with the sandbox, so it is saved as your own copy.", then)
            return
        try:
            self._level.save()
        except (OSError, SceneError) as error:
            if not self._level.is_in_conflict:  # `advance` asks about a conflict.
                self._save_as(f"Not saved: {error}. Your edits can go into a copy.", then)
            return
        self._session.notify(f"Saved {self._level.path}")
        self.advance()
        if then:
            then()

    def _save_as(self, reason: str, then: Then | None) -> None:
        def save() -> None:
            file = file_for(question.name or "", self._folders)
            copy_scene(self._file, file, self._level.document or Document())
            if tuning_of(self._session.runner).unsaved:
                with contextlib.suppress(SceneError):  # The tuning file is damaged, and its copy is left as it is.
                    TuningSource(file).save(tuning_of(self._session.runner))
            self._give_up()
            then() if then else self._on_copied(file)

        self._ask(question := Question("Name your copy", [reason], {"Save": save}, name=f"my_{self._file.stem}"))

    def _replace_level(self, label: str, document: Document) -> None:
        """Put another level in force, as an edit that can be undone."""
        self._session.open()
        if self._session.commit(label, lambda: document):
            apply_level(self._session.runner)

    def _load_file(self) -> None:
        self._replace_level("Load the file", self._level.saved or Document())

    def _forget_drawn(self) -> None:
        self._session.time.run.drawn.clear()

    def _give_up(self) -> None:
        self._level.document = self._level.saved
        self._recovery.discard()
