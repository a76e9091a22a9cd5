"""The Level tab of Edit mode, which has the level's own settings and the list of its named things."""

from dataclasses import replace

from pygame import FRect

from sandbox.app.editing.snapping import rounded
from sandbox.app.editing.stage import Stage
from sandbox.app.widgets.column import Column
from sandbox.app.widgets.ui import SMALL, Ui
from sandbox.document.schema import Document, Key
from sandbox.play.editor import edits, outlines

ROW = 26
GRAVITY = {"the side": None, "above": [0, 0]}
"""The level's gravity for each way of seeing it. None leaves it to the scene."""


class LevelPanel:
    """Draws the tab. A click on a name selects all the things of that name, and brings them into view."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._names: tuple[Document | None, dict[tuple[str, str], set[Key]]] = (None, {})

    def draw(self, ui: Ui, column: Column, box: FRect) -> None:
        """Draw the tab's rows in a column. `box` is the part of the column that can be seen."""
        stage, document = self._stage, self._stage.editor.document
        column.heading("LEVEL")
        seen = "above" if document.world.get("gravity") == [0, 0] else "the side"
        if chosen := column.choice("Seen from", seen, list(GRAVITY)):
            world = {
                name: value
                for name, value in (document.world | {"gravity": GRAVITY[chosen]}).items()
                if value is not None
            }
            stage.session.commit("Gravity", lambda: replace(document, world=world))
        tip = "Play starts with what the window shows now, unless the scene's code chooses a view"
        if ui.button(column.take(36).inflate(0, -8), "Play with this view", tip=tip):
            corners = [
                rounded(stage.view.to_world(at), stage.view)
                for at in ((0, stage.view.size[1]), (stage.view.size[0], 0))
            ]
            stage.session.commit(
                "View", lambda: replace(document, options=document.options | {"view": edits.rounded(corners)})
            )
        column.heading("NAMES AND TAGS")
        if self._names[0] is not document:
            self._names = document, _named(document)
        if not self._names[1]:
            column.note("What you give a name or a tag is listed here.", 4)
        for (name, kind), keys in self._names[1].items():
            if (row := column.take(ROW).inflate(12, 0)).colliderect(box):
                self._draw_name(ui, row, name, kind, keys)

    def _draw_name(self, ui: Ui, row: FRect, name: str, kind: str, keys: set[Key]) -> None:
        stage, editor = self._stage, self._stage.editor
        if (is_selected := keys <= editor.selection) or ui.hovered(row):
            ui.fill(row, "hovered" if is_selected else "raised", 4)
        taken = ui.text(
            kind + f" \u00d7{len(keys)}" * (len(keys) > 1), (row.right - 6, row.centery), "muted", SMALL, align=1
        )
        ui.text(name, (row.x + 6, row.centery), "accent" if is_selected else "text", 13, room=row.width - taken - 20)
        if ui.clicked(row):
            editor.select(editor.selection ^ keys if stage.is_shift_held else keys)
            low, high = outlines.bounds_of(editor.preview.segments(key).reshape(-1, 2) for key in keys)
            pixel = stage.view.to_pixels((low + high) / 2)
            if (pixel < 0).any() or (pixel > stage.view.size).any():
                stage.view.look_at((low + high) / 2)


def _named(document: Document) -> dict[tuple[str, str], set[Key]]:
    """Return the keys of the things that have each name or tag, by that text and by the word for what it names."""
    found: dict[tuple[str, str], set[Key]] = {}
    for key, thing in document.things.items():
        noun = edits.noun_of(thing)
        for text, kind in ((thing.name, noun), (thing.options.get("tag"), "tag")):
            if text and isinstance(text, str) and key not in document.owners:
                found.setdefault((text, kind), set()).add(key)
    return dict(sorted(found.items(), key=lambda item: item[0][0].casefold()))
