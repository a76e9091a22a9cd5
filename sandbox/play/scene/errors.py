"""Mistakes in a user's files, told by file, line and cause."""

import traceback
from pathlib import Path

SCENE_ERRORS = (Exception, SystemExit)
"""What a scene's code may raise without taking the program down."""


class SceneError(Exception):
    """What is wrong with a scene or its tuning file: its `cause` in words, and a `file` and `line`, or None."""

    def __init__(self, cause: str, file: Path | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.file else self.cause

    @property
    def place(self) -> str:
        """Such as "cloth.toml line 4"."""
        return f"{self.file.name}{f' line {self.line}' if self.line else ''}" if self.file else ""


def locate_error(error: BaseException, file: Path | None) -> SceneError:
    """Place an exception at the last line of the scene's own file that it passed through."""
    if isinstance(error, SceneError):
        return error
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == str(file)]
    line, cause = lines[-1] if lines else None, str(error)
    if isinstance(error, SyntaxError) and error.filename:
        file, line, cause = Path(error.filename), error.lineno, error.msg
    located = SceneError(f"{type(error).__name__}: {cause}" if cause else type(error).__name__, file, line)
    located.__cause__ = error
    return located
