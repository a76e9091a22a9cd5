"""The Share tab of the side panel, which saves pictures, recordings and exports. No file is overwritten."""

import datetime
import itertools
from collections.abc import Callable, Mapping
from pathlib import Path

import pygame

from sandbox.app.devices.keyboard import with_key_names
from sandbox.app.viewport.viewport import Viewport
from sandbox.app.widgets.column import Column
from sandbox.app.widgets.ui import SMALL, Ui
from sandbox.physics.base.vec2 import Vec2
from sandbox.physics.views import dimensions_of
from sandbox.play.export import document_of, export_json, export_python, write_export
from sandbox.play.files import write_text
from sandbox.play.hand_over.solids import export_3d
from sandbox.play.loading.catalog import scene_files
from sandbox.play.measure.probes import Probes
from sandbox.play.runner.internals import scene_name
from sandbox.play.scene.camera import framed_region
from sandbox.render.base.theme import INTERFACE, rgb
from sandbox.render.gizmos.legend import legend_height, with_legend
from sandbox.render.still import save_png
from sandbox.render.video import Video

MAX_CLIP_WIDTH = 800
"""The width that a wider clip is scaled down to, in pixels."""
LONGEST_CLIP = 120.0
"""The length at which a clip stops by itself, in seconds, in case the user has forgotten it."""
MAX_LINES = 8
"""The most lines that one thing which an export has left out may take."""

BUTTONS = {
    "scene": ("Save as a scene", "", "The world as it is now, as Python. It joins the menu."),
    "recording": ("Save a recording", "F5", "The whole run, to check or watch with sandbox replay."),
    "clip": ("Record a clip", "<v>", ""),
    "screenshot": ("Take a screenshot", "F12", ""),
    "plots": ("Export the plots", "", "A CSV file, with a row for each step."),
    "export": ("Export the world", "", "Values, bodies and joints as JSON, for any engine."),
    "godot": ("Export to Godot", "", "A project for Godot 4 that opens and runs."),
    "editor": ("Edit the code", "<e>", ""),
}
"""The label, the shortcut key and the description of each action's button."""
ONLY_IN_2D = ("scene", "godot")


class Sharing:
    """The actions that save something from a running scene, their buttons, and the clip that is being recorded."""

    def __init__(self, viewport: Viewport, probes: Probes, notify: Callable[[str], None]) -> None:
        self._viewport, self._runner, self._notify = viewport, viewport.runner, notify
        self.clip: Video | None = None
        self._clip_seconds, self._clip_size = 0.0, (1, 1)
        self._hand_over: tuple[Path, list[str]] | None = None  # A project's folder, and what it left out, while shown.
        self._exported_at = 0.0  # The simulated time of that project's world, in seconds.
        self.actions: dict[str, Callable[[], object]] = {
            "scene": lambda: self._save(self._new_scene_path(), self._write_scene),
            "recording": lambda: self._save(self._dated_path("recordings", "json"), self._runner.save_recording),
            "clip": self._toggle_clip,
            "screenshot": lambda: self._save(self._dated_path("screenshots", "png"), self._write_screenshot),
            "plots": lambda: self._save(self._dated_path("exports", "csv"), probes.write_csv),
            "export": lambda: self._save(self._dated_path("exports", "json"), self._write_export),
            "godot": lambda: self._save(self._dated_path("exports", "godot").with_suffix(""), self._write_project),
        }

    def draw(self, ui: Ui, column: Column, actions: Mapping[str, Callable[[], object]]) -> None:
        if self._hand_over:
            self._draw_hand_over(ui, column, *self._hand_over)
            return
        for name, (label, key, description) in BUTTONS.items():
            column.take(10)
            box, is_on = column.take(30), name == "clip" and self.clip is not None
            is_enabled = name not in ONLY_IN_2D or dimensions_of(self._runner.world) == 2
            description = description if is_enabled else "Only in 2D."
            if ui.button(box, "Stop the clip" if is_on else label, lit=is_on, enabled=is_enabled):
                actions[name]()
                if self._hand_over:
                    column.scroll_to_top()
            ui.text(
                with_key_names(key), (box.right - 10, box.centery), "on_accent" if is_on else "muted", SMALL, align=1
            )
            column.note(description, 4 if description else 0, SMALL)

    def _draw_hand_over(self, ui: Ui, column: Column, folder: Path, left_out: list[str]) -> None:
        """Draw, in place of the buttons, where a project for Godot is and what it could not carry."""
        column.take(10)
        if ui.button(box := column.take(30), "Back"):
            self._hand_over = None
        column.heading("EXPORTED TO GODOT")
        column.note(f"Open project.godot in {folder.parent}/ {folder.name}", 0, SMALL)
        if self._exported_at:
            moment = f"It starts where this run was after {self._exported_at:.1f} s."
            column.note(
                with_key_names(f"{moment} For the scene's start, pause, press <r>, and export again."), 6, SMALL
            )
        column.heading("NOT CARRIED OVER" if left_out else "EVERYTHING WAS CARRIED OVER")
        for note in left_out:
            for number, line in enumerate(ui.wrap(f"{note[:1].upper()}{note[1:]}.", box.width - 14, MAX_LINES, SMALL)):
                row = column.take(SMALL + 5)
                ui.text(line, (row.x + 14, row.centery), "text", SMALL)
                if not number:
                    ui.disc((row.x + 3, row.centery), 2.5, "warning")
            column.take(6)
        column.note("The project's README has this list too." if left_out else "", 2, SMALL)

    def advance_clip(self, seconds: float) -> None:
        """Advance the clip by `seconds` of real time, adding the viewport's picture for each frame that is due."""
        self._clip_seconds += min(seconds, 0.2)
        try:
            while self.clip and self.clip.seconds <= self._clip_seconds:
                self.clip.add(_padded(self._photograph(), self._clip_size))
        except OSError as error:
            self.clip = None
            self._notify(f"Not saved: {error}")
        if self._clip_seconds > LONGEST_CLIP:
            self.finish_clip()

    def finish_clip(self) -> None:
        """Stop and save the clip, if one is being recorded."""
        if clip := self.clip:
            self.clip = None
            self._save(clip.file, lambda file: clip.finish())

    def _toggle_clip(self) -> None:
        if self.clip:
            self.finish_clip()
            return
        width, height = self._clip_size = self._photograph().get_size()
        size = (min(width, MAX_CLIP_WIDTH), max(round(height * min(MAX_CLIP_WIDTH / width, 1)), 1))
        self.clip, self._clip_seconds = Video(self._dated_path("screenshots", "gif"), size), 0.0

    def _save(self, file: Path, write: Callable[[Path], str | None]) -> None:
        """Call `write` with a file, and tell the user the outcome. `write` may return text to add to that message."""
        try:
            remark = write(file)
        except (OSError, ValueError) as error:
            self._notify(f"Not saved: {error}")
        else:
            self._notify(f"Saved {file.resolve()}{remark or ''}")

    def _dated_path(self, folder: str, suffix: str) -> Path:
        """Return a path in `folder` that is named after the scene and the time, to the millisecond."""
        stem = f"{scene_name(self._runner)}-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]
        return Path(folder, f"{stem}.{suffix}")

    def _new_scene_path(self) -> Path:
        """Return the first path `scenes/NAME_N.py` that no scene or tuning file uses, counting N from 2."""
        name = scene_name(self._runner)
        stem, _, number = name.rpartition("_")
        stem, taken = stem if stem and number.isdecimal() else name, scene_files()
        files = (Path("scenes", f"{stem}_{count}.py") for count in itertools.count(2))
        return next(file for file in files if file.stem not in taken and not file.with_suffix(".toml").exists())

    def _photograph(self) -> pygame.Surface:
        """Return the viewport's picture, with the legend of its gizmos under it."""
        picture, notes = self._viewport.picture, self._viewport.switches.report.notes
        height = round(legend_height(len(notes), picture.surface.width / picture.zoom) * picture.zoom)
        return with_legend(picture.surface, notes, height, picture.zoom)

    def _write_screenshot(self, file: Path) -> None:
        save_png(self._photograph(), file)

    def _write_export(self, file: Path) -> str:
        if dimensions_of(self._runner.world) == 3:
            text, left_out = export_3d(self._runner)
            write_text(file, text)
            return "".join(f", without {note}" for note in left_out)
        write_export(file, document := document_of(self._runner), export_json)
        return "".join(f", without {note}" for note in document.left_out)

    def _write_scene(self, file: Path) -> str:
        region, document = self._region(), document_of(self._runner)
        write_export(file, document, lambda moved: export_python(moved, file.stem, region))
        return "".join(f", without {note}" for note in document.left_out)

    def _write_project(self, folder: Path) -> None:
        from sandbox.play.hand_over.godot import export_godot  # The import is late, so that the window opens sooner.

        region = framed_region(self._runner.scene.camera) or self._region()
        self._exported_at = self._viewport.time.run.time
        self._hand_over = folder, export_godot(self._runner, folder, region).left_out

    def _region(self) -> tuple[Vec2, Vec2]:
        """Return the lower left and upper right corners of what the viewport shows."""
        view = self._viewport.view
        return view.to_world((0, view.size[1])), view.to_world((view.size[0], 0))


def _padded(image: pygame.Surface, shape: tuple[int, int]) -> pygame.Surface:
    """Return an image with margins that give it the proportions of `shape`, so that a clip does not stretch it."""
    if image.get_size() == shape:
        return image
    factor = max(image.width / shape[0], image.height / shape[1])
    padded = pygame.Surface((round(shape[0] * factor), round(shape[1] * factor)), depth=24)
    padded.fill(rgb(INTERFACE["background"]))
    padded.blit(image, image.get_rect(midtop=(padded.width // 2, 0)))
    return padded
