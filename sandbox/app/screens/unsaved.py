"""The tracking of tuning values that the user has changed but not saved."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pygame
from pygame import FRect

from sandbox.app.panels import overlays
from sandbox.app.widgets.ui import GAP, Ui
from sandbox.play.scene.catalog import is_bundled, title_of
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
        self._backdrop: pygame.Surface | None = None
        self._failure = ""

    @property
    def scenes(self) -> list[Path]:
        """The scenes with unsaved changes made in the panel.

        Values from `--set` or from a recording do not count, because the user can easily supply them again.
        """
        return [scene for scene, tuning in self._tunings.items() if self._touched[scene] & tuning.unsaved.keys()]

    @property
    def is_asking(self) -> bool:
        """Whether the dialog is open."""
        return self._backdrop is not None

    def keep(self, scene: Path, tuning: Tuning, touched: Iterable[str]) -> None:
        """Store a scene's tuning, and the names of the values that the user changed in the panel."""
        self._tunings[scene] = tuning
        self._touched.setdefault(scene, set()).update(touched)

    def values_for(self, scene: Path) -> dict[str, Any]:
        """Return a scene's unsaved values, except those that have since been edited in the tuning file."""
        tuning = self._tunings.get(scene)
        return dict(tuning.with_file(TuningSource(scene).read()).unsaved) if tuning else {}

    def ask(self, ui: Ui) -> None:
        """Open the dialog, over a still copy of the window."""
        self._backdrop, self._failure, ui.typing = ui.surface.copy(), "", None

    def frame(self, ui: Ui, events: Sequence[pygame.Event]) -> bool:
        """Draw the dialog and handle its buttons and keys. Return whether the app should quit."""
        assert self._backdrop is not None
        pygame.transform.scale(self._backdrop, ui.surface.size, ui.surface)
        lines = [(f"{title_of(file.stem)}: {', '.join(self._tunings[file].unsaved)}", "text") for file in self.scenes]
        if len(lines) > MAX_LISTED:
            lines[MAX_LISTED - 1 :] = [(f"and {len(lines) - MAX_LISTED + 1} more scenes", "muted")]
        lines += [(line, "error") for line in ui.wrap(self._failure, 412, 3)]
        box = overlays.draw_dialog(ui, "Save your changes before quitting?", (460, 124 + 22 * len(lines)))
        for number, (line, paint) in enumerate(lines):
            ui.text(line, (box.x + 24, box.y + 64 + 22 * number), paint, room=box.width - 48)
        keys = [event.key for event in events if event.type == pygame.KEYDOWN]
        button = FRect(box.right - 124, box.bottom - 52, 100, 32)
        saves = ui.button(button, "Save", lit=True) or pygame.K_RETURN in keys or pygame.K_KP_ENTER in keys
        if ui.button(button.move(-button.width - GAP, 0), "Cancel") or pygame.K_ESCAPE in keys:
            self._backdrop = None
        return ui.button(button.move_to(x=box.x + 24), "Don't save") or (saves and self._save())

    def report(self) -> None:
        """Print, for each scene with unsaved changes, the command that opens the scene with those changes."""
        for scene in self.scenes:
            values = self._tunings[scene].unsaved
            settings = [word for name, value in values.items() for word in ("--set", f"{name}={_format_value(value)}")]
            command = shlex.join(["sandbox", "play", scene.stem if is_bundled(scene) else str(scene), *settings])
            print(f"sandbox: changes were not saved. To have them again:\n  {command}", file=sys.stderr)

    def _save(self) -> bool:
        """Write each changed scene's tuning file, stopping at the first failure. Return whether all were written."""
        for scene in self.scenes:
            try:
                TuningSource(scene).save(self._tunings[scene])
            except (OSError, SceneError) as error:
                self._failure = f"Not saved: {error}"
                return False
            del self._tunings[scene]
        return True


def _format_value(value: Any) -> str:
    """Return a value in the form that `--set` takes."""
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
