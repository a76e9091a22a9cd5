"""The drawing of the card that stands for a scene in the menu."""

from pygame import FRect

from sandbox.app.screens.thumbnails import thumbnail
from sandbox.app.widgets.ui import GAP, SMALL, Ui
from sandbox.play.loading.catalog import Listing, title_of
from sandbox.render.base.theme import PALETTE

CAPTION = 84
"""The height of the text area under a card's picture, in points."""


def draw_card(ui: Ui, card: FRect, listing: Listing, selected: bool, unsaved: bool) -> None:
    """Draw a scene's card. The picture is the scene's error if it has one, else its thumbnail or its initial."""
    ui.framed(card, "raised" if selected else "panel", "accent" if selected else "line", 9, width=1 + selected)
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
    mark = ui.text("Unsaved" * unsaved, (x + room, window.bottom + 25), "accent", SMALL, align=1)
    ui.text(title, (x, window.bottom + 24), "text", 17, bold=True, room=room - mark - GAP)
    summary = "Open it, save a fix, and it starts." if listing.error else listing.summary
    for number, line in enumerate(ui.wrap(summary, room, 2, SMALL + 1)):
        ui.text(line, (x, window.bottom + 48 + 18 * number), "muted", SMALL + 1)
