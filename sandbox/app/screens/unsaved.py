"""Values that were changed and not saved: kept from one visit of a scene to the next, and asked about on quitting."""

import shlex
import sys
from collections.abc import Collection, Iterable, Sequence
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
    def __init__(self) -> None:
        self._tunings: dict[Path, Tuning] = {}
        self._touched: dict[Path, set[str]] = {}
        self._backdrop: pygame.Surface | None = None
        self._failure = ""

    @property
    def scenes(self) -> list[Path]:
        """Those with changes made in the panel. What came from `--set` or a recording can be had again."""
        return [scene for scene, tuning in self._tunings.items() if self._touched[scene] & tuning.unsaved.keys()]

    @property
    def is_asking(self) -> bool:
        return self._backdrop is not None

    def keep(self, scene: Path, tuning: Tuning, touched: Iterable[str]) -> None:
        self._tunings[scene] = tuning
        self._touched.setdefault(scene, set()).update(touched)

    def values_for(self, scene: Path) -> dict[str, Any]:
        """But for those that have been edited in the tuning file since."""
        tuning = self._tunings.get(scene)
        return dict(tuning.with_file(TuningSource(scene).read()).unsaved) if tuning else {}

    def ask(self, ui: Ui) -> None:
        self._backdrop, self._failure, ui.typing = ui.surface.copy(), "", None

    def frame(self, ui: Ui, events: Sequence[pygame.Event]) -> bool:
        """Show the question. Returns whether to quit."""
        assert self._backdrop is not None
        pygame.transform.scale(self._backdrop, ui.surface.size, ui.surface)
        lines = [(f"{title_of(file.stem)}: {', '.join(self._tunings[file].unsaved)}", "text") for file in self.scenes]
        if len(lines) > MAX_LISTED:
            lines[MAX_LISTED - 1 :] = [(f"and {len(lines) - MAX_LISTED + 1} more scenes", "muted")]
        lines += [(line, "error") for line in ui.wrap(self._failure, 412, 3)]
        box = overlays.draw_dialog(ui, "Save your changes before quitting?", (460, 124 + 22 * len(lines)))
        for number, (line, paint) in enumerate(lines):
            ui.text(line, (box.x + 24, box.y + 64 + 22 * number), paint, room=box.width - 48)
        keys: Collection[int] = [event.key for event in events if event.type == pygame.KEYDOWN]
        button = FRect(box.right - 124, box.bottom - 52, 100, 32)
        saves = ui.button(button, "Save", lit=True) or pygame.K_RETURN in keys or pygame.K_KP_ENTER in keys
        if ui.button(button.move(-button.width - GAP, 0), "Cancel") or pygame.K_ESCAPE in keys:
            self._backdrop = None
        return ui.button(button.move_to(x=box.x + 24), "Don't save") or (saves and self._save())

    def report(self) -> None:
        """However the app ends, leave the command that brings the changes back."""
        for scene in self.scenes:
            values = self._tunings[scene].unsaved
            settings = [word for name, value in values.items() for word in ("--set", f"{name}={_written(value)}")]
            command = shlex.join(["sandbox", "play", scene.stem if is_bundled(scene) else str(scene), *settings])
            print(f"sandbox: changes were not saved. To have them again:\n  {command}", file=sys.stderr)

    def _save(self) -> bool:
        for scene in self.scenes:
            try:
                TuningSource(scene).save(self._tunings[scene])
            except (OSError, SceneError) as error:
                self._failure = f"Not saved: {error}"
                return False
            del self._tunings[scene]
        return True


def _written(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
