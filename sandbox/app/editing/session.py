"""The editing of one scene's level, and how it is kept in step with the scene's runner."""

import time
from collections.abc import Callable, Iterable

from sandbox.document.schema import Document, Key, Options
from sandbox.play.editor.editor import Editor
from sandbox.play.editor.staging import preview_for
from sandbox.play.loading.level_file import scene_path
from sandbox.play.runner.internals import apply_level, level_of, time_control_of
from sandbox.play.runner.runner import Runner
from sandbox.play.scene.errors import SceneError

PATIENCE = 10
"""The scene is built again once the user has paused for this many times as long as the last build took.

So a small scene follows each edit at once, and a large one never interrupts a run of edits.
"""
REPLAY_BUDGET = 0.006
"""The time in each frame for which What if replays the recorded input, in seconds."""
MANY_PARTICLES = 30_000
"""The number of particles of liquid from which a level is unlikely to run in real time."""


class Session:
    """The `Editor` of a scene's level. It outlasts a spell of play, and so does its history."""

    def __init__(self, runner: Runner, notify: Callable[[str], None]) -> None:
        self.runner, self.level, self.notify = runner, level_of(runner), notify
        self.time = time_control_of(runner)
        self.error: SceneError | None = None
        """The error that the scene's code raises with the level as it is."""
        self._editor: Editor | None = None
        self._is_outdated = False
        """Whether the things that the code makes, and the paths of What if, have yet to follow an edit."""
        self._idle_seconds = self._build_seconds = 0.0
        self._settings: Options = {}
        """The level's world settings that the preview was built with. The paths of jets depend on its gravity."""

    @property
    def editor(self) -> Editor:
        assert self._editor is not None
        return self._editor

    def open(self) -> None:
        """Build the preview of the level as it is now. Raise ValueError if the level is damaged."""
        if self.level.document is None and self.level.error:
            raise ValueError(str(self.level.error))
        document = self.level.document or (self._editor.document if self._editor else Document())
        start = time.perf_counter()
        preview, self.error = preview_for(self.runner, document)
        self._build_seconds, self._is_outdated = time.perf_counter() - start, False
        self._settings = document.world
        if self._editor:
            self._editor.adopt(preview)
        else:
            self._editor = Editor(preview)

    def commit(self, label: str, make: Callable[[], Document], selection: Iterable[Key] | None = None) -> bool:
        """Make an edit, and return True. If the edit is refused, tell the user why and return False."""
        before = self.editor.preview.count_particles(self.editor.document)
        try:
            self.editor.commit(label, make(), selection)
        except (TypeError, ValueError) as error:
            self.editor.cancel()
            self.refuse(error)
            return False
        if (count := self.editor.preview.count_particles(self.editor.document)) > max(before, MANY_PARTICLES):
            self.notify(f"Up to {count:,} particles may be slow to play. A larger spacing makes fewer.")
        self._publish()
        return True

    def refuse(self, error: Exception) -> None:
        """Tell the user why an edit cannot be made."""
        self.notify(str(error)[:1].upper() + str(error)[1:])

    def undo(self) -> None:
        self.notify(f"Undone: {label}" if (label := self.editor.undo()) else "There is nothing to undo")
        self._publish()

    def redo(self) -> None:
        self.notify(f"Redone: {label}" if (label := self.editor.redo()) else "There is nothing to redo")
        self._publish()

    def advance(self, seconds: float, is_busy: bool) -> None:
        """Follow edits to the scene's files and to the level, unless a gesture `is_busy`. Go on with any replay."""
        self._idle_seconds = 0.0 if is_busy else self._idle_seconds + seconds
        if not is_busy and self.runner.poll():
            self.open()
        elif self._is_outdated and self._idle_seconds > PATIENCE * self._build_seconds:
            if self.time.what_if:
                apply_level(self.runner)
            self._is_outdated = False
            if scene_path(self.level.path).is_file() or self.editor.document.world != self._settings:
                self.open()
        self.time.catch_up(REPLAY_BUDGET)

    @property
    def is_settled(self) -> bool:
        """Whether the picture will stay as it is until the user acts."""
        return not self._is_outdated and self.time.goal is None

    def _publish(self) -> None:
        """Make the editor's document the one that the scene is built with."""
        document = self.editor.document
        if document is not self.level.document and (self.level.document or self.editor.done):
            self.level.document, self._is_outdated, self._idle_seconds = document, True, 0.0
