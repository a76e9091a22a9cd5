"""The menu, which shows a card for each scene, in groups."""

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import pygame
from pygame import FRect

from sandbox.app.devices.display import TITLE
from sandbox.app.screens.cards import CAPTION, draw_card
from sandbox.app.widgets.ui import GAP, RADIUS, SMALL, Ui
from sandbox.play.loading.catalog import Listing, group_of, list_scene, scene_files, title_of
from sandbox.play.watch import read_or_none

HEADER, FOOTER, HEADING = 104, 56, 42
MARGIN, SPACING, GROUPS_WIDTH, MIN_CARD_WIDTH, MAX_WIDTH = 32, 20, 148, 260, 1260
RESCAN_SECONDS = 0.5
ROW_KEYS = {pygame.K_UP: -1, pygame.K_DOWN: 1, pygame.K_PAGEUP: -2, pygame.K_PAGEDOWN: 2}
"""The number of rows by which each key moves the selection."""
CARD_KEYS = {pygame.K_LEFT: -1, pygame.K_RIGHT: 1, pygame.K_TAB: 1, pygame.K_HOME: -(10**9), pygame.K_END: 10**9}
"""The number of cards by which each key moves the selection."""


class Menu:
    """The screen on which the user chooses a scene. It rescans the scene folders twice a second."""

    def __init__(self, folders: Sequence[Path], on_new_scene: Callable[[], object]) -> None:
        self._on_new_scene = on_new_scene
        self.filter = ""
        self.selected = 0
        self.scroll = 0.0
        self.unsaved: Collection[Path] = ()
        self._folders = folders
        self._listings: dict[Path, tuple[bytes | None, Listing]] = {}
        self._until_scan = 0.0
        self._headings: dict[str, float] = {}
        self._cards: list[FRect] = []
        self._scroll_to_group = ""
        """The title of the group to scroll to in the next frame, or an empty string."""
        self._to_select: Path | None = None

    @property
    def shown(self) -> list[Listing]:
        """The scenes whose title, summary and group contain every word of the filter. Title matches come first."""
        words = self.filter.lower().replace("_", " ").split()
        items = [item for _, item in self._listings.values()]
        found = [(f"{title_of(item.file.stem)} {item.summary} {group_of(item.file)}".lower(), item) for item in items]
        matches = [item for text, item in found if all(word in text for word in words)]
        return sorted(matches, key=lambda item: not all(word in title_of(item.file.stem).lower() for word in words))

    def select(self, scene: Path) -> None:
        """Select a scene's card in the next frame, and scroll to it, if the menu shows that scene."""
        self._to_select, self._until_scan = scene, 0.0

    def frame(self, ui: Ui, events: Sequence[pygame.Event], seconds: float) -> Path | None:
        """Handle the events and draw the menu. Return the file of the scene that the user chose, or None."""
        self._until_scan -= seconds
        if self._until_scan <= 0:
            self._until_scan = RESCAN_SECONDS
            self._scan()
        width = max(min(ui.area.width - 2 * MARGIN, MAX_WIDTH), 400)
        left, side = ui.area.centerx - width / 2, GROUPS_WIDTH + SPACING
        page = FRect(0, HEADER, ui.area.width, max(ui.area.height - HEADER - FOOTER, 1))
        before, entered = (self.selected, self.filter), False
        if self._to_select and self._to_select in (files := [item.file for item in self.shown]):
            self.selected = files.index(self._to_select)
        self._to_select = None
        # The cards are laid out again after each key, because the next key acts on the new layout.
        for event in (None, *events):
            if event is None or event.type in (pygame.KEYDOWN, pygame.TEXTINPUT):
                entered |= event is not None and self._handle_key(event)
                self._lay_out(shown := self.shown, left + side, width - side)
                self.selected = max(min(self.selected, len(shown) - 1), 0)
        if shown and before != (self.selected, self.filter):
            card = self._cards[self.selected]
            self.scroll = min(max(self.scroll, card.bottom + GAP - page.height), card.top - HEADING)
        self.scroll, self._scroll_to_group = self._headings.get(self._scroll_to_group, self.scroll), ""

        ui.fill(ui.area, "background")
        self._draw_header(ui, left, width)
        with ui.clipped(page):
            self.scroll = ui.scrollbar(page, self.scroll, self._cards[-1].bottom + GAP if shown else 0)
            moved = any(any(getattr(event, "rel", ())) for event in events if event.type == pygame.MOUSEMOTION)
            clicked = self._draw_cards(ui, page, shown, moved)
            chosen = shown[self.selected].file if shown and (clicked or entered) else None
            self._draw_groups(ui, FRect(left, page.y, GROUPS_WIDTH, page.height))
        if not shown:
            ui.text(f'No scene matches "{self.filter}". Esc shows them all.', page.center, "muted", 15, align=0.5)
        return chosen

    def footer(self, ui: Ui) -> FRect:
        """Return the rectangle at the bottom of the menu, which holds the footer text or the progress bar."""
        width = min(ui.area.width - 2 * MARGIN, MAX_WIDTH)
        return FRect(ui.area.centerx - width / 2, ui.area.bottom - 44, width, 32)

    def draw_footer(self, ui: Ui) -> None:
        box = self.footer(ui)
        keys = ui.text("Arrows choose   ·   Enter plays", box.midright, "muted", 13, align=1)
        note = "Your own scenes appear here too: put their files in ./scenes"
        ui.text(note, box.midleft, "muted", 13, room=box.width - keys - SPACING)

    def _scan(self) -> None:
        """Update the list of scenes. A scene is loaded again only if its file's contents have changed."""
        listings = {}
        for file in scene_files(self._folders).values():
            contents, known = read_or_none(file), self._listings.get(file)
            listings[file] = known if known and known[0] == contents else (contents, list_scene(file))
        self._listings = listings

    def _handle_key(self, event: pygame.Event) -> bool:
        """Apply a key or typed text to the filter and the selection. Return whether the key was Enter."""
        if event.type == pygame.TEXTINPUT:
            self.filter, self.selected = (self.filter + event.text).lstrip()[:40], 0
            return False
        if event.key in ROW_KEYS and self._cards:
            self.selected = self._card_below(ROW_KEYS[event.key])
        self.selected += CARD_KEYS.get(event.key, 0)
        if event.key in (pygame.K_BACKSPACE, pygame.K_ESCAPE) and self.filter:
            self.filter, self.selected = self.filter[:-1] if event.key == pygame.K_BACKSPACE else "", 0
        return event.key in (pygame.K_RETURN, pygame.K_KP_ENTER)

    def _draw_header(self, ui: Ui, left: float, width: float) -> None:
        field = FRect(left + width - min(280, width / 4), 40, min(280, width / 4), 36)
        new = FRect(field.x - 132, field.y, 120, field.height)
        if ui.button(new, "New scene", icon="plus", tip="Build a scene with the mouse"):
            self._on_new_scene()
        ui.text(TITLE, (left, 46), "text", 28, bold=True, room=new.x - left - GAP)
        ui.text("Pick a scene, throw things about, change anything.", (left, 78), "muted", room=new.x - left - GAP)
        ui.framed(field.inflate(-2, -2), "panel", "accent" if self.filter else "line", RADIUS - 1)
        ui.icon("search", (field.x + 18, field.centery), "muted")
        paint = "text" if self.filter else "muted"
        ui.text(self.filter or "Type to filter", (field.x + 34, field.centery), paint, room=field.width - 42)

    def _lay_out(self, shown: list[Listing], left: float, width: float) -> None:
        """Compute the positions of the headings and the cards, from y = 0 down. Filtered scenes form one group."""
        columns = max(1, int((width + SPACING) // (MIN_CARD_WIDTH + SPACING)))
        card_width, top = (width + SPACING) / columns - SPACING, 0.0
        height = card_width * 9 / 16 + CAPTION
        self._headings, self._cards = {}, []
        for title, members in itertools.groupby(shown, lambda item: "Matches" if self.filter else group_of(item.file)):
            self._headings[title] = top
            for index, _ in enumerate(members):
                row, column = divmod(index, columns)
                x, y = left + column * (card_width + SPACING), top + HEADING + row * (height + SPACING)
                self._cards.append(FRect(x, y, card_width, height))
            top = self._cards[-1].bottom + SPACING

    def _card_below(self, rows: int) -> int:
        """Return the index of the card that is `rows` rows below the selected card, and nearest to its column."""
        tops, here = sorted({card.y for card in self._cards}), self._cards[self.selected]
        top = tops[min(max(tops.index(here.y) + rows, 0), len(tops) - 1)]
        return min((abs(card.x - here.x), index) for index, card in enumerate(self._cards) if card.y == top)[1]

    def _draw_groups(self, ui: Ui, box: FRect) -> None:
        """Draw the list of groups. A click on a group selects its first card and scrolls to it."""
        counts = Counter(map(group_of, self._listings))
        lit = group_of(self.shown[self.selected].file) if self._cards and not self.filter else None
        for number, (title, count) in enumerate(counts.items()):
            row = FRect(box.x, box.y + 4 + 36 * number, box.width, 32)
            if title == lit or ui.hovered(row):
                ui.fill(row, "raised" if title == lit else "panel", RADIUS)
            ui.text(title, (row.x + 12, row.centery), "text" if title == lit else "muted", bold=title == lit)
            ui.text(str(count), (row.right - 12, row.centery), "muted", SMALL, align=1)
            if ui.clicked(row):
                self.filter, self._scroll_to_group = "", title
                self.selected = [group_of(file) for file in self._listings].index(title)

    def _draw_cards(self, ui: Ui, page: FRect, shown: list[Listing], mouse_moved: bool) -> bool:
        """Draw the visible headings and cards, and select the card under the mouse. Return whether it was clicked."""
        for title, top in self._headings.items():
            if -HEADING < top - self.scroll < page.height:
                ui.text(title, (self._cards[0].x, page.y + top - self.scroll + 20), "text", 17, bold=True)
        clicked = False
        for index, (listing, place) in enumerate(zip(shown, self._cards, strict=True)):
            if (card := place.move(0, page.y - self.scroll)).colliderect(page):
                if ui.clicked(card) or (mouse_moved and ui.hovered(card)):
                    self.selected = index
                clicked |= ui.clicked(card)
                draw_card(ui, card, listing, index == self.selected, listing.file in self.unsaved)
        return clicked
