"""The tracking of tuning values that the user has changed but not saved."""

import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from sandbox.app.widgets.question import Question, in_turn
from sandbox.play.loading.catalog import is_bundled, title_of
from sandbox.play.scene.errors import SceneError
from sandbox.play.tuning.tuning import Tuning, TuningSource

MAX_LISTED = 6


class Unsaved:
    """The unsaved values of each scene, and the dialog that offers to save them on quitting.

    The values are kept when a scene is closed, and applied again when that scene is reopened.
    """

    def __init__(self) -> None:
        self._tunings: dict[Path, Tuning] = {}
        self._touched: dict[Path, set[str]] = {}

    @property
    def scenes(self) -> list[Path]:
        """The scenes with unsaved changes made in the panel.

        Values from `--set` or from a recording do not count, because the user can easily supply them again.
        """
        return [scene for scene, tuning in self._tunings.items() if self._touched[scene] & tuning.unsaved.keys()]

    def keep(self, scene: Path, tuning: Tuning, touched: Iterable[str]) -> None:
        """Store a scene's tuning, and the names of the values that the user changed in the panel."""
        self._tunings[scene] = tuning
        self._touched.setdefault(scene, set()).update(touched)

    def values_for(self, scene: Path) -> dict[str, Any]:
        """Return a scene's unsaved values, except those that have since been edited in the tuning file."""
        tuning = self._tunings.get(scene)
        return dict(tuning.with_file(TuningSource(scene).read()).unsaved) if tuning else {}

    def question(self, then: Callable[[], object]) -> Question:
        """Return the dialog that offers to save the values. `then` is called unless the user cancels."""
        lines = [f"{title_of(file.stem)}: {', '.join(self._tunings[file].unsaved)}" for file in self.scenes]
        if len(lines) > MAX_LISTED:
            lines[MAX_LISTED - 1 :] = [f"and {len(lines) - MAX_LISTED + 1} more scenes"]
        answers = {"Save": in_turn(self._save, then), "Don't save": then}
        return Question("Save your changes before quitting?", lines, answers)

    def report(self) -> None:
        """Print, for each scene with unsaved changes, the command that opens the scene with those changes."""
        for scene in self.scenes:
            values = self._tunings[scene].unsaved
            settings = [word for name, value in values.items() for word in ("--set", f"{name}={_format_value(value)}")]
            command = shlex.join(["sandbox", "play", scene.stem if is_bundled(scene) else str(scene), *settings])
            print(f"sandbox: changes were not saved. To have them again:\n  {command}", file=sys.stderr)

    def _save(self) -> None:
        """Write each changed scene's tuning file. Raise ValueError at the first failure."""
        for scene in self.scenes:
            try:
                TuningSource(scene).save(self._tunings[scene])
            except (OSError, SceneError) as error:
                raise ValueError(f"Not saved: {error}") from None
            del self._tunings[scene]


def _format_value(value: Any) -> str:
    """Return a value in the form that `--set` takes."""
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
