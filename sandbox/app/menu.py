"""The menu: a card for each scene."""

from collections.abc import Sequence
from pathlib import Path

import pygame
from pygame import FRect

from sandbox.app.display import TITLE
from sandbox.app.thumbnails import thumbnail
from sandbox.app.ui import GAP, RADIUS, SMALL, Ui
from sandbox.play.catalog import Listing, list_scene, scene_files, title_of
from sandbox.play.watch import read_or_none
from sandbox.render.theme import PALETTE

HEADER, FOOTER, CAPTION = 112, 64, 84
MARGIN, SPACING, NARROWEST, WIDEST_ROW = 40, 24, 300, 1320
RESCAN_SECONDS = 0.5


class Menu:
    def __init__(self, folders: Sequence[Path]) -> None:
        self.filter = ""
        self.selected = 0
        self.scroll = 0.0
        self._folders = folders
        self._listings: dict[Path, tuple[bytes | None, Listing]] = {}
        self._until_scan = 0.0
        self._columns = 1

    @property
    def shown(self) -> list[Listing]:
        """The scenes that have every word of the filter in their name or their line."""
        words = self.filter.lower().replace("_", " ").split()
        found = [(f"{title_of(file.stem)} {item.summary}".lower(), item) for file, (_, item) in self._listings.items()]
        matches = [item for text, item in found if all(word in text for word in words)]
        return sorted(matches, key=lambda item: not all(word in title_of(item.file.stem).lower() for word in words))

    def frame(self, ui: Ui, events: Sequence[pygame.Event], seconds: float) -> Path | None:
        """Returns the scene that was chosen, if one was."""
        self._until_scan -= seconds
        if self._until_scan <= 0:
            self._until_scan = RESCAN_SECONDS
            self._scan()
        before = (self.selected, self.filter)
        entered = [self._take_key(event) for event in events]
        shown = self.shown
        self.selected = min(max(self.selected, 0), max(len(shown) - 1, 0))

        ui.fill(ui.area, "background")
        width = max(min(ui.area.width - 2 * MARGIN, WIDEST_ROW), 200)
        left = ui.area.centerx - width / 2
        self._draw_header(ui, left, width)
        page = FRect(0, HEADER, ui.area.width, max(ui.area.height - HEADER - FOOTER, 1))
        with ui.clipped(page):
            moved = any(event.type == pygame.MOUSEMOTION for event in events)
            clicked = self._draw_cards(
                ui, page, FRect(left, page.y, width, 0), before != (self.selected, self.filter), moved
            )
        if not shown:
            ui.text(f'No scene matches "{self.filter}". Esc shows them all.', page.center, "muted", 15, align=0.5)
        return shown[self.selected].file if shown and (clicked or any(entered)) else None

    def footer(self, ui: Ui) -> FRect:
        width = min(ui.area.width - 2 * MARGIN, WIDEST_ROW)
        return FRect(ui.area.centerx - width / 2, ui.area.bottom - 48, width, 32)

    def draw_footer(self, ui: Ui) -> None:
        box = self.footer(ui)
        keys = ui.text("Arrows choose   ·   Enter plays", box.midright, "muted", 13, align=1)
        note = "Your own scenes appear here too: put their files in ./scenes"
        ui.text(note, box.midleft, "muted", 13, room=box.width - keys - SPACING)

    def _scan(self) -> None:
        listings = {}
        for file in scene_files(self._folders).values():
            contents, known = read_or_none(file), self._listings.get(file)
            listings[file] = known if known and known[0] == contents else (contents, list_scene(file))
        self._listings = listings

    def _take_key(self, event: pygame.Event) -> bool:
        """Returns whether it was Enter."""
        if event.type == pygame.TEXTINPUT:
            self.filter, self.selected = (self.filter + event.text).lstrip()[:40], 0
        elif event.type == pygame.KEYDOWN:
            row, everything = self._columns, len(self._listings)
            moves = {pygame.K_LEFT: -1, pygame.K_RIGHT: 1, pygame.K_TAB: 1, pygame.K_UP: -row, pygame.K_DOWN: row}
            moves |= {pygame.K_PAGEUP: -2 * row, pygame.K_PAGEDOWN: 2 * row}
            moves |= {pygame.K_HOME: -everything, pygame.K_END: everything}
            self.selected = min(max(self.selected + moves.get(event.key, 0), 0), len(self.shown) - 1)
            if event.key in (pygame.K_BACKSPACE, pygame.K_ESCAPE) and self.filter:
                self.filter, self.selected = self.filter[:-1] if event.key == pygame.K_BACKSPACE else "", 0
            return event.key in (pygame.K_RETURN, pygame.K_KP_ENTER)
        return False

    def _draw_header(self, ui: Ui, left: float, width: float) -> None:
        field = FRect(left + width - min(280, width / 3), 40, min(280, width / 3), 36)
        ui.text(TITLE, (left, 46), "text", 28, bold=True, room=field.x - left - GAP)
        ui.text("Pick a scene, throw things about, change anything.", (left, 78), "muted", room=field.x - left - GAP)
        ui.fill(field, "accent" if self.filter else "line", RADIUS)
        ui.fill(field.inflate(-2, -2), "panel", RADIUS - 1)
        ui.icon("search", (field.x + 18, field.centery), "muted")
        paint = "text" if self.filter else "muted"
        ui.text(self.filter or "Type to filter", (field.x + 34, field.centery), paint, room=field.width - 42)

    def _draw_cards(self, ui: Ui, page: FRect, row: FRect, reveal: bool, mouse_moved: bool) -> bool:
        """Returns whether the selected card was clicked."""
        shown, clicked = self.shown, False
        self._columns = columns = max(1, int((row.width + SPACING) // (NARROWEST + SPACING)))
        width = (row.width + SPACING) / columns - SPACING
        pitch = width * 9 / 16 + CAPTION + SPACING
        if reveal:
            top = self.selected // columns * pitch
            self.scroll = min(max(self.scroll, top + pitch - page.height), top)
        self.scroll = ui.scrollbar(page, self.scroll, -(-len(shown) // columns) * pitch)
        for index, listing in enumerate(shown):
            x, y = row.x + index % columns * (width + SPACING), page.y + 4 + index // columns * pitch - self.scroll
            card = FRect(x, y, width, pitch - SPACING)
            if card.colliderect(page):
                if ui.clicked(card) or (mouse_moved and ui.hovered(card)):
                    self.selected = index
                clicked |= ui.clicked(card)
                _draw_card(ui, card, listing, index == self.selected)
        return clicked


def _draw_card(ui: Ui, card: FRect, listing: Listing, selected: bool) -> None:
    ui.fill(card.inflate(4, 4) if selected else card.inflate(2, 2), "accent" if selected else "line", 11)
    ui.fill(card, "raised" if selected else "panel", 9)
    window = FRect(card.x + GAP, card.y + GAP, card.width - 2 * GAP, card.height - CAPTION - GAP)
    x, room, title = card.x + 2 * GAP, card.width - 4 * GAP, title_of(listing.file.stem)
    if listing.error:
        ui.fill(window, "error_panel", 4)
        ui.text(listing.error.place, (x + GAP, window.y + 24), "error", bold=True, room=room - 2 * GAP)
        for number, line in enumerate(ui.wrap(listing.error.cause, room - 2 * GAP, 5, 13)):
            ui.text(line, (x + GAP, window.y + 50 + 19 * number), "text", 13)
    elif image := thumbnail(listing.file, ui.pixels(window).size):
        ui.surface.blit(image, ui.pixels(window))
    else:
        ui.fill(window, "background", 4)
        ui.disc(window.center, 32, PALETTE[sum(map(ord, title)) % len(PALETTE)])
        ui.text(title[:1], window.center, "on_accent", 30, bold=True, align=0.5)
    ui.text(title, (x, window.bottom + 24), "text", 17, bold=True, room=room)
    summary = "Open it, save a fix, and it starts." if listing.error else listing.summary
    for number, line in enumerate(ui.wrap(summary, room, 2, SMALL + 1)):
        ui.text(line, (x, window.bottom + 48 + 18 * number), "muted", SMALL + 1)
