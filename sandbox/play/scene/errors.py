"""Errors in a user's files, reported with the file, the line and the cause."""

import traceback
from pathlib import Path

from sandbox.play.scene.user_code import is_scene_code

SCENE_ERRORS = (Exception, SystemExit)
"""The exceptions that are caught when a scene's code raises them, so that the program keeps running."""


class SceneError(Exception):
    """A mistake in a scene's code or in its tuning file.

    `cause` describes the mistake. `file` and `line` say where it is, and each is None if it is not known.
    """

    def __init__(self, cause: str, file: Path | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.file else self.cause

    @property
    def place(self) -> str:
        """The file and line as text, such as "cloth.toml line 4". It is empty if the file is not known."""
        return f"{self.file.name}{f' line {self.line}' if self.line else ''}" if self.file else ""


def locate_error(error: BaseException, file: Path | None) -> SceneError:
    """Convert an exception to a `SceneError` at the innermost line of its traceback that is in `file` or a helper."""
    if isinstance(error, SceneError):
        return error
    line, cause, own = None, str(error), str(file)
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename in (own, is_scene_code(frame) and frame.f_globals["__file__"]):
            file, line = Path(frame.f_code.co_filename), number
    if isinstance(error, SyntaxError) and error.filename:
        file, line, cause = Path(error.filename), error.lineno, error.msg
    if isinstance(error, AttributeError) and error.name == "level" and hasattr(error.obj, "_level"):
        cause = "this scene has no level yet; draw one in Edit (F2), or assign self.level before reading it"
    located = SceneError(f"{type(error).__name__}: {cause}" if cause else type(error).__name__, file, line)
    located.__cause__ = error
    return located
